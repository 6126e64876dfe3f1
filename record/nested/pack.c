/* Arranged nodes as bytes: for an input, a snapshot, a key, or cosmetic members. */
#include "record/nested/tree.h"

/* An integer's width is dropped, so that widening an input changes no log. */
static uint32_t packed_type(const rtk_scalar *scalar)
{
    if (scalar->type > RETICK_U64) {
        return scalar->type;
    }
    const bool needs_top_bit =
        !rtk_type_is_signed((retick_type)scalar->type) && (int64_t)scalar->bits < 0;
    return needs_top_bit ? RETICK_U64 : RETICK_I64;
}

static void pack_payload(const retick_tree *tree, const rtk_scalar *scalar, rtk_buffer *out)
{
    const uint32_t type = packed_type(scalar);
    if (type == RETICK_I64 || type == RETICK_ENUM) {
        rtk_put_signed(out, (int64_t)scalar->bits);
    } else if (type == RETICK_U64 || type == RETICK_F64) {
        rtk_put_u64(out, scalar->bits);
    } else if (type == RETICK_F32 || type == RETICK_BOOL) {
        rtk_put_varint(out, scalar->bits);
    }
    if (type == RETICK_ENUM || rtk_type_is_text((retick_type)type)) {
        rtk_put_span(out, rtk_scalar_text(tree, scalar));
    }
}

void rtk_pack_scalar(const retick_tree *tree, const rtk_scalar *scalar, rtk_buffer *out)
{
    rtk_put_u8(out, (uint8_t)packed_type(scalar));
    pack_payload(tree, scalar, out);
}

/* A set's single value is a key, whose value says how often it comes. */
static uint64_t packed_children(uint32_t type, const rtk_node *child)
{
    if (type == RETICK_SET && child->key.type != 0) {
        return child->value.bits;
    }
    return type == RETICK_MAP ? 2 : 1;
}

static void pack_child(const retick_tree *tree, uint32_t type, uint32_t index, rtk_buffer *out)
{
    const rtk_node *child = &tree->nodes[index];
    if (type == RETICK_SET && child->key.type != 0) {
        for (uint64_t i = 0; i < child->value.bits; i++) {
            rtk_pack_scalar(tree, &child->key, out);
        }
        return;
    }
    if (child->value.type == RTK_SHAPE_ENTRY) {
        rtk_pack_node(tree, child->first, out);
        index = tree->nodes[child->first].next;
    } else if (type == RETICK_MAP) {
        rtk_pack_scalar(tree, &child->key, out);
    } else if (type == RETICK_STRUCT || type == RETICK_CHOICE) {
        rtk_put_span(out, rtk_scalar_text(tree, &child->key));
    }
    rtk_pack_node(tree, index, out);
}

/* Those that have all of `flags`. */
static void pack_children(const retick_tree *tree, uint32_t index, uint32_t type, uint8_t flags,
                          rtk_buffer *out)
{
    uint64_t count = 0;
    for (uint32_t at = tree->nodes[index].first; at != 0; at = tree->nodes[at].next) {
        if ((tree->nodes[at].flags & flags) == flags) {
            count += packed_children(type, &tree->nodes[at]);
        }
    }
    rtk_put_varint(out, count);
    for (uint32_t at = tree->nodes[index].first; at != 0; at = tree->nodes[at].next) {
        if ((tree->nodes[at].flags & flags) == flags) {
            pack_child(tree, type, at, out);
        }
    }
}

void rtk_pack_node(const retick_tree *tree, uint32_t index, rtk_buffer *out)
{
    const rtk_node *node = &tree->nodes[index];
    const uint32_t type = packed_type(&node->value);
    const uint32_t cosmetic = (node->flags & RETICK_COSMETIC) != 0 ? RTK_PACKED_COSMETIC : 0;
    const uint32_t shared = node->object != 0 && type != RETICK_LINK ? RTK_PACKED_SHARED : 0;
    rtk_put_u8(out, (uint8_t)(type | cosmetic | shared));
    if (type == RETICK_LINK) {
        rtk_put_varint(out, tree->objects[node->value.bits].number);
    } else if (shared != 0) {
        rtk_put_varint(out, tree->objects[node->object - 1].number);
    }
    if (rtk_shape_has_children(type)) {
        pack_children(tree, index, type, 0, out);
    } else {
        pack_payload(tree, &node->value, out);
    }
}

void rtk_pack_cosmetic(const retick_tree *tree, uint32_t index, rtk_buffer *out)
{
    for (uint32_t at = tree->nodes[index].first; at != 0; at = tree->nodes[at].next) {
        if ((tree->nodes[at].flags & RETICK_COSMETIC) != 0) {
            rtk_put_u8(out, RETICK_STRUCT);
            pack_children(tree, index, RETICK_STRUCT, RETICK_COSMETIC, out);
            return;
        }
    }
}
