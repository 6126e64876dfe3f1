/* The one error convention: a function that can fail returns false (or null) and fills an
 * rtk_error with what happened, where, and what to try. */
#ifndef RTK_ERROR_H
#define RTK_ERROR_H

#include <retick.h>
#include <stdbool.h>

#if defined(__MINGW32__)
#define RTK_PRINTF(format_at, values_at) __attribute__((format(gnu_printf, format_at, values_at)))
#elif defined(__GNUC__)
#define RTK_PRINTF(format_at, values_at) __attribute__((format(printf, format_at, values_at)))
#else
#define RTK_PRINTF(format_at, values_at)
#endif

enum { RTK_MESSAGE_SIZE = 2048 };

/* The message can quote a stranger's text, so whoever prints it escapes it. */
typedef struct rtk_error {
    retick_result code;
    char message[RTK_MESSAGE_SIZE];
} rtk_error;

void rtk_error_set(rtk_error *error, retick_result code, const char *format, ...) RTK_PRINTF(3, 4);

/* Puts "<formatted text>: " before the message. */
void rtk_error_prefix(rtk_error *error, const char *format, ...) RTK_PRINTF(2, 3);

static inline bool rtk_false(void)
{
    return false;
}

/* Fills `error` and is false, for `return RTK_FAIL(...)`. */
#define RTK_FAIL(error, ...) (rtk_error_set(error, __VA_ARGS__), rtk_false())
#define RTK_FAIL_MEMORY(error) RTK_FAIL(error, RETICK_ERROR_MEMORY, "out of memory")

/* What a lookup or an iteration step gives. */
typedef enum rtk_found { RTK_FAILED = -1, RTK_NONE = 0, RTK_FOUND = 1 } rtk_found;

#endif
