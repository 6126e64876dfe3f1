/* A sliding window over the unpacked text, cut at LF, CRLF or CR. */
#include "diff/text/input/lines.h"

#include "diff/text/limits.h"
#include "support/text/span.h"

#include <inttypes.h>

enum { BLOCK = 128 << 10 };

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

/* Moves all the whole characters of `stored` to the window. */
static bool convert(rtk_lines *lines, rtk_error *error)
{
    rtk_buffer *stored = &lines->stored;
    size_t used = 0;
    const bool valid =
        rtk_convert(lines->converter, rtk_buffer_span(stored), &used, &lines->window);
    if (lines->window.failed) {
        return RTK_FAIL_MEMORY(error);
    }
    if (!valid || (lines->ended && used < stored->size)) {
        uint64_t number = lines->number + 1;
        for (size_t i = lines->at; i < lines->window.size; i++) {
            number += lines->window.data[i] == '\n';
        }
        return RTK_FAIL(error, RETICK_ERROR_DAMAGED,
                        "line %" PRIu64 " is not valid %s; name its encoding with --encoding",
                        number, lines->encoding);
    }
    stored->size -= used;
    memmove(stored->data, stored->data + used, stored->size);
    return true;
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
    if (lines->converter == NULL) {
        return read_block(lines, window, error);
    }
    return read_block(lines, &lines->stored, error) && convert(lines, error);
}

bool rtk_lines_open(rtk_lines *lines, const rtk_text_file *file, rtk_error *error)
{
    static const char utf8_mark[] = "\xef\xbb\xbf";
    rtk_source source = rtk_source_from_memory(file->memory);
    *lines = (rtk_lines){.encoding = file->encoding};
    if (file->path != NULL && !rtk_source_open_file(&source, file->path, error)) {
        return false;
    }
    lines->unpacker = rtk_unpacker_open(source, error);
    if (lines->unpacker == NULL || !read_block(lines, &lines->window, error)) {
        return false;
    }
    const rtk_span start = rtk_buffer_span(&lines->window);
    if (rtk_span_starts(start, "\xff\xfe") || rtk_span_starts(start, "\xfe\xff")) {
        lines->encoding = start.data[0] == 0xff ? "UTF-16LE" : "UTF-16BE";
    }
    if (lines->encoding[0] != 0 && !rtk_span_starts(start, utf8_mark)) {
        lines->stored = lines->window;
        lines->window = (rtk_buffer){0};
        lines->converter = rtk_converter_open(lines->encoding, error);
        if (lines->converter == NULL || !convert(lines, error)) {
            return false;
        }
    }
    lines->at = rtk_span_starts(rtk_buffer_span(&lines->window), utf8_mark) ? strlen(utf8_mark) : 0;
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

rtk_found rtk_lines_next(rtk_lines *lines, rtk_span *line, rtk_error *error)
{
    size_t end = 0;
    size_t next = 0;
    while (!find_end(lines, &end, &next)) {
        if (lines->window.size - lines->at > RTK_TEXT_MAX_LINE) {
            rtk_error_set(error, RETICK_ERROR_LIMIT, "line %" PRIu64 " is longer than %d MiB",
                          lines->number + 1, RTK_TEXT_MAX_LINE >> 20);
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
    lines->number++;
    lines->at = next;
    return RTK_FOUND;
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
        if (lines->converter == NULL && rtk_unpacker_jump(lines->unpacker, ahead)) {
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
    while (!lines->ended && lines->window.size - lines->at < wanted) {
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
    rtk_buffer_free(&lines->stored);
    rtk_converter_close(lines->converter);
    *lines = (rtk_lines){0};
}
