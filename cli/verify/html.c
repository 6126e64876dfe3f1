/* A verification as one page: the grid, and then each failure with its finding. */
#include "cli/verify/report.h"

#include "diff/finding/html.h"

static void put_grid(rtk_buffer *out, const rtk_verification *all)
{
    const char *headings[RTK_MAX_PLATFORMS + 1] = {"Log"};
    for (size_t platform = 0; platform < all->platform_count; platform++) {
        headings[platform + 1] = all->platforms[platform].name;
    }
    rtk_put_html_table(out, headings, all->platform_count + 1);
    rtk_buffer mark = {0};
    for (const rtk_verified_log *log = all->logs; log < all->logs + all->log_count; log++) {
        rtk_put_string(out, "<tr>");
        rtk_put_html_element(out, "td", log->name);
        for (size_t platform = 0; platform < all->platform_count; platform++) {
            mark.size = 0;
            rtk_put_check_mark(&mark, all, log, platform);
            rtk_put_string(out, "<td>");
            rtk_put_html_element(out, rtk_check_is_bad(all, log, platform) ? "mark" : "span",
                                 rtk_buffer_string(&mark));
            rtk_put_string(out, "</td>");
        }
        rtk_put_string(out, "</tr>\n");
    }
    rtk_buffer_free(&mark);
    rtk_put_html_table_end(out);
}

static void put_explanations(rtk_buffer *out, const rtk_verification *all,
                             const rtk_verified_log *log)
{
    rtk_buffer details = {0};
    rtk_buffer text = {0};
    for (size_t platform = 0; platform < all->platform_count; platform++) {
        rtk_put_check_explanation(&details, all, log, platform);
    }
    rtk_put_log_caveats(&details, all, log);
    if (details.size > 0) {
        rtk_put_format(&text, "%s: %s", log->name, rtk_log_status_phrase(all, log));
        rtk_put_html_element(out, "h2", rtk_buffer_string(&text));
        rtk_put_string(out, "<pre>");
        rtk_span rest = rtk_buffer_span(&details);
        for (rtk_span line; rtk_take_line(&rest, &line); rtk_put_u8(out, '\n')) {
            text.size = 0;
            rtk_put_bytes(&text, line.data, line.size);
            rtk_put_html_text(out, rtk_buffer_string(&text));
        }
        rtk_put_string(out, "</pre>\n");
    }
    out->failed |= details.failed;
    rtk_buffer_free(&details);
    rtk_buffer_free(&text);
}

/* A disagreement between platforms has the root, which one with the baseline cannot have. */
static void put_findings(rtk_buffer *out, const rtk_verification *all, const rtk_verified_log *log)
{
    for (size_t platform = 0; platform < all->platform_count; platform++) {
        const rtk_check *check = &log->checks[platform];
        const rtk_finding *finding =
            check->disagreement.result == RTK_DIVERGED ? &check->disagreement : &check->finding;
        if (finding->result == RTK_DIVERGED && rtk_check_is_bad(all, log, platform)) {
            rtk_put_string(out, "<details><summary>The whole finding on ");
            rtk_put_html_text(out, all->platforms[platform].name);
            rtk_put_string(out, "</summary>\n");
            rtk_put_finding_html(out, finding);
            rtk_put_string(out, "</details>\n");
        }
    }
}

void rtk_put_verify_html(rtk_buffer *out, const rtk_verification *all)
{
    rtk_buffer totals = {0};
    rtk_put_verify_totals(&totals, all);
    rtk_put_html_start(out, "retick verify");
    rtk_put_html_element(out, "h1", rtk_buffer_string(&totals));
    rtk_buffer_free(&totals);
    put_grid(out, all);
    for (size_t i = 0; i < all->log_count; i++) {
        put_explanations(out, all, &all->logs[i]);
        put_findings(out, all, &all->logs[i]);
    }
    rtk_put_html_end(out);
}
