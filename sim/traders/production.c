/* A day's work, meals and spoilage in each settlement. Settlements run in parallel: each reads its
 * market's row, and writes only its own and its thread's tally. */
#include <string.h>

#include "sim/traders/dealing.h"
#include "sim/traders/history.h"
#include "sim/traders/phases.h"

enum {
    CHUNK = 256,
    SKILL = 16,       /* a tradesman makes as much of their good as this many others */
    BARREN_LAND = 24, /* what land gives with none of the right kind, beside up to 255 more */
    WORKSHOP = 128,   /* stands in for land in a craft */
    PRODUCTIVITY_ONE = 1 << 16,
    SURPLUS_PERCENT = 140, /* the founders can make this much of what they need */
    SLACK_COVER = 1,  /* all work but the harvest slackens from this many times the stock wanted */
    GLUT_COVER = 4,   /* and stops here */
    INPUT_SHARE = 16, /* a craft takes at most one part in this many of a stock in a day */
    LEAST_WANTED = 8,
    FEWEST_CUSTOMERS = 4,
    HUNGER_DAYS = 16,
    WAR_OUTPUT = TRADERS_WHOLE * 2 / 3,
    MILL_FARMERS = 2 /* a miller is worth this many farmers */
};

/* Grain brought in, in sixteenths of an average month's. */
enum { SEASON_ONE = 16 };
static const int32_t grain_seasons[TRADERS_YEAR_MONTHS] = {10, 10, 10, 10, 12, 14,
                                                           22, 32, 32, 18, 12, 10};

/* One settlement's day. */
typedef struct workday {
    const traders_game *game;
    traders_settlement *settlement;
    traders_scratch *tally;
    int64_t dither; /* below TRADERS_WHOLE: rounds at random, so that small rates add up */
} workday;

int64_t traders_custom(const traders_game *game, uint32_t place)
{
    const int32_t district = traders_is_market(game, place) ? game->markets[place].people : 0;
    return (int64_t)game->settlements[place].people + district + FEWEST_CUSTOMERS;
}

static int64_t effort_of(const traders_game *game, const traders_settlement *settlement,
                         uint32_t good)
{
    const traders_good_kind *kind = &traders_goods[good];
    const uint8_t *land = game->baked.settlements[settlement->id].land;
    const int64_t millers = good == GOOD_GRAIN ? settlement->workers[BAKED_MILLER] : 0;
    const int64_t skilled = settlement->workers[kind->trade] + millers * MILL_FARMERS;
    return (settlement->people + skilled * SKILL) *
           (kind->inputs > 0 ? WORKSHOP : BARREN_LAND + land[kind->land]);
}

/* Parts of a measure in a usual day. */
static int64_t capacity_of(const traders_game *game, const traders_settlement *settlement,
                           uint32_t good)
{
    const int64_t parts = effort_of(game, settlement, good) * game->productivity[good];
    return traders_least(parts / PRODUCTIVITY_ONE, (int64_t)TRADERS_MOST_WANTED * SEASON_ONE);
}

static void set_wants(const traders_game *game, traders_settlement *settlement,
                      const int64_t capacity[GOOD_COUNT])
{
    const int64_t custom = traders_custom(game, settlement->id);
    int64_t daily[GOOD_COUNT] = {0};
    for (uint32_t good = 0; good < GOOD_COUNT; good++) {
        const traders_good_kind *kind = &traders_goods[good];
        daily[good] += custom * kind->demand;
        daily[kind->input] += capacity[good] * kind->inputs / 2;
    }
    for (uint32_t good = 0; good < GOOD_COUNT; good++) {
        const int64_t wanted = LEAST_WANTED + daily[good] * TRADERS_COVER_DAYS / TRADERS_WHOLE;
        settlement->wanted[good] = (int32_t)traders_least(wanted, TRADERS_MOST_WANTED);
    }
}

static int64_t measures(const workday *day, int64_t parts)
{
    return (parts + day->dither) / TRADERS_WHOLE;
}

/* Returns how much of `amount` there was to use. */
static int64_t use_up(const workday *day, uint32_t good, int64_t amount)
{
    const int64_t used = traders_least(amount, day->settlement->stock[good]);
    day->settlement->stock[good] -= used;
    day->tally->used[good] += used;
    return used;
}

static void make(const workday *day, uint32_t good, int64_t parts)
{
    const traders_game *game = day->game;
    traders_settlement *settlement = day->settlement;
    const traders_good_kind *kind = &traders_goods[good];
    const traders_market *market = &game->markets[traders_market_of(game, settlement->id)];
    const int64_t wanted = settlement->wanted[good];
    const int64_t room = GLUT_COVER * wanted - settlement->stock[good];
    if (room <= 0) {
        return;
    }
    if (good == GOOD_GRAIN) {
        const int32_t month = game->chronicle.day % TRADERS_YEAR_DAYS / TRADERS_MONTH_DAYS;
        parts = parts * grain_seasons[month] * market->harvest / (SEASON_ONE * TRADERS_WHOLE);
    }
    if (market->war != BAKED_NONE) {
        parts = parts * WAR_OUTPUT / TRADERS_WHOLE;
    }
    if (good != GOOD_GRAIN && settlement->stock[good] > SLACK_COVER * wanted) {
        const int64_t zeal = room * TRADERS_WHOLE / ((GLUT_COVER - SLACK_COVER) * wanted);
        parts = parts * zeal / TRADERS_WHOLE;
    }
    int64_t amount = traders_least(measures(day, parts), room);
    if (kind->inputs > 0) {
        const int64_t at_hand = settlement->stock[kind->input];
        const bool goes_hungry = kind->input < (int32_t)TRADERS_FOODS && settlement->hunger > 0;
        const int64_t spare = goes_hungry ? 0 : (at_hand + INPUT_SHARE - 1) / INPUT_SHARE;
        amount = traders_least(amount, traders_least(spare, at_hand / kind->inputs));
        use_up(day, kind->input, amount * kind->inputs);
    }
    settlement->stock[good] += amount;
    day->tally->made[good] += amount;
}

