/* Why: the finding in the report's own words, its cause first. For one log, what the log is. */
#include "diff/finding/finding_text.h"
#include "tui/actions.h"
#include "tui/views/view.h"

#include <inttypes.h>

enum { MOST_LISTED = 5, WIDTH_FOR_SOURCE = 160 };

static void add_line(tui_page *page, const rtk_finding_text_line *line)
{
    const char *const *text = line->text;
    page->call = line->call;
    if (line->kind == RTK_TEXT_LINE_CHANGE) {
        tui_page_add(page, "", TUI_PLAIN, "%s  left %s  right %s  %s", text[0], text[1], text[2],
                     text[3]);
    } else if (line->kind == RTK_TEXT_LINE_STEP) {
        rtk_buffer step = {0};
        rtk_put_step_line(&step, line, (size_t)tui_most(0, page->width - page->label_width));
        tui_page_add(page, "", TUI_PLAIN, "%s", rtk_buffer_string(&step));
        rtk_buffer_free(&step);
    } else if (line->kind == RTK_TEXT_LINE_CODE && line->call != NULL) {
        tui_page_add_line(page, "", line->marked ? TUI_WARNING : TUI_PLAIN, text[0]);
    } else {
        const bool stands_out = line->kind == RTK_TEXT_LINE_ENTRY && line->call != NULL;
        tui_page_add(page, line->label, stands_out ? TUI_BOLD : TUI_PLAIN, "%s", text[0]);
    }
    page->call = NULL;
}

/* The lines of the topics from `first` to `last`. Source is left out if a pane shows it. */
static void add_topics(tui_page *page, const rtk_finding_text *wording, rtk_topic first,
                       rtk_topic last, bool has_pane)
{
    for (size_t i = 0; i < wording->count; i++) {
        const rtk_finding_text_line *line = &wording->lines[i];
        const bool is_source = line->topic == RTK_TOPIC_SOURCE ||
                               (line->kind == RTK_TEXT_LINE_CODE && line->call != NULL);
        if (line->topic >= first && line->topic <= last && !(is_source && has_pane)) {
            add_line(page, line);
        }
    }
}

static void shorten(size_t *count)
{
    *count = *count < MOST_LISTED ? *count : MOST_LISTED;
}

static bool has_source_pane(const tui_app *app)
{
    const rtk_finding *finding = app->session.finding;
    return app->canvas.width >= WIDTH_FOR_SOURCE && finding != NULL &&
           finding->first.site.excerpt.line_count + finding->chain.root.excerpt.line_count > 0;
}

static void add_finding(tui_app *app, tui_page *page)
{
    /* The other views list the differences in full. */
    rtk_finding brief = *app->session.finding;
    rtk_differences *kinds[] = {&brief.first.state, &brief.first.inputs, &brief.first.setup};
    for (size_t i = 0; i < RETICK_COUNT(kinds); i++) {
        if (kinds[i]->cells != RTK_UNKNOWN) {
            shorten(&kinds[i]->change_count);
        }
        shorten(&kinds[i]->lone_row_count);
    }
    rtk_finding_text finding_text;
    if (rtk_finding_text_init(&finding_text, &brief, RTK_TEXT_WHOLE | RTK_TEXT_WRITE_STACK,
                              RTK_MAX_LISTED)) {
        tui_page_add(page, "Finding", TUI_BOLD, "%s", finding_text.lines[0].text[0]);
        for (size_t i = 0; i < brief.warnings.count; i++) {
            tui_page_add(page, "Warning", TUI_WARNING, "%s", brief.warnings.items[i]);
        }
        for (rtk_topic topic = RTK_TOPIC_ROOT; topic <= RTK_TOPIC_NEXT; topic++) {
            add_topics(page, &finding_text, topic, topic, has_source_pane(app));
        }
        if (brief.result == RTK_DIVERGED && app->session.options.bisect == NULL) {
            tui_page_add(page, "No line", TUI_PLAIN,
                         "logs hold no stack. For the phase, the line and its source, name the two "
                         "programs:");
            tui_add_bisect_advice(app, page);
        }
        tui_page_skip(page);
        add_topics(page, &finding_text, RTK_TOPIC_LEFT, RTK_TOPIC_NOTE, false);
    }
    rtk_finding_text_free(&finding_text);
}

