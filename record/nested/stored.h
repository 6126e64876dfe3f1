/* How nested values are stored, for the library that writes them and the tools that read them.
 * docs/format.md is the specification.
 *
 * State is an ordered table with a row for each value, children before their parent. Its one hashed
 * field is the value's word, which depends on no language's types; the other fields are cosmetic,
 * and say what and where the value is. Inputs, snapshots and cosmetic members are packed. */
#ifndef RTK_NESTED_STORED_H
#define RTK_NESTED_STORED_H

#include "record/model/rows.h"

/* Two texts: a language, and the table that is in it, or nothing for the whole game. */
#define RTK_NOTE_LANGUAGE "language"

/* Bytes of an object that changed and are not described: text, as retick_put_layout's `type`; the
 * object's size; and each offset. All numbers are varints. */
#define RTK_NOTE_UNDESCRIBED "undescribed"

enum {
    RTK_SHAPE_ENTRY = 38,   /* a map's key that is not a single value, and then its value */
    RTK_SHAPE_UNKNOWN = 39, /* never stored: a word that was worked out, and fits no known value */
    RTK_MAX_TREE_VALUES = 1 << 22
};

/* ---- Words ---- */

/* Of RETICK_NULL or a number. */
uint64_t rtk_bits_word(uint32_t type, uint64_t bits);

/* What a key adds to its parent's word, given the key's own. */
uint64_t rtk_key_word(uint32_t type, uint64_t word);

/* ---- State ---- */

typedef enum rtk_tree_field {
    RTK_TREE_WORD,
    RTK_TREE_TYPE,   /* a retick_type or a shape */
    RTK_TREE_PARENT, /* how many rows below lies its parent; 0 for the root */
    RTK_TREE_SIZE,   /* how many rows above are its descendants */
    RTK_TREE_STEP,   /* from its parent: an rtk_step_kind, and what that says */
    RTK_TREE_TEXT,   /* see rtk_tree_row */
    RTK_TREE_FIELDS
} rtk_tree_field;

extern const retick_field rtk_tree_fields[RTK_TREE_FIELDS];

typedef enum rtk_step_kind {
    RTK_STEP_NONE,        /* the root, or an entry's value */
    RTK_STEP_MEMBER,      /* a name */
    RTK_STEP_KEY,         /* packed values: a map's key, or an element's key members */
    RTK_STEP_INDEX,       /* a varint, as the game's language counts */
    RTK_STEP_ALTERNATIVE, /* a name, which is no part of the path */
    RTK_STEP_ENTRY_KEY
} rtk_step_kind;

#define RTK_NO_PARENT UINT32_MAX

/* A row, checked so that `first` and `parent` are rows of the table, whatever the log says. */
typedef struct rtk_tree_row {
    uint32_t type;
    uint64_t word;
    uint64_t bits;   /* a number's, as its type has them; a link's row */
    rtk_span text;   /* a string, a blob, an enum's name, or a struct of cosmetic members, packed */
    uint32_t first;  /* of its descendants; its own row if it has none */
    uint32_t parent; /* or RTK_NO_PARENT */
    rtk_step_kind step_kind;
    rtk_span step;
} rtk_tree_row;

/* Whether a table holds nested state. Accepts null. */
bool rtk_table_is_tree(const rtk_table *table);

rtk_tree_row rtk_tree_read(const rtk_rows *rows, uint32_t row);

/* A hash of a row's path, which finds the same value in another frame of the same program. */
uint64_t rtk_tree_path_hash(const rtk_rows *rows, uint32_t row);

/* Of an integer that is fixed point, from 1 to 63; or else 0. They follow a large one's bits. */
static inline uint32_t rtk_tree_fraction_bits(const rtk_tree_row *row)
{
    const bool is_integer = row->type >= RETICK_I8 && row->type <= RETICK_I64;
    return is_integer && row->text.size % 8 == 1 ? row->text.data[row->text.size - 1] % 64U : 0;
}

static inline bool rtk_shape_has_children(uint32_t type)
{
    return type == RETICK_STRUCT || (type >= RETICK_LIST && type <= RETICK_CHOICE) ||
           type == RTK_SHAPE_ENTRY;
}

/* Whether it is a type of number that a nested value can have. */
static inline bool rtk_shape_is_number(uint32_t type)
{
    return (type >= RETICK_I8 && type <= RETICK_F64) || type == RETICK_BOOL || type == RETICK_ENUM;
}

/* "a list", "a number" and so on. */
const char *rtk_shape_words(uint32_t type);

/* ---- Packed values ---- */

/* An input table's one field, a blob. */
#define RTK_PACKED_FIELD "(value)"

enum { RTK_PACKED_SHARED = 0x40, RTK_PACKED_COSMETIC = 0x80 };

/* A packed value without its children, which follow it. */
typedef struct rtk_packed {
    uint32_t type;
    bool cosmetic;
    uint32_t object; /* of a link or a shared value: its number, from 1 */
    uint32_t count;  /* of children; a map's key and value are two */
    uint64_t bits;
    rtk_span text;
    rtk_span name;
} rtk_packed;

static inline bool rtk_field_is_packed(const rtk_field *field)
{
    return field->type == RETICK_BLOB && strcmp(field->name, RTK_PACKED_FIELD) == 0;
}

/* Reads the next value, a child of one of type `parent`. False, and a failed cursor, if it is bad.
 */
bool rtk_packed_next(rtk_cursor *cursor, uint32_t parent, rtk_packed *value);

/* The word of a packed value that has no children. */
uint64_t rtk_packed_word(const rtk_packed *value);

#endif
