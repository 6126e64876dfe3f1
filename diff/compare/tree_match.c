/* Pairs two trees from their roots down. Subtrees with equal hashes are paired at once. Children
 * with names or keys pair by those. A list without keys pairs by position, but if its length
 * differs, its equal start and end are paired first, so that one insertion is one difference. */
#include "diff/compare/tree.h"

#include "record/base/hash.h"

#include <stdlib.h>

typedef struct child {
    uint64_t identity;
    uint32_t row;
} child;

typedef struct tree_side {
    const rtk_rows *rows;
    uint64_t *hashes; /* of each row's subtree */
} tree_side;

typedef struct tree_matcher {
    rtk_match *match;
    const rtk_table_pair *table;
    tree_side sides[RTK_SIDES];
    uint32_t depth;
    uint32_t permutations; /* lists above this row that differ only in their order */
    rtk_error *error;
} tree_matcher;

/* The children of two rows, in order. */
typedef struct child_rows {
    uint32_t parents[RTK_SIDES];
    uint32_t types[RTK_SIDES];
    child *children[RTK_SIDES];
    uint32_t counts[RTK_SIDES];
    bool has_keys[RTK_SIDES];
} child_rows;

bool rtk_path_is_ignored(const rtk_table_pair *table, const rtk_rows *rows, uint32_t row,
                         const char *field)
{
    if (table->path_pattern_count == 0) {
        return false;
    }
    rtk_buffer path = {0};
    rtk_put_row_path(&path, rows, row, field);
    bool ignored = false;
    for (size_t i = 0; i < table->path_pattern_count && !ignored && !path.failed; i++) {
        ignored = rtk_pattern_covers_path(table->path_patterns[i], rtk_buffer_span(&path));
    }
    rtk_buffer_free(&path);
    return ignored;
}

static uint32_t number_at(const rtk_rows *rows, uint32_t row, rtk_tree_field field)
{
    return (uint32_t)rtk_rows_bits(rows, row, &rows->table->fields[field]);
}

static uint32_t first_row(const rtk_rows *rows, uint32_t row)
{
    return row - number_at(rows, row, RTK_TREE_SIZE);
}

static bool fail_not_a_tree(const tree_matcher *work)
{
    return RTK_FAIL(work->error, RETICK_ERROR_DAMAGED, "the rows of %s do not form a tree",
                    work->table->name);
}

/* Also proves that the rows are one tree, which all else here relies on. */
static bool hash_subtrees(tree_matcher *work, tree_side *side)
{
    const rtk_rows *rows = side->rows;
    side->hashes = rtk_allocate_raw(NULL, ((size_t)rows->count + 1) * sizeof *side->hashes);
    if (side->hashes == NULL) {
        return RTK_FAIL_MEMORY(work->error);
    }
    for (uint32_t row = 0; row < rows->count; row++) {
        const uint32_t size = number_at(rows, row, RTK_TREE_SIZE);
        if (size > row ||
            (size > 0 && !rtk_shape_has_children(number_at(rows, row, RTK_TREE_TYPE)))) {
            return fail_not_a_tree(work);
        }
        uint64_t hash = rtk_rows_bits(rows, row, &rows->table->fields[RTK_TREE_WORD]);
        for (uint32_t end = row; end > row - size; end = first_row(rows, end - 1)) {
            if (number_at(rows, end - 1, RTK_TREE_PARENT) != row - (end - 1) ||
                first_row(rows, end - 1) < row - size) {
                return fail_not_a_tree(work);
            }
            hash = rtk_hash_pair(hash, side->hashes[end - 1]);
        }
        side->hashes[row] = hash;
    }
    return rows->count == 0 || first_row(rows, rows->count - 1) == 0 || fail_not_a_tree(work);
}

static void mark_row(tree_matcher *work, rtk_side side, uint32_t row, rtk_tree_mark mark)
{
    if (rtk_path_is_ignored(work->table, work->sides[side].rows, row, NULL)) {
        return;
    }
    work->match->marks[side][row] = (uint8_t)mark;
    work->match->lone[side] += mark == RTK_MARK_LONE;
    work->match->reordered |= mark == RTK_MARK_REORDERED;
    work->match->only_permuted &= mark == RTK_MARK_REORDERED || work->permutations > 0;
}

static void link_tree_rows(rtk_match *match, uint32_t left, uint32_t right)
{
    match->partner[RTK_LEFT][left] = right;
    match->partner[RTK_RIGHT][right] = left;
}

