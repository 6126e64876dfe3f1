/* Three small Chipmunk2D scenes: `game pile`, `game joints` and `game sleepers`. The state is each
 * body's place and speed, read from the library's own structs. */
#include <chipmunk/chipmunk.h>
#include <chipmunk/chipmunk_structs.h>
#include <retick.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_BODIES = 32, FRAMES = 180, FRAMES_PER_KICK = 45, JOINT_KINDS = 10 };

typedef struct game {
    cpSpace *space;
    cpBody *bodies[MAX_BODIES];
    uint32_t body_count;
    retick_table body_table;
} game;

typedef struct kick {
    uint32_t body;
    int32_t x;
    int32_t y;
} kick;

static const retick_field body_fields[] = {
    RETICK_GIVEN_KEY("id"),
    RETICK_FIELD(cpBody, p.x, RETICK_F64, 0),
    RETICK_FIELD(cpBody, p.y, RETICK_F64, 0),
    RETICK_FIELD(cpBody, v.x, RETICK_F64, 0),
    RETICK_FIELD(cpBody, v.y, RETICK_F64, 0),
    RETICK_FIELD_NAMED(cpBody, a, "angle", RETICK_F64, 0),
    RETICK_FIELD_NAMED(cpBody, w, "spin", RETICK_F64, 0),
};

static const retick_field kick_fields[] = {
    RETICK_FIELD(kick, body, RETICK_U32, 0),
    RETICK_FIELD(kick, x, RETICK_I32, 0),
    RETICK_FIELD(kick, y, RETICK_I32, 0),
};

static void capture(retick_recorder *recorder, void *user)
{
    const game *g = user;
    for (uint32_t i = 0; i < g->body_count; i++) {
        retick_row(recorder, g->body_table, i, g->bodies[i]);
    }
}

static cpShape *add_shape(game *g, cpShape *shape)
{
    cpShapeSetFriction(shape, 0.7);
    cpShapeSetElasticity(shape, 0.3);
    return cpSpaceAddShape(g->space, shape);
}

/* A box, a ball, a capsule or a pentagon, in turn. Its mass comes from its shape. */
static cpBody *add_body(game *g, cpFloat x, cpFloat y)
{
    static const cpVect pentagon[] = {{-9, -8}, {8, -9}, {11, 3}, {0, 11}, {-11, 4}};
    cpBody *body = cpSpaceAddBody(g->space, cpBodyNew(0, 0));
    cpBodySetPosition(body, cpv(x, y));
    cpBodySetAngle(body, 0.1 * g->body_count);
    cpShape *shape = NULL;
    switch (g->body_count % 4) {
    case 0:
        shape = cpBoxShapeNew(body, 20, 16, 0.5);
        break;
    case 1:
        shape = cpCircleShapeNew(body, 9, cpv(1, 0));
        break;
    case 2:
        shape = cpSegmentShapeNew(body, cpv(-7, 0), cpv(7, 1), 5);
        break;
    default:
        shape = cpPolyShapeNew(body, RETICK_COUNT(pentagon), pentagon, cpTransformIdentity, 0);
    }
    cpShapeSetDensity(add_shape(g, shape), 0.01);
    g->bodies[g->body_count++] = body;
    return body;
}

static void add_walls(game *g, cpFloat width)
{
    const cpVect corners[] = {{-20, 400}, {0, 0}, {width, 2}, {width + 20, 400}};
    cpBody *ground = cpSpaceGetStaticBody(g->space);
    for (size_t i = 0; i + 1 < RETICK_COUNT(corners); i++) {
        add_shape(g, cpSegmentShapeNew(ground, corners[i], corners[i + 1], 4));
    }
}

static void add_pile(game *g, uint32_t count, uint32_t columns)
{
    add_walls(g, 26.0 * (columns + 1));
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t row = i / columns;
        add_body(g, 24.0 + 26 * (i % columns) + i % 5, 20.0 + 27 * row);
    }
}

