/* Gives a value the one form that does not depend on the order in which it was put.
 *
 * Children with keys are sorted by them. A set's other elements, and a map's entries, are sorted by
 * a hash of their contents. A linked object is placed at the first link to it that a breadth-first
 * walk meets, so it has its shortest path, and the other links hold that path. The walk leaves
 * unordered collections until nothing else is left, since by then most objects in them have a path
 * to be told apart by; and it leaves cosmetic members until last, since they must decide nothing.
 */
#include "record/base/hash.h"
#include "record/nested/tree.h"

enum { ORDERED_QUEUE, UNORDERED_QUEUE, COSMETIC_QUEUE, QUEUES };

typedef enum key_type_rank {
    RANK_NULL,
    RANK_BOOL,
    RANK_NUMBER,
    RANK_TEXT,
    RANK_NO_KEY
} key_type_rank;

static key_type_rank rank_of_key(uint32_t type)
{
    switch (type) {
    case 0:
        return RANK_NO_KEY;
    case RETICK_NULL:
        return RANK_NULL;
    case RETICK_BOOL:
        return RANK_BOOL;
    case RETICK_STRING:
    case RETICK_BLOB:
        return RANK_TEXT;
    default:
        return RANK_NUMBER;
    }
}

static int order_of(uint64_t one, uint64_t other)
{
    return (one > other) - (one < other);
}

/* Rises with a float's value; an integer's is that of the double nearest to it towards zero. */
static uint64_t number_order(const rtk_scalar *key)
{
    uint64_t word = 0;
    if (rtk_type_is_float((retick_type)key->type)) {
        word = rtk_bits_word(key->type, key->bits);
    } else {
        const bool negative = rtk_type_is_signed((retick_type)key->type) && (int64_t)key->bits < 0;
        uint64_t magnitude = negative ? 0 - key->bits : key->bits;
        uint64_t halvings = 0;
        for (; magnitude >> 53 != 0; magnitude >>= 1) {
            halvings++;
        }
        word = (rtk_bits_word(RETICK_U64, magnitude) + (halvings << 52)) | (uint64_t)negative << 63;
    }
    return word >> 63 != 0 ? ~word : word | UINT64_C(1) << 63;
}

static int order_numbers(const rtk_scalar *one, const rtk_scalar *other)
{
    const bool is_float = rtk_type_is_float((retick_type)one->type);
    if (one->type == other->type && !is_float) {
        const uint64_t sign = (uint64_t)rtk_type_is_signed((retick_type)one->type) << 63;
        return order_of(one->bits ^ sign, other->bits ^ sign);
    }
    const int order = order_of(number_order(one), number_order(other));
    if (order != 0 ||
        rtk_bits_word(one->type, one->bits) == rtk_bits_word(other->type, other->bits)) {
        return order;
    }
    if (is_float != rtk_type_is_float((retick_type)other->type)) {
        return is_float ? -1 : 1;
    }
    return order_of(one->bits, other->bits);
}

static int order_keys(const retick_tree *tree, uint32_t one_node, uint32_t other_node)
{
    const rtk_scalar *one = &tree->nodes[one_node].key;
    const rtk_scalar *other = &tree->nodes[other_node].key;
    const key_type_rank rank = rank_of_key(one->type);
    if (rank != rank_of_key(other->type)) {
        return order_of(rank, rank_of_key(other->type));
    }
    if (rank == RANK_NUMBER) {
        return order_numbers(one, other);
    }
    if (rank != RANK_TEXT) {
        return rank == RANK_NULL ? 0 : order_of(one->bits, other->bits);
    }
    const int order = memcmp(rtk_scalar_text(tree, one).data, rtk_scalar_text(tree, other).data,
                             one->size < other->size ? one->size : other->size);
    return order != 0 ? order : order_of(one->size, other->size);
}

