/* Options that several commands take, as entries for their tables, and what they mean. */
#ifndef RTK_SHARED_OPTIONS_H
#define RTK_SHARED_OPTIONS_H

#include "cli/command.h"
#include "diff/open/opened_log.h"

/* clang-format off */
#define RTK_JSON_OPTION \
    {"json", 0, RTK_OPTION_FLAG, NULL, 0, "print the result as JSON"}

/* How rtk_show_finding prints. */
#define RTK_FINDING_OPTIONS \
    RTK_JSON_OPTION, \
    {"all", 0, RTK_OPTION_FLAG, NULL, 0, "list up to 100 differences of each kind, not 10"}, \
    {"markdown", 0, RTK_OPTION_FLAG, NULL, 0, "print the result as Markdown, for a bug report"}

#define RTK_IGNORE_OPTION \
    {"ignore", 0, RTK_OPTION_TEXT, "TABLE.FIELD", RTK_OPTION_REPEATS, \
     "leave out these fields; * and ? are wildcards"}

#define RTK_RENAME_OPTION \
    {"rename", 0, RTK_OPTION_TEXT, "OLD=NEW", RTK_OPTION_REPEATS, \
     "pair a table or TABLE.FIELD with its new name; inputs too"}

#define RTK_OVERLAP_OPTION \
    {"overlap", 0, RTK_OPTION_FLAG, NULL, 0, "compare only the frames that both sides have"}

#define RTK_RANGE_OPTIONS \
    {"from", 0, RTK_OPTION_INTEGER, "N", 0, "start at this frame"}, \
    {"to", 0, RTK_OPTION_INTEGER, "N", 0, "stop after this frame"}

#define RTK_TOLERANCE_OPTIONS \
    {"tolerance", 0, RTK_OPTION_REAL, "X", 0, "let floats differ by this much; needs dumps"}, \
    {"ulps", 0, RTK_OPTION_COUNT, "N", 0, "let floats differ by this many ULP; needs dumps"}

#define RTK_TEXT_READING_OPTIONS \
    {"frame-column", 0, RTK_OPTION_TEXT, "NAME", 0, \
     "in a text dump, the column of the frame; or none, or each for a frame a record"}, \
    {"key-column", 0, RTK_OPTION_TEXT, "NAME[,NAME]", 0, \
     "in a text dump, the columns that name a row; or none"}, \
    {"pattern", 0, RTK_OPTION_TEXT, "REGEX", 0, "in a text dump, read lines by these named groups"}, \
    {"form", 0, RTK_OPTION_CHOICE, "table|blocks|json|pairs|tree|events", 0, \
     "read a text dump as this, whatever it looks like"}

#define RTK_TEXT_DUMP_OPTIONS \
    RTK_TEXT_READING_OPTIONS, \
    {"precision", 0, RTK_OPTION_TEXT, "N|.N|exact", 0, \
     "compare a text dump's floats at N digits, at N decimals, or exactly"}
/* clang-format on */

/* From whichever of the options above the command has; both show progress on a terminal. */
rtk_compare_options rtk_compare_options_from(const rtk_arguments *arguments);
rtk_open_options rtk_open_options_from(const rtk_arguments *arguments);

#endif
