/* The hazard `view`: a ping ends when its ring has faded from the screen, not after a number of
 * ticks. The two agree only on a machine that keeps exact time. */
#include "sim/hazards/hazards.h"

#include "sim/boids/submarine.h"
#include "sim/core/clock.h"

enum { RING_MICROSECONDS = (BOIDS_PING_TICKS - 1) * SIM_MICROSECONDS / SIM_TICKS_PER_SECOND };

typedef struct ring_animation {
    int64_t started_at;
} ring_animation;

static void end_ping_with_its_ring(boids_world *world)
{
    ring_animation *ring = world->hazard_memory;
    boids_submarine *submarine = &world->submarine;
    if (submarine->ping_age == 0) {
        return;
    }
    const int64_t now = sim_clock_microseconds();
    if (submarine->ping_age == 1) {
        ring->started_at = now;
    }
    const bool showing = now - ring->started_at < RING_MICROSECONDS;
    submarine->ping_age = showing ? sim_min(submarine->ping_age, INT32_MAX - 1) + 1 : 0;
}

static const boids_hazard hooks = {BOIDS_PHASE_SONAR, end_ping_with_its_ring,
                                   sizeof(ring_animation)};

const sim_hazard hazard_view = {.name = "view",
                                .scenario = "boids",
                                .about = "a change of state waits for an animation",
                                .hooks = &hooks};
