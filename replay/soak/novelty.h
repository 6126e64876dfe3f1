/* Tells from a run's checksums whether it reached a state that no earlier run did. */
#ifndef RTK_SOAK_NOVELTY_H
#define RTK_SOAK_NOVELTY_H

#include "record/base/error.h"
#include "support/list.h"
#include "support/number_map.h"

/* A feature is one aspect of a frame, such as a field, and the value that it had. */
typedef struct rtk_feature {
    uint64_t aspect;
    uint64_t value;
    uint32_t frame; /* the first to have it, counted from 1 */
} rtk_feature;

typedef struct rtk_features {
    RTK_LIST(rtk_feature) list;
} rtk_features;

typedef struct rtk_aspect {
    uint32_t value_count;
    uint32_t finder; /* the match that showed its latest new value */
    uint32_t frame;  /* in which it did */
} rtk_aspect;

/* Zero is an empty one. */
typedef struct rtk_novelty {
    RTK_LIST(rtk_aspect) aspects;
    rtk_number_map by_aspect; /* indexes in that, plus one */
    rtk_number_map seen;
} rtk_novelty;

/* Lists the features of a log that are not yet known. Any number of threads may do so at once. Free
 * the list's items whatever the result. */
bool rtk_novelty_find(const rtk_novelty *known, const char *log, rtk_features *features,
                      rtk_error *error);

/* Makes them known, as found by `finder`. RTK_NONE if all were by now; RTK_FAILED without memory.
 */
rtk_found rtk_novelty_add(rtk_novelty *known, const rtk_features *features, uint32_t finder);

/* Whether an aspect has so few values that a new one means something, as a door's state does and a
 * position does not. */
bool rtk_aspect_is_telling(const rtk_aspect *aspect);

void rtk_novelty_free(rtk_novelty *known);

#endif
