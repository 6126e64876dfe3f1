/* Turns a document's item into records: first its own, then one for each row beneath it. */
#include "diff/text/forms/document.h"

typedef struct flattener {
    rtk_batch *batch;
    const rtk_document_node *nodes;
    const uint8_t *text; /* the item's, which lasts as long as the batch */
    uint32_t start;      /* of that in the document's */
    bool is_strict;
    bool makes_tables;
    rtk_text_record_kind kind; /* of rows beneath the item */
} flattener;

/* The row that a node lies in. */
typedef struct owner {
    rtk_span table; /* empty at the top */
    rtk_span id;
} owner;

static rtk_span key_of(const flattener *flat, uint32_t node)
{
    return (rtk_span){flat->text + (flat->nodes[node].at - flat->start),
                      flat->nodes[node].key_size};
}

static rtk_span text_of(const flattener *flat, uint32_t node)
{
    return (rtk_span){key_of(flat, node).data + flat->nodes[node].key_size,
                      flat->nodes[node].text_size};
}

static bool is_container(const flattener *flat, uint32_t node)
{
    return flat->nodes[node].kind >= RTK_NODE_LIST;
}

/* The value of the member that is most like an id, or nothing. */
static rtk_span id_of(const flattener *flat, uint32_t node, rtk_key_rank least)
{
    rtk_text_cell best = {.value = rtk_span_of("")};
    rtk_key_rank best_rank = least;
    for (uint32_t child = node + 1; child < flat->nodes[node].end; child = flat->nodes[child].end) {
        const rtk_span key = key_of(flat, child);
        const rtk_key_rank rank =
            is_container(flat, child) ? RTK_NOT_A_KEY : rtk_name_key_rank(key);
        /* Of equals, the choice must not depend on the order of keys. */
        if (rank > best_rank || (rank == best_rank && rtk_name_hash(key) >= best.name_hash)) {
            best = (rtk_text_cell){.value = text_of(flat, child), .name_hash = rtk_name_hash(key)};
            best_rank = rank;
        }
    }
    return best.value;
}

/* A list with an object in it, or an object that maps ids to containers. */
static bool is_table(const flattener *flat, uint32_t node)
{
    const rtk_document_node *nodes = flat->nodes;
    bool has_row = false;
    for (uint32_t child = node + 1; flat->makes_tables && child < nodes[node].end;
         child = nodes[child].end) {
        const rtk_span key = key_of(flat, child);
        if (rtk_span_skip(key, 0, rtk_is_digit) < key.size) {
            return false;
        }
        has_row |= key.size > 0 ? is_container(flat, child) : nodes[child].kind == RTK_NODE_OBJECT;
    }
    return has_row;
}

/* An element is a row if it has an id, or if the one before or after it has the same tag. */
static bool is_repeated_element(const flattener *flat, uint32_t parent, uint32_t before,
                                uint32_t node)
{
    const uint32_t after = flat->nodes[node].end;
    return flat->nodes[node].kind == RTK_NODE_ELEMENT &&
           ((before != parent && rtk_span_equal(key_of(flat, before), key_of(flat, node))) ||
            (after < flat->nodes[parent].end &&
             rtk_span_equal(key_of(flat, after), key_of(flat, node))) ||
            id_of(flat, node, RTK_KEY_BY_LABEL).size > 0);
}

static rtk_span path_to(const flattener *flat, rtk_span path, uint32_t child, size_t index)
{
    const rtk_span key = key_of(flat, child);
    if (key.size == 0) {
        return rtk_batch_indexed(flat->batch, path.size > 0 ? path : rtk_span_of(RTK_TEXT_VALUE),
                                 index);
    }
    return path.size > 0 ? rtk_batch_join(flat->batch, path, ".", key) : key;
}

static void add_fields(const flattener *flat, uint32_t node, rtk_span path)
{
    const rtk_document_node *nodes = flat->nodes;
    if (nodes[node].end == node + 1) {
        rtk_text_cell cell = {.name = path.size > 0 ? path : rtk_span_of(RTK_TEXT_VALUE),
                              .value = text_of(flat, node),
                              .line = nodes[node].line,
                              .is_string = flat->is_strict && nodes[node].kind == RTK_NODE_STRING};
        if (is_container(flat, node)) {
            cell.value = rtk_span_of(nodes[node].kind == RTK_NODE_LIST ? "[]" : "{}");
        }
        if (flat->is_strict || !is_container(flat, node)) {
            rtk_batch_add_cell(flat->batch, cell);
        }
    } else if (!is_table(flat, node)) {
        size_t index = 0;
        for (uint32_t before = node, child = node + 1; child < nodes[node].end;
             before = child, child = nodes[child].end, index++) {
            if (!is_repeated_element(flat, node, before, child)) {
                add_fields(flat, child, path_to(flat, path, child, index));
            }
        }
    }
}

static void add_tables(const flattener *flat, uint32_t node, rtk_span path, owner within);

static bool may_have_rows(const flattener *flat, uint32_t node)
{
    for (uint32_t inner = node; inner < flat->nodes[node].end; inner++) {
        if (is_container(flat, inner) &&
            ((inner > node && flat->nodes[inner].kind == RTK_NODE_ELEMENT) ||
             is_table(flat, inner))) {
            return true;
        }
    }
    return false;
}

