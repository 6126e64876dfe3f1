/* Merchants and townsfolk wear the routes between markets into tracks and roads, and those that
 * they leave grow over. The wear and its grades are proving's: see sim/settlers/ways.h. */
#include "sim/settlers/ways.h"
#include "sim/traders/history.h"
#include "sim/traders/news.h"

enum { COUNT_YEARS = 8, ROAD_TIME_PERCENT = 66 /* of a track's */ };

/* Baking keeps no difference between a track and a road. */
static world_way first_way(const baked_route *route)
{
    return route->metres[BAKED_BY_ROAD] > route->metres[BAKED_BY_PATH] ? WAY_TRACK : WAY_PATH;
}

int32_t traders_days_on(const traders_game *game, uint32_t route)
{
    const baked_route *built = &game->baked.routes[route];
    const world_way way = (world_way)game->roads[route].way;
    if (way == first_way(built)) {
        return traders_days_for(built->metres);
    }
    const uint32_t land = built->metres[BAKED_BY_PATH] + built->metres[BAKED_BY_ROAD];
    uint32_t metres[BAKED_WAYS] = {[BAKED_BY_SEA] = built->metres[BAKED_BY_SEA]};
    metres[way == WAY_PATH ? BAKED_BY_PATH : BAKED_BY_ROAD] =
        way == WAY_ROAD ? land * ROAD_TIME_PERCENT / 100 : land;
    return traders_days_for(metres);
}

void traders_found_roads(traders_game *game)
{
    for (uint32_t route = 0; route < game->baked.route_count; route++) {
        const world_way way = first_way(&game->baked.routes[route]);
        const uint32_t traffic = way == WAY_TRACK ? TRACK_WEAR * 3 / 2 : TRACK_WEAR / 2;
        game->roads[route] = (traders_road){.id = route, .traffic = traffic, .way = (uint8_t)way};
        game->route_days[route] = traders_days_on(game, route);
    }
}

static void regrade(traders_game *game, traders_road *road, world_way way)
{
    static const traders_news worn_in[WAY_COUNT] = {
        [WAY_TRACK] = NEWS_TRACK, [WAY_ROAD] = NEWS_ROAD};
    const baked_route *route = &game->baked.routes[road->id];
    const traders_event event = {.kind = way > road->way ? worn_in[way] : NEWS_OVERGROWTH,
                                 .place = route->from,
                                 .amount = (int32_t)road->traffic};
    if (traders_report_between(game, event, route->to) != 0) {
        road->way = (uint8_t)way;
        game->route_days[road->id] = traders_days_on(game, road->id);
    }
}

static void count_traffic(traders_game *game, traders_road *road)
{
    const int32_t period = COUNT_YEARS * TRADERS_YEAR_DAYS;
    const uint64_t days = (uint64_t)traders_least(game->chronicle.day, period);
    const uint64_t journeys = game->routes[road->id].journeys - road->counted;
    road->counted = game->routes[road->id].journeys;
    const baked_route *route = &game->baked.routes[road->id];
    const uint64_t townsfolk = (uint64_t)game->settlements[route->from].people +
                               (uint64_t)game->settlements[route->to].people;
    const uint64_t yearly = journeys * TRADERS_YEAR_DAYS / days + townsfolk / PEOPLE_A_NEAR_JOURNEY;
    road->traffic = ways_next_traffic(road->traffic, yearly * game->parameters[TRADERS_WEAR] / 100);
    /* A way is kept up until it has lost a third of the traffic that made it. */
    const world_way way = way_of_wear(road->traffic);
    if (way > road->way || way_of_wear(road->traffic + road->traffic / 2) < road->way) {
        regrade(game, road, way);
    }
}

void traders_wear_roads(traders_game *game)
{
    const uint32_t period = COUNT_YEARS * TRADERS_YEAR_DAYS;
    if (game->parameters[TRADERS_WEAR] == 0 || game->chronicle.day < TRADERS_YEAR_DAYS) {
        return;
    }
    /* The first count is after a year. */
    const uint32_t first = (uint32_t)(game->chronicle.day - TRADERS_YEAR_DAYS) % period;
    for (uint32_t route = first; route < game->baked.route_count; route += period) {
        if (!traders_is_by_sea(game, route)) {
            count_traffic(game, &game->roads[route]);
        }
    }
}
