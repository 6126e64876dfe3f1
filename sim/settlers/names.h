/* Generated names of people, places and cultures. Each is a pure function of its arguments, and
 * is ASCII. */
#ifndef SIM_SETTLERS_NAMES_H
#define SIM_SETTLERS_NAMES_H

#include "sim/settlers/world.h"

enum { WORLD_TONGUES = 6 };

/* What a place is named after. */
typedef enum world_feature {
    FEATURE_FARM,
    FEATURE_RIVER,
    FEATURE_COAST,
    FEATURE_HILL,
    FEATURE_COUNT
} world_feature;

void world_given_name(uint32_t tongue, uint32_t sex, uint32_t seed, char name[WORLD_NAME_SIZE]);
void world_surname(uint32_t tongue, uint32_t seed, char name[WORLD_NAME_SIZE]);
void world_culture_name(uint32_t tongue, uint32_t seed, char name[WORLD_NAME_SIZE]);

/* Each further `attempt` gives another name, and later ones are longer, so that a caller can find
 * one that is not taken. */
void world_place_name(uint32_t tongue, world_feature feature, uint32_t seed, uint32_t attempt,
                      char name[WORLD_NAME_SIZE]);

/* The person's own name if there is one, or else a given name and the household's surname. */
void world_person_name(const world *w, uint32_t person, char name[WORLD_NAME_SIZE]);

#endif
