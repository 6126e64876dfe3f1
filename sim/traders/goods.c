/* The table of goods, and the curve that gives their prices. */
#include "sim/traders/goods.h"

const traders_good_kind traders_goods[GOOD_COUNT] = {
    {"grain", 40, 704, 832, 4, 1000, BAKED_FARMER, BAKED_ARABLE, GOOD_GRAIN, 0},
    {"meat", 120, 160, 160, 8, 300, BAKED_HERDER, BAKED_GRAZING, GOOD_GRAIN, 0},
    {"fish", 80, 160, 160, 6, 250, BAKED_FISHER, BAKED_WATERS, GOOD_GRAIN, 0},
    {"wool", 120, 40, 88, 10, 2000, BAKED_HERDER, BAKED_GRAZING, GOOD_GRAIN, 0},
    {"timber", 48, 200, 200, 6, 2000, BAKED_FORESTER, BAKED_WOODS, GOOD_GRAIN, 0},
    {"iron", 400, 8, 20, 30, 2000, BAKED_MINER, BAKED_HILLS, GOOD_GRAIN, 0},
    {"cloth", 480, 24, 24, 20, 2000, BAKED_WEAVER, BAKED_ARABLE, GOOD_WOOL, 2},
    {"tools", 800, 12, 12, 30, 2000, BAKED_SMITH, BAKED_ARABLE, GOOD_IRON, 1},
    {"ale", 72, 128, 128, 8, 250, BAKED_INNKEEPER, BAKED_ARABLE, GOOD_GRAIN, 1},
};

int32_t traders_price(uint32_t good, int64_t stock, int64_t wanted)
{
    const int64_t dearest = (int64_t)traders_goods[good].price * TRADERS_DEAREST;
    return (int32_t)traders_most(1, dearest * wanted / (wanted + (TRADERS_DEAREST - 1) * stock));
}

int64_t traders_stock_at(uint32_t good, int32_t price, int64_t wanted)
{
    const int64_t dearest = (int64_t)traders_goods[good].price * TRADERS_DEAREST;
    return traders_most(0, (dearest - price) * wanted / ((int64_t)price * (TRADERS_DEAREST - 1)));
}

/* The curve is convex: the mean of its ends lies above it and its middle below, which favours the
 * settlement both ways. */
int64_t traders_cost(uint32_t good, int64_t stock, int64_t wanted, int64_t amount)
{
    const int64_t first = traders_price(good, stock, wanted) + 1;
    const int64_t last = traders_price(good, stock - amount, wanted) + 1;
    const int64_t value = (amount * (first + last) + 1) / 2;
    return value + value / TRADERS_MARGIN;
}

int64_t traders_proceeds(uint32_t good, int64_t stock, int64_t wanted, int64_t amount)
{
    const int64_t value = amount * traders_price(good, stock + (amount + 1) / 2, wanted);
    return value - value / TRADERS_MARGIN;
}
