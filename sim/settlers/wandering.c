/* Households without a living walk from site to site, and take the first niche that is vacant. */
#include "sim/settlers/proving.h"

#include <stdlib.h>

#include "sim/core/fixed.h"
#include "sim/settlers/site_search.h"

enum { LONGEST_WALK = 60 /* links in a generation */, MOST_LETDOWNS = 6 };

static uint32_t draw(proving *state, uint32_t bound)
{
    return sim_random_below(&state->streams[STREAM_WANDERING], bound);
}

/* The site's settlement, which is founded if there is none. Until its people have been to a market
 * they keep to `market`, or to themselves if that is WORLD_NONE. */
static uint32_t settle(proving *state, uint32_t site, uint32_t culture, uint32_t market)
{
    world *w = &state->world;
    proving_site *place = &state->sites[site];
    if (place->settlement == WORLD_NONE) {
        place->settlement = w->settlement_count++;
        w->settlements[place->settlement] =
            (world_settlement){.id = w->settlement_count,
                               .x = place->cell % w->land.width,
                               .y = place->cell / w->land.width,
                               .culture = culture,
                               .market = market == WORLD_NONE ? place->settlement : market,
                               .founded = w->generations};
    }
    return place->settlement;
}

bool wandering_land_party(proving *state, uint32_t site, uint32_t culture, uint32_t households)
{
    world *w = &state->world;
    site_search *search = &state->search;
    site_search_reset(search);
    for (uint32_t index = 0; index < w->settlement_count; index++) {
        site_search_start_at(search, proving_site_of(state, index));
    }
    site_search_run(state, OVER_LINKS, WORLD_NONE - 1);
    const uint32_t home = settle(state, site, culture, WORLD_NONE);
    for (uint32_t index = 0; index < households; index++) {
        if (!families_arrive(state, home, culture)) {
            return false;
        }
    }
    /* Pioneers blaze a trail to the nearest neighbours, so that routes join all settlements. */
    while (search->cost[site] != WORLD_NONE && search->via[site] != WORLD_NONE) {
        site = state->ends[search->via[site]].far_site;
        if (state->sites[site].settlement == WORLD_NONE &&
            !families_arrive(state, settle(state, site, culture, home), culture)) {
            return false;
        }
    }
    return true;
}

/* A good site, on the coast if there is one, and far from where others have landed. */
static uint32_t choose_landing(proving *state, const uint32_t *landings, uint32_t count)
{
    enum { LOOKS = 40 };
    const site_search *search = &state->search;
    uint32_t best = state->first_site;
    uint64_t best_appeal = 0;
    for (uint32_t look = 0; look < LOOKS; look++) {
        const uint32_t site =
            search->reached[SIM_DRAW(state->recorder, &state->streams[STREAM_LANDINGS], 0,
                                     (int32_t)search->reached_count - 1)];
        const proving_site *place = &state->sites[site];
        uint64_t distance = UINT32_MAX;
        for (uint32_t other = 0; other < count; other++) {
            const uint32_t metres = land_metres_between(&state->world.land, place->cell,
                                                        state->sites[landings[other]].cell);
            distance = metres < distance ? metres : distance;
        }
        const uint64_t appeal =
            distance * (2 + sim_isqrt(place->niches[TRADE_FARMER])) * (place->coast ? 2 : 1);
        if (appeal > best_appeal) {
            best = site;
            best_appeal = appeal;
        }
    }
    return best;
}

bool wandering_land_cultures(proving *state)
{
    enum { SHARE_THAT_LANDS = 12, SMALLEST_PARTY = 10 };
    const uint32_t cultures = state->world.culture_count;
    const uint32_t party = SMALLEST_PARTY + state->settings.settlers / PEOPLE_A_HOUSEHOLD /
                                                SHARE_THAT_LANDS / cultures;
    uint32_t landings[PROVE_MAX_CULTURES];
    site_search_from(state, state->first_site, OVER_LINKS, WORLD_NONE - 1);
    for (uint32_t culture = 0; culture < cultures; culture++) {
        landings[culture] = choose_landing(state, landings, culture);
    }
    for (uint32_t culture = 0; culture < cultures; culture++) {
        if (!wandering_land_party(state, landings[culture], culture, party)) {
            return false;
        }
    }
    return true;
}

