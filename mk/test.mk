# `make test`. Each folder of Criterion tests is one program, built with ASan and UBSan;
# tests/e2e/*.sh then drive the sanitized programs as a user would.

SANITIZED := $(BUILD)/sanitized
SANITIZED_MAKE = $(MAKE) $(PARALLEL) BUILD=$(SANITIZED) SANITIZE=1 CFLAGS='-O1 -g'

# Folders under tests/ that hold *_test.c files; the other C files there are their fixtures.
SUITES := $(sort $(patsubst tests/%/,%,$(dir $(shell find tests -name '*_test.c'))))
suite_program = $(BUILD)/tests/$(subst /,-,$(1))
TEST_SUPPORT := $(call objects,$(call sources,tests/support))

define suite_rule
$(call suite_program,$(1)): $(call objects,$(wildcard tests/$(1)/*.c)) $(TEST_SUPPORT) \
		$(if $(filter sim%,$(1)),$(SIMULATION),$(if $(filter record%,$(1)),,$(TOOLKIT))) $(LIBRARY)
	$$(call link,-lcriterion $(if $(filter sim%,$(1)),$(WORLD_LIBS),$(TOOLKIT_LIBS)))
endef
$(foreach suite,$(SUITES),$(eval $(call suite_rule,$(suite))))

.PHONY: test test-programs e2e-programs unit e2e

# A part adds what its end-to-end tests need to e2e-programs (sanitized) or to plain-programs.
.PHONY: plain-programs
test-programs: $(foreach suite,$(SUITES),$(call suite_program,$(suite))) e2e-programs
e2e-programs: all
plain-programs: all

test: deps ## run every test, under ASan and UBSan
	+@$(MAKE) $(PARALLEL) plain-programs
	+@$(SANITIZED_MAKE) test-programs
	@tests/run $(BUILD) $(addprefix $(SANITIZED)/tests/,$(subst /,-,$(SUITES))) tests/e2e/*.sh

unit: ## run one folder of Criterion tests: make unit SUITE=record
	+@$(SANITIZED_MAKE) $(SANITIZED)/tests/$(subst /,-,$(SUITE))
	@tests/run $(BUILD) $(SANITIZED)/tests/$(subst /,-,$(SUITE))

e2e: ## run one end-to-end script: make e2e SCRIPT=bisect
	+@$(MAKE) $(PARALLEL) plain-programs
	+@$(SANITIZED_MAKE) e2e-programs
	@tests/run $(BUILD) tests/e2e/$(SCRIPT).sh
