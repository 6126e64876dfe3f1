/* Blocks of rows, each under a few lines that describe the frame: LAMMPS's "ITEM:" lines, or a
 * count of the rows and a title, as in XYZ and GRO files. Those lines make one row of `state`. It
 * waits until the block's rows begin, since the frame's number need not come first. */
#include "diff/text/forms/tokens.h"

#include "support/text/number.h"

#define ITEM "ITEM:"

enum { MOST_TITLES = 2, FEWEST_COLUMNS = 3 };

typedef struct blocks_state {
    rtk_batch waiting; /* one record */
    rtk_batch item;    /* its cells' names are the columns, if the item is a table */
    rtk_span name;     /* of the item, in lower case */
    size_t values;     /* read under it so far */
    uint64_t start;    /* the line of a counted block's first row, and the one after its last */
    uint64_t end;
    rtk_tokenizer tokenizer;
} blocks_state;

static bool is_item(rtk_span line)
{
    return rtk_span_starts(rtk_span_trim(line), ITEM);
}

/* Zero unless the line holds only a count. */
static uint64_t count_on(rtk_span line)
{
    const rtk_number number = rtk_number_parse(rtk_span_trim(line));
    return number.kind == RTK_NUMBER_WHOLE && !number.negative && number.magnitude <= UINT32_MAX
               ? number.magnitude
               : 0;
}

static size_t count_words(rtk_span line)
{
    size_t count = 0;
    while (rtk_span_word(&line).size > 0) {
        count++;
    }
    return count;
}

/* Whether the count on line `first` is followed by that many rows, and then by the next count. */
static bool fits_counts(const rtk_head *head, size_t first, const rtk_layout *layout)
{
    const uint64_t start = head->numbers[first] + layout->title_lines + 1;
    const uint64_t end = start + count_on(head->lines[first]);
    size_t rows = 0;
    size_t i = first + 1;
    for (; i < head->count && head->numbers[i] < end; i++) {
        if (head->numbers[i] >= start && count_words(head->lines[i]) < FEWEST_COLUMNS) {
            return false;
        }
        rows += head->numbers[i] >= start;
    }
    const size_t next = i + layout->trailer_lines + first;
    if (next < head->count) {
        return rows == end - start && count_on(head->lines[next]) > 0;
    }
    /* A block too long to see the end of is taken for XYZ, or for GRO if a title comes first. */
    if (head->count == RTK_HEAD_LINES) {
        return layout->title_lines == (first == 0) && layout->trailer_lines == first;
    }
    return rows == end - start && i + layout->trailer_lines == head->count;
}

static bool recognise_blocks(rtk_head *head, rtk_layout *layout)
{
    size_t items = 0;
    for (size_t i = 0; i < head->count; i++) {
        items += is_item(head->lines[i]);
    }
    const size_t first = head->count > 1 && count_on(head->lines[0]) == 0;
    layout->description = "blocks";
    layout->is_counted = items < 2 && count_on(head->lines[first]) > 0;
    for (size_t i = 0; layout->is_counted && i < MOST_TITLES * MOST_TITLES; i++) {
        layout->title_lines = i % MOST_TITLES;
        layout->trailer_lines = i / MOST_TITLES;
        if (fits_counts(head, first, layout)) {
            return true;
        }
    }
    layout->is_counted = false;
    return items >= 2;
}

static void add_waiting(rtk_parser *parser, rtk_span name, rtk_span value)
{
    rtk_batch *waiting = &((blocks_state *)parser->state)->waiting;
    if (waiting->record_count == 0) {
        rtk_batch_begin(waiting, RTK_RECORD_ROW, rtk_span_of(RTK_TEXT_STATE), parser->lines.number);
    }
    rtk_batch_add_cell(waiting, (rtk_text_cell){.name = rtk_batch_keep(waiting, name),
                                                .value = rtk_batch_keep(waiting, value),
                                                .line = parser->lines.number});
}

static void flush_waiting(rtk_parser *parser)
{
    rtk_batch *waiting = &((blocks_state *)parser->state)->waiting;
    parser->batch.failed |= waiting->failed;
    parser->batch.too_large |= waiting->too_large;
    if (waiting->record_count > 0 && !waiting->failed) {
        waiting->records[0].cells = waiting->cells;
        waiting->records[0].traits = RTK_IS_FRAME;
        rtk_batch_add_copy(&parser->batch, &waiting->records[0]);
    }
    rtk_batch_clear(waiting);
}

/* Words past the columns that the item names are numbered. */
static void add_row(rtk_parser *parser, rtk_span table, rtk_span line)
{
    const rtk_batch *item = &((blocks_state *)parser->state)->item;
    rtk_batch *batch = &parser->batch;
    size_t count = 0;
    rtk_batch_begin(batch, RTK_RECORD_CHILD, table, parser->lines.number);
    for (rtk_span word = rtk_span_word(&line); word.size > 0;
         word = rtk_span_word(&line), count++) {
        rtk_batch_add(batch,
                      count < item->cell_count
                          ? item->cells[count].name
                          : rtk_batch_join(batch, rtk_span_of("column"), "",
                                           rtk_batch_integer(batch, count + 1)),
                      word);
    }
    if (!batch->failed) {
        rtk_batch_last(batch)->traits = RTK_HAS_COLUMNS;
    }
}

