/* Finds a table's separator, its header, and where its rows start. */
#include "diff/text/forms/table.h"

#include "diff/text/names.h"
#include "support/text/number.h"

enum { MAX_HEAD = 400, MAX_HEADER_ROWS = 3, THOUSANDS_DIGITS = 3 };

static void count_cell(rtk_shape *shape, rtk_span cell, const char *frame_column)
{
    const rtk_number number = rtk_number_parse(cell);
    const bool comma = number.kind == RTK_NOT_A_NUMBER && rtk_cell_has_decimal_comma(cell);
    shape->cells++;
    shape->used = cell.size > 0 ? shape->cells : shape->used;
    shape->filled += cell.size > 0;
    shape->numbers += number.kind == RTK_NUMBER_WHOLE || number.kind == RTK_NUMBER_REAL || comma;
    shape->has_point |= number.kind == RTK_NUMBER_REAL && rtk_span_find(cell, 0, '.') < cell.size;
    shape->has_comma |= comma;
    shape->has_sure_comma |=
        comma && cell.size - rtk_span_find(cell, 0, ',') != THOUSANDS_DIGITS + 1;
    if (number.kind == RTK_NOT_A_NUMBER) {
        shape->names_frame |= frame_column != NULL ? rtk_span_alike(cell, rtk_span_of(frame_column))
                                                   : rtk_name_frame_rank(cell) != RTK_NOT_A_FRAME;
        shape->names_key |= rtk_name_key_rank(cell) != RTK_NOT_A_KEY;
    }
}

rtk_span rtk_table_uncomment(rtk_span line)
{
    size_t start = 0;
    while (start < line.size && rtk_is_one_of(line.data[start], "#% ")) {
        start++;
    }
    const bool is_name = start == 1 && start < line.size && rtk_is_one_of(line.data[1], ",;\t");
    return is_name ? line : rtk_span_from(line, start);
}

rtk_shape rtk_table_shape(rtk_span line, uint8_t separator, const char *frame_column)
{
    rtk_shape shape = {.is_comment = rtk_line_is_comment(line)};
    rtk_splitter splitter = rtk_split(rtk_table_uncomment(line), separator);
    rtk_pair pair;
    for (rtk_span cell; shape.cells <= RTK_MAX_FIELDS && rtk_split_cell(&splitter, &cell);) {
        if (!splitter.was_quoted && (shape.filled == 0 || separator == ' ')) {
            shape.has_pair |= rtk_pair_find(cell, 0, false, &pair) || rtk_span_is(cell, "=") ||
                              rtk_span_is(cell, ":");
        }
        count_cell(&shape, cell, frame_column);
    }
    shape.open_quote = splitter.open_quote;
    return shape;
}

/* The place after the quote that ends a cell begun on an earlier line; or zero. */
static size_t after_closing_quote(rtk_span line)
{
    size_t at = rtk_span_find(line, 0, '"');
    while (at + 1 < line.size && line.data[at + 1] == '"') {
        at = rtk_span_find(line, at + 2, '"');
    }
    return at < line.size ? at + 1 : 0;
}

/* "time 0 1 2" may be a header, but not if the lines around it start like that too. */
static bool names_repeat(const rtk_head *head, size_t index, const char *chosen)
{
    rtk_marker marker;
    return (index > 0 && rtk_marker_parse(head->lines[index - 1], chosen, &marker)) ||
           (index + 1 < head->count && rtk_marker_parse(head->lines[index + 1], chosen, &marker));
}

/* A row that goes on over several lines has its shape at the first. Its other lines, and those that
 * mark a frame, count as comments. */
