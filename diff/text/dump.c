/* Finds a dump's files, and the frame numbers in their names. */
#include "diff/text/dump.h"

#include "diff/text/limits.h"
#include "support/os/temporary.h"

#include <stdlib.h>

enum { COPY_BLOCK = 32 << 10, MAX_DIGIT_RUNS = 8 };

static bool copy_stream(FILE *from, const char *path, rtk_error *error)
{
    uint8_t block[COPY_BLOCK];
    rtk_sink sink;
    if (!rtk_sink_open_file(&sink, path, error)) {
        return false;
    }
    bool ok = true;
    for (size_t got = 1; ok && got > 0;) {
        got = fread(block, 1, sizeof block, from);
        ok = got == 0 || sink.write(&sink, block, got, error);
    }
    ok = ok && (!ferror(from) || RTK_FAIL(error, RETICK_ERROR_IO, "it could not be read"));
    rtk_error ignored;
    return sink.close(&sink, ok ? error : &ignored) && ok;
}

/* A dump is read more than once, so a pipe is kept in a file. */
static bool spool(rtk_dump *dump, const char *path, rtk_error *error)
{
    const bool is_input = strcmp(path, "-") == 0;
    FILE *from = is_input ? stdin : rtk_file_open(path, "rb", error);
    dump->spool = from != NULL ? rtk_temporary_path(".txt", error) : NULL;
    const bool ok = dump->spool != NULL && copy_stream(from, dump->spool, error);
    if (from != NULL && !is_input) {
        fclose(from);
    }
    return ok && rtk_paths_add(&dump->paths, dump->spool, error);
}

/* The numbers in a file's name, from the left; how many. */
static size_t name_numbers(const char *path, int64_t numbers[MAX_DIGIT_RUNS])
{
    const rtk_span name = rtk_span_of(rtk_base_name(path));
    size_t count = 0;
    for (size_t at = 0; at < name.size && count < MAX_DIGIT_RUNS; at++) {
        const size_t end = rtk_span_skip(name, at, rtk_is_digit);
        const rtk_frame_id number = rtk_frame_id_parse(rtk_span_part(name, at, end));
        if (number.is_integer) {
            numbers[count++] = number.integer;
        }
        at = end;
    }
    return count;
}

static int by_number(const void *left, const void *right)
{
    const rtk_dump_file *one = left;
    const rtk_dump_file *other = right;
    if (one->number != other->number) {
        return one->number < other->number ? -1 : 1;
    }
    return strcmp(one->path, other->path);
}

/* Numbers the files by one run of digits in their names. False if two then get the same. */
static bool number_by_run(rtk_dump *dump, size_t run)
{
    for (size_t i = 0; i < dump->file_count; i++) {
        int64_t numbers[MAX_DIGIT_RUNS];
        dump->files[i].number = name_numbers(dump->files[i].path, numbers) > run ? numbers[run] : 0;
    }
    qsort(dump->files, dump->file_count, sizeof *dump->files, by_number);
    for (size_t i = 1; i < dump->file_count; i++) {
        if (dump->files[i].number == dump->files[i - 1].number) {
            dump->twins[0] = dump->files[i - 1].path;
            dump->twins[1] = dump->files[i].path;
            return false;
        }
    }
    dump->twins[0] = NULL;
    return true;
}

/* By the first run of digits that tells all the files apart; without digits, by name. */
static bool number_files(rtk_dump *dump, rtk_error *error)
{
    size_t fewest = MAX_DIGIT_RUNS;
    size_t most = 0;
    const char *without = NULL;
    for (size_t i = 0; i < dump->file_count; i++) {
        int64_t numbers[MAX_DIGIT_RUNS];
        const size_t count = name_numbers(dump->files[i].path, numbers);
        without = count == 0 ? dump->files[i].path : without;
        fewest = count < fewest ? count : fewest;
        most = count > most ? count : most;
    }
    if (fewest == 0 && most > 0) {
        return RTK_FAIL(error, RETICK_ERROR_MISUSE,
                        "the other files are numbered but %s is not; keep only the frames here",
                        rtk_base_name(without));
    }
    for (size_t run = 0; run < fewest; run++) {
        if (number_by_run(dump, run)) {
            return true;
        }
    }
    number_by_run(dump, 0);
    for (size_t i = 0; most == 0 && i < dump->file_count; i++) {
        dump->files[i].number = (int64_t)i;
        dump->twins[0] = NULL;
    }
    return true;
}

