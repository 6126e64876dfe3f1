# For the scripts that run tests/replay/faulty/game.c, which is `faulty` on their PATH.
# shellcheck source=tests/support/e2e.bash
source "$(dirname "${BASH_SOURCE[0]}")/e2e.bash"

PATH=$PATH:$BUILD/tests
unset GITHUB_ACTIONS GITHUB_STEP_SUMMARY

# recorded LOG [SWITCH...]: a log of the game, made without retick.
recorded() {
    RETICK_RECORD=$1 faulty "${@:2}"
}

# await COMMAND...: waits until it succeeds, for at most a minute.
await() {
    local -ri deadline=$((SECONDS + 60))
    until "$@"; do
        ((SECONDS < deadline)) || fail "never came true: $*"
        sleep 0.02
    done
}

has_lines() {
    [[ -f $1 ]] && (($(wc -l <"$1") >= $2))
}

is_gone() {
    [[ $(ps -o stat= -p "$1") != [^Z]* ]]
}

# interrupted SIGNAL STATUS COUNT COMMAND...: once COUNT games have hung and written to the file
# `pids`, signals the command, which must end with this status and leave no game or temporary file.
interrupted() {
    local -r signal=$1 wanted=$2 count=$3
    local status=0 pid
    shift 3
    mkdir -p temporary
    rm -f pids
    TMPDIR=$PWD/temporary "$@" >out 2>err &
    await has_lines pids "$count"
    kill "-$signal" $!
    wait $! || status=$?
    ((status == wanted)) || fail "exit $status, not $wanted: $(cat err)"
    while read -r pid; do
        await is_gone "$pid"
    done <pids
    [[ -z $(find . -path './temporary/*' -o -name '.retick-*') ]] || fail "left: $(find .)"
}
