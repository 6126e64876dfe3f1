#!/usr/bin/env bash
# Baking a world and trading in it, as a user does.
# shellcheck source=tests/support/e2e.bash
source "$(dirname "$0")/../support/e2e.bash"

SMALL=(traders --count 800 --frames 120 --seed 4)

# A flat-topped island of SIDE cells, as a 16-bit text PGM.
island() {
    awk -v side="$1" 'BEGIN {
        print "P2", side, side, 65535
        for (y = 0; y < side; y++) for (x = 0; x < side; x++) {
            edge = x < y ? x : y
            edge = side - 1 - x < edge ? side - 1 - x : edge
            edge = side - 1 - y < edge ? side - 1 - y : edge
            print edge < 3 ? 0 : (edge < 20 ? 6 * edge : 120) + (x * 7 + y * 13) % 11
        }
    }'
}

# Leaves the folder `isle` and its baked world `isle.world` here.
baked_isle() {
    if [[ ! -d $SHARED/isle ]]; then
        island 48 >isle.pgm
        expect 0 retick-world prove isle.pgm --cell 1000 --seed 1 -o "$SHARED/isle"
    fi
    cp -r "$SHARED/isle" isle
    expect 0 retick-world bake isle -o isle.world
}

hash_in() {
    grep -oE '\b[0-9a-f]{16}\b' "$1" | head -n 1
}

test_the_bot_trades_gossips_and_completes_quests() {
    expect 0 retick-sim traders --count 3000
    has out 'deliveries [1-9][0-9]+, robberies [1-9]'
    has out 'heard [1-9][0-9]* tales and completed 3 of 3 quests'
}

test_a_log_replays_with_no_flags_on_any_number_of_threads() {
    expect 0 retick record -o run.rtk -- retick-sim "${SMALL[@]}" --threads 1
    expect 0 retick replay run.rtk --json
    json '[.result, .frames_compared]' '["identical",120]'
    expect 0 retick replay run.rtk -- retick-sim --threads 3
    expect 0 retick info run.rtk --json
    json '.inputs > 20' true
}

test_parameters_are_part_of_the_set_up_and_zero_is_version_1() {
    expect 0 retick-sim "${SMALL[@]}" --rules 1
    mv out first
    expect 0 retick-sim "${SMALL[@]}" --set all=0 --record zero.rtk
    cmp out first
    expect 0 retick info zero.rtk
    lacks out districts
    expect 0 retick-sim "${SMALL[@]}" --set patience=1,wear=0 --record tuned.rtk
    expect 0 retick info tuned.rtk
    has out districts
    expect 0 retick replay tuned.rtk -- retick-sim --set patience=9
}

# Leaves twenty years of a small island in history.rtk, and their chronicle in `whole`.
long_history() {
    if [[ ! -e $SHARED/history.rtk ]]; then
        RETICK_LEVEL=inputs expect 0 "$BUILD/retick-sim" traders --seed 3 --count 1500 \
            --frames 7200 --threads 1 --record "$SHARED/history.rtk"
        retick-sim chronicle "$SHARED/history.rtk" --all --threads 1 >"$SHARED/whole"
    fi
    cp "$SHARED/history.rtk" "$SHARED/whole" .
}

chronicle() {
    expect "$1" "$BUILD/retick-sim" chronicle history.rtk --threads 1 "${@:2}"
}

test_the_chronicle_tells_of_a_place_and_of_a_person_with_the_causes() {
    long_history
    has whole '^Year [0-9]+, [A-Z][a-z]+ +[A-Za-z]+ went to war with '
    has whole '^ +An old love: .* jilted .*, in year [0-9]+\. \[[0-9]+\]$'
    local victim place
    read -r victim place < <(sed -nE 's/.*  ([A-Za-z]+) ([A-Za-z]+) was murdered at ([A-Za-z]+) by.*/\1_\2 \3/p' whole)
    chronicle 0 --place "$place"
    has out "${victim/_/ } was murdered at $place"
    lacks out '^Year.* jilted '
    (($(wc -l <out) * 4 < $(wc -l <whole)))
    chronicle 0 --person "${victim/_/ }"
    has out "^${victim/_/ }, person [0-9]+$"
    has out 'was murdered at'
    has out 'Died, aged [0-9]+\.$'
    chronicle 0 --all --years 3-4
    lacks out '^Year ([^34]|..),'
    has out '^Year 4,'
}

