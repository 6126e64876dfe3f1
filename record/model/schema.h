/* A log's tables and fields, with arrays and nested structs spelled out as single fields. */
#ifndef RTK_SCHEMA_H
#define RTK_SCHEMA_H

#include "record/base/bytes.h"
#include "record/base/error.h"
#include "record/base/limits.h"

typedef struct rtk_field {
    const char *name;
    retick_type type; /* never RETICK_CSTRING or RETICK_STRUCT */
    uint32_t flags;   /* RETICK_KEY, RETICK_COSMETIC, RETICK_RNG */
    uint32_t fraction_bits;
    uint32_t name_count;
    const retick_enum_name *names;

    /* Filled in by rtk_schema_add. */
    uint32_t word; /* its first 32-bit word in a row; wide and text fields take two */
    uint32_t slot; /* its place in rtk_digest.fields; RTK_NO_SLOT if it is never hashed */
    uint64_t name_hash;
} rtk_field;

#define RTK_NO_SLOT UINT32_MAX

typedef struct rtk_table {
    const char *name;
    uint32_t flags; /* retick_table_flags */
    uint32_t index; /* in its schema */
    uint32_t field_count;
    const rtk_field *fields; /* as declared */
    const uint32_t *by_name; /* indices of `fields` in name order */
    uint32_t key_count;
    uint32_t keys[RTK_MAX_KEY_FIELDS]; /* indices of the key fields, in name order */
    uint32_t word_count;
    uint32_t slot_end;     /* slots taken by this table and those before it */
    uint32_t hashed_count; /* fields with a slot; without any, even its row count is not hashed */
    bool has_text;
    uint64_t name_hash;
} rtk_table;

/* Tables are only ever added, and never move. */
typedef struct rtk_schema {
    rtk_arena arena;
    uint32_t table_count;
    uint32_t field_count;
    uint32_t enum_name_count;
    const rtk_table *tables[RTK_MAX_TABLES]; /* as defined */
    uint16_t by_name[RTK_MAX_TABLES];        /* indices of `tables` in name order */
} rtk_schema;

/* Checks and copies a table. Returns null for a bad or duplicate name, or past a limit. */
const rtk_table *rtk_schema_add(rtk_schema *schema, const char *name, uint32_t flags,
                                const rtk_field *fields, size_t count, rtk_error *error);
void rtk_schema_free(rtk_schema *schema);

/* Null if there is none of that name. */
const rtk_table *rtk_schema_find(const rtk_schema *schema, const char *name);
const rtk_field *rtk_table_find(const rtk_table *table, const char *name);

/* "i32", "fix16", "string" and so on. */
const char *rtk_type_name(retick_type type);

static inline bool rtk_type_is_text(retick_type type)
{
    return type == RETICK_STRING || type == RETICK_BLOB;
}

static inline bool rtk_type_is_float(retick_type type)
{
    return type == RETICK_F32 || type == RETICK_F64;
}

/* Whether it is a number of 64 bits. */
static inline bool rtk_type_is_wide(retick_type type)
{
    return type == RETICK_I64 || type == RETICK_U64 || type == RETICK_F64 || type == RETICK_FIXED64;
}

/* Whether it is a signed integer, an enum or fixed point. */
static inline bool rtk_type_is_signed(retick_type type)
{
    return type == RETICK_I8 || type == RETICK_I16 || type == RETICK_I32 || type == RETICK_I64 ||
           type == RETICK_FIX16 || type == RETICK_FIXED32 || type == RETICK_FIXED64 ||
           type == RETICK_ENUM;
}

static inline uint32_t rtk_type_words(retick_type type)
{
    return rtk_type_is_wide(type) || rtk_type_is_text(type) ? 2 : 1;
}

#endif
