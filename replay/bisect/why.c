/* Dumps the frame in question, finds the cell in it, and has the root search start from there. */
#include "replay/bisect/why.h"

#include "diff/compare/cells.h"
#include "diff/finding/chain_text.h"
#include "diff/log/path.h"
#include "replay/bisect/steps.h"
#include "support/text/escape.h"

#include <inttypes.h>

typedef struct named_cell {
    const rtk_table_pair *table;
    const rtk_field_pair *field;
    const rtk_rows *rows[RTK_SIDES];
    uint32_t row[RTK_SIDES]; /* RTK_NO_ROW on a side that lacks it */
} named_cell;

/* `rest` is what follows the row's own path. */
static const rtk_field_pair *field_named(const rtk_table_pair *table, const char *rest)
{
    if (table->is_tree) {
        return *rest == '\0' ? table->fields : NULL;
    }
    for (uint32_t i = 0; *rest == '.' && i < table->field_count; i++) {
        if (strcmp(table->fields[i].name, rest + 1) == 0) {
            return &table->fields[i];
        }
    }
    return NULL;
}

static bool find_in_rows(named_cell *cell, rtk_side side, const char *name)
{
    const rtk_rows *rows = cell->rows[side];
    rtk_buffer path = {0};
    const bool is_its_table =
        rows->count > 0 && strncmp(name, rows->table->name, strlen(rows->table->name)) == 0;
    for (uint32_t row = 0; is_its_table && cell->field == NULL && row < rows->count; row++) {
        path.size = 0;
        rtk_put_row_path(&path, rows, row, NULL);
        if (strncmp(name, rtk_buffer_string(&path), path.size) == 0) {
            cell->field = field_named(cell->table, name + strlen(rtk_buffer_string(&path)));
            cell->row[side] = row;
        }
    }
    rtk_buffer_free(&path);
    return cell->field != NULL;
}

static bool find_partner(named_cell *cell, rtk_side side, rtk_error *error)
{
    rtk_match match = {0};
    const bool is_matched =
        rtk_match_rows(&match, cell->table, cell->rows[RTK_LEFT], cell->rows[RTK_RIGHT], error);
    if (is_matched) {
        cell->row[rtk_other_side(side)] = match.partner[side][cell->row[side]];
    }
    rtk_match_free(&match);
    return is_matched;
}

static bool find_cell(named_cell *cell, const rtk_pairing *pairing,
                      const rtk_probe_log logs[RTK_SIDES], const rtk_question *question,
                      rtk_side first_side, rtk_error *error)
{
    for (uint32_t i = 0; i < RTK_SIDES * pairing->table_count; i++) {
        const rtk_side side = i % RTK_SIDES == 0 ? first_side : rtk_other_side(first_side);
        *cell = (named_cell){.table = &pairing->tables[i / RTK_SIDES]};
        if (cell->table->is_input) {
            continue;
        }
        for (int each = 0; each < RTK_SIDES; each++) {
            cell->rows[each] = rtk_pair_rows(cell->table, each, &logs[each].end.tables);
        }
        if (find_in_rows(cell, side, question->cell)) {
            return find_partner(cell, side, error);
        }
    }
    return RTK_FAIL(error, RETICK_ERROR_MISUSE,
                    "frame %" PRId64 " has no cell %s; name one as a finding does, such as "
                    "units[17].heat",
                    question->frame, question->cell);
}

static bool check_cell(const named_cell *cell, const char *name, rtk_error *error)
{
    for (int side = 0; side < RTK_SIDES; side++) {
        if (cell->field->side[side] == NULL) {
            return RTK_FAIL(error, RETICK_ERROR_MISUSE, "the %s side has no field for %s",
                            rtk_side_name(side), name);
        }
        if (cell->table->is_tree && cell->row[side] != RTK_NO_ROW &&
            rtk_shape_has_children(rtk_tree_read(cell->rows[side], cell->row[side]).type)) {
            return RTK_FAIL(error, RETICK_ERROR_MISUSE,
                            "%s holds other values; ask about one of those", name);
        }
    }
    return true;
}

