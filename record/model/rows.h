/* One table's rows in canonical form: columns of 32-bit words, in tiles of 256 rows. */
#ifndef RTK_ROWS_H
#define RTK_ROWS_H

#include "record/model/schema.h"

enum { RTK_TILE_ROWS = 256 };

typedef struct rtk_rows {
    const rtk_table *table;
    uint32_t count;
    uint32_t *words; /* by tile, then word, then row */
    size_t capacity; /* of `words` */
    rtk_buffer text; /* strings and blobs; their two words are an offset into it and a length */
} rtk_rows;

/* One word of the 256 rows of a tile. */
static inline uint32_t *rtk_rows_column(const rtk_rows *rows, uint32_t tile, uint32_t word)
{
    return rows->words + ((size_t)tile * rows->table->word_count + word) * RTK_TILE_ROWS;
}

static inline uint32_t *rtk_rows_word(const rtk_rows *rows, uint32_t row, uint32_t word)
{
    return rtk_rows_column(rows, row / RTK_TILE_ROWS, word) + row % RTK_TILE_ROWS;
}

static inline uint32_t rtk_tile_count(uint32_t row_count)
{
    return (row_count + RTK_TILE_ROWS - 1) / RTK_TILE_ROWS;
}

/* How many of `row_count` rows fall in a tile. */
static inline uint32_t rtk_tile_rows(uint32_t row_count, uint32_t tile)
{
    const uint32_t left = row_count - tile * RTK_TILE_ROWS;
    return left < RTK_TILE_ROWS ? left : RTK_TILE_ROWS;
}

/* A number's bits: signed types sign-extended to 64, floats as their IEEE pattern. */
static inline uint64_t rtk_rows_bits(const rtk_rows *rows, uint32_t row, const rtk_field *field)
{
    const uint32_t *low = rtk_rows_word(rows, row, field->word);
    if (rtk_type_is_wide(field->type)) {
        return low[0] | (uint64_t)low[RTK_TILE_ROWS] << 32;
    }
    return rtk_type_is_signed(field->type) ? (uint64_t)(int64_t)(int32_t)low[0] : low[0];
}

static inline void rtk_rows_set_bits(rtk_rows *rows, uint32_t row, const rtk_field *field,
                                     uint64_t bits)
{
    uint32_t *low = rtk_rows_word(rows, row, field->word);
    low[0] = (uint32_t)bits;
    if (rtk_type_is_wide(field->type)) {
        low[RTK_TILE_ROWS] = (uint32_t)(bits >> 32);
    }
}

/* A string or blob. It is not NUL-terminated, and need not be valid UTF-8. */
static inline rtk_span rtk_rows_text(const rtk_rows *rows, uint32_t row, const rtk_field *field)
{
    const uint32_t *offset = rtk_rows_word(rows, row, field->word);
    const uint32_t size = offset[RTK_TILE_ROWS];
    return (rtk_span){size > 0 ? rows->text.data + offset[0] : (const uint8_t *)"", size};
}

bool rtk_rows_set_text(rtk_rows *rows, uint32_t row, const rtk_field *field, rtk_span text,
                       rtk_error *error);

/* Counts `size` more bytes, which the caller has put in the room at the end of `text`. */
bool rtk_rows_extend_text(rtk_rows *rows, size_t size, rtk_error *error);

/* Makes room for `count` rows, without changing how many there are. */
bool rtk_rows_reserve(rtk_rows *rows, size_t count, rtk_error *error);

/* Adds a row of zeros and empty strings at the end. */
bool rtk_rows_append(rtk_rows *rows, rtk_error *error);

/* Adds a copy of a row of a table with the same fields. */
bool rtk_rows_append_copy(rtk_rows *rows, const rtk_rows *from, uint32_t row, rtk_error *error);

/* Makes `rows` a copy of `from`, table and all. */
bool rtk_rows_copy(rtk_rows *rows, const rtk_rows *from, rtk_error *error);

/* Memory that `count` rows of a table take, text aside. */
uint64_t rtk_rows_bytes(const rtk_table *table, uint64_t count);

/* A hash of a row's key fields; equal keys give equal hashes in any log. */
uint64_t rtk_rows_key_hash(const rtk_rows *rows, uint32_t row);

/* Gives back memory that the rows have long outgrown the need for. */
void rtk_rows_trim(rtk_rows *rows);

void rtk_rows_clear(rtk_rows *rows);
void rtk_rows_free(rtk_rows *rows);

/* Rows for each table of a schema, by table index. */
typedef struct rtk_tables {
    const retick_allocator *allocator;
    rtk_rows *rows;
    size_t capacity;
    uint32_t count;
} rtk_tables;

/* A table's rows; none if it has got none. Never null. An empty result may have no `table`. */
const rtk_rows *rtk_tables_get(const rtk_tables *tables, const rtk_table *table);

/* A table's rows to add to, or null. Valid until the next call for another table. */
rtk_rows *rtk_tables_edit(rtk_tables *tables, const rtk_table *table, rtk_error *error);

/* Fails if the tables together are past RTK_MAX_STATE_BYTES. */
bool rtk_tables_check_size(const rtk_tables *tables, rtk_error *error);

bool rtk_tables_copy(rtk_tables *tables, const rtk_tables *from, rtk_error *error);
void rtk_tables_clear(rtk_tables *tables);
void rtk_tables_free(rtk_tables *tables);

#endif
