# Programs that use libretick as a game would: the examples, the tests of the C++ binding, and the
# small programs of corpora/desyncs, all of which `make test` builds. Last come the other languages.

.PHONY: examples chipmunk netplay desyncs

CXX_WARNINGS := $(filter-out -Wstrict-prototypes -Wmissing-prototypes,$(WARNINGS))
ASTEROIDS := $(BUILD)/examples/asteroids-gcc $(BUILD)/examples/asteroids-clang
CXX_TYPES := $(BUILD)/bindings/types-gcc $(BUILD)/bindings/types-clang
CXX_BINDING := $(wildcard bindings/cpp/*.hpp bindings/cpp/retick/*.hpp)

examples: $(ASTEROIDS) ## build the C++ example into build/examples/
plain-programs: examples $(CXX_TYPES) $(BUILD)/bindings/nested

$(ASTEROIDS): examples/cpp/asteroids.cpp
$(CXX_TYPES): tests/e2e/bindings/types.cpp
$(filter %-gcc,$(ASTEROIDS) $(CXX_TYPES)): BINDING_CXX := g++ -std=c++11
$(filter %-clang,$(ASTEROIDS) $(CXX_TYPES)): BINDING_CXX := clang++ -std=c++20 -fno-exceptions

$(BUILD)/bindings/nested: tests/e2e/bindings/nested.cpp
$(BUILD)/bindings/nested: BINDING_CXX := g++ -std=c++17

$(ASTEROIDS) $(CXX_TYPES) $(BUILD)/bindings/nested: $(CXX_BINDING) $(LIBRARY)
	$(call step,LINK)
	$(QUIET)$(BINDING_CXX) -g $(CXX_WARNINGS) -Irecord/include -Ibindings/cpp -o $@ \
		$(filter %.cpp,$^) $(LIBRARY) $(LIBRARY_LIBS)

$(call game,$(BUILD)/examples/chipmunk,$(call sources,examples/chipmunk),-lchipmunk)
chipmunk: $(BUILD)/examples/chipmunk ## build the Chipmunk2D example as build/examples/chipmunk
plain-programs: chipmunk

$(call game,$(BUILD)/examples/netplay,$(call sources,examples/netplay))
netplay: $(BUILD)/examples/netplay ## build the rollback example, as build/examples/netplay
e2e-programs plain-programs: netplay

# Each program of corpora/desyncs has one bug. They are built with flags of their own, since
# sanitizers and the user's flags would change the bugs. NAME-VARIANT is NAME built another way.

DESYNCS := $(BUILD)/desyncs
DESYNC_NAMES := $(patsubst corpora/desyncs/%.json,%,$(wildcard corpora/desyncs/*.json))
DESYNC_VARIANTS := fused_multiply_add-fma signed_zero-fast char_sign-signed char_sign-unsigned \
	argument_order-gcc argument_order-clang
DESYNC_CC = $(CC)
DESYNC_FLAGS = -O2 -g -ffp-contract=off

$(DESYNCS)/%-fma: DESYNC_FLAGS += -ffp-contract=fast $(if $(filter x86_64,$(shell uname -m)),-mfma)
$(DESYNCS)/%-fast: DESYNC_FLAGS += -fno-signed-zeros
$(DESYNCS)/%-signed: DESYNC_FLAGS += -fsigned-char
$(DESYNCS)/%-unsigned: DESYNC_FLAGS += -funsigned-char
$(DESYNCS)/%-gcc: DESYNC_CC = gcc
$(DESYNCS)/%-clang: DESYNC_CC = clang

define desync_rule
$(DESYNCS)/$(1): corpora/desyncs/$(firstword $(subst -, ,$(1))).c corpora/desyncs/harness.h \
		$(call objects,corpora/desyncs/harness.c) $(LIBRARY)
	$$(call step,LINK)
	$(QUIET)$$(DESYNC_CC) $(BASE_FLAGS) $(WARNINGS) $$(DESYNC_FLAGS) -o $$@ \
		$$(filter-out %.h,$$^) -llibfixmath $(LIBRARY_LIBS)
endef
$(foreach name,$(DESYNC_NAMES) $(DESYNC_VARIANTS),$(eval $(call desync_rule,$(name))))

desyncs: $(addprefix $(DESYNCS)/,$(DESYNC_NAMES) $(DESYNC_VARIANTS)) ## build corpora/desyncs
plain-programs: desyncs

# Each language has a package, in build/packages, and tests that install it into a new project.
# They need other toolchains, so they are not part of `make test`. Each target installs its own:
# from Debian, and what Debian lacks from conda-forge into TOOLS.

TOOLS ?= $(abspath $(BUILD))/tools
LANGUAGES := rust lua csharp
WITH_TOOLS = PATH="$$PATH:$(TOOLS)/bin:$(TOOLS)/lib/dotnet" TOOLS='$(TOOLS)' DOTNET_NOLOGO=1 \
	DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 \
	DOTNET_CLI_USE_MSBUILD_SERVER=0 MSBUILDDISABLENODEREUSE=1 UseSharedCompilation=false
tools.rust := rust
tools.lua := stylua
tools.csharp := dotnet-sdk
tools.engines := entt

.PHONY: test-languages $(foreach part,$(LANGUAGES) engines,test-$(part) $(part)-tools) \
	$(LANGUAGES:%=%-package) engines towers

$(addsuffix -tools,$(LANGUAGES) engines): %-tools:
	@mk/install-packages $*
	@$(WITH_TOOLS) mk/install-tools $(TOOLS) $(tools.$*)

rust-package: ## pack the Rust crate into build/packages/
lua-package: ## pack the Lua rock into build/packages/
csharp-package: csharp-tools native-libraries ## pack for NuGet and Unity into build/packages/
$(LANGUAGES:%=%-package): %-package: amalgamation
	@$(WITH_TOOLS) packaging/bindings $* $(BUILD) $(VERSION)

.PHONY: test-browser
test-browser: $(BUILD)/retick
	@mk/install-packages browser
	@BIN=$(abspath $(BUILD)) tests/run $(BUILD) tests/languages/browser.sh

test-languages: $(addprefix test-,$(LANGUAGES) engines browser) ## test Rust, Lua, C#, the engine examples and the HTML page
$(LANGUAGES:%=test-%): test-%: %-tools %-package
test-csharp: towers $(BUILD)/bindings/types.exe
test-engines: engines
$(addprefix test-,$(LANGUAGES) engines): test-%: $(BUILD)/retick $(BUILD)/bindings/world
	@$(WITH_TOOLS) BIN=$(abspath $(BUILD)) tests/run $(BUILD) tests/languages/$*.sh

# The world that every language's test holds its checksums to.
$(BUILD)/bindings/world: tests/languages/cpp/world.cpp
$(BUILD)/bindings/archives: tests/languages/cpp/archives.cpp
$(BUILD)/bindings/archives: ENGINE_FLAGS := -lboost_serialization
$(BUILD)/examples/entt: examples/entt/main.cpp | engines-tools
$(BUILD)/examples/entt: ENGINE_FLAGS = -isystem $(TOOLS)/include
$(BUILD)/examples/bullet: examples/bullet/main.cpp | engines-tools
$(BUILD)/examples/bullet: ENGINE_FLAGS = -isystem /usr/include/bullet $(shell $(PKG_CONFIG) --libs bullet)
engines: $(BUILD)/examples/entt $(BUILD)/examples/bullet ## build the examples on EnTT and Bullet
test-engines: $(BUILD)/bindings/archives
$(BUILD)/bindings/archives: | engines-tools

$(addprefix $(BUILD)/,bindings/world bindings/archives examples/entt examples/bullet): $(CXX_BINDING) $(LIBRARY)
	$(call step,LINK)
	$(QUIET)$(CXX) -std=c++20 -g $(CXX_WARNINGS) -Irecord/include -Ibindings/cpp -o $@ \
		$(filter %.cpp,$^) $(LIBRARY) $(ENGINE_FLAGS) $(LIBRARY_LIBS)

towers: $(BUILD)/examples/towers.exe ## build the C# example, with Mono
$(BUILD)/examples/towers.exe: examples/csharp/Towers.cs
$(BUILD)/bindings/types.exe: tests/languages/csharp/Types.cs
$(BUILD)/bindings/types.exe: MCS_FLAGS := -unsafe -checked
test-csharp: $(BUILD)/compat/second-reader

$(BUILD)/examples/towers.exe $(BUILD)/bindings/types.exe: $(wildcard bindings/csharp/*.cs) \
		| $(BUILD)/libretick.so csharp-tools
	$(call step,MCS)
	$(QUIET)mcs -langversion:7.2 $(MCS_FLAGS) $(if $(WERROR),-warnaserror) -out:$@ $^

# The native libraries in the C# packages, each with zstd inside. macOS takes zig, and is asked for
# by name: RUNTIMES='linux-x64 osx-arm64'.

RUNTIMES ?= linux-x64 linux-arm64 win-x64
native.linux-x64 := libretick.so
native.linux-arm64 := libretick.so
native.win-x64 := retick.dll
native.osx-arm64 := libretick.dylib
compiler.linux-x64 = $(CC)
compiler.linux-arm64 = $(compiler.aarch64)
compiler.win-x64 = $(compiler.windows)
compiler.osx-arm64 := zig cc -target aarch64-macos
archiver.win-x64 = $(archiver.windows)
archiver.osx-arm64 := zig ar
linking.linux-x64 := -s -pthread -Xlinker --exclude-libs=ALL
linking.linux-arm64 := $(linking.linux-x64) -fuse-ld=lld
linking.win-x64 := -s -static -DRETICK_BUILD_SHARED

.PHONY: native-libraries
native-libraries: $(foreach runtime,$(RUNTIMES),$(BUILD)/native/$(runtime)/$(native.$(runtime)))

$(BUILD)/native/%: $(BUILD)/amalgamation/retick.c $(BUILD)/amalgamation/retick.h
	$(call step,LINK)
	@$(if $(filter linux-x64,$(*D)),:,mk/install-packages windows matrix && mk/matrix/fetch $(FETCHED) libzstd)
	+@$(if $(filter linux-x64,$(*D)),:,$(call build_libraries,$(*D),$(@D),'-O2 -fPIC',zstd))
	$(QUIET)$(compiler.$(*D)) -std=c11 -O2 -fPIC -fvisibility=hidden -shared -I$(@D)/prefix/include -o $@ $< \
		$(if $(filter linux-x64,$(*D)),-l:libzstd.a,$(@D)/prefix/lib/libzstd.a) $(linking.$(*D)) -lm
