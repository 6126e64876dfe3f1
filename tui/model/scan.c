/* Walks a whole run to fill its timeline. */
#include "tui/model/timeline.h"

enum { BATCH_FRAMES = 256 };

static uint32_t verdict_mark(rtk_frame_verdict verdict)
{
    switch (verdict) {
    case RTK_FRAME_EQUAL:
        return RTK_MARK_EQUAL;
    case RTK_FRAME_DIVERGED:
        return RTK_MARK_DIVERGED;
    case RTK_FRAME_UNPROVEN:
    case RTK_FRAME_UNSAMPLED:
        return RTK_MARK_UNCHECKED;
    default:
        return RTK_MARK_MISSING;
    }
}

static uint32_t count_rows(const rtk_pairing *pairing, const rtk_frame *frame)
{
    uint64_t rows = 0;
    for (uint32_t i = 0; frame != NULL && frame->digest != NULL && i < pairing->table_count; i++) {
        if (!pairing->tables[i].is_input) {
            rows += rtk_pair_row_count(&pairing->tables[i], RTK_LEFT, frame->digest);
        }
    }
    return rows < UINT32_MAX ? (uint32_t)rows : UINT32_MAX;
}

static bool describe(rtk_browser *browser, const rtk_timeline_scan *scan, const rtk_step *step,
                     rtk_frame_summary *frame_summary, rtk_error *error)
{
    uint32_t marks = scan->awaits_runs ? RTK_MARK_NOT_RUN : verdict_mark(step->verdict);
    for (int side = 0; side < browser->side_count; side++) {
        const rtk_frame *frame = step->frame[side];
        if (frame == NULL) {
            continue;
        }
        const rtk_found dump = rtk_log_has_dump(browser->logs[side], frame, error);
        if (dump == RTK_FAILED) {
            return false;
        }
        marks |= frame->inputs.size > 0 ? RTK_MARK_INPUTS : 0;
        marks |= frame->has_snapshot ? RTK_MARK_SNAPSHOT : 0;
        marks |= dump == RTK_FOUND && !scan->awaits_runs ? RTK_MARK_DUMP : 0;
    }
    *frame_summary = (rtk_frame_summary){.frame = step->number, .marks = (uint16_t)marks};
    if (browser->side_count == 1 && !scan->awaits_runs) {
        frame_summary->cells = count_rows(&browser->walk.pairing, step->frame[RTK_LEFT]);
    }
    if (!scan->measures) {
        return true;
    }
    rtk_spread spread;
    if (!rtk_walk_measure(&browser->walk, step, &spread, error)) {
        return false;
    }
    const int64_t cells = spread.cells > spread.rows ? spread.cells : spread.rows;
    frame_summary->cells = cells > 0 ? (uint32_t)cells : 0;
    if (spread.fields > 0) {
        frame_summary->fields = (uint16_t)(spread.fields < UINT16_MAX ? spread.fields : UINT16_MAX);
    }
    return true;
}

static bool hand_over(const rtk_timeline_scan *scan, const rtk_frame_summary *batch, size_t *count,
                      rtk_error *error)
{
    const size_t taken = *count;
    *count = 0;
    return scan->take(scan->user, batch, taken, error);
}

bool rtk_timeline_scan_run(rtk_browser *browser, const rtk_timeline_scan *scan, rtk_error *error)
{
    rtk_walk *walk = &browser->walk;
    const rtk_log_info *info = rtk_log_describe(browser->logs[RTK_LEFT]);
    rtk_frame_summary batch[BATCH_FRAMES];
    size_t count = 0;
    bool ok = true;
    rtk_walk_seek(walk, walk->options.has_from ? walk->options.from : RTK_NO_FRAME);
    while (ok) {
        rtk_step step;
        const rtk_found found = rtk_walk_next(walk, &step, error);
        if (found != RTK_FOUND || (walk->options.has_to && step.number > walk->options.to)) {
            ok = found != RTK_FAILED;
            break;
        }
        if (scan->is_of_reruns && verdict_mark(step.verdict) == RTK_MARK_MISSING) {
            continue;
        }
        rtk_frame_summary *frame_summary = &batch[count];
        if (!describe(browser, scan, &step, frame_summary, error)) {
            ok = false;
            break;
        }
        count++;
        /* Decoding is slow, so what it finds is shown at once. */
        if (count == BATCH_FRAMES || (scan->measures && frame_summary->cells > 0)) {
            ok = hand_over(scan, batch, &count, error) &&
                 rtk_progress_step(&scan->progress,
                                   scan->measures ? "counting differences" : "reading frames",
                                   (uint64_t)(step.number - info->first_frame),
                                   (uint64_t)(info->last_frame - info->first_frame + 1), error);
        }
    }
    rtk_error later;
    return hand_over(scan, batch, &count, ok ? error : &later) && ok;
}