/* Equal for a member and a key of the same text, and for an index and a key of the same number. */
static uint64_t identity_of(const tree_side *side, uint32_t row)
{
    const rtk_tree_row read = rtk_tree_read(side->rows, row);
    rtk_cursor step = rtk_cursor_over(read.step);
    if (read.type == RTK_SHAPE_ENTRY && read.first < row &&
        first_row(side->rows, row - 1) > read.first) {
        return side->hashes[first_row(side->rows, row - 1) - 1];
    }
    if (read.step_kind == RTK_STEP_INDEX) {
        return rtk_hash_pair(0, rtk_bits_word(RETICK_U64, rtk_get_varint(&step)));
    }
    if (read.step_kind != RTK_STEP_KEY) {
        return rtk_hash_pair(read.step_kind == RTK_STEP_ENTRY_KEY,
                             rtk_hash_bytes(read.step.data, read.step.size));
    }
    uint64_t identity = 0;
    for (rtk_packed key; step.left > 0 && rtk_packed_next(&step, 0, &key);) {
        identity = rtk_hash_pair(identity, rtk_packed_word(&key));
    }
    return identity;
}

static bool gather_children(const tree_matcher *work, child_rows *kin, rtk_side index)
{
    const tree_side *side = &work->sides[index];
    const uint32_t parent = kin->parents[index];
    const uint32_t first = first_row(side->rows, parent);
    uint32_t count = 0;
    for (uint32_t end = parent; end > first; end = first_row(side->rows, end - 1)) {
        count++;
    }
    kin->counts[index] = count;
    kin->children[index] = rtk_allocate_raw(NULL, ((size_t)count + 1) * sizeof(child));
    kin->has_keys[index] =
        count == 0 || rtk_tree_read(side->rows, parent - 1).step_kind != RTK_STEP_INDEX;
    for (uint32_t end = parent; kin->children[index] != NULL && end > first;
         end = first_row(side->rows, end - 1)) {
        const bool by_contents = kin->types[index] == RETICK_SET && !kin->has_keys[index];
        kin->children[index][--count] =
            (child){by_contents ? side->hashes[end - 1] : identity_of(side, end - 1), end - 1};
    }
    return kin->children[index] != NULL || RTK_FAIL_MEMORY(work->error);
}

static bool pair_subtrees(tree_matcher *work, uint32_t left, uint32_t right);

static bool same_subtree(const tree_matcher *work, const child_rows *kin, uint32_t left,
                         uint32_t right)
{
    return work->sides[RTK_LEFT].hashes[kin->children[RTK_LEFT][left].row] ==
           work->sides[RTK_RIGHT].hashes[kin->children[RTK_RIGHT][right].row];
}

static bool is_permuted(const tree_matcher *work, const child_rows *kin)
{
    uint64_t sums[RTK_SIDES] = {0, 0};
    for (int side = 0; side < RTK_SIDES; side++) {
        for (uint32_t i = 0; i < kin->counts[side]; i++) {
            sums[side] += rtk_hash_pair(0, work->sides[side].hashes[kin->children[side][i].row]);
        }
    }
    return sums[RTK_LEFT] == sums[RTK_RIGHT];
}

static bool pair_by_position(tree_matcher *work, const child_rows *kin)
{
    const uint32_t *counts = kin->counts;
    const uint32_t shorter =
        counts[RTK_LEFT] < counts[RTK_RIGHT] ? counts[RTK_LEFT] : counts[RTK_RIGHT];
    uint32_t head = 0;
    uint32_t tail = 0;
    while (head < shorter && same_subtree(work, kin, head, head)) {
        head++;
    }
    while (head + tail < shorter &&
           same_subtree(work, kin, counts[RTK_LEFT] - 1 - tail, counts[RTK_RIGHT] - 1 - tail)) {
        tail++;
    }
    const bool permuted = is_permuted(work, kin);
    bool ok = true;
    work->permutations += permuted;
    for (uint32_t i = 0; ok && i < shorter; i++) {
        const bool in_tail = i >= shorter - tail;
        ok = pair_subtrees(
            work, kin->children[RTK_LEFT][in_tail ? i + counts[RTK_LEFT] - shorter : i].row,
            kin->children[RTK_RIGHT][in_tail ? i + counts[RTK_RIGHT] - shorter : i].row);
    }
    work->permutations -= permuted;
    return ok;
}

static int order_children(const void *one, const void *other)
{
    const child *first = one;
    const child *second = other;
    if (first->identity != second->identity) {
        return first->identity < second->identity ? -1 : 1;
    }
    return (first->row > second->row) - (first->row < second->row);
}

