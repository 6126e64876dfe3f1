/* Compares paired rows a column at a time, and writes down the first differences. */
#include "diff/compare/cells.h"

#include "diff/compare/tree.h"
#include "support/text/escape.h"

enum { LONGEST_VALUE = 4096, CONTEXT_BYTES = 32, LONGEST_ROW_TEXT = 200 };

/* Whether a tile of a number column holds the same words on both sides. */
static bool tile_is_equal(const rtk_field_pair *field, const rtk_rows *left, const rtk_rows *right,
                          uint32_t tile, uint32_t count)
{
    const retick_type type = field->side[RTK_LEFT]->type;
    if (!field->same_type || rtk_type_is_text(type)) {
        return false;
    }
    for (uint32_t word = 0; word < rtk_type_words(type); word++) {
        if (memcmp(rtk_rows_column(left, tile, field->side[RTK_LEFT]->word + word),
                   rtk_rows_column(right, tile, field->side[RTK_RIGHT]->word + word),
                   count * sizeof(uint32_t)) != 0) {
            return false;
        }
    }
    return true;
}

/* Counts a field's differing cells among `count` left rows of a tile, and flags their rows. */
static uint32_t tally_column(const rtk_table_pair *table, const rtk_field_pair *field,
                             const rtk_rows *left, const rtk_rows *right, const rtk_match *match,
                             uint32_t tile, uint32_t count, bool *flags)
{
    if (match->aligned && tile_is_equal(field, left, right, tile, count)) {
        return 0;
    }
    uint32_t cells = 0;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t row = tile * RTK_TILE_ROWS + i;
        const uint32_t partner = match->partner[RTK_LEFT][row];
        if (partner != RTK_NO_ROW && !rtk_cell_equal(field, left, row, right, partner) &&
            !rtk_path_is_ignored(table, left, row, field->name)) {
            flags[i] = true;
            cells++;
        }
    }
    return cells;
}

static uint64_t count_lone_rows(const rtk_table_pair *table, const rtk_rows *rows,
                                const rtk_match *match, rtk_side side)
{
    uint64_t count = match->lone[side];
    for (uint32_t row = 0; table->path_pattern_count > 0 && row < rows->count; row++) {
        count -=
            match->partner[side][row] == RTK_NO_ROW && rtk_path_is_ignored(table, rows, row, NULL);
    }
    return count;
}

void rtk_tally_table(rtk_tally *tally, const rtk_table_pair *table, const rtk_rows *left,
                     const rtk_rows *right, const rtk_match *match, bool *row_differs)
{
    if (table->is_tree) {
        rtk_tree_tally(tally, match, row_differs);
        return;
    }
    uint64_t seen[2 * RTK_MAX_FIELDS / 64];
    memset(seen, 0, (table->field_count + 63) / 64 * sizeof *seen);
    const uint32_t rows = match->aligned && right->count < left->count ? right->count : left->count;
    if (row_differs != NULL) {
        memset(row_differs, 0, left->count * sizeof *row_differs);
    }
    for (uint32_t tile = 0; tile < rtk_tile_count(rows); tile++) {
        const uint32_t count = rtk_tile_rows(rows, tile);
        bool flags[RTK_TILE_ROWS] = {false};
        for (uint32_t i = 0; i < table->field_count; i++) {
            const rtk_field_pair *field = &table->fields[i];
            const uint32_t cells =
                field->role == RTK_ROLE_COMPARED
                    ? tally_column(table, field, left, right, match, tile, count, flags)
                    : 0;
            const uint64_t bit = cells > 0 ? (uint64_t)1 << i % 64 : 0;
            tally->cells += cells;
            tally->fields += (bit & ~seen[i / 64]) != 0;
            seen[i / 64] |= bit;
        }
        for (uint32_t i = 0; i < count; i++) {
            tally->rows += flags[i];
        }
        if (row_differs != NULL) {
            memcpy(row_differs + (size_t)tile * RTK_TILE_ROWS, flags, count * sizeof *flags);
        }
    }
    tally->lone_rows += count_lone_rows(table, left, match, RTK_LEFT) +
                        count_lone_rows(table, right, match, RTK_RIGHT);
    tally->reordered_tables += match->reordered;
}

