#!/usr/bin/env bash
# The C++ header and the C# binding, and the desync in each one's example.
# CSHARP_TYPES may name another runtime's build of bindings/Types.cs, such as "dotnet types.dll".
# shellcheck source=tests/support/e2e.bash
source "$(dirname "$0")/../support/e2e.bash"

export LD_LIBRARY_PATH=$BUILD
read -ra CSHARP <<<"${CSHARP_TYPES:-mono $BUILD/bindings/types.exe}"

# fields LOG TABLE: "name:type" for each field, with its flags if it has any.
fields() {
    "$BUILD/compat/second-reader" --brief "$1" |
        sed -nE "s/^field $2\.([^ ]+) ([^ ]+) flags=([0-9]+) fraction=([0-9]+).*/\1:\2+\3.\4/p" |
        sed -E 's/\.0$//; s/\+0//' | paste -sd' '
}

same() {
    [[ $1 == "$2" ]] || fail "got:    $1"$'\n'"wanted: $2"
}

last_row() {
    "$BUILD/compat/second-reader" "$1" | sed -n "s/^row 9 $2 //p"
}

# A replay, which is given no live inputs, matches from the start and from a snapshot.
replays() {
    expect 0 retick replay types.rtk --json -- "$@"
    json .frames_compared 10
    expect 0 retick replay types.rtk --from 5 --json -- "$@"
    json .frames_compared 5
}

test_cxx_infers_types_and_closes_the_log() {
    RETICK_RECORD=types.rtk RETICK_LEVEL=dumps RETICK_SNAPSHOT_EVERY=5 expect 0 "$BUILD/bindings/types-gcc"
    has out '^desync 3$'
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

test_csharp_finds_each_field_by_reflection() {
    RETICK_RECORD=types.rtk RETICK_LEVEL=dumps RETICK_SNAPSHOT_EVERY=5 expect 0 "${CSHARP[@]}"
    same "$(cat out)" 'desync 3 9'
    same "$(fields types.rtk things)" "Flag:bool Letter:u16 Tiny:i8 Half:u16+2 Id:i32+1 Debt:i64 \
Seed:u64+4 Single:f32 Double:f64 Narrow:enum Wide:i64 At.X:fixed32.16 At.y:fixed32.16 Name:string \
Pair[0]:i16 Pair[1]:i16"
    same "$(last_row types.rtk things)" "Flag=1 Letter=233 Tiny=-3 Half=65535 Id=7 Debt=-9 \
Seed=18446744073709551615 Single=0x3f000000 Double=0x3fd0000000000000 Narrow=-56 Wide=1099511627776 \
At.X=32768 At.y=-65536 Name=61 Pair[0]=-1 Pair[1]=2"
    same "$(last_row types.rtk total)" "owner=42 value=48"
    expect 0 retick show types.rtk --frame 9
    has out '\bHigh\b'
    has out 'Types\.cs:[0-9]+'
    expect 0 retick info types.rtk --json
    json '[.program, .build, .match, .peer, .complete]' '["types","bü1","m","p",true]'
    replays "${CSHARP[@]}"
}

test_csharp_explains_what_it_cannot_log_and_carries_exceptions_across() {
    expect 0 "${CSHARP[@]}" fail
    has out 'WithString.Name is a reference \(String\)'
    has out 'WithPointer.Handle is IntPtr'
    has out 'WithDate.When is DateTime'
    has out '\bcount\b'
    has out '^thrown in Capture$'
    has out '^logged Misuse$'
    has out '^status Misuse True$'
    has out '^closed Misuse Ok True$'
}

test_csharp_makes_no_garbage_in_a_frame() {
    expect 0 "${CSHARP[@]}" garbage
    has out '^0 bytes, True, Ok$'
}

test_bisect_finds_the_csharp_examples_desync() {
    local -r game="mono $BUILD/examples/towers.exe"
    LC_ALL=C expect 0 retick record -o run.rtk -- mono "$BUILD/examples/towers.exe"
    expect 1 retick bisect run.rtk --left "LC_ALL=en_US $game" --right "LC_ALL=de_DE $game" --json
    json '[.first.frame, .first.phase]' '[59,"upgrade"]'
    json '.first.changes[0] | [.table, .key, .field, .left, .right]' '["towers","1","Damage","7.5","75"]'
}

run_tests
