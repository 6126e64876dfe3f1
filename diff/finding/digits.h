/* Shortens decimals to the digits that tell two values apart. */
#ifndef RTK_DIGITS_H
#define RTK_DIGITS_H

#include "record/base/bytes.h"

/* Appends `own`. A decimal with more digits than it takes to show how far it is from `other` is
 * cut, never rounded, and "..." stands for the rest. Any other text is appended whole. `other` may
 * be equal, or no number. */
void rtk_put_telling_digits(rtk_buffer *out, rtk_span own, rtk_span other);

/* How many characters two numbers start with alike; zero if either is no number. */
size_t rtk_shared_digits(const char *one, const char *other);

#endif
