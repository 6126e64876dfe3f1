/* Makes a new match from an earlier one and the corpus. */
#ifndef RTK_SOAK_MUTATE_H
#define RTK_SOAK_MUTATE_H

#include "replay/soak/random.h"
#include "replay/soak/sources.h"

/* A match, and where it came from. */
typedef struct rtk_variant {
    const rtk_soak_source *source; /* whose frames it has */
    rtk_soak_match match;
    uint32_t played_count; /* of its frames; the rest are there for its own variants */
    uint32_t focus;        /* the frame in which it did something new, or zero */
    bool has_new_setup;    /* which no log of the corpus has, and the game may refuse */
} rtk_variant;

/* A log of the corpus as it is. False without memory. Free the match whatever the result. */
bool rtk_variant_of_source(rtk_variant *variant, const rtk_soak_source *source);

/* The same for a new match. It points into `parent`, whose arena must outlive it. */
bool rtk_variant_mutate(rtk_variant *variant, const rtk_variant *parent, rtk_random *random);

#endif
