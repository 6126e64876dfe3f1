#!/usr/bin/env bash
# The terminal UI in a real terminal, which is tmux. tests/tui has the views.
# shellcheck source=tests/support/terminal.bash
source "$(dirname "$0")/../support/terminal.bash"

# restored STATUS: the shell is back with that status, in a terminal that is as it was.
restored() {
    await flags_are 010
    enter 'echo "status $?."'
    sees "status $1\."
    [[ $(stty -g -F "$(term display -p '#{pane_tty}')") == "$(cat modes)" ]] || fail "modes changed"
    term capture-pane -p -S -100 >last
    enter 'clear'
    await is_clear
}

is_clear() {
    ! shows 'status [0-9]'
}

two_logs() {
    RETICK_LEVEL=dumps recorded a.rtk
    RETICK_LEVEL=dumps recorded b.rtk --bump-at 77 --by 5
}

test_without_a_terminal_it_points_to_diff() {
    two_logs
    expect 2 retick tui a.rtk b.rtk
    has err 'needs a terminal.*retick diff'
    [[ ! -s out ]] || fail "it wrote to standard output"
    expect 2 retick bisect a.rtk --left faulty --right faulty --tui
    has err 'needs a terminal'
    expect 2 retick tui a.rtk --left faulty
    has err 'go together'
    expect 2 retick tui a.rtk b.rtk --left faulty --right faulty
    has err 'leave out b.rtk'
}

test_keys_the_mouse_and_resizing_work_and_every_way_out_restores_the_terminal() {
    two_logs
    retick report b.rtk -o b.zip >/dev/null 2>&1
    open_terminal
    enter 'TERM=xterm-256color retick tui a.rtk b.zip'
    sees '≠ units\[103\]\.heat +0 +\*5'
    flags_are 101 || fail "it has not taken the screen and the mouse"
    term send-keys Right
    sees 'frame 78: diverged'
    term send-keys -l $'\e[<0;14;1M\e[<0;14;1m'
    sees '\[2 Timeline\]'
    term send-keys -l $'\e[<64;20;10M'
    sees 'showing 28 to 127'
    term resize-window -x 200 -y 50
    term send-keys BTab
    sees 'left was +right was'
    term resize-window -x 80 -y 24
    sees '^.1 State.* 6 Why {6}frame 78'
    term send-keys C-z
    restored 148
    enter 'fg'
    sees 'frame 78: diverged'
    term send-keys Left
    sees 'frame 77: diverged'
    term send-keys q
    restored 0

    enter 'TERM=screen LC_ALL=C NO_COLOR=1 retick tui a.rtk b.zip'
    sees '! units\[103\]\.heat'
    term capture-pane -p -e >screen
    lacks screen $'\e\\[([0-9]+;)*[34][0-7]m'
    ! LC_ALL=C grep -qP '[\x80-\xff]' screen || fail "it is not ASCII: $(cat screen)"
    # A key that terminfo lacks does nothing, and the older kind of mouse works too.
    term send-keys -l $'\e[1;5C\e[M`%$'
    sees '^.1 State.*frame 76: equal'
    term send-keys C-c
    restored 130

    enter 'retick tui a.rtk --from 5000'
    sees 'leave none of the frames 0 to 199'
    restored 2
    enter 'TERM=dumb retick tui a.rtk'
    sees 'needs a terminal'
    restored 2
    [[ -z $(ls temporary) ]] || fail "left: $(ls -R temporary)"
}

test_a_text_dump_can_come_through_a_pipe() {
    printf 'frame,id,hp\n0,7,10\n1,7,9\n' >a.csv
    open_terminal
    enter 'sed s/9/4/ a.csv | retick tui a.csv -'
    sees 'hp +left 9 +right 4'
    term send-keys q
    restored 0
}

test_bisect_opens_the_editor_and_reports_on_quitting() {
    recorded run.rtk
    printf '#!/bin/sh\necho "editing $*."\nread -r _\n' >editor
    chmod +x editor
    open_terminal
    enter "VISUAL= EDITOR=./editor retick bisect run.rtk --left faulty --right 'faulty --bump-at 77' --source-root / --tui"
    sees 'Diverged at frame 77, in phase cool'
    if shows 'game\.c:[0-9]+'; then
        term send-keys e
        sees "editing \+$(grep -oP 'game\.c:\K[0-9]+' screen) /"
        flags_are 010 || fail "the editor has not got the terminal"
        term send-keys Enter
        sees 'Diverged at frame 77'
    fi
    term send-keys q
    restored 1
    has last 'The runs diverged at frame 77'

    enter "retick tui run.rtk --left faulty --right 'faulty --hang-at 9 --pid-file pids'"
    await has_lines pids 1
    sees 'Bisecting'
    term send-keys C-c
    restored 130
    await is_gone "$(head -n 1 pids)"
    [[ -z $(ls temporary) ]] || fail "left: $(ls -R temporary)"
}