/* A trade with a vacant niche at the site, or TRADE_NONE. The choice starts from `first`. */
static world_trade vacancy_at(const proving *state, uint32_t site, uint32_t first)
{
    const proving_site *place = &state->sites[site];
    for (uint32_t offset = 0; offset < TRADE_COUNT; offset++) {
        const uint32_t trade = (first + offset) % TRADE_COUNT;
        const uint32_t taken = place->settlement == WORLD_NONE
                                   ? 0
                                   : state->world.settlements[place->settlement].households[trade];
        if (taken < place->niches[trade]) {
            return (world_trade)trade;
        }
    }
    return TRADE_NONE;
}

/* Looks around the parish for a cell that suits the trade. Crafts stay in the settlement. */
static uint32_t choose_holding(proving *state, uint32_t site, world_trade trade)
{
    enum { LOOKS = 6 };
    const world_land *land = &state->world.land;
    const uint32_t middle = state->sites[site].cell;
    const int64_t reach_mm = (int64_t)state->spacing_metres * (trade == TRADE_FARMER ? 300 : 550);
    const uint32_t columns = 1 + (uint32_t)(reach_mm / land->cell_width_mm);
    const uint32_t rows = 1 + (uint32_t)(reach_mm / land->cell_height_mm);
    for (uint32_t look = 0; look < LOOKS && trade < TRADE_MILLER && trade != TRADE_FISHER; look++) {
        const int64_t x = (int64_t)(middle % land->width) + draw(state, 2 * columns + 1) - columns;
        const int64_t y = (int64_t)(middle / land->width) + draw(state, 2 * rows + 1) - rows;
        const uint32_t cell = (uint32_t)(y * land->width + x);
        if (land_contains(land, x, y) && state->parish[cell] == site &&
            (trade != TRADE_FARMER || climax_is_arable(state->climax[cell])) &&
            (trade != TRADE_FORESTER || land->biome[cell] == BIOME_FOREST)) {
            return cell;
        }
    }
    return middle;
}

/* Wanderers follow the word of free land, which is as old as the last search. Where it has proved
 * false they stray. */
static uint32_t next_site(proving *state, uint32_t site)
{
    if (state->search.cost[site] != WORLD_NONE && state->search.via[site] != WORLD_NONE) {
        return state->ends[state->search.via[site]].far_site;
    }
    uint32_t choice = site;
    uint32_t seen = 0;
    for (uint32_t end = state->sites[site].first_end; end != WORLD_NONE;
         end = state->ends[end].next) {
        choice = draw(state, ++seen) == 0 ? state->ends[end].far_site : choice;
    }
    return choice;
}

static void take_up(proving *state, world_household *household, uint32_t site, world_trade trade)
{
    world *w = &state->world;
    const uint32_t market = w->settlements[household->settlement].market;
    household->settlement = settle(state, site, household->culture, market);
    household->trade = (uint8_t)trade;
    household->holding = choose_holding(state, site, trade == TRADE_NONE ? TRADE_LAIRD : trade);
    w->settlements[household->settlement].households[trade]++;
}

/* Word of work in a city comes down the roads that its trade goes up. Gives the site of the first
 * town along them that has a vacancy, or else the site of the home. */
static uint32_t site_heard_of(const proving *state, uint32_t home)
{
    const uint32_t own = proving_site_of(state, home);
    uint32_t town = state->centres[state->world.settlements[home].market];
    if (town == WORLD_NONE || vacancy_at(state, own, 0) != TRADE_NONE) {
        return own;
    }
    for (; town != WORLD_NONE; town = state->centres[town]) {
        if (vacancy_at(state, proving_site_of(state, town), 0) != TRADE_NONE) {
            return proving_site_of(state, town);
        }
    }
    return own;
}

