/* The rules by which one event leads to another, and by which the map changes over the years. Each
 * group is in the file that its heading names. */
#ifndef SIM_TRADERS_HISTORY_H
#define SIM_TRADERS_HISTORY_H

#include "sim/traders/game.h"

/* ---- passions.c ------------------------------------------------------------------------------ */

/* An adult's month of longing, straying and revenge. They may not outlive it. */
void traders_brood(traders_game *game, uint32_t person);

/* `person` has just married. `rival`, or BAKED_NONE, may have hoped to. */
void traders_jilt(traders_game *game, uint32_t person, uint32_t rival);

/* A new merchant leaves a spouse at home. */
void traders_take_to_the_road(traders_game *game, uint32_t person);

/* ---- feuds.c --------------------------------------------------------------------------------- */

/* Sets the family of `wronged` against that of `culprit`, if both are free to feud. */
void traders_start_feud(traders_game *game, const traders_person *wronged,
                        const traders_person *culprit, uint32_t cause);

/* An adult's month in their family's feud, if it has one. */
void traders_pursue_feud(traders_game *game, uint32_t person);

/* A wedding between two families ends their feud. */
void traders_join_families(traders_game *game, const traders_person *one,
                           const traders_person *other);

/* A killing and what follows it: a hanging, a flight, or a feud. A plot character is spared. */
void traders_murder(traders_game *game, uint32_t killer, uint32_t victim, uint32_t cause);

/* ---- wars.c ---------------------------------------------------------------------------------- */

/* The monthly chance of war that each wrong brings, in 65,536ths. It fades over some years. */
typedef enum traders_anger {
    ANGER_AT_ROBBERY = 60,
    ANGER_AT_MURDER = 1000,
    ANGER_AT_SHELTER = 1400,
    ANGER_AT_DEFEAT = 1100,
    ANGER_AT_FAMINE = 1800
} traders_anger;

/* A district nurses only its greatest grievance. */
void traders_aggrieve(traders_game *game, uint32_t market, uint32_t rival, traders_anger anger,
                      uint32_t cause);

/* ---- villages.c ------------------------------------------------------------------------------ */

void traders_found_parishes(traders_game *game);

/* A couple move together, and never if one is a plot character. */
bool traders_can_move(const traders_game *game, uint32_t person);
void traders_move_house(traders_game *game, uint32_t person, uint32_t place);

/* The most people that a settlement has room for, where its livings are those of `people`. */
int32_t traders_room_for(int32_t people);

/* Parts of its spare room that a settlement has left; negative if it is overfull. */
int32_t traders_room_at(const traders_game *game, uint32_t place);

/* Each district's yearly review of its soil, its villages and their room. */
void traders_work_the_land(traders_game *game);

/* A person's monthly thought of moving house. */
void traders_consider_moving(traders_game *game, uint32_t person);

/* An army burns one of the district's villages, whose people then leave. */
void traders_sack_village(traders_game *game, uint32_t market, uint32_t enemy, uint32_t cause);

static inline bool traders_is_wild(const traders_game *game, uint32_t place)
{
    return game->parishes[place].tenure >= TENURE_WILD;
}

/* ---- cities.c -------------------------------------------------------------------------------- */

void traders_found_districts(traders_game *game);

/* Every few years, shares distant trade out among the markets anew. */
void traders_share_commerce(traders_game *game);

/* Multiplies a market's standing with traders by `percent`. */
void traders_change_standing(traders_game *game, uint32_t market, int32_t percent, uint32_t cause);

/* ---- roads.c --------------------------------------------------------------------------------- */

void traders_found_roads(traders_game *game);
void traders_wear_roads(traders_game *game);

/* The days that a route takes, as it is worn now. */
int32_t traders_days_on(const traders_game *game, uint32_t route);

#endif
