# The game that the end-to-end tests of replay, bisect, minimize and verify run.

$(BUILD)/tests/faulty: $(call objects,tests/replay/faulty/game.c) $(LIBRARY)
	$(call link,$(LIBRARY_LIBS))

plain-programs: $(BUILD)/tests/faulty
