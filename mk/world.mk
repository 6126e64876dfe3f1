# retick-world, and the picture of a world in the docs. sim.mk builds the rest of sim/world/.

$(BUILD)/retick-world: $(call objects,sim/world/main.c) $(SIMULATION) $(LIBRARY)
	$(call link,$(WORLD_LIBS))

.PHONY: world-skipped world-picture
world-skipped:
	@echo "retick-world needs libfixmath, libpng and SQLite, so it is not built; see 'make deps'"

all: $(if $(HAVE_WORLD),$(BUILD)/retick-world,$(if $(HEADLESS),,world-skipped))

world-picture: $(BUILD)/retick-world ## redraw docs/world.png
	rm -rf $(BUILD)/pictured-world
	$(BUILD)/retick-world prove --seed 7 --size 640x480 --cell 300 --picture 840 -o $(BUILD)/pictured-world
	cp $(BUILD)/pictured-world/map.png docs/world.png
