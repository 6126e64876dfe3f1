#include "tests/bench/record/workloads.h"

#include "tests/bench/measure.h"

#include <stdlib.h>

enum { ONE = 1 << 16, SEA = 512 * ONE, TOP_SPEED = 4 * ONE, TICK = ONE / 60, SHOAL_SIZE = 250 };

typedef struct fixed_boid {
    uint32_t id;
    int32_t position[3];
    int32_t velocity[3];
    uint32_t random;
    uint32_t shoal;
} fixed_boid;

typedef struct float_boid {
    uint32_t id;
    float position[3];
    float velocity[3];
    uint32_t random;
    uint32_t shoal;
} float_boid;

typedef struct unit {
    uint32_t id;
    uint16_t kind;
    uint8_t owner;
    uint8_t order;
    int32_t position[2];
    int32_t velocity[2];
    int32_t goal[2];
    int32_t health;
    uint32_t target;
    uint32_t cooldown;
    uint32_t random;
    int64_t counters[4];
    int32_t stats[8];
    void *local[2]; /* not described */
} unit;

static const retick_field fixed_fields[] = {
    RETICK_FIELD(fixed_boid, id, RETICK_U32, RETICK_KEY),
    RETICK_FIELD_ARRAY(fixed_boid, position, RETICK_FIX16, 0),
    RETICK_FIELD_ARRAY(fixed_boid, velocity, RETICK_FIX16, 0),
    RETICK_FIELD(fixed_boid, random, RETICK_U32, RETICK_RNG),
    RETICK_FIELD(fixed_boid, shoal, RETICK_U32, 0),
};

static const retick_field float_fields[] = {
    RETICK_FIELD(float_boid, id, RETICK_U32, RETICK_KEY),
    RETICK_FIELD_ARRAY(float_boid, position, RETICK_F32, 0),
    RETICK_FIELD_ARRAY(float_boid, velocity, RETICK_F32, 0),
    RETICK_FIELD(float_boid, random, RETICK_U32, RETICK_RNG),
    RETICK_FIELD(float_boid, shoal, RETICK_U32, 0),
};

static const retick_field unit_fields[] = {
    RETICK_FIELD(unit, id, RETICK_U32, RETICK_KEY),
    RETICK_FIELD(unit, kind, RETICK_U16, 0),
    RETICK_FIELD(unit, owner, RETICK_U8, 0),
    RETICK_FIELD(unit, order, RETICK_U8, 0),
    RETICK_FIELD_ARRAY(unit, position, RETICK_FIX16, 0),
    RETICK_FIELD_ARRAY(unit, velocity, RETICK_FIX16, 0),
    RETICK_FIELD_ARRAY(unit, goal, RETICK_FIX16, 0),
    RETICK_FIELD(unit, health, RETICK_I32, 0),
    RETICK_FIELD(unit, target, RETICK_U32, 0),
    RETICK_FIELD(unit, cooldown, RETICK_U32, 0),
    RETICK_FIELD(unit, random, RETICK_U32, RETICK_RNG),
    RETICK_FIELD_ARRAY(unit, counters, RETICK_I64, 0),
    RETICK_FIELD_ARRAY(unit, stats, RETICK_I32, 0),
};

/* A generator with a linear congruential state, as games commonly have. */
static uint32_t draw(uint32_t *state)
{
    *state = *state * 747796405U + 2891336453U;
    const uint32_t word = (*state >> ((*state >> 28) + 4) ^ *state) * 277803737U;
    return word >> 22 ^ word;
}

static int32_t draw_within(uint32_t *state, int32_t reach)
{
    return (int32_t)(draw(state) % (2 * (uint32_t)reach + 1)) - reach;
}

static unit new_unit(workload *work)
{
    unit born = {
        .id = work->next_id++, .kind = (uint16_t)(draw(&work->random) % 24), .health = 1000};
    born.owner = (uint8_t)(draw(&work->random) % 8);
    born.random = draw(&work->random);
    for (size_t axis = 0; axis < 2; axis++) {
        born.position[axis] = born.goal[axis] = draw_within(&work->random, SEA);
        born.velocity[axis] = draw_within(&work->random, TOP_SPEED);
    }
    for (size_t i = 0; i < RETICK_COUNT(born.stats); i++) {
        born.stats[i] = (born.kind + 1) * (int32_t)(i + 3);
    }
    return born;
}

