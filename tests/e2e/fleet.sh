#!/usr/bin/env bash
# From players' reports to roots: --builds, hunt --match, crashes and triage.
# shellcheck source=tests/support/e2e.bash
source "$(dirname "$0")/../support/e2e.bash"
source "$ROOT/tests/support/roots.bash"
# shellcheck source=tests/e2e/fleet/fleet.bash
source "$ROOT/tests/e2e/fleet/fleet.bash"

# The last digit of a match is its map.
readonly CALM=10 MARKET=11 REEF=13 FOG=14 MAZE=15 MARKET_STORM=16
readonly TOKYO=TZ=JST-9

prepare() {
    [[ -e $BIN/retick-conditions.so && -e $BIN/retick-tracer.so ]] || skip "it needs x86-64 Linux"
    make_builds
    export TZ=UTC0
}

test_the_build_is_found_by_its_id_and_its_debug_file_too() {
    prepare
    play newer $REEF ann
    expect 2 retick replay uploads/$REEF-ann.zip --builds "$BUILDS" --source-root "$ROOT"
    has err "The log's build is .*/newer/game"
    has out '^The replay crashed \(SIGSEGV'
    has out "^Stack .*game.c:$(line_of 'crash: scuttle') in obey"
    has out '> .*own->escort->gold'
    has out '^Inputs +orders, in frame 101'
    has out 'scuttle'
    expect 2 retick replay uploads/$REEF-ann.zip --builds "$BUILDS" --json -- env A=1 {}
    json '[.crash.signal, .crash.frame, .crash.stack[0].line, [.inputs[].frame]]' \
        "[\"SIGSEGV\",101,$(line_of 'crash: scuttle'),[99,100,101]]"
}

test_a_build_is_found_by_its_name_but_a_log_chooses_nothing_else() {
    prepare
    build_game elsewhere/game -DBUILD='"1.0"' -Wl,--build-id=none
    build_game sly/game -DBUILD='"../elsewhere"' -Wl,--build-id=none
    RETICK_RECORD=named.rtk elsewhere/game
    RETICK_RECORD=sly.rtk sly/game
    expect 0 retick bisect named.rtk --builds "$BUILDS" --right 'env A=1 {}'
    has err '/1.0/game'
    mkdir builds
    expect 2 retick replay sly.rtk --builds builds
    has err 'builds has no program of build "../elsewhere"'
}

test_a_replay_on_another_build_says_so_and_hunts_no_race() {
    prepare
    play newer $CALM ann
    expect 1 retick replay uploads/$CALM-ann.zip -- "$BUILDS/1.0/game"
    has err 'this is another build: the log is of 1.1, and the program is 1.0'
    has out '^Next +replay it on the build that made it'
    lacks out 'race|hunt'
}

test_a_crash_that_does_not_repeat_is_said_to_be_so() {
    prepare
    build_game mended/game -DMENDED
    play 1.0 $REEF ann
    expect 0 retick replay uploads/$REEF-ann.zip -- mended/game
    has out 'ends in a crash in frame 101, which does not repeat'
}

test_a_match_starts_from_the_players_machine() {
    prepare
    play 1.0 $MARKET ann $TOKYO
    expect 1 retick hunt uploads/$MARKET-ann.zip --match --builds "$BUILDS" --json
    json '[.cause, .match.conditions, .match.runs <= 4]' '["time-zone",["time-zone=+09:00"],true]'
    json .root.stack[0].line "$(line_of 'root: time zone')"
    TZ=JST-9 expect 0 retick hunt uploads/$MARKET-ann.zip --match --builds "$BUILDS"
    has out 'reproduces the log as it is'
}

test_a_match_finds_two_conditions_even_if_the_log_gives_only_one() {
    prepare
    has_fma || skip "this CPU has no fused multiply-add"
    play 1.0 $MARKET_STORM ann TZ=EST5 "$NO_FMA"
    expect 1 retick hunt uploads/$MARKET_STORM-ann.zip --match --json -- "$BUILDS/1.0/game"
    json '.match.conditions | map(split("=")[0])' '["time-zone","cpu-features"]'
    RETICK_RECORD=rounded.rtk "$BUILD/retick" pinned time-zone=-05:00 fp-mode=upward -- \
        "$BUILDS/1.0/game" $MARKET_STORM ann x.zip
    expect 1 retick hunt rounded.rtk --match --root-time 0 --json -- "$BUILDS/1.0/game"
    json .match.conditions '["time-zone=-05:00","fp-mode=upward"]'
}

