/* Words a finding. */
#include "diff/finding/finding_text.h"

#include "diff/finding/chain_text.h"
#include "diff/log/path.h"

#include "diff/log/value.h"
#include "support/os/files.h"
#include "support/text/escape.h"

#include <inttypes.h>

enum { MOST_OMISSIONS = 12 };

typedef struct writer {
    rtk_finding_text *wording;
    const rtk_finding *finding;
    size_t most_listed;
    rtk_buffer text; /* what the next take() returns */
} writer;

RTK_PRINTF(2, 3)
static void put(writer *out, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    rtk_put_format_list(&out->text, format, values);
    va_end(values);
}

static const char *take(writer *out)
{
    const char *text = rtk_finding_copy(&out->wording->store, rtk_buffer_string(&out->text));
    out->text.size = 0;
    return text;
}

static void add_line(writer *out, rtk_finding_text_line line)
{
    rtk_finding_text *wording = out->wording;
    if (rtk_reserve(NULL, (void *)&wording->lines, &wording->capacity, wording->count + 1,
                    sizeof line)) {
        wording->lines[wording->count++] = line;
    } else {
        wording->store.out_of_memory = true;
    }
}

/* Makes a line of what has been put. */
static void end(writer *out, rtk_finding_text_kind kind, const char *label)
{
    add_line(out, (rtk_finding_text_line){kind, label, {take(out), "", "", ""}, false});
}

static void add_entry(writer *out, const char *label, const char *text)
{
    if (text != NULL) {
        put(out, "%s", text);
        end(out, RTK_TEXT_LINE_ENTRY, label);
    }
}

static void add_headline(writer *out)
{
    const rtk_finding *finding = out->finding;
    const rtk_divergence *first = &finding->first;
    const uint64_t frames = finding->frames_compared;
    const char *unit = finding->counts_records ? "record" : "frame";
    if (finding->result != RTK_DIVERGED && finding->gaps.count > 0) {
        put(out, "Inconclusive: no difference in %" PRIu64 " %s%s, but not all was compared",
            frames, unit, rtk_plural(frames));
    } else if (finding->result == RTK_REPLAYED) {
        put(out, "Replayed %" PRIu64 " frame%s; there was no state to compare",
            finding->input_frames, rtk_plural(finding->input_frames));
    } else if (finding->result == RTK_IDENTICAL) {
        put(out, "The runs are identical: %" PRIu64 " %s%s compared", frames, unit,
            rtk_plural(frames));
        if (frames > 1 && finding->first_compared != RTK_NO_FRAME) {
            put(out, ", %" PRId64 " to %" PRId64, finding->first_compared, finding->last_compared);
        }
    } else if (first->earliest_frame != RTK_NO_FRAME && first->earliest_frame < first->frame) {
        put(out, "The runs diverged between frames %" PRId64 " and %" PRId64, first->earliest_frame,
            first->frame);
    } else {
        put(out, "The runs diverged at %s %" PRId64, unit, first->frame);
    }
    if (finding->result == RTK_DIVERGED && first->position != NULL) {
        put(out, " (%s)", first->position);
    }
    if (finding->result == RTK_DIVERGED && first->phase != NULL) {
        put(out, "%s%s", *first->phase != '\0' ? ", in phase " : ", before its first phase",
            first->phase);
    }
    if (finding->result == RTK_DIVERGED && first->last_equal_frame != RTK_NO_FRAME) {
        put(out, " (last equal %s: %" PRId64 ")", unit, first->last_equal_frame);
    }
    end(out, RTK_TEXT_LINE_HEADLINE, "");
}

static void add_side(writer *out, const rtk_side_summary *side, const char *label)
{
    if (side->name == NULL) {
        return;
    }
    put(out, "%s", side->name);
    const rtk_side_summary *sides = out->finding->sides;
    const rtk_side_summary *other = side == sides ? sides + 1 : sides;
    if (side->build != NULL && other->build != NULL && *side->build != '\0' &&
        strcmp(side->build, other->build) != 0) {
        put(out, ", build %s", side->build);
    }
    if (side->platform != NULL && other->platform != NULL && *side->platform != '\0' &&
        strcmp(side->platform, other->platform) != 0) {
        put(out, ", on %s", side->platform);
    }
    end(out, RTK_TEXT_LINE_ENTRY, label);
}

