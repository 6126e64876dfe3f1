/* A report's zip: writing one, and getting the log out of one. */
#ifndef RTK_ARCHIVE_H
#define RTK_ARCHIVE_H

#include "record/log/stream.h"
#include "support/text/progress.h"

#define RTK_ARCHIVE_LOG "log.rtk"

enum {
    RTK_MAX_ZIP_ENTRIES = 4096,
    RTK_MAX_ZIP_LOG_BYTES = 1 << 30,
    RTK_MAX_ZIP_RATIO = 100, /* of a log's size to its zip's, beyond the first few megabytes */
    RTK_ZIP_MAGIC_SIZE = 4
};

typedef struct rtk_archive_entry {
    const char *name; /* in the zip */
    const char *path; /* of the file to put there, or null for `bytes` */
    rtk_span bytes;
    uint64_t size;
} rtk_archive_entry;

bool rtk_archive_write(const char *path, const rtk_archive_entry *entries, size_t count,
                       rtk_error *error);

/* Whether these first bytes of a file are a zip's. */
bool rtk_is_archive(rtk_span start);

/* Copies the zip's RTK_ARCHIVE_LOG, or else its only *.rtk, to `sink`. No name in the zip is ever
 * used as a path. Closes neither the source nor the sink. */
bool rtk_archive_extract_log(const rtk_source *source, const rtk_sink *sink, rtk_error *error);

#endif
