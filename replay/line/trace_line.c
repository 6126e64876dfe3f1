/* Looks up the trace's stack in its side's probe log, and puts the difference into words. */
#include "replay/line/trace_line.h"

#include "record/base/hash.h"
#include "replay/line/extra_trace.h"
#include "replay/line/line_parts.h"

#include <inttypes.h>
#include <stdio.h>

enum { VARIABLE_SIZE = 64 };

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
    rtk_call *calls = rtk_arena_allocate(&line->arena, (stack.depth + 1) * sizeof *calls);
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
    return rtk_line_set_stack(line, &(rtk_stack){calls, stack.depth + added}, query->source_root,
                              error);
}

static void set_stop(rtk_line *line, uint64_t index)
{
    char variable[VARIABLE_SIZE];
    snprintf(variable, sizeof variable, "%s=%" PRIu64, RTK_VARIABLE_STOP_AT_TRACE, index);
    line->stop.variable = rtk_line_copy(line, variable);
    line->stop.count = line->stop.variable != NULL;
}

static bool explain_trace(rtk_line *line, const rtk_trace_change *change,
                          const rtk_extra_trace *extra, rtk_error *error)
{
    const rtk_trace *trace = &change->trace[line->side];
    const rtk_trace *other = &change->trace[1 - line->side];
    const char *side = rtk_side_name((rtk_side)line->side);
    if (other->label) {
        return rtk_line_explain(
            line, error,
            "the %s side traced \"%s\" as %" PRId64 ", where the %s side traced \"%s\" as %" PRId64,
            side, trace->label, trace->value, rtk_side_name((rtk_side)(1 - line->side)),
            other->label, other->value);
    }
    if (!extra->is_certain) {
        return rtk_line_explain(
            line, error,
            "the %s side made the trace \"%s\" once more than the other. Several "
            "callers made it in a row, and the stacks do not tell which was the "
            "extra one",
            side, trace->label);
    }
    if (extra->index != (uint64_t)change->index[line->side]) {
        return rtk_line_explain(
            line, error,
            "only the %s side made the trace \"%s\" from this caller; the later "
            "callers then got other values",
            side, trace->label);
    }
    return rtk_line_explain(line, error, "only the %s side made the trace \"%s\" (%" PRId64 ")",
                            side, trace->label, trace->value);
}

/* Jobs that run at once trace in any order, and the line that traces is not at fault. */
static bool is_order_of_threads(const rtk_line_query *query, const trace_totals totals[2],
                                const rtk_stack *stack, uint32_t address_count)
{
    const bool reaches_its_start = address_count < RTK_MAX_DEPTH && rtk_stack_site(stack)->line > 0;
    return query->cells[0].table == NULL && totals[0].hash == totals[1].hash && reaches_its_start &&
           !rtk_stack_includes(stack, "main");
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
        return rtk_line_explain(
            line, error,
            "the state is equal, and both sides made the same traces in another "
            "order, off the main thread. If jobs that run at once make them, "
            "trace each job's result when all have ended, or add --ignore traces");
    }
    line->kind = RTK_LINE_TRACE;
    line->side = side;
    if (!extra.is_certain) {
        stack.depth = extra.shared_depth;
    } else if (address_count > 0) {
        set_stop(line, extra.index);
    }
    return set_trace_stack(line, query, stack, &change->trace[side], error) &&
           explain_trace(line, change, &extra, error);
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
