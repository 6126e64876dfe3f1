/* retick show: one frame's inputs, tables and traces. */
#include "cli/print.h"
#include "cli/rows.h"
#include "cli/shared_options.h"
#include "diff/compare/pairing.h"
#include "diff/log/value.h"
#include "record/model/inputs.h"
#include "support/text/escape.h"
#include "support/text/span.h"

#include <inttypes.h>

typedef struct shown_frame {
    rtk_log *log;
    const rtk_schema *schema;
    rtk_row_filter filter;
    bool is_setup;
    rtk_frame frame;
    rtk_inputs inputs;
    const rtk_state *state; /* null without a dump */
} shown_frame;

static bool shows_traces(const shown_frame *shown)
{
    const rtk_row_filter *filter = &shown->filter;
    bool selected = filter->tables.count == 0;
    for (size_t i = 0; i < filter->tables.count; i++) {
        selected |= rtk_pattern_covers(filter->tables.items[i], "traces", NULL);
    }
    return selected && filter->fields.count + filter->keys.count == 0;
}

static const rtk_rows *rows_of(const shown_frame *shown, const rtk_table *table)
{
    static const rtk_tables none = {0};
    if ((table->flags & RETICK_INPUT) != 0) {
        return rtk_tables_get(&shown->inputs.tables, table);
    }
    return rtk_tables_get(shown->state != NULL ? &shown->state->tables : &none, table);
}

static bool read_frame(shown_frame *shown, int64_t number, rtk_error *error)
{
    const rtk_log_info *info = rtk_log_describe(shown->log);
    if (info->first_frame == RTK_NO_FRAME && info->condition != RTK_LOG_DAMAGED) {
        return RTK_FAIL(error, RETICK_ERROR_MISUSE, "%s: has no frames", info->name);
    }
    rtk_log_seek(shown->log, number);
    const rtk_found found = rtk_log_next(shown->log, &shown->frame, error);
    if (found == RTK_FAILED) {
        return false;
    }
    if (found == RTK_NONE || shown->frame.number != number) {
        return RTK_FAIL(error, RETICK_ERROR_MISUSE,
                        "%s: has no frame %" PRId64 "; its frames run from %" PRId64 " to %" PRId64
                        "%s",
                        info->name, number, info->first_frame, info->last_frame,
                        info->condition == RTK_LOG_CUT_SHORT ? ", where it was cut short" : "");
    }
    const rtk_found dump = rtk_log_dump(shown->log, &shown->frame, &shown->state, error);
    shown->state = dump == RTK_FOUND ? shown->state : NULL;
    return dump != RTK_FAILED;
}

/* A name that selects nothing is a typo, even beside one that does. */
static bool check_names(const shown_frame *shown, bool of_fields, rtk_error *error)
{
    const rtk_name_list names = of_fields ? shown->filter.fields : shown->filter.tables;
    for (size_t i = 0; i < names.count; i++) {
        const rtk_name_list one = {&names.items[i], 1};
        const rtk_row_filter alone =
            of_fields ? (rtk_row_filter){.tables = shown->filter.tables, .fields = one}
                      : (rtk_row_filter){.tables = one};
        bool found = !of_fields && rtk_pattern_covers(names.items[i], "traces", NULL);
        for (uint32_t k = 0; k < shown->schema->table_count; k++) {
            found |= rtk_selects_table(&alone, shown->schema->tables[k]);
        }
        if (!found) {
            return RTK_FAIL(
                error, RETICK_ERROR_MISUSE,
                "%s: --%s %s matches nothing; 'retick info' lists the tables and fields",
                rtk_log_describe(shown->log)->name, of_fields ? "field" : "table", names.items[i]);
        }
    }
    return true;
}

static bool check_filter(const shown_frame *shown, rtk_error *error)
{
    const char *name = rtk_log_describe(shown->log)->name;
    bool has_table = shows_traces(shown);
    bool has_row = shown->filter.keys.count == 0 || (shown->state == NULL && !shown->is_setup);
    for (uint32_t i = 0; i < shown->schema->table_count; i++) {
        const rtk_table *table = shown->schema->tables[i];
        if (rtk_selects_table(&shown->filter, table)) {
            has_table = true;
            has_row = has_row || rtk_selected_row_count(&shown->filter, rows_of(shown, table)) > 0;
        }
    }
    if (!check_names(shown, false, error) || !check_names(shown, true, error)) {
        return false;
    }
    if (!has_table) {
        return RTK_FAIL(error, RETICK_ERROR_MISUSE,
                        "%s: has no such table or field; 'retick info' lists them", name);
    }
    return has_row || RTK_FAIL(error, RETICK_ERROR_MISUSE, "%s: no row here has the key %s", name,
                               shown->filter.keys.items[0]);
}

