#!/usr/bin/env bash
# No command's output replaces an input, a program or a log that it should not.
# shellcheck source=tests/support/e2e.bash
source "$(dirname "$0")/../support/e2e.bash"
# shellcheck source=tests/e2e/diff/game.bash
source "$ROOT/tests/e2e/diff/game.bash"

# spares FILE REASON ARGUMENT...: retick refuses for that reason, and FILE is as it was.
spares() {
    local -r file=$1 reason=$2
    shift 2
    cp "$file" "$SHARED/before"
    expect 2 retick "$@"
    has err "$reason"
    cmp "$file" "$SHARED/before"
    [[ -z $(find . -name '.retick*' -o -name '*.old-*') ]] || fail "a file is left by: $*"
}

# spared_by_log_writers FILE REASON: by each command that writes a log.
spared_by_log_writers() {
    printf 'frame,id,hp\n0,1,9\n1,1,8\n' >dump.csv
    spares "$1" "$2" record -o "$1" -- "$SHARED/game"
    spares "$1" "$2" replay a.rtk -o "$1" -- "$SHARED/game"
    spares "$1" "$2" minimize a.rtk -o "$1" --left "$SHARED/game" --right "BUG=3 $SHARED/game"
    spares "$1" "$2" repair a.rtk -o "$1"
    spares "$1" "$2" import dump.csv -o "$1"
}

spared_by_text_writers() {
    spares "$1" "$2" export a.rtk -o "$1"
    spares "$1" "$2" verify a.rtk --junit "$1" -- "$SHARED/game"
}

spared_by_all() {
    spared_by_log_writers "$@"
    spared_by_text_writers "$@"
    spares "$1" "$2" report a.rtk -o "$1"
}

test_a_log_is_replaced_only_by_a_log() {
    play a.rtk dumps
    play b.rtk dumps FRAMES=5
    expect 0 retick report b.rtk -o b.zip
    cp b.rtk unnamed
    cut_short unnamed
    for log in b.rtk unnamed; do
        spared_by_text_writers "$log" 'a log with something that is not one'
        spares "$log" 'a log with something that is not one' report a.rtk -o "$log"
    done
    spared_by_text_writers b.zip 'may hold a log'
    spares a.rtk 'a log with' verify --junit ./*.rtk -- "$SHARED/game"
    expect 0 retick report a.rtk -o b.zip
    expect 0 retick repair a.rtk -o b.rtk
    cmp a.rtk b.rtk
}

test_no_output_replaces_a_program() {
    play a.rtk dumps
    cp "$SHARED/game" program
    printf '#!/bin/sh\n' >script
    printf 'MZ\220\0\3\0' >game.exe
    spared_by_all program 'a program'
    spared_by_text_writers script 'a program'
    spared_by_text_writers game.exe 'a program'
    echo 'MZ,frame' >table.csv
    expect 0 retick export a.rtk -o table.csv
}

test_no_output_replaces_a_file_that_the_command_line_names() {
    play a.rtk dumps
    echo "exec $SHARED/game" >'run me'
    spares 'run me' 'the input' verify a.rtk --junit 'run me' -- sh 'run me'
    spares 'run me' 'the input' verify a.rtk --junit 'run me' --platform "a=sh './run me'"
    spares 'run me' 'the input' record -o 'run me' -- "$SHARED/game" '--map=run me'
    spares 'run me' 'the input' report a.rtk -o 'run me' --add './run me'
    mkdir dumps kept
    printf 'frame,id,hp\n0,1,9\n' >dumps/0.csv
    spares dumps/0.csv 'the input' import dumps -o dumps/0.csv
    cp a.rtk kept/left.rtk
    spares kept/left.rtk 'the input' bisect kept/left.rtk --keep kept \
        --left "$SHARED/game" --right "BUG=3 $SHARED/game"
}

test_no_output_replaces_a_log_that_is_being_recorded() {
    play a.rtk dumps
    play live.rtk dumps FRAMES=5
    exec 9<live.rtk
    flock 9 # as a recorder does
    spared_by_all live.rtk 'being recorded'
}

test_a_read_only_file_stays_and_a_private_one_stays_private() {
    play a.rtk dumps
    play b.rtk dumps FRAMES=5
    chmod 400 b.rtk
    spared_by_log_writers b.rtk read-only
    chmod 600 b.rtk
    expect 0 retick repair a.rtk -o b.rtk
    expect 0 retick record -o b.rtk -- "$SHARED/game"
    [[ $(stat -c %a b.rtk) == 600 ]]
    [[ -z $(find . -name '*.old-*') ]]
}

test_a_log_without_frames_never_replaces_one_that_has_some() {
    play a.rtk dumps
    play empty.rtk dumps FRAMES=0
    spares a.rtk 'left as it was' record -o a.rtk -- env FRAMES=0 "$SHARED/game"
    spares a.rtk 'left as it was' record -o a.rtk -- true
    spares a.rtk 'left as it was' record -o a.rtk -- ./missing
    spares a.rtk 'left as it was' repair empty.rtk -o a.rtk
    expect 0 retick record -o empty.rtk -- env FRAMES=0 "$SHARED/game"
}

test_a_run_that_fails_before_its_first_frame_keeps_both_logs() {
    play a.rtk dumps
    spares a.rtk 'a.rtk.failed-1' record -o a.rtk -- sh -c "FRAMES=0 $SHARED/game; exit 3"
    expect 0 retick show a.rtk.failed-1 --setup
}

test_killing_record_loses_neither_the_old_log_nor_the_new() {
    play a.rtk dumps
    cp a.rtk original
    # shellcheck disable=SC2016
    retick record -o a.rtk -- sh -c 'FRAMES=5 "$0"; kill -TERM $PPID; sleep 5' "$SHARED/game" || true
    cmp a.rtk.old-1 original
    expect 0 retick info a.rtk --json
    json .frames 5
}

run_tests
