/* The finding in the two lines that stay on the screen. */
#include "tui/chrome.h"

#include "diff/finding/finding_text.h"
#include "diff/finding/sentences.h"
#include "diff/log/path.h"
#include "tui/screen/contrast.h"
#include "tui/views/view.h"

#include <inttypes.h>

static void draw_search(tui_app *app, tui_pen *pen)
{
    if (app->session.options.bisect == NULL) {
        tui_write(pen, TUI_WARNING, "Looking for the first divergence");
        return;
    }
    const rtk_bisect_progress bisect_progress = tui_session_progress(&app->session);
    tui_write(pen, TUI_WARNING, "Bisecting");
    if (bisect_progress.first_bad_frame != RTK_NO_FRAME) {
        tui_print(pen, TUI_BAD, ": the runs differ at frame %" PRId64,
                  bisect_progress.first_bad_frame);
        tui_write(pen, TUI_PLAIN,
                  bisect_progress.stage == RTK_STAGE_ROOT ? "; looking for the root" : "");
    } else if (bisect_progress.last_equal_frame != RTK_NO_FRAME) {
        tui_print(pen, TUI_GOOD, ": equal through frame %" PRId64,
                  bisect_progress.last_equal_frame);
    }
}

static void draw_divergence(const rtk_finding *finding, tui_pen *pen)
{
    const char *const words[] = {rtk_finding_diagnosis(finding), rtk_cause_name(finding->cause)};
    const rtk_call *call = rtk_finding_call(finding);
    rtk_buffer text = {0};
    rtk_put_divergence_time(&text, finding);
    tui_print(pen, TUI_BAD, "Diverged %s", rtk_buffer_string(&text));
    for (size_t i = 0; i < RETICK_COUNT(words); i++) {
        if (words[i] != NULL) {
            tui_print(pen, TUI_WARNING, "  %s", words[i]);
        }
    }
    if (call != NULL) {
        text.size = 0;
        rtk_put_short_place(&text, call);
        tui_print(pen, TUI_LABEL, "  %s%s",
                  finding->chain.root.kind != RTK_ROOT_NONE ? "root at " : "",
                  rtk_buffer_string(&text));
    }
    rtk_buffer_free(&text);
}

static void draw_finding(const rtk_finding *finding, tui_pen *pen)
{
    if (finding->warnings.count > 0) {
        char text[2 * TUI_NUMBER_SIZE];
        snprintf(text, sizeof text, " %zu warning%s in Why ", finding->warnings.count,
                 rtk_plural(finding->warnings.count));
        tui_write_right(pen, TUI_WARNING, text);
    }
    if (finding->result == RTK_DIVERGED) {
        draw_divergence(finding, pen);
        return;
    }
    rtk_finding_text finding_text;
    if (rtk_finding_text_init(&finding_text, finding, RTK_TEXT_HEADLINE, 0)) {
        tui_write(pen, finding->complete ? TUI_GOOD : TUI_WARNING, finding_text.lines[0].text[0]);
    }
    rtk_finding_text_free(&finding_text);
}

void tui_draw_verdict(tui_app *app, tui_pen pen)
{
    const tui_session *session = &app->session;
    tui_take(&pen, 1);
    switch (session->search_state) {
    case TUI_SEARCHING:
        draw_search(app, &pen);
        break;
    case TUI_FOUND:
        draw_finding(session->finding, &pen);
        break;
    case TUI_FAILED:
        tui_write(&pen, TUI_BAD, "The runs could not be compared; r tries again");
        break;
    case TUI_CANCELLED:
        tui_write(&pen, TUI_WARNING, "The search was cancelled; r starts it again");
        break;
    case TUI_ONE_LOG:
        tui_write(&pen, TUI_BOLD, session->options.opened_logs[0].name);
        break;
    }
}

