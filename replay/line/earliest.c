/* A wrong speed makes a wrong position in the same phase, and only the first is worth reading. One
 * cell can be watched in a run, so the others are read at each of its writes. If one of them
 * differed already, it is watched next. */
#include "replay/line/earliest.h"

#include "replay/line/write_line.h"

enum { MAX_STEPS_BACK = 3 };

_Static_assert(RTK_LINE_CELLS == RTK_WITNESSES + 1, "every other cell can be a witness");

typedef struct search {
    const rtk_line_query *query;
    const rtk_probe_log *probe_logs;
    rtk_error *error;
} search;

/* Sets of cells have a bit for each of the query's. */
static uint32_t set_of(uint32_t cell)
{
    return (uint32_t)1 << cell;
}

/* Watches the target. `cells` gives the witnesses, and gets those that differed earlier. */
static bool watch(const search *work, rtk_target target, rtk_line *line, uint32_t *cells)
{
    uint32_t cell_of[RTK_WITNESSES];
    uint32_t count = 0;
    size_t name_bytes = 0;
    for (uint32_t i = 0; i < work->query->cell_count; i++) {
        const rtk_line_cell *cell = &work->query->cells[i];
        if ((*cells & set_of(i)) == 0) {
            continue;
        }
        name_bytes += strlen(cell->table) + strlen(cell->field);
        if (name_bytes > RTK_WITNESS_NAME_BYTES) {
            break;
        }
        for (uint32_t side = 0; side < 2; side++) {
            rtk_watch_request *request = &target.request[side];
            request->witnesses[count] = (rtk_witness){cell->table, cell->field, cell->rows[side]};
            request->witness_count = count + 1;
        }
        cell_of[count++] = i;
    }
    uint32_t earlier = 0;
    const bool watched =
        rtk_line_of_write(line, work->query, &target, work->probe_logs, &earlier, work->error);
    *cells = 0;
    for (uint32_t i = 0; i < count; i++) {
        *cells |= (earlier & set_of(i)) != 0 ? set_of(cell_of[i]) : 0;
    }
    return watched;
}

static void keep_one(rtk_line *line, rtk_line *other, bool take_other)
{
    rtk_line_free(take_other ? line : other);
    if (take_other) {
        *line = *other;
    }
}

/* Watches the first of `cells`, and takes its line unless it has none or is no earlier after all,
 * as when one store writes both cells. */
static bool step_back(const search *work, rtk_line *line, uint32_t *cells)
{
    rtk_line other = {0};
    rtk_target target;
    while ((*cells & set_of(other.cell)) == 0) {
        other.cell++;
    }
    *cells &= ~set_of(other.cell);
    uint32_t earlier = *cells | set_of(line->cell);
    const bool watched = rtk_target_init(&target, work->query, &work->query->cells[other.cell],
                                         work->probe_logs, &other.arena, work->error) &&
                         (target.no_cell_reason || watch(work, target, &other, &earlier));
    const bool is_earlier =
        watched && other.kind != RTK_LINE_UNKNOWN && (earlier & set_of(line->cell)) == 0;
    *cells = is_earlier ? earlier : *cells;
    keep_one(line, &other, is_earlier);
    return watched;
}

/* A key that is not in its row cannot be watched, but the making of a new row can. */
static bool watch_lone_row(const search *work, rtk_line *line)
{
    rtk_line other = {0};
    rtk_target target;
    uint32_t cells = 0;
    const bool watched = rtk_target_init(&target, work->query, &work->query->lone_row,
                                         work->probe_logs, &other.arena, work->error) &&
                         (target.no_cell_reason || watch(work, target, &other, &cells));
    keep_one(line, &other, watched && other.kind != RTK_LINE_UNKNOWN);
    return watched;
}

bool rtk_line_of_earliest_write(rtk_line *line, const rtk_line_query *query,
                                const rtk_target *first, const rtk_probe_log probe_logs[2],
                                rtk_error *error)
{
    const search work = {query, probe_logs, error};
    uint32_t cells = (set_of(query->cell_count) - 1) & ~set_of(0);
    bool watched = watch(&work, *first, line, &cells);
    for (uint32_t step = 0; watched && cells != 0 && step < MAX_STEPS_BACK; step++) {
        watched = step_back(&work, line, &cells);
    }
    const bool tries_row = watched && line->kind == RTK_LINE_UNKNOWN && query->lone_row.table;
    return tries_row ? watch_lone_row(&work, line) : watched;
}
