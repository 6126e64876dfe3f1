# Static builds, for another platform, of the libraries that retick and the simulation link with.
#   make -f mk/matrix/libraries.mk CC=... AR=... OPTIMISE=... SOURCES=... PREFIX=... zstd fixmath
# SOURCES holds Debian's source packages (see fetch). Their own build systems would take several
# times as long, mostly in probing the compiler.

.DELETE_ON_ERROR:
MAKEFLAGS += --no-builtin-rules

LIB := $(PREFIX)/lib
INCLUDE := $(PREFIX)/include

.PHONY: zstd fixmath chipmunk windows
zstd: $(LIB)/libzstd.a $(INCLUDE)/xxhash.h ; @:
fixmath: $(LIB)/liblibfixmath.a ; @:
chipmunk: $(LIB)/libchipmunk.a ; @:
windows: zstd fixmath $(LIB)/libjansson.a $(LIB)/libzip.a $(LIB)/libpcre2-8.a $(LIB)/libutf8proc.a \
	$(LIB)/libexpat.a $(LIB)/libyaml.a ; @:

$(LIB) $(INCLUDE):
	@mkdir -p $@

# Compiles each file of $(2) alone, with the flags $(1), into the rule's archive.
define compile_each
@echo "  LIB   $@"
@rm -rf $@.objects && mkdir $@.objects
@cd $@.objects && $(CC) -w $(OPTIMISE) -I$(abspath $(INCLUDE)) $(1) -c $(abspath $(2))
@$(AR) rcs $@ $@.objects/*.o
@rm -rf $@.objects
endef

# The same, with the files as one translation unit.
define compile_joined
@echo "  LIB   $@"
@printf '#include "%s"\n' $(abspath $(2)) | $(CC) -w $(OPTIMISE) -I$(INCLUDE) $(1) -x c -c - -o $@.o
@$(AR) rcs $@ $@.o
@rm $@.o
endef

# The system's header is portable; the rest of its folder is not.
$(INCLUDE)/xxhash.h: | $(INCLUDE)
	@cp /usr/include/xxhash.h $@

ZSTD := $(SOURCES)/libzstd/lib
$(LIB)/libzstd.a: | $(LIB) $(INCLUDE)
	@cp $(ZSTD)/zstd.h $(ZSTD)/zstd_errors.h $(INCLUDE)
	$(call compile_joined,-DZSTD_NO_INLINE -DZSTD_DISABLE_ASM -DZSTD_TRACE=0 -DDYNAMIC_BMI2=0 \
		-DZSTD_DEPS_NEED_MALLOC -DZSTD_DEPS_NEED_MATH64 -DXXH_PRIVATE_API -DXXH_INLINE_ALL, \
		$(filter-out %/xxhash.c %/zstdmt_compress.c, \
			$(wildcard $(addprefix $(ZSTD)/,common/*.c compress/*.c decompress/*.c))))

FIXMATH := $(SOURCES)/libfixmath/libfixmath
$(LIB)/liblibfixmath.a: | $(LIB) $(INCLUDE)
	@mkdir -p $(INCLUDE)/libfixmath && cp $(FIXMATH)/*.h $(INCLUDE)/libfixmath
	$(call compile_joined,-DFIXMATH_NO_CACHE -fwrapv,$(FIXMATH)/fix16.c $(FIXMATH)/fix16_sqrt.c)

# Debian's own arm64 build, as it is.
CHIPMUNK := $(SOURCES)/libchipmunk-dev-arm64/usr
$(LIB)/libchipmunk.a: | $(LIB) $(INCLUDE)
	@cp -r $(CHIPMUNK)/include/chipmunk $(INCLUDE)
	@cp $(CHIPMUNK)/lib/aarch64-linux-gnu/libchipmunk.a $@

# ---- What retick needs on Windows; zlib comes built ----

JANSSON := $(SOURCES)/jansson
$(LIB)/libjansson.a: | $(LIB) $(INCLUDE)
	@cp $(JANSSON)/src/jansson.h $(INCLUDE)
	@sed -e 's/@json_inline@/inline/' -e 's/@json_have_[a-z_]*@/1/' \
		$(JANSSON)/src/jansson_config.h.in >$(INCLUDE)/jansson_config.h
	@mkdir -p $(PREFIX)/jansson
	@printf '#define %s 1\n' HAVE_STDINT_H HAVE_ATOMIC_BUILTINS USE_WINDOWS_CRYPTOAPI \
		>$(PREFIX)/jansson/jansson_private_config.h
	$(call compile_each,-D_GNU_SOURCE -DHAVE_CONFIG_H -I$(abspath $(PREFIX)/jansson), \
		$(wildcard $(JANSSON)/src/*.c))

PCRE := $(SOURCES)/pcre2/src
PCRE_PARTS := auto_possess compile context error extuni find_bracket match match_data newline \
	ord2utf pattern_info script_run string_utils study substring tables ucd valid_utf xclass
$(LIB)/libpcre2-8.a: | $(LIB) $(INCLUDE)
	@{ echo '#define PCRE2_STATIC' && cat $(PCRE)/pcre2.h.generic; } >$(INCLUDE)/pcre2.h
	@cp $(PCRE)/pcre2_chartables.c.dist $(PREFIX)/pcre2_chartables.c
	$(call compile_each,-I$(abspath $(PCRE)) -include config.h.generic -DPCRE2_CODE_UNIT_WIDTH=8 \
		-DSUPPORT_UNICODE,$(PCRE_PARTS:%=$(PCRE)/pcre2_%.c) $(PREFIX)/pcre2_chartables.c)

EXPAT := $(SOURCES)/expat/expat/lib
$(LIB)/libexpat.a: | $(LIB) $(INCLUDE)
	@cp $(EXPAT)/expat_external.h $(INCLUDE)
	@{ echo '#define XML_STATIC' && cat $(EXPAT)/expat.h; } >$(INCLUDE)/expat.h
	@mkdir -p $(PREFIX)/expat
	@printf '#define %s\n' 'BYTEORDER 1234' 'XML_CONTEXT_BYTES 1024' 'XML_DTD 1' 'XML_GE 1' \
		>$(PREFIX)/expat/expat_config.h
	$(call compile_each,-DXML_STATIC -I$(abspath $(PREFIX)/expat), \
		$(addprefix $(EXPAT)/,xmlparse.c xmlrole.c xmltok.c))

YAML := $(SOURCES)/libyaml
$(LIB)/libyaml.a: | $(LIB) $(INCLUDE)
	@{ echo '#define YAML_DECLARE_STATIC' && cat $(YAML)/include/yaml.h; } >$(INCLUDE)/yaml.h
	$(call compile_each,-DYAML_VERSION_MAJOR=0 -DYAML_VERSION_MINOR=2 -DYAML_VERSION_PATCH=0 \
		-DYAML_VERSION_STRING=0,$(addprefix $(YAML)/src/,api.c parser.c reader.c scanner.c))

UTF8PROC := $(SOURCES)/utf8proc
$(LIB)/libutf8proc.a: | $(LIB) $(INCLUDE)
	@{ echo '#define UTF8PROC_STATIC' && cat $(UTF8PROC)/utf8proc.h; } >$(INCLUDE)/utf8proc.h
	$(call compile_joined,-DUTF8PROC_STATIC,$(UTF8PROC)/utf8proc.c)

ZIP := $(SOURCES)/libzip
ZIP_LEFT_OUT := algorithm_bzip2 algorithm_xz algorithm_zstd crypto_% winzip_% source_winzip_% \
	mkstempm random_unix random_uwp source_file_stdio_named
ZIP_HAS := _CLOSE _DUP _FDOPEN _FILENO _SETMODE _STRDUP _STRICMP _UNLINK FILENO FSEEKO FTELLO \
	SETMODE SNPRINTF STRCASECMP STRDUP STRTOLL STRTOULL STDBOOL_H STRINGS_H UNISTD_H
$(LIB)/libzip.a: | $(LIB) $(INCLUDE)
	@cp $(ZIP)/lib/zip.h $(INCLUDE)
	@sed -E -e 's/#cmakedefine/#define/' -e 's/\$$\{ZIP_(U?INT[0-9]+)_T\}/\L\1_t/' \
		-e 's/\$$\{LIBZIP_TYPES_INCLUDE\}/#include <inttypes.h>/' \
		-e 's/\$$\{ZIP_NULLABLE_DEFINES\}/#define _Nullable\n#define _Nonnull/' \
		-e 's/\$$\{libzip_VERSION[A-Z_]*\}/0/' $(ZIP)/cmake-zipconf.h.in >$(INCLUDE)/zipconf.h
	@mkdir -p $(PREFIX)/zip
	@printf '#define %s\n' $(ZIP_HAS:%=HAVE_%) 'SIZEOF_OFF_T 8' 'SIZEOF_SIZE_T 8' \
		'_FILE_OFFSET_BITS 64' WIN32_LEAN_AND_MEAN >$(PREFIX)/zip/config.h
	@sed -n '/^# create zip_err_str/,$$p' $(ZIP)/lib/CMakeLists.txt >$(PREFIX)/zip/errors.cmake
	@cd $(PREFIX)/zip && cmake -DPROJECT_SOURCE_DIR=$(abspath $(ZIP)) -P errors.cmake
	$(call compile_each,-I$(abspath $(PREFIX)/zip) -I$(abspath $(ZIP)/lib), \
		$(filter-out $(ZIP_LEFT_OUT:%=$(ZIP)/lib/zip_%.c),$(wildcard $(ZIP)/lib/*.c)) \
		$(PREFIX)/zip/zip_err_str.c)