static void add_row(const flattener *flat, uint32_t node, owner row, size_t index)
{
    rtk_batch *batch = flat->batch;
    rtk_span id = flat->nodes[node].kind == RTK_NODE_ELEMENT ? rtk_span_of("") : key_of(flat, node);
    rtk_batch_begin(batch, flat->kind, row.table, flat->nodes[node].line);
    if (row.id.size > 0) {
        rtk_batch_add(batch, rtk_span_of(RTK_TEXT_PARENT), row.id);
    }
    if (id.size > 0) {
        rtk_batch_add(batch, rtk_span_of("id"), id);
    }
    add_fields(flat, node, rtk_span_of(""));
    if (may_have_rows(flat, node)) {
        id = id.size > 0 ? id : id_of(flat, node, RTK_KEY_BY_LABEL);
        row.id =
            rtk_batch_join(batch, row.id, "/", id.size > 0 ? id : rtk_batch_integer(batch, index));
        add_tables(flat, node, rtk_span_of(""), row);
    }
}

static void add_tables(const flattener *flat, uint32_t node, rtk_span path, owner within)
{
    const rtk_document_node *nodes = flat->nodes;
    const bool all_rows = is_table(flat, node);
    owner row = within;
    if (all_rows) {
        row.table = rtk_batch_join(flat->batch, within.table, ".",
                                   path.size > 0 ? path : rtk_span_of("items"));
    }
    size_t index = 0;
    for (uint32_t before = node, child = node + 1; child < nodes[node].end && !flat->batch->failed;
         before = child, child = nodes[child].end, index++) {
        if (all_rows) {
            add_row(flat, child, row, index);
        } else if (is_repeated_element(flat, node, before, child)) {
            row.table =
                rtk_batch_join(flat->batch, within.table, ".", path_to(flat, path, child, index));
            add_row(flat, child, row, index);
        } else if (is_container(flat, child)) {
            add_tables(flat, child, path_to(flat, path, child, index), within);
        }
    }
}

/* What lies beside the frames: each member is set-up or footer, by its name. */
static void add_rest(flattener *flat, uint32_t root, rtk_text_record_kind kind, const char *table)
{
    const rtk_document_node *nodes = flat->nodes;
    flat->kind = kind;
    rtk_batch_begin(flat->batch, kind, rtk_span_of(table), nodes[root].line);
    if (kind == RTK_RECORD_FOOTER && nodes[root].key_size > 0) {
        rtk_batch_add(flat->batch, rtk_span_of("element"), key_of(flat, root));
    }
    for (int pass = 0; pass < 2; pass++) {
        size_t index = 0;
        for (uint32_t child = root + 1; child < nodes[root].end;
             child = nodes[child].end, index++) {
            if (rtk_name_is_setup(key_of(flat, child)) != (kind == RTK_RECORD_SETUP)) {
                continue;
            }
            const rtk_span path = path_to(flat, rtk_span_of(""), child, index);
            if (pass == 0) {
                add_fields(flat, child, path);
            } else {
                add_tables(flat, child, path, (owner){rtk_span_of(table), rtk_span_of("")});
            }
        }
    }
}

/* In <frame n="3"> or among `frames`, a member that counts is the frame, unless another is. */
static void name_ordinal(rtk_batch *batch, size_t first)
{
    rtk_text_cell *ordinal = NULL;
    for (size_t i = first; i < batch->cell_count; i++) {
        rtk_text_cell *cell = &batch->cells[i];
        if (rtk_name_frame_rank(cell->name) == RTK_FRAME_BY_NAME) {
            return;
        }
        ordinal = rtk_name_is_ordinal(cell->name) || rtk_span_is(cell->name, "id") ? cell : ordinal;
    }
    if (ordinal != NULL) {
        ordinal->name = rtk_batch_join(batch, rtk_span_of("frame"), " ", ordinal->name);
    }
}

static void add_item(const flattener *flat, const rtk_item *item, bool is_root)
{
    rtk_batch *batch = flat->batch;
    const size_t first = batch->cell_count;
    rtk_batch_begin(batch, item->kind, item->table, flat->nodes[item->node].line);
    if (item->frame.name.size > 0) {
        rtk_batch_add_cell(batch, item->frame);
    }
    if (item->id.size > 0) {
        rtk_batch_add(batch, rtk_span_of("id"), item->id);
    }
    if (is_root && flat->nodes[item->node].key_size > 0) {
        rtk_batch_add(batch, rtk_span_of("element"), key_of(flat, item->node));
    }
    add_fields(flat, item->node, rtk_span_of(""));
    if ((item->traits & RTK_IS_FRAME) != 0 && !batch->failed) {
        rtk_batch_last(batch)->traits = item->traits;
        name_ordinal(batch, first);
    }
    if (may_have_rows(flat, item->node)) {
        const bool is_frame = (item->traits & RTK_IS_FRAME) != 0;
        const rtk_span id =
            item->id.size > 0 || is_frame ? item->id : id_of(flat, item->node, RTK_KEY_BY_NAME);
        add_tables(flat, item->node, rtk_span_of(""), (owner){rtk_span_of(""), id});
    }
}

void rtk_document_flatten(rtk_document *document, const rtk_item *item)
{
    const uint32_t start = document->nodes[item->node].at;
    const rtk_span text = document->text.size > start
                              ? rtk_span_from(rtk_buffer_span(&document->text), start)
                              : rtk_span_of("");
    flattener flat = {.batch = document->batch,
                      .nodes = document->nodes,
                      .text = rtk_batch_keep(document->batch, text).data,
                      .start = start,
                      .is_strict = document->layout == NULL || document->layout->is_strict,
                      .makes_tables = document->layout != NULL,
                      .kind = RTK_RECORD_CHILD};
    if (document->batch->failed) {
        return;
    }
    if (document->layout == NULL) {
        add_fields(&flat, item->node, document->prefix);
    } else if (item->kind == RTK_RECORD_FOOTER) {
        add_rest(&flat, item->node, RTK_RECORD_SETUP, RTK_TEXT_HEADER);
        add_rest(&flat, item->node, RTK_RECORD_FOOTER, RTK_TEXT_FOOTER);
    } else {
        add_item(&flat, item, document->depth == 0);
    }
}
