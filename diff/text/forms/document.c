/* Builds the tree, and decides which of its items are frames: those of a list named like `frames`,
 * those of the root list, those with a member named like `frame` or `time`, and those whose key is
 * a frame's number. No rule depends on the order of keys. */
#include "diff/text/forms/document.h"

#include "diff/text/frame_id.h"

enum { DEEPEST_FRAME_LIST = 3, PROBED_BYTES = 8 << 20 };

static rtk_span key_of(const rtk_document *document, uint32_t node)
{
    const rtk_document_node *found = &document->nodes[node];
    return found->key_size > 0 ? (rtk_span){document->text.data + found->at, found->key_size}
                               : rtk_span_of("");
}

static bool is_frame_word(rtk_span name)
{
    return rtk_name_frame_rank(name) == RTK_FRAME_BY_NAME;
}

/* The number in "12", "0.5" or "frame_12"; otherwise empty. */
static rtk_span number_in(rtk_span key)
{
    const size_t start = rtk_span_skip(key, 0, rtk_is_letter);
    const rtk_span number = rtk_span_trim(rtk_span_from(key, start));
    const bool fits = start == 0 || is_frame_word(rtk_span_part(key, 0, start));
    return fits && rtk_frame_id_parse(number).known ? number : rtk_span_of("");
}

/* A key is a time if it has a point. A whole number may be an id, unless it lies in the root or
 * among frames. */
static bool has_frame_key(const rtk_document *document, rtk_item *item, bool among_frames)
{
    const rtk_span key = key_of(document, item->node);
    const rtk_span number = number_in(key);
    const bool is_time = rtk_span_find(number, 0, '.') < number.size;
    const bool is_container = document->nodes[item->node].kind >= RTK_NODE_LIST;
    if (number.size == 0 ||
        !(among_frames || number.size < key.size || (is_time && is_container))) {
        return false;
    }
    item->frame = (rtk_text_cell){.name = rtk_span_of(among_frames || !is_time ? "frame" : "time"),
                                  .value = rtk_batch_keep(document->batch, number),
                                  .line = document->nodes[item->node].line};
    for (size_t i = 1; i < document->depth && !among_frames; i++) {
        item->id = rtk_batch_join(document->batch, item->id, "/",
                                  key_of(document, document->levels[i].node));
    }
    return true;
}

/* `own` is the item's level, if it is a container. */
static bool is_frame(const rtk_document *document, rtk_item *item, const rtk_level *own)
{
    const rtk_level *parent = &document->levels[document->depth - 1];
    const rtk_span list = key_of(document, parent->node);
    const bool is_frame_list = rtk_name_is_frame_list(list);
    const bool among_frames = document->depth == 1 || is_frame_list;
    const bool names_frame = own != NULL && own->names_frame;
    item->table = rtk_span_of(RTK_TEXT_ROWS);
    if (rtk_document_within(document) == RTK_NODE_ELEMENT) {
        item->table = rtk_batch_keep(document->batch, key_of(document, item->node));
        item->traits = is_frame_word(item->table) ? RTK_IS_FRAME : 0;
        return own != NULL && !parent->names_frame && (names_frame || item->traits != 0);
    }
    if (rtk_document_within(document) == RTK_NODE_OBJECT) {
        return (own == NULL || !own->gave_frames) && has_frame_key(document, item, among_frames);
    }
    item->traits = is_frame_list ? RTK_IS_FRAME : 0;
    item->table = among_frames ? item->table : rtk_batch_keep(document->batch, list);
    return names_frame || (among_frames && (own != NULL || parent->gave_frames));
}

static void give_if_whole(rtk_document *document, uint32_t node, const rtk_level *own)
{
    rtk_item item = {.node = node, .kind = RTK_RECORD_ROW, .table = rtk_span_of(RTK_TEXT_ROWS)};
    if (document->depth > 0) {
        rtk_level *parent = &document->levels[document->depth - 1];
        if (!is_frame(document, &item, own)) {
            return;
        }
        parent->gave_frames = true;
        document->gave_frames = true;
    } else if (document->gave_frames) {
        item.kind = RTK_RECORD_FOOTER;
        item.table = rtk_span_of(RTK_TEXT_FOOTER);
    }
    rtk_document_flatten(document, &item);
    document->text.size = document->nodes[node].at;
    document->node_count = node;
}

static inline void finish(rtk_document *document, uint32_t node, const rtk_level *own)
{
    if (document->depth == 0 || document->levels[document->depth - 1].may_hold_frames) {
        give_if_whole(document, node, own);
    }
}

