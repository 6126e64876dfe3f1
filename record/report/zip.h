/* Makes a zip in memory. libretick has no deflate of its own, so it stores each entry as it is; a
 * log is compressed already. */
#ifndef RTK_ZIP_H
#define RTK_ZIP_H

#include "record/base/bytes.h"
#include "record/base/error.h"

/* What a report's log is called. */
#define RTK_ARCHIVE_LOG "log.rtk"

enum { RTK_MAX_ZIP_ENTRIES = 4096, RTK_MAX_ZIP_LOG_BYTES = 1 << 30 };

typedef struct rtk_zip_entry {
    const char *name; /* in UTF-8 */
    rtk_span bytes;
} rtk_zip_entry;

/* Appends a raw deflate stream of the entry's bytes. False without memory. */
typedef bool (*rtk_deflate_function)(const rtk_zip_entry *entry, rtk_buffer *out);

/* Replaces what `zip` holds. `deflate` may be null. The zip has no date in it. */
bool rtk_zip_make(rtk_buffer *zip, const rtk_zip_entry *entries, size_t count,
                  rtk_deflate_function deflate, rtk_error *error);

#endif