static void add_problem(const tui_session *session, tui_page *page)
{
    const char *label = "Output";
    tui_page_add(page, "Trouble", TUI_BAD, "%s", session->problem.message);
    for (const char *line = session->rerun_output; *line != '\0'; label = "") {
        const size_t size = strcspn(line, "\n");
        tui_page_add(page, label, TUI_PLAIN, "%.*s", (int)size, line);
        line += size + (line[size] == '\n');
    }
}

static void add_log(const rtk_log *log, tui_page *page)
{
    const rtk_log_info *info = rtk_log_describe(log);
    const rtk_header *header = &info->header;
    const char *const facts[][2] = {
        {"Program", header->program},   {"Build", header->build},
        {"Match", header->match},       {"Peer", header->peer},
        {"Platform", header->platform}, {"Compiler", header->compiler},
        {"Floats", header->float_mode}, {"Level", rtk_level_name(header->level)},
        {"Damage", info->damage},       {"Failure", info->failure_message}};
    for (size_t i = 0; i < RETICK_COUNT(facts); i++) {
        if (facts[i][1] != NULL && *facts[i][1] != '\0') {
            tui_page_add(page, facts[i][0], TUI_PLAIN, "%s", facts[i][1]);
        }
    }
    tui_page_add(page, "Frames", TUI_PLAIN, "%" PRId64 " to %" PRId64, info->first_frame,
                 info->last_frame);
    tui_page_add(page, "Size", TUI_PLAIN, "%" PRIu64 " bytes", info->size);
    const rtk_schema *schema = rtk_log_schema(log);
    for (uint32_t i = 0; i < schema->table_count; i++) {
        const rtk_table *table = schema->tables[i];
        tui_page_add(page, i == 0 ? "Tables" : "", TUI_PLAIN, "%s: %s, %" PRIu32 " field%s",
                     table->name, (table->flags & RETICK_INPUT) != 0 ? "input" : "state",
                     table->field_count, rtk_plural(table->field_count));
    }
}

static void compose(tui_app *app, tui_page *page, int width)
{
    const tui_session *session = &app->session;
    tui_page_init(page, &app->canvas, width, RTK_LABEL_WIDTH);
    if (session->search_state == TUI_FOUND) {
        add_finding(app, page);
    } else if (session->search_state == TUI_FAILED) {
        add_problem(session, page);
    } else if (session->search_state == TUI_ONE_LOG) {
        add_log(session->options.opened_logs[0].log, page);
    } else {
        tui_page_add(page, "Finding", TUI_DIM, "none yet");
    }
}

static void draw(tui_app *app, tui_box box)
{
    const tui_box source = tui_cut_right(&box, has_source_pane(app) ? box.width * 11 / 20 : 0);
    tui_reader_draw(app, box, compose);
    if (source.width > 0 && !tui_draw_source(app, source, tui_reader_call(app, compose))) {
        tui_draw_source(app, source, NULL);
    }
}

static bool act(tui_app *app, tui_request request, int step)
{
    if (request == TUI_EDIT || request == TUI_OPEN) {
        tui_edit(app, tui_reader_call(app, compose));
        return true;
    }
    return tui_reader_move(app, request, step, compose);
}

static void search(tui_app *app, const char *query, bool forward)
{
    tui_reader_search(app, query, forward, compose);
}

const tui_view tui_why_view = {.name = "Why",
                               .line_label = "line",
                               .draw = draw,
                               .act = act,
                               .click = tui_reader_click,
                               .search = search};
