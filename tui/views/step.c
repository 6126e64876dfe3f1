/* One step of a chain in full: both sides' values, its source and its stack. */
#include "diff/finding/sentences.h"
#include "tui/screen/contrast.h"
#include "tui/views/view.h"

#include <inttypes.h>

rtk_chain_step tui_step_of(const rtk_chain *chain, int number)
{
    if (number > 0) {
        return chain->steps[chain->step_count - (uint32_t)number];
    }
    const rtk_root *root = &chain->root;
    return (rtk_chain_step){.side = root->side,
                            .frame = root->frame,
                            .name = root->name,
                            .value = {root->value[RTK_LEFT], root->value[RTK_RIGHT]},
                            .stack = root->stack};
}

static void draw_values(tui_app *app, tui_box box, const rtk_chain_step *step)
{
    for (int side = 0; side < RTK_SIDES; side++) {
        const char *other = step->value[rtk_other_side(side)];
        if (step->value[side] != NULL) {
            tui_pen pen = tui_pen_at(&app->canvas, tui_cut_top(&box, 1), 0);
            tui_print(&pen, tui_side_style(side), " %-6s", rtk_side_name(side));
            tui_print(&pen, TUI_BOLD, "%s%s", step->name != NULL ? step->name : "",
                      step->name != NULL ? " = " : "");
            tui_write_contrast(&pen, TUI_PLAIN, rtk_span_of(step->value[side]),
                               rtk_span_of(other != NULL ? other : step->value[side]),
                               TUI_CONTRAST_REST);
        }
    }
}

/* The callers, innermost first: on one line, or on a line each if there is room. */
static void draw_callers(tui_app *app, tui_box box, rtk_stack stack)
{
    rtk_buffer text = {0};
    tui_pen pen = tui_pen_at(&app->canvas, box, 0);
    for (uint32_t i = 1; i < stack.depth; i++) {
        const rtk_call *call = &stack.calls[i];
        text.size = 0;
        if (box.height > 1) {
            pen = tui_pen_at(&app->canvas, box, (int)i - 1);
            rtk_put_call(&text, call);
        } else {
            rtk_put_format(&text, "%s ", call->function != NULL ? call->function : "?");
            rtk_put_short_place(&text, call);
        }
        tui_write(&pen, TUI_DIM, i == 1 || box.height > 1 ? " from " : ", ");
        tui_write_span(&pen, TUI_PLAIN, rtk_buffer_span(&text));
    }
    rtk_buffer_free(&text);
}

void tui_draw_step(tui_app *app, tui_box box, int number)
{
    const rtk_chain *chain = &tui_shown_finding(app)->chain;
    const rtk_chain_step step = tui_step_of(chain, number);
    const int callers = step.stack.depth > 0 ? (int)step.stack.depth - 1 : 0;
    const int value_rows = (step.value[RTK_LEFT] != NULL) + (step.value[RTK_RIGHT] != NULL);
    draw_callers(app, tui_cut_bottom(&box, tui_least(callers, tui_most(1, box.height / 6))),
                 step.stack);
    draw_values(app, tui_cut_bottom(&box, value_rows), &step);
    if (step.stack.depth == 0 || !tui_draw_source(app, box, step.stack.calls)) {
        tui_pen title = tui_pen_at(&app->canvas, box, 0);
        tui_paint(title, TUI_HEADING);
        tui_write(&title, TUI_HEADING, " The source is not beneath --source-root");
    }
    char label[TUI_NUMBER_SIZE];
    snprintf(label, sizeof label, " step %d of %" PRIu32 " ", number, chain->step_count);
    tui_pen title = tui_pen_at(&app->canvas, box, 0);
    tui_write_right(&title, TUI_HEADING, number > 0 ? label : " the root ");
}