static bool add_node(rtk_document *document, rtk_node_kind kind, rtk_span text, uint64_t line)
{
    rtk_batch *batch = document->batch;
    const size_t count = document->node_count;
    const size_t at = document->text.size - document->key_size;
    rtk_put_bytes(&document->text, text.data, text.size);
    batch->too_large |=
        count >= RTK_TEXT_MAX_RECORD_VALUES || document->text.size > RTK_TEXT_MAX_RECORD_BYTES;
    batch->failed |= batch->too_large || document->text.failed ||
                     (count == document->node_capacity &&
                      !rtk_reserve(NULL, &document->nodes, &document->node_capacity, count + 1,
                                   sizeof *document->nodes));
    if (batch->failed) {
        return false;
    }
    document->nodes[document->node_count++] = (rtk_document_node){
        kind, (uint32_t)count + 1, (uint32_t)at, (uint32_t)document->key_size, (uint32_t)text.size,
        line};
    document->key_size = 0;
    return true;
}

void rtk_document_key(rtk_document *document, rtk_span key)
{
    key = key.size > 0 ? key : rtk_span_of("\"\"");
    rtk_put_bytes(&document->text, key.data, key.size);
    document->key_size = key.size;
}

void rtk_document_scalar(rtk_document *document, rtk_node_kind kind, rtk_span text, uint64_t line)
{
    const uint32_t node = (uint32_t)document->node_count;
    const size_t depth = document->depth;
    if (!add_node(document, kind, text, line)) {
        return;
    }
    if (depth > 1 && document->levels[depth - 2].may_hold_frames &&
        !document->levels[depth - 1].names_frame) {
        document->levels[depth - 1].names_frame =
            rtk_frame_id_parse(text).known &&
            rtk_name_frame_rank(key_of(document, node)) >= RTK_FRAME_BY_TIME;
    }
    finish(document, node, NULL);
}

/* Frames do not lie within a list's item, within another frame, or deep down. */
static bool may_hold_frames(const rtk_document *document, uint32_t node)
{
    if (document->depth == 0) {
        return document->layout != NULL && !document->layout->root_is_record;
    }
    const rtk_level *parent = &document->levels[document->depth - 1];
    if (!parent->may_hold_frames || parent->names_frame || document->depth > DEEPEST_FRAME_LIST ||
        rtk_document_within(document) == RTK_NODE_LIST) {
        return false;
    }
    const rtk_span list = key_of(document, parent->node);
    if (rtk_document_within(document) == RTK_NODE_ELEMENT) {
        return !is_frame_word(key_of(document, node));
    }
    return number_in(list).size == 0 && !rtk_name_is_frame_list(list);
}

void rtk_document_open(rtk_document *document, rtk_node_kind kind, uint64_t line)
{
    const uint32_t node = (uint32_t)document->node_count;
    document->batch->too_deep |= document->depth == RTK_TEXT_MAX_DEPTH;
    document->batch->failed |= document->batch->too_deep;
    if (add_node(document, kind, rtk_span_of(""), line)) {
        const rtk_level level = {.node = node, .may_hold_frames = may_hold_frames(document, node)};
        document->levels[document->depth++] = level;
    }
}

void rtk_document_close(rtk_document *document)
{
    if (!document->batch->failed) {
        const rtk_level level = document->levels[--document->depth];
        document->nodes[level.node].end = (uint32_t)document->node_count;
        finish(document, level.node, &level);
    }
}

void rtk_document_clear(rtk_document *document)
{
    document->node_count = 0;
    document->text.size = 0;
    document->key_size = 0;
    document->depth = 0;
}

void rtk_document_free(rtk_document *document)
{
    rtk_release(NULL, document->nodes);
    rtk_buffer_free(&document->text);
}

static bool names_frame(const rtk_record *record, const char *chosen)
{
    for (size_t i = 0; i < record->cell_count; i++) {
        const rtk_text_cell *cell = &record->cells[i];
        const bool is_named = chosen != NULL ? rtk_span_alike(cell->name, rtk_span_of(chosen))
                                             : rtk_name_frame_rank(cell->name) >= RTK_FRAME_NESTED;
        if (rtk_span_is(cell->name, RTK_TEXT_MANIFEST) ||
            (is_named && rtk_frame_id_parse(cell->value).is_integer)) {
            return true;
        }
    }
    return false;
}

bool rtk_document_probe(rtk_head *head, rtk_layout *layout)
{
    rtk_parser parser;
    rtk_error error;
    size_t roots = 0;
    bool is_record = false;
    layout->root_is_record = true;
    rtk_found found = rtk_parser_open(&parser, layout, head->file, &error) ? RTK_FOUND : RTK_FAILED;
    while (found == RTK_FOUND && roots < 2 &&
           rtk_lines_place(&parser.lines).offset < PROBED_BYTES) {
        found = rtk_parser_read(&parser, &error);
        for (size_t i = 0; found == RTK_FOUND && i < parser.batch.record_count; i++) {
            const rtk_record *record = &parser.batch.records[i];
            roots += record->kind == RTK_RECORD_ROW;
            is_record |= record->kind == RTK_RECORD_ROW &&
                         names_frame(record, layout->options->frame_column);
        }
    }
    const bool fits = !parser.has_bad_syntax;
    head->out_of_memory |= found == RTK_FAILED && error.code == RETICK_ERROR_MEMORY;
    layout->root_is_record = roots > 1 || is_record;
    rtk_parser_close(&parser);
    return fits;
}