static void draw_change(tui_pen *pen, const rtk_change *change, int64_t total)
{
    static const char labels[] = "  left   right ";
    rtk_span values[RTK_SIDES];
    int widths[RTK_SIDES];
    for (int side = 0; side < RTK_SIDES; side++) {
        values[side] = rtk_span_of(change->value[side] != NULL ? change->value[side] : "?");
        widths[side] = tui_span_width(pen->canvas, values[side]);
    }
    const bool has_values = change->value[RTK_LEFT] != NULL || change->value[RTK_RIGHT] != NULL;
    const int room = pen->end - pen->x - (int)strlen(labels);
    tui_pen place = *pen;
    place.end =
        has_values
            ? pen->x + tui_most(0, tui_most(room / 2, room - widths[RTK_LEFT] - widths[RTK_RIGHT]))
            : pen->end;
    rtk_buffer path = {0};
    rtk_put_path_or_name(&path, change->path, change->table, change->key, change->field);
    tui_write_span(&place, TUI_BOLD, rtk_buffer_span(&path));
    rtk_buffer_free(&path);
    pen->x = place.x;
    const int share = (pen->end - pen->x - (int)strlen(labels)) / RTK_SIDES;
    const bool fits =
        widths[RTK_LEFT] + widths[RTK_RIGHT] + (int)strlen(labels) <= pen->end - pen->x;
    for (int side = 0; has_values && side < RTK_SIDES; side++) {
        tui_print(pen, tui_side_style(side), "  %s ", rtk_side_name(side));
        tui_pen value = *pen;
        value.end = fits ? pen->end : tui_least(pen->end, pen->x + tui_most(share, 0));
        tui_write_contrast(&value, TUI_PLAIN, values[side], values[rtk_other_side(side)],
                           TUI_CONTRAST_REST);
        pen->x = value.x;
    }
    char more[2 * TUI_NUMBER_SIZE];
    if (total > 1 &&
        snprintf(more, sizeof more, "  and %" PRId64 " more", total - 1) <= pen->end - pen->x) {
        tui_write(pen, TUI_DIM, more);
    }
}

/* A row on one side, a trace or an order, in the words of the report. */
static void draw_other_difference(tui_pen *pen, const rtk_finding *finding)
{
    rtk_finding_text finding_text;
    const char *text = finding->evidence != NULL ? finding->evidence : "";
    const bool is_worded = rtk_finding_text_init(&finding_text, finding, RTK_TEXT_DIFFERENCES, 1);
    for (size_t i = finding_text.count; is_worded && i-- > 0;) {
        if (finding_text.lines[i].kind == RTK_TEXT_LINE_ITEM) {
            text = finding_text.lines[i].text[0];
        }
    }
    tui_write(pen, TUI_BOLD, text);
    rtk_finding_text_free(&finding_text);
}

static void draw_log(const rtk_log_info *info, tui_pen *pen)
{
    const rtk_header *header = &info->header;
    tui_print(pen, TUI_PLAIN, "%s%sa log of %s, frames %" PRId64 " to %" PRId64, header->program,
              *header->program != '\0' ? ": " : "", rtk_level_name(header->level),
              info->first_frame, info->last_frame);
    if (info->condition != RTK_LOG_COMPLETE) {
        tui_write(pen, TUI_WARNING,
                  info->condition == RTK_LOG_CUT_SHORT ? ", cut short" : ", damaged");
    }
}

void tui_draw_first_difference(tui_app *app, tui_pen pen)
{
    const tui_session *session = &app->session;
    const rtk_finding *finding = session->finding;
    tui_take(&pen, 1);
    if (session->search_state == TUI_FAILED) {
        tui_write(&pen, TUI_PLAIN, session->problem.message);
    } else if (session->search_state == TUI_ONE_LOG) {
        draw_log(rtk_log_describe(session->options.opened_logs[0].log), &pen);
    }
    if (finding == NULL || finding->result != RTK_DIVERGED) {
        return;
    }
    const rtk_differences *kinds[] = {&finding->first.setup, &finding->first.inputs,
                                      &finding->first.state};
    for (size_t i = 0; i < RETICK_COUNT(kinds); i++) {
        const rtk_differences *kind = kinds[i];
        if (kind->change_count > 0) {
            draw_change(&pen, kind->changes,
                        kind->cells != RTK_UNKNOWN ? kind->cells : (int64_t)kind->change_count);
            return;
        }
        if (kind->lone_row_count > 0) {
            break;
        }
    }
    draw_other_difference(&pen, finding);
}
