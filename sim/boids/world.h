/* The state of the boids scenario.
 *
 * Lengths are metres and speeds are metres a tick. x runs east, y north and z up from the surface.
 * Headings are turns, anticlockwise from east. */
#ifndef SIM_BOIDS_WORLD_H
#define SIM_BOIDS_WORLD_H

#include "sim/boids/grid.h"
#include "sim/boids/sea.h"
#include "sim/core/random.h"
#include "sim/core/scenario.h"
#include "sim/core/vector.h"

enum {
    BOIDS_TOP_SPEED = SIM_ONE, /* of anything that swims */
    BOIDS_NO_PREY = -1
};

typedef enum boids_species {
    BOIDS_SARDINE,
    BOIDS_HERRING,
    BOIDS_MACKEREL,
    BOIDS_SNAPPER,
    BOIDS_SPECIES_COUNT
} boids_species;

typedef enum boids_creature_kind {
    BOIDS_SHARK,
    BOIDS_TURTLE,
    BOIDS_RAY,
    BOIDS_WHALE,
    BOIDS_KIND_COUNT
} boids_creature_kind;

typedef enum boids_stream {
    BOIDS_STREAM_SEA_LIFE,
    BOIDS_STREAM_SHOALS,
    BOIDS_STREAM_CREATURES,
    BOIDS_STREAM_COUNT
} boids_stream;

typedef struct boids_fish {
    uint32_t id;
    uint32_t shoal; /* its id */
    sim_vector position;
    sim_vector velocity;
} boids_fish;

/* A shoal owns a fixed run of the fish array, and hands it on to the shoal that replaces it, so no
 * row ever moves. */
typedef struct boids_shoal {
    uint32_t id;
    int32_t species; /* boids_species */
    uint32_t first;  /* index of its first fish */
    uint32_t size;
    uint32_t period; /* it steers once in this many ticks; a power of two */
    fix16_t heading;
    sim_vector centre;
} boids_shoal;

typedef struct boids_creature {
    uint32_t id;
    int32_t kind; /* boids_creature_kind */
    sim_vector position;
    fix16_t heading;
    fix16_t turn; /* a tick */
    int32_t prey; /* index of the shoal that a shark stalks, or BOIDS_NO_PREY */
} boids_creature;

typedef struct boids_submarine {
    sim_vector position;
    fix16_t heading;
    fix16_t speed;
    fix16_t ordered_heading;
    fix16_t ordered_z;
    int32_t throttle;
    int32_t ping_age; /* ticks since the sonar pinged; zero while it is quiet */
} boids_submarine;

/* The sea-life controller's counters, which give out ids. */
typedef struct boids_sea_life {
    uint32_t fish_spawned;
    uint32_t shoals_spawned;
    uint32_t creatures_spawned;
} boids_sea_life;

typedef enum boids_action { BOIDS_TURN, BOIDS_DIVE, BOIDS_THROTTLE, BOIDS_PING } boids_action;

/* `amount` is in 32nds of a turn to port, in metres down, or in notches ahead. */
typedef struct boids_command {
    int32_t action; /* boids_action */
    int32_t amount;
} boids_command;

typedef struct boids_tables {
    retick_table fish;
    retick_table shoals;
    retick_table creatures;
    retick_table submarine;
    retick_table sea_life;
    retick_table random;
} boids_tables;

typedef struct boids_world {
    /* State: all of it is in the tables and in snapshots. */
    boids_fish *fish;
    boids_shoal *shoals;
    boids_creature *creatures;
    boids_submarine submarine;
    boids_sea_life sea_life;
    sim_random streams[BOIDS_STREAM_COUNT];

    /* Fixed by the set-up. */
    uint64_t seed;
    uint32_t fish_count;
    uint32_t shoal_count;
    uint32_t creature_count;
    fix16_t range;      /* sea life exists within this distance of the submarine */
    fix16_t near_range; /* shoals within it steer every tick */
    boids_sea sea;

    /* Valid during a tick. */
    int64_t frame;
    const boids_command *commands;
    size_t command_count;
    boids_grid grid;
    boids_sense *senses; /* one for each fish */

    /* The machine's. */
    sim_host host;
    boids_tables tables;
    boids_sense_kernel sense_kernel;
    void *hazard_memory;
} boids_world;

/* Shoals are the unit of parallel work; this many make a chunk. */
enum { BOIDS_SHOALS_PER_CHUNK = 16 };

/* Shoals take turns by id, so that each tick has an even share of the far ones. */
static inline bool boids_shoal_is_due(const boids_world *world, const boids_shoal *shoal)
{
    return (((uint32_t)world->frame + shoal->id) & (shoal->period - 1)) == 0;
}

/* Shoals and creatures choose a new course in the last tick of each second. */
static inline bool boids_second_ends(const boids_world *world)
{
    return world->frame % SIM_TICKS_PER_SECOND == SIM_TICKS_PER_SECOND - 1;
}

#endif
