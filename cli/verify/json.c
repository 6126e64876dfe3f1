/* A verification as JSON; docs/findings.md lists the keys. */
#include "cli/verify/report.h"

#include "cli/print.h"

static json_t *kept_json(const rtk_kept_pair *kept)
{
    json_t *logs = json_array();
    for (size_t side = 0; side < RTK_SIDES; side++) {
        if (kept->logs[side] != NULL) {
            rtk_json_add(logs, rtk_json_text(kept->logs[side]));
        }
    }
    return logs;
}

static json_t *disagreement_json(const rtk_verification *all, const rtk_check *check)
{
    if (check->peer == RTK_UNKNOWN) {
        return json_null();
    }
    json_t *object = json_object();
    rtk_json_set(object, "with", rtk_json_text(all->platforms[check->peer].name));
    rtk_json_set(object, "finding", rtk_finding_json(&check->disagreement));
    rtk_json_set(object, "kept", kept_json(&check->kept_disagreement));
    return object;
}

static json_t *check_json(const rtk_verification *all, const rtk_verified_log *log, size_t platform)
{
    const rtk_check *check = &log->checks[platform];
    const bool failed = check->result == RTK_CHECK_FAILED;
    json_t *object = json_object();
    rtk_json_set(object, "platform", rtk_json_text(all->platforms[platform].name));
    rtk_json_set(object, "result", rtk_json_text(rtk_check_result_name(check->result)));
    rtk_json_set(object, "frames_compared", rtk_json_unsigned(check->frames_compared));
    rtk_json_set(object, "seconds", json_real(check->seconds));
    rtk_json_set(object, "group", rtk_json_count(check->group));
    rtk_json_set(object, "finding", failed ? json_null() : rtk_finding_json(&check->finding));
    rtk_json_set(object, "kept", kept_json(&check->kept));
    rtk_json_set(object, "disagreement", disagreement_json(all, check));
    rtk_json_set(
        object, "outcome",
        rtk_json_text(check->outcome > RTK_RUN_STOPPED ? rtk_outcome_name(check->outcome) : NULL));
    rtk_json_set(object, "error", rtk_json_text(check->error));
    rtk_json_set(object, "output", rtk_json_text(check->output));
    return object;
}

static json_t *log_json(const rtk_verification *all, const rtk_verified_log *log)
{
    json_t *object = json_object();
    json_t *checks = json_array();
    for (size_t i = 0; i < all->platform_count; i++) {
        rtk_json_add(checks, check_json(all, log, i));
    }
    rtk_json_set(object, "log", rtk_json_text(log->name));
    rtk_json_set(object, "result", rtk_json_text(rtk_log_status_name(log->status)));
    rtk_json_set(object, "updated", json_boolean(log->updated));
    rtk_json_set(object, "changes",
                 log->updated ? rtk_json_sentences(&log->changes.notes) : json_array());
    rtk_json_set(object, "checks", checks);
    return object;
}

void rtk_print_verify_json(const rtk_verification *all)
{
    static const char *const names[] = {[RTK_VERDICT_SAME] = "identical",
                                        [RTK_VERDICT_DIFFERENT] = "diverged",
                                        [RTK_VERDICT_INCONCLUSIVE] = "trouble"};
    const char *result = all->updated_count > 0 ? "updated" : names[all->verdict];
    json_t *skipped = json_array();
    for (size_t i = 0; i < all->skipped->count; i++) {
        rtk_json_add(skipped, rtk_json_text(all->skipped->items[i]));
    }
    json_t *platforms = json_array();
    for (size_t i = 0; i < all->platform_count; i++) {
        rtk_json_add(platforms, rtk_json_text(all->platforms[i].name));
    }
    json_t *logs = json_array();
    for (size_t i = 0; i < all->log_count; i++) {
        rtk_json_add(logs, log_json(all, &all->logs[i]));
    }
    json_t *object = json_object();
    rtk_json_set(object, "result", rtk_json_text(result));
    rtk_json_set(object, "frames_compared", rtk_json_unsigned(all->frames_compared));
    rtk_json_set(object, "repeat", rtk_json_unsigned(all->repeat));
    rtk_json_set(object, "platforms", platforms);
    rtk_json_set(object, "logs", logs);
    rtk_json_set(object, "skipped", skipped);
    rtk_print_json(object);
}
