/* What the files of the table form share. */
#ifndef RTK_TEXT_TABLE_H
#define RTK_TEXT_TABLE_H

#include "diff/text/forms/form.h"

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

/* What a line looks like when it is split at one separator. */
typedef struct rtk_shape {
    size_t cells;
    size_t used; /* up to the last that is not empty */
    size_t filled;
    size_t values; /* numbers, in decimal or hex */
    bool is_comment;
    bool is_heading;        /* such as "Frame 12" */
    bool starts_with_value; /* only between blanks, where prose can pass for cells */
    bool has_pair;
    bool open_quote;
    bool names_frame;
    bool names_key;
    bool has_point;
    bool has_comma;
} rtk_shape;

rtk_shape rtk_table_shape(rtk_span line, uint8_t separator, const char *frame_column);

/* As any comment, or as MATLAB and Grace mark one. */
bool rtk_table_is_comment(rtk_span line);

/* A header without the # or % that makes it a comment. */
rtk_span rtk_table_uncomment(rtk_span line);

bool rtk_table_recognise(rtk_head *head, rtk_layout *layout);

#endif
