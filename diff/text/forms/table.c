/* Reads a table: a header, then a record for each row. */
#include "diff/text/forms/table.h"

#include "diff/text/limits.h"
#include "diff/text/names.h"
#include "support/text/number.h"

#include <inttypes.h>

typedef struct table_state {
    rtk_batch header;  /* one record whose cells hold the names */
    size_t named;      /* columns up to the last that has a name */
    rtk_buffer joined; /* a row with line ends within quotes */
} table_state;

static bool set_header(rtk_parser *parser, rtk_span line, rtk_error *error)
{
    table_state *table = parser->state;
    rtk_batch *header = &table->header;
    const rtk_layout *layout = parser->layout;
    rtk_batch_clear(header);
    rtk_batch_begin(header, RTK_RECORD_ROW, rtk_span_of(""), 0);
    line = rtk_batch_keep(header, rtk_table_uncomment(line));
    rtk_splitter splitter = rtk_split(line, layout->separator);
    table->named = layout->header_line == 0 ? layout->width : 0;
    for (size_t i = 0; i <= RTK_MAX_FIELDS; i++) {
        rtk_span name = rtk_span_of("");
        if (!rtk_split_cell(&splitter, &name) && i >= layout->width) {
            return rtk_batch_check(header, parser->lines.number, error);
        }
        name = rtk_span_trim(splitter.has_escape ? rtk_cell_unescape(header, name) : name);
        table->named = name.size > 0 ? i + 1 : table->named;
        const rtk_span numbered =
            rtk_batch_join(header, rtk_span_of("column"), "", rtk_batch_integer(header, i + 1));
        rtk_batch_add(header, name.size > 0 ? name : numbered, name, false);
    }
    return RTK_FAIL(error, RETICK_ERROR_LIMIT, "line %" PRIu64 " has more than %d columns",
                    parser->lines.number, RTK_MAX_FIELDS);
}

static bool ends_within_quotes(rtk_span line, uint8_t separator)
{
    if (rtk_span_find(line, 0, '"') == line.size) {
        return false;
    }
    rtk_splitter splitter = rtk_split(line, separator);
    rtk_span cell;
    while (rtk_split_cell(&splitter, &cell)) {
    }
    return splitter.open_quote;
}

/* Adds lines to one that ends within quotes, until they close or the file ends. */
static bool join_lines(rtk_parser *parser, rtk_span *line, rtk_error *error)
{
    rtk_buffer *joined = &((table_state *)parser->state)->joined;
    const uint64_t first = parser->lines.number;
    joined->size = 0;
    rtk_put_bytes(joined, line->data, line->size);
    for (bool open = true; open;) {
        rtk_span more;
        const rtk_found found = rtk_lines_next(&parser->lines, &more, error);
        if (found == RTK_FAILED) {
            return false;
        }
        if (found == RTK_NONE && parser->lines.number == first) {
            break;
        }
        if (found == RTK_NONE || joined->size > RTK_TEXT_MAX_LINE) {
            return RTK_FAIL(error, RETICK_ERROR_DAMAGED,
                            "line %" PRIu64 " opens a quote that is never closed", first);
        }
        /* The new line is tested alone, behind a quote that then gives way to the line end. */
        const size_t seam = joined->size;
        rtk_put_u8(joined, '"');
        rtk_put_bytes(joined, more.data, more.size);
        if (joined->failed) {
            return RTK_FAIL_MEMORY(error);
        }
        open = ends_within_quotes(rtk_span_from(rtk_buffer_span(joined), seam),
                                  parser->layout->separator);
        joined->data[seam] = '\n';
    }
    *line = rtk_buffer_span(joined);
    return !joined->failed || RTK_FAIL_MEMORY(error);
}

static rtk_span cell_value(rtk_parser *parser, const rtk_splitter *splitter, rtk_span cell)
{
    if (splitter->has_escape) {
        return rtk_cell_unescape(&parser->batch, cell);
    }
    if (parser->layout->decimal_comma && rtk_cell_has_decimal_comma(cell)) {
        uint8_t *room = rtk_batch_room(&parser->batch, cell.size);
        if (room != NULL) {
            memcpy(room, cell.data, cell.size);
            room[rtk_span_find(cell, 0, ',')] = '.';
            cell.data = room;
        }
    }
    return cell;
}

/* False if the line has too few cells or too many. A row of bare separators adds nothing. */
static bool add_row(rtk_parser *parser, rtk_span line, uint64_t number, bool *repeats_name)
{
    const table_state *table = parser->state;
    rtk_batch *batch = &parser->batch;
    rtk_splitter splitter = rtk_split(line, parser->layout->separator);
    size_t count = 0;
    size_t filled = 0;
    rtk_batch_begin(batch, RTK_RECORD_ROW, rtk_span_of(RTK_TEXT_ROWS), number);
    for (rtk_span cell; rtk_split_cell(&splitter, &cell); count++) {
        filled += cell.size > 0;
        if (count >= table->header.cell_count && cell.size > 0) {
            return false;
        }
        if (count < table->named || cell.size > 0) {
            const rtk_text_cell *column = &table->header.cells[count];
            *repeats_name |=
                cell.size > 0 && !rtk_is_digit(cell.data[0]) && rtk_span_alike(cell, column->value);
            rtk_batch_add_cell(
                batch,
                (rtk_text_cell){column->name, cell_value(parser, &splitter, cell), number, false});
        }
    }
    if (filled == 0) {
        rtk_batch_clear(batch);
    }
    return filled == 0 || (count >= table->named && !splitter.open_quote);
}

