/* A finding as Markdown, for a bug report. */
#ifndef RTK_MARKDOWN_H
#define RTK_MARKDOWN_H

#include "diff/finding/finding_text.h"

/* Appends to `out`, with no NUL. Check `out->failed` afterwards. */
void rtk_put_finding_markdown(rtk_buffer *out, const rtk_finding *finding, uint32_t parts);

/* A row of a table, without its line break. */
void rtk_put_markdown_row(rtk_buffer *out, const char *const *cells, size_t count);

#endif
