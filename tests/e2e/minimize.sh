#!/usr/bin/env bash
# retick minimize. The game's fuse needs two of its 69 orders, and burns for five frames.
# shellcheck source=tests/support/faulty.bash
source "$(dirname "$0")/../support/faulty.bash"

test_a_desync_shrinks_to_the_two_inputs_that_it_needs() {
    recorded run.rtk
    expect 0 retick minimize run.rtk --left faulty --right 'faulty --fuse' -o small.rtk --json
    json '[.result, .table, .field, .before.inputs]' '["minimal","units","heat",69]'
    expect 0 retick info small.rtk --json
    json '[.inputs, .frames, .complete]' '[2,7,true]'
    expect 0 retick verify small.rtk -- faulty
    expect 1 retick replay small.rtk --json -- faulty --fuse
    json '[.first.frame, .first.changes[0].field]' '[6,"heat"]'
}

test_a_crash_shrinks_and_may_keep_its_timing() {
    recorded run.rtk
    expect 0 retick minimize run.rtk -o small.rtk --keep-timing -- faulty --fuse-crashes
    has out 'still crashes \(SIGSEGV.* at frame 155'
    expect 0 retick info small.rtk --json
    json '[.inputs, .frames]' '[2,156]'
    expect 2 retick replay small.rtk -- faulty --fuse-crashes
}

test_a_late_joiners_log_keeps_its_snapshot() {
    recorded run.rtk --join-at 30
    expect 0 retick minimize run.rtk --left faulty --right 'faulty --bump-at 50' -o small.rtk
    expect 0 retick replay small.rtk --json -- faulty
    json .frames_compared 21
}

test_a_log_without_a_fault_is_trouble() {
    recorded run.rtk
    expect 2 retick minimize run.rtk --left faulty --right faulty -o small.rtk
    has err 'nothing to minimize'
    expect 2 retick minimize run.rtk --left faulty --right ./absent -o small.rtk
    has err 'could not start'
    [[ ! -e small.rtk ]]
}

test_the_budget_keeps_the_best_so_far() {
    recorded run.rtk
    expect 0 retick minimize run.rtk --left faulty --right 'faulty --fuse' -o small.rtk --budget 1e-9 --json
    json '[.result, .after.frames]' '["out-of-time",156]'
    expect 1 retick replay small.rtk -- faulty --fuse
}

test_an_interrupt_keeps_the_best_so_far() {
    recorded run.rtk
    # Every run of the right side but the first hangs.
    interrupted INT 130 1 retick minimize run.rtk -o small.rtk --left faulty --timeout 600 \
        --right 'mkdir ran && exec faulty --fuse; exec faulty --hang-at 0 --pid-file pids'
    has out 'interrupted'
    expect 1 retick replay small.rtk -- faulty --fuse
}

run_tests
