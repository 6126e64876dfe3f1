/* Words a finding as a list of lines. Text is put into a buffer, and `end` makes a line of it. An
 * entry starts a topic, and the items, rows and source lines after it belong to that topic. */
#include "diff/finding/finding_text.h"

#include "diff/finding/chain_text.h"
#include "diff/finding/digits.h"
#include "diff/finding/sentences.h"
#include "diff/log/path.h"
#include "support/text/escape.h"

#include <inttypes.h>
#include <stdio.h>

enum { MOST_OMISSIONS = 12, MOST_ROOT_CALLS = 4 };

static const char *const labels[] = {
    [RTK_TOPIC_ROOT] = "Root",       [RTK_TOPIC_NO_ROOT] = "No root",
    [RTK_TOPIC_CHAIN] = "Chain",     [RTK_TOPIC_SYMPTOM] = "Symptom",
    [RTK_TOPIC_CAUSE] = "Cause",     [RTK_TOPIC_WRITE] = "Write",
    [RTK_TOPIC_SOURCE] = "Source",   [RTK_TOPIC_LINE] = "Line",
    [RTK_TOPIC_NO_LINE] = "No line", [RTK_TOPIC_NEXT] = "Next",
    [RTK_TOPIC_HEADLINE] = "",       [RTK_TOPIC_LEFT] = "Left",
    [RTK_TOPIC_RIGHT] = "Right",     [RTK_TOPIC_SETUP] = "Set-up",
    [RTK_TOPIC_INPUTS] = "Inputs",   [RTK_TOPIC_STATE] = "State",
    [RTK_TOPIC_TRACES] = "Traces",   [RTK_TOPIC_SPREAD] = "Spread",
    [RTK_TOPIC_NARROW] = "Narrow",   [RTK_TOPIC_GAP] = "Gap",
    [RTK_TOPIC_NOTE] = "Note"};

typedef struct writer {
    rtk_finding_text *wording;
    const rtk_finding *finding;
    size_t most_listed;
    bool is_exact;
    rtk_buffer text;      /* what the next take() returns */
    rtk_topic topic;      /* of the next line */
    const rtk_call *call; /* that it shows */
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
    line.topic = out->topic;
    line.call = out->call;
    out->call = NULL;
    if (rtk_reserve(NULL, (void *)&wording->lines, &wording->capacity, wording->count + 1,
                    sizeof line)) {
        wording->lines[wording->count++] = line;
    } else {
        wording->store.out_of_memory = true;
    }
}

/* Makes a line of what has been put. */
static void end(writer *out, rtk_finding_text_kind kind)
{
    add_line(out,
             (rtk_finding_text_line){.kind = kind, .label = "", .text = {take(out), "", "", ""}});
}

/* The same for an entry, unless nothing has been put. Only a note repeats its label. */
static void end_entry(writer *out, rtk_topic topic)
{
    if (out->text.size > 0) {
        const char *label = topic != out->topic || topic == RTK_TOPIC_NOTE ? labels[topic] : "";
        out->topic = topic;
        add_line(out, (rtk_finding_text_line){.kind = RTK_TEXT_LINE_ENTRY,
                                              .label = label,
                                              .text = {take(out), "", "", ""}});
    }
}

static void add_entry(writer *out, rtk_topic topic, const char *text)
{
    put(out, "%s", text != NULL ? text : "");
    end_entry(out, topic);
}

/* Not to be called between a put and its take. */
static const char *shorten(writer *out, const char *own, const char *other)
{
    if (own == NULL || out->is_exact) {
        return own;
    }
    rtk_put_telling_digits(&out->text, rtk_span_of(own), rtk_span_of(other != NULL ? other : own));
    return take(out);
}

static void add_question(writer *out, const rtk_question *question)
{
    const char *left = shorten(out, question->value[RTK_LEFT], question->value[RTK_RIGHT]);
    const char *right = shorten(out, question->value[RTK_RIGHT], question->value[RTK_LEFT]);
    put(out, "In frame %" PRId64 ", %s is ", question->frame, question->cell);
    if (left == NULL || right == NULL) {
        put(out, "on the %s only", left != NULL ? "left" : "right");
    } else if (out->finding->result == RTK_DIVERGED) {
        put(out, "%s on the left and %s on the right", left, right);
    } else {
        put(out, "%s on both sides", left);
    }
    end(out, RTK_TEXT_LINE_HEADLINE);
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
    } else {
        put(out, "The runs diverged ");
        rtk_put_divergence_time(&out->text, finding);
        put(out, "%s",
            first->phase != NULL && *first->phase == '\0' ? ", before its first phase" : "");
    }
    if (finding->result == RTK_DIVERGED && first->last_equal_frame != RTK_NO_FRAME) {
        put(out, " (last equal %s: %" PRId64 ")", unit, first->last_equal_frame);
    }
    end(out, RTK_TEXT_LINE_HEADLINE);
}

