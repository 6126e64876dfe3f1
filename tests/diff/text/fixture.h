/* Imports and compares text in one call, and renders the results as short strings to check. */
#ifndef TEXT_FIXTURE_H
#define TEXT_FIXTURE_H

#include "diff/open/opened_log.h"
#include "diff/text/options.h"
#include "support/text/escape.h"

#include <criterion/criterion.h>
#include <stdio.h>

#define BYTES(literal) ((rtk_span){(const uint8_t *)(literal), sizeof(literal) - 1})

/* Each result lasts until the next call. */

/* A line for each row, "frame table line: field=value ...", and for each trace, "frame @line label
 * value"; the set-up's frame is "-". Or "error: message". `options` may be null. */
const char *imported_bytes(rtk_span bytes, const rtk_text_options *options);
const char *imported(const char *text);

/* "identical N", "inconclusive N gap ...", "frame N table[key].field left right @line,line ...
 * symptom", or "error: message".
 */
const char *compared_with(const char *left, const char *right, const rtk_open_options *options);
const char *compared(const char *left, const char *right);
const char *compared_as(const char *left, const char *right, rtk_text_options options);
/* With a copy in which the first `old` is `new`. */
const char *compared_after_change(const char *text, const char *old, const char *new);

/* The gaps, notes and warnings of the last of those calls, a line each. */
const char *remarks(void);

/* The log of a dump; the caller frees it. Empty, with the error filled in, on failure. */
rtk_buffer log_of(rtk_span bytes, const rtk_text_options *options, rtk_error *error);

/* The text of a sample from samples.h. */
const char *without_marks(const char *sample);

void expect_text(const char *actual, const char *expected);
void expect_part(const char *actual, const char *part);

#endif
