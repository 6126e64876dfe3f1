#include "replay/line/undescribed.h"

#include "record/nested/stored.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

bool rtk_member_finder_init(rtk_member_finder *finder, rtk_log *log, rtk_error *error)
{
    return rtk_modules_read(&finder->modules, log, &finder->arena, error);
}

void rtk_member_finder_free(rtk_member_finder *finder)
{
    for (uint32_t i = 0; i < finder->opened; i++) {
        rtk_debug_info_close(finder->infos[i]);
    }
    rtk_arena_free(&finder->arena);
}

/* The system's libraries hold none of the game's types, and are slow to search. */
static bool find_record(rtk_member_finder *finder, const rtk_record_query *query)
{
    finder->member_count = 0;
    for (uint32_t i = 0;
         i < finder->modules.count && i < RTK_MAX_MODULES && finder->member_count == 0; i++) {
        const char *path = finder->modules.items[i].path;
        const bool is_system =
            i > 0 && (strncmp(path, "/lib", 4) == 0 || strncmp(path, "/usr/lib", 8) == 0);
        if (i == finder->opened) {
            finder->infos[finder->opened++] = is_system ? NULL : rtk_debug_info_open(path, false);
        }
        finder->member_count = rtk_record_members(finder->infos[i], query, finder->members);
    }
    return finder->member_count > 0;
}

bool rtk_member_finder_find_row(rtk_member_finder *finder, const rtk_table *table)
{
    const char **names =
        table != NULL ? rtk_arena_allocate(&finder->arena, table->field_count * sizeof *names)
                      : NULL;
    finder->member_count = 0;
    for (uint32_t i = 0; names != NULL && i < table->field_count; i++) {
        names[i] = table->fields[i].name;
    }
    return names != NULL &&
           find_record(finder,
                       &(rtk_record_query){.fields = names, .field_count = table->field_count});
}

/* `m_maxHp` and `get_max_hp` both give "maxhp". */
static void plain_letters(char out[RTK_MAX_NAME + 1], const char *name)
{
    static const char *const prefixes[] = {"m_", "get", "is_"};
    size_t size = 0;
    for (size_t i = 0; i < RETICK_COUNT(prefixes); i++) {
        name += strncmp(name, prefixes[i], strlen(prefixes[i])) == 0 ? strlen(prefixes[i]) : 0;
    }
    for (; *name != '\0' && *name != ',' && size < RTK_MAX_NAME; name++) {
        out[size] = (char)tolower((unsigned char)*name);
        size += *name != '_';
    }
    out[size] = '\0';
}

/* `getters` is null, or has a comma before each name. */
static bool has_getter(const char *getters, const char *member)
{
    char wanted[RTK_MAX_NAME + 1];
    char name[RTK_MAX_NAME + 1];
    plain_letters(wanted, member);
    for (; getters != NULL; getters = strchr(getters + 1, ',')) {
        plain_letters(name, getters + 1);
        if (strcmp(name, wanted) == 0) {
            return true;
        }
    }
    return false;
}

static bool was_reported(const rtk_finding *finding, const char *start)
{
    for (size_t i = 0; i < finding->warnings.count; i++) {
        if (strncmp(finding->warnings.items[i], start, strlen(start)) == 0) {
            return true;
        }
    }
    return finding->warnings.count >= RTK_MAX_LISTED;
}

/* Bytes that are in no member are padding. */
static void report_note(rtk_member_finder *finder, const rtk_note *note, rtk_finding *finding)
{
    rtk_cursor cursor = rtk_cursor_over(note->bytes);
    const char *text = rtk_get_text(&cursor, RTK_MAX_NAME);
    const char *getters = strchr(text, ',');
    char type[RTK_MAX_NAME + 1];
    snprintf(type, sizeof type, "%.*s", (int)strcspn(text, ","), text);
    const rtk_record_query query = {.name = type, .size = rtk_get_varint(&cursor)};
    if (!cursor.failed && !find_record(finder, &query)) {
        rtk_finding_note(
            finding,
            "bytes of %s change that are padding, or members that are not described; with its "
            "debug information (-g) they would be told apart",
            type);
    }
    while (cursor.left > 0 && !cursor.failed) {
        const uint64_t offset = rtk_get_varint(&cursor);
        for (size_t i = 0; i < finder->member_count; i++) {
            const rtk_member_info *member = &finder->members[i];
            if (offset - member->offset >= member->size || has_getter(getters, member->name)) {
                continue;
            }
            const char *start =
                rtk_finding_format(finding, "unwatched state: %s::%s first", type, member->name);
            if (!was_reported(finding, start)) {
                rtk_finding_warn(finding,
                                 "%s changed in frame %" PRId64 ", and is not described%s; add it, "
                                 "as retick::cosmetic if it may differ",
                                 start, note->frame,
                                 getters != NULL ? ", unless by a getter of another name" : "");
            }
        }
    }
}

bool rtk_undescribed_report(rtk_log *log, rtk_finding *finding, rtk_error *error)
{
    rtk_member_finder finder = {0};
    bool ok = rtk_member_finder_init(&finder, log, error);
    for (uint32_t i = 0; ok && i < rtk_log_note_count(log); i++) {
        rtk_note note;
        ok = rtk_log_note(log, i, &note, error);
        if (ok && strcmp(note.kind, RTK_NOTE_UNDESCRIBED) == 0) {
            report_note(&finder, &note, finding);
        }
    }
    rtk_member_finder_free(&finder);
    return ok && rtk_finding_check(finding, error);
}
