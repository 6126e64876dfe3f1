#!/usr/bin/env bash
# A game's log survives what games do, and the game survives what happens to its log.
# shellcheck source=tests/support/e2e.bash
source "$(dirname "$0")/../support/e2e.bash"
# shellcheck source=tests/e2e/survival/plugin.bash
source "$ROOT/tests/e2e/survival/plugin.bash"

readonly PROGRAMS=$BUILD/tests/survival
PATH=$PROGRAMS:$PATH
readonly NO_THREADS=2 IGNORE_ENVIRONMENT=1 OVERWRITE=128

logs_are() {
    local -r found=$(find . -name '*.rtk' -printf '%f\n' | LC_ALL=C sort | paste -sd' ')
    [[ $found == "$*" ]] || fail "the logs are: $found"
}

has_seed() {
    retick show "$1" --setup >out || true
    has out "\\b$2\\b"
}

# until_done COMMAND...: runs it until it and all its children have gone.
until_done() {
    "$@" 2>err | cat >out
}

await_line() {
    local -i tries=0
    until grep -qs "$2" "$1"; do
        ((++tries < 3000)) || fail "$1 never had /$2/"
        sleep 0.01
    done
}

test_no_steered_run_opens_the_games_own_log() {
    local -ra game=(survivor open play=100 close open play=3 close run-child)
    survivor open play=100 close
    cp last-match.rtk before
    expect 0 retick replay last-match.rtk -- "${game[@]}"
    expect 0 retick verify last-match.rtk -- "${game[@]}"
    expect 0 retick bisect last-match.rtk --left "${game[*]}" --right "${game[*]}"
    expect 0 retick replay last-match.rtk -- sh -c "${game[*]}; survivor open play=3 close"
    expect 0 retick record -o other.rtk -- "${game[@]}"
    RETICK_REPLAY=last-match.rtk expect 0 survivor open play=100 close open play=3 close report
    has out '^3 checksums'
    expect 2 retick replay last-match.rtk -- survivor "open=$IGNORE_ENVIRONMENT" play=3 close
    cmp before last-match.rtk
    logs_are last-match.rtk other.rtk
}

test_a_restart_keeps_the_last_match_a_crash_and_a_desync() {
    expect 9 survivor open play=11 die=1
    survivor open play=12 desync close
    for frames in 1 2 3 4 5 6 7; do
        survivor open "play=$frames" close
    done
    logs_are last-match.{crash-1,desync-1,previous-{1..5}}.rtk last-match.rtk
    holds last-match.crash-1.rtk 'cut short' 11
    holds last-match.desync-1.rtk complete 12
    holds last-match.previous-1.rtk complete 6
    holds last-match.previous-5.rtk complete 2
    holds last-match.rtk complete 7
}

test_a_path_that_the_user_chose_keeps_only_a_crash() {
    RETICK_RECORD=run.rtk expect 9 survivor open play=1 die=1
    RETICK_RECORD=run.rtk survivor open play=2 close
    chmod 600 run.rtk
    ln -s run.rtk shortcut
    RETICK_RECORD=shortcut survivor open play=3 close
    LOG=run.rtk survivor "open=$OVERWRITE" play=4 close
    logs_are run.crash-1.rtk run.rtk
    holds shortcut complete 4
    [[ $(stat -c %a run.rtk) == 600 ]] || fail "the log is no longer private"
}

test_an_empty_recording_replaces_nothing() {
    survivor open play=50 close
    cp last-match.rtk before
    survivor open close
    survivor "open=$NO_THREADS" seed=1 close
    RETICK_RECORD=last-match.rtk survivor open close
    expect 2 retick record -o last-match.rtk -- survivor open close
    has err 'no frame'
    logs_are last-match.rtk
    expect 9 survivor open die
    expect 9 survivor open die=1
    cmp before last-match.rtk
    survivor open play=1 close
    logs_are last-match.previous-1.rtk last-match.rtk
}

