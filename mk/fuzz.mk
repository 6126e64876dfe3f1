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
