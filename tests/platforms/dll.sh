#!/usr/bin/env bash
# libretick on Windows, under wine: in a game's DLL, and across restarts. mk/matrix/check runs this.
# shellcheck source=tests/support/e2e.bash
source "$(dirname "$0")/../support/e2e.bash"
# shellcheck source=tests/e2e/survival/plugin.bash
source "$ROOT/tests/e2e/survival/plugin.bash"
# shellcheck source=mk/matrix/wine.bash
source "$ROOT/mk/matrix/wine.bash" "$MATRIX"

install() {
    cp "$MATRIX"/windows/tests/survival/* .
}

test_a_dll_that_closes_from_atexit_gets_a_whole_log() {
    install
    plugin_is_closed_at_exit static.dll wine host.exe
    plugin_is_closed_at_exit shared.dll wine host.exe
}

test_a_dll_is_reloaded() {
    install
    shared_library_records_across_a_reload shared.dll wine host.exe
    static_library_keeps_its_frames_across_a_reload static.dll rebuilt.dll wine host.exe
}

test_a_restart_keeps_the_last_match_and_a_crash() {
    install
    expect 0 wine host.exe reload static.dll rebuilt.dll
    expect 0 wine host.exe reload shared.dll shared.dll
    expect 0 wine host.exe exit static.dll
    holds last-match.crash-1.rtk 'cut short' 120
    holds last-match.previous-1.rtk complete 240
    holds last-match.rtk complete 120
    [[ ! -e last-match.starting.rtk ]] || fail "the recording never took its path"
}

run_tests
