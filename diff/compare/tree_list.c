/* Counts and lists the rows of nested state that rtk_tree_match has marked. */
#include "diff/compare/tree.h"

#include "support/text/escape.h"

enum { LONGEST_TEXT = 4096, CONTEXT_BYTES = 32 };

void rtk_tree_tally(rtk_tally *tally, const rtk_match *match, bool *row_differs)
{
    uint64_t cells = 0;
    for (int side = 0; side < RTK_SIDES; side++) {
        for (uint32_t row = 0; row < match->count[side]; row++) {
            const uint8_t mark = match->marks[side][row];
            cells += mark == RTK_MARK_CHANGED || mark == RTK_MARK_NOT_NULL;
            if (row_differs != NULL && side == RTK_LEFT) {
                row_differs[row] = mark == RTK_MARK_CHANGED;
            }
        }
    }
    tally->cells += cells;
    tally->rows += cells;
    tally->fields += cells > 0;
    tally->lone_rows += (uint64_t)match->lone[RTK_LEFT] + match->lone[RTK_RIGHT];
    tally->reordered_tables += match->reordered;
}

static const char *keep_path(rtk_finding *finding, const rtk_rows *rows, uint32_t row,
                             rtk_path_part part)
{
    rtk_buffer text = {0};
    rtk_put_tree_path(&text, rows, row, part);
    return rtk_keep_text(finding, &text, 0, LONGEST_TEXT);
}

static const char *keep_value(rtk_finding *finding, const rtk_rows *rows, uint32_t row)
{
    rtk_buffer text = {0};
    rtk_put_tree_value(&text, rows, row, RTK_DECIMAL);
    return rtk_keep_text(finding, &text, 0, LONGEST_TEXT);
}

static const char *type_name(uint32_t type)
{
    const char *words = rtk_shape_words(type);
    const char *space = strchr(words, ' ');
    return space != NULL ? space + 1 : words;
}

static uint32_t shown_type(const rtk_tree_row *row)
{
    const uint32_t fixed = row->type == RETICK_I64 ? RETICK_FIXED64 : RETICK_FIXED32;
    return rtk_tree_fraction_bits(row) > 0 ? fixed : row->type;
}

/* A string is kept without its quotes, from byte `skip` on, unless the change has other types. */
static void set_tree_side(rtk_change *change, rtk_side side, const rtk_rows *rows, uint32_t row,
                          size_t skip, rtk_finding *finding)
{
    const rtk_tree_row read = rtk_tree_read(rows, row);
    rtk_buffer text = {0};
    change->row[side] = row;
    if (change->path == NULL) {
        change->table = rtk_finding_copy(finding, rows->table->name);
        change->path = keep_path(finding, rows, row, RTK_PATH_WHOLE);
        change->field = keep_path(finding, rows, row, RTK_PATH_FIELD);
        change->key = keep_path(finding, rows, row, RTK_PATH_KEYS);
    }
    if (read.type == RETICK_BLOB) {
        rtk_put_hex(&text, read.text);
        change->value[side] = rtk_keep_text(finding, &text, 2 * skip, LONGEST_TEXT);
    } else if (read.type == RETICK_STRING && change->type_code == RETICK_STRING) {
        rtk_put_bytes(&text, read.text.data, read.text.size);
        change->value[side] = rtk_keep_text(finding, &text, skip, LONGEST_TEXT);
    } else if (read.type != RTK_SHAPE_UNKNOWN) {
        change->value[side] = keep_value(finding, rows, row);
    }
    const rtk_number_cell number = rtk_number_cell_at(rows, row, rows->table->fields);
    rtk_put_raw(&text, number.field, number.bits);
    if (text.size > 0) {
        change->raw[side] = rtk_keep_text(finding, &text, 0, LONGEST_TEXT);
    }
}

void rtk_tree_set_side(rtk_change *change, rtk_side side, const rtk_rows *rows, uint32_t row,
                       rtk_finding *finding)
{
    const rtk_tree_row read = rtk_tree_read(rows, row);
    change->type_code = shown_type(&read);
    change->type = type_name(change->type_code);
    set_tree_side(change, side, rows, row, 0, finding);
}

