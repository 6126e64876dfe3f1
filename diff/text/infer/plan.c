/* Turns the catalog into a schema for each dump. */
#include "diff/text/infer/import_job.h"

#include <inttypes.h>
#include <stdlib.h>

enum { EXTRA_FIELDS = 5 };

/* The log's table with this name; for an unnamed table, the one with most of its columns. */
static const rtk_table *table_like(const rtk_study *study, const rtk_sheet *sheet)
{
    const rtk_table *best = NULL;
    size_t most = 0;
    for (uint32_t i = 0; study->like != NULL && !sheet->is_setup && i < study->like->table_count;
         i++) {
        const rtk_table *table = study->like->tables[i];
        size_t shared = 0;
        if ((table->flags & RETICK_STATE) == 0) {
            continue;
        }
        if (rtk_span_alike(sheet->name, rtk_span_of(table->name))) {
            return table;
        }
        for (uint32_t j = 0; j < table->field_count && rtk_span_is(sheet->name, RTK_TEXT_ROWS);
             j++) {
            shared += rtk_sheet_find(sheet, rtk_span_of(table->fields[j].name)) != NULL;
        }
        best = shared > most ? table : best;
        most = shared > most ? shared : most;
    }
    return best;
}

static bool is_taken(const rtk_field *fields, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++) {
        if (strcmp(fields[i].name, name) == 0) {
            return true;
        }
    }
    return false;
}

static void plan_column(rtk_study *study, const rtk_sheet *sheet, rtk_column *column,
                        const rtk_field *like)
{
    rtk_field *planned = &column->planned;
    planned->name = like != NULL ? like->name : (const char *)column->name.data;
    /* An export of an imported dump holds these; they are replaced by this dump's own. */
    if (rtk_span_is(column->name, RTK_LINE_FIELD) || rtk_span_is(column->name, RTK_TEXT_FILE)) {
        rtk_finding_note(study->remarks,
                         "%s.%s is retick's own name for a row's place, and is not compared",
                         (const char *)sheet->name.data, planned->name);
        planned->name = rtk_finding_format(study->remarks, "%s_before", planned->name);
        planned->flags = RETICK_COSMETIC;
    } else if (sheet->is_setup && rtk_name_is_provenance(column->name)) {
        planned->flags = RETICK_COSMETIC;
        rtk_finding_note(study->remarks,
                         "%s.%s says who wrote the file or when, and is not compared",
                         (const char *)sheet->name.data, planned->name);
    } else if (!sheet->is_setup && planned->flags == 0 && rtk_name_is_random(column->name)) {
        planned->flags = RETICK_RNG;
    }
    rtk_study_choose_type(study, sheet, column, like);
}

static bool plan_columns(rtk_study *study, rtk_sheet *sheet, const rtk_table *like,
                         rtk_error *error)
{
    if (!rtk_study_choose_key(study, sheet, like, error)) {
        return false;
    }
    for (uint32_t i = 0; like != NULL && i < like->field_count; i++) {
        rtk_column *column = rtk_sheet_find(sheet, rtk_span_of(like->fields[i].name));
        if (column != NULL && column->planned.name == NULL) {
            plan_column(study, sheet, column, &like->fields[i]);
        }
    }
    for (size_t i = 0; i < sheet->columns.count; i++) {
        rtk_column *column = rtk_sheet_column(sheet, i);
        if (!rtk_study_check_formats(study, sheet, column, error)) {
            return false;
        }
        if (column->planned.name == NULL) {
            plan_column(study, sheet, column, NULL);
        }
    }
    return true;
}

/* Adds a field of retick's own, and gives its index. */
static size_t add_extra(rtk_study *study, rtk_field *fields, size_t *count, const char *name,
                        retick_type type, uint32_t flags)
{
    while (is_taken(fields, *count, name) && !study->remarks->out_of_memory) {
        name = rtk_finding_format(study->remarks, "%s_", name);
    }
    fields[*count] = (rtk_field){.name = name, .type = type, .flags = flags};
    return (*count)++;
}

