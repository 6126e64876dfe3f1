/* A wrong speed makes a wrong position in the same phase, and only the first is worth reading. One
 * cell can be watched in a run, so the others are read at each of its writes. If one of them
 * differed already, it is watched next. */
#include "replay/line/earliest.h"

#include "replay/line/write_line.h"

enum { MAX_STEPS_BACK = 3 };

_Static_assert(RTK_LINE_CELLS == RTK_WITNESSES + 1, "every other cell can be a witness");

typedef struct line_search {
    const rtk_line_query *query;
    const rtk_probe_log *probe_logs;
    rtk_error *error;
} line_search;

/* Sets of cells have a bit for each of the query's. */
static uint32_t set_of(uint32_t cell)
{
    return (uint32_t)1 << cell;
}

/* Watches the target. `cells` gives the witnesses, and gets those that differed earlier. */
static bool watch(const line_search *work, rtk_target target, rtk_line *line, uint32_t *cells)
{
    uint32_t cell_of[RTK_WITNESSES];
    uint32_t count = 0;
    size_t name_bytes = 0;
    for (uint32_t i = 0; i < work->query->cell_count; i++) {
        const rtk_line_cell *cell = &work->query->cells[i];
        rtk_target named;
        if ((*cells & set_of(i)) == 0 ||
            !rtk_target_find_fields(&named, work->query, cell, work->probe_logs)) {
            continue;
        }
        const size_t left = strlen(named.table[0]->name) + strlen(named.field[0]->name);
        const size_t right = strlen(named.table[1]->name) + strlen(named.field[1]->name);
        name_bytes += left > right ? left : right;
        if (name_bytes > RTK_WITNESS_NAME_BYTES) {
            break;
        }
        for (uint32_t side = 0; side < 2; side++) {
            rtk_watch_request *request = &target.request[side];
            request->witnesses[count] =
                (rtk_witness){named.table[side]->name, named.field[side]->name, cell->rows[side]};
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

static bool watch_cell(const line_search *work, const rtk_line_cell *cell, rtk_line *line,
                       uint32_t *cells)
{
    rtk_target target;
    return rtk_target_init(&target, work->query, cell, work->probe_logs, work->error) &&
           (target.no_line != RTK_NO_LINE_NONE || watch(work, target, line, cells));
}

/* Watches the first of `cells`, and takes its line unless it has none or is no earlier after all,
 * as when one store writes both cells. */
static bool step_back(const line_search *work, rtk_line *line, uint32_t *cells)
{
    rtk_line other = {0};
    while ((*cells & set_of(other.cell)) == 0) {
        other.cell++;
    }
    *cells &= ~set_of(other.cell);
    uint32_t earlier = *cells | set_of(line->cell);
    const bool watched = watch_cell(work, &work->query->cells[other.cell], &other, &earlier);
    const bool is_earlier =
        watched && other.site.kind != RTK_SITE_NONE && (earlier & set_of(line->cell)) == 0;
    if (is_earlier) {
        *cells = earlier;
        *line = other;
    }
    return watched;
}

/* A key that is not in its row cannot be watched, but the making of a new row can. */
static bool watch_lone_row(const line_search *work, rtk_line *line)
{
    rtk_line other = {0};
    uint32_t cells = 0;
    const bool watched = watch_cell(work, &work->query->lone_row, &other, &cells);
    if (watched && other.site.kind != RTK_SITE_NONE) {
        *line = other;
    }
    return watched;
}

bool rtk_line_of_earliest_write(rtk_line *line, const rtk_line_query *query,
                                const rtk_target *first, const rtk_probe_log probe_logs[2],
                                rtk_error *error)
{
    const line_search work = {query, probe_logs, error};
    uint32_t cells = (set_of(query->cell_count) - 1) & ~set_of(0);
    bool watched = watch(&work, *first, line, &cells);
    for (uint32_t step = 0; watched && cells != 0 && step < MAX_STEPS_BACK; step++) {
        watched = step_back(&work, line, &cells);
    }
    const bool tries_row = watched && line->site.kind == RTK_SITE_NONE && query->lone_row.table;
    return tries_row ? watch_lone_row(&work, line) : watched;
}
