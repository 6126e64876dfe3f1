/* Finds each row's partner on the other side. Rows at the same index are tried first, which settles
 * nearly all. The rest are sorted by the hash of what identifies them, and the two lists are
 * merged. In a table without a key, rows that are still left over are paired with the most similar.
 */
#include "diff/compare/match.h"

#include "diff/compare/tree.h"
#include "diff/log/value.h"
#include "record/base/hash.h"
#include "support/text/escape.h"

#include <stdlib.h>

/* Cell comparisons to spend on finding each leftover row's likest partner. */
enum { LIKENESS_BUDGET = 1 << 23 };

typedef struct unmatched_row {
    uint64_t hash;
    uint32_t row;
} unmatched_row;

typedef struct matching {
    rtk_match *match;
    const rtk_table_pair *table;
    const rtk_rows *rows[RTK_SIDES];
    unmatched_row *candidates[RTK_SIDES];
    uint32_t candidate_count[RTK_SIDES];
} matching;

static void link_rows(rtk_match *match, uint32_t left, uint32_t right)
{
    match->partner[RTK_LEFT][left] = right;
    match->partner[RTK_RIGHT][right] = left;
    match->lone[RTK_LEFT]--;
    match->lone[RTK_RIGHT]--;
    match->aligned &= left == right;
}

static uint32_t differing_cells(const matching *work, uint32_t left, uint32_t right,
                                uint32_t enough)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < work->table->field_count && count < enough; i++) {
        const rtk_field_pair *field = &work->table->fields[i];
        count += field->role == RTK_ROLE_COMPARED &&
                 !rtk_cell_equal(field, work->rows[RTK_LEFT], left, work->rows[RTK_RIGHT], right);
    }
    return count;
}

static bool are_partners(const matching *work, uint32_t left, uint32_t right)
{
    const rtk_table_pair *table = work->table;
    if (table->key_count == 0) {
        return !table->unordered || differing_cells(work, left, right, 1) == 0;
    }
    for (uint32_t i = 0; i < table->key_count; i++) {
        if (!rtk_cell_equal(&table->fields[table->keys[i]], work->rows[RTK_LEFT], left,
                            work->rows[RTK_RIGHT], right)) {
            return false;
        }
    }
    return true;
}

static uint64_t identity_hash(const matching *work, rtk_side side, uint32_t row)
{
    const rtk_table_pair *table = work->table;
    if (table->key_count == 0) {
        return rtk_row_hash(table, side, work->rows[side], row, true);
    }
    uint64_t hash = 0;
    for (uint32_t i = 0; i < table->key_count; i++) {
        const rtk_field_pair *field = &table->fields[table->keys[i]];
        hash = rtk_hash_pair(hash, rtk_cell_hash(field, side, work->rows[side], row));
    }
    return hash;
}

static int order_candidates(const void *one, const void *other)
{
    const unmatched_row *first = one;
    const unmatched_row *second = other;
    if (first->hash != second->hash) {
        return first->hash < second->hash ? -1 : 1;
    }
    return first->row < second->row ? -1 : first->row > second->row;
}

static void gather_lone_rows(matching *work, rtk_side side, bool by_hash)
{
    uint32_t count = 0;
    for (uint32_t row = 0; row < work->match->count[side]; row++) {
        if (work->match->partner[side][row] == RTK_NO_ROW) {
            const uint64_t hash = by_hash ? identity_hash(work, side, row) : 0;
            work->candidates[side][count++] = (unmatched_row){hash, row};
        }
    }
    work->candidate_count[side] = count;
    if (by_hash) {
        qsort(work->candidates[side], count, sizeof(unmatched_row), order_candidates);
    }
}

static bool check_keys(const matching *work, rtk_side side, rtk_error *error)
{
    const unmatched_row *items = work->candidates[side];
    for (uint32_t i = 1; work->table->key_count > 0 && i < work->candidate_count[side]; i++) {
        if (items[i].hash == items[i - 1].hash) {
            rtk_buffer key = {0};
            rtk_put_key(&key, work->rows[side], items[i].row);
            rtk_error_set(error, RETICK_ERROR_MISUSE,
                          "table %s has the duplicate key %s on the %s, so its rows cannot be "
                          "paired; give each row a key of its own",
                          work->table->name, rtk_buffer_string(&key), rtk_side_name(side));
            rtk_buffer_free(&key);
            return false;
        }
    }
    return true;
}

static void merge_candidates(matching *work)
{
    uint32_t left = 0;
    uint32_t right = 0;
    while (left < work->candidate_count[RTK_LEFT] && right < work->candidate_count[RTK_RIGHT]) {
        const unmatched_row *one = &work->candidates[RTK_LEFT][left];
        const unmatched_row *other = &work->candidates[RTK_RIGHT][right];
        if (one->hash == other->hash && are_partners(work, one->row, other->row)) {
            link_rows(work->match, one->row, other->row);
        }
        left += one->hash <= other->hash;
        right += other->hash <= one->hash;
    }
}

