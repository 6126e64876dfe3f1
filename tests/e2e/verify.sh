#!/usr/bin/env bash
# retick verify.
# shellcheck source=tests/support/faulty.bash
source "$(dirname "$0")/../support/faulty.bash"

corpus() {
    mkdir -p corpus/deep
    RETICK_FULL_HASHES=1 recorded corpus/a.rtk --frames 50
    RETICK_FULL_HASHES=1 recorded corpus/deep/b.rtk --frames 100
    echo 'not a log' >corpus/README
}

test_a_sound_corpus_passes_and_counts_its_frames() {
    corpus
    expect 0 retick verify corpus --repeat 2 -- faulty
    has out '300 frames compared: 2 passed'
    [[ ! -e retick-failures ]]
}

test_shards_cover_the_corpus_once() {
    corpus
    expect 0 retick verify corpus --shard 1/2 --json -- faulty
    json '[.logs[].log]' '["corpus/a.rtk"]'
    expect 0 retick verify corpus --shard 2/2 --json -- faulty
    json '[.logs[].log]' '["corpus/deep/b.rtk"]'
    expect 2 retick verify corpus --shard 3/3 -- faulty
    expect 2 retick verify corpus --shard 0/2 -- faulty
}

test_a_failure_names_the_cell_and_keeps_its_logs() {
    corpus
    expect 1 retick verify . -- faulty --bump-at 70
    has out 'at frame 70: units\[103\]\.heat is 1, not 0'
    expect 1 retick diff retick-failures/b-*/{baseline,on-local}.rtk --json
    json '[.first.frame, .first.changes[0].key]' '[70,"103"]'
    expect 0 retick verify . --json -- faulty
    json '.logs | length' 2
}

test_a_changed_game_is_told_from_platforms_that_disagree() {
    corpus
    expect 1 retick verify corpus --platform 'one=faulty --bump-at 70' --platform 'two=faulty --bump-at 70'
    has out '^corpus/a.rtk +ok +ok$'
    has out '^corpus/deep/b.rtk +frame 70 +frame 70$'
    has out 'all platforms agree, but the game has changed'
    expect 1 retick verify corpus/deep --json --platform 'one=faulty --bump-at 70' \
        --platform 'two=faulty --bump-at 70 --heal-at 90' --platform 'three=faulty --bump-at 70'
    json '.logs[0] | [.result, [.checks[].group]]' '["platforms-disagree",[0,1,0]]'
    json '.logs[0].checks[1].disagreement | [.with, .finding.first.frame, .finding.first.phase]' \
        '["one",90,"cool"]'
}

test_platforms_that_disagree_between_samples_fail() {
    RETICK_EVERY=50 recorded run.rtk
    expect 1 retick verify run.rtk --platform one=faulty --platform 'two=faulty --bump-at 7 --heal-at 9'
    has out 'two differs from one at frame 7'
}

test_repeats_catch_a_rare_difference() {
    corpus
    expect 1 retick verify corpus/a.rtk --repeat 3 --json -- faulty --bump-at 9 --once marker
    json '.logs[0].result' unstable
}

test_comparing_nothing_is_trouble() {
    mkdir empty
    expect 2 retick verify empty -- faulty
    has err 'holds no logs'
    RETICK_LEVEL=inputs recorded inputs.rtk
    expect 2 retick verify inputs.rtk -- faulty
    has err 'has no checksums'
    corpus
    expect 2 retick verify corpus -- true
    expect 2 retick verify corpus -- faulty --quit-at 0
    expect 2 retick verify corpus --ignore '*' -- faulty
    echo rubbish >corpus/bad.rtk
    expect 2 retick verify corpus --json -- faulty --quit-at 60
    json '[.logs[] | [.result, .checks[0].outcome]]' \
        '[["passed",null],["trouble",null],["trouble","ended-early"]]'
}

test_a_baseline_outlives_a_new_field() {
    corpus
    expect 0 retick verify corpus -- faulty --age
    has out 'not compared: units.age \(not in the baseline\)'
    expect 1 retick verify corpus -- faulty --age --bump-at 70
}

test_update_renews_baselines_from_their_inputs() {
    mkdir corpus
    RETICK_LEVEL=inputs recorded corpus/inputs.rtk
    RETICK_LEVEL=dumps RETICK_SNAPSHOT_EVERY=30 recorded corpus/dumps.rtk
    expect 0 retick verify corpus --update -- faulty --bump-at 70
    has out '2 updated'
    expect 0 retick verify corpus --ignore units.junk --json -- faulty --bump-at 70 --junk
    json '[.logs[].checks[0].finding.complete]' '[true,true]'
    expect 0 retick info corpus/dumps.rtk --json
    json '[.level, .inputs]' '["dumps",69]'
    expect 0 retick replay corpus/dumps.rtk --from 100 -- faulty --bump-at 70 --loads loads
    has loads '^90$'
    expect 0 retick verify corpus --update -- faulty --bump-at 70
    has out '0 updated, 2 up to date'
}

