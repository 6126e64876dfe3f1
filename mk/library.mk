# libretick, static and shared.

LIBRARY_OBJECTS := $(call objects,$(call sources,record))
SONAME := libretick.so.$(firstword $(subst ., ,$(VERSION)))
SHARED_LIBRARY := $(BUILD)/libretick.so.$(VERSION)

all: $(LIBRARY) $(BUILD)/$(if $(WINDOWS),retick.dll,libretick.so)

# Without LTO, whose objects would keep their internal names global in the installed archive.
$(LIBRARY_OBJECTS): PART_FLAGS := -fPIC -fno-lto -fvisibility=hidden $(if $(SANITIZE),-DRETICK_DEBUG)

$(LIBRARY): $(LIBRARY_OBJECTS)
	$(archive)

# It is never unloaded, so that a recording goes on while the game's own library is reloaded.
SHARED_FLAGS := $(if $(APPLE),-install_name @rpath/$(SONAME), \
	-Xlinker -soname=$(SONAME) -Xlinker -z -Xlinker nodelete)

$(SHARED_LIBRARY): $(LIBRARY_OBJECTS)
	$(call link,-shared $(SHARED_FLAGS) $(LIBRARY_LIBS))

$(BUILD)/libretick.so: $(SHARED_LIBRARY)
	@ln -sf $(<F) $(BUILD)/$(SONAME)
	@ln -sf $(SONAME) $@

# `make amalgamation`: libretick as one .c and one .h. The files of record/ then share one scope,
# so no two may use the same static name; tests/e2e/embed.sh checks that.

AMALGAMATION := $(BUILD)/amalgamation/retick.c $(BUILD)/amalgamation/retick.h
# Last, so that the macros of windows.h reach no other file.
AMALGAMATED := $(filter-out %_windows.c,$(call sources,record)) \
	$(filter %_windows.c,$(call sources,record))

.PHONY: amalgamation
amalgamation: $(AMALGAMATION) ## write the library as build/amalgamation/retick.c and retick.h
plain-programs: amalgamation

$(BUILD)/amalgamation/retick.c: packaging/amalgamate.awk $(shell find record -name '*.[ch]') LICENSE
	$(call step,GEN)
	$(QUIET)awk -v version=$(VERSION) -f $< $(AMALGAMATED) >$@

$(BUILD)/amalgamation/retick.h: record/include/retick.h
	@mkdir -p $(@D)
	$(QUIET)cp $< $@

# The objects of a DLL say what it exports, so it cannot share those of the archive.
$(BUILD)/retick.dll: $(AMALGAMATION)
	$(call link,-shared -DRETICK_BUILD_SHARED $(CPPFLAGS) $(PART_FLAGS) $< $(LIBRARY_LIBS) \
		-Xlinker --out-implib=$(BUILD)/libretick.dll.a)

# The programs of tests/e2e/survival.sh and tests/platforms/dll.sh: a game, and a host with plugins
# that link the library each way. The rebuilt plugin has the library's code at other addresses.

SURVIVAL := $(BUILD)/tests/survival
PLUGIN := $(if $(WINDOWS),.dll,.so)
PLUGIN_OBJECT := $(call objects,tests/e2e/survival/plugin.c)

.PHONY: $(SURVIVAL)/all
plain-programs: $(SURVIVAL)/all
$(SURVIVAL)/all: $(if $(WINDOWS),,$(SURVIVAL)/survivor) $(SURVIVAL)/host$(EXE) \
	$(addprefix $(SURVIVAL)/,$(addsuffix $(PLUGIN),shared static rebuilt))

$(PLUGIN_OBJECT): PART_FLAGS := -fPIC

$(SURVIVAL)/survivor: $(call objects,tests/e2e/survival/game.c) $(LIBRARY)
	$(call link,$(LIBRARY_LIBS))

$(SURVIVAL)/host$(EXE): $(call objects,tests/e2e/survival/host.c)
	$(call link,$(if $(WINDOWS),,-ldl))

$(SURVIVAL)/static$(PLUGIN): $(PLUGIN_OBJECT) $(LIBRARY)
	$(call link,-shared $(LIBRARY_LIBS))

$(SURVIVAL)/rebuilt$(PLUGIN): $(LIBRARY_OBJECTS) $(PLUGIN_OBJECT)
	$(call link,-shared $(LIBRARY_LIBS))

$(SURVIVAL)/shared.so: $(PLUGIN_OBJECT) $(BUILD)/libretick.so
	$(call link,-shared -L$(BUILD) -lretick -Xlinker -rpath='$$ORIGIN/../..')

$(SURVIVAL)/retick.dll: $(BUILD)/retick.dll
	@mkdir -p $(@D)
	$(QUIET)cp $< $@

$(SURVIVAL)/shared.dll: $(PLUGIN_OBJECT) $(SURVIVAL)/retick.dll
	$(call link,-shared $(SURVIVAL)/retick.dll)
