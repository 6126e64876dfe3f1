/* Runs the sides in rounds. Each round watches the sides that are still pending, reads their
 * reports, and decides for each whether it is done, needs another run, or cannot be watched.
 *
 * One run is enough for a row that stays put or lives in an array. Otherwise the first run tells
 * where the row ends up, and the next watches that address too: first as an offset from an anchor,
 * which leaves address randomisation as the side has it, and then without randomisation. A side on
 * which perf fails is run again under gdb. Both are repeated if the cell did not end as in the
 * probe logs. */
#include "replay/line/watch_runs.h"

#include "diff/log/path.h"
#include "replay/attach/plan.h"
#include "replay/run/runner.h"
#include "support/text/escape.h"

#include <errno.h>
#include <stdlib.h>

enum { MAX_ROUNDS = 8, MOVES_BEFORE_FIXING = 2, MAX_MOVES = 4, MAX_MISMATCHES = 3 };

static void forget_run(rtk_watched *side)
{
    rtk_cell_history_free(&side->history);
    rtk_symbols_free(&side->symbols);
    rtk_arena_free(&side->arena);
    side->report = (rtk_watch_report){0};
}

void rtk_watched_free(rtk_watched *side)
{
    forget_run(side);
}

static void give_up(rtk_watched *side, const char *reason)
{
    side->state = RTK_WATCH_GAVE_UP;
    rtk_error_set(&side->reason, RETICK_OK, "%s", reason);
}

/* Has gdb try what perf could not do. */
static void fall_back(rtk_watched *side, const char *reason)
{
    if (side->by_debugger || side->is_beyond_gdb) {
        give_up(side, reason);
    }
    side->by_debugger = true;
    rtk_error_set(&side->refusal, RETICK_OK, "%s", reason);
}

static const char *describe_refusal(int system_error)
{
    switch (system_error) {
    case EACCES:
    case EPERM:
        return "perf is forbidden (by kernel.perf_event_paranoid or a sandbox)";
    case ENOSYS:
        return "it has no perf";
    case ENOSPC:
        return "the processor's watchpoints are all in use";
    case EMFILE:
        return "it has too many threads to watch with perf";
    default:
        return "perf has no watchpoints here";
    }
}

/* The heap starts a random distance after the program, so which of the two is nearer says nothing.
 */
static rtk_hint hint_for(const rtk_watched *side, rtk_region region)
{
    const rtk_modules *modules = &side->symbols.modules;
    const bool in_program = modules->count > 0 && region.address >= modules->items[0].start &&
                            region.address < modules->items[0].end;
    rtk_hint hint = {.size = (uint32_t)region.size};
    uint64_t nearest = UINT64_MAX;
    for (uint32_t anchor = 0; region.size > 0 && anchor < RTK_ANCHORS; anchor++) {
        const uint64_t at = side->report.anchors[anchor];
        const uint64_t distance = at > region.address ? at - region.address : region.address - at;
        if (distance < nearest && in_program == (anchor == RTK_ANCHOR_PROGRAM)) {
            nearest = distance;
            hint.anchor = anchor;
            hint.offset = (int64_t)(region.address - at);
        }
    }
    return hint;
}

static void follow_moved_row(rtk_watched *side)
{
    const rtk_process_setup fixed = {.fixed_addresses = true};
    rtk_error ignored;
    side->request.cell = hint_for(side, side->history.moved_to->cell);
    side->request.key_cell = hint_for(side, side->history.moved_to->key);
    if (++side->moves == MOVES_BEFORE_FIXING) {
        side->rerun.fixed_addresses = rtk_process_setup_works(&fixed, &ignored);
    } else if (side->moves == MAX_MOVES) {
        give_up(side, "the row lies at another address in every run");
    }
}

static void judge_history(rtk_watched *side)
{
    switch (side->history.status) {
    case RTK_HISTORY_COMPLETE:
        side->state = RTK_WATCH_DONE;
        break;
    case RTK_HISTORY_MOVED:
        follow_moved_row(side);
        break;
    case RTK_HISTORY_COPY:
        give_up(side, rtk_names_whole_value(side->request.field)
                          ? "the value is a copy, a bit-field or a pointer, so no memory of the "
                            "game holds it as it was recorded"
                          : "the rows that it hands over are copies; hand over the live ones");
        break;
    case RTK_HISTORY_COMPUTED:
        give_up(side, "the field is computed, or is a key given to retick_row, so it has no "
                      "address to watch");
        break;
    case RTK_HISTORY_MISSED_WRITE:
        give_up(side, side->request.by_index
                          ? "another row took that place without a write to it, as in a list or "
                            "an array of pointers; add a RETICK_TRACE where rows are linked"
                          : "the cell changed without a write that a watchpoint sees, as when the "
                            "kernel or another process writes it");
        break;
    case RTK_HISTORY_TOO_MANY_HITS:
        give_up(side, "the cell is written more than 16,384 times in the frame");
        break;
    case RTK_HISTORY_MADE_EARLIER:
        give_up(side, getenv(RTK_VARIABLE_DESCRIPTION) != NULL
                          ? "the value was there before it could be watched"
                          : "the row was filled in before it could be watched; if that is before "
                            "retick_open, open the recorder earlier");
        break;
    }
}

