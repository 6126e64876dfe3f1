/* The first run's probe has noted each trace between frames with its stack, and the first frame
 * before which each field changed. For a field, one more run dumps the state on both sides of that
 * gap, and another watches the first cell that differs. */
#include "replay/hunt/between_frames.h"

#include "diff/finding/sentences.h"
#include "replay/line/watch_runs.h"
#include "replay/symbols/source.h"
#include "support/text/escape.h"

#include <inttypes.h>

/* It is large. */
typedef struct between_search {
    rtk_pinned_run *pinned;
    rtk_hunt *hunt;
    rtk_finding *finding;
    rtk_staged_run staged;
    rtk_symbols symbols;
    rtk_watched watched[RTK_SIDES];
    rtk_error *error;
} between_search;

static bool add_event(between_search *search, int64_t after_frame, const char *cell,
                      rtk_stack stack)
{
    rtk_between_event event = {after_frame, rtk_finding_copy(search->finding, cell), {0}};
    if (!rtk_stack_keep(&event.stack, NULL, stack, search->pinned->options->source_root,
                        &search->finding->arena)) {
        return RTK_FAIL_MEMORY(search->error);
    }
    const rtk_call *call = stack.depth > 0 ? rtk_stack_site(&event.stack) : NULL;
    for (size_t i = 0; cell != NULL && i < search->hunt->between.count; i++) {
        const rtk_between_event *known = &search->hunt->between.items[i];
        if (known->stack.depth > 0 && rtk_same_line(call, rtk_stack_site(&known->stack))) {
            return true;
        }
    }
    rtk_buffer place = {0};
    for (const rtk_call *each = call;
         each != NULL && each < event.stack.calls + stack.depth && each <= call + (cell == NULL);
         each++) {
        rtk_put_string(&place, each == call ? ", at " : ", from ");
        rtk_put_call(&place, each);
    }
    rtk_finding_warn(search->finding, "between frames, after frame %" PRId64 ", the game %s%s%s",
                     after_frame, cell != NULL ? "changes " : "makes a traced draw",
                     cell != NULL ? cell : "", rtk_buffer_string(&place));
    rtk_buffer_free(&place);
    return RTK_LIST_ADD(&search->hunt->between, event) || RTK_FAIL_MEMORY(search->error);
}

static bool report_trace(between_search *search, rtk_span bytes)
{
    uint64_t addresses[RTK_MAX_DEPTH];
    rtk_cursor cursor = rtk_cursor_over(bytes);
    const int64_t frame = (int64_t)rtk_get_u64(&cursor);
    const uint32_t depth = rtk_stack_decode(addresses, &cursor);
    rtk_stack stack;
    return cursor.failed ||
           (rtk_symbols_stack(&search->symbols, addresses, depth, &stack, search->error) &&
            add_event(search, frame, NULL, stack));
}

static bool watch_cell(between_search *search, const rtk_line_query *query, rtk_target *target,
                       const rtk_probe_log *probe_log, int64_t after_frame)
{
    const rtk_probe_log probe_logs[RTK_SIDES] = {*probe_log, *probe_log};
    const rtk_watched *side = &search->watched[RTK_RIGHT];
    target->phase = RTK_PHASE_BETWEEN_FRAMES;
    memset(search->watched, 0, sizeof search->watched);
    bool ok = rtk_watch_sides(search->watched, query, target, probe_logs, search->error);
    const size_t count = side->state == RTK_WATCH_DONE ? side->history.count : 0;
    for (size_t i = 0; ok && i < count; i++) {
        ok = add_event(search, after_frame, target->name, side->history.writes[i].stack);
    }
    ok = ok && (count > 0 || add_event(search, after_frame, target->name, (rtk_stack){0}));
    rtk_watched_free(&search->watched[RTK_LEFT]);
    rtk_watched_free(&search->watched[RTK_RIGHT]);
    return ok;
}

