/* What a side's probe log holds of the frame in question. */
#ifndef RTK_PROBE_LOG_H
#define RTK_PROBE_LOG_H

#include "replay/line/line.h"
#include "replay/symbols/symbols.h"

typedef struct rtk_probe_log {
    rtk_log *log; /* null if the side has none, or no dump of the frame */
    rtk_frame frame;
    rtk_state end; /* of the frame */
    rtk_modules modules;
    rtk_span stacks;
    rtk_arena arena;
} rtk_probe_log;

/* `path` may be null. Free it whatever the result. */
bool rtk_probe_log_init(rtk_probe_log *probe_log, const char *path, int64_t frame,
                        rtk_error *error);
void rtk_probe_log_free(rtk_probe_log *probe_log);

/* The state after a phase, the `occurrence`th of that name in the frame. `position` gets its place
 * among the frame's phases. */
rtk_found rtk_probe_log_phase(const rtk_probe_log *probe_log, const char *phase,
                              uint32_t occurrence, rtk_state *state, uint32_t *position,
                              rtk_error *error);

#endif
