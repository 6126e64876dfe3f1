/* A sliding window over the unpacked text, cut at LF, CRLF or CR. */
#include "diff/text/input/lines.h"

#include "diff/text/limits.h"
#include "support/text/span.h"

#include <inttypes.h>

enum { BLOCK = 128 << 10, PIECE = 1 << 20 };

bool rtk_lines_open(rtk_lines *lines, rtk_source source, rtk_error *error)
{
    *lines = (rtk_lines){.unpacker = rtk_unpacker_open(source, error)};
    return lines->unpacker != NULL;
}

static bool read_block(rtk_lines *lines, rtk_buffer *into, rtk_error *error)
{
    uint8_t *room = rtk_buffer_room(into, BLOCK);
    size_t got = 0;
    if (room == NULL) {
        return RTK_FAIL_MEMORY(error);
    }
    if (!rtk_unpacker_read(lines->unpacker, room, BLOCK, &got, error)) {
        return false;
    }
    into->size += got;
    lines->ended = got < BLOCK;
    return true;
}

static bool convert_utf16(rtk_lines *lines, rtk_span units, rtk_error *error)
{
    const size_t low = lines->encoding == RTK_ENCODING_UTF16_BIG;
    if (units.size % 2 != 0) {
        return RTK_FAIL(error, RETICK_ERROR_DAMAGED, "its UTF-16 text ends in half a character");
    }
    for (size_t i = 0; i < units.size; i += 2) {
        const uint32_t unit = units.data[i + low] | (uint32_t)units.data[i + 1 - low] << 8;
        rtk_utf8_put_unit(&lines->window, &lines->high_surrogate, unit);
    }
    if (lines->ended && lines->high_surrogate != 0) {
        rtk_utf8_put(&lines->window, lines->high_surrogate);
    }
    return !lines->window.failed || RTK_FAIL_MEMORY(error);
}

/* Drops what was read from the window, and adds a block. */
static bool refill(rtk_lines *lines, rtk_error *error)
{
    rtk_buffer *window = &lines->window;
    if (lines->at > 0) {
        memmove(window->data, window->data + lines->at, window->size - lines->at);
        window->size -= lines->at;
        lines->base += lines->at;
        lines->next_feed = lines->next_feed > lines->at ? lines->next_feed - lines->at : 0;
        lines->at = 0;
    }
    if (lines->started && lines->encoding == RTK_ENCODING_BYTES) {
        return read_block(lines, window, error);
    }
    lines->spare.size = 0;
    if (!read_block(lines, &lines->spare, error)) {
        return false;
    }
    rtk_span block = rtk_buffer_span(&lines->spare);
    if (!lines->started) {
        size_t mark_size = 0;
        lines->encoding = rtk_encoding_detect(block, &mark_size);
        lines->started = true;
        block = rtk_span_from(block, mark_size);
    }
    if (rtk_buffer_room(window, BLOCK) == NULL) {
        return RTK_FAIL_MEMORY(error);
    }
    if (lines->encoding != RTK_ENCODING_BYTES) {
        return convert_utf16(lines, block, error);
    }
    rtk_put_bytes(window, block.data, block.size);
    return true;
}

/* Where the next line ends, and where the one after it starts. False if more must be read. */
static bool find_end(rtk_lines *lines, size_t *end, size_t *next)
{
    const rtk_span window = rtk_buffer_span(&lines->window);
    const size_t from = lines->next_feed > lines->at ? lines->next_feed : lines->at;
    lines->next_feed = rtk_span_find(window, from, '\n');
    *end = rtk_span_find(rtk_span_part(window, 0, lines->next_feed), lines->at, '\r');
    *next = *end + 1 == lines->next_feed ? *end + 2 : *end + 1;
    if (*next <= window.size) {
        return true;
    }
    *next = window.size;
    return lines->ended;
}

/* Cuts after an ASCII byte, so that no character is split. */
static size_t piece_end(const rtk_lines *lines, size_t end)
{
    size_t cut = end;
    while (cut > lines->at + 1 && lines->window.data[cut - 1] >= 0x80) {
        cut--;
    }
    return cut > lines->at + 1 ? cut : end;
}

static bool convert_line(rtk_lines *lines, rtk_span *line, rtk_error *error)
{
    if (lines->encoding == RTK_ENCODING_BYTES && !rtk_utf8_is_valid(*line)) {
        lines->spare.size = 0;
        rtk_utf8_from_windows_1252(*line, &lines->spare);
        *line = rtk_buffer_span(&lines->spare);
    }
    return !lines->spare.failed || RTK_FAIL_MEMORY(error);
}

rtk_found rtk_lines_next(rtk_lines *lines, rtk_span *line, rtk_error *error)
{
    const uint64_t number = lines->number + (lines->is_piece ? 0 : 1);
    size_t end = 0;
    size_t next = 0;
    lines->is_piece = false;
    while (!lines->started || !find_end(lines, &end, &next)) {
        if (lines->give_pieces && lines->window.size - lines->at > PIECE) {
            end = next = piece_end(lines, end);
            lines->is_piece = true;
            break;
        }
        if (lines->window.size - lines->at > RTK_TEXT_MAX_LINE) {
            rtk_error_set(error, RETICK_ERROR_LIMIT, "line %" PRIu64 " is longer than %d MiB",
                          number, RTK_TEXT_MAX_LINE >> 20);
            return RTK_FAILED;
        }
        if (!refill(lines, error)) {
            return RTK_FAILED;
        }
    }
    if (next == lines->at) {
        return RTK_NONE;
    }
    *line = rtk_span_part(rtk_buffer_span(&lines->window), lines->at, end);
    lines->number = number;
    lines->unended = end == next && !lines->is_piece;
    lines->at = next;
    return convert_line(lines, line, error) ? RTK_FOUND : RTK_FAILED;
}

rtk_place rtk_lines_place(const rtk_lines *lines)
{
    return (rtk_place){lines->base + lines->at, lines->number};
}

bool rtk_lines_jump(rtk_lines *lines, rtk_place place, rtk_error *error)
{
    while (place.offset > lines->base + lines->window.size) {
        const uint64_t ahead = place.offset - lines->base - lines->window.size;
        if (lines->ended) {
            return RTK_FAIL(error, RETICK_ERROR_IO, "it changed while it was being read");
        }
        if (lines->started && lines->encoding == RTK_ENCODING_BYTES &&
            rtk_unpacker_jump(lines->unpacker, ahead)) {
            lines->base += ahead;
        }
        lines->at = lines->window.size;
        if (!refill(lines, error)) {
            return false;
        }
    }
    lines->at = (size_t)(place.offset - lines->base);
    lines->number = place.line;
    return true;
}

bool rtk_lines_peek(rtk_lines *lines, size_t wanted, rtk_span *text, rtk_error *error)
{
    while (!lines->started || (!lines->ended && lines->window.size - lines->at < wanted)) {
        if (!refill(lines, error)) {
            return false;
        }
    }
    *text = rtk_span_from(rtk_buffer_span(&lines->window), lines->at);
    return true;
}

void rtk_lines_pass(rtk_lines *lines, size_t size, uint64_t line_count)
{
    lines->at += size;
    lines->number += line_count;
}

void rtk_lines_close(rtk_lines *lines)
{
    rtk_unpacker_close(lines->unpacker);
    rtk_buffer_free(&lines->window);
    rtk_buffer_free(&lines->spare);
    *lines = (rtk_lines){0};
}
