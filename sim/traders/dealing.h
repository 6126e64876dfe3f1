/* Buying from and selling to a settlement, and remembering its prices. Goods and coin only change
 * hands here. */
#ifndef SIM_TRADERS_DEALING_H
#define SIM_TRADERS_DEALING_H

#include "sim/traders/state.h"

/* Changes a stock, and its price with it. */
void traders_add_stock(traders_settlement *settlement, uint32_t good, int64_t amount);

/* The most of `amount` that is in stock and that `coin` pays for. */
int32_t traders_affordable(const traders_settlement *settlement, uint32_t good, int32_t amount,
                           int64_t coin);

/* Each deals in as much of `amount` as the stock and the purses allow, and returns how much. */
int32_t traders_buy(traders_settlement *settlement, uint32_t good, int32_t amount, int64_t *purse);
int32_t traders_sell(traders_settlement *settlement, uint32_t good, int32_t amount, int64_t *purse);

/* Moves up to `amount` coins. */
void traders_pay(int64_t *from, int64_t *to, int64_t amount);

/* Notes today's prices, in place of the market's last ones or else of the oldest. */
void traders_note_prices(traders_quote quotes[TRADERS_QUOTES], const traders_settlement *market,
                         int32_t day);

/* Returns null if the market's prices are not known. */
const traders_quote *traders_find_quote(const traders_quote quotes[TRADERS_QUOTES],
                                        uint32_t market);

/* The mean of the remembered prices of a good; its usual price if there are none. */
int32_t traders_going_price(const traders_quote quotes[TRADERS_QUOTES], uint32_t good);

#endif
