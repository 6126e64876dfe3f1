#!/usr/bin/env bash
# Text dumps through diff, triage, import and export.
# shellcheck source=tests/support/e2e.bash
source "$(dirname "$0")/../support/e2e.bash"

# Five frames of two ships; with an argument, ship 9 has that health from frame 3.
ships() {
    local frame
    echo 'Step,ShipID,Health'
    for frame in 1 2 3 4 5; do
        echo "$frame,4,100"
        echo "$frame,9,$((frame < 3 ? 50 : ${1:-50}))"
    done
}

test_diff_names_frame_row_field_and_lines_without_flags() {
    ships >a.csv
    ships 49 >b.csv
    expect 1 retick diff a.csv b.csv --json
    json '[.first.frame, .first.last_equal_frame, .first.cells, .frames_compared]' '[3,2,1,3]'
    json '.first.changes[0] | [.key, .field, .left, .right]' '["9","Health","50","49"]'
    expect 1 retick diff a.csv b.csv
    has out 'lines 7 and 7'
    has out 'frame column Step; key column ShipID'
}

test_a_result_says_record_where_there_is_no_frame_and_explains_how_it_read() {
    printf '09:10:10 <7> hp 3\n09:10:11 <9> hp 2\n' >a.log
    printf '11:00:00 <7> hp 3\n11:00:01 <9> hp 1\n' >b.log
    expect 1 retick diff a.log b.log
    has out 'diverged at record 1 \(line 2\)'
    has out 'frame-pattern'
    expect 1 retick diff a.log b.log --frame-pattern '<(\d+)>' --explain --json
    json '[.unit, .first.frame, .first.changes[0].field]' '["frame",9,"hp"]'
    has out 'line 2 of b.log: wall clock 11:00:01'
    has out 'line 2 of b.log: frame 9, table lines: .*hp=1'
}

test_each_gap_names_the_flag_that_closes_it() {
    printf 'frame,x\n0,1.23457\n# a\n1,2.34568\n' >a.csv
    printf 'frame,x\n0,1.23456789\n# b\n1,2.345678901\n' >b.csv
    expect 2 retick diff a.csv b.csv --json
    has out 'add --precision \.5 '
    has out 'add --ignore comments'
    expect 2 retick diff a.csv b.csv --precision .5
    expect 0 retick diff a.csv b.csv --precision .5 --ignore comments
    lacks err 'matches no'
}

test_gzip_zstd_and_pipes_are_told_by_content() {
    ships >a.csv
    { ships 49 | head -n 4 | gzip; ships 49 | tail -n +5 | gzip; } >packed
    expect 1 retick diff a.csv packed --json
    json .first.frame 3
    expect 0 retick diff - <(ships) <a.csv
    expect 1 retick diff a.csv - <packed
    head -c -12 packed >clipped
    expect 2 retick diff a.csv clipped
    has err 'clipped: its compressed data is cut short'
    # One zstd frame that holds a raw block of 8 bytes.
    printf '\x28\xb5\x2f\xfd\x20\x08\x41\x00\x00t,x\n1,2\n' >small.zst
    expect 0 retick import small.zst -o small.rtk --json
    json '[.frames, .rows]' '[1,1]'
}

test_a_long_zstd_window_and_a_padded_gzip_are_read() {
    ships >a.csv
    ships 49 | zstd -q --long=30 >long
    { ships 49 | gzip && head -c 1000 /dev/zero; } >padded
    expect 1 retick diff a.csv long --json
    json .first.frame 3
    expect 0 retick diff padded long
}

test_an_export_keeps_integers_beyond_a_double_through_jq() {
    printf 'frame,state,small\n9007199254740993,-9007199254740993,9007199254740992\n' >a.csv
    expect 0 retick import a.csv -o a.rtk
    expect 0 retick export a.rtk --format jsonl -o a.jsonl
    jq -c . a.jsonl >through.jsonl
    has through.jsonl '"frame":"9007199254740993","state":"-9007199254740993","small":9007199254740992'
    expect 0 retick import through.jsonl -o b.rtk
    expect 0 retick export b.rtk --format jsonl -o b.jsonl
    cmp a.jsonl b.jsonl
}

