/* Turns one text dump into a log. */
#ifndef RTK_TEXT_IMPORT_H
#define RTK_TEXT_IMPORT_H

#include "diff/finding/finding.h"
#include "diff/text/dump.h"

/* Adds its guesses to the notes and warnings of `remarks`. Takes the sink, also on failure. Open
 * the dump with rtk_dump_open, or, for bytes in memory, with rtk_dump_open_memory. */
bool rtk_import(rtk_dump *dump, rtk_sink sink, rtk_finding *remarks, rtk_error *error);

#endif
