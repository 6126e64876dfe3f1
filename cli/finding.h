/* Prints the finding that diff, replay, bisect and hunt share. */
#ifndef RTK_CLI_FINDING_H
#define RTK_CLI_FINDING_H

#include "cli/command.h"
#include "cli/json.h"
#include "diff/compare/verdict.h"

/* Prints it as RTK_FINDING_OPTIONS ask, and returns its exit code. Warnings go to standard error,
 * and into JSON and Markdown as well. */
int rtk_show_finding(const rtk_arguments *arguments, const rtk_finding *finding);

/* The same in two parts, around a search for the root. The first is false, and prints nothing, for
 * a form that cannot be split. */
bool rtk_show_finding_start(const rtk_arguments *arguments, const rtk_finding *finding);
int rtk_show_finding_rest(const rtk_arguments *arguments, const rtk_finding *finding);

/* The parts of that, for a command that adds to it. */
void rtk_print_finding(const rtk_finding *finding);
void rtk_print_warnings(const rtk_finding *finding);
json_t *rtk_finding_json(const rtk_finding *finding);
/* Also says on standard error why a finding is inconclusive, unless a person reads the output. */
int rtk_finding_exit(const rtk_finding *finding);

#endif
