/* A scan that reads of each row only its frame, and of that mostly just that it is unchanged. */
#include "diff/text/skip_prefix.h"

#include "diff/compare/compare.h"
#include "diff/text/forms/table.h"
#include "diff/text/input/marks.h"
#include "support/text/number.h"

enum {
    STRETCH = 128 << 10,
    FRAMES_BEFORE = 3, /* the frame in which the bytes part, and two that are equal */
    FRAMES_AFTER = RTK_SYMPTOM_FRAMES_AFTER + 3,
    BYTES_AFTER = 1 << 20
};

/* How far a scan has come. */
typedef struct scan {
    const rtk_layout *layout;
    size_t frame_cell;
    size_t width;
    bool gave_up;
    rtk_place place;               /* of the next line */
    uint8_t text[RTK_NUMBER_SIZE]; /* the frame, as last written */
    size_t text_size;
    rtk_stamp stamp;
    rtk_stamp first;
    uint64_t frames;
    bool fractional;
    rtk_place starts[FRAMES_BEFORE]; /* of the latest frames, by their count modulo this */
} scan;

static void note_frame(scan *self, rtk_span cell)
{
    uint8_t plain[RTK_NUMBER_SIZE];
    if (cell.size == 0 || cell.size > sizeof self->text) {
        self->gave_up = true;
        return;
    }
    memcpy(self->text, cell.data, cell.size);
    memcpy(plain, cell.data, cell.size);
    self->text_size = cell.size;
    if (self->layout->decimal_comma && rtk_cell_has_decimal_comma(cell)) {
        plain[rtk_span_find(cell, 0, ',')] = '.';
    }
    const rtk_stamp stamp =
        rtk_stamp_parse(rtk_span_strip((rtk_span){plain, cell.size}, "\" \t\r"));
    const int order = !stamp.known       ? -1
                      : self->frames > 0 ? rtk_stamp_compare(&stamp, &self->stamp)
                                         : 1;
    self->gave_up |= order < 0;
    if (order > 0) {
        self->first = self->frames == 0 ? stamp : self->first;
        self->starts[self->frames++ % FRAMES_BEFORE] = self->place;
        self->fractional |= !stamp.is_integer;
        self->stamp = stamp;
    }
}

static inline void see_frame(scan *self, const uint8_t *cell, size_t size)
{
    size_t same = 0;
    while (size == self->text_size && same < size && cell[same] == self->text[same]) {
        same++;
    }
    if (same < size || size == 0) {
        note_frame(self, (rtk_span){cell, size});
    }
}

/* Any line, the plain way. A last line may be cut short. */
static void scan_line(scan *self, rtk_span line, bool is_last)
{
    line.size -= rtk_span_ends(line, '\r');
    rtk_splitter splitter = rtk_split(line, self->layout->separator);
    rtk_span frame = rtk_span_of("");
    size_t count = 0;
    for (rtk_span cell; rtk_split_cell(&splitter, &cell); count++) {
        frame = count == self->frame_cell ? cell : frame;
    }
    const bool is_whole = count == self->width && !splitter.open_quote;
    if (rtk_span_find(line, 0, '\r') < line.size) {
        self->gave_up = true;
    } else if (rtk_span_trim(line).size > 0 && !rtk_span_starts(line, "# ") &&
               (is_whole || !is_last)) {
        self->gave_up |= !is_whole;
        see_frame(self, frame.data, frame.size);
    }
}

static void scan_plainly(scan *self, rtk_span text)
{
    for (size_t at = 0; at < text.size && !self->gave_up;) {
        const size_t end = rtk_span_find(text, at, '\n');
        scan_line(self, rtk_span_part(text, at, end), end == text.size);
        self->place.offset += end - at + (end < text.size);
        self->place.line++;
        at = end + 1;
    }
}

/* A row's progress through the marks, which may span several blocks of them. */
typedef struct row_scan {
    size_t start;
    size_t separators;
    size_t cell_start; /* of the frame's cell, once it is reached */
    size_t cell_end;
} row_scan;

static inline void pass_separators(const scan *self, row_scan *row, uint64_t marks, size_t base)
{
    for (; marks != 0 && row->separators <= self->frame_cell; marks &= marks - 1) {
        row->cell_start = row->separators > 0 ? row->cell_end + 1 : row->start;
        row->cell_end = base + rtk_marks_first(marks);
        row->separators++;
    }
    row->separators += rtk_marks_count(marks);
}

/* Whole lines whose frame is not their last cell. It leaves a line that is at all unusual, and the
 * end of the text, to scan_plainly; and gives how much it did. */
