# The retick command.

all: $(BUILD)/retick

$(TOOLKIT): $(call objects,$(filter-out cli/main.c,$(call sources,diff replay tui cli)))
	$(archive)

$(BUILD)/retick: $(call objects,cli/main.c) $(TOOLKIT) $(LIBRARY)
	$(call link,$(TOOLKIT_LIBS))
