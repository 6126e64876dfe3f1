/* What the write or the trace did, or why none was found. */
#include "diff/finding/sentences.h"

#include "support/text/escape.h"

static void put_other_writes(rtk_buffer *out, const rtk_first_site *site)
{
    for (uint32_t i = 0; i < site->other_count; i++) {
        rtk_put_string(out, i > 0 ? ", " : "");
        rtk_put_short_place(out, &site->others[i]);
    }
}

static void put_obstacles(rtk_buffer *out, const rtk_first_site *site)
{
    const char *const *obstacle = site->obstacle;
    if (obstacle[RTK_LEFT] == NULL || obstacle[RTK_RIGHT] == NULL) {
        const rtk_side side = obstacle[RTK_LEFT] != NULL ? RTK_LEFT : RTK_RIGHT;
        rtk_put_format(out, "the %s side could not be watched (%s), and the %s side ",
                       rtk_side_name(side), obstacle[side], rtk_side_name(rtk_other_side(side)));
        rtk_put_format(out, site->other_count > 0 ? "changes %s at " : "does not change %s there",
                       site->watched);
        put_other_writes(out, site);
    } else if (strcmp(obstacle[RTK_LEFT], obstacle[RTK_RIGHT]) == 0) {
        rtk_put_format(out, "neither side could be watched: %s", obstacle[RTK_LEFT]);
    } else {
        rtk_put_format(out, "the left side could not be watched (%s), nor could the right (%s)",
                       obstacle[RTK_LEFT], obstacle[RTK_RIGHT]);
    }
}

static void put_no_line(rtk_buffer *out, const rtk_first_site *site)
{
    static const char *const reasons[] = {
        [RTK_NO_LINE_NONE] = "",
        [RTK_NO_LINE_FAILED_FIRST] = "the program failed before any state differed",
        [RTK_NO_LINE_NOT_REPEATED] = "the difference did not come back when it was bisected",
        [RTK_NO_LINE_NOT_ONE_FRAME] = "the difference does not come back in one frame",
        [RTK_NO_LINE_NO_DUMP] = "a side has no dump of the frame",
        [RTK_NO_LINE_NO_CELL] = "no single cell differs, so there is nothing to watch",
        [RTK_NO_LINE_NOT_A_NUMBER] =
            "in nested state only a number that both sides have can be watched",
        [RTK_NO_LINE_CELL_EQUAL] =
            "the cell does not differ in the re-runs, so there is nothing to watch",
        [RTK_NO_LINE_TRACE_ORDER] =
            ("the state is equal, and both sides made the same traces in another order, off the "
             "main thread. If jobs that run at once make them, trace each job's result when all "
             "have ended, or add --ignore traces")};
    if (site->no_line == RTK_NO_LINE_MANAGED) {
        rtk_put_format(
            out,
            "this state is written by %s code, which retick cannot see into, so the "
            "search stops at the field; a trace that differs gives its own file and line",
            site->language);
    } else if (site->no_line == RTK_NO_LINE_NOT_WATCHED) {
        put_obstacles(out, site);
    } else if (site->no_line == RTK_NO_LINE_NO_WRITE) {
        rtk_put_format(out, "no write to %s made it differ; a row was added or removed without one",
                       site->watched);
    } else {
        rtk_put_string(out, reasons[site->no_line]);
    }
}

static void put_write(rtk_buffer *out, const rtk_first_site *site)
{
    const rtk_side other = rtk_other_side(site->side);
    rtk_put_format(out, "%sthe %s side changed %s from %s to %s%s",
                   site->on_worker ? "on a worker thread, " : "", rtk_side_name(site->side),
                   site->watched, site->old_value, site->new_value,
                   site->moved_row ? " as it put the row at a new address" : "");
    if (site->kind == RTK_WRITE_BOTH) {
        rtk_put_format(out, ", where the %s side wrote %s%s", rtk_side_name(other),
                       site->other_value, site->other_count > 0 ? " (at " : "");
        put_other_writes(out, site);
        rtk_put_string(out, site->other_count > 0 ? ")" : "");
    } else if (site->kind == RTK_WRITE_UNREPEATED) {
        rtk_put_string(out, "; no other line changes it there. That side does not repeat itself, "
                            "and the difference did not come back under a watchpoint");
    } else if (site->kind == RTK_WRITE_UNCOMPARED) {
        rtk_put_format(out, "; no other line changes it there. The %s side was not watched: %s",
                       rtk_side_name(other), site->obstacle[other]);
    } else {
        rtk_put_format(out, "; the %s side %s", rtk_side_name(other),
                       site->kind == RTK_WRITE_ALONE ? "made no such change" : "has no such row");
    }
    if (site->moved_row) {
        rtk_put_string(out, ". If this line only copies the row, the value was changed at an "
                            "address that was not watched: put a retick_phase before the copy");
    }
}

static void put_trace(rtk_buffer *out, const rtk_first_site *site)
{
    const rtk_side other = rtk_other_side(site->side);
    const char *side = rtk_side_name(site->side);
    const char *label = site->label[site->side];
    if (site->kind == RTK_TRACE_BOTH) {
        rtk_put_format(
            out, "the %s side traced \"%s\" as %s, where the %s side traced \"%s\" as %s", side,
            label, site->new_value, rtk_side_name(other), site->label[other], site->other_value);
    } else if (site->kind == RTK_TRACE_SOME_CALLER) {
        rtk_put_format(
            out,
            "the %s side made the trace \"%s\" once more than the other. Several callers made it "
            "in a row, and the stacks do not tell which was the extra one",
            side, label);
    } else if (site->kind == RTK_TRACE_EXTRA_CALLER) {
        rtk_put_format(out,
                       "only the %s side made the trace \"%s\" from this caller; the later callers "
                       "then got other values",
                       side, label);
    } else {
        rtk_put_format(out, "only the %s side made the trace \"%s\" (%s)", side, label,
                       site->new_value);
    }
    if (site->no_line != RTK_NO_LINE_NONE) {
        rtk_put_string(out, ". The state differed in an earlier phase, but ");
        put_no_line(out, site);
    }
}

void rtk_put_site_sentence(rtk_buffer *out, const rtk_first_site *site)
{
    if (site->kind == RTK_SITE_NONE) {
        put_no_line(out, site);
    } else if (site->kind >= RTK_TRACE_BOTH) {
        put_trace(out, site);
    } else if (site->kind == RTK_WRITE_NEVER_INITIALISED) {
        rtk_put_format(out,
                       "%s was never initialised: the row is new, and the field starts with "
                       "what its memory held before (%s on the %s side)%s",
                       site->watched, site->old_value, rtk_side_name(site->side),
                       site->stack.depth > 0 ? "; the stack is where the row was made" : "");
    } else {
        put_write(out, site);
    }
    if (site->lines_obstacle != NULL) {
        rtk_put_format(out, ". There are no lines, because %s", site->lines_obstacle);
    } else if (site->lacks_lines) {
        rtk_put_string(out, ". Build with -g to see files and lines");
    }
}
