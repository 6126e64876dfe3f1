/* Walks the two sides' writes to a cell together, and stops at the first that they do not share.
 * Writes are paired by the value that they leave, since neither their number nor their lines
 * survive optimisation: one build may store each step of a sum that the other keeps in a register.
 * Where a write comes from only breaks ties, as when one side makes a write more. Before that, a
 * new row whose field starts from different leftovers is reported as never initialised. */
#include "replay/line/culprit.h"

#include <math.h>

enum { LOOKAHEAD = 64 };

/* The writes of one side that are not aligned yet. */
typedef struct write_queue {
    const rtk_cell_write *writes;
    size_t count;
} write_queue;

static bool same_text(const char *one, const char *other)
{
    return one == other || (one && other && strcmp(one, other) == 0);
}

static bool share_line(const rtk_call *one, const rtk_call *other)
{
    return one->line == other->line && same_text(one->function, other->function);
}

bool rtk_writes_share_site(const rtk_cell_write *one, const rtk_cell_write *other, bool same_build)
{
    const rtk_call *calls[2] = {rtk_stack_site(&one->stack), rtk_stack_site(&other->stack)};
    const rtk_call *ends[2] = {one->stack.calls + one->stack.depth,
                               other->stack.calls + other->stack.depth};
    if (!same_build) {
        return share_line(calls[0], calls[1]);
    }
    for (; calls[0] < ends[0] && calls[1] < ends[1]; calls[0]++, calls[1]++) {
        if (!share_line(calls[0], calls[1]) ||
            (calls[0]->line == 0 && calls[0]->offset != calls[1]->offset)) {
            return false;
        }
    }
    return true;
}

static bool site_recurs(const rtk_cell_write *write, write_queue others, bool same_build)
{
    for (size_t i = 0; i < others.count && i < LOOKAHEAD; i++) {
        if (rtk_writes_share_site(write, &others.writes[i], same_build)) {
            return true;
        }
    }
    return false;
}

static void skip(write_queue *side, size_t count)
{
    side->writes += count;
    side->count -= count;
}

/* Skips to just past the next value that both sides gave the cell in one function. */
static bool rejoin(write_queue sides[2])
{
    for (size_t left = 0; left < sides[0].count && left < LOOKAHEAD; left++) {
        for (size_t right = 0; right < sides[1].count && right < LOOKAHEAD; right++) {
            const rtk_cell_write *pair[2] = {&sides[0].writes[left], &sides[1].writes[right]};
            if (pair[0]->new_value == pair[1]->new_value &&
                rtk_writes_share_function(pair[0], pair[1])) {
                skip(&sides[0], left + 1);
                skip(&sides[1], right + 1);
                return true;
            }
        }
    }
    return false;
}

/* The side whose next write the other never makes, while it does make the other's next; or -1. */
static int side_with_extra(const write_queue sides[2], bool same_build)
{
    const bool recurs[2] = {site_recurs(sides[0].writes, sides[1], same_build),
                            site_recurs(sides[1].writes, sides[0], same_build)};
    return recurs[0] == recurs[1] ? -1 : recurs[0] ? 1 : 0;
}

/* Whether the side's next write is a step towards the other's, which keeps it in a register. If
 * the write after it makes the same change as the other side's, it is no step but an extra. */
static bool is_step(write_queue side, const rtk_cell_write *others)
{
    const rtk_cell_write *after = &side.writes[1];
    return side.count > 1 && rtk_writes_share_function(side.writes, others) &&
           after->new_value - after->old_value != others->new_value - others->old_value;
}

static rtk_culprit align(write_queue sides[2], bool same_build)
{
    while (sides[0].count > 0 && sides[1].count > 0) {
        const bool equal = sides[0].writes->new_value == sides[1].writes->new_value;
        const bool one_site = rtk_writes_share_site(sides[0].writes, sides[1].writes, same_build);
        const int extra = one_site ? -1 : side_with_extra(sides, same_build);
        if (equal && extra < 0) {
            skip(&sides[0], 1);
            skip(&sides[1], 1);
        } else if (!same_build && rejoin(sides)) {
            continue;
        } else if (extra >= 0 && !same_build && is_step(sides[extra], sides[1 - extra].writes)) {
            skip(&sides[extra], 1);
        } else if (extra >= 0) {
            return (rtk_culprit){RTK_CULPRIT_ALONE, (uint32_t)extra, sides[extra].writes, NULL};
        } else {
            /* A build without debug information has no line to show. */
            const uint32_t side = rtk_stack_site(&sides[0].writes->stack)->line == 0 &&
                                  rtk_stack_site(&sides[1].writes->stack)->line > 0;
            return (rtk_culprit){RTK_CULPRIT_BOTH, side, sides[side].writes,
                                 sides[1 - side].writes};
        }
    }
    const uint32_t side = sides[0].count == 0;
    return sides[side].count > 0 ? (rtk_culprit){RTK_CULPRIT_ALONE, side, sides[side].writes, NULL}
                                 : (rtk_culprit){0};
}

