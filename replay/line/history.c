/* Replays the hits of one phase, to list the writes that went to one row's cell. Two places are
 * watched, each a cell and a key: where the row starts and where it ends. Other rows may use those
 * addresses before or after it, so a write counts only while the place holds the row's key. A
 * compiler may store a row's fields in any order. A write just before the key arrives can therefore
 * be the row's, and one just before the key leaves can be the next row's; their stacks decide. At
 * the end, the last write must match the value that was captured, or the history is not used. */
#include "replay/line/history.h"

enum { MAX_EARLY_WRITES = 8 };

typedef struct place_state {
    bool watched;
    bool holds_row;
    bool had_other_row; /* another live row was here */
    bool had_other_key; /* another key was written here, as when rows are sorted */
    uint64_t cell;
    uint64_t key;
    rtk_cell_write early[MAX_EARLY_WRITES]; /* the last ones while the row was not here */
    uint32_t early_count;
    bool unconfirmed;       /* the last write came before the key */
    rtk_cell_write arrival; /* the write of that key */
} place_state;

/* The walk from one mark to the next. */
typedef struct hit_replay {
    rtk_write_history *history;
    rtk_error *error;
    place_state places[RTK_PLACES];
    bool keyed;
    uint64_t key;
    bool has_value;
    uint64_t value;
    uint32_t last_place; /* of the last write */
} hit_replay;

static bool is_in_allocator(const rtk_stack *stack)
{
    static const char *const functions[] = {"malloc",
                                            "free",
                                            "cfree",
                                            "realloc",
                                            "memalign",
                                            "aligned_alloc",
                                            "posix_memalign",
                                            "_int_malloc",
                                            "_int_free",
                                            "_int_realloc",
                                            "__libc_malloc",
                                            "__libc_free",
                                            "__libc_realloc",
                                            "__GI___libc_malloc",
                                            "__GI___libc_free",
                                            "__GI___libc_realloc"};
    for (size_t i = 0; i < RETICK_COUNT(functions); i++) {
        /* calloc may call these, and its zeros are meant. */
        if (rtk_stack_includes(stack, functions[i])) {
            return !rtk_stack_includes(stack, "calloc") &&
                   !rtk_stack_includes(stack, "__libc_calloc");
        }
    }
    return false;
}

/* The recorder calls only `capture` from these, and `capture` writes only to copies. */
static bool is_in_capture(const rtk_stack *stack)
{
    return rtk_stack_includes(stack, "retick_end") || rtk_stack_includes(stack, "retick_phase");
}

/* Whether a write was made by, or on behalf of, the function that wrote the key. */
static bool made_by_key_writer(const rtk_cell_write *write, const rtk_cell_write *key_write)
{
    const char *function = rtk_stack_site(&key_write->stack)->function;
    return !function || rtk_stack_includes(&write->stack, function);
}

bool rtk_writes_share_function(const rtk_cell_write *one, const rtk_cell_write *other)
{
    const char *names[2] = {rtk_stack_site(&one->stack)->function,
                            rtk_stack_site(&other->stack)->function};
    return names[0] == names[1] || (names[0] && names[1] && strcmp(names[0], names[1]) == 0);
}

/* One memset or memcpy can store the same bytes several times. */
static bool continues(const rtk_cell_write *before, const rtk_cell_write *write)
{
    return write->hit == before->hit + 1 && rtk_call_is_in_c_library(&write->stack.calls[0]) &&
           rtk_call_is_in_c_library(&before->stack.calls[0]) &&
           rtk_stack_site(&write->stack)->offset == rtk_stack_site(&before->stack)->offset;
}

static bool add_write(hit_replay *state, rtk_cell_write write, uint32_t at)
{
    rtk_write_history *history = state->history;
    if (state->has_value && write.new_value == state->value) {
        state->last_place = at;
        return true;
    }
    write.old_value = state->has_value ? state->value : write.old_value;
    /* A new row that takes another's place may have been made elsewhere. */
    const bool displaces = history->birth_seen && write.hit <= history->birth.hit + 1 &&
                           (state->places[at].had_other_row || state->places[at].had_other_key);
    write.moved = displaces || (state->has_value && at != state->last_place);
    state->has_value = true;
    state->value = write.new_value;
    state->last_place = at;
    if (history->count > 0 && continues(&history->writes[history->count - 1], &write)) {
        write.old_value = history->writes[--history->count].old_value;
    }
    if (!rtk_reserve(NULL, &history->writes, &history->capacity, history->count + 1,
                     sizeof *history->writes)) {
        return RTK_FAIL_MEMORY(state->error);
    }
    history->writes[history->count++] = write;
    return true;
}

static void keep_early(place_state *here, const rtk_cell_write *write)
{
    if (here->early_count == MAX_EARLY_WRITES) {
        memmove(here->early, here->early + 1, --here->early_count * sizeof *here->early);
    }
    here->early[here->early_count++] = *write;
}

