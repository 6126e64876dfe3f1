/* Has both sides watched, picks the write to blame, and puts it into words. It names no write where
 * the histories do not prove one. It also compares the witnesses, the other differing cells that
 * were read at that write, to tell the caller which of them differed already. */
#include "replay/line/write_line.h"

#include "diff/log/value.h"
#include "replay/line/culprit.h"
#include "replay/line/line_parts.h"
#include "replay/line/watch_runs.h"
#include "support/os/files.h"
#include "support/text/escape.h"

enum { MAX_CANDIDATES = 5 };

static const char *const side_names[] = {"left", "right"};

typedef struct watch_result {
    const rtk_line_query *query;
    const rtk_target *target;
    const rtk_watched *sides;
    rtk_culprit culprit;
} watch_result;

/* The bytes in a member can be fewer than its type has. */
static uint64_t widen(uint64_t bytes, const rtk_field *field, const rtk_watch_report *report)
{
    uint64_t size = 0;
    for (uint32_t i = 0; i < report->mark_count && size == 0; i++) {
        size = report->marks[i].cell.size;
    }
    if (field->type == RETICK_BOOL) {
        return bytes != 0;
    }
    const uint64_t sign = size > 0 ? (uint64_t)1 << (8 * size - 1) : 0;
    bytes &= 2 * sign - 1;
    return rtk_type_is_signed(field->type) ? (bytes ^ sign) - sign : bytes;
}

static const char *format_value(rtk_line *line, const watch_result *found, uint32_t side,
                                uint64_t bytes)
{
    const rtk_field *field = found->target->field[side];
    rtk_buffer text = {0};
    if (!rtk_type_is_text(field->type)) {
        rtk_put_number(&text, field, widen(bytes, field, &found->sides[side].report), RTK_DECIMAL);
    } else if (field->type == RETICK_STRING && bytes >= ' ' && bytes <= '~') {
        rtk_put_format(&text, "'%c'", (char)bytes);
    } else {
        rtk_put_format(&text, "0x%02x", (unsigned)bytes);
    }
    const char *copy = rtk_line_copy(line, rtk_buffer_string(&text));
    rtk_buffer_free(&text);
    return copy ? copy : "";
}

static bool changes_anything(const rtk_watch_report *report, uint32_t index)
{
    const uint64_t *before = index > 0 ? report->hits[index - 1].values : NULL;
    for (uint32_t i = 0; i < report->mark_count; i++) {
        before = report->marks[i].hit_count == index ? report->marks[i].values : before;
    }
    return !before || memcmp(before, report->hits[index].values, sizeof report->hits->values) != 0;
}

/* gdb passes over writes that change nothing, so they are not counted. */
static void set_stop(rtk_line *line, const rtk_watched *side, uint32_t hit)
{
    const rtk_watch_report *report = &side->report;
    line->stop = (rtk_line_stop){.instruction = report->hits[hit].stack[0],
                                 .variable = rtk_line_copy(line, side->variable),
                                 .fixed_addresses = side->rerun.fixed_addresses};
    for (uint32_t i = 0; i <= hit && line->stop.variable && changes_anything(report, hit); i++) {
        line->stop.count +=
            report->hits[i].stack[0] == line->stop.instruction && changes_anything(report, i);
    }
}

static bool explain_uninitialised(rtk_line *line, const watch_result *found, rtk_error *error)
{
    const uint32_t side = found->culprit.side;
    const rtk_cell_history *history = &found->sides[side].history;
    const uint64_t leftover = history->count > 0 ? history->writes->old_value : history->last_value;
    line->kind = RTK_LINE_NEVER_INITIALISED;
    line->old_value = format_value(line, found, side, leftover);
    return rtk_line_explain(line, error,
                            "%s was never initialised: the row is new, and the field starts with "
                            "what its memory held before (%s on the %s side)%s",
                            found->target->name, line->old_value, side_names[side],
                            found->culprit.write ? "; the stack is where the row was made" : "");
}

static void put_other_side(rtk_buffer *text, const rtk_line *line, const watch_result *found)
{
    const uint32_t other = 1 - found->culprit.side;
    if (found->culprit.kind == RTK_CULPRIT_BOTH) {
        const rtk_call *here = rtk_stack_site(&found->culprit.write->stack);
        const rtk_call *there = rtk_stack_site(&found->culprit.counterpart->stack);
        rtk_put_format(text, ", where the %s side wrote %s", side_names[other], line->other_value);
        if (there->file && there->line > 0 && there->line != here->line) {
            rtk_put_format(text, " (at %s:%d)", rtk_base_name(there->file), (int)there->line);
        }
    } else if (found->sides[found->culprit.side].unstable) {
        rtk_put_string(text, "; no other line changes it there. That side does not repeat itself, "
                             "and the difference did not come back under a watchpoint");
    } else if (found->culprit.kind == RTK_CULPRIT_UNCOMPARED) {
        rtk_put_format(text, "; no other line changes it there. The %s side was not watched: %s",
                       side_names[other], found->sides[other].reason.message);
    } else {
        rtk_put_format(text, "; the %s side %s", side_names[other],
                       found->target->has_row[other] ? "made no such change" : "has no such row");
    }
}

