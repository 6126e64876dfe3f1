/* A merchant's choice of cargo and route. Of other markets they know only the map, their own dated
 * quotes and the tales that they carry. Merchants plan in parallel, each writing their own row. */
#include "sim/traders/dealing.h"
#include "sim/traders/phases.h"

enum {
    CHUNK = 64,
    HORIZON = 24,    /* markets considered, nearest first */
    TRUST_DAYS = 60, /* a quote this old counts as much as the going price */
    FEAR_DAYS = 60,  /* that a tale of danger is heeded */
    DETOUR_DAYS = 6, /* that are worth spending to avoid the place of one */
    HANDLING_DAYS = 2,
    STOCK_SHARE = 3,  /* a merchant buys at most one part in this many of a stock */
    DEMAND_SHARE = 3, /* and brings at most this part of what the other market keeps */
    PURSE_SHARE = 4,  /* and counts on this part of its coin */
    CAUTION = 8,      /* one part in this many of the cost is set against risk */
    WHIM = 8,         /* tastes differ by one part in this many, so that not all go one way */
    WANDER_ODDS = 12, /* one plan in this many is to see the prices that are least well known */
    LEAST_GAIN = 50   /* coins a day that make a journey worth while */
};

typedef struct venture {
    int64_t gain; /* coins a day */
    uint32_t market;
    uint32_t good;
    int32_t lot;
    int32_t price;  /* expected there */
    int32_t trust;  /* in the quote, in parts of TRADERS_WHOLE */
    int64_t budget; /* what the market could pay, by that quote */
} venture;

typedef struct planner {
    const traders_game *game;
    traders_merchant *merchant;
    traders_search *search;
    uint64_t luck;
    uint32_t feared[TRADERS_CARRIED_TALES];
    int32_t lots[GOOD_COUNT]; /* the most that could be taken from here */
    int32_t going[GOOD_COUNT];
    int32_t floors[GOOD_COUNT]; /* a price that is no higher than this is not worth appraising */
    venture best;
    uint32_t stalest; /* the neighbour whose prices are least well known */
    int64_t stalest_age;
    bool scouting; /* the journey is decided, so a cargo for it need only pay for itself */
} planner;

static bool made_peace_since(const traders_merchant *merchant, const traders_tale *danger)
{
    for (uint32_t i = 0; i < TRADERS_CARRIED_TALES; i++) {
        const traders_tale *tale = &merchant->tales[i];
        if (tale->kind == NEWS_PEACE && tale->place == danger->place && tale->day > danger->day) {
            return true;
        }
    }
    return false;
}

static void recall_dangers(planner *plan)
{
    for (uint32_t i = 0; i < TRADERS_CARRIED_TALES; i++) {
        const traders_tale *tale = &plan->merchant->tales[i];
        const bool war = (tale->kind == NEWS_WAR || tale->kind == NEWS_BATTLE) &&
                         !made_peace_since(plan->merchant, tale);
        const bool danger = war || tale->kind == NEWS_ROBBERY || tale->kind == NEWS_PLAGUE;
        const bool recent = plan->game->chronicle.day - tale->day < FEAR_DAYS;
        plan->feared[i] = tale->event != 0 && danger && recent ? tale->place : BAKED_NONE;
    }
}

static bool fears(const planner *plan, uint32_t market)
{
    for (uint32_t i = 0; i < TRADERS_CARRIED_TALES; i++) {
        if (plan->feared[i] == market) {
            return true;
        }
    }
    return false;
}

static void size_lots(planner *plan)
{
    const traders_merchant *merchant = plan->merchant;
    const traders_settlement *here = &plan->game->settlements[merchant->journey.at];
    if (merchant->cargo > 0) {
        plan->lots[merchant->good] = merchant->cargo;
        return;
    }
    for (uint32_t good = 0; good < GOOD_COUNT; good++) {
        const int64_t fits = TRADERS_CART_BULK / traders_goods[good].bulk;
        const int64_t spared = traders_least(fits, here->stock[good] / STOCK_SHARE);
        plan->lots[good] = (int32_t)traders_least(spared, merchant->coin / (here->price[good] + 1));
    }
}

/* Trying several lots is slow, so the enterprising first take off the two markets' margins, and
 * their caution. */
static void set_floors(planner *plan)
{
    const traders_settlement *here = &plan->game->settlements[plan->merchant->journey.at];
    const bool sifting = plan->game->parameters[TRADERS_ENTERPRISE] > 0;
    for (uint32_t good = 0; plan->merchant->cargo == 0 && good < GOOD_COUNT; good++) {
        const int32_t price = here->price[good];
        const int32_t costs = 2 * price / TRADERS_MARGIN + (plan->scouting ? 0 : price / CAUTION);
        plan->floors[good] = price + (sifting ? costs : 0);
    }
}