/* 2 for one line, 1 for one function. */
static int nearness(const rtk_cell_write *one, const rtk_cell_write *other)
{
    const bool one_line = rtk_stack_site(&one->stack)->line == rtk_stack_site(&other->stack)->line;
    return rtk_writes_share_function(one, other) ? 1 + one_line : 0;
}

/* A buffer may be cleared before rows are copied into it. If the code that brought the key goes on
 * to bring the cell, the earlier write was not the row's. */
static void confirm_early_write(hit_replay *state, place_state *here, const rtk_cell_write *write)
{
    rtk_write_history *history = state->history;
    if (here->unconfirmed && history->count > 0 &&
        nearness(write, &here->arrival) >
            nearness(&history->writes[history->count - 1], &here->arrival)) {
        state->value = history->writes[--history->count].old_value;
    }
    here->unconfirmed = false;
}

static bool arrive(hit_replay *state, uint32_t at, const rtk_cell_write *key_write)
{
    rtk_write_history *history = state->history;
    place_state *here = &state->places[at];
    const bool is_birth =
        history->born && !history->birth_seen && !is_in_allocator(&key_write->stack);
    if (is_birth) {
        history->birth_seen = true;
        history->birth = *key_write;
    }
    const size_t count_before = history->count;
    /* Of a row that is copied in, only the last write before the key can be part of the copy. */
    const uint32_t first = is_birth || here->early_count == 0 ? 0 : here->early_count - 1;
    for (uint32_t i = first; i < here->early_count; i++) {
        const bool ours =
            (is_birth && !here->had_other_row) || made_by_key_writer(&here->early[i], key_write);
        /* A new row that moves takes its leftovers along, which initialises nothing. */
        const bool carried =
            !is_birth && !state->has_value && here->early[i].new_value == history->first_value;
        if (ours && !carried && !add_write(state, here->early[i], at)) {
            return false;
        }
    }
    here->arrival = *key_write;
    here->unconfirmed = !is_birth && history->count > count_before;
    if (state->has_value && here->cell == state->value) {
        state->last_place = at;
    }
    history->first_value = is_birth ? here->cell : history->first_value;
    here->early_count = 0;
    for (uint32_t other = 0; other < RTK_PLACES; other++) {
        state->places[other].holds_row = other == at;
    }
    return true;
}

static void leave(hit_replay *state, uint32_t at, const rtk_cell_write *key_write)
{
    rtk_write_history *history = state->history;
    const rtk_cell_write *last = history->count > 0 ? &history->writes[history->count - 1] : NULL;
    if (last && state->last_place == at && last->hit + 1 == key_write->hit &&
        rtk_stack_site(&last->stack)->line == rtk_stack_site(&key_write->stack)->line &&
        made_by_key_writer(last, key_write)) {
        state->value = last->old_value;
        history->count--;
    }
    state->places[at].holds_row = false;
    state->places[at].had_other_row = true;
}

static bool take_hit(hit_replay *state, uint32_t at, const rtk_hit *hit, rtk_cell_write write)
{
    place_state *here = &state->places[at];
    const uint64_t key = hit->values[rtk_key_slot(at)];
    const bool key_written = state->keyed && (hit->slot == rtk_key_slot(at) || key != here->key);
    write.old_value = here->cell;
    write.new_value = hit->values[rtk_cell_slot(at)];
    const bool cell_written = hit->slot == rtk_cell_slot(at) || write.new_value != here->cell;
    const bool awaits_birth = state->history->born && !state->history->birth_seen;
    here->cell = write.new_value;
    here->key = key;
    if (key_written && key != state->key && here->holds_row) {
        leave(state, at, &write);
    }
    if (key_written && is_in_allocator(&write.stack)) {
        here->early_count = 0;
    } else if (key_written && key != state->key && key != 0) {
        here->had_other_key = true;
    }
    if (cell_written && is_in_allocator(&write.stack)) {
        here->early_count = 0;
    } else if (cell_written && !here->holds_row) {
        keep_early(here, &write);
    } else if (cell_written) {
        confirm_early_write(state, here, &write);
        if (!add_write(state, write, at)) {
            return false;
        }
    }
    const bool arrives = key_written && key == state->key && (!here->holds_row || awaits_birth);
    return !arrives || arrive(state, at, &write);
}

/* The place at which the row is at `end`, or RTK_PLACES if it was not watched there. */
static uint32_t final_place(const rtk_mark *start, const rtk_mark *end)
{
    uint32_t at = 0;
    while (at < RTK_PLACES && (start->slots[rtk_cell_slot(at)].size == 0 ||
                               start->slots[rtk_cell_slot(at)].address != end->cell.address)) {
        at++;
    }
    return at;
}

