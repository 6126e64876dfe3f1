#!/usr/bin/env bash
# The toolkit against the simulation's hazards. Watchpoints and heap experiments need a program
# without sanitizers.
# shellcheck source=tests/support/e2e.bash
source "$(dirname "$0")/../support/e2e.bash"

SIM=$BUILD/retick-sim

record() {
    expect 0 "$SIM" boids --count 300 --frames 120 --record run.rtk
}

# lands_in HAZARD PHASE TABLE
lands_in() {
    record
    expect 1 retick bisect run.rtk --json --left "$SIM" --right "$SIM --threads 2 --hazard $1"
    json .first.phase "$2"
    json '.first.changes[0].table' "$3"
    json "any(.first.stack[]; .file // \"\" | endswith(\"sim/hazards/$1.c\"))" true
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

test_hunt_finds_nothing_in_clean_boids() {
    record
    expect 0 retick hunt run.rtk --json -- "$SIM"
    json '[.result, .cause]' '["identical",null]'
}

run_tests
