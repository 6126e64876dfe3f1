-- `make lua-package` fills in the version, and packs this with the amalgamation as a source rock.
rockspec_format = "3.0"
package = "retick"
version = "@VERSION@-1"
source = { url = "retick-@VERSION@.tar.gz" }
description = {
    summary = "Deterministic replay and desync analysis for games: records any table",
    license = "MIT",
}
dependencies = { "lua >= 5.1" }
external_dependencies = {
    ZSTD = { header = "zstd.h" },
    XXHASH = { header = "xxhash.h" },
}
build = {
    type = "builtin",
    modules = {
        retick = {
            sources = { "retick_lua.c", "values.c", "retick.c" },
            incdirs = { ".", "$(ZSTD_INCDIR)", "$(XXHASH_INCDIR)" },
            libraries = { "zstd" },
        },
    },
    platforms = {
        unix = { modules = { retick = { libraries = { "zstd", "pthread", "m" } } } },
    },
}
