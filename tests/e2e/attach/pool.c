/* Units in a pool that is declared as an array of POOL. HURT changes a unit in frame 12, and
 * RELINK the free list in frame 20. From frame 8, a pointer to a dead unit is left over. */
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
    char rank; /* and padding, which nothing sets */
    double age;
} unit;

typedef struct squad {
    unit *leader;
    unit *last_killed;
} squad;

struct {
    POOL *pool;
    link *free_slots;
    squad *squad;
} world;

#ifdef IS_STATIC
POOL arena[SLOTS * sizeof(unit) / sizeof(POOL)];
#endif

int frame;
int is_hurt;
int is_relinked;

static unit *spawn(void)
{
    unit *made = (unit *)world.free_slots;
    world.free_slots = world.free_slots->next;
    made->x = made->y = 1.5F;
    made->health = 50.0F;
    made->speed = 0.25F;
    made->rank = 3;
    made->age = 1;
    return made;
}

static void release(unit *dead)
{
    link *slot = (link *)dead;
    slot->next = world.free_slots;
    world.free_slots = slot;
}

__attribute__((noinline)) void tick(void)
{
    unit *leader = world.squad->leader;
    leader->x += leader->speed;
    leader->health -= is_hurt && frame == 12 ? 3.0F : 0.0F;
    if (frame == 5) {
        world.squad->last_killed = spawn();
    } else if (frame == 8) {
        release(world.squad->last_killed);
    } else if (frame == 20 && is_relinked) {
        world.free_slots->next->next = NULL;
    }
    frame++;
}

int main(void)
{
#ifdef IS_STATIC
    unit *slots = (unit *)arena;
#else
    unit *slots = malloc(SLOTS * sizeof *slots);
#endif
    world.squad = calloc(1, sizeof *world.squad);
    if (slots == NULL || world.squad == NULL) {
        abort();
    }
    world.pool = (POOL *)slots;
    for (int i = SLOTS - 1; i >= 0; i--) {
        release(&slots[i]);
    }
    world.squad->leader = spawn();
    is_hurt = getenv("HURT") != NULL;
    is_relinked = getenv("RELINK") != NULL;
    while (frame < 30) {
        tick();
    }
    return 0;
}
