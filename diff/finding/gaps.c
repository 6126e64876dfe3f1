/* One sentence for what a gap is, and one for what to do about it. */
#include "diff/finding/gaps.h"

#include "support/text/escape.h"

#include <inttypes.h>

void rtk_gap_other_start(rtk_finding *finding)
{
    const rtk_side_summary *left = &finding->sides[RTK_LEFT];
    const rtk_side_summary *right = &finding->sides[RTK_RIGHT];
    const char *remedy = rtk_finding_format(
        finding, "to compare only the frames that both have, add --overlap, or --from %" PRId64,
        left->first_frame > right->first_frame ? left->first_frame : right->first_frame);
    rtk_finding_add_gap(finding, RTK_GAP_RANGE, remedy,
                        "%s starts at frame %" PRId64 ", and %s at frame %" PRId64, left->name,
                        left->first_frame, right->name, right->first_frame);
}

void rtk_gap_other_end(rtk_finding *finding)
{
    const rtk_side_summary *left = &finding->sides[RTK_LEFT];
    const rtk_side_summary *right = &finding->sides[RTK_RIGHT];
    const char *remedy = rtk_finding_format(
        finding, "to compare only the frames that both have, add --overlap, or --to %" PRId64,
        left->last_frame < right->last_frame ? left->last_frame : right->last_frame);
    rtk_finding_add_gap(finding, RTK_GAP_RANGE, remedy,
                        "%s ends at frame %" PRId64 ", and %s at frame %" PRId64, left->name,
                        left->last_frame, right->name, right->last_frame);
}

void rtk_gap_cut_baseline(rtk_finding *finding)
{
    const rtk_side_summary *baseline = &finding->sides[RTK_LEFT];
    rtk_finding_add_gap(finding, RTK_GAP_CUT,
                        "restore the whole file, or make a baseline of what is left with --update",
                        "%s is cut short after frame %" PRId64 ", so the rest of its run is lost",
                        baseline->name, baseline->last_frame);
}

void rtk_gap_lost_frames(rtk_finding *finding, int64_t first_lost)
{
    rtk_finding_add_gap(finding, RTK_GAP_FRAMES,
                        "to compare only the frames that both have, add --overlap",
                        "only one side has %" PRIu64 " frame%s, from frame %" PRId64,
                        finding->frames_missing, rtk_plural(finding->frames_missing), first_lost);
}

void rtk_gap_first_frame_only(rtk_finding *finding)
{
    const char *remedy = rtk_finding_format(finding,
                                            "record more frames, or with --every 1; if that one "
                                            "frame is enough, add --to %" PRId64,
                                            finding->first_compared);
    rtk_finding_add_gap(finding, RTK_GAP_FRAMES, remedy,
                        "only the first frame, %" PRId64 ", has a checksum on both sides",
                        finding->first_compared);
}

void rtk_gap_unconfirmed(rtk_finding *finding, uint64_t count)
{
    rtk_finding_add_gap(finding, RTK_GAP_FRAMES,
                        "have the game call retick_confirm as inputs become final; 'retick replay "
                        "LOG -o OUT -- PROGRAM' makes a log in which all frames are",
                        "%" PRIu64 " frames are predictions that were never confirmed, and only "
                        "%" PRIu64 " before them could be compared",
                        count, finding->input_frames);
}

void rtk_gap_no_rows(rtk_finding *finding)
{
    rtk_finding_add_gap(finding, RTK_GAP_NO_ROWS,
                        "have the game call retick_rows in each frame, or set `capture` in its "
                        "retick_desc; 'retick show LOG' prints a frame's rows",
                        "every table that both sides have is empty in every frame compared");
}

/* TABLE, or TABLE.FIELD, as one word of a shell command. */
static void put_argument(rtk_buffer *out, const char *table, const char *field)
{
    rtk_buffer name = {0};
    rtk_put_format(&name, "%s%s%s", table, field != NULL ? "." : "", field != NULL ? field : "");
    rtk_put_escaped(out, rtk_buffer_span(&name), RTK_ESCAPE_SHELL);
    out->failed |= name.failed;
    rtk_buffer_free(&name);
}

