/* The traits of fish and lone creatures. They are part of the rules. */
#include "sim/boids/species.h"

const boids_species_traits boids_species_table[BOIDS_SPECIES_COUNT] = {
    /* cruise, home_z, separation, alignment, cohesion, straight */
    [BOIDS_SARDINE] = {F16(0.18), F16(-10), F16(0.0018), F16(0.25), F16(0.005), F16(0.10)},
    [BOIDS_HERRING] = {F16(0.20), F16(-17), F16(0.002), F16(0.22), F16(0.004), F16(0.15)},
    [BOIDS_MACKEREL] = {F16(0.28), F16(-24), F16(0.0022), F16(0.30), F16(0.003), F16(0.25)},
    [BOIDS_SNAPPER] = {F16(0.12), F16(-33), F16(0.002), F16(0.15), F16(0.003), F16(0.30)},
};

const boids_kind_traits boids_kind_table[BOIDS_KIND_COUNT] = {
    /* speed, home_z, agility */
    [BOIDS_SHARK] = {F16(0.34), F16(-20), F16(0.008)},
    [BOIDS_TURTLE] = {F16(0.08), F16(-3), F16(0.004)},
    [BOIDS_RAY] = {F16(0.14), BOIDS_DEEPEST_FLOOR, F16(0.006)},
    [BOIDS_WHALE] = {F16(0.22), F16(-14), F16(0.001)},
};

const retick_enum_name boids_species_names[BOIDS_SPECIES_COUNT] = {
    {BOIDS_SARDINE, "sardine"},
    {BOIDS_HERRING, "herring"},
    {BOIDS_MACKEREL, "mackerel"},
    {BOIDS_SNAPPER, "snapper"},
};

const retick_enum_name boids_kind_names[BOIDS_KIND_COUNT] = {
    {BOIDS_SHARK, "shark"},
    {BOIDS_TURTLE, "turtle"},
    {BOIDS_RAY, "ray"},
    {BOIDS_WHALE, "whale"},
};
