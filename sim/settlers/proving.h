/* A world while it is being proved, and the stages that work on it. world_prove and
 * `retick-sim settlers` both run it a generation at a time.
 *
 * The land is shared out among sites, the places where a settlement can stand. Each has a parish,
 * the cells nearest to it, and links to the sites around it. People move over the links, so their
 * cost does not depend on the number of cells. */
#ifndef SIM_SETTLERS_PROVING_H
#define SIM_SETTLERS_PROVING_H

#include "sim/core/random.h"
#include "sim/settlers/commands.h"
#include "sim/settlers/heap.h"
#include "sim/settlers/prove.h"
#include "sim/settlers/router.h"

enum {
    PROVING_ROWS_A_JOB = 16,
    PEOPLE_A_HOUSEHOLD = 5,
    PEOPLE_A_SITE = 130,
    MARKET_GAP_PERCENT = 270, /* of the spacing: how far apart market towns stand */
    RAIN_UNIT_MM = 16,        /* of proving.rain */
    REMOTENESS_ONE = 128,     /* in proving.remoteness: the usual distance between two sites */
    ADULT_AGE = 20,
    ELDER_AGE = 45,
    OLDEST_AGE = 80
};

typedef enum proving_stream {
    STREAM_LANDINGS,
    STREAM_FIRES,
    STREAM_LIVES,
    STREAM_WANDERING,
    STREAM_COUNT
} proving_stream;

typedef struct proving_site {
    uint32_t cell;
    uint32_t first_end;           /* of its links, in proving.ends */
    uint32_t settlement;          /* or WORLD_NONE */
    uint32_t niches[TRADE_COUNT]; /* how many households each trade can support here */
    uint8_t town_reach;           /* cells less remote than this are built on, tilled or grazed */
    uint8_t field_reach;
    uint8_t pasture_reach;
    uint8_t coast;
    uint8_t navigable; /* it is on a river that ships can sail */
} proving_site;

/* Link i has the ends 2i and 2i + 1, one in the list of each of its sites. */
typedef struct proving_end {
    uint32_t far_site;
    uint32_t next;
} proving_end;

typedef struct proving_link {
    uint32_t metres;
    uint32_t route; /* or WORLD_NONE until both sites are settled */
    uint8_t sea;
} proving_link;

/* One of a site's links, laid out for searching. */
typedef struct site_step {
    uint32_t far_site;
    uint32_t end;
    uint32_t metres;
} site_step;

/* Shortest paths over the links; see site_search.h. */
typedef struct site_search {
    cost_heap heap;
    uint32_t *cost;    /* by site; WORLD_NONE if it was not reached */
    uint32_t *via;     /* by site: the end that leads back towards a start, or WORLD_NONE */
    uint32_t *reached; /* sites, the nearest first */
    uint32_t reached_count;
    site_step *steps;     /* site by site; null until the links are final */
    uint32_t *first_step; /* by site, and one more */
} site_search;

typedef struct proving {
    world world;
    prove_settings settings; /* with no defaults left */
    sim_pool *pool;
    retick_recorder *recorder;
    prove_progress progress;
    sim_random streams[STREAM_COUNT];
    uint32_t last_person_id;
    uint32_t last_household_id;

    /* Rasters beside the land's. Only `soil` changes once people arrive. */
    uint8_t *rain;
    uint8_t *climax; /* the biome that the cell grows into if it is left alone */
    uint8_t *soil;   /* fertility */
    uint8_t *remoteness;
    uint8_t *next_biome; /* scratch */
    uint32_t *parish;    /* the site, or WORLD_NONE */
    size_t dry_cells;    /* those that are not sea */

    uint32_t spacing_metres; /* the usual distance between two sites */
    proving_site *sites;
    proving_end *ends;
    proving_link *links;
    uint32_t site_count;
    uint32_t link_count;
    uint32_t first_site; /* only the sites that are linked with it are ever settled */
    site_search search;
    uint32_t
        *centres; /* scratch, by settlement: where a town's distant trade goes, or WORLD_NONE */

    uint32_t household_capacity;
    uint32_t person_capacity;
} proving;

/* Readies the land and its sites. Consumes `relief`. Call proving_close also on failure. `state`
 * starts zeroed, but for `pool`, `recorder` and `progress`. */
bool proving_open(proving *state, world_relief *relief, const prove_settings *settings,
                  sim_error *error);
void proving_close(proving *state);

/* One generation. The first lands a party of each culture. */
bool proving_step(proving *state, const settlers_command *commands, size_t count, sim_error *error);

/* A snapshot between two generations. Loading needs a state opened with the same settings. It
 * leaves what is wrong with the bytes in the reader, and is false only without memory. */
void proving_save(const proving *state, sim_writer *writer);
bool proving_load(proving *state, sim_reader *reader);

static inline uint32_t proving_site_of(const proving *state, uint32_t settlement)
{
    return state->parish[world_settlement_cell(&state->world, settlement)];
}

/* The percentage that ships add to a site's trade: by sea, by river, or at a river's mouth both. */
static inline uint32_t proving_shipping_percent(const proving *state, const proving_site *site)
{
    return ((uint32_t)site->coast + site->navigable) * state->settings.parameters[PROVE_HARBOURS];
}

static inline bool climax_is_arable(uint8_t climax)
{
    return climax == BIOME_FOREST || climax == BIOME_MEADOW || climax == BIOME_SCRUB;
}

static inline bool climax_is_grazed(uint8_t climax)
{
    return climax_is_arable(climax) || climax == BIOME_HEATH || climax == BIOME_SAVANNAH;
}

/* The stages. Those that return false have run out of memory. */

/* water.c */
bool water_find_sea(proving *state);
bool water_drain(proving *state, const world_relief *relief);

/* climate.c */
bool climate_make_rain(proving *state, const uint16_t *rain_map);
void climate_set_climax(proving *state);

/* The percentage of its soil's yield that the cell's warmth and rain allow. */
uint32_t climate_yield_percent(const proving *state, uint32_t cell);

/* Noise that is high in regions of poor soil, which stay wooded, and low in open farmland. */
int32_t proving_wildness(const proving *state, uint32_t seed, uint32_t x, uint32_t y);

/* sites.c and links.c. There may be no site. */
bool sites_choose(proving *state);
bool links_join_sites(proving *state);

/* vegetation.c. vegetation_cover turns the plants within `metres` of a cell into `biome`. */
void vegetation_burn(proving *state);
void vegetation_grow(proving *state);
void vegetation_cover(proving *state, uint32_t cell, uint32_t metres, land_biome biome);

/* families.c. families_arrive adds a wandering couple; a plague takes `percent` of a settlement. */
bool families_arrive(proving *state, uint32_t settlement, uint32_t culture);
bool families_age(proving *state);
bool families_marry(proving *state);
bool families_bear_children(proving *state);
bool families_suffer_plague(proving *state, uint32_t settlement, uint32_t percent);

/* livings.c */
bool livings_count_niches(proving *state);
void livings_take_census(proving *state);

/* wandering.c */
bool wandering_land_party(proving *state, uint32_t site, uint32_t culture, uint32_t households);
bool wandering_land_cultures(proving *state);
bool wandering_find_livings(proving *state);

/* commands.c */
bool commands_obey(proving *state, const settlers_command *command);

/* journeys.c. A link awaits its route once both its sites are settled. */
bool journeys_link_awaits_route(const proving *state, uint32_t link);
bool journeys_add_route(proving *state, uint32_t link, const cell_path *path);
bool journeys_open_routes(proving *state);
void journeys_open_harbours(proving *state);
bool journeys_travel(proving *state);

#endif
