#!/usr/bin/env bash
# The library's features together: however a sound game uses them, every command finds it sound, and
# finds the one fault that is then put in it.
# shellcheck source=tests/support/e2e.bash
source "$(dirname "$0")/../support/e2e.bash"
source "$ROOT/tests/support/watch.bash"

PATH=$PATH:$BUILD/tests
BUG_LINE=$(grep -n 'the bug \*/' "$ROOT/tests/e2e/features/game.c" | cut -d: -f1)

# holds BUG FRAME RECORD_OPTIONS SETTING...: the BUGth frame of that game has the number FRAME.
holds() {
    local -r bug=$1 frame=$2
    local -a options
    read -ra options <<<"$3"
    local -ra game=(features "${@:4}")
    expect 0 retick record -o run.rtk "${options[@]}" -- "${game[@]}"
    expect 0 retick replay run.rtk --json -- "${game[@]}"
    json '[.complete, .warnings]' '[true,[]]'
    # Some of these games cannot be put to every experiment.
    retick hunt run.rtk --only save-load --only rejoin --only rollback --repeats 1 --json -- \
        "${game[@]}" >out 2>err || (($? == 2))
    json '[.first, [.gaps[].kind] - ["experiment"]]' '[null,[]]'
    expect 0 retick export run.rtk --format jsonl -o run.jsonl
    expect 0 retick import run.jsonl -o again.rtk
    expect 0 retick replay again.rtk -- "${game[@]}"
    expect 1 retick bisect run.rtk --json --left "${game[*]}" --right "${game[*]} bug=$bug"
    json '[.first.frame, .first.cells, .first.changes[0].field, .cause, .warnings]' \
        "[$frame,1,\"health\",null,[]]"
    needs_watchpoints
    json '.first.stack[0].line' "$BUG_LINE"
}

test_a_rollback_to_the_first_frame_keeps_the_traces_of_the_setup() {
    holds 60 60 '' predicts confirms
}

test_rollbacks_with_traces_between_frames_and_a_history() {
    holds 99 49 '' predicts between first=-50 history=30 unordered
}

test_a_late_joiner_with_snapshots_and_a_table_defined_in_mid_run() {
    holds 1111 1111 '--level dumps --every 4' joins snapshots=100 late-table between length=1300
}

test_frame_numbers_in_steps_from_a_log_of_inputs() {
    holds 77 1231 '--level inputs' first=1000 step=3 predicts confirms between late-table
}

test_no_callbacks_at_all() {
    holds 150 151 '--every 4' first=1 no-capture no-save between unordered predicts
}

test_a_replay_that_rolls_back_by_itself_to_the_bad_frame() {
    holds 148 148 '' always-predicts no-capture
}

test_a_replay_that_rolls_back_by_itself_is_no_fault_of_its_saves() {
    holds 90 90 '' always-predicts between
}

run_tests
