/* The table of commands, as help, a man page and a reference. */
#ifndef RTK_HELP_H
#define RTK_HELP_H

#include "cli/command.h"
#include "record/base/bytes.h"

#define RTK_PURPOSE "find the first frame, row and field in which two runs of a game differ"
#define RTK_EXIT_CODES "The exit code is 0 for the same or done, 1 for diverged, and 2 for trouble."

void rtk_print_overview(void);
void rtk_print_command_help(const rtk_command *command);

/* Each appends to `out`. The first gives "-o, --output FILE". */
void rtk_put_option_synopsis(rtk_buffer *out, const rtk_option *option);
void rtk_put_man_page(rtk_buffer *out);
void rtk_put_reference(rtk_buffer *out);

/* What the help adds to an option's phrase: that it is required or repeats, or "". */
const char *rtk_option_remark(const rtk_option *option);

/* Steps through the lines of `*text`, which may be null. False at the end. */
bool rtk_next_line(const char **text, rtk_span *line);

#endif
