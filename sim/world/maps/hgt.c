/* SRTM tiles: a square of big-endian 16-bit metres that covers one degree, named after its
 * south-west corner. The outermost samples lie on the whole degrees. */
#include "sim/world/maps/grid.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "sim/core/fixed.h"

#define DEGREE INT64_C(1000000000)

/* Reads a letter and `digits` digits, such as "W003". */
static bool read_degrees(const char *text, const char signs[2], size_t digits, int32_t *degrees)
{
    const int letter = toupper((unsigned char)text[0]);
    if ((letter != signs[0] && letter != signs[1]) || strspn(text + 1, "0123456789") < digits) {
        return false;
    }
    *degrees = 0;
    for (size_t index = 1; index <= digits; index++) {
        *degrees = *degrees * 10 + (text[index] - '0');
    }
    *degrees = letter == signs[0] ? *degrees : -*degrees;
    return true;
}

static void place_by_name(map_grid *grid, const char *name)
{
    int32_t south = 0;
    int32_t west = 0;
    const int64_t step = (DEGREE + (grid->width - 1) / 2) / (grid->width - 1);
    if (read_degrees(name, "NS", 2, &south) && read_degrees(name + 3, "EW", 3, &west) &&
        south >= -90 && south < 90 && west >= -180 && west < 180) {
        grid_place_in_degrees(grid, (world_place){west * DEGREE - step / 2,
                                                  (south + 1) * DEGREE + step / 2, step, step});
        return;
    }
    /* A renamed tile might lie anywhere, so its cells are taken as square. */
    grid_place_in_degrees(grid, (world_place){0, DEGREE / 2, step, step});
    grid->place = (world_place){0};
}

static int32_t sample_at(const uint8_t *bytes, size_t cell)
{
    return ((bytes[2 * cell] << 8 | bytes[2 * cell + 1]) ^ 0x8000) - 0x8000;
}

/* How much the first `count` samples differ from those a row of `width` later. */
static uint64_t unevenness(const uint8_t *bytes, size_t count, size_t width)
{
    uint64_t sum = 0;
    for (size_t cell = 0; cell < count; cell++) {
        sum += (uint64_t)abs(sample_at(bytes, cell) - sample_at(bytes, cell + width));
    }
    return sum;
}

/* A tile has no header, and may be cut just where it makes a smaller square. Its rows then still
 * line up at the true side, which this gives; otherwise it gives `side`. */
static uint64_t true_side(const uint8_t *bytes, uint64_t side)
{
    enum { MUCH_SMOOTHER = 3 };
    static const uint64_t usual_sides[] = {1201, 3601};
    for (size_t index = 0; index < sizeof usual_sides / sizeof *usual_sides; index++) {
        const uint64_t usual = usual_sides[index];
        if (usual > side && side * side > 2 * usual) {
            const size_t count = (size_t)(side * side - usual);
            if (MUCH_SMOOTHER * unevenness(bytes, count, (size_t)usual) <
                unevenness(bytes, count, (size_t)side)) {
                return usual;
            }
        }
    }
    return side;
}

bool grid_parse_hgt(map_grid *grid, const uint8_t *bytes, size_t size, const char *name,
                    sim_error *error)
{
    const uint64_t side = sim_isqrt(size / 2);
    if (side * side * 2 != size) {
        return sim_fail(
            error,
            "the SRTM tile is damaged or cut short: %zu bytes are not a square of 16-bit values, "
            "such as 1201 x 1201 (2884802 bytes) or 3601 x 3601",
            size);
    }
    const uint64_t whole = true_side(bytes, side);
    if (whole != side) {
        return sim_fail(error, "the SRTM tile is cut short: it has %zu of %" PRIu64 " bytes", size,
                        whole * whole * 2);
    }
    if (!grid_allocate(grid, side, side, error)) {
        return false;
    }
    for (size_t cell = 0; cell < grid_cells(grid); cell++) {
        const int32_t metres = sample_at(bytes, cell);
        grid->values[cell] = metres == INT16_MIN ? GRID_VOID : metres * GRID_ONE;
    }
    place_by_name(grid, name);
    return true;
}
