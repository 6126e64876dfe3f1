/* A page's frame, its style, and its plain elements. */
#include "diff/finding/html.h"

#include "support/text/escape.h"

static const char *const style[] = {
    ":root{color-scheme:light dark;--paper:#fff;--ink:#1c2128;--faint:#57606a;--rule:#d0d7de;"
    "--panel:#f6f8fa;--bad:#b3212d;--good:#116329;--mark:#fff1b3;--line:#0958b8}",
    "@media(prefers-color-scheme:dark){:root{--paper:#14171c;--ink:#e2e6ec;--faint:#9da7b3;"
    "--rule:#363c46;--panel:#1d2129;--bad:#ff8d85;--good:#6fd486;--mark:#54430e;--line:#7db8ff}}",
    "body{margin:0 auto;max-width:62rem;padding:1rem;background:var(--paper);color:var(--ink);"
    "font:1rem/1.5 system-ui,sans-serif;overflow-wrap:anywhere}",
    "h1{font-size:1.4rem;line-height:1.3}h1.bad{color:var(--bad)}h1.good{color:var(--good)}",
    "h2{font-size:1.05rem;margin:1.8rem 0 .4rem;border-bottom:1px solid var(--rule)}",
    "p,ul{margin:.4rem 0}ul{padding-left:1.4rem}.faint{color:var(--faint)}",
    ".root{font-size:1.15rem;font-weight:600}",
    "code,pre,.cells td{font:.85rem/1.5 ui-monospace,Menlo,Consolas,monospace}",
    "pre{margin:.4rem 0;padding:.5rem;background:var(--panel);overflow-x:auto;border-radius:4px}",
    "mark{background:var(--mark);color:inherit;font-weight:600}",
    "ol{padding-left:1.8rem}ol>li{margin:.9rem 0}summary{cursor:pointer;color:var(--faint)}",
    ".wide{overflow-x:auto}table{border-collapse:collapse;width:100%}",
    "th,td{padding:.25rem .5rem;text-align:left;vertical-align:top;"
    "border-bottom:1px solid var(--rule)}",
    "th{color:var(--faint);font-weight:500;white-space:nowrap}",
    "svg{width:100%;max-width:32rem;font-size:12px}svg text{fill:var(--faint)}",
    "svg line{stroke:var(--rule)}svg circle{fill:var(--line)}",
    "svg polyline{fill:none;stroke:var(--line);stroke-width:2}",
    /* On a phone, a cell's name has a line of its own above its two values. */
    "@media(max-width:36rem){.cells tr{display:grid;grid-template-columns:1fr 1fr;"
    "border-bottom:1px solid var(--rule)}.cells td,.cells th{border:0;padding:.1rem .3rem}"
    ".cells tr>:first-child,.cells tr>:last-child{grid-column:1/-1}"
    ".cells th:first-child,.cells tr>:empty{display:none}}"};

void rtk_put_html_text(rtk_buffer *out, const char *text)
{
    rtk_buffer visible = {0};
    rtk_put_escaped(&visible, rtk_span_of(text), RTK_ESCAPE_TERMINAL);
    for (size_t i = 0; i < visible.size; i++) {
        if (strchr("<>&\"'", visible.data[i]) != NULL) {
            rtk_put_format(out, "&#%d;", visible.data[i]);
        } else {
            rtk_put_u8(out, visible.data[i]);
        }
    }
    out->failed |= visible.failed;
    rtk_buffer_free(&visible);
}

void rtk_put_html_element(rtk_buffer *out, const char *tag, const char *text)
{
    rtk_put_format(out, "<%s>", tag);
    rtk_put_html_text(out, text);
    rtk_put_format(out, "</%.*s>", (int)strcspn(tag, " "), tag);
}

void rtk_put_html_start(rtk_buffer *out, const char *title)
{
    rtk_put_string(out,
                   "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                   "<meta http-equiv=\"Content-Security-Policy\" "
                   "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
                   "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n");
    rtk_put_html_element(out, "title", title);
    rtk_put_string(out, "\n<style>\n");
    for (size_t i = 0; i < RETICK_COUNT(style); i++) {
        rtk_put_format(out, "%s\n", style[i]);
    }
    rtk_put_string(out, "</style>\n</head>\n<body>\n");
}

void rtk_put_html_end(rtk_buffer *out)
{
    rtk_put_string(out, "<p class=\"faint\">Written by retick " RETICK_VERSION
                        "</p>\n</body>\n</html>\n");
}

static void put_cells(rtk_buffer *out, const char *tag, const char *const *cells, size_t count)
{
    rtk_put_string(out, "<tr>");
    for (size_t i = 0; i < count; i++) {
        rtk_put_html_element(out, tag, cells[i]);
    }
    rtk_put_string(out, "</tr>\n");
}

void rtk_put_html_table(rtk_buffer *out, const char *const *headings, size_t count)
{
    rtk_put_string(out, "<div class=\"wide\"><table>\n");
    put_cells(out, "th", headings, count);
}

void rtk_put_html_row(rtk_buffer *out, const char *const *cells, size_t count)
{
    put_cells(out, "td", cells, count);
}

void rtk_put_html_table_end(rtk_buffer *out)
{
    rtk_put_string(out, "</table></div>\n");
}