test_a_crash_in_the_setup_leaves_its_seed() {
    for flags in 0 "$NO_THREADS"; do
        expect 9 survivor "open=$flags" seed=41 seed=42 die
        has_seed last-match.rtk 41
        has_seed last-match.rtk 42
        retick repair last-match.rtk -o repaired.rtk >out || true
        has_seed repaired.rtk 42
        rm ./*.rtk
    done
    survivor open play=50 close
    expect 9 survivor open seed=43 die
    has_seed last-match.starting.rtk 43
    expect 9 survivor open seed=44 die=1
    has_seed last-match.rtk 44
    has_seed last-match.setup-1.rtk 43
    holds last-match.previous-1.rtk complete 50
}

test_nothing_replaces_a_log_being_recorded() {
    mkfifo input
    for steps in 'open play=5' 'open' 'open play=5 close-descriptors'; do
        # shellcheck disable=SC2086
        survivor $steps await-input play=5 close <input >said &
        exec 3>input
        await_line said waiting
        expect 3 survivor open play=9 close report
        has err 'another recorder is writing it'
        has out '^9 checksums'
        exec 3>&-
        wait $!
        rm said
    done
    holds last-match.previous-1.rtk complete 5
    holds last-match.rtk complete 10
}

test_a_daemon_takes_its_log_along() {
    local -i round=0
    for parent in 0 1; do
        for flags in 0 "$NO_THREADS"; do
            until_done survivor "open=$flags" seed=42 close-at-exit "daemonise=$parent" \
                close-descriptors "play=$((100 + ++round))"
            lacks err .
            holds last-match.rtk complete $((100 + round))
            has_seed last-match.rtk 42
        done
    done
    logs_are last-match.previous-{1..3}.rtk last-match.rtk
}

test_a_child_that_cannot_have_the_log_is_told_and_keeps_its_checksums() {
    until_done survivor open play=5 daemonise play=95 close report
    has out '^100 checksums, result 3'
    has err 'the program forked'
    until_done survivor open fork-and-wait play=100 close report
    has out '^100 checksums, result 3'
}

test_a_forked_saver_neither_ends_the_log_nor_keeps_its_lock() {
    mkfifo input
    exec 3<>input
    expect 0 survivor open close-at-exit play=1 fork-saver play=1 close open play=3 close <input 3>&-
    expect 9 survivor open play=4 fork-saver die=1 <input 3>&-
    expect 0 survivor open play=5 close
    exec 3>&-
    holds last-match.previous-2.rtk complete 2
    holds last-match.previous-1.rtk complete 3
    holds last-match.crash-1.rtk 'cut short' 4
}

test_closed_descriptors_mix_no_bytes() {
    for flags in 0 "$NO_THREADS"; do
        expect 0 survivor "open=$flags" play=10 close-descriptors play=2990 close save
        holds last-match.rtk complete 3000
        expect 0 retick replay last-match.rtk -- \
            survivor "open=$flags" play=10 close-descriptors play=2990 close save
        [[ $(sort -u save.txt) == save ]] || fail "the save holds: $(head -c 99 save.txt)"
        survivor "open=$flags" play-aloud=100 close <&- >&- 2>&-
        holds last-match.rtk complete 100
        lacks last-match.rtk 'tick [0-9]|tock'
    done
}

test_exit_in_a_signal_handler_leaves_a_whole_log() {
    for round in {1..40}; do
        LOG=$round.rtk expect 0 timeout 60 survivor "open=$((round % 2 * NO_THREADS))" \
            close-at-exit play=1 "quit-after=$((1000 + 37 * round))" play=1000000000
        lacks err .
        "$BUILD/retick" info "$round.rtk" --json >out
        json '[.condition, .checksums == .frames and .frames > 0]' '["complete",true]'
    done
}

test_exit_without_a_close_loses_no_frame() {
    expect 0 survivor open play=100
    holds last-match.rtk 'cut short' 100
}

test_the_process_ends_with_its_last_thread() {
    expect 0 timeout -s KILL 60 survivor open play=10 end-thread
    holds last-match.rtk 'cut short' 10
    expect 0 timeout -s KILL 60 survivor open close-at-exit play=20 end-thread
    holds last-match.rtk complete 20
    expect 0 timeout -s KILL 60 survivor open-on-loader play=100000 close
    holds last-match.rtk complete 100000
}

test_a_pipe_never_holds_up_the_game() {
    mkfifo pipe input
    for flags in 0 "$NO_THREADS"; do
        LOG=pipe expect 3 timeout 60 survivor "open=$flags" play=100 close report
        has out '^100 checksums'
        has err 'pipe: .*nothing reads it'
    done
    LOG=pipe survivor open play=50000 await-input close <input >said &
    exec 3>input
    await_line said waiting
    exec 4<pipe 3>&-
    cat <&4 >late.rtk
    wait $!
    holds late.rtk complete 50000
}

test_a_difference_inside_a_gap_is_found() {
    mkfifo pipe input
    BUG=40 LOG=pipe RETICK_LEVEL=dumps survivor open play-heavy=45 await-input close <input >said &
    exec 3>input
    await_line said waiting
    exec 4<pipe 3>&-
    cat <&4 >gap.rtk
    wait $!
    expect 0 "$BUILD/retick" info gap.rtk --json
    json '[.checksums, .dumps < 40]' '[45,true]'
    expect 1 "$BUILD/retick" replay gap.rtk --json -- survivor open play-heavy=45 close
    json .first.frame 40
}

test_a_run_under_a_tool_waits_for_the_disk_and_drops_nothing() {
    mkfifo pipe
    RETICK_STATUS=status RETICK_RECORD=pipe RETICK_LEVEL=dumps survivor open play-heavy=45 close &
    { sleep 1 && cat; } <pipe >whole.rtk
    wait $!
    expect 0 "$BUILD/retick" info whole.rtk --json
    json .dumps 45
}

test_a_plugin_is_closed_from_its_exit_handler() {
    plugin_is_closed_at_exit "$PROGRAMS/shared.so" host
    plugin_is_closed_at_exit "$PROGRAMS/static.so" host
}

test_a_plugin_is_reloaded() {
    shared_library_records_across_a_reload "$PROGRAMS/shared.so" host
    static_library_keeps_its_frames_across_a_reload "$PROGRAMS/static.so" "$PROGRAMS/rebuilt.so" host
}

run_tests
