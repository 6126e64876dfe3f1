/* The form that fits any text: logs, traces and indented trees. Each line is split into values and
 * words, and then goes to the first of these that fits:
 *
 *   beneath a line with an id    dotted fields of that line's row
 *   `ship 4 ...:`, `id=4`, `- `  a row in the table that its first word or its heading names
 *   one `key: value`, or `key:`  a field of the row above it, or else of `state`
 *   only pairs                   a row of `rows`, or of the table that its first word names
 *   anything else                a row of `lines`, known by its words, so that an extra line
 *                                is one difference */
#include "diff/text/forms/tokens.h"

#include "diff/text/frame_id.h"
#include "diff/text/index.h"

enum { TAB_WIDTH = 8, RECORDS_PER_BATCH = 128, RISES_PER_FALL = 4, LONGEST_PREFIX = 128 };

/* A counter before each line. The second group, a count within the frame, is a comment. */
typedef struct rtk_frame_prefix {
    const char *pattern;
    bool is_named; /* it is the frame however it moves */
    bool is_hex;
} rtk_frame_prefix;

static const rtk_frame_prefix prefixes[] = {
    {"^[^a-z]*(?:t=\\W*)?\\[(?|f=(-?\\d+)|F(\\d+))\\]", true, false},
    {"^(\\d+):(\\d{3,})\\s", true, false},
    {"^[\\s\\[\\]]*\\[\\s*(\\d+)\\]", false, false},
    {"^\\s*(\\d+):\\s", false, false},
    {"^[\\s\\[\\]]*(?:[A-Za-z_]+:?\\s+)?(0[0-9a-fA-F]{5,14})\\b", false, true},
    {"^[\\s\\[\\]]*(?:[A-Za-z_]+:?\\s+)?(0\\d{5,14})\\b", false, false},
};

/* An address, the instruction's bytes, and their disassembly, which emulators print differently. */
static const char cpu_trace[] = "^\\$?([0-9A-F]{4,8}):?\\s+((?:[0-9A-F]{2} "
                                "){1,15})\\s*(\\S.{0,80}?)\\s+(?=[A-Za-z]+:[0-9A-F]{2})";

typedef enum level_kind { LEVEL_HEADING, LEVEL_ROW, LEVEL_ENTITY } level_kind;

/* A line that later ones may be indented beneath. */
typedef struct nesting_level {
    size_t indent;
    level_kind kind;
    size_t path_start; /* in `paths`: of the fields beneath it */
    size_t path_end;
    uint64_t row; /* the serial of the row that they belong to; zero for `state` */
} nesting_level;

typedef struct lines_state {
    rtk_tokenizer tokenizer;
    rtk_regex prefix;
    rtk_regex trace;
    nesting_level levels[RTK_TEXT_MAX_DEPTH];
    size_t depth;
    rtk_buffer paths;
    rtk_hash_index headings; /* how often each has come in the open record */
    rtk_batch carried;       /* that record, between two batches */
    uint64_t serial;         /* of that record */
    uint64_t open_line;      /* where it starts; zero if it takes no more fields */
    bool open_is_state;
    bool ends_in_heading; /* its last cell stands for a heading with nothing beneath it so far */
} lines_state;

/* One line, whose values are the cells from `first` on, in the batch's last record. */
typedef struct split_line {
    rtk_span text;
    size_t indent;
    bool is_item; /* it starts with a dash */
    size_t first;
    rtk_tokens tokens;
    bool names_frame;
    bool has_id;
    rtk_span table; /* from `ship 4` */
} split_line;

static rtk_span path_of(const lines_state *self, const nesting_level *above)
{
    return above->path_end > above->path_start && !self->paths.failed
               ? rtk_span_part(rtk_buffer_span(&self->paths), above->path_start, above->path_end)
               : rtk_span_of("");
}

static void push(rtk_parser *parser, const split_line *line, level_kind kind, rtk_span path,
                 uint64_t row)
{
    lines_state *self = parser->state;
    /* Text that is indented ever further is a picture, not a tree. */
    self->depth -= self->depth == RTK_TEXT_MAX_DEPTH;
    const size_t start = self->depth > 0 ? self->levels[self->depth - 1].path_end : 0;
    self->paths.size = start;
    rtk_put_bytes(&self->paths, path.data, path.size);
    parser->batch.failed |= self->paths.failed;
    self->levels[self->depth++] = (nesting_level){line->indent, kind, start, self->paths.size, row};
}

