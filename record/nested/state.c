/* Nested state as the rows of its table. A dump gets every field of each row. A checksum needs only
 * the words, which are hashed a tile at a time, whether they come from nodes or from a binding. */
#include "record/base/hash.h"
#include "record/nested/tree.h"

void rtk_state_flush_words(retick_tree *tree)
{
    static const uint32_t only_field = RTK_TREE_WORD;
    rtk_table words_only = *tree->table;
    words_only.field_count = 1;
    words_only.by_name = &only_field;
    words_only.word_count = 2;
    const rtk_rows rows = {.table = &words_only, .count = tree->tile_count, .words = tree->tile};
    rtk_hasher_tile(&tree->recorder->capture.hasher, &rows, 0, tree->tile_count);
    tree->tile_count = 0;
}

static void split_tile(const uint64_t *restrict words, uint32_t *restrict tile)
{
    for (size_t i = 0; i < RTK_TILE_ROWS; i++) {
        tile[i] = (uint32_t)words[i];
        tile[RTK_TILE_ROWS + i] = (uint32_t)(words[i] >> 32);
    }
}

static void add_word(retick_tree *tree, uint64_t word)
{
    tree->tile[tree->tile_count] = (uint32_t)word;
    tree->tile[RTK_TILE_ROWS + tree->tile_count] = (uint32_t)(word >> 32);
    if (++tree->tile_count == RTK_TILE_ROWS) {
        rtk_state_flush_words(tree);
    }
}

void retick_put_words(retick_tree *tree, const uint64_t *words, size_t count)
{
    if (!rtk_tree_works(tree)) {
        return;
    }
    if ((tree->wants & RETICK_TREE_WORDS) == 0 || tree->node_count > RTK_ROOT_NODE ||
        words == NULL) {
        rtk_tree_fail_at(tree, 0, RETICK_ERROR_MISUSE, "retick_put_words was not asked for");
        return;
    }
    if (count > RTK_MAX_TREE_VALUES - tree->word_count) {
        rtk_tree_fail_at(tree, 0, RETICK_ERROR_LIMIT,
                         "past the limit of %d values; hand a large array over as bytes, or as the "
                         "rows of a table",
                         RTK_MAX_TREE_VALUES);
        return;
    }
    tree->word_count += count;
    for (size_t done = 0; done < count;) {
        if (tree->tile_count == 0 && count - done >= RTK_TILE_ROWS) {
            split_tile(words + done, tree->tile);
            tree->tile_count = RTK_TILE_ROWS;
            rtk_state_flush_words(tree);
            done += RTK_TILE_ROWS;
        } else {
            add_word(tree, words[done++]);
        }
    }
}

void retick_tree_restart(retick_tree *tree)
{
    if (!rtk_tree_works(tree) || (tree->wants & RETICK_TREE_WORDS) == 0) {
        return;
    }
    rtk_digest *digest = &tree->recorder->capture.digest;
    memcpy(digest->sketch, tree->sketch_before, sizeof digest->sketch);
    digest->rows[tree->table->index] = 0;
    digest->fields[tree->table->fields[RTK_TREE_WORD].slot] = 0;
    rtk_tree_forget_nodes(tree);
    tree->tile_count = 0;
    tree->word_count = 0;
    tree->wants &= ~(uint32_t)RETICK_TREE_WORDS;
    tree->never_quick[tree->table->index] = true;
}

uint64_t retick_text_word(const void *bytes, size_t size)
{
    return XXH3_64bits(bytes, size);
}

uint64_t retick_bits_word(uint32_t type, uint64_t bits)
{
    return rtk_bits_word(type, bits);
}

uint64_t retick_key_word(uint64_t word)
{
    return rtk_key_word(RETICK_U64, word);
}

uint64_t *retick_tree_scratch(retick_tree *tree, size_t count)
{
    if (!rtk_tree_works(tree) ||
        (count >= tree->scratch_capacity &&
         !rtk_reserve(tree->allocator, &tree->scratch, &tree->scratch_capacity, count + 1,
                      sizeof *tree->scratch) &&
         !rtk_tree_fail_memory(tree))) {
        return NULL;
    }
    return tree->scratch;
}

