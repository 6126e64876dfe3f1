# The Chipmunk2D example, linked to the system's library.

CHIPMUNK_EXAMPLE := $(BUILD)/examples/chipmunk

$(CHIPMUNK_EXAMPLE): $(call objects,$(call sources,examples/chipmunk)) $(LIBRARY)
	$(call link,-lchipmunk $(LIBRARY_LIBS))

.PHONY: chipmunk
chipmunk: $(CHIPMUNK_EXAMPLE) ## build the Chipmunk2D example as build/examples/chipmunk

plain-programs: $(CHIPMUNK_EXAMPLE)
