/* ESRI ASCII grids: a header of keys and numbers, and then the values from the north-west. */
#include "sim/world/maps/grid.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sim/world/maps/words.h"
#include "sim/world/text.h"

typedef enum header_key {
    KEY_COLUMNS,
    KEY_ROWS,
    KEY_WEST_CORNER,
    KEY_SOUTH_CORNER,
    KEY_WEST_CENTRE,
    KEY_SOUTH_CENTRE,
    KEY_CELL,
    KEY_CELL_WIDTH,
    KEY_CELL_HEIGHT,
    KEY_NO_DATA,
    KEY_COUNT
} header_key;

static const char *const key_names[KEY_COUNT] = {
    "ncols",     "nrows",    "xllcorner", "yllcorner", "xllcenter",
    "yllcenter", "cellsize", "dx",        "dy",        "nodata_value"};

bool grid_looks_like_esri(const uint8_t *bytes, size_t size)
{
    word_reader reader = words_over(bytes, size);
    uint32_t key = 0;
    return words_next(&reader) && text_find_word(reader.word, key_names, KEY_COUNT, &key);
}

/* Some programs write a decimal comma. */
static bool parse_word(const word_reader *reader, double *number, sim_error *error)
{
    char word[WORD_SIZE];
    memcpy(word, reader->word, sizeof word);
    char *comma = strchr(word, ',');
    if (comma != NULL && comma[1] != '\0') {
        *comma = '.';
    }
    char *end = NULL;
    *number = strtod(word, &end);
    return (end != word && *end == '\0') ||
           sim_fail(error, "line %zu: '%s' is not a number%s", reader->line, reader->word,
                    strpbrk(reader->word, ",;") != NULL ? "; separate the values with spaces" : "");
}

/* What the values' commas have shown. One as in 1,250 might group thousands, unless another value
 * has a comma that can only be decimal. */
typedef struct comma_use {
    bool decimal;
    word_reader doubtful; /* at the first that might group; its line is zero if there is none */
} comma_use;

static void note_comma(comma_use *commas, const word_reader *reader)
{
    enum { GROUP = 3 };
    const char *digits = reader->word + (reader->word[0] == '-');
    const char *comma = strchr(digits, ',');
    if (comma == NULL) {
        return;
    }
    if (digits[0] == '0' || comma - digits > GROUP || strlen(comma + 1) != GROUP) {
        commas->decimal = true;
    } else if (commas->doubtful.line == 0) {
        commas->doubtful = *reader;
    }
}

/* Leaves the reader before the first value. A key that is absent stays NaN. */
static bool read_header(word_reader *reader, double header[KEY_COUNT], sim_error *error)
{
    for (uint32_t key = 0; key < KEY_COUNT; key++) {
        header[key] = NAN;
    }
    word_reader ahead = *reader;
    uint32_t key = 0;
    while (words_next(&ahead) && text_find_word(ahead.word, key_names, KEY_COUNT, &key)) {
        if (!words_next(&ahead)) {
            return sim_fail(error, "the grid is cut short: %s has no value", key_names[key]);
        }
        if (!parse_word(&ahead, &header[key], error)) {
            return false;
        }
        *reader = ahead;
    }
    for (key = KEY_COLUMNS; key <= KEY_ROWS; key++) {
        if (!(header[key] >= 0 && header[key] < 1e18) || header[key] != floor(header[key])) {
            return sim_fail(error, "the grid's header needs %s, as a whole number", key_names[key]);
        }
    }
    return true;
}

static double either(double first, double second)
{
    return isnan(first) ? second : first;
}

static bool place_grid(map_grid *grid, const double header[KEY_COUNT], sim_error *error)
{
    const double across = either(header[KEY_CELL_WIDTH], header[KEY_CELL]);
    const double down = either(header[KEY_CELL_HEIGHT], header[KEY_CELL]);
    const double west = either(header[KEY_WEST_CORNER], header[KEY_WEST_CENTRE] - across / 2);
    const double south = either(header[KEY_SOUTH_CORNER], header[KEY_SOUTH_CENTRE] - down / 2);
    return (isnan(across) && isnan(down)) ||
           grid_place(
               grid,
               (grid_extent){west, south + down * grid->height, across, down, GRID_UNIT_UNKNOWN},
               error);
}

static bool read_values(map_grid *grid, word_reader *reader, double no_data, sim_error *error)
{
    comma_use commas = {0};
    for (size_t cell = 0; cell < grid_cells(grid); cell++) {
        double value = 0;
        if (!words_next(reader)) {
            return sim_fail(error, "the grid is cut short: it has %zu of %zu values", cell,
                            grid_cells(grid));
        }
        if (!parse_word(reader, &value, error)) {
            return false;
        }
        note_comma(&commas, reader);
        if (grid_is_void(value, no_data)) {
            grid->values[cell] = GRID_VOID;
            continue;
        }
        if (!grid_store(grid, cell, value)) {
            return sim_fail(
                error, "line %zu: %s is out of range; if it marks a void, name it as NODATA_value",
                reader->line, reader->word);
        }
    }
    if (commas.doubtful.line != 0 && !commas.decimal) {
        return sim_fail(error,
                        "line %zu: the comma in '%s' could mark thousands or decimals; leave it "
                        "out, or write a point",
                        commas.doubtful.line, commas.doubtful.word);
    }
    return !words_next(reader) ||
           sim_fail(error,
                    "line %zu: there are more values than the header's %" PRIu32 " x %" PRIu32,
                    reader->line, grid->width, grid->height);
}

bool grid_parse_esri(map_grid *grid, const uint8_t *bytes, size_t size, sim_error *error)
{
    word_reader reader = words_over(bytes, size);
    double header[KEY_COUNT];
    return read_header(&reader, header, error) &&
           grid_allocate(grid, (uint64_t)header[KEY_COLUMNS], (uint64_t)header[KEY_ROWS], error) &&
           place_grid(grid, header, error) &&
           read_values(grid, &reader, header[KEY_NO_DATA], error);
}
