/* One self-contained page of HTML. It has no script, and its policy lets it load nothing.
 *
 * Each function appends to `out`, and escapes the text that it is given. */
#ifndef RTK_HTML_H
#define RTK_HTML_H

#include "diff/finding/finding_text.h"

/* All else goes between these two. */
void rtk_put_html_start(rtk_buffer *out, const char *title);
void rtk_put_html_end(rtk_buffer *out);

void rtk_put_html_text(rtk_buffer *out, const char *text);
/* `tag` may have attributes, and is our own text. */
void rtk_put_html_element(rtk_buffer *out, const char *tag, const char *text);

/* A table is its headings, its rows, and its end. */
void rtk_put_html_table(rtk_buffer *out, const char *const *headings, size_t count);
void rtk_put_html_row(rtk_buffer *out, const char *const *cells, size_t count);
void rtk_put_html_table_end(rtk_buffer *out);

/* A finding as a part of a page (finding_html.c), and as a whole one. */
void rtk_put_finding_html(rtk_buffer *out, const rtk_finding *finding);
void rtk_put_finding_page(rtk_buffer *out, const rtk_finding *finding);

/* How far the difference had spread, frame by frame; nothing if that is not known (plot_html.c). */
void rtk_put_spread_plot(rtk_buffer *out, const rtk_finding *finding);

#endif
