#!/usr/bin/env bash
# retick soak, on the game of tests/e2e/soak/. Every soak stops at a number of matches, and never
# at a time, so that a seed gives the same result on any machine.
# shellcheck source=tests/support/faulty.bash
source "$(dirname "$0")/../support/faulty.bash"

# A ship is loaded before it burns, and sold before it is moored, and never the other way round.
make_corpus() {
    mkdir corpus
    RETICK_RECORD=corpus/fire.rtk harbour 20:load:3 200:burn:3 50:sell:2 90:moor:2
    RETICK_RECORD=corpus/wind.rtk harbour 31:load:5 100:hail:2 wind
}

# soak STATUS MATCHES LEFT_SWITCHES RIGHT_SWITCHES [OPTION...]
soak() {
    expect "$1" retick soak corpus --platform "left=exec harbour $3" \
        --platform "right=exec harbour $4" --for 3600 --matches "$2" --seed 1 -o found "${@:5}"
}

test_two_inputs_in_a_new_order_are_found_and_left_as_a_baseline() {
    make_corpus
    expect 0 retick verify corpus -- harbour --wreck
    soak 1 40 '' --wreck --root-time 0 --json --html page.html
    json '[.result, .corpus_matches, .new_matches, .sides]' '["diverged",2,40,["left","right"]]'
    json '.failures | map([.kind, .field, .size, .inputs, .frames, .level])' \
        '[["desync","value","minimal",2,1,"checksums"]]'
    has err 'Found: right differs from left at frame 0, in ships.value'
    has page.html 'right differs from left'
    local -r command=$(jq -r '.failures[0].command' out)
    expect 1 eval "$command --no-line"
    expect 0 retick show found/*.rtk --frame 0 --json
    json '[.inputs[][]] | map(.[keys_unsorted[0]])' '[2,1]' # burn, and then load
    expect 0 retick verify found -- harbour
    expect 1 retick verify found -- harbour --wreck
}

test_one_platform_is_played_under_the_experiments_of_a_hunt() {
    make_corpus
    expect 1 retick soak corpus --only time-zone --for 3600 --matches 80 --seed 1 --root-time 0 -o found \
        --json -- harbour --local-time
    json '.failures | map([.kind, .inputs, (.sides[1] | test("time-zone"))]) | unique' '[["desync",2,true]]'
    expect 0 retick soak corpus --for 3600 --matches 20 --seed 1 -o clean --json -- harbour
    json '[.result, .failures]' '["identical",[]]'
}

test_a_shared_crash_is_listed_apart_from_a_desync() {
    make_corpus
    soak 1 150 --sink '--sink --refund' --root-time 0 --json
    json '[.failures[] | [.kind, .inputs]]' '[["desync",2],["shared-crash",2]]'
    soak 2 40 --sink --sink --root-time 0
}

test_a_seed_repeats_and_shards_share_the_matches() {
    make_corpus
    soak 0 30 '' '' --json -j 1
    local -r frames=$(jq .frames out)
    soak 0 30 '' '' --json -j 2
    json .frames "$frames"
    soak 0 30 '' '' --json --shard 2/2
    json ".frames != $frames" true
}

run_tests
