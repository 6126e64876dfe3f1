/* Axial coordinates on a grid of hexagons: q runs east and r south-east. */
#ifndef SIM_SIGNALS_HEX_H
#define SIM_SIGNALS_HEX_H

#include <stdbool.h>
#include <stdint.h>

typedef struct hex {
    int16_t q;
    int16_t r;
} hex;

/* Directions count clockwise from east. The one after the last stays on the tile. */
enum { HEX_DIRECTIONS = 6, HEX_HERE = 6, HEX_AROUND = 7 };

static inline hex hex_at(int32_t q, int32_t r)
{
    return (hex){(int16_t)q, (int16_t)r};
}

static inline hex hex_plus(hex tile, hex offset)
{
    return hex_at(tile.q + offset.q, tile.r + offset.r);
}

static inline hex hex_minus(hex tile, hex origin)
{
    return hex_at(tile.q - origin.q, tile.r - origin.r);
}

static inline hex hex_direction(uint32_t direction)
{
    static const hex offsets[HEX_AROUND] = {{1, 0},  {0, 1},  {-1, 1}, {-1, 0},
                                            {0, -1}, {1, -1}, {0, 0}};
    return offsets[direction];
}

static inline hex hex_neighbour(hex tile, uint32_t direction)
{
    return hex_plus(tile, hex_direction(direction));
}

static inline bool hex_equal(hex left, hex right)
{
    return left.q == right.q && left.r == right.r;
}

/* The steps that an offset takes in the open. */
static inline uint32_t hex_steps(hex offset)
{
    const int32_t s = offset.q + offset.r;
    const int32_t along_q = offset.q < 0 ? -offset.q : offset.q;
    const int32_t along_r = offset.r < 0 ? -offset.r : offset.r;
    const int32_t along_s = s < 0 ? -s : s;
    return (uint32_t)(along_q + along_r + along_s) / 2;
}

/* The square of an offset's straight-line length, which is a whole number. */
static inline uint32_t hex_square(hex offset)
{
    return (uint32_t)(offset.q * offset.q + offset.q * offset.r + offset.r * offset.r);
}

#endif
