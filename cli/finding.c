/* Lays a finding's words out for a terminal. */
#include "cli/finding.h"

#include "diff/finding/digits.h"
#include "diff/finding/html.h"
#include "diff/finding/markdown.h"
#include "support/os/output.h"
#include "support/text/escape.h"

enum { BRIEF_LIST = 10, LINE_WIDTH = 80, ITEM_INDENT = 2, WIDEST_COLUMN = 40 };

/* Two numbers that start with this many characters alike are hard to tell apart by eye. */
enum { MANY_SHARED_DIGITS = 5 };

static int padding(const char *text, size_t width)
{
    const size_t used = rtk_text_width(text);
    return used < width ? (int)(width - used) : 0;
}

static void print_row(const char *const text[RTK_TEXT_LINE_COLUMNS],
                      const size_t widths[RTK_TEXT_LINE_COLUMNS], bool is_heading)
{
    static const rtk_style styles[RTK_TEXT_LINE_COLUMNS] = {RTK_BOLD, RTK_RED, RTK_GREEN, RTK_DIM};
    const int columns = RTK_TEXT_LINE_COLUMNS - (*text[RTK_TEXT_LINE_COLUMNS - 1] == '\0' ? 1 : 0);
    for (int column = 0; column < columns; column++) {
        const int gap = column > 0 ? padding(text[column - 1], widths[column - 1]) : 0;
        rtk_print(RTK_PLAIN, "%*s", gap + ITEM_INDENT, "");
        const int plain = column == 1 || column == 2 ? (int)rtk_shared_digits(text[1], text[2]) : 0;
        rtk_print(RTK_PLAIN, "%.*s", plain, text[column]);
        rtk_print(is_heading ? RTK_DIM : styles[column], "%s", text[column] + plain);
    }
    rtk_end_line();
}

/* Marks the first digit that differs, for where there is no colour. */
static void print_carets(const char *const text[RTK_TEXT_LINE_COLUMNS],
                         const size_t widths[RTK_TEXT_LINE_COLUMNS])
{
    const size_t shared = rtk_shared_digits(text[1], text[2]);
    if (shared >= MANY_SHARED_DIGITS && rtk_text_width(text[0]) <= widths[0] &&
        rtk_text_width(text[1]) <= widths[1]) {
        rtk_print(RTK_DIM, "%*s^%*s^", (int)(ITEM_INDENT + widths[0] + ITEM_INDENT + shared), "",
                  (int)(widths[1] + ITEM_INDENT - 1), "");
        rtk_end_line();
    }
}

/* Prints the run of changes that starts at `lines`, and returns its length. */
static size_t print_changes(const rtk_finding_text_line *lines, size_t available)
{
    static const char *const headings[RTK_TEXT_LINE_COLUMNS] = {"", "left", "right", ""};
    size_t widths[RTK_TEXT_LINE_COLUMNS] = {0, strlen("left"), strlen("right"), 0};
    size_t count = 0;
    for (; count < available && lines[count].kind == RTK_TEXT_LINE_CHANGE; count++) {
        for (int column = 0; column < RTK_TEXT_LINE_COLUMNS; column++) {
            const size_t width = rtk_text_width(lines[count].text[column]);
            if (width > widths[column] && width <= WIDEST_COLUMN) {
                widths[column] = width;
            }
        }
    }
    print_row(headings, widths, true);
    for (size_t i = 0; i < count; i++) {
        print_row(lines[i].text, widths, false);
        if (i == 0) {
            print_carets(lines[i].text, widths);
        }
    }
    return count;
}

