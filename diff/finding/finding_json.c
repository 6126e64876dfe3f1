/* A finding as JSON. docs/findings.md describes each key. */
#include "diff/finding/json.h"

#include "diff/compare/verdict.h"
#include "diff/finding/chain_text.h"
#include "diff/finding/sentences.h"
#include "diff/log/path.h"

static json_t *line_json(int64_t line)
{
    return line > 0 ? json_integer(line) : json_null();
}

/* Frees the buffer. */
static json_t *take_text(rtk_buffer *text)
{
    json_t *json = text->failed ? NULL : rtk_json_span(rtk_buffer_span(text));
    rtk_buffer_free(text);
    return json;
}

/* An object that names a cell; or, with a null `field`, a row. */
static json_t *cell_json(const char *path, const char *table, const char *key, const char *field)
{
    json_t *object = json_object();
    rtk_buffer text = {0};
    rtk_put_path_or_name(&text, path, table, key, field);
    rtk_json_set(object, "path", take_text(&text));
    rtk_json_set(object, "table", rtk_json_text(table));
    rtk_json_set(object, "key", rtk_json_text(key));
    if (field != NULL) {
        rtk_json_set(object, "field", rtk_json_text(field));
    }
    return object;
}

static json_t *change_json(const rtk_change *change)
{
    json_t *object = cell_json(change->path, change->table, change->key, change->field);
    const bool has_ulps =
        change->raw[RTK_LEFT] != NULL && change->raw[RTK_RIGHT] != NULL &&
        change->ulps != UINT64_MAX &&
        (change->ulps > 0 || change->type_code == RETICK_F32 || change->type_code == RETICK_F64);
    rtk_json_set(object, "left", rtk_json_text(change->value[RTK_LEFT]));
    rtk_json_set(object, "right", rtk_json_text(change->value[RTK_RIGHT]));
    rtk_json_set(object, "type", rtk_json_text(change->type));
    rtk_json_set(object, "left_raw", rtk_json_text(change->raw[RTK_LEFT]));
    rtk_json_set(object, "right_raw", rtk_json_text(change->raw[RTK_RIGHT]));
    rtk_json_set(object, "ulps", has_ulps ? rtk_json_unsigned(change->ulps) : json_null());
    rtk_json_set(object, "left_line", line_json(change->line[RTK_LEFT]));
    rtk_json_set(object, "right_line", line_json(change->line[RTK_RIGHT]));
    return object;
}

static json_t *lone_row_json(const rtk_lone_row *row)
{
    json_t *object = cell_json(row->path, row->table, row->key, NULL);
    rtk_json_set(object, "side", rtk_json_text(rtk_side_name(row->side)));
    rtk_json_set(object, "values", rtk_json_text(row->values));
    rtk_json_set(object, "line", line_json(row->line));
    return object;
}

static json_t *texts_json(const char *const *texts, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++) {
        rtk_json_add(array, rtk_json_text(texts[i]));
    }
    return array;
}

static void set_differences(json_t *object, const rtk_differences *differences)
{
    json_t *changes = json_array();
    json_t *rows = json_array();
    for (size_t i = 0; i < differences->change_count; i++) {
        rtk_json_add(changes, change_json(&differences->changes[i]));
    }
    for (size_t i = 0; i < differences->lone_row_count; i++) {
        rtk_json_add(rows, lone_row_json(&differences->lone_rows[i]));
    }
    rtk_json_set(object, "cells", rtk_json_count(differences->cells));
    rtk_json_set(object, "changes", changes);
    rtk_json_set(object, "one_sided_row_count", rtk_json_count(differences->lone_row_total));
    rtk_json_set(object, "one_sided_rows", rows);
    rtk_json_set(object, "reordered",
                 texts_json(differences->reordered, differences->reordered_count));
}

/* Null unless they differ. */
static json_t *inputs_json(const rtk_differences *differences)
{
    if (differences->changes == NULL) {
        return json_null();
    }
    json_t *object = json_object();
    set_differences(object, differences);
    return object;
}

