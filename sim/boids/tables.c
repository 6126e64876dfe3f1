/* Describes the state to the recorder. Every row is the simulation's own storage. */
#include "sim/boids/tables.h"

#include "sim/boids/species.h"

static const retick_enum_name action_names[] = {
    {BOIDS_TURN, "turn"},
    {BOIDS_DIVE, "dive"},
    {BOIDS_THROTTLE, "throttle"},
    {BOIDS_PING, "ping"},
};

const retick_field boids_command_fields[BOIDS_COMMAND_FIELD_COUNT] = {
    RETICK_FIELD_ENUM(boids_command, action, action_names, 0),
    RETICK_FIELD(boids_command, amount, RETICK_I32, 0),
};

static const retick_field vector_fields[] = {
    RETICK_FIELD(sim_vector, x, RETICK_FIX16, 0),
    RETICK_FIELD(sim_vector, y, RETICK_FIX16, 0),
    RETICK_FIELD(sim_vector, z, RETICK_FIX16, 0),
};

static const retick_field fish_fields[] = {
    RETICK_FIELD(boids_fish, id, RETICK_U32, RETICK_KEY),
    RETICK_FIELD(boids_fish, shoal, RETICK_U32, 0),
    RETICK_FIELD_STRUCT(boids_fish, position, vector_fields, 0),
    RETICK_FIELD_STRUCT(boids_fish, velocity, vector_fields, 0),
};

static const retick_field shoal_fields[] = {
    RETICK_FIELD(boids_shoal, id, RETICK_U32, RETICK_KEY),
    RETICK_FIELD_ENUM(boids_shoal, species, boids_species_names, 0),
    RETICK_FIELD(boids_shoal, first, RETICK_U32, 0),
    RETICK_FIELD(boids_shoal, size, RETICK_U32, 0),
    RETICK_FIELD(boids_shoal, period, RETICK_U32, 0),
    RETICK_FIELD(boids_shoal, heading, RETICK_FIX16, 0),
    RETICK_FIELD_STRUCT(boids_shoal, centre, vector_fields, 0),
};

static const retick_field creature_fields[] = {
    RETICK_FIELD(boids_creature, id, RETICK_U32, RETICK_KEY),
    RETICK_FIELD_ENUM(boids_creature, kind, boids_kind_names, 0),
    RETICK_FIELD_STRUCT(boids_creature, position, vector_fields, 0),
    RETICK_FIELD(boids_creature, heading, RETICK_FIX16, 0),
    RETICK_FIELD(boids_creature, turn, RETICK_FIX16, 0),
    RETICK_FIELD(boids_creature, prey, RETICK_I32, 0),
};

static const retick_field submarine_fields[] = {
    RETICK_FIELD_STRUCT(boids_submarine, position, vector_fields, 0),
    RETICK_FIELD(boids_submarine, heading, RETICK_FIX16, 0),
    RETICK_FIELD(boids_submarine, speed, RETICK_FIX16, 0),
    RETICK_FIELD(boids_submarine, ordered_heading, RETICK_FIX16, 0),
    RETICK_FIELD(boids_submarine, ordered_z, RETICK_FIX16, 0),
    RETICK_FIELD(boids_submarine, throttle, RETICK_I32, 0),
    RETICK_FIELD(boids_submarine, ping_age, RETICK_I32, 0),
};

static const retick_field sea_life_fields[] = {
    RETICK_FIELD(boids_sea_life, fish_spawned, RETICK_U32, 0),
    RETICK_FIELD(boids_sea_life, shoals_spawned, RETICK_U32, 0),
    RETICK_FIELD(boids_sea_life, creatures_spawned, RETICK_U32, 0),
};

#define DEFINE_STATE(recorder, name, fields)                                                       \
    retick_define(recorder, name, RETICK_STATE, fields, RETICK_COUNT(fields))

void boids_define_tables(boids_world *world)
{
    retick_recorder *recorder = world->host.recorder;
    boids_tables *tables = &world->tables;
    tables->fish = DEFINE_STATE(recorder, "fish", fish_fields);
    tables->shoals = DEFINE_STATE(recorder, "shoals", shoal_fields);
    tables->creatures = DEFINE_STATE(recorder, "creatures", creature_fields);
    tables->submarine = DEFINE_STATE(recorder, "submarine", submarine_fields);
    tables->sea_life = DEFINE_STATE(recorder, "sea_life", sea_life_fields);
    tables->random = sim_random_define(recorder);
}

void boids_capture(const void *state, retick_recorder *recorder)
{
    const boids_world *world = state;
    const boids_tables *tables = &world->tables;
    retick_rows(recorder, tables->fish, world->fish, world->fish_count, sizeof(boids_fish));
    retick_rows(recorder, tables->shoals, world->shoals, world->shoal_count, sizeof(boids_shoal));
    retick_rows(recorder, tables->creatures, world->creatures, world->creature_count,
                sizeof(boids_creature));
    retick_rows(recorder, tables->submarine, &world->submarine, 1, sizeof(boids_submarine));
    retick_rows(recorder, tables->sea_life, &world->sea_life, 1, sizeof(boids_sea_life));
    retick_rows(recorder, tables->random, world->streams, BOIDS_STREAM_COUNT, sizeof(sim_random));
}
