/* What a file of a build is, and the debug files that are known by their build ids. */
#ifndef RTK_BUILD_ID_H
#define RTK_BUILD_ID_H

#include <stdbool.h>

enum { RTK_BUILD_ID_SIZE = 129 };

typedef struct rtk_build_identity {
    char id[RTK_BUILD_ID_SIZE]; /* in hex, as a log has it; "" if none can be read */
    bool is_program;            /* it can be run */
    bool has_debug_info;
} rtk_build_identity;

void rtk_build_identity_read(rtk_build_identity *identity, const char *path);

/* Both strings must last until they are forgotten. Only `find` may be called while threads run. */
bool rtk_debug_files_add(const char *id, const char *path);
const char *rtk_debug_files_find(const char *id);
void rtk_debug_files_forget(void);

#endif
