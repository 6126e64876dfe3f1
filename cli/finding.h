/* Prints the finding that diff, replay, bisect and hunt share. */
#ifndef RTK_CLI_FINDING_H
#define RTK_CLI_FINDING_H

#include "cli/print.h"
#include "diff/compare/verdict.h"
#include "diff/finding/finding_text.h"

/* Prints it as RTK_FINDING_OPTIONS ask, and returns its exit code. Warnings go to standard error,
 * and into JSON and Markdown as well. JSON is always whole, whatever the RTK_TEXT_ `parts`. */
int rtk_show_finding(const rtk_arguments *arguments, const rtk_finding *finding, uint32_t parts);

/* The steps of that, for a command that adds to it. The first prints text or Markdown. */
void rtk_print_finding(const rtk_arguments *arguments, const rtk_finding *finding, uint32_t parts);
void rtk_print_warnings(const rtk_finding *finding);
/* Also says on standard error why a finding is inconclusive, unless a person reads the output. */
int rtk_finding_exit(const rtk_finding *finding);
/* Writes a page to the file of --html, and frees it. Returns `code`, unless that is trouble. */
int rtk_write_html(const rtk_arguments *arguments, rtk_buffer *page, int code);

#endif
