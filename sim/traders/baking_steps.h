/* The steps of baking, each in the file of its name. They return false without memory. */
#ifndef SIM_TRADERS_BAKING_STEPS_H
#define SIM_TRADERS_BAKING_STEPS_H

#include "sim/traders/baking.h"

/* Collects texts, keeping each once. It starts zeroed, and its failure sticks. */
typedef struct baking_texts {
    sim_writer bytes;
    uint32_t *starts;
    uint32_t *slots; /* a hash table of indexes, each plus one */
    uint32_t count;
    uint32_t slot_count;
} baking_texts;

/* Returns the text's index. A text past the format's limit is shortened. */
uint32_t baking_texts_add(baking_texts *texts, const char *text);

/* Moves the texts into the world, and frees the rest. */
bool baking_texts_finish(baking_texts *texts, baked_world *baked);

/* Sets the world's size and its ground map. */
bool baking_ground(baked_world *baked, const world_land *land);

/* The middle of a cell, in metres. */
void baking_ground_locate(const world_land *land, uint32_t cell, uint32_t *x, uint32_t *y);

/* What the country around a cell offers. */
void baking_ground_survey(const world_land *land, uint32_t cell, uint8_t offers[BAKED_LANDS]);

/* Chooses the markets and joins them. Gives each proved settlement's index in the baked world, and
 * fills in all of those settlements but their names. */
bool baking_routes(baked_world *baked, const world *proved, uint32_t *new_index);

#endif
