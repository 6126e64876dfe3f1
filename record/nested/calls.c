/* The public calls that open and end a tree, for state, inputs, `save` and `load`. An open tree
 * counts as one public call under way, so a recorder that is closed meanwhile lives until the tree
 * ends. */
#include "record/nested/tree.h"

#include <stdio.h>

bool rtk_tree_fail_with(retick_tree *tree, const rtk_error *error)
{
    return rtk_recorder_fail(tree->recorder, error);
}

bool rtk_tree_fail_memory(retick_tree *tree)
{
    return rtk_recorder_fail_memory(tree->recorder);
}

static bool reserve_indices(retick_tree *tree, rtk_index_list *list, size_t count)
{
    return count <= list->capacity ||
           rtk_reserve(tree->allocator, &list->items, &list->capacity, count,
                       sizeof *list->items) ||
           rtk_tree_fail_memory(tree);
}

bool rtk_index_push(retick_tree *tree, rtk_index_list *list, uint32_t index)
{
    if (!reserve_indices(tree, list, list->count + 1)) {
        return false;
    }
    list->items[list->count++] = index;
    return true;
}

bool rtk_index_clear_slots(retick_tree *tree, rtk_index_list *slots, size_t count)
{
    size_t size = 2;
    while (size < 2 * count) {
        size *= 2;
    }
    if (!reserve_indices(tree, slots, size)) {
        return false;
    }
    slots->count = size;
    memset(slots->items, 0, size * sizeof *slots->items);
    return true;
}

/* The recorder's tree, which it gets on first use. */
static retick_tree *tree_of(retick_recorder *recorder)
{
    if (recorder->tree == NULL) {
        recorder->tree = rtk_allocate(&recorder->allocator, sizeof *recorder->tree);
        if (recorder->tree == NULL) {
            rtk_recorder_fail_memory(recorder);
            return NULL;
        }
        recorder->tree->recorder = recorder;
        recorder->tree->allocator = &recorder->allocator;
        recorder->tree->text.allocator = &recorder->allocator;
        recorder->tree->packed.allocator = &recorder->allocator;
    }
    return recorder->tree;
}

void rtk_tree_free(retick_tree *tree)
{
    if (tree == NULL) {
        return;
    }
    void *const blocks[] = {tree->nodes,
                            tree->objects,
                            tree->object_slots.items,
                            tree->queues[0].items,
                            tree->queues[1].items,
                            tree->queues[2].items,
                            tree->scratch,
                            tree->word_slots.items,
                            tree->packed_ends.items,
                            tree->items};
    for (size_t i = 0; i < RETICK_COUNT(blocks); i++) {
        rtk_release(tree->allocator, blocks[i]);
    }
    rtk_layouts_free(tree);
    rtk_buffer_free(&tree->text);
    rtk_buffer_free(&tree->packed);
    rtk_release(tree->allocator, tree);
}

static void note_language(retick_recorder *recorder, const char *name, const char *table)
{
    char note[2 * RTK_MAX_NAME + 2];
    const int size = snprintf(note, sizeof note, "%.255s%c%s", name, '\0', table);
    rtk_recorder_note(recorder, RTK_NOTE_LANGUAGE, RTK_NO_FRAME,
                      (rtk_span){(const uint8_t *)note, (size_t)size + 1});
}

void retick_language(retick_recorder *recorder, const char *name)
{
    rtk_recorder_enter(recorder);
    if (rtk_recorder_running(recorder) && name != NULL) {
        note_language(recorder, name, "");
    }
    rtk_recorder_exit(recorder);
}

void retick_tree_language(retick_tree *tree, const char *name)
{
    if (!rtk_tree_works(tree) || name == NULL) {
        return;
    }
    tree->first_index = strcmp(name, "Lua") == 0 ? 1 : 0;
    if (tree->job == RTK_TREE_STATE && !tree->has_language[tree->table->index]) {
        tree->has_language[tree->table->index] = true;
        note_language(tree->recorder, name, tree->table->name);
    }
}

