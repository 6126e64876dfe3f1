# libretick, static and shared.

LIBRARY_OBJECTS := $(call objects,$(call sources,record))
SONAME := libretick.so.$(firstword $(subst ., ,$(VERSION)))
SHARED_LIBRARY := $(BUILD)/libretick.so.$(VERSION)

all: $(LIBRARY) $(BUILD)/libretick.so

$(LIBRARY_OBJECTS): PART_FLAGS := -fPIC -fvisibility=hidden

$(LIBRARY): $(LIBRARY_OBJECTS)
	$(archive)

$(SHARED_LIBRARY): $(LIBRARY_OBJECTS)
	$(call link,-shared -Xlinker -soname=$(SONAME) $(LIBRARY_LIBS))

$(BUILD)/libretick.so: $(SHARED_LIBRARY)
	@ln -sf $(<F) $(BUILD)/$(SONAME)
	@ln -sf $(SONAME) $@