/* Returns whether it passed a site that was said to have room, and had none. An unsettled site
 * always has room, so nobody walks past one. */
static bool wander(proving *state, world_household *household, uint32_t site)
{
    world *w = &state->world;
    const uint32_t leaning = draw(state, TRADE_COUNT);
    world_trade trade = vacancy_at(state, site, leaning);
    uint32_t letdowns = 0;
    w->settlements[household->settlement].households[TRADE_NONE]--;
    for (uint32_t step = 0; step < LONGEST_WALK && letdowns < MOST_LETDOWNS && trade == TRADE_NONE;
         step++) {
        letdowns += state->search.cost[site] == 0 || state->search.cost[site] == WORLD_NONE;
        site = next_site(state, site);
        /* They stop only where they have heard of room. */
        trade = state->search.cost[site] == 0 ? vacancy_at(state, site, leaning) : TRADE_NONE;
    }
    take_up(state, household, site, trade);
    return letdowns > 0 && trade == TRADE_NONE;
}

/* Pioneers hear only of the frontier: the sites that were empty a generation ago. */
static void spread_word_of_vacancies(proving *state, bool pioneers)
{
    const world *w = &state->world;
    site_search_reset(&state->search);
    for (uint32_t site = 0; site < state->site_count; site++) {
        const uint32_t settlement = state->sites[site].settlement;
        const bool frontier =
            settlement == WORLD_NONE || w->settlements[settlement].founded == w->generations;
        if ((frontier || !pioneers) && vacancy_at(state, site, 0) != TRADE_NONE) {
            site_search_start_at(&state->search, site);
        }
    }
    site_search_run(state, OVER_LINKS, WORLD_NONE - 1);
}

/* A settlement's culture is that of most of its households, by Boyer and Moore's vote. */
static bool vote_on_cultures(world *w)
{
    uint32_t *leads = calloc((size_t)w->settlement_count + 1, sizeof *leads);
    for (uint32_t index = 0; leads != NULL && index < w->household_count; index++) {
        const world_household *household = &w->households[index];
        world_settlement *place = &w->settlements[household->settlement];
        uint32_t *lead = &leads[household->settlement];
        place->culture = *lead == 0 ? household->culture : place->culture;
        *lead = place->culture == household->culture ? *lead + 1 : *lead - 1;
    }
    const bool allocated = leads != NULL;
    free(leads);
    return allocated;
}

/* The word is renewed when it has misled a few, and ever more rarely, since a search is dear. */
static void send_out(proving *state, const uint8_t *working, bool pioneers)
{
    enum { MOST_SEARCHES = 10, WANDERERS_A_PIONEER = 4, PIONEER_SPACINGS = 25 };
    world *w = &state->world;
    uint32_t searches = 0;
    uint32_t failures = 0;
    spread_word_of_vacancies(state, pioneers);
    for (uint32_t index = 0; index < w->household_count; index++) {
        world_household *household = &w->households[index];
        if (household->trade != TRADE_NONE || !working[index]) {
            continue;
        }
        if (pioneers &&
            (household->id % WANDERERS_A_PIONEER != 0 ||
             state->search.cost[proving_site_of(state, household->settlement)] / PIONEER_SPACINGS >
                 state->spacing_metres)) {
            continue;
        }
        const uint32_t start = pioneers ? proving_site_of(state, household->settlement)
                                        : site_heard_of(state, household->settlement);
        failures += wander(state, household, start);
        if (failures >= 2U << searches && searches < MOST_SEARCHES) {
            spread_word_of_vacancies(state, pioneers);
            searches++;
            failures = 0;
        }
    }
}

static uint32_t households_at(const world_settlement *place)
{
    uint32_t sum = 0;
    for (uint32_t trade = 0; trade < TRADE_COUNT; trade++) {
        sum += place->households[trade];
    }
    return sum;
}

/* The households that are still without a living, as a list for each settlement. */
typedef struct idle_lists {
    uint32_t *first; /* by settlement */
    uint32_t *next;  /* by household */
} idle_lists;

