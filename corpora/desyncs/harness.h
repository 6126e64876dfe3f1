/* The loop that all these programs share, so that each file holds only its game and its bug. */
#ifndef DESYNCS_HARNESS_H
#define DESYNCS_HARNESS_H

#include <retick.h>
#include <stdbool.h>
#include <string.h>

typedef struct game {
    const char *table;
    uint32_t table_flags; /* beside RETICK_STATE */
    const retick_field *fields;
    size_t field_count;

    /* The state is either this array, or what `capture` hands over. */
    const void *rows;
    size_t row_count;
    size_t row_size;
    void (*capture)(retick_table table);

    void (*tick)(int64_t frame);
    void (*start)(void);         /* may be null, as may all below */
    void (*draw)(int64_t frame); /* after each frame */
    void (*save)(void);
    bool (*load)(const void *bytes, size_t size);
} game;

#define GAME_TABLE(name, array)                                                                    \
    .table = (name), .fields = (array), .field_count = RETICK_COUNT(array)
#define GAME_ROWS(array)                                                                           \
    .rows = (array), .row_count = RETICK_COUNT(array), .row_size = sizeof(array)[0]

/* Each program defines this. */
extern const game the_game;

extern retick_recorder *recorder;

/* The program's one argument, such as a player's local setting; "" without one. */
extern const char *setting;

/* A traced draw from the generator that all peers share, below `limit`. */
int32_t roll(int32_t limit);

/* malloc that exits on failure. */
void *allocate(size_t size);

#endif