void retick_fail(retick_recorder *recorder, const char *message)
{
    rtk_recorder_enter(recorder);
    if (recorder != NULL && rtk_tree_works(recorder->tree)) {
        retick_tree_fail(recorder->tree, message);
    } else {
        rtk_recorder_misuse(recorder, "%s", message != NULL ? message : "");
    }
    rtk_recorder_exit(recorder);
}

void retick_tree_fail(retick_tree *tree, const char *message)
{
    if (rtk_tree_works(tree)) {
        const bool reads = (tree->wants & RETICK_TREE_READS) != 0;
        rtk_tree_fail_at(tree, reads ? tree->last_got : tree->open,
                         reads ? RETICK_ERROR_REPLAY : RETICK_ERROR_MISUSE, "%s",
                         message != NULL ? message : "");
    }
}

uint32_t retick_tree_wants(const retick_tree *tree)
{
    return rtk_tree_works(tree) ? tree->wants : 0;
}

static retick_tree *open_tree(retick_recorder *recorder, rtk_tree_job job, const rtk_table *table,
                              uint32_t wants)
{
    retick_tree *tree = rtk_recorder_running(recorder) ? tree_of(recorder) : NULL;
    if (tree == NULL) {
        return NULL;
    }
    if (tree->job != RTK_TREE_IDLE) {
        rtk_tree_fail_at(tree, 0, RETICK_ERROR_MISUSE, "another value was begun before its end");
        return NULL;
    }
    tree->job = job;
    tree->wants = wants;
    tree->table = table;
    tree->name = table != NULL ? table->name : "snapshot";
    tree->frame_serial = recorder->frame.serial;
    tree->first_index = 0;
    tree->value_count = 0;
    tree->word_count = 0;
    tree->packed.size = 0;
    tree->packed_ends.count = 0;
    rtk_tree_forget_nodes(tree);
    return (wants & RETICK_TREE_READS) == 0 || rtk_unpack_start(tree) ? tree : NULL;
}

static retick_tree *exit_unless_open(retick_recorder *recorder, retick_tree *tree)
{
    if (tree == NULL) {
        rtk_recorder_exit(recorder);
    }
    return tree;
}

/* Defines the table when its name is first used. */
static const rtk_table *nested_table(retick_recorder *recorder, const char *name, uint32_t kind)
{
    static const retick_field packed = {.name = RTK_PACKED_FIELD, .type = RETICK_BLOB, .size = 1};
    const bool is_state = kind == RETICK_STATE;
    const rtk_table *table = name != NULL ? rtk_schema_find(&recorder->schema, name) : NULL;
    if (table == NULL) {
        const retick_table handle =
            retick_define(recorder, name, kind, is_state ? rtk_tree_fields : &packed,
                          is_state ? RTK_TREE_FIELDS : 1);
        return handle != 0 ? recorder->schema.tables[handle - 1] : NULL;
    }
    if (table->flags != kind ||
        !(is_state ? rtk_table_is_tree(table) : rtk_field_is_packed(&table->fields[0]))) {
        rtk_recorder_misuse(recorder, "'%s' is already the name of other state or input", name);
        return NULL;
    }
    return table;
}

/* ---- State ---- */

static retick_tree *begin_state(retick_recorder *recorder, const char *name)
{
    if (!rtk_recorder_running(recorder)) {
        return NULL;
    }
    const bool has_capture = recorder->desc.capture != NULL;
    if (has_capture ? recorder->callback != RTK_IN_CAPTURE
                    : recorder->stage != RTK_STAGE_FRAME || recorder->callback != RTK_IN_GAME) {
        rtk_recorder_misuse(recorder, "state was handed over out of order, outside %s",
                            has_capture ? "the capture callback" : "the begin and end of a frame");
        return NULL;
    }
    const rtk_table *table = nested_table(recorder, name, RETICK_STATE);
    if (table == NULL || !recorder->frame.takes_rows) {
        return NULL;
    }
    const rtk_capture *capture = &recorder->capture;
    retick_tree *tree = open_tree(recorder, RTK_TREE_STATE, table, 0);
    if (tree == NULL) {
        return NULL;
    }
    if (capture->digest.rows[table->index] > 0) {
        rtk_tree_fail_at(tree, 0, RETICK_ERROR_MISUSE, "it was handed over twice in one frame");
        return NULL;
    }
    const bool audited = recorder->probe != NULL && rtk_probe_audits(recorder->probe);
    const bool quick = !capture->keeps && !audited && !tree->never_quick[table->index];
    tree->wants = (quick ? RETICK_TREE_WORDS : 0U) | (capture->keeps ? RETICK_TREE_COSMETIC : 0U) |
                  (audited ? RETICK_TREE_LAYOUT : 0U);
    memcpy(tree->sketch_before, capture->digest.sketch, sizeof tree->sketch_before);
    return tree;
}