/* The mark that ends the target's phase, or else the frame; zero if there is none. */
static uint32_t find_last_mark(const rtk_watch_report *report, const rtk_target *target)
{
    uint32_t occurrence = 0;
    for (uint32_t i = 1; target->phase && i < report->mark_count; i++) {
        if (strcmp(report->marks[i].phase, target->phase) == 0 &&
            occurrence++ == target->occurrence) {
            return i;
        }
    }
    return target->phase || report->mark_count == 0 ? 0 : report->mark_count - 1;
}

static bool judge_report(rtk_watched *side, const rtk_target *target, rtk_error *error)
{
    const rtk_watch_report *report = &side->report;
    const uint32_t last = find_last_mark(report, target);
    if (report->status == RTK_WATCH_UNSUPPORTED) {
        give_up(side, "its platform has no watchpoints");
    } else if (report->status == RTK_WATCH_REFUSED) {
        fall_back(side, side->symbols.modules.is_windows
                            ? "Windows does not let it set the processor's debug registers"
                            : describe_refusal(report->system_error));
    } else if (report->status == RTK_WATCH_MISSED) {
        fall_back(side,
                  side->symbols.modules.is_windows
                      ? "a thread lost its debug registers, as one that starts in the frame may"
                      : "a thread that blocks SIGTRAP writes the cell");
    } else if (report->status == RTK_WATCH_NO_DEBUGGER) {
        give_up(side, "gdb did not attach in time");
    } else if (last == 0) {
        give_up(side, "its re-run did not come to that phase");
    } else {
        if (!rtk_cell_history_init(&side->history, report, target->phase ? last - 1 : 0, last,
                                   &side->symbols, error)) {
            return false;
        }
        judge_history(side);
    }
    return true;
}

static rtk_found read_report(rtk_watched *side, const rtk_run *run, rtk_error *error)
{
    rtk_frame frame;
    rtk_span bytes;
    rtk_log *log = rtk_log_open(run->log.text, error);
    rtk_found found =
        log ? rtk_frame_find(log, side->rerun.query->frame, &frame, error) : RTK_FAILED;
    if (found == RTK_FOUND) {
        found = rtk_note_find(log, RTK_NOTE_WATCH, &frame, &side->arena, &bytes, error);
    }
    if (found == RTK_FOUND &&
        (!rtk_watch_report_parse(&side->report, bytes, &side->arena, error) ||
         !rtk_modules_read(&side->symbols.modules, log, &side->arena, error))) {
        found = RTK_FAILED;
    }
    rtk_log_close(log);
    return found;
}

/* A run that fails after the frame has still said all that is needed. */
static bool judge_run(rtk_watched *side, const rtk_run *run, const rtk_target *target,
                      rtk_error *error)
{
    rtk_error trouble = {0};
    const rtk_found found = read_report(side, run, &trouble);
    if (found == RTK_FOUND) {
        return judge_report(side, target, error);
    }
    if (found == RTK_FAILED && trouble.code == RETICK_ERROR_MEMORY) {
        return RTK_FAIL_MEMORY(error);
    }
    if (run->report.outcome == RTK_RUN_CRASHED && !side->by_debugger && !side->is_beyond_gdb) {
        fall_back(side, "it crashed under perf, as a game that resets its SIGTRAP handler does");
    } else if (rtk_run_failed(&run->report)) {
        give_up(side, run->report.error.message);
    } else {
        give_up(side,
                found == RTK_FAILED ? trouble.message : "its re-run did not come to that frame");
    }
    return true;
}

static bool prepare(rtk_watched *side, rtk_error *error)
{
    forget_run(side);
    strcpy(side->variable, RTK_VARIABLE_WATCH "=");
    side->rerun.variable = side->variable;
    return rtk_watch_request_format(&side->request, side->variable + sizeof RTK_VARIABLE_WATCH) ||
           RTK_FAIL_MEMORY(error);
}

static void run_with_debugger(rtk_watched *side, rtk_run *run)
{
    rtk_error trouble;
    if (!rtk_debugger_run(&side->rerun, NULL, run, &trouble)) {
        side->state = RTK_WATCH_GAVE_UP;
        rtk_error_set(&side->reason, RETICK_OK, "%s, and %s", side->refusal.message,
                      trouble.message);
    }
}

