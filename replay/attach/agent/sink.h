/* Where values.c puts values: into a tree, as the words of a checksum, or into the survey. The
 * words are those that docs/format.md defines for the same tree. */
#ifndef RTK_SINK_H
#define RTK_SINK_H

#include "replay/attach/agent/agent.h"

enum { RTK_SINK_WORDS = 1024 };

typedef enum rtk_sink_kind { RTK_SINK_TREE, RTK_SINK_CHECKSUM, RTK_SINK_SURVEY } rtk_sink_kind;

/* The member being put, by the name that a setting gives it: from its type or its global on. */
typedef struct rtk_member_name {
    const struct rtk_member_name *outer;
    const char *name;
} rtk_member_name;

typedef struct rtk_value_sink {
    rtk_sink_kind kind;
    retick_tree *tree;
    bool wants_cosmetic;
    bool needs_tree; /* it met a map, whose order only a tree knows */
    rtk_slot *slot;
    const rtk_member_name *member;
    uint32_t parent; /* the object being put, and the next of its children */
    uint32_t child;
    size_t count;
    uint64_t words[RTK_SINK_WORDS];
} rtk_value_sink;

static inline void rtk_sink_flush(rtk_value_sink *sink)
{
    retick_put_words(sink->tree, sink->words, sink->count);
    sink->count = 0;
}

/* The last word stays in the sink, so that it can be taken back. */
static inline void rtk_sink_word(rtk_value_sink *sink, uint64_t word)
{
    if (sink->kind == RTK_SINK_SURVEY) {
        rtk_survey_word(sink->slot, word);
        return;
    }
    if (sink->count == RTK_SINK_WORDS) {
        rtk_sink_flush(sink);
    }
    sink->words[sink->count++] = word;
}

static inline void rtk_sink_open(rtk_value_sink *sink, uint32_t shape)
{
    if (sink->kind == RTK_SINK_TREE) {
        retick_put_open(sink->tree, shape);
    }
}

/* `keys` is the sum of the words of the names; in a list, RETICK_WORD_ELEMENT for each element. */
static inline void rtk_sink_close(rtk_value_sink *sink, uint64_t keys)
{
    if (sink->kind == RTK_SINK_TREE) {
        retick_put_close(sink->tree);
    } else {
        rtk_sink_word(sink, RETICK_WORD_EMPTY + keys);
    }
}

static inline void rtk_sink_name(rtk_value_sink *sink, const char *name, uint32_t flags)
{
    if (sink->kind == RTK_SINK_TREE) {
        retick_put_name(sink->tree, name, strlen(name), flags);
    }
}

/* unfollowed.c: tells the tool, once, that what a member leads to is not compared. */
void rtk_tell_unfollowed(const rtk_member_name *member, rtk_slot_note note);

static inline void rtk_sink_note(rtk_value_sink *sink, rtk_slot_note note)
{
    if (sink->kind == RTK_SINK_SURVEY) {
        rtk_survey_note(sink->slot, note);
    } else if (note == RTK_SLOT_UNFOLLOWED || note == RTK_SLOT_UNSIZED) {
        rtk_tell_unfollowed(sink->member, note);
    }
}

/* ---- leaves.c: single values ---- */

void rtk_sink_null(rtk_value_sink *sink);
void rtk_sink_numbers(rtk_value_sink *sink, const rtk_plan_type *type, uintptr_t address,
                      size_t count);

/* A number or an enum that is not, as it stands, in the game's memory. */
void rtk_sink_bits(rtk_value_sink *sink, const rtk_plan_type *type, uint64_t bits);
void rtk_sink_bit_field(rtk_value_sink *sink, const rtk_plan_member *member, uintptr_t address);
void rtk_sink_bytes(rtk_value_sink *sink, uint32_t type, uintptr_t address, size_t size);
void rtk_sink_reference(rtk_value_sink *sink, uintptr_t address, const rtk_plan_type *target);
void rtk_sink_bit_vector(rtk_value_sink *sink, const rtk_plan_type *type, uintptr_t address);

/* Puts an array of char as text, unless it looks like numbers. */
bool rtk_sink_chars(rtk_value_sink *sink, uintptr_t address, size_t size);

/* Tells the recorder which of the game's bytes the value just put or opened stands for. */
void rtk_sink_source(rtk_value_sink *sink, uintptr_t address, size_t size);

/* The word of a number. Conversions are exact, so the floating-point mode has no say in them. */
static inline uint64_t rtk_number_word(const rtk_plan_type *type, uintptr_t address)
{
    enum { EXPONENT = 0x7f800000 };
    uint32_t bits = 0;
    double number = 0;
    if (type->number == RETICK_F64) {
        return rtk_load_pointer(address);
    }
    if (type->size != sizeof bits || type->number == RETICK_BOOL) {
        return retick_bits_word(type->number,
                                rtk_load_integer(address, type->size, rtk_is_signed(type)));
    }
    memcpy(&bits, (const void *)address, sizeof bits);
    if (type->number == RETICK_I32) {
        number = (int32_t)bits;
    } else if (type->number == RETICK_U32) {
        number = (double)(int64_t)bits;
    } else if ((bits & EXPONENT) != EXPONENT && ((bits & EXPONENT) != 0 || bits << 1 == 0)) {
        float narrow = 0;
        memcpy(&narrow, &bits, sizeof narrow);
        number = narrow;
    } else {
        return retick_bits_word(RETICK_F32, bits);
    }
    uint64_t word = 0;
    memcpy(&word, &number, sizeof word);
    return word;
}

#endif