/* The older a quote, the nearer the going price is expected. */
static int32_t expected_price(const planner *plan, const traders_quote *quote, uint32_t good,
                              int32_t trust)
{
    const int32_t going = plan->going[good];
    return quote == NULL ? going : going + (quote->price[good] - going) * trust / TRADERS_WHOLE;
}

/* What the idea's lot would clear, at a market that keeps `wanted` of the good. */
static int64_t profit_of(const planner *plan, const venture *idea, int32_t lot, int64_t wanted)
{
    const traders_settlement *here = &plan->game->settlements[plan->merchant->journey.at];
    const uint32_t good = idea->good;
    int64_t cost = 0;
    if (plan->merchant->cargo == 0) {
        cost = traders_cost(good, here->stock[good], here->wanted[good], lot);
        cost += plan->scouting ? 0 : cost / CAUTION;
    }
    const int64_t stock = traders_stock_at(good, idea->price, wanted);
    const int64_t asked = traders_proceeds(good, stock, wanted, lot);
    const int64_t unpaid = traders_most(0, asked - idea->budget) * idea->trust / TRADERS_WHOLE;
    return asked - unpaid - cost;
}

/* Fills in the lot and the gain of a venture whose other members are set. A large lot moves both
 * prices against the merchant, so an enterprising one tries smaller ones too. */
static void appraise(const planner *plan, venture *idea, int64_t days)
{
    const traders_game *game = plan->game;
    const traders_origin *there = &game->origins[idea->market];
    const uint32_t good = idea->good;
    const int64_t growth = game->districts[idea->market].renown - there->livings;
    const int64_t custom = (int64_t)there->people + there->district_people + 2 * growth;
    const int64_t wanted =
        1 + custom * traders_goods[good].demand * TRADERS_COVER_DAYS / TRADERS_WHOLE;
    const bool buying = plan->merchant->cargo == 0;
    idea->lot = plan->lots[good];
    if (buying) {
        idea->lot = (int32_t)traders_least(idea->lot, wanted / DEMAND_SHARE);
    }
    int64_t profit = profit_of(plan, idea, idea->lot, wanted);
    for (uint32_t i = 0; buying && i < game->parameters[TRADERS_ENTERPRISE]; i++) {
        const int64_t with_half = profit_of(plan, idea, idea->lot / 2, wanted);
        if (with_half <= profit) {
            break;
        }
        profit = with_half;
        idea->lot /= 2;
    }
    idea->gain = profit / (days + HANDLING_DAYS);
    const uint64_t taste = sim_hash(plan->luck, idea->market, good);
    idea->gain += idea->gain * sim_below(taste, TRADERS_WHOLE) / (WHIM * TRADERS_WHOLE);
}

static void consider(planner *plan, uint32_t market, uint32_t legs)
{
    const traders_merchant *merchant = plan->merchant;
    const traders_quote *quote = traders_find_quote(merchant->quotes, market);
    const int64_t days = (int64_t)plan->search->marks[market].cost;
    const int64_t age = quote == NULL ? INT32_MAX : plan->game->chronicle.day - quote->day;
    const int64_t staleness = age + sim_below(sim_hash(plan->luck, market, -1), TRUST_DAYS);
    if (legs == 1 && !fears(plan, market) && staleness > plan->stalest_age) {
        plan->stalest = market;
        plan->stalest_age = staleness;
    }
    const int32_t trust = (int32_t)(TRADERS_WHOLE * TRUST_DAYS / (TRUST_DAYS + age + days));
    for (uint32_t good = 0; good < GOOD_COUNT; good++) {
        venture idea = {.market = market, .good = good, .trust = trust};
        idea.budget = quote == NULL ? 0 : quote->coin / PURSE_SHARE;
        idea.price = expected_price(plan, quote, good, trust);
        const int32_t margin = idea.price - plan->floors[good];
        const int64_t at_most = (int64_t)margin * plan->lots[good];
        if (at_most + at_most / WHIM <= plan->best.gain * (days + HANDLING_DAYS)) {
            continue;
        }
        appraise(plan, &idea, days);
        plan->best = idea.gain > plan->best.gain ? idea : plan->best;
    }
}

static uint32_t legs_to(const traders_search *search, uint32_t market)
{
    uint32_t legs = 0;
    for (; search->marks[market].previous != BAKED_NONE; market = search->marks[market].previous) {
        legs++;
    }
    return legs;
}

