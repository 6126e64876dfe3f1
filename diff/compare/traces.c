/* A banded alignment that pairs as many equal labels as it can, then as many call sites, and only
 * then values: after an extra draw the generator's values recur one place on, at the wrong sites.
 */
#include "diff/compare/traces.h"

enum { BAND_MARGIN = 64, MOST_CELLS = 1 << 24 };

#define LABEL_SCORE ((int64_t)1 << 42)
#define SITE_SCORE ((int64_t)1 << 21)
#define VALUE_SCORE 1
#define UNREACHABLE INT64_MIN

typedef enum move { MOVE_PAIR, MOVE_LEFT, MOVE_RIGHT } move;

/* The traces still to align. Left trace i may meet right traces i + low to i + low + width - 1. */
typedef struct band {
    const rtk_trace *left;
    const rtk_trace *right;
    int64_t left_count;
    int64_t right_count;
    int64_t low;
    int64_t width;
    uint8_t *moves;
} band;

static bool same_label(const rtk_trace *left, const rtk_trace *right)
{
    return strcmp(left->label, right->label) == 0;
}

static bool same_site(const rtk_trace *left, const rtk_trace *right)
{
    return left->line == right->line && strcmp(left->file, right->file) == 0 &&
           strcmp(left->phase, right->phase) == 0;
}

static rtk_cursor traces_of(const rtk_state *state)
{
    return rtk_cursor_over(state != NULL ? rtk_buffer_span(&state->traces) : (rtk_span){NULL, 0});
}

bool rtk_traces_equal(const rtk_state *left, const rtk_state *right)
{
    rtk_cursor cursors[RTK_SIDES] = {traces_of(left), traces_of(right)};
    for (;;) {
        rtk_trace one;
        rtk_trace other;
        const bool has_one = rtk_trace_next(&cursors[RTK_LEFT], &one);
        const bool has_other = rtk_trace_next(&cursors[RTK_RIGHT], &other);
        if (!has_one || !has_other) {
            return has_one == has_other;
        }
        if (one.value != other.value || !same_label(&one, &other)) {
            return false;
        }
    }
}

static bool read_traces(rtk_alignment *alignment, rtk_side side, const rtk_state *state)
{
    rtk_trace trace;
    size_t count = 0;
    for (rtk_cursor cursor = traces_of(state); rtk_trace_next(&cursor, &trace);) {
        count++;
    }
    alignment->traces[side] = rtk_allocate(NULL, count * sizeof trace);
    rtk_cursor cursor = traces_of(state);
    for (size_t i = 0; alignment->traces[side] != NULL && i < count; i++) {
        rtk_trace_next(&cursor, &alignment->traces[side][i]);
    }
    alignment->trace_count[side] = count;
    return alignment->traces[side] != NULL;
}

/* Adds a line to the alignment, and steps `at` past the traces that it takes. */
static void add_pair(rtk_alignment *alignment, size_t at[RTK_SIDES], move step)
{
    rtk_trace_pair pair = {{RTK_UNKNOWN, RTK_UNKNOWN}, true};
    if (step == MOVE_PAIR) {
        pair.differs = alignment->traces[RTK_LEFT][at[RTK_LEFT]].value !=
                       alignment->traces[RTK_RIGHT][at[RTK_RIGHT]].value;
    }
    if (step != MOVE_RIGHT) {
        pair.index[RTK_LEFT] = (int32_t)at[RTK_LEFT]++;
    }
    if (step != MOVE_LEFT) {
        pair.index[RTK_RIGHT] = (int32_t)at[RTK_RIGHT]++;
    }
    alignment->pairs[alignment->pair_count++] = pair;
    alignment->differing += pair.differs;
}

