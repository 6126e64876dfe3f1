#!/usr/bin/env bash
# retick-world prove, knead and at, and retick-sim settlers.
# shellcheck source=tests/support/e2e.bash
source "$(dirname "$0")/../support/e2e.bash"

SMALL=(--size 96x72 --seed 3 --picture 400)

# Puts a fresh copy of a small proved world in the folder `w`.
world() {
    [[ -d $SHARED/world ]] || retick-world prove "${SMALL[@]}" -o "$SHARED/world" >/dev/null
    rm -rf w
    cp -r "$SHARED/world" w
}

sql() {
    sqlite3 w/world.sqlite "$1"
}

# The middle of the first market town, in metres, as "X Y".
town_centre() {
    sql "SELECT (x * 1000 + 500) || ' ' || (y * 1000 + 500) FROM settlements
         WHERE kind = 'market town' ORDER BY id LIMIT 1"
}

# values EXPRESSION: 32 rows of 32 values, from an awk expression of x, y and `hill`.
values() {
    awk "BEGIN { for (y = 0; y < 32; y++) { for (x = 0; x < 32; x++) {
        hill = 200 - (x - 16) ^ 2 - (y - 16) ^ 2; if (hill < 0) hill = 0
        printf \"%d \", $1 }; print \"\" } }"
}

pgm() {
    echo "P2 32 32 255"
    values "$1"
}

