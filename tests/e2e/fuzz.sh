#!/usr/bin/env bash
# Each fuzz target, without the fuzzer: on its seeds, and on each input that once found a fault.
# shellcheck source=tests/support/e2e.bash
source "$(dirname "$0")/../support/e2e.bash"

try_target() {
    local -r name=$1
    mkdir seeds
    FUZZ_SEEDS=seeds expect 0 "fuzz-$name"
    shopt -s nullglob
    expect 0 "fuzz-$name" seeds/* "$ROOT/tests/fuzz/findings/$name"-*
    has out '^[0-9]{2,} inputs'
}

test_logs() {
    try_target logs
}

test_text() {
    try_target text
}

test_maps() {
    try_target maps
}

test_worlds() {
    try_target worlds
}

run_tests