test_gossip_comes_late_and_loses_details() {
    long_history
    local -r place=$(sed -nE 's/.*  ([A-Za-z]+) went to war with.*/\1/p' whole | sed -n 1p)
    chronicle 0 --heard-at "$place"
    has out "\"$place is at war with [A-Za-z]+\\.\"$"
    has out '"(Murder|Scandal) at [A-Za-z]+: [A-Za-z ]+ was (killed|caught out)\." \(after 3 retellings\)'
    chronicle 0 --heard --years 1-10
    has out 'at second hand'
}

test_a_chronicle_of_nothing_says_what_is_wrong() {
    long_history
    chronicle 2 --place Atlantis
    has err "no place 'Atlantis'; its largest is [A-Z]"
    chronicle 2 --person Nobody --years 1
    has err "nobody in these years has the name or id 'Nobody'"
    chronicle 2 --years 21
    has err 'the log ends before year 21'
    expect 2 retick-sim chronicle "$ROOT/corpora/boids/one-fish.rtk"
    has err 'only traders has a chronicle'
    expect 0 retick-sim chronicle "$ROOT/corpora/traders/two-years.rtk"
    has out 'was caught out'
}

test_an_effect_goes_with_its_cause_and_not_with_another_event() {
    expect 0 "$BUILD/retick-sim" report traders --count 3000 --frames 14400 --trials 5 --threads 1 --json
    json '[.wars_caused_percent, .murders_caused_percent, .scandals_caused_percent] | min >= 80' true
    json '[.wars_tested, .murders_tested, .scandals_tested] | min >= 4' true
    json '.wars_vanished + .murders_vanished + .scandals_vanished >= 12' true
    json '(.wars_survived + .murders_survived + .scandals_survived) * 2 >
        .wars_controls + .murders_controls + .scandals_controls' true
    json '[.won_percent, .empty_percent < 40, .plot_characters, .plot_losses]' '[100,true,6,0]'
    # In forty years a world this small founds from no village to four, by its seed.
    expect 0 "$BUILD/retick-sim" report traders --count 3000 --frames 14400 --trials 1 --seed 3 --json
    json '[.founded, .abandoned, .roads_improved + .roads_overgrown] | min > 0' true
    expect 0 "$BUILD/retick-sim" report traders --count 3000 --frames 3600 --rules 1 --json
    json '[.scandals_caused_percent, .founded, .empty_percent > 60]' '[0,0,true]'
}

test_another_seed_is_another_set_up() {
    expect 0 retick-sim "${SMALL[@]}" --record one.rtk
    expect 0 retick-sim traders --count 800 --frames 120 --seed 5 --record other.rtk
    expect 1 retick diff one.rtk other.rtk --json
    json .symptom setup-differs
}

test_the_state_is_in_named_tables() {
    expect 0 retick record -o run.rtk --level dumps -- retick-sim traders --count 200 --frames 3
    expect 0 retick show run.rtk --frame 2
    for word in people settlements merchants errands player stock.grain; do
        has out "$word"
    done
}

test_a_snapshot_restores_the_day() {
    RETICK_SNAPSHOT_EVERY=50 expect 0 retick-sim "${SMALL[@]}" --record run.rtk
    RETICK_REPLAY=run.rtk RETICK_START_AT=110 RETICK_RECORD=tail.rtk expect 0 retick-sim
    expect 0 retick diff run.rtk tail.rtk --overlap --json
    json .frames_compared 20
}

test_hunt_finds_nothing() {
    expect 0 retick-sim "${SMALL[@]}" --record run.rtk
    expect 0 retick hunt run.rtk --json -- "$BUILD/retick-sim"
    json '[.result, .cause]' '["identical",null]'
}

test_a_log_carries_its_baked_world() {
    baked_isle
    expect 0 retick-sim traders --world isle.world --frames 60 --record run.rtk
    expect 0 retick replay run.rtk -- retick-sim --world isle.world
    rm -r isle isle.world
    expect 0 retick replay run.rtk --json
    json '[.result, .frames_compared]' '["identical",60]'
}

