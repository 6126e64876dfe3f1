/* Puts the probe's note of unwatched bytes into words. */
#include "replay/line/unwatched.h"

#include "replay/line/undescribed.h"

#include <inttypes.h>

/* What names the members in a range of bytes. */
typedef struct namer {
    const rtk_schema *schema;
    rtk_member_finder finder;
    const char *table;      /* that the finder's type is for */
    const char *last_named; /* a member, whose bytes may come in several ranges */
} namer;

typedef struct byte_range {
    const char *table;
    uint32_t offset;
    uint32_t size;
} byte_range;

/* The members that hold a range, as a clause; "" if they are not known, and null if it is in the
 * member that the range before it was in. */
static const char *name_members(namer *names, byte_range range, rtk_finding *finding)
{
    if (names->table == NULL || strcmp(names->table, range.table) != 0) {
        rtk_member_finder_find_row(&names->finder, rtk_schema_find(names->schema, range.table));
        names->table = range.table;
        names->last_named = NULL;
    }
    const char *clause = "";
    for (size_t i = 0; i < names->finder.member_count; i++) {
        const rtk_member_info *member = &names->finder.members[i];
        if (member->offset >= (uint64_t)range.offset + range.size ||
            member->offset + member->size <= range.offset) {
            continue;
        }
        if (member->name == names->last_named) {
            clause = NULL;
        } else if (clause == NULL || clause[0] == '\0') {
            clause = rtk_finding_format(finding, ", in the member %s", member->name);
        } else {
            clause = rtk_finding_format(finding, "%s and %s", clause, member->name);
        }
        names->last_named = member->name;
    }
    return clause;
}

/* `names` may be null. */
static bool report_ranges(rtk_span bytes, namer *names, rtk_finding *finding, rtk_error *error)
{
    rtk_cursor cursor = rtk_cursor_over(bytes);
    if (bytes.size == 0) {
        rtk_finding_note(finding, "in tables, every byte that changed is covered by a field");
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
        const char *members =
            names != NULL ? name_members(names, (byte_range){table, offset, size}, finding) : "";
        if (members == NULL) {
            continue;
        }
        rtk_finding_warn(finding,
                         "unwatched state: in a row of %s, %" PRIu32 " byte%s at offset %" PRIu32
                         " (%s%s) first changed in frame %" PRId64
                         "%s, and no field covers %s; describe the member, as RETICK_COSMETIC if "
                         "it may differ",
                         table, size, size == 1 ? "" : "s", offset,
                         after[0] ? "after " : "before any field", after, frame, members,
                         size == 1 ? "it" : "them");
    }
    if (cursor.left > 0) {
        rtk_finding_warn(finding, "unwatched state: only the first %d ranges are listed",
                         RTK_MAX_LISTED);
    }
    return rtk_finding_check(finding, error);
}

bool rtk_unwatched_parse(rtk_span bytes, rtk_finding *finding, rtk_error *error)
{
    return report_ranges(bytes, NULL, finding, error);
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
    namer names = {.schema = rtk_log_schema(log)};
    const bool reported = found == RTK_NONE || (found == RTK_FOUND &&
                                                rtk_member_finder_init(&names.finder, log, error) &&
                                                report_ranges(bytes, &names, finding, error));
    rtk_member_finder_free(&names.finder);
    rtk_arena_free(&arena);
    return reported && rtk_undescribed_report(log, finding, error);
}