void rtk_gap_omission(rtk_finding *finding, const rtk_omission *omission, const rtk_omission *other)
{
    rtk_buffer remedy = {0};
    if (other != NULL) {
        rtk_put_string(&remedy, "if it was renamed, add --rename ");
        put_argument(&remedy, omission->table, omission->field);
        rtk_put_string(&remedy, "=");
        put_argument(&remedy, other->table, other->field);
        rtk_put_string(&remedy, "; ");
    }
    rtk_put_string(&remedy, "to leave it out, add --ignore ");
    put_argument(&remedy, omission->table, omission->field);
    const rtk_side lacking = omission->reason == RTK_OMITTED_LEFT_ONLY ? RTK_RIGHT : RTK_LEFT;
    const char *name = omission->field != NULL
                           ? rtk_finding_format(finding, "%s.%s", omission->table, omission->field)
                           : rtk_finding_format(finding, "the table %s", omission->table);
    if (omission->reason == RTK_OMITTED_COSMETIC) {
        rtk_finding_add_gap(finding, RTK_GAP_FIELD, rtk_buffer_string(&remedy),
                            "%s is cosmetic on one side only", name);
    } else {
        rtk_finding_add_gap(finding, RTK_GAP_FIELD, rtk_buffer_string(&remedy), "%s lacks %s",
                            finding->sides[lacking].name, name);
    }
    finding->out_of_memory |= remedy.failed;
    rtk_buffer_free(&remedy);
}

void rtk_gap_undecided(rtk_finding *finding, bool needs_values)
{
    const char *remedy = rtk_finding_format(
        finding,
        "compare logs with %s: 'retick replay LOG -o OUT %s -- PROGRAM' makes one, given the build "
        "that recorded LOG",
        needs_values ? "dumps" : "full hashes", needs_values ? "--level dumps" : "--full-hashes");
    rtk_finding_add_gap(finding, RTK_GAP_CHECKSUMS, remedy,
                        "checksums cannot decide %" PRIu64 " frame%s: %s", finding->frames_unproven,
                        rtk_plural(finding->frames_unproven),
                        needs_values ? "a tolerance, or a changed type, key or order, takes the "
                                       "values themselves"
                                     : "with a field left out or renamed, only 8-bit fingerprints "
                                       "of the others remain");
}

void rtk_gap_frame_not_run(rtk_finding *finding, int64_t frame)
{
    rtk_finding_add_gap(finding, RTK_GAP_FRAMES,
                        "run a build that simulates every frame of the log; 'retick replay LOG -- "
                        "PROGRAM' checks that",
                        "no run simulated frame %" PRId64 ", which the log has", frame);
}

void rtk_gap_experiment(rtk_finding *finding, const char *name, const char *reason)
{
    rtk_finding_add_gap(finding, RTK_GAP_EXPERIMENT,
                        "remove what is in its way, or leave it out of --only and --vary",
                        "the experiment %s could not run: %s", name, reason);
}

const char *rtk_skipped_frame_evidence(rtk_finding *finding, rtk_side side, int64_t frame)
{
    return rtk_finding_format(finding, "%s skipped frame %" PRId64 ", which %s has",
                              finding->sides[side].name, frame,
                              finding->sides[rtk_other_side(side)].name);
}

void rtk_say_lost_input(rtk_error *error, const char *program, const char *log, const char *table,
                        const char *field, const char *new_name)
{
    rtk_buffer old = {0};
    rtk_buffer renamed = {0};
    put_argument(&old, table, field);
    new_name = new_name != NULL ? new_name : "NEW";
    put_argument(&renamed, field != NULL ? table : new_name, field != NULL ? new_name : NULL);
    rtk_error_set(error, RETICK_ERROR_REPLAY,
                  "%s has no input %s, so it cannot replay %s whole; if that was renamed, add "
                  "--rename %s=%s",
                  program, rtk_buffer_string(&old), log, rtk_buffer_string(&old),
                  rtk_buffer_string(&renamed));
    rtk_buffer_free(&old);
    rtk_buffer_free(&renamed);
}

void rtk_say_gaps(rtk_error *error, const rtk_finding *finding)
{
    if (finding->gaps.count == 0) {
        (void)RTK_FAIL_MEMORY(error); /* nothing else denies a pass */
        return;
    }
    const rtk_gap *gap = &finding->gaps.items[0];
    rtk_error_set(error, RETICK_ERROR_REPLAY, "%s; %s", gap->what, gap->remedy);
}
