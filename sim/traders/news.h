/* How events become tales, and how tales pass from mouth to mouth. A tale moves only when one of
 * these functions is called for two parties who are in the same place. */
#ifndef SIM_TRADERS_NEWS_H
#define SIM_TRADERS_NEWS_H

#include "sim/traders/game.h"

/* Makes an event known where it happened. The caller fills in the kind and the place, and what it
 * has of the actor, the other party and the amount. */
void traders_report(traders_game *game, traders_tale event);

/* The same for an event between two markets, which is known only at event.place. */
void traders_report_between(traders_game *game, traders_tale event, uint32_t other_place);

/* A village's carts tell its tale at market, once they have had the time to get there. */
void traders_bring_tale(traders_game *game, uint32_t village);

/* A merchant who has arrived tells the market what they carry, and picks up what it knows. */
void traders_swap_tales(traders_game *game, traders_merchant *merchant);

/* The player listens where they are. Returns how many tales were new. */
uint32_t traders_listen(traders_game *game);

/* Puts a tale into words, with no more detail than it still has. */
void traders_describe_tale(const traders_game *game, const traders_tale *tale, char *text,
                           size_t size);

/* Writes "someone" for a name that is forgotten. */
void traders_describe_name(const traders_game *game, traders_name name, char *text, size_t size);

#endif
