#include "cli/crash_report.h"

#include "cli/print.h"
#include "diff/finding/finding_text.h"
#include "diff/finding/sentences.h"
#include "record/model/inputs.h"
#include "replay/triage/crash.h"
#include "support/text/escape.h"

#include <inttypes.h>

enum { LAST_FRAMES = 3, FRAMES_SEARCHED = 600, MOST_ROWS = 20, MOST_CALLS = 16, SIGNAL_SIZE = 64 };

/* The last frames up to the crash that have inputs, earliest first. */
static size_t find_input_frames(rtk_log *log, int64_t last, int64_t numbers[LAST_FRAMES])
{
    rtk_error ignored;
    rtk_frame frame;
    size_t count = 0;
    rtk_log_seek(log, last - FRAMES_SEARCHED);
    while (rtk_log_next(log, &frame, &ignored) == RTK_FOUND && frame.number <= last) {
        if (frame.inputs.size > 0 && count == LAST_FRAMES) {
            memmove(numbers, numbers + 1, --count * sizeof *numbers);
        }
        if (frame.inputs.size > 0) {
            numbers[count++] = frame.number;
        }
    }
    return count;
}

static void print_table(const rtk_arguments *arguments, const rtk_rows *all, const char *when,
                        const char *separator)
{
    rtk_rows rows = *all;
    if (arguments->json) {
        rtk_print(RTK_PLAIN, "%s{\"frame\": %s, \"table\": ", separator, when);
        rtk_print_json_part(rtk_json_text(rows.table->name));
        rtk_print(RTK_PLAIN, ", \"rows\": ");
        rtk_print_rows_json(&arguments->filter, &rows);
        rtk_print(RTK_PLAIN, "}");
        return;
    }
    rows.count = rows.count < MOST_ROWS ? rows.count : MOST_ROWS;
    rtk_print(RTK_CYAN, "%-*s", RTK_LABEL_WIDTH, "Inputs");
    rtk_print_line("%s, in %s%s%s", rows.table->name, *when == 'n' ? "the set-up" : "frame ",
                   *when == 'n' ? "" : when, rows.count < all->count ? "; the first rows" : "");
    rtk_print_rows(&arguments->filter, &rows);
}

/* A crash before the first frame has only the set-up. */
static void print_inputs(const rtk_arguments *arguments, rtk_log *log, int64_t last)
{
    const rtk_schema *schema = rtk_log_schema(log);
    int64_t numbers[LAST_FRAMES] = {RTK_NO_FRAME};
    const size_t count = last != RTK_NO_FRAME ? find_input_frames(log, last, numbers) : 1;
    const char *separator = "";
    rtk_inputs inputs = {0};
    for (size_t i = 0; i < count; i++) {
        char when[SIGNAL_SIZE] = "null";
        rtk_error ignored;
        rtk_frame frame = {.inputs = rtk_log_setup(log)};
        if (last != RTK_NO_FRAME) {
            snprintf(when, sizeof when, "%" PRId64, numbers[i]);
            rtk_log_seek(log, numbers[i]);
            rtk_log_next(log, &frame, &ignored);
        }
        const bool is_read = rtk_inputs_decode(&inputs, schema, frame.inputs, &ignored);
        for (uint32_t table = 0; is_read && table < schema->table_count; table++) {
            const rtk_rows *rows = rtk_tables_get(&inputs.tables, schema->tables[table]);
            if (rows->count > 0) {
                print_table(arguments, rows, when, separator);
                separator = ", ";
            }
        }
    }
    rtk_inputs_free(&inputs);
}

static void print_stack(const rtk_crash *crash)
{
    rtk_buffer text = {0};
    for (uint32_t i = 0; i < crash->stack.depth && i < MOST_CALLS; i++) {
        text.size = 0;
        rtk_put_call(&text, &crash->stack.calls[i]);
        rtk_print(RTK_CYAN, "%-*s", RTK_LABEL_WIDTH, i == 0 ? "Stack" : "");
        rtk_print_line("%s%s", i == 0 ? "" : "from ", rtk_buffer_string(&text));
    }
    for (uint32_t i = 0; i < crash->excerpt.line_count; i++) {
        text.size = 0;
        const bool is_marked = rtk_put_excerpt_line(
            &text, &crash->excerpt, rtk_excerpt_call(&crash->excerpt, crash->stack), i);
        rtk_print(is_marked ? RTK_BOLD : RTK_PLAIN, "  %s", rtk_buffer_string(&text));
        rtk_end_line();
    }
    rtk_buffer_free(&text);
}

static void print_json(const rtk_arguments *arguments, const rtk_crash *crash, rtk_log *log,
                       const char *signal)
{
    const bool repeats = crash->run.outcome == RTK_RUN_CRASHED;
    json_t *object = json_object();
    rtk_json_set(object, "repeats", json_boolean(repeats));
    rtk_json_set(object, "signal", rtk_json_text(repeats ? signal : NULL));
    rtk_json_set(object, "frame", rtk_json_frame(crash->frame));
    rtk_json_set(object, "stack", rtk_stack_json(crash->stack));
    rtk_json_set(object, "source", rtk_source_json(&crash->excerpt, crash->stack));
    rtk_print(RTK_PLAIN, "{\"result\": \"crashed\", \"crash\": ");
    rtk_print_json_part(object);
    rtk_print(RTK_PLAIN, ", \"inputs\": [");
    if (repeats) {
        print_inputs(arguments, log, crash->frame);
    }
    rtk_print_line("]}");
}

void rtk_show_crash(const rtk_arguments *arguments, const rtk_opened_log *log,
                    const rtk_launch *launch)
{
    const rtk_control control = {.timeout_seconds = arguments->timeout};
    char signal[SIGNAL_SIZE];
    rtk_crash crash;
    rtk_error error;
    if (!rtk_crash_replay(&crash, (rtk_named_log){log->log_path, log->name}, launch, &control,
                          arguments->source_root, &error)) {
        rtk_warn("the crash has no stack: %s", error.message);
    }
    rtk_signal_describe(crash.run.exit.signal, signal, sizeof signal);
    if (arguments->json) {
        signal[strcspn(signal, ",")] = '\0';
        print_json(arguments, &crash, log->log, signal);
    } else if (crash.run.outcome != RTK_RUN_CRASHED) {
        rtk_print_line("The crash did not repeat in a second replay");
    } else {
        rtk_print(RTK_RED, "The replay crashed (%s)", signal);
        rtk_end_line();
        print_stack(&crash);
        print_inputs(arguments, log->log, crash.frame);
    }
    rtk_crash_free(&crash);
}
