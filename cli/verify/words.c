/* The sentences of a verify report about logs and platforms. diff/finding/ words the findings. */
#include "cli/verify/report.h"

#include "diff/finding/finding_text.h"
#include "diff/finding/sentences.h"

#include <inttypes.h>

enum { SHOWN_OMISSIONS = 20, STEP_WIDTH = 76 };

bool rtk_take_line(rtk_span *text, rtk_span *line)
{
    if (text->size == 0) {
        return false;
    }
    const uint8_t *end = memchr(text->data, '\n', text->size);
    *line = (rtk_span){text->data, end != NULL ? (size_t)(end - text->data) : text->size};
    const size_t taken = end != NULL ? line->size + 1 : line->size;
    *text = (rtk_span){text->data + taken, text->size - taken};
    return true;
}

/* Moves a line that may hold a stranger's line breaks into `out`, as one line. */
static void end_line(rtk_buffer *out, rtk_buffer *line)
{
    rtk_put_escaped(out, rtk_buffer_span(line), RTK_ESCAPE_TERMINAL);
    rtk_put_string(out, "\n");
    out->failed |= line->failed;
    rtk_buffer_free(line);
    *line = (rtk_buffer){0};
}

bool rtk_check_is_bad(const rtk_verification *all, const rtk_verified_log *log, size_t platform)
{
    const rtk_check *check = &log->checks[platform];
    if (all->update && check->result == RTK_CHECK_DIVERGED) {
        return check->group > 0;
    }
    return check->result != RTK_CHECK_PASSED;
}

void rtk_put_check_mark(rtk_buffer *out, const rtk_verification *all, const rtk_verified_log *log,
                        size_t platform)
{
    const rtk_check *check = &log->checks[platform];
    const int64_t frame = check->finding.first.frame;
    if (check->result == RTK_CHECK_FAILED) {
        rtk_put_string(out, check->outcome > RTK_RUN_STOPPED ? rtk_outcome_name(check->outcome)
                                                             : "trouble");
    } else if (check->result == RTK_CHECK_INCONCLUSIVE) {
        rtk_put_string(out, "inconclusive");
    } else if (log->updated) {
        rtk_put_string(out, "updated");
    } else if (!rtk_check_is_bad(all, log, platform)) {
        rtk_put_string(out, check->result == RTK_CHECK_PASSED ? "ok" : "changed");
    } else if (check->result == RTK_CHECK_DIVERGED && !all->update && frame != RTK_NO_FRAME) {
        rtk_put_format(out, "frame %" PRId64, frame);
    } else {
        rtk_put_string(
            out, rtk_check_result_name(check->group > 0 ? RTK_CHECK_DISAGREES : check->result));
    }
}

const char *rtk_log_status_phrase(const rtk_verification *all, const rtk_verified_log *log)
{
    if (log->updated) {
        return "updated";
    }
    switch (log->status) {
    case RTK_LOG_STATUS_CHANGED:
        if (all->platform_count > 1) {
            return "all platforms agree, but the game has changed since the baseline";
        }
        return all->repeat > 1 ? "all runs agree, but the game has changed since the baseline"
                               : "diverged from the baseline";
    case RTK_LOG_STATUS_PLATFORMS_DISAGREE:
        return "the platforms disagree with each other";
    case RTK_LOG_STATUS_UNSTABLE:
        return "unstable: runs on one platform disagree with each other";
    case RTK_LOG_STATUS_TROUBLE:
        return "could not be verified";
    default:
        return "passed";
    }
}

/* The root and its chain, or why there is none. */
static void put_root(rtk_buffer *out, const rtk_finding *finding)
{
    const bool has_steps =
        finding->chain.root.kind != RTK_ROOT_NONE || finding->chain.step_count > 0;
    rtk_finding_text text;
    out->failed |=
        !rtk_finding_text_init(&text, finding, RTK_TEXT_ROOT | (has_steps ? RTK_TEXT_SIDES : 0), 0);
    for (size_t i = 0; i < text.count; i++) {
        const rtk_finding_text_line *from = &text.lines[i];
        rtk_buffer line = {0};
        if (from->kind == RTK_TEXT_LINE_STEP) {
            rtk_put_string(&line, "  ");
            rtk_put_step_line(&line, from, STEP_WIDTH);
        } else {
            rtk_put_format(&line, "%-*s%s", from->kind == RTK_TEXT_LINE_CODE ? 2 : RTK_LABEL_WIDTH,
                           from->label, from->text[0]);
        }
        end_line(out, &line);
    }
    rtk_finding_text_free(&text);
}

static void put_kept(rtk_buffer *out, const rtk_kept_pair *kept)
{
    if (kept->logs[RTK_LEFT] == NULL || kept->logs[RTK_RIGHT] == NULL) {
        return;
    }
    rtk_put_string(out, "to look at it: retick tui");
    for (size_t side = 0; side < RTK_SIDES; side++) {
        rtk_put_string(out, " ");
        rtk_put_escaped(out, rtk_span_of(kept->logs[side]), RTK_ESCAPE_SHELL);
    }
    rtk_put_string(out, "\n");
}

static void put_failure(rtk_buffer *out, const rtk_check *check)
{
    rtk_buffer line = {0};
    if (check->error != NULL) {
        rtk_put_string(&line, check->error);
        end_line(out, &line);
    }
    rtk_span output = rtk_span_of(check->output != NULL ? check->output : "");
    for (rtk_span said; rtk_take_line(&output, &said);) {
        const bool has_return = said.size > 0 && said.data[said.size - 1] == '\r';
        rtk_put_format(&line, "| %.*s", (int)said.size - has_return, (const char *)said.data);
        end_line(out, &line);
    }
}

