/* Temporary files, which vanish at exit and on Ctrl-C; and what else Ctrl-C does. Any thread may
 * call these. */
#ifndef RTK_TEMPORARY_H
#define RTK_TEMPORARY_H

#include "record/base/error.h"

/* A new absolute path that ends in `suffix`, in a folder private to this process, or null. No file
 * is made. The string is valid until rtk_temporary_remove. */
const char *rtk_temporary_path(const char *suffix, rtk_error *error);

/* The same in the folder of `path`, so that the file can be renamed to it. */
const char *rtk_temporary_beside(const char *path, rtk_error *error);

/* Removes the file if it is there, and forgets the path. Accepts null. */
void rtk_temporary_remove(const char *path);

/* From now on Ctrl-C, a hang-up, a broken pipe or a request to terminate runs the hooks, removes
 * the temporary files and ends the process by that signal. */
void rtk_interrupt_install(void);

/* Adds one of up to four hooks, such as to stop children. It must be safe in a signal handler. */
void rtk_interrupt_hook(void (*hook)(void));

/* While deferred, the first Ctrl-C only makes rtk_interrupted true. */
void rtk_interrupt_defer(bool defer);
bool rtk_interrupted(void);

#endif
