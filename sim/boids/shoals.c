/* How shoals swim. Each fish is steered from the grid's copy of its neighbours and moved by
 * itself, so the order of the updates cannot matter. */
#include "sim/boids/shoals.h"

#include "sim/boids/species.h"

enum {
    COURSE_GAIN = SIM_FIXED(0.04),   /* towards the shoal's own velocity */
    HOMING_GAIN = SIM_FIXED(0.0016), /* towards its centre, for each metre */
    HOMING_REACH = SIM_FIXED(20),    /* beyond which the pull grows no more */
    CLIMB_GAIN = SIM_FIXED(0.01),    /* of the shoal, for each metre from its home depth */
    STEEPEST_CLIMB = SIM_FIXED(0.05),
    JITTER = SIM_FIXED(0.012),
    PACE_GAIN = SIM_FIXED(0.05), /* towards the cruising speed */
    HARDEST_BRAKE = SIM_FIXED(0.1),
    WARY_DISTANCE = SIM_FIXED(4), /* from the floor and the surface */
    WARY_GAIN = SIM_FIXED(0.025),
    SENSED_POSITION = 1 << BOIDS_POSITION_SHIFT,
    SENSED_VELOCITY = 1 << BOIDS_VELOCITY_SHIFT
};

/* What is the same for all fish of a shoal in one tick. */
typedef struct shoal_plan {
    boids_species_traits traits;
    sim_vector centre;
    sim_vector course;
    fix16_t cruise_squared;
    fix16_t pace_gain;
    uint64_t seed;
} shoal_plan;

void boids_wander(boids_world *world)
{
    if (!boids_second_ends(world)) {
        return;
    }
    sim_random *stream = &world->streams[BOIDS_STREAM_SHOALS];
    for (uint32_t i = 0; i < world->shoal_count; i++) {
        boids_shoal *shoal = &world->shoals[i];
        const fix16_t turn =
            SIM_DRAW(world->host.recorder, stream, -BOIDS_SHOAL_TURN, BOIDS_SHOAL_TURN);
        shoal->heading = boids_wrap_heading(shoal->heading + turn);
    }
}

static shoal_plan plan_shoal(const boids_world *world, const boids_shoal *shoal)
{
    shoal_plan plan = {.traits = boids_species_table[shoal->species], .centre = shoal->centre};
    plan.course = boids_along(shoal->heading, plan.traits.cruise);
    plan.course.z = sim_clamp(sim_mul(plan.traits.home_z - shoal->centre.z, CLIMB_GAIN),
                              -STEEPEST_CLIMB, STEEPEST_CLIMB);
    plan.cruise_squared = sim_mul(plan.traits.cruise, plan.traits.cruise);
    plan.pace_gain = sim_div(PACE_GAIN, plan.cruise_squared);
    plan.seed = sim_hash(world->seed, world->frame, shoal->id);
    return plan;
}

/* One axis of what a fish knows. */
typedef struct axis_view {
    int32_t offset_sum;
    int32_t velocity_sum;
    int32_t crowding_sum;
    fix16_t velocity;
    fix16_t course;
    fix16_t to_centre;
} axis_view;

/* The weights of one fish's sums, already divided by their count. */
typedef struct rule_weights {
    int64_t cohesion;
    int64_t alignment;
    int64_t own_velocity;
    int64_t separation;
} rule_weights;

/* The rules' acceleration along one axis, summed in 64 bits and rounded once. */
static inline fix16_t flock_along(const rule_weights *weights, axis_view axis)
{
    const int64_t to_centre = sim_max(sim_min(axis.to_centre, HOMING_REACH), -HOMING_REACH);
    const int64_t sum =
        weights->cohesion * axis.offset_sum + weights->alignment * axis.velocity_sum -
        weights->own_velocity * axis.velocity - weights->separation * axis.crowding_sum +
        (int64_t)COURSE_GAIN * (axis.course - axis.velocity) + HOMING_GAIN * to_centre;
    return (fix16_t)((sum + SIM_HALF) >> SIM_FRACTION_BITS);
}

static inline sim_vector flock(const shoal_plan *plan, const boids_fish *fish,
                               const boids_sense *sense)
{
    const int32_t kin = sim_max(sense->kin, 1);
    const int32_t alignment = plan->traits.alignment / kin;
    const rule_weights weights = {
        .cohesion = plan->traits.cohesion * SENSED_POSITION / kin,
        .alignment = alignment * SENSED_VELOCITY,
        .own_velocity = alignment * sense->kin,
        .separation = plan->traits.separation,
    };
    const sim_vector to_centre = sim_vector_sub(plan->centre, fish->position);
    const axis_view x = {sense->offset.x,  sense->velocity.x, sense->crowding.x,
                         fish->velocity.x, plan->course.x,    to_centre.x};
    const axis_view y = {sense->offset.y,  sense->velocity.y, sense->crowding.y,
                         fish->velocity.y, plan->course.y,    to_centre.y};
    const axis_view z = {sense->offset.z,  sense->velocity.z, sense->crowding.z,
                         fish->velocity.z, plan->course.z,    to_centre.z};
    return (sim_vector){flock_along(&weights, x), flock_along(&weights, y),
                        flock_along(&weights, z)};
}