static bool run_round(rtk_watched sides[2], const rtk_line_query *query, const rtk_target *target,
                      rtk_error *error)
{
    rtk_runner runner = {.control = query->control, .scratch = query->scratch};
    rtk_run *runs = runner.runs;
    for (uint32_t i = 0; i < 2; i++) {
        if (sides[i].state == RTK_WATCH_PENDING && !prepare(&sides[i], error)) {
            return false;
        }
    }
    for (uint32_t i = 0; i < 2; i++) {
        if (sides[i].state == RTK_WATCH_PENDING && !sides[i].by_debugger) {
            runner.env[i] = rtk_line_rerun_prepare(&sides[i].rerun, NULL);
            runner.sides[i] = &sides[i].rerun.launch;
        }
    }
    rtk_runner_run(&runner, NULL, error); /* each side is judged by its own report */
    for (uint32_t i = 0; i < 2; i++) {
        if (sides[i].state == RTK_WATCH_PENDING && sides[i].by_debugger) {
            run_with_debugger(&sides[i], &runs[i]);
        }
        if (rtk_control_cancelled(query->control)) {
            return RTK_FAIL(error, RETICK_ERROR_REPLAY, "interrupted");
        }
        if (sides[i].state == RTK_WATCH_PENDING && !judge_run(&sides[i], &runs[i], target, error)) {
            return false;
        }
    }
    return true;
}

/* Whether a side's history ends on the value that its probe log shows. */
static bool ends_as_in_probe_log(const rtk_watched *side, const rtk_target *target, uint32_t index)
{
    const uint64_t size = side->report.marks[find_last_mark(&side->report, target)].cell.size;
    if (!side->history.present || size == 0) {
        return !target->has_row[index];
    }
    if (target->field[index]->type == RETICK_BOOL) {
        return (side->history.last_value != 0) == (target->bits[index] != 0);
    }
    return (side->history.last_value ^ target->bits[index]) << (64 - 8 * size) == 0;
}

/* A race or a random address can go another way under watch, and then the writes prove nothing. */
static bool reproduced(const rtk_watched sides[2], const rtk_target *target)
{
    const rtk_write_history *left = &sides[0].history;
    const rtk_write_history *right = &sides[1].history;
    const bool done[2] = {sides[0].state == RTK_WATCH_DONE, sides[1].state == RTK_WATCH_DONE};
    if ((!done[0] || ends_as_in_probe_log(&sides[0], target, 0)) &&
        (!done[1] || ends_as_in_probe_log(&sides[1], target, 1))) {
        return true;
    }
    return done[0] && done[1] && left->present && right->present && left->born == right->born &&
           left->last_value != right->last_value &&
           (left->born || left->first_value == right->first_value);
}

static void start_side(rtk_watched *side, const rtk_line_query *query, const rtk_target *target,
                       const rtk_probe_log *probe_log, uint32_t index)
{
    side->rerun = (rtk_line_rerun){.query = query, .side = index};
    side->is_beyond_gdb = probe_log->modules.is_remote || probe_log->modules.is_windows;
    side->request = target->request[index];
    side->request.from_open = rtk_log_describe(probe_log->log)->first_frame == query->frame;
    if (!query->sides[index]) {
        give_up(side, "it cannot be re-run");
    } else if (target->table[index]->flags & RETICK_COPIES) {
        give_up(side, "the table's rows are copies (RETICK_COPIES)");
    } else if (probe_log->modules.count == 0) {
        give_up(side, "watchpoints need Linux and glibc, or Windows on x86-64");
    }
}

bool rtk_watch_sides(rtk_watched sides[2], const rtk_line_query *query, const rtk_target *target,
                     const rtk_probe_log probe_logs[2], rtk_error *error)
{
    uint32_t mismatches = 0;
    start_side(&sides[0], query, target, &probe_logs[0], 0);
    start_side(&sides[1], query, target, &probe_logs[1], 1);
    for (uint32_t round = 0; round < MAX_ROUNDS; round++) {
        if (!run_round(sides, query, target, error)) {
            return false;
        }
        if (sides[0].state == RTK_WATCH_PENDING || sides[1].state == RTK_WATCH_PENDING) {
            continue;
        }
        if (reproduced(sides, target)) {
            return true;
        }
        if (++mismatches == MAX_MISMATCHES) {
            break;
        }
        for (uint32_t i = 0; i < 2; i++) {
            sides[i].state = sides[i].state == RTK_WATCH_DONE ? RTK_WATCH_PENDING : sides[i].state;
        }
    }
    /* A side that did repeat itself can still be used alone. */
    for (uint32_t i = 0; i < 2; i++) {
        sides[i].unstable =
            sides[i].state == RTK_WATCH_DONE && !ends_as_in_probe_log(&sides[i], target, i);
        if (sides[i].state == RTK_WATCH_PENDING || sides[i].unstable) {
            give_up(&sides[i], "the difference did not come back under a watchpoint");
        }
    }
    return true;
}
