/* Finds file paths in text, of any system, and cuts them down to the file's name. */
#ifndef RTK_REDACT_H
#define RTK_REDACT_H

#include "record/base/bytes.h"

/* Whether text holds an absolute path with a folder in it. */
bool rtk_holds_path(rtk_span text);

/* For bytes of unknown layout, in which anything may come before a path. It errs towards yes. */
bool rtk_may_hold_path(rtk_span bytes);

/* Takes the folders out of each absolute path in `text`, in place. In a message of the form
 * "PATH: what happened" a relative path loses them too. True if the text changed. */
bool rtk_remove_folders(char *text);

#endif
