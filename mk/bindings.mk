# The examples of the C++ and C# bindings, and the programs of tests/e2e/bindings.sh.

CSHARP_BINDING := $(wildcard bindings/csharp/*.cs)
CXX_WARNINGS := $(filter-out -Wstrict-prototypes -Wmissing-prototypes,$(WARNINGS))
ASTEROIDS := $(BUILD)/examples/asteroids-gcc $(BUILD)/examples/asteroids-clang
CXX_TYPES := $(BUILD)/bindings/types-gcc $(BUILD)/bindings/types-clang

.PHONY: examples
examples: $(ASTEROIDS) $(BUILD)/examples/towers.exe ## build the C++ and C# examples into build/examples/
plain-programs: examples $(CXX_TYPES) $(BUILD)/bindings/types.exe

$(ASTEROIDS): examples/cpp/asteroids.cpp
$(CXX_TYPES): tests/e2e/bindings/types.cpp
$(filter %-gcc,$(ASTEROIDS) $(CXX_TYPES)): BINDING_CXX := g++ -std=c++11
$(filter %-clang,$(ASTEROIDS) $(CXX_TYPES)): BINDING_CXX := clang++ -std=c++20 -fno-exceptions

$(ASTEROIDS) $(CXX_TYPES): bindings/cpp/retick.hpp $(LIBRARY)
	@mkdir -p $(@D)
	$(if $(V),,@echo "  LINK  $@")
	$(QUIET)$(BINDING_CXX) -g $(CXX_WARNINGS) -Irecord/include -Ibindings/cpp -o $@ \
		$(filter %.cpp,$^) $(LIBRARY) $(LIBRARY_LIBS)

$(BUILD)/examples/towers.exe: examples/csharp/Towers.cs
$(BUILD)/bindings/types.exe: tests/e2e/bindings/Types.cs
$(BUILD)/bindings/types.exe: MCS_FLAGS := -unsafe -checked

$(BUILD)/examples/towers.exe $(BUILD)/bindings/types.exe: $(CSHARP_BINDING) | $(BUILD)/libretick.so
	@mkdir -p $(@D)
	$(if $(V),,@echo "  MCS   $@")
	$(QUIET)mcs -langversion:7.2 $(MCS_FLAGS) $(if $(WERROR),-warnaserror) -out:$@ $^
