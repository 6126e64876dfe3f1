/* The types, variables and functions of a program's modules, by the names that its source uses.
 *
 * A name is qualified by its namespaces and classes, and spelled alike whichever compiler or
 * standard library wrote it. A function's static is `function::name`, and a static whose name
 * another file has too is `file.c::name`. */
#ifndef RTK_NAMES_LINUX_H
#define RTK_NAMES_LINUX_H

#include "replay/symbols/dwarf.h"
#include "support/number_map.h"

#ifdef __linux__

typedef struct rtk_named_die {
    Dwarf_Die die;
    const char *name;
    const char *file; /* its unit's, without folders */
    uint32_t module;
    bool is_libcxx;
} rtk_named_die;

typedef RTK_LIST(rtk_named_die) rtk_named_dies;

/* Zeroed, it is an empty one. The debug information must outlive it. */
typedef struct rtk_names {
    rtk_named_dies scopes;    /* types, and the declarations that definitions refer to */
    rtk_named_dies variables; /* definitions, sorted by name; some have no address */
    rtk_named_dies functions; /* with code of their own, or inlined copies */
    rtk_number_map by_die;    /* into `scopes`, from 1 */
    rtk_number_map types;     /* the same, by name: a definition or a typedef */
    rtk_arena arena;
    bool failed; /* out of memory */
} rtk_names;

/* Returns whether the module has debug information. */
bool rtk_names_add(rtk_names *names, rtk_debug_info *info, uint32_t module);

/* After the last module. */
void rtk_names_finish(rtk_names *names);
void rtk_names_free(rtk_names *names);

/* Each is null if there is none. A struct without a name has that of its typedef. */
const rtk_named_die *rtk_names_of(const rtk_names *names, const Dwarf_Die *die);
const rtk_named_die *rtk_names_type(const rtk_names *names, const char *name);

/* Appends a type's name in the one spelling. */
void rtk_put_type_name(rtk_buffer *out, const char *name);

/* Whether `typed` is the name, or its last parts. */
bool rtk_name_ends_in(const char *name, const char *typed);

/* Appends "; did you mean a or b?", if any of them is near. */
void rtk_put_nearest(rtk_buffer *out, const rtk_named_dies *among, const char *typed);

/* An attribute of an entry or of those that it completes; `otherwise` if it is not a number. */
uint64_t rtk_dwarf_number(Dwarf_Die *die, unsigned attribute, uint64_t otherwise);

#endif

#endif
