# retick-world, and the picture of a world in the docs. sim.mk builds the rest of sim/world/.

$(BUILD)/retick-world: $(call objects,sim/world/main.c) $(SIMULATION) $(LIBRARY)
	$(call link,$(WORLD_LIBS))

.PHONY: world-skipped world-picture
world-skipped:
	@echo "retick-world needs libfixmath, libpng and SQLite, so it is not built; see 'make deps'"

all: $(if $(HAVE_WORLD),$(BUILD)/retick-world,$(if $(HEADLESS),,world-skipped))

PICTURED := $(BUILD)/pictured-world
# The middle of the greatest town by a river, in metres.
PICTURED_TOWN := SELECT (s.x * 300 + 150) || ' ' || (s.y * 300 + 150) \
	FROM settlements s, crossings c WHERE c.kind = 'bridge' AND abs(c.x - s.x) + abs(c.y - s.y) = 1 \
	ORDER BY population DESC LIMIT 1

world-picture: $(BUILD)/retick-world ## redraw docs/world.png and docs/world-close-up.png
	rm -rf $(PICTURED)
	$< prove --seed 7 --size 640x480 --cell 300 --picture 1000 -o $(PICTURED)
	cp $(PICTURED)/map.png docs/world.png
	$< at $(PICTURED) $$(sqlite3 $(PICTURED)/world.sqlite "$(PICTURED_TOWN)") -o docs/world-close-up.png
