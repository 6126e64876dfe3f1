/* Small questions about whole logs. */
#include "replay/run/logs.h"

#include "diff/compare/rename.h"
#include "diff/finding/gaps.h"
#include "record/model/inputs.h"
#include "support/os/output.h"

#include <inttypes.h>

enum {
    COPY_BYTES = 64 << 10,
    /* Past this many fields, 64 bits for each in each frame would fill the disk. */
    MAX_FULLY_HASHED_FIELDS = 1024
};

rtk_log *rtk_named_log_open(rtk_named_log log, rtk_error *error)
{
    rtk_source source;
    if (!rtk_source_open_file(&source, log.path, error)) {
        return NULL;
    }
    return rtk_log_open_source(source, log.name != NULL ? log.name : log.path, NULL, error);
}

bool rtk_named_logs_compare(rtk_named_log left, rtk_named_log right,
                            const rtk_compare_options *options, rtk_finding *finding,
                            rtk_error *error)
{
    rtk_finding_init(finding);
    rtk_log *left_log = rtk_named_log_open(left, error);
    rtk_log *right_log = left_log != NULL ? rtk_named_log_open(right, error) : NULL;
    const bool compared =
        right_log != NULL && rtk_compare(left_log, right_log, options, finding, error);
    rtk_log_close(left_log);
    rtk_log_close(right_log);
    return compared;
}

/* Fails only for lack of memory: a last frame that is damaged is left to whoever reads it. */
static bool find_last_whole_frame(rtk_log *log, int64_t *whole, rtk_error *error)
{
    const rtk_log_info *info = rtk_log_describe(log);
    *whole = info->last_frame;
    if (info->last_frame == RTK_NO_FRAME) {
        return true;
    }
    rtk_frame frame;
    rtk_error trouble;
    rtk_log_seek(log, info->last_frame);
    const rtk_found found = rtk_log_next(log, &frame, &trouble);
    if (found == RTK_FOUND && frame.unfinished) {
        *whole = info->last_frame > info->first_frame ? info->last_frame - 1 : RTK_NO_FRAME;
    }
    return found != RTK_FAILED || trouble.code != RETICK_ERROR_MEMORY || RTK_FAIL_MEMORY(error);
}

static bool apply_range(rtk_log_range *range, const rtk_log_info *info,
                        const rtk_compare_options *asked, rtk_error *error)
{
    if (asked != NULL && asked->has_from && asked->from > range->first_frame) {
        range->first_frame = asked->from;
        range->start_at = asked->from;
    }
    if (asked != NULL && asked->has_to && asked->to < range->last_frame) {
        range->last_frame = asked->to;
        range->stop_after = asked->to;
    }
    if (range->last_required_frame > range->last_frame) {
        range->last_required_frame = range->last_frame;
    }
    return range->first_frame <= range->last_frame ||
           RTK_FAIL(error, RETICK_ERROR_REPLAY,
                    "%s has frames %" PRId64 " to %" PRId64 ", and none between --from and --to",
                    info->name, info->first_frame, info->last_frame);
}

static bool read_range(rtk_log_range *range, rtk_log *log, const rtk_compare_options *asked,
                       rtk_error *error)
{
    const rtk_log_info *info = rtk_log_describe(log);
    if (info->last_frame == RTK_NO_FRAME) {
        const bool whole = info->condition == RTK_LOG_COMPLETE;
        const char *reason = info->ending == RTK_ENDING_FAILED ? info->failure_message
                             : !whole                          ? info->damage
                             : info->ending == RTK_ENDING_UNKNOWN
                                 ? "it was repaired, and none was left"
                                 : "its program ran none";
        return RTK_FAIL(error, whole ? RETICK_ERROR_REPLAY : RETICK_ERROR_DAMAGED,
                        "%s has no frames to replay: %s", info->name, reason);
    }
    int64_t whole = RTK_NO_FRAME;
    if (!find_last_whole_frame(log, &whole, error)) {
        return false;
    }
    *range = (rtk_log_range){.level = info->header.level,
                             .every = info->header.every,
                             .full_hashes = info->header.full_hashes,
                             .has_dumps = info->has_dumps,
                             .has_snapshots = info->has_snapshots,
                             .has_rollbacks = info->has_rollbacks,
                             .can_restore = info->header.can_restore,
                             .cut_short = info->condition != RTK_LOG_COMPLETE,
                             .ends_inside_frame = whole != info->last_frame,
                             .ending = info->ending,
                             .last_whole_frame = whole,
                             .field_count = rtk_log_schema(log)->field_count,
                             .first_frame = info->first_frame,
                             .last_frame = info->last_frame,
                             .last_required_frame =
                                 whole < info->final_through ? whole : info->final_through,
                             .start_at = RTK_NO_FRAME,
                             .stop_after = RTK_NO_FRAME};
    return apply_range(range, info, asked, error);
}

