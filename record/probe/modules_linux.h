/* Keeps call stacks readable after a library that they pass through has been unloaded. */
#ifndef RTK_PROBE_MODULES_H
#define RTK_PROBE_MODULES_H

#include "record/probe/machine.h"

/* For a stack that was just taken: sees to it that rtk_machine_modules lists its libraries, and may
 * change its addresses to fit. It allocates nothing. */
void rtk_modules_remember(uint64_t *stack, uint32_t depth);

/* For a stack that was taken before a library was unloaded: clears its addresses in libraries. */
void rtk_modules_forget(uint64_t *stack, uint32_t depth);

/* How often a library has been unloaded. */
uint64_t rtk_modules_unloads(void);

#endif
