# The three programs, retick, retick-sim and retick-world, and the targets that run them to make
# something: the demo, the golden logs, and the reference and pictures in the docs.

.PHONY: simulation-skipped world-skipped world-picture demo reference corpus picture deps
all: $(BUILD)/retick$(EXE)

TOOLKIT_LEFT_OUT := cli/main.c replay/inject/% replay/attach/agent/%

$(TOOLKIT): $(call objects,$(filter-out $(TOOLKIT_LEFT_OUT),$(call sources,support diff replay tui cli)))
	$(archive)

$(BUILD)/retick$(EXE): $(call objects,cli/main.c) $(RESOURCES) $(TOOLKIT) $(LIBRARY)
	$(call link,$(TOOLKIT_LIBS))

# The tracer, which the search for a root loads into a game. It runs beneath any sanitizer's reach,
# so it has flags of its own, and it binds at once because it runs in signal handlers too.
HAVE_TRACER := $(and $(filter linux,$(SYSTEM)),$(filter x86_64-%,$(TRIPLE)),$(call has_header,Zydis/Zydis.h))
TRACER := $(if $(HAVE_TRACER),$(BUILD)/retick-tracer.so)
TRACER_OBJECTS := $(call objects,$(wildcard replay/inject/*.c))

$(TRACER_OBJECTS): COMPILE = $(CC) $(BASE_FLAGS) $(WARNINGS) $(CPPFLAGS) -O2 -g -fPIC -fvisibility=hidden
$(BUILD)/retick-tracer.so: LINK = $(CC)
$(BUILD)/retick-tracer.so: $(TRACER_OBJECTS)
	$(call link,-shared -static-libgcc -Xlinker -znow -lZydis -ldl -pthread)

# The agent, which records a game that does not link libretick. It is loaded as the tracer is, and
# has a copy of the library of its own, which it does not export; so a sanitized build has none.
AGENT := $(if $(HAVE_TRACER),$(if $(SANITIZE),,$(BUILD)/retick-attach.so))
AGENT_OBJECTS := $(call objects,$(call sources,replay/attach/agent))

$(AGENT_OBJECTS): COMPILE = $(CC) $(BASE_FLAGS) $(WARNINGS) $(CPPFLAGS) -O2 -g -fPIC -fvisibility=hidden
$(BUILD)/retick-attach.so: LINK = $(CC)
$(BUILD)/retick-attach.so: $(AGENT_OBJECTS) $(LIBRARY)
	$(call link,-shared -static-libgcc -Xlinker -znow -Xlinker --exclude-libs=ALL -lZydis -ldl $(LIBRARY_LIBS))

# The library that sets the conditions of a hunt. Without symbols of its own, a stack shows each of
# its functions by the name that it replaces. It must not turn malloc and memset into calloc.
CONDITIONS := $(if $(and $(filter linux,$(SYSTEM)),$(call has_header,gnu/libc-version.h)),$(BUILD)/retick-conditions.so)
CONDITIONS_OBJECTS := $(call objects,$(call sources,replay/inject/conditions))

$(CONDITIONS_OBJECTS): COMPILE = $(CC) $(BASE_FLAGS) $(WARNINGS) $(CPPFLAGS) -O2 -fPIC -fvisibility=hidden \
	-fno-builtin-malloc -fno-optimize-sibling-calls $(if $(HAVE_TRACER),-DRTK_HAVE_ZYDIS)
$(BUILD)/retick-conditions.so: LINK = $(CC)
$(BUILD)/retick-conditions.so: $(CONDITIONS_OBJECTS)
	$(call link,-s -shared -Xlinker -znow $(if $(HAVE_TRACER),-lZydis) -ldl -lm -pthread)

$(BUILD)/retick$(EXE): | $(TRACER) $(AGENT) $(CONDITIONS)

# $(SIMULATION) holds all of sim/ but the files named main.c. Two folders need more libraries:
#   sim/view/   ncurses, for --play
#   sim/world/  PNG and SQLite, for retick-world alone. retick-sim is linked without either, so
#               nothing outside this folder may call into it.
# HEADLESS=1 leaves both out.

HAVE_FIXMATH := $(call has_header,libfixmath/fix16.h)
HAVE_WORLD := $(if $(HEADLESS),,$(and $(HAVE_FIXMATH),$(call has_header,png.h),$(call \
	has_header,sqlite3.h),$(call has_header,tiffio.h),$(call has_header,zip.h), \
	$(call has_header,utf8proc.h)))

SIM_LEFT_OUT := %/main.c $(if $(HEADLESS),sim/view/%) $(if $(HAVE_WORLD),,sim/world/%)

$(BUILD)/obj/sim/program/main.o: PART_FLAGS := $(if $(HEADLESS),-DSIM_HEADLESS)

$(SIMULATION): $(call objects,$(filter-out $(SIM_LEFT_OUT),$(call sources,sim)))
	$(archive)

$(BUILD)/retick-sim$(EXE): $(call objects,sim/program/main.c) $(RESOURCES) $(SIMULATION) $(LIBRARY)
	$(call link,$(SIM_LIBS))

simulation-skipped:
	@echo "libfixmath is not installed, so the simulation is not built; 'make deps' installs it"

all: $(if $(HAVE_FIXMATH),$(BUILD)/retick-sim$(EXE),simulation-skipped)

$(BUILD)/retick-world: $(call objects,sim/world/main.c) $(SIMULATION) $(LIBRARY)
	$(call link,$(WORLD_LIBS))

world-skipped:
	@echo "retick-world needs libfixmath, libpng, libtiff, libzip, SQLite and utf8proc, so it is not built; see 'make deps'"

all: $(if $(HAVE_WORLD),$(BUILD)/retick-world,$(if $(HEADLESS),,world-skipped))

PICTURED := $(BUILD)/pictured-world
# The middle of the greatest town by a river, in metres.
PICTURED_TOWN := SELECT (s.x * 300 + 150) || ' ' || (s.y * 300 + 150) \
	FROM settlements s, crossings c WHERE c.kind = 'bridge' AND abs(c.x - s.x) + abs(c.y - s.y) = 1 \
	ORDER BY population DESC LIMIT 1

world-picture: $(BUILD)/retick-world ## redraw sim/docs/world.png and sim/docs/world-close-up.png
	rm -rf $(PICTURED)
	$< prove --seed 7 --size 640x480 --cell 300 --picture 1000 -o $(PICTURED)
	cp $(PICTURED)/map.png sim/docs/world.png
	$< at $(PICTURED) $$(sqlite3 $(PICTURED)/world.sqlite "$(PICTURED_TOWN)") -o sim/docs/world-close-up.png

DEMO_LOG := $(BUILD)/demo.rtk
# Shows a command as a user would type it, then runs it with the built programs first on PATH.
demo_step = @printf '\n$$ %s\n' "$(1)"; PATH="$(abspath $(BUILD)):$$PATH"; unset LINES; $(1)
# With this hazard a panel of the view fills a cache of the rules, if the terminal has room for it.
DEMO_GAME := retick-sim --hazard stale-cache

demo: deps ## record a match, replay it, and follow a desync to the line where it began
	+@$(MAKE) $(PARALLEL) $(BUILD)/retick $(BUILD)/retick-sim
	$(call demo_step,retick record -o $(DEMO_LOG) -- $(DEMO_GAME) signals)
	$(call demo_step,retick replay $(DEMO_LOG) -- $(DEMO_GAME))
	$(call demo_step,retick bisect $(DEMO_LOG) --left '$(DEMO_GAME)' --right 'LINES=24 $(DEMO_GAME)'); \
		test $$? = 1 # the sides must diverge

# docs/commands.md is printed by retick itself, and a test checks that it is up to date.
reference: $(BUILD)/retick ## rewrite docs/commands.md from the table of commands
	$(BUILD)/retick help --markdown >$(BUILD)/commands.md
	cp $(BUILD)/commands.md docs/commands.md

corpus: $(addprefix $(BUILD)/,retick retick-sim retick-world) ## renew the golden logs; ONLY=boids picks some
	@mk/corpus $(BUILD) '$(ONLY)'

picture: $(BUILD)/retick $(BUILD)/retick-sim ## redraw docs/tui*.svg from the real screen, in tmux
	mk/draw-screen $(BUILD) docs

deps: ## install the packages that building and testing need
	@mk/install-packages build test
