/* Keeps a stack for a finding, with the source around its innermost call. */
#ifndef RTK_SOURCE_H
#define RTK_SOURCE_H

#include "diff/finding/stack.h"
#include "record/base/memory.h"

/* Copies a stack into an arena. Only files that really lie beneath `source_root`, which is null for
 * the current folder, are read. `excerpt` may be null. False without memory. */
bool rtk_stack_keep(rtk_stack *kept, rtk_excerpt *excerpt, rtk_stack stack, const char *source_root,
                    rtk_arena *arena);

#endif
