/* Records: what every form of text is read into. A record is one row's names and values, still as
 * text. A batch holds the records of one line, or of one JSON value. */
#ifndef RTK_TEXT_BATCH_H
#define RTK_TEXT_BATCH_H

#include "record/base/error.h"
#include "support/text/span.h"

/* The names of tables and fields that the text itself does not name. */
#define RTK_TEXT_ROWS "rows"
#define RTK_TEXT_STATE "state"
#define RTK_TEXT_HEADER "header"
#define RTK_TEXT_UNREAD "_unread"
#define RTK_TEXT_PARENT "_parent"
#define RTK_TEXT_REPEAT "_repeat"
#define RTK_TEXT_FILE "_file"
/* Varints: the index of each field that is not on its row's line, and how many lines later it is.
 */
#define RTK_TEXT_VALUE_LINES "_lines"
#define RTK_TEXT_MANIFEST "_retick"
#define RTK_TEXT_WORDS "text"

typedef enum rtk_record_kind {
    RTK_RECORD_ROW,      /* it may name its frame; with nothing else it only starts that frame */
    RTK_RECORD_CHILD,    /* a row of the frame in force, whatever its fields are called */
    RTK_RECORD_EVENT,    /* one cell: a label, and a whole number or nothing */
    RTK_RECORD_CHECKSUM, /* one cell: what the game made of the frame's other records */
    RTK_RECORD_UNREAD,   /* one cell: a line that was not understood */
    RTK_RECORD_ASIDE /* one cell: a title, a comment or units, which is counted and not compared */
} rtk_record_kind;

typedef struct rtk_text_cell {
    rtk_span name;
    rtk_span value;
    uint64_t line;
    bool is_string; /* the form says that it is text, even if it looks like a number */
} rtk_text_cell;

typedef struct rtk_record {
    rtk_record_kind kind;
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
    bool too_large;
    bool failed;
} rtk_batch;

/* Spans given to these must last until the batch is cleared. */
void rtk_batch_begin(rtk_batch *batch, rtk_record_kind kind, rtk_span table, uint64_t line);
void rtk_batch_add(rtk_batch *batch, rtk_span name, rtk_span value, bool is_string);
void rtk_batch_add_cell(rtk_batch *batch, rtk_text_cell cell);

/* A whole record whose one cell is a line. */
void rtk_batch_add_line(rtk_batch *batch, rtk_record_kind kind, rtk_span text, uint64_t line);

/* Each gives text that lasts until the batch is cleared, or nothing after a failure. */
uint8_t *rtk_batch_room(rtk_batch *batch, size_t size);
rtk_span rtk_batch_keep(rtk_batch *batch, rtk_span text);
rtk_span rtk_batch_join(rtk_batch *batch, rtk_span left, const char *between, rtk_span right);
rtk_span rtk_batch_indexed(rtk_batch *batch, rtk_span name, size_t index); /* name[index] */
rtk_span rtk_batch_integer(rtk_batch *batch, uint64_t value);

bool rtk_batch_check(rtk_batch *batch, uint64_t line, rtk_error *error);
void rtk_batch_clear(rtk_batch *batch);
void rtk_batch_free(rtk_batch *batch);

/* A record's cell of this name in any letter case, or null. */
const rtk_text_cell *rtk_record_find(const rtk_record *record, rtk_span name);

#endif
