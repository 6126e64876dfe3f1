#!/usr/bin/env bash
# bisect --why of any cell, and --break at a step of a chain. The lines come from the game's source.
# shellcheck source=tests/support/ferry.bash
source "$(dirname "$0")/../support/ferry.bash"

why() {
    expect 1 retick bisect run.rtk "${SIDES[@]}" --why "$1" --frame "$2" "${@:3}"
}

test_a_cell_that_differs_gets_its_own_chain() {
    build_ferry
    why 'troops[5].x' 130 --json
    json '[.name, .frame, .differs, .root.kind]' '["troops[5].x",130,true,"environment"]'
    json '[.chain[0].frame, .chain[0].stack[0].line]' "[130,$(line_of 'troops\[i\].x +=')]"
}

test_an_equal_cell_gets_its_last_write_however_long_ago() {
    build_ferry
    why 'ferry[0].x' 130 --json
    json '[.differs, .root, .no_root_reason, (.chain | length)]' '[false,null,null,1]'
    json '.chain[0] | [.frame, .side, .stack[0].line]' "[120,\"right\",$(line_of 'ferry.x +=')]"
    why 'ferry[0].aboard' 10 --side left
    has out '^In frame 10, ferry\[0\].aboard is 8 on both sides$'
    has out "set-up, game.c:$(line_of 'ferry = (boat)').*the left last wrote ferry\[0\].aboard"
}

test_a_cell_or_frame_that_is_not_there_is_named() {
    build_ferry
    expect 2 retick bisect run.rtk "${SIDES[@]}" --why 'troops[60].x' --frame 3
    has err 'frame 3 has no cell troops\[60\].x'
    expect 2 retick bisect run.rtk "${SIDES[@]}" --why 'troops[5].x' --frame 3000
    has err 'no frame 3000; the frames are 0 to 299'
    expect 2 retick bisect run.rtk "${SIDES[@]}" --why 'troops[5].x'
    has err 'go together'
}

test_gdb_stops_at_the_very_turn_of_a_loop_on_either_side() {
    build_ferry
    needs_ptrace
    printf '%s\n' 'print frame' 'print i' 'print troops[5].landed' kill quit >commands
    why 'troops[5].x' 130 --json
    local -r step=$(jq '.chain | length' out)
    why 'troops[5].x' 130 --break --step "$step" --side left <commands
    has out 'stopped just before the step'
    has out '1 = 130$'
    has out '2 = 5$'
    has out '3 = 1$'
    expect 1 retick bisect run.rtk "${SIDES[@]}" --break --step 0 <commands
    has out "#0 .*update_cursor.*game.c:$(line_of 'getenv')"
    has out '1 = 102$'
    expect 2 retick bisect run.rtk "${SIDES[@]}" --break --step 40
    has err 'no step 40'
}

run_tests
