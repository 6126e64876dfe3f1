/* Zips, through libzip. */
#include "diff/log/archive.h"

#include "record/base/memory.h"

#include <errno.h>
#include <inttypes.h>
#include <zip.h>

enum { BLOCK_SIZE = 32768, FREE_BYTES = 16 << 20, FAST_DEFLATE = 1, REGULAR_FILE_MODE = 0100644 };

#define LOG_SUFFIX ".rtk"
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

/* A file that is open only while libzip reads it. zip_source_file can lose its descriptor when
 * memory runs out. */
typedef struct zip_file_input {
    zip_input bytes; /* its `source` is null while the file is closed */
    rtk_source file;
    const char *path;
} zip_file_input;

static void close_file(zip_file_input *state)
{
    if (state->bytes.source != NULL) {
        state->file.close(&state->file);
        state->bytes.source = NULL;
    }
}

static zip_int64_t serve_file(void *user, void *data, zip_uint64_t length, zip_source_cmd_t command)
{
    zip_file_input *state = user;
    if (command == ZIP_SOURCE_OPEN || command == ZIP_SOURCE_CLOSE) {
        close_file(state);
    }
    if (command == ZIP_SOURCE_OPEN) {
        rtk_error error;
        if (!rtk_source_open_file(&state->file, state->path, &error)) {
            zip_error_set(&state->bytes.failure, ZIP_ER_OPEN, errno);
            return -1;
        }
        state->bytes.source = &state->file;
    }
    return serve(&state->bytes, data, length, command);
}

static bool add_entry(zip_t *zip, const rtk_archive_entry *entry, zip_file_input *file)
{
    *file = (zip_file_input){.bytes.size = entry->size, .path = entry->path};
    zip_error_init(&file->bytes.failure);
    zip_source_t *source = entry->path != NULL && entry->size > 0
                               ? zip_source_function(zip, serve_file, file)
                               : zip_source_buffer(zip, entry->bytes.data, entry->bytes.size, 0);
    const zip_int64_t index =
        source != NULL ? zip_file_add(zip, entry->name, source, ZIP_FL_ENC_UTF_8) : -1;
    if (index < 0) {
        zip_source_free(source);
        return false;
    }
    /* A log is compressed already, so effort is wasted on it. */
    const zip_uint32_t level = strcmp(entry->name, RTK_ARCHIVE_LOG) == 0 ? FAST_DEFLATE : 0;
    return zip_set_file_compression(zip, (zip_uint64_t)index, ZIP_CM_DEFLATE, level) == 0 &&
           zip_file_set_external_attributes(zip, (zip_uint64_t)index, 0, ZIP_OPSYS_UNIX,
                                            (zip_uint32_t)REGULAR_FILE_MODE << 16) == 0;
}

/* Copies the zip out of memory. libzip's own way to a file would leave one behind on Ctrl-C. */
static bool save(zip_source_t *memory, const char *path, rtk_error *error)
{
    rtk_sink sink;
    if (zip_source_open(memory) != 0) {
        return RTK_FAIL_MEMORY(error);
    }
    bool ok = rtk_sink_open_file(&sink, path, error);
    if (ok) {
        uint8_t block[BLOCK_SIZE];
        zip_int64_t size = 0;
        while (ok && (size = zip_source_read(memory, block, sizeof block)) > 0) {
            ok = sink.write(&sink, block, (size_t)size, error);
        }
        rtk_error closing;
        ok =
            sink.close(&sink, ok ? error : &closing) && ok && (size == 0 || RTK_FAIL_MEMORY(error));
    }
    zip_source_close(memory);
    return ok;
}

static bool write_entries(const char *path, const rtk_archive_entry *entries, zip_file_input *files,
                          size_t count, rtk_error *error)
{
    zip_source_t *memory = zip_source_buffer_create(NULL, 0, 0, NULL);
    zip_t *zip = memory != NULL ? zip_open_from_source(memory, ZIP_TRUNCATE, NULL) : NULL;
    if (zip == NULL) {
        zip_source_free(memory);
        return RTK_FAIL_MEMORY(error);
    }
    zip_source_keep(memory);
    errno = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        ok = add_entry(zip, &entries[i], &files[i]) ||
             RTK_FAIL(error, RETICK_ERROR_IO, "cannot put %s in the zip: %s", entries[i].name,
                      zip_strerror(zip));
    }
    ok = ok && (zip_close(zip) == 0 ||
                RTK_FAIL(error, RETICK_ERROR_IO, "cannot make the zip: %s", zip_strerror(zip)));
    if (!blame_memory(ok, error)) {
        zip_discard(zip);
    }
    ok = ok && save(memory, path, error);
    zip_source_free(memory);
    return ok;
}

bool rtk_archive_write(const char *path, const rtk_archive_entry *entries, size_t count,
                       rtk_error *error)
{
    zip_file_input *files = rtk_allocate(NULL, (count + 1) * sizeof *files);
    if (files == NULL) {
        return RTK_FAIL_MEMORY(error);
    }
    const bool written = write_entries(path, entries, files, count, error);
    for (size_t i = 0; i < count; i++) {
        close_file(&files[i]);
    }
    rtk_release(NULL, files);
    return written;
}

bool rtk_is_archive(rtk_span start)
{
    return start.size >= RTK_ZIP_MAGIC_SIZE &&
           (memcmp(start.data, "PK\3\4", RTK_ZIP_MAGIC_SIZE) == 0 ||
            memcmp(start.data, "PK\5\6", RTK_ZIP_MAGIC_SIZE) == 0);
}

static bool is_log_name(const char *name)
{
    const size_t size = name != NULL ? strlen(name) : 0;
    return size > strlen(LOG_SUFFIX) && strcmp(name + size - strlen(LOG_SUFFIX), LOG_SUFFIX) == 0 &&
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
    for (zip_uint64_t i = 0; (zip_int64_t)i < count; i++) {
        const char *name = zip_get_name(zip, i, ZIP_FL_ENC_RAW);
        if (is_log_name(name)) {
            *index = i;
            logs++;
            if (strcmp(name, RTK_ARCHIVE_LOG) == 0) {
                return true;
            }
        }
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
