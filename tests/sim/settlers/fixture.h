/* Small worlds for the tests of proving. */
#ifndef TESTS_SIM_SETTLERS_FIXTURE_H
#define TESTS_SIM_SETTLERS_FIXTURE_H

#include <criterion/criterion.h>

#include "sim/settlers/proving.h"

/* Gives a cell's height in metres; zero is water. */
typedef int32_t (*fixture_shape)(int32_t x, int32_t y);

/* A square of `side` cells of a kilometre. */
world_relief fixture_relief(uint32_t side, fixture_shape shape);

/* Temperate, with a few thousand settlers. */
prove_settings fixture_settings(uint32_t generations);

world fixture_prove(world_relief relief, prove_settings settings);
world fixture_island(uint64_t seed);

uint32_t fixture_count_biome(const world *w, land_biome biome);

#endif
