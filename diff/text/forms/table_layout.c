/* Finds a table's separator, its header, and where its rows start. Text is a table only if most of
 * its lines are rows of one width; what merely has words in columns is left to the form of lines.
 */
#include "diff/text/forms/table.h"

#include "diff/text/forms/tokens.h"
#include "record/base/limits.h"
#include "support/text/number.h"

enum { MAX_UNIT_ROWS = 2, THOUSANDS_DIGITS = 3 };

/* Whether a cell is such as hp=3, "hp: 3" or "unit 4 moves". */
static bool holds_pair(rtk_span cell)
{
    rtk_span rest = cell;
    size_t words = 0;
    bool has_number = false;
    for (rtk_span word = rtk_span_word(&rest); word.size > 0;
         word = rtk_span_word(&rest), words++) {
        has_number |= rtk_is_value(word);
    }
    if (words > 2 && has_number && rtk_is_letter(cell.data[0])) {
        return true;
    }
    const size_t colon = rtk_span_find(cell, 0, ':');
    const bool is_path = colon + 1 < cell.size && rtk_is_one_of(cell.data[colon + 1], "/\\:");
    return rtk_span_find(cell, 0, '=') < cell.size ||
           (colon < cell.size && !is_path && (colon == 0 || rtk_is_letter(cell.data[colon - 1])));
}

static void count_cell(rtk_shape *shape, rtk_span cell, uint8_t separator, const char *frame_column)
{
    const rtk_number number = rtk_number_parse(cell);
    const bool comma = number.kind == RTK_NOT_A_NUMBER && rtk_cell_has_decimal_comma(cell);
    const bool may_be_thousands = cell.size - rtk_span_find(cell, 0, ',') == THOUSANDS_DIGITS + 1;
    /* a1 and e2 are names. */
    const bool is_hex =
        rtk_is_value(cell) && (cell.size > 3 || rtk_span_starts(cell, "0x")) &&
        rtk_span_skip(cell, rtk_span_starts(cell, "0x") ? 2 : 0, rtk_is_hex) == cell.size;
    shape->cells++;
    shape->used = cell.size > 0 ? shape->cells : shape->used;
    shape->filled += cell.size > 0;
    shape->has_point |= number.kind == RTK_NUMBER_REAL && rtk_span_find(cell, 0, '.') < cell.size;
    shape->has_comma |= comma && !(separator == ',' && may_be_thousands);
    if (number.kind == RTK_NUMBER_WHOLE || number.kind == RTK_NUMBER_REAL || comma || is_hex) {
        shape->values++;
        shape->starts_with_value |= shape->cells == 1 && separator == ' ';
    } else {
        shape->names_frame |= rtk_is_frame_name(cell, frame_column);
        shape->names_key |= rtk_name_key_rank(cell) != RTK_NOT_A_KEY;
    }
}

bool rtk_table_is_comment(rtk_span line)
{
    return rtk_line_is_comment(line) || rtk_span_starts(line, "%") || rtk_span_starts(line, "@ ") ||
           rtk_span_starts(line, "@TYPE");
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
    rtk_shape shape = {.is_comment = rtk_table_is_comment(line),
                       .is_heading = rtk_line_is_heading(line, frame_column)};
    rtk_splitter splitter = rtk_split(rtk_table_uncomment(line), separator);
    for (rtk_span cell; shape.cells <= RTK_MAX_FIELDS && rtk_split_cell(&splitter, &cell);) {
        shape.has_pair |=
            !splitter.was_quoted && (shape.filled == 0 || separator == ' ') && holds_pair(cell);
        count_cell(&shape, cell, separator, frame_column);
    }
    shape.open_quote = splitter.open_quote;
    /* Grace's commands are never a header. */
    shape.filled = shape.is_comment && line.data[0] == '@' ? 0 : shape.filled;
    return shape;
}

/* A row that goes on over several lines has its shape at the first; the others count as comments.
 */
