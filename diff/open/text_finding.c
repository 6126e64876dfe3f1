/* What only text dumps add to a comparison and to its finding. Where in the text a difference lies
 * is read back from the cosmetic fields that the import gave each row. */
#include "diff/open/text_source.h"

#include "diff/log/value.h"
#include "diff/text/infer/catalog.h"
#include "record/model/inputs.h"
#include "support/text/utf8.h"

#include <inttypes.h>
#include <math.h>

enum { LONGEST_ROW = 400 };

static const rtk_text_reading *reading_of(const rtk_opened_log logs[RTK_SIDES])
{
    return &logs[logs[RTK_LEFT].text.frame_column != NULL ? RTK_LEFT : RTK_RIGHT].text;
}

bool rtk_text_adjust(rtk_opened_log logs[RTK_SIDES], rtk_compare_options *options, rtk_error *error)
{
    const rtk_text_reading *reading = reading_of(logs);
    const size_t given = options->ignore_count;
    const char **ignore = rtk_finding_allocate(
        &logs[RTK_LEFT].remarks, given + (RTK_MAX_TABLES + 1) * RTK_SIDES, sizeof *ignore);
    if (ignore == NULL) {
        return RTK_FAIL_MEMORY(error);
    }
    options->ignore_count = 0;
    for (size_t i = 0; i < given; i++) {
        if (strcmp(options->ignore[i], RTK_IGNORE_COMMENTS) != 0 ||
            rtk_schema_find(rtk_log_schema(logs[RTK_LEFT].log), RTK_IGNORE_COMMENTS) != NULL) {
            ignore[options->ignore_count++] = options->ignore[i];
        }
    }
    for (size_t side = 0; side < RTK_SIDES; side++) {
        const rtk_schema *other = rtk_log_schema(logs[1 - side].log);
        for (uint32_t i = 0; logs[side].lacks_inputs && i < other->table_count; i++) {
            const rtk_table *table = other->tables[i];
            /* A name with a wildcard in it would hide other tables too. */
            if ((table->flags & RETICK_INPUT) != 0 && strpbrk(table->name, "*?") == NULL &&
                rtk_schema_find(rtk_log_schema(logs[side].log), table->name) == NULL) {
                ignore[options->ignore_count++] = table->name;
            }
        }
        if (logs[side].lacks_inputs && logs[side].lacks_traces &&
            rtk_schema_find(other, "traces") == NULL) {
            ignore[options->ignore_count++] = "traces";
        }
    }
    options->ignore = ignore;
    if (reading->suggested_precision == NULL) {
        options->precisions = reading->precisions;
        options->precision_count = reading->precision_count;
    }
    return true;
}

/* If the first difference is only that one dump prints fewer digits, looks past it. */
static bool compare_rounded(rtk_opened_log logs[RTK_SIDES], rtk_compare_options options,
                            rtk_finding *finding, rtk_error *error)
{
    const rtk_text_reading *reading = reading_of(logs);
    const int64_t frame = finding->first.frame;
    rtk_finding rounded;
    options.precisions = reading->precisions;
    options.precision_count = reading->precision_count;
    const bool ok = rtk_compare(logs[RTK_LEFT].log, logs[RTK_RIGHT].log, &options, &rounded, error);
    if (ok && (rounded.result != RTK_DIVERGED || rounded.first.frame > frame)) {
        rtk_finding_free(finding);
        *finding = rounded;
        rtk_finding_add_gap(
            finding, RTK_GAP_ROUNDING,
            rtk_finding_format(
                finding, "add --precision %s to allow that, or --precision exact to see where",
                reading->suggested_precision),
            "from %s %" PRId64
            " on, some numbers agree only when rounded, as if one dump printed fewer digits",
            reading->counts_records ? "record" : "frame", frame);
    } else {
        rtk_finding_free(&rounded);
    }
    return ok;
}

static const char *keep_cell(rtk_finding *finding, const rtk_rows *rows, uint32_t row,
                             const rtk_field *field)
{
    rtk_buffer text = {0};
    rtk_put_cell(&text, rows, row, field, RTK_DECIMAL);
    const char *kept = rtk_finding_copy(finding, rtk_buffer_string(&text));
    rtk_buffer_free(&text);
    return kept;
}

static const rtk_rows *rows_named(const rtk_schema *schema, const rtk_tables *tables,
                                  const char *name, uint32_t row)
{
    const rtk_table *table = rtk_schema_find(schema, name);
    return table != NULL && row < rtk_tables_get(tables, table)->count
               ? rtk_tables_get(tables, table)
               : NULL;
}

