#!/usr/bin/env bash
# Signals under the recorder and the tools.
# shellcheck source=tests/support/e2e.bash
source "$(dirname "$0")/../support/e2e.bash"

SMALL=(signals --count 60 --frames 200 --seed 4)

test_units_haul_with_the_defaults_and_the_log_replays() {
    expect 0 retick-sim signals --record run.rtk
    has out '^signals, seed 1, 1200 frames: 400 units, .* [0-9]{4} delivered, .* [0-9]{3} used'
    mv out recorded
    expect 0 retick-sim --replay run.rtk
    cmp out recorded
    expect 0 retick info run.rtk --json
    json '.inputs > 150' true
}

test_threads_and_simd_change_no_checksum() {
    local -ra crowd=(signals --count 2000 --frames 100)
    expect 0 retick-sim "${crowd[@]}" --record plain.rtk --threads 1 --simd off
    expect 0 retick-sim "${crowd[@]}" --record tuned.rtk --threads 3
    expect 0 retick diff plain.rtk tuned.rtk --json
    json '[.result, .frames_compared]' '["identical",100]'
}

test_a_dump_shows_each_table_by_name() {
    RETICK_LEVEL=dumps expect 0 retick-sim "${SMALL[@]}" --record run.rtk
    expect 0 retick show run.rtk --frame 150
    for word in clock tiles structures emitters units totals workshop 'batches\[4\]\.rate'; do
        has out "$word"
    done
}

test_saving_loading_and_rolling_back_change_nothing() {
    RETICK_SNAPSHOT_EVERY=80 expect 0 retick-sim "${SMALL[@]}" --record run.rtk
    RETICK_START_AT=170 RETICK_REPLAY=run.rtk RETICK_RECORD=tail.rtk expect 0 retick-sim
    expect 0 retick diff run.rtk tail.rtk --overlap --json
    json .frames_compared 40
    for experiment in save-load rollback; do
        RETICK_EXPERIMENT=$experiment RETICK_REPLAY=run.rtk RETICK_RECORD=again.rtk \
            expect 0 retick-sim
        expect 0 retick diff run.rtk again.rtk --json
        json .frames_compared 200
    done
}

test_the_economy_lasts_only_if_the_bot_rebuilds() {
    expect 0 "$BUILD/retick-sim" report signals --count 60 --frames 30000 --threads 1 --json
    json '[.first > 200, .last_percent >= 70]' '[true,true]'
    expect 0 "$BUILD/retick-sim" report signals --count 60 --frames 30000 --threads 1 --json \
        --set rebuilding=0
    json '.last_percent < 20' true
}

test_one_unit_is_enough_and_a_map_past_the_largest_is_refused() {
    expect 0 retick-sim signals --count 1
    has out ' [1-9][0-9]* delivered'
    expect 2 retick-sim signals --count 100001
    has err '1 to 100000 units'
}

run_tests