static void read_values(const named_cell *cell, rtk_finding *answer)
{
    rtk_buffer text = {0};
    for (int side = 0; side < RTK_SIDES; side++) {
        if (cell->row[side] != RTK_NO_ROW) {
            text.size = 0;
            rtk_put_cell(&text, cell->rows[side], cell->row[side], cell->field->side[side],
                         RTK_DECIMAL);
            answer->question.value[side] = rtk_finding_copy(answer, rtk_buffer_string(&text));
        }
    }
    rtk_buffer_free(&text);
    const char *const *values = answer->question.value;
    const bool is_equal = values[RTK_LEFT] != NULL && values[RTK_RIGHT] != NULL &&
                          strcmp(values[RTK_LEFT], values[RTK_RIGHT]) == 0;
    answer->result = is_equal ? RTK_IDENTICAL : RTK_DIVERGED;
}

/* Of a text one byte is followed: the first that differs, or else the first. */
static uint32_t byte_to_follow(const named_cell *cell)
{
    rtk_span texts[RTK_SIDES];
    for (int side = 0; side < RTK_SIDES; side++) {
        if (cell->row[side] == RTK_NO_ROW || !rtk_type_is_text(cell->field->side[side]->type)) {
            return 0;
        }
        texts[side] = rtk_rows_text(cell->rows[side], cell->row[side], cell->field->side[side]);
    }
    uint32_t same = 0;
    while (same < texts[RTK_LEFT].size && same < texts[RTK_RIGHT].size &&
           texts[RTK_LEFT].data[same] == texts[RTK_RIGHT].data[same]) {
        same++;
    }
    return rtk_span_equal(texts[RTK_LEFT], texts[RTK_RIGHT]) ? 0 : same;
}

static rtk_root_start start_of(const named_cell *cell, const char *name)
{
    rtk_root_start start = {.name = name};
    for (int side = 0; side < RTK_SIDES; side++) {
        start.is_on_side[side] = cell->row[side] != RTK_NO_ROW;
        start.cells[side] = (rtk_watch_request){
            .table = cell->table->side[side]->name,
            .field = cell->field->side[side]->name,
            .key = "",
            .row = start.is_on_side[side] ? cell->row[side] : cell->rows[side]->count,
            .byte = byte_to_follow(cell)};
    }
    return start;
}

static rtk_root_query query_of(rtk_bisection *bisection)
{
    const rtk_bisect_options *options = &bisection->options;
    return (rtk_root_query){
        .sides = {options->sides[RTK_LEFT], options->sides[RTK_RIGHT]},
        .envs = {bisection->reruns[RTK_LEFT].first_env, bisection->reruns[RTK_RIGHT].first_env},
        .compare = &options->compare,
        .source_root = options->source_root,
        .seconds = options->root_seconds > 0 ? options->root_seconds : RTK_ROOT_SECONDS,
        .control = &options->control,
        .scratch = &bisection->scratch};
}

/* The search tells a write as a step of a chain that found no root. */
static void tell_last_write(rtk_finding *answer, rtk_side side)
{
    rtk_chain_step *step = &answer->chain.steps[0];
    if (answer->chain.step_count > 0) {
        step->action = RTK_CHAIN_WROTE_LAST;
        step->side = (rtk_chain_side)side;
        step->name = answer->question.cell;
        step->value[RTK_LEFT] = step->value[RTK_RIGHT] = NULL;
        answer->chain.no_root_reason = NULL;
    }
}

