/* All that retick writes to a terminal. Formatted text is escaped whole, line breaks included, so a
 * log's text stays text; lines end only where these functions end them. A write that fails makes
 * the exit code 2, so callers do not check. */
#ifndef RTK_PRINT_H
#define RTK_PRINT_H

#include "cli/command.h"
#include "diff/finding/json.h"
#include "support/text/progress.h"

/* Colour is used only on a terminal, and not with NO_COLOR. */
typedef enum rtk_style {
    RTK_PLAIN,
    RTK_BOLD,
    RTK_DIM,
    RTK_RED,
    RTK_GREEN,
    RTK_YELLOW,
    RTK_CYAN
} rtk_style;

/* To standard output: a part of a line, the rest of one, and its end alone. */
void rtk_print(rtk_style style, const char *format, ...) RTK_PRINTF(2, 3);
void rtk_print_line(const char *format, ...) RTK_PRINTF(1, 2);
void rtk_end_line(void);

/* Ends the line with `text`, wrapped at spaces, from column `indent`, where the line now stands. */
void rtk_print_wrapped(size_t indent, const char *text);

/* Text that is already safe, as it is; a buffer that ran out of memory is a failed write. */
void rtk_print_buffer(const rtk_buffer *buffer);

/* Each prints and releases `value`: as a whole document, or on one line as a part of one. */
void rtk_print_json(json_t *value);
void rtk_print_json_part(json_t *value);

/* To standard error: "retick: warning: ..." and a plain line about what is being done. */
void rtk_warn(const char *format, ...) RTK_PRINTF(1, 2);
void rtk_say(const char *format, ...) RTK_PRINTF(1, 2);

/* To standard error: "retick: ...", with any further lines indented. Return RTK_EXIT_TROUBLE. */
int rtk_trouble(const rtk_error *error);
int rtk_complain(const char *format, ...) RTK_PRINTF(1, 2);

/* A bar on standard error, if that is a terminal and the work is slow. Printing clears it. */
rtk_progress rtk_progress_bar(void);
void rtk_progress_clear(void);

/* Flushes, and gives the process's exit code: `code`, unless a write failed. */
int rtk_print_finish(int code);

#endif
