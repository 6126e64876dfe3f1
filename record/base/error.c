#include "record/base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void rtk_error_set(rtk_error *error, retick_result code, const char *format, ...)
{
    /* Through a copy, so that the old message may be one of the values. */
    char message[RTK_MESSAGE_SIZE];
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    error->code = code;
    memcpy(error->message, message, strlen(message) + 1);
}

void rtk_error_prefix(rtk_error *error, const char *format, ...)
{
    char prefix[RTK_MESSAGE_SIZE / 2];
    va_list values;
    va_start(values, format);
    vsnprintf(prefix, sizeof prefix, format, values);
    va_end(values);
    rtk_error_set(error, error->code, "%s: %s", prefix, error->message);
}
