/* Parsers of the modules, stacks and watch notes. */
#include "replay/line/notes.h"

#include "replay/remote/copies.h"
#include "support/os/files.h"
#include "support/text/escape.h"

#include <limits.h>

rtk_found rtk_note_find(rtk_log *log, const char *kind, const rtk_frame *frame, rtk_arena *arena,
                        rtk_span *bytes, rtk_error *error)
{
    for (uint32_t index = rtk_log_note_count(log); index-- > 0;) {
        rtk_note note;
        if (!rtk_log_note(log, index, &note, error)) {
            return RTK_FAILED;
        }
        if (strcmp(note.kind, kind) != 0 ||
            (frame && (note.frame != frame->number || note.serial != frame->serial))) {
            continue;
        }
        bytes->data = (const uint8_t *)rtk_arena_copy(arena, note.bytes.data, note.bytes.size);
        bytes->size = note.bytes.size;
        return bytes->data || RTK_FAIL_MEMORY(error) ? RTK_FOUND : RTK_FAILED;
    }
    return RTK_NONE;
}

rtk_found rtk_frame_find(rtk_log *log, int64_t number, rtk_frame *frame, rtk_error *error)
{
    rtk_log_seek(log, number);
    const rtk_found found = rtk_log_next(log, frame, error);
    return found == RTK_FOUND && (frame->number != number || frame->unfinished) ? RTK_NONE : found;
}

static bool fail_malformed(const char *kind, rtk_error *error)
{
    return RTK_FAIL(error, RETICK_ERROR_DAMAGED,
                    "its \"%s\" note is malformed; link the program with this release's libretick",
                    kind);
}

bool rtk_modules_parse(rtk_modules *modules, rtk_span bytes, rtk_arena *arena, rtk_error *error)
{
    rtk_module *items = rtk_arena_allocate(arena, RTK_MAX_MODULES * sizeof *items);
    rtk_cursor cursor = rtk_cursor_over(bytes);
    *modules = (rtk_modules){.items = items};
    if (!items) {
        return RTK_FAIL_MEMORY(error);
    }
    while (cursor.left > 0 && !cursor.failed && modules->count < RTK_MAX_MODULES) {
        rtk_module *module = &items[modules->count++];
        module->path = rtk_get_text(&cursor, RTK_MAX_MODULE_PATH);
        module->own_path = module->path;
        module->bias = rtk_get_varint(&cursor);
        module->start = rtk_get_varint(&cursor);
        module->end = rtk_get_varint(&cursor);
    }
    return (!cursor.failed && cursor.left == 0) || fail_malformed(RTK_NOTE_MODULES, error);
}

/* With slashes. Elsewhere than on Windows it ran under wine, whose drive Z is the root folder. */
static void put_windows_path(rtk_buffer *out, const char *path)
{
#ifndef _WIN32
    path += strncmp(path, "Z:\\", strlen("Z:\\")) == 0 ? strlen("Z:") : 0;
#endif
    for (; *path != '\0'; path++) {
        rtk_put_u8(out, (uint8_t)(*path == '\\' ? '/' : *path));
    }
}

static bool find_files(rtk_modules *modules, rtk_log *log, rtk_arena *arena, rtk_error *error)
{
    const rtk_log_info *info = rtk_log_describe(log);
    rtk_path folder;
    rtk_buffer path = {0};
    bool ok = true;
    modules->is_windows = strncmp(info->header.platform, "windows", strlen("windows")) == 0;
    modules->is_remote = rtk_remote_folder(info->name, &folder);
    modules->lacks_tracer = modules->is_remote && !rtk_remote_has_tracer(&folder);
    for (uint32_t i = 0; ok && (modules->is_remote || modules->is_windows) && i < modules->count;
         i++) {
        rtk_module *module = (rtk_module *)&modules->items[i];
        path.size = 0;
        if (modules->is_remote) {
            rtk_put_remote_copy(&path, &folder, module->path);
        } else {
            put_windows_path(&path, module->path);
        }
        module->path = rtk_arena_copy(arena, path.data, path.size);
        ok = !path.failed && module->path != NULL;
    }
    rtk_buffer_free(&path);
    return ok || RTK_FAIL_MEMORY(error);
}

