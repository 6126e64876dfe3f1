/* Chooses between the first differing trace and the write, and finds the trace's stack. */
#include "replay/line/line.h"

#include "diff/compare/traces.h"
#include "replay/line/debugger.h"
#include "replay/line/earliest.h"
#include "replay/symbols/source.h"

#include <inttypes.h>
#include <stdio.h>

enum { VARIABLE_SIZE = 64 };

void rtk_line_free(rtk_line *line)
{
    rtk_arena_free(&line->arena);
    *line = (rtk_line){0};
}

/* The side that made the trace; of two, the suspect, unless only the other has call stacks. */
static uint32_t side_of(const rtk_trace_change *change, const rtk_probe_log probed[2],
                        uint32_t suspect)
{
    if (!change->trace[0].label || !change->trace[1].label) {
        return change->trace[0].label == NULL;
    }
    const bool only_other =
        probed[suspect].modules.count == 0 && probed[1 - suspect].modules.count > 0;
    return only_other ? 1 - suspect : suspect;
}

static uint64_t count_traces(const rtk_state *state)
{
    rtk_cursor cursor = rtk_cursor_over(rtk_buffer_span(&state->traces));
    rtk_trace trace;
    uint64_t count = 0;
    while (rtk_trace_next(&cursor, &trace)) {
        count++;
    }
    return count;
}

/* Without debug information the trace's own file and line still stand. */
static bool set_trace_stack(rtk_line *line, const rtk_line_query *query,
                            const rtk_probe_log *probed, const rtk_trace *trace, uint64_t index,
                            rtk_error *error)
{
    uint64_t addresses[RTK_MAX_DEPTH];
    const uint32_t depth =
        rtk_stacks_lookup(probed->stacks, index, count_traces(&probed->end), addresses);
    rtk_symbols *symbols = rtk_allocate(NULL, sizeof *symbols);
    if (!symbols) {
        return RTK_FAIL_MEMORY(error);
    }
    symbols->modules = probed->modules;
    rtk_stack stack = {0};
    bool set = rtk_symbols_stack(symbols, addresses, depth, &stack, error);
    rtk_call *calls =
        set ? rtk_arena_allocate(&symbols->arena, (stack.depth + 1) * sizeof *calls) : NULL;
    if (calls) {
        /* A tail call, or a binding, leaves the call to retick_trace off the stack. */
        const bool has_own = stack.depth > 0 && stack.calls[0].line == trace->line;
        const bool stands_in = stack.depth > 0 && stack.calls[0].line == 0;
        const uint32_t added = !has_own && !stands_in && trace->line > 0;
        memcpy(calls + added, stack.calls, stack.depth * sizeof *calls);
        if (!has_own && trace->line > 0) {
            calls[0].file = trace->file;
            calls[0].line = trace->line;
        }
        stack = (rtk_stack){calls, stack.depth + added};
    }
    set = calls ? rtk_line_set_stack(line, &stack, query->source_root, error)
                : RTK_FAIL_MEMORY(error);
    rtk_symbols_free(symbols);
    rtk_release(NULL, symbols);
    if (set && depth > 0) {
        char variable[VARIABLE_SIZE];
        snprintf(variable, sizeof variable, "%s=%" PRIu64, RTK_VARIABLE_STOP_AT_TRACE, index);
        line->stop.variable = rtk_line_copy(line, variable);
        line->stop.count = line->stop.variable != NULL;
    }
    return set;
}

static bool line_of_trace(rtk_line *line, const rtk_line_query *query,
                          const rtk_probe_log probed[2], const rtk_trace_change *change,
                          rtk_error *error)
{
    const uint32_t side = side_of(change, probed, query->suspect);
    const rtk_trace *trace = &change->trace[side];
    const rtk_trace *other = &change->trace[1 - side];
    const char *names[2] = {rtk_side_name((rtk_side)side), rtk_side_name((rtk_side)(1 - side))};
    line->kind = RTK_LINE_TRACE;
    line->side = side;
    if (!set_trace_stack(line, query, &probed[side], trace, (uint64_t)change->index[side], error)) {
        return false;
    }
    if (!other->label) {
        return rtk_line_explain(line, error, "only the %s side made the trace \"%s\" (%" PRId64 ")",
                                names[0], trace->label, trace->value);
    }
    return rtk_line_explain(
        line, error,
        "the %s side traced \"%s\" as %" PRId64 ", where the %s side traced \"%s\" as %" PRId64,
        names[0], trace->label, trace->value, names[1], other->label, other->value);
}