static void shape_lines(const rtk_head *head, const rtk_layout *layout, rtk_shape *shapes)
{
    const char *chosen = layout->options->frame_column;
    for (size_t i = 0, row = 0; i < head->count; i++) {
        rtk_span text = head->lines[i];
        shapes[i] = (rtk_shape){.is_comment = true};
        if (i > 0 && shapes[row].open_quote && layout->separator != ' ') {
            if (rtk_span_find(text, 0, '"') == text.size) {
                continue;
            }
            text.size += (size_t)(text.data - head->lines[row].data);
            text.data = head->lines[row].data;
        } else {
            row = i;
        }
        shapes[row] = rtk_table_shape(text, layout->separator, chosen);
    }
}

static bool is_body(const rtk_shape *shape)
{
    return !shape->is_comment && !shape->is_heading && shape->filled > 0;
}

static bool looks_like_row(const rtk_shape *shape)
{
    return is_body(shape) && shape->values > 0 &&
           (!shape->has_pair || shape->values > 2 * (shape->cells - shape->values));
}

/* The commonest width of the lines that look like rows, or zero. */
static size_t common_width(const rtk_shape *shapes, size_t count)
{
    size_t width = 0;
    for (size_t i = 0, most = 0; i < count; i++) {
        size_t same = 0;
        for (size_t j = i; j < count && looks_like_row(&shapes[i]); j++) {
            same += looks_like_row(&shapes[j]) && shapes[j].cells == shapes[i].cells;
        }
        if (same > most || (same == most && same > 0 && shapes[i].cells > width)) {
            most = same;
            width = shapes[i].cells;
        }
    }
    return width;
}

/* Zero for a line that is no header. Either it or the rows may end in a spare separator. */
static size_t header_score(const rtk_shape *shape, const rtk_shape *next, size_t width)
{
    /* "time,0,1,2" is one, unless the next line is like it. */
    const bool may_hold_numbers =
        shape->names_frame && shape->filled > 2 && !next->names_frame && !shape->starts_with_value;
    if (shape->used > width || shape->cells + 1 < width || shape->filled == 0 ||
        shape->is_heading || (shape->values > 0 && !may_hold_numbers) ||
        (shape->is_comment && shape->filled != width)) {
        return 0;
    }
    /* A comment that names nothing known must stand right above the rows. */
    if (shape->is_comment && next->is_comment && !shape->names_frame && !shape->names_key) {
        return 0;
    }
    const size_t named = shape->names_frame ? 2U : (size_t)shape->names_key;
    return (named * (width + 1) + shape->filled) * 2 + !shape->is_comment;
}

/* Gives the header's index, or the count of lines if there is none. */
static size_t find_header(const rtk_head *head, const rtk_shape *shapes, rtk_layout *layout)
{
    size_t header = head->count;
    size_t first = 0;
    size_t usual_values = 0;
    for (size_t i = 0; i < head->count; i++) {
        const bool is_row = looks_like_row(&shapes[i]) && shapes[i].cells == layout->width;
        usual_values = is_row && shapes[i].values > usual_values ? shapes[i].values : usual_values;
    }
    for (size_t best = 0; first + 1 < head->count; first++) {
        const rtk_shape *shape = &shapes[first];
        const size_t score = header_score(shape, shape + 1, layout->width);
        /* "Run 3, on Monday,," is a title that a spreadsheet has padded. */
        const bool is_full =
            shape->filled * 2 > layout->width + 1 || shape->values == shape->filled;
        if (score > best) {
            best = score;
            header = first;
        } else if (looks_like_row(shape) && shape->cells == layout->width &&
                   (best > 0 || is_full) &&
                   (layout->separator != ' ' || shape->values * 2 > usual_values)) {
            break;
        }
    }
    size_t data = header + 1;
    while (data < first && data <= header + MAX_UNIT_ROWS && shapes[data].values == 0 &&
           shapes[data].cells > 1) {
        data++;
    }
    layout->header_line = header < head->count ? head->numbers[header] : 0;
    layout->data_line = header < head->count ? head->numbers[data - 1] + 1 : 0;
    layout->has_headings = header == head->count || !shapes[header].names_frame;
    return header;
}

