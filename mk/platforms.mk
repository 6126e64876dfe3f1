# Builds for other platforms, each by this same Makefile with another compiler. `make matrix` builds
# the simulation for each target below, then has mk/matrix/check verify the corpus on all of them;
# TARGETS='s390x wasm32' picks some. `make windows` builds the library, retick.exe and a headless
# retick-sim.exe with mingw.

MATRIX := $(BUILD)/matrix
FETCHED := $(MATRIX)/sources

# A native target comes first, so that it is built while the sources of libraries are fetched.
TARGETS := gcc-O0 windows gcc-O3 clang-O3 aarch64 s390x armhf i686 riscv64 wasm32 musl clang-O0
NATIVE_TARGETS := gcc-O0 gcc-O3 clang-O0 clang-O3
# The build whose retick judges the others.
JUDGE := gcc-O0

compiler.gcc-O0 := gcc
compiler.gcc-O3 := gcc
compiler.clang-O0 := clang
compiler.clang-O3 := clang
compiler.aarch64 := clang --target=aarch64-linux-gnu
compiler.armhf := clang --target=arm-linux-gnueabihf
compiler.i686 := clang --target=i686-linux-gnu
compiler.s390x := clang --target=s390x-linux-gnu
compiler.riscv64 := clang --target=riscv64-linux-gnu
compiler.wasm32 := clang --target=wasm32-wasi
compiler.musl := musl-gcc
compiler.windows = $(MINGW)-gcc

# A native target is named for its optimisation; the others get -O2.
optimise = -$(or $(filter O%,$(subst -, ,$(1))),O2)

linking.aarch64 := -static -fuse-ld=lld
linking.armhf := -static -fuse-ld=lld
linking.i686 := -static -fuse-ld=lld
linking.s390x := -static
linking.riscv64 := -static
linking.musl := -static
# With the stack lowest, overflowing it traps.
linking.wasm32 := -Xlinker --stack-first -z stack-size=8388608
linking.windows = $(WINDOWS_LDFLAGS)

archiver.windows = $(MINGW)-ar
archiver.wasm32 = $(shell clang -print-prog-name=llvm-ar)

tools_for = CC='$(compiler.$(1))' AR='$(or $(archiver.$(1)),$(AR))'

# $(call build_libraries,TARGET,FOLDER,FLAGS,GOALS) and $(call build_for,TARGET,FOLDER,FLAGS) GOALS
build_libraries = $(MAKE) -f mk/matrix/libraries.mk $(call tools_for,$(1)) OPTIMISE=$(3) \
	SOURCES=$(FETCHED) PREFIX=$(2)/prefix $(4)
build_for = $(MAKE) $(call tools_for,$(1)) BUILD=$(2) HEADLESS=1 SANITIZE= CFLAGS='$(3)' \
	CPPFLAGS='-isystem $(2)/prefix/include' LDFLAGS='-L$(2)/prefix/lib $(linking.$(1))'

programs.windows := retick.exe windows-game.exe tests/survival/all
programs.aarch64 := examples/chipmunk test-kernels
programs.$(JUDGE) := retick examples/chipmunk test-avx512

libraries.windows := windows
libraries.aarch64 := zstd fixmath chipmunk

BUILT_TARGETS := $(TARGETS) $(filter-out $(TARGETS),$(JUDGE))
MATRIX_SOURCES = libzstd libfixmath $(if $(filter windows,$(TARGETS)),$(WINDOWS_SOURCES)) \
	$(if $(filter aarch64,$(TARGETS)),libchipmunk-dev:arm64)

.PHONY: matrix matrix-sources matrix-programs $(BUILT_TARGETS:%=matrix-%)

matrix: ## verify the golden logs on twelve builds for nine platforms; installs what it needs
	$(foreach target,$(TARGETS),$(if $(compiler.$(target)),,$(error there is no target $(target))))
	@mk/install-packages build windows matrix
	$(if $(filter windows,$(TARGETS)),@$(WITH_TOOLS) mk/install-tools $(TOOLS) zig)
	+@$(MAKE) $(PARALLEL) $(BUILT_TARGETS:%=matrix-%)
	@$(WITH_TOOLS) mk/matrix/check $(MATRIX) $(JUDGE) $(TARGETS)

matrix-sources:
	@mk/matrix/fetch $(FETCHED) $(sort $(MATRIX_SOURCES))

$(addprefix matrix-,$(filter-out $(NATIVE_TARGETS),$(BUILT_TARGETS))): matrix-sources

$(BUILT_TARGETS:%=matrix-%): matrix-%:
	+@$(if $(filter $*,$(NATIVE_TARGETS)),:, \
		$(call build_libraries,$*,$(MATRIX)/$*,-O0,$(or $(libraries.$*),zstd fixmath))) >/dev/null
	+@$(call build_for,$*,$(MATRIX)/$*,$(call optimise,$*)) \
		matrix-programs $(addprefix $(MATRIX)/$*/,$(programs.$*)) $(if $(V),,>/dev/null)
	@echo "  BUILT $*"

# The matrix proves the simulation and the library; optimising the toolkit would only take time.
ifneq ($(filter matrix-programs,$(MAKECMDGOALS)),)
$(call objects,$(call sources,support diff replay tui cli)) $(BUILD)/retick.dll: PART_FLAGS += -O0
endif

matrix-programs: $(BUILD)/retick-sim$(EXE) $(BUILD)/read-logs$(EXE)

$(call game,$(BUILD)/read-logs$(EXE),tests/platforms/read_logs.c)

# The unit tests of the kernels, on a stand-in for Criterion.
KERNEL_TESTS := $(addprefix tests/record/,kernels_test.c shapes_test.c skirmish.c)
$(call game,$(BUILD)/test-kernels,tests/platforms/kernels.c $(KERNEL_TESTS))
$(call game,$(BUILD)/test-avx512,tests/platforms/kernels.c tests/platforms/simde/avx512.c \
	$(KERNEL_TESTS))
$(call objects,tests/platforms/simde/avx512.c): PART_FLAGS += -isystem tests/platforms/simde -Wno-psabi
ifneq ($(filter matrix-programs,$(MAKECMDGOALS)),)
$(call objects,$(KERNEL_TESTS)): PART_FLAGS += -Itests/platforms
endif

$(call game,$(BUILD)/windows-game$(EXE),tests/platforms/windows_game.c)
$(BUILD)/windows-game$(EXE): $(RESOURCES)

MINGW := x86_64-w64-mingw32
WINDRES ?= $(MINGW)-windres
# The main thread gets the stack that it has on Linux.
WINDOWS_LDFLAGS := -static -Xlinker --stack=8388608
WINDOWS_SOURCES := libzstd libfixmath jansson libzip pcre2 utf8proc expat libyaml

$(BUILD)/obj/manifest.o: mk/windows/manifest.rc mk/windows/manifest.xml
	@mkdir -p $(@D)
	$(QUIET)$(WINDRES) -I mk/windows -o $@ $<

.PHONY: windows
windows: ## cross-build for Windows into build/windows
	@mk/install-packages build windows
	@mk/matrix/fetch $(FETCHED) $(WINDOWS_SOURCES)
	+@$(call build_libraries,windows,$(BUILD)/windows,-O2,$(PARALLEL) windows)
	+@$(call build_for,windows,$(BUILD)/windows,$(CFLAGS)) $(PARALLEL) \
		$(addprefix $(BUILD)/windows/,retick.exe retick-sim.exe retick.dll)