/* Whether the state differed already before the phase in which the trace was made. */
static rtk_found write_comes_first(const rtk_target *target, const rtk_probe_log probed[2],
                                   const rtk_trace_change *change, rtk_error *error)
{
    const uint32_t side = side_of(change, probed, 0);
    if (target->obstacle || !target->phase) {
        return RTK_NONE;
    }
    rtk_state state = {0};
    uint32_t position = 0;
    const rtk_found found =
        rtk_probe_log_phase(&probed[side], change->trace[side].phase, 0, &state, &position, error);
    rtk_state_free(&state);
    return found == RTK_FOUND && position <= target->position ? RTK_NONE : found;
}

static bool find_line(rtk_line *line, const rtk_line_query *query, const rtk_probe_log probed[2],
                      const rtk_trace_change *change, rtk_error *error)
{
    rtk_target target;
    if (!rtk_target_init(&target, query, &query->cells[0], probed, &line->arena, error)) {
        return false;
    }
    const rtk_found write_first =
        change ? write_comes_first(&target, probed, change, error) : RTK_FOUND;
    if (write_first != RTK_FOUND) {
        return write_first == RTK_NONE && line_of_trace(line, query, probed, change, error);
    }
    if (target.obstacle) {
        return rtk_line_explain(line, error, "%s", target.obstacle);
    }
    if (!rtk_line_of_earliest_write(line, query, &target, probed, error)) {
        return false;
    }
    if (line->kind != RTK_LINE_UNKNOWN || !change) {
        return true;
    }
    const char *why = line->explanation;
    return line_of_trace(line, query, probed, change, error) &&
           rtk_line_explain(line, error, "%s. The state differed in an earlier phase, but %s",
                            line->explanation, why);
}

static bool lacks_lines(const rtk_line *line)
{
    const rtk_stack stack = {line->stack, line->depth};
    return line->depth > 0 && rtk_stack_site(&stack)->line == 0;
}

bool rtk_line_find(const rtk_line_query *query, rtk_line *line, rtk_error *error)
{
    rtk_probe_log probed[2] = {0};
    rtk_finding traces;
    rtk_finding_init(&traces);
    *line = (rtk_line){0};
    bool found = rtk_probe_log_init(&probed[0], query->probe_logs[0], query->frame, error) &&
                 rtk_probe_log_init(&probed[1], query->probe_logs[1], query->frame, error);
    if (found && (!probed[0].log || !probed[1].log)) {
        found = rtk_line_explain(line, error, "a side has no dump of the frame");
    } else if (found) {
        found = (query->ignore_traces ||
                 rtk_list_traces(&traces, &probed[0].end, &probed[1].end, error)) &&
                find_line(line, query, probed,
                          traces.first.trace_count > 0 ? traces.first.traces : NULL, error);
    }
    if (found && lacks_lines(line)) {
        found = rtk_line_explain(line, error, "%s. Build with -g to see files and lines",
                                 line->explanation);
    }
    rtk_finding_free(&traces);
    rtk_probe_log_free(&probed[0]);
    rtk_probe_log_free(&probed[1]);
    return found;
}

bool rtk_line_break(const rtk_line_query *query, const rtk_line *line, rtk_error *error)
{
    if (line->stop.count == 0 || !query->sides[line->side]) {
        return RTK_FAIL(error, RETICK_ERROR_REPLAY,
                        "cannot stop in gdb: no write or trace was found to stop at");
    }
    rtk_line_rerun rerun = {.query = query,
                            .side = line->side,
                            .variable = line->stop.variable,
                            .fixed_addresses = line->stop.fixed_addresses};
    rtk_run run;
    if (!rtk_debugger_run(&rerun, &line->stop, &run, error)) {
        rtk_error_prefix(error, "cannot stop in gdb");
        return false;
    }
    return true;
}
