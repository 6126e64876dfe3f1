/* --config FILE: a command's options, operands and program, so that nobody types them twice. */
#ifndef RTK_CLI_CONFIG_H
#define RTK_CLI_CONFIG_H

#include "cli/command.h"
#include "support/os/files.h"

#define RTK_CONFIG_HELP "take the options that are not given here from this file"

/* What a file says to one command. Zeroed, it says nothing. */
typedef struct rtk_config {
    const char *path;
    rtk_paths settings; /* each a word such as "--left=./game" */
    rtk_paths operands;
    rtk_paths program;
} rtk_config;

/* Settings that only other commands take are passed over. Free it whatever the result. */
bool rtk_config_read(rtk_config *config, const char *path, const rtk_command *command,
                     rtk_error *error);
void rtk_config_free(rtk_config *config);

#endif
