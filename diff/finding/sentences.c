/* A divergence in one line. */
#include "diff/finding/sentences.h"

#include "diff/finding/chain_text.h"
#include "diff/finding/digits.h"
#include "diff/log/path.h"
#include "support/os/files.h"
#include "support/text/escape.h"

#include <inttypes.h>

enum { SHOWN_CHANGES = 3 };

const rtk_call *rtk_shown_call(rtk_stack stack, const rtk_excerpt *excerpt)
{
    const rtk_call *call = rtk_excerpt_call(excerpt, stack);
    for (uint32_t i = 0; call == NULL && i < stack.depth; i++) {
        call = rtk_call_has_line(&stack.calls[i]) ? &stack.calls[i] : NULL;
    }
    return call;
}

const rtk_call *rtk_finding_call(const rtk_finding *finding)
{
    const rtk_root *root = &finding->chain.root;
    return root->kind != RTK_ROOT_NONE
               ? rtk_shown_call(root->stack, &root->excerpt)
               : rtk_shown_call(finding->first.site.stack, &finding->first.site.excerpt);
}

const char *rtk_finding_diagnosis(const rtk_finding *finding)
{
    if (finding->chain.root.kind != RTK_ROOT_NONE) {
        return rtk_root_kind_name(finding->chain.root.kind);
    }
    return finding->symptom != RTK_SYMPTOM_UNKNOWN ? rtk_symptom_name(finding->symptom) : NULL;
}

static bool is_same_cell(const rtk_change *one, const rtk_change *other)
{
    return one->key != NULL && other->key != NULL && strcmp(one->key, other->key) == 0 &&
           strcmp(one->table, other->table) == 0 && strcmp(one->field, other->field) == 0;
}

const rtk_change *rtk_listed_change(const rtk_finding *finding, const rtk_differences *differences,
                                    size_t place)
{
    const rtk_change *written = finding->first.site.cell;
    for (size_t i = place; written != NULL && i < differences->change_count; i++) {
        if (is_same_cell(&differences->changes[i], written)) {
            return &differences->changes[place == 0 ? i : place - 1];
        }
    }
    return &differences->changes[place];
}

const rtk_stop *rtk_chain_stops(const rtk_chain *chain, uint64_t number)
{
    if (number == 0) {
        return chain->root.kind != RTK_ROOT_NONE ? chain->root.stops : NULL;
    }
    return number <= chain->step_count ? chain->steps[chain->step_count - number].stops : NULL;
}

void rtk_put_call(rtk_buffer *out, const rtk_call *call)
{
    if (rtk_call_has_line(call)) {
        rtk_put_format(out, "%s:%" PRId32 " in ", call->file, call->line);
    }
    rtk_put_format(out, "%s%s", call->function != NULL ? call->function : "?",
                   call->inlined ? " (inlined)" : "");
    if (!rtk_call_has_line(call) && call->module != NULL) {
        rtk_put_format(out, " in %s", call->module);
    }
}

bool rtk_put_excerpt_line(rtk_buffer *out, const rtk_excerpt *excerpt, const rtk_call *call,
                          uint32_t index)
{
    const int64_t number = excerpt->first_line + (int64_t)index;
    rtk_put_format(out, "%s%5" PRId64 "  ", number == call->line ? ">" : " ", number);
    for (const char *at = excerpt->lines[index]; *at != '\0'; at++) {
        rtk_put_bytes(out, *at == '\t' ? "    " : at, *at == '\t' ? 4 : 1);
    }
    return number == call->line;
}

void rtk_put_short_place(rtk_buffer *out, const rtk_call *call)
{
    rtk_put_format(out, "%s:%" PRId32, call->file != NULL ? rtk_base_name(call->file) : "?",
                   call->line);
}

void rtk_put_divergence_time(rtk_buffer *out, const rtk_finding *finding)
{
    const rtk_divergence *first = &finding->first;
    if (first->earliest_frame != RTK_NO_FRAME && first->earliest_frame < first->frame) {
        rtk_put_format(out, "between frames %" PRId64 " and %" PRId64, first->earliest_frame,
                       first->frame);
    } else if (first->frame != RTK_NO_FRAME) {
        rtk_put_format(out, "at %s %" PRId64, finding->counts_records ? "record" : "frame",
                       first->frame);
    } else {
        rtk_put_string(out, "in the set-up");
    }
    if (first->position != NULL) {
        rtk_put_format(out, " (%s)", first->position);
    }
    if (first->phase != NULL && *first->phase != '\0') {
        rtk_put_format(out, ", in phase %s", first->phase);
    }
}