static void add_side(writer *out, const rtk_side_summary *side, rtk_topic topic)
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
    end_entry(out, topic);
}

static const char *take_value(writer *out, const rtk_change *change, rtk_side side)
{
    const uint32_t type = change->type_code;
    if (change->value[side] == NULL) {
        return "?";
    }
    if (type == RETICK_STRING) {
        put(out, "\"%s\"", change->value[side]);
    } else {
        put(out, "%s", shorten(out, change->value[side], change->value[rtk_other_side(side)]));
    }
    if (change->raw[side] != NULL &&
        (type == RETICK_FIX16 || type == RETICK_FIXED32 || type == RETICK_FIXED64)) {
        put(out, " (raw %s)", change->raw[side]);
    }
    return take(out);
}

static void add_change(writer *out, const rtk_change *change)
{
    rtk_finding_text_line line = {.kind = RTK_TEXT_LINE_CHANGE, .label = "", .change = change};
    rtk_put_path_or_name(&out->text, change->path, change->table, change->key, change->field);
    line.text[0] = take(out);
    if (change->value[RTK_LEFT] == NULL && change->value[RTK_RIGHT] == NULL) {
        put(out, "%s", line.text[0]);
        end(out, RTK_TEXT_LINE_ITEM);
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
    end(out, RTK_TEXT_LINE_ITEM);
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
        end(out, RTK_TEXT_LINE_ITEM);
    }
}

