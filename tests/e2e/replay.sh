#!/usr/bin/env bash
# retick record and retick replay, and what they say of programs that go wrong.
# shellcheck source=tests/support/faulty.bash
source "$(dirname "$0")/../support/faulty.bash"

test_a_recording_replays_identically() {
    expect 0 retick record -o 'a b.rtk' -- faulty --frames 120
    has err 'Recorded frames 0 to 119'
    expect 0 retick replay 'a b.rtk' --json -- sh -c 'cd / && exec faulty'
    json '[.result, .frames_compared, .complete]' '["identical",120,true]'
}

test_a_checksums_log_yields_the_row_and_the_players_value() {
    recorded player.rtk --bump-at 77 --by 41
    expect 1 retick replay player.rtk --json -- faulty
    json '.first | [.frame, .last_equal_frame, .cells]' '[77,76,1]'
    json '.first.changes[0] | [.table, .key, .field, .left, .right]' '["units","103","heat","41","0"]'
    json '[.frames_compared, .complete, .warnings]' '[78,true,[]]'
}

test_a_sampled_log_gives_the_range_of_frames() {
    expect 0 retick record -o run.rtk --every 10 -- faulty
    expect 1 retick replay run.rtk --json -- faulty --bump-at 77
    json '.first | [.frame, .last_equal_frame, .changes[0].field]' '[80,70,"heat"]'
}

test_an_inputs_log_is_replayed_and_becomes_dumps() {
    expect 0 retick record -o inputs.rtk --level inputs -- faulty
    expect 0 retick replay inputs.rtk -o dumps.rtk --level dumps --json -- faulty
    json .result replayed
    RETICK_LEVEL=dumps recorded direct.rtk
    expect 0 retick diff dumps.rtk direct.rtk --json
    json .frames_compared 200
    expect 0 retick replay dumps.rtk -o again.rtk --level inputs --json -- faulty
    json .result identical
    expect 0 retick info again.rtk --json
    json '[.level, .frames, .inputs]' '["inputs",200,69]'
}

test_a_new_log_runs_past_a_divergence() {
    recorded run.rtk
    expect 1 retick replay run.rtk -o new.rtk -- faulty --bump-at 5
    expect 0 retick replay new.rtk --json -- faulty --bump-at 5
    json .frames_compared 200
}

test_the_output_never_replaces_the_log_or_stays_half_written() {
    recorded run.rtk
    cp run.rtk before.rtk
    expect 2 retick replay run.rtk -o ./run.rtk -- faulty
    expect 2 retick record -o run.rtk -- ./absent
    cmp run.rtk before.rtk
    expect 2 retick replay run.rtk -o new.rtk -- faulty --crash-at 50
    [[ ! -e new.rtk ]]
}

test_an_ignored_field_does_not_hide_a_later_desync() {
    RETICK_FULL_HASHES=1 recorded run.rtk --junk
    expect 1 retick replay run.rtk --ignore units.junk --json -- faulty --junk --bump-at 90
    json '[.first.frame, .first.changes[0].field, .cause]' '[90,"heat",null]'
}

test_replay_starts_from_the_nearest_snapshot() {
    expect 0 retick record -o run.rtk --snapshot-every 50 -- faulty
    expect 0 retick replay run.rtk --from 160 --json -- faulty --count count
    json .frames_compared 40
    has count '^50$'
    expect 1 retick replay run.rtk --json -- faulty --bump-at 170 --loads loads
    json '[.first.changes[0].key, .frames_compared]' '["103",171]'
    has loads '^150$'
}

test_a_late_joiners_log_replays() {
    recorded run.rtk --join-at 60
    expect 1 retick replay run.rtk --json -- faulty --bump-at 61
    json '[.first.frame, .first.changes[0].key]' '[61,"103"]'
}

test_a_crash_is_named_with_the_end_of_the_output() {
    recorded run.rtk
    expect 2 retick replay run.rtk -- faulty --crash-at 50
    has err 'crashed \(SIGSEGV'
    has err '\| the last words'
    expect 2 retick replay run.rtk -- sh -c 'seq 100000; printf "\033[2Jend\n"; exit 3'
    has err 'exited with status 3 and never opened a recorder'
    has err '\| 100000'
    lacks err $'\033'
}

test_a_recorded_crash_keeps_its_log_and_comes_back() {
    expect 2 retick record -o run.rtk -- faulty --handler --fuse-crashes
    has err 'crashed .* in frame 155'
    expect 2 retick replay run.rtk -- faulty --handler --fuse-crashes
    has err 'ends in frame 155 too'
    expect 0 retick replay run.rtk -- faulty
}

test_a_divergence_before_a_crash_is_still_reported() {
    recorded run.rtk
    expect 1 retick replay run.rtk --json -- faulty --bump-at 20 --crash-at 23
    json '[.first.frame, .first.changes[0].key]' '[20,"103"]'
}

test_missing_silent_and_short_programs_are_told_apart() {
    recorded run.rtk
    expect 2 retick replay run.rtk -- ./absent
    has err 'cannot run ./absent: not found'
    expect 2 retick replay run.rtk -- echo hello
    has err 'never opened a recorder'
    has err '\| hello'
    expect 2 retick replay run.rtk -- faulty --quit-at 30
    has err 'stopped early, after frame 29'
    expect 2 retick replay run.rtk -- faulty --name other
    has err 'other'
    expect 2 retick replay run.rtk -- faulty --status 4
    has err 'exited with status 4 after frame 199'
}

test_a_hang_times_out() {
    recorded run.rtk
    expect 2 retick replay run.rtk --timeout 0.3 -- faulty --hang-at 10
    has err 'timed out'
}

test_a_program_that_carries_on_is_stopped() {
    recorded run.rtk
    expect 0 retick replay run.rtk -- faulty --carry-on
}

test_no_program_is_taken_from_a_log_but_the_simulation() {
    recorded run.rtk --name faulty
    expect 2 retick replay run.rtk
    has err 'name the program'
    expect 0 retick record -o boids.rtk -- retick-sim boids --frames 5 --count 20
    expect 0 retick replay boids.rtk
}

test_an_interrupt_leaves_no_child_and_no_temporary_file() {
    local -ra hanging=(faulty --hang-at 10 --pid-file pids)
    recorded run.rtk
    interrupted INT 130 1 retick replay run.rtk -o new.rtk -- timeout 600 "${hanging[@]}"
    interrupted TERM 143 1 retick replay run.rtk -- "${hanging[@]}"
    [[ ! -e new.rtk ]]
    RETICK_THREADS=0 interrupted INT 130 1 retick record -o live.rtk -- "${hanging[@]}"
    expect 0 retick replay live.rtk --json -- faulty
    json .frames_compared 10
}

run_tests