test_a_kneaded_quest_is_baked_and_played() {
    baked_isle
    expect 0 retick-world knead isle character 'Old Nan' --settlement 1 --age 90
    expect 0 retick-world knead isle tag 'Old Nan' 'The Long Night'
    expect 0 retick-world bake isle -o kneaded.world --json
    json .quests 1
    expect 0 retick-sim traders --world kneaded.world --frames 200
    has out 'completed 1 of 1 quests'
}

test_baking_twice_gives_the_same_file() {
    baked_isle
    expect 0 retick-world bake isle -o again.world
    cmp isle.world again.world
}

test_a_replay_with_the_wrong_world_says_so() {
    baked_isle
    local -r hash=$(hash_in out)
    expect 0 retick-sim "${SMALL[@]}" --record run.rtk
    expect 2 retick-sim --replay run.rtk --world isle.world
    has err "wrong world: .* but 'isle.world' is $hash"
    expect 2 retick replay run.rtk -- retick-sim --world isle.world
    has err 'wrong world'
}

# The ground alone is past the size that a log carries. The programs without sanitizers make it.
test_a_log_names_a_large_world_by_its_hash() {
    baked_isle
    island 1500 >wide.pgm
    expect 0 "$BUILD/retick-world" prove wide.pgm --cell 30 --seed 1 -o wide
    expect 0 "$BUILD/retick-world" bake wide -o wide.world
    local -r hash=$(hash_in out)
    expect 0 retick-sim traders --world wide.world --frames 20 --record run.rtk
    expect 2 retick replay run.rtk
    has err "$hash.*--world FILE"
    expect 2 retick replay run.rtk -- retick-sim --world isle.world
    has err "wrong world: the log was recorded in world $hash"
    expect 0 retick replay run.rtk --json -- retick-sim --world wide.world
    json .result identical
}

refuses_world() {
    expect 2 retick-sim traders --world "$1"
    has err "'$1': .*$2"
}

test_a_bad_world_file_is_refused_with_the_cause() {
    baked_isle
    head -c 500 isle.world >cut.world
    { head -c 100 isle.world && printf 'damage' && tail -c +107 isle.world; } >damaged.world
    : >empty.world
    refuses_world cut.world 'cut short'
    refuses_world damaged.world 'checksum'
    refuses_world empty.world 'empty'
    refuses_world isle/world.sqlite 'not a baked world'
    refuses_world isle 'retick-world bake'
    refuses_world absent.world 'cannot be opened'
}

test_baking_spares_its_input_and_leaves_no_half_output() {
    baked_isle
    cp isle/world.sqlite before.sqlite
    expect 2 retick-world bake isle -o isle/world.sqlite
    cmp before.sqlite isle/world.sqlite
    expect 2 retick-world bake absent -o new.world
    [[ ! -e new.world ]] || fail "a failed bake left a file"
    expect 2 retick-world bake isle -o absent/new.world
    has err 'absent/new.world'
    expect 2 retick-world bake isle
    has err ' -o'
}

terminal() {
    tmux -S "$PWD/tmux" -f /dev/null "$@"
}

await() {
    local -r deadline=$((SECONDS + 60))
    until terminal capture-pane -p >screen && grep -qE -- "$1" screen; do
        ((SECONDS < deadline)) || has screen "$1"
        sleep 0.05
    done
}

test_a_game_played_by_hand_replays_headless() {
    command -v tmux >/dev/null || skip "tmux is not installed"
    trap 'terminal kill-server 2>/dev/null || true' EXIT
    terminal new-session -d -x 80 -y 24 \
        "'$BIN/retick-sim' traders --count 800 --play --record run.rtk; echo \"exit \$?\"; exec cat"
    await 'REC frame'
    terminal send-keys Space b .
    await '>grain .* 75 '
    terminal send-keys l Enter .
    await 'By (road|sea) to'
    terminal send-keys q
    await '^exit 0'
    expect 0 retick replay run.rtk --json
    json .result identical
    expect 0 retick info run.rtk --json
    json .inputs 3
}

run_tests
