/* A verification for GitHub Actions: an annotation for each failure, and the step's summary. */
#include "cli/verify/report.h"

/* GitHub refuses a summary of more than 1 MiB, and shows ten errors a step. */
enum { MAX_SUMMARY_BYTES = 900 << 10, MAX_ANNOTATIONS = 10 };

/* A workflow command's message may not hold the first three of these, nor a property any. */
static void put_command_text(rtk_buffer *out, rtk_span text, bool is_property)
{
    const char *special = is_property ? "%\r\n:," : "%\r\n";
    for (size_t i = 0; i < text.size; i++) {
        if (strchr(special, text.data[i]) != NULL) {
            rtk_put_format(out, "%%%02X", text.data[i]);
        } else {
            rtk_put_u8(out, text.data[i]);
        }
    }
}

static void put_annotation(rtk_buffer *out, const rtk_verification *all,
                           const rtk_verified_log *log, size_t platform)
{
    rtk_buffer text = {0};
    rtk_put_escaped(&text, rtk_span_of(log->name), RTK_ESCAPE_TERMINAL);
    rtk_put_string(out, "::error file=");
    put_command_text(out, rtk_buffer_span(&text), true);
    rtk_put_string(out, ",title=");
    put_command_text(out, rtk_span_of(rtk_log_status_phrase(all, log)), true);
    rtk_put_string(out, "::");
    text.size = 0;
    rtk_put_check_explanation(&text, all, log, platform);
    put_command_text(out, (rtk_span){text.data, text.size > 0 ? text.size - 1 : 0}, false);
    rtk_put_string(out, "\n");
    out->failed |= text.failed;
    rtk_buffer_free(&text);
}

void rtk_put_github_annotations(rtk_buffer *out, const rtk_verification *all)
{
    const size_t columns = all->platform_count;
    size_t total = 0;
    for (size_t i = 0; i < all->log_count * columns; i++) {
        total += rtk_check_is_bad(all, &all->logs[i / columns], i % columns);
    }
    const size_t most = total > MAX_ANNOTATIONS ? MAX_ANNOTATIONS - 1 : total;
    for (size_t i = 0, shown = 0; shown < most; i++) {
        if (rtk_check_is_bad(all, &all->logs[i / columns], i % columns)) {
            put_annotation(out, all, &all->logs[i / columns], i % columns);
            shown++;
        }
    }
    if (total > most) {
        rtk_put_format(out,
                       "::error title=retick verify::%zu more failed; the step's log has all\n",
                       total - most);
    }
}

static void put_row(rtk_buffer *out, const rtk_verification *all, const rtk_verified_log *log)
{
    rtk_put_string(out, "| ");
    rtk_put_escaped(out, rtk_span_of(log->name), RTK_ESCAPE_MARKDOWN);
    for (size_t platform = 0; platform < all->platform_count; platform++) {
        const char *emphasis = rtk_check_is_bad(all, log, platform) ? "**" : "";
        rtk_put_format(out, " | %s", emphasis);
        rtk_put_check_mark(out, all, log, platform);
        rtk_put_string(out, emphasis);
    }
    rtk_put_string(out, " |\n");
}

/* As an indented code block, in which nothing is markup. */
static void put_details(rtk_buffer *out, const rtk_verification *all, const rtk_verified_log *log)
{
    rtk_buffer details = {0};
    for (size_t platform = 0; platform < all->platform_count; platform++) {
        rtk_put_check_explanation(&details, all, log, platform);
    }
    rtk_put_log_caveats(&details, all, log);
    if (details.size > 0) {
        rtk_put_string(out, "\n#### ");
        rtk_put_escaped(out, rtk_span_of(log->name), RTK_ESCAPE_MARKDOWN);
        rtk_put_format(out, ": %s\n\n", rtk_log_status_phrase(all, log));
    }
    rtk_span text = rtk_buffer_span(&details);
    for (rtk_span line; rtk_take_line(&text, &line);) {
        rtk_put_format(out, "    %.*s\n", (int)line.size, (const char *)line.data);
    }
    out->failed |= details.failed;
    rtk_buffer_free(&details);
}

void rtk_put_github_summary(rtk_buffer *out, const rtk_verification *all)
{
    rtk_put_string(out, "\n### retick verify\n\n");
    rtk_put_verify_totals(out, all);
    rtk_put_string(out, "\n\n| Log");
    for (size_t platform = 0; platform < all->platform_count; platform++) {
        rtk_put_string(out, " | ");
        rtk_put_escaped(out, rtk_span_of(all->platforms[platform].name), RTK_ESCAPE_MARKDOWN);
    }
    rtk_put_string(out, " |\n|---|");
    for (size_t platform = 0; platform < all->platform_count; platform++) {
        rtk_put_string(out, "---|");
    }
    rtk_put_string(out, "\n");
    bool whole = true;
    for (size_t i = 0; i < all->log_count && (whole = out->size < MAX_SUMMARY_BYTES / 2); i++) {
        put_row(out, all, &all->logs[i]);
    }
    for (size_t i = 0; i < all->log_count && out->size < MAX_SUMMARY_BYTES; i++) {
        put_details(out, all, &all->logs[i]);
    }
    if (!whole || out->size >= MAX_SUMMARY_BYTES) {
        rtk_put_string(out, "\nThis summary is cut short; the step's log has the rest.\n");
    }
}
