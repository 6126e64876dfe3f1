/* Plain diffusion of one signal type, tile by tile: what the lazy field is tested and timed
 * against. The game does not use it. */
#ifndef SIM_SIGNALS_REFERENCE_H
#define SIM_SIGNALS_REFERENCE_H

#include "sim/signals/map.h"

/* The most that a tile holds; a pulse is the caller's to scale. */
#define SIGNALS_REFERENCE_MAX ((UINT32_C(1) << 26) - 1)

/* What all types share. A layer is an array of `size` values, zero at first, with a rim of walls.
 */
typedef struct signals_reference {
    const signals_map *map;
    size_t stride;
    size_t size;
    uint8_t *kept; /* the 64ths that stay on each tile in a beat; zero for a wall */
} signals_reference;

/* Takes the walls as they are now. Returns false without memory. */
bool signals_reference_init(signals_reference *reference, const signals_map *map);
void signals_reference_free(signals_reference *reference);

/* One beat: each tile passes its share to each neighbour that is not a wall, and decays. */
void signals_reference_diffuse(const signals_reference *reference, const uint32_t *restrict from,
                               uint32_t *restrict to);

/* Both apply the tile's modifier. */
void signals_reference_emit(const signals_reference *reference, uint32_t *layer, hex tile,
                            uint32_t pulse);
uint32_t signals_reference_value(const signals_reference *reference, const uint32_t *layer,
                                 hex tile);

#endif
