#!/usr/bin/env bash
# A disk that is really full: a small tmpfs, mounted in a namespace of this script's own.
if [[ -z ${RETICK_TEST_OWN_MOUNTS:-} ]] && unshare --map-root-user --mount true 2>/dev/null; then
    RETICK_TEST_OWN_MOUNTS=1 exec unshare --map-root-user --mount bash "$0"
fi
# shellcheck source=tests/support/e2e.bash
source "$(dirname "$0")/../support/e2e.bash"

PATH=$PATH:$BUILD/tests

# Mounts a disk of so many KiB at `disk`, until the test ends.
small_disk() {
    [[ -n ${RETICK_TEST_OWN_MOUNTS:-} ]] || skip "this system allows no mount namespace"
    mkdir disk
    mount -t tmpfs -o "size=$1k" small disk || skip "this system allows no tmpfs"
    trap 'umount disk' EXIT
}

# no_room COMMAND...: it says that the disk is full, and leaves the disk as it was.
no_room() {
    local -r before=$(find disk -type f -exec cksum {} + | sort)
    expect 2 "$@"
    has err 'No space|disk is full'
    [[ $(find disk -type f -exec cksum {} + | sort) == "$before" ]] || fail "$* left: $(find disk)"
}

test_the_game_runs_on_and_what_it_wrote_reads() {
    local threads
    small_disk 36
    RETICK_RECORD=whole.rtk RETICK_LEVEL=dumps expect 0 faults-game long
    for threads in 0 1; do
        RETICK_RECORD=disk/run.rtk RETICK_LEVEL=dumps RETICK_THREADS=$threads \
            expect 0 faults-game long
        has out 'played 400 frames'
        has err 'disk/run.rtk: .*No space'
        expect 0 retick info disk/run.rtk --json
        json '[.condition, .frames > 0 and .frames < 400]' '["cut short",true]'
        expect 0 retick diff disk/run.rtk whole.rtk --overlap --json
        json '[.result, .complete]' '["identical",false]'
        expect 0 retick replay disk/run.rtk -- faults-game
    done
}

test_record_says_why_it_stopped_and_keeps_what_fitted() {
    small_disk 36
    expect 2 retick record -o disk/run.rtk --level dumps -- faults-game long
    has err 'disk/run.rtk: .*No space'
    expect 0 retick replay disk/run.rtk -- faults-game
}

test_no_command_leaves_half_an_output_or_harms_the_old_one() {
    small_disk 8
    RETICK_RECORD=run.rtk RETICK_LEVEL=dumps RETICK_STOP_AFTER=40 expect 0 faults-game long
    expect 0 retick export run.rtk --to 5 -o run.csv
    echo 'an earlier output' >disk/out
    no_room retick repair run.rtk -o disk/out
    no_room retick report run.rtk -o disk/out
    no_room retick export run.rtk -o disk/out
    no_room retick import run.csv -o disk/out
    no_room retick replay run.rtk -o disk/out --level dumps -- faults-game
}

test_a_full_temporary_folder_is_trouble_and_never_a_verdict() {
    small_disk 4
    RETICK_RECORD=run.rtk RETICK_LEVEL=dumps expect 0 faults-game long
    expect 0 retick report run.rtk -o run.zip
    expect 0 retick export run.rtk --to 5 -o run.csv
    export TMPDIR=$PWD/disk
    no_room retick info run.zip
    no_room retick diff run.csv run.rtk
    no_room retick replay run.rtk -- faults-game
    no_room retick verify run.rtk --no-keep -- faults-game
    no_room retick bisect run.rtk --left faults-game --right 'faults-game bug'
    no_room retick minimize run.rtk --left faults-game --right 'faults-game bug' -o small.rtk
    no_room retick hunt run.rtk -- faults-game
}

test_no_world_is_left_half_written() {
    local -ra prove=(retick-world prove --size 40x40 --generations 2 --picture 400)
    small_disk 8
    expect 0 "${prove[@]}" -o world
    head -c 8192 /dev/zero >disk/filler
    no_room retick-world bake world -o disk/out
    no_room "${prove[@]}" -o disk/world
}

run_tests
