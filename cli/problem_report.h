/* The problems that triage --builds found, as text and as JSON. */
#ifndef RTK_PROBLEM_REPORT_H
#define RTK_PROBLEM_REPORT_H

#include "diff/finding/json.h"
#include "replay/triage/problems.h"

void rtk_print_problems(const rtk_problems *problems);
json_t *rtk_problems_json(const rtk_problems *problems);

#endif
