/* Takes in the rows of one frame: hashes them a tile at a time, and keeps them if a dump is wanted.
 */
#ifndef RTK_CAPTURE_H
#define RTK_CAPTURE_H

#include "record/recorder/keys.h"
#include "record/recorder/tile_cache.h"

typedef enum rtk_key_check {
    RTK_CHECK_NO_KEYS,   /* between phases, where a duplicate may be passing */
    RTK_CHECK_SOME_KEYS, /* small tables always, large ones now and then */
    RTK_CHECK_ALL_KEYS
} rtk_key_check;

/* What a row has besides its span. */
typedef enum rtk_row_kind { RTK_ROW_SPAN_ONLY, RTK_ROW_GIVEN_KEY, RTK_ROW_OTHERS } rtk_row_kind;

/* One table's progress. */
typedef struct rtk_intake {
    const rtk_binding *binding;
    uint32_t count;      /* rows so far */
    uint32_t last_count; /* in the capture before */
    bool checks_keys;
    rtk_keys keys;

    rtk_tile_cache cache;

    /* The spans of rows that come singly wait here, to be turned into columns together. */
    uint8_t *stage; /* for a tile, at the binding's pitch; null until it is needed */
    uint32_t staged;
    uint32_t stage_room;  /* rows that may be staged with no further check */
    uint32_t *tile_words; /* while there is room: the first word of the tile being filled */
    uint32_t key_word;    /* of a given key */
    rtk_row_kind row_kind;
} rtk_intake;

typedef struct rtk_capture {
    const rtk_schema *schema;
    void *user;
    rtk_state state;
    rtk_digest digest;
    rtk_hasher hasher;
    rtk_key_slots key_slots;
    uint32_t serial;
    bool keeps; /* else only the tile being filled is held */
    rtk_key_check key_check;
    rtk_intake *intakes[RTK_MAX_TABLES]; /* by table index; null for input tables */
} rtk_capture;

void rtk_capture_init(rtk_capture *capture, const rtk_schema *schema, const rtk_kernels *kernels,
                      void *user);
void rtk_capture_free(rtk_capture *capture);

/* For each state table, when it is defined. The intake lives in `arena`. */
bool rtk_capture_add_table(rtk_capture *capture, const rtk_binding *binding, rtk_arena *arena,
                           rtk_error *error);

/* Empties the tables. Traces are left alone. */
bool rtk_capture_begin(rtk_capture *capture, bool keep, rtk_key_check key_check, rtk_error *error);

/* `given_key` counts only in a table that has one. */
bool rtk_capture_rows(rtk_capture *capture, rtk_intake *intake, const rtk_handover *rows,
                      uint64_t given_key, rtk_error *error);

/* The quick way for one row, while `stage_room` lasts. Returns where its first word goes, for the
 * caller to fill in any fields outside the span. */
static inline uint32_t *rtk_capture_stage(rtk_intake *intake, const uint8_t *row)
{
    const rtk_binding *binding = intake->binding;
    uint32_t *words = intake->tile_words + intake->count % RTK_TILE_ROWS;
    uint8_t *slot = intake->stage + (size_t)intake->staged * binding->span_pitch;
    intake->stage_room--;
    intake->staged++;
    intake->count++;
    rtk_copy_short(slot, row + binding->span_start, binding->span_size);
    return words;
}

/* The whole of it, for RTK_ROW_GIVEN_KEY. */
static inline void rtk_capture_stage_keyed(rtk_intake *intake, uint64_t key, const uint8_t *row)
{
    uint32_t *low = intake->tile_words + intake->count % RTK_TILE_ROWS +
                    (size_t)intake->key_word * RTK_TILE_ROWS;
    low[0] = (uint32_t)key;
    low[RTK_TILE_ROWS] = (uint32_t)(key >> 32);
    rtk_capture_stage(intake, row);
}

/* Where the table's row of this number is stored. */
static inline uint32_t rtk_capture_stored_row(const rtk_capture *capture, uint32_t row)
{
    return capture->keeps ? row : row % RTK_TILE_ROWS;
}

/* The whole of it, for RTK_ROW_OTHERS. It may call the game. */
static inline bool rtk_capture_stage_others(rtk_capture *capture, rtk_intake *intake, uint64_t key,
                                            const uint8_t *row, rtk_error *error)
{
    const rtk_binding *binding = intake->binding;
    const rtk_gather gather = {binding, NULL, capture->user, key,
                               &capture->state.tables.rows[binding->table->index]};
    const uint32_t stored = rtk_capture_stored_row(capture, intake->count);
    return rtk_gather_row_others(&gather, row, rtk_capture_stage(intake, row), stored, error);
}

/* Completes `state.tables`, if it is kept, and `digest`. */
bool rtk_capture_end(rtk_capture *capture, uint64_t trace_hash, uint64_t trace_count,
                     rtk_error *error);

#endif
