#!/usr/bin/env bash
# From the cell to the line: watchpoints, stacks of traces, and what is said where there are none.
# shellcheck source=tests/support/e2e.bash
source "$(dirname "$0")/../support/e2e.bash"
source "$ROOT/tests/support/watch.bash"

GAME=$BUILD/line/game
WITHOUT_PERF="$BUILD/line/forbid perf"

marked() {
    grep -n "at:$1 " "$ROOT/tests/e2e/line/cases.c" | cut -d: -f1
}

record() {
    expect 0 retick record -o run.rtk -- "$GAME" "$1"
}

# compare CASE [LEFT [RIGHT]]: the case, against itself gone bad.
compare() {
    record "$1"
    expect 1 retick bisect run.rtk --left "${2:-$GAME} $1" --right "${3:-${2:-$GAME}} $1 bad" \
        --source-root "$ROOT" --json
}

# The same, for a test that goes on to look at a write.
bisect() {
    compare "$@"
    needs_watchpoints
}

# at MARK [INDEX]: the stack's innermost call in the cases, or a later one, is at the mark.
at() {
    json "[.first.stack[] | select(.file == \"tests/e2e/line/cases.c\")][${2:-0}].line" \
        "$(marked "$1")"
}

wrote() {
    json '.first.write | [.old, .new, .other] | map(tostring) | join(" ")' "$*"
}

no_line() {
    json '.first.stack // [] | length' 0
    has out "$1"
}

needs_gdb() {
    has_gdb || skip "gdb is not installed, or may not watch"
}

# A PATH on which there is no gdb.
without_gdb() {
    mkdir -p bin
    ln -sf "$BIN/retick" bin/
    # shellcheck disable=SC2317
    retick() { PATH=$PWD/bin bin/retick "$@"; }
}

test_a_write_comes_with_its_values_and_inlined_calls() {
    bisect one_write
    json '[.first.frame, .first.phase, .first.stack_side]' '[5,"act","right"]'
    at warm
    at one_write 1
    json '[.first.stack[0:2][] | .function]' '["warm","one_write"]'
    json '.first.stack[-1].function' main
    wrote 100 111 110
}

test_a_side_that_goes_right_when_watched_is_still_the_one_shown() {
    bisect right_when_watched
    json .first.stack_side right
    at right_when_watched
    has out "did not come back under a watchpoint"
}

test_clang_debug_and_split_dwarf_builds_give_the_same_stack() {
    local build
    for build in "$GAME-clang" "$GAME-debug" "$GAME-split"; do
        bisect one_write "$build"
        at warm
        at one_write 1
    done
}

test_the_first_write_that_differs_is_named_not_the_first_or_the_last() {
    bisect second_write
    at second_of_three
    wrote 103 114 113
}

test_of_cells_that_differ_the_one_that_went_wrong_first_is_shown() {
    bisect cascade
    json '[.first.cells, .first.write.key, .first.write.field]' '[3,"3","tilt"]'
    at root
    bisect born_cascade
    at born_root
    bisect leftover_cascade
    json '.first.write | [.field, .never_initialised]' '["tilt",true]'
}

test_a_new_row_without_a_key_in_it_is_shown_where_it_is_made() {
    STYLE=given-keys bisect one_more
    json .symptom row-missing
    at one_more
}

test_a_line_that_only_copies_the_row_is_not_passed_off_as_the_change() {
    bisect third_address
    has out 'If this line only copies the row'
}

test_clearing_a_second_buffer_is_no_write_to_the_row() {
    bisect second_buffer
    at warm
}

test_a_write_that_one_side_alone_makes_is_named_though_the_values_line_up() {
    bisect extra_write
    json .first.stack_side right
    at extra
    wrote 100 99 null
}

test_a_value_that_only_a_debug_build_stores_is_no_difference() {
    bisect steps "$GAME-debug" "$GAME"
    at last_step
}

test_a_row_is_followed_through_a_swap_remove() {
    bisect write_then_move
    at before_move
    bisect move_then_write
    at after_move
    wrote 100 111 110
    lacks out 'at a new address'
}

test_a_row_is_followed_through_realloc() {
    bisect grow
    at after_realloc
}

test_a_new_row_is_watched_before_it_has_its_key() {
    bisect birth
    at birth
    bisect birth_then_move
    at birth
}

test_what_the_last_user_of_a_slot_wrote_is_no_initialisation() {
    local name
    for name in reuse_at_once reuse_and_update; do
        bisect "$name"
        json .first.write.never_initialised true
        at made
    done
}

test_a_slot_that_keeps_its_id_and_is_only_revived_is_not_initialised() {
    bisect revive
    json '[.first.phase, .first.write.never_initialised]' '["revive",true]'
}

