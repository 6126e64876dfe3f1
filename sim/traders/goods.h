/* The goods, and how stock drives their prices. Amounts are in measures; a measure of food feeds
 * one person for a day. Prices are in coins a measure. */
#ifndef SIM_TRADERS_GOODS_H
#define SIM_TRADERS_GOODS_H

#include "sim/traders/baked.h"

/* The foods come first, and each craft comes after what it is made from. */
typedef enum traders_good {
    GOOD_GRAIN,
    GOOD_MEAT,
    GOOD_FISH,
    GOOD_WOOL,
    GOOD_TIMBER,
    GOOD_IRON,
    GOOD_CLOTH,
    GOOD_TOOLS,
    GOOD_ALE,
    GOOD_COUNT
} traders_good;

enum {
    TRADERS_FOODS = GOOD_FISH + 1,
    TRADERS_WHOLE = 1024,      /* rates and shares are in parts of this */
    TRADERS_DEAREST = 5,       /* times the usual price, when nothing is in stock */
    TRADERS_MARGIN = 32,       /* a settlement keeps one part in this many of each deal */
    TRADERS_CART_BULK = 12000, /* what a merchant or the player can carry */
    TRADERS_COVER_DAYS = 45    /* a settlement wants this many days' supply in stock */
};

typedef struct traders_good_kind {
    const char *name;
    int32_t price;      /* when the stock is just what is wanted */
    int32_t need;       /* parts of a measure that a person uses in a day */
    int32_t demand;     /* the same, with what the crafts use */
    int32_t bulk;       /* of a measure */
    int32_t shelf_days; /* one part in this many spoils each day */
    baked_trade trade;  /* of those who make it */
    baked_land land;    /* that it comes from, unless it is a craft */
    traders_good input; /* that a craft is made from */
    int32_t inputs;     /* measures of that in each measure; zero if it is no craft */
} traders_good_kind;

extern const traders_good_kind traders_goods[GOOD_COUNT];

static inline int64_t traders_least(int64_t one, int64_t other)
{
    return one < other ? one : other;
}

static inline int64_t traders_most(int64_t one, int64_t other)
{
    return one > other ? one : other;
}

/* At least 1. `wanted` is positive. */
int32_t traders_price(uint32_t good, int64_t stock, int64_t wanted);

/* The stock at which the good has this price, which is at least 1. */
int64_t traders_stock_at(uint32_t good, int32_t price, int64_t wanted);

/* What a lot costs to buy out of a stock, and what it fetches when sold into one. The price moves
 * as the lot changes hands, so no run of purchases and sales in one place makes a profit. */
int64_t traders_cost(uint32_t good, int64_t stock, int64_t wanted, int64_t amount);
int64_t traders_proceeds(uint32_t good, int64_t stock, int64_t wanted, int64_t amount);

#endif