static void shape_lines(const rtk_head *head, size_t count, const rtk_layout *layout,
                        rtk_shape *shapes)
{
    const char *chosen = layout->options->frame_column;
    rtk_shape *row = NULL;
    for (size_t i = 0; i < count; i++) {
        const rtk_span line = head->lines[i];
        rtk_marker marker;
        shapes[i] = (rtk_shape){.is_comment = true};
        if (row != NULL && row->open_quote && layout->separator != ' ') {
            const size_t rest = after_closing_quote(line);
            const rtk_shape more =
                rtk_table_shape(rtk_span_from(line, rest), layout->separator, chosen);
            if (rest > 0) {
                row->used = more.used > 0 ? row->cells + more.used - 1 : row->used;
                row->cells += more.cells - 1;
                row->filled += more.filled;
                row->numbers += more.numbers;
                row->open_quote = more.open_quote;
            }
        } else if (!rtk_marker_parse(line, chosen, &marker) ||
                   (marker.rest.size > 0 && !names_repeat(head, i, chosen))) {
            row = &shapes[i];
            *row = rtk_table_shape(line, layout->separator, chosen);
        }
    }
}

static bool looks_like_row(const rtk_shape *shape)
{
    return shape->numbers > 0 && !shape->is_comment && !shape->has_pair;
}

/* The commonest width of the lines that look like rows, and how many have it. */
static size_t common_width(const rtk_shape *shapes, size_t count, size_t *rows)
{
    size_t width = 0;
    *rows = 0;
    for (size_t i = 0; i < count; i++) {
        size_t same = 0;
        for (size_t j = i; j < count && looks_like_row(&shapes[i]); j++) {
            same += looks_like_row(&shapes[j]) && shapes[j].cells == shapes[i].cells;
        }
        if (same > *rows || (same == *rows && same > 0 && shapes[i].cells > width)) {
            *rows = same;
            width = shapes[i].cells;
        }
    }
    return width;
}

/* Either the header or the rows may end in a spare separator. */
static bool fits(const rtk_shape *shape, size_t width)
{
    return shape->used <= width && shape->cells + 1 >= width && shape->filled > 0;
}

static size_t header_score(const rtk_shape *shape, size_t width)
{
    if (!fits(shape, width) || (shape->numbers > 0 && !(shape->names_frame && shape->filled > 2))) {
        return 0;
    }
    if (shape->is_comment && shape->filled != width) {
        return 0;
    }
    const size_t named = shape->names_frame ? 2U : shape->names_key ? 1U : 0U;
    return (named * (width + 1) + shape->filled) * 2 + !shape->is_comment;
}

/* Without a header, false. Rows start at the first line that is mostly like the later ones. */
static bool find_header(const rtk_head *head, const rtk_shape *shapes, rtk_layout *layout)
{
    size_t best = 0;
    size_t header = 0;
    size_t first = 0;
    for (; first < head->count; first++) {
        const rtk_shape *shape = &shapes[first];
        /* Rows such as "frame,1,x,5" all look like a header, and none is one. */
        const bool is_like_next = shape->numbers > 0 && first + 1 < head->count &&
                                  shapes[first + 1].names_frame && shapes[first + 1].numbers > 0;
        const size_t score = is_like_next ? 0 : header_score(shape, layout->width);
        const bool is_row = looks_like_row(shape) && shape->cells == layout->width &&
                            (best > 0 || (score == 0 && shape->filled * 2 > layout->width + 1) ||
                             shape->numbers == shape->filled);
        if (is_row && (score <= best || shape->numbers * 2 > shape->filled)) {
            break;
        }
        if (score > best) {
            best = score;
            header = first;
        }
    }
    if (best == 0) {
        layout->header_line = 0;
        layout->data_line = head->numbers[first < head->count ? first : 0];
        return false;
    }
    size_t data = header + 1;
    while (data < first && data < header + MAX_HEADER_ROWS && shapes[data].numbers == 0 &&
           (shapes[data].cells > 1 || layout->width == 1 || shapes[data].is_comment)) {
        data++;
    }
    layout->header_line = head->numbers[header];
    layout->data_line = head->numbers[data - 1] + 1;
    return true;
}