/* Moves to the front of `others` the row that differs least from `row` of side `few`. */
static void move_most_similar_first(const matching *work, rtk_side few, uint32_t row,
                                    unmatched_row *others, uint32_t count)
{
    uint32_t best = 0;
    uint32_t fewest = UINT32_MAX;
    for (uint32_t i = 0; i < count && fewest > 0; i++) {
        const uint32_t cells = few == RTK_LEFT ? differing_cells(work, row, others[i].row, fewest)
                                               : differing_cells(work, others[i].row, row, fewest);
        if (cells < fewest) {
            fewest = cells;
            best = i;
        }
    }
    const unmatched_row chosen = others[best];
    memmove(others + 1, others, best * sizeof *others);
    others[0] = chosen;
}

/* Without a key, a row that has no equal is taken for a changed one, as far as both sides go. */
static void pair_leftovers(matching *work)
{
    gather_lone_rows(work, RTK_LEFT, false);
    gather_lone_rows(work, RTK_RIGHT, false);
    const uint32_t *counts = work->candidate_count;
    const rtk_side few = counts[RTK_LEFT] <= counts[RTK_RIGHT] ? RTK_LEFT : RTK_RIGHT;
    const rtk_side many = rtk_other_side(few);
    const bool can_search =
        (uint64_t)counts[few] * counts[many] * work->table->field_count <= LIKENESS_BUDGET;
    for (uint32_t i = 0; i < counts[few]; i++) {
        if (can_search) {
            move_most_similar_first(work, few, work->candidates[few][i].row,
                                    work->candidates[many] + i, counts[many] - i);
        }
        link_rows(work->match, work->candidates[RTK_LEFT][i].row,
                  work->candidates[RTK_RIGHT][i].row);
    }
}

static bool match_displaced_rows(matching *work, rtk_error *error)
{
    bool ok = true;
    for (rtk_side side = RTK_LEFT; ok && side <= RTK_RIGHT; side++) {
        work->candidates[side] =
            rtk_allocate(NULL, work->match->lone[side] * sizeof(unmatched_row));
        ok = work->candidates[side] != NULL || RTK_FAIL_MEMORY(error);
        if (ok) {
            gather_lone_rows(work, side, true);
            ok = check_keys(work, side, error);
        }
    }
    if (ok) {
        merge_candidates(work);
    }
    if (ok && work->table->key_count == 0) {
        pair_leftovers(work);
    }
    rtk_release(NULL, work->candidates[RTK_LEFT]);
    rtk_release(NULL, work->candidates[RTK_RIGHT]);
    return ok;
}

static bool order_differs(const rtk_match *match)
{
    uint32_t last = 0;
    for (uint32_t row = 0; row < match->count[RTK_LEFT]; row++) {
        const uint32_t partner = match->partner[RTK_LEFT][row];
        if (partner < last) {
            return true;
        }
        last = partner != RTK_NO_ROW ? partner : last;
    }
    return false;
}

bool rtk_match_rows(rtk_match *match, const rtk_table_pair *table, const rtk_rows *left,
                    const rtk_rows *right, rtk_error *error)
{
    matching work = {.match = match, .table = table, .rows = {left, right}};
    for (int side = 0; side < RTK_SIDES; side++) {
        const uint32_t count = work.rows[side]->count;
        if (!rtk_reserve(NULL, (void *)&match->partner[side], &match->capacity[side],
                         (size_t)count + 1, sizeof(uint32_t))) {
            return RTK_FAIL_MEMORY(error);
        }
        memset(match->partner[side], 0xff, count * sizeof(uint32_t));
        match->count[side] = count;
        match->lone[side] = count;
    }
    if (table->is_tree) {
        return rtk_tree_match(match, table, left, right, error);
    }
    match->aligned = true;
    for (uint32_t row = 0; row < left->count && row < right->count; row++) {
        if (are_partners(&work, row, row)) {
            link_rows(match, row, row);
        }
    }
    if (match->lone[RTK_LEFT] > 0 && match->lone[RTK_RIGHT] > 0 &&
        !match_displaced_rows(&work, error)) {
        return false;
    }
    match->reordered = !table->unordered && !match->aligned && order_differs(match);
    return true;
}

void rtk_match_free(rtk_match *match)
{
    rtk_release(NULL, match->partner[RTK_LEFT]);
    rtk_release(NULL, match->partner[RTK_RIGHT]);
    rtk_release(NULL, match->marks[RTK_LEFT]);
    rtk_release(NULL, match->marks[RTK_RIGHT]);
    *match = (rtk_match){0};
}