static json_t *trace_json(const rtk_trace *trace, int64_t index)
{
    if (trace->label == NULL) {
        return json_null();
    }
    json_t *object = json_object();
    rtk_json_set(object, "index", rtk_json_count(index));
    rtk_json_set(object, "label", rtk_json_text(trace->label));
    rtk_json_set(object, "value", rtk_json_signed(trace->value));
    rtk_json_set(object, "phase", rtk_json_text(trace->phase));
    rtk_json_set(object, "file", rtk_json_text(trace->file));
    rtk_json_set(object, "line", line_json(trace->line));
    return object;
}

static json_t *traces_json(const rtk_divergence *first)
{
    if (!first->traces_differ) {
        return json_null();
    }
    json_t *changes = json_array();
    for (size_t i = 0; i < first->trace_count; i++) {
        const rtk_trace_change *change = &first->traces[i];
        json_t *pair = json_object();
        for (rtk_side side = RTK_LEFT; side <= RTK_RIGHT; side++) {
            rtk_json_set(pair, rtk_side_name(side),
                         trace_json(&change->trace[side], change->index[side]));
        }
        rtk_json_add(changes, pair);
    }
    json_t *object = json_object();
    rtk_json_set(object, "left_count", rtk_json_count(first->trace_counts[RTK_LEFT]));
    rtk_json_set(object, "right_count", rtk_json_count(first->trace_counts[RTK_RIGHT]));
    rtk_json_set(object, "changes", changes);
    return object;
}

json_t *rtk_stack_json(rtk_stack stack)
{
    json_t *array = json_array();
    for (size_t i = 0; i < stack.depth; i++) {
        const rtk_call *entry = &stack.calls[i];
        json_t *object = json_object();
        rtk_json_set(object, "file", rtk_json_text(entry->file));
        rtk_json_set(object, "line", line_json(entry->line));
        rtk_json_set(object, "function", rtk_json_text(entry->function));
        rtk_json_set(object, "module", rtk_json_text(entry->module));
        rtk_json_set(object, "inlined", json_boolean(entry->inlined));
        rtk_json_add(array, object);
    }
    return array;
}

static json_t *site_sentence_json(const rtk_first_site *site)
{
    rtk_buffer text = {0};
    rtk_put_site_sentence(&text, site);
    return take_text(&text);
}

static json_t *write_json(const rtk_first_site *site)
{
    const rtk_change *cell = site->cell;
    if (cell == NULL) {
        return json_null();
    }
    json_t *object = cell_json(cell->path, cell->table, cell->key, cell->field);
    rtk_json_set(object, "old", rtk_json_text(site->old_value));
    rtk_json_set(object, "new", rtk_json_text(site->new_value));
    rtk_json_set(object, "other", rtk_json_text(site->other_value));
    rtk_json_set(object, "story", site_sentence_json(site));
    rtk_json_set(object, "never_initialised",
                 json_boolean(site->kind == RTK_WRITE_NEVER_INITIALISED));
    return object;
}

json_t *rtk_source_json(const rtk_excerpt *source, rtk_stack stack)
{
    const rtk_call *call = rtk_excerpt_call(source, stack);
    if (call == NULL) {
        return json_null();
    }
    json_t *object = json_object();
    rtk_json_set(object, "file", rtk_json_text(call->file));
    rtk_json_set(object, "line", line_json(call->line));
    rtk_json_set(object, "first_line", line_json(source->first_line));
    rtk_json_set(object, "lines", texts_json(source->lines, source->line_count));
    return object;
}

static json_t *first_json(const rtk_divergence *first)
{
    json_t *object = json_object();
    rtk_json_set(object, "frame", rtk_json_frame(first->frame));
    rtk_json_set(object, "last_equal_frame", rtk_json_frame(first->last_equal_frame));
    rtk_json_set(object, "earliest_frame", rtk_json_frame(first->earliest_frame));
    rtk_json_set(object, "position", rtk_json_text(first->position));
    rtk_json_set(object, "phase", rtk_json_text(first->phase));
    set_differences(object, &first->state);
    rtk_json_set(object, "missing_side", rtk_json_text(rtk_side_name(first->missing_side)));
    rtk_json_set(object, "from_checksums", json_boolean(first->from_checksums));
    rtk_json_set(object, "unexplained", json_boolean(first->unexplained));
    rtk_json_set(object, "setup", inputs_json(&first->setup));
    rtk_json_set(object, "inputs", inputs_json(&first->inputs));
    rtk_json_set(object, "traces", traces_json(first));
    const rtk_first_site *site = &first->site;
    const bool has_stack = site->stack.depth > 0;
    const bool has_reason = site->kind == RTK_SITE_NONE && site->no_line != RTK_NO_LINE_NONE;
    rtk_json_set(object, "stack_side", rtk_json_text(has_stack ? rtk_side_name(site->side) : NULL));
    rtk_json_set(object, "stack", has_stack ? rtk_stack_json(site->stack) : json_null());
    rtk_json_set(object, "write", write_json(site));
    rtk_json_set(object, "source", rtk_source_json(&site->excerpt, site->stack));
    rtk_json_set(object, "no_line_reason", has_reason ? site_sentence_json(site) : json_null());
    return object;
}