/* The best score from left trace i and column `column` on, given the rows of i and i + 1. */
static int64_t choose_move(const band *area, int64_t i, int64_t column, const int64_t *row,
                           const int64_t *below)
{
    const int64_t j = i + area->low + column;
    if (j < 0 || j > area->right_count) {
        return UNREACHABLE;
    }
    const bool has_left = i < area->left_count;
    const bool has_right = j < area->right_count;
    int64_t best = has_left || has_right ? UNREACHABLE : 0;
    move chosen = MOVE_PAIR;
    if (has_left && has_right && below[column] != UNREACHABLE &&
        same_label(&area->left[i], &area->right[j])) {
        best = below[column] + LABEL_SCORE +
               (same_site(&area->left[i], &area->right[j]) ? SITE_SCORE : 0) +
               (area->left[i].value == area->right[j].value ? VALUE_SCORE : 0);
    }
    /* On a tie a trace goes unpaired at once, since those before it agreed. */
    if (has_right && column + 1 < area->width && row[column + 1] != UNREACHABLE &&
        row[column + 1] >= best) {
        best = row[column + 1];
        chosen = MOVE_RIGHT;
    }
    if (has_left && column > 0 && below[column - 1] != UNREACHABLE && below[column - 1] >= best) {
        best = below[column - 1];
        chosen = MOVE_LEFT;
    }
    area->moves[i * area->width + column] = (uint8_t)chosen;
    return best;
}

static bool align_in_band(rtk_alignment *alignment, size_t at[RTK_SIDES], band *area)
{
    const size_t width = (size_t)area->width;
    int64_t *scores = rtk_allocate(NULL, 2 * width * sizeof *scores);
    area->moves = rtk_allocate(NULL, (size_t)(area->left_count + 1) * width);
    const bool ok = scores != NULL && area->moves != NULL;
    for (int64_t i = area->left_count; ok && i >= 0; i--) {
        int64_t *row = scores + i % 2 * area->width;
        for (int64_t column = area->width - 1; column >= 0; column--) {
            row[column] = choose_move(area, i, column, row, scores + (i + 1) % 2 * area->width);
        }
    }
    for (int64_t i = 0, j = 0; ok && (i < area->left_count || j < area->right_count);) {
        const move step = (move)area->moves[i * area->width + j - i - area->low];
        add_pair(alignment, at, step);
        i += step != MOVE_RIGHT;
        j += step != MOVE_LEFT;
    }
    rtk_release(NULL, scores);
    rtk_release(NULL, area->moves);
    return ok;
}

/* For more traces than a band can hold: where labels or sites part, the longer side gives way. */
static void align_greedily(rtk_alignment *alignment, size_t at[RTK_SIDES], bool by_site)
{
    for (;;) {
        const size_t left_count = alignment->trace_count[RTK_LEFT] - at[RTK_LEFT];
        const size_t right_count = alignment->trace_count[RTK_RIGHT] - at[RTK_RIGHT];
        if (left_count + right_count == 0) {
            return;
        }
        const rtk_trace *left = alignment->traces[RTK_LEFT] + at[RTK_LEFT];
        const rtk_trace *right = alignment->traces[RTK_RIGHT] + at[RTK_RIGHT];
        const bool pairs = left_count > 0 && right_count > 0 && same_label(left, right) &&
                           (!by_site || left_count == right_count || same_site(left, right));
        const move alone = left_count >= right_count ? MOVE_LEFT : MOVE_RIGHT;
        add_pair(alignment, at, pairs ? MOVE_PAIR : alone);
    }
}