/* A merge sort of the `count` siblings from `*rest` on, which it advances. Returns the first. */
static uint32_t sort_siblings(retick_tree *tree, uint32_t *rest, uint32_t count)
{
    rtk_node *nodes = tree->nodes;
    uint32_t first = *rest;
    if (count == 1) {
        *rest = nodes[first].next;
        nodes[first].next = 0;
        return first;
    }
    uint32_t one = sort_siblings(tree, rest, count / 2);
    uint32_t other = sort_siblings(tree, rest, count - count / 2);
    uint32_t *tail = &first;
    while (one != 0 && other != 0) {
        uint32_t *taken = order_keys(tree, one, other) <= 0 ? &one : &other;
        *tail = *taken;
        tail = &nodes[*taken].next;
        *taken = *tail;
    }
    *tail = one != 0 ? one : other;
    return first;
}

/* Returns whether the keys rose already, so that none can repeat. */
static bool sort_children(retick_tree *tree, uint32_t node)
{
    uint32_t count = 0;
    bool rising = true;
    for (uint32_t child = tree->nodes[node].first; child != 0; child = tree->nodes[child].next) {
        const uint32_t next = tree->nodes[child].next;
        rising = rising && (next == 0 || order_keys(tree, child, next) < 0);
        count++;
    }
    if (!rising) {
        uint32_t rest = tree->nodes[node].first;
        tree->nodes[node].first = sort_siblings(tree, &rest, count);
    }
    return rising;
}

static bool is_nan_key(const rtk_scalar *key)
{
    return rtk_type_is_float((retick_type)key->type) &&
           rtk_bits_word(key->type, key->bits) << 1 > UINT64_C(0x7ff) << 53;
}

bool rtk_arrange_keys(retick_tree *tree, uint32_t node)
{
    const bool distinct = sort_children(tree, node);
    for (uint32_t index = tree->nodes[node].first; index != 0; index = tree->nodes[index].next) {
        rtk_node *child = &tree->nodes[index];
        if (is_nan_key(&child->key)) {
            return rtk_tree_fail_at(tree, node, RETICK_ERROR_MISUSE,
                                    "a key is NaN, which equals no key, not even itself");
        }
        while (!distinct && child->next != 0 && order_keys(tree, index, child->next) == 0) {
            if (tree->nodes[node].value.type != RETICK_SET) {
                return rtk_tree_fail_at(tree, index, RETICK_ERROR_MISUSE, "duplicate key");
            }
            child->value = (rtk_scalar){.bits = child->value.bits + 1, .type = RETICK_I64};
            child->next = tree->nodes[child->next].next;
        }
    }
    return true;
}

/* A list's element counts as if its key were its position, from 1. */
static uint64_t step_word(const retick_tree *tree, const rtk_node *node)
{
    if (node->key.type == 0) {
        return rtk_key_word(RETICK_U64, rtk_bits_word(RETICK_U64, node->key.bits + 1));
    }
    return rtk_key_word(node->key.type, rtk_scalar_word(tree, &node->key));
}

uint64_t rtk_node_path_word(const retick_tree *tree, uint32_t node)
{
    uint64_t word = RETICK_WORD_EMPTY;
    for (; tree->nodes[node].parent != 0; node = tree->nodes[node].parent) {
        word = rtk_hash_pair(word, step_word(tree, &tree->nodes[node]));
    }
    return rtk_hash_pair(word, 0);
}

/* Follows up to `levels` links to objects that have no place yet. */
static uint64_t hash_contents(retick_tree *tree, uint32_t index, uint32_t levels)
{
    const rtk_node *node = &tree->nodes[index];
    if (node->value.type == RETICK_LINK) {
        rtk_linked *object = &tree->objects[node->value.bits];
        if (object->number != 0) {
            return rtk_node_path_word(tree, object->node);
        }
        if (levels > 0 && object->contents[levels - 1] == 0) {
            object->contents[levels - 1] = hash_contents(tree, object->node, levels - 1);
        }
        return levels > 0 ? object->contents[levels - 1] : 0;
    }
    if (!rtk_shape_has_children(node->value.type)) {
        return rtk_scalar_word(tree, &node->value);
    }
    const bool unordered = node->value.type == RETICK_MAP || node->value.type == RETICK_SET;
    uint64_t sum = RETICK_WORD_EMPTY;
    for (uint32_t at = node->first; at != 0; at = tree->nodes[at].next) {
        const rtk_node *child = &tree->nodes[at];
        const bool absent = node->value.type == RETICK_STRUCT && child->value.type == RETICK_NULL;
        if ((child->flags & RETICK_COSMETIC) == 0 && !absent) {
            const uint64_t step = unordered && child->key.type == 0 ? 0 : step_word(tree, child);
            sum += rtk_hash_pair(step, hash_contents(tree, at, levels));
        }
    }
    return sum;
}

