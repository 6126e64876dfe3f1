/* The public calls that put a value together. Nodes join their parent as they come. A key that is a
 * single value waits in the tree for the value that it belongs to; any other key opens an entry,
 * which closes by itself after two children. A set's single values are keys from the start. */
#include "record/base/hash.h"
#include "record/nested/tree.h"

void rtk_tree_forget_nodes(retick_tree *tree)
{
    tree->node_count = RTK_ROOT_NODE;
    tree->text.size = 0;
    tree->open = 0;
    tree->key = (rtk_scalar){0};
    tree->key_flags = 0;
    tree->has_unordered = false;
    tree->object_count = 0;
    tree->objects_handed_back = 0;
    tree->object_is_due = false;
    tree->objects_placed = 0;
}

uint64_t rtk_scalar_word(const retick_tree *tree, const rtk_scalar *scalar)
{
    if (rtk_type_is_text((retick_type)scalar->type)) {
        const rtk_span text = rtk_scalar_text(tree, scalar);
        return rtk_hash_bytes(text.data, text.size);
    }
    return rtk_bits_word(scalar->type, scalar->bits);
}

static bool misuse_tree(retick_tree *tree, const char *message)
{
    return rtk_tree_fail_at(tree, tree->open, RETICK_ERROR_MISUSE, "%s", message);
}

static uint32_t open_type(const retick_tree *tree)
{
    return tree->open != 0 ? tree->nodes[tree->open].value.type : 0;
}

/* Whether a value may be put. One at the top, unless it is a linked object, ends the one before. */
static bool takes_value(retick_tree *tree)
{
    if (!rtk_tree_works(tree)) {
        return false;
    }
    if ((tree->wants & RETICK_TREE_READS) != 0 || tree->word_count > 0) {
        return misuse_tree(tree, "a value was put after words, or into a tree that is read");
    }
    return tree->open != 0 || tree->object_is_due || rtk_tree_finish_value(tree);
}

static bool keep_scalar_text(retick_tree *tree, rtk_scalar *scalar, const void *bytes, size_t size)
{
    if (bytes == NULL && size > 0) {
        return misuse_tree(tree, "null was given for text");
    }
    if (size > RTK_MAX_STATE_BYTES - tree->text.size) {
        return rtk_tree_fail_at(tree, tree->open, RETICK_ERROR_LIMIT,
                                "the names and strings are past the limit of %d MiB",
                                RTK_MAX_STATE_BYTES >> 20);
    }
    scalar->text = (uint32_t)tree->text.size;
    scalar->size = (uint32_t)size;
    rtk_put_bytes(&tree->text, bytes, size);
    return !tree->text.failed || rtk_tree_fail_memory(tree);
}

static bool reserve_node(retick_tree *tree)
{
    if (tree->node_count > RTK_MAX_TREE_VALUES) {
        return rtk_tree_fail_at(tree, tree->open, RETICK_ERROR_LIMIT,
                                "past the limit of %d values; hand a large array over as bytes, "
                                "or as the rows of a table",
                                RTK_MAX_TREE_VALUES);
    }
    return tree->node_count < tree->node_capacity ||
           rtk_reserve(tree->allocator, &tree->nodes, &tree->node_capacity, tree->node_count + 1,
                       sizeof *tree->nodes) ||
           rtk_tree_fail_memory(tree);
}

static void join_parent(retick_tree *tree, uint32_t index)
{
    rtk_node *node = &tree->nodes[index];
    rtk_node *parent = &tree->nodes[tree->open];
    node->depth = (uint16_t)(parent->depth + 1);
    if (parent->last == 0) {
        parent->first = index;
    } else {
        tree->nodes[parent->last].next = index;
    }
    parent->last = index;
    if (node->key.type == 0) {
        node->key.bits = parent->value.bits++;
        if (parent->value.type == RETICK_MAP || parent->value.type == RETICK_SET) {
            parent->flags |= RTK_NODE_UNORDERED;
            tree->has_unordered = true;
        }
    }
}

/* Returns its index, or 0. */
static uint32_t add_node(retick_tree *tree, rtk_scalar value)
{
    const uint32_t parent = open_type(tree);
    if ((parent == RETICK_STRUCT || parent == RETICK_CHOICE) && tree->key.type == 0) {
        return misuse_tree(tree, "a member was put without a name");
    }
    if (!reserve_node(tree)) {
        return 0;
    }
    const uint32_t index = (uint32_t)tree->node_count++;
    rtk_node *node = &tree->nodes[index];
    *node = (rtk_node){
        .value = value, .key = tree->key, .parent = tree->open, .flags = tree->key_flags};
    tree->key = (rtk_scalar){0};
    tree->key_flags = 0;
    if (tree->open != 0) {
        join_parent(tree, index);
    } else if (tree->object_is_due) {
        /* Until it has its place, messages name it by the first link to it. */
        rtk_linked *object = &tree->objects[tree->objects_handed_back - 1];
        node->parent = tree->nodes[object->node].parent;
        node->key = tree->nodes[object->node].key;
        node->flags = tree->nodes[object->node].flags;
        object->node = index;
        tree->object_is_due = false;
    }
    return index;
}

