/* One pass over a log's frames and notes. */
#include "record/report/stats.h"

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

static bool count_frame(rtk_log *log, const rtk_frame *frame, rtk_log_stats *stats,
                        rtk_error *error)
{
    const rtk_found dump = frame->captured ? rtk_log_has_dump(log, frame, error) : RTK_NONE;
    stats->frames += !frame->unfinished;
    stats->predicted += frame->predicted && !frame->unfinished;
    stats->checksums += frame->digest != NULL;
    stats->snapshots += frame->has_snapshot;
    if (frame->unfinished) {
        stats->unfinished_frame = frame->number;
    }
    if (dump == RTK_FOUND) {
        stats->first_dump = stats->dumps++ == 0 ? frame->number : stats->first_dump;
        stats->last_dump = frame->number;
    }
    return dump != RTK_FAILED;
}

static bool count_frames(rtk_log *log, const rtk_progress *progress, rtk_log_stats *stats,
                         rtk_error *error)
{
    const rtk_log_info *info = rtk_log_describe(log);
    rtk_inputs inputs = {0};
    rtk_frame frame;
    rtk_found found = RTK_FOUND;
    bool ok = count_inputs(log, rtk_log_setup(log), &inputs, &stats->setup_rows, error);
    rtk_log_check_all(log, true);
    rtk_log_seek(log, RTK_NO_FRAME);
    while (ok && (found = rtk_log_next(log, &frame, error)) == RTK_FOUND) {
        ok = count_frame(log, &frame, stats, error) &&
             count_inputs(log, frame.inputs, &inputs, &stats->inputs, error) &&
             (stats->frames % PROGRESS_FRAMES != 0 ||
              rtk_progress_step(progress, "reading", (uint64_t)(frame.number - info->first_frame),
                                (uint64_t)(info->last_frame - info->first_frame), error));
    }
    rtk_log_check_all(log, false);
    rtk_inputs_free(&inputs);
    return ok && found == RTK_NONE;
}

static void count_gap(const rtk_note *note, rtk_log_stats *stats)
{
    rtk_cursor cursor = rtk_cursor_over(note->bytes);
    const uint32_t later_frames = rtk_get_count(&cursor, UINT32_MAX);
    const uint32_t dumps = rtk_get_count(&cursor, UINT32_MAX);
    const uint32_t snapshots = rtk_get_count(&cursor, UINT32_MAX);
    if (!cursor.failed && note->frame >= -RTK_MAX_FRAME && note->frame <= RTK_MAX_FRAME) {
        stats->first_dropped =
            stats->first_dropped == RTK_NO_FRAME ? note->frame : stats->first_dropped;
        stats->last_dropped = note->frame + later_frames;
        stats->dropped_dumps += dumps;
        stats->dropped_snapshots += snapshots;
    }
}

static bool read_notes(rtk_log *log, rtk_log_stats *stats, rtk_error *error)
{
    for (uint32_t i = 0; i < rtk_log_note_count(log); i++) {
        rtk_note note;
        if (!rtk_log_note(log, i, &note, error)) {
            return false;
        }
        stats->was_repaired |= strcmp(note.kind, RTK_NOTE_REPAIRED) == 0;
        if (strcmp(note.kind, RTK_NOTE_GAP) == 0) {
            count_gap(&note, stats);
        }
        if (strcmp(note.kind, RTK_NOTE_DESYNC) == 0 && stats->desync_frame == RTK_NO_FRAME) {
            rtk_cursor cursor = rtk_cursor_over(note.bytes);
            stats->desync_frame = note.frame;
            stats->desync_peer = rtk_get_varint(&cursor);
        }
    }
    return true;
}

/* Whether the failure was only damage, which is then noted. */
static bool note_damage(rtk_log_stats *stats, const rtk_error *error)
{
    if (error->code == RETICK_ERROR_DAMAGED && !stats->is_damaged) {
        stats->is_damaged = true;
        stats->damage = *error;
    }
    return error->code == RETICK_ERROR_DAMAGED;
}

bool rtk_log_stats_read(rtk_log *log, const rtk_progress *progress, rtk_log_stats *stats,
                        rtk_error *error)
{
    *stats = (rtk_log_stats){.first_dump = RTK_NO_FRAME,
                             .last_dump = RTK_NO_FRAME,
                             .first_dropped = RTK_NO_FRAME,
                             .last_dropped = RTK_NO_FRAME,
                             .unfinished_frame = RTK_NO_FRAME,
                             .desync_frame = RTK_NO_FRAME};
    return (count_frames(log, progress, stats, error) || note_damage(stats, error)) &&
           (read_notes(log, stats, error) || note_damage(stats, error));
}

const char *rtk_condition_name(const rtk_log *log, const rtk_log_stats *stats)
{
    const rtk_log_info *info = rtk_log_describe(log);
    if (stats->is_damaged) {
        return "damaged";
    }
    if (info->condition == RTK_LOG_CUT_SHORT) {
        return "cut short";
    }
    return info->ending == RTK_ENDING_FAILED ? "recorder failed" : "complete";
}
