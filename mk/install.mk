# `make install`, `uninstall`, `dist` and `deb`. packaging/install has the list of files.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
ZSHDIR ?= $(DATADIR)/zsh/site-functions
OBJCOPY ?= objcopy

INSTALLED_PROGRAMS := retick $(if $(HAVE_FIXMATH),retick-sim) $(if $(HAVE_WORLD),retick-world)
quoted = '$(subst ','\'',$(1))'
INSTALL_VARIABLES = $(foreach name,BUILD VERSION EXE DESTDIR PREFIX BINDIR LIBDIR INCLUDEDIR DATADIR \
	MANDIR ZSHDIR,$(name)=$(call quoted,$($(name))))

.PHONY: install uninstall installed-files dist dist-source deb
install: installed-files ## install everything under PREFIX (/usr/local), within DESTDIR
	@$(INSTALL_VARIABLES) PROGRAMS='$(INSTALLED_PROGRAMS)' packaging/install install

uninstall: ## remove what install put there
	@$(INSTALL_VARIABLES) PROGRAMS='retick retick-sim retick-world' packaging/install uninstall

installed-files: all
plain-programs: installed-files
ifndef WINDOWS
installed-files: $(BUILD)/install/libretick.a $(addprefix $(BUILD)/install/completion.,bash zsh fish)
installed-files: $(INSTALLED_PROGRAMS:%=$(BUILD)/install/%.1)
endif

# Made early, so that after `sudo make install` the user can still clean the tree.
all: | $(BUILD)/install
$(BUILD)/install:
	@mkdir -p $@

# The tree's own archive shares internal names with the toolkit. This one keeps them to itself.
$(BUILD)/install/libretick.a: $(LIBRARY_OBJECTS)
	@mkdir -p $(@D)
	$(QUIET)$(CC) $(CFLAGS) -r -nostdlib -o $(@D)/retick.o $^
	$(QUIET)$(OBJCOPY) --wildcard --localize-symbol='rtk_*' $(@D)/retick.o
	$(QUIET)rm -f $@ && $(AR) rcs $@ $(@D)/retick.o

$(BUILD)/install/completion.%: $(BUILD)/retick
	@mkdir -p $(@D)
	$(QUIET)$< completion $* >$@

$(BUILD)/install/retick.1: $(BUILD)/retick
	@mkdir -p $(@D)
	$(QUIET)$< help --man >$@

$(BUILD)/install/retick-%.1: $(BUILD)/retick-%
	@mkdir -p $(@D)
	$(QUIET)$< --man >$@

DIST_NAME := retick-$(VERSION)
DIST_DIR ?= $(BUILD)

dist: dist-source ## pack the source, and on Debian a zip for Windows, into build/
	+@if command -v apt-get >/dev/null; then $(MAKE) windows && \
		packaging/windows-zip $(VERSION) $(BUILD)/windows $(FETCHED) '$(DIST_DIR)'; \
	else echo "The zip for Windows is built on Debian, so it is left out"; fi

dist-source: ## pack only the source, as build/retick-VERSION.tar.gz
	@mkdir -p '$(DIST_DIR)'
	@packaging/dist $(DIST_NAME) '$(DIST_DIR)'

deb: installed-files ## build a Debian package, as build/retick_VERSION_ARCH.deb
	@mkdir -p '$(DIST_DIR)'
	+@MAKE='$(MAKE)' packaging/debian/build $(VERSION) '$(DIST_DIR)'