bool rtk_tally_tables(rtk_tally *tally, const rtk_pairing *pairing, const rtk_tables *left,
                      const rtk_tables *right, rtk_error *error)
{
    *tally = (rtk_tally){0};
    rtk_match match = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < pairing->table_count; i++) {
        const rtk_table_pair *table = &pairing->tables[i];
        const rtk_rows *left_rows = rtk_pair_rows(table, RTK_LEFT, left);
        const rtk_rows *right_rows = rtk_pair_rows(table, RTK_RIGHT, right);
        if (table->role != RTK_ROLE_COMPARED || left_rows->count + right_rows->count == 0) {
            continue;
        }
        ok = rtk_match_rows(&match, table, left_rows, right_rows, error);
        if (ok) {
            rtk_tally_table(tally, table, left_rows, right_rows, &match, NULL);
        }
    }
    rtk_match_free(&match);
    return ok;
}

const char *rtk_keep_text(rtk_finding *finding, rtk_buffer *text, size_t skip, size_t limit)
{
    skip = skip < text->size ? skip : 0;
    const size_t size = text->size - skip < limit ? text->size - skip : limit;
    rtk_buffer valid = {0};
    rtk_put_string(&valid, skip > 0 ? "..." : "");
    if (size > 0) {
        rtk_put_escaped(&valid, (rtk_span){text->data + skip, size}, RTK_ESCAPE_UTF8);
    }
    rtk_put_string(&valid, skip + size < text->size ? "..." : "");
    const char *kept = rtk_finding_copy(finding, rtk_buffer_string(&valid));
    finding->out_of_memory |= valid.failed || text->failed;
    rtk_buffer_free(&valid);
    rtk_buffer_free(text);
    return kept;
}

static const char *keep_key(rtk_finding *finding, const rtk_rows *rows, uint32_t row)
{
    rtk_buffer text = {0};
    rtk_put_key(&text, rows, row);
    return rtk_keep_text(finding, &text, 0, LONGEST_VALUE);
}

static int64_t line_of(const rtk_rows *rows, uint32_t row)
{
    const rtk_field *field = rtk_table_find(rows->table, RTK_LINE_FIELD);
    const bool is_line =
        field != NULL && (field->flags & RETICK_COSMETIC) != 0 && rtk_type_is_integer(field->type);
    return is_line ? (int64_t)rtk_rows_bits(rows, row, field) : 0;
}

static void set_side(rtk_change *change, rtk_side side, const rtk_rows *rows, uint32_t row,
                     const rtk_field *field, size_t skip, rtk_finding *finding)
{
    rtk_buffer text = {0};
    rtk_put_cell(&text, rows, row, field, RTK_DECIMAL);
    change->value[side] = rtk_keep_text(finding, &text, skip, LONGEST_VALUE);
    if (!rtk_type_is_text(field->type)) {
        rtk_put_raw(&text, field, rtk_rows_bits(rows, row, field));
    }
    if (text.size > 0) {
        change->raw[side] = rtk_keep_text(finding, &text, 0, LONGEST_VALUE);
    }
    change->row[side] = row;
    change->line[side] = line_of(rows, row);
    if (change->key == NULL) {
        change->key = keep_key(finding, rows, row);
    }
}

void rtk_change_set_side(rtk_change *change, rtk_side side, const rtk_rows *rows, uint32_t row,
                         const rtk_field *field, rtk_finding *finding)
{
    if (rtk_is_tree_word(rows->table, field)) {
        rtk_tree_set_side(change, side, rows, row, finding);
    } else {
        set_side(change, side, rows, row, field, 0, finding);
    }
}

/* How much of two long texts to skip, so that what is kept of them shows the difference. */
static size_t common_start(const rtk_field *field, rtk_span left, rtk_span right)
{
    size_t same = 0;
    while (same < left.size && same < right.size && left.data[same] == right.data[same]) {
        same++;
    }
    const size_t width = field->type == RETICK_BLOB ? 2 : 1;
    return (same + CONTEXT_BYTES) * width > LONGEST_VALUE ? (same - CONTEXT_BYTES) * width : 0;
}

