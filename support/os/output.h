/* Every file that a command writes goes through an output. It appears whole or not at all, and it
 * never takes the place of
 *
 *   - an input of the command, or a program;
 *   - a file that is read-only, or that a recorder is writing;
 *   - a log, unless the output is a log too; and a log that has frames, unless the output has some.
 */
#ifndef RTK_OUTPUT_H
#define RTK_OUTPUT_H

#include "support/os/files.h"

typedef enum rtk_output_kind {
    RTK_OUTPUT_TEXT, /* anything that no command reads as a log */
    RTK_OUTPUT_REPORT,
    RTK_OUTPUT_LOG,
    RTK_OUTPUT_UPDATE /* a log that is meant to replace the input that it was made from */
} rtk_output_kind;

/* Write to `temporary`, which does not exist yet, then commit. Ctrl-C removes it. */
typedef struct rtk_output {
    const char *temporary;
    char *path;
    rtk_output_kind kind;
    bool is_stream; /* `path` is a pipe or a device, so it is filled and not replaced */
} rtk_output;

/* Notes an input, which no output may then replace. The parser does this for the command line; a
 * command adds what it finds beneath a folder. Call these while no other thread opens an output. */
bool rtk_outputs_protect(const char *path, rtk_error *error);
/* The same for the value of an option that may name an output. One such mention does not count. */
bool rtk_outputs_protect_option(const char *path, rtk_error *error);
void rtk_outputs_forget_inputs(void);

/* Fails now, before the work is done, if `path` may not be replaced or could not be written. */
bool rtk_output_open(rtk_output *output, const char *path, rtk_output_kind kind, rtk_error *error);
/* Puts the file in place, with the permissions of the one that was there. Closes the output,
 * whatever the result. */
bool rtk_output_commit(rtk_output *output, rtk_error *error);
/* Discards what was written. Accepts a zeroed or committed output. */
void rtk_output_close(rtk_output *output);

/* All three steps, for text that is in memory. */
bool rtk_output_write(const char *path, rtk_span contents, rtk_error *error);

/* Whether a file is a log with at least one frame. One too damaged to tell counts as such. */
bool rtk_file_has_frames(const char *path);

#endif
