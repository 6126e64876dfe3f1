/* Every event of a match of traders, gathered as it runs. The game itself keeps only the numbers of
 * those that can still cause something. */
#ifndef SIM_REPORT_ANNALS_H
#define SIM_REPORT_ANNALS_H

#include "sim/traders/game.h"

typedef struct annals_entry {
    traders_tale tale; /* as it was first told; all zero for an event that was omitted */
    uint32_t cause;
    uint32_t actor_id; /* zero for nobody */
    uint32_t other_id;
    bool echo; /* see traders_event */
} annals_entry;

/* Starts zeroed. Entries are in order of number, from 1. */
typedef struct annals {
    annals_entry *entries;
    uint32_t count;
    uint32_t capacity;
    bool out_of_memory;
} annals;

/* Makes the annals the game's witness. They must stay where they are. */
void annals_attach(annals *book, traders_game *game);
void annals_free(annals *book);

/* Sets the entry of an event. Those below it that the annals lacked are left empty. */
void annals_put(annals *book, uint32_t number, const annals_entry *entry);

/* The entry of an event. Any number that the annals lack, such as zero, gives an empty one. */
const annals_entry *annals_find(const annals *book, uint32_t number);

#endif
