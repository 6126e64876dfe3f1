/* Describes the state and the commands as tables of named fields. */
#include "sim/traders/tables.h"

static const retick_enum_name good_names[] = {
    {GOOD_GRAIN, "grain"}, {GOOD_MEAT, "meat"},     {GOOD_FISH, "fish"},
    {GOOD_WOOL, "wool"},   {GOOD_TIMBER, "timber"}, {GOOD_IRON, "iron"},
    {GOOD_CLOTH, "cloth"}, {GOOD_TOOLS, "tools"},   {GOOD_ALE, "ale"},
};

static const retick_enum_name trade_names[] = {
    {BAKED_LABOURER, "labourer"},   {BAKED_FARMER, "farmer"},     {BAKED_HERDER, "herder"},
    {BAKED_FISHER, "fisher"},       {BAKED_FORESTER, "forester"}, {BAKED_MINER, "miner"},
    {BAKED_MILLER, "miller"},       {BAKED_SMITH, "smith"},       {BAKED_WEAVER, "weaver"},
    {BAKED_INNKEEPER, "innkeeper"}, {BAKED_MERCHANT, "merchant"}, {BAKED_LAIRD, "laird"},
};

static const retick_enum_name calling_names[] = {
    {CALLING_HOME, "home"}, {CALLING_MERCHANT, "merchant"}, {CALLING_ROBBER, "robber"}};

static const retick_enum_name news_names[] = {
    {NEWS_SCANDAL, "scandal"},
    {NEWS_WEDDING, "wedding"},
    {NEWS_MURDER, "murder"},
    {NEWS_ROBBERY, "robbery"},
    {NEWS_HANGING, "hanging"},
    {NEWS_WAR, "war"},
    {NEWS_BATTLE, "battle"},
    {NEWS_PEACE, "peace"},
    {NEWS_FAMINE, "famine"},
    {NEWS_PLAGUE, "plague"},
    {NEWS_DEED, "deed"},
    {NEWS_JILTING, "jilting"},
    {NEWS_DEPARTURE, "departure"},
    {NEWS_DIVORCE, "divorce"},
    {NEWS_LOVE_MATCH, "love-match"},
    {NEWS_FEUD, "feud"},
    {NEWS_TRUCE, "truce"},
    {NEWS_EXECUTION, "execution"},
    {NEWS_FLIGHT, "flight"},
    {NEWS_OUTLAWS, "outlaws"},
    {NEWS_VICTORY, "victory"},
    {NEWS_SACK, "sack"},
    {NEWS_EXHAUSTION, "exhaustion"},
    {NEWS_FOUNDING, "founding"},
    {NEWS_DESERTION, "desertion"},
    {NEWS_TRACK, "track"},
    {NEWS_ROAD, "road"},
    {NEWS_OVERGROWTH, "overgrowth"},
    {NEWS_RISE, "rise"},
    {NEWS_DECLINE, "decline"},
};

static const retick_enum_name outcome_names[] = {
    {OUTCOME_NONE, "none"},
    {OUTCOME_BOUGHT, "bought"},
    {OUTCOME_SOLD, "sold"},
    {OUTCOME_HEARD_NEWS, "heard-news"},
    {OUTCOME_NO_NEWS, "no-news"},
    {OUTCOME_SET_OUT, "set-out"},
    {OUTCOME_ARRIVED, "arrived"},
    {OUTCOME_ROBBED, "robbed"},
    {OUTCOME_ERRAND_DONE, "errand-done"},
    {OUTCOME_QUEST_DONE, "quest-done"},
    {OUTCOME_ERRAND_UNMET, "errand-unmet"},
    {OUTCOME_NOBODY_WAITING, "nobody-waiting"},
    {OUTCOME_NO_DEAL, "no-deal"},
    {OUTCOME_ON_THE_ROAD, "on-the-road"},
    {OUTCOME_NONSENSE, "nonsense"},
};

static const retick_enum_name verb_names[] = {
    {VERB_WAIT, "wait"}, {VERB_TRAVEL, "travel"}, {VERB_BUY, "buy"},
    {VERB_SELL, "sell"}, {VERB_LISTEN, "listen"}, {VERB_TALK, "talk"},
};

