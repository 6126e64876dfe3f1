# The retick command.

all: $(BUILD)/retick$(EXE)

# Of the terminal UI, Windows has only the file that says so.
TOOLKIT_LEFT_OUT := cli/main.c $(if $(WINDOWS),$(filter-out %_windows.c,$(call sources,tui)))

$(TOOLKIT): $(call objects,$(filter-out $(TOOLKIT_LEFT_OUT),$(call sources,diff replay tui cli)))
	$(archive)

$(BUILD)/retick$(EXE): $(call objects,cli/main.c) $(RESOURCES) $(TOOLKIT) $(LIBRARY)
	$(call link,$(TOOLKIT_LIBS))
