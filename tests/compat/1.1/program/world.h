/* The frozen program's game: a little of everything that a log can hold. */
#ifndef FROZEN_WORLD_H
#define FROZEN_WORLD_H

#include "retick.h" /* the copy in this folder */

enum { SAMPLES = 2, MOTES = 300, STONES = 600, BAGS = 3, MOST_ORDERS = 2, LATE_FRAME = 5 };

typedef struct point {
    int32_t x;
    int32_t y;
} point;

/* Every type, and every way to describe a member. */
typedef struct sample {
    int16_t id;
    int8_t i8;
    uint8_t u8;
    uint16_t u16;
    int32_t i32;
    uint32_t u32;
    int64_t i64;
    uint64_t u64;
    float f32;
    double f64;
    int32_t fixed32;
    int64_t fixed64;
    uint8_t flag;
    int32_t mood;
    char name[8];
    uint8_t blob[3];
    uint8_t title; /* an index into titles */
    int16_t narrow;
    uint8_t ammo[2];
    point at;
    point path[2];
    uint8_t glow;
} sample;

/* Moves in the ways that the dump codec predicts. */
typedef struct mote {
    uint32_t id;
    int32_t x;
    int32_t speed;
    int32_t y;
    int32_t fall;
    float depth;
    float drift;
    uint32_t noise;
    uint32_t age;
    uint32_t wind;
    uint32_t spark;
} mote;

typedef struct order {
    int8_t push;
    uint64_t ticket;
    int64_t debt;
    float aim;
    double weight;
    char word[6];
    uint8_t bytes[2];
} order;

/* Holds no pointer, so that its bytes are its snapshot. */
typedef struct world {
    int64_t frame;
    uint32_t random;
    uint32_t mote_count;
    sample samples[SAMPLES];
    mote motes[MOTES];
    uint16_t stone_ids[STONES];
    int32_t stone_weights[STONES];
    int64_t bags[BAGS];
} world;

typedef struct world_tables {
    retick_table settings, orders, samples, banner, motes, stones, bags, dust;
} world_tables;

void world_create(world *state, uint32_t seed);
size_t world_poll(int64_t frame, order orders[MOST_ORDERS]);

/* Returns the random number that it drew. A bug changes one value. */
uint32_t world_step(world *state, const order *orders, size_t count, int has_bug);

void world_define(retick_recorder *recorder, world_tables *tables);
void world_define_late(retick_recorder *recorder, world_tables *tables);
void world_capture(retick_recorder *recorder, const world_tables *tables, const world *state);

/* What a log must hold, straight from the game's memory, in the second reader's notation. */
void world_print(const world *state, int64_t frame);
void world_print_orders(int64_t frame, int call, const order *orders, size_t count);

#endif
