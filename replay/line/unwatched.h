/* Bytes of a row that no field covers, yet change: state that no checksum guards. A run with
 * RETICK_UNWATCHED=1 notes them in its log. */
#ifndef RTK_UNWATCHED_H
#define RTK_UNWATCHED_H

#include "diff/finding/finding.h"
#include "record/log/reader.h"

#define RTK_UNWATCHED_SETTING "RETICK_UNWATCHED=1"

/* Adds a warning for each range in a log's note; or a note that there is none, or that the run
 * ended before it could tell. */
bool rtk_unwatched_report(rtk_log *log, rtk_finding *finding, rtk_error *error);

/* The same from a note's bytes. */
bool rtk_unwatched_parse(rtk_span bytes, rtk_finding *finding, rtk_error *error);

#endif
