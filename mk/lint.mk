# Formatting and static checks.

files_named = $(sort $(shell find $(wildcard src test bench scripts examples) -name '$(1)'))
FILES = $(call files_named,*.[ch]) $(call files_named,*.py)

.PHONY: format
format:
	$(if $(filter %.c %.h,$(FILES)),@clang-format -i $(filter %.c %.h,$(FILES)))
	$(if $(filter %.py,$(FILES)),@black -q $(filter %.py,$(FILES)))
