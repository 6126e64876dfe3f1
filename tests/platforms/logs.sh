#!/usr/bin/env bash
# A log written on any target reads on all the others. mk/matrix/check runs this.
# shellcheck source=tests/support/e2e.bash
source "$(dirname "$0")/../support/e2e.bash"

RUN=$ROOT/mk/matrix/run
read -ra targets <<<"${TARGETS:?run this through make matrix}"
mapfile -t scenarios < <(cd "$ROOT/corpora" && dirname ./*/dumps.rtk | cut -c 3-)

declare -rA platform_of=([aarch64]=linux-aarch64 [armhf]=linux-arm [i686]=linux-i686
    [s390x]=linux-s390x [riscv64]=linux-riscv64 [windows]=windows-x86_64 [wasm32]=wasi-wasm32)

# $SHARED/SCENARIO/TARGET.rtk: each target's own log of the same match, with dumps and snapshots.
write_logs() {
    local scenario target
    [[ ! -e $SHARED/written ]] || return 0
    for scenario in "${scenarios[@]}"; do
        mkdir -p "$SHARED/$scenario"
        for target in "${targets[@]}"; do
            expect 0 retick replay "$ROOT/corpora/$scenario/dumps.rtk" --level dumps \
                --snapshot-every 5 -o "$SHARED/$scenario/$target.rtk" -- "$RUN" "$target" retick-sim
        done
    done
    touch "$SHARED/written"
}

test_every_target_decodes_the_same_contents_from_every_writer() {
    local scenario target contents
    local -a logs=()
    write_logs
    for scenario in "${scenarios[@]}"; do
        expect 0 "$RUN" "$JUDGE" read-logs "$SHARED/$scenario/${targets[0]}.rtk"
        has out ' ([1-9][0-9]+) frames \1 dumps [1-9][0-9]* snapshots '
        contents=$(cut -d ' ' -f 2- out)
        for target in "${targets[@]}"; do
            logs+=("$SHARED/$scenario/$target.rtk")
            echo "${platform_of[$target]:-linux-$(uname -m)} $contents" >>wanted
        done
    done
    for target in "${targets[@]}"; do
        expect 0 "$RUN" "$target" read-logs "${logs[@]}"
        diff --strip-trailing-cr wanted out || fail "$target reads something else"
    done
}

test_every_target_replays_a_log_from_every_writer() {
    local target
    local -a platforms=()
    write_logs
    for target in "${targets[@]}"; do
        platforms+=(--platform "$target=${RUN@Q} $target retick-sim")
    done
    expect 0 retick verify "$SHARED/signals" "${platforms[@]}" -j 1 --no-keep --json
    json '[.logs[].checks[] | select(.frames_compared > 0)] | length' $((${#targets[@]} ** 2))
}

test_every_target_resumes_from_a_snapshot_of_another() {
    local scenario target writer=${targets[-1]}
    local -i frames
    write_logs
    for scenario in "${scenarios[@]}"; do
        frames=$(retick info "$SHARED/$scenario/$writer.rtk" --json | jq .frames)
        for target in "${targets[@]}"; do
            expect 0 retick replay "$SHARED/$scenario/$writer.rtk" --from 5 --json -- \
                "$RUN" "$target" retick-sim
            json '[.result, .frames_compared]' "[\"identical\",$((frames - 5))]"
            writer=$target
        done
    done
}

run_tests
