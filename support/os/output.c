/* An output is written beside its path and renamed into place. What is there already is judged by
 * its contents, twice: when the output is opened, so that a mistake costs no time, and again just
 * before the rename, since a recording may have begun meanwhile. */
#include "support/os/output.h"

#include "record/log/reader.h"
#include "support/os/temporary.h"
#include "support/text/span.h"

#include <assert.h>
#include <errno.h>

enum { COPY_BLOCK = 16384, START_SIZE = 128 };

typedef enum file_type { FILE_IS_OTHER, FILE_IS_PROGRAM, FILE_IS_ZIP, FILE_IS_LOG } file_type;

static rtk_paths inputs;
static rtk_paths option_values;

bool rtk_outputs_protect(const char *path, rtk_error *error)
{
    return rtk_paths_add(&inputs, path, error);
}

bool rtk_outputs_protect_option(const char *path, rtk_error *error)
{
    return rtk_paths_add(&option_values, path, error);
}

void rtk_outputs_forget_inputs(void)
{
    rtk_paths_free(&inputs);
    rtk_paths_free(&option_values);
}

static bool check_is_none_of(const char *path, const rtk_paths *others, size_t allowed,
                             rtk_error *error)
{
    for (size_t i = 0; i < others->count; i++) {
        if (rtk_same_file(path, others->items[i]) && allowed-- == 0) {
            return RTK_FAIL(error, RETICK_ERROR_MISUSE,
                            "%s: the output would overwrite the input %s; choose another name",
                            path, others->items[i]);
        }
    }
    return true;
}

static bool starts_as_program(rtk_span start)
{
    /* ELF, a script, Mach-O of 64 and 32 bits, and a universal binary or a Java class. */
    static const char *const marks[] = {"\177ELF", "#!", "\xcf\xfa\xed\xfe", "\xce\xfa\xed\xfe",
                                        "\xca\xfe\xba\xbe"};
    static const char wasm[] = {0, 'a', 's', 'm'};
    for (size_t i = 0; i < RETICK_COUNT(marks); i++) {
        if (rtk_span_starts(start, marks[i])) {
            return true;
        }
    }
    /* A Windows program starts with two letters, as text may, but zeros follow. */
    return (rtk_span_starts(start, "MZ") && rtk_span_find(start, 0, 0) < start.size) ||
           (start.size >= sizeof wasm && memcmp(start.data, wasm, sizeof wasm) == 0);
}

/* Fails for a file that cannot be read, since it might be anything. */
static bool find_type(const char *path, file_type *found, rtk_error *error)
{
    uint8_t bytes[START_SIZE];
    FILE *file = rtk_file_open(path, "rb", error);
    if (file == NULL) {
        return false;
    }
    const rtk_span start = {bytes, fread(bytes, 1, sizeof bytes, file)};
    fclose(file);
    rtk_error why;
    const rtk_span signature = {bytes,
                                start.size < RTK_SIGNATURE_SIZE ? start.size : RTK_SIGNATURE_SIZE};
    *found = FILE_IS_OTHER;
    if (starts_as_program(start)) {
        *found = FILE_IS_PROGRAM;
    } else if (rtk_span_starts(start, "PK\3\4")) {
        *found = FILE_IS_ZIP;
    } else if (start.size > 0 &&
               (rtk_signature_check(signature, &why) || why.code != RETICK_ERROR_FOREIGN)) {
        *found = FILE_IS_LOG;
    }
    return true;
}

bool rtk_file_has_frames(const char *path)
{
    file_type found = FILE_IS_OTHER;
    rtk_error ignored;
    if (!find_type(path, &found, &ignored)) {
        return rtk_file_size(path) > 0; /* it may have */
    }
    if (found != FILE_IS_LOG) {
        return found == FILE_IS_ZIP;
    }
    rtk_log *log = rtk_log_open(path, &ignored);
    if (log == NULL) {
        return rtk_file_size(path) > RTK_SIGNATURE_SIZE + RTK_CHUNK_HEADER_SIZE;
    }
    const rtk_log_info *info = rtk_log_describe(log);
    const bool has_frames = info->last_frame != RTK_NO_FRAME || info->condition == RTK_LOG_DAMAGED;
    rtk_log_close(log);
    return has_frames;
}

/* What the file at `path` is, if that forbids replacing it; or null. */
static const char *find_obstacle(const char *path, file_type found, rtk_output_kind kind)
{
    if (found == FILE_IS_PROGRAM) {
        return "a program";
    }
    if (rtk_os_file_is_being_recorded(path)) {
        return "a file that is being recorded";
    }
    if (found == FILE_IS_LOG && kind != RTK_OUTPUT_LOG && kind != RTK_OUTPUT_UPDATE) {
        return "a log with something that is not one";
    }
    if (found == FILE_IS_ZIP && kind == RTK_OUTPUT_TEXT) {
        return "a zip, which may hold a log";
    }
    return rtk_file_is_read_only(path) ? "a read-only file" : NULL;
}

