/* One or two dumps on their way into logs. They are surveyed, planned together so that both get the
 * same tables, types and keys, and then read again and written. */
#ifndef RTK_TEXT_STUDY_H
#define RTK_TEXT_STUDY_H

#include "diff/compare/options.h"
#include "diff/text/infer/catalog.h"
#include "diff/text/infer/sorter.h"

enum { RTK_SHOWN_LINE_SIZE = 120 };

/* Lines of one sort that did not become rows. */
typedef struct rtk_line_tally {
    uint64_t count;
    uint64_t hash;
    uint64_t first_line;
    size_t first_file;
    char first_text[RTK_SHOWN_LINE_SIZE];
} rtk_line_tally;

/* What a survey saw of a whole dump. */
typedef struct rtk_survey {
    uint64_t frames;
    uint64_t events;
    rtk_stamp first;
    rtk_stamp last;
    double shortest_step;
    double longest_step;
    bool fractional; /* its frames are times */
    bool out_of_order;
    rtk_line_tally unread;
    rtk_line_tally asides;
} rtk_survey;

typedef struct rtk_study {
    /* The caller's. */
    rtk_dump *dumps[RTK_SIDES];
    size_t count;
    const rtk_schema *like; /* of a log that the one dump will be compared with; or null */
    bool for_comparing;
    bool wants_value_lines; /* rows that span lines get RTK_TEXT_VALUE_LINES */
    bool fractional;        /* frames are times, even if the part that is read holds none */
    int64_t first_ordinal;  /* the frame number of the first time */
    rtk_finding *remarks;

    rtk_catalog catalog;
    rtk_survey surveys[RTK_SIDES];
    rtk_sorter *sorters[RTK_SIDES];
    rtk_schema *schemas[RTK_SIDES];
    rtk_precision precision; /* of the coarser dump, without table and field */
    bool has_precision;

    size_t type_notes;
    rtk_precision *precisions; /* in the remarks' memory */
    size_t precision_count;
} rtk_study;

/* The steps, in order. The dumps' frames must have been guessed. */
bool rtk_study_survey(rtk_study *study, rtk_error *error);
bool rtk_study_plan(rtk_study *study, rtk_error *error);
/* Takes a sink for each dump, also on failure. */
bool rtk_study_write(rtk_study *study, const rtk_sink *sinks, rtk_error *error);
void rtk_study_free(rtk_study *study);

/* Parts of the plan. */
bool rtk_study_choose_precision(rtk_study *study, rtk_error *error);
void rtk_study_describe(rtk_study *study);
/* Fails if the user named a key that no table has. */
bool rtk_study_check_key_column(const rtk_study *study, rtk_error *error);
/* Flags the key's columns. `like` may be null. */
bool rtk_study_choose_key(rtk_study *study, rtk_sheet *sheet, const rtk_table *like,
                          rtk_error *error);
/* Fails if one table has plain numbers where the other has a spreadsheet's way of showing them. */
bool rtk_study_check_formats(const rtk_study *study, const rtk_sheet *sheet,
                             const rtk_column *column, rtk_error *error);
/* Fills in the column's planned type and spelling. `like` may be null. */
void rtk_study_choose_type(rtk_study *study, const rtk_sheet *sheet, rtk_column *column,
                           const rtk_field *like);
/* Whether a side's log leaves a column out, since only the other dump has it. */
bool rtk_study_omits(const rtk_study *study, const rtk_sheet *sheet, const rtk_column *column,
                     size_t side);

#endif
