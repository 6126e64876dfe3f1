/* A mission script picks a raider's lane with rand(), which each peer seeded with its own name. The
 * raiders form a linked list, so the new row has no address when its frame begins. */
#include "corpora/desyncs/harness.h"

#include <stdlib.h>

typedef struct raider {
    struct raider *next;
    uint32_t id;
    int32_t lane;
    int32_t distance;
} raider;

enum { RAID_FRAME = 21, LANES = 10000 };

static raider *raiders;

static void start(void)
{
    srand((unsigned)strlen(setting) + 1); /* ORIGIN */
}

static void tick(int64_t frame)
{
    if (frame >= RAID_FRAME) {
        raider *born = allocate(sizeof *born);
        *born = (raider){.next = raiders, .id = (uint32_t)frame};
        born->lane = rand() % LANES; /* BUG */ /* ORIGIN */
        raiders = born;
    }
    for (raider *each = raiders; each; each = each->next) {
        each->distance++;
    }
}

static void capture(retick_table table)
{
    for (const raider *each = raiders; each; each = each->next) {
        retick_rows(recorder, table, each, 1, sizeof *each);
    }
}

static const retick_field fields[] = {
    RETICK_FIELD(raider, id, RETICK_U32, RETICK_KEY),
    RETICK_FIELD(raider, lane, RETICK_I32, 0),
    RETICK_FIELD(raider, distance, RETICK_I32, 0),
};

const game the_game = {GAME_TABLE("raiders", fields), .capture = capture, .start = start,
                       .tick = tick};
