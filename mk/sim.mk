# The simulation and retick-sim.
#
# $(SIMULATION) holds all of sim/ but the files named main.c. Two folders need more libraries:
#   sim/view/   ncurses, for --play
#   sim/world/  PNG and SQLite, for retick-world alone. retick-sim is linked without either, so
#               nothing outside this folder may call into it.
# HEADLESS=1 leaves both out.

HAVE_FIXMATH := $(call has_header,libfixmath/fix16.h)
HAVE_WORLD := $(if $(HEADLESS),,$(and $(HAVE_FIXMATH),$(call has_header,png.h),$(call \
	has_header,sqlite3.h)))

SIM_LEFT_OUT := %/main.c $(if $(HEADLESS),sim/view/%) $(if $(HAVE_WORLD),,sim/world/%)

$(BUILD)/obj/sim/program/main.o: PART_FLAGS := $(if $(HEADLESS),-DSIM_HEADLESS)

$(SIMULATION): $(call objects,$(filter-out $(SIM_LEFT_OUT),$(call sources,sim)))
	$(archive)

$(BUILD)/retick-sim$(EXE): $(call objects,sim/program/main.c) $(RESOURCES) $(SIMULATION) $(LIBRARY)
	$(call link,$(SIM_LIBS))

.PHONY: simulation-skipped
simulation-skipped:
	@echo "libfixmath is not installed, so the simulation is not built; 'make deps' installs it"

all: $(if $(HAVE_FIXMATH),$(BUILD)/retick-sim$(EXE),simulation-skipped)
