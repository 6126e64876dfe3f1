/* The frozen program's second game, whose state, inputs and snapshots are nested values. */
#ifndef FROZEN_PARTY_H
#define FROZEN_PARTY_H

typedef struct party_options {
    int has_bug;
    int fails;          /* through retick_fail */
    int fails_its_tree; /* through retick_tree_fail */
    const char *report; /* the zip to write at the end, or null */
} party_options;

/* Plays a whole match, and returns what retick_close does. */
int party_play(party_options options);

#endif
