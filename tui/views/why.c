/* Why: the finding in the report's own words, its cause first. For one log, what the log is. */
#include "diff/finding/finding_text.h"
#include "tui/actions.h"
#include "tui/views/view.h"

#include <inttypes.h>

enum { MOST_LISTED = 5, WIDTH_FOR_SOURCE = 160, LEAST_STEP_ROWS = 5 };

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
static void add_topics(tui_page *page, const rtk_chain *chain, const rtk_finding_text *wording,
                       rtk_topic first, rtk_topic last, bool has_pane)
{
    for (size_t i = 0; i < wording->count; i++) {
        const rtk_finding_text_line *line = &wording->lines[i];
        const bool is_source = line->topic == RTK_TOPIC_SOURCE ||
                               (line->kind == RTK_TEXT_LINE_CODE && line->call != NULL);
        /* Of the root only the line itself is shown, to leave room for the chain. */
        const bool is_of_root = line->topic == RTK_TOPIC_ROOT;
        const bool is_context =
            is_of_root &&
            (is_source ? !line->marked
                       : line->kind == RTK_TEXT_LINE_ITEM && line->call != chain->root.stack.calls);
        page->step = line->step != NULL ? (int)(chain->steps + chain->step_count - line->step)
                     : is_of_root       ? 0
                                        : -1;
        if (line->topic >= first && line->topic <= last && !(is_source && has_pane) &&
            !is_context) {
            add_line(page, line);
        }
    }
    page->step = -1;
}

static void shorten(size_t *count)
{
    *count = *count < MOST_LISTED ? *count : MOST_LISTED;
}

static bool has_source_pane(const tui_app *app)
{
    const rtk_finding *finding = tui_shown_finding(app);
    return app->canvas.width >= WIDTH_FOR_SOURCE && finding != NULL &&
           finding->first.site.excerpt.line_count + finding->chain.root.excerpt.line_count +
                   finding->chain.step_count >
               0;
}

static void add_finding(tui_app *app, tui_page *page)
{
    /* The other views list the differences in full. */
    rtk_finding brief = *tui_shown_finding(app);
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
        const bool is_answer = app->session.answer != NULL;
        /* With a root there is little room, and the banner has the headline. */
        if (is_answer || brief.chain.root.kind == RTK_ROOT_NONE) {
            tui_page_add(page, is_answer ? "Answer" : "Finding", TUI_BOLD, "%s%s",
                         finding_text.lines[0].text[0], is_answer ? " (Esc leaves)" : "");
        }
        for (size_t i = 0; i < brief.warnings.count; i++) {
            tui_page_add(page, "Warning", TUI_WARNING, "%s", brief.warnings.items[i]);
        }
        for (rtk_topic topic = RTK_TOPIC_ROOT; topic <= RTK_TOPIC_NEXT; topic++) {
            add_topics(page, &brief.chain, &finding_text, topic, topic, has_source_pane(app));
        }
        if (brief.result == RTK_DIVERGED && app->session.options.bisect == NULL) {
            tui_page_add(page, "No line", TUI_PLAIN,
                         "logs hold no stack. For the phase, the line and its source, name the two "
                         "programs:");
            tui_add_bisect_advice(app, page);
        }
        tui_page_skip(page);
        add_topics(page, &brief.chain, &finding_text, RTK_TOPIC_LEFT, RTK_TOPIC_NOTE, false);
        if (app->command.size > 0) {
            tui_page_add(page, "Command", TUI_PLAIN, "%s", rtk_buffer_string(&app->command));
        }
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

int tui_chosen_step(tui_app *app)
{
    return app->view == TUI_WHY ? tui_reader_line(app, compose).step : -1;
}

/* A narrow screen opens on the whole chain, and shows a step only once the user walks. */
static void draw(tui_app *app, tui_box box)
{
    const tui_box beside = tui_cut_right(&box, has_source_pane(app) ? box.width * 11 / 20 : 0);
    app->lists[TUI_WHY].box = box;
    const tui_page_line line = tui_reader_line(app, compose);
    const int rows = box.height * 5 / 9;
    const bool has_pane_below = beside.width == 0 && line.step >= 0 &&
                                app->lists[TUI_WHY].cursor > 0 && rows >= LEAST_STEP_ROWS;
    const tui_box below = tui_cut_bottom(&box, has_pane_below ? rows : 0);
    tui_reader_draw(app, box, compose);
    if (has_pane_below || (beside.width > 0 && line.step >= 0)) {
        tui_draw_step(app, has_pane_below ? below : beside, line.step);
    } else if (beside.width > 0 && !tui_draw_source(app, beside, line.call)) {
        tui_draw_source(app, beside, NULL);
    }
}

/* The other views move to the frame of the step under the cursor. */
static void follow_step(tui_app *app)
{
    const int number = tui_chosen_step(app);
    if (number >= 0) {
        const int64_t frame = tui_step_of(&tui_shown_finding(app)->chain, number).frame;
        tui_go_to(app, frame != RTK_NO_FRAME ? frame : app->session.range.from);
    }
}

static bool act(tui_app *app, tui_request request, int step)
{
    if (request == TUI_EDIT || request == TUI_OPEN) {
        tui_edit(app, tui_reader_line(app, compose).call);
        return true;
    }
    if (request == TUI_DIFFERENCE && !tui_reader_step(app, step, compose)) {
        tui_notify(app, "The chain has no %s step", step > 0 ? "later" : "earlier");
        return true;
    }
    if (request != TUI_DIFFERENCE && !tui_reader_move(app, request, step, compose)) {
        return false;
    }
    follow_step(app);
    return true;
}

static void click(tui_app *app, int x, int y)
{
    tui_reader_click(app, x, y);
    follow_step(app);
}

static void search(tui_app *app, const char *query, bool forward)
{
    tui_reader_search(app, query, forward, compose);
}

const tui_view tui_why_view = {.name = "Why",
                               .line_label = "line",
                               .draw = draw,
                               .act = act,
                               .click = click,
                               .search = search};
