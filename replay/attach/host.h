/* What attaching needs of the system. Only x86-64 Linux has it; elsewhere each says so. */
#ifndef RTK_ATTACH_HOST_H
#define RTK_ATTACH_HOST_H

#include "replay/attach/description.h"

#if defined(__linux__) && defined(__x86_64__)
#define RTK_CAN_ATTACH 1
#else
#define RTK_CAN_ATTACH 0
#endif

/* From now on, every program that this process runs has the agent in it, and is recorded as the
 * description says. It changes this process's environment, so no other thread may be running. */
bool rtk_attach(const rtk_description *description, rtk_error *error);

/* Has those programs list the pointers that were not followed. Returns the file, or null. */
const char *rtk_attach_collect_unfollowed(rtk_error *error);

/* What retick does for RTK_PLANNER_FLAG; `words` follow the flag. Returns the exit code. */
int rtk_planner_main(const char *const *words);

/* Appends the field tables of a program's types, or for C++ their RETICK_DESCRIBE lines. */
bool rtk_put_field_tables(rtk_buffer *out, const char *program, const char *const *types,
                          size_t type_count, rtk_error *error);

#endif
