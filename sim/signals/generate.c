/* Lays out the starting map. Structures and units are made in map order, so that rows which are
 * near in memory are near on the ground. */
#include "sim/signals/generate.h"

#include "sim/core/fixed.h"
#include "sim/signals/structures.h"

enum {
    LEAST_SIDE = 24,
    WALL_PERCENT = 11,
    LONGEST_WALL = 6,
    TILES_A_PATCH = 300,

    /* Structures cover about a 25th of a small map, which leaves room to play, and more of a larger
     * one, up to half from CROWDED_TILES on. */
    CROWDED_TILES = 250000,
    SPARSE_TILES = 20000,

    CHAIN_LENGTH = SIGNALS_STAGES + 1,
    CHAINS_A_FAMILY = 8,
    LINK_SPAN = 8, /* along each axis, from one structure of a chain to the next */
    LINK_TRIES = 32,
    MOST_FIRST_WAIT = 8
};

static hex any_tile(const signals_map *map, sim_random *random)
{
    return signals_map_tile(map, sim_random_below(random, (uint32_t)signals_map_tiles(map)));
}

static bool paint(signals_map *map, hex tile, signals_ground ground)
{
    if (signals_map_ground(map, tile) != SIGNALS_PLAIN) {
        return false;
    }
    signals_map_set(map, tile, ground);
    return true;
}

void signals_generate_ground(signals_map *map, sim_random *random)
{
    const size_t tiles = signals_map_tiles(map);
    for (size_t walls = 0; walls < tiles * WALL_PERCENT / 100;) {
        hex tile = any_tile(map, random);
        const uint32_t direction = sim_random_below(random, HEX_DIRECTIONS);
        for (uint32_t left = 1 + sim_random_below(random, LONGEST_WALL); left > 0; left--) {
            walls += paint(map, tile, SIGNALS_WALL);
            tile = hex_neighbour(tile, direction);
        }
    }
    for (size_t patch = 0; patch < tiles / TILES_A_PATCH; patch++) {
        const hex centre = any_tile(map, random);
        for (uint32_t direction = 0; direction < HEX_AROUND; direction++) {
            paint(map, hex_neighbour(centre, direction),
                  patch % 2 == 0 ? SIGNALS_BOOST : SIGNALS_DAMP);
        }
    }
}

/* A random tile in the `index`-th of `count` equal stretches of the map. */
static hex tile_in_stretch(const signals_map *map, uint32_t index, uint32_t count,
                           sim_random *random)
{
    const uint64_t tiles = signals_map_tiles(map);
    const uint64_t point = index * tiles + sim_random_below(random, (uint32_t)tiles);
    return signals_map_tile(map, (size_t)(point / count));
}

static bool is_free(const signals_world *world, hex tile)
{
    return signals_map_open(&world->field.map, tile) && signals_structure_on(world, tile) == NULL;
}

/* Over a third of the map stays free, so this ends soon. */
static hex free_tile_near(const signals_world *world, hex centre, sim_random *random)
{
    for (int32_t attempt = 0;; attempt++) {
        const int32_t span = LINK_SPAN + attempt / LINK_TRIES;
        const int32_t q = sim_random_between(random, -span, span);
        const int32_t r = sim_random_between(random, -span, span);
        const hex tile = hex_plus(centre, hex_at(q, r));
        if (is_free(world, tile)) {
            return tile;
        }
    }
}

/* A mine, a workshop for each later stage, and a store, with some stock to start on. */
static void add_chain(signals_world *world, hex tile, sim_random *random)
{
    const uint32_t family = sim_random_below(random, world->item_count / SIGNALS_STAGES);
    for (uint32_t link = 0; link < CHAIN_LENGTH; link++) {
        tile = free_tile_near(world, tile, random);
        const uint32_t stage = link == 0 ? 0 : link - 1;
        signals_structure structure = {.tile = tile,
                                       .item = (uint16_t)(family * SIGNALS_STAGES + stage),
                                       .kind = SIGNALS_STORE};
        if (link + 1 < CHAIN_LENGTH) {
            structure.kind = link == 0 ? SIGNALS_MINE : SIGNALS_WORKSHOP;
            structure.output = (uint8_t)(1 + sim_random_below(random, SIGNALS_STOCK));
        }
        signals_structure_build(world, structure);
    }
}

static void place_units(signals_world *world, sim_random *random)
{
    for (uint32_t i = 0; i < world->unit_count; i++) {
        const hex tile = tile_in_stretch(&world->field.map, i, world->unit_count, random);
        world->units[i].tile = free_tile_near(world, tile, random);
        world->units[i].patience = (uint8_t)sim_random_below(random, MOST_FIRST_WAIT);
    }
}

static uint32_t chains_for(int32_t side)
{
    const uint64_t tiles = (uint64_t)side * (uint64_t)side;
    const uint64_t crowding = (uint64_t)sim_min(side * side, CROWDED_TILES) + SPARSE_TILES;
    return (uint32_t)(tiles * crowding / (CROWDED_TILES + SPARSE_TILES) / 2 / CHAIN_LENGTH);
}

bool signals_generate(signals_world *world, uint32_t units, uint64_t seed, sim_simd simd)
{
    const int32_t side =
        sim_max(LEAST_SIDE, (int32_t)sim_isqrt((uint64_t)units * SIGNALS_TILES_A_UNIT));
    const uint32_t chains = chains_for(side);
    const int32_t families = sim_clamp(chains / CHAINS_A_FAMILY, 1, SIGNALS_MAX_FAMILIES);
    const signals_size size = {side, (uint32_t)families, units};
    /* Each chain has two emitters a stage. */
    if (!signals_world_init(world, size, seed, simd) ||
        !signals_emitters_reserve(&world->field.emitters, (chains + 1) * 2 * SIGNALS_STAGES)) {
        return false;
    }
    sim_random random;
    sim_random_init(&random, seed, "map");
    signals_generate_ground(&world->field.map, &random);
    world->field.now = -SIGNALS_MAX_AGE;
    for (uint32_t chain = 0; chain < chains; chain++) {
        add_chain(world, tile_in_stretch(&world->field.map, chain, chains, &random), &random);
    }
    world->field.now = 0;
    place_units(world, &random);
    return !world->out_of_memory;
}
