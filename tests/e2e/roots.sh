#!/usr/bin/env bash
# Each program of corpora/roots must be followed back to a line that its source marks as one to fix.
# shellcheck source=tests/support/e2e.bash
source "$(dirname "$0")/../support/e2e.bash"
source "$ROOT/tests/support/roots.bash"

CORPUS=$ROOT/corpora/roots
# The sides of a program whose outcome is a toss agree half the time.
MOST_TOSSES=24

# Prints the command line of one side, which it builds if need be.
side() {
    local -r name=$1 note=$CORPUS/$1.json
    local -a compiler
    read -ra compiler < <(jq -r ".$2.cc" "$note")
    local -r program=$PWD/$name-$(tr -dc 'a-z0-9+' <<<"${compiler[*]}")
    [[ -e $SHARED/harness.o ]] ||
        cc -g -O1 -I"$ROOT" -I"$ROOT/record/include" -c "$CORPUS/harness.c" -o "$SHARED/harness.o"
    [[ -e $program ]] ||
        "${compiler[@]}" -g -D_GNU_SOURCE -I"$ROOT" -I"$ROOT/record/include" -o "$program" \
            "$CORPUS/$name".c* "$SHARED/harness.o" "$BUILD/libretick.a" -lzstd -lm -pthread
    echo "env $(jq -r ".$2.env | to_entries | map(\"\(.key)=\(.value)\") | join(\" \")" "$note") $program"
}

check_program() {
    local -r name=$1 note=$CORPUS/$1.json
    local left right tosses
    [[ $(uname -m) == x86_64 ]] || skip "the programs are written for x86-64"
    left=$(side "$name" left)
    right=$(side "$name" right)
    expect 0 retick record -o run.rtk -- sh -c "$left"
    for ((tosses = 0; tosses < MOST_TOSSES; tosses++)); do
        retick bisect run.rtk --left "$left" --right "$right" --source-root "$CORPUS" --json >out || true
        [[ $left == "$right" && $(jq .root out) == null ]] || break
    done
    json .first.frame "$(jq .frame "$note")"
    leads_to "$CORPUS/$name".c*
    json ".root.kind | IN($(jq -c '[.root_kind] + .other_root_kinds' "$note")[])" true
}

# With one build, hunt names the note's cause and no other; or nothing, if one build cannot show it.
check_hunt() {
    local -r cause=$(jq .cause "$CORPUS/$1.json")
    local -a program
    [[ -e $BIN/retick-tracer.so ]] || skip "the programs are written for x86-64"
    read -ra program < <(side "$1" left)
    expect 0 retick record -o run.rtk -- "${program[-1]}"
    expect "$([[ $cause == null ]] && echo 0 || echo 1)" retick hunt run.rtk --json -- "${program[-1]}"
    json "[.experiments[].cause | values] | unique == ([$cause] | map(values))" true
    [[ $cause == null ]] || json '.root != null' true
}

for note in "$CORPUS"/*.json; do
    name=$(basename "$note" .json)
    eval "test_$name() { check_program $name; check_hunt $name; }"
done

run_tests
