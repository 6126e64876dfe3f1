/* How the use of land changes its soil, in proving and in the history of a baked world. */
#ifndef SIM_SETTLERS_SOIL_H
#define SIM_SETTLERS_SOIL_H

#include "sim/settlers/land.h"

enum { SOIL_RICHEST = 220, SOIL_SPENT = 100 /* what manure alone keeps up */ };

/* One step. Woodland builds the soil up, and crops spend it. */
static inline uint8_t soil_after(uint8_t soil, uint8_t biome)
{
    enum { GAIN = 3, LOSS = 2 };
    if (biome == BIOME_FOREST && soil < SOIL_RICHEST) {
        return (uint8_t)(soil + GAIN);
    }
    return biome == BIOME_FIELD && soil > SOIL_SPENT ? (uint8_t)(soil - LOSS) : soil;
}

#endif