test_a_match_may_be_another_platform_or_nothing() {
    prepare
    play newer $CALM ann
    expect 1 retick hunt uploads/$CALM-ann.zip --match --platform "new=$BUILDS/newer/game" \
        --root-time 0 --json -- "$BUILDS/1.0/game"
    json '[.match.found, .match.platform, .match.conditions]' '[true,"new",[]]'
    expect 1 retick hunt uploads/$CALM-ann.zip --match -- "$BUILDS/1.0/game"
    has out '^No condition that was tried reproduces the log'
    has out 'ruled out, in the values that were tried: heap, stack'
    has out 'ships.*\.x'
}

# fleet FIRST_SEED COUNT: each seed plays every map on one of the builds, with a second peer whose
# machine is another.
fleet() {
    local -a builds=(1.0 newer)
    local -i seed map
    for ((seed = $1; seed < $1 + $2; seed++)); do
        for map in 0 1 2 3; do
            play "${builds[seed % 2]}" $((seed * 10 + map)) ann
            case $((seed % 3)) in
            0) play "${builds[seed % 2]}" $((seed * 10 + map)) bo $TOKYO "$NO_FMA" ;;
            1) play "${builds[seed % 2]}" $((seed * 10 + map)) bo $TOKYO ;;
            2) play "${builds[seed % 2]}" $((seed * 10 + map)) bo "$NO_FMA" ;;
            esac
        done
    done
}

test_a_fleet_comes_down_to_its_three_roots() {
    prepare
    has_fma || skip "this CPU has no fused multiply-add"
    fleet 1 6
    expect 0 retick triage uploads --builds "$BUILDS" --source-root "$ROOT" --json
    json '[.problems[] | [.matches, .cause, (.root.stack // .stack)[0].line]] | sort' \
        "[[4,\"cpu-features\",$(line_of 'root: features')],[4,\"time-zone\",$(line_of 'root: time zone')],[6,\"SIGSEGV\",$(line_of 'crash: scuttle')]]"
    json '.problems[] | select(.cause == "time-zone") | .in_common | any(startswith("the peers differ in time zone"))' true
    local -r command=$(jq -r '.problems[] | select(.cause == "time-zone") | .command' out)
    PATH=$BUILD:$PATH expect 1 eval "$command --no-line"

    expect 0 retick triage uploads --builds "$BUILDS" --source-root "$ROOT" --json
    json '[.replays, (.problems | length)]' '[0,3]'
    play 1.0 $MAZE ann
    expect 0 retick triage uploads --builds "$BUILDS" --source-root "$ROOT" --json
    json '[.replays, .problems[3].cause]' '[1,"SIGFPE"]'
    expect 0 retick triage uploads --builds "$BUILDS" --source-root "$ROOT"
    has out "^ +6  crash at .*game.c:$(line_of 'crash: scuttle') in obey"
    local -i shard total=0
    for shard in 1 2 3; do
        expect 0 retick triage uploads --builds "$BUILDS" --shard $shard/3 --json
        total+=$(jq '[.problems[].matches] | add // 0' out)
    done
    ((total == 15)) || fail "the shards have $total matches"
}

test_what_cannot_be_replayed_costs_one_line() {
    prepare
    build_game unknown/game -DBUILD='"0.9"'
    BUILDS=$PWD play unknown $REEF ann
    play 1.0 $CALM bo WAIT=1
    play 1.0 $FOG ann
    play 1.0 $FOG bo
    expect 0 retick triage uploads --builds "$BUILDS" --timeout 2 --json
    json '[.problems[] | select(.trouble) | .text | test("no program of build \"0.9\"|timed out")]' \
        '[true,true]'
    json '.problems[] | select(.trouble | not) | [.cause, .root.stack[0].line]' \
        "[\"unstable\",$(line_of 'root: process')]"
    echo 'my notes' >notes.txt
    expect 2 retick triage uploads --builds "$BUILDS" --journal notes.txt
    [[ $(<notes.txt) == 'my notes' ]]
}

run_tests