static const char *take_value(writer *out, const rtk_change *change, rtk_side side)
{
    const char *type = change->type != NULL ? change->type : "";
    const char *quote = strcmp(type, "string") == 0 ? "\"" : "";
    if (change->value[side] == NULL) {
        return "?";
    }
    put(out, "%s%s%s", quote, change->value[side], quote);
    if (change->raw[side] != NULL && strncmp(type, "fix", strlen("fix")) == 0) {
        put(out, " (raw %s)", change->raw[side]);
    }
    return take(out);
}

static void add_change(writer *out, const rtk_change *change)
{
    rtk_finding_text_line line = {.kind = RTK_TEXT_LINE_CHANGE, .label = ""};
    rtk_put_path_or_name(&out->text, change->path, change->table, change->key, change->field);
    line.text[0] = take(out);
    if (change->value[RTK_LEFT] == NULL && change->value[RTK_RIGHT] == NULL) {
        put(out, "%s", line.text[0]);
        end(out, RTK_TEXT_LINE_ITEM, "");
        return;
    }
    line.text[1] = take_value(out, change, RTK_LEFT);
    line.text[2] = take_value(out, change, RTK_RIGHT);
    if (change->line[RTK_LEFT] > 0 && change->line[RTK_RIGHT] > 0) {
        put(out, "lines %" PRId64 " and %" PRId64, change->line[RTK_LEFT], change->line[RTK_RIGHT]);
    } else if (change->line[RTK_LEFT] > 0 || change->line[RTK_RIGHT] > 0) {
        put(out, "line %" PRId64, change->line[RTK_LEFT] + change->line[RTK_RIGHT]);
    } else if (change->ulps > 0 && change->ulps != UINT64_MAX) {
        put(out, "%" PRIu64 " ULP", change->ulps);
    }
    line.text[3] = take(out);
    add_line(out, line);
}

static void add_lone_row(writer *out, const rtk_lone_row *row)
{
    rtk_put_path_or_name(&out->text, row->path, row->table, row->key, NULL);
    if (row->key != NULL) {
        put(out, " is on the %s only", rtk_side_name(row->side));
    }
    if (row->line > 0) {
        put(out, ", line %" PRId64, row->line);
    }
    if (row->values != NULL && *row->values != '\0') {
        put(out, ": %s", row->values);
    }
    end(out, RTK_TEXT_LINE_ITEM, "");
}

static size_t listed(const writer *out, size_t count)
{
    return count < out->most_listed ? count : out->most_listed;
}

static void add_remainder(writer *out, int64_t total, size_t count)
{
    const uint64_t known = total > (int64_t)count ? (uint64_t)total : count;
    if (known > listed(out, count)) {
        put(out, "and %" PRIu64 " more%s", known - listed(out, count),
            count > out->most_listed ? "; --all lists up to 100" : "");
        end(out, RTK_TEXT_LINE_ITEM, "");
    }
}

static void add_differences(writer *out, const rtk_differences *differences, const char *label)
{
    if (differences->change_count > 0) {
        const bool is_counted = differences->cells != RTK_UNKNOWN;
        const uint64_t count =
            is_counted ? (uint64_t)differences->cells : differences->change_count;
        put(out, "%" PRIu64 " %s%s differ%s%s", count, is_counted ? "value" : "field",
            rtk_plural(count), count == 1 ? "s" : "", is_counted ? "" : ", by the checksums");
        end(out, RTK_TEXT_LINE_ENTRY, label);
        label = "";
    }
    for (size_t i = 0; i < listed(out, differences->change_count); i++) {
        add_change(out, &differences->changes[i]);
    }
    add_remainder(out, differences->cells, differences->change_count);
    if (differences->lone_row_count > 0) {
        const int64_t total = differences->lone_row_total;
        if (total == RTK_UNKNOWN) {
            put(out, "the number of rows differs");
        } else {
            put(out, "%" PRId64 " row%s on one side only", total, total == 1 ? " is" : "s are");
        }
        end(out, RTK_TEXT_LINE_ENTRY, label);
        label = "";
    }
    for (size_t i = 0; i < listed(out, differences->lone_row_count); i++) {
        add_lone_row(out, &differences->lone_rows[i]);
    }
    add_remainder(out, differences->lone_row_total, differences->lone_row_count);
    for (size_t i = 0; i < listed(out, differences->reordered_count); i++) {
        put(out, "the rows of %s come in another order", differences->reordered[i]);
        end(out, RTK_TEXT_LINE_ENTRY, i == 0 ? label : "");
    }
}

