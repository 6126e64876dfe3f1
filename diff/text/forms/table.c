/* Reads a table: a header, then a record for each row. */
#include "diff/text/forms/table.h"

#include "diff/text/forms/tokens.h"
#include "record/base/limits.h"

#include <inttypes.h>

typedef struct table_state {
    rtk_batch header;      /* one record, whose cells have each name and how the header wrote it */
    size_t named;          /* columns up to the last that has a name */
    size_t frame_index;    /* of the column that `only_frames` names */
    rtk_buffer last_frame; /* that column's text in the last row */
    rtk_buffer joined;     /* a row with line ends within quotes */
    rtk_tokenizer tokenizer;
} table_state;

static bool set_header(rtk_parser *parser, rtk_span line, rtk_error *error)
{
    table_state *table = parser->state;
    rtk_batch *header = &table->header;
    const rtk_layout *layout = parser->layout;
    rtk_batch_clear(header);
    rtk_batch_begin(header, RTK_RECORD_ROW, rtk_span_of(""), 0);
    rtk_splitter splitter =
        rtk_split(rtk_batch_keep(header, rtk_table_uncomment(line)), layout->separator);
    table->named = layout->header_line == 0 ? layout->width : 0;
    table->frame_index = SIZE_MAX;
    for (size_t i = 0; i <= RTK_MAX_FIELDS; i++) {
        rtk_span written = rtk_span_of("");
        if (!rtk_split_cell(&splitter, &written) && i >= layout->width) {
            return rtk_batch_check(header, parser->lines.number, error);
        }
        rtk_span name =
            rtk_span_trim(splitter.has_escape ? rtk_cell_unescape(header, written) : written);
        if (name.size > 0) {
            table->named = i + 1;
        } else {
            name =
                rtk_batch_join(header, rtk_span_of("column"), "", rtk_batch_integer(header, i + 1));
        }
        if (parser->only_frames != NULL && rtk_span_is(name, parser->only_frames) &&
            table->frame_index == SIZE_MAX) {
            table->frame_index = i;
        }
        rtk_batch_add(header, name, written);
    }
    return RTK_FAIL(error, RETICK_ERROR_LIMIT, "line %" PRIu64 " has more than %d columns",
                    parser->lines.number, RTK_MAX_FIELDS);
}

static bool ends_within_quotes(rtk_span line, uint8_t separator)
{
    if (separator == ' ' || rtk_span_find(line, 0, '"') == line.size) {
        return false;
    }
    rtk_splitter splitter = rtk_split(line, separator);
    for (rtk_span cell; rtk_split_cell(&splitter, &cell);) {
    }
    return splitter.open_quote;
}

/* Adds lines to one that ends within quotes, until they close or the file ends. */
static rtk_found join_lines(rtk_parser *parser, rtk_span *line, rtk_error *error)
{
    rtk_buffer *joined = &((table_state *)parser->state)->joined;
    const uint64_t first = parser->lines.number;
    joined->size = 0;
    rtk_put_bytes(joined, line->data, line->size);
    for (bool open = true; open && !joined->failed;) {
        rtk_span more;
        const rtk_found found = rtk_lines_next(&parser->lines, &more, error);
        if (found == RTK_FAILED) {
            return RTK_FAILED;
        }
        if (found == RTK_NONE && parser->lines.number == first) {
            break;
        }
        if (found == RTK_NONE || joined->size > RTK_TEXT_MAX_LINE) {
            return rtk_parser_reject(parser, first, "it opens a quote that is never closed", error);
        }
        /* The new line is tested alone, behind a quote that then gives way to the line end. */
        const size_t seam = joined->size;
        rtk_put_u8(joined, '"');
        rtk_put_bytes(joined, more.data, more.size);
        if (!joined->failed) {
            open = ends_within_quotes(rtk_span_from(rtk_buffer_span(joined), seam),
                                      parser->layout->separator);
            joined->data[seam] = '\n';
        }
    }
    parser->batch.failed |= joined->failed;
    *line = joined->failed ? rtk_span_of("") : rtk_buffer_span(joined);
    return RTK_FOUND;
}

static rtk_span cell_value(rtk_parser *parser, const rtk_splitter *splitter, rtk_span cell)
{
    if (splitter->has_escape) {
        return rtk_cell_unescape(&parser->batch, cell);
    }
    uint8_t *room = parser->layout->decimal_comma && rtk_cell_has_decimal_comma(cell)
                        ? rtk_batch_room(&parser->batch, cell.size)
                        : NULL;
    if (room != NULL) {
        memcpy(room, cell.data, cell.size);
        room[rtk_span_find(cell, 0, ',')] = '.';
        cell.data = room;
    }
    return cell;
}

