/* Per-tile diffusion, written so that compilers vectorise it: a slow baseline would prove nothing.
 */
#include "tests/sim/signals/reference.h"

#include "sim/core/simd.h"
#include "sim/signals/kernel.h"

#include <stdlib.h>

enum { BLOCK = 32 }; /* rows are padded to a whole number of these */

static size_t index_of(const signals_reference *reference, hex tile)
{
    return (size_t)(tile.r + 2) * reference->stride + (size_t)tile.q;
}

bool signals_reference_init(signals_reference *reference, const signals_map *map)
{
    const size_t stride = ((size_t)map->side / BLOCK + 1) * BLOCK;
    *reference = (signals_reference){map, stride, stride * ((size_t)map->side + 4), NULL};
    reference->kept = calloc(reference->size, 1);
    if (reference->kept == NULL) {
        return false;
    }
    for (size_t i = 0; i < signals_map_tiles(map); i++) {
        const hex tile = signals_map_tile(map, i);
        uint32_t kept = (1U << SIGNALS_SHARE_BITS) - SIGNALS_DECAY;
        for (uint32_t direction = 0; direction < HEX_DIRECTIONS; direction++) {
            kept -= signals_map_open(map, hex_neighbour(tile, direction)) ? SIGNALS_SHARE : 0;
        }
        reference->kept[index_of(reference, tile)] =
            signals_map_open(map, tile) ? (uint8_t)kept : 0;
    }
    return true;
}

void signals_reference_free(signals_reference *reference)
{
    free(reference->kept);
    *reference = (signals_reference){0};
}

/* The loop is compiled a second time for AVX2. */
#if SIM_HAS_AVX2
#define COPIED __attribute__((always_inline)) inline
#else
#define COPIED inline
#endif

static COPIED void diffuse(const uint8_t *restrict kept, ptrdiff_t stride, ptrdiff_t end,
                           const uint32_t *restrict from, uint32_t *restrict to)
{
    for (ptrdiff_t block = 2 * stride; block < end; block += BLOCK) {
        for (ptrdiff_t lane = 0; lane < BLOCK; lane++) {
            const ptrdiff_t i = block + lane;
            const uint32_t around = from[i - 1] + from[i + 1] + from[i - stride] +
                                    from[i - stride + 1] + from[i + stride - 1] + from[i + stride];
            const uint32_t next = from[i] * kept[i] + around * SIGNALS_SHARE;
            to[i] = kept[i] != 0 ? next >> SIGNALS_SHARE_BITS : 0;
        }
    }
}

#if SIM_HAS_AVX2
SIM_TARGET_AVX2 static void diffuse_avx2(const uint8_t *restrict kept, ptrdiff_t stride,
                                         ptrdiff_t end, const uint32_t *restrict from,
                                         uint32_t *restrict to)
{
    diffuse(kept, stride, end, from, to);
}
#endif

void signals_reference_diffuse(const signals_reference *reference, const uint32_t *restrict from,
                               uint32_t *restrict to)
{
    const ptrdiff_t stride = (ptrdiff_t)reference->stride;
    const ptrdiff_t end = (ptrdiff_t)reference->size - 2 * stride;
#if SIM_HAS_AVX2
    if (sim_simd_best() == SIM_SIMD_AVX2) {
        diffuse_avx2(reference->kept, stride, end, from, to);
        return;
    }
#endif
    diffuse(reference->kept, stride, end, from, to);
}

void signals_reference_emit(const signals_reference *reference, uint32_t *layer, hex tile,
                            uint32_t pulse)
{
    uint32_t *value = &layer[index_of(reference, tile)];
    const uint64_t given = (uint64_t)pulse * signals_map_gain(reference->map, tile);
    const uint64_t sum = *value + (given >> SIGNALS_GAIN_BITS);
    *value = sum < SIGNALS_REFERENCE_MAX ? (uint32_t)sum : SIGNALS_REFERENCE_MAX;
}

uint32_t signals_reference_value(const signals_reference *reference, const uint32_t *layer,
                                 hex tile)
{
    const uint32_t gain = signals_map_gain(reference->map, tile);
    return gain == 0 ? 0 : layer[index_of(reference, tile)] * gain >> SIGNALS_GAIN_BITS;
}
