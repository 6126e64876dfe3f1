#!/usr/bin/env bash
# Small files that claim to be huge, under a cap of 1 GiB of address space and 10 s of CPU time.
# The programs are the plain ones, since a sanitizer reserves terabytes.
# shellcheck source=tests/support/e2e.bash
source "$(dirname "$0")/../support/e2e.bash"

capped() {
    (
        ulimit -v 1048576 -t 10
        exec "$BUILD/$1" "${@:2}"
    )
}

# refused FILE CAUSE PROGRAM ARGUMENT...: the message names both, and the cap is not the reason.
refused() {
    local -r file=$1 cause=$2
    shift 2
    expect 2 capped "$@"
    has err "$file.*($cause)"
    lacks err 'memory'
}

forge() {
    [[ -f $SHARED/honest.rtk ]] || (cd "$SHARED" && "$BUILD/tests/forge")
    cp "$SHARED"/*.rtk .
    [[ -z $(find . -name '*.rtk' -size +100k) ]] || fail "a forged log is not small"
}

# repeated TEXT BYTES: the text over and over.
repeated() {
    yes "$1" | tr -d '\n' | head -c "$2"
}

test_a_log_past_a_limit_is_refused() {
    local log
    local -r cause='damaged|limit|more than'
    forge
    expect 0 capped retick export honest.rtk
    for log in refused-*.rtk; do
        refused "$log" "$cause" retick info "$log"
        refused "$log" "$cause" retick diff "$log" honest.rtk
        refused "$log" "$cause" retick show "$log" --frame 0
        refused "$log" "$cause" retick export "$log"
    done
    for log in dump-*.rtk; do
        refused "$log" "$cause" retick diff honest.rtk "$log"
        refused "$log" "$cause" retick show "$log" --frame 0
    done
}

test_a_log_at_the_limits_is_read_within_the_cap() {
    local log
    forge
    for log in valid-*.rtk; do
        expect 0 capped retick info "$log"
        expect 1 capped retick diff "$log" honest.rtk
    done
}

test_a_zip_that_claims_a_huge_log_is_refused() {
    forge
    expect 0 capped retick report honest.rtk -o huge.zip
    # The size once unpacked stands 22 bytes before the name in the zip's directory, and 8 before
    # it in the entry.
    local -a at
    mapfile -t at < <(LC_ALL=C grep -abo 'log\.rtk' huge.zip | cut -d: -f1)
    printf '\xff\xff\xff\x7f' | dd of=huge.zip bs=1 seek=$((at[0] - 8)) conv=notrunc status=none
    printf '\xff\xff\xff\x7f' | dd of=huge.zip bs=1 seek=$((at[-1] - 22)) conv=notrunc status=none
    refused huge.zip 'over the limit' retick info huge.zip
}

test_a_text_dump_past_a_limit_is_refused() {
    local part
    printf 'frame,x\n0,1\n' >small.csv
    # Frames of zstd may follow each other, so 16 MB becomes 16 GB.
    repeated x 16000000 | zstd -q >line
    head -c 16000000 /dev/zero | tr '\0' '\n' | zstd -q >blanks
    for part in line blanks; do
        { zstd -q <small.csv && printf "$part\\n%.0s" {1..1000} | xargs cat; } >"$part.zst"
        refused "$part.zst" 'limit|longer than|times' retick diff small.csv "$part.zst"
    done
    repeated '{"a":' 100000 >deep.json
    refused deep.json 'deep|nest' retick import deep.json -o out.rtk
    { echo frame,"$(seq -s, -f 'c%.0f' 20000)" && seq -s, 0 20000; } >wide.csv
    refused wide.csv 'more than|limit' retick import wide.csv -o out.rtk
    printf 'frame,x\n0,1\n2000000000000000000,2\n' >far.csv
    expect 0 capped retick diff far.csv far.csv
}

test_a_map_that_claims_to_be_huge_is_refused() {
    local map
    printf 'P5 2000000000 2000000000 255\n\1\2' >past.pgm
    printf 'ncols 40000\nnrows 40000\nxllcorner 0\nyllcorner 0\ncellsize 1\n1 2\n' >past.asc
    for map in past.*; do
        refused "$map" 'too large' retick-world prove "$map" -o world
    done
    printf 'P5 12000 12000 255\n\1\2' >hollow.pgm
    printf 'ncols 12000\nnrows 12000\nxllcorner 0\nyllcorner 0\ncellsize 1\n1 2\n' >hollow.asc
    # The signature and header of a grey PNG of 12,000 by 12,000, and the start of its data.
    printf '\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\x2e\xe0\0\0\x2e\xe0\x08\0\0\0\0\x74\x2e\xd3\x2d\0\0\1\0IDAT' \
        >hollow.png
    for map in hollow.*; do
        refused "$map" 'cut short' retick-world prove "$map" -o world
    done
    [[ ! -e world ]] || fail "a refused map left a folder"
}

run_tests