/* Moves what the line's start holds into cells and comments, and blanks it out. */
static bool take_prefix(rtk_parser *parser, uint8_t *text, rtk_span line, rtk_error *error)
{
    lines_state *self = parser->state;
    rtk_batch *batch = &parser->batch;
    const rtk_frame_prefix *prefix = parser->layout->prefix;
    const bool is_trace = parser->layout->is_cpu_trace;
    rtk_regex *regex = is_trace ? &self->trace : &self->prefix;
    if (prefix == NULL && !is_trace) {
        return true;
    }
    line.size = line.size < LONGEST_PREFIX ? line.size : LONGEST_PREFIX;
    const rtk_found found =
        rtk_regex_find(regex, is_trace ? cpu_trace : prefix->pattern, line, 0, error);
    if (found != RTK_FOUND) {
        return found == RTK_NONE;
    }
    const rtk_span first = rtk_regex_group(regex, 1);
    const rtk_span last = rtk_regex_group(regex, regex->group_count);
    if (is_trace) {
        rtk_batch_add(batch, rtk_span_of("address"), rtk_batch_keep(batch, first));
        rtk_batch_add(batch, rtk_span_of("bytes"),
                      rtk_batch_keep(batch, rtk_span_trim(rtk_regex_group(regex, 2))));
    } else {
        rtk_batch_add(batch, rtk_span_of(RTK_TEXT_PREFIX_FRAME),
                      rtk_batch_join(batch, rtk_span_of(prefix->is_hex ? "0x" : ""), "", first));
    }
    if (regex->group_count > 1) {
        rtk_parser_set_aside(parser, RTK_RECORD_COMMENT, last);
    }
    const uint8_t *start = !is_trace && prefix->is_named ? line.data : first.data;
    memset(text + (start - line.data), ' ', (size_t)(last.data + last.size - start));
    return true;
}

/* Takes "ship 4" off "ship 4 health: 90" or "ship 4:". */
static void take_number(rtk_parser *parser, split_line *line)
{
    rtk_span rest = line->text;
    const rtk_span table = rtk_span_word(&rest);
    const rtk_span word = rtk_span_word(&rest);
    const rtk_span id = rtk_span_strip(word, "#:");
    rest = rtk_span_trim(rest);
    const bool goes_on_well = rest.size == 0
                                  ? rtk_span_ends(word, ':')
                                  : !rtk_span_ends(word, ':') && rtk_is_letter(rest.data[0]) &&
                                        rtk_span_find(rest, 0, ':') < rest.size;
    if (goes_on_well && id.size > 0 && rtk_span_skip(id, 0, rtk_is_digit) == id.size &&
        rtk_span_skip(table, 0, rtk_is_letter) == table.size &&
        !rtk_is_frame_name(table, parser->layout->options->frame_column)) {
        line->table = table;
        line->text = rest;
        rtk_batch_add(&parser->batch, rtk_span_of("id"), id);
    }
}

static void split(rtk_parser *parser, split_line *line, bool in_entity)
{
    const rtk_batch *batch = &parser->batch;
    line->is_item = rtk_span_starts(line->text, "- ") || rtk_span_is(line->text, "-");
    line->text = rtk_span_trim(rtk_span_from(line->text, line->is_item));
    if (!in_entity && batch->cell_count == line->first) {
        take_number(parser, line);
    }
    line->tokens = rtk_tokenize(&((lines_state *)parser->state)->tokenizer, parser, line->text);
    for (size_t i = line->first; i < batch->cell_count && !in_entity; i++) {
        const rtk_text_cell *cell = &batch->cells[i];
        /* Of weaker names, only one that starts its line. */
        const bool may_be_frame =
            i == line->first || rtk_name_frame_rank(cell->name) >= RTK_FRAME_NESTED;
        line->names_frame |= may_be_frame && line->table.size == 0 &&
                             rtk_frame_id_parse(cell->value).known &&
                             rtk_is_frame_name(cell->name, parser->layout->options->frame_column);
        line->has_id |= rtk_lower(cell->name.data[cell->name.size - 1]) == 'd' &&
                        rtk_name_key_rank(cell->name) >= RTK_KEY_BY_NOUN;
    }
}

