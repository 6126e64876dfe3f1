/* From the phase to the line: picks the cell to watch, and puts the answer into the finding. */
#include "replay/bisect/steps.h"

#include "diff/compare/cells.h"
#include "diff/finding/sentences.h"
#include "diff/log/phase_reader.h"
#include "record/nested/stored.h"
#include "replay/line/language.h"
#include "support/text/escape.h"

/* The cells among which the first to differ is looked for. */
typedef struct choice {
    rtk_change cells[RTK_LINE_CELLS];
    uint32_t count;
    rtk_line_cell lone_row;
} choice;

static bool open_reader(rtk_phase_reader *reader, const char *path, int64_t frame, rtk_error *error)
{
    reader->log = rtk_log_open(path, error);
    if (reader->log == NULL) {
        return false;
    }
    rtk_frame found = {0};
    rtk_log_seek(reader->log, frame);
    const bool read = rtk_log_next(reader->log, &found, error) != RTK_FAILED;
    reader->frame = frame;
    reader->serial = found.serial;
    return read;
}

/* Steps to the state after the next phase of this name. */
static rtk_found next_phase(rtk_phase_reader *reader, const char *name, rtk_error *error)
{
    rtk_found found = RTK_FOUND;
    do {
        found = rtk_phase_next(reader, error);
    } while (found == RTK_FOUND && strcmp(reader->phase, name) != 0);
    return found;
}

static bool same_cell(const rtk_change *one, const rtk_change *other)
{
    return one->key != NULL && other->key != NULL && strcmp(one->key, other->key) == 0 &&
           strcmp(one->table, other->table) == 0 && strcmp(one->field, other->field) == 0;
}

/* Of the cells that differ after the phase, one that still does at the frame's end. */
static const rtk_change *choose_change(const rtk_differences *after_phase,
                                       const rtk_differences *at_end)
{
    for (size_t i = 0; i < after_phase->change_count; i++) {
        for (size_t k = 0; k < at_end->change_count; k++) {
            if (same_cell(&after_phase->changes[i], &at_end->changes[k])) {
                return &after_phase->changes[i];
            }
        }
    }
    return after_phase->change_count > 0 ? &after_phase->changes[0] : NULL;
}

/* Without a field if only the rows differ, and without a table if nothing does. */
static rtk_change choose_first(const rtk_differences *differences, const rtk_differences *at_end)
{
    const rtk_change *change = choose_change(differences, at_end);
    if (change != NULL) {
        return *change;
    }
    if (differences->lone_row_count > 0) {
        return (rtk_change){.table = differences->lone_rows[0].table};
    }
    return (rtk_change){.table =
                            differences->reordered_count > 0 ? differences->reordered[0] : NULL};
}

static bool is_chosen(const choice *chosen, const rtk_change *change, bool in_any_row)
{
    for (uint32_t i = 0; i < chosen->count; i++) {
        const rtk_change *other = &chosen->cells[i];
        if (strcmp(other->table, change->table) == 0 && strcmp(other->field, change->field) == 0 &&
            (in_any_row || other->row[RTK_LEFT] == change->row[RTK_LEFT])) {
            return true;
        }
    }
    return false;
}

static void choose_more(choice *chosen, const rtk_differences *differences, bool new_fields_only)
{
    for (size_t i = 0; i < differences->change_count && chosen->count < RTK_LINE_CELLS; i++) {
        if (!is_chosen(chosen, &differences->changes[i], new_fields_only)) {
            chosen->cells[chosen->count++] = differences->changes[i];
        }
    }
}

/* One cell of each field comes before a second of any. */
static void choose(choice *chosen, const rtk_differences *differences,
                   const rtk_differences *at_end)
{
    chosen->cells[0] = choose_first(differences, at_end);
    chosen->count = 1;
    choose_more(chosen, differences, true);
    choose_more(chosen, differences, false);
    chosen->lone_row = (rtk_line_cell){0};
    if (differences->change_count == 0 && differences->lone_row_count > 0) {
        const rtk_lone_row *row = &differences->lone_rows[0];
        chosen->lone_row = (rtk_line_cell){row->table, NULL, {UINT32_MAX, UINT32_MAX}, true};
        chosen->lone_row.rows[row->side] = row->row;
    }
}

