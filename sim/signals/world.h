/* The state of a game of Signals: the field, the structures that emit into it, and the units that
 * follow it. */
#ifndef SIM_SIGNALS_WORLD_H
#define SIM_SIGNALS_WORLD_H

#include "sim/core/pool.h"
#include "sim/signals/field.h"

/* Items come in families of four stages. Item i + 1 is made from item i, within a family. */
enum {
    SIGNALS_STAGES = 4,
    SIGNALS_MAX_FAMILIES = SIGNALS_MAX_TYPES / 2 / SIGNALS_STAGES,
    SIGNALS_STOCK = 4 /* the most that a structure holds of its input, and of its output */
};

/* A structure pushes an item that it has to give, and pulls one that it has room for. */
static inline uint32_t signals_push_type(uint32_t item)
{
    return 2 * item;
}

static inline uint32_t signals_pull_type(uint32_t item)
{
    return 2 * item + 1;
}

static inline uint32_t signals_type_item(uint32_t type)
{
    return type / 2;
}

typedef enum signals_kind {
    SIGNALS_MINE,     /* makes its item from nothing */
    SIGNALS_WORKSHOP, /* turns its item into the next */
    SIGNALS_STORE,    /* uses its item up */
    SIGNALS_KINDS
} signals_kind;

typedef struct signals_structure {
    hex tile;
    uint16_t item;
    uint8_t kind; /* signals_kind */
    uint8_t input;
    uint8_t output;
    uint8_t progress; /* seconds of work on the next item */
} signals_structure;

typedef enum signals_task {
    SIGNALS_WANDER,
    SIGNALS_FETCH,
    SIGNALS_DELIVER, /* the only task that carries the item */
    SIGNALS_TASKS
} signals_task;

typedef enum signals_course {
    SIGNALS_CLIMBING, /* up the sum of all emitters */
    SIGNALS_HOMING,   /* to `target` alone, having met a local peak */
    SIGNALS_ARRIVED,  /* on a structure that serves the task; only between two phases */
    SIGNALS_COURSES
} signals_course;

typedef struct signals_unit {
    uint32_t id;
    hex tile;
    hex target;
    uint16_t item;
    uint8_t task;     /* signals_task */
    uint8_t course;   /* signals_course */
    uint8_t patience; /* moves left for the task */
    uint8_t rest;     /* beats before the next move */
} signals_unit;

/* Counts since the match began. Stock at the start counts as mined. */
typedef struct signals_totals {
    uint64_t mined;
    uint64_t crafted;
    uint64_t picked_up;
    uint64_t delivered;
    uint64_t used;
    uint64_t lost; /* dropped by a unit, or in a structure that was removed */
} signals_totals;

typedef struct signals_world {
    signals_field field;
    signals_structure *structures;
    uint32_t structure_count;
    signals_unit *units;
    uint32_t unit_count;
    signals_totals totals;

    uint32_t item_count;
    uint64_t seed;          /* of the units' choices */
    uint32_t *structure_on; /* derived: each tile's row, or SIGNALS_NO_ROW */
    bool out_of_memory;     /* a signal could not start, so the match cannot go on */
} signals_world;

typedef struct signals_size {
    int32_t side;
    uint32_t families;
    uint32_t units;
} signals_size;

/* A plain map with no structures, and every unit wandering on its first tile. Returns false without
 * memory; the world can be freed either way. */
bool signals_world_init(signals_world *world, signals_size size, uint64_t seed, sim_simd simd);
void signals_world_free(signals_world *world);

/* The rows from `first` up to `end`. */
typedef struct signals_share {
    uint32_t first;
    uint32_t end;
} signals_share;

/* Work that is due every `period` ticks is spread over them: these rows are due now. */
static inline signals_share signals_share_now(const signals_world *world, uint32_t count,
                                              uint32_t period)
{
    const uint64_t turn = (uint32_t)world->field.now % period;
    return (signals_share){(uint32_t)(count * turn / period),
                           (uint32_t)(count * (turn + 1) / period)};
}

#endif