/* People make up for one food with another, and go without other goods. */
static void consume(const workday *day)
{
    traders_settlement *settlement = day->settlement;
    int64_t meals = 0;
    int64_t missed = 0;
    for (uint32_t good = 0; good < GOOD_COUNT; good++) {
        const int64_t need = measures(day, (int64_t)settlement->people * traders_goods[good].need);
        const int64_t lack = need - use_up(day, good, need);
        meals += good < TRADERS_FOODS ? need : 0;
        missed += good < TRADERS_FOODS ? lack : 0;
    }
    for (uint32_t good = 0; good < TRADERS_FOODS; good++) {
        missed -= use_up(day, good, missed);
    }
    const int64_t today = missed == 0 ? 0 : missed * TRADERS_WHOLE / meals;
    settlement->hunger =
        (int32_t)(((int64_t)settlement->hunger * (HUNGER_DAYS - 1) + today) / HUNGER_DAYS);
}

static void run_settlement(const workday *day)
{
    traders_settlement *settlement = day->settlement;
    int64_t capacity[GOOD_COUNT];
    for (uint32_t good = 0; good < GOOD_COUNT; good++) {
        capacity[good] = capacity_of(day->game, settlement, good);
    }
    set_wants(day->game, settlement, capacity);
    for (uint32_t good = 0; good < GOOD_COUNT; good++) {
        make(day, good, capacity[good]);
    }
    consume(day);
    for (uint32_t good = 0; good < GOOD_COUNT; good++) {
        const int64_t spoilt =
            settlement->stock[good] * TRADERS_WHOLE / traders_goods[good].shelf_days;
        use_up(day, good, measures(day, spoilt));
        traders_add_stock(settlement, good, 0);
    }
}

static void run_settlements(void *context, size_t begin, size_t end, uint32_t worker)
{
    traders_game *game = context;
    traders_scratch tally = {0};
    for (size_t i = begin; i < end; i++) {
        if (traders_is_wild(game, (uint32_t)i)) {
            continue;
        }
        const uint64_t luck = sim_hash(game->seed, (int64_t)i, game->chronicle.day);
        const workday day = {game, &game->settlements[i], &tally, sim_below(luck, TRADERS_WHOLE)};
        run_settlement(&day);
    }
    for (uint32_t good = 0; good < GOOD_COUNT; good++) {
        game->scratch[worker].made[good] += tally.made[good];
        game->scratch[worker].used[good] += tally.used[good];
    }
}

void traders_produce(traders_game *game)
{
    sim_pool_run(game->host.pool, game->baked.settlement_count, CHUNK, run_settlements, game);
    for (uint32_t worker = 0; worker < sim_pool_size(game->host.pool); worker++) {
        traders_scratch *scratch = &game->scratch[worker];
        for (uint32_t good = 0; good < GOOD_COUNT; good++) {
            game->ledger[good].made += scratch->made[good];
            game->ledger[good].used += scratch->used[good];
        }
        memset(scratch->made, 0, sizeof scratch->made);
        memset(scratch->used, 0, sizeof scratch->used);
    }
}

void traders_stock_world(traders_game *game)
{
    const uint32_t count = game->baked.settlement_count;
    for (uint32_t good = 0; good < GOOD_COUNT; good++) {
        int64_t effort = 1;
        for (uint32_t i = 0; i < count; i++) {
            effort += effort_of(game, &game->settlements[i], good);
        }
        const int64_t demand = (int64_t)game->baked.person_count * traders_goods[good].demand;
        game->productivity[good] = demand * PRODUCTIVITY_ONE * SURPLUS_PERCENT / 100 / effort;
        game->ledger[good].good = (uint8_t)good;
    }
    for (uint32_t i = 0; i < count; i++) {
        traders_settlement *settlement = &game->settlements[i];
        int64_t capacity[GOOD_COUNT];
        for (uint32_t good = 0; good < GOOD_COUNT; good++) {
            capacity[good] = capacity_of(game, settlement, good);
        }
        set_wants(game, settlement, capacity);
        for (uint32_t good = 0; good < GOOD_COUNT; good++) {
            const int64_t wanted = settlement->wanted[good];
            const int64_t own = capacity[good] * TRADERS_COVER_DAYS / TRADERS_WHOLE;
            const int64_t stock = wanted / 2 + traders_least(own, 2 * wanted);
            traders_add_stock(settlement, good, stock);
            game->ledger[good].made += stock;
        }
    }
}
