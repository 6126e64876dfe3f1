/* Opens the logs, and finds their dumps. */
#include "tui/model/browser.h"

static bool open_side(rtk_browser *browser, const rtk_browsed_logs *logs, int side,
                      rtk_error *error)
{
    const int named = side < browser->side_count ? side : RTK_LEFT;
    rtk_source source;
    if (!rtk_source_open_file(&source, logs->paths[named], error)) {
        return false;
    }
    browser->logs[side] = rtk_log_open_source(source, logs->names[named], NULL, error);
    if (browser->logs[side] == NULL) {
        return false;
    }
    const rtk_schema *schema = rtk_log_schema(browser->logs[side]);
    const rtk_compare_options everything = {0};
    return rtk_pairing_init(&browser->own[side], schema, schema, &everything, error);
}

rtk_browser *rtk_browser_open(const rtk_browsed_logs *logs, const rtk_compare_options *options,
                              rtk_error *error)
{
    rtk_browser *browser = rtk_allocate(NULL, sizeof *browser);
    if (browser == NULL) {
        (void)RTK_FAIL_MEMORY(error);
        return NULL;
    }
    browser->side_count = logs->paths[RTK_RIGHT] != NULL ? RTK_SIDES : 1;
    if (!open_side(browser, logs, RTK_LEFT, error) || !open_side(browser, logs, RTK_RIGHT, error) ||
        !rtk_walk_init(&browser->walk, browser->logs[RTK_LEFT], browser->logs[RTK_RIGHT], options,
                       error)) {
        rtk_browser_close(browser);
        return NULL;
    }
    return browser;
}

void rtk_browser_close(rtk_browser *browser)
{
    if (browser == NULL) {
        return;
    }
    rtk_walk_free(&browser->walk);
    for (int side = 0; side < RTK_SIDES; side++) {
        rtk_pairing_free(&browser->own[side]);
        rtk_log_close(browser->logs[side]);
    }
    rtk_release(NULL, browser);
}

bool rtk_browser_dumps(rtk_browser *browser, const rtk_step *step,
                       const rtk_state *states[RTK_SIDES], rtk_error *error)
{
    rtk_step wanted = *step;
    if (browser->side_count == 1) {
        wanted.frame[RTK_RIGHT] = NULL;
    }
    return rtk_walk_dumps(&browser->walk, &wanted, states, error);
}

bool rtk_browsed_logs_find_dumps(rtk_browsed_logs *logs, const rtk_compare_options *options,
                                 rtk_error *error)
{
    rtk_browser *browser = rtk_browser_open(logs, options, error);
    logs->from = RTK_MAX_FRAME;
    logs->to = RTK_NO_FRAME;
    rtk_found found = browser != NULL ? RTK_FOUND : RTK_FAILED;
    while (found == RTK_FOUND) {
        rtk_frame frame;
        found = rtk_log_next(browser->logs[RTK_LEFT], &frame, error);
        const rtk_found dump =
            found == RTK_FOUND ? rtk_log_has_dump(browser->logs[RTK_LEFT], &frame, error) : found;
        if (dump == RTK_FOUND) {
            logs->from = frame.number < logs->from ? frame.number : logs->from;
            logs->to = frame.number;
        }
        found = dump == RTK_FAILED ? RTK_FAILED : found;
    }
    rtk_browser_close(browser);
    return found != RTK_FAILED;
}
