/* The summary describes the log as it was given, but lists the text of the copy that is sent. */
#include "record/report/report.h"

#include "record/report/personal.h"
#include "record/report/redact.h"

#include <stdarg.h>
#include <stdio.h>

enum { MOST_FIELDS_NAMED = 12 };

typedef struct summary_writer {
    rtk_buffer *out;
    const rtk_report_options *options;
} summary_writer;

/* For retick's own words, which are short and need no escaping. */
RTK_PRINTF(2, 3)
static void put_wording(const summary_writer *writer, const char *format, ...)
{
    char text[RTK_MAX_NAME + 1];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    rtk_put_bytes(writer->out, text, strlen(text));
}

static void put_summary_row(const summary_writer *writer, const char *label, const char *text)
{
    char shown[RTK_MAX_FACT + 1];
    snprintf(shown, sizeof shown, "%s", text);
    rtk_remove_folders(shown);
    if (*shown != '\0') {
        put_wording(writer, "| %s | ", label);
        writer->options->put_markdown(writer->out, shown);
        put_wording(writer, " |\n");
    }
}

/* A row that names the fields with text, or only those with a path in it, if there are any. */
static void put_text_fields(const summary_writer *writer, const char *label,
                            const rtk_text_fields *fields, bool only_paths)
{
    unsigned long count = 0;
    for (size_t i = 0; i < fields->count; i++) {
        const rtk_text_field *item = &fields->items[i];
        if ((only_paths && !item->holds_path) || ++count > MOST_FIELDS_NAMED) {
            continue;
        }
        put_wording(writer, "%s", count == 1 ? label : ", ");
        writer->options->put_markdown(writer->out, item->table->name);
        put_wording(writer, ".");
        writer->options->put_markdown(writer->out, item->field->name);
    }
    if (count > MOST_FIELDS_NAMED) {
        put_wording(writer, " and %lu more", count - MOST_FIELDS_NAMED);
    }
    put_wording(writer, "%s", count > 0 ? " |\n" : "");
}

/* What the game logged cannot be changed without breaking the replay, so the player is told. */
static bool put_personal(const summary_writer *writer, rtk_span sent, rtk_error *error)
{
    const rtk_report_options *options = writer->options;
    rtk_text_fields fields = {0};
    rtk_log *log =
        rtk_log_open_source(rtk_source_from_memory(sent), options->log_name, NULL, error);
    const bool ok = log != NULL && rtk_text_fields_find(&fields, log, &options->progress, error);
    if (ok) {
        put_text_fields(
            writer, "| Text | may include what the player typed, such as names or chat: ", &fields,
            false);
        put_text_fields(writer, "| Paths | the game itself logged a file's path, in ", &fields,
                        true);
        if (rtk_log_describe(log)->has_snapshots) {
            put_wording(writer,
                        "| Snapshots | saved games, which may include what the player typed |\n");
        }
    }
    rtk_text_fields_free(&fields);
    rtk_log_close(log);
    return ok;
}

static void put_header_rows(const summary_writer *writer, const rtk_header *header)
{
    put_summary_row(writer, "Program", header->program);
    put_summary_row(writer, "Build", *header->build != '\0' ? header->build : "not given");
    put_summary_row(writer, "Match", header->match);
    put_summary_row(writer, "Peer", header->peer);
    put_summary_row(writer, "Platform", header->platform);
    put_summary_row(writer, "Compiler", header->compiler);
    put_summary_row(writer, "Floating-point mode", header->float_mode);
    for (int fact = 0; fact < RTK_FACTS; fact++) {
        put_summary_row(writer, rtk_fact_label((rtk_fact)fact), header->facts[fact]);
    }
}

static void put_frame_rows(const summary_writer *writer, const rtk_log *log,
                           const rtk_log_stats *stats)
{
    const rtk_log_info *info = rtk_log_describe(log);
    const bool is_open = writer->options->log_is_open;
    put_wording(writer, "| Frames | %llu", (unsigned long long)stats->frames);
    if (info->first_frame != RTK_NO_FRAME) {
        put_wording(writer, ", from %lld to %lld", (long long)info->first_frame,
                    (long long)info->last_frame);
    }
    put_wording(writer, " |\n| Log | %s level, %s", rtk_level_name(info->header.level),
                is_open ? "taken while the game ran" : rtk_condition_name(log, stats));
    if (stats->unfinished_frame != RTK_NO_FRAME) {
        put_wording(writer, "; the game stopped inside frame %lld",
                    (long long)stats->unfinished_frame);
    }
    if (stats->desync_frame != RTK_NO_FRAME) {
        put_wording(writer, " |\n| Desync | seen at frame %lld |\n",
                    (long long)stats->desync_frame);
    } else {
        put_wording(writer, " |\n| Desync | none seen by the game |\n");
    }
}

static void put_list_row(const summary_writer *writer, const char *label, const char *const *items,
                         size_t count)
{
    for (size_t i = 0; i < count; i++) {
        put_wording(writer, "%s", i == 0 ? label : ", ");
        writer->options->put_markdown(writer->out, items[i]);
    }
    put_wording(writer, "%s", count > 0 ? " |\n" : "");
}

bool rtk_report_summarise(rtk_report *report, const rtk_log *given,
                          const rtk_report_options *options, rtk_error *error)
{
    const summary_writer writer = {&report->markdown, options};
    report->markdown.size = 0;
    put_wording(&writer, "### retick report\n\n| | |\n|---|---|\n");
    put_header_rows(&writer, &rtk_log_describe(given)->header);
    put_frame_rows(&writer, given, &report->stats);
    put_list_row(&writer, "| Dropped to fit | ", report->dropped, report->dropped_count);
    put_list_row(&writer, "| Could not be read | ", report->unreadable, report->unreadable_count);
    if (!put_personal(&writer, report->entries[RTK_LOG_ENTRY].bytes, error)) {
        return false;
    }
    put_wording(&writer, "\nThe zip holds this summary, summary.md, and:\n\n");
    for (size_t i = RTK_LOG_ENTRY; i < report->entry_count; i++) {
        put_wording(&writer, "- ");
        options->put_markdown(writer.out, report->entries[i].name);
        put_wording(&writer, " (%llu bytes)\n", (unsigned long long)report->entries[i].bytes.size);
    }
    report->entries[RTK_SUMMARY_ENTRY].bytes = rtk_buffer_span(writer.out);
    return !writer.out->failed || RTK_FAIL_MEMORY(error);
}
