/* The boids scenario: shoals of fish and lone creatures around the player's submarine. Its state
 * is a boids_world. */
#ifndef SIM_BOIDS_BOIDS_H
#define SIM_BOIDS_BOIDS_H

#include "sim/boids/world.h"

/* In the order of a tick. */
typedef enum boids_phase {
    BOIDS_PHASE_SONAR,
    BOIDS_PHASE_COMMANDS,
    BOIDS_PHASE_SUBMARINE,
    BOIDS_PHASE_SEA_LIFE,
    BOIDS_PHASE_ROAM,
    BOIDS_PHASE_CREATURES,
    BOIDS_PHASE_WANDER,
    BOIDS_PHASE_SENSE,
    BOIDS_PHASE_STEER,
    BOIDS_PHASE_FLEE,
    BOIDS_PHASE_MOVE,
    BOIDS_PHASE_COUNT
} boids_phase;

/* What sim_host.hazard points to: another version of one phase. */
typedef struct boids_hazard {
    boids_phase phase;
    void (*run)(boids_world *world);
    size_t memory_size; /* of world->hazard_memory, which starts zeroed and is never saved */
} boids_hazard;

extern const sim_scenario boids_scenario;

#endif