/* How much of two long texts to skip, so that what is kept of them shows the difference. */
static size_t shared_start(rtk_span left, rtk_span right)
{
    size_t same = 0;
    while (same < left.size && same < right.size && left.data[same] == right.data[same]) {
        same++;
    }
    return same + CONTEXT_BYTES > LONGEST_TEXT / 2 ? same - CONTEXT_BYTES : 0;
}

static void list_change(rtk_change *change, const rtk_rows *const rows[RTK_SIDES],
                        const uint32_t row[RTK_SIDES], rtk_finding *finding)
{
    rtk_tree_row read[RTK_SIDES] = {{.type = RETICK_NULL}, {.type = RETICK_NULL}};
    for (int side = 0; side < RTK_SIDES; side++) {
        read[side] = row[side] != RTK_NO_ROW ? rtk_tree_read(rows[side], row[side]) : read[side];
    }
    const uint32_t left = shown_type(&read[RTK_LEFT]);
    const uint32_t right = shown_type(&read[RTK_RIGHT]);
    const bool are_alike = left == right || left == RTK_SHAPE_UNKNOWN || right == RTK_SHAPE_UNKNOWN;
    const uint32_t type = left == RETICK_NULL || left == RTK_SHAPE_UNKNOWN ? right : left;
    const bool is_mixed = type == RETICK_STRING && !are_alike;
    change->type = is_mixed ? "mixed" : type_name(type);
    change->type_code = is_mixed ? RTK_SHAPE_UNKNOWN : type;
    change->ulps = UINT64_MAX;
    if (left == right && rtk_type_is_float((retick_type)left)) {
        change->ulps = rtk_ulps_apart((retick_type)left, read[RTK_LEFT].bits, read[RTK_RIGHT].bits);
    }
    const size_t skip = left == right ? shared_start(read[RTK_LEFT].text, read[RTK_RIGHT].text) : 0;
    for (rtk_side side = RTK_LEFT; side <= RTK_RIGHT; side++) {
        if (row[side] != RTK_NO_ROW) {
            set_tree_side(change, side, rows[side], row[side], skip, finding);
        } else {
            change->row[side] = RTK_NO_ROW;
            change->value[side] = "null";
        }
    }
}

void rtk_tree_list(rtk_differences *differences, const rtk_rows *const rows[RTK_SIDES],
                   const rtk_match *match, rtk_finding *finding)
{
    bool names_reordered = true; /* there is room for one in each table */
    for (rtk_side side = RTK_LEFT; side <= RTK_RIGHT; side++) {
        for (uint32_t row = 0; row < match->count[side]; row++) {
            const uint8_t mark = match->marks[side][row];
            if (mark == RTK_MARK_REORDERED && names_reordered) {
                differences->reordered[differences->reordered_count++] =
                    keep_path(finding, rows[side], row, RTK_PATH_WHOLE);
                names_reordered = false;
            } else if (mark == RTK_MARK_LONE && differences->lone_row_count < RTK_MAX_LISTED) {
                differences->lone_rows[differences->lone_row_count++] =
                    (rtk_lone_row){.table = rtk_finding_copy(finding, rows[side]->table->name),
                                   .key = keep_path(finding, rows[side], row, RTK_PATH_KEYS),
                                   .path = keep_path(finding, rows[side], row, RTK_PATH_WHOLE),
                                   .side = side,
                                   .row = row,
                                   .values = keep_value(finding, rows[side], row)};
            } else if ((mark == RTK_MARK_CHANGED || mark == RTK_MARK_NOT_NULL) &&
                       differences->change_count < RTK_MAX_LISTED) {
                uint32_t pair[RTK_SIDES];
                pair[side] = row;
                pair[rtk_other_side(side)] = match->partner[side][row];
                list_change(&differences->changes[differences->change_count++], rows, pair,
                            finding);
            }
        }
    }
}
