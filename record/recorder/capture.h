/* Takes in the rows of one frame: hashes them a tile at a time, and keeps them if a dump is wanted.
 */
#ifndef RTK_CAPTURE_H
#define RTK_CAPTURE_H

#include "record/model/hasher.h"
#include "record/recorder/binding.h"
#include "record/recorder/keys.h"

enum { RTK_STAGE_ROWS = 64 };

typedef enum rtk_key_check {
    RTK_CHECK_NO_KEYS,   /* between phases, where a duplicate may be passing */
    RTK_CHECK_SOME_KEYS, /* small tables always, large ones now and then */
    RTK_CHECK_ALL_KEYS
} rtk_key_check;

/* One table's progress. */
typedef struct rtk_intake {
    const rtk_binding *binding;
    uint32_t count;      /* rows so far */
    uint32_t last_count; /* in the capture before */
    bool checks_keys;
    rtk_keys keys;

    /* Rows that come singly wait here, so that they can be turned into columns together. */
    uint8_t *stage;
    uint32_t stage_size; /* of one row's numbers; zero if the table is not staged */
    uint32_t staged;
    uint32_t stage_room; /* rows that may be staged with no further check */
    uint32_t *next_key; /* while there is room: the given key's low word in the next row, or null */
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

/* For rows too short to repay a call to memcpy. */
static inline void rtk_copy_short(uint8_t *to, const uint8_t *from, size_t size)
{
    enum { STEP = 16 };
    if (size < STEP || size > 4 * STEP) {
        memcpy(to, from, size);
        return;
    }
    memcpy(to, from, STEP);
    if (size > 2 * STEP) {
        memcpy(to + STEP, from + STEP, STEP);
        memcpy(to + size - 2 * STEP, from + size - 2 * STEP, STEP);
    }
    memcpy(to + size - STEP, from + size - STEP, STEP);
}

/* The quick way for one row of numbers, while `stage_room` lasts. */
static inline void rtk_capture_stage(rtk_intake *intake, const uint8_t *row)
{
    uint8_t *slot = intake->stage + (size_t)intake->staged * intake->stage_size;
    intake->stage_room--;
    intake->staged++;
    intake->count++;
    rtk_copy_short(slot, row + intake->binding->numbers_start, intake->stage_size);
}

/* The same for a table with a given key. */
static inline void rtk_capture_stage_keyed(rtk_intake *intake, uint64_t key, const uint8_t *row)
{
    intake->next_key[0] = (uint32_t)key;
    intake->next_key[RTK_TILE_ROWS] = (uint32_t)(key >> 32);
    intake->next_key++;
    rtk_capture_stage(intake, row);
}

/* Completes `state.tables`, if it is kept, and `digest`. */
bool rtk_capture_end(rtk_capture *capture, uint64_t trace_hash, uint64_t trace_count,
                     rtk_error *error);

#endif
