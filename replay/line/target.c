/* Turns a cell that differs into a request for each side's probe: the row's key, the first byte
 * that differs, and which run of the phase to look at. Where no cell differs, but rows are missing
 * or in another order, the cell to watch is the key at the first index where the sides have
 * different rows. */
#include "replay/line/target.h"

#include "diff/compare/rename.h"
#include "diff/log/path.h"
#include "support/text/escape.h"

enum { MAX_OCCURRENCES = 4096 };

/* The table's rows on both sides, and the index of the one in question. */
typedef struct row_pair {
    const rtk_rows *rows[2];
    uint32_t row[2];
} row_pair;

static uint8_t text_byte(const rtk_rows *rows, uint32_t row, const rtk_field *field, size_t index)
{
    const rtk_span text = rtk_rows_text(rows, row, field);
    return index < text.size ? text.data[index] : 0;
}

/* Whether the cell differs; if so, `byte` gets the first of its bytes that does. */
static bool cell_differs(const rtk_target *target, const row_pair *at, uint32_t *byte)
{
    const rtk_field *const *field = target->field;
    *byte = 0;
    if (at->row[0] >= at->rows[0]->count || at->row[1] >= at->rows[1]->count) {
        return at->row[0] < at->rows[0]->count || at->row[1] < at->rows[1]->count;
    }
    if (rtk_type_is_text(field[0]->type)) {
        const rtk_span left = rtk_rows_text(at->rows[0], at->row[0], field[0]);
        const rtk_span right = rtk_rows_text(at->rows[1], at->row[1], field[1]);
        while (*byte < left.size && *byte < right.size && left.data[*byte] == right.data[*byte]) {
            ++*byte;
        }
        return !rtk_span_equal(left, right);
    }
    uint64_t differing = rtk_rows_bits(at->rows[0], at->row[0], field[0]) ^
                         rtk_rows_bits(at->rows[1], at->row[1], field[1]);
    for (; differing != 0 && (differing & UINT8_MAX) == 0; differing >>= 8) {
        ++*byte;
    }
    return differing != 0;
}

/* Whether to follow whichever row has an index, and not one row. */
static bool goes_by_index(const rtk_target *target)
{
    return !target->cell->field && !target->cell->is_lone_row;
}

static bool find_row_pair(const rtk_target *target, const rtk_state *const states[2], row_pair *at,
                          uint32_t *byte)
{
    for (uint32_t side = 0; side < 2; side++) {
        at->rows[side] = rtk_tables_get(&states[side]->tables, target->table[side]);
        at->row[side] = goes_by_index(target) ? 0 : target->cell->rows[side];
    }
    while (!cell_differs(target, at, byte)) {
        if (!goes_by_index(target) || at->row[0] >= at->rows[0]->count) {
            return false;
        }
        at->row[1] = ++at->row[0];
    }
    return true;
}

/* Of several key fields, the one whose value the fewest other rows share. */
static const char *rarest_key(const rtk_rows *rows, uint32_t row)
{
    const char *best = "";
    uint32_t fewest = UINT32_MAX;
    for (uint32_t i = 0; i < rows->table->key_count; i++) {
        const rtk_field *key = &rows->table->fields[rows->table->keys[i]];
        if (rtk_type_is_text(key->type)) {
            continue;
        }
        uint32_t sharing = 0;
        for (uint32_t other = 0; other < rows->count; other++) {
            sharing += rtk_rows_bits(rows, other, key) == rtk_rows_bits(rows, row, key);
        }
        best = sharing < fewest ? key->name : best;
        fewest = sharing < fewest ? sharing : fewest;
    }
    return best;
}

static void fill_request(rtk_target *target, uint32_t side, const row_pair *at, uint32_t byte,
                         bool by_index)
{
    const rtk_rows *rows = at->rows[side];
    const rtk_field *field = target->field[side];
    const uint32_t row = at->row[side];
    rtk_watch_request *request = &target->request[side];
    *request = (rtk_watch_request){.table = target->table[side]->name,
                                   .field = field->name,
                                   .key = "",
                                   .row = row < rows->count ? row : rows->count,
                                   .byte = byte,
                                   .by_index = by_index || target->table[side]->key_count == 0};
    target->has_row[side] = row < rows->count;
    if (!target->has_row[side]) {
        return;
    }
    target->bits[side] = rtk_type_is_text(field->type) ? text_byte(rows, row, field, byte)
                                                       : rtk_rows_bits(rows, row, field);
    if (!request->by_index) {
        request->key = rarest_key(rows, row);
        request->key_hash = rtk_rows_key_hash(rows, row);
    }
}

