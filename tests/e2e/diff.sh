#!/usr/bin/env bash
# diff, info and show, and what all commands share.
# shellcheck source=tests/support/e2e.bash
source "$(dirname "$0")/../support/e2e.bash"
# shellcheck source=tests/e2e/diff/game.bash
source "$ROOT/tests/e2e/diff/game.bash"

test_gcc_O0_and_clang_O3_with_different_padding_are_identical() {
    build_game optimised clang -O3
    play a.rtk dumps GARBAGE=17
    RETICK_RECORD=b.rtk RETICK_LEVEL=dumps GARBAGE=238 ./optimised
    expect 0 retick diff a.rtk b.rtk --json
    json '[.result, .frames_compared, .complete, .first, .symptom]' '["identical",30,true,null,null]'
}

test_diff_shows_each_value_in_its_own_type() {
    play a.rtk dumps
    play b.rtk dumps BUG=12
    expect 1 retick diff a.rtk b.rtk
    has out 'diverged at frame 12 \(last equal frame: 11\)'
    has out 'units\[2\].mood +calm +angry'
    has out 'units\[2\].name +"game" +"Xame"'
    has out 'units\[2\].depth +6.5 \(raw 425984\) +6.50001\.\.\. \(raw 425985\)'
    has out 'units\[2\].heat +0.30000001 +0.29999998 +1 ULP'
    has out '^Spread +1 row differs in frame 13'
    expect 1 retick diff a.rtk b.rtk --json
    json '[.frames_compared, .first.frame, .first.last_equal_frame, .first.cells]' '[13,12,11,4]'
    json '.first.changes[3] | [.table, .key, .field, .left, .right, .ulps]' \
        '["units","2","heat","0.30000001","0.29999998",1]'
    json '[.first.phase, .first.stack_side, .first.stack, .cause]' '[null,null,null,null]'
    expect 1 retick diff a.rtk b.rtk --markdown
    has out '^\| units\\\[2\\\].mood \| calm \| angry \|'
}

test_diff_takes_patterns_a_range_and_a_tolerance() {
    play a.rtk dumps
    play b.rtk dumps BUG=12
    expect 1 retick diff a.rtk b.rtk --ignore 'units.*m*' --ignore=units.depth --json
    json '[.symptom, .first.cells]' '["float-drift",1]'
    expect 0 retick diff a.rtk b.rtk --ignore 'units.*m*' --ignore units.depth --tolerance 1e-6
    has out 'not compared: units.mood \(ignored\)'
    expect 0 retick diff a.rtk b.rtk --from 2 --to 11 --ignore units.typo
    has out '10 frames compared'
    has err 'units.typo matches no'
}

test_sampled_checksums_give_a_range_and_the_command_that_narrows_it() {
    play 'a b.rtk' checksums RETICK_EVERY=10
    play b.rtk checksums RETICK_EVERY=10 BUG=12
    expect 1 retick diff 'a b.rtk' b.rtk
    has out 'between frames 11 and 20'
    has out 'units.heat'
    has out "retick bisect 'a b.rtk' --left"
}

test_bad_files_are_trouble_with_the_cause() {
    play good.rtk dumps
    play other.rtk dumps NAME=chess
    cp good.rtk damaged.rtk
    damage damaged.rtk
    : >empty.rtk
    echo 'some words that are long enough for a header' >foreign.rtk
    mkdir folder.rtk
    local pair
    for pair in missing:'No such file' empty:empty foreign:'not a retick log' damaged:damaged \
        folder:folder; do
        expect 2 retick diff good.rtk "${pair%%:*}.rtk"
        has err "${pair%%:*}.rtk.*${pair#*:}"
        lacks out identical
        expect 2 retick info "${pair%%:*}.rtk"
    done
    expect 2 retick diff good.rtk other.rtk
    has err "different programs.*'game'.*'chess'"
}

test_a_log_that_was_cut_short_is_compared_as_far_as_it_goes() {
    play a.rtk dumps
    play b.rtk dumps BUG=3
    cp a.rtk cut.rtk
    cut_short cut.rtk
    expect 2 retick diff a.rtk cut.rtk
    expect 0 retick diff a.rtk cut.rtk --overlap --json
    json '[.complete, .frames_compared > 3, .frames_compared < 30]' '[false,true,true]'
    has err 'cut.rtk was cut short'
    expect 1 retick diff b.rtk cut.rtk
    expect 0 retick info cut.rtk --json
    json '[.complete, .condition]' '[false,"cut short"]'
}

test_info_counts_frames_and_inputs() {
    play a.rtk checksums RETICK_EVERY=4 NOTICE=8
    expect 0 retick info a.rtk --json
    json '[.frames, .inputs, .setup_rows, .level, .complete, .checksums, .desync_frame]' \
        '[30,10,1,"checksums",true,8,8]'
    expect 0 retick info a.rtk
    has out 'id:u64\(key\) mood:enum'
    has out 'Desync +seen in play at frame 8'
}

test_show_aligns_wide_and_combining_characters() {
    printf 'frame,id,name,hp\n0,1,弓箭手,10\n0,2,archer,20\n0,3,e\xcc\x81lite,30\n' >units.csv
    expect 0 retick import units.csv -o units.rtk
    expect 0 retick show units.rtk --frame 0
    has out '弓箭手  10'
    has out 'archer  20'
    has out 'lite   30'
}

