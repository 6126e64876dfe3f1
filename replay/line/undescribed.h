/* Names, from the debug information, the members that change although nothing records them. */
#ifndef RTK_UNDESCRIBED_H
#define RTK_UNDESCRIBED_H

#include "diff/finding/finding.h"
#include "replay/line/notes.h"
#include "replay/symbols/members.h"

/* A run's programs and libraries, each opened when it is first asked. */
typedef struct rtk_member_finder {
    rtk_arena arena;
    rtk_modules modules;
    rtk_debug_info *infos[RTK_MAX_MODULES];
    uint32_t opened;
    rtk_member_info members[RTK_MAX_MEMBERS]; /* of the type last asked for */
    size_t member_count;
} rtk_member_finder;

/* Zero it first, and free it whatever the result. */
bool rtk_member_finder_init(rtk_member_finder *finder, rtk_log *log, rtk_error *error);
void rtk_member_finder_free(rtk_member_finder *finder);

/* Makes the struct that a table's rows are the current type. False if it is not known. */
bool rtk_member_finder_find_row(rtk_member_finder *finder, const rtk_table *table);

/* Adds a warning for each member of a described object that a log notes as changing. */
bool rtk_undescribed_report(rtk_log *log, rtk_finding *finding, rtk_error *error);

#endif
