/* Formats error messages. */
#include "sim/core/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { DELETE = 0x7f, C1_LEAD = 0xc2, C1_FIRST = 0x80, C1_LAST = 0x9f };

void sim_error_set(sim_error *error, const char *format, ...)
{
    if (error == NULL) {
        return;
    }
    char text[SIM_MESSAGE_SIZE] = "";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    for (unsigned char *at = (unsigned char *)text; *at != '\0'; at++) {
        if (*at < ' ' || *at == DELETE) {
            *at = '?';
        } else if (*at == C1_LEAD && at[1] >= C1_FIRST && at[1] <= C1_LAST) {
            at[0] = '?';
            at[1] = '?';
        }
    }
    memcpy(error->message, text, sizeof text);
}
