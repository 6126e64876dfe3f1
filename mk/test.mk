# The tests: `make test`, `unit`, `e2e`, `faults`, `fuzz` and `coverage`, and the programs that they
# run. Each folder of Criterion tests is one program, built with ASan and UBSan; tests/e2e/*.sh then
# drive the sanitized programs as a user would.

SANITIZED := $(BUILD)/sanitized
SANITIZED_MAKE = $(MAKE) $(PARALLEL) BUILD=$(SANITIZED) SANITIZE=1 CFLAGS='-O1 -g'

# Folders under tests/ that hold *_test.c files; the other C files there are their fixtures.
SUITES := $(sort $(patsubst tests/%/,%,$(dir $(shell find tests -name '*_test.c'))))
suite_program = $(BUILD)/tests/$(subst /,-,$(1))
TEST_SUPPORT := $(call objects,$(call sources,tests/support))

define suite_rule
$(call suite_program,$(1)): $(call objects,$(wildcard tests/$(1)/*.c)) $(TEST_SUPPORT) \
		$(if $(filter sim%,$(1)),$(SIMULATION),$(if $(filter record%,$(1)),,$(TOOLKIT))) $(LIBRARY)
	$$(call link,-lcriterion $(if $(filter sim%,$(1)),$(WORLD_LIBS),$(TOOLKIT_LIBS)))
endef
$(foreach suite,$(SUITES),$(eval $(call suite_rule,$(suite))))

$(BUILD)/tests/record: $(call objects,diff/log/locate.c)

# A part adds what its end-to-end tests need to e2e-programs (sanitized) or to plain-programs.
.PHONY: test test-programs e2e-programs plain-programs unit e2e
test-programs: $(foreach suite,$(SUITES),$(call suite_program,$(suite))) e2e-programs
e2e-programs: all
plain-programs: all

test: deps ## run every test, under ASan and UBSan
	+@$(MAKE) $(PARALLEL) plain-programs
	+@$(SANITIZED_MAKE) test-programs
	@tests/run $(BUILD) $(addprefix $(SANITIZED)/tests/,$(subst /,-,$(SUITES))) tests/e2e/*.sh

unit: ## run one folder of Criterion tests: make unit SUITE=record
	+@$(SANITIZED_MAKE) $(SANITIZED)/tests/$(subst /,-,$(SUITE))
	@tests/run $(BUILD) $(SANITIZED)/tests/$(subst /,-,$(SUITE))

e2e: ## run one end-to-end script: make e2e SCRIPT=bisect
	+@$(MAKE) $(PARALLEL) plain-programs
	+@$(SANITIZED_MAKE) e2e-programs
	@tests/run $(BUILD) tests/e2e/$(SCRIPT).sh

# The games that the tests of replay, bisect, hunt, minimize and verify run.

$(call game,$(BUILD)/tests/faulty,tests/replay/faulty/game.c)
$(call game,$(BUILD)/tests/features,tests/e2e/features/game.c)
$(call game,$(BUILD)/tests/verdict-game,tests/e2e/verdict/game.c)
$(call game,$(BUILD)/tests/harbour,tests/e2e/soak/game.c)
plain-programs: $(addprefix $(BUILD)/tests/,faulty features verdict-game harbour)
$(BUILD)/tests/replay-run $(BUILD)/tests/tui: | $(BUILD)/tests/faulty

# The programs of tests/e2e/line.sh: one game built five ways, none with sanitizers.

LINE_GAMES := $(addprefix $(BUILD)/line/game,-clang -split -debug -bare) $(BUILD)/line/game
LINE_CC = $(CC)
LINE_FLAGS = -O2 -g

$(BUILD)/line/game-clang: LINE_CC = clang
$(BUILD)/line/game-split: LINE_FLAGS = -O2 -g -gsplit-dwarf
$(BUILD)/line/game-debug: LINE_FLAGS = -O0 -g
$(BUILD)/line/game-bare: LINE_FLAGS = -O2

$(LINE_GAMES): $(addprefix tests/e2e/line/,game.c cases.c cases.h) $(LIBRARY)
	$(call step,LINK)
	$(QUIET)$(LINE_CC) $(BASE_FLAGS) $(WARNINGS) $(LINE_FLAGS) -o $@ $(filter-out %.h,$^) \
		$(LIBRARY_LIBS)

LINE_TOOLS := $(addprefix $(BUILD)/line/,forbid has_perf)
$(LINE_TOOLS): $(BUILD)/line/%: $(call objects,tests/e2e/line/%.c)
	$(call link)

.PHONY: line-programs
line-programs: $(LINE_GAMES) $(LINE_TOOLS)
plain-programs: line-programs

# The programs of tests/e2e/compat*.sh; see docs/compatibility.md.

COMPAT_RELEASES := $(patsubst tests/compat/%/program/,%,$(wildcard tests/compat/*/program/))

