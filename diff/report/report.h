/* Packs a log, a summary and other files into one zip for a bug tracker. */
#ifndef RTK_REPORT_H
#define RTK_REPORT_H

#include "diff/log/archive.h"
#include "diff/log/stats.h"
#include "diff/open/opened_log.h"

enum { RTK_REPORT_MEGABYTES = 25, RTK_MEGABYTE = 1000000 };

/* What is left out to make a log fit; each step leaves out what those before it do. */
typedef enum rtk_thinning {
    RTK_KEEP_ALL,
    RTK_DROP_DUMPS,
    RTK_DROP_SNAPSHOTS,
    RTK_DROP_CHECKSUMS
} rtk_thinning;

typedef struct rtk_report_options {
    const char *output;
    const char *const *files;
    size_t file_count;
    uint64_t max_bytes; /* the zip is smaller than this */
    rtk_progress progress;
} rtk_report_options;

typedef struct rtk_report {
    rtk_archive_entry *entries; /* only their names and sizes outlast the writing */
    size_t entry_count;
    uint64_t size;
    const char *dropped[RTK_DROP_CHECKSUMS]; /* "dumps", "snapshots", "checksums" */
    size_t dropped_count;
    rtk_log_stats stats; /* of the log as it was given */
    rtk_buffer markdown;
    rtk_arena arena;
} rtk_report;

/* The zip holds no path, user name, host name or environment, unless an added file does or the game
 * logged one, which the summary then says. Free the
 * report whatever the result. */
bool rtk_report_write(rtk_report *report, const rtk_opened_log *log,
                      const rtk_report_options *options, rtk_error *error);
void rtk_report_free(rtk_report *report);

#endif
