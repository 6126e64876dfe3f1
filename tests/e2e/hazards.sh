#!/usr/bin/env bash
# The toolkit against the simulation's hazards. Watchpoints and heap experiments need a program
# without sanitizers.
# shellcheck source=tests/support/e2e.bash
source "$(dirname "$0")/../support/e2e.bash"
source "$ROOT/tests/support/watch.bash"
source "$ROOT/tests/support/roots.bash"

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

# record_hidden HAZARD ARGUMENT...: records run.rtk, and sets GAME to the command that replays it.
record_hidden() {
    GAME="$SIM --threads 1 --hazard $1"
    unset LINES
    expect 0 "$SIM" --threads 1 --hazard "$@" --record run.rtk
}

# differs_from FRAME [VARIABLE=VALUE...] COMMAND...: its replay is equal to the log until then.
differs_from() {
    local -r frame=$1
    shift
    RETICK_REPLAY=run.rtk RETICK_RECORD=other.rtk expect 0 env "$@"
    expect 1 retick diff run.rtk other.rtk --json
    json .first.frame "$frame"
}

test_a_cache_that_the_view_fills_in_frame_0_is_the_root_299_frames_later() {
    record_hidden stale-cache signals --count 100 --frames 310
    expect 0 retick replay run.rtk -- "$SIM" --hazard stale-cache
    expect 1 retick bisect run.rtk --json --left "$GAME" --right "env LINES=24 $GAME"
    json .first.frame 299
    leads_to "$ROOT/sim/hazards/stale_cache.c"
    json '[.root.kind, .root.frame]' '["environment",0]'
}

test_a_counter_left_from_before_frame_0_is_the_root_357_frames_later() {
    record_hidden leftover traders --count 100 --frames 370
    expect 0 retick replay run.rtk -- "$SIM" --hazard leftover
    expect 1 retick bisect run.rtk --json --left "$GAME" --right "$GAME --after 2"
    json .first.frame 357
    leads_to "$ROOT/sim/hazards/leftover.c"
    json '[.root.frame]' '[null]'
}

test_a_debt_lost_by_a_load_in_frame_60_is_the_root_119_frames_later() {
    RETICK_SNAPSHOT_EVERY=60 record_hidden snapshot-gap traders --count 300 --frames 190
    expect 0 retick replay run.rtk -- "$SIM" --hazard snapshot-gap
    differs_from 179 RETICK_START_AT=60 "$SIM" --hazard snapshot-gap
    expect 1 retick bisect run.rtk --json --left "$GAME" --right "env RETICK_EXPERIMENT=save-load $GAME"
    json .first.frame 179
    root_is not-restored "$ROOT/sim/hazards/snapshot_gap.c" ORIGIN
}

# Two orders of the crews begin alike once in 32 times, so the match has four breaks.
test_a_rota_drawn_up_before_frame_0_is_the_root_149_frames_later_or_more() {
    can_fix_addresses || skip "addresses cannot be fixed here"
    record_hidden address-order signals --count 100 --frames 610
    expect 1 retick hunt run.rtk --json -- "$SIM" --threads 1 --hazard address-order
    json '[.cause, .first.frame >= 149]' '["address-order",true]'
    needs_tracer
    json '[.root.kind, .root.frame]' '["address",null]'
    json "[.root.stack[] | select(.file | endswith(\"address_order.c\"))][0].line
          | IN($(lines_marked "$ROOT/sim/hazards/address_order.c" ORIGIN)[])" true
}

test_hunt_finds_nothing_in_clean_boids() {
    record
    expect 0 retick hunt run.rtk --json -- "$SIM"
    json '[.result, .cause]' '["identical",null]'
}

run_tests