static bool uses_decimal_comma(const rtk_shape *shapes, size_t count, uint8_t separator)
{
    bool point = false;
    bool comma = separator == ';';
    for (size_t i = 0; i < count; i++) {
        if (looks_like_row(&shapes[i])) {
            point |= shapes[i].has_point;
            comma |= separator == ',' ? shapes[i].has_sure_comma : shapes[i].has_comma;
        }
    }
    return comma && !point;
}

/* Zero if the separator does not fit; otherwise higher for a better fit. */
static size_t try_separator(const rtk_head *head, rtk_layout *layout)
{
    rtk_shape shapes[MAX_HEAD];
    const size_t count = head->count < MAX_HEAD ? head->count : MAX_HEAD;
    size_t others = 0;
    shape_lines(head, count, layout, shapes);
    for (size_t i = 0; i < count; i++) {
        others += !shapes[i].is_comment && shapes[i].filled > 0 &&
                  (shapes[i].numbers > 0 || shapes[i].has_pair);
    }
    size_t rows = 0;
    layout->width = common_width(shapes, count, &rows);
    if (rows == 0) {
        return 0;
    }
    const rtk_head seen = {head->lines, head->numbers, count, {0}};
    const bool has_header = find_header(&seen, shapes, layout);
    layout->decimal_comma = uses_decimal_comma(shapes, count, layout->separator);

    size_t numbers = 0;
    size_t after_titles = 0;
    size_t pairs = 0;
    bool named = false;
    for (size_t i = 0; i < count; i++) {
        numbers += shapes[i].cells == layout->width ? shapes[i].numbers : 0;
        after_titles += head->numbers[i] >= layout->data_line && !shapes[i].is_comment;
        pairs +=
            head->numbers[i] >= layout->data_line && !shapes[i].is_comment && shapes[i].has_pair;
        named |= head->numbers[i] == layout->header_line && shapes[i].names_frame;
    }
    const bool wordy = numbers * 2 < rows * layout->width + (has_header ? 0 : rows / 2);
    if ((rows * 2 < others && !named) || rows * 4 < after_titles || pairs >= rows ||
        (layout->separator == ' ' && wordy && !named && (rows < after_titles || rows < 2))) {
        return 0;
    }
    return (size_t)(layout->width > 1) * 4 + (size_t)has_header * 2 + 1;
}

static bool is_export_header(rtk_span line, uint8_t separator)
{
    rtk_splitter splitter = rtk_split(line, separator);
    for (rtk_span cell; separator != ' ' && rtk_split_cell(&splitter, &cell);) {
        if (rtk_span_is(cell, RTK_TEXT_MANIFEST)) {
            return true;
        }
    }
    return false;
}

bool rtk_table_recognise(const rtk_head *head, rtk_layout *layout)
{
    static const uint8_t separators[] = {'\t', ';', '|', ',', ' '};
    size_t best = 0;
    layout->separator = ',';
    layout->header_line = head->numbers[0];
    layout->data_line = head->numbers[0] + 1;
    for (size_t i = 0; i < sizeof separators; i++) {
        if (is_export_header(head->lines[0], separators[i])) {
            layout->separator = separators[i];
            layout->decimal_comma = separators[i] == ';';
            return true;
        }
    }
    for (size_t i = 0; i < sizeof separators; i++) {
        rtk_layout trial = *layout;
        trial.separator = separators[i];
        const size_t score = try_separator(head, &trial);
        if (score > best) {
            best = score;
            *layout = trial;
        }
    }
    if (best > 0 && layout->width == 1) {
        layout->separator = layout->decimal_comma ? ';' : ',';
    }
    if (best > 0) {
        return true;
    }
    /* A header whose rows hold no number, or that has no rows. */
    for (size_t i = 0; i + 1 < sizeof separators; i++) {
        const rtk_shape shape = rtk_table_shape(head->lines[0], separators[i], NULL);
        const rtk_shape last = rtk_table_shape(head->lines[head->count - 1], separators[i], NULL);
        if (shape.filled > 1 && last.cells == shape.cells && !shape.has_pair &&
            (shape.names_frame || shape.names_key)) {
            layout->separator = separators[i];
            return true;
        }
    }
    return false;
}
