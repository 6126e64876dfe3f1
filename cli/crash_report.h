/* What `replay` says of a crash. */
#ifndef RTK_CRASH_REPORT_H
#define RTK_CRASH_REPORT_H

#include "cli/command.h"
#include "replay/run/launch.h"

/* For a program that has crashed on the log: runs it once more, and prints the signal, the stack
 * and the inputs of the last frames. */
void rtk_show_crash(const rtk_arguments *arguments, const rtk_opened_log *log,
                    const rtk_launch *launch);

#endif
