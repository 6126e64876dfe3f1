/* Wall clocks: dates and times that say when a run was made, and nothing about its state. */
#ifndef RTK_TEXT_CLOCK_H
#define RTK_TEXT_CLOCK_H

#include "diff/text/regex.h"

/* Zeroed at first. A failure, which can only be of memory, finds no clock and is remembered. */
typedef struct rtk_clock_finder {
    rtk_regex regex;
    bool failed;
} rtk_clock_finder;

/* The first date, time of day or both at or after `from`; null and empty if there is none. */
rtk_span rtk_clock_find(rtk_clock_finder *finder, rtk_span text, size_t from);

/* The first of them in a line of a log that has a time of day, and that stands in the line's prefix
 * or after a word such as "time". One that is the value of another name is state. */
rtk_span rtk_clock_in_line(rtk_clock_finder *finder, rtk_span line);

/* Whether all of a value is a time of day, with or without a date. */
bool rtk_is_time_of_day(rtk_clock_finder *finder, rtk_span value);

/* Whether a value counts seconds from 1970 to about now, or thousandths, millionths or billionths.
 */
bool rtk_is_unix_time(rtk_span value);

#endif