static void new_boid(workload *work, size_t row)
{
    fixed_boid boid = {
        .id = (uint32_t)row, .random = draw(&work->random), .shoal = (uint32_t)row / SHOAL_SIZE};
    float_boid twin = {.id = boid.id, .random = boid.random, .shoal = boid.shoal};
    for (size_t axis = 0; axis < 3; axis++) {
        boid.position[axis] = draw_within(&work->random, SEA);
        boid.velocity[axis] = draw_within(&work->random, TOP_SPEED);
        twin.position[axis] = (float)boid.position[axis] / ONE;
        twin.velocity[axis] = (float)boid.velocity[axis] / ONE;
    }
    if (work->kind == WORKLOAD_DENSE) {
        ((fixed_boid *)work->rows)[row] = boid;
    } else {
        ((float_boid *)work->rows)[row] = twin;
    }
}

void workload_init(workload *work, workload_kind kind, size_t count)
{
    *work = (workload){.kind = kind, .count = count, .usual_count = count, .random = 1};
    work->stride = kind == WORKLOAD_SPARSE ? sizeof(unit) : sizeof(fixed_boid);
    work->fields = kind == WORKLOAD_DENSE ? fixed_fields : float_fields;
    work->field_count = RETICK_COUNT(fixed_fields);
    work->rows = calloc(2 * count, work->stride);
    if (work->rows == NULL) {
        bench_fail("out of memory");
    }
    if (kind == WORKLOAD_SPARSE) {
        work->fields = unit_fields;
        work->field_count = RETICK_COUNT(unit_fields);
    }
    for (size_t row = 0; row < count; row++) {
        if (kind == WORKLOAD_SPARSE) {
            ((unit *)work->rows)[row] = new_unit(work);
        } else {
            new_boid(work, row);
        }
    }
}

/* Steering is noise of up to 1/64 a tick on each axis, which no predictor can know. */
static void step_boids(workload *work)
{
    for (size_t row = 0; row < work->count; row++) {
        fixed_boid *boid = (fixed_boid *)work->rows + row;
        float_boid *twin = (float_boid *)work->rows + row;
        const uint32_t noise = draw(work->kind == WORKLOAD_DENSE ? &boid->random : &twin->random);
        for (uint32_t axis = 0; axis < 3; axis++) {
            const int32_t steer = (int32_t)(noise >> 10 * axis & 0x7ff) - 0x400;
            if (work->kind == WORKLOAD_DENSE) {
                boid->velocity[axis] += steer - boid->velocity[axis] / 512;
                boid->position[axis] += (int32_t)((int64_t)boid->velocity[axis] * TICK / ONE);
            } else {
                twin->velocity[axis] += (float)steer / ONE - twin->velocity[axis] / 512;
                twin->position[axis] += twin->velocity[axis] / 60;
            }
        }
    }
}

static void act(unit *actor, const workload *work)
{
    const uint32_t choice = draw(&actor->random) % 32;
    for (size_t axis = 0; axis < 2; axis++) {
        if (choice == 0) {
            actor->goal[axis] = actor->position[axis] + draw_within(&actor->random, 64 * ONE);
            actor->velocity[axis] = (actor->goal[axis] - actor->position[axis]) / 16;
        }
        actor->position[axis] += (int32_t)((int64_t)actor->velocity[axis] * TICK / ONE);
    }
    actor->cooldown = actor->cooldown > 0 ? actor->cooldown - 1 : 30;
    actor->counters[0]++;
    if (choice == 1) {
        actor->target = draw(&actor->random) % work->next_id;
        actor->order = (uint8_t)(draw(&actor->random) % 6);
    } else if (choice < 5) {
        actor->health -= (int32_t)(draw(&actor->random) % 20);
    }
}

static void step_units(workload *work)
{
    unit *units = work->rows;
    for (size_t i = 0; i < work->usual_count / 20; i++) {
        act(&units[draw(&work->random) % work->count], work);
    }
    for (size_t i = 0; i < work->usual_count / 4000; i++) {
        const size_t dead = draw(&work->random) % work->count;
        units[dead] = units[--work->count];
    }
    while (work->count < work->usual_count + draw(&work->random) % 3) {
        units[work->count++] = new_unit(work);
    }
}

void workload_step(workload *work)
{
    if (work->kind == WORKLOAD_SPARSE) {
        step_units(work);
    } else {
        step_boids(work);
    }
}

static void capture(retick_recorder *recorder, void *user)
{
    const workload *work = user;
    retick_rows(recorder, work->table, work->rows, work->count, work->stride);
}

void workload_record(workload *work, retick_desc desc)
{
    desc.size = sizeof desc;
    desc.program = "bench";
    desc.capture = capture;
    desc.user = work;
    work->recorder = retick_open(&desc);
    work->table =
        retick_define(work->recorder, "rows", RETICK_STATE, work->fields, work->field_count);
}

void workload_free(workload *work)
{
    free(work->rows);
    if (retick_close(work->recorder) != RETICK_OK) {
        bench_fail("the recorder failed");
    }
}
