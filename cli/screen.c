#include "cli/screen.h"

#include "support/text/escape.h"
#include "tui/tui.h"

bool rtk_bisect_on_screen(const rtk_arguments *arguments, rtk_opened_log *log,
                          const rtk_bisect_options *options, rtk_bisection *bisection,
                          bool *has_finding, rtk_error *error)
{
    rtk_buffer carried = {0};
    rtk_put_given_options(&carried, arguments,
                          "rename tick state input frame-counter describe exit-status timeout");
    const rtk_tui_options screen = {.opened_logs = log,
                                    .log_count = 1,
                                    .compare = arguments->compare,
                                    .bisect = options,
                                    .bisection = bisection,
                                    .has_own_log = arguments->log_name != NULL,
                                    .carried = rtk_buffer_string(&carried)};
    const bool has_run = rtk_tui_run(&screen, has_finding, error);
    rtk_buffer_free(&carried);
    return has_run;
}

int rtk_show_sides(const rtk_arguments *arguments, rtk_opened_log *log, bool no_snapshots)
{
    const rtk_launch left = rtk_side_from(arguments, RTK_LEFT);
    const rtk_launch right = rtk_side_from(arguments, RTK_RIGHT);
    const rtk_bisect_options options = {
        .log = log->log_path,
        .log_name = arguments->log_name != NULL ? arguments->log_name : log->name,
        .sides = {&left, &right},
        .control.timeout_seconds = arguments->timeout,
        .depth = rtk_depth_from(arguments),
        .no_snapshots = no_snapshots,
        .root_seconds = arguments->root_time,
        .source_root = arguments->source_root};
    rtk_bisection bisection;
    rtk_error error;
    bool has_finding = false;
    const int code =
        rtk_bisect_on_screen(arguments, log, &options, &bisection, &has_finding, &error)
            ? RTK_EXIT_SAME
            : rtk_run_trouble(&error, &bisection.failure);
    rtk_bisection_free(&bisection);
    return code;
}
