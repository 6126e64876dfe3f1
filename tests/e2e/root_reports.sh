#!/usr/bin/env bash
# A root and its chain reach each form of report, and the names in them stay text.
# shellcheck source=tests/support/e2e.bash
source "$(dirname "$0")/../support/e2e.bash"

SOURCE=$'src/a<b>|&,\e.c'

# Builds and records a game whose sides part at a call of getenv, which is on line $ROOT_LINE.
prepare() {
    [[ -e $BIN/retick-tracer.so ]] || skip "there is no tracer here"
    mkdir src
    cp "$ROOT/corpora/roots/hover_cache.c" "$SOURCE"
    cc -g -O1 -D_GNU_SOURCE -I"$ROOT" -I"$ROOT/record/include" -I"$ROOT/corpora/roots" -o game \
        "$SOURCE" "$ROOT/corpora/roots/harness.c" "$BUILD/libretick.a" -lzstd -lm -pthread
    expect 0 retick record -o run.rtk -- ./game
    expect 1 retick bisect run.rtk --left ./game --right 'HOVER=1 ./game' --json
    json .root.kind environment
    ROOT_LINE=$(jq .root.source.line out)
}

test_bisect_and_hunt_show_the_root_and_no_symptom() {
    prepare
    expect 1 retick bisect run.rtk --left ./game --right 'HOVER=1 ./game'
    has out '^Root .*getenv\("HOVER"\)'
    has out '^  frame [0-9]+, a<b>.*: '
    lacks out $'^Symptom|\e'
    expect 1 retick hunt run.rtk --only pinned --vary HOVER=1 -- ./game
    has out "^vary .*\.c:$ROOT_LINE\$"
    has out '^Root '
    expect 1 retick hunt run.rtk --only pinned --vary HOVER=1 --markdown -- ./game
    has out '^\| vary \| HOVER.*diverged'
    has out '^\*\*Root:\*\* '
    has out '^\| When \| Line \| Function \| Step \|$'
    lacks out $'a<b>|\e'
}

test_each_report_of_verify_has_the_root() {
    prepare
    local -r platforms=(--platform one=./game --platform 'two=HOVER=1 ./game' --no-keep)
    GITHUB_STEP_SUMMARY=summary.md expect 1 retick verify run.rtk "${platforms[@]}" \
        --source-root src --junit report.xml --github
    has out '^  Root .*getenv'
    has out "^::error file=src/a<b>\|&%2C.*\.c,line=$ROOT_LINE,.*::run.rtk: .*%0AChain "
    has report.xml '^Root .*getenv\(&quot;HOVER'
    has summary.md '^    Root '
    lacks report.xml $'a<b>|\e'
    expect 1 retick verify run.rtk "${platforms[@]}" --markdown --root-time 0
    has out '^\| run.*\| ok \| \*\*frame'
    lacks out Root
}

test_an_interrupted_hunt_keeps_its_hit() {
    prepare
    cat >slow <<'END'
#!/bin/sh
case $LD_PRELOAD in *retick-tracer*) : >tracing && exec sleep 60 ;; esac
exec ./game
END
    chmod +x slow
    env --default-signal=INT retick hunt run.rtk --only pinned --vary HOVER=1 --vary OTHER=1 -j 1 \
        -- ./slow >out 2>err &
    local -r hunt=$!
    while [[ ! -e tracing ]] && kill -0 "$hunt"; do sleep 0.05; done
    kill -INT "$hunt"
    if wait "$hunt"; then fail "it exited with 0"; fi
    has out '^vary +HOVER=1 +diverged +frame 115'
    has out '^vary +OTHER=1 +skipped +interrupted'
    has out '^No root '
}

run_tests
