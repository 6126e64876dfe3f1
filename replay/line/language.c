#include "replay/line/language.h"

#include "record/nested/stored.h"

static const char *managed_language_of(rtk_span note, const char *table)
{
    static const char *const managed[] = {"C#", "Lua"};
    rtk_cursor cursor = rtk_cursor_over(note);
    const char *language = rtk_get_text(&cursor, RTK_MAX_NAME);
    const char *scope = rtk_get_text(&cursor, RTK_MAX_NAME);
    const bool applies = scope[0] == '\0' || (table != NULL && strcmp(scope, table) == 0);
    for (size_t i = 0; applies && i < RETICK_COUNT(managed); i++) {
        if (strcmp(language, managed[i]) == 0) {
            return managed[i];
        }
    }
    return NULL;
}

bool rtk_managed_language(const char *log, const char *table, const char **language,
                          rtk_error *error)
{
    *language = NULL;
    rtk_log *opened = rtk_log_open(log, error);
    bool ok = opened != NULL;
    for (uint32_t i = 0; ok && *language == NULL && i < rtk_log_note_count(opened); i++) {
        rtk_note note;
        ok = rtk_log_note(opened, i, &note, error);
        if (ok && strcmp(note.kind, RTK_NOTE_LANGUAGE) == 0) {
            *language = managed_language_of(note.bytes, table);
        }
    }
    rtk_log_close(opened);
    return ok;
}