static void start_record(rtk_parser *parser, const split_line *line, rtk_span table,
                         uint32_t traits)
{
    lines_state *self = parser->state;
    rtk_record *record = rtk_batch_last(&parser->batch);
    record->table = table;
    record->kind = self->depth == 0 || line->names_frame ? RTK_RECORD_ROW : RTK_RECORD_CHILD;
    record->traits = traits | RTK_IS_LINE | (line->tokens.pairs == 0 ? RTK_IS_PROSE : 0);
    self->serial++;
    self->open_line = record->line;
    self->open_is_state = rtk_span_is(table, RTK_TEXT_STATE);
    self->ends_in_heading = false;
    rtk_hash_index_clear(&self->headings);
}

/* The record before the line's own, if it still takes fields. */
static rtk_record *open_record(const rtk_parser *parser)
{
    const lines_state *self = parser->state;
    const rtk_batch *batch = &parser->batch;
    rtk_record *before = batch->record_count > 1 ? rtk_batch_last(batch) - 1 : NULL;
    return before != NULL && before->line == self->open_line ? before : NULL;
}

/* Joins the line's record to the open one, without the line's first `dropped` cells. */
static void join_open_record(rtk_parser *parser, split_line *line, size_t dropped, bool is_beneath)
{
    lines_state *self = parser->state;
    rtk_batch *batch = &parser->batch;
    rtk_record *open = open_record(parser);
    const size_t count = batch->cell_count - line->first - dropped;
    const size_t from = line->first + dropped;
    line->first -= self->ends_in_heading && is_beneath;
    open->cell_count += count - (self->ends_in_heading && is_beneath);
    open->traits &= line->tokens.pairs > 0 ? ~(uint32_t)RTK_IS_PROSE : UINT32_MAX;
    if (count > 0) {
        memmove(batch->cells + line->first, batch->cells + from, count * sizeof *batch->cells);
    }
    batch->cell_count = line->first + count;
    batch->record_count--;
    self->ends_in_heading = false;
}

/* A heading that comes again in one record is numbered, so that its fields stay together. */
static rtk_span number_heading(rtk_parser *parser, rtk_span path, bool always)
{
    uint64_t *count =
        rtk_hash_index_edit(&((lines_state *)parser->state)->headings, rtk_name_hash(path));
    parser->batch.failed |= count == NULL;
    const size_t before = count != NULL ? (size_t)(*count)++ : 0;
    return before > 0 || always ? rtk_batch_indexed(&parser->batch, path, before) : path;
}

static bool is_heading(const rtk_parser *parser, const split_line *line)
{
    return parser->batch.cell_count == line->first && line->tokens.tag.size == 0 &&
           rtk_span_ends(line->text, ':');
}

/* Names the line's cells by their path, now that they lie in the record that they belong to. */
static void add_as_fields(rtk_parser *parser, split_line *line, nesting_level above)
{
    lines_state *self = parser->state;
    rtk_batch *batch = &parser->batch;
    rtk_span path = rtk_batch_keep(batch, path_of(self, &above));
    if (line->is_item) {
        path = number_heading(parser, path, true);
    }
    rtk_span beneath;
    if (is_heading(parser, line)) {
        beneath =
            number_heading(parser, rtk_batch_join(batch, path, ".", line->tokens.words), false);
        rtk_batch_add_cell(batch, (rtk_text_cell){.name = beneath,
                                                  .value = rtk_span_of(":"),
                                                  .line = parser->lines.number});
        self->ends_in_heading = true;
    } else {
        rtk_tokens_add_rest(batch, &line->tokens);
        for (size_t i = line->first; i < batch->cell_count; i++) {
            batch->cells[i].name = rtk_batch_join(batch, path, ".", batch->cells[i].name);
            batch->cells[i].line = parser->lines.number;
        }
        const bool is_parent =
            !line->is_item && !line->names_frame && batch->cell_count > line->first;
        beneath = is_parent ? batch->cells[line->first].name : path;
    }
    push(parser, line, above.kind == LEVEL_ENTITY ? LEVEL_ENTITY : LEVEL_HEADING, beneath,
         above.row);
}