static void set_values(json_t *object, const char *name, const char *const value[RTK_SIDES])
{
    rtk_json_set(object, "name", rtk_json_text(name));
    rtk_json_set(object, "left", rtk_json_text(value[RTK_LEFT]));
    rtk_json_set(object, "right", rtk_json_text(value[RTK_RIGHT]));
}

static json_t *chain_json(const rtk_chain *chain)
{
    json_t *array = json_array();
    for (const rtk_chain_step *step = chain->steps; step < chain->steps + chain->step_count;
         step++) {
        json_t *object = json_object();
        rtk_buffer text = {0};
        rtk_put_step_sentence(&text, step);
        rtk_json_set(object, "frame", rtk_json_frame(step->frame));
        rtk_json_set(object, "side", rtk_json_text(rtk_chain_side_name(step->side)));
        set_values(object, step->name, step->value);
        rtk_json_set(object, "repeats", rtk_json_count(step->repeats));
        rtk_json_set(object, "text", take_text(&text));
        rtk_json_set(object, "stack", rtk_stack_json(step->stack));
        rtk_json_add(array, object);
    }
    return array;
}

static json_t *root_json(const rtk_root *root)
{
    if (root->kind == RTK_ROOT_NONE) {
        return json_null();
    }
    json_t *object = json_object();
    rtk_buffer text = {0};
    rtk_put_root_sentence(&text, root);
    rtk_json_set(object, "kind", rtk_json_text(rtk_root_kind_name(root->kind)));
    rtk_json_set(object, "sure", json_boolean(root->is_sure));
    rtk_json_set(object, "frame", rtk_json_frame(root->frame));
    rtk_json_set(object, "side", rtk_json_text(rtk_chain_side_name(root->side)));
    set_values(object, root->name, root->value);
    rtk_json_set(object, "call", rtk_json_text(root->call));
    rtk_json_set(object, "argument", rtk_json_text(root->argument));
    rtk_json_set(object, "text", take_text(&text));
    rtk_json_set(object, "stack", rtk_stack_json(root->stack));
    rtk_json_set(object, "source", rtk_source_json(&root->excerpt, root->stack));
    return object;
}

static json_t *spread_json(const rtk_finding *finding)
{
    json_t *array = json_array();
    for (size_t i = 0; i < finding->spread_count; i++) {
        json_t *object = json_object();
        rtk_json_set(object, "frame", rtk_json_frame(finding->spread[i].frame));
        rtk_json_set(object, "cells", rtk_json_count(finding->spread[i].cells));
        rtk_json_set(object, "rows", rtk_json_count(finding->spread[i].rows));
        rtk_json_set(object, "fields", rtk_json_count(finding->spread[i].fields));
        rtk_json_add(array, object);
    }
    return array;
}

static json_t *omissions_json(const rtk_finding *finding)
{
    json_t *array = json_array();
    for (size_t i = 0; i < finding->omission_count; i++) {
        json_t *object = json_object();
        rtk_json_set(object, "table", rtk_json_text(finding->omissions[i].table));
        rtk_json_set(object, "field", rtk_json_text(finding->omissions[i].field));
        rtk_json_set(object, "reason",
                     rtk_json_text(rtk_omission_name(finding->omissions[i].reason)));
        rtk_json_add(array, object);
    }
    return array;
}

