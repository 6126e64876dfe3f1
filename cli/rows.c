/* Rows are printed one at a time, so a large table needs no more memory than it has already. */
#include "cli/rows.h"

#include "cli/print.h"
#include "cli/tree_rows.h"
#include "diff/compare/pairing.h"
#include "diff/log/path.h"
#include "support/text/escape.h"
#include "support/text/span.h"
#include "support/text/utf8.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

enum { WIDEST_COLUMN = 66, COLUMN_GAP = 2 };

#define INDEX_HEADING "#"

static bool selects_field(const rtk_row_filter *filter, const rtk_table *table,
                          const rtk_field *field)
{
    bool selected = filter->fields.count == 0;
    for (size_t i = 0; i < filter->fields.count && !selected; i++) {
        const char *pattern = filter->fields.items[i];
        rtk_buffer in_any_table = {0};
        rtk_put_format(&in_any_table, "?.%s", pattern);
        selected =
            rtk_pattern_covers(rtk_buffer_string(&in_any_table), "t", field->name) ||
            (strchr(pattern, '.') != NULL && rtk_pattern_covers(pattern, table->name, field->name));
        rtk_buffer_free(&in_any_table);
    }
    return selected;
}

bool rtk_selects_table(const rtk_row_filter *filter, const rtk_table *table)
{
    bool selected = filter->tables.count == 0;
    for (size_t i = 0; i < filter->tables.count; i++) {
        selected |= rtk_pattern_covers(filter->tables.items[i], table->name, NULL);
    }
    for (uint32_t i = 0; selected && i < table->field_count; i++) {
        if (rtk_table_is_tree(table) || selects_field(filter, table, &table->fields[i])) {
            return true;
        }
    }
    return false;
}

static bool selects_row(const rtk_row_filter *filter, const rtk_rows *rows, uint32_t row)
{
    if (rtk_table_is_tree(rows->table)) {
        return rtk_selects_tree_row(filter, rows, row);
    }
    if (filter->keys.count == 0) {
        return true;
    }
    rtk_buffer key = {0};
    rtk_put_key(&key, rows, row);
    bool selected = false;
    for (size_t i = 0; i < filter->keys.count; i++) {
        selected |= rtk_span_equal(rtk_buffer_span(&key), rtk_span_of(filter->keys.items[i]));
    }
    rtk_buffer_free(&key);
    return selected;
}

uint32_t rtk_selected_row_count(const rtk_row_filter *filter, const rtk_rows *rows)
{
    uint32_t count = 0;
    for (uint32_t row = 0; row < rows->count; row++) {
        count += selects_row(filter, rows, row);
    }
    return count;
}

/* A column to print; without a field, the row's index. */
typedef struct printed_column {
    const rtk_field *field;
    size_t width;
} printed_column;

typedef struct table_layout {
    const rtk_row_filter *filter;
    const rtk_rows *rows;
    printed_column *columns;
    size_t count;
    rtk_buffer raw;
    rtk_buffer line;
} table_layout;

static void layout_init(table_layout *page, const rtk_row_filter *filter, const rtk_rows *rows)
{
    const rtk_table *table = rows->table;
    *page = (table_layout){.filter = filter, .rows = rows};
    page->columns = rtk_allocate(NULL, (table->field_count + 1) * sizeof *page->columns);
    page->line.failed = page->columns == NULL;
    page->count = page->columns != NULL && table->key_count == 0 ? 1 : 0;
    for (uint32_t i = 0; page->columns != NULL && i < table->field_count; i++) {
        const rtk_field *field = &table->fields[i];
        if ((field->flags & RETICK_KEY) != 0 || selects_field(filter, table, field)) {
            page->columns[page->count++].field = field;
        }
    }
}

static void layout_free(table_layout *page)
{
    rtk_print_buffer(&(rtk_buffer){.failed = page->raw.failed || page->line.failed});
    rtk_release(NULL, page->columns);
    rtk_buffer_free(&page->raw);
    rtk_buffer_free(&page->line);
}

