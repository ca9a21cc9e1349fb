# Simulates the core: redraws the docs' pictures, and checks the targets for error and size.

SIMULATIONS = build/accuracy/bench/accuracy

.PHONY: accuracy accuracy-pictures accuracy-targets
accuracy:
	@$(INSTALL_PACKAGES) build plot
	@$(MAKE) $(PARALLEL) accuracy-pictures accuracy-targets

accuracy-pictures: $(SIMULATIONS)/curves
	@$< >build/accuracy/curves.csv
	@$(SYSTEM_PYTHON) -m bench.accuracy.plot build/accuracy/curves.csv docs/images

accuracy-targets: $(SIMULATIONS)/targets
	@$<
