# The retick command.

all: $(BUILD)/retick$(EXE)

$(TOOLKIT): $(call objects,$(filter-out cli/main.c,$(call sources,diff replay tui cli)))
	$(archive)

$(BUILD)/retick$(EXE): $(call objects,cli/main.c) $(RESOURCES) $(TOOLKIT) $(LIBRARY)
	$(call link,$(TOOLKIT_LIBS))
