# Sourced in place of e2e.bash by the scripts that drive a real terminal, which is tmux.
# shellcheck source=tests/support/faulty.bash
source "$(dirname "${BASH_SOURCE[0]}")/faulty.bash"

term() {
    tmux -u -S "$PWD/socket" -f /dev/null "$@"
}

shows() {
    term capture-pane -p >screen
    grep -qE -- "$1" screen
}

sees() {
    (await shows "$1") || fail "$(cat screen)"
}

flags_are() {
    [[ $(term display -p '#{alternate_on}#{cursor_flag}#{mouse_any_flag}') == "$1" ]]
}

# A shell of 80 by 24, without line editing, so that it leaves the terminal's modes alone.
open_terminal() {
    command -v tmux >/dev/null || skip "tmux is not installed"
    mkdir temporary
    trap 'term kill-server' EXIT
    LC_ALL=C.UTF-8 TMPDIR=$PWD/temporary term new-session -d -x 80 -y 24 \
        "PATH='$PATH' PS1='ready> ' exec bash --norc --noediting" \; set status off
    term resize-window -x 80 -y 24
    sees '^ready>'
    stty -g -F "$(term display -p '#{pane_tty}')" >modes
}

enter() {
    term send-keys -l "$1"
    term send-keys Enter
}
