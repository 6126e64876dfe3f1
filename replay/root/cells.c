/* Tells whether a cell differed when one side read it, in code where steps have no partners.
 *
 * Where the read lies among the other side's steps is known only to within the paired calls around
 * it. So the sides are compared by the values that the cell had in turn during that gap. Equal code
 * gives equal lists, but another compiler may keep some of the values in a register. */
#include "replay/root/slice.h"

enum { MAX_VERSIONS = 2048, MAX_SKIPPED = 4, SMALLEST_RARE = 4 };

/* Each value has a step before which the cell held it. */
typedef struct cell_history {
    uint64_t values[MAX_VERSIONS];
    rtk_step steps[MAX_VERSIONS];
    uint32_t count;
    bool was_read;
    bool was_written;
} cell_history;

typedef struct cell_histories {
    rtk_log_pair *pair;
    uint32_t side; /* that read */
    uint64_t size;
    cell_history own; /* up to the read */
    cell_history other;
} cell_histories;

bool rtk_is_rare(uint64_t value, uint64_t size)
{
    const uint32_t word = (uint32_t)(value ^ value >> 32);
    return size >= SMALLEST_RARE && word + 4096 > 8192 && (word & 0x3fff) != 0 &&
           rtk_count_bits(word) > 3 && rtk_count_bits(word) < 28;
}

static void add_version(cell_history *history, uint64_t value, rtk_step step)
{
    if (history->count < MAX_VERSIONS &&
        (history->count == 0 || history->values[history->count - 1] != value)) {
        history->values[history->count] = value;
        history->steps[history->count++] = step;
    }
}

/* What the cell held at first is left out if it was overwritten unread, since it may be rubbish. */
static void read_history(rtk_step_log *log, rtk_location where, rtk_step first, rtk_step last,
                         cell_history *history)
{
    const rtk_step end = rtk_step_thread_of(log, last)->last;
    const uint64_t until = first <= last ? rtk_step_time(log, last) : 0;
    first = first < end ? first : end;
    const rtk_step before = first > 0 ? rtk_step_previous(log, first) : first;
    const rtk_step read = rtk_access_after(log, where, before, RTK_OPERAND_READ, until).step;
    rtk_step write = rtk_access_after(log, where, before, RTK_OPERAND_WRITTEN, until).step;
    uint64_t value = 0;
    history->count = 0;
    history->was_read = read != RTK_NO_STEP;
    history->was_written = write != RTK_NO_STEP;
    if ((write == RTK_NO_STEP ||
         (read != RTK_NO_STEP && rtk_step_time(log, read) <= rtk_step_time(log, write))) &&
        rtk_value_before(log, first, where, &value)) {
        add_version(history, value, first);
    }
    for (uint32_t i = 0; i < 4 * MAX_VERSIONS && write != RTK_NO_STEP &&
                         write != rtk_step_thread_of(log, write)->last;
         i++) {
        if (rtk_value_before(log, rtk_step_next(log, write), where, &value)) {
            add_version(history, value, rtk_step_next(log, write));
        }
        write = history->count < MAX_VERSIONS
                    ? rtk_access_after(log, where, write, RTK_OPERAND_WRITTEN, until).step
                    : RTK_NO_STEP;
    }
}

static bool are_alike(const cell_histories *cell, uint64_t value, rtk_step step, uint32_t others)
{
    rtk_step steps[2];
    uint64_t values[2];
    steps[cell->side] = step;
    steps[!cell->side] = cell->other.steps[others];
    values[cell->side] = value;
    values[!cell->side] = cell->other.values[others];
    return rtk_compare_words(cell->pair, steps, values, cell->size) <= RTK_LIKENESS_UNKNOWN;
}

/* The other side's first version from `from` on that is like a value, or the count of them. */
static uint32_t find_version(const cell_histories *cell, uint64_t value, rtk_step step,
                             uint32_t from)
{
    while (from < cell->other.count && !are_alike(cell, value, step, from)) {
        from++;
    }
    return from;
}

