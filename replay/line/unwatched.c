/* Puts the probe's note of unwatched bytes into words. */
#include "replay/line/unwatched.h"

#include "replay/line/notes.h"

#include <inttypes.h>

bool rtk_unwatched_parse(rtk_span bytes, rtk_finding *finding, rtk_error *error)
{
    rtk_cursor cursor = rtk_cursor_over(bytes);
    if (bytes.size == 0) {
        rtk_finding_note(finding, "every byte of a row that changed is covered by a field");
    }
    for (uint32_t listed = 0; cursor.left > 0 && listed < RTK_MAX_LISTED; listed++) {
        const char *table = rtk_get_text(&cursor, RTK_MAX_NAME);
        const char *after = rtk_get_text(&cursor, RTK_MAX_NAME);
        const uint32_t offset = rtk_get_count(&cursor, UINT32_MAX);
        const uint32_t size = rtk_get_count(&cursor, UINT32_MAX);
        const int64_t frame = rtk_get_signed(&cursor);
        if (cursor.failed) {
            return RTK_FAIL(error, RETICK_ERROR_DAMAGED, "its \"%s\" note is malformed",
                            RTK_NOTE_UNWATCHED);
        }
        rtk_finding_warn(finding,
                         "unwatched state: in a row of %s, %" PRIu32 " byte%s at offset %" PRIu32
                         " (%s%s) first changed in frame %" PRId64
                         ", and no field covers %s; describe the member, as RETICK_COSMETIC if "
                         "it may differ",
                         table, size, size == 1 ? "" : "s", offset,
                         after[0] ? "after " : "before any field", after, frame,
                         size == 1 ? "it" : "them");
    }
    if (cursor.left > 0) {
        rtk_finding_warn(finding, "unwatched state: only the first %d ranges are listed",
                         RTK_MAX_LISTED);
    }
    return rtk_finding_check(finding, error);
}

bool rtk_unwatched_report(rtk_log *log, rtk_finding *finding, rtk_error *error)
{
    rtk_arena arena = {0};
    rtk_span bytes;
    const rtk_found found = rtk_note_find(log, RTK_NOTE_UNWATCHED, NULL, &arena, &bytes, error);
    if (found == RTK_NONE) {
        rtk_finding_warn(finding,
                         "unwatched state was not checked: the run did not finish its log");
    }
    const bool reported =
        found == RTK_NONE || (found == RTK_FOUND && rtk_unwatched_parse(bytes, finding, error));
    rtk_arena_free(&arena);
    return reported;
}
