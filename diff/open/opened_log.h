/* Opens whatever a user names in place of a log: a log, a report's zip, or a text dump. */
#ifndef RTK_OPENED_LOG_H
#define RTK_OPENED_LOG_H

#include "diff/compare/compare.h"
#include "diff/text/options.h"
#include "record/report/repair.h"

/* Zero means default. */
typedef struct rtk_open_options {
    bool logs_only; /* refuse text dumps */
    rtk_text_options text;
    /* Unless null, large text dumps are read only around what this comparison will find first. */
    const rtk_compare_options *first_difference;
    rtk_progress progress;
} rtk_open_options;

/* What a finding needs to know of how text was read. */
typedef struct rtk_text_reading {
    const rtk_precision *precisions; /* the user's, unless there is a suggestion */
    size_t precision_count;
    const char *suggested_precision; /* a value for --precision, if one dump prints fewer digits */
    uint64_t frames_skipped;         /* that were equal as text, and left out of both logs */
    bool counts_records;             /* the logs' frames are none of the text's own */
    bool has_hex_frames;
    const char *frame_column;
} rtk_text_reading;

typedef struct rtk_opened_log {
    const char *name; /* as the user gave it */
    rtk_log *log;
    const char *log_path; /* a plain log with the same contents, for a program to replay */
    bool is_temporary;    /* `log_path` is from rtk_temporary_path, and goes with this */

    /* For a text dump, whose rows carry their line numbers in RTK_LINE_FIELD. */
    bool is_text;
    bool lacks_inputs; /* it was never meant to hold the other side's inputs, or its traces */
    bool lacks_traces;
    rtk_finding remarks;   /* its gaps, notes, warnings and memory; nothing else is used */
    rtk_text_reading text; /* of two dumps, the left has it */
} rtk_opened_log;

/* Opens `count` logs that will be compared, or just one. On failure none is left open. */
bool rtk_opened_logs_open(rtk_opened_log *logs, const char *const *names, size_t count,
                          const rtk_open_options *options, rtk_error *error);

/* Whether a file is called *.rtk or *.zip, in any case. Such a file is never taken for a text dump.
 */
bool rtk_is_named_as_log(const char *name);

/* Whether a file of a folder is to be taken for a log or a report: it is named as one, starts as a
 * log does, or cannot be read to tell. */
bool rtk_may_be_log(const char *name);

/* Opens one log or report; text dumps are refused. */
bool rtk_opened_log_open(rtk_opened_log *opened, const char *name, rtk_error *error);

/* Only finds `log_path`, for a log or report that may be too damaged to open. */
bool rtk_opened_log_locate(rtk_opened_log *opened, const char *name, rtk_error *error);

/* A second handle on an opened log, for another position or thread. The caller closes it. */
rtk_log *rtk_opened_log_reopen(const rtk_opened_log *opened, rtk_error *error);

/* rtk_repair from an opened log to a new file. */
bool rtk_opened_log_repair(const rtk_opened_log *opened, const char *path,
                           const rtk_repair_options *options, rtk_repair_report *report,
                           rtk_error *error);

/* Accepts a zeroed one. */
void rtk_opened_log_close(rtk_opened_log *opened);

/* Adds to `options` what text dumps need, in memory that the left one owns. */
bool rtk_opened_logs_adjust(rtk_opened_log logs[RTK_SIDES], rtk_compare_options *options,
                            rtk_error *error);

/* rtk_compare with those options, and with both logs' remarks in the finding. */
bool rtk_opened_logs_compare(rtk_opened_log logs[RTK_SIDES], const rtk_compare_options *options,
                             rtk_finding *finding, rtk_error *error);

#endif