static void add_differences(writer *out, const rtk_differences *differences, rtk_topic topic)
{
    if (differences->change_count > 0) {
        const bool is_counted = differences->cells != RTK_UNKNOWN;
        const uint64_t count =
            is_counted ? (uint64_t)differences->cells : differences->change_count;
        put(out, "%" PRIu64 " %s%s differ%s%s", count, is_counted ? "value" : "field",
            rtk_plural(count), count == 1 ? "s" : "", is_counted ? "" : ", by the checksums");
        end_entry(out, topic);
    }
    for (size_t i = 0; i < listed(out, differences->change_count); i++) {
        add_change(out, rtk_listed_change(out->finding, differences, i));
    }
    add_remainder(out, differences->cells, differences->change_count);
    if (differences->lone_row_count > 0) {
        const int64_t total = differences->lone_row_total;
        if (total == RTK_UNKNOWN) {
            put(out, "the number of rows differs");
        } else {
            put(out, "%" PRId64 " row%s on one side only", total, total == 1 ? " is" : "s are");
        }
        end_entry(out, topic);
    }
    for (size_t i = 0; i < listed(out, differences->lone_row_count); i++) {
        add_lone_row(out, &differences->lone_rows[i]);
    }
    add_remainder(out, differences->lone_row_total, differences->lone_row_count);
    for (size_t i = 0; i < listed(out, differences->reordered_count); i++) {
        put(out, "the rows of %s come in another order", differences->reordered[i]);
        end_entry(out, topic);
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
    end(out, RTK_TEXT_LINE_ITEM);
}

static void add_traces(writer *out, const rtk_divergence *first)
{
    if (!first->traces_differ) {
        return;
    }
    put(out, "they differ: %" PRId64 " on the left, %" PRId64 " on the right",
        first->trace_counts[RTK_LEFT], first->trace_counts[RTK_RIGHT]);
    end_entry(out, RTK_TOPIC_TRACES);
    for (size_t i = 0; i < listed(out, first->trace_count); i++) {
        add_trace(out, &first->traces[i]);
    }
    add_remainder(out, RTK_UNKNOWN, first->trace_count);
}

static void add_spread(writer *out)
{
    const rtk_finding *finding = out->finding;
    const char *unit = finding->counts_records ? "record" : "frame";
    for (size_t i = 0; i < finding->spread_count; i++) {
        const rtk_spread *spread = &finding->spread[i];
        const bool has_cells = spread->cells != RTK_UNKNOWN;
        const int64_t count = has_cells ? spread->rows : spread->fields;
        const bool is_new_unit = i == 0 || has_cells != (spread[-1].cells != RTK_UNKNOWN);
        put(out, "%s%" PRId64, i > 0 ? ", " : "", count);
        if (is_new_unit) {
            put(out, " %s%s differ%s in %s", has_cells ? "row" : "field",
                rtk_plural((uint64_t)count), count == 1 ? "s" : "", unit);
        }
        put(out, "%s %" PRId64, is_new_unit ? "" : " in", spread->frame);
    }
    if (finding->healed_frame != RTK_NO_FRAME) {
        put(out, "%sthe difference healed in %s %" PRId64, finding->spread_count > 0 ? "; " : "",
            unit, finding->healed_frame);
    }
    if (finding->relapsed_frame != RTK_NO_FRAME) {
        put(out, ", and the runs differ again in %s %" PRId64, unit, finding->relapsed_frame);
    }
    end_entry(out, RTK_TOPIC_SPREAD);
}

static void put_call(writer *out, const char *prefix, const rtk_call *call)
{
    out->call = call;
    put(out, "%s", prefix);
    rtk_put_call(&out->text, call);
}

static void add_excerpt(writer *out, const rtk_excerpt *excerpt, rtk_stack stack)
{
    for (uint32_t i = 0; i < excerpt->line_count; i++) {
        out->call = &stack.calls[excerpt->call];
        const bool marked = rtk_put_excerpt_line(&out->text, excerpt, out->call, i);
        add_line(out, (rtk_finding_text_line){.kind = RTK_TEXT_LINE_CODE,
                                              .label = "",
                                              .text = {take(out), "", "", ""},
                                              .marked = marked});
    }
}

/* Whether the root, or with `or_step` a step of its chain, is at the write's line. */
static bool chain_shows_site(const rtk_finding *finding, bool or_step)
{
    const rtk_chain *chain = &finding->chain;
    const rtk_call *call = rtk_shown_call(finding->first.site.stack, &finding->first.site.excerpt);
    bool is_shown = rtk_same_line(call, rtk_finding_call(finding));
    for (uint32_t i = 0; or_step && i < chain->step_count; i++) {
        is_shown |= rtk_same_line(call, chain->steps[i].stack.calls);
    }
    return is_shown && chain->root.kind != RTK_ROOT_NONE;
}

static void add_site(writer *out, uint32_t parts)
{
    const rtk_first_site *site = &out->finding->first.site;
    if (site->kind == RTK_SITE_NONE || site->cell != NULL) { /* or else it is among the notes */
        rtk_first_site brief = *site;
        const char *against = site->other_value != NULL ? site->other_value : site->old_value;
        brief.old_value = shorten(out, site->old_value, site->new_value);
        brief.new_value = shorten(out, site->new_value, against);
        brief.other_value = shorten(out, site->other_value, site->new_value);
        rtk_put_site_sentence(&out->text, &brief);
        end_entry(out, site->cell != NULL ? RTK_TOPIC_WRITE : RTK_TOPIC_NO_LINE);
    }
    if (site->stack.depth == 0 ||
        chain_shows_site(out->finding, (parts & RTK_TEXT_WRITE_STACK) == 0)) {
        return;
    }
    put_call(out, "", site->stack.calls);
    put(out, ", on the %s", rtk_side_name(site->side));
    end_entry(out, RTK_TOPIC_LINE);
    for (uint32_t i = 1; i < site->stack.depth; i++) {
        put_call(out, "from ", &site->stack.calls[i]);
        end(out, RTK_TEXT_LINE_ITEM);
    }
    out->call = rtk_excerpt_call(&site->excerpt, site->stack);
    add_entry(out, RTK_TOPIC_SOURCE, out->call != NULL ? out->call->file : NULL);
    add_excerpt(out, &site->excerpt, site->stack);
}

static void put_frame(writer *out, int64_t frame)
{
    if (frame == RTK_NO_FRAME) {
        put(out, "set-up");
    } else {
        put(out, "frame %" PRId64, frame);
    }
}

static void add_root(writer *out, const rtk_root *root)
{
    put_frame(out, root->frame);
    put(out, ": ");
    rtk_put_root_sentence(&out->text, root);
    out->call = rtk_finding_call(out->finding);
    end_entry(out, RTK_TOPIC_ROOT);
    for (uint32_t i = 0; i < root->stack.depth && i < MOST_ROOT_CALLS; i++) {
        put_call(out, i > 0 ? "from " : "at ", &root->stack.calls[i]);
        end(out, RTK_TEXT_LINE_ITEM);
    }
    add_excerpt(out, &root->excerpt, root->stack);
    if (root->value[RTK_LEFT] != NULL && root->value[RTK_RIGHT] != NULL) {
        const char *left = shorten(out, root->value[RTK_LEFT], root->value[RTK_RIGHT]);
        const char *right = shorten(out, root->value[RTK_RIGHT], root->value[RTK_LEFT]);
        put(out, "%s is %s on the left and %s on the right",
            root->name != NULL ? root->name : "the value", left, right);
        end_entry(out, RTK_TOPIC_ROOT);
    }
}

/* Where both sides made a value, the two values say more than a sentence, and in less room. */
static void add_step(writer *out, const rtk_chain_step *step)
{
    const rtk_call *call = step->stack.calls;
    const bool has_values = step->value[RTK_LEFT] != NULL && step->value[RTK_RIGHT] != NULL;
    const char *left = shorten(out, step->value[RTK_LEFT], step->value[RTK_RIGHT]);
    const char *right = shorten(out, step->value[RTK_RIGHT], step->value[RTK_LEFT]);
    rtk_finding_text_line line = {.kind = RTK_TEXT_LINE_STEP, .label = "", .step = step};
    put_frame(out, step->frame);
    line.text[0] = take(out);
    rtk_put_short_place(&out->text, call);
    line.text[1] = take(out);
    line.text[2] = call->function != NULL ? call->function : "?";
    if (has_values && step->side == RTK_ON_BOTH &&
        (step->action == RTK_CHAIN_WROTE || step->action == RTK_CHAIN_COMPUTED)) {
        put(out, "%s is %s vs %s", step->name != NULL ? step->name : "a value", left, right);
    } else {
        rtk_put_step_sentence(&out->text, step);
        if (has_values) {
            put(out, " (%s vs %s)", left, right);
        }
    }
    if (step->repeats > 1) {
        put(out, ", %" PRIu32 " times", step->repeats);
    }
    line.text[3] = take(out);
    out->call = call;
    add_line(out, line);
}

void rtk_put_step_line(rtk_buffer *out, const rtk_finding_text_line *step, size_t width)
{
    const char *const *text = step->text;
    size_t needed = strlen(",  in : ");
    for (int column = 0; column < RTK_TEXT_LINE_COLUMNS; column++) {
        needed += rtk_text_width(text[column]);
    }
    const bool fits = needed <= width;
    rtk_put_format(out, "%s, %s%s%s: %s", text[0], text[1], fits ? " in " : "", fits ? text[2] : "",
                   text[3]);
}

/* A finding names a row by its key, and the game's code by its index. */
static void add_key_note(writer *out, const rtk_chain_step *last)
{
    const rtk_differences *state = &out->finding->first.state;
    for (size_t i = 0; last->name != NULL && i < state->change_count; i++) {
        const rtk_change *cell = &state->changes[i];
        char index[16];
        char element[2 * RTK_MAX_NAME];
        snprintf(index, sizeof index, "%" PRIu32, cell->row[RTK_RIGHT]);
        snprintf(element, sizeof element, "%s[%s]", cell->table, index);
        if (cell->path == NULL && cell->key != NULL && strcmp(cell->key, index) != 0 &&
            strstr(last->name, element) != NULL) {
            put(out, "%s in the code is the row whose key is %s", element, cell->key);
            end_entry(out, RTK_TOPIC_NOTE);
            return;
        }
    }
}

/* From the root to the cell, which is the order in which things happened. */
static void add_chain(writer *out, const rtk_chain *chain)
{
    const bool has_root = chain->root.kind != RTK_ROOT_NONE;
    if (has_root) {
        add_root(out, &chain->root);
    }
    const bool is_of_equal_cell =
        out->finding->question.cell != NULL && out->finding->result != RTK_DIVERGED;
    add_entry(out, is_of_equal_cell ? RTK_TOPIC_NO_LINE : RTK_TOPIC_NO_ROOT, chain->no_root_reason);
    if (is_of_equal_cell) {
        add_entry(out, RTK_TOPIC_WRITE,
                  chain->step_count > 0 ? "the last in that frame, or else the last that changed it"
                                        : NULL);
    } else if (chain->step_count > 0) {
        put(out, "from %s to the difference in frame %" PRId64 ", left vs right",
            has_root ? "the root" : "as far back as is sure", chain->frame);
        end_entry(out, RTK_TOPIC_CHAIN);
    }
    for (uint32_t i = chain->step_count; i-- > 0;) {
        add_step(out, &chain->steps[i]);
    }
    if (chain->step_count > 0) {
        add_key_note(out, chain->steps);
    }
    add_entry(out, RTK_TOPIC_NEXT, has_root ? out->finding->next_step : NULL);
}

/* After a difference, nothing is left to settle. */
static void add_gaps(writer *out)
{
    const rtk_gaps *gaps = &out->finding->gaps;
    const bool diverged = out->finding->result == RTK_DIVERGED;
    for (size_t i = 0; i < gaps->count; i++) {
        add_entry(out, diverged ? RTK_TOPIC_NOTE : RTK_TOPIC_GAP, gaps->items[i].what);
        add_entry(out, RTK_TOPIC_NEXT, diverged ? NULL : gaps->items[i].remedy);
    }
}

static void add_divergence(writer *out, const rtk_divergence *first)
{
    add_differences(out, &first->setup, RTK_TOPIC_SETUP);
    add_differences(out, &first->inputs, RTK_TOPIC_INPUTS);
    add_differences(out, &first->state, RTK_TOPIC_STATE);
    add_entry(out, RTK_TOPIC_STATE,
              first->unexplained ? "the checksum differs, but no field does" : NULL);
    add_traces(out, first);
    add_spread(out);
}

/* A known root stands in for the guess from the symptoms, and has its own advice. */
static void add_diagnosis(writer *out, const rtk_finding *finding)
{
    const bool has_root = finding->chain.root.kind != RTK_ROOT_NONE;
    if (finding->symptom != RTK_SYMPTOM_NONE && !has_root) {
        put(out, "%s%s", rtk_symptom_name(finding->symptom), finding->evidence != NULL ? ": " : "");
        add_entry(out, RTK_TOPIC_SYMPTOM, finding->evidence);
    }
    add_entry(out, RTK_TOPIC_CAUSE, rtk_cause_name(finding->cause));
    add_entry(out, RTK_TOPIC_NEXT, has_root ? NULL : finding->next_step);
    if (finding->narrow_command != NULL) {
        put(out, "for the %s and values, re-run both programs:",
            finding->first.earliest_frame < finding->first.frame ? "exact frame" : "rows");
        end_entry(out, RTK_TOPIC_NARROW);
        put(out, "%s", finding->narrow_command);
        end(out, RTK_TEXT_LINE_CODE);
    }
}

static void add_rest(writer *out, const rtk_finding *finding, uint32_t parts)
{
    if (finding->result == RTK_DIVERGED) {
        add_diagnosis(out, finding);
    }
    add_gaps(out);
    rtk_put_omissions(&out->text, finding,
                      out->most_listed > MOST_OMISSIONS ? out->most_listed : MOST_OMISSIONS, false);
    end_entry(out, RTK_TOPIC_NOTE);
    for (size_t i = 0; i < finding->notes.count; i++) {
        add_entry(out, RTK_TOPIC_NOTE, finding->notes.items[i]);
    }
    add_site(out, parts);
}

bool rtk_finding_text_init(rtk_finding_text *wording, const rtk_finding *finding, uint32_t parts,
                           size_t most_listed)
{
    *wording = (rtk_finding_text){0};
    writer out = {.wording = wording,
                  .finding = finding,
                  .most_listed = most_listed,
                  .is_exact = (parts & RTK_TEXT_EXACT) != 0,
                  .topic = RTK_TOPIC_HEADLINE};
    const bool has_root = finding->chain.root.kind != RTK_ROOT_NONE;
    if ((parts & RTK_TEXT_HEADLINE) != 0 && finding->question.cell != NULL) {
        add_question(&out, &finding->question);
    } else if ((parts & RTK_TEXT_HEADLINE) != 0) {
        add_headline(&out);
    }
    if ((parts & RTK_TEXT_SIDES) != 0) {
        add_side(&out, &finding->sides[RTK_LEFT], RTK_TOPIC_LEFT);
        add_side(&out, &finding->sides[RTK_RIGHT], RTK_TOPIC_RIGHT);
    }
    if ((parts & RTK_TEXT_ROOT) != 0 && has_root) {
        add_chain(&out, &finding->chain);
    }
    if ((parts & RTK_TEXT_DIFFERENCES) != 0 && finding->result == RTK_DIVERGED) {
        add_divergence(&out, &finding->first);
    }
    if ((parts & RTK_TEXT_ROOT) != 0 && !has_root) {
        add_chain(&out, &finding->chain);
    }
    if ((parts & RTK_TEXT_REST) != 0) {
        add_rest(&out, finding, parts);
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
