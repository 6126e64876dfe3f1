# What the tests of the languages share. Each has the same world, cpp/world.cpp, in its own words.
# shellcheck source=tests/e2e/bindings/rows.bash
source "$(dirname "${BASH_SOURCE[0]}")/../e2e/bindings/rows.bash"

SOURCES=$ROOT/tests/languages
PACKAGES=$BUILD/packages
VERSION=$(retick --version | grep -oE '[0-9]+\.[0-9]+\.[0-9]+')
export SOURCES PACKAGES VERSION

# agrees_with_cxx PROGRAM...: every frame has the checksum that it has in C++.
agrees_with_cxx() {
    expect 0 retick record -o cxx.rtk --level dumps -- "$BUILD/bindings/world"
    for level in checksums dumps; do
        expect 0 retick record -o "$level.rtk" --level "$level" -- "$@"
        expect 0 retick diff cxx.rtk "$level.rtk" --json
        json .frames_compared 5
    done
}

# bisects_to PATH COMMAND: with BUG=1, unit 5 gets two more ropes in frame 3.
bisects_to() {
    # shellcheck disable=SC2086
    expect 0 retick record -o run.rtk -- $2
    expect 1 retick bisect run.rtk --left "$2" --right "BUG=1 $2" --json
    json '.first | [.frame, (.changes[] | .path, .left, .right)] | join(" ")' "3 $1 1 3"
}

# keeps_playing MESSAGE COMMAND...: the recorder fails in frame 2, and the game does not.
keeps_playing() {
    RETICK_RECORD=fault.rtk expect 0 "${@:2}"
    has out '^ran 6 frames$'
    has err "in frame 2: $1"
}

# replays_and_restores COMMAND...: from its logged inputs alone, and through its snapshots.
replays_and_restores() {
    RETICK_RECORD=run.rtk RETICK_LEVEL=dumps RETICK_SNAPSHOT_EVERY=3 expect 0 "$@"
    expect 0 retick replay run.rtk --json -- "$@"
    json .frames_compared 6
    expect 0 retick replay run.rtk --from 3 --json -- "$@"
    json .frames_compared 3
    RETICK_EXPERIMENT=rollback RETICK_REPLAY=run.rtk RETICK_RECORD=again.rtk expect 0 "$@"
    expect 0 retick diff run.rtk again.rtk
}

# writes_a_report COMMAND...: one from its open recorder, and none of a log that is missing.
writes_a_report() {
    echo 'volume=3' >settings.ini
    REPORT=1 RETICK_RECORD=played.rtk expect 0 "$@"
    has out '^[Mm]atch'
    has out 'missing\.rtk: there is no log there'
    unzip -p open.zip files/settings.ini | cmp - settings.ini
    expect 0 retick info open.zip --json
    json .frames 6
}

# traces_to FILE: a frame of run.rtk has a trace with the line of FILE that makes it.
traces_to() {
    expect 0 retick show run.rtk --frame 1
    has out "${1##*/}:$(grep -n -i 'trace("draw"' "$1" | cut -d: -f1)\b"
}