static void add_trace(writer *out, const rtk_trace_change *change)
{
    const rtk_trace *left = &change->trace[RTK_LEFT];
    const rtk_trace *right = &change->trace[RTK_RIGHT];
    const rtk_side side = left->label != NULL ? RTK_LEFT : RTK_RIGHT;
    const rtk_trace *trace = &change->trace[side];
    if (left->label != NULL && right->label != NULL) {
        put(out, "%s is %" PRId64 " on the left and %" PRId64 " on the right", trace->label,
            left->value, right->value);
    } else {
        put(out, "only the %s has %s = %" PRId64, rtk_side_name(side), trace->label, trace->value);
    }
    if (*trace->file != '\0') {
        put(out, ", at %s:%" PRId32, trace->file, trace->line);
    }
    if (left->label != NULL && right->label != NULL && *right->file != '\0' &&
        (left->line != right->line || strcmp(left->file, right->file) != 0)) {
        put(out, " and %s:%" PRId32, right->file, right->line);
    }
    if (*trace->phase != '\0') {
        put(out, ", in phase %s", trace->phase);
    }
    end(out, RTK_TEXT_LINE_ITEM, "");
}

static void add_traces(writer *out, const rtk_divergence *first)
{
    if (!first->traces_differ) {
        return;
    }
    put(out, "they differ: %" PRId64 " on the left, %" PRId64 " on the right",
        first->trace_counts[RTK_LEFT], first->trace_counts[RTK_RIGHT]);
    end(out, RTK_TEXT_LINE_ENTRY, "Traces");
    for (size_t i = 0; i < listed(out, first->trace_count); i++) {
        add_trace(out, &first->traces[i]);
    }
    add_remainder(out, RTK_UNKNOWN, first->trace_count);
}

static void add_spread(writer *out)
{
    const rtk_finding *finding = out->finding;
    for (size_t i = 0; i < finding->spread_count; i++) {
        const rtk_spread *spread = &finding->spread[i];
        const bool has_cells = spread->cells != RTK_UNKNOWN;
        const int64_t count = has_cells ? spread->rows : spread->fields;
        const bool is_new_unit = i == 0 || has_cells != (spread[-1].cells != RTK_UNKNOWN);
        put(out, "%s%" PRId64, i > 0 ? ", " : "", count);
        if (is_new_unit) {
            put(out, " %s%s differ%s in frame", has_cells ? "row" : "field",
                rtk_plural((uint64_t)count), count == 1 ? "s" : "");
        }
        put(out, "%s %" PRId64, is_new_unit ? "" : " in", spread->frame);
    }
    if (finding->healed_frame != RTK_NO_FRAME) {
        put(out, "%sthe difference healed in frame %" PRId64, finding->spread_count > 0 ? "; " : "",
            finding->healed_frame);
    }
    if (finding->relapsed_frame != RTK_NO_FRAME) {
        put(out, ", and the runs differ again in frame %" PRId64, finding->relapsed_frame);
    }
    if (out->text.size > 0) {
        end(out, RTK_TEXT_LINE_ENTRY, "Spread");
    }
}

static void add_write(writer *out, const rtk_divergence *first)
{
    const rtk_write *write = &first->write;
    if (write->table == NULL) {
        return;
    }
    if (write->explanation != NULL) {
        put(out, "%s", write->explanation);
        end(out, RTK_TEXT_LINE_ENTRY, "Write");
        return;
    }
    rtk_put_path_or_name(&out->text, write->path, write->table, write->key, write->field);
    if (write->never_initialised) {
        put(out, " was never initialised: its row is new, and nothing wrote it");
    } else {
        if (write->old_value != NULL) {
            put(out, " went from %s", write->old_value);
        }
        put(out, "%s %s", write->old_value != NULL ? " to" : " became",
            write->new_value != NULL ? write->new_value : "another value");
        if (first->stack_side != RTK_NO_SIDE) {
            put(out, " on the %s", rtk_side_name(first->stack_side));
        }
        if (write->other_value != NULL) {
            put(out, "; the other side wrote %s", write->other_value);
        }
    }
    end(out, RTK_TEXT_LINE_ENTRY, "Write");
}

