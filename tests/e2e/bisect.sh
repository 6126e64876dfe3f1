#!/usr/bin/env bash
# retick bisect.
# shellcheck source=tests/support/faulty.bash
source "$(dirname "$0")/../support/faulty.bash"
source "$ROOT/tests/support/watch.bash"

test_bisect_names_frame_phase_row_field_and_line() {
    RETICK_LEVEL=inputs recorded run.rtk
    expect 1 retick bisect run.rtk --left faulty --right 'faulty --bump-at 77' --json --keep kept
    json '[.frames_compared, .complete, .cause, .warnings]' '[78,true,null,[]]'
    json '.first | [.frame, .last_equal_frame, .phase, .cells]' '[77,76,"cool",1]'
    json '.first.changes[0] | [.table, .key, .field, .left, .right]' '["units","103","heat","0","1"]'
    needs_watchpoints
    json '.first | [.stack_side, .stack[0].function, .stack[0].line]' \
        "[\"right\",\"cool\",$(grep -n 'the bump \*/' "$ROOT/tests/replay/faulty/game.c" | cut -d: -f1)]"
    expect 1 retick diff kept/left.rtk kept/right.rtk --json
    json .first.frame 77
}

test_equal_sides_are_identical() {
    recorded run.rtk --bump-at 3
    expect 0 retick bisect run.rtk --left faulty --right faulty --json
    json '[.result, .frames_compared, .complete]' '["identical",200,true]'
}

test_the_first_and_the_last_frame_are_found() {
    local frame
    recorded run.rtk
    for frame in 0 199; do
        expect 1 retick bisect run.rtk --left faulty --right "faulty --bump-at $frame" --no-line --json
        json '[.first.frame, .first.phase]' "[$frame,\"cool\"]"
    done
}

test_a_difference_that_heals_is_found_in_a_sampled_log() {
    RETICK_EVERY=50 recorded run.rtk
    expect 1 retick bisect run.rtk --left faulty --right 'faulty --bump-at 77 --heal-at 78' --no-line
    has out 77
    has out 'heal'
}

test_the_sides_are_stopped_at_the_first_difference() {
    recorded run.rtk
    # Neither side would ever end by itself.
    expect 1 env RETICK_THREADS=0 retick bisect run.rtk --no-line --json \
        --left 'faulty --hang-at 25' --right 'faulty --bump-at 20 --hang-at 25'
    json '[.first.frame, .first.changes[0].right, .complete, .warnings]' '[20,"1",true,[]]'
}

test_a_divergence_before_a_crash_is_still_reported() {
    recorded run.rtk
    expect 1 retick bisect run.rtk --left faulty --right 'faulty --bump-at 20 --crash-at 21' --json
    json '[.first.frame, .first.phase, .first.changes[0].key]' '[20,"cool","103"]'
}

test_reruns_start_from_snapshots() {
    recorded run.rtk --frames 3000
    expect 1 retick bisect run.rtk --left faulty --right 'faulty --bump-at 2900 --count count' \
        --root-time 0 --json
    json '[.first.frame, .frames_compared]' '[2900,2901]'
    json '.first.stack[0].function' "$(if_watched cool)"
    (($(awk '$1 > 100' count | wc -l) <= 1)) || fail "long re-runs: $(cat count)"
}

test_a_snapshot_that_lacks_state_is_not_trusted() {
    recorded run.rtk --frames 1500
    expect 1 retick bisect run.rtk --left 'faulty --forget' --right 'faulty --bump-at 1400' --no-line --json
    json '[.first.frame, .first.cells, .cause]' '[1400,1,null]'
    has out 'ran differently from a snapshot'
}

test_from_starts_at_the_logs_snapshot() {
    RETICK_SNAPSHOT_EVERY=50 recorded run.rtk
    expect 1 retick bisect run.rtk --from 160 --to 180 --no-line --json \
        --left 'faulty --count count' --right 'faulty --bump-at 170'
    json .first.frame 170
    (($(sort -n count | tail -n 1) <= 31))
}

test_a_side_that_never_repeats_itself_is_unstable() {
    recorded run.rtk
    expect 1 retick bisect run.rtk --left faulty --right 'faulty --bump-at 77 --by-pid' --no-line --json
    json '[.first.frame, .first.changes[0].key, .cause]' '[77,"103","unstable"]'
    has err 'the right side does not repeat its own first run'
    lacks err 'the left side does not'
}

test_a_difference_seen_only_once_is_still_reported() {
    recorded run.rtk
    expect 1 retick bisect run.rtk --left faulty --right 'faulty --bump-at 77 --by 9 --once marker' --json
    json '[.first.frame, .cause, .first.stack]' '[77,"unstable",null]'
    json '.first.changes[0] | [.key, .field, .left, .right]' '["103","heat","0","9"]'
}

test_garbage_in_an_ignored_field_is_no_instability() {
    recorded run.rtk
    expect 1 retick bisect run.rtk --ignore '*.junk' --no-line --json \
        --left 'faulty --junk' --right 'faulty --junk --bump-at 90'
    json '[.first.frame, .first.cells, .cause]' '[90,1,null]'
}

test_unwatched_bytes_are_reported_on_request() {
    recorded run.rtk
    expect 1 retick bisect run.rtk --left faulty --right 'faulty --age --bump-at 9' --unwatched --no-line
    has err 'unwatched state: in a row of units.* offset 16'
    lacks out 'every byte'
}

test_a_game_that_rolls_back_and_confirms_late_is_bisected() {
    local frame
    recorded run.rtk --rollback
    for frame in 72 77; do
        expect 1 retick bisect run.rtk --json --left 'faulty --rollback' \
            --right "faulty --rollback --bump-at $frame"
        json '.first | [.frame, .phase, .changes[0].key]' "[$frame,\"cool\",\"103\"]"
        json '.first.stack[0].function' "$(if_watched cool)"
    done
    expect 1 retick replay run.rtk --json -- faulty --rollback --bump-at 72
    json '[.first.frame, .first.changes[0].key]' '[72,"103"]'
    expect 0 retick verify run.rtk -- faulty --rollback
    expect 0 retick minimize run.rtk --left 'faulty --rollback' --right 'faulty --rollback --fuse' -o small.rtk
    expect 1 retick verify small.rtk -- faulty --rollback --fuse
}

test_a_failing_side_is_named() {
    recorded run.rtk
    expect 2 retick bisect run.rtk --left 'faulty --hang-at 0' --right ./absent
    has err 'the right side could not start'
    expect 2 retick bisect run.rtk --left 'faulty --crash-at 50; exit $?' --right faulty
    has err 'the left side crashed \(SIGSEGV'
    has err 'the last words'
    expect 2 retick bisect run.rtk --left faulty --right true
    has err 'the right side exited and never opened a recorder'
}

test_a_side_that_ends_before_the_other_differs_from_it() {
    recorded run.rtk
    expect 1 retick bisect run.rtk --left faulty --right 'faulty --quit-at 30' --json
    json '[.frames_compared, .first.frame, .first.missing_side]' '[30,30,"right"]'
}

test_an_interrupt_stops_both_sides() {
    local -r hanging='faulty --hang-at 10 --pid-file pids; true'
    recorded run.rtk
    interrupted INT 130 2 retick bisect run.rtk --left "$hanging" --right "$hanging"
}

run_tests
