# Compiler settings, the compile rule, and the sources and libraries of each part.
# CC, CFLAGS, CPPFLAGS and LDFLAGS are the user's; what the code needs is added to them.

BUILD ?= build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
VERSION := $(shell sed -n 's/^.define RETICK_VERSION "\(.*\)"/\1/p' record/include/retick.h)
JOBS ?= $(shell getconf _NPROCESSORS_ONLN 2>/dev/null || echo 2)
# For a sub-make: be parallel, unless the caller has chosen how.
PARALLEL = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS))
QUIET := $(if $(V),,@)

# What the compiler builds for: linux, windows, wasi, or other. Only flags and libraries follow it.
TRIPLE := $(shell $(CC) -dumpmachine 2>/dev/null)
SYSTEM := $(firstword $(if $(findstring mingw,$(TRIPLE)),windows) \
	$(filter linux windows wasi,$(subst -, ,$(TRIPLE))) other)
WINDOWS := $(filter windows,$(SYSTEM))
APPLE := $(findstring apple,$(TRIPLE))$(findstring macos,$(TRIPLE))
EXE := $(if $(WINDOWS),.exe)
THREADS := $(if $(filter windows wasi,$(SYSTEM)),,-pthread)

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes \
	-Wmissing-prototypes -Wvla -Wundef -Wformat=2 -Wwrite-strings $(if $(WERROR),-Werror)
# Named constants are enumerators, which in C are plain ints; a recent clang warns of them.
WARNINGS += -Wno-enum-float-conversion
# mingw's isnan and its kin convert to float in a branch that is not taken.
WARNINGS += $(if $(WINDOWS),-Wno-float-conversion)
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
VARIANT_FLAGS := $(if $(SANITIZE),$(SANITIZERS))
BASE_FLAGS := -std=c11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -I. -Irecord/include $(THREADS)
# PART_FLAGS is for a part to set on its own objects.
COMPILE = $(CC) $(BASE_FLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(VARIANT_FLAGS) $(PART_FLAGS)
LINK = $(CC) $(CFLAGS) $(VARIANT_FLAGS) $(LDFLAGS)

# A file that is for some platforms only (*_posix.c, *_windows.c, *_linux.c, *_none.c) includes its
# header, then wraps the rest in an #if. So a build need not choose among them.
sources = $(sort $(shell find $(1) -name '*.c' 2>/dev/null))
objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(1))
has_header = $(shell $(CC) $(CPPFLAGS) -E -include $(1) -x c /dev/null >/dev/null 2>&1 && echo yes)

# Recipes. `$(call step,VERB)` starts one: it makes the target's folder, and names the target.
step = @mkdir -p $(@D)$(if $(V),,; printf '  %-5s %s\n' $(1) $(or $(2),$@))
link = $(call step,LINK); $(if $(V),set -x;) $(LINK) -o $@ $(filter %.o,$^) $(filter %.a,$^) $(1)
archive = @mkdir -p $(@D); rm -f $@; $(AR) rcs $@ $(filter %.o,$^)

CURSES_LIBS := $(if $(APPLE),-lncurses,-lncursesw)

LIBRARY := $(BUILD)/libretick.a
LIBRARY_LIBS := -lzstd $(THREADS) -lm

# support/, diff/, replay/, tui/ and cli/ but for main, so that tests and benchmarks link what they use.
TOOLKIT := $(BUILD)/libtoolkit.a
TOOLKIT_LIBS := -ljansson -lzip -lz -lpcre2-8 -lexpat -lyaml -lutf8proc \
	$(if $(filter linux,$(SYSTEM)),-ldw -lelf -liberty) $(if $(WINDOWS),-ldbghelp,$(CURSES_LIBS)) \
	$(if $(APPLE),-liconv) $(LIBRARY_LIBS)

# sim/ but for its two programs.
SIMULATION := $(BUILD)/libsim.a
SIM_LIBS := -llibfixmath $(if $(HEADLESS),,$(CURSES_LIBS)) $(LIBRARY_LIBS)
WORLD_LIBS := -lpng -ltiff -lzip -lz -lsqlite3 -lutf8proc $(SIM_LIBS)

# `$(call game,PROGRAM,SOURCES[,LIBRARIES])` is the rule for a program that links libretick.
define game_rule
$(1): $(call objects,$(2)) $(LIBRARY)
	$$(call link,$(3) $$(LIBRARY_LIBS))
endef
game = $(eval $(call game_rule,$(1),$(2),$(3)))

# What a program links besides its code: on Windows, the manifest that makes its arguments UTF-8.
RESOURCES := $(if $(WINDOWS),$(BUILD)/obj/manifest.o)

# Objects depend on this file, which changes only when the flags do.
FLAGS_FILE := $(BUILD)/obj/flags
FLAGS_NOW := $(CC) $(CPPFLAGS) $(CFLAGS) $(VARIANT_FLAGS) $(LDFLAGS) $(WERROR) $(HEADLESS)
ifneq ($(strip $(FLAGS_NOW)),$(strip $(shell cat $(FLAGS_FILE) 2>/dev/null)))
.PHONY: $(FLAGS_FILE)
endif
$(FLAGS_FILE):
	@mkdir -p $(@D)
	@printf '%s\n' '$(subst ','\'',$(FLAGS_NOW))' >$@

$(BUILD)/obj/%.o: %.c $(FLAGS_FILE)
	$(call step,CC,$<)
	$(QUIET)$(COMPILE) -MMD -MP -c -o $@ $<
