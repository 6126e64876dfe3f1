#include "cli/tree_rows.h"

#include "cli/print.h"
#include "diff/log/path.h"
#include "support/text/escape.h"
#include "support/text/span.h"

#include <math.h>

static bool has_cosmetic_members(const rtk_tree_row *read)
{
    return rtk_shape_has_children(read->type) && read->text.size > 0;
}

static bool selects_path(const rtk_row_filter *filter, const rtk_rows *rows, uint32_t row)
{
    rtk_buffer path = {0};
    rtk_buffer pattern = {0};
    bool selected = false;
    rtk_put_tree_path(&path, rows, row, RTK_PATH_WHOLE);
    for (size_t i = 0; i < filter->fields.count && !selected; i++) {
        pattern.size = 0;
        rtk_put_format(&pattern, "*.%s", filter->fields.items[i]);
        selected = rtk_pattern_covers_path(filter->fields.items[i], rtk_buffer_span(&path)) ||
                   rtk_pattern_covers_path(rtk_buffer_string(&pattern), rtk_buffer_span(&path));
    }
    rtk_print_buffer(&(rtk_buffer){.failed = path.failed || pattern.failed});
    rtk_buffer_free(&path);
    rtk_buffer_free(&pattern);
    return selected;
}

static bool selects_key(const rtk_row_filter *filter, const rtk_rows *rows, uint32_t row)
{
    rtk_buffer text = {0};
    rtk_put_tree_path(&text, rows, row, RTK_PATH_KEYS);
    const char *keys = rtk_buffer_string(&text);
    bool selected = false;
    for (size_t i = 0; i < filter->keys.count; i++) {
        const size_t size = strlen(filter->keys.items[i]);
        selected |=
            strncmp(keys, filter->keys.items[i], size) == 0 && strchr(",", keys[size]) != NULL;
    }
    rtk_buffer_free(&text);
    return selected;
}

bool rtk_selects_tree_row(const rtk_row_filter *filter, const rtk_rows *rows, uint32_t row)
{
    const rtk_tree_row read = rtk_tree_read(rows, row);
    return (read.first == row || read.type == RETICK_CHOICE || has_cosmetic_members(&read)) &&
           (filter->fields.count == 0 || selects_path(filter, rows, row)) &&
           (filter->keys.count == 0 || selects_key(filter, rows, row));
}

/* Appends what the row's line shows, and returns what that is. What a variant holds has the same
 * path, and lines of its own. */
static const char *put_shown(rtk_buffer *out, const rtk_row_filter *filter, const rtk_rows *rows,
                             uint32_t row)
{
    const rtk_tree_row read = rtk_tree_read(rows, row);
    if (has_cosmetic_members(&read)) {
        rtk_put_packed(out, read.text);
        return "cosmetic";
    }
    if (read.type == RETICK_CHOICE && read.first < row) {
        const rtk_span name = rtk_tree_read(rows, row - 1).step;
        rtk_put_bytes(out, name.data, name.size);
        return "holds";
    }
    rtk_put_tree_value(out, rows, row, filter->notation);
    return NULL;
}

void rtk_print_tree(const rtk_row_filter *filter, const rtk_rows *rows)
{
    rtk_buffer raw = {0};
    rtk_buffer value = {0};
    rtk_buffer line = {0};
    for (uint32_t row = 0; row < rows->count; row++) {
        if (!rtk_selects_tree_row(filter, rows, row)) {
            continue;
        }
        raw.size = value.size = line.size = 0;
        const char *what = put_shown(&value, filter, rows, row);
        rtk_put_string(&raw, "  ");
        rtk_put_tree_path(&raw, rows, row, RTK_PATH_WHOLE);
        rtk_put_format(&raw, " %s ", what != NULL ? what : "=");
        rtk_put_bytes(&raw, value.data, value.size);
        rtk_put_escaped(&line, rtk_buffer_span(&raw), RTK_ESCAPE_TERMINAL);
        rtk_put_u8(&line, '\n');
        line.failed |= raw.failed || value.failed;
        rtk_print_buffer(&line);
    }
    rtk_buffer_free(&raw);
    rtk_buffer_free(&value);
    rtk_buffer_free(&line);
}

/* As JSON's own kind of value where there is one, or else null. */
static json_t *plain_json(const rtk_rows *rows, uint32_t row)
{
    const rtk_tree_row read = rtk_tree_read(rows, row);
    const rtk_number_cell number = rtk_number_cell_at(rows, row, rows->table->fields);
    if (read.type == RETICK_STRING) {
        return rtk_json_span(read.text);
    }
    if (read.type == RETICK_NULL || read.type == RETICK_BOOL) {
        return read.type == RETICK_NULL ? json_null() : json_boolean(read.bits != 0);
    }
    if (!number.is_number || read.type == RETICK_ENUM) {
        return NULL;
    }
    if (rtk_type_is_float(number.field->type) || number.field->fraction_bits > 0) {
        const double value = rtk_number_value(number.field, number.bits);
        return isfinite(value) ? json_real(value) : NULL;
    }
    return rtk_type_is_signed(number.field->type) ? rtk_json_signed((int64_t)number.bits)
                                                  : rtk_json_unsigned(number.bits);
}

void rtk_print_tree_json(const rtk_row_filter *filter, const rtk_rows *rows)
{
    rtk_buffer text = {0};
    const char *separator = "";
    rtk_print(RTK_PLAIN, "[");
    for (uint32_t row = 0; row < rows->count; row++) {
        if (!rtk_selects_tree_row(filter, rows, row)) {
            continue;
        }
        json_t *object = json_object();
        text.size = 0;
        rtk_put_tree_path(&text, rows, row, RTK_PATH_WHOLE);
        rtk_json_set(object, "path", rtk_json_span(rtk_buffer_span(&text)));
        text.size = 0;
        const char *what = put_shown(&text, filter, rows, row);
        json_t *plain = filter->notation == RTK_DECIMAL ? plain_json(rows, row) : NULL;
        rtk_json_set(object, what != NULL ? what : "value",
                     plain != NULL ? plain : rtk_json_span(rtk_buffer_span(&text)));
        rtk_print_line("%s", separator);
        rtk_print(RTK_PLAIN, "    ");
        rtk_print_json_part(object);
        separator = ",";
    }
    rtk_print(RTK_PLAIN, "]");
    rtk_print_buffer(&(rtk_buffer){.failed = text.failed});
    rtk_buffer_free(&text);
}
