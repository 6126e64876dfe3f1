/* Keeps call stacks readable after a library that they pass through has been unloaded. */
#ifndef RTK_PROBE_MODULES_H
#define RTK_PROBE_MODULES_H

#include "record/probe/machine.h"

typedef struct rtk_loaded_module {
    const char *name; /* "" for the program */
    uint64_t bias;
    uint64_t start;
    uint64_t end;
    uint64_t move; /* added to all its addresses */
} rtk_loaded_module;

/* ---- modules.c. The caller holds its system's lock on the list of modules. ---- */

/* Remembers a library, and returns the address under which it lists one of its own; or zero if
 * there is no more room. */
uint64_t rtk_module_remember(rtk_loaded_module module, uint64_t address);
bool rtk_module_is_remembered(const rtk_loaded_module *module);
uint32_t rtk_modules_remembered(const rtk_loaded_module **modules);

/* Appends a module's entry in the modules note. */
void rtk_module_encode(const rtk_loaded_module *module, const char *path, rtk_buffer *out);

/* ---- What each system supplies ---- */

/* For a stack that was just taken: sees to it that rtk_machine_modules lists its libraries, and may
 * change its addresses to fit. It allocates nothing. */
void rtk_modules_remember(uint64_t *stack, uint32_t depth);

/* ---- Windows alone ---- */

/* As rtk_machine_stack, from the CONTEXT of an exception. */
uint32_t rtk_context_stack(const void *interrupted, uint64_t stack[RTK_MAX_DEPTH]);

/* ---- Linux alone, for a debugger's stacks ---- */

/* For a stack that was taken before a library was unloaded: clears its addresses in libraries. */
void rtk_modules_forget(uint64_t *stack, uint32_t depth);

/* How often a library has been unloaded. */
uint64_t rtk_modules_unloads(void);

#endif
