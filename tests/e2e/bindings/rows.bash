# What the tests of tables share, in C++ and in C#.
# shellcheck source=tests/support/e2e.bash
source "$(dirname "${BASH_SOURCE[0]}")/../../support/e2e.bash"

# fields LOG TABLE: "name:type" for each field, with its flags if it has any.
fields() {
    "$BUILD/compat/second-reader" --brief "$1" |
        sed -nE "s/^field $2\.([^ ]+) ([^ ]+) flags=([0-9]+) fraction=([0-9]+).*/\1:\2+\3.\4/p" |
        sed -E 's/\.0$//; s/\+0//' | paste -sd' '
}

same() {
    [[ $1 == "$2" ]] || fail "got:    $1"$'\n'"wanted: $2"
}

last_row() {
    "$BUILD/compat/second-reader" "$1" | sed -n "s/^row 9 $2 //p"
}

# A replay, which is given no live inputs, matches from the start and from a snapshot.
replays() {
    expect 0 retick replay types.rtk --json -- "$@"
    json .frames_compared 10
    expect 0 retick replay types.rtk --from 5 --json -- "$@"
    json .frames_compared 5
}
