/* Guesses which word a mistyped one was meant to be. */
#ifndef RTK_SUGGEST_H
#define RTK_SUGGEST_H

#include <stddef.h>

/* Set `typed` and zero the rest; `best` stays null unless a candidate is close. */
typedef struct rtk_suggestion {
    const char *typed;
    const char *best;
    size_t distance;
} rtk_suggestion;

void rtk_suggestion_offer(rtk_suggestion *suggestion, const char *candidate);

#endif
