/* How many households each site can support in each trade, and how many it has. */
#include "sim/settlers/proving.h"

#include <stdlib.h>
#include <string.h>

#include "sim/core/fixed.h"
#include "sim/settlers/commerce.h"
#include "sim/settlers/prefetch.h"

/* The trades before this one live off the land, and the others off their neighbours. */
enum { FIRST_CRAFT = TRADE_MILLER, LANDED_PERCENT = 70 };

typedef struct parish_yield {
    uint64_t of[FIRST_CRAFT];
} parish_yield;

static void add_yield(const proving *state, uint32_t cell, parish_yield *yield)
{
    enum { TIMBER = 30, ORE = 14, HILL_SLOPE = 70, OUT_OF_REACH = 200 };
    const uint8_t climax = state->climax[cell];
    const uint32_t soil = state->soil[cell];
    const uint32_t slope = land_slope(&state->world.land, cell);
    if (state->remoteness[cell] > OUT_OF_REACH) {
        return;
    }
    if (climax_is_arable(climax) && slope < HILL_SLOPE) {
        yield->of[TRADE_FARMER] += soil;
        yield->of[TRADE_HERDER] += soil / 3;
    } else {
        yield->of[TRADE_HERDER] += soil / 2;
    }
    yield->of[TRADE_FORESTER] += state->world.land.biome[cell] == BIOME_FOREST ? TIMBER : 0;
    yield->of[TRADE_MINER] += slope >= HILL_SLOPE || climax == BIOME_ROCK ? ORE : 0;
}

/* Fishers need bread too, so the climate limits every trade. Returns the parish's whole yield,
 * which is then in hundredths. */
static uint64_t apply_climate(const proving *state, uint32_t site, parish_yield *yield)
{
    const uint32_t percent = climate_yield_percent(state, state->sites[site].cell);
    uint64_t sum = 0;
    for (uint32_t trade = TRADE_FARMER; trade < FIRST_CRAFT; trade++) {
        yield->of[trade] *= percent;
        sum += yield->of[trade];
    }
    return sum;
}

/* Samples the land, some dozens of cells a parish, and shares the world's households out by yield.
 * Every site feeds at least one. */
static void count_landed_niches(proving *state, parish_yield *yields)
{
    enum { SAMPLES_A_SPACING = 7, FISHING_PERCENT = 22 };
    const world_land *land = &state->world.land;
    const uint32_t stride = (uint32_t)sim_clamp((int64_t)state->spacing_metres * 1000 /
                                                    SAMPLES_A_SPACING / land_cell_mm(land),
                                                1, LAND_MAX_SIDE);
    for (uint32_t y = 0; y < land->height; y += stride) {
        for (uint32_t cell = y * land->width; cell < (y + 1) * land->width; cell += stride) {
            if (state->parish[cell] != WORLD_NONE) {
                add_yield(state, cell, &yields[state->parish[cell]]);
            }
        }
    }
    uint64_t total = 0;
    for (uint32_t site = 0; site < state->site_count; site++) {
        /* The site's own cell counts too, so that a barren parish yields something. */
        yields[site].of[TRADE_HERDER] += state->parish[state->sites[site].cell] != WORLD_NONE;
        for (uint32_t trade = TRADE_FARMER; trade < FIRST_CRAFT; trade++) {
            total += yields[site].of[trade];
        }
    }
    const uint64_t fish =
        state->site_count > 0 ? total * FISHING_PERCENT / 100 / state->site_count : 0;
    total = 0;
    for (uint32_t site = 0; site < state->site_count; site++) {
        yields[site].of[TRADE_FISHER] = state->sites[site].coast ? fish : 0;
        total += apply_climate(state, site, &yields[site]);
    }
    const uint64_t rural = 100 - state->settings.parameters[PROVE_COMMERCE];
    const uint64_t households =
        state->settings.settlers * rural / 100 * LANDED_PERCENT / 100 / PEOPLE_A_HOUSEHOLD;
    for (uint32_t site = 0; site < state->site_count; site++) {
        uint32_t *niches = state->sites[site].niches;
        uint32_t sum = 0;
        memset(niches, 0, sizeof state->sites[site].niches);
        for (uint32_t trade = TRADE_FARMER; trade < FIRST_CRAFT; trade++) {
            niches[trade] = (uint32_t)((yields[site].of[trade] * households + total / 2) / total);
            sum += niches[trade];
        }
        niches[TRADE_HERDER] += sum == 0;
    }
}

