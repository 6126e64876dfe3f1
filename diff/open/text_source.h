/* Text dumps opened as logs: each becomes a temporary one, and two that will be compared are read
 * together, so that they get the same tables, types, keys and frame numbers. */
#ifndef RTK_TEXT_SOURCE_H
#define RTK_TEXT_SOURCE_H

#include "diff/open/opened_log.h"

/* Gives a log to each of up to two that is marked `is_text`, from the file, folder or "-" that it
 * names. Any other must have its log already. On failure the caller closes them all. */
bool rtk_text_sources_open(rtk_opened_log *logs, size_t count, const rtk_open_options *options,
                           rtk_error *error);

/* ---- text_finding.c ---- */

/* Adds to a comparison's options the user's precision, and the inputs and traces of a log that the
 * text beside it does not print. The left log owns the memory. */
bool rtk_text_adjust(rtk_opened_log logs[RTK_SIDES], rtk_compare_options *options,
                     rtk_error *error);

/* Completes the finding of a comparison with those options: whether the numbers agree when rounded,
 * each value's own line, and what the text calls the frame. */
bool rtk_text_complete(rtk_opened_log logs[RTK_SIDES], const rtk_compare_options *options,
                       rtk_finding *finding, rtk_error *error);

#endif
