#!/usr/bin/env bash
# A real desync: libm's sine and cosine, with and without FMA, under the unmodified Chipmunk2D.
# shellcheck source=tests/support/e2e.bash
source "$(dirname "$0")/../support/e2e.bash"
source "$ROOT/tests/support/watch.bash"

PATH=$PATH:$BUILD/examples
NO_FMA=GLIBC_TUNABLES=glibc.cpu.hwcaps=-FMA

test_the_scene_replays_from_its_inputs_alone() {
    expect 0 retick record -o run.rtk -- chipmunk --seed 7 --bodies 40 --steps 90
    expect 0 retick replay run.rtk --json -- chipmunk
    json '[.result, .frames_compared]' '["identical",90]'
}

test_bisect_agrees_with_a_printed_dump() {
    local step body field left right
    chipmunk --steps 120 --print | grep '^[0-9]' >with.txt
    env "$NO_FMA" chipmunk --steps 120 --print | grep '^[0-9]' >without.txt
    ! cmp -s with.txt without.txt || skip "this CPU or C library has one path through sin and cos"
    paste -d ' ' with.txt without.txt | awk '$4 "" != $8 "" { print $1, $2, $3, $4, $8 }' >differing
    read -r step body field left right <differing

    expect 0 retick record -o run.rtk -- chipmunk --steps 120
    expect 1 retick bisect run.rtk --left chipmunk --right "$NO_FMA chipmunk" --json
    json '.first | [.frame, .phase, .cells]' "[$step,\"step\",$(grep -c "^$step " differing)]"
    json '.first.changes[0] | [.table, .key, .field]' "[\"bodies\",\"$body\",\"$field\"]"
    json ".first.changes[0] | [(.left | tonumber) == $left, (.right | tonumber) == $right]" '[true,true]'
    json .symptom float-drift
    needs_watchpoints
    json '.first.stack[0].module | startswith("libchipmunk")' true
}

run_tests
