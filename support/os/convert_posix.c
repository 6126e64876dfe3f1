#include "support/os/convert.h"

#ifndef _WIN32

#include <errno.h>
#include <iconv.h>

/* No byte of any encoding becomes more than this in UTF-8. */
enum { GROWTH = 12 };

rtk_converter *rtk_converter_open(const char *encoding, rtk_error *error)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter != -1) {
        return (rtk_converter *)converter;
    }
    rtk_error_set(error, RETICK_ERROR_MISUSE,
                  "cannot convert from the encoding '%s'; `iconv -l` lists those known", encoding);
    return NULL;
}

bool rtk_convert(rtk_converter *converter, rtk_span text, size_t *used, rtk_buffer *out)
{
    const size_t room = text.size * GROWTH + 1;
    char *from = (char *)text.data;
    char *to = (char *)rtk_buffer_room(out, room);
    size_t unread = text.size;
    size_t unused = room;
    if (to == NULL) {
        return false;
    }
    const bool valid =
        iconv((iconv_t)converter, &from, &unread, &to, &unused) != (size_t)-1 || errno == EINVAL;
    *used = text.size - unread;
    out->size += room - unused;
    return valid;
}

void rtk_converter_close(rtk_converter *converter)
{
    if (converter != NULL) {
        iconv_close((iconv_t)converter);
    }
}

#endif
