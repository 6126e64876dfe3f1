/* Reads the cosmetic fields that an import adds, to say where in the text a finding lies. */
#include "diff/open/text_source.h"

#include "diff/log/value.h"
#include "diff/text/forms/batch.h"
#include "record/model/inputs.h"

#include <inttypes.h>

/* The time and the file stand just before the line, which is last. */
enum { WHEREABOUTS_FIELDS = 3 };

static void note_whereabouts(const rtk_opened_log *operand, const rtk_rows *rows,
                             rtk_finding *finding)
{
    const rtk_table *table = rows->table;
    for (uint32_t i = 0; i < table->field_count; i++) {
        const rtk_field *field = &table->fields[i];
        const bool is_file = strcmp(field->name, RTK_TEXT_FILE) == 0;
        if ((field->flags & RETICK_COSMETIC) != 0 && table->field_count - i <= WHEREABOUTS_FIELDS &&
            (is_file || field->type == RETICK_F64)) {
            rtk_buffer value = {0};
            rtk_put_cell(&value, rows, 0, field, RTK_DECIMAL);
            rtk_finding_note(finding, "in %s, frame %" PRId64 " is %s %s", operand->name,
                             finding->first.frame, is_file ? "the file" : field->name,
                             rtk_buffer_string(&value));
            rtk_buffer_free(&value);
        }
    }
}

/* Moves each change's line from its row's first to its value's own. */
static void refine_lines(const rtk_schema *schema, const rtk_tables *tables, size_t side,
                         rtk_differences *differences)
{
    for (size_t i = 0; i < differences->change_count; i++) {
        rtk_change *change = &differences->changes[i];
        const rtk_table *table = rtk_schema_find(schema, change->table);
        const rtk_field *lines = table != NULL ? rtk_table_find(table, RTK_TEXT_VALUE_LINES) : NULL;
        if (lines == NULL || lines->type != RETICK_BLOB || change->line[side] == 0 ||
            change->field == NULL || change->row[side] >= rtk_tables_get(tables, table)->count) {
            continue;
        }
        rtk_cursor cursor =
            rtk_cursor_over(rtk_rows_text(rtk_tables_get(tables, table), change->row[side], lines));
        while (cursor.left > 0 && !cursor.failed) {
            const uint32_t field = rtk_get_count(&cursor, table->field_count - 1);
            const uint32_t later = rtk_get_count(&cursor, UINT32_MAX);
            if (strcmp(table->fields[field].name, change->field) == 0) {
                change->line[side] = (int64_t)((uint64_t)change->line[side] + later);
                break;
            }
        }
    }
}

static bool annotate_side(const rtk_opened_log *operand, size_t side, rtk_finding *finding,
                          rtk_error *error)
{
    const rtk_schema *schema = rtk_log_schema(operand->log);
    const rtk_state *state = NULL;
    rtk_inputs setup = {0};
    rtk_frame frame;
    rtk_found found = rtk_inputs_decode(&setup, schema, rtk_log_setup(operand->log), error)
                          ? RTK_FOUND
                          : RTK_FAILED;
    if (found == RTK_FOUND) {
        refine_lines(schema, &setup.tables, side, &finding->first.setup);
        rtk_log_seek(operand->log, finding->first.frame);
        found = rtk_log_next(operand->log, &frame, error);
    }
    rtk_inputs_free(&setup);
    if (found == RTK_FOUND) {
        found = frame.number == finding->first.frame
                    ? rtk_log_dump(operand->log, &frame, &state, error)
                    : RTK_NONE;
    }
    if (found != RTK_FOUND) {
        return found == RTK_NONE;
    }
    refine_lines(schema, &state->tables, side, &finding->first.state);
    for (uint32_t i = 0; i < state->tables.count; i++) {
        if (state->tables.rows[i].count > 0) {
            note_whereabouts(operand, &state->tables.rows[i], finding);
            break;
        }
    }
    return true;
}

bool rtk_text_annotate(rtk_opened_log operands[RTK_SIDES], rtk_finding *finding, rtk_error *error)
{
    for (size_t side = 0; finding->result == RTK_DIVERGED && side < RTK_SIDES; side++) {
        /* An export of a recording keeps its platform, and has a game's own cosmetic fields. */
        if (operands[side].is_text &&
            rtk_log_describe(operands[side].log)->header.platform[0] == 0 &&
            !annotate_side(&operands[side], side, finding, error)) {
            return false;
        }
    }
    return rtk_finding_check(finding, error);
}
