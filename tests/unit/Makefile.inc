# SPDX-License-Identifier: GPL-2.0-only
# Part of tools/Makefile. Each NAME_test.c is a program; other files are helpers.

UNIT := $(TOP)/tests/unit
SANITIZE := -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all \
	-fno-omit-frame-pointer
UNIT_DEFINES := -DUNIT_PROGRAM='"$(O)/unit/perfaudit"' \
	-DUNIT_SOURCE_DIR='"$(TOP)"'
UNIT_NAMES := $(or $(T),$(patsubst $(UNIT)/%_test.c,%, \
	$(wildcard $(UNIT)/*_test.c)))
UNIT_TOOLS := $(SOURCES:%.c=$(O)/unit/tools/%.o)
UNIT_HELPERS := $(patsubst $(TOP)/%.c,$(O)/unit/%.o, \
	$(filter-out %_test.c,$(wildcard $(UNIT)/*.c)))

$(O)/unit/%.o: $(TOP)/%.c $(TOP)/VERSION
	@mkdir -p $(@D)
	$(Q)$(CC) $(TOOL_FLAGS) $(UNIT_DEFINES) $(SANITIZE) -MMD -MP -c -o $@ $<

$(O)/unit/perfaudit: $(O)/unit/tools/main.o $(UNIT_TOOLS)
	$(Q)$(CC) $(SANITIZE) -o $@ $^ $(TOOL_LIBS)

$(O)/unit/%_test: $(O)/unit/tests/unit/%_test.o $(UNIT_HELPERS) $(UNIT_TOOLS)
	$(Q)$(CC) $(SANITIZE) -o $@ $^ $(TOOL_LIBS) \
		$(shell $(PKG_CONFIG) --libs cmocka)

.PHONY: unit
.SECONDARY:
unit: $(UNIT_NAMES:%=unit-%)

unit-%: $(O)/unit/%_test $(O)/unit/perfaudit
	$(Q)if $< >$<.log 2>&1; then \
		echo "ok   unit/$*: $$(grep -c ' OK \]' $<.log) tests"; \
	else \
		grep -v -e ' RUN  *\]' -e ' OK \]' $<.log; \
		echo "FAIL unit/$*"; exit 1; \
	fi

-include $(wildcard $(O)/unit/*/*.d $(O)/unit/*/*/*.d)