test_prove_writes_a_world_that_agrees_with_its_summary() {
    expect 0 retick-world prove "${SMALL[@]}" --json -o w
    json .settlers "$(sql 'SELECT count(*) FROM settlers')"
    json .settlers "$(sql 'SELECT sum(population) FROM settlements')"
    [[ $(sql 'PRAGMA foreign_key_check') == '' ]]
    [[ $(echo w/*) == "w/biomes-legend.png w/biomes.png w/map.png w/proved.sum w/rivers.geojson w/roads.geojson w/world.sqlite" ]]
    jq '[.features[].properties.kind] | unique' w/roads.geojson >out
    json 'contains(["path", "track"])' true
}

test_a_river_ends_in_the_sea_or_on_a_vertex_of_a_greater_one() {
    world
    jq '.features as $all | [$all[] | select(.properties.mouth == "river") | . as $brook
        | any($all[]; .properties.id != $brook.properties.id
              and .properties.flow_m3s >= $brook.properties.flow_m3s
              and any(.geometry.coordinates[:-1][]; . == $brook.geometry.coordinates[-1]))]' \
        w/rivers.geojson >out
    json 'length > 3 and all' true
}

test_any_number_of_threads_writes_the_same_files() {
    expect 0 retick-world prove "${SMALL[@]}" --threads 1 -o one
    expect 0 retick-world prove "${SMALL[@]}" --threads 3 -o three
    diff -r one three
}

test_a_grid_in_degrees_gives_longitudes_and_latitudes_and_counts_its_voids() {
    {
        printf 'ncols 32\nnrows 32\nxllcorner -3\nyllcorner 55\ncellsize 0.01\nNODATA_value -9999\n'
        values '(y == 12 && x > 13 && x < 17) ? -9999 : hill'
    } >hill.asc
    expect 0 retick-world prove hill.asc --resample 300 --picture 400 --json -o w
    has err 'hill.asc: filled 3 voids'
    json '[.voids_filled, .width, .height]' '[3,68,119]'
    jq '[.features[].geometry.coordinates[]]' w/roads.geojson >out
    json 'length > 0 and all(.[0] > -3 and .[0] < -2.68 and .[1] > 55 and .[1] < 55.32)' true
}

test_a_raw_map_that_is_not_square_needs_its_size_and_lidar_cells_prove() {
    local value
    for value in $(values hill | sed -n 3,30p); do
        printf '%b' "\\x$(printf %02x "$value")\\x00"
    done >hill.r16
    expect 2 retick-world prove hill.r16 -o w
    has err 'hill.r16: .*--size'
    gzip hill.r16
    expect 0 retick-world prove hill.r16.gz --size 32x28 --cell 0.5 --picture 400 --json -o w
    json '[.width, .height]' '[32,28]'
}

test_an_inverted_map_gets_a_warning_that_names_the_flag() {
    pgm '255 - hill' >upside-down.pgm
    pgm hill >hill.pgm
    expect 0 retick-world prove upside-down.pgm --cell 500 --picture 400 -o wrong
    has err 'looks inverted.*--invert'
    expect 0 retick-world prove upside-down.pgm --cell 500 --picture 400 --invert -o righted
    lacks err inverted
    expect 0 retick-world prove hill.pgm --cell 500 --picture 400 -o upright
    lacks err inverted
    diff -r righted upright
}

# refused COMPLAINT ARGUMENT...
refused() {
    expect 2 retick-world prove "${@:2}" -o w
    has err "$1"
    [[ ! -e w ]]
}

test_a_bad_map_gets_its_cause() {
    pgm 7 >flat.pgm
    pgm 0 >sea.pgm
    pgm hill >hill.pgm
    head -c 900 hill.pgm >cut.pgm
    echo 'P5 100000 100000 255' >huge.pgm
    echo 'P5 8 8 255' "$(printf '%064d' 0)" >rain.pgm
    echo 'a picture' >text.png
    refused 'flat.pgm: the map is flat' flat.pgm
    refused 'sea.pgm: the map is all sea' sea.pgm
    refused 'cut.pgm: the PGM is cut short' cut.pgm
    refused 'huge.pgm: the map is too large' huge.pgm
    refused 'text.png: it is not a map in a known format' text.png
    refused 'absent.png: No such file' absent.png
    refused 'rain.pgm: .*another shape.*8 x 8 cells, not 32 x 32' hill.pgm --rainfall rain.pgm
    refused 'after --resample, the map is too large' hill.pgm --resample 1
    refused '--cell takes a number' hill.pgm --cell 0
    refused 'unknown option' --sea 3
}

test_kneading_adds_buildings_characters_and_quests() {
    local x y
    world
    read -r x y < <(town_centre)
    expect 0 retick-world knead w building "Crow's \"Keep\"" --at "$x,$y" --size 30x20 --kind castle
    expect 0 retick-world at w $((x + 29)) $((y + 19)) --json
    json '[.building.name, .building.kind, .plant, .settlement.kind]' \
        "[\"Crow's \\\"Keep\\\"\",\"castle\",null,\"market town\"]"
    expect 0 retick-world at w $((x + 30)) $((y + 19)) --json
    json .building.name null
    expect 0 retick-world knead w character 'Ælfrun the Red' --settlement 1 --trade smith --age 51
    expect 0 retick-world knead w quest 'The lost bell' --description 'Find it.'
    expect 0 retick-world knead w tag 'Ælfrun the Red' 'The lost bell'
    expect 0 retick-world knead w tag "$(sql 'SELECT min(id) FROM settlers')" 'Another errand'
    expect 0 retick-world knead w --picture 400 --json
    json . '{"buildings":1,"characters":1,"quests":2,"tags":2}'
    cmp -s w/map.png "$SHARED/world/map.png" && fail "the castle is not on the map"
    [[ $(sql 'SELECT age, trade FROM settlers WHERE designed') == '51|smith' ]]
}

test_a_command_that_makes_no_sense_adds_nothing() {
    world
    expect 2 retick-world knead w building Wreck --at 10,10 --size 8
    has err "buildings row 1: 'Wreck' stands in the sea"
    expect 2 retick-world knead w tag 'Nobody At All' 'A quest'
    has err "unknown person.*'Nobody At All'"
    expect 2 retick-world knead w character Ann --settlement 1 --trade wizard
    has err "settlers row [0-9]+: trade is 'wizard'"
    expect 2 retick-world knead w character $'Ann\e[2J' --settlement 1
    has err 'no control characters'
    diff -r w "$SHARED/world"
}

# edit_refused SQL COMPLAINT
edit_refused() {
    world
    sql "$1"
    expect 2 retick-world knead w
    has err "$2"
}

test_a_direct_edit_that_makes_no_sense_is_refused_by_its_row() {
    edit_refused "INSERT INTO buildings VALUES (7, 'Hut', 'house', 5, 5, 4, 4)" 'buildings row 7: .*in the sea'
    edit_refused "INSERT INTO quests VALUES (1, 'Q', ''); INSERT INTO quest_tags VALUES (4, 1, 99999999)" \
        'quest_tags row 4: .*unknown person'
    edit_refused 'UPDATE settlements SET x = 0, y = 0 WHERE id = 3' 'settlements row 3: .*in the sea'
    edit_refused "UPDATE settlements SET population = 'many' WHERE id = 5" "settlements row 5: population is 'many'"
    edit_refused "UPDATE routes SET steps = 'north' WHERE id = 2" 'routes row 2: steps'
    edit_refused 'DROP TABLE households' 'no such table: households'
    edit_refused "UPDATE rasters SET data = x'00' WHERE name = 'flow'" 'strip of flow .* damaged'
}

test_direct_edits_count() {
    local x y
    world
    read -r x y < <(town_centre)
    sql "UPDATE settlements SET name = 'Newname' WHERE kind = 'market town';
         DELETE FROM settlers WHERE id = (SELECT min(id) FROM settlers WHERE spouse_id);
         DELETE FROM routes WHERE 2 IN (from_id, to_id)"
    expect 0 retick-world at w "$x" "$y"
    has out 'settlement +Newname, a market town'
    expect 0 retick-world knead w --picture 400
    jq --argjson cell "$(sql "SELECT '[' || x || ',' || y || ']' FROM settlements WHERE id = 2")" \
        'any(.features[].geometry.coordinates[]; . == $cell)' w/roads.geojson >out
    json . true
}

test_proving_again_never_loses_an_edit() {
    world
    expect 0 retick-world prove "${SMALL[@]}" --generations 2 -o w
    sql "UPDATE settlements SET name = 'Mine' WHERE id = 1"
    expect 2 retick-world prove "${SMALL[@]}" -o w
    has err 'edits in world.sqlite.*--force'
    expect 0 retick-world prove "${SMALL[@]}" --generations 2 --force -o w
    [[ $(sqlite3 w/backup-1/world.sqlite 'SELECT name FROM settlements WHERE id = 1') == Mine ]]
    expect 2 retick-world prove w/biomes.png --force -o w
    has err 'is an input'
}

test_at_draws_the_same_picture_each_time_and_stays_on_the_map() {
    local x y
    world
    read -r x y < <(town_centre)
    expect 0 retick-world at w "$x" "$y" -o first.png --size 120
    expect 0 retick-world at w "$x" "$y" -o second.png --size 120
    cmp first.png second.png
    expect 0 retick-world at w 0 0 --json
    json '[.biome, .altitude, .water.distance]' '["sea",0,0]'
    expect 2 retick-world at w -1 72000
    has err 'off the map, which is 96000 x 72000 m'
    expect 2 retick-world at w 1 1 -o w/biomes.png
    diff -r w "$SHARED/world"
}

test_proving_can_be_recorded_replayed_and_compared() {
    expect 0 retick record -o sim.rtk -- retick-sim settlers --frames 12 --threads 1
    expect 0 retick replay sim.rtk --json -- retick-sim --threads 3
    json '[.result, .frames_compared]' '["identical",12]'
    pgm hill >hill.pgm
    expect 0 retick record -o left.rtk --level dumps -- retick-world prove hill.pgm --generations 3 --picture 400 -o left
    expect 0 retick record -o right.rtk --level dumps -- retick-world prove hill.pgm --generations 3 --picture 400 --wind east -o right
    expect 1 retick diff left.rtk right.rtk --json
    json '[.first.frame, any(.first.changes[]; .table == "cells")]' '[0,true]'
}

test_the_log_of_a_proving_has_its_set_up_and_names_its_map() {
    pgm hill >hill.pgm
    expect 0 retick record -o run.rtk -- retick-world prove hill.pgm --cell 700 --sea-level 3 --seed 5 \
        --wind east --generations 3 --set commerce=30 --picture 400 -o first
    expect 0 retick replay run.rtk --json -- retick-world prove hill.pgm --picture 400 -o again
    json '[.result, .frames_compared]' '["identical",3]'
    RETICK_REPLAY=run.rtk expect 2 retick-world prove -o again
    has err 'recorded with a map; give the same one'
    sed '$s/[0-9]*[[:space:]]*$/77/' hill.pgm >other.pgm
    RETICK_REPLAY=run.rtk expect 2 retick-world prove other.pgm -o again
    has err 'wrong map'
    # Release 1.0 recorded this, with no set-up.
    expect 0 retick replay "$ROOT/tests/sim/world/no-set-up.rtk" -- \
        retick-world prove --size 48x40 --seed 3 --generations 4 --picture 400 -o old
}

test_a_report_agrees_with_the_database() {
    expect 0 retick-world prove --size 64x48 --picture 400 -o isle
    expect 0 retick-world report isle --json
    json .largest "$(sqlite3 isle/world.sqlite 'SELECT max(population) FROM settlements')"
    expect 0 retick-world report isle --at 20,0 --size 20x30 --json
    json .people "$(sqlite3 isle/world.sqlite \
        'SELECT sum(population) FROM settlements WHERE x BETWEEN 20 AND 39 AND y < 30')"
    expect 2 retick-world report isle --at 64,0
}

run_tests