test_debug_information_is_found_through_a_link_unless_it_is_stale() {
    objcopy --only-keep-debug "$GAME" game.debug
    objcopy --strip-debug --add-gnu-debuglink=game.debug "$GAME" game
    bisect second_write ./game
    at second_of_three
    objcopy --only-keep-debug "$GAME-debug" game.debug
    bisect second_write ./game
    json '.first.stack[0].line' null
}

test_writes_of_new_and_of_waiting_threads_are_seen() {
    bisect new_worker
    at worker
    has out 'worker thread'
    STYLE=pool bisect one_write
    at warm
    has out 'worker thread'
}

test_gdb_watches_a_thread_that_blocks_signals() {
    needs_gdb
    bisect masked_worker
    at worker
}

test_a_write_in_the_c_library_leads_to_its_caller() {
    bisect fill
    at memset
    wrote 100 33686018 16843009
}

test_narrow_members_and_strings_show_their_values() {
    bisect narrow
    at narrow
    wrote 0 -6 -5
    bisect text
    at text
    wrote "0x00 'x' 'k'"
}

test_columns_and_games_without_capture_are_watched() {
    local style
    for style in columns no-capture; do
        STYLE=$style bisect second_write
        at second_of_three
    done
}

test_a_phase_that_runs_twice_is_watched_the_time_it_differs() {
    bisect substeps
    at substep
}

test_a_write_before_the_first_frame_is_found() {
    STYLE=set-up bisect second_write
    at second_of_three
}

test_a_write_before_the_recorder_opened_is_not_called_uninitialised() {
    STYLE=before-open bisect one_write
    no_line 'open the recorder earlier'
}

test_copies_and_computed_fields_get_a_reason_and_no_line() {
    local style
    for style in declared-copies stack-copies scratch-copies; do
        STYLE=$style bisect one_write
        json .first.phase act
        no_line 'are copies'
    done
    STYLE=computed bisect one_write
    no_line 'is computed'
}

test_too_many_writes_get_a_reason_and_no_line() {
    bisect flood
    no_line 'more than 16,384 times'
}

test_a_trace_that_differs_comes_before_the_write() {
    compare traced
    at trace
    json '.first | [.stack_side, .stack[0].function]' '["right","traced"]'
}

test_a_write_in_an_earlier_phase_comes_before_the_trace() {
    compare write_then_trace
    if ! can_watch; then
        has out 'The state differed in an earlier phase, but neither side could be watched'
        return
    fi
    at before_trace
}

test_without_debug_information_the_function_is_named_and_no_line() {
    bisect second_write "$GAME-bare"
    json '.first.stack[0] | [.function, .line]' '["second_write",null]'
    has out 'with -g'
    bisect traced "$GAME-bare"
    json '.first.stack[0] | [.file, .line]' "[\"cases.c\",$(marked trace)]"
}

test_source_is_shown_only_from_beneath_the_source_root() {
    bisect one_write
    local -a sides=(--left "$GAME one_write" --right "$GAME one_write bad" --root-time 0)
    expect 1 retick bisect run.rtk "${sides[@]}" --source-root "$ROOT"
    has out 'target->heat \+= amount'
    ln -s "$ROOT/tests" tests
    expect 1 retick bisect run.rtk "${sides[@]}"
    has out "cases.c:$(marked warm)"
    lacks out 'target->heat \+= amount'
}

test_gdb_stands_in_where_perf_is_forbidden() {
    needs_gdb
    bisect move_then_write "$WITHOUT_PERF $GAME"
    at after_move
    wrote 100 111 110
    json '.first.stack[-1].function' main
    bisect cascade "$WITHOUT_PERF $GAME"
    at root
}

test_without_perf_or_ptrace_the_phase_stays_and_the_reason_is_given() {
    record one_write
    ASAN_OPTIONS=detect_leaks=0 expect 1 "$BUILD/line/forbid" perf,ptrace retick bisect run.rtk --left "$GAME one_write" \
        --right "$GAME one_write bad" --json
    json .first.phase act
    no_line 'perf is forbidden.*gdb (failed|is not installed)'
}

test_without_perf_or_gdb_the_phase_stays_and_the_reason_is_given() {
    without_gdb
    compare one_write "$WITHOUT_PERF $GAME"
    json .first.phase act
    no_line 'perf is forbidden.*gdb is not installed'
}

test_one_watched_side_names_a_line_only_if_no_other_could_be_it() {
    has_perf || skip "this machine forbids perf"
    without_gdb
    bisect lone_write "$WITHOUT_PERF $GAME" "$GAME"
    json .first.stack_side right
    at lone_write
    # Both sides run this line alike, and the one that cannot be watched then runs another.
    bisect reset_trap "$GAME" "$WITHOUT_PERF $GAME"
    no_line "changes units.2..heat at cases.c:$(marked warm)"
    bisect second_write "$GAME" "$WITHOUT_PERF $GAME"
    no_line "at cases.c:$(marked first_of_three), cases.c:$(marked second_of_three)"
}

