#!/usr/bin/env bash
# retick-sim as a user runs it: flags, logs, refusals and --play.
# shellcheck source=tests/support/e2e.bash
source "$(dirname "$0")/../support/e2e.bash"

SMALL=(boids --count 120 --frames 60 --seed 9)

test_a_log_replays_with_no_flags_or_only_the_machines() {
    expect 0 retick-sim "${SMALL[@]}" --record run.rtk
    has out '^boids, seed 9, 60 frames: 120 fish'
    mv out recorded
    RETICK_REPLAY=run.rtk expect 0 retick-sim
    cmp out recorded
    RETICK_REPLAY=run.rtk expect 0 retick-sim boids --threads=3 --simd off
    cmp out recorded
    expect 0 retick-sim --replay run.rtk --seed 1 --count 5
    cmp out recorded
    has err 'takes --seed, --count and --frames from its log'
}

test_a_replay_that_ends_early_says_so() {
    RETICK_STOP_AFTER=9 expect 0 retick-sim "${SMALL[@]}" --record short.rtk
    expect 0 retick-sim --replay short.rtk
    has err 'ended after 10 of 60 frames'
}

test_machine_flags_stay_out_of_the_log() {
    expect 0 retick-sim "${SMALL[@]}" --record plain.rtk --threads 1 --simd off
    expect 0 retick-sim "${SMALL[@]}" --record tuned.rtk --threads 4
    expect 0 retick diff plain.rtk tuned.rtk
    expect 0 retick-sim "${SMALL[@]}" --record hazard.rtk --hazard float
    expect 1 retick diff plain.rtk hazard.rtk --json
    json '.first.frame > 5' true
}

test_snapshots_restore_the_frame() {
    RETICK_SNAPSHOT_EVERY=25 expect 0 retick-sim "${SMALL[@]}" --record run.rtk
    mv out recorded
    RETICK_REPLAY=run.rtk RETICK_START_AT=55 RETICK_RECORD=tail.rtk expect 0 retick-sim
    cmp out recorded
    expect 0 retick diff run.rtk tail.rtk --overlap --json
    json .frames_compared 10
    for experiment in save-load rollback; do
        RETICK_REPLAY=run.rtk RETICK_EXPERIMENT=$experiment RETICK_RECORD=again.rtk \
            expect 0 retick-sim
        expect 0 retick diff run.rtk again.rtk --json
        json .frames_compared 60
    done
}

refuses() {
    local -r reason=$1
    shift
    expect 2 retick-sim "$@"
    has err "^retick-sim: .*$reason"
    [[ ! -s out ]] || fail "output after a refusal: $*"
}

test_absurd_flags_are_refused_before_a_log_is_touched() {
    echo precious >kept.rtk
    export RETICK_RECORD=kept.rtk
    refuses 'name a scenario \(boids'
    refuses "no scenario 'birds'; choose from boids" birds
    refuses 'one argument too many' boids boids
    refuses "no flag '--sede'" boids --sede 1
    refuses 'needs a value' boids --count
    refuses 'needs a value' boids --count --play
    refuses 'takes no value' boids --play=yes
    for number in 0 -1 1e3 12x 1.5 ' 7' 99999999999999999999999; do
        refuses "--count takes a whole number" boids --count "$number"
    done
    refuses '1 to 2000000 fish' boids --count 2000001
    refuses '--frames 4000000000 is out of range' boids --frames 4000000000
    refuses '--seed takes' boids --seed 18446744073709551616
    refuses 'from 1 to 256' boids --threads 257
    refuses 'on or off' boids --simd avx512
    refuses 'choose from float, random, unordered, order, physics, view' boids --hazard ice
    refuses "no parameter 'wear'; these rules have none" boids --set wear=1
    refuses "no parameter 'war'; choose from climate" traders --set wear=1,war=2
    refuses 'these rules have none' traders --rules 1 --set wear=1
    refuses 'passion takes 0 to 100' traders --set passion=99999999999999999999999
    for change in wear wear= wear=-1 wear=1x ','; do
        refuses '--set takes NAME=NUMBER' traders --set "$change"
    done
    refuses 'version 3 of the rules of traders is unknown' traders --rules 3
    refuses 'a match takes no --place' traders --place Ash
    refuses 'chronicle takes no --seed' chronicle run.rtk --seed 1
    refuses 'chronicle needs a log' chronicle
    refuses '--years takes' chronicle run.rtk --years 9-3
    refuses 'report takes signals or traders' report boids
    refuses 'takes no --world' boids --world sea.world
    refuses 'is for --play' boids --rate 5
    refuses 'needs a terminal' boids --play
    has kept.rtk '^precious$'
}

test_a_failed_recorder_is_trouble() {
    refuses 'missing/run.rtk' "${SMALL[@]}" --record missing/run.rtk
    refuses 'absent.rtk' --replay absent.rtk
    echo 'not a log, but long enough to be taken for the start of one' >text.rtk
    refuses 'text.rtk' --replay text.rtk
}

test_help_names_every_scenario_and_hazard() {
    expect 0 retick-sim --help
    has out '^  boids '
    has out '^  unordered '
    has out '^Examples:'
}

terminal() {
    tmux -S "$PWD/tmux" -f /dev/null "$@"
}

# Runs a command in a terminal that stays open after it.
start() {
    trap 'terminal kill-server 2>/dev/null || true' EXIT
    terminal new-session -d -x 110 -y 30 "PATH='$PATH' $1; echo \"exit \$?\"; exec cat"
}

await() {
    local -r deadline=$((SECONDS + 60))
    until terminal capture-pane -p >screen && grep -qE -- "$1" screen; do
        ((SECONDS < deadline)) || has screen "$1"
        sleep 0.05
    done
}

test_a_match_played_by_hand_replays_headless_and_on_screen() {
    command -v tmux >/dev/null || skip "tmux is not installed"
    start 'retick-sim boids --count 200 --play && retick-sim --play --rate 1000 --replay boids-*.rtk'
    await 'REC frame'
    terminal send-keys Space Left Down s e p . . .
    await 'to 20, .*throttle 3'
    terminal send-keys q
    await 'REPLAY frame [0-9]+ 1x ENDED'
    has screen 'to 20, .*throttle 3'
    terminal send-keys q
    await '^exit 0'
    has screen '^Recorded [0-9]+ frames in boids-[0-9-]+\.rtk'
    has screen 'retick report boids-'

    expect 0 retick replay boids-*.rtk --json
    json .result identical
    expect 0 retick info boids-*.rtk --json
    json '[.inputs, .complete]' '[5,true]'
}

test_interrupting_play_finishes_the_log() {
    command -v tmux >/dev/null || skip "tmux is not installed"
    start "bash -c 'trap : INT; retick-sim boids --count 50 --play --record \"my run.rtk\"; cat'"
    await 'REC frame [1-9]'
    terminal send-keys C-c
    await "^Recorded .* in 'my run.rtk'"
    expect 0 retick info 'my run.rtk' --json
    json .complete true
}

run_tests
