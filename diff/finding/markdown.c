/* Lays a finding's words out as Markdown. */
#include "diff/finding/markdown.h"

#include "support/text/escape.h"

static void put_text(rtk_buffer *out, const char *text)
{
    rtk_put_escaped(out, rtk_span_of(text), RTK_ESCAPE_MARKDOWN);
}

void rtk_put_markdown_row(rtk_buffer *out, const char *const *cells, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        rtk_put_string(out, "| ");
        put_text(out, cells[i]);
        rtk_put_string(out, i + 1 < count ? " " : " |");
    }
}

static void put_line(rtk_buffer *out, const rtk_finding_text_line *line, bool starts_block)
{
    switch (line->kind) {
    case RTK_TEXT_LINE_HEADLINE:
        rtk_put_string(out, "### ");
        put_text(out, line->text[0]);
        break;
    case RTK_TEXT_LINE_ENTRY:
        if (*line->label != '\0') {
            rtk_put_format(out, "**%s:** ", line->label);
        }
        put_text(out, line->text[0]);
        break;
    case RTK_TEXT_LINE_ITEM:
        rtk_put_string(out, "- ");
        put_text(out, line->text[0]);
        break;
    case RTK_TEXT_LINE_CHANGE:
        rtk_put_string(out, starts_block ? "| Cell | Left | Right | |\n|---|---|---|---|\n" : "");
        rtk_put_markdown_row(out, line->text, RTK_TEXT_LINE_COLUMNS);
        break;
    case RTK_TEXT_LINE_STEP:
        rtk_put_string(out, starts_block ? "| When | Line | Function | Step |\n|---|---|---|---|\n"
                                         : "");
        rtk_put_markdown_row(out, line->text, RTK_TEXT_LINE_COLUMNS);
        break;
    case RTK_TEXT_LINE_CODE:
        /* Unlike a fence, an indented block cannot be closed from within. The comment ends a list
         * before it, which would take the block for a paragraph of its last item. */
        rtk_put_string(out,
                       starts_block && line[-1].kind == RTK_TEXT_LINE_ITEM ? "<!-- -->\n\n" : "");
        rtk_put_string(out, "    ");
        rtk_put_escaped(out, rtk_span_of(line->text[0]), RTK_ESCAPE_TERMINAL);
        break;
    }
    rtk_put_u8(out, '\n');
}

void rtk_put_finding_markdown(rtk_buffer *out, const rtk_finding *finding, uint32_t parts)
{
    rtk_finding_text wording;
    out->failed |=
        !rtk_finding_text_init(&wording, finding, parts | RTK_TEXT_EXACT, RTK_MAX_LISTED);
    for (size_t i = 0; i < wording.count; i++) {
        const rtk_finding_text_line *line = &wording.lines[i];
        const bool starts_block =
            i > 0 && (line->kind == RTK_TEXT_LINE_ENTRY || line->kind != line[-1].kind);
        rtk_put_string(out, starts_block ? "\n" : "");
        put_line(out, line, starts_block);
    }
    for (size_t i = 0; i < finding->warnings.count; i++) {
        rtk_put_string(out, "\n**Warning:** ");
        put_text(out, finding->warnings.items[i]);
        rtk_put_u8(out, '\n');
    }
    rtk_finding_text_free(&wording);
}
