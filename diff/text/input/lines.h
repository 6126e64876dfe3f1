/* A file's lines in UTF-8, whatever its compression, encoding and line ends. */
#ifndef RTK_TEXT_LINES_H
#define RTK_TEXT_LINES_H

#include "diff/text/input/encoding.h"
#include "diff/text/input/unpack.h"

/* Where a line starts: its offset in the unpacked text, and how many lines come before it. */
typedef struct rtk_place {
    uint64_t offset;
    uint64_t line;
} rtk_place;

typedef struct rtk_lines {
    uint64_t number;  /* of the line last given, from 1 */
    bool give_pieces; /* set by the caller: a long line comes in pieces and has no limit */
    bool is_piece;    /* the line last given goes on */
    bool unended;     /* it is the file's last, and has no line end */

    rtk_unpacker *unpacker;
    rtk_encoding encoding;
    uint32_t high_surrogate;
    rtk_buffer window;
    rtk_buffer spare; /* UTF-16 on its way in; a line converted from Windows-1252 */
    uint64_t base;    /* offset of the window's first byte */
    size_t at;
    size_t next_feed; /* no line feed lies between `at` and here */
    bool started;
    bool ended;
} rtk_lines;

/* Takes the source, also on failure. */
bool rtk_lines_open(rtk_lines *lines, rtk_source source, rtk_error *error);

/* A line without its end, valid until the next call. */
rtk_found rtk_lines_next(rtk_lines *lines, rtk_span *line, rtk_error *error);

/* The place of the next line. */
rtk_place rtk_lines_place(const rtk_lines *lines);

/* Moves forward to a place that an earlier reading gave. */
bool rtk_lines_jump(rtk_lines *lines, rtk_place place, rtk_error *error);

/* For scanning in bulk: the unread text in memory, unconverted. It holds at least `wanted` bytes,
 * unless the file ends first. rtk_lines_pass moves over whole lines of it. */
bool rtk_lines_peek(rtk_lines *lines, size_t wanted, rtk_span *text, rtk_error *error);
void rtk_lines_pass(rtk_lines *lines, size_t size, uint64_t line_count);

/* Accepts a zeroed struct. */
void rtk_lines_close(rtk_lines *lines);

#endif
