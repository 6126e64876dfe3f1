/* From what a comparison saw, and what it could not see, to a verdict. Each find_* function below
 * holds the rules for one kind of gap, with the everyday cases that are none; the table in
 * docs/findings.md says the same in words. */
#include "diff/compare/verdict.h"

#include "diff/finding/gaps.h"

#include <inttypes.h>

enum {
    FEW_UNCONFIRMED = 64, /* about a second of play, which is more than netcode predicts */
    MOST_FIELD_GAPS = 10  /* the list of omissions has the rest */
};

rtk_verdict rtk_verdict_of(const rtk_finding *finding)
{
    if (finding->result == RTK_DIVERGED) {
        return RTK_VERDICT_DIFFERENT;
    }
    /* A gap may be what there was no memory for. */
    const bool has_gap = finding->gaps.count > 0 || finding->out_of_memory;
    return has_gap ? RTK_VERDICT_INCONCLUSIVE : RTK_VERDICT_SAME;
}

rtk_verdict rtk_verdict_join(rtk_verdict one, rtk_verdict other)
{
    return one == RTK_VERDICT_SAME || other == RTK_VERDICT_DIFFERENT ? other : one;
}

const char *rtk_result_name(const rtk_finding *finding)
{
    static const char *const names[] = {
        [RTK_IDENTICAL] = "identical", [RTK_DIVERGED] = "diverged", [RTK_REPLAYED] = "replayed"};
    return rtk_verdict_of(finding) == RTK_VERDICT_INCONCLUSIVE ? "inconclusive"
                                                               : names[finding->result];
}

static const rtk_log_info *info_of(const rtk_walk *walk, int side)
{
    return rtk_log_describe(walk->logs[side]);
}

/* Players join late, leave early and drop out, so peers are compared where they overlap. */
static bool wants_overlap(const rtk_walk *walk)
{
    const rtk_header *left = &info_of(walk, RTK_LEFT)->header;
    const rtk_header *right = &info_of(walk, RTK_RIGHT)->header;
    const bool are_peers = !walk->options.right_is_rerun && *left->match != '\0' &&
                           strcmp(left->match, right->match) == 0 &&
                           strcmp(left->peer, right->peer) != 0;
    return walk->options.overlap || are_peers;
}

/* A text dump may print only some of the frames that were run. No recorder wrote it, or the log
 * that was imported from it, so it names no platform. */
static bool is_text(const rtk_walk *walk, int side)
{
    return *info_of(walk, side)->header.platform == '\0';
}

static bool was_repaired(rtk_log *log)
{
    rtk_note note;
    rtk_error ignored;
    for (uint32_t i = rtk_log_note_count(log); i > 0; i--) {
        if (rtk_log_note(log, i - 1, &note, &ignored) &&
            strcmp(note.kind, RTK_NOTE_REPAIRED) == 0) {
            return true;
        }
    }
    return false;
}

bool rtk_verdict_counts_skips(const rtk_walk *walk, rtk_side side)
{
    return !wants_overlap(walk) && !is_text(walk, side) && !was_repaired(walk->logs[side]);
}

/* How many frames a text dump leaves out between two, if it always leaves out as many; or zero. Its
 * first and last steps may be shorter. */
static int64_t sampling_hole(const rtk_coverage *coverage, const rtk_walk *walk)
{
    const uint64_t count = coverage->longest_hole_count;
    const bool is_regular = count >= 2 && count + 3 >= coverage->with_inputs;
    return is_regular && (is_text(walk, RTK_LEFT) || is_text(walk, RTK_RIGHT))
               ? (int64_t)coverage->longest_hole
               : 0;
}

/* The last frame of a side that the user asked about. */
static int64_t last_asked(const rtk_walk *walk, int side)
{
    const int64_t last = info_of(walk, side)->last_frame;
    return walk->options.has_to && walk->options.to < last ? walk->options.to : last;
}

static int64_t first_asked(const rtk_walk *walk, int side)
{
    const int64_t first = info_of(walk, side)->first_frame;
    return walk->options.has_from && walk->options.from > first ? walk->options.from : first;
}

/* Whether a side goes on after the other, by more than a few frames that it only predicted. */
static bool ends_later(const rtk_walk *walk, rtk_side side, int64_t slack)
{
    const int64_t other_last = last_asked(walk, rtk_other_side(side));
    const int64_t excess = last_asked(walk, side) - other_last;
    return excess > slack &&
           (excess > FEW_UNCONFIRMED || info_of(walk, side)->final_through > other_last);
}

static void find_range_gaps(const rtk_coverage *coverage, const rtk_walk *walk,
                            rtk_finding *finding)
{
    const int64_t slack = sampling_hole(coverage, walk);
    const int64_t offset = first_asked(walk, RTK_LEFT) - first_asked(walk, RTK_RIGHT);
    const bool of_logs = !walk->options.right_is_rerun;
    const bool starts_differ = of_logs && (offset > slack || -offset > slack);
    const bool ends_differ =
        of_logs && finding->result != RTK_DIVERGED &&
        (ends_later(walk, RTK_LEFT, slack) || ends_later(walk, RTK_RIGHT, slack));
    const bool has_holes = coverage->missing > 0 && slack == 0;
    if (slack > 0) {
        rtk_finding_note(finding, "one side is sampled, so %" PRIu64 " frames went uncompared",
                         coverage->missing);
    }
    if (wants_overlap(walk)) {
        if (starts_differ || ends_differ || has_holes) {
            const rtk_side_summary *sides = finding->sides;
            rtk_finding_note(finding,
                             "the sides are compared where they overlap: the left has frames "
                             "%" PRId64 " to %" PRId64 ", and the right %" PRId64 " to %" PRId64
                             "%s",
                             sides[RTK_LEFT].first_frame, sides[RTK_LEFT].last_frame,
                             sides[RTK_RIGHT].first_frame, sides[RTK_RIGHT].last_frame,
                             has_holes ? ", with some missing between" : "");
            finding->complete = false;
        }
        return;
    }
    if (starts_differ) {
        rtk_gap_other_start(finding);
    }
    if (ends_differ) {
        rtk_gap_other_end(finding);
    }
    if (has_holes) {
        rtk_gap_lost_frames(finding, coverage->first_missing);
    }
}

