/* Arguments in and messages out, for the commands that run programs. */
#include "cli/running.h"

#include "cli/print.h"
#include "replay/run/replay.h"
#include "support/os/temporary.h"

#include <signal.h>

static void show_progress(const rtk_bisect_progress *progress, void *user)
{
    rtk_bisect_progress_show(progress, user);
}

rtk_control rtk_control_from(const rtk_arguments *arguments, rtk_progress *bar)
{
    *bar = rtk_progress_bar();
    return (rtk_control){.timeout_seconds = arguments->timeout,
                         .progress = bar->report != NULL ? show_progress : NULL,
                         .user = bar};
}

rtk_bisect_depth rtk_depth_from(const rtk_arguments *arguments)
{
    return arguments->root_time > 0 ? RTK_BISECT_TO_ROOT : RTK_BISECT_TO_LINE;
}

rtk_launch rtk_side_from(const rtk_arguments *arguments, rtk_side side)
{
    return (rtk_launch){.name = side == RTK_LEFT ? "the left side" : "the right side",
                        .command = arguments->sides[side]};
}

bool rtk_choose_program(rtk_chosen_program *chosen, const rtk_arguments *arguments,
                        const rtk_log *log, rtk_error *error)
{
    chosen->words[0] = chosen->path.text;
    chosen->words[1] = NULL;
    chosen->launch = (rtk_launch){.arguments = arguments->program};
    if (arguments->program != NULL) {
        return true;
    }
    chosen->launch.arguments = chosen->words;
    return rtk_default_program(log, &chosen->path, error);
}

int rtk_launch_for_user(const rtk_launch *launch)
{
    enum { CANNOT_RUN = 127, SIGNAL_BASE = 128 };
    rtk_process_spec spec = {.arguments = launch->arguments,
                             .command = launch->command,
                             .environment = launch->environment,
                             .setup = launch->setup};
    rtk_error error;
    rtk_exit_status exit = {0};
    spec.setup.console = RTK_CONSOLE_LAUNCHED;
    rtk_process *process = rtk_process_start(&spec, &error);
    if (process == NULL) {
        rtk_trouble(&error);
        return CANNOT_RUN;
    }
    rtk_process_finish(process, &exit);
    rtk_process_close(process);
    return exit.signal != 0 ? SIGNAL_BASE + exit.signal : exit.status;
}

void rtk_say_output(const char *output)
{
    const char *line = rtk_output_end(output);
    if (*line != '\0') {
        rtk_say("The end of its output:");
    }
    while (*line != '\0') {
        const size_t length = strcspn(line, "\n");
        const size_t shown = length > 0 && line[length - 1] == '\r' ? length - 1 : length;
        rtk_say("  | %.*s", (int)shown, line);
        line += length + (line[length] == '\n' ? 1 : 0);
    }
}

int rtk_run_trouble(const rtk_error *error, const rtk_run_report *run)
{
    rtk_trouble(error);
    if (rtk_run_failed(run)) {
        rtk_say_output(run->output);
    }
    return RTK_EXIT_TROUBLE;
}

void rtk_honour_interrupt(void)
{
    rtk_interrupt_defer(false);
    if (rtk_interrupted()) {
        rtk_print_finish(RTK_EXIT_TROUBLE);
        raise(SIGINT);
    }
}
