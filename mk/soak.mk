# Tests that are too slow for `make test`, or that depend on the clock.

.PHONY: soak valgrind

soak: all
	@$(RUN_PYTHON) -m pytest -m soak --capture=no $(PYTEST_ARGS)

valgrind:
	@$(INSTALL_PACKAGES) build valgrind
	@VALGRIND=1 $(MAKE) $(PARALLEL) -s regress
