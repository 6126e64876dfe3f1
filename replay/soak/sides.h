/* The sides of a soak: the platforms, or else one platform under each experiment of hunt. */
#ifndef RTK_SOAK_SIDES_H
#define RTK_SOAK_SIDES_H

#include "replay/hunt/pinned_run.h"
#include "replay/soak/soak.h"

/* It must not move once filled in. */
typedef struct rtk_soak_sides {
    RTK_LIST(rtk_soak_side) list;

    /* Private. */
    rtk_finding words; /* only for its memory */
    rtk_launch program;
    rtk_path default_program;
    const char *default_words[2];
    rtk_hunt_options hunt;
    rtk_pinned_run *pinned;
    RTK_LIST(rtk_staged_run *) staged;
} rtk_soak_sides;

/* Sets the sides of `options`, whose logs are there already. A note of `soak` lists the
 * experiments that cannot run. Free it whatever the result. */
bool rtk_soak_sides_init(rtk_soak_sides *sides, const rtk_platform *platforms, size_t count,
                         rtk_soak_options *options, rtk_soak *soak, rtk_error *error);
void rtk_soak_sides_free(rtk_soak_sides *sides);

#endif
