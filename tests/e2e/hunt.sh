#!/usr/bin/env bash
# retick hunt: its table, and what it says of runs that fail, hang or never agree.
# shellcheck source=tests/support/e2e.bash
source "$(dirname "$0")/../support/e2e.bash"
source "$ROOT/tests/support/watch.bash"

PROGRAMS=$BUILD/desyncs

record() {
    expect 0 retick record -o run.rtk -- "$PROGRAMS/$1"
}

# A launcher that runs some shell code and then the program.
launcher() {
    printf '#!/bin/sh\n%s\n' "$1" >launch
    chmod +x launch
}

result_of() {
    json ".experiments[] | select(.name == \"$1\") | .result" "$2"
}

test_the_table_has_a_row_an_experiment_and_then_the_line() {
    record save_gap
    expect 1 retick hunt run.rtk --source-root "$ROOT" -- "$PROGRAMS/save_gap"
    has out '^pinned +nothing +identical$'
    has out '^save-load .* diverged +save-load: frame 12, wizards\.'
    has out '^rejoin .* diverged +save-load: .*joined at frame'
    has out '^rollback .* diverged +save-load: .*the same fault as save-load'
    if can_watch; then
        has out '^save-load .*, wizards.cooldown, save_gap.c:[0-9]+$'
        has out 'mana = mana'
        has out 'in retick_begin$'
        lacks out 'in (load_game|begin_frame)'
    else
        has out '^No line +neither side could be watched'
    fi
}

test_an_experiment_that_cannot_run_is_skipped_not_passed() {
    record sort_ties
    expect 2 retick hunt run.rtk --only rollback --only heap -- "$PROGRAMS/sort_ties"
    has out '^rollback .* skipped +the program has no save and load callbacks$'
    has out '^Gap +the experiment rollback could not run'
}

test_a_program_that_loses_the_library_skips_the_clock() {
    record wall_clock
    launcher "unset LD_PRELOAD; exec $PROGRAMS/wall_clock"
    expect 2 retick hunt run.rtk --only clock-years --json -- ./launch
    result_of clock-years skipped
}

test_runs_that_differ_with_nothing_varied_are_unstable() {
    record private_generator
    launcher "printf x >>count; exec $PROGRAMS/private_generator \$(cat count)"
    expect 1 retick hunt run.rtk --only heap --json -- ./launch
    json '[.cause, .experiment, .first.frame]' '["unstable","pinned",21]'
    result_of heap skipped
}

test_a_hit_that_does_not_come_again_is_not_given_the_experiments_cause() {
    record sort_ties
    launcher "case \$GLIBC_TUNABLES in *perturb=255*) ;; *) mkdir once && sort=selection ;; esac
              exec $PROGRAMS/sort_ties \$sort"
    expect 1 retick hunt run.rtk --only heap --json -- ./launch
    result_of heap unconfirmed
    json .cause unstable
}

test_addresses_stay_put_from_the_first_run_to_the_watchpoint() {
    local -ar game=("$BUILD/line/game" addresses)
    expect 0 retick record -o run.rtk -- "${game[@]}"
    expect 1 retick hunt run.rtk --only locale --vary BAD=1 --json -- "${game[@]}"
    if ! can_fix_addresses; then
        json '[.experiment, .cause]' '["pinned","unstable"]'
        return
    fi
    json '[.experiments[].result]' '["identical","identical","diverged"]'
    needs_watchpoints
    json '.first.write | (.other | tonumber) - (.new | tonumber) | fabs' 1
}

test_a_crash_under_one_condition_is_a_hit() {
    expect 0 retick record -o run.rtk -- "$BUILD/line/game" fragile
    expect 1 retick hunt run.rtk --only heap --json -- "$BUILD/line/game" fragile
    json '[.result, .cause, .first.frame]' '["diverged","uninitialised-memory",5]'
    has out 'crashed'
}

test_ignored_fields_and_later_frames_raise_nothing() {
    record uninitialised_heap
    expect 0 retick hunt run.rtk --only heap --ignore arrows.poison -- "$PROGRAMS/uninitialised_heap"
    expect 0 retick hunt run.rtk --only heap --to 8 -- "$PROGRAMS/uninitialised_heap"
    expect 1 retick hunt run.rtk --only heap --to 9 -- "$PROGRAMS/uninitialised_heap"
}

test_a_log_that_the_program_does_not_reproduce_is_mentioned() {
    record sort_ties
    expect 0 retick hunt run.rtk --only pinned -- "$PROGRAMS/sort_ties" selection
    has err 'differ from run.rtk at frame 18'
}

test_the_simulation_is_clean_and_needs_no_program() {
    expect 0 retick record -o run.rtk -- retick-sim boids --frames 20 --count 50 --threads 2
    expect 0 retick hunt run.rtk --json
    json .result identical
    result_of rejoin identical
}

test_bad_arguments_and_programs_are_trouble() {
    record sort_ties
    expect 2 retick hunt run.rtk --only heep -- "$PROGRAMS/sort_ties"
    has err 'no experiment "heep"; there are pinned, heap'
    expect 2 retick hunt run.rtk --vary SHADOWS -- "$PROGRAMS/sort_ties"
    has err 'NAME=VALUE'
    expect 2 retick hunt run.rtk --only pinned -- ./missing
    has err 'missing'
    expect 2 retick hunt run.rtk --only pinned -- true
    has err 'never opened a recorder'
    expect 2 retick hunt run.rtk
}

test_nothing_is_left_behind() {
    record decimal_comma
    mkdir scratch
    TMPDIR=$PWD/scratch expect 1 retick hunt run.rtk --only locale -- "$PROGRAMS/decimal_comma"
    [[ -z $(ls -A scratch) ]] || fail "left behind: $(ls -AR scratch)"
}

run_tests
