#include "record/report/personal.h"

#include "record/model/inputs.h"
#include "record/report/redact.h"

/* Every text field of the schema, and whether a value has been seen in each. */
typedef struct text_search {
    rtk_log *log;
    rtk_text_fields *fields;
    bool *is_used;
    bool state_has_text;
    rtk_inputs inputs;
} text_search;

/* Counts the text fields, and lists them once there is room. */
static void list_fields(text_search *search)
{
    const rtk_schema *schema = rtk_log_schema(search->log);
    rtk_text_fields *fields = search->fields;
    fields->count = 0;
    for (uint32_t i = 0; i < schema->table_count; i++) {
        const rtk_table *table = schema->tables[i];
        for (const rtk_field *field = table->fields; field < table->fields + table->field_count;
             field++) {
            if (!rtk_type_is_text(field->type)) {
                continue;
            }
            if (fields->items != NULL) {
                fields->items[fields->count] = (rtk_text_field){table, field, false};
            }
            fields->count++;
            search->state_has_text |= (table->flags & RETICK_INPUT) == 0;
        }
    }
}

static void search_tables(text_search *search, const rtk_tables *tables)
{
    for (size_t i = 0; i < search->fields->count; i++) {
        rtk_text_field *item = &search->fields->items[i];
        const rtk_rows *rows = rtk_tables_get(tables, item->table);
        for (uint32_t row = 0; row < rows->count && !item->holds_path; row++) {
            const rtk_span text = rtk_rows_text(rows, row, item->field);
            search->is_used[i] |= text.size > 0;
            item->holds_path = item->field->type == RETICK_STRING && rtk_holds_path(text);
        }
    }
}

static bool search_inputs(text_search *search, rtk_span encoded, rtk_error *error)
{
    if (!rtk_inputs_decode(&search->inputs, rtk_log_schema(search->log), encoded, error)) {
        return false;
    }
    search_tables(search, &search->inputs.tables);
    return true;
}

static bool search_frames(text_search *search, const rtk_progress *progress, rtk_error *error)
{
    const rtk_log_info *info = rtk_log_describe(search->log);
    rtk_frame frame;
    rtk_found found = RTK_FOUND;
    rtk_log_seek(search->log, RTK_NO_FRAME);
    while ((found = rtk_log_next(search->log, &frame, error)) == RTK_FOUND) {
        const rtk_state *state = NULL;
        const rtk_found dump =
            search->state_has_text ? rtk_log_dump(search->log, &frame, &state, error) : RTK_NONE;
        if (dump == RTK_FOUND) {
            search_tables(search, &state->tables);
        }
        if (dump == RTK_FAILED || !search_inputs(search, frame.inputs, error) ||
            !rtk_progress_step(progress, "looking for text",
                               (uint64_t)(frame.number - info->first_frame),
                               (uint64_t)(info->last_frame - info->first_frame), error)) {
            return false;
        }
    }
    return found == RTK_NONE;
}

static bool search_phases(text_search *search, rtk_error *error)
{
    rtk_state state = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && search->state_has_text && i < rtk_log_note_count(search->log); i++) {
        rtk_note note;
        const char *phase = NULL;
        ok = rtk_log_note(search->log, i, &note, error);
        if (ok && strcmp(note.kind, RTK_NOTE_PHASE) == 0) {
            ok = rtk_log_phase_state(search->log, &note, &phase, &state, error);
            search_tables(search, &state.tables);
        }
    }
    rtk_state_free(&state);
    return ok;
}

bool rtk_text_fields_find(rtk_text_fields *fields, rtk_log *log, const rtk_progress *progress,
                          rtk_error *error)
{
    *fields = (rtk_text_fields){0};
    text_search search = {.log = log, .fields = fields};
    list_fields(&search);
    const size_t count = fields->count;
    if (count == 0) {
        return true;
    }
    fields->items = rtk_allocate(NULL, count * sizeof *fields->items);
    search.is_used = rtk_allocate(NULL, count * sizeof *search.is_used);
    if (fields->items == NULL || search.is_used == NULL) {
        rtk_release(NULL, search.is_used);
        return RTK_FAIL_MEMORY(error);
    }
    list_fields(&search);
    const bool ok = search_inputs(&search, rtk_log_setup(log), error) &&
                    search_frames(&search, progress, error) && search_phases(&search, error);
    /* What lies past damage was not seen, so then any of the fields may hold text. */
    const bool is_damaged = !ok && error->code == RETICK_ERROR_DAMAGED;
    fields->count = 0;
    for (size_t i = 0; (ok || is_damaged) && i < count; i++) {
        if (search.is_used[i] || is_damaged) {
            fields->items[fields->count++] = fields->items[i];
        }
    }
    rtk_release(NULL, search.is_used);
    rtk_inputs_free(&search.inputs);
    return ok || is_damaged;
}

void rtk_text_fields_free(rtk_text_fields *fields)
{
    rtk_release(NULL, fields->items);
    *fields = (rtk_text_fields){0};
}
