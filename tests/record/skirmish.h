/* A small game for the library's tests: units that are born, move and die, orders, random draws. */
#ifndef TESTS_SKIRMISH_H
#define TESTS_SKIRMISH_H

#include "record/log/reader.h"

enum { SKIRMISH_UNITS = 40, SKIRMISH_ORDERS = 4 };

typedef struct skirmish_unit {
    uint32_t id;
    int32_t x;
    int32_t speed;
    float heat;
    uint8_t glow;
    int64_t gold;
    char name[6];
} skirmish_unit;

typedef struct skirmish_order {
    uint32_t unit;
    int16_t push;
} skirmish_order;

/* All that `save` keeps. */
typedef struct skirmish_state {
    int64_t frame;
    uint32_t random;
    uint32_t next_id;
    uint32_t count;
    skirmish_unit units[SKIRMISH_UNITS];
} skirmish_state;

typedef struct skirmish {
    skirmish_state state;
    retick_recorder *recorder;
    retick_table units;
    retick_table orders;
    rtk_buffer log; /* what was recorded, unless the descriptor has a path */
    rtk_span replayed;
    uint32_t player;  /* seeds the orders */
    int64_t bug_from; /* the frame from which one unit gains gold */
    int64_t writes_left;
    uint32_t captures;
    uint32_t desyncs;
    retick_desync desync;
} skirmish;

/* Opens the recorder, completing `desc`. With `replay` it replays that log. `desc.io.user` may
 * point at the number of writes that succeed. */
void skirmish_open(skirmish *game, retick_desc desc, uint32_t seed, const rtk_buffer *replay);

/* What happens between retick_begin and retick_end. */
void skirmish_step(skirmish *game);

/* Runs until the frame counter reaches `end`, or the replay is over. */
void skirmish_run(skirmish *game, int64_t end);

/* Records a whole match; the caller frees the log. */
rtk_buffer skirmish_record(retick_desc desc, uint32_t seed, int64_t frames);

/* Asserts that the log opens. */
rtk_log *open_log(const rtk_buffer *bytes);

/* Stores the checksum of each compared frame at its number, and returns how many there are. */
uint32_t read_checksums(const rtk_buffer *bytes, uint64_t *checksums, int64_t capacity);

uint32_t next_random(uint32_t *state);

/* At least the size of a log's header, which has this machine's facts. */
size_t skirmish_start_size(void);

#endif
