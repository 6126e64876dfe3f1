/* A time zone's offset, found without localtime. That would allocate from the game's heap, and
 * would fix the zone before a game that sets TZ itself has done so.
 *
 * A zone is a TZif file (RFC 8536) or a POSIX rule such as CET-1CEST,M3.5.0,M10.5.0/3. A file lists
 * past changes of offset, and ends in a rule for the time after those. */
#include "record/platform/facts.h"

#if !defined(_WIN32)

#include "record/base/text.h"
#include "record/platform/platform.h"

#include <stdio.h>
#include <stdlib.h>

enum { ZONE_HOUR = 3600, ZONE_DAY = 86400, ZONE_YEAR = 31556952, LARGEST_ZONE_FILE = 8192 };

static bool skip_letter(const char **rule, char letter)
{
    const bool is_next = **rule == letter;
    *rule += is_next;
    return is_next;
}

static int32_t take_digits(const char **rule)
{
    int32_t number = 0;
    for (int digits = 0; digits < 3 && rtk_is_digit((uint8_t)(**rule)); digits++) {
        number = 10 * number + *(*rule)++ - '0';
    }
    return number;
}

/* [+-]HH[:MM[:SS]], or `otherwise` if no time comes next. */
static int32_t take_seconds(const char **rule, int32_t otherwise)
{
    if (!rtk_is_one_of((uint8_t)(**rule), "+-0123456789")) {
        return otherwise;
    }
    const bool is_negative = !skip_letter(rule, '+') && skip_letter(rule, '-');
    int32_t seconds = ZONE_HOUR * take_digits(rule);
    for (int32_t unit = 60; unit > 0 && skip_letter(rule, ':'); unit /= 60) {
        seconds += unit * take_digits(rule);
    }
    return is_negative ? -seconds : seconds;
}

static bool skip_zone_name(const char **rule)
{
    const char *start = *rule;
    *rule += *start == '<' ? strcspn(start, ">") : strcspn(start, "+-0123456789,/\n");
    skip_letter(rule, '>');
    return *rule > start;
}

/* Days from 1970 to the first of a month, which may be 13. Years here start in March. */
static int64_t days_to_month(int64_t year, int32_t month)
{
    enum { DAYS_TO_1970 = 719468 };
    year -= month < 3;
    month += month < 3 ? 9 : -3;
    return 365 * year + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 - DAYS_TO_1970;
}

/* ",Mmonth.week.weekday[/time]", as local seconds from 1970. Week 5 is the last. */
static bool take_season_change(const char **rule, int64_t year, int64_t *seconds)
{
    enum { WEEKDAY_OF_1970 = 4 };
    if (!skip_letter(rule, ',') || !skip_letter(rule, 'M')) {
        return false;
    }
    const int32_t month = take_digits(rule);
    const int64_t week = skip_letter(rule, '.') ? take_digits(rule) : 1;
    const int64_t weekday = skip_letter(rule, '.') ? take_digits(rule) : 0;
    const int64_t first = days_to_month(year, month);
    int64_t day = first + (weekday + 7 - (first + WEEKDAY_OF_1970) % 7) % 7 + 7 * (week - 1);
    day -= day >= days_to_month(year, month + 1) ? 7 : 0;
    skip_letter(rule, '/');
    *seconds = day * ZONE_DAY + take_seconds(rule, 2 * ZONE_HOUR);
    return true;
}

/* A rule counts hours west. One that cannot be read means UTC, as it does to the C library. */
static bool offset_by_rule(const char *rule, int64_t now, int32_t *seconds_east)
{
    const int32_t standard = skip_zone_name(&rule) ? -take_seconds(&rule, 0) : 0;
    *seconds_east = standard;
    if (!skip_zone_name(&rule)) {
        return true;
    }
    const int32_t summer = -take_seconds(&rule, -standard - ZONE_HOUR);
    const int64_t year = 1970 + now / ZONE_YEAR;
    int64_t start = 0;
    int64_t end = 0;
    if (!take_season_change(&rule, year, &start) || !take_season_change(&rule, year, &end)) {
        return false;
    }
    const bool has_started = now >= start - standard;
    const bool has_ended = now >= end - summer;
    if (start < end ? has_started && !has_ended : has_started || !has_ended) {
        *seconds_east = summer;
    }
    return true;
}

