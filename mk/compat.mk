# The programs of tests/e2e/compat*.sh; see docs/compatibility.md.

COMPAT_RELEASES := $(patsubst tests/compat/%/program/,%,$(wildcard tests/compat/*/program/))

$(BUILD)/compat/second-reader: $(call objects,$(call sources,tests/compat/reader))
	$(call link,-lzstd)

# A release's program includes that release's header, and loads today's shared library.
define frozen_rule
$(BUILD)/compat/frozen-$(1): $(call objects,$(call sources,tests/compat/$(1)/program)) \
		$(BUILD)/libretick.so
	$$(call link,-L$(BUILD) -lretick -Xlinker -rpath='$$$$ORIGIN/..')
endef
$(foreach release,$(COMPAT_RELEASES),$(eval $(call frozen_rule,$(release))))

.PHONY: compat-programs
compat-programs: $(BUILD)/compat/second-reader $(COMPAT_RELEASES:%=$(BUILD)/compat/frozen-%)
plain-programs: compat-programs