static void close_full_entry(retick_tree *tree)
{
    if (open_type(tree) == RTK_SHAPE_ENTRY && tree->nodes[tree->open].value.bits == 2) {
        tree->open = tree->nodes[tree->open].parent;
    }
}

static bool expects_key(const retick_tree *tree)
{
    return open_type(tree) == RETICK_MAP && tree->key.type == 0;
}

/* Returns its node, or 0 if it is a key. */
static uint32_t add_scalar(retick_tree *tree, rtk_scalar value)
{
    if (expects_key(tree)) {
        tree->key = value;
        return 0;
    }
    if (open_type(tree) == RETICK_SET) {
        tree->key = value;
        add_node(tree, (rtk_scalar){.bits = 1, .type = RETICK_BOOL});
        return 0;
    }
    const uint32_t index = add_node(tree, value);
    close_full_entry(tree);
    return index;
}

static bool open_node(retick_tree *tree, uint32_t type)
{
    const uint32_t index = add_node(tree, (rtk_scalar){.type = type});
    if (index != 0 && tree->nodes[index].depth >= RETICK_MAX_DEPTH) {
        return rtk_tree_fail_at(tree, index, RETICK_ERROR_LIMIT,
                                "past the limit of %d levels of nesting", RETICK_MAX_DEPTH);
    }
    tree->open = index;
    return index != 0;
}

static uint64_t read_number(uint32_t type, const void *value, size_t size)
{
    uint64_t bits = 0;
    memcpy((uint8_t *)&bits + (rtk_little_endian() ? 0 : sizeof bits - size), value, size);
    if (type == RETICK_BOOL) {
        return bits != 0;
    }
    const uint64_t sign = rtk_type_is_signed((retick_type)type) ? UINT64_C(1) << (8 * size - 1) : 0;
    return (bits ^ sign) - sign;
}

void retick_put_value(retick_tree *tree, uint32_t type, const void *value, size_t size)
{
    if (!takes_value(tree)) {
        return;
    }
    rtk_scalar scalar = {.type = type};
    const bool is_text = rtk_type_is_text((retick_type)type);
    if (is_text && !keep_scalar_text(tree, &scalar, value, size)) {
        return;
    }
    if (!is_text) {
        if (!rtk_shape_is_number(type) || value == NULL || size == 0 || size > sizeof(uint64_t)) {
            misuse_tree(tree, "retick_put_value was given a bad type, size or address");
            return;
        }
        scalar.bits = read_number(type, value, size);
    }
    const uint32_t index = add_scalar(tree, scalar);
    if (index != 0 && !is_text) {
        tree->nodes[index].address = value;
        tree->nodes[index].width = (uint8_t)size;
    }
}

void retick_put_bits(retick_tree *tree, uint32_t type, uint64_t bits)
{
    if (!takes_value(tree)) {
        return;
    }
    if (type != RETICK_NULL && !rtk_shape_is_number(type)) {
        misuse_tree(tree, "retick_put_bits was given a bad type");
        return;
    }
    if (type == RETICK_BOOL) {
        bits = bits != 0;
    }
    add_scalar(tree,
               (rtk_scalar){.bits = type == RETICK_F32 ? (uint32_t)bits : bits, .type = type});
}

void retick_put_enum(retick_tree *tree, int32_t value, const char *name, size_t size)
{
    rtk_scalar scalar = {.bits = (uint64_t)(int64_t)value, .type = RETICK_ENUM};
    if (takes_value(tree) && keep_scalar_text(tree, &scalar, name, size)) {
        add_scalar(tree, scalar);
    }
}

int retick_put_open(retick_tree *tree, uint32_t shape)
{
    if (!takes_value(tree)) {
        return 0;
    }
    if (!rtk_shape_has_children(shape) || shape == RTK_SHAPE_ENTRY) {
        return misuse_tree(tree, "retick_put_open was given a bad shape");
    }
    return (!expects_key(tree) || open_node(tree, RTK_SHAPE_ENTRY)) && open_node(tree, shape);
}

void retick_put_close(retick_tree *tree)
{
    if (!rtk_tree_works(tree)) {
        return;
    }
    if (tree->open == 0 || tree->key.type != 0 || open_type(tree) == RTK_SHAPE_ENTRY) {
        misuse_tree(tree, "retick_put_close was called with nothing open, or after a key");
        return;
    }
    const rtk_node *node = &tree->nodes[tree->open];
    if (node->value.type == RETICK_CHOICE && (node->first == 0 || node->first != node->last)) {
        misuse_tree(tree, "a choice must hold one value");
    } else if (node->value.type == RETICK_LIST || rtk_arrange_keys(tree, tree->open)) {
        tree->open = node->depth > 0 ? node->parent : 0;
        close_full_entry(tree);
    }
}

