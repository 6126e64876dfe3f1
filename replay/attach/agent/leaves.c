/* Single values, into each kind of sink. */
#include "replay/attach/agent/sink.h"

#include "record/nested/tree.h"

enum { MIN_TEXT = 3 };

/* Null if the value that was just put has no node, as a map's key has none. */
static rtk_node *last_node(const rtk_value_sink *sink)
{
    retick_tree *tree = sink->tree;
    return sink->kind == RTK_SINK_TREE && rtk_tree_works(tree) && tree->key.type == 0 &&
                   tree->node_count > RTK_ROOT_NODE
               ? &tree->nodes[tree->node_count - 1]
               : NULL;
}

void rtk_sink_source(rtk_value_sink *sink, uintptr_t address, size_t size)
{
    rtk_node *node = last_node(sink);
    if (node != NULL) {
        node->address = (const void *)address;
        node->width = (uint8_t)size;
    }
}

void rtk_sink_null(rtk_value_sink *sink)
{
    if (sink->kind == RTK_SINK_TREE) {
        retick_put_bits(sink->tree, RETICK_NULL, 0);
    } else {
        rtk_sink_word(sink, RETICK_WORD_NULL);
    }
}

static void put_named(rtk_value_sink *sink, int32_t value, const char *name)
{
    if (sink->kind == RTK_SINK_TREE) {
        retick_put_enum(sink->tree, value, name, strlen(name));
    } else {
        const double number = value;
        uint64_t word = 0;
        memcpy(&word, &number, sizeof word);
        rtk_sink_word(sink, word);
    }
}

static const char *enum_name(const rtk_plan_type *type, int64_t value)
{
    const rtk_plan_member *names = rtk_members_of(type);
    if (value >= 0 && value < type->member_count && names[value].value == value) {
        return rtk_text_at(names[value].name);
    }
    for (uint32_t i = 0; value == (int32_t)value && i < type->member_count; i++) {
        if (names[i].value == value) {
            return rtk_text_at(names[i].name);
        }
    }
    return NULL;
}

void rtk_sink_bits(rtk_value_sink *sink, const rtk_plan_type *type, uint64_t bits)
{
    if (sink->kind != RTK_SINK_TREE) {
        rtk_sink_word(sink, retick_bits_word(type->number, bits));
        return;
    }
    const char *name = type->kind == RTK_KIND_ENUM ? enum_name(type, (int64_t)bits) : NULL;
    if (name != NULL) {
        put_named(sink, (int32_t)bits, name);
        return;
    }
    retick_put_bits(sink->tree, type->number, bits);
    rtk_node *node = (type->flags & RTK_TYPE_FIXED) != 0 ? last_node(sink) : NULL;
    if (node != NULL && node->value.type == type->number) {
        node->value.fraction_bits = (uint32_t)type->count;
    }
}

void rtk_sink_numbers(rtk_value_sink *sink, const rtk_plan_type *type, uintptr_t address,
                      size_t count)
{
    if (sink->kind == RTK_SINK_SURVEY) {
        rtk_survey_numbers(sink->slot, address, type->size, count);
        return;
    }
    for (size_t i = 0; i < count; i++, address += type->size) {
        if (sink->kind == RTK_SINK_CHECKSUM) {
            rtk_sink_word(sink, rtk_number_word(type, address));
            continue;
        }
        const size_t nodes = sink->tree->node_count;
        rtk_sink_bits(sink, type, rtk_load_integer(address, type->size, rtk_is_signed(type)));
        if (sink->tree->node_count > nodes) {
            rtk_sink_source(sink, address, type->size);
        }
    }
}

void rtk_sink_bit_field(rtk_value_sink *sink, const rtk_plan_member *member, uintptr_t address)
{
    const uint64_t bits = rtk_load_member_bits(member, address);
    const size_t size = ((size_t)member->bit_offset + member->bit_size + 7) / 8;
    if (sink->kind == RTK_SINK_SURVEY) {
        rtk_survey_bits(sink->slot, bits, member->bit_offset, member->bit_size);
        return;
    }
    rtk_sink_bits(sink, rtk_type_at(member->type), bits);
    rtk_sink_source(sink, address, size <= 2 ? size : 1);
}

void rtk_sink_bytes(rtk_value_sink *sink, uint32_t type, uintptr_t address, size_t size)
{
    if (sink->kind == RTK_SINK_TREE) {
        retick_put_value(sink->tree, type, (const void *)address, size);
    } else if (sink->kind == RTK_SINK_SURVEY && type == RETICK_BLOB) {
        rtk_survey_numbers(sink->slot, address, 1, size);
    } else {
        rtk_sink_word(sink, retick_text_word((const void *)address, size));
    }
}

/* What follows the NUL of a text is whatever was there before, but in an array of numbers it
 * counts. So it is passed over only if it is all zero, or follows what is plainly text. */
bool rtk_sink_chars(rtk_value_sink *sink, uintptr_t address, size_t size)
{
    const uint8_t *bytes = (const uint8_t *)address;
    const size_t length = strnlen((const char *)bytes, size);
    bool is_text = true;
    for (size_t i = 0; i < length && is_text; i++) {
        is_text = bytes[i] >= ' ' || bytes[i] == '\n' || bytes[i] == '\t';
    }
    /* In a survey, bytes that are unset must hash as zeros do. */
    if (sink->kind == RTK_SINK_SURVEY && (length < MIN_TEXT || length == size)) {
        return false;
    }
    for (size_t i = length; i < size && is_text && length < MIN_TEXT; i++) {
        is_text = bytes[i] == 0;
    }
    if (is_text) {
        rtk_sink_bytes(sink, RETICK_STRING, address, length);
    }
    return is_text;
}

/* As an enum: its name is for people, and only its number is compared. */
void rtk_sink_reference(rtk_value_sink *sink, uintptr_t address, const rtk_plan_type *target)
{
    static char text[RTK_PATH_TEXT];
    const rtk_reference reference =
        rtk_reference_to(address, target, sink->kind == RTK_SINK_TREE ? text : NULL);
    if (reference.is_unfollowed) {
        rtk_sink_note(sink, RTK_SLOT_UNFOLLOWED);
    }
    put_named(sink, (int32_t)(reference.word ^ reference.word >> 32), text);
}

/* libc++ has the words and a size; libstdc++ two iterators, each of a word and a bit in it. */
void rtk_sink_bit_vector(rtk_value_sink *sink, const rtk_plan_type *type, uintptr_t address)
{
    const uintptr_t start = rtk_load_pointer(address);
    uint64_t count = rtk_load_pointer(address + sizeof start);
    if ((type->flags & RTK_TYPE_LIBCXX) == 0) {
        count = (rtk_load_pointer(address + 2 * sizeof start) - start) * 8 +
                rtk_load_integer(address + 3 * sizeof start, sizeof(uint32_t), false);
    }
    count = count <= INT32_MAX && rtk_readable(start, (count + 7) / 8) ? count : 0;
    rtk_sink_open(sink, RETICK_LIST);
    for (uint64_t i = 0; i < count; i++) {
        rtk_sink_bits(sink, rtk_type_at(type->element),
                      ((const uint8_t *)start)[i / 8] >> i % 8 & 1);
        rtk_sink_source(sink, start + i / 8, 1);
    }
    rtk_sink_close(sink, count * RETICK_WORD_ELEMENT);
}
