/* Reads what ThreadSanitizer reported of a program that was built with it. */
#ifndef RTK_RACE_REPORTS_H
#define RTK_RACE_REPORTS_H

#include "diff/finding/finding.h"

/* Warns of the data races in the files that start with `log_path`, with both lines of each. */
void rtk_report_races(const char *log_path, rtk_finding *finding);

#endif
