/* A verification for GitHub Actions: an annotation for each failure, and the Markdown that
 * serves as the step's summary. */
#include "cli/verify/report.h"

#include "diff/finding/sentences.h"
#include "support/os/files.h"

/* GitHub shows ten errors a step. */
enum { MAX_ANNOTATIONS = 10 };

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

/* GitHub knows a file by its path in the repository, which is the current folder. */
static void put_source_path(rtk_buffer *out, const char *file, const char *source_root)
{
    rtk_buffer named = {0};
    rtk_buffer real = {0};
    rtk_buffer here = {0};
    const bool is_relative = source_root != NULL && *file != '/';
    rtk_put_format(&named, "%s%s%s", is_relative ? source_root : "", is_relative ? "/" : "", file);
    rtk_put_real_path(&real, rtk_buffer_string(&named));
    rtk_put_real_path(&here, ".");
    const char *beneath = rtk_path_beneath(rtk_buffer_string(&here), rtk_buffer_string(&real));
    rtk_put_escaped(out, rtk_span_of(beneath != NULL ? beneath : rtk_buffer_string(&named)),
                    RTK_ESCAPE_TERMINAL);
    rtk_buffer_free(&named);
    rtk_buffer_free(&real);
    rtk_buffer_free(&here);
}

/* It is put on the root's line, if that is known, and otherwise on the log. */
static void put_annotation(rtk_buffer *out, const rtk_verification *all,
                           const rtk_verified_log *log, size_t platform, const char *source_root)
{
    const rtk_finding *finding = &log->checks[platform].disagreement;
    const rtk_call *root =
        finding->chain.root.kind != RTK_ROOT_NONE ? rtk_finding_call(finding) : NULL;
    rtk_buffer text = {0};
    if (root != NULL) {
        put_source_path(&text, root->file, source_root);
    } else {
        rtk_put_escaped(&text, rtk_span_of(log->name), RTK_ESCAPE_TERMINAL);
    }
    rtk_put_string(out, "::error file=");
    put_command_text(out, rtk_buffer_span(&text), true);
    if (root != NULL) {
        rtk_put_format(out, ",line=%d", (int)root->line);
    }
    rtk_put_string(out, ",title=");
    put_command_text(out, rtk_span_of(rtk_log_status_phrase(all, log)), true);
    rtk_put_string(out, "::");
    text.size = 0;
    if (root != NULL) {
        rtk_put_escaped(&text, rtk_span_of(log->name), RTK_ESCAPE_TERMINAL);
        rtk_put_string(&text, ": ");
    }
    rtk_put_check_explanation(&text, all, log, platform);
    put_command_text(out, (rtk_span){text.data, text.size > 0 ? text.size - 1 : 0}, false);
    rtk_put_string(out, "\n");
    out->failed |= text.failed;
    rtk_buffer_free(&text);
}

void rtk_put_github_annotations(rtk_buffer *out, const rtk_verification *all,
                                const char *source_root)
{
    const size_t columns = all->platform_count;
    size_t total = 0;
    for (size_t i = 0; i < all->log_count * columns; i++) {
        total += rtk_check_is_bad(all, &all->logs[i / columns], i % columns);
    }
    const size_t most = total > MAX_ANNOTATIONS ? MAX_ANNOTATIONS - 1 : total;
    for (size_t i = 0, shown = 0; shown < most; i++) {
        if (rtk_check_is_bad(all, &all->logs[i / columns], i % columns)) {
            put_annotation(out, all, &all->logs[i / columns], i % columns, source_root);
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

void rtk_put_verify_markdown(rtk_buffer *out, const rtk_verification *all, size_t most_bytes)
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
    for (size_t i = 0; i < all->log_count && (whole = out->size < most_bytes / 2); i++) {
        put_row(out, all, &all->logs[i]);
    }
    for (size_t i = 0; i < all->log_count && out->size < most_bytes; i++) {
        put_details(out, all, &all->logs[i]);
    }
    if (!whole || out->size >= most_bytes) {
        rtk_put_string(out, "\nThis summary is cut short; the step's log has the rest.\n");
    }
}
