/* Turns a JSON value into records: nested objects become dotted fields, and lists of objects become
 * tables whose rows follow their parent's. */
#include "diff/text/forms/json_scan.h"

/* The items of a list of plain values are fields up to here, and rows of a table after. */
enum { LISTED_FIELDS = 64 };

typedef struct flattener {
    rtk_batch *batch;
    const rtk_json_node *nodes;
} flattener;

/* Where a row is found. */
typedef struct setting {
    rtk_span table; /* empty at the top */
    rtk_span owner; /* what identifies the row, for the rows beneath it */
} setting;

static void add_row(const flattener *flat, uint32_t node, setting parent, size_t index);

static bool is_container(const rtk_json_node *node)
{
    return node->kind == RTK_JSON_ARRAY || node->kind == RTK_JSON_OBJECT;
}

/* A list of objects, or an object that maps ids to objects. */
static bool is_table(const rtk_json_node *nodes, uint32_t node)
{
    if (!is_container(&nodes[node]) || nodes[node].end == node + 1) {
        return false;
    }
    const rtk_json_node *first = &nodes[node + 1];
    if (nodes[node].kind == RTK_JSON_ARRAY) {
        uint32_t item = node + 1;
        while (item < nodes[node].end && rtk_span_is(nodes[item].text, "null")) {
            item++;
        }
        return item < nodes[node].end && nodes[item].kind == RTK_JSON_OBJECT;
    }
    return is_container(first) && first->key.size > 0 &&
           rtk_span_skip(first->key, 0, rtk_is_digit) == first->key.size;
}

static rtk_span child_name(const flattener *flat, uint32_t parent, rtk_span path, uint32_t child,
                           size_t index)
{
    if (flat->nodes[parent].kind == RTK_JSON_ARRAY) {
        return rtk_batch_indexed(flat->batch, path, index);
    }
    const rtk_span key = flat->nodes[child].key;
    return path.size > 0 ? rtk_batch_join(flat->batch, path, ".", key) : key;
}

static bool is_field(const flattener *flat, uint32_t parent, size_t index)
{
    return flat->nodes[parent].kind == RTK_JSON_OBJECT || index < LISTED_FIELDS;
}

static void add_fields(const flattener *flat, uint32_t node, rtk_span path)
{
    const rtk_json_node *nodes = flat->nodes;
    if (!is_container(&nodes[node])) {
        rtk_batch_add_cell(flat->batch, (rtk_text_cell){path.size > 0 ? path : rtk_span_of("value"),
                                                        nodes[node].text, nodes[node].line,
                                                        nodes[node].kind == RTK_JSON_STRING});
        return;
    }
    size_t index = 0;
    for (uint32_t child = node + 1;
         child < nodes[node].end && is_field(flat, node, index) && !is_table(nodes, node);
         child = nodes[child].end) {
        add_fields(flat, child, child_name(flat, node, path, child, index++));
    }
}

static void add_tables(const flattener *flat, uint32_t node, rtk_span path, setting row)
{
    const rtk_json_node *nodes = flat->nodes;
    const bool all_rows = is_table(nodes, node);
    setting beneath = {rtk_span_of(""), row.owner};
    size_t index = 0;
    for (uint32_t child = node + 1; child < nodes[node].end && !flat->batch->failed;
         child = nodes[child].end, index++) {
        if (!all_rows && is_field(flat, node, index)) {
            if (is_container(&nodes[child])) {
                add_tables(flat, child, child_name(flat, node, path, child, index), row);
            }
            continue;
        }
        if (beneath.table.size == 0) {
            beneath.table = rtk_batch_join(flat->batch, row.table, ".", path);
            beneath.table = beneath.table.size > 0 ? beneath.table : rtk_span_of("items");
        }
        add_row(flat, child, beneath, index);
    }
}

static bool find_id(const flattener *flat, uint32_t node, rtk_span *id)
{
    const rtk_json_node *nodes = flat->nodes;
    rtk_key_rank best = RTK_NOT_A_KEY;
    for (uint32_t child = node + 1; child < nodes[node].end; child = nodes[child].end) {
        const rtk_key_rank rank = rtk_name_key_rank(nodes[child].key);
        if (rank > best && !is_container(&nodes[child])) {
            best = rank;
            *id = nodes[child].text;
        }
    }
    return best != RTK_NOT_A_KEY;
}

static bool has_containers(const flattener *flat, uint32_t node)
{
    for (uint32_t child = node + 1; child < flat->nodes[node].end; child++) {
        if (is_container(&flat->nodes[child])) {
            return true;
        }
    }
    return flat->nodes[node].end - node > LISTED_FIELDS;
}

static void add_row(const flattener *flat, uint32_t node, setting parent, size_t index)
{
    rtk_batch *batch = flat->batch;
    rtk_span id = flat->nodes[node].key;
    rtk_batch_begin(batch, RTK_RECORD_CHILD, parent.table, flat->nodes[node].line);
    if (parent.owner.size > 0) {
        rtk_batch_add(batch, rtk_span_of(RTK_TEXT_PARENT), parent.owner, false);
    }
    if (id.size > 0) {
        rtk_batch_add(batch, rtk_span_of("id"), id, false);
    } else if (flat->nodes[node].kind == RTK_JSON_OBJECT
                   ? flat->nodes[node].end == node + 1
                   : !rtk_span_is(flat->nodes[node].text, "null")) {
        rtk_batch_add(batch, rtk_span_of("index"), rtk_batch_integer(batch, index), false);
    }
    add_fields(flat, node, rtk_span_of(""));
    if (has_containers(flat, node)) {
        if (id.size == 0 && !find_id(flat, node, &id)) {
            id = rtk_batch_integer(batch, index);
        }
        parent.owner = rtk_batch_join(batch, parent.owner, "/", id);
        add_tables(flat, node, rtk_span_of(""), parent);
    }
}

void rtk_json_flatten(rtk_batch *batch, const rtk_json_node *nodes, uint32_t root, rtk_span table)
{
    const flattener flat = {batch, nodes};
    setting top = {rtk_span_of(""), rtk_span_of("")};
    rtk_batch_begin(batch, RTK_RECORD_ROW, table, nodes[root].line);
    add_fields(&flat, root, rtk_span_of(""));
    if (has_containers(&flat, root)) {
        rtk_span id = top.owner;
        for (uint32_t child = root + 1; child < nodes[root].end; child = nodes[child].end) {
            if (rtk_name_key_rank(nodes[child].key) == RTK_KEY_BY_NAME) {
                id = nodes[child].text;
            }
        }
        top.owner = id;
        add_tables(&flat, root, rtk_span_of(""), top);
    }
}
