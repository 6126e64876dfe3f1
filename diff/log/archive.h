/* Gets the log out of a report's zip. record/report/ writes them. */
#ifndef RTK_ARCHIVE_H
#define RTK_ARCHIVE_H

#include "record/log/stream.h"
#include "record/report/zip.h"

enum {
    RTK_MAX_ZIP_RATIO = 100, /* of a log's size to its zip's, beyond the first few megabytes */
    RTK_ZIP_MAGIC_SIZE = 4
};

/* An rtk_deflate_function. */
bool rtk_deflate(const rtk_zip_entry *entry, rtk_buffer *out);

/* Whether these first bytes of a file are a zip's. */
bool rtk_is_archive(rtk_span start);

/* Copies the zip's RTK_ARCHIVE_LOG, or else its only *.rtk, to `sink`. No name in the zip is ever
 * used as a path. Closes neither the source nor the sink. */
bool rtk_archive_extract_log(const rtk_source *source, const rtk_sink *sink, rtk_error *error);

#endif
