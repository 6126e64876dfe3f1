/* retick tui: looks through one log or two, or bisects, in the terminal UI. */
#include "tui/tui.h"
#include "cli/config.h"
#include "cli/find_work.h"
#include "cli/print.h"
#include "cli/screen.h"
#include "cli/shared_options.h"

static int browse(const rtk_arguments *arguments)
{
    rtk_opened_log operands[RTK_SIDES];
    rtk_error error;
    if (!rtk_opened_logs_open(operands, arguments->operands, arguments->operand_count,
                              &arguments->opening, &error)) {
        return rtk_trouble(&error);
    }
    const rtk_tui_options chosen = {.opened_logs = operands,
                                    .log_count = arguments->operand_count,
                                    .compare = arguments->compare};
    bool has_finding = false;
    rtk_progress_clear();
    const int code =
        rtk_tui_run(&chosen, &has_finding, &error) ? RTK_EXIT_SAME : rtk_trouble(&error);
    for (size_t i = 0; i < arguments->operand_count; i++) {
        rtk_opened_log_close(&operands[i]);
    }
    return code;
}

static int bisect(const rtk_arguments *arguments)
{
    rtk_opened_log log;
    rtk_error error;
    if (!rtk_opened_log_open(&log, arguments->operands[0], &error)) {
        return rtk_trouble(&error);
    }
    const int code = rtk_show_sides(arguments, &log, false);
    rtk_opened_log_close(&log);
    return code;
}

static int run(const rtk_arguments *arguments)
{
    const bool has_left = arguments->sides[RTK_LEFT] != NULL;
    rtk_error error;
    if (has_left != (arguments->sides[RTK_RIGHT] != NULL)) {
        return rtk_complain("--left and --right go together");
    }
    if (has_left && arguments->operand_count > 1) {
        return rtk_complain("--left and --right both replay the inputs of one log, so leave out %s",
                            arguments->operands[1]);
    }
    if (!rtk_tui_check(&error)) {
        return rtk_trouble(&error);
    }
    if (arguments->operand_count == 0) {
        return arguments->config == NULL ? rtk_find_work(arguments->command)
                                         : rtk_complain("%s names no log, and no left and right",
                                                        arguments->config->path);
    }
    return has_left ? bisect(arguments) : browse(arguments);
}

static const rtk_option options[] = {
    RTK_SIDE_OPTIONS(false), RTK_TIMEOUT_OPTION,    RTK_ATTACH_OPTIONS,    RTK_ROOT_TIME_OPTION,
    RTK_SOURCE_ROOT_OPTION,  RTK_IGNORE_OPTION,     RTK_RENAME_OPTION,     RTK_OVERLAP_OPTION,
    RTK_RANGE_OPTIONS,       RTK_TOLERANCE_OPTIONS, RTK_TEXT_DUMP_OPTIONS,
};

const rtk_command rtk_command_tui = {
    .name = "tui",
    .usage = "[A [B]] [OPTIONS]",
    .summary = "look through logs, or bisect, in the terminal",
    .description =
        "Opens two logs, reports or text dumps at their first divergence, with views of the state, "
        "the timeline, a field's history, a map of the rows, the inputs and traces, and the cause. "
        "With one log it is a replay inspector. The key ? lists the keys. With no log it lists "
        "those beneath this folder, and offers its retick.ini.\n"
        "With --left and --right it bisects the two commands on the inputs of one log, and re-runs "
        "them for any frame that you move to.",
    .example = "retick tui host.rtk guest.rtk\n"
               "retick tui run.rtk --left retick-sim --right 'retick-sim --hazard float'",
    .options = options,
    .option_count = RETICK_COUNT(options),
    .max_operands = RTK_SIDES,
    .run = run,
};
