/* Text dumps as operands: each becomes a temporary log, and two that will be compared are read
 * together, so that they get the same tables, types, keys and frame numbers. */
#ifndef RTK_TEXT_SOURCE_H
#define RTK_TEXT_SOURCE_H

#include "diff/open/opened_log.h"

/* Gives a log to each of up to two operands that is marked `is_text`, from the file, folder or "-"
 * in `paths`. Any other operand must have its log already. The remarks must be initialised. On
 * failure the caller closes the operands. */
bool rtk_text_sources_open(rtk_opened_log *operands, const char *const *paths, size_t count,
                           const rtk_open_options *options, rtk_error *error);

/* Adds to what a comparison ignores the inputs and traces of a log that the text beside it does not
 * print. The left operand owns the memory. */
bool rtk_text_ignore_unprinted(rtk_opened_log operands[RTK_SIDES], rtk_compare_options *options,
                               rtk_error *error);

/* Adds to a finding between text dumps what only they can tell: each value's own line, and the time
 * or the file of its frame.
 */
bool rtk_text_annotate(rtk_opened_log operands[RTK_SIDES], rtk_finding *finding, rtk_error *error);

#endif
