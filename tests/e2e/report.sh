#!/usr/bin/env bash
# What happens to players' logs: repair, report and triage.
# shellcheck source=tests/support/e2e.bash
source "$(dirname "$0")/../support/e2e.bash"
# shellcheck source=tests/e2e/diff/game.bash
source "$ROOT/tests/e2e/diff/game.bash"

test_repair_writes_a_whole_log_and_says_what_was_lost() {
    play whole.rtk checksums
    cp whole.rtk cut.rtk
    cp whole.rtk damaged.rtk
    cut_short cut.rtk
    damage damaged.rtk
    expect 0 retick repair cut.rtk -o a.rtk
    has out 'Lost: .*cut short'
    expect 0 retick info a.rtk --json
    json '[.complete, .repaired]' '[true,true]'
    expect 0 retick repair damaged.rtk -o b.rtk --json
    json '[.was_whole, .gap_count]' '[false,1]'
    expect 2 retick diff whole.rtk b.rtk
    expect 0 retick diff whole.rtk b.rtk --overlap --json
    json '[.complete, .frames_compared < 30]' '[false,true]'
    expect 0 retick repair whole.rtk -o c.rtk
    has out 'nothing was lost'
}

test_no_output_overwrites_an_input_or_is_left_half_written() {
    play a.rtk dumps UNITS=200
    cp a.rtk original
    ln -s a.rtk link.rtk
    echo 'not a log, but long enough to be taken for one' >junk.rtk
    expect 2 retick repair a.rtk -o link.rtk
    has err 'would overwrite'
    expect 2 retick report a.rtk -o junk.rtk --add junk.rtk
    expect 2 retick repair junk.rtk -o original
    expect 2 retick repair a.rtk -o missing/b.rtk
    has err 'missing/b.rtk'
    expect 2 bash -c 'ulimit -f 4; retick report a.rtk -o original'
    expect 2 bash -c 'ulimit -f 4; retick repair a.rtk -o original'
    cmp a.rtk original
    [[ -z $(find . -name '.retick*') ]] || fail 'a partial file is left'
}

test_every_command_reads_a_report() {
    play a.rtk dumps NOTICE=12
    play b.rtk dumps BUG=12
    mkdir one two temporary
    echo first >one/settings.ini
    echo second >two/settings.ini
    export TMPDIR=$PWD/temporary
    expect 0 retick report "$PWD/a.rtk" -o a.zip --add "$PWD/one/settings.ini" --add two/settings.ini
    has out 'Desync \| seen at frame 12'
    has out 'Floating-point mode'
    has out 'files/2-settings.ini'
    unzip -p a.zip summary.md | cmp - out
    unzip -p a.zip log.rtk | cmp - a.rtk
    { unzip -Z1 a.zip && unzip -p a.zip; } >everything
    lacks everything "$PWD"
    expect 0 retick info a.zip
    expect 0 retick show a.zip --frame 2
    expect 0 retick repair a.zip -o c.rtk
    expect 1 retick diff a.zip b.rtk
    has out 'Left +a.zip'
    expect 0 retick replay a.zip -- "$SHARED/game"
    rmdir temporary
}

# Fails if any chunk of the zip's log, once decompressed, or its summary, has this text.
zip_lacks() {
    local -i at=16 size
    unzip -p "$1" log.rtk >packed
    unzip -p "$1" summary.md >plain
    while [[ $(tail -c +$((at + 1)) packed | head -c 2 | tr -d '\0') == rk ]]; do
        size=$(od -An -tu4 -j $((at + 12)) -N4 packed)
        tail -c +$((at + 57)) packed | head -c "$size" | zstd -dcf >>plain
        at+=$((56 + size))
    done
    has plain linux # of the header, so the chunks were read
    lacks plain "$2"
}

