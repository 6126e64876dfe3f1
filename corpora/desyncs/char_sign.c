/* Players take turns in the order of their initials. Where char is signed, as on x86, an accented
 * initial sorts first; where it is unsigned, as on ARM, last. */
#include "corpora/desyncs/harness.h"

typedef struct player {
    uint32_t id;
    char name[12];
} player;

enum { SEATING_FRAME = 5 };

static player players[] = {{1, "Zoe"}, {2, "\xc3\x85sa"}};

static void tick(int64_t frame)
{
    if (frame == SEATING_FRAME && players[1].name[0] < players[0].name[0]) { /* ORIGIN */
        const player first = players[0];
        players[0] = players[1]; /* BUG */
        players[1] = first;
    }
}

static const retick_field fields[] = {
    RETICK_FIELD(player, id, RETICK_U32, RETICK_KEY),
    RETICK_FIELD(player, name, RETICK_STRING, 0),
};

const game the_game = {GAME_TABLE("players", fields), GAME_ROWS(players), .tick = tick};
