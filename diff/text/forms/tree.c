/* Indented keys and values. A line that holds an id starts a row, in the table that the heading
 * above it names; what is indented beneath it becomes the row's dotted fields. Everything outside
 * such rows is a field of the frame's one row in `state`. */
#include "diff/text/forms/form.h"

#include "diff/text/forms/split.h"
#include "diff/text/limits.h"
#include "diff/text/names.h"
#include "support/text/number.h"

#include <inttypes.h>

enum { TAB_WIDTH = 8, LONGEST_KEY = 120 };

typedef struct tree_level {
    size_t indent;
    rtk_span path; /* of the fields beneath it */
    bool in_row;
} tree_level;

/* One frame is read at a time, so that its `state` row can come first. */
typedef struct tree_state {
    rtk_batch fields; /* of the `state` row; its first cell marks the frame */
    rtk_batch asides;
    rtk_buffer held; /* the line that starts the next frame */
    uint64_t held_number;
    tree_level levels[RTK_TEXT_MAX_DEPTH];
    size_t depth;
    rtk_span row_table; /* of the last row, which a later line with the same id continues */
    rtk_span row_id;
    bool in_frame;
    rtk_span
        title; /* a line of bare words, which is a heading if something is indented beneath it */
    uint64_t title_number;
} tree_state;

/* What a line says. */
typedef struct tree_line {
    rtk_span text;
    uint64_t number;
    size_t indent;
    bool is_item;  /* it starts with a dash */
    bool has_pair; /* `key` is all that stands before the first sign */
    rtk_span key;
    size_t last_word; /* where the key's last word starts */
    rtk_span value;
} tree_line;

static tree_line parse_line(rtk_span text, uint64_t number)
{
    tree_line line = {.number = number};
    for (size_t i = 0; i < text.size && rtk_is_blank(text.data[i]); i++) {
        line.indent += text.data[i] == '\t' ? TAB_WIDTH : 1;
    }
    line.text = rtk_span_trim(text);
    line.is_item = rtk_span_starts(line.text, "- ");
    if (line.is_item) {
        line.text = rtk_span_trim(rtk_span_from(line.text, 1));
        line.indent++;
    }
    rtk_pair pair;
    line.has_pair = rtk_pair_find(line.text, 0, true, &pair) && pair.start <= LONGEST_KEY;
    if (line.has_pair) {
        line.key = rtk_span_part(line.text, 0, pair.start + pair.key.size);
        line.last_word = pair.start;
        line.value = rtk_span_trim(rtk_span_from(line.text, pair.value));
    } else if (rtk_span_ends(line.text, ':')) {
        line.has_pair = true;
        line.key = rtk_span_trim(rtk_span_part(line.text, 0, line.text.size - 1));
        line.value = rtk_span_from(line.text, line.text.size);
    }
    return line;
}

/* "Out of sync frame: 3" in a footer and an indented "time: 3" are values. */
static bool starts_frame(const tree_line *line, const rtk_layout *layout, rtk_marker *marker)
{
    const char *chosen = layout->options->frame_column;
    return line->indent <= (line->is_item ? TAB_WIDTH : 0U) &&
           !(line->has_pair && line->last_word > 0 && rtk_is_letter(line->text.data[0])) &&
           rtk_marker_parse(line->text, chosen, marker) &&
           (chosen != NULL || rtk_name_frame_rank(marker->name) >= layout->marker_rank);
}

static bool recognise_tree(const rtk_head *head, rtk_layout *layout)
{
    size_t pairs = 0;
    size_t lines = 0;
    layout->marker_rank = RTK_FRAME_BY_TIME;
    layout->has_markers = false;
    for (size_t i = 0; i < head->count; i++) {
        const tree_line line = parse_line(head->lines[i], 0);
        rtk_marker marker;
        if (starts_frame(&line, layout, &marker)) {
            layout->has_markers = true;
            layout->marker_rank = rtk_name_frame_rank(marker.name);
        }
        pairs += line.has_pair;
        lines += !rtk_line_is_comment(line.text);
    }
    return pairs > 1 && pairs * 3 > lines;
}

static void push(tree_state *tree, const tree_line *line, rtk_span path, bool in_row)
{
    tree->levels[tree->depth++] = (tree_level){line->indent, path, in_row};
}

