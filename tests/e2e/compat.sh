#!/usr/bin/env bash
# The promises of docs/compatibility.md, checked against what each release left in tests/compat/.
# shellcheck source=tests/support/e2e.bash
source "$(dirname "$0")/../support/e2e.bash"
# shellcheck source=tests/compat/interface.bash
source "$ROOT/tests/compat/interface.bash"

PATH=$PATH:$BUILD/compat
readonly -a WHOLE_LOGS=(inputs checksums dumps baseline rollback snapshots history late-join optional-chunk)

# Runs a check for each release, with RELEASE, LOGS and GAME set.
for_each_release() {
    local folder
    for folder in "$ROOT"/tests/compat/*/program; do
        RELEASE=${folder%/program}
        LOGS=$RELEASE/logs
        GAME=frozen-${RELEASE##*/}
        mkdir "$GAME"
        (cd "$GAME" && "$1")
    done
}

# The rows and inputs in a listing, or in the frozen program's own output.
values() {
    grep -E '^(input|row) -?[0-9]' | sort -s -k1,1
}

second_reader_decodes() {
    for log in "$LOGS"/*.rtk; do
        outline "$log" | diff - "${log%.rtk}.txt"
    done
    second-reader "$LOGS/dumps.rtk" >listing
    grep '^field ' listing | diff - "$LOGS/fields.txt"
    has listing '^input set-up settings call=0 seed=2463534$'
    has listing '^trace 17 tick=-1 phase=between-frames at between.c:100$'
    (($(grep -c '^uses ' listing) == 14)) || fail "the golden dumps miss an encoding"
    RETICK_RECORD=fresh.rtk "$GAME" print | values >truth
    has truth '^row 17 samples id=-7 '
    values <listing | diff - truth
    second-reader "$LOGS/rollback.rtk" | values | diff - truth
    has "$LOGS/rollback.txt" ' voids=1$'
}

test_the_second_reader_decodes_each_golden_log_to_what_the_game_held() {
    for_each_release second_reader_decodes
}

fresh_logs_follow_the_specification() {
    RETICK_RECORD=plain.rtk RETICK_LEVEL=dumps "$GAME" print | values >truth
    for mode in plain rollback history; do
        RETICK_RECORD=$mode.rtk RETICK_LEVEL=dumps "$GAME" "$mode" >/dev/null
        expect 0 second-reader "$mode.rtk"
        values <out | diff - truth
        has out '^recomputed (20|29) digests$'
    done
}

test_the_second_reader_decodes_what_is_written_today() {
    for_each_release fresh_logs_follow_the_specification
    for scenario in boids signals settlers traders; do
        RETICK_LEVEL=dumps "$BUILD/retick-sim" "$scenario" --count 600 --frames 25 --record sim.rtk
        expect 0 second-reader --brief sim.rtk
        has out '^recomputed 25 digests$'
    done
}

golden_logs_open() {
    RETICK_RECORD=fresh.rtk RETICK_LEVEL=dumps "$GAME"
    for name in "${WHOLE_LOGS[@]}"; do
        expect 0 retick info "$LOGS/$name.rtk" --json
        json '[.complete, .frames, .checksums, .dumps, .snapshots]' "[true,$(
            for line in '^frame ' ' checksum=' '^dump ' '^snapshot '; do
                grep -c "$line" "$LOGS/$name.txt"
            done | paste -sd,
        )]"
    done
    for name in dumps rollback history optional-chunk; do
        retick export "$LOGS/$name.rtk" --to -1 -o old.jsonl
        retick export fresh.rtk --to -1 -o new.jsonl
        diff <(jq -c 'del(._retick)' old.jsonl) <(jq -c 'del(._retick)' new.jsonl)
        expect 0 retick diff "$LOGS/$name.rtk" fresh.rtk --overlap
        rm old.jsonl new.jsonl
    done
    expect 0 retick diff "$LOGS/report.zip" fresh.rtk --json
    json '[.result, .frames_compared]' '["identical",20]'
}

test_retick_opens_each_golden_log_and_report_whole() {
    for_each_release golden_logs_open
}

golden_exports_import() {
    expect 0 retick import "$LOGS/samples.csv" -o samples.rtk
    diff <(second-reader samples.rtk | grep -E '^row [-0-9]+ samples ') \
        <(second-reader "$LOGS/dumps.rtk" | grep -E '^row [-0-9]+ samples ')
    expect 0 retick import "$LOGS/inputs.jsonl" -o inputs.rtk
    RETICK_REPLAY=inputs.rtk RETICK_RECORD=replayed.rtk "$GAME"
    expect 0 retick diff "$LOGS/checksums.rtk" replayed.rtk --json
    json .frames_compared 20
}

test_golden_exports_import_to_the_same_values() {
    for_each_release golden_exports_import
}

bad_logs_are_told_apart() {
    for name in cut crashed; do
        expect 0 retick info "$LOGS/$name.rtk" --json
        json '[.condition, .checksums]' "[\"cut short\",$(grep -c ' checksum=' "$LOGS/$name.txt")]"
    done
    expect 2 retick info "$LOGS/damaged.rtk" --json
    json .condition damaged
    expect 2 retick info "$LOGS/failed.rtk" --json
    json '[.condition, .checksums]' '["recorder failed",11]'
    expect 2 retick info "$LOGS/required-chunk.rtk"
    has err 'too new.*XTRA'
    expect 2 retick info "$LOGS/later-format.rtk"
    has err 'too new'
    RETICK_REPLAY=$LOGS/later-format.rtk expect 7 "$GAME"
    RETICK_REPLAY=$LOGS/damaged.rtk expect 6 "$GAME"
    RETICK_REPLAY=$LOGS/fields.txt expect 5 "$GAME"
}

test_cut_damaged_and_too_new_logs_are_told_apart() {
    for_each_release bad_logs_are_told_apart
}

frozen_program_replays() {
    ldd "$(command -v "$GAME")" >loaded
    has loaded "libretick.so.* => $BUILD/"
    expect 0 retick verify "$LOGS"/{checksums,dumps,baseline,rollback,snapshots,history,late-join}.rtk \
        --json -- "$GAME"
    json .frames_compared 110
    expect 0 retick replay "$LOGS/snapshots.rtk" --from 10 --json -- "$GAME"
    json .frames_compared 8
    expect 1 retick replay "$LOGS/checksums.rtk" --json -- "$GAME" bug
    json '.first | [.frame, .changes[0].key, .changes[0].field]' '[6,"9","i32"]'

    FROZEN_REPLAY_PATH=$LOGS/inputs.rtk FROZEN_PATH=by-path.rtk "$GAME"
    expect 0 retick diff "$LOGS/checksums.rtk" by-path.rtk --json
    json .frames_compared 20
    "$GAME" own-io <"$LOGS/inputs.rtk" 2>by-callback.rtk
    expect 0 retick diff "$LOGS/dumps.rtk" by-callback.rtk --json
    json .frames_compared 10

    # Peers on different releases must agree on live checksums.
    expect 0 "$GAME" history
    has out '^desync frame=9 peer=7 '
    sed -nE 's/^frame (.*) flags.* checksum=/checksum \1 /p' "$LOGS/checksums.txt" |
        diff - <(grep '^checksum ' out)
}

test_a_frozen_program_replays_its_logs_with_todays_shared_library() {
    for_each_release frozen_program_replays
}

nested_values_are_kept() {
    [[ -e $LOGS/nested.rtk ]] || return 0 # before 1.1
    "$GAME" nested | diff - "$LOGS/nested.words"
    for file in nested.rtk nested.zip; do
        expect 0 retick replay "$LOGS/$file" --json -- "$GAME" nested
        json .frames_compared 12
    done
    expect 0 retick replay "$LOGS/nested.rtk" --from 10 --json -- "$GAME" nested
    json .frames_compared 2
    expect 1 retick replay "$LOGS/nested.rtk" --json -- "$GAME" nested bug
    json '.first | [.frame, .changes[0].path, .changes[0].left]' '[7,"party.path[1]","47"]'
    expect 0 retick show "$LOGS/nested.rtk" --frame 3
    has out 'rope.*18446744073709551612'
    RETICK_RECORD=failed.rtk expect 1 "$GAME" nested fail
    has err 'the game gives up'
    RETICK_RECORD=failed.rtk expect 1 "$GAME" nested fail-tree
    has err 'the party is lost'
}

test_nested_state_inputs_and_snapshots_still_replay() {
    for_each_release nested_values_are_kept
}

# The agent is not built with sanitizers.
attached_log_replays() {
    [[ -e $RELEASE/attached ]] || return 0 # before 1.1
    cc -g "$RELEASE/attached/game.c" -o game
    expect 0 "$BUILD/retick" replay "$RELEASE/attached/game.rtk" --describe "$RELEASE/attached/settings.ini" --json -- ./game other
    json '[.result, .frames_compared]' '["identical",10]'
}

test_a_log_of_a_game_without_libretick_still_replays() {
    [[ -e $BUILD/retick-attach.so ]] || skip "the agent is not built here"
    for_each_release attached_log_replays
}

simulation_logs_replay() {
    expect 0 retick verify "$RELEASE/simulation" --json
    json '[.frames_compared, (.logs | length)]' '[512,5]'
}

test_each_releases_logs_of_the_simulation_still_replay() {
    for_each_release simulation_logs_replay
}

worlds_open() {
    local -r golden=$RELEASE/simulation
    local x y
    read -r x y <"$golden/keep.txt"
    cp -r "$golden/island" .
    expect 0 retick-world at island "$x" "$y" --json
    json '.building | [.name, .kind]' '["Keep","tower"]'
    expect 0 retick-world bake island -o again.world --json
    world_counts <out | diff - "$golden/island.txt"
    has "$golden/island.txt" '"buildings":1,"quests":1'

    # A replay checks the world's hash against the log's.
    expect 0 retick replay "$golden/island.rtk" --json -- retick-sim --world "$golden/island.world"
    json .frames_compared 60
    expect 0 retick-sim traders --world "$golden/island.world" --frames 5
    expect 2 retick-sim traders --world "$golden/later.world"
    has err 'too new|later release|newer'
}

test_proved_and_baked_worlds_open_whole() {
    for_each_release worlds_open
}

# The old prototypes must not conflict with today's, nor any old constant have another value.
frozen_source_compiles() {
    cp "$RELEASE"/program/*.[ch] .
    {
        echo '#include "retick.h"'
        tr '\n' ' ' <retick.h | grep -oE 'RETICK_API [a-z][^;#]*\);'
        sed -nE 's/^ +(RETICK_\w+) = ([0-9]+).*/_Static_assert(\1 == \2, "\1");/p' retick.h
    } >declarations.c
    has declarations.c 'retick_open\('
    has declarations.c 'RETICK_LIVE == 64'
    rm retick.h
    gcc -std=c11 -Wall -Werror -fsyntax-only -I"$ROOT/record/include" ./*.c
}

test_a_frozen_programs_source_compiles_with_todays_header() {
    for_each_release frozen_source_compiles
}

interface_is_kept() {
    interface "$RELEASE" "$GAME" "$BUILD/libretick.so" >today
    # A key that was null may have a value today.
    sed -E 's/ (string|number|boolean|array|object)$//' today | LC_ALL=C sort -u - today >kept
    LC_ALL=C comm -23 "$RELEASE/interface.txt" kept >lost
    if grep -q '^bisect .first.no_line_reason string' today; then # no watchpoints on this machine
        sed -i -E '/^bisect .first.(write|stack|source|no_line_reason)/d' lost
    fi
    if grep -qE '^bisect .no_root_reason string' today; then # nor tracing
        sed -i -E '/^(bisect|why) .(root|chain|no_root_reason)/d' lost
    fi
    # This field's values are beyond 2^53, so they are strings. CHANGELOG.md has the upgrade step.
    has today '^show .inputs.orders\[\].debt string$'
    sed -i '/^show .inputs.orders\[\].debt number$/d' lost
    # Only hunt set this, for a library that it no longer loads.
    sed -i '/^reads RETICK_PRIVATE_CLOCK$/d' lost
    [[ ! -s lost ]] || fail "$(wc -l <lost) things are gone:"$'\n'"$(head -n 40 lost)"
    has "$RELEASE/interface.txt" '^exports retick_open$'
    has "$RELEASE/interface.txt" '^diff .first.changes\[\].field string$'
}

test_symbols_variables_options_json_keys_and_exit_codes_are_kept() {
    for_each_release interface_is_kept
}

run_tests