static void place_as_fields(rtk_parser *parser, split_line *line, nesting_level above,
                            bool is_beneath)
{
    lines_state *self = parser->state;
    const rtk_record *open = open_record(parser);
    bool joins = open != NULL && above.row == self->serial;
    if (!joins && open != NULL && self->open_is_state && !line->names_frame) {
        /* A key that comes again at the margin starts the next record. */
        const rtk_text_cell *cells = parser->batch.cells;
        joins =
            self->depth > 0 || open->cell_count == 0 || parser->batch.cell_count == line->first ||
            !rtk_span_equal(cells[line->first - open->cell_count].name, cells[line->first].name);
    }
    if (joins) {
        join_open_record(parser, line, 0, is_beneath);
    } else {
        start_record(parser, line, rtk_span_of(RTK_TEXT_STATE), 0);
        above.row = 0;
    }
    add_as_fields(parser, line, above);
}

static void place_entity(rtk_parser *parser, split_line *line, rtk_span heading)
{
    lines_state *self = parser->state;
    rtk_batch *batch = &parser->batch;
    const rtk_record *open = open_record(parser);
    const rtk_span words = line->tokens.words;
    rtk_span table =
        line->table.size > 0 ? rtk_batch_join(batch, heading, ".", line->table) : heading;
    if (table.size == 0 && words.size > 0 && rtk_span_skip(words, 0, rtk_is_letter) == words.size) {
        table = words;
        line->tokens.words.size = 0;
    }
    if (line->table.size > 0 && self->depth > 0 && open != NULL && open->cell_count > 0 &&
        rtk_span_equal(open->table, table) &&
        rtk_span_equal(batch->cells[line->first - open->cell_count].value,
                       batch->cells[line->first].value)) {
        join_open_record(parser, line, 1, false);
    } else {
        const bool has_columns = line->tokens.tight_pairs > 1 && line->tokens.bare_values == 0;
        start_record(parser, line, table.size > 0 ? table : rtk_span_of(RTK_TEXT_ROWS),
                     has_columns ? RTK_HAS_COLUMNS : 0);
    }
    rtk_tokens_add_rest(batch, &line->tokens);
    for (size_t i = line->first; i < batch->cell_count; i++) {
        batch->cells[i].line = parser->lines.number;
    }
    /* What is beneath "- frame: 3" is a frame's, not an entity's. */
    const bool is_frame = line->names_frame && !line->has_id;
    push(parser, line, is_frame ? LEVEL_HEADING : LEVEL_ENTITY, rtk_span_of(""),
         is_frame ? 0 : self->serial);
}

static bool starts_with_id(rtk_span text)
{
    const rtk_span word = rtk_span_word(&text);
    return word.size > 0 && rtk_is_digit(word.data[0]) && rtk_span_find(word, 0, '.') == word.size;
}

/* A line is known by its tag, or else by its words and the first name that is not a frame's. */
static void add_label(rtk_parser *parser, const split_line *line)
{
    rtk_batch *batch = &parser->batch;
    rtk_span label = line->tokens.tag;
    size_t first = line->first;
    while (first < batch->cell_count && line->names_frame &&
           rtk_is_frame_name(batch->cells[first].name, parser->layout->options->frame_column)) {
        first++;
    }
    if (label.size > 0 && line->tokens.words.size > 0) {
        rtk_batch_add(batch, rtk_span_of("words"), line->tokens.words);
    } else if (label.size == 0 && first < batch->cell_count && line->indent > 0 &&
               starts_with_id(line->text)) {
        label = rtk_batch_join(batch, batch->cells[first].value, " ", line->tokens.words);
        label = first + 1 < batch->cell_count
                    ? rtk_batch_join(batch, label, " ", batch->cells[first + 1].name)
                    : label;
    } else if (label.size == 0) {
        label = rtk_batch_join(batch, line->tokens.words, " ",
                               first < batch->cell_count ? batch->cells[first].name : label);
    }
    if (rtk_span_ends(label, ']') && label.size > strlen("[0]")) {
        label.size -= rtk_span_starts(rtk_span_from(label, label.size - strlen("[0]")), "[0]")
                          ? strlen("[0]")
                          : 0;
    }
    rtk_batch_add_cell(batch, (rtk_text_cell){.name = rtk_span_of(RTK_TEXT_WORDS),
                                              .value = label,
                                              .line = parser->lines.number,
                                              .is_label = true});
}