# A C++ game with nested state, in which nothing sets the last bonus.
make_market() {
    [[ -e $BIN/retick-tracer.so ]] || skip "the root needs x86-64 Linux"
    cp "$ROOT/tests/e2e/tui/market.cpp" .
    printf '#!/bin/sh\nexec c++ -std=c++17 -g -O1 -I"%s" -I"%s" market.cpp "%s" -lzstd -lxxhash -pthread -o market\n' \
        "$ROOT/record/include" "$ROOT/bindings/cpp" "$BUILD/libretick.a" >build
    chmod +x build
    ./build
    expect 0 retick record -o run.rtk -- ./market
    printf 'log = run.rtk\nleft = MALLOC_PERTURB_=1 ./market\nright = MALLOC_PERTURB_=2 ./market\n' >retick.ini
}

press() {
    term send-keys "$@"
}

test_a_desync_is_solved_without_leaving() {
    make_market
    # A hit's sides start the sanitized retick as a launcher, with the tracer preloaded.
    export ASAN_OPTIONS=${ASAN_OPTIONS:-}:verify_asan_link_order=0
    open_terminal
    term set set-clipboard on
    enter "VISUAL= EDITOR=\"sh -c 'sed -i s/BONUSES.-.1/BONUSES/ \\\$2' sh\" retick tui"
    sees "Enter runs: retick tui run.rtk '--left=MALLOC_PERTURB_=1 ./market'"
    press Enter
    sees 'Root +frame 39: nothing had set bonus\[39\]'
    sees 'frame 39, market.cpp:[0-9]+: world.stalls\[3\].stock\[\.\.\.\] is'
    press J
    sees 'step 1 of'
    sees '^> +[0-9]+ +bonus\[i\] = i;'
    sees 'frame 0: equal'
    press w C-u page.html Enter
    sees 'Wrote the finding'
    has page.html 'nothing had set bonus'
    press c
    sees 'Sent the finding'
    [[ $(term show-buffer) == *'nothing had set bonus'* ]] || fail "the clipboard lacks the finding"

    press 0 1
    sees '≠ +\["rope"\]'
    sees '^ +▾ \[3\]'
    press k k k Enter
    sees '^ +▸ \[3\]'
    press Enter
    sees '≠ +\["rope"\]'
    press j j j W
    sees 'Answer +In frame 39, world.stalls\[3\].stock\["rope"\] is'
    sees '\$ retick bisect --why'
    press 1
    sees '≠ +\["rope"\]'
    press j W
    sees 'Answer +In frame 39, world.stalls\[3\].x is 120 on both sides'
    press Escape
    sees '^ Root'
    if command -v gdb >/dev/null; then
        press D Enter
        sees 'stopped just before the step|cannot|gdb'
        press q Enter y Enter
        sees '\$ retick bisect --break --step 0 --side right'
    fi

    press R
    sees 'The desync is still there'
    press M Enter
    sees 'Opened the minimised log, short.rtk'
    sees 'root at market.cpp'
    press U Enter
    sees "The hunt's experiment heap diverged"
    sees 'root at market.cpp'
    press e
    await grep -q 'i < BONUSES;' market.cpp
    sees 'root at market.cpp'
    press '!' C-u ./build Enter
    sees 'Fixed: the desync of frame 39 is gone'
    press q
    restored 0
    [[ -z $(ls temporary) ]] || fail "left: $(ls -R temporary)"
}

test_a_hunt_opens_its_hit() {
    make_market
    open_terminal
    enter 'retick hunt run.rtk --only heap --root-time 0 --tui -- ./market'
    sees 'Diverged at frame 39'
    sees '^ left .*retick pinned'
    press q
    restored 1
}

test_alone_it_lists_logs_and_failures() {
    open_terminal
    enter 'retick tui'
    sees 'there is no log, report or retick.ini'
    restored 2
    two_logs
    expect 1 retick verify a.rtk -- faulty --bump-at 9
    enter 'retick tui'
    sees '^ failure +retick-failures/a-.*/on-local.rtk'
    press Space j Enter
    sees 'Diverged at frame 77'
    press q
    restored 0
    enter 'retick tui'
    sees '^ failure'
    press G Enter
    sees 'Diverged at frame 9'
    press q
    restored 0
}

test_a_config_gives_any_command_what_the_command_line_does_not() {
    recorded run.rtk
    cat >game.ini <<'END'
log = run.rtk
program = faulty --bump-at 5
left = faulty
right = faulty --junk --bump-at 77
ignore = units.junk
json = yes
[bisect]
no-line = yes
END
    expect 1 retick bisect --config game.ini
    json '[.first.frame, .first.stack]' '[77,null]'
    expect 0 retick bisect --config=game.ini --right 'faulty --junk'
    expect 1 retick replay --config game.ini
    json .first.frame 5
    expect 0 retick replay --config game.ini -- faulty
    echo 'rihgt = x' >bad.ini
    expect 2 retick bisect --config bad.ini
    has err "bad.ini:1: .*did you mean right"
    echo 'to = soon' >bad.ini
    expect 2 retick bisect --config bad.ini
    has err "bad.ini: --to takes a whole number"
}

run_tests
