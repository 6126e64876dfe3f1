/* The retick command: finds the subcommand, parses its arguments and runs it. */
#include "cli/attaching.h"
#include "cli/help.h"
#include "cli/print.h"
#include "replay/attach/host.h"
#include "replay/attach/plan.h"
#include "support/os/output.h"
#include "support/os/temporary.h"

static bool is_help(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static bool has_word(const char *const *words, const char *wanted)
{
    for (; wanted != NULL && *words != NULL && strcmp(*words, "--") != 0; words++) {
        if (strcmp(*words, wanted) == 0) {
            return true;
        }
    }
    return false;
}

/* The page is written last, which is too late to learn that it cannot be. */
static bool check_html(const rtk_arguments *arguments, rtk_error *error)
{
    rtk_output page = {0};
    const bool is_writable =
        arguments->html == NULL || rtk_output_open(&page, arguments->html, RTK_OUTPUT_TEXT, error);
    rtk_output_close(&page);
    return is_writable;
}

static int run(const rtk_command *command, const char *const *words)
{
    if (has_word(words, "--help") || has_word(words, "-h")) {
        rtk_print_command_help(command);
        return RTK_EXIT_SAME;
    }
    rtk_arguments arguments;
    rtk_error error;
    int code = RTK_EXIT_TROUBLE;
    if (rtk_arguments_init(&arguments, command, words, &error)) {
        code = check_html(&arguments, &error) ? rtk_run_command(&arguments) : rtk_trouble(&error);
    } else {
        rtk_trouble(&error);
        rtk_say("Usage: retick %s %s", command->name, command->usage);
        rtk_say("'retick %s --help' says more.", command->name);
    }
    rtk_arguments_free(&arguments);
    return code;
}

/* Sets `*skips` if trouble is to be RTK_EXIT_SKIP. */
static int dispatch(int count, const char *const *words, bool *skips)
{
    if (count < 2) {
        rtk_print_overview();
        return rtk_complain("name a command");
    }
    if (is_help(words[1])) {
        rtk_print_overview();
        return RTK_EXIT_SAME;
    }
    if (strcmp(words[1], "--version") == 0) {
        rtk_print_line("retick %s", RETICK_VERSION);
        return RTK_EXIT_SAME;
    }
    if (strcmp(words[1], RTK_PLANNER_FLAG) == 0) {
        return rtk_planner_main(words + 2);
    }
    rtk_error error;
    const rtk_command *command = rtk_command_find(words[1], &error);
    *skips = command != NULL && has_word(words + 2, command->skip_flag);
    return command != NULL ? run(command, words + 2) : rtk_trouble(&error);
}

int main(int count, char **words)
{
    rtk_streams_prepare();
    rtk_interrupt_install();
    rtk_json_install();
    bool skips = false;
    /* The last flush can be trouble too. */
    const int code = rtk_print_finish(dispatch(count, (const char *const *)words, &skips));
    return code == RTK_EXIT_TROUBLE && skips ? RTK_EXIT_SKIP : code;
}