static void check_encoding(rtk_span text, rtk_finding *finding)
{
    if (!rtk_utf8_is_valid(text)) {
        rtk_finding_warn(finding, "what differs has bytes that are not UTF-8; if the files have "
                                  "two encodings, name them, "
                                  "as in --encoding UTF-8,CP1252");
    }
}

/* `name` is the field that differs, or null for a whole row. */
static void check_row_encoding(const rtk_rows *rows, uint32_t row, const char *name,
                               rtk_finding *finding)
{
    for (uint32_t i = 0; i < rows->table->field_count; i++) {
        const rtk_field *field = &rows->table->fields[i];
        if (field->type == RETICK_STRING && (name == NULL || strcmp(field->name, name) == 0)) {
            check_encoding(rtk_span_of(field->name), finding);
            check_encoding(rtk_rows_text(rows, row, field), finding);
        }
    }
}

/* Moves a change's line from its row's first to its value's own. */
static void refine_line(const rtk_rows *rows, size_t side, rtk_change *change)
{
    const rtk_field *lines = rtk_table_find(rows->table, RTK_TEXT_VALUE_LINES);
    if (lines == NULL || lines->type != RETICK_BLOB || change->line[side] == 0) {
        return;
    }
    rtk_cursor cursor = rtk_cursor_over(rtk_rows_text(rows, change->row[side], lines));
    while (cursor.left > 0 && !cursor.failed) {
        const uint32_t field = rtk_get_count(&cursor, rows->table->field_count - 1);
        const uint32_t later = rtk_get_count(&cursor, UINT32_MAX);
        if (strcmp(rows->table->fields[field].name, change->field) == 0) {
            change->line[side] = (int64_t)((uint64_t)change->line[side] + later);
            break;
        }
    }
}

/* Gives a change of a sparse value the table, row and name that it has in the text. */
static void rename_sparse(const rtk_rows *rows, size_t side, rtk_change *change,
                          rtk_finding *finding)
{
    const size_t size = strlen(change->table);
    const size_t suffix = strlen(RTK_TEXT_SPARSE);
    if (size > suffix && strcmp(change->table + size - suffix, RTK_TEXT_SPARSE) == 0 &&
        rows->table->field_count > RTK_SPARSE_LINE) {
        change->table = rtk_finding_format(finding, "%.*s", (int)(size - suffix), change->table);
        change->key =
            keep_cell(finding, rows, change->row[side], &rows->table->fields[RTK_SPARSE_ROW]);
        change->field =
            keep_cell(finding, rows, change->row[side], &rows->table->fields[RTK_SPARSE_NAME]);
    }
}

/* Lines of many shapes share a table, so a row is shown with only the values that it has. */
static void list_values(const rtk_rows *rows, rtk_lone_row *row, rtk_finding *finding)
{
    rtk_buffer text = {0};
    for (uint32_t i = 0; i < rows->table->field_count && text.size < LONGEST_ROW; i++) {
        const rtk_field *field = &rows->table->fields[i];
        const bool is_absent =
            rtk_type_is_text(field->type)
                ? rtk_rows_text(rows, row->row, field).size == 0
                : isnan(rtk_number_value(field, rtk_rows_bits(rows, row->row, field)));
        if (!is_absent && (field->flags & (RETICK_KEY | RETICK_COSMETIC)) == 0) {
            rtk_put_format(&text, "%s%s=", text.size > 0 ? " " : "", field->name);
            rtk_put_cell(&text, rows, row->row, field, RTK_DECIMAL);
        }
    }
    finding->out_of_memory |= text.failed;
    row->values =
        text.size < LONGEST_ROW ? rtk_finding_copy(finding, rtk_buffer_string(&text)) : row->values;
    rtk_buffer_free(&text);
}

static void refine(const rtk_schema *schema, const rtk_tables *tables, size_t side,
                   rtk_differences *differences, rtk_finding *finding)
{
    for (size_t i = 0; i < differences->change_count; i++) {
        rtk_change *change = &differences->changes[i];
        const rtk_rows *rows = rows_named(schema, tables, change->table, change->row[side]);
        if (rows != NULL && change->field != NULL) {
            check_row_encoding(rows, change->row[side], change->field, finding);
            refine_line(rows, side, change);
            rename_sparse(rows, side, change, finding);
        }
    }
    for (size_t i = 0; i < differences->lone_row_count; i++) {
        rtk_lone_row *row = &differences->lone_rows[i];
        const rtk_rows *rows = rows_named(schema, tables, row->table, row->row);
        if (rows != NULL && (size_t)row->side == side && row->key != NULL) {
            check_row_encoding(rows, row->row, NULL, finding);
            list_values(rows, row, finding);
        }
    }
}

