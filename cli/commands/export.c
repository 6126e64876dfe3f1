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
    bool ok = rtk_output_open(&output, arguments->output, RTK_OUTPUT_TEXT, error) &&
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
    const char *format = arguments->format;
    const char *path = arguments->output;
    if (format == NULL && path != NULL && strrchr(path, '.') != NULL) {
        format = strrchr(path, '.') + 1;
    }
    return format != NULL && strcmp(format, "jsonl") == 0 ? RTK_EXPORT_JSONL : RTK_EXPORT_CSV;
}

static int run(const rtk_arguments *arguments)
{
    const rtk_compare_options range = arguments->compare;
    const bool to_file = arguments->output != NULL;
    const rtk_sink standard_output = {.write = print_bytes};
    rtk_export_options options = {.format = format_of(arguments),
                                  .inputs_only = arguments->inputs,
                                  .tables = arguments->filter.tables.items,
                                  .table_count = arguments->filter.tables.count,
                                  .has_from = range.has_from,
                                  .has_to = range.has_to,
                                  .from = range.from,
                                  .to = range.to,
                                  .progress = range.progress};
    rtk_opened_log opened;
    rtk_error error;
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
    RTK_OPTION(CHOICE, "format", "csv|jsonl", format,
               "what to write; by default csv, unless FILE ends in .jsonl"),
    RTK_OPTION(PATH, "output", "FILE", output, "write here and not to standard output",
               .letter = 'o'),
    RTK_REPEATED(TEXT, "table", "NAME", filter.tables.items, filter.tables.count,
                 "only these tables; * and ? are wildcards"),
    RTK_FLAG("inputs", inputs, "only the set-up and the inputs, to edit or review"),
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
