#!/usr/bin/env bash
# Tables through the C++ header, and the desync in its example.
# shellcheck source=tests/e2e/bindings/rows.bash
source "$(dirname "$0")/bindings/rows.bash"

test_cxx_infers_types_and_closes_the_log() {
    echo 'volume=3' >settings.ini
    RETICK_RECORD=types.rtk RETICK_LEVEL=dumps RETICK_SNAPSHOT_EVERY=5 expect 0 "$BUILD/bindings/types-gcc"
    has out '^desync 3$'
    has out '^report 3$'
    unzip -p report.zip files/settings.ini | cmp - settings.ini
    same "$(fields types.rtk things)" "flag:bool letter:u8 tiny:i8 half:u16+2 whole:i32+1 wide:i64 \
count:u64+4 single:f32 double:f64 choice:enum narrow:u8 scaled:fixed32.12 fix16:fix16.16 name:string \
title:string text:string pair[0]:i16 pair[1]:i16 floats[0]:f32 floats[1]:f32 bytes:blob target:i32 \
text_again:string"
    same "$(last_row types.rtk things)" "flag=1 letter=240 tiny=-3 half=65535 whole=7 wide=-9 count=11 \
single=0x3f000000 double=0x3fd0000000000000 choice=1 narrow=200 scaled=6144 fix16=32768 name=616263 \
title=64756b65 text=776f726473 pair[0]=-1 pair[1]=2 floats[0]=0x3f800000 floats[1]=0x40000000 \
bytes=010203 target=7 text_again=776f726473"
    same "$(last_row types.rtk total)" "owner=42 amount=1045"
    expect 0 retick info types.rtk --json
    json '[.complete, .unfinished_frame]' '[true,10]'
    replays "$BUILD/bindings/types-clang"
    RETICK_REPLAY=missing.rtk expect 0 "$BUILD/bindings/types-gcc"
    has out '^failure 3$'
}

test_cxx_refuses_a_pointer_and_a_row_of_another_table() {
    cat >bad.cpp <<'END'
#include <retick.hpp>
struct unit { unit *target; };
struct wall { int hp; };
void f(retick::recorder &r, retick::table<unit> units) {
    RETICK_MEMBER(unit, target);
    r.row(units, wall{});
}
END
    expect 1 g++ -std=c++11 -fsyntax-only -I"$ROOT/record/include" -I"$ROOT/bindings/cpp" bad.cpp
    has err 'retick cannot infer this type'
    has err 'no matching function.*row\('
}

test_bisect_finds_the_cxx_examples_desync() {
    [[ $(uname -m) == x86_64 ]] || skip "gcc and clang may evaluate arguments in the same order here"
    local -r game=$BUILD/examples/asteroids
    expect 0 retick record -o run.rtk -- "$game-gcc"
    expect 1 retick bisect run.rtk --left "$game-gcc" --right "$game-clang" --json
    json '[.first.frame, .first.phase, .symptom]' '[40,"shoot","swapped"]'
    json '[.first.changes[] | .key + " " + .field] | sort' \
        '["9 position.x","9 position.y","9 velocity.x","9 velocity.y"]'
}

run_tests
