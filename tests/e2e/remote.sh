#!/usr/bin/env bash
# retick remote, with a shell on this machine as the far side. tests/platforms/remote.sh uses ssh.
# shellcheck source=tests/support/faulty.bash
source "$(dirname "$0")/../support/faulty.bash"
source "$ROOT/tests/support/watch.bash"

FAR="retick remote --via 'sh -c' --"

test_a_far_side_is_bisected_to_its_field_and_line() {
    recorded run.rtk
    expect 1 retick bisect run.rtk --left faulty --right "$FAR faulty --bump-at 77" --root-time 0 --json
    json '.first | [.frame, .changes[0].key, .changes[0].field]' '[77,"103","heat"]'
    needs_watchpoints
    json '.first | [.stack_side, .stack[0].function]' '["right","cool"]'
}

test_a_far_side_that_agrees_is_identical() {
    recorded run.rtk
    expect 0 retick bisect run.rtk --left faulty --right "$FAR faulty" --json
    json '[.result, .frames_compared]' '["identical",200]'
}

test_a_banner_is_passed_over_and_a_missing_program_is_named() {
    recorded run.rtk
    expect 0 retick remote --via "sh -c 'echo Welcome; exec sh -c \"\$0\"'" -- true
    has err 'passed over a banner.*Welcome'
    expect 2 retick replay run.rtk -- retick remote --via 'sh -c' -- /no/such/game
    has err 'it has no program /no/such/game'
    expect 2 retick replay run.rtk -- retick remote --via false -- faulty
    has err 'no shell was reached'
}

run_tests
