/* The table of commands. */
#include "cli/command.h"

#include "support/text/suggest.h"

#include <string.h>

#define RTK_COMMAND(name) extern const rtk_command rtk_command_##name;
#include "cli/command_list.h"
#undef RTK_COMMAND

const rtk_command *const rtk_commands[] = {
#define RTK_COMMAND(name) &rtk_command_##name,
#include "cli/command_list.h" /* NOLINT(readability-duplicate-include) */
#undef RTK_COMMAND
    NULL};

const rtk_command *rtk_command_find(const char *name, rtk_error *error)
{
    rtk_suggestion suggestion = {.typed = name + strspn(name, "-")};
    for (const rtk_command *const *command = rtk_commands; *command != NULL; command++) {
        if (strcmp((*command)->name, name) == 0) {
            return *command;
        }
        rtk_suggestion_offer(&suggestion, (*command)->name);
    }
    if (suggestion.best != NULL) {
        rtk_error_set(error, RETICK_ERROR_MISUSE, "there is no command '%s'; did you mean '%s'?",
                      name, suggestion.best);
    } else {
        rtk_error_set(error, RETICK_ERROR_MISUSE,
                      "there is no command '%s'; 'retick --help' lists them", name);
    }
    return NULL;
}
