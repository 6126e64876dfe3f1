# examples/netplay: `make netplay`.

.PHONY: netplay
netplay: $(BUILD)/examples/netplay ## build the rollback example, as build/examples/netplay
e2e-programs plain-programs: $(BUILD)/examples/netplay

$(BUILD)/examples/netplay: $(call objects,$(call sources,examples/netplay)) $(LIBRARY)
	$(call link,$(LIBRARY_LIBS))