test_show_gives_integers_that_a_double_would_round_as_strings() {
    printf 'frame,id,seed\n0,1,9007199254740993\n0,2,-9007199254740993\n0,3,9007199254740992\n' >seeds.csv
    expect 0 retick import seeds.csv -o seeds.rtk
    expect 0 retick show seeds.rtk --frame 0 --json
    json '[.tables[][].seed]' '["9007199254740993","-9007199254740993",9007199254740992]'
}

test_show_filters_by_table_key_and_field() {
    play a.rtk dumps
    expect 0 retick show a.rtk --frame 3
    has out '^orders: 1 input row'
    has out '^  2 +calm +game +2 +6 +6 +6 +0.30000001'
    has out 'draw = [0-9]+ +game.c:[0-9]+'
    expect 0 retick show a.rtk --frame 3 --table units --key 2 --field ammo --json
    json '[.tables, .inputs]' '[{"units":[{"id":2,"ammo[0]":6,"ammo[1]":6,"ammo[2]":6}]},{}]'
    expect 0 retick show a.rtk --frame 3 --json
    json '[.tables.units[2].id, .inputs.orders, .traces[0].label]' \
        '["18446744073709551615",[{"kind":9,"target":3}],"draw"]'
    expect 0 retick show a.rtk --frame 3 --field units.heat --notation hex
    has out '^  1 +0x3e99999a$'
    expect 0 retick show a.rtk --setup
    has out '^  0 +9 +0$'
    expect 2 retick show a.rtk --frame 30
    has err 'no frame 30.*0 to 29'
    expect 2 retick show a.rtk --frame 3 --table ships
    expect 2 retick show a.rtk --frame 3 --key 99
    play b.rtk checksums
    expect 0 retick show b.rtk --frame 3
    has out 'units: 3 rows'
    has out 'no dump'
}

test_a_logs_text_stays_text() {
    local -r name=$'g\e[2J\n\xff\x7f<b>|'
    play a.rtk dumps NAME="$name"
    play b.rtk dumps NAME="$name" BUG=1
    local command status
    for command in 'info a.rtk' 'show a.rtk --frame 1' 'diff a.rtk b.rtk' 'report a.rtk -o a.zip'; do
        status=0
        [[ $command == diff* ]] && status=1
        # shellcheck disable=SC2086
        expect $status retick $command
        has out 'g\\x1b'
        LC_ALL=C lacks out $'[\e\x7f\xff]'
        # shellcheck disable=SC2086
        expect $status retick $command --json
        json type object
        LC_ALL=C lacks out $'[\e\x7f\xff]'
    done
    expect 1 retick diff a.rtk b.rtk --markdown
    lacks out '<b>'
}

test_colour_appears_only_on_a_terminal_that_allows_it() {
    command -v script >/dev/null || skip 'script is not installed'
    play a.rtk dumps
    TERM=xterm NO_COLOR='' script -qec 'retick diff a.rtk a.rtk' /dev/null >out </dev/null
    has out $'\e\\[32m'
    TERM=xterm NO_COLOR=1 script -qec 'retick diff a.rtk a.rtk' /dev/null >out </dev/null
    lacks out $'\e\\[3'
}

test_a_failed_write_is_trouble() {
    play a.rtk dumps
    expect 2 bash -c 'retick diff a.rtk a.rtk >/dev/full'
    has err 'cannot write the output'
}

test_a_mistake_gets_a_suggestion() {
    expect 2 retick dfif a b
    has err "did you mean 'diff'"
    expect 2 retick diff a b --ignroe x
    has err 'did you mean --ignore'
    expect 2 retick diff a
    has err 'Usage: retick diff A B'
    expect 2 retick diff a b c
    expect 2 retick diff a b --from ten
    has err "whole number, not 'ten'"
    expect 2 retick diff a b --tolerance -1
    expect 2 retick diff a b --to
    has err 'needs a value'
    expect 2 retick show a --notation octal
    expect 2 retick repair a
    has err 'needs --output'
    expect 2 retick
}

test_each_command_has_help_with_an_example() {
    expect 0 retick --help
    local -a commands
    mapfile -t commands < <(sed -n '/^Commands/,/^$/s/^  \([a-z]\+\) .*/\1/p' out)
    ((${#commands[@]} >= 8)) || fail "only ${#commands[@]} commands are listed"
    local command
    for command in "${commands[@]}"; do
        expect 0 retick "$command" --help
        sed -n '/^Example/,$p' out >example
        has example "retick $command"
    done
    expect 0 retick help --man
    has out '^\\&retick diff A B'
}

test_the_reference_is_up_to_date() {
    expect 0 retick help --markdown
    diff "$ROOT/docs/commands.md" out || fail "run 'make reference'"
}

test_bash_completes_commands_options_and_choices() {
    # shellcheck disable=SC1090
    source <(retick completion bash)
    completes() {
        COMP_WORDS=(retick "${@:2}")
        COMP_CWORD=$(($# - 1))
        _retick || true
        [[ ${COMPREPLY[*]} == "$1" ]] || fail "completed to '${COMPREPLY[*]}', not '$1'"
    }
    completes triage tri
    completes --ignore diff --ig
    completes hex show --notation h
    expect 0 retick completion zsh
    has out "'--notation\[.*\(decimal hex bits\)'"
    expect 0 retick completion fish
    has out 'subcommand_from report. -l output -s o'
}

run_tests
