/* The game: boxes and balls pile up between walls, and a player kicks them. It knows nothing of
 * retick. */
#ifndef SCENE_H
#define SCENE_H

#include <chipmunk/chipmunk.h>
#include <stdint.h>

enum { SCENE_MAX_BODIES = 2000 };

typedef struct settings {
    uint32_t seed;
    uint32_t bodies;
    uint32_t steps;
} settings;

typedef struct kick {
    uint32_t body;
    int16_t x;
    int16_t y;
} kick;

typedef struct scene {
    cpSpace *space;
    cpShape *walls[3];
    cpBody *bodies[SCENE_MAX_BODIES];
    cpShape *shapes[SCENE_MAX_BODIES];
    uint32_t body_count;
} scene;

void scene_init(scene *world, const settings *chosen);
void scene_kick(scene *world, const kick *kicks, size_t count);
void scene_step(scene *world);
void scene_free(scene *world);

/* Prints each body through Chipmunk's getters, a line a value: step, body, field, value. */
void scene_print(const scene *world, uint32_t step);

/* Stands in for the mouse: now and then stores a kick and returns 1. */
size_t player_poll(uint32_t *random, uint32_t body_count, kick *kicks);

#endif