static bool is_capital(uint8_t byte)
{
    return rtk_lower(byte) != byte;
}

/* "BOX BOUNDS pp pp ff" gives the name box_bounds, and leaves the rest. */
static rtk_span take_name(rtk_batch *item, rtk_span *rest)
{
    rtk_span name = rtk_span_word(rest);
    for (rtk_span after = *rest; !rtk_span_is(name, "ATOMS"); *rest = after) {
        const rtk_span word = rtk_span_word(&after);
        if (word.size == 0 || rtk_span_skip(word, 0, is_capital) < word.size) {
            break;
        }
        name.size = (size_t)(word.data + word.size - name.data);
    }
    uint8_t *room = rtk_batch_room(item, name.size);
    for (size_t i = 0; room != NULL && i < name.size; i++) {
        room[i] = rtk_is_blank(name.data[i]) ? '_' : rtk_lower(name.data[i]);
    }
    return room != NULL ? (rtk_span){room, name.size} : rtk_span_of("");
}

static void start_item(rtk_parser *parser, rtk_span line)
{
    blocks_state *blocks = parser->state;
    rtk_batch *item = &blocks->item;
    rtk_batch_clear(item);
    rtk_batch_begin(item, RTK_RECORD_ROW, rtk_span_of(""), 0);
    rtk_span rest = rtk_batch_keep(item, rtk_span_from(rtk_span_trim(line), strlen(ITEM)));
    blocks->name = take_name(item, &rest);
    blocks->values = 0;
    rest = rtk_span_trim(rest);
    if (rest.size > 0 && rtk_span_starts(blocks->name, "box")) {
        add_waiting(parser, blocks->name, rest);
    } else if (rest.size > 0) {
        flush_waiting(parser);
        for (rtk_span word = rtk_span_word(&rest); word.size > 0; word = rtk_span_word(&rest)) {
            rtk_batch_add(item, word, word);
        }
    } else if (rtk_record_find(&(rtk_record){.cells = blocks->waiting.cells,
                                             .cell_count = blocks->waiting.cell_count},
                               blocks->name) != NULL) {
        flush_waiting(parser);
    }
    parser->batch.failed |= item->failed;
}

static void read_item_line(rtk_parser *parser, rtk_span line)
{
    blocks_state *blocks = parser->state;
    if (is_item(line)) {
        start_item(parser, line);
    } else if (rtk_line_is_comment(line) || blocks->item.record_count == 0) {
        rtk_parser_set_aside(
            parser, blocks->item.record_count == 0 ? RTK_RECORD_TITLE : RTK_RECORD_COMMENT, line);
    } else if (blocks->item.cell_count > 0) {
        add_row(parser, blocks->name, line);
    } else {
        const bool is_alone = blocks->values == 0 && count_words(line) == 1;
        for (rtk_span word = rtk_span_word(&line); word.size > 0; word = rtk_span_word(&line)) {
            add_waiting(parser,
                        is_alone ? blocks->name
                                 : rtk_batch_indexed(&parser->batch, blocks->name, blocks->values),
                        word);
            blocks->values++;
        }
    }
}

static void add_title(rtk_parser *parser, rtk_span line)
{
    rtk_batch *batch = &parser->batch;
    const size_t first = batch->cell_count;
    rtk_tokenize_row(&((blocks_state *)parser->state)->tokenizer, parser, line, RTK_RECORD_ROW);
    if (batch->failed) {
        return;
    }
    for (size_t i = first; i < batch->cell_count; i++) {
        add_waiting(parser, batch->cells[i].name, batch->cells[i].value);
    }
    batch->record_count--;
    batch->cell_count = first;
}

static void read_counted_line(rtk_parser *parser, rtk_span line)
{
    blocks_state *blocks = parser->state;
    const rtk_layout *layout = parser->layout;
    const uint64_t number = parser->lines.number;
    if (number >= blocks->start && number < blocks->end) {
        flush_waiting(parser);
        add_row(parser, rtk_span_of(RTK_TEXT_ROWS), line);
    } else if (number >= blocks->end && number < blocks->end + layout->trailer_lines) {
        rtk_tokenize_row(&blocks->tokenizer, parser, line, RTK_RECORD_CHILD);
    } else if (number >= blocks->end && count_on(line) > 0) {
        blocks->start = number + layout->title_lines + 1;
        blocks->end = blocks->start + count_on(line);
        add_waiting(parser, rtk_span_of("count"), rtk_span_trim(line));
    } else {
        add_title(parser, line);
    }
}

static rtk_found read_blocks(rtk_parser *parser, rtk_error *error)
{
    rtk_span line;
    const rtk_found found = rtk_parser_line(parser, &line, error);
    if (found == RTK_FOUND) {
        (parser->layout->is_counted ? read_counted_line : read_item_line)(parser, line);
    } else {
        flush_waiting(parser);
    }
    return found;
}

static void free_blocks(void *state)
{
    blocks_state *blocks = state;
    rtk_batch_free(&blocks->item);
    rtk_batch_free(&blocks->waiting);
    rtk_tokenizer_free(&blocks->tokenizer);
}

const rtk_form rtk_form_blocks = {"blocks",         sizeof(blocks_state), false,
                                  recognise_blocks, read_blocks,          free_blocks};
