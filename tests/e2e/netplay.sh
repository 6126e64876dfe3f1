#!/usr/bin/env bash
# examples/netplay: two processes with rollback catch a desync live.
# shellcheck source=tests/support/e2e.bash
source "$(dirname "$0")/../support/e2e.bash"

test_both_peers_catch_the_desync_and_their_logs_name_the_field() {
    expect 1 "$BIN/examples/netplay"
    has out "player 0: frame [0-9]+ differs from player 1's"
    has out "player 1: frame [0-9]+ differs from player 0's"
    has out 'frames, [1-9][0-9]* rollbacks'
    local -r frame=$(sed -n 's/^player 0: frame \([0-9]*\) .*/\1/p' out)
    expect 1 retick diff player0.rtk player1.rtk --json
    json .first.frame "$frame"
    json '.first.changes[0] | [.table, .field, ([.left, .right] | sort)]' '["ships","score",["5","6"]]'
}

test_a_peers_log_replays_and_bisects_to_the_line() {
    local -r netplay=$BUILD/examples/netplay
    expect 1 "$netplay"
    expect 0 retick replay player1.rtk -- "$netplay" --as 1
    expect 1 retick bisect player0.rtk --left "$netplay --as 0" --right "$netplay --as 1" --json
    json .first.phase collect
}

test_without_the_bug_rollbacks_raise_no_alarm() {
    expect 0 "$BIN/examples/netplay" --fixed
    has out 'frames, [1-9][0-9]* rollbacks'
    expect 0 retick diff player0.rtk player1.rtk --json
    json .frames_compared 1200
}

run_tests
