/* Follows the differing cells and rows through the next frames, to see whether one side only makes
 * the other's change late. */
#include "diff/compare/traits.h"

#include "diff/compare/compare.h"
#include "diff/log/value.h"

enum {
    MOST_TRACKS = 32,
    BEFORE = 0, /* places in a track */
    NOW = 1,
    TRACK_FRAMES = NOW + 1 + RTK_SYMPTOM_FRAMES_AFTER
};

/* One cell, or with no field one whole row, from the frame before on. */
typedef struct followed_cell {
    const rtk_table_pair *table;
    const rtk_field_pair *field;
    rtk_side home; /* a side that has the row now, at `row` */
    uint32_t row;
    rtk_named_cell place;
    bool present[TRACK_FRAMES][RTK_SIDES];
    uint64_t value[TRACK_FRAMES][RTK_SIDES]; /* bits, or a hash */
} followed_cell;

typedef struct tracking {
    const rtk_bad_frame *bad_frame;
    followed_cell tracks[MOST_TRACKS];
    size_t track_count;
    int64_t frames[TRACK_FRAMES];
    size_t frame_count;
} tracking;

/* The row of `rows`, on `side`, that has the track's key, or without a key its index. */
static uint32_t find_tracked_row(const tracking *work, const followed_cell *item, rtk_side side,
                                 const rtk_rows *rows)
{
    const rtk_table_pair *table = item->table;
    const rtk_rows *home =
        rtk_pair_rows(table, item->home, &work->bad_frame->now[item->home].tables);
    for (uint32_t tried = 0; tried < rows->count; tried++) {
        const uint32_t row = (item->row + tried) % rows->count;
        bool same = table->key_count > 0 || row == item->row;
        for (uint32_t i = 0; same && i < table->key_count; i++) {
            const rtk_field_pair *key = &table->fields[table->keys[i]];
            same = rtk_cell_hash(key, side, rows, row) ==
                   rtk_cell_hash(key, item->home, home, item->row);
        }
        if (same || table->key_count == 0) {
            return same ? row : RTK_NO_ROW;
        }
    }
    return RTK_NO_ROW;
}

static void sample(tracking *work, size_t place, rtk_side side, const rtk_state *state)
{
    for (size_t i = 0; i < work->track_count; i++) {
        followed_cell *item = &work->tracks[i];
        const rtk_rows *rows = rtk_pair_rows(item->table, side, &state->tables);
        const uint32_t row = find_tracked_row(work, item, side, rows);
        item->present[place][side] = row != RTK_NO_ROW;
        if (row != RTK_NO_ROW) {
            item->value[place][side] = item->field != NULL
                                           ? rtk_cell_hash(item->field, side, rows, row)
                                           : rtk_row_hash(item->table, side, rows, row, true);
        }
    }
}

static const rtk_field_pair *find_field(const rtk_table_pair *table, const char *name)
{
    for (uint32_t i = 0; i < table->field_count; i++) {
        if (strcmp(table->fields[i].name, name) == 0) {
            return &table->fields[i];
        }
    }
    return NULL;
}

static void add_track(tracking *work, rtk_named_cell place, rtk_side home, uint32_t row)
{
    const rtk_table_pair *table = rtk_pairing_find(work->bad_frame->pairing, place.table);
    if (work->track_count < MOST_TRACKS && table != NULL && !table->is_input && !table->is_tree) {
        work->tracks[work->track_count++] =
            (followed_cell){.table = table,
                            .field = place.field != NULL ? find_field(table, place.field) : NULL,
                            .home = home,
                            .row = row,
                            .place = place};
    }
}

static bool read_later_frames(tracking *work, rtk_error *error)
{
    rtk_walk *walk = work->bad_frame->walk;
    rtk_walk_seek(walk, work->bad_frame->finding->first.frame + 1);
    while (work->frame_count < TRACK_FRAMES) {
        rtk_step step;
        const rtk_state *states[RTK_SIDES] = {NULL, NULL};
        const rtk_found found = rtk_walk_next(walk, &step, error);
        if (found == RTK_FAILED || (found == RTK_FOUND && step.state_compared &&
                                    !rtk_walk_dumps(walk, &step, states, error))) {
            /* Later damage leaves less evidence; following the spread reports it. */
            return error->code != RETICK_ERROR_MEMORY;
        }
        if (states[RTK_LEFT] == NULL || states[RTK_RIGHT] == NULL) {
            break;
        }
        sample(work, work->frame_count, RTK_LEFT, states[RTK_LEFT]);
        sample(work, work->frame_count, RTK_RIGHT, states[RTK_RIGHT]);
        work->frames[work->frame_count++] = step.number;
    }
    return true;
}

/* A row that is born, just the same, or that dies, at `later` on the side that was late. */
static bool row_is_shifted(const followed_cell *item, size_t later, rtk_side *first)
{
    const rtk_side away = rtk_other_side(item->home);
    if (item->present[BEFORE][RTK_RIGHT]) {
        *first = away;
        return item->present[later - 1][item->home] && !item->present[later][item->home];
    }
    *first = item->home;
    return !item->present[later - 1][away] && item->present[later][away] &&
           item->value[later][away] == item->value[NOW][item->home];
}