$(BUILD)/compat/second-reader: $(call objects,$(call sources,tests/compat/reader))
	$(call link,-lzstd)

# A release's program includes that release's header, and loads today's shared library.
define frozen_rule
$(BUILD)/compat/frozen-$(1): $(call objects,$(call sources,tests/compat/$(1)/program)) \
		$(BUILD)/libretick.so
	$$(call link,-L$(BUILD) -lretick -Xlinker -rpath='$$$$ORIGIN/..')
endef
$(foreach release,$(COMPAT_RELEASES),$(eval $(call frozen_rule,$(release))))

.PHONY: compat-programs
compat-programs: $(BUILD)/compat/second-reader $(COMPAT_RELEASES:%=$(BUILD)/compat/frozen-%)
plain-programs: compat-programs

# The tests that inject faults. `make test` tries a seeded sample of them, and `make faults` all.

FAULTS_GAME := $(BUILD)/tests/faults-game
FAULT_SUITES := $(addprefix $(SANITIZED)/tests/,faults sim-faults)

$(call game,$(FAULTS_GAME),tests/faults/program/game.c tests/faults/game.c)

$(BUILD)/tests/forge: $(call objects,tests/faults/program/forge.c) $(TOOLKIT) $(LIBRARY)
	$(call link,$(TOOLKIT_LIBS))

$(BUILD)/tests/sim-faults: $(call objects,tests/faults/trials.c tests/faults/heap.c)

$(BUILD)/races: $(call objects,tests/faults/program/races.c tests/faults/game.c) $(SIMULATION) \
		$(LIBRARY)
	$(call link,$(SIM_LIBS))

.PHONY: faults race-program
race-program:
	+@$(MAKE) $(PARALLEL) BUILD=$(BUILD)/threads HEADLESS=1 CFLAGS='-O0 -g1 -fsanitize=thread' \
		CPPFLAGS= LDFLAGS= $(BUILD)/threads/races

plain-programs: $(FAULTS_GAME) $(BUILD)/tests/forge $(if $(filter-out races,$(SCRIPT)),,race-program)
unit: $(if $(filter faults,$(SUITE)),$(FAULTS_GAME))

faults: $(FAULTS_GAME) ## cut every byte, flip every bit, fail every allocation and write
	+@$(SANITIZED_MAKE) $(SANITIZED)/tests/record $(FAULT_SUITES)
	@$(SANITIZED)/tests/record --verbose --filter '@(damage|faults)/*' 2>&1 | \
		awk '/\] +[0-9]+ [a-z]/ { $$1 = ""; print "libretick:" $$0 } /FAIL|CRASH/ { failed = 1; print } \
		END { exit failed }'
	@set -e; for suite in $(FAULT_SUITES); do \
		FAULTS_ALL=1 BUILD=$(abspath $(BUILD)) \
		ASAN_OPTIONS=abort_on_error=1:quarantine_size_mb=16 $$suite; done

# `make fuzz`. Each libFuzzer target of tests/fuzz/ runs in turn, under ASan and UBSan, and keeps its
# corpus, its output and any finding in $(FUZZING)/NAME/.

FUZZ ?= logs text maps worlds
FUZZ_SECONDS ?= 600
FUZZ_CC ?= clang
FUZZING := $(BUILD)/fuzzing
FUZZ_FLAGS := -O1 -g -fsanitize=fuzzer-no-link -DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION

