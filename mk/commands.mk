# The commands that set a machine up first. They call make again, since PGXS may just have come.

INSTALL_PACKAGES = PG_CONFIG='$(PG_CONFIG)' SERVER_CACHE='$(SERVER_CACHE)' \
	SERVER_LINKS='$(SERVER_LINKS)' scripts/install-packages.sh
PARALLEL = --no-print-directory --output-sync $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))
BUILD_QUIETLY = test -e hll.so || echo 'Building the extension' >&2; $(MAKE) $(PARALLEL) -s all

.PHONY: test demo psql lint

test:
	@$(INSTALL_PACKAGES) build test $(CROSS_ARCHITECTURES)
	@+$(BUILD_QUIETLY)
	@$(MAKE) $(PARALLEL) unit unit-cross fuzz regress server-test

demo:
	@$(INSTALL_PACKAGES) build
	@+$(BUILD_QUIETLY)
	@$(RUN_PYTHON) -m scripts.demo

psql:
	@$(INSTALL_PACKAGES) build
	@+$(BUILD_QUIETLY)
	@$(WITH_SERVER) psql $(PSQL_ARGS)

lint:
	@$(INSTALL_PACKAGES) build test lint $(CROSS_ARCHITECTURES)
	@$(MAKE) $(PARALLEL) --keep-going lint-layers lint-layout lint-c lint-python lint-shell
