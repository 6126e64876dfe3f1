#include "diff/text/frame_id.h"

#include "record/base/limits.h"
#include "support/text/number.h"
#include "support/text/span.h"

#include <math.h>

enum { MAX_HEX_FRAME = 17 };

#define LAST_BITS 0x1p-50

rtk_frame_id rtk_frame_id_of(int64_t frame)
{
    return (rtk_frame_id){true, true, frame, (double)frame};
}

rtk_frame_id rtk_frame_id_parse(rtk_span text)
{
    const rtk_number number = rtk_number_parse(text);
    int64_t integer = 0;
    if (rtk_number_to_integer(&number, &integer) && integer >= -RTK_MAX_FRAME &&
        integer <= RTK_MAX_FRAME) {
        return rtk_frame_id_of(integer);
    }
    if (text.size > 2 && text.size <= MAX_HEX_FRAME && rtk_span_starts(text, "0x") &&
        rtk_span_skip(text, 2, rtk_is_hex) == text.size) {
        for (size_t i = 2; i < text.size; i++) {
            integer = integer * 16 + rtk_hex_value(text.data[i]);
        }
        return rtk_frame_id_of(integer);
    }
    return (rtk_frame_id){.known = number.kind == RTK_NUMBER_REAL, .real = number.real};
}

int rtk_frame_id_compare(const rtk_frame_id *left, const rtk_frame_id *right)
{
    if (!left->known || !right->known) {
        return left->known - right->known;
    }
    if (left->is_integer && right->is_integer) {
        return (left->integer > right->integer) - (left->integer < right->integer);
    }
    if (fabs(left->real - right->real) <= fabs(left->real) * LAST_BITS) {
        return 0;
    }
    return left->real < right->real ? -1 : 1;
}
