/* A C game that has never heard of retick, with every kind of state. With OTHER_LAYOUT its members
 * lie in another order. The variable FAULT names what goes wrong in frame 5. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { FRAMES = 12, BAD_FRAME = 5, UNITS = 4, CELLS = 6, PARTICLES = 20 };

typedef enum mood { CALM, ANGRY = 7 } mood;

typedef struct unit {
#ifdef OTHER_LAYOUT
    double speed;
    unsigned ammo : 5;
    int lean : 3;
    char mark;
#else
    char mark;
    double speed;
    int lean : 3;
    unsigned ammo : 5;
#endif
    mood mood;
    char name[12];
    const char *title;
    void (*think)(struct unit *);
    struct unit *target;
    struct unit *next;
} unit;

typedef struct branch {
    int weight;
    struct branch *left;
    struct branch *right;
    struct branch *parent;
} branch;

typedef enum event_kind { MOVE, SPEAK } event_kind;

typedef struct event {
    event_kind kind;
    union {
        int distance;
        unit *listener;
    } as;
} event;

typedef struct particle {
    float x;
    int32_t life;
} particle;

typedef struct world {
    unit *units;
    branch *tree;
    short *cells;  /* a block of its own, whose size is known */
    int *borrowed; /* a part of a block, whose length is not */
    int borrowed_count;
    void *anything;
    unit *dangling;
    unit *wild;
    FILE *file;
    event last;
    int32_t height; /* 16.16 */
} world;

world *the_world;
particle particles[PARTICLES];
int grid[2][3];
int never_written = 3;
long tick_nanoseconds;
long elapsed;
static int frame;

static bool goes_wrong(const char *name)
{
    const char *fault = getenv("FAULT");
    return frame == BAD_FRAME && fault != NULL && strstr(fault, name) != NULL;
}

static long now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000L + time.tv_nsec;
}

static void *litter(size_t size)
{
    void *block = malloc(size);
    if (block == NULL) {
        exit(EXIT_FAILURE);
    }
    return memset(block, (int)(now() & 0x7f), size);
}

static void walk(unit *self)
{
    self->speed += 0.5;
}

static void rest(unit *self)
{
    self->ammo++;
}

static branch *grow(branch *parent, int depth)
{
    branch *grown = litter(sizeof *grown);
    grown->weight = depth;
    grown->parent = parent;
    grown->left = depth > 0 ? grow(grown, depth - 1) : NULL;
    grown->right = depth > 0 ? grow(grown, depth - 1) : NULL;
    return grown;
}

static unit *enlist(unit *next, int number)
{
    unit *made = litter(sizeof *made);
    made->mark = 'a';
    made->speed = number;
    made->lean = -2;
    made->ammo = 9;
    made->mood = CALM;
    snprintf(made->name, sizeof made->name, "unit %c", '0' + number);
    made->title = "private";
    made->think = walk;
    made->target = next != NULL ? next : made;
    made->next = next;
    return made;
}

static void start(void)
{
    world *made = the_world = calloc(1, sizeof *made);
    for (int i = UNITS; i-- > 0;) {
        made->units = enlist(made->units, i);
    }
    made->tree = grow(NULL, 2);
    made->cells = calloc(CELLS, sizeof *made->cells);
    int *lender = calloc(16, sizeof(int));
    made->borrowed = lender + 4;
    made->borrowed_count = 3;
    made->anything = calloc(1, sizeof(particle));
    made->wild = (unit *)(uintptr_t)UINT64_C(0x7654321000);
    made->file = stderr;
    made->last.kind = SPEAK;
    made->last.as.listener = enlist(NULL, 9);
    made->dangling = litter(1000);
    free(made->dangling);
}

static void go_wrong(world *in)
{
    unit *third = in->units->next->next;
    third->speed += goes_wrong("speed"); /* SPEED */
    third->lean += goes_wrong("lean");
    third->mood = goes_wrong("mood") ? ANGRY : third->mood;
    third->name[0] = (char)(goes_wrong("name") ? 'U' : third->name[0]);
    third->title = goes_wrong("title") ? "major" : third->title;
    third->think = goes_wrong("think") ? rest : third->think;
    third->target = goes_wrong("target") ? in->units->next : third->target;
    in->tree->right->left->weight += goes_wrong("tree");
    in->cells[CELLS - 1] = (short)(in->cells[CELLS - 1] + goes_wrong("cells"));
    in->borrowed[2] += goes_wrong("borrowed");
    ((particle *)in->anything)->life += goes_wrong("anything");
    in->last.as.listener->ammo += goes_wrong("listener");
    in->height += goes_wrong("height") ? 0x4000 : 0;
    particles[17].life += goes_wrong("particles");
    grid[1][2] += goes_wrong("grid");
}

__attribute__((noinline)) void tick(void)
{
    const long started = now();
    for (unit *each = the_world->units; each != NULL; each = each->next) {
        each->think(each);
    }
    the_world->height += 0x10000;
    particles[frame].x += 1.5F;
    grid[frame % 2][frame % 3] += never_written;
    go_wrong(the_world);
    if (getenv("USE_CLOCK") != NULL && frame > BAD_FRAME) {
        grid[0][0] += (int)(elapsed % 1000003);
    }
    tick_nanoseconds = now() - started;
    elapsed = now(); /* CLOCK */
}

int main(void)
{
    start();
    for (; frame < FRAMES; frame++) {
        tick();
    }
    return 0;
}