test_a_report_of_a_log_that_bisect_or_verify_kept_holds_no_path() {
    play a.rtk checksums
    mkdir 'jo private'
    cp "$SHARED/game" 'jo private'
    local -r game="'$PWD/jo private/game'"
    expect 1 retick bisect a.rtk --left "$game" --right "BUG=12 $game" --keep kept
    expect 1 retick verify a.rtk --platform a="$game" --platform b="BUG=12 $game"
    for log in kept/right.rtk retick-failures/*/*.rtk; do
        expect 0 retick report "$log" -o a.zip
        zip_lacks a.zip private
    done
    for side in left right; do
        expect 0 retick report kept/$side.rtk -o $side.zip
    done
    expect 1 retick diff left.zip right.zip
    has out 'units\[2\].mood +calm +angry'
}

test_a_report_takes_the_folders_out_of_names_and_messages() {
    mkdir 'jo private'
    play 'jo private/a.rtk' checksums NAME=/home/private/game 'MATCH=on C:\jo private\a.map' PEER=a/b
    expect 0 retick report 'jo private/a.rtk' -o a.zip
    zip_lacks a.zip private
    expect 0 retick info a.zip --json
    json '[.program, .match, .peer, .frames]' '["game","on a.map","a/b",30]'
    expect 0 retick replay a.zip -- env NAME=/home/private/game "$SHARED/game"
    expect 0 retick export a.zip --inputs -o whole.jsonl
    for folder in '/home/jo private' 'jo private'; do
        sed "1s|\"platform\"|\"ending\":3,\"failure\":1,\"failure_message\":\"$folder/b.rtk: full\",&|" \
            whole.jsonl >failed.jsonl
        expect 0 retick import failed.jsonl -o failed.rtk
        expect 2 retick info failed.rtk
        has err 'failed: .*jo private/b.rtk'
        expect 0 retick report failed.rtk -o a.zip
        expect 2 retick info a.zip
        has err 'failed: b.rtk: full'
    done
}

test_the_summary_names_the_fields_that_hold_text_or_a_path() {
    play numbers.rtk checksums
    expect 0 retick report numbers.rtk -o a.zip
    lacks out 'typed|Paths'
    play names.rtk dumps UNITS=100 FRAMES=600
    expect 0 retick report names.rtk -o a.zip
    has out 'what the player typed.*: units.name \|'
    lacks out Paths
    play path.rtk dumps NAME=/home/jo/game
    expect 0 retick report path.rtk -o a.zip
    has out 'Paths .* in units.name \|'
    play chat.rtk inputs CHAT=hello
    expect 0 retick report chat.rtk -o a.zip
    has out 'what the player typed.*: chat.line \|'
}

test_a_report_drops_dumps_then_checksums_but_never_inputs() {
    play a.rtk dumps UNITS=100 FRAMES=600
    expect 0 retick report a.rtk -o a.zip --max-size 0.15 --json
    json '[.dropped, .bytes < 150000]' '[["dumps"],true]'
    has err 'dropped.*dumps'
    expect 0 retick diff a.rtk a.zip
    expect 0 retick report a.rtk -o a.zip --max-size 0.02
    has out 'Dropped to fit \| dumps, checksums'
    expect 0 retick info a.zip --json
    json '[.level, .frames, .inputs]' '["inputs",600,200]'
    expect 2 retick report a.rtk -o b.zip --max-size 0.0005
    [[ ! -e b.zip ]]
}

test_a_bad_zip_is_trouble_with_the_cause() {
    play a.rtk dumps UNITS=50
    expect 0 retick report a.rtk -o a.zip
    cp a.zip cut.zip
    cp a.zip damaged.zip
    cut_short cut.zip
    damage damaged.zip
    LC_ALL=C sed 's/log\.rtk/log.txt/g' a.zip >other.zip
    expect 2 retick info cut.zip
    has err 'cut.zip: .*cut short'
    expect 2 retick info damaged.zip
    has err 'damaged.zip: .*damaged'
    expect 2 retick info other.zip
    has err 'holds no log'
}

test_an_interrupt_leaves_no_temporary_file() {
    play a.rtk dumps UNITS=9000 FRAMES=1
    expect 0 retick report a.rtk -o a.zip
    mkdir temporary
    mkfifo pipe
    TMPDIR=$PWD/temporary retick show a.zip --frame 0 >pipe &
    local -r shower=$!
    local status=0
    exec 3<pipe
    read -r <&3 # it has unpacked the log, and will block on the full pipe
    [[ -n $(find temporary -type f) ]]
    kill -INT "$shower"
    wait "$shower" || status=$?
    ((status == 130)) || fail "exit $status"
    rmdir temporary
}

test_triage_reports_as_text_json_and_csv() {
    mkdir -p fleet/late
    local match peer
    for match in 1 2 3 '=4'; do
        for peer in a b c; do
            play "fleet/$match$peer.rtk" checksums MATCH="$match" PEER=$peer \
                BUG="$([[ $match$peer == 2a ]] && echo 7 || echo -1)"
        done
    done
    expect 0 retick report fleet/3c.rtk -o fleet/late/3c.zip
    echo 'uploads go here' >fleet/README
    damage fleet/1c.rtk
    expect 2 retick triage fleet
    has out '^1 of 3 matches desynced: 33.3% \(95% interval 6.1% to 79.2%\)'
    has out '^  1: the log of c is of no use'
    has out 'match 2, frame 7; odd peer a'
    has err 'skipped fleet/late/3c.zip: a duplicate of fleet/3c.rtk'
    has err 'skipped fleet/1c.rtk: .*damaged'
    has err 'skipped fleet/README'
    expect 2 retick triage fleet --json
    json '[.logs, .matches, .desynced, .rate, .fields[0].field, .desyncs[0].odd_peers[0].peer]' \
        '[11,3,1,0.3333333333333333,"units.mood","a"]'
    expect 2 retick triage fleet --csv
    has out "^'=4,game,3,identical,30,"
    [[ $(sqlite3 :memory: '.import --csv out m' \
        "select count(*), max(odd_peers), max(frame) from m") == '4|a|7' ]]
    expect 2 retick triage fleet --ignore 'units.*m*' --ignore units.depth --ignore units.heat --json
    json '[.desynced, .unproven]' '[0,1]'
    expect 2 retick triage fleet/1a.rtk fleet/2a.rtk
    has err 'nothing to compare'
}

test_triage_takes_a_folder_of_text_dumps_for_a_match() {
    mkdir -p dumps/good dumps/bad
    local peer
    for peer in good/a good/b bad/a bad/b bad/c; do
        printf 'frame,id,hp\n0,1,9\n0,2,9\n1,1,9\n1,2,8\n' >"dumps/$peer.csv"
    done
    sed -i 's/,8$/,7/' dumps/bad/b.csv
    expect 0 retick triage dumps --json
    json '[.matches, .desynced, .desyncs[0].frame, .desyncs[0].odd_peers[0].peer]' '[2,1,1,"b.csv"]'
}

run_tests
