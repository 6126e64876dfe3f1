#!/usr/bin/env bash
# Nested state, through the C++ binding: paths, checksums, inputs, snapshots and faults.
# shellcheck source=tests/support/e2e.bash
source "$(dirname "$0")/../support/e2e.bash"

GAME=$BUILD/bindings/nested

# log NAME LEVEL [BUG]
log() {
    BUG=${3:-} RETICK_RECORD=$1.rtk RETICK_LEVEL=$2 expect 0 "$GAME"
}

# differences BUG WANTED: all that `diff` lists of dumps with and without the bug.
differences() {
    [[ -e good.rtk ]] || log good dumps
    log "$1" dumps "$1"
    expect 1 retick diff good.rtk "$1.rtk" --json
    json '.first | [.frame, (.changes[] | "\(.path) \(.left) \(.right)"),
        (.one_sided_rows[] | "\(.path) on the \(.side)"), .reordered[]] | join("; ")' "3; $2"
}

test_an_export_shows_paths_and_values_and_imports_again() {
    log good dumps
    expect 0 retick export good.rtk --format jsonl -o good.jsonl
    expect 0 jq -s '.[] | select(.frame == 3 and ._path == "world.units[5].bag[\"rope\"]")' good.jsonl
    json ._value 1
    expect 0 retick export good.rtk -o good.csv
    has good.csv ',world.signs\[74\],2,'
    for export in good.jsonl good.csv; do
        expect 0 retick import $export -o "$export.rtk"
        expect 0 retick diff good.rtk "$export.rtk"
    done
}

test_each_change_has_its_path() {
    differences bag 'world.units[5].bag["rope"] 1 3'
    json '.first.changes[0] | [.table, .field, .key, .type]' '["world","units[].bag[]","5,\"rope\"","i32"]'
    differences aim 'world.units[5].aim null 1.5'
    differences target 'world.units[9].target 7 5'
    differences getter 'world.units[5].level 1 8'
    differences sign 'world.signs[74] 2 two'
    differences class 'world.shapes[0] circle{radius=1} box{width=2}'
    differences radius 'world.shapes[0].radius 1 2.5'
    differences large 'world.oddments[2] 18446744073709551609 18446744073709551608'
    differences door 'annex.rooms[0].doors[1] &annex.rooms[0] &annex.rooms[1]'
    differences grid 'annex.grid[{first=2, second=3}] 8 9'
    differences archive 'annex.books._1[1] 2 3'
    expect 1 retick diff good.rtk bag.rtk
    has out 'world\.units\[5\]\.bag\["rope"\] +1 +3'
}

test_an_added_element_is_one_difference() {
    differences new-key 'world.units[5].bag["axe"] on the right'
    differences new-unit 'world.units[6] on the right'
    json .symptom row-missing
    differences insert 'world.queue[1] on the right'
}

test_symptoms_are_seen_in_nested_state() {
    differences drift 'world.units[5].path[1].y 4 4.0000005'
    json '[.symptom, .first.changes[0].ulps]' '["float-drift",1]'
    expect 0 retick diff good.rtk drift.rtk --tolerance 0.001
    differences order 'world.units'
    json .symptom reordered
}

test_hash_order_and_cosmetic_members_change_no_checksum() {
    log good checksums
    for bug in hash-order glow; do
        for level in checksums dumps; do
            log "$bug-$level" "$level" "$bug"
            expect 0 retick diff good.rtk "$bug-$level.rtk"
        done
    done
    expect 0 retick show glow-dumps.rtk --frame 3 --key 5
    has out 'world\.units\[5\] cosmetic \{glow=9\}'
    has out 'world\.units\[5\]\.bag\["torch"\] = 2'
    lacks out 'units\[9\]'
}

test_checksums_and_one_dump_give_the_path_and_the_value() {
    log good dumps
    while read -r bug wanted; do
        log "$bug" checksums "$bug"
        expect 1 retick diff good.rtk "$bug.rtk" --json
        json '[.first.changes[] | "\(.path) \(.left) \(.right)"] | join("; ")' "$wanted"
    done <<'END'
bag world.units[5].bag["rope"] 1 3
drift world.units[5].path[1].y 4 4.0000005
large world.oddments[2] 18446744073709551609 18446744073709551608
sign world.signs[74] 2 null
END
}

test_ignore_takes_paths() {
    log good dumps
    log bad dumps bag
    log longer dumps new-key
    for pattern in 'world.units[5].bag["rope"]' 'world.units[*].bag' 'world.units[].bag.rope' \
        world.units.bag '*.bag'; do
        expect 0 retick diff good.rtk bad.rtk --ignore "$pattern"
    done
    for pattern in 'world.units[9]' 'world.units[5].bag["torch"]' 'world[*].bag' world.unit '*.*w*'; do
        expect 1 retick diff good.rtk bad.rtk --ignore "$pattern"
    done
    expect 0 retick diff good.rtk longer.rtk --ignore 'world.units[*].bag[*]'
    log hashed checksums new-key
    expect 2 retick diff good.rtk hashed.rtk --ignore 'world.units[*].bag'
    expect 0 retick bisect good.rtk --left "$GAME" --right "BUG=new-key $GAME" --ignore '*.bag'
}

