/* The paths in a far run's log name files of that machine, and a file here may be another build.
 * So the launcher leaves a mark beside such a log, which names the folder of its copies. */
#ifndef RTK_REMOTE_COPIES_H
#define RTK_REMOTE_COPIES_H

#include "replay/remote/remote.h"
#include "support/os/files.h"

/* Before the run. */
bool rtk_remote_mark(const rtk_remote *remote, const char *log, rtk_error *error);

/* False for the log of a run on this machine. */
bool rtk_remote_folder(const char *log, rtk_path *folder);

/* Where the copy of a far file lies, if it was fetched. It keeps its base name. */
void rtk_put_remote_copy(rtk_buffer *out, const rtk_path *folder, const char *far_path);

/* Notes that the far machine has this release's tracer; and whether that was noted. */
bool rtk_remote_note_tracer(const char *log, rtk_error *error);
bool rtk_remote_has_tracer(const rtk_path *folder);

/* Fetches the program and its own libraries, which the log's stacks need. The steps of a traced run
 * need the symbols of the system's libraries too. */
bool rtk_remote_fetch(const rtk_remote *remote, const char *log, bool is_traced, rtk_error *error);

#endif