/* A cell that differs only at the frame's end may have been equal after the first bad phase, where
 * its write would not be found. */
static bool cells_after_phase(rtk_bisection *bisection, rtk_phase_reader readers[RTK_SIDES],
                              const rtk_pairing *pairing, choice *chosen, rtk_error *error)
{
    const rtk_divergence *first = &bisection->finding.first;
    for (;;) {
        for (size_t side = 0; side < RTK_SIDES; side++) {
            const rtk_found found = next_phase(&readers[side], first->phase, error);
            if (found != RTK_FOUND) {
                return found == RTK_NONE;
            }
        }
        rtk_differences differences = {0};
        if (!rtk_list_differences(&differences, pairing, &readers[RTK_LEFT].state.tables,
                                  &readers[RTK_RIGHT].state.tables, &bisection->finding, error)) {
            return false;
        }
        if (choose_first(&differences, &first->state).table != NULL) {
            choose(chosen, &differences, &first->state);
            return true;
        }
    }
}

static bool pick_cells(rtk_bisection *bisection, choice *chosen, rtk_error *error)
{
    const rtk_divergence *first = &bisection->finding.first;
    rtk_phase_reader readers[RTK_SIDES] = {{0}, {0}};
    rtk_pairing pairing = {0};
    choose(chosen, &first->state, &first->state);
    bool picked = true;
    for (size_t side = 0; side < RTK_SIDES; side++) {
        rtk_state_init(&readers[side].state, NULL);
        picked = picked &&
                 open_reader(&readers[side], bisection->dump_logs[side].text, first->frame, error);
    }
    picked =
        picked &&
        rtk_pairing_init(&pairing, rtk_log_schema(readers[RTK_LEFT].log),
                         rtk_log_schema(readers[RTK_RIGHT].log), &bisection->options.compare,
                         error) &&
        (first->phase == NULL || cells_after_phase(bisection, readers, &pairing, chosen, error));
    bisection->query.ignore_traces = pairing.ignore_traces;
    rtk_pairing_free(&pairing);
    for (size_t side = 0; side < RTK_SIDES; side++) {
        rtk_state_free(&readers[side].state);
        rtk_log_close(readers[side].log);
    }
    return picked;
}

/* With no write to name it, the cell that went wrong first would be lost among its effects. */
static void list_first(rtk_finding *finding, const rtk_change *cell)
{
    rtk_differences *state = &finding->first.state;
    for (size_t i = 1; cell->field != NULL && i < state->change_count; i++) {
        if (same_cell(&state->changes[i], cell)) {
            const rtk_change earliest = state->changes[i];
            memmove(state->changes + 1, state->changes, i * sizeof earliest);
            state->changes[0] = earliest;
            rtk_finding_note(finding, "%s is listed first, as it differs already in that phase",
                             cell->path != NULL
                                 ? cell->path
                                 : rtk_finding_format(finding, "%s[%s].%s", cell->table, cell->key,
                                                      cell->field));
            return;
        }
    }
}

static void take_site(rtk_finding *finding, const rtk_first_site *site, const rtk_change *cell)
{
    finding->first.site = *site;
    if (site->kind == RTK_SITE_NONE) {
        list_first(finding, cell);
    } else if (site->kind < RTK_TRACE_BOTH && cell->field != NULL) {
        rtk_change *kept = rtk_finding_allocate(finding, 1, sizeof *kept);
        finding->first.site.cell = kept != NULL ? memcpy(kept, cell, sizeof *kept) : NULL;
    } else {
        rtk_buffer text = {0};
        rtk_put_site_sentence(&text, site);
        rtk_finding_note(finding, "%s", rtk_buffer_string(&text));
        rtk_buffer_free(&text);
    }
    if (finding->symptom == RTK_SYMPTOM_UNKNOWN && !finding->first.unexplained) {
        finding->next_step =
            site->stack.depth > 0
                ? "read the code in the stack below; if it looks right, retick hunt tests for a "
                  "race, a stale cache, the clock or the locale"
                : "retick hunt tests for a race, a stale cache, the clock or the locale";
    }
}