static size_t scan_quickly(scan *self, rtk_span text)
{
    row_scan row = {0};
    uint64_t in_quotes = 0;
    for (size_t base = 0; base + RTK_MARKED_BYTES < text.size && !self->gave_up;
         base += RTK_MARKED_BYTES) {
        const uint8_t *bytes = text.data + base;
        const uint64_t quotes = rtk_marks(bytes, '"');
        const uint64_t quoted = (quotes != 0 ? rtk_marks_between(quotes) : 0) ^ in_quotes;
        uint64_t ends = rtk_marks(bytes, '\n');
        uint64_t separators = rtk_marks(bytes, self->layout->separator) & ~quoted;
        const uint64_t before_ends = ends >> 1 | (uint64_t)(bytes[RTK_MARKED_BYTES] == '\n') << 63;
        if (((ends & quoted) | (rtk_marks(bytes, '\r') & ~before_ends)) != 0) {
            break;
        }
        in_quotes = 0 - (quoted >> 63);
        for (; ends != 0; ends &= ends - 1) {
            const uint64_t before = ~ends & (ends - 1);
            const size_t next = base + rtk_marks_first(ends) + 1;
            pass_separators(self, &row, separators & before, base);
            separators &= ~before;
            if (row.separators + 1 != self->width || text.data[row.start] == '#') {
                return row.start;
            }
            see_frame(self, text.data + row.cell_start, row.cell_end - row.cell_start);
            self->place.offset += next - row.start;
            self->place.line++;
            row = (row_scan){.start = next};
        }
        pass_separators(self, &row, separators, base);
    }
    return row.start;
}

static void scan_text(scan *self, rtk_span text)
{
    const bool is_quick = self->layout->separator != ' ' && self->frame_cell + 1 < self->width;
    while (text.size > 0 && !self->gave_up) {
        text = rtk_span_from(text, is_quick ? scan_quickly(self, text) : 0);
        const size_t end = rtk_span_find(text, 0, '\n');
        const size_t size = end < text.size ? end + 1 : end;
        scan_plainly(self, rtk_span_part(text, 0, size));
        text = rtk_span_from(text, size);
    }
}

static rtk_span whole_lines(rtk_span text)
{
    while (text.size > 0 && text.data[text.size - 1] != '\n') {
        text.size--;
    }
    return text;
}

static size_t common_size(rtk_span left, rtk_span right)
{
    const size_t size = left.size < right.size ? left.size : right.size;
    size_t same = memcmp(left.data, right.data, size) == 0 ? size : 0;
    while (same < size && left.data[same] == right.data[same]) {
        same++;
    }
    return same;
}

/* Scans the lines that both files have alike, and leaves both readers after them. */
static bool scan_common(scan *self, rtk_lines lines[RTK_SIDES], const rtk_dump *dump,
                        rtk_error *error)
{
    const uint64_t total = rtk_file_size(dump->files[0].path);
    while (!self->gave_up) {
        rtk_span texts[RTK_SIDES];
        if (!rtk_lines_peek(&lines[0], STRETCH, &texts[0], error) ||
            !rtk_lines_peek(&lines[1], STRETCH, &texts[1], error) ||
            !rtk_progress_step(&dump->progress, "comparing bytes", self->place.offset,
                               self->place.offset < total ? total : 0, error)) {
            return false;
        }
        const rtk_span same =
            whole_lines(rtk_span_part(texts[0], 0, common_size(texts[0], texts[1])));
        const uint64_t line = self->place.line;
        if (same.size == 0) {
            break;
        }
        scan_text(self, same);
        rtk_lines_pass(&lines[0], same.size, self->place.line - line);
        rtk_lines_pass(&lines[1], same.size, self->place.line - line);
    }
    return true;
}

/* Proves the rest of one file to be in order. `last` becomes the frame at which reading can stop.
 */
static bool scan_rest(scan *self, rtk_lines *lines, rtk_stamp *last, rtk_error *error)
{
    const scan before = *self;
    for (rtk_span text; !self->gave_up;) {
        if (!rtk_lines_peek(lines, STRETCH, &text, error)) {
            return false;
        }
        if (text.size == 0) {
            break;
        }
        if (!last->known && self->frames > before.frames + FRAMES_AFTER &&
            self->place.offset > before.place.offset + BYTES_AFTER) {
            *last = self->stamp;
        }
        text = text.size < STRETCH ? text : whole_lines(text);
        self->gave_up |= text.size == 0;
        scan_text(self, text);
        rtk_lines_pass(lines, text.size, 0);
    }
    return true;
}