static void put_stack_entry(writer *out, const rtk_call *entry)
{
    const bool has_line = entry->file != NULL && entry->line > 0;
    if (has_line) {
        put(out, "%s:%" PRId32 " in ", entry->file, entry->line);
    }
    put(out, "%s%s", entry->function != NULL ? entry->function : "?",
        entry->inlined ? " (inlined)" : "");
    if (!has_line && entry->module != NULL) {
        put(out, " in %s", entry->module);
    }
}

static void add_source(writer *out, const rtk_excerpt *excerpt, int32_t marked_line)
{
    for (size_t i = 0; i < excerpt->line_count; i++) {
        const int64_t number = excerpt->first_line + (int64_t)i;
        const bool marked = number == marked_line;
        put(out, "%s%5" PRId64 "  ", marked ? ">" : " ", number);
        for (const char *at = excerpt->lines[i]; *at != '\0'; at++) {
            put(out, "%.*s", *at == '\t' ? 4 : 1, *at == '\t' ? "    " : at);
        }
        add_line(out,
                 (rtk_finding_text_line){RTK_TEXT_LINE_CODE, "", {take(out), "", "", ""}, marked});
    }
}

static void add_stack_and_source(writer *out, const rtk_divergence *first)
{
    for (size_t i = 0; i < first->stack_count; i++) {
        put(out, "%s", i > 0 ? "from " : "");
        put_stack_entry(out, &first->stack[i]);
        if (i == 0 && first->stack_side != RTK_NO_SIDE) {
            put(out, ", on the %s", rtk_side_name(first->stack_side));
        }
        end(out, i == 0 ? RTK_TEXT_LINE_ENTRY : RTK_TEXT_LINE_ITEM, i == 0 ? "Line" : "");
    }
    add_entry(out, "No line", first->no_line_reason);
    const rtk_source_lines *source = &first->source;
    if (source->file != NULL) {
        add_entry(out, "Source", source->file);
        add_source(
            out, &(rtk_excerpt){0, source->first_line, (uint32_t)source->line_count, source->lines},
            source->marked_line);
    }
}

static void put_when(writer *out, int64_t frame)
{
    if (frame == RTK_NO_FRAME) {
        put(out, "set-up");
    } else {
        put(out, "frame %" PRId64, frame);
    }
}

static void put_values(writer *out, const char *const value[RTK_SIDES])
{
    if (value[RTK_LEFT] != NULL) {
        put(out, " (left %s, right %s)", value[RTK_LEFT], value[RTK_RIGHT]);
    }
}

static void add_root(writer *out, const rtk_root *root)
{
    enum { MOST_CALLERS = 3 };
    put_when(out, root->frame);
    put(out, ": ");
    rtk_put_root_sentence(&out->text, root);
    end(out, RTK_TEXT_LINE_ENTRY, "Root");
    for (uint32_t i = 0; i < root->stack.depth && i <= MOST_CALLERS; i++) {
        put(out, "%s", i > 0 ? "from " : "at ");
        put_stack_entry(out, &root->stack.calls[i]);
        end(out, RTK_TEXT_LINE_ITEM, "");
    }
    add_source(out, &root->excerpt, root->stack.calls[root->excerpt.call].line);
    if (root->value[RTK_LEFT] != NULL) {
        put(out, "%s is %s on the left and %s on the right",
            root->name != NULL ? root->name : "the value", root->value[RTK_LEFT],
            root->value[RTK_RIGHT]);
        end(out, RTK_TEXT_LINE_ITEM, "");
    }
}

/* From the root to the cell, which is the order in which things happened. */
static void add_chain(writer *out, const rtk_chain *chain)
{
    if (chain->root.kind != RTK_ROOT_NONE) {
        add_root(out, &chain->root);
    }
    add_entry(out, "No root", chain->no_root_reason);
    if (chain->step_count > 0) {
        put(out, "from %s to the difference in frame %" PRId64,
            chain->root.kind != RTK_ROOT_NONE ? "the root" : "as far back as is sure",
            chain->frame);
        end(out, RTK_TEXT_LINE_ENTRY, "Chain");
    }
    for (uint32_t i = chain->step_count; i-- > 0;) {
        const rtk_chain_step *step = &chain->steps[i];
        put_when(out, step->frame);
        put(out, ", %s:%" PRId32 " in %s: ", rtk_base_name(step->stack.calls[0].file),
            step->stack.calls[0].line,
            step->stack.calls[0].function != NULL ? step->stack.calls[0].function : "?");
        rtk_put_step_sentence(&out->text, step);
        put_values(out, step->value);
        if (step->repeats > 1) {
            put(out, ", %" PRIu32 " times", step->repeats);
        }
        end(out, RTK_TEXT_LINE_ITEM, "");
    }
}

