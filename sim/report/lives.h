/* Follows the people of one name through a game. Births, weddings, moves and most deaths are no
 * events, so it finds them by looking at the people's rows. */
#ifndef SIM_REPORT_LIVES_H
#define SIM_REPORT_LIVES_H

#include "sim/report/sentences.h"

typedef struct life {
    uint32_t row;
    traders_person last_seen;
    uint32_t spouse_id;
    page story;
} life;

/* Starts zeroed, but for `name`, which may also be an id. */
typedef struct lives {
    const char *name;
    life *found;
    uint32_t count;
    uint32_t last_id; /* that has been looked at */
    bool out_of_memory;
} lives;

/* Call before the first day and after each. It writes lines only if `telling`. */
void lives_look(lives *watch, const traders_game *game, bool telling);

/* The life of the person with this id, or null. */
life *lives_find(const lives *watch, uint32_t id);

void lives_free(lives *watch);

#endif
