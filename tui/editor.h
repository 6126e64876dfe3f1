/* Opens a source file in the user's editor. */
#ifndef TUI_EDITOR_H
#define TUI_EDITOR_H

#include "record/base/error.h"

/* Returns when the editor's command ends. The terminal must have been left to it. */
bool tui_editor_run(const char *file, int32_t line, rtk_error *error);

#endif