/* Finds two places that hold the same word; RTK_NONE if all differ. */
static rtk_found find_repeat(retick_tree *tree, const uint64_t *words, size_t count, size_t at[2])
{
    rtk_index_list *slots = &tree->word_slots;
    if (!rtk_index_clear_slots(tree, slots, count)) {
        return RTK_FAILED;
    }
    for (size_t i = 0; i < count; i++) {
        const uint64_t mixed = (words[i] ^ words[i] >> 32) * RETICK_WORD_ELEMENT;
        size_t slot = (size_t)(((mixed >> 32) * slots->count) >> 32);
        for (; slots->items[slot] != 0; slot = (slot + 1) & (slots->count - 1)) {
            if (words[slots->items[slot] - 1] == words[i]) {
                at[0] = slots->items[slot] - 1;
                at[1] = i;
                return RTK_FOUND;
            }
        }
        slots->items[slot] = (uint32_t)i + 1;
    }
    return RTK_NONE;
}

int retick_words_distinct(retick_tree *tree, const uint64_t *words, size_t count)
{
    size_t at[2];
    return rtk_tree_works(tree) && words != NULL && count <= RTK_MAX_TREE_VALUES &&
           find_repeat(tree, words, count, at) == RTK_NONE;
}

/* ---- The keys of elements ---- */

/* The node whose key members name an element: what it links to, or the alternative it holds. */
static const rtk_node *keyed_node(const retick_tree *tree, uint32_t element)
{
    const rtk_node *node = &tree->nodes[element];
    if (node->value.type == RETICK_LINK) {
        node = &tree->nodes[tree->objects[node->value.bits].node];
    }
    while (node->value.type == RETICK_CHOICE) {
        node = &tree->nodes[node->first];
    }
    return node;
}

/* Packs the single values in a key member; a key may be a struct, such as a handle. */
static void pack_key_values(const retick_tree *tree, const rtk_node *node, rtk_buffer *out)
{
    if (node->value.type != RETICK_LINK && !rtk_shape_has_children(node->value.type)) {
        rtk_pack_scalar(tree, &node->value, out);
    }
    for (uint32_t at = node->first; at != 0; at = tree->nodes[at].next) {
        if ((tree->nodes[at].flags & RETICK_COSMETIC) == 0) {
            pack_key_values(tree, &tree->nodes[at], out);
        }
    }
}

static void pack_element_key(const retick_tree *tree, uint32_t element, rtk_buffer *out)
{
    for (uint32_t at = keyed_node(tree, element)->first; at != 0; at = tree->nodes[at].next) {
        if ((tree->nodes[at].flags & RETICK_KEY) != 0) {
            pack_key_values(tree, &tree->nodes[at], out);
        }
    }
}

/* Hashes the key that the tree's buffer holds. False if one of its values is NaN. */
static bool hash_element_key(const retick_tree *tree, uint64_t *hash)
{
    rtk_cursor cursor = rtk_cursor_over(rtk_buffer_span(&tree->packed));
    rtk_packed value;
    for (*hash = 0; cursor.left > 0 && rtk_packed_next(&cursor, 0, &value);) {
        const uint64_t word = rtk_packed_word(&value);
        if (rtk_type_is_float((retick_type)value.type) && word << 1 > UINT64_C(0x7ff) << 53) {
            return false;
        }
        *hash = rtk_hash_pair(*hash, word);
    }
    return true;
}

static uint32_t child_at(const retick_tree *tree, uint32_t list, size_t position)
{
    uint32_t child = tree->nodes[list].first;
    for (; position > 0; position--) {
        child = tree->nodes[child].next;
    }
    return child;
}

