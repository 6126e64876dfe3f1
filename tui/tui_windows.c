/* Windows has no ncurses, so there the terminal UI only says what to use instead. */
#include "tui/tui.h"

#ifdef _WIN32

bool rtk_tui_check(rtk_error *error)
{
    return RTK_FAIL(error, RETICK_ERROR_MISUSE,
                    "the terminal UI is not available on Windows; use retick diff or retick "
                    "bisect, or open the logs with retick tui under WSL");
}

bool rtk_tui_run(const rtk_tui_options *options, bool *has_finding, rtk_error *error)
{
    if (options->bisection != NULL) {
        memset(options->bisection, 0, sizeof *options->bisection);
    }
    *has_finding = false;
    return rtk_tui_check(error);
}

#endif