static cpConstraint *new_joint(uint32_t kind, cpBody *a, cpBody *b)
{
    const cpVect on_a = {3, 2};
    const cpVect on_b = {-2, 1};
    switch (kind) {
    case 0:
        return cpPinJointNew(a, b, on_a, on_b);
    case 1:
        return cpSlideJointNew(a, b, on_a, on_b, 20, 26);
    case 2:
        return cpPivotJointNew(a, b, cpvlerp(cpBodyGetPosition(a), cpBodyGetPosition(b), 0.5));
    case 3:
        return cpGrooveJointNew(a, b, cpv(15, 15), cpv(-5, 30), on_b);
    case 4:
        return cpDampedSpringNew(a, b, on_a, on_b, 35, 60, 1.5);
    case 5:
        return cpDampedRotarySpringNew(a, b, 0.5, 4000, 90);
    case 6:
        return cpRotaryLimitJointNew(a, b, -0.3, 0.3);
    case 7:
        return cpRatchetJointNew(a, b, 0.1, 0.4);
    case 8:
        return cpGearJointNew(a, b, 0.2, 2);
    default:
        return cpSimpleMotorNew(a, b, 3);
    }
}

static void add_joints(game *g)
{
    add_walls(g, 40.0 * (JOINT_KINDS + 1));
    for (uint32_t kind = 0; kind < JOINT_KINDS; kind++) {
        cpBody *a = add_body(g, 35.0 + 40 * kind, 25);
        cpBody *b = add_body(g, 42.0 + 40 * kind, 52);
        cpConstraintSetMaxForce(cpSpaceAddConstraint(g->space, new_joint(kind, a, b)), 50000);
    }
}

static void build_scene(game *g, const char *scene)
{
    g->space = cpSpaceNew();
    cpSpaceSetGravity(g->space, cpv(0, -400));
    cpSpaceSetDamping(g->space, 0.9);
    cpSpaceSetIterations(g->space, 5);
    if (strcmp(scene, "joints") == 0) {
        add_joints(g);
    } else if (strcmp(scene, "sleepers") == 0) {
        cpSpaceUseSpatialHash(g->space, 25, 100);
        cpSpaceSetSleepTimeThreshold(g->space, 0.15);
        cpSpaceSetIdleSpeedThreshold(g->space, 25);
        add_pile(g, 8, 6);
    } else {
        add_pile(g, 12, 3);
    }
}

/* The player kicks whatever lies nearest to a body's place. */
static void apply_kick(game *g, kick made)
{
    const cpVect aim = cpvadd(cpBodyGetPosition(g->bodies[made.body % g->body_count]), cpv(6, 9));
    cpPointQueryInfo hit;
    if (cpSpacePointQueryNearest(g->space, aim, 30, CP_SHAPE_FILTER_ALL, &hit) != NULL) {
        cpBodyApplyImpulseAtWorldPoint(cpShapeGetBody(hit.shape), cpv(made.x, made.y), hit.point);
    }
}

int main(int argc, char **argv)
{
    game g = {0};
    const retick_desc desc = {
        .size = sizeof desc, .program = "chipmunk", .capture = capture, .user = &g};
    retick_recorder *recorder = retick_open(&desc);
    g.body_table =
        retick_define(recorder, "bodies", RETICK_STATE, body_fields, RETICK_COUNT(body_fields));
    const retick_table kick_table =
        retick_define(recorder, "kicks", RETICK_INPUT, kick_fields, RETICK_COUNT(kick_fields));
    build_scene(&g, argc > 1 ? argv[1] : "pile");
    for (int32_t frame = 0; frame < FRAMES && retick_begin(recorder, frame); frame++) {
        kick made = {(uint32_t)frame / 7, 200 - 3 * frame, 500};
        const size_t pressed = frame % FRAMES_PER_KICK == FRAMES_PER_KICK - 1;
        if (retick_input(recorder, kick_table, &made, pressed, 1, sizeof made) > 0) {
            apply_kick(&g, made);
        }
        cpSpaceStep(g.space, 1.0 / 60);
        retick_end(recorder);
    }
    return retick_close(recorder) == RETICK_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