/* One side stands still until `later`, and from there retraces the other's steps. */
static bool lags(const tracking *work, const followed_cell *item, size_t later, rtk_side late)
{
    const rtk_side early = rtk_other_side(late);
    for (size_t place = NOW; place < later; place++) {
        if (item->value[place][late] != item->value[BEFORE][RTK_RIGHT]) {
            return false;
        }
    }
    if (item->value[later][late] != item->value[NOW][early]) {
        return false;
    }
    const size_t next = later + 1;
    return item->value[later][early] == item->value[later][late] ||
           (next < work->frame_count && item->present[next][late] &&
            item->value[NOW + 1][early] != item->value[NOW][early] &&
            item->value[next][late] == item->value[NOW + 1][early]);
}

/* A number that moves anyway: the sides exchange their steps of now and `later`, and agree again.
 */
static bool exchanges_steps(const followed_cell *item, size_t later)
{
    const rtk_field *field = item->field->side[RTK_LEFT];
    if (!rtk_same_encoding(item->field) || rtk_type_is_text(field->type)) {
        return false;
    }
    const uint64_t before = item->value[BEFORE][RTK_RIGHT];
    for (rtk_side side = RTK_LEFT; side <= RTK_RIGHT; side++) {
        const rtk_side other = rtk_other_side(side);
        if (!rtk_same_change(field, before, item->value[NOW][side], item->value[later - 1][other],
                             item->value[later][other])) {
            return false;
        }
    }
    const uint64_t *now = item->value[NOW];
    const uint64_t *then = item->value[later];
    return rtk_same_change(field, now[RTK_LEFT], then[RTK_LEFT], now[RTK_LEFT], then[RTK_RIGHT]) &&
           !rtk_same_change(field, before, now[RTK_LEFT], before, now[RTK_RIGHT]);
}

static bool is_shifted(const tracking *work, const followed_cell *item, size_t later,
                       rtk_side *first)
{
    if (item->field == NULL) {
        return row_is_shifted(item, later, first);
    }
    bool present = item->present[BEFORE][RTK_RIGHT];
    for (size_t place = NOW; place <= later; place++) {
        present &= item->present[place][RTK_LEFT] && item->present[place][RTK_RIGHT];
    }
    for (rtk_side late = RTK_LEFT; present && late <= RTK_RIGHT; late++) {
        if (lags(work, item, later, late)) {
            *first = rtk_other_side(late);
            return true;
        }
    }
    *first = RTK_NO_SIDE;
    return present && exchanges_steps(item, later);
}

static bool same_row(const followed_cell *one, const followed_cell *other)
{
    return one->table == other->table && one->home == other->home && one->row == other->row;
}

/* Whether each tracked row has a cell that shows the shift; its others may follow from that one. */
static bool all_rows_shift(const tracking *work, size_t later, rtk_shift *shift)
{
    rtk_shift found = {.frame = RTK_NO_FRAME};
    bool row_shows_it = false;
    for (size_t i = 0; i < work->track_count; i++) {
        const followed_cell *item = &work->tracks[i];
        rtk_side first = RTK_NO_SIDE;
        if (is_shifted(work, item, later, &first)) {
            row_shows_it = true;
            if (found.frame == RTK_NO_FRAME) {
                found = (rtk_shift){work->frames[later], first, item->place};
            }
        }
        if (i + 1 < work->track_count && same_row(item, item + 1)) {
            continue;
        }
        const bool was_cut_off = i + 1 == MOST_TRACKS;
        if (!row_shows_it && !was_cut_off) {
            return false;
        }
        row_shows_it = false;
    }
    *shift = found;
    return found.frame != RTK_NO_FRAME;
}

bool rtk_shift_find(rtk_shift *shift, const rtk_bad_frame *bad_frame, rtk_error *error)
{
    const rtk_differences *state = &bad_frame->finding->first.state;
    *shift = (rtk_shift){.frame = RTK_NO_FRAME};
    if (!bad_frame->has_before[RTK_RIGHT] || bad_frame->finding->first.from_checksums) {
        return true;
    }
    tracking work = {.bad_frame = bad_frame, .frame_count = NOW + 1};
    for (size_t i = 0; i < state->lone_row_count; i++) {
        const rtk_lone_row *lone = &state->lone_rows[i];
        add_track(&work, (rtk_named_cell){lone->table, lone->key, NULL}, lone->side, lone->row);
    }
    for (size_t i = 0; i < state->change_count; i++) {
        const rtk_change *change = &state->changes[i];
        add_track(&work, (rtk_named_cell){change->table, change->key, change->field}, RTK_LEFT,
                  change->row[RTK_LEFT]);
    }
    sample(&work, BEFORE, RTK_RIGHT, &bad_frame->before[RTK_RIGHT]);
    sample(&work, NOW, RTK_LEFT, &bad_frame->now[RTK_LEFT]);
    sample(&work, NOW, RTK_RIGHT, &bad_frame->now[RTK_RIGHT]);
    if (work.track_count > 0 && !read_later_frames(&work, error)) {
        return false;
    }
    for (size_t later = NOW + 1; later < work.frame_count; later++) {
        if (all_rows_shift(&work, later, shift)) {
            break;
        }
    }
    return true;
}
