/* Zips are read through libzip, and deflated through zlib. */
#include "diff/log/archive.h"

#include "record/base/memory.h"

#include <errno.h>
#include <inttypes.h>
#include <zip.h>
#include <zlib.h>

enum { BLOCK_SIZE = 32768, FREE_BYTES = 16 << 20 };

#define MAC_METADATA "__MACOSX/"

/* libzip can report a lack of memory as damage, or as no error at all; errno knows better. */
static bool blame_memory(bool ok, rtk_error *error)
{
    return ok || (errno == ENOMEM && RTK_FAIL_MEMORY(error));
}

/* An rtk_source as libzip reads it. */
typedef struct zip_input {
    const rtk_source *source;
    zip_uint64_t size;
    zip_uint64_t offset;
    zip_error_t failure;
} zip_input;

static zip_int64_t read_some(zip_input *state, void *data, zip_uint64_t length)
{
    rtk_error error;
    const zip_uint64_t left = state->size - state->offset;
    const zip_uint64_t size = length < left ? length : left;
    if (size > 0 &&
        !state->source->read(state->source, state->offset, data, (size_t)size, &error)) {
        zip_error_set(&state->failure, ZIP_ER_READ, EIO);
        return -1;
    }
    state->offset += size;
    return (zip_int64_t)size;
}

static zip_int64_t serve(void *user, void *data, zip_uint64_t length, zip_source_cmd_t command)
{
    zip_input *state = user;
    zip_int64_t offset = 0;
    switch (command) {
    case ZIP_SOURCE_READ:
        return read_some(state, data, length);
    case ZIP_SOURCE_SEEK:
        offset = zip_source_seek_compute_offset(state->offset, state->size, data, length,
                                                &state->failure);
        state->offset = offset >= 0 ? (zip_uint64_t)offset : state->offset;
        return offset >= 0 ? 0 : -1;
    case ZIP_SOURCE_TELL:
        return (zip_int64_t)state->offset;
    case ZIP_SOURCE_STAT:
        zip_stat_init(data);
        ((zip_stat_t *)data)->size = state->size;
        ((zip_stat_t *)data)->valid = ZIP_STAT_SIZE;
        return sizeof(zip_stat_t);
    case ZIP_SOURCE_ERROR:
        return zip_error_to_data(&state->failure, data, length);
    case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_SEEKABLE;
    case ZIP_SOURCE_OPEN:
        state->offset = 0;
        return 0;
    default:
        return 0;
    }
}

bool rtk_deflate(const rtk_zip_entry *entry, rtk_buffer *out)
{
    /* A log is compressed already, so effort is wasted on it. */
    const int level =
        strcmp(entry->name, RTK_ARCHIVE_LOG) == 0 ? Z_BEST_SPEED : Z_DEFAULT_COMPRESSION;
    z_stream stream = {.next_in = (Bytef *)entry->bytes.data, .avail_in = (uInt)entry->bytes.size};
    if (deflateInit2(&stream, level, Z_DEFLATED, -MAX_WBITS, MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY) !=
        Z_OK) {
        return false;
    }
    int status = Z_OK;
    while (status == Z_OK && (stream.next_out = rtk_buffer_room(out, BLOCK_SIZE)) != NULL) {
        stream.avail_out = BLOCK_SIZE;
        status = deflate(&stream, Z_FINISH);
        out->size += BLOCK_SIZE - stream.avail_out;
    }
    deflateEnd(&stream);
    return status == Z_STREAM_END;
}

bool rtk_is_archive(rtk_span start)
{
    return start.size >= RTK_ZIP_MAGIC_SIZE &&
           (memcmp(start.data, "PK\3\4", RTK_ZIP_MAGIC_SIZE) == 0 ||
            memcmp(start.data, "PK\5\6", RTK_ZIP_MAGIC_SIZE) == 0);
}

static bool has_suffix(const char *name, const char *suffix)
{
    const size_t size = name != NULL ? strlen(name) : 0;
    return size > strlen(suffix) && strcmp(name + size - strlen(suffix), suffix) == 0 &&
           strncmp(name, MAC_METADATA, strlen(MAC_METADATA)) != 0;
}

