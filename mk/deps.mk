# `make deps` installs the missing packages of mk/packages/build.txt and test.txt.

.PHONY: deps
deps: ## install the packages that building and testing need
	@mk/install-packages build test
