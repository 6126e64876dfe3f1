# Builds and runs game.c for the scripts that test the commands which read logs.

# build_game OUTPUT COMPILER [FLAGS...]
build_game() {
    local -r output=$1
    shift
    "$@" -std=c11 -I"$ROOT/record/include" -o "$output" "$ROOT/tests/e2e/diff/game.c" \
        "$BUILD/libretick.a" -lzstd -pthread -lm
}

# play LOG LEVEL [VARIABLE=VALUE...]
play() {
    local -r log=$1 level=$2
    shift 2
    [[ -x $SHARED/game ]] || build_game "$SHARED/game" gcc -O0
    env RETICK_RECORD="$log" RETICK_LEVEL="$level" "$@" "$SHARED/game"
}

# Inverts a byte in the middle of a file.
damage() {
    local -r at=$(($(wc -c <"$1") / 2))
    local -r byte=$(od -An -tu1 -j "$at" -N1 "$1")
    printf '%b' "$(printf '\\0%03o' $((255 - byte)))" | dd of="$1" bs=1 seek="$at" conv=notrunc status=none
}

# Cuts off the last third of a file.
cut_short() {
    truncate -s $(($(wc -c <"$1") * 2 / 3)) "$1"
}