bool rtk_modules_read(rtk_modules *modules, rtk_log *log, rtk_arena *arena, rtk_error *error)
{
    rtk_span bytes;
    *modules = (rtk_modules){0};
    const rtk_found found = rtk_note_find(log, RTK_NOTE_MODULES, NULL, arena, &bytes, error);
    return found == RTK_NONE ||
           (found == RTK_FOUND && rtk_modules_parse(modules, bytes, arena, error) &&
            find_files(modules, log, arena, error));
}

bool rtk_modules_include(const rtk_modules *modules, const char *prefix)
{
    for (uint32_t i = 0; i < modules->count; i++) {
        if (strncmp(rtk_base_name(modules->items[i].path), prefix, strlen(prefix)) == 0) {
            return true;
        }
    }
    return false;
}

/* Marks must count their hits in order, and no more than there are. */
static bool marks_are_ordered(const rtk_watch_report *report)
{
    uint32_t before = 0;
    for (uint32_t i = 0; i < report->mark_count; i++) {
        if (report->marks[i].hit_count < before) {
            return false;
        }
        before = report->marks[i].hit_count;
    }
    return before <= report->hit_count;
}

bool rtk_watch_report_parse(rtk_watch_report *report, rtk_span bytes, rtk_arena *arena,
                            rtk_error *error)
{
    rtk_cursor cursor = rtk_cursor_over(bytes);
    *report = (rtk_watch_report){0};
    report->status = (rtk_watch_status)rtk_get_count(&cursor, RTK_WATCH_MISSED);
    report->system_error = (int)rtk_get_count(&cursor, INT_MAX);
    for (uint32_t anchor = 0; anchor < RTK_ANCHORS; anchor++) {
        report->anchors[anchor] = rtk_get_varint(&cursor);
    }
    const uint32_t mark_count = rtk_get_count(&cursor, RTK_MAX_MARKS);
    rtk_mark *marks = rtk_arena_allocate(arena, (mark_count + 1) * sizeof *marks);
    for (uint32_t i = 0; marks && i < mark_count; i++) {
        rtk_mark_decode(&marks[i], &cursor);
    }
    const uint32_t hit_count = rtk_get_count(&cursor, RTK_MAX_HITS);
    rtk_hit *hits = rtk_arena_allocate(arena, (hit_count + 1) * sizeof *hits);
    if (!marks || !hits) {
        return RTK_FAIL_MEMORY(error);
    }
    for (uint32_t i = 0; i < hit_count; i++) {
        rtk_hit_decode(&hits[i], &cursor);
    }
    report->marks = marks;
    report->mark_count = mark_count;
    report->hits = hits;
    report->hit_count = hit_count;
    return (!cursor.failed && marks_are_ordered(report)) || fail_malformed(RTK_NOTE_WATCH, error);
}

rtk_cursor rtk_stacks_from(rtk_span bytes, uint64_t index, uint64_t count)
{
    uint64_t skipped[RTK_MAX_DEPTH];
    rtk_cursor cursor = rtk_cursor_over(bytes);
    const uint64_t between = rtk_get_count(&cursor, RTK_MAX_TRACE_BYTES);
    const uint64_t within = rtk_get_count(&cursor, RTK_MAX_TRACE_BYTES);
    /* The traces from before retick_begin may have come out of a snapshot, without stacks. */
    const uint64_t from_end = count - index;
    if (index >= count || (from_end > within && between + within != count)) {
        return (rtk_cursor){.failed = true};
    }
    for (uint64_t i = 0; i < between + within - from_end && !cursor.failed; i++) {
        rtk_stack_decode(skipped, &cursor);
    }
    return cursor;
}

uint32_t rtk_stacks_lookup(rtk_span bytes, uint64_t index, uint64_t count,
                           uint64_t stack[RTK_MAX_DEPTH])
{
    rtk_cursor cursor = rtk_stacks_from(bytes, index, count);
    const uint32_t depth = rtk_stack_decode(stack, &cursor);
    return cursor.failed ? 0 : depth;
}