typedef struct difference_list {
    rtk_differences *differences;
    rtk_finding *finding;
    const rtk_table_pair *table;
    const rtk_rows *rows[RTK_SIDES];
    rtk_match match;
} difference_list;

static void list_cell(difference_list *work, const rtk_field_pair *pair,
                      const uint32_t row[RTK_SIDES])
{
    const rtk_field *left = pair->side[RTK_LEFT];
    const rtk_field *right = pair->side[RTK_RIGHT];
    rtk_change *change = &work->differences->changes[work->differences->change_count++];
    change->table = rtk_finding_copy(work->finding, work->table->name);
    change->field = rtk_finding_copy(work->finding, pair->name);
    change->type = rtk_type_name(left->type);
    change->type_code = left->type;
    size_t skip = 0;
    if (pair->same_type && rtk_type_is_text(left->type) && !rtk_field_is_packed(left)) {
        skip = common_start(left, rtk_rows_text(work->rows[RTK_LEFT], row[RTK_LEFT], left),
                            rtk_rows_text(work->rows[RTK_RIGHT], row[RTK_RIGHT], right));
    } else if (pair->same_type && rtk_type_is_float(left->type)) {
        change->ulps =
            rtk_ulps_apart(left->type, rtk_rows_bits(work->rows[RTK_LEFT], row[RTK_LEFT], left),
                           rtk_rows_bits(work->rows[RTK_RIGHT], row[RTK_RIGHT], right));
    }
    for (rtk_side side = RTK_LEFT; side <= RTK_RIGHT; side++) {
        set_side(change, side, work->rows[side], row[side], pair->side[side], skip, work->finding);
    }
}

static void list_cells(difference_list *work, const bool *row_differs)
{
    const size_t *listed = &work->differences->change_count;
    for (uint32_t left = 0; left < work->rows[RTK_LEFT]->count && *listed < RTK_MAX_LISTED;
         left++) {
        const uint32_t row[RTK_SIDES] = {left, work->match.partner[RTK_LEFT][left]};
        for (uint32_t i = 0;
             row_differs[left] && i < work->table->field_count && *listed < RTK_MAX_LISTED; i++) {
            const rtk_field_pair *field = &work->table->fields[i];
            if (field->role == RTK_ROLE_COMPARED &&
                !rtk_cell_equal(field, work->rows[RTK_LEFT], left, work->rows[RTK_RIGHT],
                                row[RTK_RIGHT]) &&
                !rtk_path_is_ignored(work->table, work->rows[RTK_LEFT], left, field->name)) {
                list_cell(work, field, row);
            }
        }
    }
}

static const char *keep_row(rtk_finding *finding, const rtk_rows *rows, uint32_t row)
{
    rtk_buffer text = {0};
    for (uint32_t i = 0; i < rows->table->field_count && text.size <= LONGEST_ROW_TEXT; i++) {
        const rtk_field *field = &rows->table->fields[i];
        if ((field->flags & (RETICK_KEY | RETICK_COSMETIC)) == 0) {
            rtk_put_format(&text, "%s%s=", text.size > 0 ? " " : "", field->name);
            text.size = rtk_field_is_packed(field) ? 0 : text.size;
            rtk_put_cell(&text, rows, row, field, RTK_DECIMAL);
        }
    }
    return rtk_keep_text(finding, &text, 0, LONGEST_ROW_TEXT);
}

static void list_lone_rows(difference_list *work, rtk_side side)
{
    rtk_differences *differences = work->differences;
    const rtk_rows *rows = work->rows[side];
    for (uint32_t row = 0; row < rows->count && differences->lone_row_count < RTK_MAX_LISTED;
         row++) {
        if (work->match.partner[side][row] == RTK_NO_ROW &&
            !rtk_path_is_ignored(work->table, rows, row, NULL)) {
            differences->lone_rows[differences->lone_row_count++] =
                (rtk_lone_row){.table = rtk_finding_copy(work->finding, work->table->name),
                               .key = keep_key(work->finding, rows, row),
                               .side = side,
                               .row = row,
                               .values = keep_row(work->finding, rows, row),
                               .line = line_of(rows, row)};
        }
    }
}

