#!/usr/bin/env bash
# C++ on other people's libraries: the examples on EnTT and Bullet, and cereal's and Boost's classes.
# shellcheck source=tests/languages/world.bash
source "$(dirname "$0")/world.bash"

test_bisect_finds_the_entt_examples_desync() {
    local -r game=$BUILD/examples/entt
    expect 0 retick record -o run.rtk -- "$game"
    expect 1 retick bisect run.rtk --left "$game" --right "DRAW=1 $game" --json
    json '.first | [.phase, (.changes[].path | test("^world.bag\\[[0-9]+\\].items"))] | unique | join(" ")' 'true loot'
}

test_bisect_finds_the_bullet_examples_desync() {
    local -r game=$BUILD/examples/bullet
    expect 0 retick record -o run.rtk -- "$game"
    expect 1 retick bisect run.rtk --left "$game" --right "LOW_QUALITY=1 $game" --json
    json '.first.changes[0].path | test("^crates\\[[0-9]+\\]\\.body\\.")' true
}

test_a_class_with_serialize_is_described_already() {
    replays_and_restores "$BUILD/bindings/archives"
    expect 0 retick show run.rtk --frame 0
    same "$(sed -n 's/^  world\.//p' out | paste -sd' ')" "at.x = 4 box.goods[\"rope\"] = 2 box.id = 1 \
box.mass = 2 money._0 = 7 wagon.stops[0] = 5 wagon.stops[1] = 0 wagon.wheels = 4"
}

run_tests
