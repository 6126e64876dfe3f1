/* Tells a changed game from platforms that disagree, and from a platform that disagrees with
 * itself, by comparing a log's runs with each other. Each platform is first compared with the
 * baseline, and with its own repeats. Platforms that agree then form a group, and the first of each
 * later group is bisected against the first of all. */
#include "replay/verify/baseline.h"

#include "diff/finding/gaps.h"
#include "replay/bisect/bisect.h"

/* A platform's runs, by the index of the platform and of the repeat. */
typedef struct run_id {
    size_t platform;
    size_t repeat;
} run_id;

static rtk_verdict verdict_of(const rtk_baseline_run *attempt)
{
    return attempt->compared ? rtk_verdict_of(&attempt->replay.finding) : RTK_VERDICT_INCONCLUSIVE;
}

/* The first attempt with the platform's verdict. An update must hear of any that failed. */
static rtk_baseline_run *worst_attempt(const rtk_baseline *baseline, size_t platform)
{
    rtk_baseline_run *chosen = rtk_baseline_attempt(baseline, platform, 0);
    for (size_t i = 0; i < baseline->options->repeat; i++) {
        rtk_baseline_run *attempt = rtk_baseline_attempt(baseline, platform, i);
        if (baseline->options->update && !attempt->compared) {
            return attempt;
        }
        if (rtk_verdict_join(verdict_of(chosen), verdict_of(attempt)) != verdict_of(chosen)) {
            chosen = attempt;
        }
    }
    return chosen;
}

static void leave_inconclusive(rtk_check *check, const rtk_finding *finding)
{
    rtk_error reason;
    rtk_say_gaps(&reason, finding);
    check->result = RTK_CHECK_INCONCLUSIVE;
    check->error = rtk_finding_copy(&check->finding, reason.message);
}

static void keep_against_baseline(const rtk_baseline *baseline, size_t platform,
                                  const rtk_replay *replay)
{
    rtk_check *check = &baseline->result->checks[platform];
    const char *log =
        replay->dump_log.text[0] != '\0' ? replay->dump_log.text : replay->run_log.text;
    const char *name =
        rtk_finding_format(&check->finding, "on-%s", baseline->options->platforms[platform].name);
    check->kept.logs[RTK_RIGHT] = rtk_baseline_keep(baseline, check, log, name);
    if (check->kept.logs[RTK_RIGHT] != NULL) {
        check->kept.logs[RTK_LEFT] =
            rtk_baseline_keep(baseline, check, baseline->opened.log_path, "baseline");
    }
}

static void check_against_baseline(const rtk_baseline *baseline, size_t platform)
{
    rtk_check *check = &baseline->result->checks[platform];
    for (size_t i = 0; i < baseline->options->repeat; i++) {
        const rtk_baseline_run *attempt = rtk_baseline_attempt(baseline, platform, i);
        check->frames_compared += attempt->compared ? attempt->replay.finding.frames_compared : 0;
        check->seconds += attempt->replay.run.seconds;
    }
    rtk_baseline_run *attempt = worst_attempt(baseline, platform);
    rtk_replay *replay = &attempt->replay;
    if (attempt->compared) {
        check->finding = replay->finding;
        rtk_finding_init(&replay->finding);
        const rtk_verdict verdict = rtk_verdict_of(&check->finding);
        check->result = verdict == RTK_VERDICT_SAME ? RTK_CHECK_PASSED : RTK_CHECK_DIVERGED;
        /* What an old baseline cannot vouch for is a reason to update it. */
        if (verdict == RTK_VERDICT_INCONCLUSIVE && !baseline->options->update) {
            leave_inconclusive(check, &check->finding);
        }
    } else {
        rtk_check_fail(check, &attempt->error);
    }
    if (rtk_run_failed(&replay->run)) {
        check->outcome = replay->run.outcome;
        check->output = rtk_finding_copy(&check->finding, rtk_output_end(replay->run.output));
    }
    if (check->result != RTK_CHECK_PASSED && !baseline->options->update) {
        keep_against_baseline(baseline, platform, replay);
    }
    /* Its re-run for the values differed from its first run. */
    if (check->finding.cause == RTK_CAUSE_UNSTABLE) {
        check->result = RTK_CHECK_UNSTABLE;
    }
}