static bool explain_write(rtk_line *line, const watch_result *found, rtk_error *error)
{
    const rtk_culprit *culprit = &found->culprit;
    const rtk_cell_history *history = &found->sides[culprit->side].history;
    /* Without the other side's values, all that one line did to the cell counts as one write. */
    const bool whole = culprit->kind == RTK_CULPRIT_UNCOMPARED;
    line->kind = RTK_LINE_WRITE;
    line->old_value = format_value(line, found, culprit->side, culprit->write->old_value);
    line->new_value = format_value(line, found, culprit->side,
                                   whole ? history->last_value : culprit->write->new_value);
    if (culprit->counterpart) {
        line->other_value =
            format_value(line, found, 1 - culprit->side, culprit->counterpart->new_value);
    }
    rtk_buffer text = {0};
    rtk_put_format(&text, "%sthe %s side changed %s from %s to %s%s",
                   line->on_worker ? "on a worker thread, " : "", side_names[culprit->side],
                   found->target->name, line->old_value, line->new_value,
                   culprit->write->moved ? " as it put the row at a new address" : "");
    put_other_side(&text, line, found);
    if (culprit->write->moved) {
        rtk_put_string(&text, ". If this line only copies the row, the value was changed at an "
                              "address that was not watched: put a retick_phase before the copy");
    }
    const bool explained = rtk_line_explain(line, error, "%s", rtk_buffer_string(&text));
    rtk_buffer_free(&text);
    return explained;
}

static void put_candidates(rtk_buffer *text, const rtk_cell_history *history)
{
    uint32_t listed = 0;
    for (size_t i = 0; i < history->count && listed < MAX_CANDIDATES; i++) {
        size_t earlier = 0;
        while (!rtk_writes_share_site(&history->writes[earlier], &history->writes[i], false)) {
            earlier++;
        }
        const rtk_call *site = rtk_stack_site(&history->writes[i].stack);
        if (earlier == i) {
            rtk_put_format(text, "%s%s:%d", listed++ > 0 ? ", " : "",
                           site->file ? rtk_base_name(site->file) : "?", (int)site->line);
        }
    }
}

static bool explain_nothing(rtk_line *line, const watch_result *found, rtk_error *error)
{
    const rtk_watched *sides = found->sides;
    const uint32_t watched = sides[0].state != RTK_WATCH_DONE;
    const char *reasons[2] = {sides[0].reason.message, sides[1].reason.message};
    rtk_buffer text = {0};
    if (sides[watched].state != RTK_WATCH_DONE && strcmp(reasons[0], reasons[1]) == 0) {
        rtk_put_format(&text, "neither side could be watched: %s", reasons[0]);
    } else if (sides[watched].state != RTK_WATCH_DONE) {
        rtk_put_format(&text, "the left side could not be watched (%s), nor could the right (%s)",
                       reasons[0], reasons[1]);
    } else if (sides[1 - watched].state == RTK_WATCH_DONE) {
        rtk_put_format(&text,
                       "no write to %s made it differ; a row was added or removed without one",
                       found->target->name);
    } else {
        rtk_put_format(&text, "the %s side could not be watched (%s), and the %s side ",
                       side_names[1 - watched], reasons[1 - watched], side_names[watched]);
        rtk_put_format(
            &text, sides[watched].history.count > 0 ? "changes %s at " : "does not change %s there",
            found->target->name);
        put_candidates(&text, &sides[watched].history);
    }
    const bool explained = rtk_line_explain(line, error, "%s", rtk_buffer_string(&text));
    rtk_buffer_free(&text);
    return explained;
}

static bool report(rtk_line *line, const watch_result *found, rtk_error *error)
{
    const rtk_culprit *culprit = &found->culprit;
    const rtk_watched *side = &found->sides[culprit->side];
    if (culprit->kind == RTK_CULPRIT_NONE) {
        return explain_nothing(line, found, error);
    }
    line->side = culprit->side;
    line->method = side->by_debugger ? "gdb" : "perf";
    if (culprit->write) {
        line->on_worker = side->report.hits[culprit->write->hit].on_worker != 0;
        set_stop(line, side, culprit->write->hit);
        if (!rtk_line_set_stack(line, &culprit->write->stack, found->query->source_root, error)) {
            return false;
        }
    }
    return culprit->kind == RTK_CULPRIT_UNINITIALISED ? explain_uninitialised(line, found, error)
                                                      : explain_write(line, found, error);
}

/* If one side alone does not repeat itself, the fault is its own, and the other's line is no use.
 */