/* From any of the frame's rows: its time, or its file. */
static void note_position(const rtk_opened_log *opened, const char *frame_column,
                          const rtk_rows *rows, rtk_finding *finding)
{
    const rtk_field *time = rtk_table_find(rows->table, RTK_TEXT_TIME);
    const rtk_field *file = rtk_table_find(rows->table, RTK_TEXT_FILE);
    if (time != NULL && frame_column != NULL && finding->first.position == NULL) {
        finding->first.position =
            rtk_finding_format(finding, "%s %s", frame_column, keep_cell(finding, rows, 0, time));
    }
    if (file != NULL) {
        rtk_finding_note(finding, "in %s, frame %" PRId64 " is the file %s", opened->name,
                         finding->first.frame, keep_cell(finding, rows, 0, file));
    }
}

static bool annotate_side(const rtk_opened_log logs[RTK_SIDES], size_t side, rtk_finding *finding,
                          rtk_error *error)
{
    rtk_log *log = logs[side].log;
    const rtk_schema *schema = rtk_log_schema(log);
    const rtk_state *state = NULL;
    rtk_inputs setup = {0};
    rtk_frame frame;
    rtk_found found =
        rtk_inputs_decode(&setup, schema, rtk_log_setup(log), error) ? RTK_FOUND : RTK_FAILED;
    if (found == RTK_FOUND) {
        refine(schema, &setup.tables, side, &finding->first.setup, finding);
        rtk_log_seek(log, finding->first.frame);
        found = rtk_log_next(log, &frame, error);
    }
    rtk_inputs_free(&setup);
    if (found == RTK_FOUND) {
        found = frame.number == finding->first.frame ? rtk_log_dump(log, &frame, &state, error)
                                                     : RTK_NONE;
    }
    if (found != RTK_FOUND) {
        return found == RTK_NONE;
    }
    refine(schema, &state->tables, side, &finding->first.state, finding);
    for (uint32_t i = 0; i < state->tables.count; i++) {
        if (state->tables.rows[i].count > 0) {
            note_position(&logs[side], reading_of(logs)->frame_column, &state->tables.rows[i],
                          finding);
        }
    }
    return true;
}

/* The first line that differs; zero if none is known. */
static int64_t first_line(const rtk_differences *differences)
{
    int64_t line = INT64_MAX;
    for (size_t i = 0; i < differences->change_count; i++) {
        line = differences->changes[i].line[0] < line ? differences->changes[i].line[0] : line;
    }
    for (size_t i = 0; i < differences->lone_row_count; i++) {
        line = differences->lone_rows[i].line < line ? differences->lone_rows[i].line : line;
    }
    return line < INT64_MAX ? line : 0;
}

bool rtk_text_complete(rtk_opened_log logs[RTK_SIDES], const rtk_compare_options *options,
                       rtk_finding *finding, rtk_error *error)
{
    const rtk_text_reading *reading = reading_of(logs);
    rtk_divergence *first = &finding->first;
    if (finding->result == RTK_DIVERGED && reading->suggested_precision != NULL &&
        !compare_rounded(logs, *options, finding, error)) {
        return false;
    }
    finding->frames_compared += reading->frames_skipped;
    finding->input_frames += reading->frames_skipped;
    finding->counts_records = reading->counts_records;
    for (size_t side = 0; side < RTK_SIDES; side++) {
        rtk_finding_add_remarks(finding, &logs[side].remarks);
        /* An export of a recording keeps its platform, and has a game's own cosmetic fields. */
        if (finding->result == RTK_DIVERGED && logs[side].is_text &&
            rtk_log_describe(logs[side].log)->header.platform[0] == 0 &&
            !annotate_side(logs, side, finding, error)) {
            return false;
        }
    }
    if (finding->result == RTK_DIVERGED && first->position == NULL && reading->has_hex_frames) {
        first->position = rtk_finding_format(finding, "0x%08" PRIx64, (uint64_t)first->frame);
    } else if (finding->result == RTK_DIVERGED && first->position == NULL &&
               reading->counts_records && first_line(&first->state) > 0) {
        first->position = rtk_finding_format(finding, "line %" PRId64, first_line(&first->state));
    }
    for (size_t i = 0; i < finding->omission_count; i++) {
        check_encoding(
            rtk_span_of(finding->omissions[i].field != NULL ? finding->omissions[i].field : ""),
            finding);
    }
    return rtk_finding_check(finding, error);
}
