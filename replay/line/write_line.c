/* Has both sides watched, and picks the write to blame. It names no write where
 * the histories do not prove one. It also compares the witnesses, the other differing cells that
 * were read at that write, to tell the caller which of them differed already. */
#include "replay/line/write_line.h"

#include "diff/log/value.h"
#include "replay/line/culprit.h"
#include "replay/line/watch_runs.h"
#include "replay/symbols/source.h"
#include "support/text/escape.h"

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

static const char *format_value(const watch_result *found, uint32_t side, uint64_t bytes)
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
    const char *copy = rtk_finding_copy(found->query->finding, rtk_buffer_string(&text));
    rtk_buffer_free(&text);
    return copy;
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
    line->stop =
        (rtk_line_stop){.instruction = report->hits[hit].stack[0],
                        .variable = rtk_finding_copy(side->rerun.query->finding, side->variable),
                        .fixed_addresses = side->rerun.fixed_addresses};
    for (uint32_t i = 0; i <= hit && line->stop.variable && changes_anything(report, hit); i++) {
        line->stop.count +=
            report->hits[i].stack[0] == line->stop.instruction && changes_anything(report, i);
    }
}

static void add_other_write(rtk_first_site *site, const watch_result *found,
                            const rtk_cell_write *write)
{
    const rtk_call *call = rtk_stack_site(&write->stack);
    site->others[site->other_count++] =
        (rtk_call){.file = rtk_finding_copy(found->query->finding, call->file), .line = call->line};
}

/* If one side alone was watched, each line at which it writes the cell may be the one. */
static void report_no_write(rtk_first_site *site, const watch_result *found)
{
    const bool both_watched = !site->obstacle[0] && !site->obstacle[1];
    const uint32_t side = site->obstacle[0] != NULL;
    const rtk_write_history *history = &found->sides[side].history;
    site->no_line = both_watched ? RTK_NO_LINE_NO_WRITE : RTK_NO_LINE_NOT_WATCHED;
    for (size_t i = 0; !both_watched && !site->obstacle[side] && i < history->count &&
                       site->other_count < RTK_MAX_OTHER_WRITES;
         i++) {
        size_t earlier = 0;
        while (!rtk_writes_share_site(&history->writes[earlier], &history->writes[i], false)) {
            earlier++;
        }
        if (earlier == i) {
            add_other_write(site, found, &history->writes[i]);
        }
    }
}

static void report_write(rtk_first_site *site, const watch_result *found)
{
    const rtk_culprit *culprit = &found->culprit;
    const rtk_watched *side = &found->sides[culprit->side];
    const uint32_t other = 1 - culprit->side;
    /* Without the other side's values, all that one line did to the cell counts as one write. */
    const bool whole = culprit->kind == RTK_CULPRIT_UNCOMPARED;
    site->old_value = format_value(found, culprit->side, culprit->write->old_value);
    site->new_value = format_value(found, culprit->side,
                                   whole ? side->history.last_value : culprit->write->new_value);
    site->moved_row = culprit->write->moved;
    if (culprit->kind == RTK_CULPRIT_BOTH) {
        const rtk_call *there = rtk_stack_site(&culprit->counterpart->stack);
        site->kind = RTK_WRITE_BOTH;
        site->other_value = format_value(found, other, culprit->counterpart->new_value);
        if (rtk_call_has_line(there) &&
            there->line != rtk_stack_site(&culprit->write->stack)->line) {
            add_other_write(site, found, culprit->counterpart);
        }
    } else if (side->unstable) {
        site->kind = RTK_WRITE_UNREPEATED;
    } else if (whole) {
        site->kind = RTK_WRITE_UNCOMPARED;
    } else {
        site->kind = found->target->has_row[other] ? RTK_WRITE_ALONE : RTK_WRITE_NEW_ROW;
    }
}

static bool report(rtk_line *line, const watch_result *found, rtk_error *error)
{
    const rtk_culprit *culprit = &found->culprit;
    const rtk_watched *side = &found->sides[culprit->side];
    const rtk_write_history *history = &side->history;
    rtk_finding *finding = found->query->finding;
    rtk_first_site *site = &line->site;
    *site = (rtk_first_site){.side = (rtk_side)culprit->side, .watched = found->target->name};
    for (uint32_t i = 0; i < 2; i++) {
        if (found->sides[i].state != RTK_WATCH_DONE) {
            site->obstacle[i] = rtk_finding_copy(finding, found->sides[i].reason.message);
        }
    }
    if (culprit->kind == RTK_CULPRIT_NONE) {
        report_no_write(site, found);
        return true;
    }
    if (culprit->kind == RTK_CULPRIT_UNINITIALISED) {
        site->kind = RTK_WRITE_NEVER_INITIALISED;
        site->old_value =
            format_value(found, culprit->side,
                         history->count > 0 ? history->writes->old_value : history->last_value);
    } else {
        report_write(site, found);
    }
    if (!culprit->write) {
        return true;
    }
    site->on_worker = side->report.hits[culprit->write->hit].on_worker != 0;
    set_stop(line, side, culprit->write->hit);
    return rtk_stack_keep(&site->stack, &site->excerpt, culprit->write->stack,
                          found->query->source_root, &finding->arena) ||
           RTK_FAIL_MEMORY(error);
}

/* If one side alone does not repeat itself, the fault is its own, and the other's line is no use.
 */
static rtk_culprit blame_unstable_side(const rtk_watched sides[2], const rtk_target *target)
{
    const uint32_t side = sides[1].unstable;
    if (sides[0].unstable == sides[1].unstable || target->cell->is_lone_row) {
        return (rtk_culprit){0};
    }
    const rtk_write_history *histories[2] = {NULL, NULL};
    histories[side] = &sides[side].history;
    return rtk_culprit_find(histories, target->field[0]->type, false);
}

/* If the side that was not watched changes the cell too, it may run the same line alike, and then
 * another that is the fault. */
static bool other_side_leaves_cell(const rtk_watched *watched, const rtk_target *target,
                                   uint32_t other)
{
    const rtk_write_history *history = &watched->history;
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
    const rtk_write_history *histories[2];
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
