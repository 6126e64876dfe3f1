# `make` builds the library and the programs into build/. `make help` lists the other targets.

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
MAKEFLAGS += --no-builtin-rules --no-print-directory

include mk/config.mk
# Each other file adds one part. A variable that several parts share belongs in config.mk.
include $(filter-out mk/config.mk mk/install.mk,$(sort $(wildcard mk/*.mk)))
# Last, since it installs whatever the parts found that they can build.
include mk/install.mk

.PHONY: all clean help

all: ## build the library, retick, and the simulation if its libraries are installed

clean: ## remove everything built
	rm -rf $(BUILD)

help: ## list these targets
	@grep -hE '^[a-z-]+:.*## ' Makefile mk/*.mk | sed -E 's/:.*## /\t/' | sort | expand -t 14

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