test_a_folder_has_a_frame_a_file_in_the_order_of_their_numbers() {
    local frame
    mkdir a b
    for frame in 8 9 10 11; do
        printf 'id,x\n1,%d\n2,5\n' "$frame" >"a/p1_state$frame.csv"
        printf 'id,x\n2,%d\n1,%d\n' $((frame < 10 ? 5 : 6)) "$frame" >"b/p2_state$frame.csv"
    done
    expect 1 retick diff a b --json
    json '[.first.frame, .first.changes[0].key, .frames_compared]' '[10,"2",3]'
    has out 'frame 10 is the file p2_state10.csv'
    cp b/p2_state8.csv a/p1_state08.csv
    expect 2 retick diff a b
    has err 'would be the same frame'
}

test_triage_finds_the_odd_dump_out() {
    mkdir -p fleet/match
    ships >fleet/match/ann.csv
    ships >fleet/match/bob.csv
    ships 49 >fleet/match/cy.csv
    expect 0 retick triage fleet
    has out 'Health'
    has out 'cy\.csv'
}

test_an_imported_log_compares_with_text_and_with_its_export() {
    ships >a.csv
    ships 49 >b.csv
    expect 0 retick import a.csv -o a.rtk --json
    json '[.frames, .rows, .tables[0].key[0]]' '[5,10,"ShipID"]'
    expect 1 retick diff a.rtk b.csv --json
    json .first.frame 3
    expect 0 retick export a.rtk --format jsonl -o a.jsonl
    expect 0 retick diff a.rtk a.jsonl
    expect 0 retick export a.rtk --format csv --from 2 --to 3
    has out '^frame,ShipID,Health,_line,_retick$'
    has out '^3,9,50,7,$'
    lacks out '^[14],'
}

test_import_never_overwrites_its_input_or_leaves_half_a_log() {
    ships >a.csv
    expect 2 retick import a.csv -o a.csv
    cmp a.csv <(ships)
    printf 'frame,id,x\n1,1,1\n2,1,"2\n3,1,3\n' >open.csv
    expect 2 retick import open.csv -o open.rtk
    has err 'open.csv: line 3 is not valid CSV'
    [[ ! -e open.rtk ]] || fail 'half a log was left'
}

test_exported_inputs_replay_and_so_does_an_edit() {
    command -v retick-sim >/dev/null || skip 'no retick-sim'
    expect 0 retick record -o run.rtk -- retick-sim boids --frames 60 --count 20
    expect 0 retick export run.rtk --inputs -o inputs.jsonl
    expect 0 retick import inputs.jsonl -o same.rtk
    expect 0 retick replay same.rtk -o again.rtk --level checksums -- retick-sim boids
    expect 0 retick diff run.rtk again.rtk --json
    json .frames_compared 60
    sed '$d' inputs.jsonl >fewer.jsonl
    expect 0 retick import fewer.jsonl -o fewer.rtk
    expect 0 retick replay fewer.rtk -o changed.rtk --level checksums -- retick-sim boids
    expect 1 retick diff run.rtk changed.rtk --json
    json .symptom inputs-differ
}

test_a_table_printed_from_a_log_equals_it_once_the_others_are_ignored() {
    local -a others
    command -v retick-sim >/dev/null || skip 'no retick-sim'
    expect 0 retick record -o run.rtk --level dumps -- retick-sim boids --frames 5 --count 4
    expect 0 retick export run.rtk --table fish -o fish.csv
    expect 2 retick diff run.rtk fish.csv --json
    mapfile -t others < <(jq -r '.not_compared[] | select(.reason == "left only") | "--ignore", .table' out)
    expect 0 retick diff run.rtk fish.csv "${others[@]}"
    sed 's/,_retick$//; s/,"{.*//; s/,$//' fish.csv >plain.csv
    expect 0 retick diff run.rtk plain.csv --json "${others[@]}"
    json .frames_compared 5
    sed -E '$s/[0-9]$/&9/' plain.csv >changed.csv
    expect 1 retick diff changed.csv run.rtk --json
    json '[.first.frame, .first.cells, .first.changes[0].table]' '[4,1,"fish"]'
}

run_tests
