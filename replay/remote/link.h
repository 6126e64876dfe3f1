/* One connection: sends a script and a file to a far shell, and reads the parts that it answers. */
#ifndef RTK_REMOTE_LINK_H
#define RTK_REMOTE_LINK_H

#include "replay/remote/remote.h"

/* A far shell that is really on this machine is killed with its launcher, and cannot clean up. It
 * finds the tool's own folder in this variable, and keeps its files there. */
#define RTK_VARIABLE_NEAR_FOLDER "RETICK_NEAR_FOLDER"

/* Gets each part's bytes as they come, and then once with none. False ends the connection. */
typedef bool rtk_link_handler(void *user, const char *kind, rtk_span bytes, rtk_error *error);

/* One word of the far shell, whatever its bytes. */
void rtk_put_far_word(rtk_buffer *out, const char *word);

/* A temporary path beside `beside`, or if that is null in a temporary folder. */
const char *rtk_link_temporary(const char *beside, rtk_error *error);

/* The script may call `send KIND FILE FROM TO` and `say KIND TEXT`, and finds the files of
 * `attachments`, up to a null, on its standard input. Its last part must be `end`. Our own files go
 * beside `beside`, or if that is null into a temporary folder. */
bool rtk_link_run(const rtk_remote *remote, const char *script, const char *const *attachments,
                  const char *beside, rtk_link_handler *handler, void *user, rtk_error *error);

#endif
