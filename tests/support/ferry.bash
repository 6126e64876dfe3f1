# For the scripts that follow a desync of corpora/roots to its root.
# shellcheck source=tests/support/faulty.bash
source "$(dirname "${BASH_SOURCE[0]}")/faulty.bash"

# shellcheck disable=SC2034 # for the scripts that source this
SIDES=(--left ./game --right 'HOVER=1 ./game')

# build_game NAME [FLAG...]: the program as game.c, a script that builds it, and a log of it.
build_game() {
    [[ -e $BIN/retick-tracer.so ]] || skip "there is no tracer here"
    [[ -e $SHARED/harness.o ]] || cc -g -I"$ROOT" -I"$ROOT/record/include" -c \
        "$ROOT/corpora/roots/harness.c" -o "$SHARED/harness.o"
    cp "$ROOT/corpora/roots/$1.c" game.c
    printf '%q ' cc -g -O0 -D_GNU_SOURCE -I"$ROOT" -I"$ROOT/record/include" -o game game.c \
        "$SHARED/harness.o" "$BUILD/libretick.a" -lzstd -lm -pthread >build
    bash build
    RETICK_RECORD=run.rtk ./game
}

# With HOVER set, a ferry unloads in frame 115 on one side only.
build_ferry() {
    build_game hover_cache
}

line_of() {
    grep -n -- "$1" game.c | cut -d: -f1
}

needs_ptrace() {
    gdb -batch -nx -ex starti -ex 'print 6 * 7' true 2>&1 </dev/null | grep -q '^Program stopped' ||
        skip "gdb cannot be used here"
}
