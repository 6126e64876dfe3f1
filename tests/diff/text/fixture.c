#include "tests/diff/text/fixture.h"

#include "diff/compare/verdict.h"
#include "diff/log/value.h"
#include "diff/text/import.h"
#include "record/model/inputs.h"
#include "support/os/output.h"
#include "support/os/temporary.h"

#include <inttypes.h>

static rtk_buffer result;
static rtk_buffer said;

void expect_text(const char *actual, const char *expected)
{
    cr_expect(strcmp(actual, expected) == 0, "got:\n%s\nnot:\n%s", actual, expected);
}

void expect_part(const char *actual, const char *part)
{
    cr_expect(strstr(actual, part) != NULL, "got:\n%s\nwhich lacks:\n%s", actual, part);
}

const char *remarks(void)
{
    return rtk_buffer_string(&said);
}

static void keep_remarks(const rtk_finding *finding)
{
    said.size = 0;
    for (size_t i = 0; i < finding->gaps.count; i++) {
        rtk_put_format(&said, "%s; %s\n", finding->gaps.items[i].what,
                       finding->gaps.items[i].remedy);
    }
    for (size_t i = 0; i < finding->notes.count; i++) {
        rtk_put_format(&said, "%s\n", finding->notes.items[i]);
    }
    for (size_t i = 0; i < finding->warnings.count; i++) {
        rtk_put_format(&said, "%s\n", finding->warnings.items[i]);
    }
}

static const char *failure(const rtk_error *error)
{
    result.size = 0;
    rtk_put_format(&result, "error: %s", error->message);
    return rtk_buffer_string(&result);
}

rtk_buffer log_of(rtk_span bytes, const rtk_text_options *options, rtk_error *error)
{
    static const rtk_text_options defaults = {0};
    rtk_buffer log = {0};
    rtk_dump dump;
    rtk_finding finding;
    rtk_finding_init(&finding);
    if (!rtk_dump_open_memory(&dump, "dump", bytes, options != NULL ? options : &defaults, error) ||
        !rtk_import(&dump, rtk_sink_to_buffer(&log), &finding, error)) {
        rtk_buffer_free(&log);
    }
    keep_remarks(&finding);
    rtk_finding_free(&finding);
    rtk_dump_close(&dump);
    return log;
}

static void put_tables(const rtk_schema *schema, const rtk_tables *tables, const char *frame)
{
    for (uint32_t i = 0; i < schema->table_count; i++) {
        const rtk_table *table = schema->tables[i];
        const rtk_rows *rows = rtk_tables_get(tables, table);
        const rtk_field *line = rtk_table_find(table, RTK_LINE_FIELD);
        for (uint32_t row = 0; row < rows->count; row++) {
            rtk_put_format(&result, "%s %s %" PRIu64 ":", frame, table->name,
                           line != NULL ? rtk_rows_bits(rows, row, line) : 0);
            for (uint32_t j = 0; j < table->field_count; j++) {
                const rtk_field *field = &table->fields[j];
                if (field != line) {
                    rtk_put_format(&result, " %s%s=", (field->flags & RETICK_KEY) != 0 ? "*" : "",
                                   field->name);
                    rtk_put_cell(&result, rows, row, field, RTK_DECIMAL);
                }
            }
            rtk_put_string(&result, "\n");
        }
    }
}

static void put_log(rtk_log *log)
{
    const rtk_schema *schema = rtk_log_schema(log);
    rtk_inputs inputs = {0};
    rtk_error error;
    rtk_frame frame;
    cr_assert(rtk_inputs_decode(&inputs, schema, rtk_log_setup(log), &error));
    put_tables(schema, &inputs.tables, "-");
    while (rtk_log_next(log, &frame, &error) == RTK_FOUND) {
        const rtk_state *state = NULL;
        char number[32];
        snprintf(number, sizeof number, "%" PRId64, frame.number);
        cr_assert(rtk_inputs_decode(&inputs, schema, frame.inputs, &error));
        put_tables(schema, &inputs.tables, number);
        if (rtk_log_dump(log, &frame, &state, &error) != RTK_FOUND) {
            continue;
        }
        put_tables(schema, &state->tables, number);
        rtk_cursor traces = rtk_cursor_over(rtk_buffer_span(&state->traces));
        for (rtk_trace trace; rtk_trace_next(&traces, &trace);) {
            rtk_put_format(&result, "%s @%" PRId32 " %s %" PRId64 "\n", number, trace.line,
                           trace.label, trace.value);
        }
    }
    rtk_inputs_free(&inputs);
}

