#include "record/recorder/log_file.h"

#include "record/base/assert.h"
#include "record/log/reader.h"

enum { LONGEST_INFIX = 16 };

static const char log_extension[] = ".rtk";
static const char *const kind_words[] = {[RTK_OLD_SETUP] = "setup",
                                         [RTK_OLD_PREVIOUS] = "previous",
                                         [RTK_OLD_CRASH] = "crash",
                                         [RTK_OLD_DESYNC] = "desync"};

static char *append_text(char *end, const char *text, size_t size)
{
    memcpy(end, text, size);
    return end + size;
}

/* PATH with ".WORD" or ".WORD-NUMBER" before its extension. A crash handler may get here, so this
 * does without snprintf. */
static void name_beside(char name[RTK_PATH_SIZE], const char *path, const char *word, int number)
{
    const size_t size = strlen(path);
    const size_t extension_size = sizeof log_extension - 1;
    const bool has_extension =
        size > extension_size && strcmp(path + size - extension_size, log_extension) == 0;
    const size_t stem = has_extension ? size - extension_size : size;
    RTK_ASSERT(size + LONGEST_INFIX < RTK_PATH_SIZE && number <= 9);
    char *end = append_text(name, path, stem);
    *end++ = '.';
    end = append_text(end, word, strlen(word));
    if (number > 0) {
        *end++ = '-';
        *end++ = (char)('0' + number);
    }
    append_text(end, path + stem, size - stem + 1);
}

/* Frees the first place of a kind, by moving its logs up as far as a free place or the last. */
static void make_first_place(char first[RTK_PATH_SIZE], const char *path, rtk_old_log kind)
{
    RTK_ASSERT(kind != RTK_OLD_NOTHING);
    int place = 0;
    do {
        name_beside(first, path, kind_words[kind], ++place);
    } while (place < RTK_KEPT_LOGS && rtk_os_file_exists(first));
    for (; place > 1; place--) {
        char later[RTK_PATH_SIZE];
        name_beside(later, path, kind_words[kind], place);
        name_beside(first, path, kind_words[kind], place - 1);
        rtk_os_file_rename(first, later);
    }
}

static bool notes_desync(rtk_log *log)
{
    rtk_error ignored;
    rtk_note note;
    for (uint32_t i = 0; i < rtk_log_note_count(log); i++) {
        if (rtk_log_note(log, i, &note, &ignored) && strcmp(note.kind, RTK_NOTE_DESYNC) == 0) {
            return true;
        }
    }
    return false;
}

static rtk_old_log judge_open_log(rtk_log *log)
{
    const rtk_log_info *info = rtk_log_describe(log);
    if (info->first_frame == RTK_NO_FRAME && info->condition != RTK_LOG_DAMAGED) {
        const bool crashed = info->condition == RTK_LOG_CUT_SHORT && rtk_log_setup(log).size > 0;
        return crashed ? RTK_OLD_SETUP : RTK_OLD_NOTHING;
    }
    if (notes_desync(log)) {
        return RTK_OLD_DESYNC;
    }
    return info->ending == RTK_ENDING_FAILED || info->ending == RTK_ENDING_UNKNOWN
               ? RTK_OLD_CRASH
               : RTK_OLD_PREVIOUS;
}

/* A log that cannot be opened may still be repaired, unless it is too short to hold a frame. */
static rtk_old_log judge_old_log(const char *path, const rtk_log_file_options *options,
                                 const retick_allocator *allocator)
{
    enum { SHORTEST_WITH_A_FRAME = 256 };
    rtk_error error;
    rtk_source source;
    if (!rtk_source_open_file(&source, path, &error)) {
        return RTK_OLD_CRASH;
    }
    const uint64_t size = source.size(&source);
    if (size == 0) {
        source.close(&source);
        return RTK_OLD_NOTHING;
    }
    rtk_log *log = rtk_log_open_source(source, path, allocator, &error);
    if (log == NULL) {
        return error.code == RETICK_ERROR_FOREIGN || size < SHORTEST_WITH_A_FRAME ? RTK_OLD_NOTHING
                                                                                  : RTK_OLD_CRASH;
    }
    const rtk_old_log kind = judge_open_log(log);
    rtk_log_close(log);
    const bool is_ours = options->leftover != NULL && strcmp(path, options->leftover) == 0;
    return is_ours && kind == RTK_OLD_SETUP ? RTK_OLD_NOTHING : kind;
}

/* The lock on the old log also guards the name of the new one. */
static bool start_beside(rtk_log_file *file, const rtk_log_file_options *options,
                         const retick_allocator *allocator, rtk_error *error)
{
    const char *path = file->old.path;
    if (strlen(path) + LONGEST_INFIX >= RTK_PATH_SIZE) {
        return RTK_FAIL(error, RETICK_ERROR_IO, "its path is too long");
    }
    char starting[RTK_PATH_SIZE];
    name_beside(starting, path, "starting", 0);
    const rtk_old_log stranded = rtk_os_file_exists(starting)
                                     ? judge_old_log(starting, options, allocator)
                                     : RTK_OLD_NOTHING;
    if (stranded != RTK_OLD_NOTHING) {
        char kept[RTK_PATH_SIZE];
        make_first_place(kept, path, stranded);
        rtk_os_file_rename(starting, kept);
    }
    if (!rtk_held_open(&file->current, starting, RTK_HELD_LOCKED, error) ||
        !rtk_held_empty(&file->current, error)) {
        rtk_error_prefix(error, "it holds a log, and no new one can be made beside that");
        return false;
    }
    return true;
}

