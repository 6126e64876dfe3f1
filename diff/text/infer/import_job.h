/* One or two dumps on their way into logs, in four steps:
 *
 *   guess   the frame and each table's key, from the first records alone, so that the answer never
 *           depends on how much of a dump is read later
 *   survey  all the records, for their names, values and order
 *   plan    one schema for both, with types that keep all different values apart
 *   write   the records again, side by side */
#ifndef RTK_TEXT_IMPORT_JOB_H
#define RTK_TEXT_IMPORT_JOB_H

#include "diff/text/infer/catalog.h"
#include "diff/text/infer/sorter.h"

enum {
    RTK_SAMPLED_CELLS = 50000,
    RTK_SHOWN_LINE_SIZE = 120,
    RTK_SHOWN_CLOCKS = 4,
    RTK_LISTED_LINES = 4096
};

/* Lines of one sort that did not become ordinary rows. */
typedef struct rtk_line_tally {
    uint64_t count;
    uint64_t hash;
    size_t first_file;
    char first_text[RTK_SHOWN_LINE_SIZE];
    struct {
        uint64_t number;
        uint64_t hash;
    } lines[RTK_LISTED_LINES]; /* the first ones */
} rtk_line_tally;

/* What a survey saw of a dump. */
typedef struct rtk_survey {
    uint64_t frames;
    uint64_t rows;
    uint64_t rows_with_values; /* as opposed to words alone */
    rtk_frame_id last;
    double shortest_step;
    double longest_step;
    bool out_of_order;
    rtk_line_tally unread;
    rtk_line_tally titles;
    rtk_line_tally comments;
    uint64_t clocks;
    char clock_names[RTK_SHOWN_CLOCKS][RTK_SHOWN_LINE_SIZE];
    rtk_batch kept; /* the set-up and the footer */
} rtk_survey;

typedef struct rtk_import_job {
    /* The caller's. */
    rtk_dump *dumps[RTK_SIDES];
    size_t count;
    const rtk_schema *like; /* of a log that the one dump will be compared with; or null */
    bool wants_value_lines; /* rows that span lines get RTK_TEXT_VALUE_LINES */
    rtk_finding *remarks;

    rtk_catalog catalog;
    bool has_times; /* some frames are not whole numbers, so all are counted from 0 */
    bool mixes_tables;
    rtk_survey *surveys;
    rtk_sorter *sorters[RTK_SIDES];
    rtk_schema *schemas[RTK_SIDES];
    rtk_precision precision; /* the user's, without table and field */
    bool has_precision;

    /* In the remarks' memory: the user's precision for each float field; or without one, the fields
     * that one dump prints with fewer digits than the other, and --precision's value for them. */
    rtk_precision *precisions;
    size_t precision_count;
    const char *suggested_precision;
} rtk_import_job;

/* Settles how each dump is read. It is done once, and later jobs on the same dumps leave it out. */
bool rtk_guess_frames(rtk_import_job *job, rtk_error *error);

/* The remaining steps. Writing takes a sink for each dump, also on failure. */
bool rtk_import_job_prepare(rtk_import_job *job, rtk_error *error);
bool rtk_import_job_write(rtk_import_job *job, const rtk_sink *sinks, rtk_error *error);
void rtk_import_job_free(rtk_import_job *job);

/* ---- Parts of those ---- */

bool rtk_guess_keys(rtk_import_job *job, rtk_error *error);
/* For a table that the first records did not show, from its first row. */
void rtk_guess_key(const rtk_import_job *job, rtk_text_table *table);
/* The table of the job's `like` that a table of text stands for, or null. */
const rtk_table *rtk_table_like(const rtk_import_job *job, const rtk_text_table *text);
bool rtk_check_key_option(const rtk_import_job *job, rtk_error *error);

/* Looks a row up, and counts it and its values. */
bool rtk_survey_row(rtk_import_job *job, size_t side, const rtk_record *record, rtk_error *error);
bool rtk_import_job_plan(rtk_import_job *job, rtk_error *error);
bool rtk_import_job_describe(rtk_import_job *job, rtk_error *error);

#endif