static const rtk_field *field_at(const rtk_table *table, size_t index)
{
    return index < table->field_count ? &table->fields[index] : NULL;
}

static bool define_table(rtk_study *study, rtk_sheet *sheet, size_t side, const char *name,
                         rtk_field *fields, rtk_error *error)
{
    const rtk_dump *dump = study->dumps[side];
    size_t count = 0;
    uint32_t flags = sheet->is_setup ? RETICK_INPUT : RETICK_STATE;
    for (size_t i = 0; i < sheet->columns.count; i++) {
        if (!rtk_study_omits(study, sheet, rtk_sheet_column(sheet, i), side)) {
            fields[count] = rtk_sheet_column(sheet, i)->planned;
            flags |= (fields[count++].flags & RETICK_KEY) != 0 ? RETICK_UNORDERED : 0;
        }
    }
    const bool has_time =
        study->fractional && !sheet->is_setup && dump->framing == RTK_FRAMED_BY_COLUMN;
    const size_t repeat = sheet->counts_repeats ? add_extra(study, fields, &count, RTK_TEXT_REPEAT,
                                                            RETICK_U32, RETICK_KEY)
                                                : SIZE_MAX;
    const size_t value_lines =
        sheet->spans_lines && study->wants_value_lines
            ? add_extra(study, fields, &count, RTK_TEXT_VALUE_LINES, RETICK_BLOB, RETICK_COSMETIC)
            : SIZE_MAX;
    /* Times that were matched may differ in their last digits. */
    const size_t time = has_time ? add_extra(study, fields, &count, dump->frame_column, RETICK_F64,
                                             study->for_comparing ? RETICK_COSMETIC : 0)
                                 : SIZE_MAX;
    const size_t file = dump->is_folder ? add_extra(study, fields, &count, RTK_TEXT_FILE,
                                                    RETICK_STRING, RETICK_COSMETIC)
                                        : SIZE_MAX;
    const size_t line =
        add_extra(study, fields, &count, RTK_LINE_FIELD, RETICK_I64, RETICK_COSMETIC);
    const rtk_table *table =
        rtk_schema_add(study->schemas[side], name, flags, fields, count, error);
    if (table == NULL) {
        rtk_error_prefix(error, "%s", dump->name);
        return false;
    }
    for (size_t i = 0, at = 0; i < sheet->columns.count; i++) {
        rtk_column *column = rtk_sheet_column(sheet, i);
        column->field[side] =
            rtk_study_omits(study, sheet, column, side) ? NULL : &table->fields[at++];
    }
    sheet->table[side] = table;
    sheet->repeat[side] = field_at(table, repeat);
    sheet->value_lines[side] = field_at(table, value_lines);
    sheet->time[side] = field_at(table, time);
    sheet->file[side] = field_at(table, file);
    sheet->line[side] = field_at(table, line);
    return true;
}

static bool plan_sheet(rtk_study *study, rtk_sheet *sheet, rtk_error *error)
{
    const rtk_table *like = table_like(study, sheet);
    const char *name = like != NULL ? like->name : (const char *)sheet->name.data;
    while (rtk_schema_find(study->schemas[0], name) != NULL && !study->remarks->out_of_memory) {
        name = rtk_finding_format(study->remarks, "%s_", name);
    }
    sheet->name = rtk_span_of(name);
    rtk_field *fields = calloc(sheet->columns.count + EXTRA_FIELDS, sizeof *fields);
    bool ok = (fields != NULL || RTK_FAIL_MEMORY(error)) && plan_columns(study, sheet, like, error);
    for (size_t side = 0; ok && side < study->count; side++) {
        ok = define_table(study, sheet, side, name, fields, error);
    }
    free(fields);
    return ok;
}

