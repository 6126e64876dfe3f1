/* Makes a log again from an export, edited or not. Nothing is guessed: the manifest gives the
 * types, and a line that does not fit them is an error. */
#ifndef RTK_TEXT_RESTORE_H
#define RTK_TEXT_RESTORE_H

#include "diff/text/dump.h"
#include "diff/text/export/manifest.h"

/* Leaves `*manifest` null if the dump is no export. With `add_lines`, the log's rows will carry
 * their line numbers. The caller closes the manifest whatever the result. */
bool rtk_manifest_find(rtk_dump *dump, bool add_lines, rtk_manifest **manifest, rtk_error *error);

/* Takes the sink, also on failure. */
bool rtk_restore(rtk_dump *dump, const rtk_manifest *manifest, bool add_lines, rtk_sink sink,
                 rtk_error *error);

#endif
