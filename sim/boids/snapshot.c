/* Saves and loads the state. The set-up fixes every count and each shoal's run of fish, so a
 * snapshot holds neither; each value that it does hold is checked against the range a tick needs.
 */
#include "sim/boids/tables.h"

#include "sim/boids/sea_life.h"
#include "sim/boids/submarine.h"

static void write_vector(sim_writer *writer, sim_vector v)
{
    sim_write_i32(writer, v.x);
    sim_write_i32(writer, v.y);
    sim_write_i32(writer, v.z);
}

static sim_vector read_position(sim_reader *reader)
{
    sim_vector position;
    position.x = sim_read_between(reader, -BOIDS_SEA_EDGE, BOIDS_SEA_EDGE);
    position.y = sim_read_between(reader, -BOIDS_SEA_EDGE, BOIDS_SEA_EDGE);
    position.z = sim_read_between(reader, BOIDS_DEEPEST_FLOOR, -1);
    return position;
}

static fix16_t read_speed(sim_reader *reader)
{
    return sim_read_between(reader, -BOIDS_TOP_SPEED, BOIDS_TOP_SPEED);
}

static fix16_t read_heading(sim_reader *reader)
{
    return sim_read_between(reader, 0, SIM_ONE - 1);
}

static void save_submarine(const boids_submarine *submarine, sim_writer *writer)
{
    write_vector(writer, submarine->position);
    sim_write_i32(writer, submarine->heading);
    sim_write_i32(writer, submarine->speed);
    sim_write_i32(writer, submarine->ordered_heading);
    sim_write_i32(writer, submarine->ordered_z);
    sim_write_i32(writer, submarine->throttle);
    sim_write_i32(writer, submarine->ping_age);
}

static void load_submarine(boids_submarine *submarine, sim_reader *reader)
{
    submarine->position = read_position(reader);
    submarine->heading = read_heading(reader);
    submarine->speed = read_speed(reader);
    submarine->ordered_heading = read_heading(reader);
    submarine->ordered_z = sim_read_between(reader, BOIDS_DEEPEST_FLOOR, 0);
    submarine->throttle = sim_read_between(reader, BOIDS_FULL_ASTERN, BOIDS_FULL_AHEAD);
    submarine->ping_age = sim_read_between(reader, 0, INT32_MAX);
}

/* A shoal's fish have consecutive ids. */
static void save_shoal(const boids_shoal *shoal, const boids_fish *fish, sim_writer *writer)
{
    sim_write_u32(writer, shoal->id);
    sim_write_i32(writer, shoal->species);
    sim_write_u32(writer, shoal->period);
    sim_write_i32(writer, shoal->heading);
    write_vector(writer, shoal->centre);
    sim_write_u32(writer, fish[0].id);
    for (uint32_t i = 0; i < shoal->size; i++) {
        write_vector(writer, fish[i].position);
        write_vector(writer, fish[i].velocity);
    }
}

static void load_shoal(boids_shoal *shoal, boids_fish *fish, sim_reader *reader)
{
    shoal->id = sim_read_u32(reader);
    shoal->species = sim_read_between(reader, 0, BOIDS_SPECIES_COUNT - 1);
    shoal->period = (uint32_t)sim_read_between(reader, 1, BOIDS_LONGEST_PERIOD);
    shoal->heading = read_heading(reader);
    shoal->centre = read_position(reader);
    const uint32_t first_id = sim_read_u32(reader);
    for (uint32_t i = 0; i < shoal->size; i++) {
        fish[i].id = first_id + i;
        fish[i].shoal = shoal->id;
        fish[i].position = read_position(reader);
        fish[i].velocity.x = read_speed(reader);
        fish[i].velocity.y = read_speed(reader);
        fish[i].velocity.z = read_speed(reader);
    }
}

static void save_creature(const boids_creature *creature, sim_writer *writer)
{
    sim_write_u32(writer, creature->id);
    sim_write_i32(writer, creature->kind);
    write_vector(writer, creature->position);
    sim_write_i32(writer, creature->heading);
    sim_write_i32(writer, creature->turn);
    sim_write_i32(writer, creature->prey);
}

static void load_creature(boids_creature *creature, uint32_t shoal_count, sim_reader *reader)
{
    creature->id = sim_read_u32(reader);
    creature->kind = sim_read_between(reader, 0, BOIDS_KIND_COUNT - 1);
    creature->position = read_position(reader);
    creature->heading = read_heading(reader);
    creature->turn = sim_read_between(reader, -SIM_HALF, SIM_HALF);
    creature->prey = sim_read_between(reader, BOIDS_NO_PREY, (int32_t)shoal_count - 1);
}

void boids_save(const void *state, sim_writer *writer)
{
    const boids_world *world = state;
    sim_random_save(world->streams, BOIDS_STREAM_COUNT, writer);
    sim_write_u32(writer, world->sea_life.fish_spawned);
    sim_write_u32(writer, world->sea_life.shoals_spawned);
    sim_write_u32(writer, world->sea_life.creatures_spawned);
    save_submarine(&world->submarine, writer);
    for (uint32_t i = 0; i < world->shoal_count; i++) {
        save_shoal(&world->shoals[i], &world->fish[world->shoals[i].first], writer);
    }
    for (uint32_t i = 0; i < world->creature_count; i++) {
        save_creature(&world->creatures[i], writer);
    }
}

bool boids_load(void *state, int64_t frame, sim_reader *reader, sim_error *error)
{
    (void)frame;
    boids_world *world = state;
    sim_random_load(world->streams, BOIDS_STREAM_COUNT, reader);
    world->sea_life.fish_spawned = sim_read_u32(reader);
    world->sea_life.shoals_spawned = sim_read_u32(reader);
    world->sea_life.creatures_spawned = sim_read_u32(reader);
    load_submarine(&world->submarine, reader);
    for (uint32_t i = 0; i < world->shoal_count; i++) {
        load_shoal(&world->shoals[i], &world->fish[world->shoals[i].first], reader);
    }
    for (uint32_t i = 0; i < world->creature_count; i++) {
        load_creature(&world->creatures[i], world->shoal_count, reader);
    }
    return sim_reader_finish(reader, "the snapshot", error);
}
