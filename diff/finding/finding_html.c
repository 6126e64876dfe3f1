/* Lays a finding's words out as HTML. Each label becomes a heading. A page has room for what a
 * terminal leaves out: each step's source and stack, a plot, and all that is known of the sides. */
#include "diff/finding/html.h"

#include "diff/finding/digits.h"
#include "diff/finding/sentences.h"
#include "support/text/escape.h"

static void put_step_source(rtk_buffer *out, const rtk_chain_step *step)
{
    const rtk_call *call = rtk_excerpt_call(&step->excerpt, step->stack);
    rtk_buffer text = {0};
    for (uint32_t i = 0; i < step->excerpt.line_count; i++) {
        rtk_put_string(out, i == 0 ? "<pre>" : "\n");
        text.size = 0;
        const bool is_marked = rtk_put_excerpt_line(&text, &step->excerpt, call, i);
        rtk_put_html_element(out, is_marked ? "mark" : "span", rtk_buffer_string(&text));
    }
    rtk_put_string(out, call != NULL ? "</pre>\n" : "");
    rtk_put_string(out, "<details><summary>Stack</summary><ul>");
    for (uint32_t i = 0; i < step->stack.depth; i++) {
        text.size = 0;
        rtk_put_call(&text, &step->stack.calls[i]);
        rtk_put_html_element(out, "li", rtk_buffer_string(&text));
    }
    rtk_put_string(out, "</ul></details>");
    rtk_buffer_free(&text);
}

static void put_step(rtk_buffer *out, const rtk_finding_text_line *line)
{
    rtk_put_string(out, "<li>");
    rtk_put_html_element(out, "b", line->text[3]);
    rtk_put_string(out, "<div class=\"faint\">");
    rtk_put_html_text(out, line->text[0]);
    rtk_put_string(out, ", ");
    rtk_put_html_text(out, line->text[1]);
    rtk_put_string(out, " in ");
    rtk_put_html_text(out, line->text[2]);
    rtk_put_string(out, "</div>");
    put_step_source(out, line->step);
    rtk_put_string(out, "</li>\n");
}

/* The digits that differ are marked, and the pointer shows all of them. */
static void put_value(rtk_buffer *out, const rtk_finding_text_line *line, rtk_side side)
{
    const char *own = line->text[1 + side];
    const size_t shared = rtk_shared_digits(own, line->text[1 + rtk_other_side(side)]);
    const size_t marked = shared > 0 ? strcspn(own + shared, " ") : 0;
    rtk_buffer part = {0};
    rtk_put_string(out, "<td title=\"");
    rtk_put_html_text(out, line->change->value[side] != NULL ? line->change->value[side] : "");
    rtk_put_string(out, "\">");
    rtk_put_bytes(&part, own, shared);
    rtk_put_html_text(out, rtk_buffer_string(&part));
    part.size = 0;
    rtk_put_bytes(&part, own + shared, marked);
    rtk_put_html_element(out, "mark", rtk_buffer_string(&part));
    rtk_put_html_text(out, own + shared + marked);
    rtk_put_string(out, "</td>");
    rtk_buffer_free(&part);
}

static void put_change(rtk_buffer *out, const rtk_finding_text_line *line)
{
    rtk_put_string(out, "<tr>");
    rtk_put_html_element(out, "td", line->text[0]);
    put_value(out, line, RTK_LEFT);
    put_value(out, line, RTK_RIGHT);
    rtk_put_html_element(out, "td class=\"faint\"", line->text[3]);
    rtk_put_string(out, "</tr>\n");
}

static void put_entry(rtk_buffer *out, const rtk_finding_text_line *line,
                      const rtk_finding *finding)
{
    const bool starts_topic = *line->label != '\0' && line->topic != line[-1].topic;
    if (starts_topic) {
        rtk_put_html_element(out, "h2", line->label);
    }
    rtk_put_html_element(out,
                         starts_topic && line->topic == RTK_TOPIC_ROOT ? "p class=\"root\"" : "p",
                         line->text[0]);
    rtk_put_u8(out, '\n');
    if (line->topic == RTK_TOPIC_SPREAD) {
        rtk_put_spread_plot(out, finding);
    }
}

static const char *headline_tag(const rtk_finding *finding)
{
    if (finding->result == RTK_DIVERGED) {
        return "h1 class=\"bad\"";
    }
    return finding->gaps.count == 0 && finding->question.cell == NULL ? "h1 class=\"good\"" : "h1";
}

