/* A nested value on its way into or out of a recorder.
 *
 * build.c collects what a binding puts as nodes. arrange.c gives them the one order that every
 * language shares, and each linked object its one place. Then state.c turns them into words or
 * rows, or pack.c into bytes, which get.c reads back. calls.c opens and ends trees. */
#ifndef RTK_NESTED_TREE_H
#define RTK_NESTED_TREE_H

#include "record/nested/stored.h"
#include "record/recorder/recorder.h"

typedef enum rtk_tree_job {
    RTK_TREE_IDLE,
    RTK_TREE_STATE,
    RTK_TREE_INPUT,
    RTK_TREE_SAVE,
    RTK_TREE_LOAD
} rtk_tree_job;

/* A single value. Type 0 is none. */
typedef struct rtk_scalar {
    uint64_t bits; /* a link's object; for a child without a key, its position */
    uint32_t text; /* in the tree's text */
    uint32_t size;
    uint32_t type;
    uint32_t fraction_bits; /* of an integer that is shown as fixed point */
} rtk_scalar;

/* A node's flags, besides RETICK_KEY and RETICK_COSMETIC. */
enum {
    RTK_NODE_NAMED = 4,     /* its key came from retick_put_name */
    RTK_NODE_UNORDERED = 8, /* it has children that are yet to be ordered by their contents */
};

/* Nodes refer to each other by index; 0 is none. */
typedef struct rtk_node {
    rtk_scalar value; /* of a node with children, only the type */
    rtk_scalar key;
    const void *address; /* of the game's own value, if it is known */
    uint32_t parent;
    uint32_t first; /* child */
    uint32_t last;
    uint32_t next;
    uint32_t object; /* that lies here, from 1 */
    uint16_t depth;
    uint8_t flags;
    uint8_t width; /* bytes at `address` */
} rtk_node;

enum { RTK_LINK_LEVELS = 4 };

/* What links lead to. */
typedef struct rtk_linked {
    const void *address;
    const void *type;
    size_t slot;
    uint32_t node;   /* its value; until that is put, the first link to it */
    uint32_t number; /* from 1, in the order in which they get their place; 0 until then */
    uint32_t row;
    uint64_t contents[RTK_LINK_LEVELS]; /* hashes, by how many further links are followed */
} rtk_linked;

/* A value that is being read. */
typedef struct rtk_read_item {
    retick_item item;
    uint32_t parent;
    uint32_t object;
    bool needed; /* a member that the program must get */
} rtk_read_item;

typedef struct rtk_index_list {
    uint32_t *items;
    size_t count;
    size_t capacity;
} rtk_index_list;

struct retick_tree {
    retick_recorder *recorder;
    const retick_allocator *allocator;
    uint32_t first_index; /* of a list, in the game's language */
    rtk_tree_job job;
    uint32_t wants;
    const char *name;
    const rtk_table *table;
    uint64_t frame_serial; /* when it was begun */
    uint32_t value_count;  /* finished */

    /* build.c */
    rtk_node *nodes;
    size_t node_count;
    size_t node_capacity;
    rtk_buffer text;
    uint32_t open;  /* the node that takes the next value */
    rtk_scalar key; /* of the next value */
    uint8_t key_flags;
    bool has_unordered;
    rtk_linked *objects;
    size_t object_count;
    size_t object_capacity;
    size_t objects_handed_back;
    bool object_is_due;
    rtk_index_list object_slots;

    /* arrange.c */
    rtk_index_list queues[3];
    uint32_t objects_placed;

    /* state.c */
    uint32_t tile[2 * RTK_TILE_ROWS]; /* the low and the high halves of words not yet hashed */
    uint32_t tile_count;
    uint64_t word_count;
    bool allows_repeated_keys; /* a list that has some then goes by index */
    uint64_t sketch_before[RTK_SKETCH_SUMS];
    bool never_quick[RTK_MAX_TABLES];
    bool has_language[RTK_MAX_TABLES]; /* noted */
    uint64_t *scratch;
    size_t scratch_capacity;
    rtk_index_list word_slots;

    /* pack.c and get.c */
    rtk_buffer packed;
    rtk_index_list packed_ends; /* of each input */
    rtk_read_item *items;
    size_t item_count;
    size_t item_capacity;
    uint32_t last_got;

    struct rtk_layouts *layouts;
};

enum { RTK_ROOT_NODE = 1 };

static inline bool rtk_tree_works(const retick_tree *tree)
{
    return tree != NULL && tree->job != RTK_TREE_IDLE && rtk_recorder_running(tree->recorder) &&
           tree->frame_serial == tree->recorder->frame.serial;
}

static inline rtk_span rtk_scalar_text(const retick_tree *tree, const rtk_scalar *scalar)
{
    return (rtk_span){scalar->size > 0 ? tree->text.data + scalar->text : (const uint8_t *)"",
                      scalar->size};
}

/* ---- calls.c ---- */

/* Each fails the tree and its recorder, and returns false. */
bool rtk_tree_fail_with(retick_tree *tree, const rtk_error *error);
bool rtk_tree_fail_memory(retick_tree *tree);

bool rtk_index_push(retick_tree *tree, rtk_index_list *list, uint32_t index);

/* Makes a list of at least twice `count` zeros, a power of two. */
bool rtk_index_clear_slots(retick_tree *tree, rtk_index_list *slots, size_t count);

/* Hands over the value whose nodes are complete, if there is one, and forgets them. */
bool rtk_tree_finish_value(retick_tree *tree);

/* ---- path.c ---- */

/* Fails the tree with a message that starts with the path of a node, or of an item that is read. */
bool rtk_tree_fail_at(retick_tree *tree, uint32_t node, retick_result code, const char *format, ...)
    RTK_PRINTF(4, 5);

/* A single value as a message shows it. */
void rtk_tree_spell(char *out, size_t size, uint32_t type, uint64_t bits, rtk_span text);

/* ---- build.c ---- */

void rtk_tree_forget_nodes(retick_tree *tree);
uint64_t rtk_scalar_word(const retick_tree *tree, const rtk_scalar *scalar);

/* ---- arrange.c ---- */

/* Orders the children of a node that has just been closed by their keys, and checks the keys. */
bool rtk_arrange_keys(retick_tree *tree, uint32_t node);

/* Orders the other children by their contents, and places the linked objects. */
bool rtk_arrange_value(retick_tree *tree);

/* The word of a link to this node. */
uint64_t rtk_node_path_word(const retick_tree *tree, uint32_t node);

/* ---- state.c ---- */

bool rtk_state_put_nodes(retick_tree *tree);

/* Hashes the last words. */
void rtk_state_flush_words(retick_tree *tree);

/* ---- pack.c ---- */

void rtk_pack_scalar(const retick_tree *tree, const rtk_scalar *scalar, rtk_buffer *out);
void rtk_pack_node(const retick_tree *tree, uint32_t index, rtk_buffer *out);

/* A struct of the node's cosmetic members; nothing if it has none. */
void rtk_pack_cosmetic(const retick_tree *tree, uint32_t index, rtk_buffer *out);

/* ---- get.c ---- */

/* Starts the list of values, and adds to it those that untrusted bytes hold. */
bool rtk_unpack_start(retick_tree *tree);
bool rtk_unpack_values(retick_tree *tree, rtk_span bytes);

/* Fails if the program left out a member. */
bool rtk_unpack_check_taken(retick_tree *tree);

/* ---- layouts.c ---- */

void rtk_layouts_free(retick_tree *tree);

#endif
