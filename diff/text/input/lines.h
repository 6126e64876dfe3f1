/* A file's lines, whatever its compression and line ends. They are its own bytes, unless it starts
 * with a UTF-16 mark or the user names an encoding; then they are converted to UTF-8. */
#ifndef RTK_TEXT_LINES_H
#define RTK_TEXT_LINES_H

#include "diff/text/input/unpack.h"
#include "support/os/convert.h"

typedef struct rtk_text_file {
    const char *path; /* or null, for `memory` */
    rtk_span memory;
    const char *encoding; /* or empty */
} rtk_text_file;

/* Where a line starts: its offset in the converted text, and how many lines come before it. */
typedef struct rtk_place {
    uint64_t offset;
    uint64_t line;
} rtk_place;

typedef struct rtk_lines {
    uint64_t number; /* of the line last given, from 1 */
    bool ended;      /* all the rest is in memory */

    rtk_unpacker *unpacker;
    const char *encoding;
    rtk_converter *converter; /* or null */
    rtk_buffer stored;        /* bytes on their way to it */
    rtk_buffer window;
    uint64_t base; /* offset of the window's first byte */
    size_t at;
    size_t next_feed; /* no line feed lies between `at` and here */
} rtk_lines;

/* Close the lines whatever the result. */
bool rtk_lines_open(rtk_lines *lines, const rtk_text_file *file, rtk_error *error);

/* A line without its end, valid until the next call. */
rtk_found rtk_lines_next(rtk_lines *lines, rtk_span *line, rtk_error *error);

/* The place of the next line. */
rtk_place rtk_lines_place(const rtk_lines *lines);

/* Moves forward to a place that an earlier reading gave. */
bool rtk_lines_jump(rtk_lines *lines, rtk_place place, rtk_error *error);

/* For reading in bulk: the unread text in memory. It holds at least `wanted` bytes, unless the file
 * ends first. rtk_lines_pass moves over some of it. */
bool rtk_lines_peek(rtk_lines *lines, size_t wanted, rtk_span *text, rtk_error *error);
void rtk_lines_pass(rtk_lines *lines, size_t size, uint64_t line_count);

/* Accepts a zeroed struct. */
void rtk_lines_close(rtk_lines *lines);

#endif