static void start_row(rtk_parser *parser, const tree_line *line, rtk_span table, rtk_span id)
{
    tree_state *tree = parser->state;
    const rtk_batch *batch = &parser->batch;
    const bool continues = id.size > 0 && rtk_span_equal(id, tree->row_id) &&
                           rtk_span_equal(table, tree->row_table) && !batch->failed &&
                           batch->records[batch->record_count - 1].kind == RTK_RECORD_CHILD;
    if (!continues) {
        rtk_batch_begin(&parser->batch, RTK_RECORD_CHILD,
                        table.size > 0 ? table : rtk_span_of(RTK_TEXT_ROWS), line->number);
        if (id.size > 0) {
            rtk_batch_add(&parser->batch, rtk_span_of("id"), id, false);
        }
    }
    tree->row_table = table;
    tree->row_id = id;
}

/* Adds a line's pairs, and makes it the parent of what is indented beneath it. */
static void add_pairs(rtk_parser *parser, const tree_line *line, rtk_span path, bool in_row)
{
    tree_state *tree = parser->state;
    rtk_batch *names = &parser->batch;
    rtk_batch *batch = in_row ? &parser->batch : &tree->fields;
    const rtk_span name = rtk_batch_join(names, path, ".", line->key);
    if (line->value.size > 0) {
        const size_t first = batch->cell_count;
        rtk_pairs_add(batch, path, rtk_span_from(line->text, line->last_word), line->number);
        /* The splitter knows only the last word of a key such as "Game ID". */
        const rtk_span word =
            rtk_batch_join(names, path, ".", rtk_span_from(line->key, line->last_word));
        for (size_t i = first; line->last_word > 0 && i < batch->cell_count; i++) {
            const rtk_span given = batch->cells[i].name;
            if (given.size >= word.size &&
                rtk_span_equal(rtk_span_part(given, 0, word.size), word)) {
                batch->cells[i].name =
                    rtk_batch_join(names, name, "", rtk_span_from(given, word.size));
            }
        }
    }
    push(tree, line, name, in_row);
}

/* "12 tank Player one Mobile (-55)": an actor's id, what it is, a component and its hash. Without
 * the id it is an effect, which is a row of its own. */
static void add_bare_row(rtk_parser *parser, const tree_line *line, rtk_span table)
{
    rtk_batch *batch = &parser->batch;
    rtk_span rest = line->text;
    rtk_span id = rtk_span_word(&rest);
    rtk_span hash = rtk_span_of("");
    rtk_span component = rtk_span_of("");
    if (rtk_number_parse(id).kind != RTK_NUMBER_WHOLE) {
        rest = line->text;
        id.size = 0;
    }
    const size_t bracket = rtk_span_last_word(rest);
    if (rtk_span_ends(rest, ')') &&
        rtk_is_number(rtk_span_strip(rtk_span_from(rest, bracket), "()"))) {
        hash = rtk_span_strip(rtk_span_from(rest, bracket), "()");
        rest = rtk_span_trim(rtk_span_part(rest, 0, bracket));
    }
    if (id.size > 0 && hash.size > 0) {
        component = rtk_span_from(rest, rtk_span_last_word(rest));
        rest.size -= component.size;
    }
    const size_t records = batch->record_count;
    start_row(parser, line, table, id);
    if (batch->record_count > records || component.size == 0) {
        rtk_batch_add_cell(batch, (rtk_text_cell){rtk_span_of(RTK_TEXT_WORDS), rtk_span_trim(rest),
                                                  line->number, true});
    }
    if (hash.size > 0) {
        const rtk_span name = rtk_batch_join(batch, component, ".", rtk_span_of("hash"));
        rtk_batch_add_cell(batch, (rtk_text_cell){name, hash, line->number, false});
    }
    push(parser->state, line, component, true);
}