/* The side that departs from the log in the frame. Where the log cannot tell, the left side counts
 * as the reference, as it does in a replay. */
static uint32_t suspect_side(const rtk_bisection *bisection, int64_t frame)
{
    const rtk_bisect_options *options = &bisection->options;
    const rtk_compare_options one_frame = {.ignore = options->compare.ignore,
                                           .ignore_count = options->compare.ignore_count,
                                           .renames = options->compare.renames,
                                           .rename_count = options->compare.rename_count,
                                           .has_from = true,
                                           .has_to = true,
                                           .from = frame,
                                           .to = frame,
                                           .right_is_rerun = true,
                                           .skip_spread = true};
    const rtk_named_log log = {options->log, options->log_name};
    const rtk_named_log right = {bisection->dump_logs[RTK_RIGHT].text, NULL};
    rtk_finding finding;
    rtk_error ignored;
    const bool right_agrees = rtk_named_logs_compare(log, right, &one_frame, &finding, &ignored) &&
                              finding.result == RTK_IDENTICAL && finding.frames_unproven == 0;
    rtk_finding_free(&finding);
    return right_agrees ? RTK_LEFT : RTK_RIGHT;
}

bool rtk_bisection_find_line(rtk_bisection *bisection, rtk_error *error)
{
    const rtk_control *control = &bisection->options.control;
    rtk_finding *finding = &bisection->finding;
    rtk_line_query *query = &bisection->query;
    choice chosen;
    if (!pick_cells(bisection, &chosen, error)) {
        return false;
    }
    for (size_t side = 0; side < RTK_SIDES && bisection->managed_language == NULL; side++) {
        if (!rtk_managed_language(bisection->dump_logs[side].text, chosen.cells[0].table,
                                  &bisection->managed_language, error)) {
            return false;
        }
    }
    if (bisection->managed_language != NULL) {
        finding->first.site = (rtk_first_site){.no_line = RTK_NO_LINE_MANAGED,
                                               .language = bisection->managed_language};
        return true;
    }
    for (size_t side = 0; side < RTK_SIDES; side++) {
        query->sides[side] = bisection->options.sides[side];
        query->env[side] = bisection->reruns[side].env;
        query->probe_logs[side] = bisection->dump_logs[side].text;
    }
    for (query->cell_count = 0; query->cell_count < chosen.count; query->cell_count++) {
        const rtk_change *cell = &chosen.cells[query->cell_count];
        query->cells[query->cell_count] =
            (rtk_line_cell){cell->table,
                            cell->path != NULL ? rtk_tree_fields[RTK_TREE_WORD].name : cell->field,
                            {cell->row[RTK_LEFT], cell->row[RTK_RIGHT]},
                            false};
    }
    query->lone_row = chosen.lone_row;
    query->phase = finding->first.phase;
    query->frame = finding->first.frame;
    query->suspect = suspect_side(bisection, query->frame);
    query->source_root = bisection->options.source_root;
    query->control = control;
    query->compare = &bisection->options.compare;
    query->finding = finding;
    query->scratch = &bisection->scratch;
    if (control->progress != NULL) {
        rtk_bisect_progress progress =
            rtk_bisect_progress_of(RTK_STAGE_LINE, bisection->range.first_frame, query->frame);
        progress.last_equal_frame = finding->first.last_equal_frame;
        progress.first_bad_frame = query->frame;
        control->progress(&progress, control->user);
    }
    if (!rtk_line_find(query, &bisection->line, error)) {
        return false;
    }
    take_site(finding, &bisection->line.site, &chosen.cells[bisection->line.cell]);
    return true;
}