static uint64_t take_big_endian(rtk_cursor *cursor, size_t size)
{
    uint64_t number = 0;
    while (size-- > 0) {
        number = number << 8 | rtk_get_u8(cursor);
    }
    return number;
}

/* The parts of a file that matter here. */
typedef struct zone_block {
    rtk_cursor times;
    const uint8_t *types; /* of the offset from each time on */
    rtk_cursor offsets;
} zone_block;

static zone_block take_zone_block(rtk_cursor *file, size_t time_size)
{
    enum { UT_FLAGS, STANDARD_FLAGS, LEAPS, TIMES, TYPES, LETTERS, COUNTS };
    size_t counts[COUNTS];
    const uint8_t *magic = rtk_get_bytes(file, 20);
    if (magic == NULL || memcmp(magic, "TZif", 4) != 0) {
        rtk_cursor_fail(file);
    }
    for (size_t i = 0; i < COUNTS; i++) {
        counts[i] = (uint16_t)take_big_endian(file, 4);
    }
    zone_block block = {.times.left = counts[TIMES] * time_size, .offsets.left = counts[TYPES] * 6};
    block.times.at = rtk_get_bytes(file, block.times.left);
    block.types = rtk_get_bytes(file, counts[TIMES]);
    block.offsets.at = rtk_get_bytes(file, block.offsets.left);
    rtk_get_bytes(file, counts[LETTERS] + counts[LEAPS] * (time_size + 4) + counts[UT_FLAGS] +
                            counts[STANDARD_FLAGS]);
    return block;
}

/* A NUL follows the bytes. The first block has 32-bit times, and is passed over. */
static bool offset_by_file(rtk_span bytes, int64_t now, int32_t *seconds_east)
{
    rtk_cursor file = rtk_cursor_over(bytes);
    take_zone_block(&file, 4);
    zone_block block = take_zone_block(&file, 8);
    if (rtk_get_u8(&file) != '\n') {
        return false;
    }
    size_t type = 0;
    bool is_listed = false;
    for (size_t i = 0; !is_listed && block.times.left > 0; i++) {
        is_listed = (int64_t)take_big_endian(&block.times, 8) > now;
        type = is_listed ? type : block.types[i];
    }
    if (!is_listed && *file.at != '\n') {
        return offset_by_rule((const char *)file.at, now, seconds_east);
    }
    rtk_get_bytes(&block.offsets, 6 * type);
    *seconds_east = (int32_t)(uint32_t)take_big_endian(&block.offsets, 4);
    return !block.offsets.failed && *seconds_east > -2 * ZONE_DAY && *seconds_east < 2 * ZONE_DAY;
}

bool rtk_zone_offset(const char *zone, int64_t now, int32_t *seconds_east)
{
    const char *name = zone != NULL ? zone + (zone[0] == ':') : "/etc/localtime";
    const char *folder = getenv("TZDIR");
    char path[RTK_PATH_SIZE];
    if (name[0] == '/') {
        snprintf(path, sizeof path, "%s", name);
    } else {
        snprintf(path, sizeof path, "%s/%s", folder != NULL ? folder : "/usr/share/zoneinfo", name);
    }
    rtk_error ignored;
    int64_t file = 0;
    if (!rtk_os_file_open(&file, path, RTK_OS_FILE_READ, &ignored)) {
        return zone != NULL && offset_by_rule(name, now, seconds_east);
    }
    uint8_t bytes[LARGEST_ZONE_FILE + 1] = {0};
    const uint64_t size = rtk_os_file_size(file);
    const bool was_read =
        size <= LARGEST_ZONE_FILE && rtk_os_file_read(file, 0, bytes, (size_t)size, &ignored);
    rtk_os_file_close(file, NULL);
    return was_read && offset_by_file((rtk_span){bytes, (size_t)size}, now, seconds_east);
}

#endif