static rtk_culprit blame_unstable_side(const rtk_watched sides[2], const rtk_target *target)
{
    const uint32_t side = sides[1].unstable;
    if (sides[0].unstable == sides[1].unstable || target->cell->is_lone_row) {
        return (rtk_culprit){0};
    }
    const rtk_cell_history *histories[2] = {NULL, NULL};
    histories[side] = &sides[side].history;
    return rtk_culprit_find(histories, target->field[0]->type, false);
}

/* If the side that was not watched changes the cell too, it may run the same line alike, and then
 * another that is the fault. */
static bool other_side_leaves_cell(const rtk_watched *watched, const rtk_target *target,
                                   uint32_t other)
{
    const rtk_cell_history *history = &watched->history;
    if (!target->has_row[other]) {
        return true;
    }
    return !history->born && widen(history->first_value, target->field[other], &watched->report) ==
                                 widen(target->bits[other], target->field[other], &watched->report);
}

static rtk_culprit choose(const rtk_watched sides[2], const rtk_target *target,
                          const rtk_probe_log probe_logs[2], uint32_t suspect)
{
    const rtk_culprit of_unstable = blame_unstable_side(sides, target);
    if (of_unstable.kind == RTK_CULPRIT_UNCOMPARED) {
        return of_unstable;
    }
    const rtk_cell_history *histories[2];
    for (uint32_t i = 0; i < 2; i++) {
        histories[i] = sides[i].state == RTK_WATCH_DONE ? &sides[i].history : NULL;
    }
    const bool same_build =
        histories[0] && histories[1] &&
        strcmp(probe_logs[0].modules.items[0].path, probe_logs[1].modules.items[0].path) == 0;
    const rtk_culprit culprit = rtk_culprit_find(histories, target->field[0]->type, same_build);
    /* Writes to a row that the other side removed are not the reason why it did. */
    if (target->cell->is_lone_row && (!histories[culprit.side] || !histories[culprit.side]->born)) {
        return (rtk_culprit){0};
    }
    if (culprit.kind == RTK_CULPRIT_UNCOMPARED &&
        !other_side_leaves_cell(&sides[culprit.side], target, 1 - culprit.side)) {
        return (rtk_culprit){0};
    }
    if (culprit.kind == RTK_CULPRIT_BOTH) {
        return rtk_culprit_favour(culprit, suspect);
    }
    /* gdb does not see a field being given the value that its memory already held. And a row that
     * only one side has is no sign that a field was left out. */
    const bool unproven = ((!histories[0] || !histories[1]) && sides[culprit.side].by_debugger) ||
                          !target->has_row[0] || !target->has_row[1];
    return culprit.kind == RTK_CULPRIT_UNINITIALISED && unproven ? (rtk_culprit){0} : culprit;
}

typedef struct witness_value {
    uint64_t value; /* at the write */
    bool changed;
    bool final;
} witness_value;

static witness_value read_witness(const rtk_watched *side, const rtk_cell_write *write,
                                  uint32_t witness)
{
    const uint64_t value = side->report.hits[write->hit].witnesses[witness];
    return (witness_value){value, value != side->history.start->witnesses[witness],
                           value == side->history.end->witnesses[witness]};
}

/* Two builds may order their stores differently, so it is not enough that the values differ. */
static bool differed_already(const watch_result *found, uint32_t witness)
{
    const rtk_culprit *culprit = &found->culprit;
    const witness_value here = read_witness(&found->sides[culprit->side], culprit->write, witness);
    if (!culprit->counterpart) {
        return here.changed && here.final;
    }
    const witness_value there =
        read_witness(&found->sides[1 - culprit->side], culprit->counterpart, witness);
    return here.value != there.value &&
           ((here.changed && there.changed) || (here.final && there.final));
}

static uint32_t earlier_witnesses(const watch_result *found)
{
    const bool has_write = found->culprit.write && found->culprit.kind != RTK_CULPRIT_UNINITIALISED;
    uint32_t earlier = 0;
    for (uint32_t i = 0; has_write && i < found->target->request[0].witness_count; i++) {
        earlier |= (uint32_t)differed_already(found, i) << i;
    }
    return earlier;
}

bool rtk_line_of_write(rtk_line *line, const rtk_line_query *query, const rtk_target *target,
                       const rtk_probe_log probe_logs[2], uint32_t *earlier, rtk_error *error)
{
    rtk_watched *sides = rtk_allocate(NULL, 2 * sizeof *sides);
    if (!sides) {
        return RTK_FAIL_MEMORY(error);
    }
    bool done = rtk_watch_sides(sides, query, target, probe_logs, error);
    if (done) {
        const watch_result found = {query, target, sides,
                                    choose(sides, target, probe_logs, query->suspect)};
        *earlier = earlier_witnesses(&found);
        done = report(line, &found, error);
    }
    rtk_watched_free(&sides[0]);
    rtk_watched_free(&sides[1]);
    rtk_release(NULL, sides);
    return done;
}
