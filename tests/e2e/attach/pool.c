/* Units in a pool that is typed as its free list is, by POOL. HURT changes one in frame 12. */
#include <stdlib.h>

#ifndef POOL
#define POOL link
#endif

enum { SLOTS = 8 };

typedef struct link {
    struct link *next;
} link;

typedef struct unit {
    float x, y;
    float health;
    float speed;
} unit;

typedef struct squad {
    unit *leader;
} squad;

struct {
    POOL *pool;
    link *free_slots;
    squad *squad;
} world;

int frame;
int is_hurt;

static void *take_slot(void)
{
    link *slot = world.free_slots;
    world.free_slots = slot->next;
    return slot;
}

__attribute__((noinline)) void tick(void)
{
    unit *leader = world.squad->leader;
    leader->x += leader->speed;
    leader->health -= is_hurt && frame == 12 ? 3.0F : 0.0F;
    frame++;
}

int main(void)
{
    unit *slots = calloc(SLOTS, sizeof *slots);
    world.squad = calloc(1, sizeof *world.squad);
    if (slots == NULL || world.squad == NULL) {
        abort();
    }
    world.pool = (POOL *)slots;
    for (int i = SLOTS - 1; i >= 0; i--) {
        link *slot = (link *)&slots[i];
        slot->next = world.free_slots;
        world.free_slots = slot;
    }
    world.squad->leader = take_slot();
    *world.squad->leader = (unit){.x = 1.5F, .y = 2.5F, .health = 50.0F, .speed = 0.25F};
    is_hurt = getenv("HURT") != NULL;
    while (frame < 30) {
        tick();
    }
    return 0;
}
