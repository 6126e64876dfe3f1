/* Splits a line: a table's row into cells, or free text into keys and values. */
#ifndef RTK_TEXT_SPLIT_H
#define RTK_TEXT_SPLIT_H

#include "diff/text/forms/batch.h"

typedef struct rtk_splitter {
    rtk_span line;
    size_t at;
    uint8_t separator; /* a space stands for any run of blanks */
    bool done;
    bool open_quote; /* the line ended within quotes */
    bool has_escape; /* the last cell holds doubled quotes */
    bool was_quoted;
} rtk_splitter;

static inline rtk_splitter rtk_split(rtk_span line, uint8_t separator)
{
    return (rtk_splitter){.line = separator == ' ' ? rtk_span_trim(line) : line,
                          .separator = separator};
}

/* The next cell, without its padding or its quotes. */
bool rtk_split_cell(rtk_splitter *splitter, rtk_span *cell);

/* Turns the doubled quotes of a cell into single ones. */
rtk_span rtk_cell_unescape(rtk_batch *batch, rtk_span cell);

/* Digits with one comma among them, as in -12,5 or 1,5e-3. */
bool rtk_cell_has_decimal_comma(rtk_span cell);

typedef struct rtk_pair {
    rtk_span key;
    uint8_t sign; /* ':' or '=' */
    size_t start; /* of the key */
    size_t value; /* where the value starts */
} rtk_pair;

/* The first key at or after `from` and outside quotes. With `loose`, "key = value" counts too. */
bool rtk_pair_find(rtk_span line, size_t from, bool loose, rtk_pair *pair);

/* A line's first key, by the rule that suits the line. */
bool rtk_pair_first(rtk_span line, rtk_pair *pair);

/* How many keys a line has, up to two. */
size_t rtk_pair_count(rtk_span line);

/* Adds a cell for each pair of a line, with `prefix` and a dot before its key. Text before the
 * first key is the caller's. The line must last as long as the batch. */
void rtk_pairs_add(rtk_batch *batch, rtk_span prefix, rtk_span line, uint64_t number);

/* Adds a value, or a cell for each part of a tuple. */
void rtk_value_add(rtk_batch *batch, rtk_span name, rtk_span value, uint64_t number);

#endif
