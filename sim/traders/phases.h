/* The parts of a day, in the order that traders_run_day runs them, and the rules that they share.
 * Each group is in the file that its heading names. */
#ifndef SIM_TRADERS_PHASES_H
#define SIM_TRADERS_PHASES_H

#include "sim/traders/game.h"

/* ---- player.c -------------------------------------------------------------------------------- */

void traders_obey(traders_game *game, const traders_command *command);
void traders_move_player(traders_game *game);

/* The bulk that the player's pack still has room for. */
int32_t traders_pack_room(const traders_player *player);

/* ---- seasons.c ------------------------------------------------------------------------------- */

/* Harvests, famines and plagues. */
void traders_pass_seasons(traders_game *game);
void traders_start_plague(traders_game *game, uint32_t market);

/* ---- people.c -------------------------------------------------------------------------------- */

/* Each person's month passes on one day of it. */
void traders_live(traders_game *game);

/* Adds a living person to the counts of their home and district, or with -1 takes them out. */
void traders_count_person(traders_game *game, const traders_person *person, int32_t change);

/* The only way to die. Returns false if the person is dead already, or is a plot character. */
bool traders_kill(traders_game *game, uint32_t person, traders_death cause);

/* Whether traders_kill would succeed. If only a plot stands in the way, it counts the reprieve. */
bool traders_can_die(traders_game *game, uint32_t person, traders_death cause);

/* Whether `other`, who may be BAKED_NONE, is single, and of the sex and the age for `who`. */
bool traders_suits(const traders_game *game, const traders_person *who, uint32_t other);

/* The same, and they are not two plot characters, who could not live together. */
bool traders_would_marry(const traders_game *game, const traders_person *who, uint32_t suitor);
void traders_marry(traders_game *game, uint32_t person, uint32_t suitor);

/* Gives the calling to the district's volunteer. Returns BAKED_NONE if there is none. */
uint32_t traders_recruit(traders_game *game, uint32_t market, traders_calling calling);

/* Whether the person, who may be BAKED_NONE, is alive and has the calling. */
bool traders_follows(const traders_game *game, uint32_t person, traders_calling calling);

/* ---- production.c ---------------------------------------------------------------------------- */

void traders_produce(traders_game *game);

/* Sets productivity so that the world as founded can supply itself, whatever its mix of trades,
 * and gives each settlement its first stock. */
void traders_stock_world(traders_game *game);

/* The people that a settlement keeps stock and coin for. */
int64_t traders_custom(const traders_game *game, uint32_t place);

/* ---- carts.c --------------------------------------------------------------------------------- */

/* Villages go to market, and rents flow between markets. */
void traders_send_carts(traders_game *game);

/* ---- wars.c ---------------------------------------------------------------------------------- */

void traders_wage_wars(traders_game *game);

/* Opens a war, in a row that is at peace, between two markets that are. */
void traders_declare_war(traders_game *game, uint32_t war, uint32_t attacker, uint32_t defender,
                         uint32_t cause);

/* Whether the route joins the two sides of a war. */
bool traders_is_closed(const traders_game *game, uint32_t route);

/* ---- robbers.c ------------------------------------------------------------------------------- */

void traders_move_robbers(traders_game *game);

/* Both are called at the end of a route, and may do nothing. */
void traders_waylay_merchant(traders_game *game, traders_merchant *merchant);
bool traders_waylay_player(traders_game *game);

/* ---- merchants.c and planning.c -------------------------------------------------------------- */

void traders_arrive(traders_game *game);
void traders_plan(traders_game *game);
void traders_depart(traders_game *game);

/* ---- quests.c -------------------------------------------------------------------------------- */

/* Sizes the tables of quests and errands, and then fills them. A world with none is given some. */
void traders_count_quests(traders_game *game);
void traders_cast_quests(traders_game *game);

const char *traders_quest_name(const traders_game *game, uint32_t quest);

/* Hands over what the plot characters at the player's place are waiting for. */
traders_outcome traders_run_errands(traders_game *game);

#endif