/* Appends a cell, or for the row after the last the heading, and returns how wide it is. */
static size_t put_column(table_layout *page, const printed_column *item, uint32_t row)
{
    page->raw.size = 0;
    if (row == page->rows->count) {
        rtk_put_string(&page->raw, item->field != NULL ? item->field->name : INDEX_HEADING);
    } else if (item->field == NULL) {
        rtk_put_format(&page->raw, "%" PRIu32, row);
    } else {
        const bool is_key = (item->field->flags & RETICK_KEY) != 0;
        rtk_put_cell(&page->raw, page->rows, row, item->field,
                     is_key ? RTK_DECIMAL : page->filter->notation);
    }
    const size_t start = page->line.size;
    rtk_put_escaped(&page->line, rtk_buffer_span(&page->raw), RTK_ESCAPE_TERMINAL);
    return page->line.size > start
               ? rtk_utf8_width(rtk_span_from(rtk_buffer_span(&page->line), start))
               : 0;
}

static void measure_row(table_layout *page, uint32_t row)
{
    for (size_t i = 0; i < page->count; i++) {
        printed_column *item = &page->columns[i];
        page->line.size = 0;
        const size_t width = put_column(page, item, row);
        item->width = width > item->width && width <= WIDEST_COLUMN ? width : item->width;
    }
}

static void print_row(table_layout *page, uint32_t row)
{
    size_t spare = 0;
    page->line.size = 0;
    for (size_t i = 0; i < page->count; i++) {
        const printed_column *item = &page->columns[i];
        for (size_t space = 0; space < spare + COLUMN_GAP; space++) {
            rtk_put_u8(&page->line, ' ');
        }
        const size_t width = put_column(page, item, row);
        spare = width < item->width ? item->width - width : 0;
    }
    rtk_put_u8(&page->line, '\n');
    rtk_print_buffer(&page->line);
}

void rtk_print_rows(const rtk_row_filter *filter, const rtk_rows *rows)
{
    if (rtk_table_is_tree(rows->table)) {
        rtk_print_tree(filter, rows);
        return;
    }
    table_layout page;
    layout_init(&page, filter, rows);
    for (uint32_t row = 0; row <= rows->count; row++) {
        if (row == rows->count || selects_row(filter, rows, row)) {
            measure_row(&page, row);
        }
    }
    print_row(&page, rows->count);
    for (uint32_t row = 0; row < rows->count; row++) {
        if (selects_row(filter, rows, row)) {
            print_row(&page, row);
        }
    }
    layout_free(&page);
}

/* A number where JSON can hold it exactly, and otherwise its text. */
static json_t *cell_json(table_layout *page, uint32_t row, const rtk_field *field)
{
    if (page->filter->notation == RTK_DECIMAL && !rtk_type_is_text(field->type) &&
        field->type != RETICK_ENUM) {
        const uint64_t bits = rtk_rows_bits(page->rows, row, field);
        const double value = rtk_number_value(field, bits);
        if (field->type == RETICK_BOOL) {
            return json_boolean(bits != 0);
        }
        if (rtk_type_is_integer(field->type)) {
            return rtk_type_is_signed(field->type) ? rtk_json_signed((int64_t)bits)
                                                   : rtk_json_unsigned(bits);
        }
        const uint64_t magnitude = (int64_t)bits < 0 ? 0 - bits : bits;
        if (isfinite(value) && (field->type != RETICK_FIXED64 || magnitude >> DBL_MANT_DIG == 0)) {
            return json_real(value);
        }
    }
    page->raw.size = 0;
    rtk_put_cell(&page->raw, page->rows, row, field, page->filter->notation);
    return rtk_json_span(rtk_buffer_span(&page->raw));
}

void rtk_print_rows_json(const rtk_row_filter *filter, const rtk_rows *rows)
{
    if (rtk_table_is_tree(rows->table)) {
        rtk_print_tree_json(filter, rows);
        return;
    }
    table_layout page;
    layout_init(&page, filter, rows);
    const char *separator = "";
    rtk_print(RTK_PLAIN, "[");
    for (uint32_t row = 0; row < rows->count; row++) {
        if (!selects_row(filter, rows, row)) {
            continue;
        }
        json_t *object = json_object();
        for (size_t i = 0; i < page.count; i++) {
            const rtk_field *field = page.columns[i].field;
            if (field != NULL) {
                rtk_json_set(object, field->name, cell_json(&page, row, field));
            }
        }
        rtk_print_line("%s", separator);
        rtk_print(RTK_PLAIN, "    ");
        rtk_print_json_part(object);
        separator = ",";
    }
    rtk_print(RTK_PLAIN, "]");
    layout_free(&page);
}