static rtk_named_log run_log(const rtk_baseline *baseline, run_id run)
{
    const rtk_replay *replay = &rtk_baseline_attempt(baseline, run.platform, run.repeat)->replay;
    const bool has_dumps = replay->all_dumps_log.text[0] != '\0';
    return (rtk_named_log){has_dumps ? replay->all_dumps_log.text : replay->run_log.text,
                           rtk_launch_name(&baseline->launches[run.platform])};
}

/* Runs two platforms again, side by side. Free the bisection whatever the result. */
static bool bisect(const rtk_baseline *baseline, run_id left, run_id right, rtk_bisect_depth depth,
                   rtk_bisection *bisection, rtk_error *error)
{
    const rtk_bisect_options options = {
        .log = baseline->opened.log_path,
        .log_name = baseline->result->name,
        .sides = {&baseline->launches[left.platform], &baseline->launches[right.platform]},
        .compare = baseline->options->compare,
        .control = {.timeout_seconds = baseline->options->timeout_seconds},
        .depth = depth,
        .root_seconds = baseline->options->root_seconds,
        .source_root = baseline->options->source_root,
        .no_snapshots = true};
    return rtk_bisect(&options, bisection, error);
}

static void take_finding(rtk_finding *finding, rtk_bisection *bisection)
{
    rtk_finding_free(finding);
    *finding = bisection->finding;
    rtk_finding_init(&bisection->finding);
}

/* Free the finding whatever the result. If they cannot be compared, the right's check is in
 * trouble. */
static rtk_found runs_differ(const rtk_baseline *baseline, run_id left, run_id right,
                             rtk_finding *finding)
{
    rtk_check *check = &baseline->result->checks[right.platform];
    rtk_compare_options options = baseline->options->compare;
    options.skip_spread = true;
    options.left_is_rerun = true;
    options.right_is_rerun = true;
    options.progress = (rtk_progress){0};
    rtk_error error;
    bool compared = rtk_named_logs_compare(run_log(baseline, left), run_log(baseline, right),
                                           &options, finding, &error);
    if (compared && finding->result != RTK_DIVERGED && finding->needs_dumps) {
        rtk_bisection bisection;
        compared = bisect(baseline, left, right, RTK_BISECT_TO_FRAME, &bisection, &error);
        take_finding(finding, &bisection);
        rtk_bisection_free(&bisection);
    }
    const rtk_verdict verdict = compared ? rtk_verdict_of(finding) : RTK_VERDICT_INCONCLUSIVE;
    if (verdict != RTK_VERDICT_INCONCLUSIVE) {
        return verdict == RTK_VERDICT_DIFFERENT ? RTK_FOUND : RTK_NONE;
    }
    if (check->result == RTK_CHECK_PASSED || baseline->options->update) {
        if (compared) {
            leave_inconclusive(check, finding);
        } else {
            rtk_check_fail(check, &error);
        }
    }
    return RTK_FAILED;
}

/* Takes `finding`, which is from checksums, and bisects the two for the values and the root. */
static void explain_disagreement(const rtk_baseline *baseline, run_id left, run_id right,
                                 rtk_finding *finding)
{
    rtk_check *check = &baseline->result->checks[right.platform];
    check->peer = (int32_t)left.platform;
    check->disagreement = *finding;
    rtk_bisection bisection;
    rtk_error ignored;
    const rtk_bisect_depth depth =
        baseline->options->root_seconds > 0 ? RTK_BISECT_TO_ROOT : RTK_BISECT_TO_FIELD;
    const bool has_dumps = bisect(baseline, left, right, depth, &bisection, &ignored) &&
                           bisection.dump_logs[RTK_LEFT].text[0] != '\0';
    if (has_dumps) {
        take_finding(&check->disagreement, &bisection);
    }
    const run_id runs[RTK_SIDES] = {left, right};
    const rtk_platform *platforms = baseline->options->platforms;
    for (rtk_side side = RTK_LEFT; side <= RTK_RIGHT; side++) {
        const char *log =
            has_dumps ? bisection.dump_logs[side].text : run_log(baseline, runs[side]).path;
        const char *name = rtk_finding_format(&check->finding, "between-%s-and-%s.%s",
                                              platforms[left.platform].name,
                                              platforms[right.platform].name, rtk_side_name(side));
        check->kept_disagreement.logs[side] = rtk_baseline_keep(baseline, check, log, name);
    }
    rtk_bisection_free(&bisection);
}

