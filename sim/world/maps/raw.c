/* RAW and R16 files, as terrain editors write them: samples of 8 or 16 bits, and no header. The
 * size gives the side of a square, and the byte order is the one that makes the land smoother. */
#include "sim/world/maps/grid.h"

#include <stdlib.h>

#include "sim/core/fixed.h"

typedef struct raw_samples {
    const uint8_t *bytes;
    size_t count;
    bool wide;
    bool high_first;
} raw_samples;

static int32_t sample_at(const raw_samples *raw, size_t cell)
{
    return raw->wide ? raw->bytes[2 * cell + !raw->high_first] << 8 |
                           raw->bytes[2 * cell + raw->high_first]
                     : raw->bytes[cell];
}

/* How much the samples differ from those `step` later, whether they are signed or not. */
static uint64_t unevenness(const raw_samples *raw, size_t step)
{
    uint64_t sum = 0;
    for (size_t cell = 0; cell + step < raw->count; cell++) {
        const int32_t rise = abs(sample_at(raw, cell) - sample_at(raw, cell + step));
        sum += (uint64_t)sim_min(rise, UINT16_MAX + 1 - rise);
    }
    return sum;
}

/* Land is most alike in neighbouring cells. In floats or colours, cut into narrower samples, it is
 * the like parts of neighbours that are. */
static bool has_wider_samples(const raw_samples *raw)
{
    const uint64_t next = unevenness(raw, 1);
    for (size_t parts = 2; parts <= 4; parts++) {
        if (unevenness(raw, parts) * 4 < next * 3) {
            return true;
        }
    }
    return false;
}

bool grid_parse_raw(map_grid *grid, const uint8_t *bytes, size_t size, const uint32_t shape[2],
                    sim_error *error)
{
    enum { MUCH_ROUGHER = 4 };
    const bool is_given = shape != NULL;
    const uint64_t side =
        sim_isqrt(size) * (uint64_t)sim_isqrt(size) == size ? sim_isqrt(size) : sim_isqrt(size / 2);
    const uint64_t width = is_given ? shape[0] : side;
    const uint64_t height = is_given ? shape[1] : side;
    raw_samples raw = {bytes, (size_t)(width * height), size != width * height, false};
    if (size != width * height * (raw.wide ? 2 : 1)) {
        return sim_fail(error,
                        "its %zu bytes are not %s of 8-bit or 16-bit values; give its cells with "
                        "--size WIDTHxHEIGHT",
                        size, is_given ? "that many" : "a square");
    }
    const uint64_t low_first = unevenness(&raw, 1);
    raw.high_first = true;
    raw.high_first = unevenness(&raw, 1) < low_first;
    if (!grid_allocate(grid, width, height, error)) {
        return false;
    }
    if (has_wider_samples(&raw)) {
        return sim_fail(error, "it seems to hold floats or colours, and a RAW file is read only as "
                               "8 or 16 bits; save it with 16 bits, or as a TIFF");
    }
    if (!is_given && unevenness(&raw, (size_t)width) > MUCH_ROUGHER * unevenness(&raw, 1)) {
        return sim_fail(
            error, "its rows do not line up as a square; give its cells with --size WIDTHxHEIGHT");
    }
    grid->white = raw.wide ? UINT16_MAX : UINT8_MAX;
    for (size_t cell = 0; cell < raw.count; cell++) {
        grid->values[cell] = sample_at(&raw, cell) * GRID_ONE;
    }
    return true;
}