static void print_text_line(const rtk_finding_text_line *line, rtk_style verdict)
{
    if (line->kind == RTK_TEXT_LINE_ENTRY) {
        rtk_print(RTK_CYAN, "%s", line->label);
        rtk_print(RTK_PLAIN, "%*s", padding(line->label, RTK_LABEL_WIDTH), "");
        rtk_print_wrapped(RTK_LABEL_WIDTH, line->text[0]);
        return;
    }
    if (line->kind == RTK_TEXT_LINE_HEADLINE) {
        rtk_print(verdict, "%s", line->text[0]);
    } else if (line->kind == RTK_TEXT_LINE_STEP) {
        rtk_buffer text = {0};
        rtk_put_step_line(&text, line, LINE_WIDTH - ITEM_INDENT);
        rtk_print(RTK_PLAIN, "%*s%s", ITEM_INDENT, "", rtk_buffer_string(&text));
        rtk_buffer_free(&text);
    } else {
        rtk_print(RTK_PLAIN, "%*s",
                  line->kind == RTK_TEXT_LINE_ITEM ? RTK_LABEL_WIDTH : ITEM_INDENT, "");
        rtk_print(line->marked ? RTK_BOLD : RTK_PLAIN, "%s", line->text[0]);
    }
    rtk_end_line();
}

void rtk_print_finding(const rtk_arguments *arguments, const rtk_finding *finding, uint32_t parts)
{
    if (arguments->markdown) {
        rtk_buffer markdown = {0};
        rtk_put_finding_markdown(&markdown, finding, parts);
        rtk_print_buffer(&markdown);
        rtk_buffer_free(&markdown);
        return;
    }
    rtk_finding_text text;
    if (!rtk_finding_text_init(&text, finding, parts | (arguments->all ? RTK_TEXT_EXACT : 0),
                               arguments->all ? RTK_MAX_LISTED : BRIEF_LIST)) {
        rtk_print_buffer(&(rtk_buffer){.failed = true});
    }
    static const rtk_style styles[] = {[RTK_VERDICT_SAME] = RTK_GREEN,
                                       [RTK_VERDICT_DIFFERENT] = RTK_RED,
                                       [RTK_VERDICT_INCONCLUSIVE] = RTK_YELLOW};
    for (size_t i = 0; i < text.count;) {
        if (text.lines[i].kind == RTK_TEXT_LINE_CHANGE) {
            i += print_changes(text.lines + i, text.count - i);
        } else {
            print_text_line(&text.lines[i++], styles[rtk_verdict_of(finding)]);
        }
    }
    rtk_finding_text_free(&text);
}

void rtk_print_warnings(const rtk_finding *finding)
{
    for (size_t i = 0; i < finding->warnings.count; i++) {
        rtk_warn("%s", finding->warnings.items[i]);
    }
}

int rtk_finding_exit(const rtk_finding *finding)
{
    const rtk_verdict verdict = rtk_verdict_of(finding);
    if (verdict == RTK_VERDICT_INCONCLUSIVE && finding->gaps.count > 0 &&
        !rtk_is_terminal(stdout)) {
        const rtk_gap *gap = &finding->gaps.items[0];
        rtk_complain("inconclusive: %s; %s", gap->what, gap->remedy);
    }
    return (int)verdict;
}

int rtk_write_html(const rtk_arguments *arguments, rtk_buffer *page, int code)
{
    rtk_error error;
    const bool is_written = page->failed
                                ? RTK_FAIL_MEMORY(&error)
                                : rtk_output_write(arguments->html, rtk_buffer_span(page), &error);
    rtk_buffer_free(page);
    return is_written ? code : rtk_trouble(&error);
}

int rtk_show_finding(const rtk_arguments *arguments, const rtk_finding *finding, uint32_t parts)
{
    rtk_print_warnings(finding);
    if (arguments->json) {
        rtk_print_json(rtk_finding_json(finding));
    } else {
        rtk_print_finding(arguments, finding, parts);
    }
    const int code = rtk_finding_exit(finding);
    if (arguments->html == NULL) {
        return code;
    }
    rtk_buffer page = {0};
    rtk_put_finding_page(&page, finding);
    return rtk_write_html(arguments, &page, code);
}
