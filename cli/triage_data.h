/* A triage for other programs. docs/findings.md has the keys, and docs/reports.md the columns. */
#ifndef RTK_TRIAGE_DATA_H
#define RTK_TRIAGE_DATA_H

#include "diff/finding/json.h"
#include "diff/triage/triage.h"

json_t *rtk_triage_json(const rtk_triage *triage);
void rtk_print_triage_csv(const rtk_triage *triage);

#endif