/* "ship 0 position: 1, 2", or "ship 0:" with fields beneath it. */
static bool add_numbered_row(rtk_parser *parser, const tree_line *line)
{
    rtk_span rest = line->has_pair ? line->key : line->text;
    const rtk_span table = rtk_span_word(&rest);
    const rtk_span id = rtk_span_strip(rtk_span_word(&rest), "#");
    rest = rtk_span_trim(rest);
    if (table.size == 0 || rtk_span_skip(table, 0, rtk_is_letter) < table.size ||
        rtk_number_parse(id).kind != RTK_NUMBER_WHOLE || (rest.size > 0 && !line->has_pair)) {
        return false;
    }
    start_row(parser, line, table, id);
    if (rest.size == 0) {
        push(parser->state, line, rest, true);
        return true;
    }
    const size_t skipped = (size_t)(rest.data - line->text.data);
    tree_line field = parse_line(rtk_span_from(line->text, skipped), line->number);
    field.indent = line->indent;
    add_pairs(parser, &field, rtk_span_of(""), true);
    return true;
}

/* "- id: 4", "unitID: 4 (name: tank)", or any other item of a list. */
static bool add_keyed_row(rtk_parser *parser, const tree_line *line, rtk_span heading)
{
    tree_state *tree = parser->state;
    const rtk_key_rank rank = line->last_word == 0 ? rtk_name_key_rank(line->key) : RTK_NOT_A_KEY;
    const bool has_id = rank >= RTK_KEY_BY_NOUN && line->value.size > 0 &&
                        rtk_lower(line->key.data[line->key.size - 1]) == 'd' && line->indent > 0;
    if (!has_id && !line->is_item) {
        return false;
    }
    const size_t first = parser->batch.cell_count;
    start_row(parser, line, heading, rtk_span_of(""));
    add_pairs(parser, line, rtk_span_of(""), true);
    if (has_id && parser->batch.cell_count > first) {
        parser->batch.cells[first].name = rtk_span_of("id");
    }
    if (line->value.size > 0) {
        tree->levels[tree->depth - 1].path = rtk_span_of("");
    }
    return true;
}

/* A line of bare words with nothing beneath it is a title before the first frame. */
static void settle_title(rtk_parser *parser, bool has_children)
{
    tree_state *tree = parser->state;
    if (tree->title.size > 0 && !has_children) {
        const bool before_frames = parser->layout->has_markers && !tree->in_frame;
        rtk_batch_add_line(&parser->batch, before_frames ? RTK_RECORD_ASIDE : RTK_RECORD_UNREAD,
                           tree->title, tree->title_number);
    }
    tree->title.size = 0;
}

static void add_line(rtk_parser *parser, const tree_line *line)
{
    tree_state *tree = parser->state;
    const tree_level parent =
        tree->depth > 0 ? tree->levels[tree->depth - 1] : (tree_level){0, rtk_span_of(""), false};
    if (!parent.in_row && (add_numbered_row(parser, line) ||
                           (line->has_pair && add_keyed_row(parser, line, parent.path)))) {
        return;
    }
    if (line->has_pair) {
        add_pairs(parser, line, parent.path, parent.in_row);
    } else if (parent.in_row) {
        const rtk_span name =
            rtk_batch_join(&parser->batch, parent.path, ".", rtk_span_of(RTK_TEXT_WORDS));
        rtk_batch_add_cell(&parser->batch, (rtk_text_cell){name, line->text, line->number, false});
        push(tree, line, parent.path, true);
    } else if (line->indent > 0) {
        add_bare_row(parser, line, parent.path);
    } else {
        tree->title = line->text;
        tree->title_number = line->number;
        push(tree, line, rtk_span_strip(line->text, ". "), false);
    }
}

static void add_marker(rtk_parser *parser, const tree_line *line, const rtk_marker *marker)
{
    tree_state *tree = parser->state;
    tree->in_frame = true;
    if (line->has_pair && line->last_word == 0) {
        rtk_pairs_add(&tree->fields, rtk_span_of(""), line->text, line->number);
        return;
    }
    rtk_marker_add(&tree->fields, marker, line->number);
}

/* Comments wait in `asides`, because a record of their own would end the open row. */
static void add_comment(rtk_parser *parser, const tree_line *line)
{
    rtk_batch *asides = &((tree_state *)parser->state)->asides;
    rtk_batch_add_line(asides, RTK_RECORD_ASIDE, line->text, line->number);
}

