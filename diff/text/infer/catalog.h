/* The tables and columns of up to two dumps, matched by name in any letter case; what a survey saw
 * in each; and the plan for its field in a log. */
#ifndef RTK_TEXT_CATALOG_H
#define RTK_TEXT_CATALOG_H

#include "diff/finding/finding.h"
#include "diff/text/index.h"
#include "diff/text/infer/reader.h"
#include "diff/text/infer/values.h"

enum { RTK_TRACKED_KEYS = 12 };

/* Whether a column could name its rows. */
typedef struct rtk_key_evidence {
    bool tracked;
    bool unfit;             /* a row lacks it, or holds a fraction */
    uint64_t repeated_line; /* of a row whose value an earlier one of its frame has; or zero */
    uint64_t earlier_line;
    size_t repeated_file;
    uint64_t returning; /* rows whose value the frame before had too */
    uint64_t later_rows;
    rtk_hash_index now;
    rtk_hash_index before;
} rtk_key_evidence;

typedef enum rtk_spelling {
    RTK_SPELL_AS_WRITTEN,
    RTK_SPELL_NUMBERS, /* text, in which numbers are written one way */
    RTK_SPELL_CAPITALS /* hex digits, or true and false, in several letter cases */
} rtk_spelling;

typedef struct rtk_column {
    rtk_span name; /* NUL-terminated */
    rtk_values values[RTK_SIDES];
    rtk_key_evidence key[RTK_SIDES];
    bool claimed[RTK_SIDES];
    uint64_t last_record; /* that had it, and how often */
    size_t repeats;

    rtk_field planned;
    rtk_spelling spelling;
    bool marks_quotes;                 /* it has both 1 and "1" */
    bool marks_absence;                /* it has empty text too, so a missing value needs a word */
    const rtk_field *field[RTK_SIDES]; /* null on a side that leaves it out */
} rtk_column;

/* Things with names; each side may spell a name its own way. */
typedef struct rtk_directory {
    rtk_hash_index index;
    void **items;
    size_t count;
    size_t capacity;
} rtk_directory;

typedef struct rtk_sheet {
    rtk_span name;
    bool is_setup;
    bool claimed[RTK_SIDES];
    rtk_directory columns;
    uint64_t rows[RTK_SIDES];
    uint64_t frames[RTK_SIDES]; /* that have rows of it */
    uint64_t last_frame;        /* counted over both sides */
    bool has_crowded_frame;     /* one with several rows */
    bool spans_lines;
    rtk_column *tracked[RTK_SIDES][RTK_TRACKED_KEYS];
    size_t tracked_count[RTK_SIDES];

    bool counts_repeats; /* equal keys are told apart by RTK_TEXT_REPEAT */
    rtk_hash_index keys[RTK_SIDES];
    const rtk_table *table[RTK_SIDES];
    const rtk_field *line[RTK_SIDES];
    const rtk_field *value_lines[RTK_SIDES];
    const rtk_field *file[RTK_SIDES];
    const rtk_field *time[RTK_SIDES];
    const rtk_field *repeat[RTK_SIDES];
} rtk_sheet;

typedef struct rtk_catalog {
    rtk_arena arena;
    rtk_directory sheets;
    size_t column_count;
    uint64_t record_serial;
    rtk_buffer scratch;

    /* Of the entry last looked up. */
    rtk_sheet *sheet;
    rtk_column **columns; /* for each of its cells */
    size_t column_capacity;
} rtk_catalog;

static inline rtk_sheet *rtk_catalog_sheet(const rtk_catalog *catalog, size_t index)
{
    return catalog->sheets.items[index];
}

static inline rtk_column *rtk_sheet_column(const rtk_sheet *sheet, size_t index)
{
    return sheet->columns.items[index];
}

/* Whether an entry becomes a row. */
static inline bool rtk_entry_is_row(const rtk_entry *entry)
{
    return entry->record.cell_count > 0 && entry->record.kind != RTK_RECORD_EVENT &&
           entry->record.kind != RTK_RECORD_CHECKSUM && entry->record.kind != RTK_RECORD_ASIDE;
}

/* Finds or adds a row's table and columns. A name that a record repeats becomes name[1]. */
bool rtk_catalog_look_up(rtk_catalog *catalog, size_t side, const rtk_entry *entry,
                         rtk_error *error);

/* A column by its name in any case, or null. */
rtk_column *rtk_sheet_find(const rtk_sheet *sheet, rtk_span name);

void rtk_catalog_free(rtk_catalog *catalog);

#endif
