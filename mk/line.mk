# The programs of tests/e2e/line.sh: one game built five ways, none with sanitizers.

LINE_GAMES := $(addprefix $(BUILD)/line/game,-clang -split -debug -bare) $(BUILD)/line/game
LINE_CC = $(CC)
LINE_FLAGS = -O2 -g

$(BUILD)/line/game-clang: LINE_CC = clang
$(BUILD)/line/game-split: LINE_FLAGS = -O2 -g -gsplit-dwarf
$(BUILD)/line/game-debug: LINE_FLAGS = -O0 -g
$(BUILD)/line/game-bare: LINE_FLAGS = -O2

$(LINE_GAMES): $(addprefix tests/e2e/line/,game.c cases.c cases.h) $(LIBRARY)
	@mkdir -p $(@D)
	$(if $(V),,@echo "  LINK  $@")
	$(QUIET)$(LINE_CC) $(BASE_FLAGS) $(WARNINGS) $(LINE_FLAGS) -o $@ $(filter-out %.h,$^) \
		$(LIBRARY_LIBS)

LINE_TOOLS := $(addprefix $(BUILD)/line/,forbid has_perf)
$(LINE_TOOLS): $(BUILD)/line/%: $(call objects,tests/e2e/line/%.c)
	$(call link)

.PHONY: line-programs
line-programs: $(LINE_GAMES) $(LINE_TOOLS)
plain-programs: line-programs
