#include "diff/log/phase_reader.h"

rtk_found rtk_phase_next(rtk_phase_reader *reader, rtk_error *error)
{
    while (reader->next_note < rtk_log_note_count(reader->log)) {
        rtk_note note;
        if (!rtk_log_note(reader->log, reader->next_note++, &note, error)) {
            return RTK_FAILED;
        }
        if (note.frame == reader->frame && note.serial == reader->serial &&
            strcmp(note.kind, RTK_NOTE_PHASE) == 0) {
            return rtk_log_phase_state(reader->log, &note, &reader->phase, &reader->state, error)
                       ? RTK_FOUND
                       : RTK_FAILED;
        }
    }
    return RTK_NONE;
}
