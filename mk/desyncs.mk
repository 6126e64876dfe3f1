# corpora/desyncs: small programs with one bug each. They are built with flags of their own, since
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
	@mkdir -p $$(@D)
	$(if $(V),,@echo "  LINK  $$@")
	$(QUIET)$$(DESYNC_CC) $(BASE_FLAGS) $(WARNINGS) $$(DESYNC_FLAGS) -o $$@ \
		$$(filter-out %.h,$$^) -llibfixmath $(LIBRARY_LIBS)
endef
$(foreach name,$(DESYNC_NAMES) $(DESYNC_VARIANTS),$(eval $(call desync_rule,$(name))))

.PHONY: desyncs
desyncs: $(addprefix $(DESYNCS)/,$(DESYNC_NAMES) $(DESYNC_VARIANTS)) ## build corpora/desyncs
plain-programs: desyncs
