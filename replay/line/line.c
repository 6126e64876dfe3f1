/* Two things can show the line: a trace that differs, whose stack is in the probe logs already, and
 * the write to a cell that differs, which takes re-runs under watchpoints. The trace is shown
 * unless the state differed in an earlier phase than the one that made it. */
#include "replay/line/line.h"

#include "diff/compare/traces.h"
#include "replay/line/debugger.h"
#include "replay/line/earliest.h"
#include "replay/line/trace_line.h"
#include "support/os/files.h"

/* Whether the state differed already before the phase in which the trace was made. */
static rtk_found write_comes_first(const rtk_target *target, const rtk_probe_log probe_logs[2],
                                   const rtk_trace_change *change, rtk_error *error)
{
    const uint32_t side = rtk_trace_side(change, probe_logs, 0);
    if (target->no_line != RTK_NO_LINE_NONE || !target->phase) {
        return RTK_NONE;
    }
    rtk_state state = {0};
    uint32_t position = 0;
    const rtk_found found = rtk_probe_log_phase(&probe_logs[side], change->trace[side].phase, 0,
                                                &state, &position, error);
    rtk_state_free(&state);
    return found == RTK_FOUND && position <= target->position ? RTK_NONE : found;
}

static bool find_line(rtk_line *line, const rtk_line_query *query,
                      const rtk_probe_log probe_logs[2], const rtk_trace_change *change,
                      rtk_error *error)
{
    rtk_target target;
    if (!rtk_target_init(&target, query, &query->cells[0], probe_logs, error)) {
        return false;
    }
    const rtk_found write_first =
        change ? write_comes_first(&target, probe_logs, change, error) : RTK_FOUND;
    if (write_first != RTK_FOUND) {
        return write_first == RTK_NONE && rtk_line_of_trace(line, query, probe_logs, change, error);
    }
    line->site.no_line = target.no_line;
    if (target.no_line != RTK_NO_LINE_NONE) {
        return true;
    }
    return rtk_line_of_earliest_write(line, query, &target, probe_logs, error) &&
           (line->site.kind != RTK_SITE_NONE || !change ||
            rtk_line_of_trace(line, query, probe_logs, change, error));
}

static const char *obstacle_to_lines(const rtk_modules *modules, const rtk_call *call)
{
    const char *obstacle = NULL;
    for (uint32_t i = 0; i < modules->count && call->module != NULL && obstacle == NULL; i++) {
        if (strcmp(rtk_base_name(modules->items[i].path), call->module) == 0) {
            rtk_debug_info *info = rtk_debug_info_open(modules->items[i].path, false);
            obstacle = rtk_debug_info_obstacle(info);
            rtk_debug_info_close(info);
        }
    }
    return obstacle;
}

bool rtk_line_find(const rtk_line_query *query, rtk_line *line, rtk_error *error)
{
    rtk_probe_log probe_logs[2] = {0};
    rtk_finding traces;
    rtk_finding_init(&traces);
    *line = (rtk_line){0};
    bool found = rtk_probe_log_init(&probe_logs[0], query->probe_logs[0], query->frame, error) &&
                 rtk_probe_log_init(&probe_logs[1], query->probe_logs[1], query->frame, error);
    if (found && (!probe_logs[0].log || !probe_logs[1].log)) {
        line->site.no_line = RTK_NO_LINE_NO_DUMP;
    } else if (found) {
        found = (query->ignore_traces ||
                 rtk_list_traces(&traces, &probe_logs[0].end, &probe_logs[1].end, error)) &&
                find_line(line, query, probe_logs,
                          traces.first.trace_count > 0 ? traces.first.traces : NULL, error);
    }
    const rtk_stack *stack = &line->site.stack;
    line->site.lacks_lines = found && stack->depth > 0 && rtk_stack_site(stack)->line == 0;
    if (line->site.lacks_lines) {
        line->site.lines_obstacle =
            obstacle_to_lines(&probe_logs[line->site.side].modules, rtk_stack_site(stack));
    }
    if (found && stack->depth > 0) {
        const rtk_modules *modules = &probe_logs[line->site.side].modules;
        line->is_beyond_gdb = modules->is_remote || modules->is_windows;
    }
    rtk_finding_free(&traces);
    rtk_probe_log_free(&probe_logs[0]);
    rtk_probe_log_free(&probe_logs[1]);
    return found;
}

bool rtk_line_break(const rtk_line_query *query, const rtk_line *line, rtk_error *error)
{
    if (line->stop.count == 0 || !query->sides[line->site.side]) {
        return RTK_FAIL(error, RETICK_ERROR_REPLAY,
                        "cannot stop in gdb: no write or trace was found to stop at");
    }
    if (line->is_beyond_gdb) {
        return RTK_FAIL(error, RETICK_ERROR_REPLAY,
                        "cannot stop in gdb: it must be a Linux program on this machine");
    }
    rtk_line_rerun rerun = {.query = query,
                            .side = (uint32_t)line->site.side,
                            .variable = line->stop.variable,
                            .fixed_addresses = line->stop.fixed_addresses};
    rtk_run run;
    if (!rtk_debugger_run(&rerun, &line->stop, &run, error)) {
        rtk_error_prefix(error, "cannot stop in gdb");
        return false;
    }
    return true;
}