static bool name_cell(rtk_target *target, const row_pair *at, bool by_index, rtk_arena *arena)
{
    const uint32_t side = !target->has_row[0];
    const rtk_watch_request *request = &target->request[side];
    rtk_buffer name = {0};
    if (rtk_type_is_text(target->field[side]->type)) {
        rtk_put_format(&name, "byte %u of ", (unsigned)request->byte);
    }
    if (by_index) {
        rtk_put_format(&name, "the %s at index %u of %s", request->field, (unsigned)request->row,
                       request->table);
    } else {
        rtk_put_format(&name, "%s[", request->table);
        rtk_put_key(&name, at->rows[side], request->row);
        rtk_put_format(&name, "].%s", request->field);
    }
    target->name = name.failed ? NULL : rtk_arena_copy(arena, name.data, name.size);
    rtk_buffer_free(&name);
    return target->name != NULL;
}

/* Nested state has a type for each row, and its rows are found again by their paths. Only a number
 * stays in one place for long enough to be watched. */
static rtk_found target_in_trees(rtk_target *target, const rtk_state *const states[2],
                                 rtk_arena *arena, rtk_error *error)
{
    const rtk_rows *rows[2];
    rtk_number_cell cells[2];
    for (uint32_t side = 0; side < 2; side++) {
        const rtk_table *table = target->table[side];
        const uint32_t row = target->cell->rows[side];
        rows[side] = rtk_tables_get(&states[side]->tables, table);
        if (!target->cell->field || row >= rows[side]->count) {
            return RTK_NONE;
        }
        cells[side] = rtk_number_cell_at(rows[side], row, table->fields);
        target->has_row[side] = true;
        target->field[side] = cells[side].field;
        target->bits[side] = cells[side].bits;
        target->request[side] =
            (rtk_watch_request){.table = table->name,
                                .field = table->fields->name,
                                .key = "",
                                .row = row,
                                .key_hash = rtk_tree_path_hash(rows[side], row)};
    }
    if (!cells[0].is_number || !cells[1].is_number || cells[0].bits == cells[1].bits ||
        target->request[0].key_hash != target->request[1].key_hash) {
        return RTK_NONE;
    }
    uint32_t byte = 0;
    while (((cells[0].bits ^ cells[1].bits) >> 8 * byte & UINT8_MAX) == 0) {
        byte++;
    }
    target->request[0].byte = target->request[1].byte = byte;
    rtk_buffer name = {0};
    rtk_put_tree_path(&name, rows[0], target->request[0].row, RTK_PATH_WHOLE);
    target->name = name.failed ? NULL : rtk_arena_copy(arena, name.data, name.size);
    rtk_buffer_free(&name);
    return target->name != NULL || RTK_FAIL_MEMORY(error) ? RTK_FOUND : RTK_FAILED;
}

/* RTK_NONE if the cell does not differ in these states. */
static rtk_found target_in_states(rtk_target *target, const rtk_state *const states[2],
                                  rtk_arena *arena, rtk_error *error)
{
    if (rtk_table_is_tree(target->table[0]) && rtk_table_is_tree(target->table[1])) {
        return target_in_trees(target, states, arena, error);
    }
    row_pair at;
    uint32_t byte = 0;
    if (!find_row_pair(target, states, &at, &byte)) {
        return RTK_NONE;
    }
    fill_request(target, 0, &at, byte, goes_by_index(target));
    fill_request(target, 1, &at, byte, goes_by_index(target));
    return name_cell(target, &at, goes_by_index(target), arena) || RTK_FAIL_MEMORY(error)
               ? RTK_FOUND
               : RTK_FAILED;
}