static bool list_files(rtk_dump *dump, rtk_error *error)
{
    if (dump->paths.count > RTK_TEXT_MAX_FILES) {
        return RTK_FAIL(error, RETICK_ERROR_LIMIT, "it holds more than %d files",
                        RTK_TEXT_MAX_FILES);
    }
    dump->files = calloc(dump->paths.count + 1, sizeof *dump->files);
    if (dump->files == NULL) {
        return RTK_FAIL_MEMORY(error);
    }
    for (size_t i = 0; i < dump->paths.count; i++) {
        if (!dump->is_folder || rtk_path_kind_of(dump->paths.items[i]) == RTK_PATH_FILE) {
            dump->files[dump->file_count++].path = dump->paths.items[i];
        }
    }
    if (dump->file_count == 0) {
        return RTK_FAIL(error, RETICK_ERROR_FOREIGN, "the folder holds no file");
    }
    return !dump->is_folder || number_files(dump, error);
}

bool rtk_dump_choose_form(rtk_dump *dump, const char *form, rtk_error *error)
{
    size_t file = 0;
    while (file + 1 < dump->file_count && rtk_file_size(dump->files[file].path) == 0) {
        file++;
    }
    const rtk_text_file text = rtk_dump_file_at(dump, file);
    return rtk_layout_detect(&dump->layout, &text, dump->options, form, error) ||
           rtk_dump_blame(dump, file, error);
}

static bool start(rtk_dump *dump, size_t side, rtk_error *error)
{
    rtk_span name = rtk_span_of(dump->options->encoding != NULL ? dump->options->encoding : "");
    const size_t comma = rtk_span_find(name, 0, ',');
    if (comma < name.size) {
        name = side == 0 ? rtk_span_part(name, 0, comma) : rtk_span_from(name, comma + 1);
    }
    snprintf(dump->encoding, sizeof dump->encoding, "%.*s", RTK_QUOTED(name));
    return rtk_dump_choose_form(dump, dump->options->form, error);
}

bool rtk_dump_open(rtk_dump *dump, const char *path, size_t side, const rtk_text_options *options,
                   rtk_error *error)
{
    const rtk_path_kind kind = strcmp(path, "-") == 0 ? RTK_PATH_OTHER : rtk_path_kind_of(path);
    *dump = (rtk_dump){.name = path, .options = options, .is_folder = kind == RTK_PATH_FOLDER};
    bool found = false;
    if (kind == RTK_PATH_OTHER) {
        found = spool(dump, path, error);
    } else {
        found = (dump->is_folder ? rtk_folder_list : rtk_paths_add)(&dump->paths, path, error);
    }
    if (!found || !list_files(dump, error)) {
        rtk_error_prefix(error, "%s", path);
        return false;
    }
    return start(dump, side, error);
}

bool rtk_dump_open_memory(rtk_dump *dump, const char *name, rtk_span bytes,
                          const rtk_text_options *options, rtk_error *error)
{
    *dump = (rtk_dump){.name = name, .options = options, .memory = bytes, .file_count = 1};
    dump->files = calloc(1, sizeof *dump->files);
    return (dump->files != NULL || RTK_FAIL_MEMORY(error)) && start(dump, 0, error);
}

void rtk_dump_close(rtk_dump *dump)
{
    rtk_temporary_remove(dump->spool);
    rtk_paths_free(&dump->paths);
    free(dump->files);
    *dump = (rtk_dump){0};
}

rtk_text_file rtk_dump_file_at(const rtk_dump *dump, size_t file)
{
    return (rtk_text_file){dump->files[file].path, dump->memory, dump->encoding};
}

const char *rtk_dump_file_name(const rtk_dump *dump, size_t file)
{
    return dump->is_folder ? dump->files[file].path : dump->name;
}

bool rtk_dump_blame(const rtk_dump *dump, size_t file, rtk_error *error)
{
    rtk_error_prefix(error, "%s", rtk_dump_file_name(dump, file));
    return false;
}
