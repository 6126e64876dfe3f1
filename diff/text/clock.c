#include "diff/text/clock.h"

#include "diff/text/names.h"
#include "support/text/span.h"

#define MONTH "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}"
#define WEEKDAY "(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]{0,6},? {1,2})?"
#define DATE                                                                                       \
    "(?:\\d{4}[-/.]\\d\\d?[-/.]\\d\\d?|\\d\\d?[-/.]\\d\\d?[-/.]\\d{4}|\\d\\d?/\\d\\d?/\\d\\d|"     \
    "(?:\\d\\d-\\d\\d|[IWEF]\\d{4})(?= \\d\\d:)|" WEEKDAY "(?:" MONTH                              \
    " {1,2}\\d\\d?(?:,? \\d{4})?|"                                                                 \
    "\\d\\d?[ /-]" MONTH "[ /-]\\d{4}))"
#define FRACTION "(?:\\.\\d{1,9}|[,:]\\d{3}(?![\\d,.]))?"
#define ZONE "(?:Z| ?[+-]\\d\\d:?[03]0| [AP]M| UTC| GMT)?"
#define YEAR_LAST WEEKDAY MONTH " {1,2}\\d\\d? (\\d\\d:\\d\\d:\\d\\d)(?: [A-Z]{3,4})? \\d{4}"

/* The one group is the time of day. */
static const char pattern[] =
    "(?<![\\w.:])(?|" YEAR_LAST "|" DATE
    "(?:[T_:, -] ?(\\d\\d?(?::\\d\\d(?::\\d\\d)?|[.-]\\d\\d[.-]\\d\\d))" FRACTION ZONE
    ")?|(\\d\\d?:\\d\\d:\\d\\d)" FRACTION ZONE
    "|(?<=^|\\[|\\()(1[2-9]\\d{8}\\.\\d{3,9}))(?![\\w]|:\\w)";

enum { SECONDS_DIGITS = 10, NANOSECONDS_DIGITS = 19, LONGEST_PREFIX = 256 };

rtk_span rtk_clock_find(rtk_clock_finder *finder, rtk_span text, size_t from)
{
    rtk_error ignored;
    const rtk_found found = rtk_regex_find(&finder->regex, pattern, text, from, &ignored);
    finder->failed |= found == RTK_FAILED;
    return found == RTK_FOUND ? rtk_regex_group(&finder->regex, 0) : (rtk_span){NULL, 0};
}

static bool is_capital(uint8_t byte)
{
    return rtk_lower(byte) != byte;
}

static bool introduces_clock(rtk_span before)
{
    const bool is_assigned = rtk_span_ends(rtk_span_trim(before), '=');
    before = rtk_span_strip(before, " \t[]()<>|=:,;-*#\"'");
    size_t start = before.size;
    while (start > 0 && rtk_is_letter(before.data[start - 1])) {
        start--;
    }
    const rtk_span word = rtk_span_from(before, start);
    const bool is_level = !is_assigned && rtk_span_skip(before, 0, is_capital) == before.size;
    return is_level || rtk_name_clock_rank(word) != RTK_NOT_A_CLOCK || rtk_name_is_provenance(word);
}

rtk_span rtk_clock_in_line(rtk_clock_finder *finder, rtk_span line)
{
    /* Most lines have no digit before a colon or a point, and are not worth the search. */
    size_t first = 1;
    line.size = line.size < LONGEST_PREFIX ? line.size : LONGEST_PREFIX;
    while (first < line.size && !(rtk_is_digit(line.data[first - 1]) &&
                                  (line.data[first] == ':' || line.data[first] == '.'))) {
        first++;
    }
    for (size_t from = 0; first < line.size;) {
        const rtk_span clock = rtk_clock_find(finder, line, from);
        if (clock.size == 0) {
            break;
        }
        from = (size_t)(clock.data - line.data);
        rtk_span before = rtk_span_trim(rtk_span_part(line, 0, from));
        const rtk_span last = rtk_span_from(before, rtk_span_last_word(before));
        before.size -= rtk_span_is(last, "at") || rtk_span_is(last, "on") ? last.size : 0;
        if (rtk_regex_group(&finder->regex, 1).size > 0 && introduces_clock(before)) {
            return clock;
        }
        from += clock.size;
    }
    return (rtk_span){NULL, 0};
}

bool rtk_is_time_of_day(rtk_clock_finder *finder, rtk_span value)
{
    return value.size > 0 && rtk_clock_find(finder, value, 0).size == value.size &&
           rtk_regex_group(&finder->regex, 1).size > 0;
}

bool rtk_is_unix_time(rtk_span value)
{
    const size_t digits = rtk_span_skip(value, 0, rtk_is_digit);
    const bool is_number =
        digits == value.size ||
        (value.data[digits] == '.' && rtk_span_skip(value, digits + 1, rtk_is_digit) == value.size);
    /* From 2008 to 2039. */
    return is_number && digits >= SECONDS_DIGITS && digits <= NANOSECONDS_DIGITS &&
           (digits - SECONDS_DIGITS) % 3 == 0 && memcmp(value.data, "12", 2) >= 0 &&
           memcmp(value.data, "22", 2) < 0;
}
