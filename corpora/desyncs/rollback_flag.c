/* The bonus for the first goal is guarded by a flag that a rollback does not restore, so the second
 * simulation of that frame pays nothing. */
#include "corpora/desyncs/harness.h"

typedef struct team {
    int32_t score;
} team;

enum { GOAL_FRAME = 13, BONUS = 5 };

static team teams[2];
static bool bonus_paid;

static void tick(int64_t frame)
{
    if (frame == GOAL_FRAME) {
        teams[1].score += bonus_paid ? 1 : 1 + BONUS; /* BUG */
        bonus_paid = true;                            /* ORIGIN */
    }
}

static void save(void)
{
    retick_save_bytes(recorder, teams, sizeof teams); /* ORIGIN */
}

static bool load(const void *bytes, size_t size)
{
    return size == sizeof teams && memcpy(teams, bytes, size); /* ORIGIN */
}

static const retick_field fields[] = {RETICK_FIELD(team, score, RETICK_I32, 0)};

const game the_game = {GAME_TABLE("teams", fields), GAME_ROWS(teams), .tick = tick, .save = save,
                       .load = load};
