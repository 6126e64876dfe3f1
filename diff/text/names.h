/* What a column's name says about its part: the vocabulary behind the guesses. Letter case,
 * underscores, spaces and a unit in brackets do not count. */
#ifndef RTK_TEXT_NAMES_H
#define RTK_TEXT_NAMES_H

#include "record/base/bytes.h"

/* A higher rank wins; two names of the highest rank are an ambiguity. */
typedef enum rtk_frame_rank {
    RTK_NOT_A_FRAME,
    RTK_FRAME_BY_CYCLE, /* cycle, generation, epoch */
    RTK_FRAME_BY_TIME,  /* time, t, seconds */
    RTK_FRAME_NESTED,   /* world.tick */
    RTK_FRAME_BY_NAME   /* frame, tick, step, turn */
} rtk_frame_rank;

typedef enum rtk_key_rank {
    RTK_NOT_A_KEY,
    RTK_KEY_BY_LABEL, /* name, index */
    RTK_KEY_BY_NOUN,  /* agent, target_id */
    RTK_KEY_BY_NAME   /* id, key, uuid, entity_id */
} rtk_key_rank;

rtk_frame_rank rtk_name_frame_rank(rtk_span name);
rtk_key_rank rtk_name_key_rank(rtk_span name);

/* type, event, kind: may say which table a record belongs to. */
bool rtk_name_is_kind(rtk_span name);

/* frames, ticks, snapshots: a list with an item for each frame. */
bool rtk_name_is_frame_list(rtk_span name);

/* rng, seed, SharedRandom. */
bool rtk_name_is_random(rtk_span name);

/* player, host, date: in a header, says who wrote the file and when. */
bool rtk_name_is_provenance(rtk_span name);

/* A line such as "--- frame 12 ---" or "# Step: 3". `lead` and `rest` are the words before and
 * after. */
typedef struct rtk_marker {
    rtk_span lead;
    rtk_span name;
    rtk_span value;
    rtk_span rest;
} rtk_marker;

/* `chosen` is the user's name for the frame, or null. */
bool rtk_marker_parse(rtk_span line, const char *chosen, rtk_marker *marker);

#endif
