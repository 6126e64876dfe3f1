/* The elements of the standard containers that are not one array. Their memory may be anything, so
 * every step is checked, and a walk that finds no end stops at the limit of objects. */
#include "replay/attach/agent/agent.h"

enum { MAX_TREE_HEIGHT = 128, HASHED_LINKS = 1, WORD = sizeof(uintptr_t) };

static bool add_element(const rtk_plan_type *container, uintptr_t cell, uintptr_t address)
{
    const rtk_plan_type *element = rtk_type_at(container->element);
    return rtk_heap_at(address) != RTK_HEAP_FREED && rtk_readable(address, element->size) &&
           rtk_object_add(cell, address, element, 1) != NULL;
}

/* A list ends at its own header, and the others at null. Brent's method notices any other cycle. */
static void add_nodes(const rtk_plan_type *type, uintptr_t address)
{
    uintptr_t node = rtk_load_pointer(address + (uintptr_t)type->at[0]);
    uintptr_t seen = 0;
    for (uint64_t count = 1; node != 0 && node != seen && node - address >= type->size &&
                             add_element(type, address, node + (uintptr_t)type->at[2]);
         count++) {
        seen = (count & (count - 1)) == 0 ? node : seen;
        node = rtk_try_pointer(node + (uintptr_t)type->at[1]);
    }
}

static void add_tree(const rtk_plan_type *type, uintptr_t address)
{
    uintptr_t above[MAX_TREE_HEIGHT];
    size_t height = 0;
    uintptr_t node = rtk_load_pointer(address + (uintptr_t)type->at[0]);
    uint64_t left = rtk_load_pointer(address + type->size - WORD);
    while ((node != 0 || height > 0) && height < MAX_TREE_HEIGHT) {
        if (node != 0) {
            above[height++] = node;
            node = rtk_try_pointer(node + (uintptr_t)type->at[1]);
            continue;
        }
        node = above[--height];
        if (left-- == 0 || !add_element(type, address, node + (uintptr_t)type->at[2])) {
            return;
        }
        node = rtk_try_pointer(node + (uintptr_t)type->at[1] + WORD);
    }
}

/* libc++ has its blocks, the index of the first element and a size. libstdc++ has two iterators,
 * each of an element, its block's two ends, and the block's place among the blocks. */
static void add_deque(const rtk_plan_type *type, uintptr_t address)
{
    const uint64_t size = rtk_type_at(type->element)->size;
    uintptr_t words[10] = {0};
    memcpy(words, (const void *)address, type->size < sizeof words ? type->size : sizeof words);
    uintptr_t blocks = words[1];
    uint64_t first = words[4];
    uint64_t end = first + words[5];
    if ((type->flags & RTK_TYPE_LIBCXX) == 0) {
        blocks = words[5];
        first = (words[2] - words[3]) / size;
        end = (words[9] - words[5]) / WORD * type->count + (words[6] - words[7]) / size;
    }
    for (uint64_t i = first; i < end; i++) {
        const uintptr_t block = rtk_try_pointer(blocks + i / type->count * WORD);
        if (block == 0 || !add_element(type, address, block + i % type->count * size)) {
            return;
        }
    }
}

static uint64_t hash_value(const rtk_plan_type *type, uintptr_t address, uint32_t links);

/* By the name of what it points to if that has one yet, and else by the contents. */
static uint64_t hash_pointer(const rtk_plan_type *pointer, uintptr_t target, uint32_t links)
{
    const rtk_plan_type *element = rtk_type_at(pointer->element);
    const rtk_reference reference = rtk_reference_to(target, element, NULL);
    if (!reference.is_unfollowed || links == 0 || !rtk_readable(target, element->size)) {
        return reference.word;
    }
    if ((element->flags & RTK_TYPE_CHAR) != 0) {
        return retick_text_word((const void *)target, rtk_readable_text(target, RTK_PAGE));
    }
    element = rtk_real_type(element, &target);
    return hash_value(element, target, links - 1);
}

