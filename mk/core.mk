# Tests of the core alone, built without PostgreSQL's headers.

UNIT = $(patsubst test/unit/test_%.c,%,$(sort $(wildcard test/unit/test_*.c)))
UNIT_SUPPORT := $(filter-out test/unit/test_%,$(wildcard test/unit/*.c))
CORE_FLAGS = $(C_DIALECT) -Isrc -Itest/unit -Wall -ffunction-sections -fdata-sections
SANITIZE = -g -O1 -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all

# $(call core_build,NAME,COMPILER AND FLAGS,LIBRARIES) makes build/NAME/PATH from any PATH.c that
# is a program, linked with the parts of the core and of the test support that it uses.
define core_build
build/$(1)/%.o: %.c
	@mkdir -p $$(@D)
	@echo "CC $$@"
	@$(2) $$(CORE_FLAGS) -MMD -MP -c -o $$@ $$<

build/$(1)/core.a: $$(patsubst %.c,build/$(1)/%.o,$$(CORE_SOURCES) $$(UNIT_SUPPORT))
	@rm -f $$@ && ar qcs $$@ $$^

build/$(1)/%: build/$(1)/%.o build/$(1)/core.a
	@$(2) -Wl,--gc-sections -o $$@ $$^ $(3) -lm

.PRECIOUS: build/$(1)/%.o
-include $$(wildcard build/$(1)/*/*.d build/$(1)/*/*/*.d build/$(1)/*/*/*/*.d)
endef

$(eval $(call core_build,unit,$(CC) $(SANITIZE),-lcmocka))

.PHONY: unit $(UNIT:%=unit-%)
unit: $(UNIT:%=unit-%)
$(UNIT:%=unit-%): unit-%: build/unit/test/unit/test_%
	$<
