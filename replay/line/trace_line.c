/* Looks up the trace's stack in its side's probe log. */
#include "replay/line/trace_line.h"

#include "record/base/hash.h"
#include "replay/line/extra_trace.h"
#include "replay/symbols/source.h"

#include <inttypes.h>

typedef struct trace_totals {
    uint64_t count;
    uint64_t hash; /* of labels and values, in any order */
} trace_totals;

uint32_t rtk_trace_side(const rtk_trace_change *change, const rtk_probe_log probe_logs[2],
                        uint32_t suspect)
{
    if (!change->trace[0].label || !change->trace[1].label) {
        return change->trace[0].label == NULL;
    }
    const bool only_other =
        probe_logs[suspect].modules.count == 0 && probe_logs[1 - suspect].modules.count > 0;
    return only_other ? 1 - suspect : suspect;
}

static trace_totals total_traces(const rtk_state *state)
{
    rtk_cursor cursor = rtk_cursor_over(rtk_buffer_span(&state->traces));
    rtk_trace trace;
    trace_totals totals = {0};
    while (rtk_trace_next(&cursor, &trace)) {
        totals.count++;
        totals.hash +=
            rtk_hash_pair(rtk_hash_bytes(trace.label, strlen(trace.label)), (uint64_t)trace.value);
    }
    return totals;
}

/* Without debug information the trace's own file and line still stand. */
static bool set_trace_stack(rtk_line *line, const rtk_line_query *query, rtk_stack stack,
                            const rtk_trace *trace, rtk_error *error)
{
    rtk_call *calls = rtk_finding_allocate(query->finding, stack.depth + 1, sizeof *calls);
    if (!calls) {
        return RTK_FAIL_MEMORY(error);
    }
    /* A tail call, or a binding, leaves the call to retick_trace off the stack. */
    const bool has_own = stack.depth > 0 && stack.calls[0].line == trace->line;
    const bool stands_in = stack.depth > 0 && stack.calls[0].line == 0;
    const uint32_t added = !has_own && !stands_in && trace->line > 0;
    memcpy(calls + added, stack.calls, stack.depth * sizeof *calls);
    if (!has_own && trace->line > 0) {
        calls[0].file = trace->file;
        calls[0].line = trace->line;
    }
    return rtk_stack_keep(&line->site.stack, &line->site.excerpt,
                          (rtk_stack){calls, stack.depth + added}, query->source_root,
                          &query->finding->arena) ||
           RTK_FAIL_MEMORY(error);
}

static void report_trace(rtk_first_site *site, rtk_finding *finding, const rtk_trace_change *change,
                         const rtk_extra_trace *extra)
{
    const rtk_trace *other = &change->trace[rtk_other_side(site->side)];
    site->label[0] = rtk_finding_copy(finding, change->trace[0].label);
    site->label[1] = rtk_finding_copy(finding, change->trace[1].label);
    site->new_value = rtk_finding_format(finding, "%" PRId64, change->trace[site->side].value);
    if (other->label) {
        site->kind = RTK_TRACE_BOTH;
        site->other_value = rtk_finding_format(finding, "%" PRId64, other->value);
    } else if (!extra->is_certain) {
        site->kind = RTK_TRACE_SOME_CALLER;
    } else {
        site->kind = extra->index == (uint64_t)change->index[site->side] ? RTK_TRACE_ALONE
                                                                         : RTK_TRACE_EXTRA_CALLER;
    }
}

/* Jobs that run at once trace in any order, and the line that traces is not at fault. */
static bool is_order_of_threads(const rtk_line_query *query, const trace_totals totals[2],
                                const rtk_stack *stack, uint32_t address_count)
{
    const bool reaches_its_start = address_count < RTK_MAX_DEPTH && rtk_stack_site(stack)->line > 0;
    return query->cells[0].table == NULL && totals[0].hash == totals[1].hash && reaches_its_start &&
           !rtk_stack_is_on_main_thread(stack);
}

static bool show_trace(rtk_line *line, const rtk_line_query *query,
                       const rtk_probe_log probe_logs[2], const rtk_trace_change *change,
                       rtk_symbols symbols[2], rtk_error *error)
{
    const trace_totals totals[2] = {total_traces(&probe_logs[0].end),
                                    total_traces(&probe_logs[1].end)};
    const uint32_t side = rtk_trace_side(change, probe_logs, query->suspect);
    rtk_extra_trace extra = {.index = (uint64_t)change->index[side], .is_certain = true};
    if (!change->trace[1 - side].label && totals[side].count > totals[1 - side].count &&
        !rtk_extra_trace_find(&extra, probe_logs, symbols, side, extra.index, error)) {
        return false;
    }
    uint64_t addresses[RTK_MAX_DEPTH];
    const uint32_t address_count =
        rtk_stacks_lookup(probe_logs[side].stacks, extra.index, totals[side].count, addresses);
    rtk_stack stack = {0};
    if (!rtk_symbols_stack(&symbols[side], addresses, address_count, &stack, error)) {
        return false;
    }
    if (is_order_of_threads(query, totals, &stack, address_count)) {
        line->site.no_line = RTK_NO_LINE_TRACE_ORDER;
        return true;
    }
    line->site.side = (rtk_side)side;
    report_trace(&line->site, query->finding, change, &extra);
    if (!extra.is_certain) {
        stack.depth = extra.shared_depth;
    } else if (address_count > 0) {
        line->stop.variable = rtk_finding_format(query->finding, "%s=%" PRIu64,
                                                 RTK_VARIABLE_STOP_AT_TRACE, extra.index);
        line->stop.count = 1;
    }
    return set_trace_stack(line, query, stack, &change->trace[side], error);
}

bool rtk_line_of_trace(rtk_line *line, const rtk_line_query *query,
                       const rtk_probe_log probe_logs[2], const rtk_trace_change *change,
                       rtk_error *error)
{
    rtk_symbols *symbols = rtk_allocate(NULL, 2 * sizeof *symbols);
    if (!symbols) {
        return RTK_FAIL_MEMORY(error);
    }
    symbols[0].modules = probe_logs[0].modules;
    symbols[1].modules = probe_logs[1].modules;
    const bool shown = show_trace(line, query, probe_logs, change, symbols, error);
    rtk_symbols_free(&symbols[0]);
    rtk_symbols_free(&symbols[1]);
    rtk_release(NULL, symbols);
    return shown;
}
