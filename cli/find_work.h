/* What `retick tui` alone offers: the logs, reports and failures beneath this folder, and its
 * retick.ini. */
#ifndef RTK_CLI_FIND_WORK_H
#define RTK_CLI_FIND_WORK_H

#include "cli/command.h"

/* Opens what the user chooses, with `command`. Returns the exit code. */
int rtk_find_work(const rtk_command *command);

#endif