/* A list may hold one object twice, and then goes by index. Two objects may not share a key. */
static rtk_found judge_repeat(retick_tree *tree, uint32_t list, const size_t at[2])
{
    const uint32_t first = child_at(tree, list, at[0]);
    if (tree->allows_repeated_keys || tree->nodes[first].value.type == RETICK_LINK ||
        tree->nodes[child_at(tree, list, at[1])].value.type == RETICK_LINK) {
        return RTK_NONE;
    }
    tree->packed.size = 0;
    pack_element_key(tree, first, &tree->packed);
    rtk_cursor cursor = rtk_cursor_over(rtk_buffer_span(&tree->packed));
    rtk_packed value;
    char key[64] = "";
    if (rtk_packed_next(&cursor, 0, &value)) {
        rtk_tree_spell(key, sizeof key, value.type, value.bits, value.text);
    }
    rtk_tree_fail_at(tree, list, RETICK_ERROR_MISUSE, "duplicate key %s%s, at indices %lu and %lu",
                     key, cursor.left > 0 ? ",..." : "", (unsigned long)at[0] + tree->first_index,
                     (unsigned long)at[1] + tree->first_index);
    return RTK_FAILED;
}

/* RTK_FOUND if every child of a list or a set has a key of its own to be named by. */
static rtk_found has_keyed_elements(retick_tree *tree, uint32_t list)
{
    const uint32_t type = tree->nodes[list].value.type;
    if ((type != RETICK_LIST && type != RETICK_SET) || tree->nodes[list].first == 0) {
        return RTK_NONE;
    }
    size_t count = 0;
    for (uint32_t at = tree->nodes[list].first; at != 0; at = tree->nodes[at].next) {
        tree->packed.size = 0;
        pack_element_key(tree, at, &tree->packed);
        if (tree->packed.size == 0) {
            return RTK_NONE;
        }
        if (retick_tree_scratch(tree, count + 1) == NULL) {
            return RTK_FAILED;
        }
        if (!hash_element_key(tree, &tree->scratch[count++])) {
            rtk_tree_fail_at(tree, at, RETICK_ERROR_MISUSE,
                             "its key is NaN, which equals no key, not even itself");
            return RTK_FAILED;
        }
    }
    size_t at[2];
    const rtk_found repeat = find_repeat(tree, tree->scratch, count, at);
    if (repeat == RTK_FOUND) {
        return judge_repeat(tree, list, at);
    }
    return repeat == RTK_NONE ? RTK_FOUND : RTK_FAILED;
}

/* ---- Rows ---- */

typedef struct row_writer {
    retick_tree *tree;
    rtk_rows *rows; /* null unless the frame is dumped */
    rtk_error error;
} row_writer;

static void pack_step(const retick_tree *tree, uint32_t index, bool by_key, rtk_buffer *out)
{
    const rtk_node *node = &tree->nodes[index];
    const uint32_t parent = node->parent != 0 ? tree->nodes[node->parent].value.type : 0;
    if ((node->flags & RTK_NODE_NAMED) != 0) {
        const rtk_span name = rtk_scalar_text(tree, &node->key);
        rtk_put_u8(out, parent == RETICK_CHOICE ? RTK_STEP_ALTERNATIVE : RTK_STEP_MEMBER);
        rtk_put_bytes(out, name.data, name.size);
    } else if (node->key.type != 0) {
        rtk_put_u8(out, RTK_STEP_KEY);
        rtk_pack_scalar(tree, &node->key, out);
    } else if (by_key) {
        rtk_put_u8(out, RTK_STEP_KEY);
        pack_element_key(tree, index, out);
    } else if (parent == RTK_SHAPE_ENTRY && node->key.bits == 0) {
        rtk_put_u8(out, RTK_STEP_ENTRY_KEY);
    } else if (parent != RTK_SHAPE_ENTRY && parent != 0) {
        rtk_put_u8(out, RTK_STEP_INDEX);
        rtk_put_varint(out, node->key.bits + tree->first_index);
    }
}

