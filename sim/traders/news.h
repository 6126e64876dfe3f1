/* How events become tales, and how tales pass from mouth to mouth. A tale moves only when one of
 * these functions is called for two parties who are in the same place. */
#ifndef SIM_TRADERS_NEWS_H
#define SIM_TRADERS_NEWS_H

#include "sim/traders/game.h"

/* Numbers an event, and makes it known where it happens. Returns the number, or zero for the one
 * event that the parameter `omit` names: the caller then leaves out all that it would have done. */
uint32_t traders_report(traders_game *game, traders_event event);

/* The same for an event between two places, which is known only at event.place. */
uint32_t traders_report_between(traders_game *game, traders_event event, uint32_t other_place);

/* A village's carts tell its tale at market, once they have had the time to get there. */
void traders_bring_tale(traders_game *game, uint32_t village);

/* A merchant who has arrived tells the market what they carry, and picks up what it knows. */
void traders_swap_tales(traders_game *game, traders_merchant *merchant);

/* The player listens where they are. Returns how many tales were new. */
uint32_t traders_listen(traders_game *game);

/* Puts a tale into words, with no more detail than it still has. */
void traders_describe_tale(const traders_game *game, const traders_tale *tale, char *text,
                           size_t size);

/* The same as a chronicler would, in a sentence with no full stop. */
void traders_narrate_tale(const traders_game *game, const traders_tale *tale, char *text,
                          size_t size);

/* What is being told at a settlement: `count` slots, of which some may be empty. */
traders_tale *traders_tales_at(const traders_game *game, uint32_t place, uint32_t *count);

/* Writes "someone" for a name that is forgotten. */
void traders_describe_name(const traders_game *game, traders_name name, char *text, size_t size);

#endif
