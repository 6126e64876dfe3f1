# Sourced by each end-to-end script, which defines test_* functions and ends with `run_tests`.
# A test runs in an empty folder of its own and fails at its first failing command.
# ONLY=pattern runs the tests whose names match.

ROOT=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
BUILD=${BUILD:-$ROOT/build}     # programs without sanitizers
BIN=${BIN:-$BUILD/sanitized}    # programs with them; first on PATH
PATH=$BIN:$PATH
SKIPPED=77

fail() {
    echo "$*" >&2
    exit 1
}

# Ends a test that this machine cannot run. It is shown, and not counted as passed.
skip() {
    echo "$*" >&2
    exit "$SKIPPED"
}

# expect STATUS COMMAND...: runs it with its output in the files `out` and `err`.
expect() {
    local -r wanted=$1
    local status=0
    shift
    "$@" >out 2>err || status=$?
    ((status == wanted)) || fail "exit $status, not $wanted: $*"$'\n'"$(tail -n 40 out err)"
}

# has FILE REGEX, lacks FILE REGEX
has() {
    grep -aqE -- "$2" "$1" || fail "$1 lacks /$2/:"$'\n'"$(head -n 60 "$1")"
}

lacks() {
    ! grep -aqE -- "$2" "$1" || fail "$1 has /$2/:"$'\n'"$(head -n 60 "$1")"
}

# json FILTER VALUE: the JSON in `out` gives this value.
json() {
    local actual
    actual=$(jq -rc "$1" out) || fail "out is not JSON:"$'\n'"$(head -n 20 out)"
    [[ $actual == "$2" ]] || fail "$1 is $actual, not $2:"$'\n'"$(head -n 80 out)"
}

# A test may keep what later tests reuse in $SHARED.
run_tests() {
    local name status
    SHARED=$(mktemp -d)
    trap 'rm -rf "$SHARED"' EXIT
    for name in $(compgen -A function test_ | grep -E -- "${ONLY:-.}"); do
        mkdir "$SHARED/$name"
        (
            set -e
            cd "$SHARED/$name"
            "$name"
        ) >"$SHARED/$name.log" 2>&1
        status=$?
        if ((status == 0)); then
            echo "ok $name"
        elif ((status == SKIPPED)); then
            echo "skip $name: $(tail -n 1 "$SHARED/$name.log")"
        else
            echo "not ok $name"
            sed 's/^/    /' "$SHARED/$name.log"
        fi
    done
}
