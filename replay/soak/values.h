/* The values within an input, and those that a corpus has had in each place. */
#ifndef RTK_SOAK_VALUES_H
#define RTK_SOAK_VALUES_H

#include "replay/soak/match.h"
#include "support/number_map.h"

enum { RTK_MAX_INPUT_VALUES = 256 };

/* A field of a row, or a nested value with all that it holds. */
typedef struct rtk_input_value {
    uint64_t place; /* a hash of its table and path, in which a list's elements are all alike */
    rtk_span bytes; /* within the input's */
    bool is_single; /* no other value lies within it */
} rtk_input_value;

/* Of a larger input, the first. */
typedef struct rtk_input_values {
    rtk_input_value items[RTK_MAX_INPUT_VALUES];
    uint32_t count;
} rtk_input_values;

void rtk_input_values_list(rtk_input_values *values, const rtk_schema *schema,
                           const rtk_match_input *input);

/* Points the input at a copy in which `part` of its bytes is `other`. False without memory. */
bool rtk_input_replace(rtk_match_input *input, rtk_span part, rtk_span other, rtk_arena *arena);

typedef struct rtk_seen_value {
    rtk_span bytes;
    const rtk_match_input *example;
} rtk_seen_value;

typedef struct rtk_seen_place {
    RTK_LIST(rtk_seen_value) values; /* each once */
} rtk_seen_place;

/* Zero is an empty one. It points into the matches that were added. */
typedef struct rtk_seen_values {
    RTK_LIST(rtk_seen_place) places;
    RTK_LIST(uint32_t) frame_places; /* indexes of those that are not the set-up's */
    rtk_number_map by_place;         /* indexes, plus one */
    rtk_number_map known;
} rtk_seen_values;

/* False without memory. */
bool rtk_seen_values_add(rtk_seen_values *seen, const rtk_soak_match *match);

/* Null if the corpus has no value there. */
const rtk_seen_place *rtk_seen_at(const rtk_seen_values *seen, uint64_t place);

void rtk_seen_values_free(rtk_seen_values *seen);

#endif
