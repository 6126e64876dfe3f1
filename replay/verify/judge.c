/* Tells a changed game from platforms that disagree, and from a platform that disagrees with
 * itself, by comparing a log's runs with each other. */
#include "replay/verify/entry.h"

#include "replay/bisect/bisect.h"

/* A platform's runs, by the index of the platform and of the repeat. */
typedef struct run_id {
    size_t platform;
    size_t repeat;
} run_id;

static bool diverged(const rtk_attempt *attempt)
{
    return attempt->compared && attempt->replay.finding.result == RTK_DIVERGED;
}

/* The attempt that speaks for a platform: one that diverged, else one that failed, else the first.
 */
static rtk_attempt *worst_attempt(const rtk_entry *entry, size_t platform)
{
    rtk_attempt *chosen = rtk_entry_attempt(entry, platform, 0);
    for (size_t i = 1; i < entry->options->repeat && !diverged(chosen); i++) {
        rtk_attempt *attempt = rtk_entry_attempt(entry, platform, i);
        if (diverged(attempt) || (chosen->compared && !attempt->compared)) {
            chosen = attempt;
        }
    }
    return chosen;
}

static void keep_against_baseline(const rtk_entry *entry, size_t platform, const rtk_replay *replay)
{
    rtk_check *check = &entry->result->checks[platform];
    const char *log =
        replay->dump_log.text[0] != '\0' ? replay->dump_log.text : replay->run_log.text;
    const char *name =
        rtk_finding_format(&check->finding, "on-%s", entry->options->platforms[platform].name);
    check->kept.logs[RTK_RIGHT] = rtk_entry_keep(entry, check, log, name);
    if (check->kept.logs[RTK_RIGHT] != NULL) {
        check->kept.logs[RTK_LEFT] =
            rtk_entry_keep(entry, check, entry->opened.log_path, "baseline");
    }
}

static void check_against_baseline(const rtk_entry *entry, size_t platform)
{
    rtk_check *check = &entry->result->checks[platform];
    for (size_t i = 0; i < entry->options->repeat; i++) {
        const rtk_attempt *attempt = rtk_entry_attempt(entry, platform, i);
        check->frames_compared += attempt->compared ? attempt->replay.finding.frames_compared : 0;
        check->seconds += attempt->replay.run.seconds;
    }
    rtk_attempt *attempt = worst_attempt(entry, platform);
    rtk_replay *replay = &attempt->replay;
    if (attempt->compared) {
        check->finding = replay->finding;
        rtk_finding_init(&replay->finding);
        check->result =
            check->finding.result == RTK_DIVERGED ? RTK_CHECK_DIVERGED : RTK_CHECK_PASSED;
    } else {
        rtk_check_fail(check, &attempt->error);
    }
    if (rtk_run_failed(&replay->run)) {
        check->outcome = replay->run.outcome;
        check->output = rtk_finding_copy(&check->finding, rtk_output_end(replay->run.output));
    }
    if (check->result != RTK_CHECK_PASSED && !entry->options->update) {
        keep_against_baseline(entry, platform, replay);
    }
    /* Its re-run for the values differed from its first run. */
    if (check->finding.cause != NULL) {
        check->result = RTK_CHECK_UNSTABLE;
    }
}

static rtk_named_log run_log(const rtk_entry *entry, run_id run)
{
    return (rtk_named_log){rtk_entry_attempt(entry, run.platform, run.repeat)->replay.run_log.text,
                           rtk_launch_name(&entry->launches[run.platform])};
}

/* Free the finding whatever the result. If they cannot be compared, the right's check has failed.
 */
static rtk_found runs_differ(const rtk_entry *entry, run_id left, run_id right,
                             rtk_finding *finding)
{
    rtk_compare_options options = entry->options->compare;
    options.skip_spread = true;
    options.progress = (rtk_progress){0};
    rtk_error error;
    if (!rtk_named_logs_compare(run_log(entry, left), run_log(entry, right), &options, finding,
                                &error)) {
        rtk_check *check = &entry->result->checks[right.platform];
        if (check->result == RTK_CHECK_PASSED || entry->options->update) {
            rtk_check_fail(check, &error);
        }
        return RTK_FAILED;
    }
    return finding->result == RTK_DIVERGED ? RTK_FOUND : RTK_NONE;
}