static bool repeats_header(const rtk_parser *parser, rtk_span line)
{
    const table_state *table = parser->state;
    rtk_splitter splitter = rtk_split(rtk_table_uncomment(line), parser->layout->separator);
    size_t count = 0;
    for (rtk_span cell; rtk_split_cell(&splitter, &cell); count++) {
        if (count < table->named
                ? !rtk_span_alike(rtk_span_trim(cell), table->header.cells[count].value)
                : cell.size > 0) {
            return false;
        }
    }
    return count >= table->named && parser->layout->header_line > 0;
}

/* "#ff8800,1,2" and "#N/A,1,2" are rows. */
static bool is_comment(const rtk_parser *parser, rtk_span line)
{
    if (line.data[0] != '%' && !rtk_line_is_comment(line)) {
        return false;
    }
    const rtk_shape shape = rtk_table_shape(line, parser->layout->separator, NULL);
    return parser->layout->separator == ' ' || line.size < 2 || rtk_is_blank(line.data[1]) ||
           shape.numbers == 0 || shape.cells != ((const table_state *)parser->state)->named;
}

static bool is_rule(rtk_span line)
{
    return rtk_span_strip(line, "-=+|: \t").size == 0 && rtk_span_trim(line).size > 3 &&
           rtk_span_find(line, 0, '-') + 1 < line.size &&
           line.data[rtk_span_find(line, 0, '-') + 1] == '-';
}

static bool read_body_line(rtk_parser *parser, rtk_span line, rtk_error *error)
{
    const uint64_t number = parser->lines.number;
    const bool plain = rtk_is_digit(line.data[0]);
    if (!plain && parser->layout->has_markers && rtk_parser_marker(parser, line)) {
        return true;
    }
    if (!plain && (is_comment(parser, line) || is_rule(line))) {
        if (!repeats_header(parser, line)) {
            rtk_batch_add_line(&parser->batch, RTK_RECORD_ASIDE, line, number);
        }
        return true;
    }
    if (ends_within_quotes(line, parser->layout->separator) && !join_lines(parser, &line, error)) {
        return false;
    }
    bool repeats_name = false;
    const bool whole = add_row(parser, line, number, &repeats_name);
    if (whole && !repeats_name) {
        return true;
    }
    const rtk_shape shape =
        rtk_table_shape(line, parser->layout->separator, parser->layout->options->frame_column);
    const bool is_header = repeats_header(parser, line);
    const bool is_new_header = repeats_name && shape.names_frame && shape.numbers == 0;
    if (whole && !is_header && !is_new_header) {
        return true;
    }
    rtk_batch_clear(&parser->batch);
    if (!is_header && !is_new_header) {
        rtk_batch_add_line(&parser->batch, RTK_RECORD_UNREAD, line, number);
    }
    return is_header || !is_new_header || set_header(parser, line, error);
}

static rtk_found read_table(rtk_parser *parser, rtk_error *error)
{
    table_state *table = parser->state;
    const rtk_layout *layout = parser->layout;
    rtk_span line;
    const rtk_found found = rtk_parser_line(parser, &line, error);
    if (found != RTK_FOUND) {
        return found;
    }
    const uint64_t number = parser->lines.number;
    if (number == layout->header_line) {
        return set_header(parser, line, error) ? RTK_FOUND : RTK_FAILED;
    }
    if (number < layout->data_line) {
        if (!layout->has_markers || !rtk_parser_marker(parser, line)) {
            rtk_batch_add_line(&parser->batch, RTK_RECORD_ASIDE, line, number);
        }
        return RTK_FOUND;
    }
    if (table->header.record_count == 0 && !set_header(parser, rtk_span_of(""), error)) {
        return RTK_FAILED;
    }
    return read_body_line(parser, line, error) ? RTK_FOUND : RTK_FAILED;
}

static bool recognise_table(const rtk_head *head, rtk_layout *layout)
{
    const bool recognised = rtk_table_recognise(head, layout);
    layout->has_markers = true;
    for (size_t i = 0; i < head->count; i++) {
        if (head->numbers[i] == layout->header_line) {
            layout->has_markers =
                !rtk_table_shape(head->lines[i], layout->separator, layout->options->frame_column)
                     .names_frame;
        }
    }
    return recognised;
}

static void free_table(void *state)
{
    table_state *table = state;
    rtk_batch_free(&table->header);
    rtk_buffer_free(&table->joined);
}

const rtk_form rtk_form_table = {"table", sizeof(table_state), recognise_table, read_table,
                                 free_table};