/* A link's text is its object, until resolve_links makes that a row. */
static rtk_span row_text(retick_tree *tree, uint32_t index)
{
    const rtk_scalar *value = &tree->nodes[index].value;
    const bool is_integer = value->type == RETICK_I64 || value->type == RETICK_U64;
    const uint64_t magnitude =
        value->type == RETICK_I64 && (int64_t)value->bits < 0 ? 0 - value->bits : value->bits;
    tree->packed.size = 0;
    if (rtk_shape_has_children(value->type)) {
        rtk_pack_cosmetic(tree, index, &tree->packed);
    } else if (value->type == RETICK_LINK || (is_integer && magnitude > UINT64_C(1) << 53)) {
        rtk_put_u64(&tree->packed, value->bits);
        tree->packed.size -= value->type == RETICK_LINK && !tree->packed.failed ? 4 : 0;
    } else if (value->fraction_bits == 0) {
        return rtk_scalar_text(tree, value);
    }
    if (value->fraction_bits > 0) {
        rtk_put_u8(&tree->packed, (uint8_t)value->fraction_bits);
    }
    return rtk_buffer_span(&tree->packed);
}

/* The part of a node that the root search asks for by a field's name. A number is the game's own,
 * unless that was a temporary; the search follows our copy of anything else back to the game. */
static rtk_span traced_part(const retick_tree *tree, const rtk_node *node,
                            const rtk_watch_request *request)
{
    const rtk_scalar *value = &node->value;
    if (strcmp(request->field, rtk_tree_fields[RTK_TREE_TYPE].name) == 0) {
        return (rtk_span){(const uint8_t *)&value->type, sizeof value->type};
    }
    if (strcmp(request->field, rtk_tree_fields[RTK_TREE_SIZE].name) == 0) {
        return (rtk_span){(const uint8_t *)&value->size, sizeof value->size};
    }
    if (strcmp(request->field, rtk_tree_fields[RTK_TREE_STEP].name) == 0) {
        const rtk_span name = rtk_scalar_text(tree, &node->key);
        return name.size > 0
                   ? (rtk_span){name.data,
                                name.size < sizeof(uint64_t) ? name.size : sizeof(uint64_t)}
                   : (rtk_span){(const uint8_t *)&node->key.bits, sizeof node->key.bits};
    }
    if (rtk_type_is_text((retick_type)value->type) && request->byte < value->size) {
        return (rtk_span){rtk_scalar_text(tree, value).data + request->byte, 1};
    }
    if (node->width > 0 && memcmp(node->address, &value->bits, node->width) == 0) {
        return (rtk_span){node->address, node->width};
    }
    return (rtk_span){(const uint8_t *)&value->bits, sizeof value->bits};
}

/* Lets a watchpoint be set on the game's own value, or the root search start from it. */
static void show_to_probe(const row_writer *writer, const rtk_node *node, uint32_t row)
{
    const rtk_member members[RTK_TREE_FIELDS] = {{.size = node->width}};
    const rtk_handover handover = {.table = writer->tree->table,
                                   .members = members,
                                   .first_row = row,
                                   .count = 1,
                                   .rows = node->address};
    rtk_probe *probe = writer->tree->recorder->probe;
    const rtk_watch_request *traced = rtk_probe_traced_cell(probe);
    rtk_probe_rows(probe, &handover);
    if (traced != NULL && traced->row == row && strcmp(traced->table, handover.table->name) == 0) {
        rtk_probe_show_cell(probe, traced_part(writer->tree, node, traced));
    }
}

/* `first` is the row of its first descendant. */
static bool add_row(row_writer *writer, uint32_t index, uint64_t word, uint32_t first, bool by_key)
{
    retick_tree *tree = writer->tree;
    const rtk_node *node = &tree->nodes[index];
    const rtk_field *fields = tree->table->fields;
    rtk_rows *rows = writer->rows;
    const uint32_t row = rows->count;
    tree->packed.size = 0;
    pack_step(tree, index, by_key, &tree->packed);
    if (!rtk_rows_append(rows, &writer->error) ||
        !rtk_rows_set_text(rows, row, &fields[RTK_TREE_STEP], rtk_buffer_span(&tree->packed),
                           &writer->error) ||
        !rtk_rows_set_text(rows, row, &fields[RTK_TREE_TEXT], row_text(tree, index),
                           &writer->error)) {
        return rtk_tree_fail_with(tree, &writer->error);
    }
    rtk_rows_set_bits(rows, row, &fields[RTK_TREE_WORD], word);
    rtk_rows_set_bits(rows, row, &fields[RTK_TREE_TYPE], node->value.type);
    rtk_rows_set_bits(rows, row, &fields[RTK_TREE_SIZE], row - first);
    for (uint32_t end = row; end > first;) {
        const uint32_t child = end - 1;
        rtk_rows_set_bits(rows, child, &fields[RTK_TREE_PARENT], row - child);
        end = child - (uint32_t)rtk_rows_bits(rows, child, &fields[RTK_TREE_SIZE]);
    }
    if (node->object != 0) {
        tree->objects[node->object - 1].row = row;
    }
    if (tree->recorder->probe != NULL) {
        show_to_probe(writer, node, row);
    }
    return !tree->packed.failed || rtk_tree_fail_memory(tree);
}

