/* For `retick hunt`: finds the bytes of described objects that change and that no description
 * covers. An object is compared with the one of its type that lay at its address in the capture
 * before. Each byte of a type is noted once; the tool knows which are members, and which padding.
 */
#include "record/base/hash.h"
#include "record/nested/tree.h"

enum { MOST_NOTES = 512, LARGEST_OBJECT = 1 << 16, MOST_KEPT_BYTES = 256 << 20 };

typedef struct seen_object {
    const void *address;
    uint64_t type_hash;
    size_t bytes;    /* where its copy starts in the store */
    uint32_t serial; /* of the capture that made the copy */
} seen_object;

typedef struct rtk_layouts {
    seen_object *objects; /* with a null address, a type, whose bytes say which have been noted */
    size_t count;
    size_t capacity;
    rtk_index_list slots;
    rtk_buffer store;
    rtk_buffer note;
    uint32_t notes;
} rtk_layouts;

void rtk_layouts_free(retick_tree *tree)
{
    if (tree->layouts != NULL) {
        rtk_release(tree->allocator, tree->layouts->objects);
        rtk_release(tree->allocator, tree->layouts->slots.items);
        rtk_buffer_free(&tree->layouts->store);
        rtk_buffer_free(&tree->layouts->note);
        rtk_release(tree->allocator, tree->layouts);
    }
}

static uint32_t *seen_slot(const rtk_layouts *layouts, const void *address, uint64_t type_hash)
{
    const size_t mask = layouts->slots.count - 1;
    for (size_t slot = (size_t)rtk_hash_pair((uintptr_t)address, type_hash);; slot++) {
        uint32_t *taken = &layouts->slots.items[slot & mask];
        if (*taken == 0 || (layouts->objects[*taken - 1].address == address &&
                            layouts->objects[*taken - 1].type_hash == type_hash)) {
            return taken;
        }
    }
}

/* Room for an object and its type. A store that is full starts again. */
static bool reserve_seen(retick_tree *tree, size_t size)
{
    rtk_layouts *layouts = tree->layouts;
    if (layouts->store.size > MOST_KEPT_BYTES) {
        layouts->store.size = layouts->count = layouts->slots.count = 0;
    }
    if (rtk_buffer_room(&layouts->store, 2 * size) == NULL ||
        !rtk_reserve(tree->allocator, &layouts->objects, &layouts->capacity, layouts->count + 2,
                     sizeof *layouts->objects)) {
        return rtk_tree_fail_memory(tree);
    }
    if (2 * (layouts->count + 2) <= layouts->slots.count) {
        return true;
    }
    if (!rtk_index_clear_slots(tree, &layouts->slots, 2 * (layouts->count + 2))) {
        return false;
    }
    for (uint32_t i = 0; i < layouts->count; i++) {
        *seen_slot(layouts, layouts->objects[i].address, layouts->objects[i].type_hash) = i + 1;
    }
    return true;
}

static seen_object *find_seen(rtk_layouts *layouts, const void *address, uint64_t type_hash,
                              size_t size)
{
    uint32_t *slot = seen_slot(layouts, address, type_hash);
    if (*slot == 0) {
        layouts->objects[layouts->count] =
            (seen_object){address, type_hash, layouts->store.size, 0};
        memset(layouts->store.data + layouts->store.size, 0, size);
        layouts->store.size += size;
        *slot = (uint32_t)++layouts->count;
    }
    return &layouts->objects[*slot - 1];
}

static bool is_described(size_t at, const size_t *described, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (at - described[2 * i] < described[2 * i + 1]) {
            return true;
        }
    }
    return false;
}

void retick_put_layout(retick_tree *tree, const char *type, const void *object, size_t size,
                       const size_t *described, size_t count)
{
    if ((retick_tree_wants(tree) & RETICK_TREE_LAYOUT) == 0 || type == NULL || object == NULL ||
        size > LARGEST_OBJECT || (described == NULL && count > 0)) {
        return;
    }
    if (tree->layouts == NULL) {
        tree->layouts = rtk_allocate(tree->allocator, sizeof *tree->layouts);
        if (tree->layouts == NULL) {
            rtk_tree_fail_memory(tree);
            return;
        }
        tree->layouts->store.allocator = tree->layouts->note.allocator = tree->allocator;
    }
    rtk_layouts *layouts = tree->layouts;
    if (!reserve_seen(tree, size)) {
        return;
    }
    const uint64_t type_hash = rtk_hash_pair(rtk_hash_bytes(type, strlen(type)), size);
    uint8_t *noted = layouts->store.data + find_seen(layouts, NULL, type_hash, size)->bytes;
    seen_object *seen = find_seen(layouts, object, type_hash, size);
    uint8_t *before = layouts->store.data + seen->bytes;
    const uint32_t serial = tree->recorder->capture.serial;
    layouts->note.size = 0;
    for (size_t at = 0; seen->serial != 0 && seen->serial + 1 == serial && at < size; at++) {
        if (before[at] != ((const uint8_t *)object)[at] && !noted[at] &&
            !is_described(at, described, count)) {
            if (layouts->note.size == 0) {
                rtk_put_text(&layouts->note, type, RTK_MAX_NAME);
                rtk_put_varint(&layouts->note, size);
            }
            noted[at] = true;
            rtk_put_varint(&layouts->note, at);
        }
    }
    memcpy(before, object, size);
    seen->serial = serial;
    if (layouts->note.size > 0 && !layouts->note.failed && layouts->notes++ < MOST_NOTES) {
        rtk_recorder_note(tree->recorder, RTK_NOTE_UNDESCRIBED, tree->recorder->frame.number,
                          rtk_buffer_span(&layouts->note));
    }
}
