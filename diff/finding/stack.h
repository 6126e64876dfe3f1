/* Where something happened in a program: its call stack, and the source around one line. */
#ifndef RTK_STACK_H
#define RTK_STACK_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* What is not known is null, or line 0. */
typedef struct rtk_call {
    const char *function; /* with its class and namespace */
    const char *file;     /* in a finding, relative to the source root if it lies beneath it */
    int32_t line;
    int32_t function_line; /* where the function is defined */
    const char *module;    /* base name of the program or library */
    uint64_t offset;       /* of the instruction in the module */
    bool inlined;
} rtk_call;

typedef struct rtk_stack {
    const rtk_call *calls; /* innermost first */
    uint32_t depth;
} rtk_stack;

/* There is none if it has no lines. */
typedef struct rtk_excerpt {
    uint32_t call; /* index in the stack */
    int32_t first_line;
    uint32_t line_count;
    const char *const *lines;
} rtk_excerpt;

/* The call whose line an excerpt marks, or null if there is no excerpt. */
static inline const rtk_call *rtk_excerpt_call(const rtk_excerpt *excerpt, rtk_stack stack)
{
    return excerpt->line_count > 0 ? &stack.calls[excerpt->call] : NULL;
}

static inline bool rtk_call_has_line(const rtk_call *call)
{
    return call != NULL && call->file != NULL && call->line > 0;
}

/* False if either is null or has no line. */
static inline bool rtk_same_line(const rtk_call *one, const rtk_call *other)
{
    return rtk_call_has_line(one) && rtk_call_has_line(other) && one->line == other->line &&
           strcmp(one->file, other->file) == 0;
}

#endif
