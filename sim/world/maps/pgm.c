/* Netpbm grey maps: P2 in text, and P5 in one or two bytes a value, the high byte first. */
#include "sim/world/maps/grid.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "sim/world/maps/words.h"

static bool read_whole(word_reader *reader, const char *what, uint64_t *number, sim_error *error)
{
    if (!words_next(reader)) {
        return sim_fail(error, "the PGM is cut short: it ends where %s should be", what);
    }
    if (strspn(reader->word, "0123456789") != strlen(reader->word)) {
        return sim_fail(error, "line %zu: '%s' is not a whole number, as %s must be", reader->line,
                        reader->word, what);
    }
    *number = strtoull(reader->word, NULL, 10);
    return true;
}

static bool store(map_grid *grid, size_t cell, uint64_t value, sim_error *error)
{
    if (value > grid->white) {
        return sim_fail(error,
                        "the PGM is damaged: cell (%zu, %zu) is %" PRIu64
                        ", above its greatest value of %" PRIu32,
                        cell % grid->width, cell / grid->width, value, grid->white);
    }
    grid->values[cell] = (int32_t)value * GRID_ONE;
    return true;
}

static bool read_text(map_grid *grid, word_reader *reader, sim_error *error)
{
    for (size_t cell = 0; cell < grid_cells(grid); cell++) {
        uint64_t value = 0;
        if (!read_whole(reader, "a value", &value, error) || !store(grid, cell, value, error)) {
            return false;
        }
    }
    return !words_next(reader) ||
           sim_fail(error,
                    "line %zu: there are more values than the header's %" PRIu32 " x %" PRIu32,
                    reader->line, grid->width, grid->height);
}

static bool read_binary(map_grid *grid, const word_reader *reader, sim_error *error)
{
    const size_t each = grid->white > UINT8_MAX ? 2 : 1;
    const size_t needed = grid_cells(grid) * each;
    const size_t left = (size_t)(reader->end - reader->at);
    if (left <= needed) {
        return sim_fail(error, "the PGM is cut short: it has %zu of %zu bytes of values",
                        left > 0 ? left - 1 : 0, needed);
    }
    /* One white-space byte ends the header, but some writers on Windows put two. */
    const bool two = left == needed + 2 && reader->at[0] == '\r' && reader->at[1] == '\n';
    const uint8_t *at = reader->at + (two ? 2 : 1);
    for (size_t cell = 0; cell < grid_cells(grid); cell++, at += each) {
        if (!store(grid, cell, each == 2 ? (uint64_t)at[0] << 8 | at[1] : at[0], error)) {
            return false;
        }
    }
    return true;
}

bool grid_parse_pgm(map_grid *grid, const uint8_t *bytes, size_t size, sim_error *error)
{
    word_reader reader = words_over(bytes + 2, size - 2);
    uint64_t width = 0;
    uint64_t height = 0;
    uint64_t white = 0;
    if (!read_whole(&reader, "the width", &width, error) ||
        !read_whole(&reader, "the height", &height, error) ||
        !read_whole(&reader, "the greatest value", &white, error)) {
        return false;
    }
    if (white == 0 || white > UINT16_MAX) {
        return sim_fail(error, "line %zu: a PGM's greatest value is from 1 to 65535, not %s",
                        reader.line, reader.word);
    }
    grid->white = (uint32_t)white;
    if (!grid_allocate(grid, width, height, error)) {
        return false;
    }
    return bytes[1] == '2' ? read_text(grid, &reader, error) : read_binary(grid, &reader, error);
}