static bool pair_by_identity(tree_matcher *work, const child_rows *kin)
{
    for (int side = 0; side < RTK_SIDES; side++) {
        qsort(kin->children[side], kin->counts[side], sizeof(child), order_children);
    }
    bool ok = true;
    for (uint32_t left = 0, right = 0;
         ok && left < kin->counts[RTK_LEFT] && right < kin->counts[RTK_RIGHT];) {
        const child *one = &kin->children[RTK_LEFT][left];
        const child *other = &kin->children[RTK_RIGHT][right];
        ok = one->identity != other->identity || pair_subtrees(work, one->row, other->row);
        left += one->identity <= other->identity;
        right += other->identity <= one->identity;
    }
    return ok;
}

/* In a set without keys, one element left over on each side is taken for one that changed. */
static bool pair_leftover(tree_matcher *work, const child_rows *kin)
{
    uint32_t rows[RTK_SIDES] = {0, 0};
    for (int side = 0; side < RTK_SIDES; side++) {
        uint32_t left_over = 0;
        for (uint32_t i = 0; i < kin->counts[side]; i++) {
            if (work->match->partner[side][kin->children[side][i].row] == RTK_NO_ROW) {
                rows[side] = kin->children[side][i].row;
                left_over++;
            }
        }
        if (left_over != 1 || kin->has_keys[side] || kin->types[side] != RETICK_SET) {
            return true;
        }
    }
    return pair_subtrees(work, rows[RTK_LEFT], rows[RTK_RIGHT]);
}

static bool partners_cross(const tree_matcher *work, uint32_t parent)
{
    const rtk_rows *rows = work->sides[RTK_LEFT].rows;
    uint32_t later = RTK_NO_ROW;
    for (uint32_t end = parent; end > first_row(rows, parent); end = first_row(rows, end - 1)) {
        const uint32_t partner = work->match->partner[RTK_LEFT][end - 1];
        if (partner != RTK_NO_ROW && partner > later) {
            return true;
        }
        later = partner != RTK_NO_ROW ? partner : later;
    }
    return false;
}

/* Returns how many children have no partner. */
static uint32_t mark_unpaired(tree_matcher *work, const child_rows *kin)
{
    const bool are_structs =
        kin->types[RTK_LEFT] == RETICK_STRUCT && kin->types[RTK_RIGHT] == RETICK_STRUCT;
    uint32_t count = 0;
    for (rtk_side side = RTK_LEFT; side <= RTK_RIGHT; side++) {
        for (uint32_t i = 0; i < kin->counts[side]; i++) {
            const uint32_t row = kin->children[side][i].row;
            if (work->match->partner[side][row] == RTK_NO_ROW) {
                mark_row(work, side, row, are_structs ? RTK_MARK_NOT_NULL : RTK_MARK_LONE);
                count++;
            }
        }
    }
    return count;
}

static bool pair_children(tree_matcher *work, child_rows *kin, bool words_differ)
{
    bool ok = gather_children(work, kin, RTK_LEFT) && gather_children(work, kin, RTK_RIGHT);
    const bool are_lists =
        kin->types[RTK_LEFT] == RETICK_LIST && kin->types[RTK_RIGHT] == RETICK_LIST;
    const bool have_keys = kin->has_keys[RTK_LEFT] && kin->has_keys[RTK_RIGHT];
    /* A list in one language may be a map with keys from 1 in another. */
    const bool has_list =
        kin->types[RTK_LEFT] == RETICK_LIST || kin->types[RTK_RIGHT] == RETICK_LIST;
    if (ok && (are_lists ? !have_keys : has_list && !words_differ)) {
        ok = pair_by_position(work, kin);
    } else if (ok) {
        ok = pair_by_identity(work, kin) && pair_leftover(work, kin);
    }
    if (ok && mark_unpaired(work, kin) == 0 && words_differ) {
        mark_row(work, RTK_LEFT, kin->parents[RTK_LEFT], RTK_MARK_CHANGED);
    } else if (ok && are_lists && partners_cross(work, kin->parents[RTK_LEFT])) {
        mark_row(work, RTK_LEFT, kin->parents[RTK_LEFT], RTK_MARK_REORDERED);
    }
    rtk_release(NULL, kin->children[RTK_LEFT]);
    rtk_release(NULL, kin->children[RTK_RIGHT]);
    return ok;
}

