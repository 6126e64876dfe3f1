#include "replay/bisect/root_starts.h"

#include "diff/log/path.h"
#include "record/nested/stored.h"
#include "replay/line/target.h"
#include "support/text/escape.h"

/* `field` is null where a table differs only in which rows it has, or in their order. */
static void add_cell(rtk_root_query *query, const rtk_probe_log logs[RTK_SIDES], rtk_line_cell cell,
                     rtk_finding *finding)
{
    const rtk_line_query whole_frame = {
        .frame = query->frame, .compare = query->compare, .finding = finding};
    rtk_target target;
    rtk_error ignored;
    if (query->start_count == RTK_MAX_ROOT_STARTS ||
        !rtk_target_init(&target, &whole_frame, &cell, logs, &ignored) ||
        target.no_line != RTK_NO_LINE_NONE) {
        return;
    }
    rtk_root_start *start = &query->starts[query->start_count++];
    start->name = target.name;
    for (size_t side = 0; side < RTK_SIDES; side++) {
        start->is_on_side[side] = target.has_row[side];
        start->cells[side] =
            (rtk_watch_request){.table = rtk_finding_copy(finding, target.request[side].table),
                                .field = rtk_finding_copy(finding, target.request[side].field),
                                .key = "",
                                .row = target.request[side].row,
                                .byte = target.request[side].byte,
                                .by_index = cell.field == NULL};
    }
}

/* False unless both sides have the table. */
static bool find_rows(const rtk_root_query *query, const rtk_probe_log logs[RTK_SIDES],
                      const char *table, const rtk_rows *rows[RTK_SIDES])
{
    const rtk_line_query whole_frame = {.frame = query->frame, .compare = query->compare};
    const rtk_line_cell cell = {.table = table};
    rtk_target target;
    if (!rtk_target_find_fields(&target, &whole_frame, &cell, logs)) {
        return false;
    }
    for (size_t side = 0; side < RTK_SIDES; side++) {
        rows[side] = rtk_tables_get(&logs[side].end.tables, target.table[side]);
    }
    return true;
}

/* Two nested values differ in their type, in a byte of their text, in their key, or as numbers. */
static rtk_watch_request differing_part(const rtk_tree_row *left, const rtk_tree_row *right)
{
    rtk_tree_field field = RTK_TREE_WORD;
    uint32_t byte = 0;
    if (left->type != right->type &&
        !(rtk_shape_is_number(left->type) && rtk_shape_is_number(right->type))) {
        field = RTK_TREE_TYPE;
    } else if (left->word == right->word || rtk_shape_has_children(left->type)) {
        field = RTK_TREE_STEP;
    } else if (rtk_type_is_text((retick_type)left->type)) {
        const size_t shorter =
            left->text.size < right->text.size ? left->text.size : right->text.size;
        while (byte < shorter && left->text.data[byte] == right->text.data[byte]) {
            byte++;
        }
        field = byte < shorter ? RTK_TREE_TEXT : RTK_TREE_SIZE;
    }
    return (rtk_watch_request){.field = rtk_tree_fields[field].name, .key = "", .byte = byte};
}

/* A row may be missing on one side. Two choices differ in what they hold, which is the row above.
 */
static rtk_root_start *add_nested(rtk_root_query *query, const rtk_rows *const rows[RTK_SIDES],
                                  const uint32_t row[RTK_SIDES], const char *path,
                                  rtk_finding *finding)
{
    rtk_root_start *start = &query->starts[query->start_count++];
    rtk_watch_request part = {.field = rtk_tree_fields[RTK_TREE_TYPE].name, .key = ""};
    uint32_t above = 0;
    *start = (rtk_root_start){.name = path,
                              .is_nested = true,
                              .is_on_side = {row[RTK_LEFT] < rows[RTK_LEFT]->count,
                                             row[RTK_RIGHT] < rows[RTK_RIGHT]->count}};
    for (bool is_choice = start->is_on_side[RTK_LEFT] && start->is_on_side[RTK_RIGHT]; is_choice;
         above += is_choice) {
        const rtk_tree_row left = rtk_tree_read(rows[RTK_LEFT], row[RTK_LEFT] - above);
        const rtk_tree_row right = rtk_tree_read(rows[RTK_RIGHT], row[RTK_RIGHT] - above);
        part = differing_part(&left, &right);
        is_choice = above == 0 && left.type == RETICK_CHOICE && right.type == RETICK_CHOICE &&
                    row[RTK_LEFT] > 0 && row[RTK_RIGHT] > 0;
    }
    for (size_t side = 0; side < RTK_SIDES; side++) {
        start->cells[side] = part;
        start->cells[side].table = rtk_finding_copy(finding, rows[side]->table->name);
        start->cells[side].row = start->is_on_side[side] ? row[side] - above : rows[side]->count;
    }
    return start;
}

/* Starts where two stretches of rows first differ. They hold different objects. */
static void add_first_of_rows(rtk_root_query *query, const rtk_rows *const rows[RTK_SIDES],
                              uint32_t row[RTK_SIDES], const char *path, rtk_finding *finding)
{
    for (; row[RTK_LEFT] < rows[RTK_LEFT]->count && row[RTK_RIGHT] < rows[RTK_RIGHT]->count;
         row[RTK_LEFT]++, row[RTK_RIGHT]++) {
        const rtk_tree_row left = rtk_tree_read(rows[RTK_LEFT], row[RTK_LEFT]);
        const rtk_tree_row right = rtk_tree_read(rows[RTK_RIGHT], row[RTK_RIGHT]);
        if (left.word != right.word || !rtk_span_equal(left.step, right.step)) {
            rtk_root_start *start = add_nested(query, rows, row, path, finding);
            start->cells[RTK_LEFT].by_index = start->cells[RTK_RIGHT].by_index = true;
            return;
        }
    }
}