static void place(rtk_parser *parser, split_line *line, nesting_level above, bool is_beneath)
{
    lines_state *self = parser->state;
    rtk_batch *batch = &parser->batch;
    const rtk_tokens *tokens = &line->tokens;
    const rtk_span heading = rtk_batch_keep(batch, path_of(self, &above));
    const size_t count = batch->cell_count - line->first;
    const bool has_words = tokens->words.size + tokens->tag.size > 0;
    /* A heading's own number need not be a pair. */
    const bool only_pairs =
        tokens->bare_values <= (size_t)line->names_frame && tokens->tag.size == 0;
    const bool is_field =
        !has_words && only_pairs && tokens->tight_pairs < 2 &&
        (line->names_frame ? tokens->pairs + tokens->bare_values <= 2 : tokens->pairs == 1);
    if (above.kind == LEVEL_ENTITY || (is_heading(parser, line) && !line->is_item)) {
        place_as_fields(parser, line, above, is_beneath);
    } else if (line->table.size > 0 || line->is_item ||
               (line->has_id && tokens->pairs > 0 && (line->indent > 0 || count > 1))) {
        place_entity(parser, line, heading);
    } else if (is_field) {
        place_as_fields(parser, line, line->names_frame ? (nesting_level){0} : above, is_beneath);
    } else {
        const bool has_table = tokens->tight_pairs == tokens->pairs && tokens->words.size > 0 &&
                               rtk_span_skip(tokens->words, 0, rtk_is_letter) == tokens->words.size;
        const bool is_row = only_pairs && tokens->pairs > 0 && (!has_words || has_table);
        if (is_row) {
            const rtk_span table = rtk_batch_join(batch, heading, ".", tokens->words);
            start_record(parser, line, table.size > 0 ? table : rtk_span_of(RTK_TEXT_ROWS),
                         tokens->tight_pairs > 1 ? RTK_HAS_COLUMNS : 0);
        } else {
            start_record(parser, line, heading.size > 0 ? heading : rtk_span_of(RTK_TEXT_LINES), 0);
            add_label(parser, line);
        }
        rtk_tokens_add_rest(batch, &(rtk_tokens){.marks = tokens->marks});
        push(parser, line, LEVEL_ROW, rtk_span_of(""), line->names_frame ? 0 : self->serial);
    }
}

static bool add_line(rtk_parser *parser, rtk_span text, rtk_error *error)
{
    lines_state *self = parser->state;
    rtk_batch *batch = &parser->batch;
    const rtk_span trimmed = rtk_span_trim(text);
    split_line line = {.first = batch->cell_count};
    for (const uint8_t *blank = text.data; blank < trimmed.data; blank++) {
        line.indent += *blank == '\t' ? TAB_WIDTH : 1;
    }
    /* A list's items may stand in line with its heading. */
    line.indent += rtk_span_starts(trimmed, "- ");
    /* "#..@..#" is a row of a map. */
    if (rtk_span_starts(trimmed, "[BT]") ||
        (rtk_line_is_comment(trimmed) && !rtk_span_ends(trimmed, '#') &&
         !rtk_line_is_heading(trimmed, parser->layout->options->frame_column))) {
        rtk_parser_set_aside(parser, RTK_RECORD_COMMENT, trimmed);
        return true;
    }
    const bool is_beneath = self->depth > 0 && self->levels[self->depth - 1].indent < line.indent;
    while (self->depth > 0 && self->levels[self->depth - 1].indent >= line.indent) {
        self->depth--;
    }
    const nesting_level above =
        self->depth > 0 ? self->levels[self->depth - 1] : (nesting_level){0};
    uint8_t *copy = rtk_line_without_clocks(parser, trimmed);
    rtk_batch_begin(batch, RTK_RECORD_ROW, rtk_span_of(""), parser->lines.number);
    if (batch->failed || !take_prefix(parser, copy, (rtk_span){copy, trimmed.size}, error)) {
        return batch->failed;
    }
    line.text = rtk_span_trim((rtk_span){copy, trimmed.size});
    split(parser, &line, above.kind == LEVEL_ENTITY);
    if (!batch->failed) {
        place(parser, &line, above, is_beneath);
    }
    return true;
}

