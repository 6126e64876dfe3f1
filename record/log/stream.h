/* Where a log's bytes come from and go to: a file, memory, or the host's own I/O. */
#ifndef RTK_STREAM_H
#define RTK_STREAM_H

#include "record/base/bytes.h"
#include "record/base/error.h"

/* `read` and `write` move every byte or fail. `close` may be null. */
typedef struct rtk_source {
    bool (*read)(const struct rtk_source *source, uint64_t offset, void *bytes, size_t size,
                 rtk_error *error);
    uint64_t (*size)(const struct rtk_source *source);
    void (*close)(const struct rtk_source *source);
    const void *context;
    int64_t value;
} rtk_source;

typedef struct rtk_sink {
    /* With a null `error` a file's `write` is safe in a signal handler. */
    bool (*write)(const struct rtk_sink *sink, const void *bytes, size_t size, rtk_error *error);
    bool (*close)(const struct rtk_sink *sink, rtk_error *error);
    void *context;
    int64_t value;
} rtk_sink;

bool rtk_source_open_file(rtk_source *source, const char *path, rtk_error *error);
/* `bytes` must outlive the source. */
rtk_source rtk_source_from_memory(rtk_span bytes);
rtk_source rtk_source_from_host(const retick_io *io);

/* Creates or empties the file, unless another recorder is writing it. */
bool rtk_sink_open_file(rtk_sink *sink, const char *path, rtk_error *error);
rtk_sink rtk_sink_to_buffer(rtk_buffer *buffer);
rtk_sink rtk_sink_to_host(retick_io *io);

#endif
