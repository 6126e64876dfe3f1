/* Describes the rows of history_state.h as tables of named fields. */
#include "sim/settlers/world.h"
#include "sim/traders/tables.h"

static const retick_enum_name feeling_names[] = {{FEELING_NONE, "none"},
                                                 {FEELING_LONGING, "longing"},
                                                 {FEELING_LONELINESS, "loneliness"},
                                                 {FEELING_GRUDGE, "grudge"}};

static const retick_enum_name tenure_names[] = {{TENURE_SETTLED, "settled"},
                                                {TENURE_WORN_OUT, "worn-out"},
                                                {TENURE_LEAVING, "leaving"},
                                                {TENURE_WILD, "wild"},
                                                {TENURE_CLEARING, "clearing"}};

static const retick_enum_name way_names[] = {
    {WAY_PATH, "path"}, {WAY_TRACK, "track"}, {WAY_ROAD, "road"}};

static const retick_field tie_fields[] = {
    RETICK_FIELD(traders_tie, cause, RETICK_U32, 0),
    RETICK_FIELD(traders_tie, other, RETICK_U32, 0),
    RETICK_FIELD(traders_tie, other_id, RETICK_U32, 0),
    RETICK_FIELD(traders_tie, months_left, RETICK_U8, 0),
    RETICK_FIELD_ENUM(traders_tie, feeling, feeling_names, 0),
};

static const retick_field feud_fields[] = {
    RETICK_FIELD(traders_feud, market, RETICK_U32, 0),
    RETICK_FIELD(traders_feud, family, RETICK_U32, 0),
    RETICK_FIELD(traders_feud, enemy, RETICK_U32, 0),
    RETICK_FIELD(traders_feud, cause, RETICK_U32, 0),
    RETICK_FIELD(traders_feud, member, RETICK_U32, 0),
    RETICK_FIELD(traders_feud, until, RETICK_I32, 0),
    RETICK_FIELD(traders_feud, wronged, RETICK_U8, 0),
};

static const retick_field district_fields[] = {
    RETICK_FIELD(traders_district, id, RETICK_U32, RETICK_KEY),
    RETICK_FIELD(traders_district, rival, RETICK_U32, 0),
    RETICK_FIELD(traders_district, grievance, RETICK_U32, 0),
    RETICK_FIELD(traders_district, anger, RETICK_I32, 0),
    RETICK_FIELD(traders_district, standing, RETICK_I32, 0),
    RETICK_FIELD(traders_district, fortune, RETICK_U32, 0),
    RETICK_FIELD(traders_district, fortune_day, RETICK_I32, 0),
    RETICK_FIELD(traders_district, fortunate, RETICK_U8, 0),
    RETICK_FIELD(traders_district, famine, RETICK_U32, 0),
    RETICK_FIELD(traders_district, centre, RETICK_U32, 0),
    RETICK_FIELD(traders_district, livings, RETICK_I32, 0),
    RETICK_FIELD(traders_district, renown, RETICK_I32, 0),
    RETICK_FIELD(traders_district, haven, RETICK_U32, 0),
    RETICK_FIELD(traders_district, unrest, RETICK_U32, 0),
};

static const retick_field parish_fields[] = {
    RETICK_FIELD(traders_parish, id, RETICK_U32, RETICK_KEY),
    RETICK_FIELD(traders_parish, room, RETICK_I32, 0),
    RETICK_FIELD(traders_parish, cause, RETICK_U32, 0),
    RETICK_FIELD(traders_parish, soil, RETICK_U8, 0),
    RETICK_FIELD_ENUM(traders_parish, tenure, tenure_names, 0),
};

static const retick_field road_fields[] = {
    RETICK_FIELD(traders_road, id, RETICK_U32, RETICK_KEY),
    RETICK_FIELD(traders_road, traffic, RETICK_U32, 0),
    RETICK_FIELD(traders_road, counted, RETICK_U32, 0),
    RETICK_FIELD_ENUM(traders_road, way, way_names, 0),
};

static const retick_field campaign_fields[] = {
    RETICK_FIELD(traders_campaign, id, RETICK_U32, RETICK_KEY),
    RETICK_FIELD(traders_campaign, declaration, RETICK_U32, 0),
    RETICK_FIELD(traders_campaign, lead, RETICK_I32, 0),
};

static const retick_field gang_fields[] = {
    RETICK_FIELD(traders_gang, id, RETICK_U32, RETICK_KEY),
    RETICK_FIELD(traders_gang, formation, RETICK_U32, 0),
    RETICK_FIELD(traders_gang, last_crime, RETICK_U32, 0),
};

uint32_t traders_list_history(const traders_game *game, traders_table *tables)
{
    const baked_world *baked = &game->baked;
    uint32_t count = 0;
    tables[count++] = TRADERS_TABLE("ties", tie_fields, game->ties, game->person_count);
    tables[count++] = TRADERS_TABLE("feuds", feud_fields, game->feuds, game->feud_count);
    tables[count++] =
        TRADERS_TABLE("districts", district_fields, game->districts, baked->market_count);
    tables[count++] =
        TRADERS_TABLE("parishes", parish_fields, game->parishes, baked->settlement_count);
    tables[count++] = TRADERS_TABLE("roads", road_fields, game->roads, baked->route_count);
    tables[count++] = TRADERS_TABLE("campaigns", campaign_fields, game->campaigns, game->war_count);
    tables[count++] = TRADERS_TABLE("gangs", gang_fields, game->gangs, game->band_count);
    return count;
}
