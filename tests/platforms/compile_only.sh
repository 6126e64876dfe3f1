#!/usr/bin/env bash
# The systems and compilers that nothing here can run: macOS through zig, and Microsoft's compilers
# through clang. mk/matrix/check runs this, and the build for Windows lends its libraries' headers.
# shellcheck source=tests/support/e2e.bash
source "$(dirname "$0")/../support/e2e.bash"

unset MAKEFLAGS MFLAGS MAKELEVEL CFLAGS
export ZIG_GLOBAL_CACHE_DIR=$MATRIX/zig ZIG_LOCAL_CACHE_DIR=$MATRIX/zig
readonly -a FLAGS=(-std=c11 -I"$ROOT" -I"$ROOT/record/include" -isystem include)
readonly -a MICROSOFT=(clang --target=x86_64-pc-windows-msvc -nostdlibinc -Werror
    -Wno-pragma-pack -D_CRT_SECURE_NO_WARNINGS -idirafter /usr/share/mingw-w64/include)

copy_headers() {
    cp -r "$MATRIX/windows/prefix/include" .
    cp /usr/include/{zlib,zconf,curses,unctrl,ncurses_dll}.h include
    sed -i /unistd.h./d include/zconf.h
}

# sources FOLDER...: less what only Linux loads into a game, and what needs a terminal or a map.
sources() {
    (cd "$ROOT" && find "$@" -name '*.c') | grep -vE '^(replay/(inject|attach/agent)|sim/(view|world))/' |
        sed "s|^|$ROOT/|"
}

test_the_library_and_the_tool_compile_for_macos_and_call_only_what_it_has() {
    local -r built=$MATRIX/macos theirs='^_(ZSTD|json|zip|inflate|deflate|__dso_handle|crc32|pcre2|XML|yaml|utf8proc|iconv)'
    copy_headers
    mkdir -p "$built"
    cp -ru include "$built"
    expect 0 make -s -C "$ROOT" BUILD="$built" CC='zig cc -target aarch64-macos' AR='zig ar' WERROR=1 \
        CFLAGS='-O0 -g0 -fno-sanitize=undefined' CPPFLAGS="-isystem $built/include" \
        "$built"/{libretick.a,libtoolkit.a,obj/cli/main.o}
    local -r system=$(zig env | sed -n 's/.*lib_dir"\? *[:=] "\(.*\)",/\1/p')/libc/darwin/libSystem.tbd
    {
        llvm-nm --defined-only --just-symbol-name "$built"/{libretick.a,libtoolkit.a,obj/cli/main.o}
        grep -oE '_[A-Za-z0-9_$]+' "$system"
        nm -D --defined-only "$(gcc -print-file-name=libncursesw.so.6)" "$(gcc -print-file-name=libtinfo.so.6)" |
            sed -n 's/.* \([^@]*\)@.*/_\1/p'
    } 2>/dev/null | sort -u >known
    llvm-nm --undefined-only --just-symbol-name "$built"/{libretick.a,libtoolkit.a} 2>/dev/null | grep '^_' | sort -u >used
    has used '^_posix_spawn|^_fork$'
    comm -23 used known | grep -vE "$theirs" >missing || true
    lacks missing .
}

# With zstd's own copy of xxHash on the include path, as an engine's project has it.
test_the_recipe_for_ios_and_webgl_compiles_and_links() {
    local -r zstd=$MATRIX/sources/libzstd/lib
    local -ra flags=(-O0 -w -DRETICK_NO_PROBE -DZSTD_DISABLE_ASM -I. -I"$zstd" -I"$zstd/common")
    cp "$MATRIX"/windows/amalgamation/retick.[ch] /usr/include/xxhash.h .
    expect 0 zig cc -target aarch64-macos "${flags[@]}" -c retick.c
    [[ " $TARGETS " == *" wasm32 "* ]] || return 0
    expect 0 clang --target=wasm32-wasi "${flags[@]}" retick.c "$ROOT/tests/e2e/embed/game.c" \
        "$MATRIX/wasm32/prefix/lib/libzstd.a" -o game.wasm
}

# Debian patches its mingw to emit no such move. Other builds of gcc do, and crash on the stack.
test_mingw_assembles_no_vector_move_that_needs_alignment() {
    copy_headers
    for header in record/kernels/x86.h sim/core/simd.h; do
        for move in vmovaps vmovapd vmovdqa; do
            echo "void by_$move(void) { __asm__(\"$move %ymm0, 16(%rsp)\"); }"
        done >moves.c
        expect 0 x86_64-w64-mingw32-gcc "${FLAGS[@]}" -include "$ROOT/$header" -c moves.c
        expect 0 x86_64-w64-mingw32-objdump -d moves.o
        [[ $(grep -oE '\svmov[a-z]+' out | xargs) == 'vmovups vmovupd vmovdqu' ]] || fail "$(cat out)"
    done
}

test_the_library_compiles_as_with_clang_cl() {
    copy_headers
    sources record | grep -v '_windows\.c$' |
        expect 0 xargs "${MICROSOFT[@]}" "${FLAGS[@]}" -include "$ROOT/tests/platforms/msvc/prelude.h" -fsyntax-only
}

test_everything_compiles_without_what_microsofts_compiler_lacks() {
    local -ra compile=("${MICROSOFT[@]}" "${FLAGS[@]}" -march=icelake-server -DAS_CL -DSIM_HEADLESS)
    copy_headers
    for header in dirent libgen pthread strings unistd; do
        echo '#error Microsoft has no such header' >"$header.h"
    done
    sources record support diff replay tui cli sim >all
    xargs grep -lE 'windows\.h>|/win32\.h"|core/threads\.h"' <all >with-windows
    for kind in WITH_WINDOWS WITHOUT_WINDOWS; do
        expect 0 "${compile[@]}" "-D$kind" -x c-header "$ROOT/tests/platforms/msvc/prelude.h" -o prelude.pch
        if [[ $kind == WITH_WINDOWS ]]; then cat with-windows; else grep -vFf with-windows all; fi |
            expect 0 xargs "${compile[@]}" -I. -include-pch prelude.pch -fsyntax-only
    done
    echo 'int lowest(unsigned bits) { return __builtin_ctz(bits); }' >gnu.c
    expect 1 "${compile[@]}" -include-pch prelude.pch -fsyntax-only gnu.c
}

run_tests