/* Sides that start apart come from frames that a rollback voided. Where one had to restore the cell
 * and the other held that value already, the restoring is no difference. */
static void skip_restoring(write_queue sides[2], const rtk_write_history *const histories[2])
{
    if (histories[0]->born || histories[1]->born ||
        histories[0]->first_value == histories[1]->first_value) {
        return;
    }
    for (uint32_t side = 0; side < 2; side++) {
        const write_queue other = sides[1 - side];
        if (sides[side].count > 0 &&
            sides[side].writes->new_value == histories[1 - side]->first_value &&
            (other.count == 0 || !rtk_writes_share_function(sides[side].writes, other.writes))) {
            skip(&sides[side], 1);
            return;
        }
    }
}

static double real_of(uint64_t bits, retick_type type)
{
    const uint32_t low = (uint32_t)bits;
    float narrow = 0;
    double wide = 0;
    memcpy(&narrow, &low, sizeof narrow);
    memcpy(&wide, &bits, sizeof wide);
    return type == RETICK_F32 ? narrow : wide;
}

/* Whether both sides only added the same amount to, or set the same bits in, different leftovers.
 */
static bool update_leftovers(const rtk_cell_write *left, const rtk_cell_write *right,
                             retick_type type)
{
    if (left->old_value == right->old_value || left->new_value == right->new_value) {
        return false;
    }
    if (rtk_type_is_float(type)) {
        const double olds[2] = {real_of(left->old_value, type), real_of(right->old_value, type)};
        const double news[2] = {real_of(left->new_value, type), real_of(right->new_value, type)};
        const double rounding = 1e-6 * fabs(olds[0] - olds[1]);
        return fabs((news[0] - news[1]) - (olds[0] - olds[1])) < rounding;
    }
    const uint64_t changed =
        (left->old_value ^ left->new_value) | (right->old_value ^ right->new_value);
    const uint64_t differing = left->new_value ^ right->new_value;
    const bool same_bits = (changed & (changed - 1)) == 0 && (differing & changed) == 0;
    return same_bits || left->new_value - left->old_value == right->new_value - right->old_value;
}

static bool is_uninitialised(const rtk_write_history *left, const rtk_write_history *right,
                             retick_type type)
{
    if (!left->born || !right->born) {
        return false;
    }
    if (left->count == 0 || right->count == 0) {
        return left->count == right->count;
    }
    return update_leftovers(left->writes, right->writes, type);
}

static rtk_culprit culprit_of_one_side(const rtk_write_history *history, uint32_t side)
{
    for (size_t i = 1; i < history->count; i++) {
        if (!rtk_writes_share_site(history->writes, &history->writes[i], false)) {
            return (rtk_culprit){.side = side};
        }
    }
    return history->count > 0 ? (rtk_culprit){RTK_CULPRIT_UNCOMPARED, side, history->writes, NULL}
                              : (rtk_culprit){.side = side};
}

rtk_culprit rtk_culprit_find(const rtk_write_history *const histories[2], retick_type type,
                             bool same_build)
{
    const uint32_t side = histories[0] == NULL;
    const rtk_write_history *history = histories[side];
    if (!history) {
        return (rtk_culprit){0};
    }
    if (is_uninitialised(history, histories[1] ? histories[1] : history, type)) {
        return (rtk_culprit){RTK_CULPRIT_UNINITIALISED, side,
                             history->birth_seen ? &history->birth : NULL, NULL};
    }
    if (!histories[0] || !histories[1]) {
        return culprit_of_one_side(history, side);
    }
    /* A side that joined from a snapshot made the row anew, and its last write is what it loaded.
     */
    const rtk_write_history *late_joiner = histories[histories[1]->born];
    if (histories[0]->born != histories[1]->born && histories[0]->present &&
        histories[1]->present && late_joiner->count > 0) {
        return (rtk_culprit){RTK_CULPRIT_ALONE, histories[1]->born,
                             &late_joiner->writes[late_joiner->count - 1], NULL};
    }
    write_queue sides[2] = {{histories[0]->writes, histories[0]->count},
                            {histories[1]->writes, histories[1]->count}};
    skip_restoring(sides, histories);
    return align(sides, same_build);
}

typedef enum line_quality { NO_LINE, CALLERS_LINE, OWN_LINE } line_quality;

/* An optimiser gives no line to a store that it merged from several. */
static line_quality line_quality_of(const rtk_cell_write *write)
{
    const rtk_call *site = rtk_stack_site(&write->stack);
    if (site->line == 0) {
        return NO_LINE;
    }
    return site > write->stack.calls && site[-1].inlined && site[-1].line == 0 ? CALLERS_LINE
                                                                               : OWN_LINE;
}

rtk_culprit rtk_culprit_favour(rtk_culprit both, uint32_t suspect)
{
    const line_quality here = line_quality_of(both.write);
    const line_quality there = line_quality_of(both.counterpart);
    const bool swaps = there > here || (there == here && there != NO_LINE && both.side != suspect);
    return swaps ? (rtk_culprit){RTK_CULPRIT_BOTH, 1 - both.side, both.counterpart, both.write}
                 : both;
}