static uint32_t landed_households(const uint32_t households[TRADE_COUNT])
{
    uint32_t sum = 0;
    for (uint32_t trade = TRADE_FARMER; trade < FIRST_CRAFT; trade++) {
        sum += households[trade];
    }
    return sum;
}

/* A craft needs customers: its own neighbours, travellers, and in a market town all who come. */
static void count_craft_niches(proving *state, uint32_t settlement, uint32_t hinterland)
{
    enum {
        FARMS_A_MILL = 10,
        FARMS_A_SMITH = 12,
        FLOCKS_A_LOOM = 6,
        FARMS_A_LAIRD = 20,
        JOURNEYS_AN_INN = 900
    };
    const world *w = &state->world;
    const world_settlement *place = &w->settlements[settlement];
    proving_site *site = &state->sites[proving_site_of(state, settlement)];
    const uint32_t landed = landed_households(place->households);
    uint32_t traffic = 0;
    for (uint32_t end = site->first_end; end != WORLD_NONE; end = state->ends[end].next) {
        const uint32_t route = state->links[end / 2].route;
        traffic += route == WORLD_NONE ? 0 : w->routes[route].traffic;
    }
    const uint32_t inns = sim_isqrt(traffic / JOURNEYS_AN_INN);
    /* Trade that passes through a town brings it custom from afar, and so do ships. */
    const uint32_t shipped = proving_shipping_percent(state, site) * hinterland / 100;
    const uint32_t custom = hinterland + hinterland * inns / 4 + shipped;
    site->niches[TRADE_MILLER] = place->households[TRADE_FARMER] / FARMS_A_MILL + custom / 60;
    site->niches[TRADE_SMITH] = landed / FARMS_A_SMITH + custom / 25;
    site->niches[TRADE_WEAVER] = place->households[TRADE_HERDER] / FLOCKS_A_LOOM + custom / 12;
    site->niches[TRADE_LAIRD] = landed / FARMS_A_LAIRD + (hinterland > 0);
    site->niches[TRADE_INNKEEPER] = inns + (hinterland > 0) + custom / 80;
    if (place->households[TRADE_INNKEEPER] > 0 && place->households[TRADE_SMITH] > 0 &&
        hinterland > 0) {
        site->niches[TRADE_MERCHANT] = 1 + custom / 35 + 2U * place->port;
    }
}

static commerce_town describe_town(const proving *state, uint32_t settlement, uint32_t hinterland)
{
    const world_land *land = &state->world.land;
    const world_settlement *place = &state->world.settlements[settlement];
    const proving_site *site = &state->sites[proving_site_of(state, settlement)];
    return (commerce_town){.x = (uint32_t)((uint64_t)place->x * land->cell_width_mm / 1000),
                           .y = (uint32_t)((uint64_t)place->y * land->cell_height_mm / 1000),
                           .custom = hinterland * PEOPLE_A_HOUSEHOLD,
                           .people = place->population,
                           .appeal = COMMERCE_USUAL_APPEAL + proving_shipping_percent(state, site)};
}

/* Distant trade supports crafts beyond those that a town's own district does. */
static bool count_city_niches(proving *state, const uint32_t *hinterlands)
{
    static const uint8_t percents[TRADE_COUNT] = {
        [TRADE_MILLER] = 8,     [TRADE_SMITH] = 24,    [TRADE_WEAVER] = 36,
        [TRADE_INNKEEPER] = 14, [TRADE_MERCHANT] = 15, [TRADE_LAIRD] = 3};
    const world *w = &state->world;
    commerce_town *towns = calloc((size_t)w->settlement_count + 1, sizeof *towns);
    uint32_t *settlements = calloc((size_t)w->settlement_count + 1, sizeof *settlements);
    bool done = towns != NULL && settlements != NULL;
    uint32_t count = 0;
    uint64_t landed = 0;
    for (uint32_t index = 0; done && index < w->settlement_count; index++) {
        if (w->settlements[index].rank == RANK_MARKET_TOWN) {
            settlements[count] = index;
            towns[count++] = describe_town(state, index, hinterlands[index]);
            landed += hinterlands[index];
        }
    }
    const uint32_t percent = state->settings.parameters[PROVE_COMMERCE];
    const uint64_t livings = landed * 100 / LANDED_PERCENT * percent / (100 - percent);
    const uint64_t gap = (uint64_t)state->spacing_metres * MARKET_GAP_PERCENT / 100;
    done = done && commerce_share(towns, count, (uint32_t)gap, (uint32_t)livings);
    for (uint32_t town = 0; done && town < count; town++) {
        uint32_t *niches = state->sites[proving_site_of(state, settlements[town])].niches;
        for (uint32_t trade = FIRST_CRAFT; trade < TRADE_COUNT; trade++) {
            niches[trade] += towns[town].livings * percents[trade] / 100;
        }
        if (towns[town].centre != WORLD_NONE) {
            state->centres[settlements[town]] = settlements[towns[town].centre];
        }
    }
    free(towns);
    free(settlements);
    return done;
}