/* Reads up to the first row, which says where the frame's cell is. */
static bool find_first_row(scan *self, const rtk_dump *dump, rtk_error *error)
{
    rtk_parser parser = {0};
    rtk_source source;
    rtk_found found = rtk_dump_source(dump, 0, &source, error) &&
                              rtk_parser_open(&parser, &dump->layout, source, error)
                          ? RTK_FOUND
                          : RTK_FAILED;
    while (found == RTK_FOUND && parser.lines.number < dump->layout.data_line) {
        found = rtk_parser_read(&parser, error);
    }
    const rtk_record *row = found == RTK_FOUND ? &parser.batch.records[0] : NULL;
    const rtk_text_cell *cell =
        row != NULL ? rtk_record_find(row, rtk_span_of(dump->frame_column)) : NULL;
    self->gave_up = cell == NULL;
    if (cell != NULL) {
        self->frame_cell = (size_t)(cell - row->cells);
        self->width = dump->layout.width;
    }
    rtk_parser_close(&parser);
    return found != RTK_FAILED;
}

static bool pass_header(scan *self, rtk_lines lines[RTK_SIDES], rtk_error *error)
{
    while (!self->gave_up && lines[0].number + 1 < self->layout->data_line) {
        rtk_span texts[RTK_SIDES];
        const rtk_found left = rtk_lines_next(&lines[0], &texts[0], error);
        const rtk_found right =
            left == RTK_FOUND ? rtk_lines_next(&lines[1], &texts[1], error) : left;
        if (right == RTK_FAILED) {
            return false;
        }
        self->gave_up = right == RTK_NONE || !rtk_span_equal(texts[0], texts[1]);
    }
    self->place = rtk_lines_place(&lines[0]);
    self->gave_up |= self->place.offset != rtk_lines_place(&lines[1]).offset;
    return true;
}

static bool are_plain_tables(const rtk_dump dumps[RTK_SIDES])
{
    bool plain = strcmp(dumps[0].frame_column, dumps[1].frame_column) == 0;
    for (size_t side = 0; side < RTK_SIDES; side++) {
        const rtk_layout *layout = &dumps[side].layout;
        plain = plain && layout->form == &rtk_form_table && !dumps[side].is_folder &&
                dumps[side].framing == RTK_FRAMED_BY_COLUMN &&
                layout->separator == dumps[0].layout.separator &&
                layout->decimal_comma == dumps[0].layout.decimal_comma &&
                layout->data_line == dumps[0].layout.data_line &&
                layout->header_line == dumps[0].layout.header_line;
    }
    return plain;
}

static bool scan_files(scan *self, const rtk_dump dumps[RTK_SIDES], rtk_lines lines[RTK_SIDES],
                       rtk_window *window, rtk_error *error)
{
    for (size_t side = 0; side < RTK_SIDES; side++) {
        rtk_source source;
        if (!rtk_dump_source(&dumps[side], 0, &source, error) ||
            !rtk_lines_open(&lines[side], source, error)) {
            return false;
        }
    }
    if (!pass_header(self, lines, error) || !scan_common(self, lines, &dumps[0], error)) {
        return false;
    }
    *window = (rtk_window){.first = self->first};
    if (self->frames > FRAMES_BEFORE) {
        window->frames_skipped = self->frames - FRAMES_BEFORE;
        window->start = self->starts[self->frames % FRAMES_BEFORE];
    }
    const scan parted = *self;
    for (size_t side = 0; side < RTK_SIDES && !self->gave_up; side++) {
        *self = parted;
        if (!scan_rest(self, &lines[side], &window->last, error)) {
            return false;
        }
        window->fractional |= self->fractional;
    }
    return true;
}

rtk_found rtk_skip_prefix(const rtk_dump dumps[RTK_SIDES], rtk_window *window, rtk_error *error)
{
    rtk_lines lines[RTK_SIDES] = {{0}, {0}};
    scan self = {.layout = &dumps[0].layout};
    if (!are_plain_tables(dumps)) {
        return RTK_NONE;
    }
    const bool ok =
        find_first_row(&self, &dumps[0], error) && scan_files(&self, dumps, lines, window, error);
    rtk_lines_close(&lines[0]);
    rtk_lines_close(&lines[1]);
    /* A full reading meets the same damage, and says in which file it is. */
    if (!ok && (error->code == RETICK_ERROR_MEMORY || error->code == RETICK_ERROR_IO)) {
        return RTK_FAILED;
    }
    return ok && !self.gave_up ? RTK_FOUND : RTK_NONE;
}
