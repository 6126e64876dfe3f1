/* retick import: a text dump, or an export, into a log. */
#include "diff/text/import.h"
#include "cli/finding.h"
#include "cli/print.h"
#include "cli/shared_options.h"
#include "record/model/inputs.h"
#include "support/os/output.h"

#include <inttypes.h>

/* Counted from the finished log, so that it says what the log holds. */
typedef struct contents {
    uint64_t frames;
    uint64_t rows;
    uint64_t inputs;
    uint64_t traces;
    uint64_t table_rows[RTK_MAX_TABLES];
} contents;

static bool count_inputs(contents *found, const rtk_log *log, rtk_span encoded, rtk_inputs *inputs,
                         rtk_error *error)
{
    if (!rtk_inputs_decode(inputs, rtk_log_schema(log), encoded, error)) {
        return false;
    }
    for (size_t i = 0; i < inputs->call_count; i++) {
        found->table_rows[inputs->calls[i].table->index] += inputs->calls[i].row_count;
    }
    return true;
}

static bool count_contents(contents *found, rtk_log *log, rtk_error *error)
{
    const rtk_schema *schema = rtk_log_schema(log);
    rtk_inputs inputs = {0};
    rtk_frame frame;
    rtk_found next =
        count_inputs(found, log, rtk_log_setup(log), &inputs, error) ? RTK_FOUND : RTK_FAILED;
    while (next == RTK_FOUND && (next = rtk_log_next(log, &frame, error)) == RTK_FOUND) {
        next = count_inputs(found, log, frame.inputs, &inputs, error) ? RTK_FOUND : RTK_FAILED;
        found->frames++;
        found->inputs += rtk_inputs_row_count(&inputs);
        for (uint32_t i = 0; frame.captured && frame.digest != NULL && i < schema->table_count;
             i++) {
            found->table_rows[i] += rtk_digest_rows(frame.digest, schema->tables[i]);
            found->rows += rtk_digest_rows(frame.digest, schema->tables[i]);
        }
        found->traces += frame.captured && frame.digest != NULL ? frame.digest->trace_count : 0;
    }
    rtk_inputs_free(&inputs);
    return next != RTK_FAILED;
}

static void print_json(const contents *found, const rtk_log *log, const rtk_finding *remarks)
{
    const rtk_schema *schema = rtk_log_schema(log);
    json_t *root = json_object();
    json_t *tables = json_array();
    for (uint32_t i = 0; i < schema->table_count; i++) {
        const rtk_table *table = schema->tables[i];
        json_t *item = json_object();
        json_t *key = json_array();
        json_t *fields = json_object();
        for (uint32_t j = 0; j < table->field_count; j++) {
            rtk_json_set(fields, table->fields[j].name,
                         rtk_json_text(rtk_type_name(table->fields[j].type)));
            if ((table->fields[j].flags & RETICK_KEY) != 0) {
                rtk_json_add(key, rtk_json_text(table->fields[j].name));
            }
        }
        rtk_json_set(item, "name", rtk_json_text(table->name));
        rtk_json_set(item, "rows", rtk_json_unsigned(found->table_rows[i]));
        rtk_json_set(item, "key", key);
        rtk_json_set(item, "fields", fields);
        rtk_json_add(tables, item);
    }
    rtk_json_set(root, "frames", rtk_json_unsigned(found->frames));
    rtk_json_set(root, "first_frame", rtk_json_frame(rtk_log_describe(log)->first_frame));
    rtk_json_set(root, "last_frame", rtk_json_frame(rtk_log_describe(log)->last_frame));
    rtk_json_set(root, "rows", rtk_json_unsigned(found->rows));
    rtk_json_set(root, "inputs", rtk_json_unsigned(found->inputs));
    rtk_json_set(root, "traces", rtk_json_unsigned(found->traces));
    rtk_json_set(root, "tables", tables);
    rtk_json_set(root, "notes", rtk_json_sentences(&remarks->notes));
    rtk_json_set(root, "warnings", rtk_json_sentences(&remarks->warnings));
    rtk_print_json(root);
}

