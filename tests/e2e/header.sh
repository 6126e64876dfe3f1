#!/usr/bin/env bash
# What a game that links libretick relies on: the header, the symbols, its heap, its privacy.
# shellcheck source=tests/support/e2e.bash
source "$(dirname "$0")/../support/e2e.bash"

readonly GAME=$ROOT/tests/e2e/header/every_macro.c

build_game() {
    "$@" -Wall -Wextra -Werror -pedantic -I"$ROOT/record/include" "$GAME" -x none \
        "$BUILD/libretick.a" -lzstd -pthread -lm -o game
}

test_the_header_compiles_as_c99_and_cxx11_and_all_agree() {
    build_game gcc -std=c99
    RETICK_RECORD=first.rtk ./game
    for compiler in 'clang -std=c99 -O2' 'g++ -std=c++11 -x c++' 'clang++ -std=c++11 -x c++'; do
        # shellcheck disable=SC2086
        build_game $compiler
        RETICK_RECORD=other.rtk ./game
        expect 0 retick diff first.rtk other.rtk
    done
}

test_the_shared_library_exports_exactly_the_headers_functions() {
    grep -oE '^RETICK_API [^(]+' "$ROOT/record/include/retick.h" | grep -oE 'retick_\w+$' | sort >declared
    nm -D --defined-only "$BUILD/libretick.so" | awk '{ print $3 }' | sort >exported
    has declared '^retick_open$'
    diff declared exported
}

test_the_level_does_not_move_the_games_heap() {
    setarch -R true || skip "address randomisation cannot be turned off here"
    build_game gcc -std=c99
    for level in inputs checksums dumps; do
        RETICK_RECORD=log.rtk RETICK_LEVEL=$level setarch -R ./game >"$level"
    done
    has inputs 0x
    diff inputs checksums
    diff inputs dumps
}

test_a_child_process_cannot_overwrite_the_log() {
    build_game gcc -std=c99
    RETICK_RECORD=log.rtk ./game 'env >environment && ./game'
    lacks environment RETICK_RECORD
    expect 0 retick info log.rtk --json
    json '[.frames, .complete]' '[200,true]'
}

test_a_log_holds_no_path_and_no_host_name() {
    build_game gcc -std=c99
    RETICK_RECORD=$PWD/log.rtk RETICK_LEVEL=dumps ./game
    expect 0 retick show log.rtk --frame 3
    has out every_macro.c
    retick info log.rtk --json >>out
    lacks out "$ROOT|$PWD|$(uname -n)\b"
}

run_tests