static uint64_t hash_members(const rtk_plan_type *type, uintptr_t address, uint32_t links)
{
    uint64_t hash = 0;
    for (uint32_t i = 0; i < type->member_count; i++) {
        const rtk_plan_member *member = &rtk_members_of(type)[i];
        const uintptr_t at = rtk_member_address(member, address);
        if (at != 0 && (member->flags & RETICK_COSMETIC) == 0) {
            hash = rtk_stir(hash, member->bit_size != 0
                                      ? rtk_load_member_bits(member, at)
                                      : hash_value(rtk_type_at(member->type), at, links));
        }
    }
    return hash;
}

/* Enough of a value to order it by. */
static uint64_t hash_value(const rtk_plan_type *type, uintptr_t address, uint32_t links)
{
    const rtk_plan_type *element = rtk_type_at(type->element);
    uintptr_t bytes = 0;
    size_t size = 0;
    uint64_t hash = 0;
    switch (type->kind) {
    case RTK_KIND_NUMBER:
    case RTK_KIND_ENUM:
        return rtk_load_integer(address, type->size, rtk_is_signed(type));
    case RTK_KIND_STRUCT:
        return hash_members(type, address, links);
    case RTK_KIND_ARRAY:
        size = (element->flags & RTK_TYPE_CHAR) != 0 ? strnlen((const char *)address, type->count)
                                                     : rtk_array_length(type, address);
        for (size_t i = 0; i < size; i++) {
            hash = rtk_stir(hash, hash_value(element, address + i * element->size, links));
        }
        return hash;
    case RTK_KIND_MOVED:
        return hash_value(element, address + (uintptr_t)type->at[0], links);
    case RTK_KIND_POINTER:
        return hash_pointer(type, rtk_load_pointer(address), links);
    case RTK_KIND_STRING:
    case RTK_KIND_SHORT_STRING:
        return rtk_string_bytes(type, address, &bytes, &size)
                   ? retick_text_word((const void *)bytes, size)
                   : 0;
    default:
        return 0;
    }
}

static const rtk_plan_type *key_type(const rtk_plan_type *container)
{
    const rtk_plan_type *element = rtk_type_at(container->element);
    return (container->flags & RTK_TYPE_MAP) != 0 ? rtk_type_at(rtk_members_of(element)->type)
                                                  : element;
}

bool rtk_container_is_sorted_late(const rtk_plan_type *type)
{
    return (type->flags & (RTK_TYPE_MAP | RTK_TYPE_SET)) != 0 &&
           (key_type(type)->flags & RTK_TYPE_LEADS_ON) != 0;
}

static void sift_down(rtk_object *objects, size_t at, size_t count)
{
    for (size_t child = 2 * at + 1; child < count; at = child, child = 2 * at + 1) {
        child += child + 1 < count && objects[child + 1].path > objects[child].path;
        if (objects[at].path >= objects[child].path) {
            return;
        }
        const rtk_object moved = objects[at];
        objects[at] = objects[child];
        objects[child] = moved;
    }
}

/* A heap sort, since qsort calls malloc. */
static void sort_by_path(rtk_object *objects, size_t count)
{
    for (size_t i = count / 2; i > 0; i--) {
        sift_down(objects, i - 1, count);
    }
    for (; count > 1; count--) {
        const rtk_object largest = objects[0];
        objects[0] = objects[count - 1];
        objects[count - 1] = largest;
        sift_down(objects, 0, count - 1);
    }
}

void rtk_container_add_elements(const rtk_plan_type *type, uintptr_t address)
{
    const uint32_t first = rtk_found_objects.count;
    if (type->kind == RTK_KIND_DEQUE) {
        add_deque(type, address);
    } else if (type->kind == RTK_KIND_TREE) {
        add_tree(type, address);
    } else {
        add_nodes(type, address);
    }
    if ((type->flags & RTK_TYPE_UNORDERED) == 0 && !rtk_container_is_sorted_late(type)) {
        return;
    }
    rtk_object *objects = &rtk_found_objects.items[first];
    const uint32_t count = rtk_found_objects.count - first;
    const bool by_whole = (type->flags & RTK_TYPE_MULTI) != 0 || rtk_container_is_sorted_late(type);
    const rtk_plan_type *hashed = by_whole ? rtk_type_at(type->element) : key_type(type);
    for (uint32_t i = 0; i < count; i++) {
        objects[i].path = hash_value(hashed, objects[i].address, HASHED_LINKS);
    }
    sort_by_path(objects, count);
}
