/* The loop that all these programs share, so that each file holds only its game and its bug. In
 * each, the cause lies calls or frames before the first cell that differs. */
#ifndef ROOTS_HARNESS_H
#define ROOTS_HARNESS_H

#include <retick.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { MAX_SNAPSHOT_BYTES = 256 };

typedef struct game {
    void (*start)(int32_t seed); /* also defines the tables */
    void (*tick)(int32_t order); /* the order is the frame's input, from 0 to 4,095 */
    void (*capture)(void);
    void (*between_frames)(void); /* may be null, as may both below */
    void (*store)(void *snapshot);
    void (*restore)(const void *snapshot);
} game;

/* Each program defines this. */
extern const game the_game;

extern retick_recorder *recorder;
extern int32_t frame;

#define DEFINE_STATE(name, fields)                                                                 \
    retick_define(recorder, name, RETICK_STATE, fields, RETICK_COUNT(fields))
#define HAND_OVER(table, array)                                                                    \
    retick_rows(recorder, table, array, RETICK_COUNT(array), sizeof(array)[0])

/* What a peer does while another is late: runs on with a guessed order, then goes back. */
void predict_and_roll_back(int32_t frames, int32_t guess);

#ifdef __cplusplus
}
#endif

#endif