/* A log that recorded its crash ends where its run did. */
static void find_cut_baseline(const rtk_coverage *coverage, const rtk_walk *walk,
                              rtk_finding *finding)
{
    if (walk->options.left_is_baseline && !coverage->left_crashed &&
        info_of(walk, RTK_LEFT)->condition != RTK_LOG_COMPLETE) {
        rtk_gap_cut_baseline(finding);
    }
}

/* A recorder that did not close could vouch for no frame that a rollback might still have reached.
 */
static uint64_t unconfirmed_allowed(const rtk_walk *walk)
{
    uint64_t allowed = FEW_UNCONFIRMED;
    for (int side = 0; side < RTK_SIDES; side++) {
        const rtk_log_info *info = info_of(walk, side);
        if (info->ending == RTK_ENDING_UNKNOWN && info->header.max_rollback >= allowed) {
            allowed = info->header.max_rollback + 1; /* and the frame of the crash */
        }
    }
    return allowed;
}

static void find_slivers(const rtk_coverage *coverage, const rtk_walk *walk, rtk_finding *finding)
{
    if (coverage->unsettled > unconfirmed_allowed(walk) ||
        coverage->unsettled > coverage->with_inputs) {
        rtk_gap_unconfirmed(finding, coverage->unsettled);
        return;
    }
    /* The logs of text dumps leave out the frames that were equal as text. */
    const int64_t frame = coverage->first_compared;
    const bool has_more = walk->options.from_text ? coverage->with_inputs > 1
                                                  : last_asked(walk, RTK_LEFT) > frame ||
                                                        last_asked(walk, RTK_RIGHT) > frame;
    const bool is_first =
        frame == first_asked(walk, RTK_LEFT) || frame == first_asked(walk, RTK_RIGHT);
    if (coverage->compared == 1 && is_first && has_more) {
        rtk_gap_first_frame_only(finding);
    }
}

/* Empty tables always agree, and are what a game has that forgot to hand over its rows. A game may
 * have traces and no table at all. */
static void find_empty_tables(const rtk_coverage *coverage, const rtk_walk *walk,
                              rtk_finding *finding)
{
    bool has_state = false;
    for (uint32_t i = 0; i < walk->pairing.table_count; i++) {
        const rtk_table_pair *table = &walk->pairing.tables[i];
        has_state |= !table->is_input && table->role != RTK_ROLE_COSMETIC;
    }
    if (has_state && !coverage->saw_rows && !walk->options.from_text) {
        rtk_gap_no_rows(finding);
    }
}

/* The one thing of the same kind, and in the same table, that only the right side has; or null. */
static const rtk_omission *likely_new_name(const rtk_finding *finding, const rtk_omission *old)
{
    const rtk_omission *found = NULL;
    size_t count = 0;
    for (size_t i = 0; old->reason == RTK_OMITTED_LEFT_ONLY && i < finding->omission_count; i++) {
        const rtk_omission *other = &finding->omissions[i];
        if (other->reason == RTK_OMITTED_RIGHT_ONLY &&
            (other->field == NULL) == (old->field == NULL) &&
            (old->field == NULL || strcmp(other->table, old->table) == 0)) {
            found = other;
            count++;
        }
    }
    return count == 1 ? found : NULL;
}

/* A program may have grown since its log was recorded. Nothing else may be left out unasked. */
static void find_omitted_fields(const rtk_walk *walk, rtk_finding *finding)
{
    const bool is_replay = walk->options.right_is_rerun && !walk->options.left_is_rerun;
    size_t count = 0;
    for (size_t i = 0; i < finding->omission_count && count < MOST_FIELD_GAPS; i++) {
        const rtk_omission *omission = &finding->omissions[i];
        if (omission->reason != RTK_OMITTED_IGNORED &&
            !(is_replay && (omission->reason == RTK_OMITTED_RIGHT_ONLY || omission->is_input))) {
            rtk_gap_omission(finding, omission, likely_new_name(finding, omission));
            count++;
        }
    }
}

void rtk_verdict_find_gaps(const rtk_coverage *coverage, const rtk_walk *walk, rtk_finding *finding)
{
    if (finding->result == RTK_IDENTICAL) {
        find_omitted_fields(walk, finding);
        find_cut_baseline(coverage, walk, finding);
        find_slivers(coverage, walk, finding);
        find_empty_tables(coverage, walk, finding);
    }
    find_range_gaps(coverage, walk, finding);
    if (coverage->unproven > 0) {
        rtk_gap_undecided(finding, coverage->needed_values);
    }
}
