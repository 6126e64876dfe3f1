/* Finds the few frames of two large dumps that are worth importing: those around the first record
 * that differs. */
#ifndef RTK_TEXT_SKIP_PREFIX_H
#define RTK_TEXT_SKIP_PREFIX_H

#include "diff/finding/finding.h"
#include "diff/text/dump.h"

/* Sets each dump's `resume` to a frame shortly before that record, and its `last` to one far enough
 * past it. It leaves them alone unless both dumps are single files that are read by the line, with
 * all their frames in order. Their frames must have been guessed. */
bool rtk_skip_prefix(rtk_dump dumps[RTK_SIDES], rtk_error *error);

#endif
