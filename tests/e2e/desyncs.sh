#!/usr/bin/env bash
# Every program of corpora/desyncs must be explained as its note says; clean ones raise nothing.
# shellcheck source=tests/support/e2e.bash
source "$(dirname "$0")/../support/e2e.bash"
source "$ROOT/tests/support/watch.bash"
source "$ROOT/tests/support/roots.bash"

CORPUS=$ROOT/corpora/desyncs
PATH=$PATH:$BUILD/desyncs

check_needs() {
    case $1 in
    fma) grep -qwE 'fma|asimd' /proc/cpuinfo || skip "this CPU has no fused multiply-add" ;;
    x86_64) [[ $(uname -m) == x86_64 ]] || skip "gcc and clang agree on this processor" ;;
    cpus) (($(nproc) > 1)) || skip "there is only one CPU" ;;
    esac
}

# The cause that hunt can show on this machine. A leftover pointer needs a watchpoint to be told
# from an address that was meant.
expected_cause() {
    if can_watch || [[ $(note .leftover) != pointer ]]; then
        note .cause
    elif can_fix_addresses; then
        echo address-order
    else
        echo unstable
    fi
}

check_program() {
    local -r name=$1 note=$CORPUS/$1.json
    local -a words
    note() { jq -r "$1" "$note"; }
    check_needs "$(note .needs)"
    expect 0 retick record -o run.rtk -- "$name"
    if [[ $(note .frame) == null ]]; then
        expect 0 retick hunt run.rtk --json -- "$name"
        json '[.result, .cause, .frames_compared]' '["identical",null,40]'
        json '[.experiments[] | select(.result == "identical")] | length >= 9' true
        return
    fi
    if [[ $(note .bisect) != null ]]; then
        expect 1 retick bisect run.rtk --left "$(note '.bisect[0]')" --right "$(note '.bisect[1]')" \
            --source-root "$CORPUS" --json
        json .symptom "$(note .symptom)"
    else
        mapfile -t words < <(note '.hunt[]')
        expect 1 retick hunt run.rtk "${words[@]}" --source-root "$CORPUS" --json -- "$name"
        json '[.experiments[] | select(.finding) | .cause] | unique | map(tostring) | join(" ")' \
            "$(expected_cause)"
        json .cause "$(expected_cause)"
    fi
    json .first.frame "$(note .frame)"
    [[ $(jq '.first.traces | length' out) != 0 ]] || needs_watchpoints
    json '.first | .write // .changes[0] // .one_sided_rows[0] // {table: .reordered[0]}
          | [.table, .field // empty] | join(".")' "$(note .field)"
    # The bug is at the write or the trace, or in the call just outside it.
    json "[.first.stack[0:2][] | select(.file == \"$name.c\") | .line] | any(. == $(note .line))" true
    sed -n "$(note .line)p" "$CORPUS/$name.c" >marked
    has marked 'BUG'
    leads_to "$CORPUS/$name.c"
}

for note in "$CORPUS"/*.json; do
    name=$(basename "$note" .json)
    eval "test_$name() { check_program $name; }"
done

test_the_chipmunk_example_differs_by_cpu_features_inside_the_library() {
    local -r example=$BUILD/examples/chipmunk
    grep -qw fma /proc/cpuinfo || skip "this CPU has no fused multiply-add"
    expect 0 retick record -o run.rtk -- "$example"
    expect 1 retick hunt run.rtk --only heap --only cpu-features --json -- "$example"
    json '[.cause, [.experiments[].result]]' '["cpu-features",["identical","identical","diverged"]]'
    expect 1 retick bisect run.rtk --left "$example" \
        --right "GLIBC_TUNABLES=glibc.cpu.hwcaps=-FMA $example" --json
    needs_watchpoints
    json '.first.stack[0].module | startswith("libchipmunk")' true
    json '.first.stack[-1].function' main
    needs_tracer
    json '.root | [.kind, .sure, (.call | IN("sin", "cos", "sincos")), (.text | test("in libm.so"))]' \
        '["code",true,true,true]'
}

run_tests