retick_tree *retick_state_begin(retick_recorder *recorder, const char *name)
{
    rtk_recorder_enter(recorder);
    return exit_unless_open(recorder, begin_state(recorder, name));
}

static bool end_state(retick_tree *tree)
{
    if (tree->value_count + (tree->word_count > 0) != 1) {
        return rtk_tree_fail_at(tree, 0, RETICK_ERROR_MISUSE, "state must be one value");
    }
    rtk_state_flush_words(tree);
    return true;
}

/* ---- Inputs ---- */

static bool unpack_logged_inputs(retick_tree *tree, uint32_t ordinal)
{
    rtk_playback *playback = &tree->recorder->playback;
    rtk_input_match *match = playback->matches[tree->table->index];
    const rtk_input_call *call = rtk_playback_find_call(playback, match, ordinal);
    if (call == NULL) {
        return true;
    }
    if (match->fields[0] == NULL) {
        return rtk_tree_fail_at(tree, 0, RETICK_ERROR_REPLAY,
                                "the log has this input as a table of rows, not as a nested value");
    }
    const rtk_rows *rows = rtk_tables_get(&playback->inputs.tables, match->logged);
    for (uint32_t i = 0; i < call->row_count; i++) {
        const rtk_span bytes = rtk_rows_text(rows, call->first_row + i, match->fields[0]);
        rtk_put_bytes(&tree->packed, bytes.data, bytes.size);
        if (!rtk_unpack_values(tree, bytes) ||
            !rtk_index_push(tree, &tree->packed_ends, (uint32_t)tree->packed.size)) {
            return false;
        }
    }
    return !tree->packed.failed || rtk_tree_fail_memory(tree);
}

static retick_tree *begin_input(retick_recorder *recorder, const char *name)
{
    if (!rtk_recorder_ready(recorder, "input") ||
        (recorder->stage == RTK_STAGE_SETUP && !rtk_recorder_play_in_child(recorder))) {
        return NULL;
    }
    if (recorder->stage == RTK_STAGE_BETWEEN) {
        rtk_recorder_misuse(recorder, "input was taken out of order, between two frames");
        return NULL;
    }
    const rtk_table *table = nested_table(recorder, name, RETICK_INPUT);
    if (table == NULL || (!recorder->replaying && recorder->worker == NULL)) {
        return NULL;
    }
    retick_tree *tree = open_tree(recorder, RTK_TREE_INPUT, table,
                                  recorder->replaying ? RETICK_TREE_READS : RETICK_TREE_COSMETIC);
    recorder->finality.has_final_inputs = recorder->replaying && recorder->stage == RTK_STAGE_FRAME;
    const uint32_t ordinal = recorder->input_calls[table->index]++;
    return tree != NULL && (!recorder->replaying || unpack_logged_inputs(tree, ordinal)) ? tree
                                                                                         : NULL;
}

retick_tree *retick_input_begin(retick_recorder *recorder, const char *name)
{
    rtk_recorder_enter(recorder);
    return exit_unless_open(recorder, begin_input(recorder, name));
}

