/* What an export will hold, worked out before its first line is written. */
#ifndef RTK_TEXT_SCOPE_H
#define RTK_TEXT_SCOPE_H

#include "diff/text/export/export.h"
#include "diff/text/export/manifest.h"
#include "diff/text/index.h"

typedef struct rtk_scope {
    rtk_manifest *manifest;
    bool wanted[RTK_MAX_TABLES]; /* by the log's table index */
    bool has_extra[RTK_EXTRA_COUNT];
    bool wants_dumps;
    bool is_whole; /* every table */
    bool has_rows;
    int64_t first;
    int64_t last;

    /* The names of all the tables' fields, once each. */
    const char **columns;
    size_t column_count;
    size_t column_capacity;
    rtk_hash_index places; /* in `columns`, from 1 */
} rtk_scope;

/* Reads the log's frames once. Free the scope whatever the result. */
bool rtk_scope_init(rtk_scope *scope, rtk_log *log, const rtk_export_options *options,
                    rtk_error *error);
void rtk_scope_free(rtk_scope *scope);

/* Whether a frame's snapshot belongs in the export. */
bool rtk_scope_wants_snapshot(const rtk_scope *scope, const rtk_export_options *options,
                              const rtk_log *log, const rtk_frame *frame);

#endif
