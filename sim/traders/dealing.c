/* Deals between a traveller and a settlement. */
#include "sim/traders/dealing.h"

#include <string.h>

void traders_add_stock(traders_settlement *settlement, uint32_t good, int64_t amount)
{
    settlement->stock[good] += amount;
    settlement->price[good] =
        (uint16_t)traders_price(good, settlement->stock[good], settlement->wanted[good]);
}

typedef int64_t (*valuation)(uint32_t good, int64_t stock, int64_t wanted, int64_t amount);

/* A lot of at most `amount` whose value is within `coin`. */
static int32_t lot_within(const traders_settlement *settlement, uint32_t good, int32_t amount,
                          int64_t coin, valuation value_of)
{
    const int64_t stock = settlement->stock[good];
    const int64_t wanted = settlement->wanted[good];
    if (amount <= 0 || value_of(good, stock, wanted, amount) <= coin) {
        return amount > 0 ? amount : 0;
    }
    int32_t enough = 0;
    int32_t too_much = amount;
    while (too_much - enough > 1) {
        const int32_t middle = enough + (too_much - enough) / 2;
        if (value_of(good, stock, wanted, middle) <= coin) {
            enough = middle;
        } else {
            too_much = middle;
        }
    }
    return enough;
}

int32_t traders_affordable(const traders_settlement *settlement, uint32_t good, int32_t amount,
                           int64_t coin)
{
    const int32_t in_stock = (int32_t)traders_least(amount, settlement->stock[good]);
    return lot_within(settlement, good, in_stock, coin, traders_cost);
}

int32_t traders_buy(traders_settlement *settlement, uint32_t good, int32_t amount, int64_t *purse)
{
    const int32_t lot = traders_affordable(settlement, good, amount, *purse);
    const int64_t cost = traders_cost(good, settlement->stock[good], settlement->wanted[good], lot);
    traders_pay(purse, &settlement->coin, cost);
    traders_add_stock(settlement, good, -lot);
    return lot;
}

int32_t traders_sell(traders_settlement *settlement, uint32_t good, int32_t amount, int64_t *purse)
{
    const int32_t lot = lot_within(settlement, good, amount, settlement->coin, traders_proceeds);
    const int64_t proceeds =
        traders_proceeds(good, settlement->stock[good], settlement->wanted[good], lot);
    traders_pay(&settlement->coin, purse, proceeds);
    traders_add_stock(settlement, good, lot);
    return lot;
}

void traders_pay(int64_t *from, int64_t *to, int64_t amount)
{
    const int64_t paid = traders_most(0, traders_least(amount, *from));
    *from -= paid;
    *to += paid;
}

void traders_note_prices(traders_quote quotes[TRADERS_QUOTES], const traders_settlement *market,
                         int32_t day)
{
    /* Slots fill from the front, so no empty one comes before the market's own. */
    traders_quote *slot = &quotes[0];
    for (uint32_t i = 0; i < TRADERS_QUOTES; i++) {
        if (quotes[i].market == market->id || quotes[i].market == BAKED_NONE) {
            slot = &quotes[i];
            break;
        }
        slot = quotes[i].day < slot->day ? &quotes[i] : slot;
    }
    slot->market = market->id;
    slot->day = day;
    slot->coin = (int32_t)traders_least(market->coin, INT32_MAX);
    memcpy(slot->price, market->price, sizeof slot->price);
}

const traders_quote *traders_find_quote(const traders_quote quotes[TRADERS_QUOTES], uint32_t market)
{
    for (uint32_t i = 0; i < TRADERS_QUOTES; i++) {
        if (quotes[i].market == market) {
            return &quotes[i];
        }
    }
    return NULL;
}

int32_t traders_going_price(const traders_quote quotes[TRADERS_QUOTES], uint32_t good)
{
    int32_t sum = 0;
    int32_t count = 0;
    for (uint32_t i = 0; i < TRADERS_QUOTES; i++) {
        if (quotes[i].market != BAKED_NONE) {
            sum += quotes[i].price[good];
            count++;
        }
    }
    return count > 0 ? sum / count : traders_goods[good].price;
}