static bool list_table(difference_list *work, rtk_tally *tally, rtk_error *error)
{
    const rtk_rows *left = work->rows[RTK_LEFT];
    if (!rtk_match_rows(&work->match, work->table, left, work->rows[RTK_RIGHT], error)) {
        return false;
    }
    if (work->table->is_tree) {
        rtk_tree_tally(tally, &work->match, NULL);
        rtk_tree_list(work->differences, work->rows, &work->match, work->finding);
        return true;
    }
    bool *row_differs = rtk_allocate(NULL, left->count * sizeof *row_differs);
    if (row_differs == NULL) {
        return RTK_FAIL_MEMORY(error);
    }
    rtk_tally_table(tally, work->table, left, work->rows[RTK_RIGHT], &work->match, row_differs);
    list_cells(work, row_differs);
    list_lone_rows(work, RTK_LEFT);
    list_lone_rows(work, RTK_RIGHT);
    if (work->match.reordered) {
        work->differences->reordered[work->differences->reordered_count++] =
            rtk_finding_copy(work->finding, work->table->name);
    }
    rtk_release(NULL, row_differs);
    return true;
}

bool rtk_list_differences(rtk_differences *differences, const rtk_pairing *pairing,
                          const rtk_tables *left, const rtk_tables *right, rtk_finding *finding,
                          rtk_error *error)
{
    *differences = (rtk_differences){
        .changes = rtk_finding_allocate(finding, RTK_MAX_LISTED, sizeof(rtk_change)),
        .lone_rows = rtk_finding_allocate(finding, RTK_MAX_LISTED, sizeof(rtk_lone_row)),
        .reordered = rtk_finding_allocate(finding, pairing->table_count, sizeof(const char *))};
    difference_list work = {.differences = differences, .finding = finding};
    rtk_tally tally = {0};
    bool ok = rtk_finding_check(finding, error);
    for (uint32_t i = 0; ok && i < pairing->table_count; i++) {
        work.table = &pairing->tables[i];
        work.rows[RTK_LEFT] = rtk_pair_rows(work.table, RTK_LEFT, left);
        work.rows[RTK_RIGHT] = rtk_pair_rows(work.table, RTK_RIGHT, right);
        ok = work.table->role != RTK_ROLE_COMPARED || list_table(&work, &tally, error);
    }
    rtk_match_free(&work.match);
    differences->cells = (int64_t)tally.cells;
    differences->lone_row_total = (int64_t)tally.lone_rows;
    return ok && rtk_finding_check(finding, error);
}

/* The next call on `table` from `*at` on, or null. */
static const rtk_input_call *next_call(const rtk_inputs *inputs, const rtk_table *table, size_t *at)
{
    while (*at < inputs->call_count) {
        const rtk_input_call *call = &inputs->calls[(*at)++];
        if (call->table == table) {
            return call;
        }
    }
    return NULL;
}

static bool same_calls(const rtk_table_pair *table, const rtk_inputs *left, const rtk_inputs *right)
{
    size_t at[RTK_SIDES] = {0, 0};
    for (;;) {
        const rtk_input_call *one = next_call(left, table->side[RTK_LEFT], &at[RTK_LEFT]);
        const rtk_input_call *other = next_call(right, table->side[RTK_RIGHT], &at[RTK_RIGHT]);
        if (one == NULL || other == NULL) {
            return one == other;
        }
        if (one->ordinal != other->ordinal || one->row_count != other->row_count) {
            return false;
        }
    }
}

const rtk_table_pair *rtk_inputs_calls_differ(const rtk_pairing *pairing, const rtk_inputs *left,
                                              const rtk_inputs *right)
{
    for (uint32_t i = 0; i < pairing->table_count; i++) {
        const rtk_table_pair *table = &pairing->tables[i];
        if (table->is_input && table->role == RTK_ROLE_COMPARED &&
            !same_calls(table, left, right)) {
            return table;
        }
    }
    return NULL;
}
