/* retick remote: a launcher that runs a program on another machine. */
#include "replay/remote/remote.h"
#include "cli/command.h"
#include "cli/print.h"
#include "support/text/escape.h"

static const rtk_option options[] = {
    RTK_OPTION(COMMAND, "via", "COMMAND", via,
               "in place of ssh HOST: any command that takes a shell line last"),
};

static int run(const rtk_arguments *arguments)
{
    if ((arguments->operand_count == 1) == (arguments->via != NULL)) {
        return rtk_complain("give either a host or --via");
    }
    if (arguments->via != NULL && arguments->via[strspn(arguments->via, " ")] == '\0') {
        return rtk_complain("--via needs a command, such as 'docker exec -i box sh -c'");
    }
    rtk_buffer ssh = {0};
    rtk_remote remote = {arguments->via, arguments->via, arguments->program};
    if (arguments->via == NULL) {
        rtk_put_string(&ssh, "ssh -T -- ");
        rtk_put_escaped(&ssh, rtk_span_of(arguments->operands[0]), RTK_ESCAPE_SHELL);
        remote.name = arguments->operands[0];
        remote.via = rtk_buffer_string(&ssh);
    }
    rtk_error error;
    int status = 0;
    const int code = rtk_remote_run(&remote, &status, &error) ? status : rtk_trouble(&error);
    rtk_buffer_free(&ssh);
    return code;
}

const rtk_command rtk_command_remote = {
    .name = "remote",
    .usage = "HOST -- PROGRAM...",
    .summary = "run a program on another machine, as a side or a platform",
    .description =
        "Runs the program on HOST through your own ssh and its configuration. The far side needs "
        "only a shell and the game. The inputs go over, and the log streams back. It is a "
        "launcher, so it can be a side or a platform, and it exits as the program does.",
    .example =
        "retick bisect run.rtk --left ./game --right 'retick remote pi -- ./game'\n"
        "retick verify baselines -- retick remote --via 'adb shell -T' -- /data/local/tmp/game",
    .options = options,
    .option_count = RETICK_COUNT(options),
    .max_operands = 1,
    .program = RTK_PROGRAM_REQUIRED,
    .run = run,
};