/* An array's elements by name, as `stock.grain` and `deaths.hunger`. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `array` is a member's name */
#define ELEMENT(row, array, index, name, type)                                                     \
    RETICK_FIELD_NAMED(row, array[index], #array "." name, type, 0)
/* NOLINTEND(bugprone-macro-parentheses) */

#define EACH_GOOD(row, array, type)                                                                \
    ELEMENT(row, array, GOOD_GRAIN, "grain", type), ELEMENT(row, array, GOOD_MEAT, "meat", type),  \
        ELEMENT(row, array, GOOD_FISH, "fish", type),                                              \
        ELEMENT(row, array, GOOD_WOOL, "wool", type),                                              \
        ELEMENT(row, array, GOOD_TIMBER, "timber", type),                                          \
        ELEMENT(row, array, GOOD_IRON, "iron", type),                                              \
        ELEMENT(row, array, GOOD_CLOTH, "cloth", type),                                            \
        ELEMENT(row, array, GOOD_TOOLS, "tools", type), ELEMENT(row, array, GOOD_ALE, "ale", type)

#define EACH_DEATH(row, array)                                                                     \
    ELEMENT(row, array, DEATH_AGE, "age", RETICK_U32),                                             \
        ELEMENT(row, array, DEATH_DISEASE, "disease", RETICK_U32),                                 \
        ELEMENT(row, array, DEATH_HUNGER, "hunger", RETICK_U32),                                   \
        ELEMENT(row, array, DEATH_VIOLENCE, "violence", RETICK_U32)

#define WORKERS(trade, name) ELEMENT(traders_settlement, workers, trade, name, RETICK_I32)

static const retick_field tale_fields[] = {
    RETICK_FIELD(traders_tale, event, RETICK_U32, 0),
    RETICK_FIELD(traders_tale, place, RETICK_U32, 0),
    RETICK_FIELD(traders_tale, other_place, RETICK_U32, 0),
    RETICK_FIELD(traders_tale, day, RETICK_I32, 0),
    RETICK_FIELD(traders_tale, heard, RETICK_I32, 0),
    RETICK_FIELD(traders_tale, amount, RETICK_I32, 0),
    RETICK_FIELD(traders_tale, actor.given, RETICK_U32, 0),
    RETICK_FIELD(traders_tale, actor.family, RETICK_U32, 0),
    RETICK_FIELD(traders_tale, other.given, RETICK_U32, 0),
    RETICK_FIELD(traders_tale, other.family, RETICK_U32, 0),
    RETICK_FIELD_ENUM(traders_tale, kind, news_names, 0),
    RETICK_FIELD(traders_tale, retellings, RETICK_U8, 0),
};

static const retick_field quote_fields[] = {
    RETICK_FIELD(traders_quote, market, RETICK_U32, 0),
    RETICK_FIELD(traders_quote, day, RETICK_I32, 0),
    RETICK_FIELD(traders_quote, coin, RETICK_I32, 0),
    EACH_GOOD(traders_quote, price, RETICK_U16),
};

static const retick_field journey_fields[] = {
    RETICK_FIELD(traders_journey, at, RETICK_U32, 0),
    RETICK_FIELD(traders_journey, to, RETICK_U32, 0),
    RETICK_FIELD(traders_journey, route, RETICK_U32, 0),
    RETICK_FIELD(traders_journey, days_left, RETICK_I32, 0),
};

static const retick_field chronicle_fields[] = {
    RETICK_FIELD(traders_chronicle, day, RETICK_I32, 0),
    RETICK_FIELD(traders_chronicle, last_event, RETICK_U32, 0),
    RETICK_FIELD(traders_chronicle, last_person, RETICK_U32, 0),
    RETICK_FIELD(traders_chronicle, first_grave, RETICK_U32, 0),
    RETICK_FIELD(traders_chronicle, births, RETICK_U32, 0),
    RETICK_FIELD(traders_chronicle, weddings, RETICK_U32, 0),
    EACH_DEATH(traders_chronicle, deaths),
    EACH_DEATH(traders_chronicle, reprieves),
    RETICK_FIELD(traders_chronicle, deliveries, RETICK_U32, 0),
    RETICK_FIELD(traders_chronicle, voyages, RETICK_U32, 0),
    RETICK_FIELD(traders_chronicle, robberies, RETICK_U32, 0),
    RETICK_FIELD(traders_chronicle, wars, RETICK_U32, 0),
};

static const retick_field ledger_fields[] = {
    RETICK_FIELD_ENUM(traders_ledger, good, good_names, RETICK_KEY),
    RETICK_FIELD(traders_ledger, made, RETICK_I64, 0),
    RETICK_FIELD(traders_ledger, used, RETICK_I64, 0),
};

static const retick_field player_fields[] = {
    RETICK_FIELD_STRUCT(traders_player, journey, journey_fields, 0),
    RETICK_FIELD(traders_player, goal, RETICK_U32, 0),
    RETICK_FIELD(traders_player, coin, RETICK_I64, 0),
    EACH_GOOD(traders_player, pack, RETICK_I32),
    RETICK_FIELD(traders_player, quests_done, RETICK_U32, 0),
    RETICK_FIELD(traders_player, tales_heard, RETICK_U32, 0),
    RETICK_FIELD_ENUM(traders_player, outcome, outcome_names, 0),
    RETICK_FIELD_STRUCTS(traders_player, quotes, quote_fields, 0),
    RETICK_FIELD_STRUCTS(traders_player, journal, tale_fields, 0),
};

static const retick_field person_fields[] = {
    RETICK_FIELD(traders_person, id, RETICK_U32, RETICK_KEY),
    RETICK_FIELD(traders_person, name.given, RETICK_U32, 0),
    RETICK_FIELD(traders_person, name.family, RETICK_U32, 0),
    RETICK_FIELD(traders_person, home, RETICK_U32, 0),
    RETICK_FIELD(traders_person, spouse, RETICK_U32, 0),
    RETICK_FIELD(traders_person, next_grave, RETICK_U32, 0),
    RETICK_FIELD(traders_person, months, RETICK_U16, 0),
    RETICK_FIELD(traders_person, quests, RETICK_U16, 0),
    RETICK_FIELD(traders_person, alive, RETICK_U8, 0),
    RETICK_FIELD(traders_person, female, RETICK_U8, 0),
    RETICK_FIELD_ENUM(traders_person, trade, trade_names, 0),
    RETICK_FIELD_ENUM(traders_person, calling, calling_names, 0),
};

static const retick_field settlement_fields[] = {
    RETICK_FIELD(traders_settlement, id, RETICK_U32, RETICK_KEY),
    RETICK_FIELD(traders_settlement, people, RETICK_I32, 0),
    WORKERS(BAKED_LABOURER, "labourer"),
    WORKERS(BAKED_FARMER, "farmer"),
    WORKERS(BAKED_HERDER, "herder"),
    WORKERS(BAKED_FISHER, "fisher"),
    WORKERS(BAKED_FORESTER, "forester"),
    WORKERS(BAKED_MINER, "miner"),
    WORKERS(BAKED_MILLER, "miller"),
    WORKERS(BAKED_SMITH, "smith"),
    WORKERS(BAKED_WEAVER, "weaver"),
    WORKERS(BAKED_INNKEEPER, "innkeeper"),
    WORKERS(BAKED_MERCHANT, "merchant"),
    WORKERS(BAKED_LAIRD, "laird"),
    RETICK_FIELD(traders_settlement, hunger, RETICK_I32, 0),
    RETICK_FIELD(traders_settlement, coin, RETICK_I64, 0),
    EACH_GOOD(traders_settlement, stock, RETICK_I64),
    EACH_GOOD(traders_settlement, wanted, RETICK_I32),
    EACH_GOOD(traders_settlement, price, RETICK_U16),
    RETICK_FIELD_STRUCT(traders_settlement, tale, tale_fields, 0),
};

static const retick_field market_fields[] = {
    RETICK_FIELD(traders_market, id, RETICK_U32, RETICK_KEY),
    RETICK_FIELD(traders_market, people, RETICK_I32, 0),
    RETICK_FIELD(traders_market, harvest, RETICK_I32, 0),
    RETICK_FIELD(traders_market, plague_days, RETICK_I32, 0),
    RETICK_FIELD(traders_market, immune_days, RETICK_I32, 0),
    RETICK_FIELD(traders_market, war, RETICK_U32, 0),
    RETICK_FIELD_ARRAY(traders_market, suitors, RETICK_U32, 0),
    RETICK_FIELD(traders_market, volunteer, RETICK_U32, 0),
    RETICK_FIELD(traders_market, attacker, RETICK_U8, 0),
    RETICK_FIELD(traders_market, starving, RETICK_U8, 0),
    RETICK_FIELD_STRUCTS(traders_market, tales, tale_fields, 0),
};

static const retick_field route_fields[] = {
    RETICK_FIELD(traders_route, id, RETICK_U32, RETICK_KEY),
    RETICK_FIELD(traders_route, band, RETICK_U32, 0),
    RETICK_FIELD(traders_route, journeys, RETICK_U32, 0),
};

static const retick_field merchant_fields[] = {
    RETICK_FIELD(traders_merchant, id, RETICK_U32, RETICK_KEY),
    RETICK_FIELD(traders_merchant, person, RETICK_U32, 0),
    RETICK_FIELD_STRUCT(traders_merchant, journey, journey_fields, 0),
    RETICK_FIELD(traders_merchant, coin, RETICK_I64, 0),
    RETICK_FIELD(traders_merchant, cargo, RETICK_I32, 0),
    RETICK_FIELD(traders_merchant, reserve, RETICK_I32, 0),
    RETICK_FIELD(traders_merchant, lot, RETICK_I32, 0),
    RETICK_FIELD_ENUM(traders_merchant, good, good_names, 0),
    RETICK_FIELD(traders_merchant, leg_count, RETICK_U8, 0),
    RETICK_FIELD_ARRAY(traders_merchant, legs, RETICK_U32, 0),
    RETICK_FIELD_STRUCTS(traders_merchant, quotes, quote_fields, 0),
    RETICK_FIELD_STRUCTS(traders_merchant, tales, tale_fields, 0),
};

static const retick_field band_fields[] = {
    RETICK_FIELD(traders_band, id, RETICK_U32, RETICK_KEY),
    RETICK_FIELD(traders_band, route, RETICK_U32, 0),
    RETICK_FIELD(traders_band, leader, RETICK_U32, 0),
    RETICK_FIELD(traders_band, robberies, RETICK_U32, 0),
    RETICK_FIELD(traders_band, coin, RETICK_I64, 0),
    EACH_GOOD(traders_band, loot, RETICK_I64),
};

static const retick_field war_fields[] = {
    RETICK_FIELD(traders_war, id, RETICK_U32, RETICK_KEY),
    RETICK_FIELD(traders_war, attacker, RETICK_U32, 0),
    RETICK_FIELD(traders_war, defender, RETICK_U32, 0),
    RETICK_FIELD(traders_war, months_left, RETICK_I32, 0),
};

static const retick_field quest_fields[] = {
    RETICK_FIELD(traders_quest, id, RETICK_U32, RETICK_KEY),
    RETICK_FIELD(traders_quest, errands_left, RETICK_U32, 0),
};

static const retick_field errand_fields[] = {
    RETICK_FIELD(traders_errand, id, RETICK_U32, RETICK_KEY),
    RETICK_FIELD(traders_errand, quest, RETICK_U32, 0),
    RETICK_FIELD(traders_errand, person, RETICK_U32, 0),
    RETICK_FIELD(traders_errand, amount, RETICK_I32, 0),
    RETICK_FIELD_ENUM(traders_errand, good, good_names, 0),
    RETICK_FIELD(traders_errand, done, RETICK_U8, 0),
};

const retick_field traders_command_fields[TRADERS_COMMAND_FIELDS] = {
    RETICK_FIELD_ENUM(traders_command, verb, verb_names, 0),
    RETICK_FIELD(traders_command, place, RETICK_U32, 0),
    RETICK_FIELD_ENUM(traders_command, good, good_names, 0),
    RETICK_FIELD(traders_command, amount, RETICK_I32, 0),
};

uint32_t traders_list_tables(const traders_game *game, traders_table tables[TRADERS_MOST_TABLES])
{
    const traders_table *first = tables;
    const baked_world *baked = &game->baked;
    *tables++ = TRADERS_TABLE("chronicle", chronicle_fields, &game->chronicle, 1);
    *tables++ = TRADERS_TABLE("ledger", ledger_fields, game->ledger, GOOD_COUNT);
    *tables++ = TRADERS_TABLE("player", player_fields, &game->player, 1);
    *tables++ = TRADERS_TABLE("people", person_fields, game->people, game->person_count);
    *tables++ =
        TRADERS_TABLE("settlements", settlement_fields, game->settlements, baked->settlement_count);
    *tables++ = TRADERS_TABLE("markets", market_fields, game->markets, baked->market_count);
    *tables++ = TRADERS_TABLE("routes", route_fields, game->routes, baked->route_count);
    *tables++ = TRADERS_TABLE("merchants", merchant_fields, game->merchants, game->merchant_count);
    *tables++ = TRADERS_TABLE("bands", band_fields, game->bands, game->band_count);
    *tables++ = TRADERS_TABLE("wars", war_fields, game->wars, game->war_count);
    *tables++ = TRADERS_TABLE("quests", quest_fields, game->quests, game->quest_count);
    *tables++ = TRADERS_TABLE("errands", errand_fields, game->errands, game->errand_count);
    return (uint32_t)(tables - first) +
           (game->has_history ? traders_list_history(game, tables) : 0);
}

void traders_define_tables(traders_game *game)
{
    traders_table tables[TRADERS_MOST_TABLES];
    const uint32_t count = traders_list_tables(game, tables);
    for (uint32_t i = 0; i < count; i++) {
        game->tables[i] = retick_define(game->host.recorder, tables[i].name, RETICK_STATE,
                                        tables[i].fields, tables[i].field_count);
    }
    game->stream_table = sim_random_define(game->host.recorder);
}

void traders_capture(const traders_game *game, retick_recorder *recorder)
{
    traders_table tables[TRADERS_MOST_TABLES];
    const uint32_t count = traders_list_tables(game, tables);
    for (uint32_t i = 0; i < count; i++) {
        retick_rows(recorder, game->tables[i], tables[i].rows, tables[i].row_count,
                    tables[i].row_size);
    }
    retick_rows(recorder, game->stream_table, game->streams, STREAM_COUNT, sizeof(sim_random));
}