static void put_line(rtk_buffer *out, const rtk_finding_text_line *line, const rtk_finding *finding)
{
    switch (line->kind) {
    case RTK_TEXT_LINE_HEADLINE:
        rtk_put_html_element(out, headline_tag(finding), line->text[0]);
        break;
    case RTK_TEXT_LINE_ENTRY:
        put_entry(out, line, finding);
        break;
    case RTK_TEXT_LINE_ITEM:
        rtk_put_html_element(out, "li", line->text[0]);
        break;
    case RTK_TEXT_LINE_CHANGE:
        put_change(out, line);
        break;
    case RTK_TEXT_LINE_STEP:
        put_step(out, line);
        break;
    case RTK_TEXT_LINE_CODE:
        rtk_put_html_element(out, line->marked ? "mark" : "span", line->text[0]);
        rtk_put_u8(out, '\n');
        break;
    }
}

static void put_lines(rtk_buffer *out, const rtk_finding_text *wording, const rtk_finding *finding)
{
    /* What stands before and after a run of lines of one kind. */
    static const char *const around[][2] = {
        [RTK_TEXT_LINE_HEADLINE] = {"", "\n"},
        [RTK_TEXT_LINE_ENTRY] = {"", ""},
        [RTK_TEXT_LINE_ITEM] = {"<ul>", "</ul>\n"},
        [RTK_TEXT_LINE_CHANGE] = {"<table class=\"cells\">\n<tr><th>Cell</th><th>Left</th>"
                                  "<th>Right</th><th></th></tr>\n",
                                  "</table>\n"},
        [RTK_TEXT_LINE_STEP] = {"<ol>\n", "</ol>\n"},
        [RTK_TEXT_LINE_CODE] = {"<pre>", "</pre>\n"}};
    for (size_t i = 0; i < wording->count; i++) {
        const rtk_finding_text_line *line = &wording->lines[i];
        const bool is_first = i == 0 || line[-1].kind != line->kind;
        const bool is_last = i + 1 == wording->count || line[1].kind != line->kind;
        rtk_put_string(out, is_first ? around[line->kind][0] : "");
        put_line(out, line, finding);
        rtk_put_string(out, is_last ? around[line->kind][1] : "");
    }
}

/* A fact that neither side has is left out, and one in which they differ is marked. */
static void put_fact(rtk_buffer *out, const char *name, const char *left, const char *right)
{
    const char *const values[RTK_SIDES] = {left != NULL ? left : "", right != NULL ? right : ""};
    if (*values[RTK_LEFT] == '\0' && *values[RTK_RIGHT] == '\0') {
        return;
    }
    const bool differs = strcmp(values[RTK_LEFT], values[RTK_RIGHT]) != 0;
    rtk_put_string(out, "<tr>");
    rtk_put_html_element(out, "th", name);
    for (int side = 0; side < RTK_SIDES; side++) {
        rtk_put_string(out, "<td>");
        rtk_put_html_element(out, differs ? "mark" : "span", values[side]);
        rtk_put_string(out, "</td>");
    }
    rtk_put_string(out, "</tr>\n");
}

static void put_sides(rtk_buffer *out, const rtk_finding *finding)
{
    static const char *const headings[] = {"", "Left", "Right"};
    const rtk_side_summary *left = &finding->sides[RTK_LEFT];
    const rtk_side_summary *right = &finding->sides[RTK_RIGHT];
    if (left->name == NULL && right->name == NULL) {
        return;
    }
    rtk_put_html_element(out, "h2", "The two sides");
    rtk_put_html_table(out, headings, RETICK_COUNT(headings));
    put_fact(out, "Run", left->name, right->name);
    put_fact(out, "Build", left->build, right->build);
    put_fact(out, "Platform", left->platform, right->platform);
    put_fact(out, "Compiler", left->compiler, right->compiler);
    put_fact(out, "Floats", left->float_mode, right->float_mode);
    put_fact(out, "libretick", left->library, right->library);
    rtk_put_html_table_end(out);
}

void rtk_put_finding_html(rtk_buffer *out, const rtk_finding *finding)
{
    rtk_finding_text wording;
    out->failed |=
        !rtk_finding_text_init(&wording, finding, RTK_TEXT_WHOLE & ~RTK_TEXT_SIDES, RTK_MAX_LISTED);
    put_lines(out, &wording, finding);
    rtk_finding_text_free(&wording);
    for (size_t i = 0; i < finding->warnings.count; i++) {
        rtk_put_string(out, i == 0 ? "<h2>Warning</h2>" : "");
        rtk_put_html_element(out, "p", finding->warnings.items[i]);
    }
    put_sides(out, finding);
}

void rtk_put_finding_page(rtk_buffer *out, const rtk_finding *finding)
{
    rtk_finding_text headline;
    if (rtk_finding_text_init(&headline, finding, RTK_TEXT_HEADLINE, 0)) {
        rtk_put_html_start(out, headline.lines[0].text[0]);
        rtk_put_finding_html(out, finding);
        rtk_put_html_end(out);
    } else {
        out->failed = true;
    }
    rtk_finding_text_free(&headline);
}