test_gdb_watches_a_game_that_resets_its_trap_handler() {
    needs_gdb
    bisect reset_trap
    at after_reset
    wrote 101 1100 null
}

test_a_packed_member_is_watched_by_perf_and_by_gdb() {
    STYLE=packed bisect packed
    at packed
    needs_gdb
    STYLE=packed bisect packed "$WITHOUT_PERF $GAME"
    at packed
    wrote 12 12.25 null
}

# plugin NAME STATEMENT: a library whose line 2 is the statement.
plugin() {
    printf '%s\n' 'void run(int *heat, int bad) {' "$2" '}' >"$1.c"
    cc -g -shared -fPIC -o "$1.so" "$1.c"
}

test_a_write_by_a_plugin_is_not_charged_to_one_that_was_loaded_at_its_address() {
    plugin first '*heat += 1;'
    plugin second '*heat += 2 + bad;'
    plugin third '*heat += 3;'
    local watcher="$GAME"
    if has_perf; then
        bisect plugins
        json '.first.stack[0] | [.module, .line]' '["second.so",2]'
        wrote 101 104 103
        watcher="$WITHOUT_PERF $GAME"
    fi
    needs_gdb
    bisect plugins "$watcher"
    json '.first.stack[0] | [.module, .line]' '[null,null]'
    at plugin
}

test_an_extra_draw_is_shown_at_its_own_caller_not_at_the_last() {
    local left
    for left in "$GAME" "$GAME-clang"; do
        compare extra_draw "$left" "$GAME"
        at draw
        at extra_draw 1
    done
}

test_an_extra_draw_has_no_caller_if_the_stacks_cannot_be_compared() {
    strip -o stripped "$GAME-bare"
    compare extra_draw ./stripped "$GAME"
    at draw
    json '.first.stack | length' 1
    has out 'the stacks do not tell'
}

test_traces_of_jobs_in_another_order_get_no_line() {
    compare jobs
    no_line 'the same traces in another order'
}

test_a_write_after_thousands_of_phases_is_found() {
    bisect many_phases
    at lone_write
}

test_long_strings_are_quoted_where_they_differ() {
    local -r start=$(printf 'é%.0s' {1..60})
    printf 'frame,id,name\n0,1,a\n1,1,%s\n' "${start}left" >left.csv
    printf 'frame,id,name\n0,1,a\n1,1,%s\n' "${start}right" >right.csv
    expect 1 retick diff left.csv right.csv --json
    json '.evidence | test("is [.]{3}é+left on the left and [.]{3}é+right on the right")' true
}

test_labels_that_differ_only_past_their_limit_still_differ() {
    compare long_label
    json '.first.traces.changes[0] | .left // .right | .label | length' 255
}

test_break_stops_in_gdb_at_the_write_or_the_trace() {
    needs_gdb
    record second_write
    printf '%s\n' 'print units[1].heat' kill quit >commands
    expect 1 retick bisect run.rtk --left "$GAME second_write" --right "$GAME second_write bad" \
        --break <commands
    has out '#0 .*second_write'
    has out '1 = 114$'
    expect 1 retick bisect run.rtk --left "$GAME traced" --right "$GAME traced bad" \
        --break <commands
    has out "#[0-9]+ .* traced .*cases.c:$(marked trace)"
}

test_the_probe_leaves_the_heap_where_it_was() {
    local -r game="$GAME traced"
    record traced
    expect 1 retick bisect run.rtk --left "$game >>heaps" --right "$game bad >>heaps" \
        --ignore traces --json
    needs_watchpoints
    json .first.write.field heat
    $game >>heaps
    (($(wc -l <heaps) >= 5)) || fail "the re-runs did not print"
    [[ $(sort -u heaps | wc -l) == 1 ]] || fail "the heap moved: $(cat heaps)"
}

test_bytes_that_change_and_no_field_covers_are_reported_on_request() {
    record hide
    expect 0 retick hunt run.rtk --only pinned -- "$GAME" hide
    lacks err unwatched
    expect 0 retick hunt run.rtk --only pinned --unwatched -- "$GAME" hide
    has err 'units, 1 byte at offset 16 \(after name\) first changed in frame 5'
    expect 0 retick bisect run.rtk --left "$GAME hide" --right "$GAME hide" --unwatched
    has err 'units, 1 byte at offset 16'
    expect 0 retick hunt run.rtk --only pinned --unwatched -- "$GAME" birth_then_move
    lacks err 'unwatched state'
}

test_a_bad_probe_variable_fails_the_recorder_and_not_the_game() {
    RETICK_RECORD=run.rtk RETICK_SCRIBBLE=300 expect 1 "$GAME" one_write
    has err 'RETICK_SCRIBBLE must be a number from 0 to 255'
    has out '^heap'
    RETICK_RECORD=run.rtk RETICK_PROBE_FRAME=1 RETICK_PROBE_WATCH=zz expect 1 "$GAME" one_write
    has err 'not a watch request'
}

run_tests
