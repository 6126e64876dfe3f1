/* A baked world: the part of a proved and kneaded world that play needs. It never changes once
 * made. sim/docs/world-format.md specifies its bytes, and the values of the enums here. */
#ifndef SIM_TRADERS_BAKED_H
#define SIM_TRADERS_BAKED_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "sim/core/bytes.h"

enum {
    BAKED_MAX_SIDE = 2048,         /* cells along a side of the ground map */
    BAKED_MAX_METRES = 1000000000, /* along a side of the world */
    BAKED_MAX_TEXT = 1023,         /* bytes in one text */
    BAKED_MAX_TEXTS = 1 << 22,
    BAKED_MAX_SETTLEMENTS = 1 << 18,
    BAKED_MAX_MARKETS = 1 << 15,
    BAKED_MAX_ROUTES = 1 << 18,
    BAKED_MAX_MARKET_ROUTES = 256, /* that meet at one market */
    BAKED_MAX_WAY_METRES = 20000000,
    BAKED_MAX_PEOPLE = 3000000,
    BAKED_MAX_BUILDINGS = 1 << 18,
    BAKED_MAX_ROLES = 65535,
    BAKED_MAX_BYTES = 128 << 20 /* a file, and also its body before compression */
};

/* Stands for "nobody" or "nowhere" in a member that holds an index. */
#define BAKED_NONE UINT32_MAX

typedef enum baked_ground {
    BAKED_SEA,
    BAKED_FRESH_WATER,
    BAKED_HIGHWAY,
    BAKED_FIELD,
    BAKED_GRASS,
    BAKED_FOREST,
    BAKED_HEATH,
    BAKED_DESERT,
    BAKED_MOUNTAIN,
    BAKED_GROUNDS
} baked_ground;

/* What the country around a settlement offers. */
typedef enum baked_land {
    BAKED_ARABLE,
    BAKED_GRAZING,
    BAKED_WOODS,
    BAKED_HILLS,
    BAKED_WATERS,
    BAKED_LANDS
} baked_land;

typedef enum baked_trade {
    BAKED_LABOURER,
    BAKED_FARMER,
    BAKED_HERDER,
    BAKED_FISHER,
    BAKED_FORESTER,
    BAKED_MINER,
    BAKED_MILLER,
    BAKED_SMITH,
    BAKED_WEAVER,
    BAKED_INNKEEPER,
    BAKED_MERCHANT,
    BAKED_LAIRD,
    BAKED_TRADES
} baked_trade;

typedef enum baked_way { BAKED_BY_PATH, BAKED_BY_ROAD, BAKED_BY_SEA, BAKED_WAYS } baked_way;

/* The markets come first, so a market's index is also its settlement's. A market and the
 * settlements that trade at it are a district. Names, here and below, are indexes of texts. */
typedef struct baked_settlement {
    uint32_t name;
    uint32_t x;                  /* metres from the left */
    uint32_t y;                  /* metres from the top */
    uint32_t market;             /* where it trades; a market trades at itself */
    uint32_t metres[BAKED_WAYS]; /* to that market */
    uint8_t land[BAKED_LANDS];   /* from 0, none, to 255, nothing else */
} baked_settlement;

/* Joins two markets, in both directions. */
typedef struct baked_route {
    uint32_t from;
    uint32_t to;
    uint32_t metres[BAKED_WAYS];
    uint32_t via_x; /* a point on the way, for drawing */
    uint32_t via_y;
} baked_route;

typedef struct baked_person {
    uint32_t given_name;
    uint32_t family_name; /* empty for a character whose whole name was chosen by hand */
    uint32_t home;
    uint32_t spouse; /* or BAKED_NONE */
    uint8_t age;     /* in years */
    uint8_t female;
    uint8_t trade; /* baked_trade */
} baked_person;

/* Designed by hand. It covers `width` metres east and `depth` metres south from (x, y). */
typedef struct baked_building {
    uint32_t name;
    uint32_t kind;
    uint32_t settlement; /* the nearest */
    uint32_t x;
    uint32_t y;
    uint32_t width;
    uint32_t depth;
} baked_building;

typedef struct baked_quest {
    uint32_t name;
    uint32_t description;
} baked_quest;

/* The quest needs the person. */
typedef struct baked_role {
    uint32_t quest;
    uint32_t person;
} baked_role;

typedef struct baked_world {
    uint32_t width_metres;
    uint32_t height_metres;
    uint32_t columns; /* of the ground map, which covers the whole world */
    uint32_t rows;
    uint8_t *ground; /* baked_ground, row by row from the top */

    char *text; /* the texts, each ended by a NUL; the first is empty */
    uint32_t *text_starts;
    baked_settlement *settlements;
    baked_route *routes;
    baked_person *people;
    baked_building *buildings;
    baked_quest *quests;
    baked_role *roles;

    uint32_t text_size;
    uint32_t text_count;
    uint32_t settlement_count;
    uint32_t market_count;
    uint32_t route_count;
    uint32_t person_count;
    uint32_t building_count;
    uint32_t quest_count;
    uint32_t role_count;
} baked_world;

static inline const char *baked_text(const baked_world *baked, uint32_t index)
{
    return baked->text + baked->text_starts[index];
}

/* Frees every array, and leaves the world zeroed. */
void baked_free(baked_world *baked);

/* Whether the world keeps every rule of the format. The message names the table and the row. */
bool baked_check(const baked_world *baked, sim_error *error);

/* Appends the body: the world's canonical bytes, which are the same on every platform. */
void baked_encode(const baked_world *baked, sim_writer *body);

/* Reads and checks a body from anyone. On failure there is nothing to free. */
bool baked_decode(baked_world *baked, const void *body, size_t size, sim_error *error);

#endif
