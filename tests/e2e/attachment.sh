#!/usr/bin/env bash
# The report that a game writes by itself, and what its log says of the machine.
# shellcheck source=tests/support/e2e.bash
source "$(dirname "$0")/../support/e2e.bash"
# shellcheck source=tests/e2e/fleet/fleet.bash
source "$ROOT/tests/e2e/fleet/fleet.bash"

test_a_report_made_during_a_match_has_all_its_frames_and_is_no_crash() {
    make_builds
    play 1.0 10 a
    unzip -tq uploads/10-a.zip
    [[ $(unzip -Z1 uploads/10-a.zip | xargs) == 'summary.md log.rtk' ]]
    expect 0 retick info uploads/10-a.zip --json
    json '[.frames, .complete, .repaired]' '[120,true,false]'
    expect 0 retick diff uploads/10-a.zip match.rtk
}

test_a_crash_is_reported_after_a_restart_and_later_matches() {
    make_builds
    local -r game=$BUILDS/1.0/game
    play 1.0 10 a
    expect 0 "$game" report none.zip 2
    [[ $(<out) == 0 && ! -e none.zip ]]
    expect 139 "$game" 13 a unused.zip
    expect 0 "$game" report first.zip
    [[ $(<out) == 2 ]]
    unzip -p first.zip log.rtk | cmp - match.rtk
    play 1.0 20 a
    play 1.0 30 a
    echo 'volume=3' >settings.ini
    expect 0 "$game" report second.zip 2 "$PWD/settings.ini" missing.png
    expect 0 retick info second.zip --json
    json '[.match, .unfinished_frame]' '["13",101]'
    unzip -p second.zip files/settings.ini | cmp - settings.ini
    unzip -p second.zip summary.md >summary
    has summary 'Could not be read \| files/missing.png'
    lacks summary "$PWD"
    expect 0 "$game" report latest.zip 1
    expect 0 retick info latest.zip --json
    json .match 30
}

test_the_newest_trouble_is_reported() {
    make_builds
    play 1.0 13 a
    LIVE=1 play 1.0 11 a
    LIVE=1 play 1.0 11 b TZ=JST-9
    play 1.0 20 a
    expect 0 "$BUILDS/1.0/game" report a.zip
    [[ $(<out) == 3 ]]
    expect 0 retick info a.zip --json
    json '[.match, .desync_frame]' '["11",61]'
}

test_a_report_that_cannot_be_written_says_why_and_harms_nothing() {
    make_builds
    local -r game=$BUILDS/1.0/game
    expect 3 "$game" report a.zip
    has out 'no log there'
    play 1.0 10 a
    cp match.rtk before
    expect 1 "$game" report match.rtk
    has out 'would overwrite a log'
    expect 3 "$game" report missing/a.zip
    expect 4 env MOST=500 "$game" report a.zip
    has out 'does not fit'
    cmp match.rtk before
    [[ ! -e a.zip && ! -e a.zip.part ]]
    expect 0 env MOST=4000 "$game" report a.zip
    expect 0 retick info a.zip --json
    json '[.level, .inputs]' '["inputs",120]'
}

test_a_log_has_its_machines_facts_and_nothing_personal() {
    make_builds
    play 1.0 10 a TZ='Home-5:45' LC_ALL=de_DE.UTF-8 "$NO_FMA"
    expect 0 retick info uploads/10-a.zip --json
    json '[.time_zone, .locale, .cpu_count]' "[\"+05:45\",\"de_DE.UTF-8\",\"$(getconf _NPROCESSORS_ONLN)\"]"
    json .build_id "$(readelf -n "$BUILDS/1.0/game" | awk '/Build ID/ { print $3 }')"
    json '.cpu_features // "" | test("fma|avx2")' false
    json '.libraries | test("libzstd.so.1.[0-9]+")' true
    { unzip -p uploads/10-a.zip summary.md && cat out; } >told
    has told 'Time zone \| \+05:45'
    lacks told "Home|$(uname -n)|/lib|$BUILDS"
}

run_tests
