/* Reads the status file through which a recorder reports; docs/protocol.md has its lines. */
#ifndef RTK_STATUS_H
#define RTK_STATUS_H

#include "record/base/bytes.h"
#include "record/base/error.h"

typedef struct rtk_status {
    bool opened;
    bool finished;
    bool failed;
    bool refused;      /* it is the agent that failed, and no recorder */
    rtk_error failure; /* the first; or else, in its message, the last hint of why none opened */
} rtk_status;

/* Lines that are unknown, or not yet whole, say nothing. */
void rtk_status_parse(rtk_status *status, rtk_span bytes);

/* Reads the file's first 16 KiB. A missing file says nothing. */
void rtk_status_read(rtk_status *status, const char *path);

#endif
