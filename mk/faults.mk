# The tests that inject faults. `make test` tries a seeded sample of them, and `make faults` all.

FAULTS_GAME := $(BUILD)/tests/faults-game
FAULT_SUITES := $(addprefix $(BUILD)/sanitized/tests/,faults sim-faults)

$(FAULTS_GAME): $(call objects,tests/faults/program/game.c tests/faults/game.c) $(LIBRARY)
	$(call link,$(LIBRARY_LIBS))

$(BUILD)/tests/forge: $(call objects,tests/faults/program/forge.c diff/escape.c) $(LIBRARY)
	$(call link,$(LIBRARY_LIBS))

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
	+@$(SANITIZED_MAKE) $(BUILD)/sanitized/tests/record $(FAULT_SUITES)
	@$(BUILD)/sanitized/tests/record --verbose --filter '@(damage|faults)/*' 2>&1 | \
		awk '/\] +[0-9]+ [a-z]/ { $$1 = ""; print "libretick:" $$0 } /FAIL|CRASH/ { failed = 1; print } \
		END { exit failed }'
	@set -e; for suite in $(FAULT_SUITES); do \
		FAULTS_ALL=1 BUILD=$(abspath $(BUILD)) \
		ASAN_OPTIONS=abort_on_error=1:quarantine_size_mb=16 $$suite; done
