/* Packed values, from a log that is not to be trusted, as items that a binding reads. */
#include "record/nested/tree.h"

static bool fail_damaged(retick_tree *tree)
{
    return rtk_tree_fail_at(tree, 0, RETICK_ERROR_REPLAY,
                            "the log's bytes are not a nested value that this release can read");
}

static bool add_item(retick_tree *tree, rtk_read_item item)
{
    if (tree->item_count > 2 * RTK_MAX_TREE_VALUES) {
        return fail_damaged(tree);
    }
    if (!rtk_reserve(tree->allocator, &tree->items, &tree->item_capacity, tree->item_count + 1,
                     sizeof *tree->items)) {
        return rtk_tree_fail_memory(tree);
    }
    tree->items[tree->item_count++] = item;
    return true;
}

bool rtk_unpack_start(retick_tree *tree)
{
    const retick_item none = {.type = RETICK_NULL, .bytes = "", .name = ""};
    const retick_item list = {.type = RETICK_LIST, .next = 2, .bytes = "", .name = ""};
    tree->item_count = 0;
    tree->last_got = 0;
    return add_item(tree, (rtk_read_item){.item = none}) &&
           add_item(tree, (rtk_read_item){.item = list});
}

static bool unpack_item(retick_tree *tree, rtk_cursor *cursor, uint32_t parent, uint32_t depth)
{
    const uint32_t parent_type = tree->items[parent].item.type;
    const uint32_t index = (uint32_t)tree->item_count;
    rtk_packed value;
    if (depth > RETICK_MAX_DEPTH || !rtk_packed_next(cursor, parent_type, &value)) {
        return fail_damaged(tree);
    }
    const retick_item item = {.bits = value.bits,
                              .type = value.type,
                              .count = value.type == RETICK_MAP ? value.count / 2 : value.count,
                              .shared = value.object != 0 && value.type != RETICK_LINK,
                              .bytes = value.text.size > 0 ? (const char *)value.text.data : "",
                              .size = value.text.size,
                              .name = value.name.size > 0 ? (const char *)value.name.data : "",
                              .name_size = value.name.size};
    const bool needed = parent_type == RETICK_STRUCT && !value.cosmetic && item.type != RETICK_NULL;
    bool ok = add_item(tree, (rtk_read_item){item, parent, value.object, needed});
    for (uint32_t i = 0; ok && i < value.count; i++) {
        ok = unpack_item(tree, cursor, index, depth + 1);
    }
    if (ok) {
        tree->items[index].item.next = (uint32_t)tree->item_count;
    }
    return ok;
}

/* Points each link from item `first` on at its object. */
static bool resolve_items(retick_tree *tree, size_t first)
{
    rtk_index_list *places = &tree->word_slots;
    if (!rtk_index_clear_slots(tree, places, tree->item_count - first)) {
        return false;
    }
    for (size_t i = first; i < tree->item_count; i++) {
        if (tree->items[i].item.shared && tree->items[i].object < places->count) {
            places->items[tree->items[i].object] = (uint32_t)i;
        }
    }
    for (size_t i = first; i < tree->item_count; i++) {
        rtk_read_item *link = &tree->items[i];
        if (link->item.type == RETICK_LINK) {
            if (link->object >= places->count || places->items[link->object] == 0) {
                return fail_damaged(tree);
            }
            link->item.bits = places->items[link->object];
        }
    }
    return true;
}

bool rtk_unpack_values(retick_tree *tree, rtk_span bytes)
{
    for (rtk_cursor cursor = rtk_cursor_over(bytes); cursor.left > 0;) {
        const size_t first = tree->item_count;
        if (!unpack_item(tree, &cursor, RTK_ROOT_NODE, 0) || !resolve_items(tree, first)) {
            return false;
        }
        tree->items[RTK_ROOT_NODE].item.count++;
        tree->items[RTK_ROOT_NODE].item.next = (uint32_t)tree->item_count;
    }
    return true;
}

bool rtk_unpack_check_taken(retick_tree *tree)
{
    for (uint32_t i = RTK_ROOT_NODE; i < tree->item_count; i++) {
        if (tree->items[i].needed) {
            return rtk_tree_fail_at(tree, i, RETICK_ERROR_REPLAY,
                                    "the log has this member, and the program has not");
        }
    }
    return true;
}

