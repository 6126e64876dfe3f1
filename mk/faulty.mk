# The games that the tests of replay, bisect, hunt, minimize and verify run.

$(BUILD)/tests/faulty: $(call objects,tests/replay/faulty/game.c) $(LIBRARY)
	$(call link,$(LIBRARY_LIBS))

plain-programs: $(BUILD)/tests/faulty
$(BUILD)/tests/replay-run: | $(BUILD)/tests/faulty

$(BUILD)/tests/features: $(call objects,tests/e2e/features/game.c) $(LIBRARY)
	$(call link,$(LIBRARY_LIBS))

plain-programs: $(BUILD)/tests/features
