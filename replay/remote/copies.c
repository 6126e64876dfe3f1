#include "replay/remote/copies.h"

#include "record/base/hash.h"
#include "replay/line/notes.h"
#include "replay/remote/link.h"
#include "replay/symbols/system_library.h"
#include "support/os/output.h"
#include "support/os/temporary.h"
#include "support/text/escape.h"

#include <inttypes.h>

#define MARK_SUFFIX ".remote"
#define TRACER_MARK "%s/has-tracer"

/* A larger one is a driver or a compiler, and no game's rules pass through it. */
enum { MAX_SYSTEM_LIBRARY_BYTES = 16 << 20 };

typedef struct fetching {
    rtk_paths copies; /* in the order in which they come */
    size_t count;     /* of those that have */
    const char *temporary;
    FILE *file;
} fetching;

static uint64_t hash_text(const char *text)
{
    return rtk_hash_bytes(text, strlen(text));
}

bool rtk_remote_mark(const rtk_remote *remote, const char *log, rtk_error *error)
{
    rtk_buffer mark = {0};
    rtk_buffer folder = {0};
    rtk_put_format(&mark, "%s" MARK_SUFFIX, log);
    rtk_put_format(&folder, "%.*sremote-%016" PRIx64, (int)(rtk_base_name(log) - log), log,
                   hash_text(remote->via));
    const bool ok = rtk_output_write(rtk_buffer_string(&mark), rtk_buffer_span(&folder), error);
    rtk_buffer_free(&mark);
    rtk_buffer_free(&folder);
    return ok;
}

bool rtk_remote_folder(const char *log, rtk_path *folder)
{
    rtk_path mark;
    rtk_error ignored;
    snprintf(mark.text, sizeof mark.text, "%s" MARK_SUFFIX, log);
    FILE *file = rtk_file_open(mark.text, "rb", &ignored);
    if (file != NULL) {
        folder->text[fread(folder->text, 1, sizeof folder->text - 1, file)] = '\0';
        fclose(file);
    }
    return file != NULL;
}

bool rtk_remote_note_tracer(const char *log, rtk_error *error)
{
    rtk_path folder;
    if (!rtk_remote_folder(log, &folder)) {
        return true;
    }
    rtk_buffer mark = {0};
    rtk_put_format(&mark, TRACER_MARK, folder.text);
    const bool ok = rtk_folder_make(rtk_buffer_string(&mark), error);
    rtk_buffer_free(&mark);
    return ok;
}

bool rtk_remote_has_tracer(const rtk_path *folder)
{
    rtk_buffer mark = {0};
    rtk_put_format(&mark, TRACER_MARK, folder->text);
    const bool is_noted = rtk_path_kind_of(rtk_buffer_string(&mark)) == RTK_PATH_FOLDER;
    rtk_buffer_free(&mark);
    return is_noted;
}

void rtk_put_remote_copy(rtk_buffer *out, const rtk_path *folder, const char *far_path)
{
    rtk_put_format(out, "%s/%016" PRIx64 "/", folder->text, hash_text(far_path));
    for (const char *at = rtk_base_name(far_path); *at != '\0'; at++) {
        rtk_put_u8(out, (uint8_t)(strchr("\\:", *at) != NULL ? '_' : *at));
    }
}

/* A copy gets its name only when it is whole, since both sides may be fetching it. One that does
 * not come is left empty, so that it is not asked for again. */
static bool take_file(void *user, const char *kind, rtk_span bytes, rtk_error *error)
{
    fetching *files = user;
    const bool is_next = strcmp(kind, "next") == 0;
    if ((!is_next && strcmp(kind, "file") != 0) || files->count >= files->copies.count) {
        return true;
    }
    const char *copy = files->copies.items[files->count];
    files->count += is_next;
    if (is_next && rtk_path_kind_of(copy) != RTK_PATH_MISSING) {
        return true;
    }
    if (files->file == NULL) {
        rtk_path folder;
        snprintf(folder.text, sizeof folder.text, "%.*s", (int)(rtk_base_name(copy) - copy), copy);
        files->temporary =
            rtk_folder_make(folder.text, error) ? rtk_temporary_beside(copy, error) : NULL;
        files->file = files->temporary ? rtk_file_open(files->temporary, "wb", error) : NULL;
    }
    if (files->file == NULL) {
        return false;
    }
    if (bytes.size > 0) {
        return fwrite(bytes.data, 1, bytes.size, files->file) == bytes.size ||
               RTK_FAIL(error, RETICK_ERROR_IO, "%s: cannot write", copy);
    }
    const bool is_closed = fclose(files->file) == 0;
    files->file = NULL;
    return (is_closed || RTK_FAIL(error, RETICK_ERROR_IO, "%s: cannot write", copy)) &&
           rtk_file_replace(files->temporary, copy, error);
}

static void put_request(rtk_buffer *script, const char *path, bool is_of_system)
{
    rtk_put_string(script, "f=");
    rtk_put_far_word(script, path);
    rtk_put_string(script, "\n[ -f \"$f\" ] && [ -r \"$f\" ] && n=$(($(wc -c <\"$f\"))) && ");
    if (is_of_system) {
        rtk_put_format(script, "[ $n -le %d ] && ", MAX_SYSTEM_LIBRARY_BYTES);
    }
    rtk_put_string(script, "send file \"$f\" 0 $n; say next ''\n");
}

bool rtk_remote_fetch(const rtk_remote *remote, const char *log, bool is_traced, rtk_error *error)
{
    rtk_path folder;
    rtk_error ignored;
    rtk_arena arena = {0};
    rtk_modules modules = {0};
    rtk_span note;
    rtk_log *opened = rtk_remote_folder(log, &folder) ? rtk_log_open(log, &ignored) : NULL;
    if (opened != NULL &&
        (rtk_note_find(opened, RTK_NOTE_MODULES, NULL, &arena, &note, &ignored) != RTK_FOUND ||
         !rtk_modules_parse(&modules, note, &arena, &ignored))) {
        modules.count = 0;
    }
    rtk_log_close(opened);
    fetching files = {0};
    rtk_buffer script = {0};
    rtk_buffer copy = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < modules.count; i++) {
        const char *path = modules.items[i].path;
        copy.size = 0;
        rtk_put_remote_copy(&copy, &folder, path);
        const bool is_of_system = i > 0 && rtk_is_system_library(path);
        if (rtk_path_is_absolute(path) && (is_traced || !is_of_system) &&
            rtk_path_kind_of(rtk_buffer_string(&copy)) == RTK_PATH_MISSING) {
            put_request(&script, path, is_of_system);
            ok = rtk_paths_add(&files.copies, rtk_buffer_string(&copy), error);
        }
    }
    rtk_put_string(&script, "say end ''\n");
    ok = ok && (files.copies.count == 0 || rtk_link_run(remote, rtk_buffer_string(&script), NULL,
                                                        log, take_file, &files, error));
    if (files.file != NULL) {
        fclose(files.file);
    }
    rtk_paths_free(&files.copies);
    rtk_buffer_free(&script);
    rtk_buffer_free(&copy);
    rtk_arena_free(&arena);
    return ok;
}
