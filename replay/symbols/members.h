/* Names the members of a struct or class that is known by its name and size, or by its members. */
#ifndef RTK_MEMBERS_H
#define RTK_MEMBERS_H

#include "replay/symbols/debug_info.h"

#include <stddef.h>

/* With a name, it must have that, less scopes and template arguments, and this size. Without one,
 * it must have a member for more than half of these fields, and for as many as any type has. */
typedef struct rtk_record_query {
    const char *name;
    uint64_t size;
    const char *const *fields;
    size_t field_count;
} rtk_record_query;

typedef struct rtk_member_info {
    const char *name; /* lives as long as the file is open */
    uint64_t offset;
    uint64_t size;
} rtk_member_info;

enum { RTK_MAX_MEMBERS = 512 };

/* The members of the type and of its base classes. Returns how many; 0 if no type fits, or if two
 * that fit differ. */
size_t rtk_record_members(rtk_debug_info *info, const rtk_record_query *query,
                          rtk_member_info members[RTK_MAX_MEMBERS]);

#endif
