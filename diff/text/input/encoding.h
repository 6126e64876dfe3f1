/* Turns UTF-16 and Windows-1252 into UTF-8. */
#ifndef RTK_TEXT_ENCODING_H
#define RTK_TEXT_ENCODING_H

#include "support/text/utf8.h"

typedef enum rtk_encoding {
    RTK_ENCODING_BYTES, /* UTF-8, or Windows-1252 on each line that is not valid UTF-8 */
    RTK_ENCODING_UTF16_LITTLE,
    RTK_ENCODING_UTF16_BIG
} rtk_encoding;

/* From a file's first bytes. `mark_size` receives the length of its byte order mark. */
rtk_encoding rtk_encoding_detect(rtk_span start, size_t *mark_size);

void rtk_utf8_from_windows_1252(rtk_span text, rtk_buffer *out);

/* Appends one UTF-16 code unit. `*high` holds a leading surrogate between calls, and starts as
 * zero. Surrogates without a partner are kept, so that texts which differ stay different. */
void rtk_utf8_put_unit(rtk_buffer *out, uint32_t *high, uint32_t unit);

#endif
