/* Level 0 is an array of the frames in order. Each entry of a higher level sums up sixteen of the
 * level below: all their marks, and their greatest counts. So a range is summed from a few entries
 * of each level, and a search skips every entry that lacks the marks that it wants. */
#include "tui/model/timeline.h"

enum { FAN_BITS = 4, FAN = 1 << FAN_BITS };

static size_t level_size(size_t count, int level)
{
    return count == 0 ? 0 : ((count - 1) >> (FAN_BITS * level)) + 1;
}

static void include(rtk_frame_summary *sum, const rtk_frame_summary *part)
{
    sum->marks |= part->marks;
    sum->cells = part->cells > sum->cells ? part->cells : sum->cells;
    sum->fields = part->fields > sum->fields ? part->fields : sum->fields;
}

/* The index of the first frame at or after `frame`. */
static size_t index_of(const rtk_timeline *timeline, int64_t frame)
{
    size_t low = 0;
    size_t high = timeline->count;
    /* Most runs skip no number, and a search of a long one would miss the cache at every step. */
    const uint64_t guess = high > 0 ? (uint64_t)frame - (uint64_t)timeline->levels[0][0].frame : 0;
    if (guess < high && timeline->levels[0][guess].frame == frame) {
        return (size_t)guess;
    }
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (timeline->levels[0][middle].frame < frame) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/* A verdict from a comparison replaces the one before; any other only replaces "not run". */
static void update(rtk_frame_summary *known, const rtk_frame_summary *latest)
{
    const bool replaces = (latest->marks & (RTK_MARK_EQUAL | RTK_MARK_DIVERGED)) != 0 ||
                          (known->marks & RTK_MARK_NOT_RUN) != 0;
    const uint32_t verdict = (replaces ? latest->marks : known->marks) & RTK_MARK_VERDICTS;
    include(known, latest);
    known->marks = (uint16_t)((known->marks & ~(uint32_t)RTK_MARK_VERDICTS) | verdict);
}

static void sum_up(rtk_timeline *timeline, size_t first, size_t last)
{
    for (int level = 1; level < RTK_TIMELINE_LEVELS; level++) {
        const size_t below = level_size(timeline->count, level - 1);
        first >>= FAN_BITS;
        last >>= FAN_BITS;
        for (size_t node = first; node <= last; node++) {
            rtk_frame_summary sum = {0};
            for (size_t i = node * FAN; i < (node + 1) * FAN && i < below; i++) {
                include(&sum, &timeline->levels[level - 1][i]);
            }
            timeline->levels[level][node] = sum;
        }
    }
}

bool rtk_timeline_add(rtk_timeline *timeline, const rtk_frame_summary *summaries, size_t count,
                      rtk_error *error)
{
    if (count == 0) {
        return true;
    }
    const size_t first = index_of(timeline, summaries[0].frame);
    const size_t most = timeline->count + count < RTK_TIMELINE_MAX_FRAMES ? timeline->count + count
                                                                          : RTK_TIMELINE_MAX_FRAMES;
    for (int level = 0; level < RTK_TIMELINE_LEVELS; level++) {
        if (!rtk_reserve(NULL, (void *)&timeline->levels[level], &timeline->capacities[level],
                         level_size(most, level), sizeof(rtk_frame_summary))) {
            return RTK_FAIL_MEMORY(error);
        }
    }
    rtk_frame_summary *frames = timeline->levels[0];
    size_t at = first;
    for (size_t i = 0; i < count && at < most; i++) {
        while (at < timeline->count && frames[at].frame < summaries[i].frame) {
            at++;
        }
        if (at < timeline->count && frames[at].frame == summaries[i].frame) {
            update(&frames[at], &summaries[i]);
        } else if (at == timeline->count && at < most) {
            frames[timeline->count++] = summaries[i];
        }
    }
    sum_up(timeline, first, at < timeline->count ? at : timeline->count - 1);
    return at < RTK_TIMELINE_MAX_FRAMES ||
           RTK_FAIL(error, RETICK_ERROR_LIMIT,
                    "the timeline holds %d frames; choose others with --from and --to",
                    RTK_TIMELINE_MAX_FRAMES);
}

rtk_frame_summary rtk_timeline_sum(const rtk_timeline *timeline, int64_t from, int64_t to)
{
    rtk_frame_summary sum = {.frame = from};
    size_t low = index_of(timeline, from);
    size_t high = index_of(timeline, to + 1);
    for (int level = 0; low < high; level++) {
        const rtk_frame_summary *nodes = timeline->levels[level];
        while (low < high && low % FAN != 0) {
            include(&sum, &nodes[low++]);
        }
        while (low < high && high % FAN != 0) {
            include(&sum, &nodes[--high]);
        }
        low /= FAN;
        high /= FAN;
    }
    return sum;
}

int64_t rtk_timeline_find(const rtk_timeline *timeline, int64_t frame, bool forward, uint32_t marks)
{
    /* Going back, the index wraps past zero, which ends the search. */
    size_t at = forward ? index_of(timeline, frame + 1) : index_of(timeline, frame) - 1;
    while (at < timeline->count) {
        if ((timeline->levels[0][at].marks & marks) != 0) {
            return timeline->levels[0][at].frame;
        }
        int shift = 0;
        for (int level = 1; level < RTK_TIMELINE_LEVELS; level++) {
            if ((timeline->levels[level][at >> (FAN_BITS * level)].marks & marks) == 0) {
                shift = FAN_BITS * level;
            }
        }
        at = forward ? ((at >> shift) + 1) << shift : (at >> shift << shift) - 1;
    }
    return RTK_NO_FRAME;
}

int64_t rtk_timeline_find_onset(const rtk_timeline *timeline, int64_t frame, bool forward)
{
    if (!forward) {
        const int64_t within = rtk_timeline_find(timeline, frame, false, RTK_MARK_DIVERGED);
        if (within == RTK_NO_FRAME) {
            return RTK_NO_FRAME;
        }
        const int64_t equal = rtk_timeline_find(timeline, within, false, RTK_MARK_EQUAL);
        return rtk_timeline_find(timeline, equal, true, RTK_MARK_DIVERGED);
    }
    if (rtk_timeline_find(timeline, frame + 1, false, RTK_MARK_DIVERGED) >
        rtk_timeline_find(timeline, frame + 1, false, RTK_MARK_EQUAL)) {
        frame = rtk_timeline_find(timeline, frame, true, RTK_MARK_EQUAL);
        if (frame == RTK_NO_FRAME) {
            return RTK_NO_FRAME;
        }
    }
    return rtk_timeline_find(timeline, frame, true, RTK_MARK_DIVERGED);
}

void rtk_timeline_free(rtk_timeline *timeline)
{
    for (int level = 0; level < RTK_TIMELINE_LEVELS; level++) {
        rtk_release(NULL, timeline->levels[level]);
    }
    *timeline = (rtk_timeline){0};
}
