#!/usr/bin/env bash
# A real desync between platforms: Debian's x86-64 and arm64 builds of Chipmunk2D. The second
# fuses multiplications and additions. mk/matrix/check runs this.
# shellcheck source=tests/support/e2e.bash
source "$(dirname "$0")/../support/e2e.bash"

RUN=$ROOT/mk/matrix/run
native=("$RUN" "$JUDGE" examples/chipmunk)
arm=("$RUN" aarch64 examples/chipmunk)

test_bisect_finds_what_printed_dumps_show_between_x86_64_and_arm64() {
    local step body field left right
    "${native[@]}" --steps 60 --print | grep '^[0-9]' >x86.txt
    "${arm[@]}" --steps 60 --print | grep '^[0-9]' >arm.txt
    paste -d ' ' x86.txt arm.txt | awk '$4 "" != $8 "" { print $1, $2, $3, $4, $8 }' >differing
    read -r step body field left right <differing || fail "the two builds agree"

    expect 0 retick record -o run.rtk -- "${native[@]}" --steps 60
    expect 1 retick bisect run.rtk --left "${native[*]@Q}" --right "${arm[*]@Q}" --json
    json '.first | [.frame, .phase, .cells]' "[$step,\"step\",$(grep -c "^$step " differing)]"
    json '.first.changes[0] | [.table, .key, .field]' "[\"bodies\",\"$body\",\"$field\"]"
    json ".first.changes[0] | [(.left | tonumber) == $left, (.right | tonumber) == $right]" '[true,true]'
    json .symptom float-drift
}

test_the_arm64_build_agrees_with_itself() {
    expect 0 retick record -o run.rtk -- "${arm[@]}" --bodies 40 --steps 60
    expect 0 retick replay run.rtk --json -- "${arm[@]}"
    json '[.result, .frames_compared]' '["identical",60]'
}

run_tests
