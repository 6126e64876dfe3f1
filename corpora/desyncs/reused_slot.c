/* The game's own pool links its free slots through the bytes that hold a soldier's bounty. A
 * recruit takes a dead soldier's slot and keeps the link, so heap perturbation shows nothing and
 * the value follows the addresses. */
#include "corpora/desyncs/harness.h"

typedef struct soldier {
    union {
        uint64_t bounty;
        struct soldier *next_free;
    } slot;
    uint32_t id; /* zero while the slot is free */
} soldier;

enum { SLOTS = 4, BATTLE_FRAME = 10, DRAFT_FRAME = 14 };

static soldier *pool;
static soldier *free_slots;

static void start(void)
{
    pool = allocate(SLOTS * sizeof *pool);
    for (uint32_t i = 0; i < SLOTS; i++) {
        pool[i] = (soldier){.id = i + 1};
    }
}

static void bury(soldier *dead)
{
    dead->id = 0;
    dead->slot.next_free = free_slots;
    free_slots = dead;
}

static void recruit(uint32_t id)
{
    soldier *born = free_slots;
    free_slots = born->slot.next_free;
    born->id = id; /* BUG */ /* ORIGIN */
}

static void tick(int64_t frame)
{
    if (frame == BATTLE_FRAME) {
        bury(&pool[1]);
        bury(&pool[2]);
    } else if (frame == DRAFT_FRAME) {
        recruit(SLOTS + 1);
    }
}

static void capture(retick_table table)
{
    for (const soldier *each = pool; each < pool + SLOTS; each++) {
        retick_rows(recorder, table, each, each->id != 0, sizeof *each);
    }
}

static const retick_field fields[] = {
    RETICK_FIELD(soldier, id, RETICK_U32, RETICK_KEY),
    RETICK_FIELD_NAMED(soldier, slot.bounty, "bounty", RETICK_U64, 0),
};

const game the_game = {GAME_TABLE("soldiers", fields), .capture = capture, .start = start,
                       .tick = tick};
