/* Text in a named encoding to UTF-8, by the system's own converter. */
#ifndef RTK_CONVERT_H
#define RTK_CONVERT_H

#include "record/base/bytes.h"
#include "record/base/error.h"

typedef struct rtk_converter rtk_converter;

/* Takes iconv's names; on Windows, those of UTF-16 and those that end in a code page's number. */
rtk_converter *rtk_converter_open(const char *encoding, rtk_error *error);

/* Appends the whole characters of `text`, and says how many bytes they were. False if it stopped at
 * bytes that are not valid. */
bool rtk_convert(rtk_converter *converter, rtk_span text, size_t *used, rtk_buffer *out);

/* Accepts null. */
void rtk_converter_close(rtk_converter *converter);

#endif