const char *imported_bytes(rtk_span bytes, const rtk_text_options *options)
{
    rtk_error error;
    rtk_buffer stored = log_of(bytes, options, &error);
    if (stored.size == 0) {
        return failure(&error);
    }
    rtk_log *log =
        rtk_log_open_source(rtk_source_from_memory(rtk_buffer_span(&stored)), "log", NULL, &error);
    cr_assert(log != NULL, "%s", error.message);
    result.size = 0;
    put_log(log);
    rtk_log_close(log);
    rtk_buffer_free(&stored);
    return rtk_buffer_string(&result);
}

const char *imported(const char *text)
{
    return imported_bytes(rtk_span_of(text), NULL);
}

static void put_differences(const rtk_differences *differences)
{
    for (size_t i = 0; i < differences->change_count; i++) {
        const rtk_change *change = &differences->changes[i];
        rtk_put_format(&result, " %s[%s].%s %s %s @%" PRId64 ",%" PRId64, change->table,
                       change->key, change->field, change->value[0], change->value[1],
                       change->line[0], change->line[1]);
    }
    for (size_t i = 0; i < differences->lone_row_count; i++) {
        const rtk_lone_row *row = &differences->lone_rows[i];
        rtk_put_format(&result, " %s[%s] %s only @%" PRId64, row->table, row->key,
                       rtk_side_name(row->side), row->line);
    }
}

static void put_finding(const rtk_finding *finding)
{
    result.size = 0;
    if (finding->result != RTK_DIVERGED) {
        rtk_put_format(&result, "%s %" PRIu64, rtk_result_name(finding), finding->frames_compared);
        for (size_t i = 0; i < finding->gaps.count; i++) {
            rtk_put_format(&result, " %s", rtk_gap_name(finding->gaps.items[i].kind));
        }
        return;
    }
    rtk_put_format(&result, "%s %" PRId64, finding->counts_records ? "record" : "frame",
                   finding->first.frame);
    if (finding->first.position != NULL) {
        rtk_put_format(&result, " (%s)", finding->first.position);
    }
    put_differences(&finding->first.setup);
    put_differences(&finding->first.state);
    rtk_put_format(&result, " %s", rtk_symptom_name(finding->symptom));
}

const char *compared_with(const char *left, const char *right, const rtk_open_options *options)
{
    const char *const texts[] = {left, right};
    const char *paths[RTK_SIDES];
    const rtk_compare_options plain = {0};
    rtk_opened_log logs[RTK_SIDES];
    rtk_finding finding;
    rtk_error error;
    for (size_t side = 0; side < RTK_SIDES; side++) {
        paths[side] = rtk_temporary_path(".txt", &error);
        cr_assert(paths[side] != NULL &&
                  rtk_output_write(paths[side], rtk_span_of(texts[side]), &error));
    }
    rtk_finding_init(&finding);
    if (rtk_opened_logs_open(logs, paths, RTK_SIDES, options, &error) &&
        rtk_opened_logs_compare(
            logs, options->first_difference != NULL ? options->first_difference : &plain, &finding,
            &error)) {
        put_finding(&finding);
    } else {
        failure(&error);
    }
    keep_remarks(&finding);
    rtk_finding_free(&finding);
    for (size_t side = 0; side < RTK_SIDES; side++) {
        rtk_opened_log_close(&logs[side]);
        rtk_temporary_remove(paths[side]);
    }
    return rtk_buffer_string(&result);
}

const char *compared(const char *left, const char *right)
{
    return compared_with(left, right,
                         &(rtk_open_options){.first_difference = &(rtk_compare_options){0}});
}

const char *compared_as(const char *left, const char *right, rtk_text_options options)
{
    const rtk_compare_options comparison = {.ignore = options.ignore,
                                            .ignore_count = options.ignore_count};
    return compared_with(left, right,
                         &(rtk_open_options){.text = options, .first_difference = &comparison});
}

const char *compared_after_change(const char *text, const char *old, const char *new)
{
    const char *at = strstr(text, old);
    rtk_buffer changed = {0};
    cr_assert(at != NULL, "%s", old);
    rtk_put_format(&changed, "%.*s%s%s", (int)(at - text), text, new, at + strlen(old));
    const char *found = compared(text, rtk_buffer_string(&changed));
    rtk_buffer_free(&changed);
    return found;
}

const char *without_marks(const char *sample)
{
    static rtk_buffer text;
    text.size = 0;
    for (; *sample != 0; sample++) {
        rtk_put_bytes(&text, sample, *sample != '`');
    }
    return rtk_buffer_string(&text);
}