bool rtk_alignment_init(rtk_alignment *alignment, const rtk_state *left, const rtk_state *right,
                        rtk_error *error)
{
    *alignment = (rtk_alignment){0};
    if (!read_traces(alignment, RTK_LEFT, left) || !read_traces(alignment, RTK_RIGHT, right)) {
        return RTK_FAIL_MEMORY(error);
    }
    const size_t *counts = alignment->trace_count;
    const rtk_trace *one = alignment->traces[RTK_LEFT];
    const rtk_trace *other = alignment->traces[RTK_RIGHT];
    alignment->pairs =
        rtk_allocate(NULL, (counts[RTK_LEFT] + counts[RTK_RIGHT]) * sizeof(rtk_trace_pair));
    if (alignment->pairs == NULL) {
        return RTK_FAIL_MEMORY(error);
    }
    const bool all_equal = rtk_traces_equal(left, right);
    size_t at[RTK_SIDES] = {0, 0};
    size_t same = 0;
    for (; same < counts[RTK_LEFT] && same < counts[RTK_RIGHT]; same++) {
        if (!all_equal &&
            (one[same].value != other[same].value || !same_label(&one[same], &other[same]) ||
             !same_site(&one[same], &other[same]))) {
            break;
        }
        add_pair(alignment, at, MOVE_PAIR);
    }
    band area = {.left = one + same,
                 .right = other + same,
                 .left_count = (int64_t)(counts[RTK_LEFT] - same),
                 .right_count = (int64_t)(counts[RTK_RIGHT] - same)};
    const int64_t surplus = area.right_count - area.left_count;
    area.low = (surplus < 0 ? surplus : 0) - BAND_MARGIN;
    area.width = (surplus < 0 ? -surplus : surplus) + 2 * BAND_MARGIN + 1;
    if ((area.left_count + 1) * area.width > MOST_CELLS) {
        align_greedily(alignment, at, same > 0);
        return true;
    }
    return align_in_band(alignment, at, &area) || RTK_FAIL_MEMORY(error);
}

void rtk_alignment_free(rtk_alignment *alignment)
{
    rtk_release(NULL, alignment->traces[RTK_LEFT]);
    rtk_release(NULL, alignment->traces[RTK_RIGHT]);
    rtk_release(NULL, alignment->pairs);
    *alignment = (rtk_alignment){0};
}

static void list_pair(rtk_finding *finding, const rtk_alignment *alignment,
                      const rtk_trace_pair *pair)
{
    rtk_trace_change *change = &finding->first.traces[finding->first.trace_count++];
    for (int side = 0; side < RTK_SIDES; side++) {
        change->index[side] = pair->index[side];
        if (pair->index[side] != RTK_UNKNOWN) {
            const rtk_trace *trace = &alignment->traces[side][pair->index[side]];
            change->trace[side] = (rtk_trace){.label = rtk_finding_copy(finding, trace->label),
                                              .value = trace->value,
                                              .phase = rtk_finding_copy(finding, trace->phase),
                                              .file = rtk_finding_copy(finding, trace->file),
                                              .line = trace->line};
        }
    }
}

bool rtk_list_traces(rtk_finding *finding, const rtk_state *left, const rtk_state *right,
                     rtk_error *error)
{
    rtk_divergence *first = &finding->first;
    rtk_alignment alignment;
    first->traces = rtk_finding_allocate(finding, RTK_MAX_LISTED, sizeof *first->traces);
    first->trace_count = 0;
    const bool ok =
        rtk_alignment_init(&alignment, left, right, error) && rtk_finding_check(finding, error);
    bool displaced = false;
    for (size_t i = 0; ok && i < alignment.pair_count && first->trace_count < RTK_MAX_LISTED; i++) {
        const rtk_trace_pair *pair = &alignment.pairs[i];
        const bool is_alone =
            pair->index[RTK_LEFT] == RTK_UNKNOWN || pair->index[RTK_RIGHT] == RTK_UNKNOWN;
        if (is_alone || (pair->differs && !displaced)) {
            list_pair(finding, &alignment, pair);
        }
        displaced |= is_alone;
    }
    first->traces_differ = alignment.differing > 0;
    first->trace_counts[RTK_LEFT] = (int64_t)alignment.trace_count[RTK_LEFT];
    first->trace_counts[RTK_RIGHT] = (int64_t)alignment.trace_count[RTK_RIGHT];
    rtk_alignment_free(&alignment);
    return ok;
}