static void check_repeats(const rtk_baseline *baseline, size_t platform)
{
    rtk_check *check = &baseline->result->checks[platform];
    const run_id first = {platform, 0};
    for (size_t i = 1; i < baseline->options->repeat && check->result != RTK_CHECK_FAILED; i++) {
        const run_id again = {platform, i};
        rtk_finding finding;
        if (runs_differ(baseline, first, again, &finding) == RTK_FOUND) {
            check->result = RTK_CHECK_UNSTABLE;
            explain_disagreement(baseline, first, again, &finding);
            return;
        }
        rtk_finding_free(&finding);
    }
}

/* Puts a platform into the first group whose first member it agrees with, or starts another. */
static void join_group(const rtk_baseline *baseline, size_t platform, size_t *first_members,
                       int32_t *count)
{
    rtk_check *check = &baseline->result->checks[platform];
    const run_id run = {platform, 0};
    rtk_finding against_first;
    rtk_finding_init(&against_first);
    rtk_found differs = RTK_FOUND;
    int32_t group = 0;
    for (; group < *count; group++) {
        rtk_finding other;
        rtk_finding_init(&other);
        differs = runs_differ(baseline, (run_id){first_members[group], 0}, run,
                              group == 0 ? &against_first : &other);
        rtk_finding_free(&other);
        if (differs != RTK_FOUND) {
            break;
        }
    }
    check->group = differs != RTK_FAILED ? group : RTK_UNKNOWN;
    if (check->group > 0 && check->result != RTK_CHECK_DIVERGED) {
        check->result = RTK_CHECK_DISAGREES;
    }
    if (check->group == *count) {
        first_members[(*count)++] = platform;
        if (group > 0) {
            explain_disagreement(baseline, (run_id){first_members[0], 0}, run, &against_first);
            return;
        }
    }
    rtk_finding_free(&against_first);
}

/* Those that match the baseline go first, so that the others are described against one of them. */
static void group_platforms(const rtk_baseline *baseline)
{
    static const rtk_check_result order[] = {RTK_CHECK_PASSED, RTK_CHECK_DIVERGED,
                                             RTK_CHECK_INCONCLUSIVE};
    bool has_joined[RTK_MAX_PLATFORMS] = {false};
    size_t first_members[RTK_MAX_PLATFORMS];
    int32_t count = 0;
    for (size_t turn = 0; turn < RETICK_COUNT(order); turn++) {
        for (size_t platform = 0; platform < baseline->options->platform_count; platform++) {
            if (baseline->result->checks[platform].result == order[turn] && !has_joined[platform]) {
                has_joined[platform] = true;
                join_group(baseline, platform, first_members, &count);
            }
        }
    }
}

static rtk_log_status status_of(const rtk_check *check)
{
    if (check->result == RTK_CHECK_UNSTABLE) {
        return RTK_LOG_STATUS_UNSTABLE;
    }
    if (check->group > 0) {
        return RTK_LOG_STATUS_PLATFORMS_DISAGREE;
    }
    if (rtk_check_in_trouble(check)) {
        return RTK_LOG_STATUS_TROUBLE;
    }
    return check->result == RTK_CHECK_DIVERGED ? RTK_LOG_STATUS_CHANGED : RTK_LOG_STATUS_PASSED;
}

void rtk_baseline_judge(rtk_baseline *baseline)
{
    rtk_verified_log *result = baseline->result;
    const size_t platform_count = baseline->options->platform_count;
    for (size_t platform = 0; baseline->ready && platform < platform_count; platform++) {
        check_against_baseline(baseline, platform);
        check_repeats(baseline, platform);
    }
    group_platforms(baseline);
    for (size_t platform = 0; platform < platform_count; platform++) {
        const rtk_log_status status = status_of(&result->checks[platform]);
        result->status = status > result->status ? status : result->status;
    }
    rtk_error error;
    if (baseline->options->update && result->status <= RTK_LOG_STATUS_CHANGED &&
        !rtk_baseline_update(baseline, &error)) {
        rtk_check_fail(&result->checks[0], &error);
        result->status = RTK_LOG_STATUS_TROUBLE;
    }
}
