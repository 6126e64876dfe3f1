# docs/commands.md is printed by retick itself, and a test checks that it is up to date.

.PHONY: reference
reference: $(BUILD)/retick ## rewrite docs/commands.md from the table of commands
	$(BUILD)/retick help --markdown >$(BUILD)/commands.md
	cp $(BUILD)/commands.md docs/commands.md
