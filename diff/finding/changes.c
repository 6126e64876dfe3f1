/* The sentences of an update. */
#include "diff/finding/changes.h"

#include "support/text/escape.h"

#include <inttypes.h>

static void note_flag(rtk_finding *changes, const char *name, uint32_t old, uint32_t renewed,
                      uint32_t flag, const char *meaning)
{
    if (((old ^ renewed) & flag) != 0) {
        rtk_finding_note(changes, "%s is %s %s", name, (renewed & flag) != 0 ? "now" : "no longer",
                         meaning);
    }
}

static void note_absence(rtk_finding *changes, const char *name, bool is_new)
{
    rtk_finding_note(changes, "%s is %s", name, is_new ? "new" : "gone");
}

static void note_name(rtk_finding *changes, const char *name, const char *old, const char *renewed)
{
    if (strcmp(old, renewed) != 0) {
        rtk_finding_note(changes, "%s is renamed to %s", name, renewed);
    }
}

static void note_field(rtk_finding *changes, const char *table, const rtk_field_pair *field)
{
    const rtk_field *old = field->side[RTK_LEFT];
    const rtk_field *renewed = field->side[RTK_RIGHT];
    const char *name = rtk_finding_format(changes, "%s.%s", table, field->name);
    if (old == NULL || renewed == NULL) {
        note_absence(changes, name, old == NULL);
        return;
    }
    note_name(changes, name, old->name, renewed->name);
    if (!field->same_type) {
        rtk_finding_note(changes, "%s changes type, from %s to %s", name, rtk_type_name(old->type),
                         rtk_type_name(renewed->type));
    }
    note_flag(changes, name, old->flags, renewed->flags, RETICK_KEY, "a key");
    note_flag(changes, name, old->flags, renewed->flags, RETICK_COSMETIC, "cosmetic");
}

void rtk_note_schema_changes(rtk_finding *changes, const rtk_pairing *pairing)
{
    for (uint32_t i = 0; i < pairing->table_count; i++) {
        const rtk_table_pair *table = &pairing->tables[i];
        const rtk_table *old = table->side[RTK_LEFT];
        const rtk_table *renewed = table->side[RTK_RIGHT];
        const char *name = rtk_finding_format(changes, "the table %s", table->name);
        if (old == NULL || renewed == NULL) {
            note_absence(changes, name, old == NULL);
            continue;
        }
        note_name(changes, name, old->name, renewed->name);
        note_flag(changes, name, old->flags, renewed->flags, RETICK_UNORDERED, "unordered");
        for (uint32_t j = 0; j < table->field_count; j++) {
            note_field(changes, table->name, &table->fields[j]);
        }
    }
}

void rtk_note_log_changes(rtk_finding *changes, const rtk_log_info *old,
                          const rtk_log_info *renewed)
{
    if (old->header.level == RETICK_LEVEL_INPUTS) {
        rtk_finding_note(changes, "it held inputs only, and now has checksums");
    } else if (!old->header.full_hashes) {
        rtk_finding_note(changes, "it now has full hashes");
    }
    if (old->condition != RTK_LOG_COMPLETE) {
        rtk_finding_note(changes, "it was cut short, and now ends at frame %" PRId64,
                         renewed->last_frame);
    }
    if (old->final_through < old->last_frame) {
        rtk_finding_note(changes, "its unconfirmed frames, to frame %" PRId64 ", are now final",
                         old->last_frame);
    }
}

void rtk_note_state_changes(rtk_finding *changes, const rtk_finding *replay, uint64_t changed,
                            uint64_t compared)
{
    if (changed > 0) {
        rtk_finding_note(changes, "the state differs in %" PRIu64 " of %" PRIu64 " frame%s",
                         changed, compared, rtk_plural(compared));
    } else if (replay->result == RTK_DIVERGED) {
        rtk_finding_note(changes, "the state first differs in frame %" PRId64, replay->first.frame);
    } else if (replay->frames_unproven > 0) {
        rtk_finding_note(changes, "the old checksums cannot show whether any value changed");
    } else if (changes->notes.count > 0 && compared > 0) {
        rtk_finding_note(changes, "no compared value changed in its %" PRIu64 " frame%s", compared,
                         rtk_plural(compared));
    }
}

void rtk_say_update_loses(rtk_error *error, const char *log, int64_t frame, bool whole_frame)
{
    if (frame == RTK_NO_FRAME) {
        rtk_error_set(error, RETICK_ERROR_REPLAY, "the program did not take the whole set-up");
    } else {
        rtk_error_set(error, RETICK_ERROR_REPLAY, "the program did not %s frame %" PRId64,
                      whole_frame ? "run" : "take all the inputs of", frame);
    }
    rtk_error_prefix(error, "an update would lose a part of %s, so record a new baseline", log);
}
