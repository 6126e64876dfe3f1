/* Packs a log, a summary and other files into one zip for a bug tracker. It serves both
 * retick_report and `retick report`. */
#ifndef RTK_REPORT_H
#define RTK_REPORT_H

#include "record/report/stats.h"
#include "record/report/zip.h"

enum { RTK_REPORT_MEGABYTES = 25, RTK_MOST_REPORT_MEGABYTES = 1000, RTK_MEGABYTE = 1000000 };

/* What is left out to make a log fit; each step leaves out what those before it do. */
typedef enum rtk_thinning {
    RTK_KEEP_ALL,
    RTK_DROP_DUMPS,
    RTK_DROP_SNAPSHOTS,
    RTK_DROP_CHECKSUMS
} rtk_thinning;

typedef struct rtk_report_options {
    const char *log_path;
    const char *log_name; /* for messages */
    bool log_is_open;     /* the game still writes it, so its lack of an end is no crash */
    const char *const *files;
    size_t file_count;
    bool skips_unreadable;  /* such a file is named in the summary, and is no failure */
    uint64_t max_bytes;     /* the zip is smaller than this */
    const char *limit_name; /* what sets that, for messages */
    rtk_deflate_function deflate;
    /* Each appends text so that it is harmless: in Markdown, and as a file's name. */
    void (*put_markdown)(rtk_buffer *out, const char *text);
    void (*put_name)(rtk_buffer *out, const char *text);
    rtk_progress progress;
} rtk_report_options;

enum { RTK_SUMMARY_ENTRY, RTK_LOG_ENTRY, RTK_FIRST_FILE_ENTRY };

typedef struct rtk_report {
    rtk_buffer zip;
    rtk_zip_entry *entries;
    size_t entry_count;
    const char **unreadable; /* names of the files that were skipped */
    size_t unreadable_count;
    const char *dropped[RTK_DROP_CHECKSUMS]; /* "dumps", "snapshots", "checksums" */
    size_t dropped_count;
    rtk_log_stats stats; /* of the log as it was given */
    rtk_buffer markdown;
    rtk_buffer log; /* as it is sent */
    rtk_arena arena;
} rtk_report;

/* The zip holds no path, user name, host name or environment, unless an added file does or the game
 * logged one, which the summary then says. Free the report whatever the result. */
bool rtk_report_make(rtk_report *report, const rtk_report_options *options, rtk_error *error);
void rtk_report_free(rtk_report *report);

/* Its step in summary.c: fills in the summary, for the log as it was given and as it is sent. */
bool rtk_report_summarise(rtk_report *report, const rtk_log *given,
                          const rtk_report_options *options, rtk_error *error);

#endif