static void print_description(const rtk_rows *rows)
{
    rtk_buffer text = {0};
    rtk_buffer shown = {0};
    rtk_put_logged_description(&text, rows);
    rtk_put_string(&shown, ":\n");
    for (size_t at = 0; at < text.size;) {
        const size_t end = rtk_span_find(rtk_buffer_span(&text), at, '\n');
        rtk_put_string(&shown, end > at ? "  " : "");
        rtk_put_escaped(&shown, rtk_span_part(rtk_buffer_span(&text), at, end),
                        RTK_ESCAPE_TERMINAL);
        rtk_put_u8(&shown, '\n');
        at = end + 1;
    }
    shown.failed |= text.failed;
    rtk_print_buffer(&shown);
    rtk_buffer_free(&text);
    rtk_buffer_free(&shown);
}

static void print_tables(const shown_frame *shown, uint32_t kind)
{
    for (uint32_t i = 0; i < shown->schema->table_count; i++) {
        const rtk_table *table = shown->schema->tables[i];
        const rtk_rows *rows = rows_of(shown, table);
        if ((table->flags & kind) == 0 || !rtk_selects_table(&shown->filter, table)) {
            continue;
        }
        const uint32_t selected = rtk_selected_row_count(&shown->filter, rows);
        const bool by_digest = kind == RETICK_STATE && shown->state == NULL;
        if (by_digest ? shown->frame.digest == NULL
                      : selected == 0 && (kind == RETICK_INPUT || shown->filter.keys.count > 0)) {
            continue;
        }
        const uint32_t count =
            by_digest ? rtk_digest_rows(shown->frame.digest, table) : rows->count;
        rtk_end_line();
        rtk_print(RTK_BOLD, "%s", table->name);
        if (!by_digest && selected > 0 && rtk_is_logged_description(table)) {
            print_description(rows);
            continue;
        }
        rtk_print_line(": %" PRIu32 " %srow%s", count, kind == RETICK_INPUT ? "input " : "",
                       rtk_plural(count));
        if (selected > 0) {
            rtk_print_rows(&shown->filter, rows);
        }
    }
}

static void print_traces(const shown_frame *shown)
{
    rtk_cursor cursor = rtk_cursor_over(rtk_buffer_span(&shown->state->traces));
    rtk_trace trace;
    for (uint64_t index = 0; rtk_trace_next(&cursor, &trace); index++) {
        if (index == 0) {
            rtk_end_line();
            rtk_print(RTK_BOLD, "traces");
            rtk_print_line(":");
        }
        rtk_print(RTK_PLAIN, "  %-4" PRIu64 " %s = %" PRId64, index, trace.label, trace.value);
        rtk_print(RTK_DIM, "  %s:%" PRId32 "%s%s", trace.file, trace.line,
                  *trace.phase != '\0' ? ", in " : "", trace.phase);
        rtk_end_line();
    }
}

static void print_text(const shown_frame *shown)
{
    const rtk_frame *frame = &shown->frame;
    if (shown->is_setup) {
        rtk_print_line("Set-up%s", shown->inputs.call_count == 0 ? ": none" : "");
        print_tables(shown, RETICK_INPUT);
        return;
    }
    rtk_print(RTK_BOLD, "Frame %" PRId64, frame->number);
    if (frame->digest != NULL) {
        rtk_print(RTK_PLAIN, ", checksum %016" PRIx64, frame->digest->checksum);
    }
    rtk_print_line("%s%s%s", shown->inputs.call_count == 0 ? ", no inputs" : "",
                   frame->predicted ? ", may be a prediction" : "",
                   frame->unfinished ? ", not finished" : "");
    print_tables(shown, RETICK_INPUT);
    print_tables(shown, RETICK_STATE);
    if (shown->state == NULL) {
        rtk_end_line();
        rtk_print_wrapped(0, "The log has no dump of this frame, so no values of its state. "
                             "To make one:");
        rtk_print_line("  retick replay LOG -o OUT --level dumps -- PROGRAM");
    } else if (shows_traces(shown)) {
        print_traces(shown);
    }
}

static void print_member(const char *key, json_t *value)
{
    rtk_print_line(",");
    rtk_print(RTK_PLAIN, "  \"%s\": ", key);
    if (value != NULL) {
        rtk_print_json_part(value);
    }
}

static void print_tables_json(const shown_frame *shown, const char *key, uint32_t kind)
{
    const char *separator = "";
    print_member(key, NULL);
    rtk_print(RTK_PLAIN, "{");
    for (uint32_t i = 0; i < shown->schema->table_count; i++) {
        const rtk_table *table = shown->schema->tables[i];
        if ((table->flags & kind) != 0 && rtk_selects_table(&shown->filter, table)) {
            rtk_rows rows = *rows_of(shown, table);
            rows.table = table;
            rtk_print(RTK_PLAIN, "%s", separator);
            rtk_print_json_part(rtk_json_text(table->name));
            rtk_print(RTK_PLAIN, ": ");
            rtk_print_rows_json(&shown->filter, &rows);
            separator = ", ";
        }
    }
    rtk_print(RTK_PLAIN, "}");
}

