/* Records: what every form of text is read into. A record is one row's names and values, still as
 * text. A batch holds the records of a line or a few, or of one item of a document. */
#ifndef RTK_TEXT_BATCH_H
#define RTK_TEXT_BATCH_H

#include "diff/text/limits.h"
#include "record/base/error.h"
#include "support/text/span.h"

/* The names of tables and fields that the text itself does not name. */
#define RTK_TEXT_ROWS "rows"
#define RTK_TEXT_LINES "lines"
#define RTK_TEXT_STATE "state"
#define RTK_TEXT_HEADER "header"
#define RTK_TEXT_FOOTER "footer"
#define RTK_TEXT_UNREAD "_unread"
#define RTK_TEXT_PARENT "_parent"
#define RTK_TEXT_MANIFEST "_retick"
#define RTK_TEXT_MATCHED_FRAME "_frame" /* what --frame-pattern found */
#define RTK_TEXT_PREFIX_FRAME "_prefix" /* a counter that starts each line of a log */
#define RTK_TEXT_WORDS "text"
#define RTK_TEXT_MARKS "marks" /* a line's punctuation, where it may be state */
#define RTK_TEXT_VALUE "value"

typedef enum rtk_text_record_kind {
    RTK_RECORD_ROW,    /* it may name its frame; with nothing else it only starts that frame */
    RTK_RECORD_CHILD,  /* a row of the frame in force, whatever its fields are called */
    RTK_RECORD_UNREAD, /* the same, with one cell: a line that does not fit the form */
    RTK_RECORD_SETUP,  /* a row that comes before all frames, wherever it stands */
    RTK_RECORD_FOOTER, /* one that comes after them */

    /* These have one cell, and become no row. */
    RTK_RECORD_TITLE, /* above a table's header */
    RTK_RECORD_COMMENT,
    RTK_RECORD_CLOCK
} rtk_text_record_kind;

enum {
    RTK_HAS_COLUMNS = 1, /* its like have the same names, so one that a dump lacks is a column */
    RTK_IS_PROSE = 2,    /* none of its values has a name of its own */
    RTK_IS_FRAME = 4,    /* it is one, even without a number */
    RTK_IS_LINE = 8      /* only its first line can name its frame */
};

typedef struct rtk_text_cell {
    rtk_span name;
    rtk_span value;
    uint64_t line;
    uint64_t name_hash; /* filled in by the reader */
    bool is_string;     /* the form says that it is text, even if it looks like a number */
    bool is_label;      /* it names its row, among rows whose order matters */
} rtk_text_cell;

typedef struct rtk_record {
    rtk_text_record_kind kind;
    uint32_t traits;
    rtk_span table;
    uint64_t line;
    rtk_text_cell *cells;
    size_t cell_count;
} rtk_record;

/* It remembers a failure, so a form checks once, with rtk_batch_check. */
typedef struct rtk_batch {
    rtk_record *records; /* their cells are in place after rtk_batch_check */
    size_t record_count;
    size_t record_capacity;
    rtk_text_cell *cells;
    size_t cell_count;
    size_t cell_capacity;
    rtk_arena kept;
    uint8_t *room; /* the unused end of the newest block of `kept` */
    size_t room_size;
    uint8_t *first_block;
    size_t kept_bytes;
    bool too_large; /* these two say why it failed */
    bool too_deep;
    bool failed;
} rtk_batch;

/* Spans given to these must last until the batch is cleared. */
void rtk_batch_begin(rtk_batch *batch, rtk_text_record_kind kind, rtk_span table, uint64_t line);
void rtk_batch_add(rtk_batch *batch, rtk_span name, rtk_span value);
void rtk_batch_add_cell(rtk_batch *batch, rtk_text_cell cell);

/* The record last begun, unless the batch has failed. */
static inline rtk_record *rtk_batch_last(const rtk_batch *batch)
{
    return &batch->records[batch->record_count - 1];
}

/* Copies a record with all its text. */
void rtk_batch_add_copy(rtk_batch *batch, const rtk_record *record);

/* A whole record whose one cell is a line. */
void rtk_batch_add_line(rtk_batch *batch, rtk_text_record_kind kind, rtk_span text, uint64_t line);

/* Each gives text that lasts until the batch is cleared, or nothing after a failure. */
uint8_t *rtk_batch_room(rtk_batch *batch, size_t size);
rtk_span rtk_batch_keep(rtk_batch *batch, rtk_span text);
rtk_span rtk_batch_join(rtk_batch *batch, rtk_span left, const char *between, rtk_span right);
rtk_span rtk_batch_indexed(rtk_batch *batch, rtk_span name, size_t index); /* name[index] */
rtk_span rtk_batch_integer(rtk_batch *batch, size_t value);

bool rtk_batch_check(rtk_batch *batch, uint64_t line, rtk_error *error);
void rtk_batch_clear(rtk_batch *batch);
void rtk_batch_free(rtk_batch *batch);

/* A record's cell of this name in any letter case, or null. */
const rtk_text_cell *rtk_record_find(const rtk_record *record, rtk_span name);

#endif
