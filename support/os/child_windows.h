/* What process_windows.c hands to CreateProcessW. Not for other callers. */
#ifndef RTK_CHILD_WINDOWS_H
#define RTK_CHILD_WINDOWS_H

#include "support/os/process.h"

#include <wchar.h>

typedef struct rtk_child_text {
    const char *program; /* as it was named, for messages; borrowed */
    wchar_t *command_line;
    wchar_t *environment; /* sorted "NAME=VALUE" strings, then an empty one */
    bool lacks_program;   /* the first word of a shell command names none */
} rtk_child_text;

/* Free it even if this fails. */
bool rtk_child_text_init(rtk_child_text *text, const rtk_process_spec *spec, rtk_error *error);
void rtk_child_text_free(rtk_child_text *text);

#endif