static json_t *gaps_json(const rtk_gaps *gaps)
{
    json_t *array = json_array();
    for (size_t i = 0; i < gaps->count; i++) {
        json_t *object = json_object();
        rtk_json_set(object, "kind", rtk_json_text(rtk_gap_name(gaps->items[i].kind)));
        rtk_json_set(object, "what", rtk_json_text(gaps->items[i].what));
        rtk_json_set(object, "remedy", rtk_json_text(gaps->items[i].remedy));
        rtk_json_add(array, object);
    }
    return array;
}

static json_t *side_json(const rtk_side_summary *side)
{
    if (side->name == NULL) {
        return json_null();
    }
    json_t *object = json_object();
    const bool has_level = side->level != RETICK_LEVEL_DEFAULT;
    rtk_json_set(object, "name", rtk_json_text(side->name));
    rtk_json_set(object, "build", rtk_json_text(side->build));
    rtk_json_set(object, "platform", rtk_json_text(side->platform));
    rtk_json_set(object, "level", rtk_json_text(has_level ? rtk_level_name(side->level) : NULL));
    rtk_json_set(object, "first_frame", rtk_json_frame(side->first_frame));
    rtk_json_set(object, "last_frame", rtk_json_frame(side->last_frame));
    return object;
}

json_t *rtk_answer_json(const rtk_finding *answer)
{
    json_t *object = json_object();
    rtk_json_set(object, "frame", rtk_json_frame(answer->question.frame));
    set_values(object, answer->question.cell, answer->question.value);
    rtk_json_set(object, "differs", json_boolean(answer->result == RTK_DIVERGED));
    rtk_json_set(object, "root", root_json(&answer->chain.root));
    rtk_json_set(object, "chain", chain_json(&answer->chain));
    rtk_json_set(object, "no_root_reason", rtk_json_text(answer->chain.no_root_reason));
    return object;
}

json_t *rtk_finding_json(const rtk_finding *finding)
{
    json_t *object = json_object();
    rtk_json_set(object, "result", rtk_json_text(rtk_result_name(finding)));
    rtk_json_set(object, "unit", rtk_json_text(finding->counts_records ? "record" : "frame"));
    rtk_json_set(object, "frames_compared", rtk_json_unsigned(finding->frames_compared));
    rtk_json_set(object, "complete", json_boolean(finding->complete));
    rtk_json_set(object, "first",
                 finding->result == RTK_DIVERGED ? first_json(&finding->first) : json_null());
    rtk_json_set(object, "root", root_json(&finding->chain.root));
    rtk_json_set(object, "chain", chain_json(&finding->chain));
    rtk_json_set(object, "no_root_reason", rtk_json_text(finding->chain.no_root_reason));
    rtk_json_set(object, "symptom", rtk_json_text(rtk_symptom_name(finding->symptom)));
    rtk_json_set(object, "cause", rtk_json_text(rtk_cause_name(finding->cause)));
    rtk_json_set(object, "evidence", rtk_json_text(finding->evidence));
    rtk_json_set(object, "next_step", rtk_json_text(finding->next_step));
    rtk_json_set(object, "narrow_command", rtk_json_text(finding->narrow_command));
    rtk_json_set(object, "spread", spread_json(finding));
    rtk_json_set(object, "healed_frame", rtk_json_frame(finding->healed_frame));
    rtk_json_set(object, "relapsed_frame", rtk_json_frame(finding->relapsed_frame));
    rtk_json_set(object, "frames_unproven", rtk_json_unsigned(finding->frames_unproven));
    rtk_json_set(object, "input_frames", rtk_json_unsigned(finding->input_frames));
    rtk_json_set(object, "first_compared", rtk_json_frame(finding->first_compared));
    rtk_json_set(object, "last_compared", rtk_json_frame(finding->last_compared));
    rtk_json_set(object, "left", side_json(&finding->sides[RTK_LEFT]));
    rtk_json_set(object, "right", side_json(&finding->sides[RTK_RIGHT]));
    rtk_json_set(object, "not_compared", omissions_json(finding));
    rtk_json_set(object, "gaps", gaps_json(&finding->gaps));
    rtk_json_set(object, "notes", rtk_json_sentences(&finding->notes));
    rtk_json_set(object, "warnings", rtk_json_sentences(&finding->warnings));
    return object;
}
