/* What the two halves of the table form share, and what the skimmer asks of it. */
#ifndef RTK_TEXT_TABLE_H
#define RTK_TEXT_TABLE_H

#include "diff/text/forms/form.h"
#include "diff/text/forms/split.h"
#include "record/base/limits.h"

/* What a line holds, cut at one separator. */
typedef struct rtk_shape {
    size_t cells;
    size_t used; /* up to the last cell that is not empty */
    size_t filled;
    size_t numbers;
    bool is_comment;
    bool has_pair;
    bool open_quote;
    bool has_point;
    bool has_comma;
    bool has_sure_comma; /* one that cannot be a thousands separator */
    bool names_frame;
    bool names_key;
} rtk_shape;

rtk_shape rtk_table_shape(rtk_span line, uint8_t separator, const char *frame_column);
bool rtk_table_recognise(const rtk_head *head, rtk_layout *layout);

/* A header may be written as a comment. */
rtk_span rtk_table_uncomment(rtk_span line);

#endif
