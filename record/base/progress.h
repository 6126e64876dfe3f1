/* How long work says where it is, and learns that it should stop. */
#ifndef RTK_PROGRESS_H
#define RTK_PROGRESS_H

#include "record/base/error.h"

/* Zeroed, it reports nowhere. */
typedef struct rtk_progress {
    /* `total` is zero if it is not known. Returns false to cancel the work. */
    bool (*report)(void *user, const char *what, uint64_t done, uint64_t total);
    void *user;
} rtk_progress;

/* Reports, and fails with the message "cancelled" if the work should stop. */
static inline bool rtk_progress_step(const rtk_progress *progress, const char *what, uint64_t done,
                                     uint64_t total, rtk_error *error)
{
    if (progress->report != NULL && !progress->report(progress->user, what, done, total)) {
        return RTK_FAIL(error, RETICK_ERROR_IO, "cancelled");
    }
    return true;
}

#endif