test_update_refuses_runs_that_disagree_or_lose_inputs() {
    corpus
    cp -r corpus before
    expect 1 retick verify corpus --update --no-keep -- faulty --age --bump-at 70 --by-pid
    has out 'refused'
    expect 1 retick verify corpus --update --no-keep --platform one=faulty --platform 'two=faulty --bump-at 7'
    expect 2 retick verify corpus --update -- faulty --deaf
    diff -r corpus before
}

test_reports_for_ci_keep_a_strangers_text_as_text() {
    mkdir corpus
    recorded $'corpus/a<b>&",\n::notice::|.rtk'
    recorded corpus/short.rtk --frames 10
    GITHUB_ACTIONS=true GITHUB_STEP_SUMMARY=summary.md \
        expect 1 retick verify corpus --junit report.xml -- faulty --bump-at 70
    has out '^::error file=corpus/a<b>&"%2C.*%3A%3Anotice.*::.*frame 70'
    lacks out '^ *::notice'
    has summary.md '^\| corpus.*short.*\| ok \|$'
    has summary.md '\*\*frame 70\*\*'
    has report.xml '<testsuites name="retick verify" tests="2" failures="1" errors="0"'
    has report.xml 'name="corpus/a&lt;b&gt;&amp;&quot;'
    has report.xml '<failure .*units\[103\]\.heat'
}

test_early_trouble_replaces_a_green_junit_file() {
    corpus
    mkdir empty
    expect 0 retick verify corpus --junit report.xml -- faulty
    expect 2 retick verify empty --junit report.xml -- faulty
    has report.xml '<testsuites name="retick verify" tests="1" failures="0" errors="1"'
    has report.xml '<error type="trouble" message="empty holds no logs'
}

test_github_gets_ten_errors_and_no_command_of_the_games() {
    local copy
    recorded run.rtk --frames 3
    GITHUB_STEP_SUMMARY=missing/summary.md expect 0 retick verify run.rtk -- faulty
    has err 'warning: .*summary'
    mkdir corpus
    for copy in {1..12}; do
        cp run.rtk "corpus/$copy.rtk"
    done
    expect 2 retick verify corpus --github -- sh -c 'echo "a ##[add-mask]b"; exit 3'
    (($(grep -c '^::error' out) == 10))
    has out '^::error .*3 more failed'
    has out 'add-mask'
    lacks out '##\['
    expect 2 retick verify run.rtk --json -- sh -c 'echo "a ##[add-mask]b"; exit 3'
    lacks out '##\['
    json '.logs[0].checks[0].output' 'a ##[add-mask]b'
}

test_the_manuals_workflow_passes_with_its_one_baseline() {
    mkdir -p baselines builds/{gcc,clang}
    recorded baselines/skirmish.rtk
    ln -s "$BUILD/tests/faulty" builds/gcc/game
    ln -s "$BUILD/tests/faulty" builds/clang/game
    # The file `out` is taken.
    sed -n '/^ *retick verify baselines$/,/^$/{s|=out/|=builds/|;p}' "$ROOT/docs/ci.md" | tr -d '\n' >step
    expect 0 bash step
    has out '2 passed'
    has retick.xml 'tests="2" failures="0" errors="0"'
}

test_git_bisect_skips_a_commit_whose_report_cannot_be_written() {
    [[ -w /dev/full ]] || skip 'no /dev/full'
    recorded run.rtk
    expect 125 sh -c 'retick verify run.rtk --git-bisect -- faulty >/dev/full'
}

test_an_update_keeps_a_late_join_a_crash_and_predictions() {
    local log
    mkdir corpus
    recorded corpus/joined.rtk --join-at 60
    recorded corpus/predicted.rtk --rollback
    recorded corpus/crashed.rtk --handler --fuse-crashes || true
    cp -r corpus before
    expect 0 retick verify corpus --update -- faulty
    has out '3 updated'
    expect 0 retick verify corpus -- faulty
    for log in joined predicted crashed; do
        expect 0 retick info "before/$log.rtk" --json
        mv out old
        expect 0 retick info "corpus/$log.rtk" --json
        json '[.first_frame, .last_frame, .inputs]' "$(jq -c '[.first_frame, .last_frame, .inputs]' old)"
    done
}

test_git_bisect_finds_a_planted_commit_and_skips_a_broken_one() {
    local commit
    corpus
    export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
    git init -q repository
    cd repository || return
    git config user.name test
    git config user.email test@example.invalid
    for commit in 1 2 3 4 5 6 7 8 9; do
        case $commit in
        4 | 5) echo 'exec ./does-not-build' ;;
        [789]) echo 'exec faulty --bump-at 70' ;;
        *) echo 'exec faulty' ;;
        esac >game.sh
        echo "# change $commit" >>game.sh
        git add game.sh
        git commit -q -m "change $commit"
    done
    git bisect start HEAD HEAD~8
    expect 0 git bisect run retick verify ../corpus --git-bisect -- sh game.sh
    [[ $(git log -1 --format=%s refs/bisect/bad) == 'change 7' ]]
    git bisect log >steps
    has steps '^git bisect skip'
    expect 125 retick verify ../corpus --git-bisect --mistyped
}

test_an_interrupt_stops_every_job() {
    corpus
    interrupted INT 130 2 retick verify corpus -j 2 --junit report.xml -- faulty --hang-at 5 --pid-file pids
    [[ ! -e report.xml ]]
}

run_tests