/* Takes `finding`, which is from checksums, and bisects the two for the row and the values. */
static void explain_disagreement(const rtk_entry *entry, run_id left, run_id right,
                                 rtk_finding *finding)
{
    rtk_check *check = &entry->result->checks[right.platform];
    check->peer = (int32_t)left.platform;
    check->disagreement = *finding;
    rtk_bisect_options options = {
        .log = entry->opened.log_path,
        .log_name = entry->result->name,
        .sides = {&entry->launches[left.platform], &entry->launches[right.platform]},
        .compare = entry->options->compare,
        .control = {.timeout_seconds = entry->options->timeout_seconds},
        .depth = RTK_BISECT_TO_FIELD,
        .no_snapshots = true};
    rtk_bisection bisection;
    rtk_error ignored;
    const bool has_dumps =
        rtk_bisect(&options, &bisection, &ignored) && bisection.dump_logs[RTK_LEFT].text[0] != '\0';
    if (has_dumps) {
        rtk_finding_free(&check->disagreement);
        check->disagreement = bisection.finding;
        rtk_finding_init(&bisection.finding);
    }
    const run_id runs[RTK_SIDES] = {left, right};
    const rtk_platform *platforms = entry->options->platforms;
    for (rtk_side side = RTK_LEFT; side <= RTK_RIGHT; side++) {
        const char *log =
            has_dumps ? bisection.dump_logs[side].text : run_log(entry, runs[side]).path;
        const char *name = rtk_finding_format(&check->finding, "between-%s-and-%s.%s",
                                              platforms[left.platform].name,
                                              platforms[right.platform].name, rtk_side_name(side));
        check->kept_disagreement.logs[side] = rtk_entry_keep(entry, check, log, name);
    }
    rtk_bisection_free(&bisection);
}

static void check_repeats(const rtk_entry *entry, size_t platform)
{
    rtk_check *check = &entry->result->checks[platform];
    const run_id first = {platform, 0};
    for (size_t i = 1; i < entry->options->repeat && check->result != RTK_CHECK_FAILED; i++) {
        const run_id again = {platform, i};
        rtk_finding finding;
        if (runs_differ(entry, first, again, &finding) == RTK_FOUND) {
            check->result = RTK_CHECK_UNSTABLE;
            explain_disagreement(entry, first, again, &finding);
            return;
        }
        rtk_finding_free(&finding);
    }
}

/* Puts a platform into the first group whose founder it agrees with, or founds another. */
static void join_group(const rtk_entry *entry, size_t platform, size_t *founders, int32_t *count)
{
    rtk_check *check = &entry->result->checks[platform];
    const run_id run = {platform, 0};
    rtk_finding against_first;
    rtk_finding_init(&against_first);
    rtk_found differs = RTK_FOUND;
    int32_t group = 0;
    for (; group < *count; group++) {
        rtk_finding other;
        rtk_finding_init(&other);
        differs = runs_differ(entry, (run_id){founders[group], 0}, run,
                              group == 0 ? &against_first : &other);
        rtk_finding_free(&other);
        if (differs != RTK_FOUND) {
            break;
        }
    }
    check->group = differs != RTK_FAILED ? group : RTK_UNKNOWN;
    if (check->group > 0 && check->result == RTK_CHECK_PASSED) {
        check->result = RTK_CHECK_DISAGREES;
    }
    if (check->group == *count) {
        founders[(*count)++] = platform;
        if (group > 0) {
            explain_disagreement(entry, (run_id){founders[0], 0}, run, &against_first);
            return;
        }
    }
    rtk_finding_free(&against_first);
}

/* Those that match the baseline go first, so that the others are described against one of them. */
static void group_platforms(const rtk_entry *entry)
{
    static const rtk_check_result order[] = {RTK_CHECK_PASSED, RTK_CHECK_DIVERGED};
    size_t founders[RTK_MAX_PLATFORMS];
    int32_t count = 0;
    for (size_t turn = 0; turn < RETICK_COUNT(order); turn++) {
        for (size_t platform = 0; platform < entry->options->platform_count; platform++) {
            if (entry->result->checks[platform].result == order[turn]) {
                join_group(entry, platform, founders, &count);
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
    if (check->result == RTK_CHECK_FAILED) {
        return RTK_LOG_STATUS_TROUBLE;
    }
    return check->result == RTK_CHECK_DIVERGED ? RTK_LOG_STATUS_CHANGED : RTK_LOG_STATUS_PASSED;
}

void rtk_entry_judge(rtk_entry *entry)
{
    rtk_verified_log *result = entry->result;
    const size_t platform_count = entry->options->platform_count;
    for (size_t platform = 0; entry->ready && platform < platform_count; platform++) {
        check_against_baseline(entry, platform);
        check_repeats(entry, platform);
    }
    group_platforms(entry);
    for (size_t platform = 0; platform < platform_count; platform++) {
        const rtk_log_status status = status_of(&result->checks[platform]);
        result->status = status > result->status ? status : result->status;
    }
    rtk_error error;
    if (entry->options->update && result->status <= RTK_LOG_STATUS_CHANGED &&
        !rtk_entry_update(entry, &error)) {
        rtk_check_fail(&result->checks[0], &error);
        result->status = RTK_LOG_STATUS_TROUBLE;
    }
}