/* Entries go by their keys first, so that a change to a value moves nothing. */
static void sort_by_contents(retick_tree *tree, uint32_t index)
{
    rtk_node *nodes = tree->nodes;
    const bool has_entries = nodes[index].value.type == RETICK_MAP;
    for (int by_key = 0; by_key <= has_entries; by_key++) {
        for (uint32_t at = nodes[index].first; at != 0; at = nodes[at].next) {
            if (nodes[at].key.type == 0) {
                nodes[at].key.bits =
                    hash_contents(tree, by_key ? nodes[at].first : at, RTK_LINK_LEVELS);
            }
        }
        sort_children(tree, index);
    }
    uint64_t position = 0;
    for (uint32_t at = nodes[index].first; at != 0; at = nodes[at].next) {
        if (nodes[at].key.type == 0) {
            nodes[at].key.bits = position++;
        }
    }
    nodes[index].flags &= (uint8_t)~RTK_NODE_UNORDERED;
}

/* Turns a link into its object, unless that has its place. An object may itself be only a link. */
static void place_object(retick_tree *tree, uint32_t index)
{
    rtk_node *node = &tree->nodes[index];
    while (node->value.type == RETICK_LINK && tree->objects[node->value.bits].number == 0) {
        rtk_linked *object = &tree->objects[node->value.bits];
        const rtk_node *body = &tree->nodes[object->node];
        object->number =
            node->object != 0 ? tree->objects[node->object - 1].number : ++tree->objects_placed;
        object->node = index;
        node->object = (uint32_t)node->value.bits + 1;
        node->value = body->value;
        node->address = body->address;
        node->width = body->width;
        node->first = body->first;
        node->flags |= body->flags & RTK_NODE_UNORDERED;
    }
}

static bool enqueue_node(retick_tree *tree, uint32_t index)
{
    place_object(tree, index);
    const rtk_node *node = &tree->nodes[index];
    if (!rtk_shape_has_children(node->value.type)) {
        return true;
    }
    if (node->depth >= RETICK_MAX_DEPTH) {
        return rtk_tree_fail_at(tree, index, RETICK_ERROR_LIMIT,
                                "past the limit of %d levels of nesting", RETICK_MAX_DEPTH);
    }
    const bool unordered = (node->flags & RTK_NODE_UNORDERED) != 0;
    return rtk_index_push(tree, &tree->queues[unordered ? UNORDERED_QUEUE : ORDERED_QUEUE], index);
}

static bool enqueue_children(retick_tree *tree, uint32_t index)
{
    bool ok = true;
    for (uint32_t at = tree->nodes[index].first; ok && at != 0; at = tree->nodes[at].next) {
        rtk_node *child = &tree->nodes[at];
        child->parent = index;
        child->depth = (uint16_t)(tree->nodes[index].depth + 1);
        ok = (child->flags & RETICK_COSMETIC) != 0
                 ? rtk_index_push(tree, &tree->queues[COSMETIC_QUEUE], at)
                 : enqueue_node(tree, at);
    }
    return ok;
}

bool rtk_arrange_value(retick_tree *tree)
{
    if (tree->object_count == 0 && !tree->has_unordered) {
        return true;
    }
    size_t heads[QUEUES] = {0};
    for (int queue = 0; queue < QUEUES; queue++) {
        tree->queues[queue].count = 0;
    }
    bool ok = enqueue_node(tree, RTK_ROOT_NODE);
    for (int queue = 0; ok && queue < QUEUES;) {
        if (heads[queue] == tree->queues[queue].count) {
            queue++;
            continue;
        }
        const uint32_t index = tree->queues[queue].items[heads[queue]++];
        if (queue == UNORDERED_QUEUE) {
            sort_by_contents(tree, index);
        }
        ok = queue == COSMETIC_QUEUE ? enqueue_node(tree, index) : enqueue_children(tree, index);
        queue = ORDERED_QUEUE;
    }
    return ok;
}