static void add_change(rtk_root_query *query, const rtk_probe_log logs[RTK_SIDES],
                       const rtk_change *change, rtk_finding *finding)
{
    const rtk_rows *rows[RTK_SIDES];
    if (change->path == NULL) {
        add_cell(query, logs,
                 (rtk_line_cell){change->table,
                                 change->field,
                                 {change->row[RTK_LEFT], change->row[RTK_RIGHT]},
                                 false},
                 finding);
    } else if (query->start_count < RTK_MAX_ROOT_STARTS &&
               find_rows(query, logs, change->table, rows)) {
        add_nested(query, rows, change->row, change->path, finding);
    }
}

/* If each side has a nested value that the other lacks, one may stand in the other's place. */
static void add_lone_rows(rtk_root_query *query, const rtk_probe_log logs[RTK_SIDES],
                          const rtk_differences *state, rtk_finding *finding)
{
    const rtk_lone_row *lone = &state->lone_rows[0];
    const rtk_rows *rows[RTK_SIDES];
    uint32_t row[RTK_SIDES] = {UINT32_MAX, UINT32_MAX};
    if (lone->path == NULL) {
        add_cell(query, logs, (rtk_line_cell){.table = lone->table}, finding);
        return;
    }
    if (!find_rows(query, logs, lone->table, rows) || lone->row >= rows[lone->side]->count) {
        return;
    }
    for (const rtk_lone_row *other = lone; other < lone + state->lone_row_count; other++) {
        if (other->side != lone->side && strcmp(other->table, lone->table) == 0 &&
            other->row < rows[other->side]->count) {
            uint32_t first[RTK_SIDES];
            first[lone->side] = rtk_tree_read(rows[lone->side], lone->row).first;
            first[other->side] = rtk_tree_read(rows[other->side], other->row).first;
            add_first_of_rows(query, rows, first, lone->path, finding);
            break;
        }
    }
    row[lone->side] = lone->row;
    add_nested(query, rows, row, lone->path, finding);
}

/* The first row of the elements of the list that has a path, or the count of rows. */
static uint32_t first_row_of_list(const rtk_rows *rows, const char *path)
{
    rtk_buffer text = {0};
    uint32_t first = rows->count;
    for (uint32_t row = 0; row < rows->count && first == rows->count; row++) {
        const rtk_tree_row list = rtk_tree_read(rows, row);
        if (list.type == RETICK_LIST) {
            text.size = 0;
            rtk_put_tree_path(&text, rows, row, RTK_PATH_WHOLE);
            first = strcmp(rtk_buffer_string(&text), path) == 0 ? list.first : first;
        }
    }
    rtk_buffer_free(&text);
    return first;
}

/* `name` is a table's, or the path of a nested list. */
static void add_order(rtk_root_query *query, const rtk_probe_log logs[RTK_SIDES], const char *name,
                      rtk_finding *finding)
{
    const rtk_rows *rows[RTK_SIDES];
    const char *table = rtk_finding_format(finding, "%.*s", (int)strcspn(name, ".["), name);
    if (table == NULL || !find_rows(query, logs, table, rows) ||
        !rtk_table_is_tree(rows[RTK_LEFT]->table)) {
        add_cell(query, logs, (rtk_line_cell){.table = name}, finding);
        return;
    }
    uint32_t row[RTK_SIDES] = {first_row_of_list(rows[RTK_LEFT], name),
                               first_row_of_list(rows[RTK_RIGHT], name)};
    add_first_of_rows(query, rows, row, name, finding);
}

static void add_trace(rtk_root_query *query, const rtk_trace_change *trace)
{
    query->start_count -= query->start_count == RTK_MAX_ROOT_STARTS;
    rtk_root_start *start = &query->starts[query->start_count++];
    *start = (rtk_root_start){.name = "the trace"};
    for (size_t side = 0; side < RTK_SIDES; side++) {
        start->is_on_side[side] = trace->index[side] != RTK_UNKNOWN;
        start->cells[side] = (rtk_watch_request){
            .table = "",
            .field = "",
            .key = "",
            .row = (uint32_t)trace->index[start->is_on_side[side] ? side : !side]};
    }
}

static bool is_written_cell(const rtk_change *write, const rtk_change *change)
{
    return write != NULL && change->key != NULL && write->key != NULL &&
           strcmp(write->table, change->table) == 0 && strcmp(write->key, change->key) == 0 &&
           strcmp(write->field, change->field) == 0;
}

/* The cell that went wrong first is the nearest to the root. Others may lead there if it does not.
 */
void rtk_choose_root_starts(rtk_root_query *query, const rtk_probe_log logs[RTK_SIDES],
                            const rtk_divergence *first, rtk_finding *finding)
{
    const rtk_differences *state = &first->state;
    size_t chosen = 0;
    for (size_t i = 0; i < state->change_count; i++) {
        chosen = is_written_cell(first->site.cell, &state->changes[i]) ? i : chosen;
    }
    if (state->change_count > 0) {
        add_change(query, logs, &state->changes[chosen], finding);
    }
    if (state->lone_row_count > 0) {
        add_lone_rows(query, logs, state, finding);
    } else if (state->reordered_count > 0) {
        add_order(query, logs, state->reordered[0], finding);
    }
    for (size_t i = state->change_count; i-- > 0;) {
        if (i != chosen && strcmp(state->changes[i].field, state->changes[chosen].field) != 0) {
            add_change(query, logs, &state->changes[i], finding);
            break;
        }
    }
    if (first->trace_count > 0) {
        add_trace(query, &first->traces[0]);
    }
}