/* Takes the nearest one that leaves no empty place behind, or gives WORLD_NONE. */
static uint32_t take_nearest_idle(proving *state, const idle_lists *idle, uint32_t site)
{
    enum { WIDENING = 4 };
    const world *w = &state->world;
    for (uint64_t reach = state->spacing_metres; reach < WORLD_NONE; reach *= WIDENING) {
        site_search_from(state, site, OVER_LINKS, (uint32_t)reach);
        for (uint32_t index = 0; index < state->search.reached_count; index++) {
            const uint32_t from = state->sites[state->search.reached[index]].settlement;
            if (from != WORLD_NONE && idle->first[from] != WORLD_NONE &&
                households_at(&w->settlements[from]) > 1) {
                const uint32_t household = idle->first[from];
                idle->first[from] = idle->next[household];
                return household;
            }
        }
    }
    return WORLD_NONE;
}

static bool is_dwindling(const proving *state, uint32_t settlement)
{
    enum { SMALLEST_TOWN = 16 /* households */ };
    const world_settlement *place = &state->world.settlements[settlement];
    const uint32_t households = households_at(place);
    return households == 0 ||
           (place->rank == RANK_MARKET_TOWN && households < SMALLEST_TOWN &&
            vacancy_at(state, proving_site_of(state, settlement), 0) != TRADE_NONE);
}

/* Word of houses that stand empty goes further than any other, so no place stays deserted, and no
 * town dwindles away, while somebody lacks a living. */
static bool resettle(proving *state, const uint8_t *working)
{
    world *w = &state->world;
    const idle_lists idle = {malloc(((size_t)w->settlement_count + 1) * sizeof *idle.first),
                             malloc(((size_t)w->household_count + 1) * sizeof *idle.next)};
    const bool allocated = idle.first != NULL && idle.next != NULL;
    for (uint32_t index = 0; allocated && index < w->settlement_count; index++) {
        idle.first[index] = WORLD_NONE;
    }
    for (uint32_t index = 0; allocated && index < w->household_count; index++) {
        if (w->households[index].trade == TRADE_NONE && working[index]) {
            idle.next[index] = idle.first[w->households[index].settlement];
            idle.first[w->households[index].settlement] = index;
        }
    }
    bool idlers = allocated;
    for (uint32_t index = 0; idlers && index < w->settlement_count; index++) {
        const uint32_t site = proving_site_of(state, index);
        while (idlers && is_dwindling(state, index)) {
            const uint32_t taken = take_nearest_idle(state, &idle, site);
            idlers = taken != WORLD_NONE;
            if (idlers) {
                w->settlements[w->households[taken].settlement].households[TRADE_NONE]--;
                take_up(state, &w->households[taken], site, vacancy_at(state, site, 0));
            }
        }
    }
    free(idle.first);
    free(idle.next);
    return allocated;
}

bool wandering_find_livings(proving *state)
{
    world *w = &state->world;
    uint8_t *working = calloc((size_t)w->household_count + 1, sizeof *working);
    if (working == NULL) {
        return false;
    }
    for (uint32_t index = 0; index < w->person_count; index++) {
        working[w->people[index].household] |= w->people[index].age < ELDER_AGE;
    }
    /* The old give up their trade, and so does a household whose customers have gone. */
    for (uint32_t index = w->household_count; index-- > 0;) {
        world_household *household = &w->households[index];
        uint32_t *taken = &w->settlements[household->settlement].households[household->trade];
        const proving_site *site = &state->sites[proving_site_of(state, household->settlement)];
        if (household->trade != TRADE_NONE &&
            (!working[index] || *taken > site->niches[household->trade])) {
            (*taken)--;
            household->trade = TRADE_NONE;
            w->settlements[household->settlement].households[TRADE_NONE]++;
        }
    }
    send_out(state, working, true);
    send_out(state, working, false);
    const bool resettled = resettle(state, working);
    free(working);
    return resettled && vote_on_cultures(w);
}
