#!/usr/bin/env bash
# The recorder's worker and the simulation's thread pool, under ThreadSanitizer.
# shellcheck source=tests/support/e2e.bash
source "$(dirname "$0")/../support/e2e.bash"

# The sanitizer cannot start where the kernel randomises addresses more than it expects.
races() {
    local -a launcher=(setarch -R)
    "${launcher[@]}" true 2>/dev/null || launcher=()
    TSAN_OPTIONS=halt_on_error=1:exitcode=66 "${launcher[@]}" "$BUILD/threads/races" "$@"
}

test_a_planted_race_is_caught() {
    expect 66 races race
    has err 'data race'
}

test_the_worker_has_no_race_even_when_it_fails() {
    expect 0 races worker
}

test_recorders_on_several_threads_share_nothing() {
    expect 0 races recorders
}

test_no_scenario_has_a_race_in_the_pool() {
    expect 0 races pool
}

run_tests