bool rtk_log_range_read(rtk_log_range *range, rtk_named_log log, const rtk_compare_options *asked,
                        rtk_error *error)
{
    if (asked != NULL && !rtk_renames_check(asked, error)) {
        return false;
    }
    rtk_log *opened = rtk_named_log_open(log, error);
    const bool read = opened != NULL && read_range(range, opened, asked, error);
    rtk_log_close(opened);
    return read;
}

rtk_recorder_env rtk_log_range_env(const rtk_log_range *range, const char *path,
                                   const rtk_compare_options *options)
{
    rtk_recorder_env env = rtk_recorder_env_default();
    env.replay = path;
    env.full_hashes = range->full_hashes || options->ignore_count + options->rename_count > 0 ||
                      range->field_count <= MAX_FULLY_HASHED_FIELDS;
    env.start_at = range->start_at;
    env.stop_after = range->stop_after;
    return env;
}

bool rtk_run_range_read(rtk_log_range *range, const char *path, rtk_error *error)
{
    rtk_error trouble;
    if (rtk_log_range_read(range, (rtk_named_log){path, NULL}, NULL, &trouble)) {
        return true;
    }
    *range = (rtk_log_range){.ending = RTK_ENDING_UNKNOWN,
                             .first_frame = RTK_NO_FRAME,
                             .last_frame = RTK_NO_FRAME,
                             .last_whole_frame = RTK_NO_FRAME};
    return trouble.code != RETICK_ERROR_MEMORY || RTK_FAIL_MEMORY(error);
}

bool rtk_last_whole_frame(const char *path, int64_t *frame, rtk_error *error)
{
    rtk_log_range range;
    const bool read = rtk_run_range_read(&range, path, error);
    *frame = range.last_whole_frame;
    return read;
}

bool rtk_first_unrepeated(const char *first_log, const char *second_log,
                          const rtk_compare_options *options, int64_t *frame, rtk_error *error)
{
    const rtk_named_log first = {first_log, "the first run"};
    const rtk_named_log second = {second_log, "the second run"};
    rtk_log_range range;
    if (!rtk_log_range_read(&range, second, NULL, error)) {
        return false;
    }
    const rtk_compare_options overlap = {.ignore = options->ignore,
                                         .ignore_count = options->ignore_count,
                                         .overlap = true,
                                         .has_from = true,
                                         .from = range.first_frame,
                                         .has_to = true,
                                         .to = range.last_frame,
                                         .right_is_rerun = true,
                                         .skip_spread = true};
    rtk_finding finding;
    const bool compared = rtk_named_logs_compare(first, second, &overlap, &finding, error);
    *frame = compared && finding.result == RTK_DIVERGED ? finding.first.frame : RTK_NO_FRAME;
    rtk_finding_free(&finding);
    return compared;
}

/* The first frame of the range that a log has and its replay lacks, or RTK_NO_FRAME. */
static int64_t first_frame_not_run(rtk_named_log log, const char *run_log,
                                   const rtk_log_range *range)
{
    rtk_error ignored;
    rtk_log *logged = rtk_named_log_open(log, &ignored);
    rtk_log *run = rtk_log_open(run_log, &ignored);
    rtk_frame frame;
    rtk_frame ran;
    int64_t skipped = RTK_NO_FRAME;
    if (logged != NULL && run != NULL) {
        rtk_log_seek(logged, range->first_frame);
        rtk_log_seek(run, range->first_frame);
        while (skipped == RTK_NO_FRAME && rtk_log_next(logged, &frame, &ignored) == RTK_FOUND &&
               rtk_log_next(run, &ran, &ignored) == RTK_FOUND) {
            skipped = ran.number > frame.number ? frame.number : RTK_NO_FRAME;
        }
    }
    rtk_log_close(logged);
    rtk_log_close(run);
    return skipped;
}

