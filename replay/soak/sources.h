/* The logs of the corpus, in memory, and which of them may lend each other inputs. */
#ifndef RTK_SOAK_SOURCES_H
#define RTK_SOAK_SOURCES_H

#include "diff/open/opened_log.h"
#include "replay/soak/values.h"

/* How many rows one call of retick_input has had in a frame. A game has room for `most`, and may
 * count on `least`. */
typedef struct rtk_call_limits {
    const rtk_match_input *example;
    uint32_t least;
    uint32_t most;
    uint64_t frames; /* in which it had any */
} rtk_call_limits;

/* The logs of one program that have the same input tables. */
typedef struct rtk_game_inputs {
    uint64_t signature;
    rtk_schema schema;
    RTK_LIST(const rtk_soak_match *) matches;
    uint64_t frames;
    rtk_seen_values seen;
    RTK_LIST(rtk_call_limits) calls;
    rtk_number_map by_call; /* indexes in that, plus one */
    double longest_seconds; /* that a platform has taken for one of the logs */
} rtk_game_inputs;

typedef struct rtk_soak_source {
    const char *name;      /* the caller's */
    rtk_opened_log opened; /* only its path */
    bool starts_from_snapshot;
    rtk_game_inputs *game;
    rtk_soak_match match;
} rtk_soak_source;

/* Zero is an empty one. */
typedef struct rtk_soak_sources {
    RTK_LIST(rtk_soak_source *) logs;
    RTK_LIST(rtk_game_inputs *) games;
    uint64_t input_count;
} rtk_soak_sources;

/* After a failure that is not for memory, the sources are as good as before. */
bool rtk_soak_sources_add(rtk_soak_sources *sources, const char *name, rtk_error *error);
void rtk_soak_sources_free(rtk_soak_sources *sources);

static inline rtk_named_log rtk_soak_source_log(const rtk_soak_source *source)
{
    return (rtk_named_log){source->opened.log_path, source->name};
}

/* Of the call that an input of a frame belongs to. */
const rtk_call_limits *rtk_call_limits_of(const rtk_game_inputs *game,
                                          const rtk_match_input *input);

#endif
