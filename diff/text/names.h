/* What a column's name says about its part: the vocabulary behind the guesses. Letter case,
 * punctuation and a unit in brackets do not count. */
#ifndef RTK_TEXT_NAMES_H
#define RTK_TEXT_NAMES_H

#include "record/base/hash.h"

/* A higher rank wins. */
typedef enum rtk_frame_rank {
    RTK_NOT_A_FRAME,
    RTK_FRAME_BY_CYCLE, /* cycle, generation, seq */
    RTK_FRAME_BY_TIME,  /* time, t, seconds */
    RTK_FRAME_NESTED,   /* world.tick, gameTime; a counter before each line */
    RTK_FRAME_BY_NAME   /* frame, tick, step, turn */
} rtk_frame_rank;

typedef enum rtk_key_rank {
    RTK_NOT_A_KEY,
    RTK_KEY_BY_LABEL, /* name, index */
    RTK_KEY_BY_NOUN,  /* agent, target_id */
    RTK_KEY_BY_NAME   /* id, key, uuid, entity_id */
} rtk_key_rank;

typedef enum rtk_clock_rank {
    RTK_NOT_A_CLOCK,
    RTK_CLOCK_BY_VALUE, /* time, timestamp: a wall clock if its values look like one */
    RTK_CLOCK_FRACTION, /* nsecs: one if it follows one */
    RTK_CLOCK_BY_NAME   /* wall_time, cpu_time */
} rtk_clock_rank;

rtk_frame_rank rtk_name_frame_rank(rtk_span name);
rtk_key_rank rtk_name_key_rank(rtk_span name);
rtk_clock_rank rtk_name_clock_rank(rtk_span name);

/* type, event, kind: may say which table a record belongs to. */
bool rtk_name_is_kind(rtk_span name);

/* frames, ticks, snapshots: a list with an item for each frame. */
bool rtk_name_is_frame_list(rtk_span name);

/* n, index, number: in such an item, its frame. */
bool rtk_name_is_ordinal(rtk_span name);

/* seed, config, rules: beside such a list, the set-up. */
bool rtk_name_is_setup(rtk_span name);

/* rng, seed, SharedRandom. */
bool rtk_name_is_random(rtk_span name);

/* player, host, date: in the set-up, says who wrote the file, where and when. */
bool rtk_name_is_provenance(rtk_span name);

static inline uint64_t rtk_name_hash(rtk_span name)
{
    return XXH3_64bits(name.data, name.size);
}

#endif
