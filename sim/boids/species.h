/* How each species of fish and each kind of lone creature behaves. */
#ifndef SIM_BOIDS_SPECIES_H
#define SIM_BOIDS_SPECIES_H

#include "sim/boids/world.h"

typedef struct boids_species_traits {
    fix16_t cruise;     /* the speed it settles at */
    fix16_t home_z;     /* the depth it prefers */
    fix16_t separation; /* the three rules' strengths */
    fix16_t alignment;
    fix16_t cohesion;
    fix16_t straight; /* the chance that it ignores them for a tick and swims straight on */
} boids_species_traits;

typedef struct boids_kind_traits {
    fix16_t speed;
    fix16_t home_z;
    fix16_t agility; /* its sharpest turn in a tick */
} boids_kind_traits;

extern const boids_species_traits boids_species_table[BOIDS_SPECIES_COUNT];
extern const boids_kind_traits boids_kind_table[BOIDS_KIND_COUNT];

extern const retick_enum_name boids_species_names[BOIDS_SPECIES_COUNT];
extern const retick_enum_name boids_kind_names[BOIDS_KIND_COUNT];

#endif
