# `make dist` and `make deb`.

DIST_NAME := retick-$(VERSION)
DIST_DIR ?= $(BUILD)

.PHONY: dist deb
dist: ## pack the source as build/retick-VERSION.tar.gz
	@mkdir -p '$(DIST_DIR)'
	@packaging/dist $(DIST_NAME) '$(DIST_DIR)'

deb: installed-files ## build a Debian package, as build/retick_VERSION_ARCH.deb
	@mkdir -p '$(DIST_DIR)'
	+@MAKE='$(MAKE)' packaging/debian/build $(VERSION) '$(DIST_DIR)'
