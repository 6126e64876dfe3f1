#!/usr/bin/env bash
# The conditions that hunt varies, and `retick pinned`, on the game of tests/e2e/conditions/.
# shellcheck source=tests/support/e2e.bash
source "$(dirname "$0")/../support/e2e.bash"
source "$ROOT/tests/support/watch.bash"
source "$ROOT/tests/support/roots.bash"

SOURCE=$ROOT/tests/e2e/conditions/game.c

# build NAME [ARGUMENT...]: makes ./NAME, once for all tests.
build() {
    [[ -e $BIN/retick-conditions.so ]] || skip "the conditions need Linux and glibc"
    [[ -e $SHARED/$1 ]] || gcc -g -O1 -I"$ROOT/record/include" -o "$SHARED/$1" "$SOURCE" "${@:2}" \
        "$BUILD/libretick.a" -lzstd -pthread -lm
    ln -sf "$SHARED/$1" .
}

# hunt STATUS CASE [OPTION...]
hunt() {
    build game
    expect 0 retick record -o run.rtk -- ./game "$2"
    expect "$1" retick hunt run.rtk --source-root "$ROOT" --json "${@:3}" -- ./game "$2"
}

# The cause is the only one, its line is on the chain, and the command shows it again.
finds() {
    mkdir mods
    touch mods/{a,b,c}
    hunt 1 "$1"
    json '[.experiments[].cause | values] | unique' "[\"$1\"]"
    json .first.frame 12
    local -r command=$(jq -r '[.experiments[].command | values][0]' out)
    leads_to "$SOURCE" "/\* $1 \*/"
    PATH=$BUILD:$PATH expect 1 eval "$command --no-line --json"
    json .first.frame 12
}

for cause in time-zone cpu-count fp-mode directory-order random-device address-order \
    uninitialised-memory; do
    eval "test_finds_${cause//-/_}() { finds $cause; }"
done

test_a_timed_wait_and_a_small_stack_are_no_faults() {
    local habit
    for habit in timed-wait small-stack; do
        hunt 0 "$habit"
        json '[.experiments[] | select(.result == "identical")] | length >= 14' true
    done
}

test_floats_follow_the_rounding_mode_only_when_that_is_asked() {
    hunt 0 floats
    json '.experiments[] | select(.name == "fp-mode") | .result' skipped
    hunt 1 floats --only fp-mode
    json .cause fp-mode
}

test_a_hang_under_one_condition_is_a_hit() {
    build game
    expect 0 retick record -o run.rtk -- "$BUILD/retick" pinned -- ./game hang
    expect 1 retick hunt run.rtk --only heap --timeout 2 --json -- ./game hang
    json '[.cause, .first.frame]' '["uninitialised-memory",3]'
}

test_runs_that_differ_when_pinned_go_on_to_their_root() {
    hunt 1 process
    json .cause unstable
    leads_to "$SOURCE" '/\* process \*/'
}

test_a_condition_that_took_no_effect_is_skipped() {
    build own-malloc -fno-builtin "$ROOT/tests/e2e/conditions/allocator.c"
    build static -static
    local program
    for program in own-malloc static; do
        expect 0 retick record -o run.rtk -- "./$program"
        expect 2 retick hunt run.rtk --only heap --only heap-order --json -- "./$program"
        json '[.experiments[].result]' '["identical","skipped","skipped"]'
    done
    expect 0 retick record -o run.rtk -- ./static fresh-block
    expect 1 retick hunt run.rtk --only heap -- ./static fresh-block
}

test_writes_and_draws_between_frames_are_named() {
    hunt 0 hud --only pinned
    json '[.between_frames[] | [.after_frame, .cell]]' '[[7,"heroes[1].gold"],[9,null]]'
    json '[.between_frames[1].stack[0].line]' "$(lines_marked "$SOURCE" 'hud draw')"
    needs_watchpoints
    json '[.between_frames[0].stack[0].line]' "$(lines_marked "$SOURCE" 'hud write')"
    has err 'after frame 7, the game changes heroes\[1\].gold, at .*game.c:[0-9]+ in draw_hud'
    hunt 0 none --only pinned
    json .between_frames '[]'
}

test_an_experiment_is_a_side_of_minimize_and_verify() {
    build game
    local -r pinned="$BUILD/retick pinned"
    expect 0 retick record -o run.rtk --full-hashes -- "$BUILD/retick" pinned -- ./game time-zone
    expect 1 retick verify run.rtk --root-time 0 --platform "here=$pinned -- ./game time-zone" \
        --platform "there=$pinned time-zone=-03:30 -- ./game time-zone"
    expect 0 retick minimize run.rtk -o short.rtk --left "$pinned -- ./game time-zone" \
        --right "$pinned time-zone=+09:00 -- ./game time-zone"
    has out 'heroes.gold still diverges at frame 12'
}

test_the_launcher_exits_as_its_program_does_and_refuses_bad_conditions() {
    build game
    expect 7 retick pinned cpu-count=13 -- sh -c 'getconf _NPROCESSORS_ONLN; date +%Y%z; exit 7'
    has out '^13$'
    has out '^2021\+0000$'
    expect 127 retick pinned -- ./missing
    expect 2 retick pinned heep=1 -- true
    has err 'no condition "heep"; there are heap, stack'
    expect 2 retick pinned heap=256 -- true
    has err 'heap takes a number from 0 to 255'
    expect 2 retick pinned locale=../x -- true
}

test_termination_leaves_nothing_behind() {
    build game
    expect 0 retick record -o run.rtk -- ./game
    mkdir scratch
    TMPDIR=$PWD/scratch retick hunt run.rtk --only locale --only pinned --repeats 9999 -- ./game &
    until [[ -n $(find scratch -name LC_NUMERIC) ]] || (($(find scratch | wc -l) > 40)); do
        sleep 0.05
    done
    kill -TERM $!
    wait $! || true
    [[ -z $(ls -A scratch) ]] || fail "left behind: $(ls -AR scratch)"
}

run_tests