test_ignore_takes_the_paths_of_a_flat_table() {
    printf 'frame,id,hp,heat\n0,17,5,1\n0,18,5,1\n1,17,5,1\n1,18,5,1\n' >left.csv
    sed '4s/1$/2/' left.csv >right.csv
    expect 1 retick diff left.csv right.csv --json
    local -r table=$(jq -r '.first.changes[0].table' out)
    json '.first.changes[0].path' "${table}[17].heat"
    expect 0 retick diff left.csv right.csv --ignore "${table}[17].heat"
    expect 0 retick diff left.csv right.csv --ignore "${table}[*].heat"
    expect 1 retick diff left.csv right.csv --ignore "${table}[18].heat" --ignore "${table}[17].hp"
}

test_bisect_names_the_path_and_the_line() {
    log good checksums
    expect 1 retick bisect good.rtk --left "$GAME" --right "BUG=bag $GAME" --json
    json '.first.changes[0].path' 'world.units[5].bag["rope"]'
    [[ $(jq -r .first.no_line_reason out) != *watchpoint* ]] || skip "no watchpoints here"
    json '.first.write | [.path, .old, .new]' '["world.units[5].bag[\"rope\"]","1","3"]'
    json '.first.stack[0].line' "$(grep -n "the bag's line" "$ROOT/tests/e2e/bindings/nested.cpp" | cut -d: -f1)"
}

test_a_variant_is_one_input() {
    log good checksums
    expect 0 retick replay good.rtk -- "$GAME"
    expect 0 retick show good.rtk --frame 1
    has out 'move\{to=\{x=0\.1, y=2\}, who=5\}'
    has out 'say\{text="hold \\"the\\" line"\}'
    expect 0 retick minimize good.rtk -o small.rtk --keep-timing --left "$GAME" --right "BUG=orders $GAME"
    expect 0 retick show small.rtk --frame 4
    has out 'say\{text="retreat"\}'
    expect 0 retick show small.rtk --frame 1
    has out 'no inputs'
}

test_descriptions_save_and_load() {
    RETICK_SNAPSHOT_EVERY=3 log good checksums
    expect 0 retick replay good.rtk --from 3 --json -- "$GAME"
    json .frames_compared 3
    for experiment in save-load rollback; do
        RETICK_EXPERIMENT=$experiment RETICK_REPLAY=good.rtk log "$experiment" checksums
        expect 0 retick diff good.rtk "$experiment.rtk"
    done
}

test_a_fault_stops_the_recorder_and_not_the_game() {
    while read -r bug message; do
        for level in checksums dumps; do
            log "$bug-$level" "$level" "$bug"
            has out '^ran 6 frames$'
            has err "in frame 3: $message"
        done
    done <<'END'
duplicate world\.units: duplicate key 9, at indices 0 and 1
nan world\.marks: a key is NaN
unlisted world\.shapes: it is of a subclass that is not listed
deep world\.links\.next.*past the limit of 512 levels
throw world.*an exception was thrown: no level
END
}

test_hunt_names_a_member_that_nobody_described() {
    log good checksums
    expect 0 retick hunt good.rtk --only pinned -- "$GAME"
    has err 'unit::forgotten first changed in frame 1'
    lacks err 'level|angry|glow|::hp'
}

test_what_cannot_be_recorded_does_not_compile() {
    cat >bad.cpp <<'END'
#include <retick.hpp>
struct plain { int hp; };
struct holder { plain *pointer; RETICK_DESCRIBE(holder, pointer) };
struct base { int id; RETICK_DESCRIBE(base, id) };
struct derived : base { int hp; };
struct getter { int hp() const { return 1; } RETICK_DESCRIBE(getter, hp()) };
struct row { int &hp; };
void f(retick::recorder &recorder, getter &input) {
    recorder.state("a", plain{});
    recorder.state("b", holder{});
    recorder.state("c", derived{});
    recorder.input("d", input);
    RETICK_MEMBER(row, hp);
}
END
    expect 1 g++ -std=c++17 -fsyntax-only -I"$ROOT/record/include" -I"$ROOT/bindings/cpp" bad.cpp
    has err 'retick: this type has no description'
    has err 'retick: a pointer would record an address'
    has err 'retick: this class has only the description of its base'
    has err 'retick: a constant, or what a getter returns, cannot be loaded'
    has err 'retick: a reference member would record an address'
}

run_tests
