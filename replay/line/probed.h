/* What a side's probe log holds of the frame in question. */
#ifndef RTK_PROBED_H
#define RTK_PROBED_H

#include "replay/line/symbols.h"

typedef struct rtk_probed {
    rtk_log *log; /* null if the side has none, or no dump of the frame */
    rtk_frame frame;
    rtk_state end; /* of the frame */
    rtk_modules modules;
    rtk_span stacks;
    rtk_arena arena;
} rtk_probed;

/* `path` may be null. Free it whatever the result. */
bool rtk_probed_init(rtk_probed *probed, const char *path, int64_t frame, rtk_error *error);
void rtk_probed_free(rtk_probed *probed);

/* The state after a phase, the `occurrence`th of that name in the frame. `position` gets its place
 * among the frame's phases. */
rtk_found rtk_probed_phase(const rtk_probed *probed, const char *phase, uint32_t occurrence,
                           rtk_state *state, uint32_t *position, rtk_error *error);

#endif
