#!/usr/bin/env bash
# Building libretick into a game: the amalgamation, and CMake's FetchContent.
# shellcheck source=tests/support/e2e.bash
source "$(dirname "$0")/../support/e2e.bash"
# shellcheck source=tests/e2e/embed/game.bash
source "$ROOT/tests/e2e/embed/game.bash"

readonly -a STRICT=(-std=c11 -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror)

test_the_amalgamation_builds_a_game_that_matches_the_librarys() {
    cp "$BUILD"/amalgamation/retick.[ch] .
    lacks retick.c '^#include "record/'
    gcc "${STRICT[@]}" -g -I. "$GAME_SOURCE" retick.c -lzstd -pthread -lm -o game
    bisects ./game
    gcc -I. "$GAME_SOURCE" "$BUILD/libretick.a" -lzstd -pthread -lm -o linked
    expect 0 retick replay run.rtk -- ./linked
}

test_without_the_probe_nothing_asks_for_perf_ptrace_or_prctl() {
    local -r debugging=' U (prctl|ptrace|syscall|ioctl|sigaction|_Unwind_Backtrace)$'
    nm "$BUILD/libretick.a" >symbols
    has symbols ' U prctl$'
    has symbols ' U syscall$'
    gcc "${STRICT[@]}" -DRETICK_NO_PROBE -c "$BUILD/amalgamation/retick.c"
    nm retick.o >symbols
    lacks symbols "$debugging|rtk_perf"
    gcc -I"$BUILD/amalgamation" "$GAME_SOURCE" retick.o -lzstd -pthread -lm -o game
    expect 0 retick record -o run.rtk -- ./game
    expect 0 retick replay run.rtk -- ./game
}

test_the_amalgamation_compiles_with_clang() {
    clang "${STRICT[@]}" -fsyntax-only "$BUILD/amalgamation/retick.c"
}

test_the_amalgamation_compiles_for_windows() {
    command -v x86_64-w64-mingw32-gcc >/dev/null || skip "mingw is not installed"
    cp /usr/include/{zstd,zstd_errors,xxhash}.h .
    x86_64-w64-mingw32-gcc "${STRICT[@]}" -isystem . -c "$BUILD/amalgamation/retick.c"
    x86_64-w64-mingw32-nm retick.o >symbols
    has symbols ' T retick_open$'
    lacks symbols ' U (rtk_|pthread_|mmap)'
}

test_fetchcontent_builds_the_library_alone() {
    mkdir fetched
    cp -r "$ROOT"/{CMakeLists.txt,record,bindings} fetched/
    tar -czf retick.tar.gz fetched
    rm -r fetched
    cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.16)
project(game C)
include(FetchContent)
FetchContent_Declare(retick URL "$PWD/retick.tar.gz")
FetchContent_MakeAvailable(retick)
add_executable(game "$GAME_SOURCE")
target_compile_options(game PRIVATE -g)
target_link_libraries(game PRIVATE retick::retick)
END
    expect 0 cmake -B built
    expect 0 cmake --build built
    bisects built/game
    expect 0 cmake --install built --prefix installed
    [[ ! -e installed ]] || fail "a game's install must not take retick along unasked"
}

run_tests
