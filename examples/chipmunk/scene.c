/* The scene. It is laid out in whole numbers, so any difference between two runs is Chipmunk's. */
#include "examples/chipmunk/scene.h"

#include <stdio.h>

enum {
    COLUMNS = 16,
    SPACING = 28,
    JITTER = 7,
    BODY_SIZE = 18,
    WIDTH = (COLUMNS + 1) * SPACING,
    HEIGHT = 100000,
    WALL_RADIUS = 8,
    GRAVITY = -400,
    STEPS_PER_SECOND = 60,
    STEPS_PER_KICK = 12,
    KICK_STRENGTH = 300
};

static uint32_t draw(uint32_t *random, uint32_t below)
{
    *random = *random * 1664525U + 1013904223U;
    return (*random >> 8) % below;
}

static cpShape *add_shape(cpSpace *space, cpShape *shape)
{
    cpShapeSetFriction(shape, 0.625);
    cpShapeSetElasticity(shape, 0.25);
    return cpSpaceAddShape(space, shape);
}

static void add_body(scene *world, uint32_t index, uint32_t *random)
{
    const cpFloat radius = BODY_SIZE / 2.0;
    const int is_box = draw(random, 2) == 0;
    const uint32_t x = (index % COLUMNS + 1) * SPACING + draw(random, JITTER);
    const uint32_t y = (index / COLUMNS + 1) * SPACING + draw(random, JITTER);
    const cpFloat moment =
        is_box ? cpMomentForBox(1, BODY_SIZE, BODY_SIZE) : cpMomentForCircle(1, 0, radius, cpvzero);
    cpBody *body = cpSpaceAddBody(world->space, cpBodyNew(1, moment));
    cpBodySetPosition(body, cpv(x, y));
    world->bodies[index] = body;
    world->shapes[index] =
        add_shape(world->space, is_box ? cpBoxShapeNew(body, BODY_SIZE, BODY_SIZE, 0)
                                       : cpCircleShapeNew(body, radius, cpvzero));
}

void scene_init(scene *world, const settings *chosen)
{
    const cpVect corners[] = {{0, HEIGHT}, {0, 0}, {WIDTH, 0}, {WIDTH, HEIGHT}};
    world->space = cpSpaceNew();
    cpSpaceSetGravity(world->space, cpv(0, GRAVITY));
    cpBody *ground = cpSpaceGetStaticBody(world->space);
    for (size_t i = 0; i < sizeof world->walls / sizeof world->walls[0]; i++) {
        world->walls[i] = add_shape(
            world->space, cpSegmentShapeNew(ground, corners[i], corners[i + 1], WALL_RADIUS));
    }
    uint32_t random = chosen->seed;
    world->body_count = chosen->bodies < SCENE_MAX_BODIES ? chosen->bodies : SCENE_MAX_BODIES;
    for (uint32_t i = 0; i < world->body_count; i++) {
        add_body(world, i, &random);
    }
}

void scene_kick(scene *world, const kick *kicks, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (kicks[i].body < world->body_count) {
            cpBody *body = world->bodies[kicks[i].body];
            cpBodyApplyImpulseAtWorldPoint(body, cpv(kicks[i].x, kicks[i].y),
                                           cpBodyGetPosition(body));
        }
    }
}

void scene_step(scene *world)
{
    cpSpaceStep(world->space, 1.0 / STEPS_PER_SECOND);
}

void scene_free(scene *world)
{
    cpSpaceFree(world->space);
    for (size_t i = 0; i < sizeof world->walls / sizeof world->walls[0]; i++) {
        cpShapeFree(world->walls[i]);
    }
    for (uint32_t i = 0; i < world->body_count; i++) {
        cpShapeFree(world->shapes[i]);
        cpBodyFree(world->bodies[i]);
    }
}

void scene_print(const scene *world, uint32_t step)
{
    for (uint32_t i = 0; i < world->body_count; i++) {
        const cpBody *body = world->bodies[i];
        const struct {
            const char *name;
            cpFloat value;
        } values[] = {{"p.x", cpBodyGetPosition(body).x}, {"p.y", cpBodyGetPosition(body).y},
                      {"v.x", cpBodyGetVelocity(body).x}, {"v.y", cpBodyGetVelocity(body).y},
                      {"angle", cpBodyGetAngle(body)},    {"spin", cpBodyGetAngularVelocity(body)},
                      {"cos", cpBodyGetRotation(body).x}, {"sin", cpBodyGetRotation(body).y}};
        for (size_t k = 0; k < sizeof values / sizeof values[0]; k++) {
            printf("%u %u %s %.17g\n", step, i, values[k].name, values[k].value);
        }
    }
}

size_t player_poll(uint32_t *random, uint32_t body_count, kick *kicks)
{
    if (body_count == 0 || draw(random, STEPS_PER_KICK) != 0) {
        return 0;
    }
    kicks->body = draw(random, body_count);
    kicks->x = (int16_t)((int32_t)draw(random, 2 * KICK_STRENGTH) - KICK_STRENGTH);
    kicks->y = (int16_t)draw(random, KICK_STRENGTH);
    return 1;
}
