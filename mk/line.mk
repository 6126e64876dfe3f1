# The programs of tests/e2e/line.sh: one game built four ways, none with sanitizers.

LINE_GAMES := $(addprefix $(BUILD)/line/game,-clang -debug -bare) $(BUILD)/line/game
LINE_CC = $(CC)
LINE_FLAGS = -O2 -g

$(BUILD)/line/game-clang: LINE_CC = clang
$(BUILD)/line/game-debug: LINE_FLAGS = -O0 -g
$(BUILD)/line/game-bare: LINE_FLAGS = -O2

$(LINE_GAMES): $(addprefix tests/e2e/line/,game.c cases.c cases.h) $(LIBRARY)
	@mkdir -p $(@D)
	$(if $(V),,@echo "  LINK  $@")
	$(QUIET)$(LINE_CC) $(BASE_FLAGS) $(WARNINGS) $(LINE_FLAGS) -o $@ $(filter-out %.h,$^) \
		$(LIBRARY_LIBS)

$(BUILD)/line/without_perf: $(call objects,tests/e2e/line/without_perf.c)
	$(call link)

.PHONY: line-programs
line-programs: $(LINE_GAMES) $(BUILD)/line/without_perf
plain-programs: line-programs