static bool write_node(row_writer *writer, uint32_t index, bool by_key);

/* Writes the children that are hashed, and gives their parent's word. */
static bool write_children(row_writer *writer, uint32_t index, uint64_t *word)
{
    retick_tree *tree = writer->tree;
    const rtk_node *node = &tree->nodes[index];
    const rtk_found keyed = has_keyed_elements(tree, index);
    uint64_t count = 0;
    uint64_t sum = 0;
    bool counts_from_one = true;
    for (uint32_t at = node->first; keyed != RTK_FAILED && at != 0; at = tree->nodes[at].next) {
        const rtk_node *child = &tree->nodes[at];
        if ((child->flags & RETICK_COSMETIC) != 0 ||
            (node->value.type == RETICK_STRUCT && child->value.type == RETICK_NULL)) {
            continue;
        }
        if (!write_node(writer, at, keyed == RTK_FOUND)) {
            return false;
        }
        count++;
        if (child->key.type == 0) {
            sum += RETICK_WORD_ELEMENT;
            counts_from_one = false;
        } else {
            const uint64_t key = rtk_scalar_word(tree, &child->key);
            sum += rtk_key_word(child->key.type, key);
            counts_from_one = counts_from_one && key == rtk_bits_word(RETICK_U64, count);
        }
    }
    *word = RETICK_WORD_EMPTY + (counts_from_one ? count * RETICK_WORD_ELEMENT : sum);
    return keyed != RTK_FAILED;
}

static bool write_node(row_writer *writer, uint32_t index, bool by_key)
{
    retick_tree *tree = writer->tree;
    const rtk_scalar *value = &tree->nodes[index].value;
    const uint32_t first = writer->rows != NULL ? writer->rows->count : 0;
    uint64_t word = 0;
    if (value->type == RETICK_LINK) {
        word = rtk_node_path_word(tree, tree->objects[value->bits].node);
    } else if (!rtk_shape_has_children(value->type)) {
        word = rtk_scalar_word(tree, value);
    } else if (!write_children(writer, index, &word)) {
        return false;
    }
    add_word(tree, word);
    return writer->rows == NULL || add_row(writer, index, word, first, by_key);
}

static void resolve_links(const retick_tree *tree, rtk_rows *rows)
{
    const rtk_field *fields = tree->table->fields;
    for (uint32_t row = 0; row < rows->count; row++) {
        if (rtk_rows_bits(rows, row, &fields[RTK_TREE_TYPE]) == RETICK_LINK) {
            uint8_t *text = rows->text.data + *rtk_rows_word(rows, row, fields[RTK_TREE_TEXT].word);
            const rtk_node *placed = &tree->nodes[tree->objects[rtk_load32(text)].node];
            rtk_store32(text, tree->objects[placed->object - 1].row);
        }
    }
}

bool rtk_state_put_nodes(retick_tree *tree)
{
    rtk_capture *capture = &tree->recorder->capture;
    row_writer writer;
    writer.tree = tree;
    writer.rows = NULL;
    if (capture->keeps) {
        writer.rows = rtk_tables_edit(&capture->state.tables, tree->table, &writer.error);
        if (writer.rows == NULL) {
            return rtk_tree_fail_with(tree, &writer.error);
        }
    }
    if (!write_node(&writer, RTK_ROOT_NODE, false)) {
        return false;
    }
    if (writer.rows != NULL && tree->object_count > 0) {
        resolve_links(tree, writer.rows);
    }
    return true;
}
