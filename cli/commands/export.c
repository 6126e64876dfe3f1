/* retick export: a log as CSV or JSON Lines. */
#include "diff/text/export/export.h"
#include "cli/print.h"
#include "cli/shared_options.h"
#include "support/os/output.h"

/* The exporter has made its text harmless. */
static bool print_bytes(const rtk_sink *sink, const void *bytes, size_t size, rtk_error *error)
{
    const rtk_buffer text = {.data = (uint8_t *)bytes, .size = size};
    (void)sink;
    rtk_print_buffer(&text);
    return !ferror(stdout) ||
           RTK_FAIL(error, RETICK_ERROR_IO, "standard output could not be written");
}

static bool export_to_file(const rtk_arguments *arguments, rtk_log *log,
                           const rtk_export_options *options, rtk_error *error)
{
    rtk_output output = {0};
    rtk_sink sink;
    rtk_error ignored;
    bool ok =
        rtk_output_open(&output, rtk_argument_text(arguments, "output"), RTK_OUTPUT_TEXT, error) &&
        rtk_sink_open_file(&sink, output.temporary, error);
    if (ok) {
        ok = rtk_export(log, options, &sink, error);
        ok = sink.close(&sink, ok ? error : &ignored) && ok && rtk_output_commit(&output, error);
    }
    rtk_output_close(&output);
    return ok;
}

static rtk_export_format format_of(const rtk_arguments *arguments)
{
    const char *format = rtk_argument_text(arguments, "format");
    const char *path = rtk_argument_text(arguments, "output");
    if (format == NULL && path != NULL && strrchr(path, '.') != NULL) {
        format = strrchr(path, '.') + 1;
    }
    return format != NULL && strcmp(format, "jsonl") == 0 ? RTK_EXPORT_JSONL : RTK_EXPORT_CSV;
}

static int run(const rtk_arguments *arguments)
{
    const rtk_compare_options range = rtk_compare_options_from(arguments);
    const bool to_file = rtk_argument_given(arguments, "output");
    const rtk_sink standard_output = {.write = print_bytes};
    rtk_export_options options = {.format = format_of(arguments),
                                  .inputs_only = rtk_argument_given(arguments, "inputs"),
                                  .has_from = range.has_from,
                                  .has_to = range.has_to,
                                  .from = range.from,
                                  .to = range.to,
                                  .progress = range.progress};
    rtk_opened_log opened;
    rtk_error error;
    options.tables = rtk_argument_list(arguments, "table", &options.table_count);
    if (!rtk_opened_log_open(&opened, arguments->operands[0], &error)) {
        return rtk_trouble(&error);
    }
    const rtk_log_info *info = rtk_log_describe(opened.log);
    if (info->condition == RTK_LOG_CUT_SHORT) {
        rtk_warn("%s was cut short; it is exported up to its last whole chunk", info->name);
    }
    const bool ok = to_file ? export_to_file(arguments, opened.log, &options, &error)
                            : rtk_export(opened.log, &options, &standard_output, &error);
    rtk_opened_log_close(&opened);
    return ok ? RTK_EXIT_SAME : rtk_trouble(&error);
}

static const rtk_option options[] = {
    {"format", 0, RTK_OPTION_CHOICE, "csv|jsonl", 0,
     "what to write; by default csv, unless FILE ends in .jsonl"},
    {"output", 'o', RTK_OPTION_PATH, "FILE", 0, "write here and not to standard output"},
    {"table", 0, RTK_OPTION_TEXT, "NAME", RTK_OPTION_REPEATS,
     "only these tables; * and ? are wildcards"},
    {"inputs", 0, RTK_OPTION_FLAG, NULL, 0, "only the set-up and the inputs, to edit or review"},
    RTK_RANGE_OPTIONS,
};

const rtk_command rtk_command_export = {
    .name = "export",
    .usage = "LOG --format csv|jsonl [-o FILE]",
    .summary = "write a log as CSV or JSON Lines",
    .description =
        "Writes a line for each row, with exact values, that a spreadsheet, SQLite or pandas reads "
        "as it is. The "
        "first row's _retick column holds the types, so `retick import` makes the same log again.\n"
        "With --inputs the text can be edited, and imports into a log that replays.",
    .example = "retick export match.rtk --format csv --table units --from 400 --to 420\n"
               "retick export match.rtk --format jsonl --inputs -o inputs.jsonl",
    .options = options,
    .option_count = RETICK_COUNT(options),
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
