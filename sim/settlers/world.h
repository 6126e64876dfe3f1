/* A proved world as plain structs: the land, who lives on it, how they travel, and what was
 * kneaded in by hand.
 *
 * A member that refers to another row holds its index, or WORLD_NONE where that is allowed. An `id`
 * is the row's id in world.sqlite. Text is an offset into world.text; see world_text. */
#ifndef SIM_SETTLERS_WORLD_H
#define SIM_SETTLERS_WORLD_H

#include "sim/settlers/land.h"

enum {
    WORLD_NAME_SIZE = 64,  /* holds any name with its NUL */
    WORLD_TEXT_SIZE = 1024 /* holds any description with its NUL */
};

typedef enum world_trade {
    TRADE_NONE, /* children, and wanderers who have found no living yet */
    TRADE_FARMER,
    TRADE_HERDER,
    TRADE_FISHER,
    TRADE_FORESTER,
    TRADE_MINER,
    TRADE_MILLER,
    TRADE_SMITH,
    TRADE_WEAVER,
    TRADE_INNKEEPER,
    TRADE_MERCHANT,
    TRADE_LAIRD,
    TRADE_COUNT
} world_trade;

typedef enum world_rank { RANK_HAMLET, RANK_VILLAGE, RANK_MARKET_TOWN, RANK_COUNT } world_rank;

typedef enum world_sex { SEX_FEMALE, SEX_MALE, SEX_COUNT } world_sex;

typedef enum world_way { WAY_PATH, WAY_TRACK, WAY_ROAD, WAY_SEA, WAY_COUNT } world_way;

typedef enum world_crossing_kind {
    CROSSING_FORD,
    CROSSING_FERRY,
    CROSSING_BRIDGE,
    CROSSING_COUNT
} world_crossing_kind;

typedef enum world_material {
    MATERIAL_NONE,
    MATERIAL_TIMBER,
    MATERIAL_STONE,
    MATERIAL_BRICK,
    MATERIAL_COUNT
} world_material;

typedef struct world_culture {
    uint32_t id;
    uint32_t name;
    uint32_t tongue; /* which sounds its names are made of */
} world_culture;

typedef struct world_settlement {
    uint32_t id;
    uint32_t name;
    uint32_t x; /* in cells from the top left */
    uint32_t y;
    uint32_t population;
    uint32_t culture;
    uint32_t market;  /* the market town that it trades at; a market town's is itself */
    uint32_t founded; /* in this generation */
    uint32_t households[TRADE_COUNT];
    uint8_t rank; /* world_rank */
    uint8_t port; /* 1 if it has a harbour */
} world_settlement;

typedef struct world_household {
    uint32_t id;
    uint32_t settlement;
    uint32_t culture;
    uint32_t surname; /* a seed: see world_surname */
    uint32_t holding; /* the cell that it works, or lives in if it holds no land */
    uint8_t trade;    /* world_trade */
} world_household;

/* A settler, or a character added by hand. */
typedef struct world_person {
    uint32_t id;
    uint32_t name; /* empty if the name is generated: use world_person_name */
    uint32_t settlement;
    uint32_t household; /* WORLD_NONE for a character who lives alone */
    uint32_t spouse;    /* or WORLD_NONE */
    uint32_t culture;
    uint8_t age; /* in years */
    uint8_t sex; /* world_sex */
    uint8_t trade;
    uint8_t designed; /* 1 for a character added by hand */
} world_person;

/* A way between two settlements, for both directions. The routes join all settlements. */
typedef struct world_route {
    uint32_t id;
    uint32_t from;
    uint32_t to;
    uint32_t metres;
    uint32_t traffic;    /* journeys a year */
    uint32_t first_cell; /* its cells in world.route_cells, each a neighbour of the last */
    uint32_t cell_count;
    uint16_t crossings[CROSSING_COUNT];
    uint8_t way; /* world_way: WAY_SEA, or the grade of most of its length */
} world_route;

/* Where a road crosses a river or a lake. A bridge is a ramp, `arches` equal arches, and a ramp. */
typedef struct world_crossing {
    uint32_t id;
    uint32_t x;
    uint32_t y;
    uint32_t water_width_cm;
    uint32_t traffic;
    uint32_t arches; /* this and what follows is zero but for a bridge */
    uint32_t arch_span_cm;
    uint32_t ramp_length_cm;
    uint32_t deck_height_cm;
    uint8_t material; /* world_material */
    uint8_t kind;     /* world_crossing_kind */
} world_crossing;

/* Designed by hand. It covers `width` metres east and `depth` metres south from (x, y). */
typedef struct world_building {
    uint32_t id;
    uint32_t name;
    uint32_t kind; /* text, such as "castle" */
    uint32_t x;    /* in metres from the top left */
    uint32_t y;
    uint32_t width;
    uint32_t depth;
    uint32_t settlement; /* the nearest */
} world_building;

typedef struct world_quest {
    uint32_t id;
    uint32_t name;
    uint32_t description;
} world_quest;

/* The quest needs the person, who is thereby a plot character. */
typedef struct world_tag {
    uint32_t quest;
    uint32_t person;
} world_tag;

/* Where a map in degrees lies, in units of 1e-9 degrees. All zero for other maps. */
typedef struct world_place {
    int64_t west; /* the outer edges of the top left cell */
    int64_t north;
    int64_t step_x;
    int64_t step_y;
} world_place;

/* A world has at least one market town. Rows are in order of id, except households and people. */
typedef struct world {
    uint64_t seed;
    uint32_t generations; /* that have passed */
    world_place place;
    world_land land;

    world_culture *cultures;
    world_settlement *settlements;
    world_household *households;
    world_person *people;
    world_route *routes;
    uint32_t *route_cells;
    world_crossing *crossings;
    world_building *buildings;
    world_quest *quests;
    world_tag *tags;
    char *text;

    uint32_t culture_count;
    uint32_t settlement_count;
    uint32_t household_count;
    uint32_t person_count;
    uint32_t route_count;
    uint32_t route_cell_count;
    uint32_t crossing_count;
    uint32_t building_count;
    uint32_t quest_count;
    uint32_t tag_count;
    uint32_t text_size;
    uint32_t text_capacity;
} world;

/* The lower-case words for each enum's values, as the database and the logs spell them. */
extern const char *const world_biome_names[BIOME_COUNT];
extern const char *const world_trade_names[TRADE_COUNT];
extern const char *const world_rank_names[RANK_COUNT];
extern const char *const world_sex_names[SEX_COUNT];
extern const char *const world_way_names[WAY_COUNT];
extern const char *const world_crossing_names[CROSSING_COUNT];
extern const char *const world_material_names[MATERIAL_COUNT];

/* Frees everything and zeroes the world. A zeroed world may be freed. */
void world_free(world *w);

/* UTF-8 without control characters. Offset zero is the empty text. */
const char *world_text(const world *w, uint32_t offset);

/* Stores a copy and gives its offset. False if there is no memory. */
bool world_add_text(world *w, const char *text, uint32_t *offset);

/* How many metres its houses reach from the middle of its cell. */
uint32_t world_settlement_radius(const world_settlement *place);

static inline uint32_t world_settlement_cell(const world *w, uint32_t settlement)
{
    return w->settlements[settlement].y * w->land.width + w->settlements[settlement].x;
}

#endif
