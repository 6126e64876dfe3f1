#!/usr/bin/env bash
# The toolkit against the simulation's hazards. Watchpoints and heap experiments need a program
# without sanitizers.
# shellcheck source=tests/support/e2e.bash
source "$(dirname "$0")/../support/e2e.bash"
source "$ROOT/tests/support/watch.bash"

SIM=$BUILD/retick-sim

record() {
    expect 0 "$SIM" boids --count 300 --frames 120 --record run.rtk
}

# lands_in HAZARD PHASE TABLE
lands_in() {
    record
    expect 1 retick bisect run.rtk --json --left "$SIM" --right "$SIM --threads 2 --hazard $1"
    json .first.phase "$2"
    needs_watchpoints
    json .first.write.table "$3"
    stack_is_in "$1"
}

stack_is_in() {
    json "[.first.stack[] | select(.inlined | not)][0].file | endswith(\"sim/hazards/$1.c\")" true
}

test_bisect_lands_in_the_float_hazard() {
    lands_in float flee fish
}

test_bisect_lands_in_the_random_hazard() {
    lands_in random flee fish
}

test_bisect_lands_in_the_unordered_hazard() {
    lands_in unordered roam creatures
}

test_bisect_lands_in_the_order_hazard() {
    lands_in order wander shoals
}

test_bisect_lands_in_the_physics_hazard() {
    lands_in physics submarine submarine
}

test_bisect_lands_in_the_view_hazard() {
    lands_in view sonar submarine
}

test_the_side_that_departs_from_the_log_is_shown() {
    record
    expect 1 retick bisect run.rtk --json --left "$SIM --hazard float" --right "$SIM"
    needs_watchpoints
    json .first.stack_side left
    stack_is_in float
    RETICK_LEVEL=inputs record
    expect 1 retick bisect run.rtk --json --left "$SIM" --right "$SIM --hazard float"
    json .first.stack_side right
}

test_hunt_finds_nothing_in_clean_boids() {
    record
    expect 0 retick hunt run.rtk --json -- "$SIM"
    json '[.result, .cause]' '["identical",null]'
}

run_tests
