/* Runs the user's editor, or another command of theirs, on the terminal. */
#ifndef TUI_EDITOR_H
#define TUI_EDITOR_H

#include "record/base/error.h"

/* Returns when the editor's command ends. The terminal must have been left to it. */
bool tui_editor_run(const char *file, int32_t line, rtk_error *error);

/* The same for a shell command line. `variable` is "NAME=VALUE", or null. */
bool tui_shell_run(const char *command, const char *variable, rtk_error *error);

#endif
