#!/usr/bin/env bash
# Exit 0 means that everything was compared, and is equal: the ways in which it might not have been.
# shellcheck source=tests/e2e/verdict/game.bash
source "$(dirname "$0")/verdict/game.bash"

# with STATUS SWITCHES COMMAND...: a command whose program is the game with these switches.
with() {
    expect "$1" retick "${@:3}" -- env "GAME=$2" verdict-game
}

# between STATUS LEFT RIGHT COMMAND...: a command with two sides.
between() {
    expect "$1" retick "${@:4}" --left "GAME='$2' verdict-game" --right "GAME='$3' verdict-game"
}

peer() {
    MATCH=m PEER=$(basename "$1" .rtk) recorded "$@"
}

test_a_widened_or_unordered_table_hides_no_difference() {
    RETICK_FULL_HASHES=1 recorded full.rtk
    recorded short.rtk
    with 1 'wide bug=999' replay short.rtk --json
    json '.first | [.frame, (.changes[0] | .key, .field, .left, .right)]' '[30,"2","hp","4242","5241"]'
    with 0 wide verify short.rtk
    with 1 'wide bug=4294967296' replay full.rtk --json
    json '.first.changes[0] | [.field, .right]' '["hp","4294971538"]'
    with 1 'unordered bug=999' verify full.rtk
    with 2 'unordered backwards' verify full.rtk
    between 1 '' 'wide bug=999' bisect short.rtk --no-line --json
    json '[.first.frame, .first.cells, .gaps]' '[30,1,[]]'
    between 0 '' 'unordered backwards' bisect short.rtk
    between 1 'unordered debug=1' 'unordered bug=999' bisect full.rtk --ignore units.id \
        --ignore units.debug --no-line
    with 0 'wide bug=999' verify full.rtk --update
    has out 'units.hp changes type, from i32 to i64'
    has out 'at frame 30: units\[2\]\.hp is 5241, not 4242'
    with 1 wide verify full.rtk
}

test_a_field_that_is_gone_or_renamed_needs_a_flag() {
    RETICK_LEVEL=dumps recorded a.rtk
    RETICK_LEVEL=dumps recorded b.rtk rename bug=999
    expect 2 retick diff a.rtk b.rtk --json
    json '[.result, .complete, .gaps[0].kind]' '["inconclusive",false,"field"]'
    has err 'b.rtk lacks units.hp; if it was renamed, add --rename units.hp=units.health'
    expect 1 retick diff a.rtk b.rtk --rename units.hp=units.health
    expect 1 retick diff b.rtk a.rtk --rename hp=health
    between 1 '' 'rename bug=999' bisect a.rtk --rename hp=health --root-time 0 --json
    json '.first | .write.field == "hp" or (.no_line_reason | test("be watched"))' true
    expect 2 retick diff a.rtk b.rtk --rename shots.hp=health
    expect 2 retick diff a.rtk b.rtk --rename health
    has err 'takes OLD=NEW'
    with 2 drop verify a.rtk
    has out 'add --ignore units.debug'
    with 2 cosmetic verify a.rtk
    with 0 'rename rename-table' verify a.rtk --rename units=actors --rename units.hp=actors.health
    expect 2 retick verify a.rtk --platform x86=verdict-game --platform 'arm=GAME=new-field verdict-game'
    expect 1 retick verify a.rtk --platform 'x86=GAME=bug=9 verdict-game' \
        --platform 'arm=GAME=drop verdict-game'
}

test_fingerprints_never_prove_the_rest_of_a_frame() {
    recorded a.rtk
    recorded b.rtk debug=1
    expect 2 retick diff a.rtk b.rtk --ignore units.debug
    has out 'retick replay LOG -o OUT --full-hashes'
    with 2 debug=1 verify a.rtk --ignore units.debug
    with 0 '' verify a.rtk --ignore units.debug
    with 0 new-field verify a.rtk
}

test_empty_tables_prove_nothing() {
    RETICK_FULL_HASHES=1 recorded a.rtk empty-table
    with 2 'empty-table rename-table bug=999' replay a.rtk --json
    json '[.result, [.gaps[].kind]]' '["inconclusive",["field","no-rows"]]'
    RETICK_FULL_HASHES=1 recorded b.rtk no-rows
    with 2 'no-rows bug=999' verify b.rtk
    with 2 no-rows verify b.rtk --update
    with 2 no-rows hunt b.rtk --only pinned
    has out 'empty in every frame'
}

