/* One pass over a log's frames and notes. */
#include "diff/log/stats.h"

#include "record/model/inputs.h"

enum { PROGRESS_FRAMES = 64 };

static bool count_inputs(const rtk_log *log, rtk_span encoded, rtk_inputs *inputs, uint64_t *rows,
                         rtk_error *error)
{
    if (encoded.size == 0) {
        return true;
    }
    if (!rtk_inputs_decode(inputs, rtk_log_schema(log), encoded, error)) {
        rtk_error_prefix(error, "%s", rtk_log_describe(log)->name);
        return false;
    }
    *rows += rtk_inputs_row_count(inputs);
    return true;
}

static bool count_frame(rtk_log *log, const rtk_frame *frame, rtk_log_stats *summary,
                        rtk_error *error)
{
    const rtk_found dump = frame->captured ? rtk_log_has_dump(log, frame, error) : RTK_NONE;
    summary->frames += !frame->unfinished;
    summary->predicted += frame->predicted && !frame->unfinished;
    summary->checksums += frame->digest != NULL;
    summary->snapshots += frame->has_snapshot;
    if (frame->unfinished) {
        summary->unfinished_frame = frame->number;
    }
    if (dump == RTK_FOUND) {
        summary->first_dump = summary->dumps++ == 0 ? frame->number : summary->first_dump;
        summary->last_dump = frame->number;
    }
    return dump != RTK_FAILED;
}

static bool count_frames(rtk_log *log, const rtk_progress *progress, rtk_log_stats *summary,
                         rtk_error *error)
{
    const rtk_log_info *info = rtk_log_describe(log);
    rtk_inputs inputs = {0};
    rtk_frame frame;
    rtk_found found = RTK_FOUND;
    bool ok = count_inputs(log, rtk_log_setup(log), &inputs, &summary->setup_rows, error);
    rtk_log_check_all(log, true);
    rtk_log_seek(log, RTK_NO_FRAME);
    while (ok && (found = rtk_log_next(log, &frame, error)) == RTK_FOUND) {
        ok = count_frame(log, &frame, summary, error) &&
             count_inputs(log, frame.inputs, &inputs, &summary->inputs, error) &&
             (summary->frames % PROGRESS_FRAMES != 0 ||
              rtk_progress_step(progress, "reading", (uint64_t)(frame.number - info->first_frame),
                                (uint64_t)(info->last_frame - info->first_frame), error));
    }
    rtk_log_check_all(log, false);
    rtk_inputs_free(&inputs);
    return ok && found == RTK_NONE;
}

static bool read_notes(rtk_log *log, rtk_log_stats *summary, rtk_error *error)
{
    for (uint32_t i = 0; i < rtk_log_note_count(log); i++) {
        rtk_note note;
        if (!rtk_log_note(log, i, &note, error)) {
            return false;
        }
        summary->was_repaired |= strcmp(note.kind, RTK_NOTE_REPAIRED) == 0;
        if (strcmp(note.kind, RTK_NOTE_DESYNC) == 0 && summary->desync_frame == RTK_NO_FRAME) {
            rtk_cursor cursor = rtk_cursor_over(note.bytes);
            summary->desync_frame = note.frame;
            summary->desync_peer = rtk_get_varint(&cursor);
        }
    }
    return true;
}

/* Whether the failure was only damage, which is then noted. */
static bool note_damage(rtk_log_stats *summary, const rtk_error *error)
{
    if (error->code == RETICK_ERROR_DAMAGED && !summary->is_damaged) {
        summary->is_damaged = true;
        summary->damage = *error;
    }
    return error->code == RETICK_ERROR_DAMAGED;
}

bool rtk_log_stats_read(rtk_log *log, const rtk_progress *progress, rtk_log_stats *summary,
                        rtk_error *error)
{
    *summary = (rtk_log_stats){.first_dump = RTK_NO_FRAME,
                               .last_dump = RTK_NO_FRAME,
                               .unfinished_frame = RTK_NO_FRAME,
                               .desync_frame = RTK_NO_FRAME};
    return (count_frames(log, progress, summary, error) || note_damage(summary, error)) &&
           (read_notes(log, summary, error) || note_damage(summary, error));
}

const char *rtk_condition_name(const rtk_log *log, const rtk_log_stats *summary)
{
    const rtk_log_info *info = rtk_log_describe(log);
    if (summary->is_damaged) {
        return "damaged";
    }
    if (info->condition == RTK_LOG_CUT_SHORT) {
        return "cut short";
    }
    return info->ending == RTK_ENDING_FAILED ? "recorder failed" : "complete";
}