static void print_traces_json(const shown_frame *shown)
{
    rtk_cursor cursor = rtk_cursor_over(rtk_buffer_span(&shown->state->traces));
    rtk_trace trace;
    print_member("traces", NULL);
    rtk_print(RTK_PLAIN, "[");
    for (const char *separator = ""; shows_traces(shown) && rtk_trace_next(&cursor, &trace);
         separator = ",") {
        json_t *object = json_object();
        rtk_json_set(object, "label", rtk_json_text(trace.label));
        rtk_json_set(object, "value", rtk_json_signed(trace.value));
        rtk_json_set(object, "phase", rtk_json_text(trace.phase));
        rtk_json_set(object, "file", rtk_json_text(trace.file));
        rtk_json_set(object, "line", json_integer(trace.line));
        rtk_print_line("%s", separator);
        rtk_print(RTK_PLAIN, "    ");
        rtk_print_json_part(object);
    }
    rtk_print(RTK_PLAIN, "]");
}

static void print_json(const shown_frame *shown)
{
    const rtk_frame *frame = &shown->frame;
    rtk_print_line("{");
    rtk_print(RTK_PLAIN, "  \"frame\": ");
    rtk_print_json_part(rtk_json_frame(shown->is_setup ? RTK_NO_FRAME : frame->number));
    print_member("checksum", frame->digest != NULL
                                 ? json_sprintf("%016" PRIx64, frame->digest->checksum)
                                 : json_null());
    print_member("predicted", json_boolean(frame->predicted));
    print_member("unfinished", json_boolean(frame->unfinished));
    print_tables_json(shown, "inputs", RETICK_INPUT);
    if (shown->state != NULL) {
        print_tables_json(shown, "tables", RETICK_STATE);
        print_traces_json(shown);
    } else {
        print_member("tables", json_null());
        print_member("traces", json_null());
    }
    rtk_end_line();
    rtk_print_line("}");
}

static bool show(const rtk_arguments *arguments, shown_frame *shown, rtk_error *error)
{
    const rtk_log_info *info = rtk_log_describe(shown->log);
    if (!shown->is_setup && !read_frame(shown, arguments->frame, error)) {
        return false;
    }
    const rtk_span inputs = shown->is_setup ? rtk_log_setup(shown->log) : shown->frame.inputs;
    if (!rtk_inputs_decode(&shown->inputs, shown->schema, inputs, error)) {
        rtk_error_prefix(error, "%s", info->name);
        return false;
    }
    if (!check_filter(shown, error)) {
        return false;
    }
    if (info->condition != RTK_LOG_COMPLETE) {
        rtk_warn("%s: %s", info->name, info->damage);
    } else if (info->ending == RTK_ENDING_FAILED) {
        rtk_warn("%s: its recorder failed: %s", info->name, info->failure_message);
    }
    (arguments->json ? print_json : print_text)(shown);
    return true;
}

static int run_show(const rtk_arguments *arguments)
{
    shown_frame shown = {.filter = arguments->filter, .is_setup = arguments->setup};
    if (shown.is_setup == arguments->has_frame) {
        return rtk_complain("show needs either --frame N or --setup");
    }
    rtk_opened_log opened;
    rtk_error error;
    if (!rtk_opened_log_open(&opened, arguments->operands[0], &error)) {
        return rtk_trouble(&error);
    }
    shown.log = opened.log;
    shown.schema = rtk_log_schema(opened.log);
    const int code = show(arguments, &shown, &error) ? RTK_EXIT_SAME : rtk_trouble(&error);
    rtk_inputs_free(&shown.inputs);
    rtk_opened_log_close(&opened);
    return code;
}

static const rtk_option options[] = {
    RTK_OPTION(FRAME, "frame", "N", frame, "the frame to show",
               .given = RTK_MEMBER(has_frame, bool)),
    RTK_FLAG("setup", setup, "show the set-up instead"),
    RTK_REPEATED(TEXT, "table", "NAME", filter.tables.items, filter.tables.count,
                 "only this table, or the traces; * and ? are wildcards"),
    RTK_REPEATED(TEXT, "key", "KEY", filter.keys.items, filter.keys.count,
                 "only the row with this key, or without keys this index"),
    RTK_REPEATED(TEXT, "field", "NAME", filter.fields.items, filter.fields.count,
                 "only this field, beside the key; * and ? are wildcards"),
    RTK_ENUM("notation", "decimal|hex|bits", filter.notation, RTK_DECIMAL, "how to write values"),
    RTK_JSON_OPTION,
};

const rtk_command rtk_command_show = {
    .name = "show",
    .usage = "LOG --frame N [OPTIONS]",
    .summary = "print one frame's inputs, tables and traces",
    .description = "Values are exact. The state's values are there only for a frame that has a "
                   "dump; for any other, the checksum and the row counts are shown.",
    .example = "retick show run.rtk --frame 411 --table units --key 17\n"
               "retick show run.rtk --setup",
    .options = options,
    .option_count = RETICK_COUNT(options),
    .min_operands = 1,
    .max_operands = 1,
    .run = run_show,
};
