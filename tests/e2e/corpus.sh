#!/usr/bin/env bash
# The golden logs: the simulation still plays every one of them, frame for frame.
# shellcheck source=tests/support/e2e.bash
source "$(dirname "$0")/../support/e2e.bash"

test_the_corpus_verifies_with_no_flags() {
    local name
    expect 0 retick verify "$ROOT/corpora"
    while read -r name; do
        has out "/$name.rtk +ok$"
    done < <(grep -o '^[a-z][^ ]*' "$ROOT/corpora/recipes.txt")
    lacks out 'not compared'
}

test_a_changed_simulation_fails_it() {
    expect 1 retick verify "$ROOT/corpora/boids/dumps.rtk" --json -- retick-sim --hazard float
    json '.logs[0].result' changed
}

run_tests