static bool find_log(zip_t *zip, zip_uint64_t *index, rtk_error *error)
{
    const zip_int64_t count = zip_get_num_entries(zip, 0);
    if (count > RTK_MAX_ZIP_ENTRIES) {
        return RTK_FAIL(error, RETICK_ERROR_LIMIT, "the zip has more than %d entries",
                        RTK_MAX_ZIP_ENTRIES);
    }
    int logs = 0;
    bool holds_zip = false;
    for (zip_uint64_t i = 0; (zip_int64_t)i < count; i++) {
        const char *name = zip_get_name(zip, i, ZIP_FL_ENC_RAW);
        holds_zip |= has_suffix(name, ".zip");
        if (has_suffix(name, ".rtk")) {
            *index = i;
            logs++;
            if (strcmp(name, RTK_ARCHIVE_LOG) == 0) {
                return true;
            }
        }
    }
    if (logs == 0 && holds_zip) {
        return RTK_FAIL(error, RETICK_ERROR_FOREIGN,
                        "the zip holds no log (*.rtk), but another zip; unpack it, and name that");
    }
    return logs == 1 || RTK_FAIL(error, RETICK_ERROR_FOREIGN, "the zip holds %s",
                                 logs == 0 ? "no log (*.rtk), so it is not a retick report"
                                           : "several logs; unpack it and name one");
}

static bool copy_log(zip_t *zip, zip_uint64_t index, uint64_t zip_size, const rtk_sink *sink,
                     rtk_error *error)
{
    zip_stat_t status;
    if (zip_stat_index(zip, index, 0, &status) != 0) {
        return RTK_FAIL(error, RETICK_ERROR_DAMAGED, "the zip is damaged: %s", zip_strerror(zip));
    }
    if (status.size > RTK_MAX_ZIP_LOG_BYTES ||
        (status.size > FREE_BYTES && status.size / RTK_MAX_ZIP_RATIO > zip_size)) {
        return RTK_FAIL(error, RETICK_ERROR_LIMIT,
                        "the log in the zip claims %" PRIu64
                        " bytes, over the limit of 1 GiB or of "
                        "%d times the zip's size; if you trust it, unpack it yourself",
                        (uint64_t)status.size, RTK_MAX_ZIP_RATIO);
    }
    zip_file_t *file = zip_fopen_index(zip, index, 0);
    if (file == NULL) {
        return RTK_FAIL(error, RETICK_ERROR_DAMAGED, "cannot read the log in the zip: %s",
                        zip_strerror(zip));
    }
    uint8_t block[BLOCK_SIZE];
    uint64_t copied = 0;
    zip_int64_t size = 0;
    bool ok = true;
    while (ok && copied <= status.size && (size = zip_fread(file, block, sizeof block)) > 0) {
        copied += (uint64_t)size;
        ok = sink->write(sink, block, (size_t)size, error);
    }
    if (ok && (size < 0 || copied != status.size)) {
        ok = RTK_FAIL(error, RETICK_ERROR_DAMAGED, "the log in the zip is damaged: %s",
                      size < 0 ? zip_file_strerror(file) : "its size is wrong");
    }
    zip_fclose(file);
    return ok;
}

bool rtk_archive_extract_log(const rtk_source *source, const rtk_sink *sink, rtk_error *error)
{
    zip_input state = {.source = source, .size = source->size(source)};
    zip_error_t failure;
    zip_error_init(&state.failure);
    zip_error_init(&failure);
    errno = 0;
    zip_source_t *adapter = zip_source_function_create(serve, &state, &failure);
    zip_t *zip = adapter != NULL ? zip_open_from_source(adapter, ZIP_RDONLY, &failure) : NULL;
    bool ok = zip != NULL;
    if (ok) {
        zip_uint64_t index = 0;
        ok = find_log(zip, &index, error) && copy_log(zip, index, state.size, sink, error);
        zip_discard(zip);
    } else {
        rtk_error_set(error, RETICK_ERROR_DAMAGED, "the zip is damaged or cut short: %s",
                      zip_error_strerror(&failure));
        zip_source_free(adapter);
    }
    zip_error_fini(&failure);
    zip_error_fini(&state.failure);
    return blame_memory(ok, error);
}