static void follow_cell(rtk_root_query *query, const named_cell *cell,
                        const rtk_probe_log logs[RTK_SIDES], rtk_finding *answer)
{
    for (int side = 0; side < RTK_SIDES; side++) {
        answer->chain.no_root_reason =
            rtk_tracing_obstacle(&logs[side], rtk_launch_name(query->sides[side]), answer);
        if (answer->chain.no_root_reason != NULL) {
            return;
        }
        query->programs[side] = logs[side].modules.items[0].own_path;
    }
    query->starts[0] = start_of(cell, answer->question.cell);
    query->start_count = 1;
    query->wants_last_write = answer->result == RTK_IDENTICAL;
    rtk_root_find(query, answer);
    answer->next_step = rtk_root_advice(&answer->chain.root);
    if (query->wants_last_write) {
        tell_last_write(answer, (rtk_side)query->suspect);
    }
}

static bool answer_from_logs(rtk_root_query *query, const rtk_probe_log logs[RTK_SIDES],
                             rtk_finding *answer, rtk_error *error)
{
    rtk_pairing pairing = {0};
    named_cell cell;
    const bool is_found =
        rtk_pairing_init(&pairing, rtk_log_schema(logs[RTK_LEFT].log),
                         rtk_log_schema(logs[RTK_RIGHT].log), query->compare, error) &&
        find_cell(&cell, &pairing, logs, &answer->question, (rtk_side)query->suspect, error) &&
        check_cell(&cell, answer->question.cell, error);
    if (is_found) {
        read_values(&cell, answer);
        follow_cell(query, &cell, logs, answer);
    }
    rtk_pairing_free(&pairing);
    return is_found;
}

bool rtk_bisection_ask(rtk_bisection *bisection, const char *cell, int64_t frame, rtk_side side,
                       rtk_finding *answer, rtk_error *error)
{
    const rtk_log_range *range = &bisection->range;
    rtk_finding_init(answer);
    answer->question = (rtk_question){.cell = rtk_finding_copy(answer, cell), .frame = frame};
    if (frame < range->first_frame || frame > range->last_frame) {
        return RTK_FAIL(error, RETICK_ERROR_MISUSE,
                        "there is no frame %" PRId64 "; the frames are %" PRId64 " to %" PRId64,
                        frame, range->first_frame, range->last_frame);
    }
    rtk_path dumps[RTK_SIDES];
    rtk_probe_log logs[RTK_SIDES] = {{0}, {0}};
    rtk_root_query query = query_of(bisection);
    query.frame = frame;
    query.stop_after = range->has_rollbacks ? query.envs[RTK_LEFT].stop_after : frame;
    query.suspect = (uint32_t)side;
    bool ok = rtk_bisection_dump(bisection, frame, frame, frame, dumps, error);
    for (int each = 0; ok && each < RTK_SIDES; each++) {
        answer->sides[each].name = rtk_launch_describe(query.sides[each], answer);
        query.first_logs[each] = dumps[each].text;
        ok = rtk_probe_log_init(&logs[each], dumps[each].text, frame, error) &&
             (logs[each].log != NULL ||
              RTK_FAIL(error, RETICK_ERROR_REPLAY, "%s made no dump of frame %" PRId64,
                       rtk_launch_name(query.sides[each]), frame));
    }
    ok = ok && answer_from_logs(&query, logs, answer, error) && rtk_finding_check(answer, error);
    rtk_probe_log_free(&logs[RTK_LEFT]);
    rtk_probe_log_free(&logs[RTK_RIGHT]);
    return ok;
}

bool rtk_bisection_break(rtk_bisection *bisection, const rtk_stop_request *request,
                         rtk_error *error)
{
    const rtk_root_query query = query_of(bisection);
    const bool has_run =
        request->stop->count > 0
            ? rtk_root_break(&query, request, error)
            : RTK_FAIL(error, RETICK_ERROR_MISUSE,
                       "the %s side did not run that step, or does not run it alike each time",
                       rtk_side_name((rtk_side)request->side));
    if (!has_run) {
        rtk_error_prefix(error, "cannot stop in gdb");
    }
    return has_run;
}
