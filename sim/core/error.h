/* The simulation's error convention: a function that can fail returns false or null, and fills a
 * sim_error with what happened, where, and what to try. */
#ifndef SIM_CORE_ERROR_H
#define SIM_CORE_ERROR_H

#include <stdbool.h>

#if defined(__MINGW32__) && !defined(__clang__)
#define SIM_PRINTF(text, first) __attribute__((format(gnu_printf, text, first)))
#elif defined(__GNUC__)
#define SIM_PRINTF(text, first) __attribute__((format(printf, text, first)))
#else
#define SIM_PRINTF(text, first)
#endif

enum { SIM_MESSAGE_SIZE = 512 };

typedef struct sim_error {
    char message[SIM_MESSAGE_SIZE];
} sim_error;

/* Fills `error`, unless it is null. Control characters become '?', since parts of a message can
 * come from a stranger's file. An argument may be the error's own message. */
void sim_error_set(sim_error *error, const char *format, ...) SIM_PRINTF(2, 3);

/* The same, as an expression that is false: `return sim_fail(error, ...)`. */
#define sim_fail(...) (sim_error_set(__VA_ARGS__), sim_false())

static inline bool sim_false(void)
{
    return false;
}

#endif