/* False if the line has too few cells or too many, or if a cell repeats its column's name. */
static bool add_row(rtk_parser *parser, rtk_span line, uint64_t number, bool may_repeat_name)
{
    const table_state *table = parser->state;
    rtk_batch *batch = &parser->batch;
    rtk_splitter splitter = rtk_split(line, parser->layout->separator);
    const size_t first = batch->cell_count;
    size_t count = 0;
    size_t filled = 0;
    bool fits = true;
    rtk_batch_begin(batch, RTK_RECORD_ROW, rtk_span_of(RTK_TEXT_ROWS), number);
    for (rtk_span cell; fits && rtk_split_cell(&splitter, &cell); count++) {
        filled += cell.size > 0;
        fits = count < table->header.cell_count || cell.size == 0;
        const rtk_text_cell *column =
            count < table->header.cell_count ? &table->header.cells[count] : NULL;
        if (column != NULL && (column->value.size > 0 || cell.size > 0)) {
            fits = may_repeat_name || cell.size == 0 || rtk_is_digit(cell.data[0]) ||
                   !rtk_span_alike(cell, column->value);
            rtk_batch_add(batch, column->name, cell_value(parser, &splitter, cell));
        }
    }
    fits = fits && count >= table->named && !splitter.open_quote;
    if (batch->failed) {
        return true;
    }
    rtk_batch_last(batch)->traits = RTK_HAS_COLUMNS;
    if (!fits || filled == 0) {
        batch->record_count--;
        batch->cell_count = first;
    }
    /* A row of bare separators is a blank line. */
    return fits || filled == 0;
}

static bool repeats_header(const rtk_parser *parser, rtk_span line)
{
    const table_state *table = parser->state;
    rtk_splitter splitter = rtk_split(rtk_table_uncomment(line), parser->layout->separator);
    size_t count = 0;
    for (rtk_span cell; rtk_split_cell(&splitter, &cell); count++) {
        if (count < table->named ? !rtk_span_equal(cell, table->header.cells[count].value)
                                 : cell.size > 0) {
            return false;
        }
    }
    return count >= table->named && parser->layout->header_line > 0;
}

static bool is_rule(rtk_span line)
{
    const size_t dash = rtk_span_find(line, 0, '-');
    return rtk_span_strip(line, "-=+|: \t").size == 0 &&
           rtk_span_starts(rtk_span_from(line, dash), "--");
}

static bool add_heading(rtk_parser *parser, rtk_span line)
{
    if (!parser->layout->has_headings ||
        !rtk_line_is_heading(line, parser->layout->options->frame_column)) {
        return false;
    }
    rtk_tokenize_row(&((table_state *)parser->state)->tokenizer, parser, line, RTK_RECORD_ROW);
    return true;
}

/* For a line that is not plainly a row. */
static bool read_odd_line(rtk_parser *parser, rtk_span line, uint64_t number, rtk_error *error)
{
    const table_state *table = parser->state;
    const rtk_layout *layout = parser->layout;
    const rtk_shape shape = rtk_table_shape(line, layout->separator, layout->options->frame_column);
    if (is_rule(line) || repeats_header(parser, line)) {
        return true;
    }
    /* "#ff8800,1,2" and "#N/A,1,2" are rows. */
    if (shape.is_comment && (layout->separator == ' ' || shape.cells != table->named ||
                             line.size < 2 || rtk_is_blank(line.data[1]))) {
        rtk_parser_set_aside(parser, RTK_RECORD_COMMENT, line);
    } else if (shape.names_frame && shape.values == 0 && shape.filled > 1 && !shape.has_pair &&
               (layout->separator != ' ' || shape.cells == table->named) &&
               layout->header_line > 0) {
        /* It is also a comment, in case no row stands under it. */
        parser->header_changed = true;
        rtk_parser_set_aside(parser, RTK_RECORD_COMMENT, line);
        return set_header(parser, line, error);
    } else if (!add_row(parser, line, number, true)) {
        rtk_batch_add_line(&parser->batch, RTK_RECORD_UNREAD, line, number);
    }
    return true;
}