/* Where the lists part for good. Rare values that both have show that they had not parted yet. */
static void find_parting(const cell_histories *cell, uint32_t *own, uint32_t *other)
{
    *own = *other = 0;
    for (uint32_t i = 0; i < cell->own.count && *other < cell->other.count; i++) {
        const uint64_t value = cell->own.values[i];
        uint32_t found = cell->other.count;
        if (i == *own && are_alike(cell, value, cell->own.steps[i], *other)) {
            found = *other;
        } else if (rtk_is_rare(value, cell->size) && i < *own + MAX_SKIPPED) {
            found = find_version(cell, value, cell->own.steps[i], *other);
            found = found < *other + MAX_SKIPPED ? found : cell->other.count;
        }
        if (found < cell->other.count) {
            *own = i + 1;
            *other = found + 1;
        }
    }
}

/* Two standard libraries may keep different things in containers of one size. */
static bool is_librarys_pointer(const cell_histories *cell, rtk_step read,
                                const rtk_difference *lead)
{
    rtk_step_log *log = &cell->pair->logs[cell->side];
    return rtk_step_calls(log, read).calls != rtk_step_source(log, read) &&
           cell->size == RTK_WORD_SIZE &&
           (rtk_object_at(cell->pair, 0, lead->before[0], lead->values[0]).kind !=
                RTK_OBJECT_NONE ||
            rtk_object_at(cell->pair, 1, lead->before[1], lead->values[1]).kind != RTK_OBJECT_NONE);
}

/* `lead` has its places already. A side that wrote no more keeps its last value to the gap's end.
 */
static rtk_cell_verdict judge_histories(const cell_histories *cell, rtk_step read, uint64_t value,
                                        rtk_step other_end, rtk_difference *lead)
{
    const uint32_t side = cell->side;
    const bool is_had = find_version(cell, value, read, 0) < cell->other.count;
    uint32_t own = 0;
    uint32_t other = 0;
    find_parting(cell, &own, &other);
    if (is_had &&
        (rtk_is_rare(value, cell->size) || (cell->own.count == 1 && cell->other.count == 1))) {
        return cell->other.was_read || cell->other.was_written ? RTK_CELL_EQUAL
                                                               : RTK_CELL_UNTOUCHED;
    }
    if (own == cell->own.count) {
        return own == other && other == cell->other.count && own < MAX_VERSIONS
                   ? RTK_CELL_EQUAL
                   : RTK_CELL_UNDECIDED;
    }
    const uint32_t shown = other < cell->other.count ? other : other - 1;
    lead->before[side] = cell->own.steps[own];
    lead->values[side] = cell->own.values[own];
    lead->before[!side] = shown == other || other_end < cell->other.steps[shown]
                              ? cell->other.steps[shown]
                              : other_end;
    lead->values[!side] = cell->other.values[shown];
    if (lead->values[0] == lead->values[1]) {
        return RTK_CELL_UNDECIDED;
    }
    const bool is_sure = (!is_had || (own > 0 && own == other)) && cell->other.was_read &&
                         !is_librarys_pointer(cell, read, lead);
    return is_sure ? RTK_CELL_DIFFERS : RTK_CELL_MAY_DIFFER;
}

rtk_cell_verdict rtk_judge_cell(rtk_log_pair *pair, uint32_t side, rtk_step read,
                                const rtk_location where[2], uint64_t value, rtk_difference *lead)
{
    const rtk_step_position position = rtk_position_of(pair, side, read);
    rtk_step_log *log = &pair->logs[side];
    cell_histories cell;
    cell.pair = pair;
    cell.side = side;
    cell.size = where[0].size;
    read_history(&pair->logs[!side], where[!side], position.first[!side], position.last[!side],
                 &cell.other);
    if (cell.other.count == 0) {
        return RTK_CELL_UNTOUCHED;
    }
    const bool is_on_its_thread =
        position.first[side] < read &&
        rtk_step_thread_of(log, read) == rtk_step_thread_of(log, position.first[side]);
    read_history(log, where[side], is_on_its_thread ? position.first[side] : read,
                 rtk_step_previous(log, read), &cell.own);
    add_version(&cell.own, value, read);
    *lead = (rtk_difference){.pair = pair, .where = {where[0], where[1]}, .has_values = true};
    return judge_histories(&cell, read, value, position.last[!side], lead);
}