static void start_walk(hit_replay *state, const rtk_mark *start, const rtk_mark *end, uint32_t last)
{
    const bool was_live = start->sighting == RTK_ROW_LIVE;
    state->keyed = end->key.size > 0;
    state->key = end->key_value;
    state->has_value = was_live;
    state->value = start->cell_value;
    state->last_place = 0;
    for (uint32_t at = 0; at < RTK_PLACES; at++) {
        place_state *here = &state->places[at];
        *here = (place_state){.watched = start->slots[rtk_cell_slot(at)].size > 0,
                              .had_other_row = at == 1 && start->other_row,
                              .cell = start->values[rtk_cell_slot(at)],
                              .key = start->values[rtk_key_slot(at)]};
        /* The key can be there already: in a second buffer, or left by a row of the same id. */
        here->holds_row =
            (was_live && at == 0) || (at == last && (!state->keyed || here->key == state->key));
    }
    if (!was_live) {
        state->history->born = true;
        state->history->first_value = state->places[last].cell;
    }
}

static rtk_history_status status_at_end(const hit_replay *state, const rtk_mark *start,
                                        const rtk_mark *end, uint32_t last)
{
    if (state->has_value) {
        return state->value == end->cell_value ? RTK_HISTORY_COMPLETE : RTK_HISTORY_MISSED_WRITE;
    }
    if (state->places[last].cell != end->cell_value) {
        return RTK_HISTORY_MISSED_WRITE;
    }
    /* That nothing wrote the cell means something only if the row was made here: its key was seen
     * to be written, or it has none to write, as in a pool whose slots keep their ids. */
    const bool keeps_key = !state->keyed || start->values[rtk_key_slot(last)] == state->key;
    const bool made_here =
        state->history->birth_seen || (keeps_key && start->sighting == RTK_ROW_ABSENT);
    return made_here ? RTK_HISTORY_COMPLETE : RTK_HISTORY_MADE_EARLIER;
}

static bool walk_between(hit_replay *state, const rtk_watch_report *report, const rtk_mark *start,
                         rtk_symbols *symbols)
{
    const rtk_mark *end = start + 1;
    rtk_write_history *history = state->history;
    const uint32_t last = final_place(start, end);
    if (last == RTK_PLACES) {
        history->status = RTK_HISTORY_MOVED;
        history->moved_to = end;
        return true;
    }
    start_walk(state, start, end, last);
    for (uint32_t index = start->hit_count; index < end->hit_count; index++) {
        const rtk_hit *hit = &report->hits[index];
        rtk_cell_write write = {.hit = index};
        if (!rtk_symbols_stack(symbols, hit->stack, hit->depth, &write.stack, state->error)) {
            return false;
        }
        const bool at_row = hit->slot == rtk_cell_slot(last) ||
                            hit->values[rtk_cell_slot(last)] != state->places[last].cell;
        if (at_row && is_in_capture(&write.stack)) {
            history->status = RTK_HISTORY_COPY;
            return true;
        }
        for (uint32_t at = 0; at < RTK_PLACES; at++) {
            if (state->places[at].watched && !take_hit(state, at, hit, write)) {
                return false;
            }
        }
    }
    history->status = end->hit_count == RTK_MAX_HITS ? RTK_HISTORY_TOO_MANY_HITS
                                                     : status_at_end(state, start, end, last);
    return true;
}

bool rtk_cell_history_init(rtk_write_history *history, const rtk_watch_report *report,
                           uint32_t first_mark, uint32_t last_mark, rtk_symbols *symbols,
                           rtk_error *error)
{
    const rtk_mark *marks = report->marks;
    hit_replay state = {.history = history, .error = error};
    *history = (rtk_write_history){.start = &marks[first_mark],
                                   .end = &marks[last_mark],
                                   .present = marks[last_mark].sighting != RTK_ROW_ABSENT,
                                   .first_value = marks[first_mark].cell_value,
                                   .last_value = marks[last_mark].cell_value};
    for (uint32_t i = first_mark; i < last_mark && history->status == RTK_HISTORY_COMPLETE; i++) {
        const rtk_sighting sighting = marks[i + 1].sighting;
        if (sighting == RTK_ROW_COPY || sighting == RTK_ROW_COMPUTED) {
            history->status = sighting == RTK_ROW_COPY ? RTK_HISTORY_COPY : RTK_HISTORY_COMPUTED;
        } else if (sighting == RTK_ROW_LIVE && !walk_between(&state, report, &marks[i], symbols)) {
            return false;
        }
        /* How a row came to be before the first frame is no matter if it was equal then. */
        if (history->status == RTK_HISTORY_MADE_EARLIER && i == 0 && i + 1 < last_mark &&
            marks[0].sighting == RTK_ROW_UNSEEN) {
            history->status = RTK_HISTORY_COMPLETE;
            history->start = &marks[1];
            history->born = false;
            history->first_value = marks[1].cell_value;
        }
    }
    return true;
}

void rtk_cell_history_free(rtk_write_history *history)
{
    rtk_release(NULL, history->writes);
    *history = (rtk_write_history){0};
}