void rtk_put_divergence_place(rtk_buffer *out, const rtk_finding *finding)
{
    const rtk_divergence *first = &finding->first;
    const rtk_call *call = rtk_finding_call(finding);
    rtk_put_format(out, "frame %" PRId64, first->frame);
    if (first->site.cell != NULL || first->state.change_count > 0) {
        const rtk_change *cell = first->site.cell != NULL ? first->site.cell : first->state.changes;
        rtk_put_string(out, ", ");
        rtk_put_cell_name(out, cell->table, NULL, *cell->field != '\0' ? cell->field : NULL);
    }
    if (call != NULL) {
        rtk_put_string(out, ", ");
        rtk_put_short_place(out, call);
    }
}

static void put_values(rtk_buffer *out, const rtk_change *change)
{
    for (rtk_side side = RTK_RIGHT; side >= RTK_LEFT; side--) {
        const rtk_span own = rtk_span_of(change->value[side]);
        rtk_put_string(out, side == RTK_RIGHT ? " is " : ", not ");
        if (change->type_code == RETICK_STRING) {
            rtk_put_bytes(out, own.data, own.size);
        } else {
            rtk_put_telling_digits(out, own, rtk_span_of(change->value[rtk_other_side(side)]));
        }
    }
}

static void put_changes(rtk_buffer *out, const char *kind, const rtk_finding *finding,
                        const rtk_differences *differences)
{
    for (size_t i = 0; i < differences->change_count && i < SHOWN_CHANGES; i++) {
        const rtk_change *change = rtk_listed_change(finding, differences, i);
        rtk_put_format(out, "%s%s", i == 0 ? ": " : ", ", kind);
        rtk_put_path_or_name(out, change->path, change->table, change->key, change->field);
        if (change->value[RTK_LEFT] != NULL && change->value[RTK_RIGHT] != NULL) {
            put_values(out, change);
        }
    }
    const int64_t listed = (int64_t)differences->change_count;
    const int64_t total = differences->cells > listed ? differences->cells : listed;
    if (total > SHOWN_CHANGES && listed > SHOWN_CHANGES) {
        rtk_put_format(out, ", and %" PRId64 " more", total - SHOWN_CHANGES);
    }
    if (differences->lone_row_count > 0) {
        const rtk_lone_row *row = &differences->lone_rows[0];
        rtk_put_format(out, "%s%s%s has a row %s", listed > 0 ? "; " : ": ", kind, row->table,
                       row->side == RTK_RIGHT ? "more" : "fewer");
        if (row->key != NULL) {
            rtk_put_format(out, " (%s)", row->path != NULL ? row->path : row->key);
        }
    } else if (differences->reordered_count > 0 && listed == 0) {
        rtk_put_format(out, ": the rows of %s are in another order", differences->reordered[0]);
    }
}

void rtk_put_divergence_summary(rtk_buffer *out, const rtk_finding *finding)
{
    const rtk_divergence *first = &finding->first;
    rtk_put_divergence_time(out, finding);
    if (first->missing_side != RTK_NO_SIDE) {
        rtk_put_format(out, ": %s", finding->evidence);
        return;
    }
    const size_t size = out->size;
    put_changes(out, "the set-up ", finding, &first->setup);
    put_changes(out, "the input ", finding, &first->inputs);
    put_changes(out, "", finding, &first->state);
    if (first->traces_differ) {
        rtk_put_string(out, out->size > size ? "; the traces differ" : ": the traces differ");
    }
    if (rtk_finding_diagnosis(finding) != NULL) {
        rtk_put_format(out, " (%s)", rtk_finding_diagnosis(finding));
    }
}

void rtk_put_omissions(rtk_buffer *out, const rtk_finding *finding, size_t most,
                       bool left_is_baseline)
{
    for (size_t i = 0; i < finding->omission_count && i < most; i++) {
        const rtk_omission *omission = &finding->omissions[i];
        const char *reason = rtk_omission_name(omission->reason);
        if (left_is_baseline && omission->reason == RTK_OMITTED_LEFT_ONLY) {
            reason = "only in the baseline";
        } else if (left_is_baseline && omission->reason == RTK_OMITTED_RIGHT_ONLY) {
            reason = "not in the baseline";
        }
        rtk_put_string(out, i > 0 ? ", " : "not compared: ");
        rtk_put_cell_name(out, omission->table, NULL, omission->field);
        rtk_put_format(out, " (%s)", reason);
    }
    if (finding->omission_count > most) {
        rtk_put_format(out, " and %" PRIu64 " more", (uint64_t)(finding->omission_count - most));
    }
}