/* A frame can run a phase many times, as a physics substep does. */
static rtk_found target_in_phase(rtk_target *target, const rtk_line_query *query,
                                 const rtk_probe_log probe_logs[2], rtk_arena *arena,
                                 rtk_error *error)
{
    rtk_state left = {0};
    rtk_state right = {0};
    const rtk_state *const states[2] = {&left, &right};
    rtk_found targeted = RTK_NONE;
    rtk_found found = RTK_FOUND;
    for (uint32_t i = 0; found == RTK_FOUND && targeted == RTK_NONE && i < MAX_OCCURRENCES; i++) {
        target->occurrence = i;
        found =
            rtk_probe_log_phase(&probe_logs[1], query->phase, i, &right, &target->position, error);
        if (found == RTK_FOUND) {
            found = rtk_probe_log_phase(&probe_logs[0], query->phase, i, &left, &target->position,
                                        error);
        }
        targeted = found == RTK_FOUND ? target_in_states(target, states, arena, error) : found;
    }
    rtk_state_free(&left);
    rtk_state_free(&right);
    return targeted;
}

static void find_field(rtk_target *target, uint32_t side)
{
    const rtk_line_cell *cell = target->cell;
    const rtk_table *table = target->table[side];
    if (table && cell->field) {
        target->field[side] = rtk_table_find(table, cell->field);
    } else if (table && cell->is_lone_row) {
        for (uint32_t i = table->field_count; i-- > 0;) {
            const rtk_field *field = &table->fields[i];
            target->field[side] =
                (field->flags & (RETICK_KEY | RETICK_COSMETIC)) == 0 ? field : target->field[side];
        }
    } else if (table && table->field_count > 0) {
        target->field[side] = &table->fields[table->key_count > 0 ? table->keys[0] : 0];
    }
}

bool rtk_target_find_fields(rtk_target *target, const rtk_line_query *query,
                            const rtk_line_cell *cell, const rtk_probe_log probe_logs[2])
{
    const rtk_schema *left = rtk_log_schema(probe_logs[0].log);
    *target = (rtk_target){.cell = cell,
                           .table = {cell->table ? rtk_schema_find(left, cell->table) : NULL}};
    find_field(target, 0);
    if (!target->field[0]) {
        return false;
    }
    target->table[1] = rtk_partner_table(query->compare, left, target->table[0],
                                         rtk_log_schema(probe_logs[1].log));
    if (target->table[1]) {
        target->field[1] =
            rtk_partner_field(query->compare, target->table[0], target->field[0], target->table[1]);
    }
    if (!target->field[1]) {
        find_field(target, 1);
    }
    return target->field[1] != NULL;
}

bool rtk_target_init(rtk_target *target, const rtk_line_query *query, const rtk_line_cell *cell,
                     const rtk_probe_log probe_logs[2], rtk_error *error)
{
    rtk_arena *arena = &query->finding->arena;
    if (!rtk_target_find_fields(target, query, cell, probe_logs) ||
        rtk_type_is_text(target->field[0]->type) != rtk_type_is_text(target->field[1]->type)) {
        target->no_line = RTK_NO_LINE_NO_CELL;
        return true;
    }
    rtk_found targeted =
        query->phase ? target_in_phase(target, query, probe_logs, arena, error) : RTK_NONE;
    if (targeted == RTK_FOUND) {
        target->phase = query->phase;
    } else if (targeted == RTK_NONE) {
        const rtk_state *const states[2] = {&probe_logs[0].end, &probe_logs[1].end};
        targeted = target_in_states(target, states, arena, error);
    }
    if (targeted == RTK_NONE) {
        target->no_line =
            rtk_table_is_tree(target->table[0]) ? RTK_NO_LINE_NOT_A_NUMBER : RTK_NO_LINE_CELL_EQUAL;
    }
    return targeted != RTK_FAILED;
}

rtk_found rtk_target_of_change(rtk_target *target, rtk_line_cell *cell, const rtk_table *table,
                               const rtk_field *field, const rtk_state *const states[2],
                               rtk_arena *arena, rtk_error *error)
{
    const uint32_t count = rtk_tables_get(&states[1]->tables, table)->count;
    rtk_found targeted = RTK_NONE;
    for (uint32_t row = 0; row <= count && targeted == RTK_NONE; row++) {
        *cell = (rtk_line_cell){.table = table->name, .field = field->name, .rows = {row, row}};
        *target = (rtk_target){.cell = cell, .table = {table, table}, .field = {field, field}};
        targeted = target_in_states(target, states, arena, error);
    }
    return targeted;
}