void rtk_remark_on_departure(rtk_named_log log, const char *run_log, const rtk_log_range *range,
                             const rtk_compare_options *options, rtk_finding *verdict)
{
    const int64_t skipped = first_frame_not_run(log, run_log, range);
    if (skipped != RTK_NO_FRAME) {
        rtk_gap_frame_not_run(verdict, skipped);
        return;
    }
    const rtk_named_log run = {run_log, "the run"};
    rtk_compare_options compare = *options;
    rtk_finding finding;
    rtk_error ignored;
    compare.skip_spread = true;
    if (rtk_named_logs_compare(log, run, &compare, &finding, &ignored) &&
        finding.result == RTK_DIVERGED && finding.first.frame != RTK_NO_FRAME) {
        rtk_finding_warn(verdict,
                         "these runs agree with each other, but differ from %s at frame %" PRId64
                         "; `retick replay` shows how. If this build recorded it, look for an "
                         "input that bypasses retick_input, or state that a rollback leaves behind",
                         log.name, finding.first.frame);
    }
    rtk_finding_free(&finding);
}

void rtk_remark_on_build(const rtk_log *log, const char *run_log, rtk_finding *finding)
{
    rtk_error error = {0};
    rtk_log *run = finding->result == RTK_DIVERGED ? rtk_log_open(run_log, &error) : NULL;
    if (run == NULL) {
        if (error.code != RETICK_OK) {
            rtk_finding_warn(finding, "the builds were not compared: %s", error.message);
        }
        return;
    }
    const rtk_header *made = &rtk_log_describe(log)->header;
    const rtk_header *ran = &rtk_log_describe(run)->header;
    const char *ids[2] = {made->facts[RTK_FACT_BUILD_ID], ran->facts[RTK_FACT_BUILD_ID]};
    const bool by_name = strcmp(made->build, ran->build) != 0;
    if (by_name || (*ids[0] != '\0' && *ids[1] != '\0' && strcmp(ids[0], ids[1]) != 0)) {
        rtk_finding_warn(finding,
                         "this is another build: the log is of %s%s, and the program is %s",
                         by_name ? "" : "build id ", by_name ? made->build : ids[0],
                         by_name ? ran->build : ids[1]);
        finding->next_step = "replay it on the build that made it, which --builds DIR finds; if "
                             "both builds should agree, `retick bisect` them";
    }
    rtk_log_close(run);
}

bool rtk_count_input_rows(rtk_named_log log, int64_t last_frame, uint64_t *count, rtk_error *error)
{
    rtk_log *opened = rtk_named_log_open(log, error);
    rtk_inputs inputs = {0};
    rtk_frame frame;
    rtk_found found = opened != NULL ? RTK_FOUND : RTK_FAILED;
    *count = 0;
    while (found == RTK_FOUND && (found = rtk_log_next(opened, &frame, error)) == RTK_FOUND &&
           frame.number <= last_frame) {
        if (rtk_inputs_decode(&inputs, rtk_log_schema(opened), frame.inputs, error)) {
            *count += rtk_inputs_row_count(&inputs);
        } else {
            found = RTK_FAILED;
        }
    }
    rtk_inputs_free(&inputs);
    rtk_log_close(opened);
    return found != RTK_FAILED;
}

bool rtk_copy_log(const char *from, const char *to, rtk_error *error)
{
    rtk_source source;
    rtk_sink sink;
    if (!rtk_source_open_file(&source, from, error)) {
        return false;
    }
    const bool opened = rtk_sink_open_file(&sink, to, error);
    bool copied = opened;
    const uint64_t size = source.size(&source);
    uint8_t bytes[COPY_BYTES];
    for (uint64_t at = 0; copied && at < size; at += sizeof bytes) {
        const size_t part = size - at < sizeof bytes ? (size_t)(size - at) : sizeof bytes;
        copied =
            source.read(&source, at, bytes, part, error) && sink.write(&sink, bytes, part, error);
    }
    rtk_error later;
    if (opened && !sink.close(&sink, copied ? error : &later)) {
        copied = false;
    }
    source.close(&source);
    return copied;
}

bool rtk_keep_log(const char *from, const char *to, rtk_error *error)
{
    rtk_output output;
    const bool kept = rtk_output_open(&output, to, RTK_OUTPUT_LOG, error) &&
                      rtk_copy_log(from, output.temporary, error) &&
                      rtk_output_commit(&output, error);
    rtk_output_close(&output);
    return kept;
}
