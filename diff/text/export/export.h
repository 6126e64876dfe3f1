/* Writes a log as CSV or JSON Lines that other programs read as it is, and that imports back. */
#ifndef RTK_TEXT_EXPORT_H
#define RTK_TEXT_EXPORT_H

#include "diff/text/export/cells.h"
#include "record/log/reader.h"
#include "support/text/progress.h"

/* Zeroed, it is the whole log as CSV. */
typedef struct rtk_export_options {
    rtk_export_format format;
    const char *const *tables; /* names, where * and ? are wildcards; `traces` is the traces */
    size_t table_count;
    bool inputs_only; /* all that a replay needs, and nothing else */
    bool has_from;
    bool has_to;
    int64_t from;
    int64_t to;
    rtk_progress progress;
} rtk_export_options;

/* Leaves the sink open. */
bool rtk_export(rtk_log *log, const rtk_export_options *options, const rtk_sink *sink,
                rtk_error *error);

#endif
