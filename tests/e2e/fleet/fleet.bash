# Builds game.c, and plays matches of it, for the scripts that test players' reports.

readonly NO_FMA=GLIBC_TUNABLES=glibc.cpu.hwcaps=-FMA,-FMA4,-AVX2

# build_game OUTPUT [FLAGS...]
build_game() {
    local -r output=$1
    shift
    mkdir -p "$(dirname "$output")"
    gcc -std=gnu11 -O1 -g -I"$ROOT/record/include" "$@" -o "$output" "$ROOT/tests/e2e/fleet/game.c" \
        "$BUILD/libretick.a" -lzstd -pthread -lm
}

# Two builds in $BUILDS. The second is stripped, and its debug file lies elsewhere.
make_builds() {
    BUILDS=$SHARED/builds
    [[ ! -d $BUILDS ]] || return 0
    build_game "$BUILDS/1.0/game"
    build_game "$BUILDS/newer/game" -DBUILD='"1.1"' -DSPEED=4
    mkdir "$BUILDS/symbols"
    objcopy --only-keep-debug "$BUILDS/newer/game" "$BUILDS/symbols/any-name"
    strip "$BUILDS/newer/game"
}

# play FOLDER MATCH PEER [VARIABLE=VALUE...]: leaves the report uploads/MATCH-PEER.zip. A game that
# crashed writes it when it starts again. With LIVE set, the peers exchange checksums.
play() {
    local -r game=$BUILDS/$1/game zip=uploads/$2-$3.zip
    local -ra words=("$2" "$3" "$zip" ${LIVE:+"$2.checksums"})
    shift 3
    mkdir -p uploads
    { env TZ=UTC0 LC_ALL=C "$@" "$game" "${words[@]}" || "$game" report "$zip" 1; } >/dev/null 2>&1
}

# line_of MARK: the line of game.c that has this comment.
line_of() {
    grep -n "/\* $1 \*/" "$ROOT/tests/e2e/fleet/game.c" | cut -d: -f1
}

has_fma() {
    grep -qw fma /proc/cpuinfo
}