static void print_text(const contents *found, const rtk_log *log, const rtk_finding *remarks)
{
    enum { LISTED_FIELDS = 24 };
    const rtk_schema *schema = rtk_log_schema(log);
    rtk_print(RTK_BOLD, "%s: %" PRIu64 " frame%s, %" PRIu64 " row%s", rtk_log_describe(log)->name,
              found->frames, rtk_plural(found->frames), found->rows, rtk_plural(found->rows));
    if (found->inputs > 0) {
        rtk_print(RTK_BOLD, ", %" PRIu64 " input%s", found->inputs, rtk_plural(found->inputs));
    }
    if (found->traces > 0) {
        rtk_print(RTK_BOLD, ", %" PRIu64 " trace%s", found->traces, rtk_plural(found->traces));
    }
    rtk_end_line();
    for (uint32_t i = 0; i < schema->table_count; i++) {
        const rtk_table *table = schema->tables[i];
        rtk_print(RTK_PLAIN, "  %s (%" PRIu64 "):", table->name, found->table_rows[i]);
        for (uint32_t j = 0; j < table->field_count && j < LISTED_FIELDS; j++) {
            rtk_print(RTK_PLAIN, "%s %s ", j > 0 ? "," : "", table->fields[j].name);
            rtk_print(RTK_DIM, "%s", rtk_type_name(table->fields[j].type));
        }
        rtk_print_line("%s", table->field_count > LISTED_FIELDS ? ", ..." : "");
    }
    for (size_t i = 0; i < remarks->notes.count; i++) {
        rtk_print_line("note: %s", remarks->notes.items[i]);
    }
}

static bool is_not_a_log(const char *path, rtk_error *error)
{
    rtk_error ignored;
    rtk_log *log = rtk_path_kind_of(path) == RTK_PATH_FILE ? rtk_log_open(path, &ignored) : NULL;
    const bool is_log = log != NULL;
    rtk_log_close(log);
    return !is_log || RTK_FAIL(error, RETICK_ERROR_MISUSE,
                               "%s is a log already; `retick export` makes text of it", path);
}

static bool finish(const rtk_arguments *arguments, rtk_output *output, const rtk_finding *remarks,
                   rtk_error *error)
{
    contents found = {0};
    rtk_source source;
    rtk_log *log = rtk_source_open_file(&source, output->temporary, error)
                       ? rtk_log_open_source(source, arguments->output, NULL, error)
                       : NULL;
    const bool ok =
        log != NULL && count_contents(&found, log, error) && rtk_output_commit(output, error);
    if (ok) {
        rtk_print_warnings(remarks);
        (arguments->json ? print_json : print_text)(&found, log, remarks);
    }
    rtk_log_close(log);
    return ok;
}

static int run(const rtk_arguments *arguments)
{
    const rtk_open_options given = arguments->opening;
    const char *path = arguments->operands[0];
    rtk_dump dump = {0};
    rtk_output output = {0};
    rtk_finding remarks;
    rtk_sink sink;
    rtk_error error;
    rtk_finding_init(&remarks);
    bool ok = is_not_a_log(path, &error) && rtk_dump_open(&dump, path, 0, &given.text, &error);
    dump.progress = given.progress;
    for (size_t i = 0; ok && i < dump.paths.count; i++) {
        ok = rtk_outputs_protect(dump.paths.items[i], &error);
    }
    ok = ok && rtk_output_open(&output, arguments->output, RTK_OUTPUT_LOG, &error) &&
         rtk_sink_open_file(&sink, output.temporary, &error) &&
         rtk_import(&dump, sink, &remarks, &error) && finish(arguments, &output, &remarks, &error);
    rtk_output_close(&output);
    rtk_dump_close(&dump);
    rtk_finding_free(&remarks);
    return ok ? RTK_EXIT_SAME : rtk_trouble(&error);
}

static const rtk_option options[] = {
    RTK_OUTPUT_OPTION("LOG", "the log to write"),
    RTK_TEXT_READING_OPTIONS,
    RTK_JSON_OPTION,
};

const rtk_command rtk_command_import = {
    .name = "import",
    .usage = "FILE -o LOG",
    .summary = "turn a text dump, or an export, into a log",
    .description =
        "Reads a table, JSON, XML, YAML or the lines of a log, from a file, a "
        "folder with a file for each frame, or - for standard input. It prints what it took for "
        "the frame, the "
        "key and each type.\n"
        "A file from `retick export` becomes the log that it was made from, with any edits.",
    .example = "retick import state.csv -o state.rtk\n"
               "retick import trace.txt --pattern 'f(?<frame>\\d+) hp (?<hp>\\d+)' -o trace.rtk",
    .options = options,
    .option_count = RETICK_COUNT(options),
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
