/* Generated names of people, places and cultures. Each is a pure function of its arguments, and
 * is ASCII. */
#ifndef SIM_SETTLERS_NAMES_H
#define SIM_SETTLERS_NAMES_H

#include "sim/settlers/world.h"

enum { WORLD_TONGUES = 6 };

void world_given_name(uint32_t tongue, uint32_t sex, uint32_t seed, char name[WORLD_NAME_SIZE]);
void world_surname(uint32_t tongue, uint32_t seed, char name[WORLD_NAME_SIZE]);

/* The tongue with the longest stem that a place's name begins with; the first if none has one. */
uint32_t world_tongue_of(const char *name);

/* Gives each culture and settlement a name, and no two the same. False if there is no memory. */
bool world_name_places(world *w);

/* The name that a settlement would get at this attempt, after its culture and the land there.
 * Later attempts are longer. */
void world_settlement_name(const world *w, uint32_t settlement, uint32_t attempt,
                           char name[WORLD_NAME_SIZE]);

/* The person's own name if there is one, or else a given name and the household's surname. */
void world_person_name(const world *w, uint32_t person, char name[WORLD_NAME_SIZE]);

#endif