/* Only the routes out of this very market are known to be closed. */
static void look_beyond(planner *plan, uint32_t market, uint32_t legs)
{
    const traders_game *game = plan->game;
    const traders_network *network = &game->network;
    const uint64_t so_far = plan->search->marks[market].cost;
    for (uint32_t i = network->first_link[market]; i < network->first_link[market + 1]; i++) {
        const traders_link link = network->links[i];
        if (plan->search->marks[link.to].visited ||
            (legs == 0 && traders_is_closed(game, link.route))) {
            continue;
        }
        const int32_t days =
            game->route_days[link.route] + (fears(plan, link.to) ? DETOUR_DAYS : 0);
        traders_search_offer(plan->search, link.to, so_far + (uint64_t)days, market, link.route);
    }
}

/* The journey is worth making for the prices that it shows, so any cargo that pays for itself will
 * do: for `market`, or with BAKED_NONE for any neighbour. */
static void fill_cart(planner *plan, uint32_t market)
{
    const traders_network *network = &plan->game->network;
    const uint32_t here = plan->merchant->journey.at;
    plan->best = (venture){.market = BAKED_NONE};
    if (plan->game->parameters[TRADERS_ENTERPRISE] == 0 || plan->merchant->cargo > 0) {
        return;
    }
    plan->scouting = true;
    set_floors(plan);
    for (uint32_t i = network->first_link[here]; i < network->first_link[here + 1]; i++) {
        const uint32_t to = network->links[i].to;
        const traders_mark *mark = &plan->search->marks[to];
        if (mark->visited && mark->previous == here && !fears(plan, to) &&
            (market == BAKED_NONE || to == market)) {
            consider(plan, to, 1);
        }
    }
}

/* Where to go, with plan->best as the cargo if it names a market; or BAKED_NONE to stay. */
static uint32_t choose_goal(planner *plan)
{
    const uint32_t stalest = plan->stalest;
    const bool empty = plan->merchant->cargo == 0;
    const bool curious = empty && sim_below(plan->luck, WANDER_ODDS) == 0 && stalest != BAKED_NONE;
    if (plan->best.market != BAKED_NONE && !curious) {
        return plan->best.market;
    }
    fill_cart(plan, curious ? stalest : BAKED_NONE);
    if (plan->best.market != BAKED_NONE) {
        return plan->best.market;
    }
    const uint32_t patience = plan->game->parameters[TRADERS_PATIENCE];
    const bool waits = empty && sim_below(sim_mix(plan->luck), patience + 1) != 0;
    return waits ? BAKED_NONE : stalest;
}

static void adopt(planner *plan)
{
    traders_merchant *merchant = plan->merchant;
    uint32_t goal = choose_goal(plan);
    if (plan->best.market != BAKED_NONE && merchant->cargo == 0) {
        merchant->good = (uint8_t)plan->best.good;
        merchant->lot = plan->best.lot;
        merchant->reserve = plan->best.price;
    }
    const traders_mark *marks = plan->search->marks;
    for (; goal != BAKED_NONE && marks[goal].previous != BAKED_NONE; goal = marks[goal].previous) {
        merchant->legs[merchant->leg_count++] = marks[goal].route;
    }
}

static void plan_journey(const traders_game *game, traders_merchant *merchant,
                         traders_search *search)
{
    planner plan = {
        .game = game,
        .merchant = merchant,
        .search = search,
        .luck = sim_hash(~game->seed, merchant->id, game->chronicle.day),
        .best = {.gain = merchant->cargo > 0 ? 0 : LEAST_GAIN, .market = BAKED_NONE},
        .stalest = BAKED_NONE,
        .stalest_age = -1,
    };
    recall_dangers(&plan);
    size_lots(&plan);
    set_floors(&plan);
    for (uint32_t good = 0; good < GOOD_COUNT; good++) {
        plan.going[good] = traders_going_price(merchant->quotes, good);
    }
    traders_search_clear(search);
    traders_search_offer(search, merchant->journey.at, 0, BAKED_NONE, BAKED_NONE);
    for (uint32_t seen = 0; seen <= HORIZON; seen++) {
        const uint32_t market = traders_search_next(search);
        if (market == BAKED_NONE) {
            break;
        }
        const uint32_t legs = legs_to(search, market);
        if (legs > 0) {
            consider(&plan, market, legs);
        }
        if (legs < TRADERS_LEGS) {
            look_beyond(&plan, market, legs);
        }
    }
    adopt(&plan);
}

static void plan_journeys(void *context, size_t begin, size_t end, uint32_t worker)
{
    traders_game *game = context;
    for (size_t i = begin; i < end; i++) {
        traders_merchant *merchant = &game->merchants[i];
        if (merchant->journey.days_left == 0 && merchant->leg_count == 0 &&
            merchant->person != BAKED_NONE) {
            plan_journey(game, merchant, &game->scratch[worker].search);
        }
    }
}

void traders_plan(traders_game *game)
{
    sim_pool_run(game->host.pool, game->merchant_count, CHUNK, plan_journeys, game);
}
