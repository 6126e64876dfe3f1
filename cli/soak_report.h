/* The result of a soak, for a terminal, as Markdown, as JSON and as a page. */
#ifndef RTK_CLI_SOAK_REPORT_H
#define RTK_CLI_SOAK_REPORT_H

#include "cli/arguments.h"
#include "replay/soak/soak.h"

typedef struct rtk_soak_report {
    const rtk_arguments *arguments;
    const rtk_soak_options *options;
    const rtk_soak *soak;
    const char *seed; /* as --seed takes it */
} rtk_soak_report;

/* "arm differs from x86 at frame 6, in units.heat", unescaped. */
void rtk_put_soak_failure(rtk_buffer *out, const rtk_soak_options *options,
                          const rtk_soak_failure *failure);

/* Prints it as the arguments ask, and returns the exit code. */
int rtk_show_soak(const rtk_soak_report *report);

#endif
