/* When a record happened: a frame number or a time. */
#ifndef RTK_TEXT_FRAME_ID_H
#define RTK_TEXT_FRAME_ID_H

#include "record/base/bytes.h"

typedef struct rtk_frame_id {
    bool known;
    bool is_integer;
    int64_t integer;
    double real;
} rtk_frame_id;

/* Not `known` unless the text is a finite number, in decimal or after 0x. */
rtk_frame_id rtk_frame_id_parse(rtk_span text);
rtk_frame_id rtk_frame_id_of(int64_t frame);

/* Below, at or above zero. Times that differ only in their last bits are equal, and what is not
 * known comes first. */
int rtk_frame_id_compare(const rtk_frame_id *left, const rtk_frame_id *right);

#endif
