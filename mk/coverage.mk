# `make coverage`: the share of the lines of record/, diff/ and replay/ that the tests run. It builds
# them once more, with counters and without sanitizers, and needs gcc.

COVERED := record diff replay
COVERAGE := $(BUILD)/coverage
COVERAGE_SUITES = $(addprefix $(COVERAGE)/tests/,$(subst /,-,$(filter-out sim%,$(SUITES))))
# The other scripts test the simulation, build the library in ways of their own, or cap the time.
COVERAGE_SCRIPTS := $(patsubst %,tests/e2e/%.sh,bisect desyncs diff disk features hazards hunt line \
	minimize mistakes netplay replay report text tui verify)

ifdef COUNT_LINES
$(call objects,$(call sources,$(COVERED))): VARIANT_FLAGS += -O0 --coverage
# Tests link games of their own with the library, so it carries the counters' runtime.
$(LIBRARY) $(SHARED_LIBRARY): $(BUILD)/obj/counters.o

$(BUILD)/obj/counters.o:
	@mkdir -p $(@D)
	$(QUIET)$(CC) -r -nostdlib -o $@ -u __gcov_init -u __gcov_merge_add -u __gcov_fork \
		-u __gcov_execve -u __gcov_execv -u __gcov_execvp -lgcov
endif

.PHONY: coverage coverage-programs
coverage-programs: all chipmunk desyncs netplay line-programs \
	$(addprefix $(BUILD)/tests/,faulty features faults-game forge)

coverage: ## measure the line coverage of record/, diff/ and replay/
	+@$(MAKE) $(PARALLEL) BUILD=$(COVERAGE) COUNT_LINES=1 coverage-programs $(COVERAGE_SUITES)
	@find $(COVERAGE) -name '*.gcda' -delete
	@BIN=$(abspath $(COVERAGE)) GCOV_ERROR_FILE=/dev/null tests/run $(COVERAGE) \
		$(COVERAGE_SUITES) $(wildcard $(COVERAGE_SCRIPTS)); status=$$?; \
		mk/coverage-report $(COVERAGE) $(COVERED) && exit $$status
