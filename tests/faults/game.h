/* A small game whose logs hold every kind of chunk and every type of field. */
#ifndef TESTS_FAULTS_GAME_H
#define TESTS_FAULTS_GAME_H

#include "record/base/bytes.h"

typedef enum game_bug {
    GAME_SOUND,
    GAME_BUG_VALUE, /* the first unit gains gold */
    GAME_BUG_TEXT,  /* it is renamed */
    GAME_BUG_DRIFT,
    GAME_BUG_DRAW,
    GAME_BUG_ORDER,
    GAME_BUG_DEATH,
    GAME_BUG_INPUT,
    GAME_BUGS
} game_bug;

enum { GAME_BUG_FRAME = 3, GAME_MOST_FRAMES = 400, GAME_MOST_UNITS = 600 };

/* Zero means default. */
typedef struct game_plan {
    retick_desc desc; /* game_play adds the callbacks */
    uint32_t frames;  /* default 6 */
    uint32_t units;   /* at the start; default 3 */
    game_bug bug;     /* strikes in GAME_BUG_FRAME */
    bool rolls_back;
    bool sees_desync; /* a peer's checksum differs in GAME_BUG_FRAME */
    const char *text; /* starts each name, id, label and string that the game hands over */
    rtk_span replay;
} game_plan;

typedef struct game_outcome {
    int result;     /* of retick_close */
    int64_t frames; /* the game's counter at the end */
    rtk_buffer log; /* unless the descriptor has a path; the caller frees it */
} game_outcome;

game_outcome game_play(const game_plan *plan);

#endif
