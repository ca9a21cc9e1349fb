# Taking over from postgresql-hll: the update scripts, and installing where it is installed.

# These parts of the install script declare what its catalogs have, and nothing else. Versions
# before 2.15 lack three of the functions, which replacing creates, so one script serves them all.
CLASSIC_TYPES = sql/install/10-types.sql
CLASSIC_SUPPORT = sql/install/15-aggregate-support.sql
CLASSIC_OBJECTS = sql/install/20-classic.sql sql/install/25-classic-operators.sql
NEW_OBJECTS = $(filter-out $(CLASSIC_TYPES) $(CLASSIC_SUPPORT) $(CLASSIC_OBJECTS),$(INSTALL_SCRIPTS))
REDEFINE = sed -E -f sql/upgrade/redefine.sed

build/update.sql: $(INSTALL_SCRIPTS) $(wildcard sql/upgrade/*) hll.control build/inputs
	$(REDEFINE) -e 's/CREATE EXTENSION hll/ALTER EXTENSION hll UPDATE/' $(CLASSIC_TYPES) >$@.tmp
	cat $(CLASSIC_SUPPORT) >>$@.tmp
	$(REDEFINE) $(CLASSIC_OBJECTS) >>$@.tmp
	cat sql/upgrade/drop-cast.sql $(NEW_OBJECTS) >>$@.tmp
	sed -n 's/^comment = \(.*\)/COMMENT ON EXTENSION hll IS \1;/p' hll.control >>$@.tmp
	cat sql/upgrade/dependents.sql >>$@.tmp
	mv $@.tmp $@

$(UPDATE_SCRIPTS): build/update.sql
	@cp $< $@

# install-sh renames a finished copy into place: running sessions keep the file that they mapped,
# and new ones never load half of one.
install-lib-shared: use_install_sh = yes
install-lib-shared: remove-old-bitcode

# Bitcode belongs to the library that this one replaces, and the JIT would go on inlining it.
.PHONY: remove-old-bitcode
remove-old-bitcode: all
	$(call uninstall_llvm_module,$(MODULE_big))