FUZZ_OF_TOOLKIT := $(BUILD)/fuzz-logs $(BUILD)/fuzz-text
FUZZ_OF_SIMULATION := $(BUILD)/fuzz-maps $(BUILD)/fuzz-worlds

# Outside `make fuzz` a target is a plain program, which tests/e2e/fuzz.sh runs on the seeds and on
# each input that once found a fault.
FUZZ_DRIVER := $(if $(FUZZ_ENGINE),,tests/fuzz/driver.c)
e2e-programs: $(if $(filter-out fuzz,$(SCRIPT)),,$(FUZZ_OF_TOOLKIT) $(FUZZ_OF_SIMULATION))
$(FUZZ_OF_TOOLKIT) $(FUZZ_OF_SIMULATION): $(call objects,tests/fuzz/harness.c $(FUZZ_DRIVER))
$(BUILD)/fuzz-logs: $(call objects,tests/fuzz/loose_log.c)

$(FUZZ_OF_TOOLKIT): $(BUILD)/fuzz-%: $(call objects,tests/fuzz/%.c tests/faults/command.c \
		tests/faults/game.c) $(TOOLKIT) $(LIBRARY)
	$(call link,$(FUZZ_ENGINE) $(TOOLKIT_LIBS))

$(FUZZ_OF_SIMULATION): $(BUILD)/fuzz-%: $(call objects,tests/fuzz/%.c) $(SIMULATION) $(LIBRARY)
	$(call link,$(FUZZ_ENGINE) -lz $(WORLD_LIBS))

.PHONY: fuzz fuzz-programs
fuzz-programs:
	+@$(MAKE) $(PARALLEL) BUILD=$(FUZZING) CC=$(FUZZ_CC) SANITIZE=1 CFLAGS='$(FUZZ_FLAGS)' \
		FUZZ_ENGINE=-fsanitize=fuzzer $(addprefix $(FUZZING)/fuzz-,$(FUZZ))

fuzz: fuzz-programs ## fuzz each parser for ten minutes; FUZZ=logs picks one, FUZZ_SECONDS=N the time
	@tests/fuzz/run $(FUZZING) $(FUZZ_SECONDS) $(FUZZ)

# `make coverage`: the share of the lines of the folders in COVERED that the tests run. It builds
# them once more, with counters and without sanitizers, and needs gcc.

COVERED := record support diff replay
COVERAGE := $(BUILD)/coverage
COVERAGE_SUITES = $(addprefix $(COVERAGE)/tests/,$(subst /,-,$(filter-out sim%,$(SUITES))))
# These scripts test the simulation, build the library in ways of their own, or cap the time.
UNCOUNTED_SCRIPTS := bindings corpus embed fuzz header huge install layers races signals simulation \
	survival traders world
COVERAGE_SCRIPTS := $(filter-out $(UNCOUNTED_SCRIPTS:%=tests/e2e/%.sh),$(wildcard tests/e2e/*.sh))

ifdef COUNT_LINES
$(call objects,$(call sources,$(COVERED))): VARIANT_FLAGS += -O0 --coverage
# Tests link games of their own with the library, so it carries the counters' runtime.
$(LIBRARY) $(SHARED_LIBRARY): $(BUILD)/obj/counters.o

$(BUILD)/obj/counters.o:
	@mkdir -p $(@D)
	$(QUIET)$(CC) -r -nostdlib -o $@ -u __gcov_init -u __gcov_merge_add -u __gcov_fork \
		-u __gcov_execve -u __gcov_execv -u __gcov_execvp -lgcov
endif

.PHONY: coverage

coverage: ## measure the line coverage of record/, support/, diff/ and replay/
	+@$(MAKE) $(PARALLEL) BUILD=$(COVERAGE) COUNT_LINES=1 SCRIPT=none plain-programs e2e-programs \
		$(COVERAGE_SUITES)
	@find $(COVERAGE) -name '*.gcda' -delete
	@BIN=$(abspath $(COVERAGE)) GCOV_ERROR_FILE=/dev/null tests/run $(COVERAGE) \
		$(COVERAGE_SUITES) $(COVERAGE_SCRIPTS); status=$$?; \
		mk/coverage-report $(COVERAGE) $(COVERED) && exit $$status