/* A re-run that does not show the change again has nothing to report. */
static bool report_change(between_search *search, const rtk_line_query *query,
                          const rtk_probe_log *before, const rtk_probe_log *after, uint64_t slot)
{
    const rtk_schema *schema = rtk_log_schema(after->log);
    rtk_state begun = {0};
    const rtk_state *const states[2] = {&before->end, &begun};
    rtk_target target = {0};
    rtk_line_cell cell;
    rtk_found found = rtk_probe_log_phase(after, RTK_PHASE_BETWEEN_FRAMES, 0, &begun,
                                          &target.position, search->error);
    for (uint32_t i = 0; found == RTK_FOUND && i < schema->table_count; i++) {
        const rtk_table *table = schema->tables[i];
        for (const rtk_field *field = table->fields;
             (table->flags & RETICK_STATE) != 0 && field < table->fields + table->field_count;
             field++) {
            if (field->slot == slot && (field->flags & RETICK_COSMETIC) == 0 &&
                target.name == NULL) {
                found = rtk_target_of_change(&target, &cell, table, field, states,
                                             &search->finding->arena, search->error);
            }
        }
    }
    const bool ok =
        found != RTK_FAILED &&
        (target.name == NULL || watch_cell(search, query, &target, after, before->frame.number));
    rtk_state_free(&begun);
    return ok;
}

static bool report_write(between_search *search, int64_t frame, uint64_t slot)
{
    rtk_pinned_run *pinned = search->pinned;
    rtk_line_query query = {.sides[RTK_RIGHT] = &search->staged.launch,
                            .env[RTK_RIGHT] = pinned->env,
                            .frame = frame,
                            .control = &pinned->control,
                            .scratch = &pinned->scratch,
                            .finding = search->finding};
    query.env[RTK_RIGHT].probe_frame = frame;
    query.env[RTK_RIGHT].stop_after = frame;
    rtk_run run;
    if (!rtk_run_once(&run, &search->staged.launch, &query.env[RTK_RIGHT], &pinned->control,
                      &pinned->scratch)) {
        return true;
    }
    rtk_probe_log logs[2] = {{0}, {0}};
    const bool ok = rtk_probe_log_init(&logs[0], run.log.text, frame - 1, search->error) &&
                    rtk_probe_log_init(&logs[1], run.log.text, frame, search->error) &&
                    (logs[0].log == NULL || logs[1].log == NULL ||
                     report_change(search, &query, &logs[0], &logs[1], slot));
    rtk_probe_log_free(&logs[0]);
    rtk_probe_log_free(&logs[1]);
    return ok;
}

static bool report_notes(between_search *search, rtk_log *log)
{
    bool ok = true;
    for (uint32_t i = 0; ok && i < rtk_log_note_count(log); i++) {
        rtk_note note;
        ok = rtk_log_note(log, i, &note, search->error);
        if (ok && strcmp(note.kind, RTK_NOTE_TRACE_BETWEEN) == 0) {
            ok = report_trace(search, note.bytes);
        } else if (ok && strcmp(note.kind, RTK_NOTE_WRITE_BETWEEN) == 0) {
            rtk_cursor cursor = rtk_cursor_over(note.bytes);
            ok = report_write(search, note.frame, rtk_get_varint(&cursor));
        }
    }
    return ok;
}

bool rtk_report_between_frames(rtk_pinned_run *pinned, rtk_hunt *hunt, rtk_error *error)
{
    between_search *search = rtk_allocate(NULL, sizeof *search);
    if (search == NULL) {
        return RTK_FAIL_MEMORY(error);
    }
    search->pinned = pinned;
    search->hunt = hunt;
    search->finding = &hunt->verdict->finding;
    search->error = error;
    rtk_arena arena = {0};
    rtk_error ignored;
    rtk_log *log = rtk_log_open(pinned->first_log.text, &ignored);
    const bool ok = log == NULL || rtk_control_cancelled(&pinned->control) ||
                    (rtk_staged_run_init(&search->staged, &pinned->pins, &(rtk_conditions){0},
                                         "the pinned run", 0, error) &&
                     rtk_modules_read(&search->symbols.modules, log, &arena, error) &&
                     report_notes(search, log));
    rtk_log_close(log);
    rtk_symbols_free(&search->symbols);
    rtk_staged_run_free(&search->staged);
    rtk_arena_free(&arena);
    rtk_release(NULL, search);
    return ok;
}