void retick_put_name(retick_tree *tree, const char *name, size_t size, uint32_t flags)
{
    if (!rtk_tree_works(tree)) {
        return;
    }
    const uint32_t parent = open_type(tree);
    if (tree->key.type != 0 ||
        (parent != RETICK_STRUCT && parent != RETICK_CHOICE && parent != RETICK_MAP)) {
        misuse_tree(tree, "retick_put_name was called where no name belongs");
    } else if ((flags & RETICK_KEY) != 0 && (flags & RETICK_COSMETIC) != 0) {
        misuse_tree(tree, "a member cannot be both a key and cosmetic");
    } else if (keep_scalar_text(tree, &tree->key, name, size)) {
        const uint32_t allowed = parent == RETICK_CHOICE ? 0 : RETICK_KEY | RETICK_COSMETIC;
        tree->key.type = RETICK_STRING;
        tree->key_flags = (uint8_t)(RTK_NODE_NAMED | (flags & allowed));
    }
}

/* The slot that holds the object, or else a free one. A slot is taken only if its object says so,
 * which saves clearing them for each value. */
static size_t find_object_slot(const retick_tree *tree, const void *address, const void *type,
                               bool *found)
{
    const rtk_index_list *slots = &tree->object_slots;
    size_t slot = (size_t)rtk_hash_pair((uintptr_t)address, (uintptr_t)type) & (slots->count - 1);
    for (;; slot = (slot + 1) & (slots->count - 1)) {
        const uint32_t index = slots->items[slot];
        *found = index < tree->object_count && tree->objects[index].slot == slot;
        if (!*found ||
            (tree->objects[index].address == address && tree->objects[index].type == type)) {
            return slot;
        }
    }
}

static bool reserve_object(retick_tree *tree)
{
    const size_t count = tree->object_count;
    if (!rtk_reserve(tree->allocator, &tree->objects, &tree->object_capacity, count + 1,
                     sizeof *tree->objects)) {
        return rtk_tree_fail_memory(tree);
    }
    if (2 * count < tree->object_slots.count) {
        return true;
    }
    if (!rtk_index_clear_slots(tree, &tree->object_slots, 2 * count + 32)) {
        return false;
    }
    for (tree->object_count = 0; tree->object_count < count; tree->object_count++) {
        rtk_linked *object = &tree->objects[tree->object_count];
        bool found = false;
        object->slot = find_object_slot(tree, object->address, object->type, &found);
        tree->object_slots.items[object->slot] = (uint32_t)tree->object_count;
    }
    return true;
}

static void add_object(retick_tree *tree, rtk_linked object)
{
    tree->object_slots.items[object.slot] = (uint32_t)tree->object_count;
    tree->objects[tree->object_count++] = object;
}

int retick_is_first_link(retick_tree *tree, const void *object)
{
    bool found = true;
    if ((retick_tree_wants(tree) & RETICK_TREE_WORDS) != 0 && reserve_object(tree)) {
        const size_t slot = find_object_slot(tree, object, NULL, &found);
        if (!found) {
            add_object(tree, (rtk_linked){.address = object, .slot = slot});
        }
    }
    return !found;
}

void retick_put_link(retick_tree *tree, const void *object, const void *type)
{
    if (!takes_value(tree) || !reserve_object(tree) ||
        (expects_key(tree) && !open_node(tree, RTK_SHAPE_ENTRY))) {
        return;
    }
    bool found = false;
    const size_t slot = find_object_slot(tree, object, type, &found);
    const size_t index = found ? tree->object_slots.items[slot] : tree->object_count;
    const uint32_t node = add_node(tree, (rtk_scalar){.bits = index, .type = RETICK_LINK});
    if (node != 0 && !found) {
        add_object(tree, (rtk_linked){.address = object, .type = type, .slot = slot, .node = node});
    }
    close_full_entry(tree);
}

int retick_put_next(retick_tree *tree, const void **object, const void **type)
{
    if (!rtk_tree_works(tree)) {
        return 0;
    }
    if (tree->open != 0 || tree->object_is_due || object == NULL || type == NULL) {
        return misuse_tree(tree, "retick_put_next was called before the last value was whole");
    }
    if (tree->objects_handed_back == tree->object_count) {
        return 0;
    }
    const rtk_linked *next = &tree->objects[tree->objects_handed_back++];
    *object = next->address;
    *type = next->type;
    tree->object_is_due = true;
    return 1;
}