static bool integer_fits(uint32_t type, bool negative, uint64_t bits)
{
    static const uint8_t widths[] = {
        [RETICK_I8] = 7,   [RETICK_U8] = 8,   [RETICK_I16] = 15, [RETICK_U16] = 16,
        [RETICK_I32] = 31, [RETICK_U32] = 32, [RETICK_I64] = 63, [RETICK_U64] = 64,
        [RETICK_BOOL] = 1, [RETICK_ENUM] = 31};
    if (negative) {
        return rtk_type_is_signed((retick_type)type) && ~bits >> widths[type] == 0;
    }
    return widths[type] == 64 || bits >> widths[type] == 0;
}

/* Makes the item a number of this type, if that changes nothing of its value. */
static bool convert_number(retick_item *item, uint32_t type)
{
    const uint64_t word = rtk_bits_word(item->type, item->bits);
    const bool from_float = rtk_type_is_float((retick_type)item->type);
    double number = 0;
    memcpy(&number, &word, sizeof number);
    if (!from_float && !rtk_type_is_float((retick_type)type)) {
        return integer_fits(type, item->type != RETICK_U64 && (int64_t)item->bits < 0, item->bits);
    }
    if (!from_float && (item->type == RETICK_BOOL || number != (double)(int64_t)item->bits)) {
        return false;
    }
    if (type == RETICK_F64) {
        item->bits = word;
    } else if (type == RETICK_F32) {
        const float narrow = (float)number;
        uint32_t bits = 0;
        memcpy(&bits, &narrow, sizeof bits);
        item->bits = bits;
    } else if (number > -0x1p53 && number < 0x1p53) {
        item->bits = (uint64_t)(int64_t)number;
        return rtk_bits_word(type, item->bits) == word &&
               integer_fits(type, number < 0, item->bits);
    }
    return rtk_bits_word(type, item->bits) == word;
}

static bool convert_item(retick_item *item, uint32_t type)
{
    if (rtk_shape_is_number(type)) {
        return rtk_shape_is_number(item->type) && convert_number(item, type);
    }
    if (rtk_type_is_text((retick_type)type)) {
        return rtk_type_is_text((retick_type)item->type);
    }
    return (type == RETICK_LIST || type == RETICK_SET) &&
           (item->type == RETICK_LIST || item->type == RETICK_SET);
}

static bool can_get(retick_tree *tree, uint32_t index)
{
    return rtk_tree_works(tree) &&
           (((tree->wants & RETICK_TREE_READS) != 0 && index < tree->item_count) ||
            rtk_tree_fail_at(tree, 0, RETICK_ERROR_MISUSE, "there is no item %lu to get",
                             (unsigned long)index));
}

int retick_get(retick_tree *tree, uint32_t index, uint32_t type, retick_item *item)
{
    if (item == NULL) {
        return 0;
    }
    const retick_item none = {
        .type = type != RETICK_ANY ? type : RETICK_NULL, .bytes = "", .name = ""};
    *item = none;
    if (!can_get(tree, index) || index == 0) {
        return rtk_tree_works(tree);
    }
    rtk_read_item *got = &tree->items[index];
    got->needed = false;
    tree->last_got = index;
    *item = got->item;
    if (type == RETICK_ANY || type == item->type || convert_item(item, type)) {
        item->type = type != RETICK_ANY ? type : item->type;
        return 1;
    }
    char value[64];
    *item = none;
    rtk_tree_spell(value, sizeof value, got->item.type, got->item.bits,
                   (rtk_span){(const uint8_t *)got->item.bytes, got->item.size});
    return rtk_tree_fail_at(tree, index, RETICK_ERROR_REPLAY,
                            "the log has %s, which does not fit %s here", value,
                            rtk_shape_words(type));
}

uint32_t retick_get_member(retick_tree *tree, uint32_t index, const char *name, size_t size)
{
    if (!can_get(tree, index) || tree->items[index].item.type != RETICK_STRUCT || name == NULL) {
        return 0;
    }
    for (uint32_t at = index + 1; at < tree->items[index].item.next;) {
        const retick_item *member = &tree->items[at].item;
        if (member->name_size == size && memcmp(member->name, name, size) == 0) {
            return at;
        }
        at = member->next;
    }
    return 0;
}
