#!/usr/bin/env bash
# Games that do not link libretick, recorded and bisected through --tick.
# shellcheck source=tests/support/e2e.bash
source "$(dirname "$0")/../support/e2e.bash"
source "$ROOT/tests/support/roots.bash"

GAMES=$ROOT/tests/e2e/attach

# The agent has no sanitized build, so the retick under test gets the plain one beside it.
needs_agent() {
    [[ -e $BUILD/retick-attach.so ]] || skip "the agent needs x86-64 Linux and Zydis"
    if [[ ! -d $SHARED/bin ]]; then
        mkdir "$SHARED/bin"
        cp "$BIN/retick" "$BIN/retick-tracer.so" "$BUILD/retick-attach.so" "$SHARED/bin"
    fi
    PATH=$SHARED/bin:$PATH
}

# build NAME COMPILER ARGUMENT...: makes ./NAME, once for all tests.
build() {
    needs_agent
    [[ -e $SHARED/$1 ]] || (cd "$GAMES" && "$2" -g "${@:3}" -o "$SHARED/$1")
    ln -sf "$SHARED/$1" .
}

shapes() {
    build shapes gcc -O1 shapes.c
}

hosts() {
    build host gcc -O1 -pthread host.c rules.c
    build host-changed gcc -O1 -pthread -DCHANGED host.c rules.c
}

# changed PATH...: exactly these values differ in the first frame that does.
changed() {
    json '[.first.changes[].path] | sort' "$(printf '%s\n' "$@" | jq -Rsc 'split("\n")[:-1] | sort')"
}

# changed_to PATH LEFT RIGHT
changed_to() {
    json "[.first.changes[] | select(.path == \"$1\") | .left, .right] | join(\" | \")" "$2 | $3"
}

run_tests