static void add_omissions(writer *out)
{
    const rtk_finding *finding = out->finding;
    const size_t most = out->most_listed > MOST_OMISSIONS ? out->most_listed : MOST_OMISSIONS;
    for (size_t i = 0; i < finding->omission_count && i < most; i++) {
        const rtk_omission *omission = &finding->omissions[i];
        put(out, "%s", i > 0 ? ", " : "not compared: ");
        rtk_put_cell_name(&out->text, omission->table, NULL, omission->field);
        put(out, " (%s)", rtk_omission_name(omission->reason));
    }
    if (finding->omission_count > most) {
        put(out, " and %" PRIu64 " more", (uint64_t)(finding->omission_count - most));
    }
    if (finding->omission_count > 0) {
        end(out, RTK_TEXT_LINE_ENTRY, "Note");
    }
}

/* After a difference, nothing is left to settle. */
static void add_gaps(writer *out)
{
    const rtk_gaps *gaps = &out->finding->gaps;
    const bool diverged = out->finding->result == RTK_DIVERGED;
    for (size_t i = 0; i < gaps->count; i++) {
        add_entry(out, diverged ? "Note" : "Gap", gaps->items[i].what);
        add_entry(out, "Next", diverged ? NULL : gaps->items[i].remedy);
    }
}

static void add_divergence(writer *out)
{
    const rtk_finding *finding = out->finding;
    const rtk_divergence *first = &finding->first;
    add_differences(out, &first->setup, "Set-up");
    add_differences(out, &first->inputs, "Inputs");
    add_differences(out, &first->state, "State");
    add_entry(out, "State", first->unexplained ? "the checksum differs, but no field does" : NULL);
    add_traces(out, first);
    add_spread(out);
    out->wording->before_root = out->wording->count;
    add_chain(out, &finding->chain);
    if (finding->symptom != RTK_SYMPTOM_NONE && finding->chain.root.kind == RTK_ROOT_NONE) {
        put(out, "%s%s%s", rtk_symptom_name(finding->symptom),
            finding->evidence != NULL ? ": " : "",
            finding->evidence != NULL ? finding->evidence : "");
        end(out, RTK_TEXT_LINE_ENTRY, "Symptom");
    }
    add_entry(out, "Cause", finding->cause);
    add_entry(out, "Next", finding->next_step);
    if (finding->narrow_command != NULL) {
        add_entry(out, "Narrow",
                  finding->first.earliest_frame < finding->first.frame
                      ? "for the exact frame and values, re-run both programs:"
                      : "for the rows and values, re-run both programs:");
        put(out, "%s", finding->narrow_command);
        end(out, RTK_TEXT_LINE_CODE, "");
    }
}

bool rtk_finding_text_init(rtk_finding_text *wording, const rtk_finding *finding,
                           size_t most_listed)
{
    *wording = (rtk_finding_text){0};
    writer out = {.wording = wording, .finding = finding, .most_listed = most_listed};
    add_headline(&out);
    add_side(&out, &finding->sides[RTK_LEFT], "Left");
    add_side(&out, &finding->sides[RTK_RIGHT], "Right");
    if (finding->result == RTK_DIVERGED) {
        add_divergence(&out);
    }
    add_gaps(&out);
    add_omissions(&out);
    for (size_t i = 0; i < finding->notes.count; i++) {
        add_entry(&out, "Note", finding->notes.items[i]);
    }
    if (finding->result == RTK_DIVERGED) {
        add_write(&out, &finding->first);
        add_stack_and_source(&out, &finding->first);
    }
    const bool ok = !out.text.failed && !wording->store.out_of_memory;
    rtk_buffer_free(&out.text);
    return ok;
}

void rtk_finding_text_free(rtk_finding_text *wording)
{
    rtk_release(NULL, wording->lines);
    rtk_finding_free(&wording->store);
    *wording = (rtk_finding_text){0};
}
