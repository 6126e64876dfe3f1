#include "record/log/stream.h"

#include "record/platform/platform.h"

static bool read_file_source(const rtk_source *source, uint64_t offset, void *bytes, size_t size,
                             rtk_error *error)
{
    return rtk_os_file_read(source->value, offset, bytes, size, error);
}

static uint64_t size_file_source(const rtk_source *source)
{
    return rtk_os_file_size(source->value);
}

static void close_file_source(const rtk_source *source)
{
    rtk_os_file_close(source->value, NULL);
}

bool rtk_source_open_file(rtk_source *source, const char *path, rtk_error *error)
{
    *source = (rtk_source){read_file_source, size_file_source, close_file_source, NULL, 0};
    if (!rtk_os_file_open(&source->value, path, RTK_OS_FILE_READ, error)) {
        rtk_error_prefix(error, "%s: cannot open", path);
        return false;
    }
    return true;
}

static bool read_memory_source(const rtk_source *source, uint64_t offset, void *bytes, size_t size,
                               rtk_error *error)
{
    if (offset > (uint64_t)source->value || size > (uint64_t)source->value - offset) {
        return RTK_FAIL(error, RETICK_ERROR_IO, "read past the end");
    }
    if (size > 0) {
        memcpy(bytes, (const uint8_t *)source->context + offset, size);
    }
    return true;
}

static uint64_t size_fixed_source(const rtk_source *source)
{
    return (uint64_t)source->value;
}

rtk_source rtk_source_from_memory(rtk_span bytes)
{
    return (rtk_source){read_memory_source, size_fixed_source, NULL, bytes.data,
                        (int64_t)bytes.size};
}

static bool read_host_source(const rtk_source *source, uint64_t offset, void *bytes, size_t size,
                             rtk_error *error)
{
    const retick_io *io = source->context;
    return io->read(offset, bytes, size, io->user) == 0 ||
           RTK_FAIL(error, RETICK_ERROR_IO, "the program's read function failed");
}

rtk_source rtk_source_from_host(const retick_io *io)
{
    return (rtk_source){read_host_source, size_fixed_source, NULL, io, (int64_t)io->read_size};
}

static bool write_file_sink(const rtk_sink *sink, const void *bytes, size_t size, rtk_error *error)
{
    return rtk_os_file_write(sink->value, bytes, size, error);
}

static bool close_file_sink(const rtk_sink *sink, rtk_error *error)
{
    return rtk_os_file_close(sink->value, error);
}

bool rtk_sink_open_file(rtk_sink *sink, const char *path, rtk_error *error)
{
    *sink = (rtk_sink){write_file_sink, close_file_sink, NULL, 0};
    if (!rtk_os_file_open(&sink->value, path, RTK_OS_FILE_REPLACE, error)) {
        rtk_error_prefix(error, "%s: cannot create", path);
        return false;
    }
    return true;
}

static bool write_buffer_sink(const rtk_sink *sink, const void *bytes, size_t size,
                              rtk_error *error)
{
    rtk_buffer *buffer = sink->context;
    rtk_put_bytes(buffer, bytes, size);
    return !buffer->failed || (error != NULL && RTK_FAIL_MEMORY(error));
}

rtk_sink rtk_sink_to_buffer(rtk_buffer *buffer)
{
    return (rtk_sink){write_buffer_sink, NULL, buffer, 0};
}

static bool write_host_sink(const rtk_sink *sink, const void *bytes, size_t size, rtk_error *error)
{
    const retick_io *io = sink->context;
    return io->write(bytes, size, io->user) == 0 ||
           (error != NULL &&
            RTK_FAIL(error, RETICK_ERROR_IO, "the program's write function failed"));
}

rtk_sink rtk_sink_to_host(retick_io *io)
{
    return (rtk_sink){write_host_sink, NULL, io, 0};
}
