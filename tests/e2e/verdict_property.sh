#!/usr/bin/env bash
# Crosses each change of schema with each command, and with a level, a sampling, a cut and an
# --ignore drawn from a seed. Each case runs with and without one lasting difference. The exit code
# that it must give comes from the table in docs/findings.md, which `expected` restates.
# SEED and ROUNDS choose other and more cases. It makes hundreds of runs, so it uses the plain retick.
# shellcheck source=tests/e2e/verdict/game.bash
source "$(dirname "$0")/verdict/game.bash"
PATH=$BUILD:$PATH

CHANGES=(none reorder new-field new-table wide unordered drop cosmetic rename rename-input
    rename+flag rename-table+flag rename-input+flag)
LEVELS=(fingerprints full dumps)
declare -A RENAMES=([rename]=units.hp=health [rename-table]=units=actors
    [rename-input]=orders.amount=orders.damage)
declare -i state drawn

draw() {
    state=$(((state * 1103515245 + 12345) % 2147483648))
    drawn=$((state / 65536 % $1))
}

# Whether the checksums can decide every frame, with the re-runs that the command can make.
can_decide() {
    case $command:$level in
    bisect:* | hunt:* | minimize:* | *:dumps | replay:full | verify:full) ;;
    replay:* | verify:*) ((!ignores)) ;;
    *:full) [[ $change != @(wide|unordered) ]] ;;
    *) ((!ignores)) && [[ $change == @(none|reorder|rename-input+flag) ]] ;;
    esac
}

# The exit code with no difference planted.
expected() {
    if [[ $change == @(rename|rename-input) ]] ||
        { [[ $change == @(drop|cosmetic) ]] && ((!ignores)); } ||
        [[ $change == new-* && $command != @(replay|verify) ]] ||
        { [[ $command == @(diff|verify|triage) ]] && ((is_cut)); } || ! can_decide; then
        echo 2
    else
        echo 0
    fi
}

record_as() {
    local -x RETICK_EVERY=$every MATCH PEER
    [[ $level == fingerprints ]] || local -x RETICK_FULL_HASHES=1
    [[ $level != dumps ]] || local -x RETICK_LEVEL=dumps
    [[ $command != triage ]] || MATCH=m PEER=$1
    rm -f "$1"
    recorded "$@"
}

# Prints the command's exit code, for the old game against one with these switches.
status_with() {
    local -a words
    local status=0
    case $command in
    diff | triage)
        record_as b.rtk "$1"
        words=(b.rtk)
        ;;
    replay) words=(-- env "GAME=$1" verdict-game) ;;
    verify) words=(--no-keep -- env "GAME=$1" verdict-game) ;;
    bisect) words=(--no-line --left verdict-game --right "GAME='$1' verdict-game") ;;
    hunt) words=(--only pinned --repeats 1 --vary "GAME=$1" -- verdict-game) ;;
    minimize) words=(-o small.rtk --budget 0.001 --left verdict-game --right "GAME='$1' verdict-game") ;;
    esac
    retick "$command" a.rtk "${flags[@]}" "${words[@]}" >out 2>err || status=$?
    # Triage counts desyncs, and exits with 0 once it has.
    if [[ $command:$status == triage:0 ]] && ! grep -q '^0 of 1 match desynced' out; then
        status=1
    fi
    echo "$status"
}

# check SWITCHES PATTERN
check() {
    local -r status=$(status_with "$1")
    # shellcheck disable=SC2053 # it is a pattern
    [[ $status == $2 ]] ||
        fail "exit $status, not $2: $command, '$1', $level, every $every, cut $is_cut, ${flags[*]}" \
            $'\n'"$(cat out err)"
}

try_case() {
    local -a flags=()
    local level every is_cut ignores switches=${change%+flag} bug wanted planted
    draw ${#LEVELS[@]} && level=${LEVELS[drawn]}
    draw 2 && every=$((drawn ? 7 : 1))
    draw 3 && is_cut=$((drawn == 0))
    draw 2 && ignores=$drawn
    draw 5000 && bug="bug=$((drawn + 1))"
    draw 35 && bug+=" at=$drawn"
    [[ $change != *+flag ]] || flags+=(--rename "${RENAMES[$switches]}")
    if ((ignores)); then
        flags+=(--ignore units.debug)
        switches+=' debug=1'
    fi
    record_as a.rtk "die=$((is_cut ? 45 : -1))"
    wanted=$(expected)
    planted=1
    # A changed order could explain any fingerprint.
    [[ $wanted == 0 && $change:$level != unordered:fingerprints ]] || planted='[12]'
    [[ $change != rename-input || $command == @(diff|triage) ]] || planted=2
    if [[ $command == minimize ]]; then
        # It succeeds when it has kept a difference, and never says that the sides are equal.
        check "$switches" 2
        ((wanted == 0)) || lacks err identical
        check "$switches $bug" "${planted/1/0}"
    else
        check "$switches" "$wanted"
        check "$switches $bug" "$planted"
    fi
}

cross() {
    local -r command=$1
    local change round
    state=$((${SEED:-1} * 100 + $2))
    for ((round = 0; round < ${ROUNDS:-$3}; round++)); do
        for change in "${CHANGES[@]}"; do
            try_case
        done
    done
}

test_diff() { cross diff 1 4; }
test_replay() { cross replay 2 3; }
test_verify() { cross verify 3 3; }
test_bisect() { cross bisect 4 1; }
test_hunt() { cross hunt 5 1; }
test_minimize() { cross minimize 6 1; }
test_triage() { cross triage 7 3; }

run_tests