static void list_precisions(rtk_study *study)
{
    const rtk_schema *schema = study->schemas[0];
    study->precisions =
        rtk_finding_allocate(study->remarks, schema->field_count, sizeof *study->precisions);
    for (uint32_t i = 0; study->precisions != NULL && i < schema->table_count; i++) {
        const rtk_table *table = schema->tables[i];
        const char *name = rtk_finding_copy(study->remarks, table->name);
        for (uint32_t j = 0; j < table->field_count; j++) {
            if (rtk_type_is_float(table->fields[j].type) &&
                (table->fields[j].flags & (RETICK_COSMETIC | RETICK_KEY)) == 0) {
                rtk_precision *precision = &study->precisions[study->precision_count++];
                *precision = study->precision;
                precision->table = name;
                precision->field = rtk_finding_copy(study->remarks, table->fields[j].name);
            }
        }
    }
}

static bool check_contents(const rtk_study *study, size_t side, rtk_error *error)
{
    const rtk_dump *dump = study->dumps[side];
    const rtk_survey *survey = &study->surveys[side];
    uint64_t rows = survey->events;
    for (size_t i = 0; i < study->catalog.sheets.count; i++) {
        const rtk_sheet *sheet = rtk_catalog_sheet(&study->catalog, i);
        rows += sheet->is_setup ? 0 : sheet->rows[side];
    }
    if (survey->frames > 0 && rows > survey->unread.count) {
        return true;
    }
    if (survey->unread.count > 0) {
        return RTK_FAIL(error, RETICK_ERROR_FOREIGN,
                        "%s: none of it was understood as %s; line %" PRIu64 " is: %s", dump->name,
                        rtk_layout_describe(&dump->layout), survey->unread.first_line,
                        survey->unread.first_text);
    }
    return RTK_FAIL(error, RETICK_ERROR_FOREIGN, "%s: it holds no rows with values (read as %s)",
                    dump->name, rtk_layout_describe(&dump->layout));
}

/* Keys alone would make any two runs of one length identical. */
static bool check_common(const rtk_study *study, rtk_error *error)
{
    const rtk_column *lone = NULL;
    for (size_t i = 0; study->count == RTK_SIDES && i < study->catalog.sheets.count; i++) {
        const rtk_sheet *sheet = rtk_catalog_sheet(&study->catalog, i);
        for (size_t j = 0; j < sheet->columns.count && !sheet->is_setup &&
                           !rtk_span_is(sheet->name, RTK_TEXT_UNREAD);
             j++) {
            const rtk_column *column = rtk_sheet_column(sheet, j);
            if (column->field[0] == NULL || column->field[1] == NULL) {
                lone = column;
            } else if ((column->planned.flags & (RETICK_KEY | RETICK_COSMETIC)) == 0) {
                return true;
            }
        }
    }
    return lone == NULL ||
           RTK_FAIL(
               error, RETICK_ERROR_MISUSE,
               "nothing to compare: %s and %s have no column of values in common; only %s has %s",
               study->dumps[0]->name, study->dumps[1]->name,
               study->dumps[lone->field[0] == NULL]->name, (const char *)lone->name.data);
}

bool rtk_study_plan(rtk_study *study, rtk_error *error)
{
    for (size_t side = 0; side < study->count; side++) {
        study->schemas[side] = calloc(1, sizeof *study->schemas[side]);
        if (study->schemas[side] == NULL) {
            return RTK_FAIL_MEMORY(error);
        }
        if (!check_contents(study, side, error)) {
            return false;
        }
    }
    if (!rtk_study_check_key_column(study, error) || !rtk_study_choose_precision(study, error)) {
        return false;
    }
    for (size_t i = 0; i < study->catalog.sheets.count; i++) {
        if (!plan_sheet(study, rtk_catalog_sheet(&study->catalog, i), error)) {
            return false;
        }
    }

    if (study->has_precision) {
        list_precisions(study);
    }
    rtk_study_describe(study);
    return check_common(study, error) && rtk_finding_check(study->remarks, error);
}
