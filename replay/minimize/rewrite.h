/* Copies a log with other inputs, or fewer frames, and without its dumps and notes. */
#ifndef RTK_REWRITE_H
#define RTK_REWRITE_H

#include "replay/run/logs.h"

/* Zero means default, but for `last_frame`. */
typedef struct rtk_rewriting {
    int64_t last_frame;  /* numbered as in the original; later frames go */
    bool keep_checksums; /* they are true only if no earlier input was changed */
    /* If the original ends just before `last_frame`, that is added as the frame of a crash. */
    bool adds_last_frame;
    bool has_start; /* keep the snapshot from which a replay of `start_at` would begin */
    int64_t start_at;

    /* May point a frame at other inputs, which must last until the next call, and renumber it.
     * RTK_NONE leaves the frame out. The set-up comes first, with the number RTK_NO_FRAME. */
    rtk_found (*edit)(const rtk_schema *schema, rtk_frame *frame, void *user, rtk_error *error);
    void *user;
} rtk_rewriting;

/* Writes a whole log, with the snapshot that a late joiner starts from. */
bool rtk_rewrite_log(rtk_named_log from, const char *to, const rtk_rewriting *how,
                     rtk_error *error);

#endif