static bool pair_subtrees(tree_matcher *work, uint32_t left, uint32_t right)
{
    const rtk_rows *left_rows = work->sides[RTK_LEFT].rows;
    const rtk_rows *right_rows = work->sides[RTK_RIGHT].rows;
    const uint32_t size = left - first_row(left_rows, left);
    if (work->sides[RTK_LEFT].hashes[left] == work->sides[RTK_RIGHT].hashes[right] &&
        size == right - first_row(right_rows, right)) {
        for (uint32_t i = 0; i <= size; i++) {
            link_tree_rows(work->match, left - i, right - i);
        }
        return true;
    }
    link_tree_rows(work->match, left, right);
    const rtk_tree_row read[RTK_SIDES] = {rtk_tree_read(left_rows, left),
                                          rtk_tree_read(right_rows, right)};
    const bool words_differ = read[RTK_LEFT].word != read[RTK_RIGHT].word;
    const bool has_choice =
        read[RTK_LEFT].type == RETICK_CHOICE || read[RTK_RIGHT].type == RETICK_CHOICE;
    if (!rtk_shape_has_children(read[RTK_LEFT].type) ||
        !rtk_shape_has_children(read[RTK_RIGHT].type) || (has_choice && words_differ)) {
        if (!rtk_cell_equal(&work->table->fields[RTK_TREE_WORD], left_rows, left, right_rows,
                            right)) {
            mark_row(work, RTK_LEFT, left, RTK_MARK_CHANGED);
        }
        return true;
    }
    child_rows kin = {.parents = {left, right},
                      .types = {read[RTK_LEFT].type, read[RTK_RIGHT].type}};
    const bool paired = ++work->depth <= RETICK_MAX_DEPTH ? pair_children(work, &kin, words_differ)
                                                          : fail_not_a_tree(work);
    work->depth--;
    return paired;
}

/* A link's word counts the positions on the way to its object, which an insertion moves. It has not
 * changed if it still leads to the same object, and the insertion is a difference of its own. */
static void clear_moved_links(const tree_matcher *work)
{
    rtk_match *match = work->match;
    for (uint32_t row = 0; row < match->count[RTK_LEFT]; row++) {
        if (match->marks[RTK_LEFT][row] != RTK_MARK_CHANGED) {
            continue;
        }
        const rtk_tree_row left = rtk_tree_read(work->sides[RTK_LEFT].rows, row);
        const rtk_tree_row right =
            rtk_tree_read(work->sides[RTK_RIGHT].rows, match->partner[RTK_LEFT][row]);
        const bool may_have_moved = match->lone[RTK_LEFT] + match->lone[RTK_RIGHT] > 0 ||
                                    match->reordered || work->table->path_pattern_count > 0;
        const bool is_same_link = left.type == RETICK_LINK && right.type == RETICK_LINK &&
                                  left.bits != right.bits &&
                                  match->partner[RTK_LEFT][left.bits] == right.bits;
        /* Under --tick a pointer is an enum, whose name has the keys on the way to its object. */
        const bool is_same_pointer = left.type == RETICK_ENUM && right.type == RETICK_ENUM &&
                                     left.text.size > 0 && left.text.data[0] == '&' &&
                                     rtk_span_equal(left.text, right.text);
        if (may_have_moved && (is_same_link || is_same_pointer)) {
            match->marks[RTK_LEFT][row] = RTK_MARK_NONE;
        }
    }
}

bool rtk_tree_match(rtk_match *match, const rtk_table_pair *table, const rtk_rows *left,
                    const rtk_rows *right, rtk_error *error)
{
    tree_matcher work = {
        .match = match, .table = table, .sides = {{left, NULL}, {right, NULL}}, .error = error};
    bool ok = true;
    match->aligned = match->reordered = false;
    match->only_permuted = true;
    for (int side = 0; ok && side < RTK_SIDES; side++) {
        rtk_release(NULL, match->marks[side]);
        match->marks[side] = rtk_allocate(NULL, (size_t)match->count[side] + 1);
        match->lone[side] = 0;
        ok = (match->marks[side] != NULL || RTK_FAIL_MEMORY(error)) &&
             hash_subtrees(&work, &work.sides[side]);
    }
    if (ok && left->count > 0 && right->count > 0) {
        ok = pair_subtrees(&work, left->count - 1, right->count - 1);
        clear_moved_links(&work);
    } else if (ok && left->count + right->count > 0) {
        mark_row(&work, left->count > 0 ? RTK_LEFT : RTK_RIGHT, left->count + right->count - 1,
                 RTK_MARK_LONE);
    }
    rtk_release(NULL, work.sides[RTK_LEFT].hashes);
    rtk_release(NULL, work.sides[RTK_RIGHT].hashes);
    return ok;
}
