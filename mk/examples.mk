# Programs that use libretick as a game would: the examples, the tests of the C++ and C# bindings,
# and the small programs of corpora/desyncs. `make test` builds them all.

.PHONY: examples chipmunk netplay desyncs

CSHARP_BINDING := $(wildcard bindings/csharp/*.cs)
CXX_WARNINGS := $(filter-out -Wstrict-prototypes -Wmissing-prototypes,$(WARNINGS))
ASTEROIDS := $(BUILD)/examples/asteroids-gcc $(BUILD)/examples/asteroids-clang
CXX_TYPES := $(BUILD)/bindings/types-gcc $(BUILD)/bindings/types-clang
CXX_BINDING := $(wildcard bindings/cpp/*.hpp bindings/cpp/retick/*.hpp)

examples: $(ASTEROIDS) $(BUILD)/examples/towers.exe ## build the C++ and C# examples into build/examples/
plain-programs: examples $(CXX_TYPES) $(BUILD)/bindings/nested $(BUILD)/bindings/types.exe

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

$(BUILD)/examples/towers.exe: examples/csharp/Towers.cs
$(BUILD)/bindings/types.exe: tests/e2e/bindings/Types.cs
$(BUILD)/bindings/types.exe: MCS_FLAGS := -unsafe -checked

$(BUILD)/examples/towers.exe $(BUILD)/bindings/types.exe: $(CSHARP_BINDING) | $(BUILD)/libretick.so
	$(call step,MCS)
	$(QUIET)mcs -langversion:7.2 $(MCS_FLAGS) $(if $(WERROR),-warnaserror) -out:$@ $^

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