/* Zero if the separator does not fit; otherwise higher for a better fit. */
static size_t try_separator(const rtk_head *head, rtk_layout *layout)
{
    rtk_shape shapes[RTK_HEAD_LINES];
    shape_lines(head, layout, shapes);
    layout->width = common_width(shapes, head->count);
    const size_t header = layout->width > 0 ? find_header(head, shapes, layout) : head->count;
    const bool has_header = header < head->count;
    rtk_shape all = {0};
    size_t rows = 0;
    size_t body = 0;
    size_t titles = 0;
    for (size_t i = 0; i < head->count; i++) {
        const rtk_shape *shape = &shapes[i];
        const bool is_title = head->numbers[i] < layout->data_line;
        const bool repeats_header =
            has_header && shape->values == 0 && shape->cells == layout->width;
        titles += is_title && is_body(shape) && shape->values + shape->has_pair > 0;
        body += !is_title && is_body(shape) && !repeats_header;
        if (!is_title && looks_like_row(shape) && shape->cells == layout->width) {
            rows++;
            all.values += shape->values;
            all.filled += shape->filled;
            all.has_point |= shape->has_point;
            all.has_comma |= shape->has_comma;
            all.names_frame |= shape->names_frame;
        }
    }
    const bool is_named = has_header && (shapes[header].names_frame || shapes[header].names_key);
    const bool is_sure = is_named || (has_header && layout->separator != ' ' && layout->width > 1);
    const bool is_regular = is_named ? rows * 4 >= body : rows * 4 >= body * 3;
    if (rows == 0 || !is_regular || titles > rows * 4 + 4 ||
        (!is_sure &&
         (all.values * 2 < all.filled + (layout->separator == ' ') || all.names_frame))) {
        return 0;
    }
    layout->decimal_comma = !all.has_point && (layout->separator == ';' || all.has_comma);
    return (size_t)(layout->width > 1) * 4 + (size_t)has_header * 2 + 1;
}

/* An export, or a header whose rows hold no number. */
static bool starts_with_header(const rtk_head *head, uint8_t separator, bool must_be_export)
{
    rtk_splitter splitter = rtk_split(head->lines[0], separator);
    for (rtk_span cell; rtk_split_cell(&splitter, &cell);) {
        if (rtk_span_is(cell, RTK_TEXT_MANIFEST)) {
            return true;
        }
    }
    const rtk_shape first = rtk_table_shape(head->lines[0], separator, NULL);
    const rtk_shape last = rtk_table_shape(head->lines[head->count - 1], separator, NULL);
    return !must_be_export && first.filled > 1 && first.values == 0 && last.cells == first.cells &&
           !first.has_pair && (first.names_frame || first.names_key);
}

bool rtk_table_recognise(rtk_head *head, rtk_layout *layout)
{
    enum { SCORE_OF_EXPORT = 100 };
    static const struct {
        uint8_t separator;
        const char *description;
    } kinds[] = {{'\t', "a table with tabs"},
                 {';', "a table with semicolons"},
                 {'|', "a table with bars"},
                 {',', "CSV"},
                 {' ', "a table with blanks"}};
    layout->description = "CSV";
    layout->separator = ',';
    layout->header_line = head->numbers[0];
    layout->data_line = head->numbers[0] + 1;
    layout->by_line = true;
    const rtk_layout plain = *layout;
    size_t best = 0;
    for (size_t i = 0; i < RETICK_COUNT(kinds); i++) {
        const uint8_t separator = kinds[i].separator;
        rtk_layout trial = plain;
        trial.separator = separator;
        size_t score = try_separator(head, &trial) * 2;
        if (separator != ' ' && starts_with_header(head, separator, score > 0)) {
            score = starts_with_header(head, separator, true) ? SCORE_OF_EXPORT : 1;
            trial = plain;
            trial.separator = separator;
            trial.decimal_comma = separator == ';';
        }
        if (score > best) {
            best = score;
            *layout = trial;
            layout->description = trial.width == 1 ? "a table of one column" : kinds[i].description;
        }
    }
    return best > 0;
}