static bool check_replaceable(const char *path, rtk_output_kind kind, rtk_error *error)
{
    file_type found = FILE_IS_OTHER;
    if (rtk_path_kind_of(path) != RTK_PATH_FILE) {
        return true;
    }
    if (kind != RTK_OUTPUT_UPDATE && !(check_is_none_of(path, &inputs, 0, error) &&
                                       check_is_none_of(path, &option_values, 1, error))) {
        return false;
    }
    if (!find_type(path, &found, error)) {
        return false;
    }
    const char *obstacle = find_obstacle(path, found, kind);
    return obstacle == NULL ||
           RTK_FAIL(error, RETICK_ERROR_MISUSE, "%s: the output would overwrite %s; %s", path,
                    obstacle,
                    kind == RTK_OUTPUT_UPDATE ? "it is left as it was" : "choose another name");
}

static bool check_keeps_frames(const rtk_output *output, rtk_error *error)
{
    return output->kind == RTK_OUTPUT_TEXT || rtk_file_has_frames(output->temporary) ||
           !rtk_file_has_frames(output->path) ||
           RTK_FAIL(error, RETICK_ERROR_MISUSE,
                    "%s: the new log holds no frames, so the one there is left as it was",
                    output->path);
}

/* Finds out now, and not after the work, that the file cannot be made. */
static bool can_create(const char *temporary, const char *path, rtk_error *error)
{
    FILE *probe = rtk_file_open(temporary, "wb", error);
    if (probe == NULL) {
        return RTK_FAIL(error, RETICK_ERROR_IO, "%s: cannot write there: %s", path,
                        errno == ENOENT ? "its folder does not exist" : strerror(errno));
    }
    fclose(probe);
    rtk_file_remove(temporary);
    return true;
}

bool rtk_output_open(rtk_output *output, const char *path, rtk_output_kind kind, rtk_error *error)
{
    *output = (rtk_output){.kind = kind};
    if (rtk_path_kind_of(path) == RTK_PATH_FOLDER || *rtk_base_name(path) == '\0') {
        return RTK_FAIL(error, RETICK_ERROR_IO, "'%s' is not a file's name; name a file to write",
                        path);
    }
    if (!check_replaceable(path, kind, error)) {
        return false;
    }
    rtk_buffer real = {0};
    output->is_stream = rtk_path_kind_of(path) == RTK_PATH_OTHER;
    if (output->is_stream) {
        rtk_put_string(&real, path);
    } else {
        rtk_put_real_path(&real, path);
    }
    rtk_put_u8(&real, 0);
    output->path = real.failed ? NULL : rtk_allocate(NULL, real.size);
    if (output->path != NULL) {
        memcpy(output->path, real.data, real.size);
    }
    rtk_buffer_free(&real);
    if (output->path == NULL) {
        return RTK_FAIL_MEMORY(error);
    }
    output->temporary = output->is_stream ? rtk_temporary_path(".out", error)
                                          : rtk_temporary_beside(output->path, error);
    if (output->temporary == NULL || !can_create(output->temporary, path, error)) {
        rtk_output_close(output);
        return false;
    }
    return true;
}

static bool close_written(FILE *file, bool written, const char *path, rtk_error *error)
{
    const int cause = errno;
    const bool closed = fclose(file) == 0;
    if (!written || !closed) {
        return RTK_FAIL(error, RETICK_ERROR_IO, "%s: cannot write: %s", path,
                        strerror(written ? errno : cause));
    }
    return true;
}

static bool copy_to_stream(const char *from, const char *to, rtk_error *error)
{
    FILE *source = rtk_file_open(from, "rb", error);
    if (source == NULL) {
        return false;
    }
    FILE *sink = rtk_file_open(to, "wb", error);
    bool ok = sink != NULL;
    while (ok && !feof(source)) {
        char block[COPY_BLOCK];
        const size_t size = fread(block, 1, sizeof block, source);
        ok = !ferror(source) && fwrite(block, 1, size, sink) == size;
    }
    ok = sink != NULL && close_written(sink, ok, to, error);
    fclose(source);
    return ok;
}

static bool put_in_place(const rtk_output *output, rtk_error *error)
{
    if (!check_replaceable(output->path, output->kind, error) ||
        !check_keeps_frames(output, error)) {
        return false;
    }
    rtk_file_copy_permissions(output->path, output->temporary);
    return rtk_file_replace(output->temporary, output->path, error);
}

bool rtk_output_commit(rtk_output *output, rtk_error *error)
{
    assert(output->temporary != NULL);
    const bool ok = output->is_stream ? copy_to_stream(output->temporary, output->path, error)
                                      : put_in_place(output, error);
    rtk_output_close(output);
    return ok;
}

void rtk_output_close(rtk_output *output)
{
    rtk_temporary_remove(output->temporary);
    rtk_release(NULL, output->path);
    *output = (rtk_output){0};
}

bool rtk_output_write(const char *path, rtk_span contents, rtk_error *error)
{
    rtk_output output;
    if (!rtk_output_open(&output, path, RTK_OUTPUT_TEXT, error)) {
        return false;
    }
    FILE *file = rtk_file_open(output.temporary, "wb", error);
    bool ok = file != NULL;
    if (ok) {
        ok = contents.size == 0 || fwrite(contents.data, 1, contents.size, file) == contents.size;
        ok = close_written(file, ok, path, error) && rtk_output_commit(&output, error);
    }
    rtk_output_close(&output);
    return ok;
}