/* Whether a line's frame is written as the last one's was. */
static bool stays_in_frame(rtk_parser *parser, rtk_span line)
{
    table_state *table = parser->state;
    const uint8_t separator = parser->layout->separator;
    const rtk_span last = rtk_buffer_span(&table->last_frame);
    rtk_splitter splitter = rtk_split(line, separator);
    rtk_span cell = {line.data, last.size};
    const bool may_be_first =
        table->frame_index == 0 && line.size > last.size && line.data[last.size] == separator;
    for (size_t i = 0; !may_be_first && i <= table->frame_index; i++) {
        if (!rtk_split_cell(&splitter, &cell)) {
            cell.size = 0;
        }
    }
    if (rtk_span_equal(cell, last)) {
        return !ends_within_quotes(line, separator);
    }
    table->last_frame.size = 0;
    return false;
}

static void remember_frame(rtk_parser *parser)
{
    table_state *table = parser->state;
    const rtk_batch *batch = &parser->batch;
    for (size_t i = 0; table->frame_index != SIZE_MAX && i < batch->cell_count; i++) {
        const rtk_text_cell *cell = &batch->cells[i];
        if (cell->name.data == table->header.cells[table->frame_index].name.data) {
            rtk_put_bytes(&table->last_frame, cell->value.data, cell->value.size);
        }
    }
    parser->batch.failed |= table->last_frame.failed;
}

static rtk_found read_body(rtk_parser *parser, rtk_span line, rtk_error *error)
{
    const uint64_t number = parser->lines.number;
    const bool is_plain = rtk_is_digit(line.data[0]);
    if (!is_plain && add_heading(parser, line)) {
        return RTK_FOUND;
    }
    const bool is_odd = !is_plain && (rtk_table_is_comment(line) || is_rule(line));
    if (!is_odd && ends_within_quotes(line, parser->layout->separator) &&
        join_lines(parser, &line, error) == RTK_FAILED) {
        return RTK_FAILED;
    }
    if (!is_odd && add_row(parser, line, number, false)) {
        remember_frame(parser);
        return RTK_FOUND;
    }
    return read_odd_line(parser, line, number, error) ? RTK_FOUND : RTK_FAILED;
}

/* Each unit goes with its column's name, so that the columns may come in any order. */
static void add_units(rtk_parser *parser, rtk_span line)
{
    const rtk_batch *header = &((table_state *)parser->state)->header;
    rtk_batch *comments = &parser->comments;
    rtk_splitter splitter = rtk_split(rtk_batch_keep(comments, line), parser->layout->separator);
    size_t count = 0;
    rtk_batch_begin(comments, RTK_RECORD_COMMENT, rtk_span_of(""), parser->lines.number);
    for (rtk_span cell; rtk_split_cell(&splitter, &cell); count++) {
        rtk_batch_add(comments, count < header->cell_count ? header->cells[count].name : cell,
                      cell);
    }
}

static rtk_found read_table(rtk_parser *parser, rtk_error *error)
{
    table_state *table = parser->state;
    const rtk_layout *layout = parser->layout;
    rtk_span line;
    rtk_found found = RTK_FOUND;
    do {
        found = rtk_parser_line(parser, &line, error);
    } while (found == RTK_FOUND && table->last_frame.size > 0 && stays_in_frame(parser, line));
    if (found != RTK_FOUND) {
        return found;
    }
    const uint64_t number = parser->lines.number;
    if (number == layout->header_line) {
        return set_header(parser, line, error) ? RTK_FOUND : RTK_FAILED;
    }
    if (number < layout->data_line) {
        const bool is_title = number < layout->header_line;
        if (is_rule(line) || add_heading(parser, line)) {
            return RTK_FOUND;
        }
        if (is_title || rtk_table_is_comment(line)) {
            rtk_parser_set_aside(parser, is_title ? RTK_RECORD_TITLE : RTK_RECORD_COMMENT, line);
        } else {
            add_units(parser, line);
        }
        return RTK_FOUND;
    }
    if (table->header.record_count == 0 && !set_header(parser, rtk_span_of(""), error)) {
        return RTK_FAILED;
    }
    return read_body(parser, line, error);
}

static void free_table(void *state)
{
    table_state *table = state;
    rtk_batch_free(&table->header);
    rtk_buffer_free(&table->last_frame);
    rtk_buffer_free(&table->joined);
    rtk_tokenizer_free(&table->tokenizer);
}

const rtk_form rtk_form_table = {"table",    sizeof(table_state), false, rtk_table_recognise,
                                 read_table, free_table};