static void flush_comments(rtk_parser *parser)
{
    rtk_batch *asides = &((tree_state *)parser->state)->asides;
    parser->batch.failed |= asides->failed;
    parser->batch.too_large |= asides->too_large;
    for (size_t i = 0; i < asides->cell_count; i++) {
        rtk_batch_add_line(&parser->batch, RTK_RECORD_ASIDE, asides->cells[i].value,
                           asides->cells[i].line);
    }
    rtk_batch_clear(asides);
}

/* Moves the `state` row to the front of the batch. */
static void finish_frame(rtk_parser *parser)
{
    rtk_batch *batch = &parser->batch;
    rtk_batch *fields = &((tree_state *)parser->state)->fields;
    const size_t cells = batch->cell_count;
    const size_t count = fields->cell_count;
    batch->failed |= fields->failed;
    batch->too_large |= fields->too_large;
    if (count == 0) {
        return;
    }
    rtk_batch_begin(batch, RTK_RECORD_ROW, rtk_span_of(RTK_TEXT_STATE), fields->cells[0].line);
    for (size_t i = 0; i < count; i++) {
        rtk_batch_add_cell(batch, fields->cells[i]);
    }
    if (!batch->failed) {
        const rtk_record state = batch->records[batch->record_count - 1];
        memmove(batch->records + 1, batch->records, (batch->record_count - 1) * sizeof state);
        batch->records[0] = state;
        memmove(batch->cells + count, batch->cells, cells * sizeof *batch->cells);
        memcpy(batch->cells, fields->cells, count * sizeof *batch->cells);
    }
}

static rtk_found next_line(rtk_parser *parser, tree_line *line, rtk_error *error)
{
    tree_state *tree = parser->state;
    rtk_span text = rtk_buffer_span(&tree->held);
    uint64_t number = tree->held_number;
    if (text.size == 0) {
        const rtk_found found = rtk_parser_line(parser, &text, error);
        if (found != RTK_FOUND) {
            return found;
        }
        number = parser->lines.number;
    }
    tree->held.size = 0;
    *line = parse_line(rtk_batch_keep(&parser->batch, text), number);
    rtk_marker marker;
    if (parser->batch.record_count + tree->fields.cell_count + tree->title.size > 0 &&
        starts_frame(line, parser->layout, &marker)) {
        rtk_put_bytes(&tree->held, text.data, text.size);
        tree->held_number = number;
        parser->batch.failed |= tree->held.failed;
        return RTK_NONE;
    }
    return RTK_FOUND;
}

static rtk_found read_tree(rtk_parser *parser, rtk_error *error)
{
    tree_state *tree = parser->state;
    tree_line line;
    rtk_found found = RTK_FOUND;
    rtk_batch_clear(&tree->fields);
    rtk_batch_begin(&tree->fields, RTK_RECORD_ROW, rtk_span_of(""), 0);
    tree->depth = 0;
    tree->row_id.size = 0;
    while ((found = next_line(parser, &line, error)) == RTK_FOUND && !parser->batch.failed) {
        rtk_marker marker;
        if (starts_frame(&line, parser->layout, &marker)) {
            add_marker(parser, &line, &marker);
            continue;
        }
        if (rtk_line_is_comment(line.text) || rtk_span_is(line.text, "---")) {
            add_comment(parser, &line);
            continue;
        }
        settle_title(parser, line.indent > 0);
        while (tree->depth > 0 && tree->levels[tree->depth - 1].indent >= line.indent) {
            tree->depth--;
        }
        if (tree->depth == RTK_TEXT_MAX_DEPTH) {
            rtk_error_set(error, RETICK_ERROR_LIMIT, "line %" PRIu64 " is nested more than %d deep",
                          line.number, RTK_TEXT_MAX_DEPTH);
            return RTK_FAILED;
        }
        add_line(parser, &line);
    }
    settle_title(parser, false);
    flush_comments(parser);
    finish_frame(parser);
    return found == RTK_NONE && tree->held.size > 0 ? RTK_FOUND : found;
}

static void free_tree(void *state)
{
    tree_state *tree = state;
    rtk_batch_free(&tree->fields);
    rtk_batch_free(&tree->asides);
    rtk_buffer_free(&tree->held);
}

const rtk_form rtk_form_tree = {"tree", sizeof(tree_state), recognise_tree, read_tree, free_tree};