/* Each packed value is a row. */
static bool log_packed_inputs(retick_tree *tree)
{
    retick_recorder *recorder = tree->recorder;
    const rtk_index_list *ends = &tree->packed_ends;
    if (recorder->worker == NULL || ends->count == 0) {
        return true;
    }
    rtk_error error;
    rtk_rows *rows =
        rtk_inputs_add(&recorder->inputs, tree->table,
                       recorder->input_calls[tree->table->index] - 1, ends->count, &error);
    bool ok = rows != NULL;
    for (size_t i = 0, start = 0; ok && i < ends->count; start = ends->items[i++]) {
        ok = rtk_rows_set_text(
            rows, (uint32_t)(rows->count - ends->count + i), &tree->table->fields[0],
            (rtk_span){tree->packed.data + start, ends->items[i] - start}, &error);
    }
    return (ok && rtk_recorder_log_last_input(recorder, &error)) ||
           rtk_recorder_lose_log(recorder, &error);
}

/* ---- Snapshots ---- */

retick_tree *retick_save_begin(retick_recorder *recorder)
{
    rtk_recorder_enter(recorder);
    return exit_unless_open(recorder,
                            open_tree(recorder, RTK_TREE_SAVE, NULL, RETICK_TREE_COSMETIC));
}

retick_tree *retick_load_begin(retick_recorder *recorder, const void *bytes, size_t size)
{
    rtk_recorder_enter(recorder);
    retick_tree *tree = open_tree(recorder, RTK_TREE_LOAD, NULL, RETICK_TREE_READS);
    const bool read =
        tree != NULL && rtk_unpack_values(tree, (rtk_span){bytes, bytes != NULL ? size : 0});
    return exit_unless_open(recorder, read ? tree : NULL);
}

/* ---- Ending ---- */

static bool pack_value(retick_tree *tree)
{
    rtk_pack_node(tree, RTK_ROOT_NODE, &tree->packed);
    if (tree->packed.size > RTK_MAX_CHUNK_BYTES) {
        return rtk_tree_fail_at(tree, 0, RETICK_ERROR_LIMIT, "past the limit of %d MiB",
                                RTK_MAX_CHUNK_BYTES >> 20);
    }
    return (!tree->packed.failed || rtk_tree_fail_memory(tree)) &&
           rtk_index_push(tree, &tree->packed_ends, (uint32_t)tree->packed.size);
}

bool rtk_tree_finish_value(retick_tree *tree)
{
    if (tree->node_count == RTK_ROOT_NODE) {
        return true;
    }
    if (tree->open != 0 || tree->object_is_due || tree->objects_handed_back < tree->object_count) {
        return rtk_tree_fail_at(tree, tree->open, RETICK_ERROR_MISUSE,
                                "it was left open, or a linked object was not put");
    }
    const bool finished =
        rtk_arrange_value(tree) &&
        (tree->job == RTK_TREE_STATE ? rtk_state_put_nodes(tree) : pack_value(tree));
    tree->value_count++;
    rtk_tree_forget_nodes(tree);
    return finished;
}

static bool end_job(retick_tree *tree)
{
    const bool reads = (tree->wants & RETICK_TREE_READS) != 0;
    if (!(reads ? rtk_unpack_check_taken(tree) : rtk_tree_finish_value(tree))) {
        return false;
    }
    switch (tree->job) {
    case RTK_TREE_STATE:
        return end_state(tree);
    case RTK_TREE_INPUT:
        return log_packed_inputs(tree);
    case RTK_TREE_SAVE:
        retick_save_bytes(tree->recorder, tree->packed.data, tree->packed.size);
        return rtk_recorder_running(tree->recorder);
    default:
        return true;
    }
}

int retick_tree_end(retick_tree *tree)
{
    if (tree == NULL || tree->job == RTK_TREE_IDLE) {
        return 0;
    }
    if (!rtk_tree_works(tree)) {
        rtk_recorder_misuse(tree->recorder, "%s: it was not ended in its own frame", tree->name);
    }
    const bool ended = rtk_tree_works(tree) && end_job(tree);
    tree->job = RTK_TREE_IDLE;
    return rtk_recorder_leave(tree->recorder, ended);
}
