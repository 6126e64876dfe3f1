# `make bench`. Each tests/bench/NAME_bench.c is a program that prints ratios beside their
# baselines. It is linked with tests/bench/NAME/*.c, if there are any, and runs from the project's
# root with the build folder as its argument.

BENCHES := $(patsubst tests/bench/%_bench.c,%,$(wildcard tests/bench/*_bench.c))
BENCH ?= $(BENCHES)
is_sim_bench = $(filter sim_%,$(1))

define bench_rule
$(BUILD)/bench/$(1): $(call objects,tests/bench/$(1)_bench.c tests/bench/measure.c \
		$(wildcard tests/bench/$(1)/*.c)) $(if $(call is_sim_bench,$(1)),$(SIMULATION),$(TOOLKIT)) \
		$(LIBRARY)
	$$(call link,$(if $(call is_sim_bench,$(1)),$(WORLD_LIBS),$(TOOLKIT_LIBS)) $$(BENCH_LIBS))
endef
$(foreach bench,$(BENCHES),$(eval $(call bench_rule,$(bench))))

.PHONY: bench bench-programs
bench-programs: all $(addprefix $(BUILD)/bench/,$(BENCH))

bench: ## measure the speed targets; BENCH=NAME picks one program
	+@$(MAKE) $(PARALLEL) bench-programs
	@set -e; for name in $(BENCH); do $(BUILD)/bench/$$name $(BUILD); done

# A program that searches for roots finds the tracer beside itself.
$(BUILD)/bench/tracer: | $(BUILD)/bench/retick-tracer.so
$(BUILD)/bench/retick-tracer.so:
	@mkdir -p $(@D)
	@ln -sf ../$(@F) $@

$(BUILD)/bench/remote: | $(BUILD)/bench/bisect
$(BUILD)/bench/sim_signals: $(call objects,tests/sim/signals/reference.c)
$(BUILD)/bench/soak: $(call objects,tests/bench/bisect/game.c)
$(BUILD)/bench/seek: $(call objects,tests/bench/record/workloads.c)

$(BUILD)/obj/tests/bench/nested/entities.o: tests/bench/nested/entities.cpp $(FLAGS_FILE)
	@mkdir -p $(@D)
	$(if $(V),,@echo "  CXX   $<")
	$(QUIET)$(CXX) -std=c++17 -I. -Irecord/include -Ibindings/cpp $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/bench/nested: $(BUILD)/obj/tests/bench/nested/entities.o \
	$(call objects,$(wildcard tests/bench/record/xxh3_*.c))
$(BUILD)/bench/nested: BENCH_LIBS := -lstdc++
