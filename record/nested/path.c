/* Messages that name a place in a value, such as `world.units[5].bag["rope"]`. */
#include "record/nested/tree.h"

#include <stdarg.h>
#include <stdio.h>

enum { STEPS_AT_EACH_END = 6, STEP_SIZE = 64, PATH_SIZE = RTK_MAX_NAME + 14 * STEP_SIZE };

void rtk_tree_spell(char *out, size_t size, uint32_t type, uint64_t bits, rtk_span text)
{
    if (rtk_type_is_text((retick_type)type)) {
        snprintf(out, size, "\"%.*s\"", text.size < 48 ? (int)text.size : 48,
                 (const char *)text.data);
    } else if (rtk_type_is_float((retick_type)type)) {
        const uint64_t word = rtk_bits_word(type, bits);
        double number = 0;
        memcpy(&number, &word, sizeof number);
        snprintf(out, size, "%g", number);
    } else if (type == RETICK_BOOL) {
        snprintf(out, size, "%s", bits != 0 ? "true" : "false");
    } else if (!rtk_shape_is_number(type)) {
        snprintf(out, size, "%s", rtk_shape_words(type));
    } else if (rtk_type_is_signed((retick_type)type)) {
        snprintf(out, size, "%lld", (long long)bits);
    } else {
        snprintf(out, size, "%llu", (unsigned long long)bits);
    }
}

/* A step from a parent of this type. `type` is that of the key, or 0 for a position. */
static void spell_step(char out[STEP_SIZE], uint32_t parent, bool named, uint32_t type,
                       uint64_t bits, rtk_span text)
{
    char key[STEP_SIZE - 2];
    if (parent == RETICK_CHOICE || parent == RTK_SHAPE_ENTRY) {
        out[0] = '\0';
    } else if (named) {
        snprintf(out, STEP_SIZE, ".%.*s", text.size < 60 ? (int)text.size : 60,
                 (const char *)text.data);
    } else {
        rtk_tree_spell(key, sizeof key, type != 0 ? type : RETICK_U64, bits, text);
        snprintf(out, STEP_SIZE, "[%s]", key);
    }
}

static void spell_node_step(const retick_tree *tree, uint32_t index, char out[STEP_SIZE])
{
    const rtk_node *node = &tree->nodes[index];
    const uint64_t bits = node->key.bits + (node->key.type == 0 ? tree->first_index : 0);
    spell_step(out, tree->nodes[node->parent].value.type, (node->flags & RTK_NODE_NAMED) != 0,
               node->key.type, bits, rtk_scalar_text(tree, &node->key));
}

static void spell_item_step(const retick_tree *tree, uint32_t index, char out[STEP_SIZE])
{
    const retick_item *item = &tree->items[index].item;
    const uint32_t parent = tree->items[index].parent;
    const uint32_t type = tree->items[parent].item.type;
    const retick_item *before = item;
    uint64_t position = 0;
    for (uint32_t at = parent + 1; at != index; at = before->next, position++) {
        before = &tree->items[at].item;
    }
    if (type == RETICK_MAP) {
        const retick_item *key = position % 2 != 0 ? before : item;
        spell_step(out, type, false, key->type, key->bits,
                   (rtk_span){(const uint8_t *)key->bytes, key->size});
    } else if (parent == RTK_ROOT_NODE && tree->items[parent].item.count == 1) {
        out[0] = '\0';
    } else {
        spell_step(out, type, type == RETICK_STRUCT, 0, position + tree->first_index,
                   (rtk_span){(const uint8_t *)item->name, item->name_size});
    }
}

static uint32_t parent_of(const retick_tree *tree, uint32_t index)
{
    const bool reads = (tree->wants & RETICK_TREE_READS) != 0;
    return reads ? tree->items[index].parent : tree->nodes[index].parent;
}

/* Leaves out the middle of a long path. */
static void spell_path(const retick_tree *tree, uint32_t index, char path[PATH_SIZE])
{
    size_t depth = 0;
    for (uint32_t at = index; at != 0 && parent_of(tree, at) != 0; at = parent_of(tree, at)) {
        depth++;
    }
    size_t size = (size_t)snprintf(path, PATH_SIZE, "%.255s", tree->name);
    while (depth-- > 0) {
        uint32_t at = index;
        size_t above = 0;
        for (size_t i = 0; i < depth; i++) {
            at = parent_of(tree, at);
        }
        for (uint32_t up = at; parent_of(tree, up) != 0; up = parent_of(tree, up)) {
            above++;
        }
        char step[STEP_SIZE];
        if (above > STEPS_AT_EACH_END && depth > STEPS_AT_EACH_END) {
            depth = STEPS_AT_EACH_END;
            snprintf(step, sizeof step, " ... ");
        } else if ((tree->wants & RETICK_TREE_READS) != 0) {
            spell_item_step(tree, at, step);
        } else {
            spell_node_step(tree, at, step);
        }
        size += (size_t)snprintf(path + size, PATH_SIZE - size, "%s", step);
    }
}

bool rtk_tree_fail_at(retick_tree *tree, uint32_t node, retick_result code, const char *format, ...)
{
    rtk_error error = {.code = code};
    va_list values;
    va_start(values, format);
    vsnprintf(error.message, sizeof error.message, format, values);
    va_end(values);
    char path[PATH_SIZE];
    char step[STEP_SIZE] = "";
    spell_path(tree, node, path);
    if (node != 0 && node == tree->open && tree->key.type != 0) {
        spell_step(step, tree->nodes[node].value.type, (tree->key_flags & RTK_NODE_NAMED) != 0,
                   tree->key.type, tree->key.bits, rtk_scalar_text(tree, &tree->key));
    }
    rtk_error_prefix(&error, "%s%s", path, step);
    return rtk_tree_fail_with(tree, &error);
}