static bool place_recording(rtk_log_file *file, const rtk_log_file_options *options,
                            const retick_allocator *allocator, rtk_error *error)
{
    if (!file->current.is_regular) {
        return true;
    }
    file->old_kind = judge_old_log(file->current.path, options, allocator);
    if (file->old_kind == RTK_OLD_NOTHING) {
        return rtk_held_empty(&file->current, error);
    }
    file->old = file->current;
    file->current.is_open = false;
    return start_beside(file, options, allocator, error);
}

bool rtk_log_file_open(rtk_log_file *file, const rtk_log_file_options *options,
                       const retick_allocator *allocator, rtk_error *error)
{
    file->old.is_open = false;
    file->old.path[0] = '\0';
    file->keeps_previous = options->keeps_previous;
    if (!rtk_held_open(&file->current, options->path, RTK_HELD_LOCKED, error) ||
        !place_recording(file, options, allocator, error)) {
        rtk_log_file_leave(file);
        rtk_error_prefix(error, "cannot create");
        return false;
    }
    return true;
}

bool rtk_log_file_publish(rtk_log_file *file, rtk_error *error)
{
    if (!file->old.is_open) {
        return true;
    }
    char kept[RTK_PATH_SIZE];
    const bool keeps = file->keeps_previous || file->old_kind != RTK_OLD_PREVIOUS;
    if (keeps) {
        make_first_place(kept, file->old.path, file->old_kind);
    }
    if (!rtk_held_replace(&file->current, &file->old, keeps ? kept : NULL, error)) {
        if (error != NULL) {
            rtk_error_prefix(error, "the log that was there cannot be moved aside");
        }
        return false;
    }
    return true;
}

bool rtk_log_file_resume(rtk_log_file *file, uint64_t offset)
{
    if (!rtk_held_rewind(&file->current, offset)) {
        return false;
    }
    /* If the old log has been moved aside, only the new one's move is left to do. */
    if (file->old.path[0] != '\0' && !rtk_os_file_exists(file->old.path)) {
        return rtk_held_replace(&file->current, &file->old, NULL, &(rtk_error){0});
    }
    return true;
}

bool rtk_log_file_close(rtk_log_file *file, rtk_error *error)
{
    const bool unpublished = file->old.is_open && file->current.is_open;
    const bool closed = rtk_held_close(&file->current, error);
    if (unpublished) {
        rtk_os_file_remove(file->current.path);
    }
    rtk_held_close(&file->old, NULL);
    return closed;
}

void rtk_log_file_leave(rtk_log_file *file)
{
    rtk_held_close(&file->current, NULL);
    rtk_held_close(&file->old, NULL);
}

static void consider_kept_log(rtk_kept_log *chosen, const char *path, bool is_open, bool latest)
{
    rtk_old_log kind = rtk_os_file_exists(path)
                           ? judge_old_log(path, &(rtk_log_file_options){0}, NULL)
                           : RTK_OLD_NOTHING;
    if (kind == RTK_OLD_NOTHING || (is_open && kind == RTK_OLD_SETUP)) {
        return;
    }
    kind = is_open && kind == RTK_OLD_CRASH ? RTK_OLD_PREVIOUS : kind;
    const uint64_t time = rtk_os_file_time(path);
    const bool is_trouble = kind != RTK_OLD_PREVIOUS;
    const bool ranks_alike = latest || is_trouble == (chosen->kind != RTK_OLD_PREVIOUS);
    if (chosen->kind == RTK_OLD_NOTHING || (ranks_alike ? time > chosen->time : is_trouble)) {
        *chosen = (rtk_kept_log){.kind = kind, .is_open = is_open, .time = time};
        append_text(chosen->path, path, strlen(path) + 1);
    }
}

void rtk_log_file_choose(rtk_kept_log *chosen, const char *path, const char *open_path, bool latest)
{
    *chosen = (rtk_kept_log){.kind = RTK_OLD_NOTHING};
    if (strlen(path) + LONGEST_INFIX >= RTK_PATH_SIZE) {
        return;
    }
    char name[RTK_PATH_SIZE];
    name_beside(name, path, "starting", 0);
    /* Until its first frame, a recording holds the lock of the old log as well as its own. */
    const bool is_held = (open_path != NULL && rtk_os_file_same(path, open_path)) ||
                         rtk_os_file_is_being_recorded(path);
    const bool is_starting = is_held && rtk_os_file_exists(name);
    consider_kept_log(chosen, path, is_held && !is_starting, latest);
    consider_kept_log(chosen, name, is_starting, latest);
    for (size_t kind = RTK_OLD_DESYNC; kind > RTK_OLD_NOTHING; kind--) {
        name_beside(name, path, kind_words[kind], 1);
        consider_kept_log(chosen, name, false, latest);
    }
}