/* The platform that was bisected for this one's group. */
static const char *first_of_group(const rtk_verification *all, const rtk_verified_log *log,
                                  int32_t group)
{
    for (size_t i = 0; i < all->platform_count; i++) {
        if (log->checks[i].group == group && log->checks[i].peer != RTK_UNKNOWN) {
            return all->platforms[i].name;
        }
    }
    return NULL;
}

void rtk_put_check_explanation(rtk_buffer *out, const rtk_verification *all,
                               const rtk_verified_log *log, size_t platform)
{
    const rtk_check *check = &log->checks[platform];
    const char *name = rtk_launch_name(&all->platforms[platform].launch);
    rtk_buffer line = {0};
    if (check->finding.result == RTK_DIVERGED) {
        rtk_put_format(&line, "%s differs from the baseline ", name);
        rtk_put_divergence_summary(&line, &check->finding);
        end_line(out, &line);
    }
    if (check->result != RTK_CHECK_PASSED) {
        put_failure(out, check);
    }
    /* The first gap is the check's error. */
    const rtk_gaps *gaps = &check->finding.gaps;
    for (size_t i = 1; check->result == RTK_CHECK_INCONCLUSIVE && i < gaps->count; i++) {
        rtk_put_format(&line, "%s; %s", gaps->items[i].what, gaps->items[i].remedy);
        end_line(out, &line);
    }
    if (check->peer != RTK_UNKNOWN) {
        const bool itself = (size_t)check->peer == platform;
        rtk_put_format(&line, "%s differs from %s ", name,
                       itself ? "its own other run" : all->platforms[check->peer].name);
        rtk_put_divergence_summary(&line, &check->disagreement);
        end_line(out, &line);
        put_root(out, &check->disagreement);
    } else if (check->group > 0) {
        rtk_put_format(&line, "%s agrees with %s", name, first_of_group(all, log, check->group));
        end_line(out, &line);
    }
    const bool kept_both = check->kept_disagreement.logs[RTK_LEFT] != NULL;
    put_kept(out, kept_both ? &check->kept_disagreement : &check->kept);
}

/* Platforms mostly have the same caveats, so a line that is there already is dropped. */
static void end_new_line(rtk_buffer *out, size_t start, rtk_buffer *line)
{
    const size_t size = out->size;
    end_line(out, line);
    if (out->failed) {
        return;
    }
    const rtk_span added = {out->data + size, out->size - size - 1};
    rtk_span earlier = {out->data + start, size - start};
    for (rtk_span old; rtk_take_line(&earlier, &old);) {
        if (rtk_span_equal(old, added)) {
            out->size = size;
            return;
        }
    }
}

void rtk_put_log_caveats(rtk_buffer *out, const rtk_verification *all, const rtk_verified_log *log)
{
    const size_t start = out->size;
    for (size_t i = 0; log->updated && i < log->changes.notes.count; i++) {
        rtk_buffer line = {0};
        rtk_put_string(&line, log->changes.notes.items[i]);
        end_line(out, &line);
    }
    for (size_t platform = 0; platform < all->platform_count && !log->updated; platform++) {
        const rtk_finding *finding = &log->checks[platform].finding;
        rtk_buffer line = {0};
        if (finding->omission_count > 0) {
            rtk_put_omissions(&line, finding, SHOWN_OMISSIONS, true);
            end_new_line(out, start, &line);
        }
        for (size_t i = 0; i < finding->warnings.count; i++) {
            rtk_put_format(&line, "warning: %s", finding->warnings.items[i]);
            end_new_line(out, start, &line);
        }
    }
}

void rtk_put_verify_totals(rtk_buffer *out, const rtk_verification *all)
{
    const size_t *counts = all->counts;
    rtk_put_format(out, "%zu log%s", all->log_count, rtk_plural(all->log_count));
    if (all->platform_count > 1) {
        rtk_put_format(out, " on %zu platforms", all->platform_count);
    }
    if (all->repeat > 1) {
        rtk_put_format(out, ", %" PRIu32 " runs each", all->repeat);
    }
    rtk_put_format(out, "; %" PRIu64 " frame%s compared: ", all->frames_compared,
                   rtk_plural(all->frames_compared));
    if (all->update && all->verdict != RTK_VERDICT_SAME) {
        rtk_put_format(out, "refused to update any, since %s.",
                       all->verdict == RTK_VERDICT_DIFFERENT ? "the runs disagree"
                                                             : "some are in trouble");
        return;
    }
    if (all->update) {
        rtk_put_format(out, "%zu updated, %zu up to date.", all->updated_count,
                       all->log_count - all->updated_count);
        return;
    }
    const size_t diverged =
        counts[RTK_CHECK_DIVERGED] + counts[RTK_CHECK_DISAGREES] + counts[RTK_CHECK_UNSTABLE];
    rtk_put_format(out, "%zu passed", counts[RTK_CHECK_PASSED]);
    if (diverged > 0) {
        rtk_put_format(out, ", %zu diverged", diverged);
    }
    if (all->trouble_count > 0) {
        rtk_put_format(out, ", %zu in trouble", all->trouble_count);
    }
    rtk_put_string(out, ".");
}
