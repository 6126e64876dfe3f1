/* Blocks under "ITEM:" lines, as LAMMPS writes them. The items before a frame's table make one row
 * of `state`; an item that names columns makes a table. */
#include "diff/text/forms/form.h"

#include "diff/text/names.h"

#define ITEM "ITEM:"

typedef struct blocks_state {
    rtk_batch item;    /* the cells' names are the columns of a table, if the item is one */
    rtk_span name;     /* of the item, in lower case */
    size_t values;     /* read under it so far */
    rtk_batch waiting; /* small items, which may come before the TIMESTEP that they belong to */
} blocks_state;

static bool is_item(rtk_span line)
{
    line = rtk_span_trim(line);
    return line.size > strlen(ITEM) &&
           rtk_span_alike(rtk_span_part(line, 0, strlen(ITEM)), rtk_span_of(ITEM));
}

static bool recognise_blocks(const rtk_head *head, rtk_layout *layout)
{
    size_t items = 0;
    (void)layout;
    for (size_t i = 0; i < head->count; i++) {
        items += is_item(head->lines[i]) && rtk_span_starts(head->lines[i], ITEM);
    }
    return items >= 2;
}

static void flush_waiting(rtk_parser *parser)
{
    rtk_batch *waiting = &((blocks_state *)parser->state)->waiting;
    rtk_batch *batch = &parser->batch;
    batch->failed |= waiting->failed;
    batch->too_large |= waiting->too_large;
    if (waiting->cell_count > 0) {
        rtk_batch_begin(batch, RTK_RECORD_ROW, rtk_span_of(RTK_TEXT_STATE), waiting->cells[0].line);
    }
    for (size_t i = 0; i < waiting->cell_count; i++) {
        rtk_text_cell cell = waiting->cells[i];
        cell.name = rtk_batch_keep(batch, cell.name);
        cell.value = rtk_batch_keep(batch, cell.value);
        rtk_batch_add_cell(batch, cell);
    }
    rtk_batch_clear(waiting);
}

static void add_waiting(rtk_parser *parser, rtk_span name, rtk_span value)
{
    rtk_batch *waiting = &((blocks_state *)parser->state)->waiting;
    if (waiting->record_count == 0) {
        rtk_batch_begin(waiting, RTK_RECORD_ROW, rtk_span_of(""), 0);
    }
    rtk_batch_add_cell(waiting, (rtk_text_cell){rtk_batch_keep(waiting, name),
                                                rtk_batch_keep(waiting, value),
                                                parser->lines.number, false});
}

static bool is_capital(uint8_t byte)
{
    return rtk_lower(byte) != byte;
}

/* "BOX BOUNDS pp pp ff" gives the name box_bounds, and leaves the rest. */
static rtk_span take_name(rtk_batch *item, rtk_span *rest)
{
    rtk_span name = rtk_span_word(rest);
    for (rtk_span after = *rest;;) {
        const rtk_span word = rtk_span_word(&after);
        const bool is_table = rtk_span_alike(name, rtk_span_of("atoms"));
        if (is_table || word.size == 0 || rtk_span_skip(word, 0, is_capital) < word.size) {
            break;
        }
        name.size = (size_t)(word.data + word.size - name.data);
        *rest = after;
    }
    uint8_t *room = rtk_batch_room(item, name.size);
    for (size_t i = 0; room != NULL && i < name.size; i++) {
        room[i] = rtk_is_blank(name.data[i]) ? '_' : rtk_lower(name.data[i]);
    }
    return room != NULL ? (rtk_span){room, name.size} : rtk_span_of("");
}

static void start_item(rtk_parser *parser, rtk_span rest)
{
    blocks_state *blocks = parser->state;
    rtk_batch *item = &blocks->item;
    rtk_batch_clear(item);
    rtk_batch_begin(item, RTK_RECORD_ROW, rtk_span_of(""), 0);
    rest = rtk_batch_keep(item, rest);
    blocks->name = take_name(item, &rest);
    blocks->values = 0;
    rest = rtk_span_trim(rest);
    if (rest.size > 0 && rtk_span_starts(blocks->name, "box")) {
        add_waiting(parser, blocks->name, rest);
    } else if (rest.size > 0) {
        flush_waiting(parser);
        for (rtk_span word = rtk_span_word(&rest); word.size > 0; word = rtk_span_word(&rest)) {
            rtk_batch_add(item, word, word, false);
        }
    } else if (rtk_name_frame_rank(blocks->name) == RTK_FRAME_BY_NAME) {
        for (size_t i = 0; i < blocks->waiting.cell_count; i++) {
            if (rtk_span_equal(blocks->waiting.cells[i].name, blocks->name)) {
                flush_waiting(parser);
            }
        }
    }
    parser->batch.failed |= item->failed;
}

static void add_row(rtk_parser *parser, rtk_span line)
{
    const blocks_state *blocks = parser->state;
    rtk_span rest = line;
    rtk_batch_begin(&parser->batch, RTK_RECORD_CHILD, blocks->name, parser->lines.number);
    bool whole = true;
    for (size_t i = 0; i < blocks->item.cell_count && whole; i++) {
        const rtk_span word = rtk_span_word(&rest);
        rtk_batch_add(&parser->batch, blocks->item.cells[i].name, word, false);
        whole = word.size > 0;
    }
    if (!whole || rtk_span_word(&rest).size > 0) {
        rtk_batch_clear(&parser->batch);
        rtk_batch_add_line(&parser->batch, RTK_RECORD_UNREAD, line, parser->lines.number);
    }
}

static void add_values(rtk_parser *parser, rtk_span line)
{
    blocks_state *blocks = parser->state;
    for (rtk_span word = rtk_span_word(&line); word.size > 0; word = rtk_span_word(&line)) {
        const bool alone = blocks->values == 0 && rtk_span_trim(line).size == 0;
        add_waiting(parser,
                    alone ? blocks->name
                          : rtk_batch_indexed(&parser->batch, blocks->name, blocks->values),
                    word);
        blocks->values++;
    }
}

static rtk_found read_blocks(rtk_parser *parser, rtk_error *error)
{
    const blocks_state *blocks = parser->state;
    rtk_span line;
    const rtk_found found = rtk_parser_line(parser, &line, error);
    if (found != RTK_FOUND) {
        flush_waiting(parser);
    } else if (is_item(line)) {
        start_item(parser, rtk_span_from(rtk_span_trim(line), strlen(ITEM)));
    } else if (rtk_line_is_comment(line) || blocks->item.record_count == 0) {
        rtk_batch_add_line(&parser->batch, RTK_RECORD_ASIDE, line, parser->lines.number);
    } else if (blocks->item.cell_count > 0) {
        add_row(parser, line);
    } else {
        add_values(parser, line);
    }
    return found;
}

static void free_blocks(void *state)
{
    blocks_state *blocks = state;
    rtk_batch_free(&blocks->item);
    rtk_batch_free(&blocks->waiting);
}

const rtk_form rtk_form_blocks = {"blocks", sizeof(blocks_state), recognise_blocks, read_blocks,
                                  free_blocks};