/* How far out land is cleared: the area grows with the households that work it. */
static uint8_t reach_of(uint32_t households, uint32_t niches, uint32_t full_reach)
{
    const uint32_t whole = households > niches ? households : niches;
    if (households == 0) {
        return 0;
    }
    return (uint8_t)(1 + sim_isqrt((uint64_t)full_reach * full_reach * households / whole));
}

static void set_reaches(proving *state, uint32_t settlement)
{
    enum { FIELD_REACH = 44, PASTURE_REACH = 66 };
    const world_settlement *place = &state->world.settlements[settlement];
    proving_site *site = &state->sites[proving_site_of(state, settlement)];
    const uint32_t farmers = place->households[TRADE_FARMER];
    site->field_reach = reach_of(farmers, site->niches[TRADE_FARMER], FIELD_REACH);
    site->pasture_reach =
        reach_of(farmers + place->households[TRADE_HERDER],
                 site->niches[TRADE_FARMER] + site->niches[TRADE_HERDER], PASTURE_REACH);
    /* A cell is town only if the houses would fill a good part of it. */
    const uint64_t radius_mm = (uint64_t)world_settlement_radius(place) * 1000;
    const bool fills =
        place->rank == RANK_MARKET_TOWN || 3 * radius_mm >= land_cell_mm(&state->world.land);
    site->town_reach =
        (uint8_t)sim_clamp((int64_t)(radius_mm * REMOTENESS_ONE / 1000 / state->spacing_metres) + 1,
                           0, fills ? FIELD_REACH / 2 : 0);
}

bool livings_count_niches(proving *state)
{
    const world *w = &state->world;
    parish_yield *yields = calloc(state->site_count, sizeof *yields);
    uint32_t *hinterlands = calloc((size_t)w->settlement_count + 1, sizeof *hinterlands);
    bool done = yields != NULL && hinterlands != NULL;
    memset(state->centres, 0xff, state->site_count * sizeof *state->centres);
    if (done) {
        count_landed_niches(state, yields);
        for (uint32_t index = 0; index < w->settlement_count; index++) {
            const world_settlement *place = &w->settlements[index];
            if (w->settlements[place->market].rank == RANK_MARKET_TOWN) {
                hinterlands[place->market] += landed_households(place->households);
            }
        }
        for (uint32_t index = 0; index < w->settlement_count; index++) {
            count_craft_niches(state, index, hinterlands[index]);
            set_reaches(state, index);
        }
        done = state->settings.parameters[PROVE_COMMERCE] == 0 ||
               count_city_niches(state, hinterlands);
    }
    free(yields);
    free(hinterlands);
    return done;
}

void livings_take_census(proving *state)
{
    world *w = &state->world;
    for (uint32_t index = 0; index < w->settlement_count; index++) {
        w->settlements[index].population = 0;
        memset(w->settlements[index].households, 0, sizeof w->settlements[index].households);
    }
    for (uint32_t index = 0; index < w->household_count; index++) {
        w->settlements[w->households[index].settlement].households[w->households[index].trade]++;
    }
    for (uint32_t index = 0; index < w->person_count; index++) {
        world_person *person = &w->people[index];
        if (index + PREFETCH_ROWS < w->person_count) {
            SETTLERS_PREFETCH(&w->households[person[PREFETCH_ROWS].household]);
        }
        const world_household *home = &w->households[person->household];
        person->settlement = home->settlement;
        person->trade = person->age >= ADULT_AGE ? home->trade : TRADE_NONE;
        w->settlements[home->settlement].population++;
    }
}