test_skipped_frames_are_a_difference() {
    recorded a.rtk idle
    recorded b.rtk idle skip=0
    cp a.rtk before.rtk
    expect 1 retick diff a.rtk b.rtk --json
    json '[.first.frame, .first.missing_side, .symptom]' '[1,"right","frame-missing"]'
    with 1 'idle skip=0' replay a.rtk
    has out 'skipped frame 1'
    with 2 'idle from=20' verify a.rtk
    between 1 idle 'idle skip=0' bisect a.rtk
    between 2 'idle skip=0' 'idle skip=0' bisect a.rtk
    GAME=idle expect 1 retick hunt a.rtk --only pinned --vary 'GAME=idle skip=0' -- verdict-game
    with 2 'idle skip=0' verify a.rtk --update
    has out 'did not run frame 1'
    cmp a.rtk before.rtk
}

test_a_sliver_of_a_run_is_no_pass() {
    recorded unconfirmed.rtk confirm=4
    with 2 'confirm=4 bug=999' verify unconfirmed.rtk
    recorded confirmed.rtk confirm=52
    with 0 confirm=52 verify confirmed.rtk
    RETICK_EVERY=7 recorded 7.rtk
    RETICK_EVERY=20 recorded 20.rtk bug=999
    expect 2 retick diff 7.rtk 20.rtk
    has out 'only the first frame'
    recorded cut.rtk die=20
    with 2 bug=999 verify cut.rtk
    has out 'cut short'
    with 0 bug=999 replay cut.rtk
    recorded crashed.rtk crash=20
    with 0 '' verify crashed.rtk
    between 1 '' to=1 bisect 7.rtk --json
    json '[.first.frame, .first.missing_side]' '[1,"right"]'
    between 2 to=9 to=9 bisect 7.rtk
}

test_only_peers_may_start_and_end_apart_unasked() {
    recorded whole.rtk idle
    recorded part.rtk idle from=10 to=50
    expect 2 retick diff whole.rtk part.rtk --json
    json '[.gaps[].remedy | sub(".*, or "; "")]' '["--from 10","--to 49"]'
    expect 2 retick diff whole.rtk part.rtk --from 10
    expect 0 retick diff whole.rtk part.rtk --from 10 --to 49
    expect 0 retick diff whole.rtk part.rtk --overlap
    peer host.rtk idle
    peer guest.rtk idle to=50
    expect 0 retick diff host.rtk guest.rtk
    MATCH=m PEER=host recorded again.rtk idle to=50
    expect 2 retick diff host.rtk again.rtk
}

test_a_text_dump_may_be_sampled_but_not_have_holes() {
    local frame
    for frame in {0..40}; do
        echo "$frame,$((frame * frame))"
    done | sed '1i frame,x' >dense.csv
    awk 'NR == 1 || (NR - 2) % 6 == 0' dense.csv >sampled.csv
    expect 0 retick diff dense.csv sampled.csv
    head -n -1 sampled.csv >short.csv
    expect 2 retick diff dense.csv short.csv
    grep -v '^17,' dense.csv >hole.csv
    expect 1 retick diff dense.csv hole.csv
}

test_triage_compares_every_pair_that_overlaps() {
    mkdir left sampled
    peer left/host.rtk idle to=300
    peer left/b.rtk idle from=150 to=400
    peer left/c.rtk idle from=150 to=400 bug=9 at=350
    peer left/d.rtk idle from=150 to=400
    expect 0 retick triage left --json
    json '[.matches, .desynced, .desyncs[0].frame, [.desyncs[0].odd_peers[].peer]]' '[1,1,350,["c"]]'
    RETICK_EVERY=60 peer sampled/host.rtk to=201
    peer sampled/b.rtk to=200
    peer sampled/c.rtk to=200 bug=9 at=185
    expect 0 retick triage sampled --json
    json '.desyncs[0].frame' 185
}