/* The upward acceleration that keeps a fish off the floor and under the surface. */
static inline fix16_t avoid_floor_and_surface(const boids_sea *sea, sim_vector position)
{
    fix16_t intrusion = -sim_max(position.z + WARY_DISTANCE, 0);
    if (position.z < BOIDS_HIGHEST_FLOOR + WARY_DISTANCE) {
        intrusion = sim_max(boids_floor_under(sea, position) + WARY_DISTANCE - position.z, 0);
    }
    return sim_mul(intrusion, WARY_GAIN);
}

/* Eases the speed towards the cruising speed. Comparing squares needs no root. */
static inline sim_vector pace(const shoal_plan *plan, sim_vector velocity)
{
    const int64_t squared = (int64_t)(sim_vector_square(velocity) >> SIM_FRACTION_BITS);
    const int64_t change =
        (plan->pace_gain * (plan->cruise_squared - squared)) >> SIM_FRACTION_BITS;
    const fix16_t factor = SIM_ONE + sim_clamp(change, -HARDEST_BRAKE, PACE_GAIN);
    return sim_vector_limit(sim_vector_scale(velocity, factor), BOIDS_TOP_SPEED);
}

static inline sim_vector steer_fish(const boids_sea *sea, const shoal_plan *plan,
                                    const boids_fish *fish, const boids_sense *sense)
{
    const uint64_t bits = sim_mix(plan->seed + SIM_GOLDEN_RATIO * fish->id);
    const sim_vector turn = sim_vector_add(flock(plan, fish, sense), boids_scatter(bits, JITTER));

    /* A factor, not a branch: no processor can predict it. */
    const int32_t turns = (fix16_t)(bits % SIM_ONE) >= plan->traits.straight;
    sim_vector velocity = fish->velocity;
    velocity.x += turns * turn.x;
    velocity.y += turns * turn.y;
    velocity.z += turns * turn.z + avoid_floor_and_surface(sea, fish->position);
    return pace(plan, velocity);
}

static void steer_shoals(void *context, size_t begin, size_t end, uint32_t worker)
{
    (void)worker;
    const boids_world *world = context;
    for (const boids_shoal *shoal = &world->shoals[begin]; shoal < &world->shoals[end]; shoal++) {
        if (!boids_shoal_is_due(world, shoal)) {
            continue;
        }
        const shoal_plan plan = plan_shoal(world, shoal);
        boids_fish *fish = &world->fish[shoal->first];
        const boids_sense *senses = &world->senses[shoal->first];
        const uint32_t size = shoal->size;
        for (uint32_t i = 0; i < size; i++) {
            fish[i].velocity = steer_fish(&world->sea, &plan, &fish[i], &senses[i]);
        }
    }
}

void boids_steer(boids_world *world)
{
    sim_pool_run(world->host.pool, world->shoal_count, BOIDS_SHOALS_PER_CHUNK, steer_shoals, world);
}

void boids_measure_shoal(const boids_world *world, boids_shoal *shoal)
{
    const boids_fish *fish = &world->fish[shoal->first];
    int64_t x = 0;
    int64_t y = 0;
    int64_t z = 0;
    for (uint32_t i = 0; i < shoal->size; i++) {
        x += fish[i].position.x;
        y += fish[i].position.y;
        z += fish[i].position.z;
    }
    const int64_t size = sim_max((int32_t)shoal->size, 1);
    shoal->centre = (sim_vector){(fix16_t)(x / size), (fix16_t)(y / size), (fix16_t)(z / size)};
}

static void move_shoals(void *context, size_t begin, size_t end, uint32_t worker)
{
    (void)worker;
    const boids_world *world = context;
    for (boids_shoal *shoal = &world->shoals[begin]; shoal < &world->shoals[end]; shoal++) {
        boids_fish *fish = &world->fish[shoal->first];
        const uint32_t size = shoal->size;
        for (uint32_t i = 0; i < size; i++) {
            const sim_vector ahead = sim_vector_add(fish[i].position, fish[i].velocity);
            fish[i].position = boids_keep_in_water(&world->sea, ahead, BOIDS_FISH_CLEARANCE);
        }
        boids_measure_shoal(world, shoal);
    }
}

void boids_move(boids_world *world)
{
    sim_pool_run(world->host.pool, world->shoal_count, BOIDS_SHOALS_PER_CHUNK, move_shoals, world);
}
