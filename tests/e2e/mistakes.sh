#!/usr/bin/env bash
# What retick says of a newcomer's mistakes, and where its answer could send one the wrong way.
# shellcheck source=tests/support/faulty.bash
source "$(dirname "$0")/../support/faulty.bash"

test_a_game_that_hands_over_no_rows_is_not_simply_identical() {
    recorded run.rtk --no-rows
    expect 2 retick replay run.rtk --json -- faulty --no-rows
    json .complete false
    has err 'empty in every frame'
    recorded run.rtk
    expect 0 retick replay run.rtk --json -- faulty
    json '[.complete, .warnings]' '[true,[]]'
}

test_a_recording_that_lost_every_frame_is_trouble() {
    expect 2 retick record -o run.rtk -- faulty --frames 3 --no-close
    has err 'run.rtk holds no frames: the program exited without calling retick_close'
}

test_sides_that_agree_with_each_other_and_not_with_the_log_say_so() {
    recorded run.rtk --bump-at 30
    expect 0 retick bisect run.rtk --left faulty --right faulty
    has err 'differ from run.rtk at frame 30.*bypasses retick_input'
    expect 0 retick bisect run.rtk --left faulty --right faulty --ignore units.heat
    lacks err 'differ from'
    expect 0 retick bisect run.rtk --left 'faulty --bump-at 30' --right 'faulty --bump-at 30' --json
    json .warnings '[]'
}

test_a_replay_that_departs_from_a_log_with_rollbacks_points_to_hunt() {
    recorded run.rtk --rollback --bump-at 30
    expect 1 retick replay run.rtk -- faulty
    has out 'recorded with rollbacks'
    recorded run.rtk --bump-at 30
    expect 1 retick replay run.rtk -- faulty
    lacks out 'rollbacks'
}

test_a_rollback_game_that_diverges_and_then_crashes_has_diverged() {
    local -r bad='faulty --predicts --bump-at 20 --crash-at 60'
    recorded run.rtk
    expect 1 retick bisect run.rtk --left 'faulty --predicts' --right "$bad" --no-line --json
    json .first.frame 20
    expect 1 retick replay run.rtk --json -- sh -c "exec $bad --handler"
    json .first.frame 20
}

test_the_log_of_a_rollback_games_crash_can_be_hunted() {
    local -r game=(faulty --predicts --rollback --handler --crash-at 60)
    expect 2 retick record -o run.rtk -- "${game[@]}"
    expect 0 retick hunt run.rtk --only heap --json -- faulty --predicts --handler --crash-at 60
    json '[.experiments[].result]' '["identical","identical"]'
}

test_a_rejoin_that_differs_at_once_differs_in_that_frame() {
    recorded run.rtk
    expect 1 retick hunt run.rtk --only rejoin --json -- faulty --forget
    json '.experiments[1].remark == "joined at frame \(.first.frame)"' true
    json '[.first.earliest_frame == .first.frame, .warnings]' '[true,[]]'
}

test_two_faults_in_one_game_are_two_findings() {
    recorded run.rtk
    expect 1 retick hunt run.rtk --only heap-order --only save-load -- \
        faulty --forget --by-address-at 5
    has out '^heap-order .* address-order: frame 5'
    has out '^save-load .* save-load: frame 1'
    lacks out 'same fault'
    [[ $(grep -c '^The runs diverged' out) == 2 && $(grep -c '^Again' out) == 2 ]]
}

test_a_computed_field_that_differs_first_is_listed_before_its_effects() {
    recorded run.rtk
    expect 1 retick bisect run.rtk --left 'faulty --computed' \
        --right 'faulty --computed --aim-at 9' --json
    json '.first | [.phase, .changes[0].field, .changes[1].field, .cells]' '["orders","aim","x",9]'
    has out 'aims\[0\].aim is listed first'
}

test_a_mistyped_name_is_named() {
    RETICK_LEVEL=dumps recorded run.rtk
    expect 2 retick show run.rtk --frame 3 --table units --table oders
    has err '--table oders matches nothing'
    expect 2 retick show run.rtk --frame 3 --field heat --field haet
    has err '--field haet matches nothing'
    expect 0 retick show run.rtk --frame 3 --table units --table traces --field heat
    expect 2 retick record -o missing/run.rtk -- faulty
    has err 'missing/run.rtk: cannot write there: its folder does not exist'
}

test_a_damaged_log_points_to_repair_and_a_repaired_one_blames_no_program() {
    recorded run.rtk
    printf XXXXXXXX | dd of=run.rtk bs=1 seek=$(($(wc -c <run.rtk) / 2)) conv=notrunc status=none
    expect 2 retick replay run.rtk -- faulty
    has err "damaged.*'retick repair'"
    recorded run.rtk --frames 3 --no-close
    expect 0 retick repair run.rtk -o whole.rtk
    expect 2 retick replay whole.rtk -- faulty
    has err 'it was repaired, and none was left'
}

test_narrowing_promises_no_frame_where_it_is_exact() {
    recorded one.rtk
    recorded other.rtk --aim-at 9
    expect 1 retick diff one.rtk other.rtk
    has out '^Narrow +for the rows and values'
}

run_tests