test_triage_counts_no_crash_and_no_unread_file_as_in_sync() {
    mkdir uploads
    peer uploads/a.rtk
    peer uploads/b.rtk
    echo notes >uploads/README
    expect 0 retick triage uploads
    peer c.rtk bug=9
    expect 0 retick report c.rtk -o uploads/c.zip
    expect 0 retick triage uploads
    has out '^1 of 1 match desynced'
    TMPDIR=no-such-folder expect 2 retick triage uploads
    has err '1 file could not be used'
    rm uploads/c.zip
    peer uploads/c.rtk crash=20
    expect 2 retick triage uploads --json
    json '[.matches, .uncompared[0].reason]' \
        '[0,"c crashed or was killed at frame 20, with no desync seen before that"]'
}

test_an_update_loses_no_input() {
    local -ar renames=(--rename orders=commands --rename amount=damage --rename settings.seed=map_seed)
    local -r new='rename-orders rename-input rename-seed'
    RETICK_FULL_HASHES=1 recorded a.rtk
    cp a.rtk before.rtk
    with 2 rename-seed verify a.rtk --update
    has err 'add --rename settings.seed=settings.map_seed'
    with 2 rename-orders verify a.rtk --update
    has err 'add --rename orders=commands'
    with 2 rename-input verify a.rtk --update --ignore orders.amount
    with 2 narrow-input verify a.rtk --update
    with 2 narrow-input replay a.rtk
    cmp a.rtk before.rtk
    between 1 '' "$new bug=9" bisect a.rtk "${renames[@]}" --no-line --json
    json '[.first.frame, .first.cells]' '[30,1]'
    with 0 "$new" verify a.rtk --update --json "${renames[@]}"
    json '.logs[0].changes | [.[0], .[-1]]' \
        '["the table orders is renamed to commands","no compared value changed in its 60 frames"]'
    expect 0 retick diff before.rtk a.rtk "${renames[@]}"
    with 0 "$new" verify a.rtk --update
    has out '0 updated, 1 up to date'
}

test_a_renamed_input_reaches_a_game_that_starts_from_a_snapshot() {
    RETICK_SNAPSHOT_EVERY=50 RETICK_RECORD=a.rtk faulty --join-at 60
    expect 0 retick replay a.rtk --from 160 --rename kind=sort -- faulty --loads loads
    has loads '^150$'
    expect 0 retick replay a.rtk --rename kind=sort -- faulty
}

test_verify_leaves_no_file_out_in_silence() {
    mkdir corpus team
    recorded corpus/ok.rtk
    recorded team/bad.rtk bug=9
    expect 0 retick report team/bad.rtk -o corpus/player.zip
    cp team/bad.rtk corpus/MATCH.RTK
    cp team/bad.rtk corpus/match.old
    cp team/bad.rtk corpus/.hidden.rtk
    echo notes >corpus/README
    ln -s ../team corpus/team
    ln -s . corpus/loop
    with 1 '' verify corpus --json
    json '[.logs[] | select(.result == "changed") | .log]' \
        '["corpus/MATCH.RTK","corpus/match.old","corpus/player.zip","corpus/team/bad.rtk"]'
    json .skipped '["corpus/.hidden.rtk","corpus/loop","corpus/README"]'
    mkdir other
    cp corpus/{ok.rtk,README} other
    with 0 '' verify other
    has out '^  other/README$'
    ln -s nowhere other/lost
    with 2 '' verify other
}

test_a_hang_or_an_experiment_that_cannot_run_is_no_pass() {
    recorded a.rtk
    expect 1 retick hunt a.rtk --only pinned --vary GAME=hang=10 --timeout 2 --json -- verdict-game
    json '[.experiment, .first.frame]' '["vary",10]'
    expect 1 retick hunt a.rtk --only pinned --vary GAME=die=10 --json -- verdict-game
    json .first.frame 10
    recorded long.rtk to=9000 idle
    GAME='to=9000 idle' expect 2 retick hunt long.rtk --only pinned --repeats 1 --timeout 1.5 \
        --vary 'GAME=to=9000 idle slow=300' -- verdict-game
    has err 'timed out'
    expect 2 retick hunt a.rtk --only save-load -- verdict-game
    has err 'save-load could not run: the program has no save and load'
}

run_tests