/* The last record may take more lines, so it waits for the next batch. */
static rtk_found read_lines(rtk_parser *parser, rtk_error *error)
{
    lines_state *self = parser->state;
    rtk_batch *batch = &parser->batch;
    rtk_batch *carried = &self->carried;
    rtk_found found = RTK_FOUND;
    batch->failed |= carried->failed;
    if (carried->record_count > 0 && !carried->failed) {
        carried->records[0].cells = carried->cells;
        rtk_batch_add_copy(batch, &carried->records[0]);
    }
    rtk_batch_clear(carried);
    while (found == RTK_FOUND && !batch->failed &&
           batch->record_count + parser->comments.record_count <= RECORDS_PER_BATCH) {
        rtk_span line;
        found = rtk_parser_line(parser, &line, error);
        found = found == RTK_FOUND && !add_line(parser, line, error) ? RTK_FAILED : found;
    }
    if (found == RTK_FOUND && !batch->failed && batch->record_count > 0) {
        rtk_record *last = &batch->records[--batch->record_count];
        batch->cell_count -= last->cell_count;
        last->cells = last->cell_count > 0 ? batch->cells + batch->cell_count : NULL;
        rtk_batch_add_copy(carried, last);
    }
    return found;
}

/* Whether most lines match, with a counter in the first group unless `prefix` is null. */
static bool most_lines_match(rtk_head *head, const char *pattern, const rtk_frame_prefix *prefix)
{
    rtk_regex regex = {0};
    rtk_clock_finder clocks = {0};
    rtk_error ignored;
    size_t matches = 0;
    size_t rises = 0;
    size_t falls = 0;
    bool has_letter = false;
    bool steps_by_one = false;
    for (size_t i = 0, last = 0; i < head->count; i++) {
        uint8_t start[LONGEST_PREFIX];
        rtk_span line = rtk_span_trim(head->lines[i]);
        line.size = line.size < sizeof start ? line.size : sizeof start;
        line.data = memcpy(start, line.data, line.size);
        const rtk_span clock = rtk_clock_in_line(&clocks, line);
        memset(start + (clock.size > 0 ? clock.data - start : 0), ' ', clock.size);
        const rtk_found found = rtk_regex_find(&regex, pattern, line, 0, &ignored);
        const rtk_span digits = found == RTK_FOUND ? rtk_regex_group(&regex, 1) : rtk_span_of("");
        size_t value = 0;
        for (size_t j = 0; j < digits.size && prefix != NULL; j++) {
            value = value * (prefix->is_hex ? 16 : 10) + rtk_hex_value(digits.data[j]);
        }
        head->out_of_memory |=
            (found == RTK_FAILED && ignored.code == RETICK_ERROR_MEMORY) || clocks.failed;
        if (found == RTK_FOUND && matches++ > 0) {
            rises += value > last;
            falls += value < last;
            steps_by_one |= value == last + 1;
        }
        has_letter |= rtk_span_skip(digits, 0, rtk_is_digit) < digits.size;
        last = found == RTK_FOUND ? value : last;
    }
    rtk_regex_free(&regex);
    rtk_regex_free(&clocks.regex);
    /* Addresses rise too, but not by one. */
    const bool counts =
        prefix == NULL || prefix->is_named ||
        (rises > falls * RISES_PER_FALL && (!prefix->is_hex || (has_letter && steps_by_one)));
    return matches * 2 > head->count && counts;
}

static bool recognise_lines(rtk_head *head, rtk_layout *layout)
{
    layout->is_cpu_trace = most_lines_match(head, cpu_trace, NULL);
    layout->description =
        layout->is_cpu_trace ? "a processor's trace, whose disassembly is a comment" : "lines";
    for (size_t i = 0;
         i < RETICK_COUNT(prefixes) && layout->prefix == NULL && !layout->is_cpu_trace; i++) {
        layout->prefix =
            most_lines_match(head, prefixes[i].pattern, &prefixes[i]) ? &prefixes[i] : NULL;
    }
    return true;
}

static void free_lines(void *state)
{
    lines_state *self = state;
    rtk_tokenizer_free(&self->tokenizer);
    rtk_regex_free(&self->prefix);
    rtk_regex_free(&self->trace);
    rtk_buffer_free(&self->paths);
    rtk_hash_index_free(&self->headings);
    rtk_batch_free(&self->carried);
}

const rtk_form rtk_form_lines = {"lines",         sizeof(lines_state), false,
                                 recognise_lines, read_lines,          free_lines};
