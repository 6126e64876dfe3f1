/* Finds, at the speed of comparing bytes, the few frames of two large tables that are worth reading
 * as values: those around the first byte that differs. */
#ifndef RTK_TEXT_SKIP_PREFIX_H
#define RTK_TEXT_SKIP_PREFIX_H

#include "diff/finding/finding.h"
#include "diff/text/dump.h"

typedef struct rtk_window {
    rtk_place start;         /* in both files: the start of a frame shortly before the difference */
    uint64_t frames_skipped; /* before it */
    rtk_stamp first;         /* the files' first frame */
    rtk_stamp last;          /* far enough past the difference; not known if that is the end */
    bool fractional;
} rtk_window;

/* RTK_FOUND only if both dumps are single tables of one layout, proven to be in frame order, with
 * nothing but whole rows, comments and blank lines. Their frames must have been guessed. */
rtk_found rtk_skip_prefix(const rtk_dump dumps[RTK_SIDES], rtk_window *window, rtk_error *error);

#endif
