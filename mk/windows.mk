# `make windows` cross-builds the library, retick.exe and a headless retick-sim.exe with mingw.

MINGW := x86_64-w64-mingw32
WINDRES ?= $(MINGW)-windres
# The main thread gets the stack that it has on Linux.
WINDOWS_LDFLAGS := -static -Xlinker --stack=8388608
WINDOWS_SOURCES := libzstd libfixmath jansson libzip pcre2

$(BUILD)/obj/manifest.o: mk/windows/manifest.rc mk/windows/manifest.xml
	@mkdir -p $(@D)
	$(QUIET)$(WINDRES) -I mk/windows -o $@ $<

.PHONY: windows
windows: ## cross-build for Windows into build/windows
	@mk/install-packages build windows
	@mk/matrix/fetch $(FETCHED) $(WINDOWS_SOURCES)
	+@$(call build_libraries,windows,$(BUILD)/windows,-O2,$(PARALLEL) windows)
	+@$(call build_for,windows,$(BUILD)/windows,$(CFLAGS)) $(PARALLEL) \
		$(addprefix $(BUILD)/windows/,retick.exe retick-sim.exe)
