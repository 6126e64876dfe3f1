/* A triage for other programs to read. docs/triage.md describes the keys and columns. */
#ifndef RTK_TRIAGE_DATA_H
#define RTK_TRIAGE_DATA_H

#include "diff/triage/triage.h"

void rtk_print_triage_json(const rtk_triage *triage);
void rtk_print_triage_csv(const rtk_triage *triage);

#endif
