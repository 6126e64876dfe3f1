/* Options that several commands take, as entries for their tables. */
#ifndef RTK_SHARED_OPTIONS_H
#define RTK_SHARED_OPTIONS_H

#include "cli/command.h"

/* clang-format off */
#define RTK_JSON_OPTION \
    RTK_FLAG("json", json, "print the result as JSON")

#define RTK_OUTPUT_OPTION(value, help) \
    RTK_OPTION(PATH, "output", value, output, help, .letter = 'o', .required = true)

#define RTK_MARKDOWN_OPTION \
    RTK_FLAG("markdown", markdown, "print the result as Markdown, for a bug report")

#define RTK_HTML_OPTION \
    RTK_OPTION(PATH, "html", "FILE", html, "also write the result as one page of HTML")

/* How rtk_show_finding prints. */
#define RTK_FINDING_OPTIONS \
    RTK_JSON_OPTION, \
    RTK_FLAG("all", all, "list up to 100 differences of each kind, not 10, with every digit"), \
    RTK_MARKDOWN_OPTION, \
    RTK_HTML_OPTION

#define RTK_IGNORE_OPTION \
    RTK_REPEATED(TEXT, "ignore", "TABLE.FIELD", compare.ignore, compare.ignore_count, \
        "leave out these fields or paths; * and ? are wildcards")

#define RTK_RENAME_OPTION \
    RTK_REPEATED(TEXT, "rename", "OLD=NEW", compare.renames, compare.rename_count, \
        "pair a table or TABLE.FIELD with its new name; inputs too")

#define RTK_OVERLAP_OPTION \
    RTK_FLAG("overlap", compare.overlap, "compare only the frames that both sides have")

#define RTK_RANGE_OPTIONS \
    RTK_OPTION(FRAME, "from", "N", compare.from, \
        "start at this frame", .given = RTK_MEMBER(compare.has_from, bool)), \
    RTK_OPTION(FRAME, "to", "N", compare.to, \
        "stop after this frame", .given = RTK_MEMBER(compare.has_to, bool))

#define RTK_TOLERANCE_OPTIONS \
    RTK_OPTION(REAL, "tolerance", "X", compare.tolerance, \
        "let floats differ by this much; needs dumps"), \
    RTK_OPTION(COUNT, "ulps", "N", compare.tolerance_ulps, \
        "let floats differ by this many ULP; needs dumps")

#define RTK_TEXT_READING_OPTIONS \
    RTK_OPTION(TEXT, "frame-column", "NAME", opening.text.frame_column, \
        "in a text dump, the column of the frame; or none, or each for a frame a record"), \
    RTK_OPTION(TEXT, "key-column", "NAME[,NAME]", opening.text.key_column, \
        "in a text dump, the columns that name a row; or none"), \
    RTK_OPTION(TEXT, "pattern", "REGEX", opening.text.pattern, \
        "in a text dump, read lines by these named groups"), \
    RTK_OPTION(TEXT, "frame-pattern", "REGEX", opening.text.frame_pattern, \
        "in a text dump, group 1 is the frame, for this line and those after it"), \
    RTK_OPTION(CHOICE, "form", "table|blocks|json|xml|yaml|lines|pairs|tree|events", opening.text.form, \
        "read a text dump as this, whatever it looks like; the last three mean lines"), \
    RTK_OPTION(TEXT, "encoding", "NAME[,NAME]", opening.text.encoding, \
        "of text dumps that are neither UTF-8 nor marked as UTF-16; or of each of two"), \
    RTK_FLAG("explain", opening.text.explain, "show how each text dump was read")

#define RTK_TEXT_DUMP_OPTIONS \
    RTK_TEXT_READING_OPTIONS, \
    RTK_OPTION(TEXT, "precision", "N|.N|exact", opening.text.precision, \
        "compare a text dump's floats at N digits, at N decimals, or exactly")
/* clang-format on */

#endif
