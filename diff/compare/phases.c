/* Finds the first phase of a frame after which the sides differ, from the states that a re-run
 * took between phases. */
#include "diff/compare/explain.h"

#include "diff/log/phase_reader.h"

static const char *first_trace_phase(const rtk_divergence *first)
{
    if (first->trace_count == 0) {
        return NULL;
    }
    const rtk_trace *traces = first->traces[0].trace;
    return traces[traces[RTK_LEFT].label != NULL ? RTK_LEFT : RTK_RIGHT].phase;
}

static bool find_start(rtk_bad_frame *bad_frame, rtk_error *error)
{
    const int64_t frame = bad_frame->finding->first.frame;
    bad_frame->is_start = true;
    for (int side = 0; side < RTK_SIDES && bad_frame->is_start; side++) {
        rtk_log *log = bad_frame->walk->logs[side];
        rtk_snapshot snapshot = {0};
        bad_frame->is_start = rtk_log_describe(log)->first_frame == frame;
        if (bad_frame->is_start && rtk_log_describe(log)->has_snapshots) {
            const rtk_found found = rtk_log_snapshot(log, frame, &snapshot, error);
            if (found == RTK_FAILED) {
                return false;
            }
            bad_frame->is_start = found == RTK_NONE || !snapshot.late_join;
        }
    }
    return true;
}

/* Compares the two readers' states. Those at retick_begin also serve as the state before. */
static bool judge_phase(rtk_bad_frame *bad_frame, const rtk_phase_reader readers[RTK_SIDES],
                        bool *differs, rtk_error *error)
{
    rtk_tally tally;
    if (!rtk_tally_tables(&tally, &bad_frame->walk->pairing, &readers[RTK_LEFT].state.tables,
                          &readers[RTK_RIGHT].state.tables, error)) {
        return false;
    }
    *differs = rtk_tally_differs(&tally);
    if (strcmp(readers[RTK_LEFT].phase, RTK_PHASE_BETWEEN_FRAMES) != 0) {
        return true;
    }
    bad_frame->start_differs = bad_frame->is_start && *differs;
    if (!*differs && !bad_frame->has_before[RTK_RIGHT] &&
        bad_frame->pairing == &bad_frame->walk->pairing) {
        bad_frame->has_before[RTK_RIGHT] = true;
        return rtk_state_copy(&bad_frame->before[RTK_RIGHT], &readers[RTK_RIGHT].state, error);
    }
    return true;
}

/* Steps both sides through their phases to the first in which state or a trace differs. */
static bool search_phases(rtk_bad_frame *bad_frame, rtk_phase_reader readers[RTK_SIDES],
                          rtk_error *error)
{
    rtk_finding *finding = bad_frame->finding;
    const char *trace_phase = first_trace_phase(&finding->first);
    for (;;) {
        const rtk_found left = rtk_phase_next(&readers[RTK_LEFT], error);
        const rtk_found right =
            left == RTK_FOUND ? rtk_phase_next(&readers[RTK_RIGHT], error) : left;
        if (right != RTK_FOUND) {
            return right == RTK_NONE;
        }
        const char *phase = readers[RTK_LEFT].phase;
        if (strcmp(phase, readers[RTK_RIGHT].phase) != 0) {
            rtk_finding_note(finding,
                             "the sides ran different phases: '%s' on the left where the "
                             "right ran '%s'",
                             phase, readers[RTK_RIGHT].phase);
            return true;
        }
        bool differs = false;
        if (!judge_phase(bad_frame, readers, &differs, error)) {
            return false;
        }
        if (differs || (trace_phase != NULL && strcmp(trace_phase, phase) == 0)) {
            finding->first.phase = rtk_finding_copy(finding, phase);
            return true;
        }
    }
}

bool rtk_explain_phase(rtk_bad_frame *bad_frame, rtk_error *error)
{
    rtk_divergence *first = &bad_frame->finding->first;
    if (!bad_frame->state_differs) {
        return true;
    }
    rtk_phase_reader readers[RTK_SIDES];
    for (int side = 0; side < RTK_SIDES; side++) {
        readers[side] = (rtk_phase_reader){.log = bad_frame->walk->logs[side],
                                           .frame = first->frame,
                                           .serial = bad_frame->serials[side]};
    }
    bool ok = find_start(bad_frame, error) && search_phases(bad_frame, readers, error);
    if (ok && first->phase == NULL && first->state.cells == 0 && first->state.lone_row_total == 0 &&
        first->state.reordered_count == 0) {
        const char *phase = first_trace_phase(first);
        first->phase = phase != NULL && *phase != '\0' ? phase : NULL;
    } else if (ok && first->phase != NULL && *first->phase == '\0') {
        /* In a game without phases, the part before the first is the whole frame. */
        const rtk_found more = rtk_phase_next(&readers[RTK_LEFT], error);
        first->phase = more == RTK_FOUND ? first->phase : NULL;
        ok = more != RTK_FAILED;
    }
    rtk_state_free(&readers[RTK_LEFT].state);
    rtk_state_free(&readers[RTK_RIGHT].state);
    return ok;
}
