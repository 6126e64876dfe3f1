# Shared by embed.sh and install.sh.

readonly GAME_SOURCE=$ROOT/tests/e2e/embed/game.c

# The make that runs the tests must not reach the builds inside them.
unset MAKEFLAGS MFLAGS MAKELEVEL CFLAGS

# bisects PROGRAM: a build of game.c, with debug information, records and gives up its bug.
bisects() {
    expect 0 retick record -o run.rtk -- "$1"
    expect 1 retick bisect run.rtk --left "'$1'" --right "'$1' bug" --json
    json '[.first.frame, .first.changes[0].field]' '[12,"hp"]'
    if [[ $(jq -r .first.no_line_reason out) == null ]]; then
        json '.first.stack[0].line' "$(grep -n 'the bug \*/' "$GAME_SOURCE" | cut -d: -f1)"
    fi
}
