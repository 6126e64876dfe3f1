/* The hazard `physics`: for the eye, the hull hangs on a spring that follows the submarine's depth
 * and is stepped by real time. The logic then sails on from where the hull is, not from where the
 * submarine was. */
#include "sim/hazards/hazards.h"

#include <math.h>

#include "sim/boids/submarine.h"
#include "sim/core/clock.h"

static const double stiffness = 120.0;
static const double damping = 14.0;
static const double longest_step = 0.01; /* in seconds, as are the other times */
static const double longest_pause = 0.25;

typedef struct hull_body {
    double z;
    double z_speed;
    int64_t stepped_at;
    bool placed;
} hull_body;

static void step_display_physics(hull_body *hull, double anchor_z)
{
    const int64_t now = sim_clock_microseconds();
    if (!hull->placed) {
        *hull = (hull_body){.z = anchor_z, .stepped_at = now, .placed = true};
    }
    double left = fmin((double)(now - hull->stepped_at) / SIM_MICROSECONDS, longest_pause);
    hull->stepped_at = now;
    while (left > 0.0) {
        const double step = fmin(left, longest_step);
        hull->z_speed += (stiffness * (anchor_z - hull->z) - damping * hull->z_speed) * step;
        hull->z += hull->z_speed * step;
        left -= step;
    }
}

static void sail_from_the_hull(boids_world *world)
{
    hull_body *hull = world->hazard_memory;
    boids_submarine shown = world->submarine;
    step_display_physics(hull, fix16_to_dbl(shown.position.z));
    shown.position.z = fix16_from_dbl(hull->z);
    world->submarine = boids_submarine_next(&world->sea, shown);
}

static const boids_hazard hooks = {BOIDS_PHASE_SUBMARINE, sail_from_the_hull, sizeof(hull_body)};

const sim_hazard hazard_physics = {.name = "physics",
                                   .scenario = "boids",
                                   .about = "display-only physics is fed back into the logic",
                                   .hooks = &hooks};
