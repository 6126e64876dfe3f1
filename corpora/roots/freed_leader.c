/* A sleeping wolf keeps a pointer to its dead leader, and follows whatever is stored there next.
 * With CAPTIONS set, that is a caption. */
#include "corpora/roots/harness.h"

#include <stdio.h>

enum { WOLVES = 5, SLEEPER = 3, WAKING_FRAME = 130, FIRST_CAPTION_FRAME = 90, CAPTION_SIZE = 40 };

typedef struct wolf {
    char name[16];
    int32_t id;
    int32_t x;
    int32_t health;
    int32_t asleep;
    struct wolf *leader;
} wolf;

static wolf *wolves[WOLVES];
static int32_t wolf_count;
static char *caption;
static retick_table wolf_table;

static void read_leader(const void *row, retick_value *value, void *user)
{
    const wolf *follower = row;
    (void)user;
    value->integer = follower->leader ? follower->leader->id : 0;
}

static void start(int32_t seed)
{
    static const retick_field fields[] = {RETICK_FIELD(wolf, id, RETICK_I32, RETICK_KEY),
                                          RETICK_FIELD(wolf, x, RETICK_I32, 0),
                                          RETICK_FIELD(wolf, health, RETICK_I32, 0),
                                          RETICK_FIELD_READ("leader", RETICK_I32, 0, read_leader)};
    wolf_table = DEFINE_STATE("wolves", fields);
    for (; wolf_count < WOLVES; wolf_count++) {
        wolf *born = malloc(sizeof *born);
        if (!born) {
            exit(EXIT_FAILURE);
        }
        *born = (wolf){.name = "wolf",
                       .id = wolf_count + 1,
                       .x = (seed + wolf_count * 37) % 90,
                       .health = wolf_count == 0 ? 70 : 900,
                       .asleep = wolf_count == SLEEPER,
                       .leader = wolves[0]};
        wolves[wolf_count] = born;
    }
}

static void bury(int32_t index)
{
    wolf *dead = wolves[index];
    wolves[index] = wolves[--wolf_count];
    for (int32_t i = 0; i < wolf_count; i++) {
        if (!wolves[i]->asleep && wolves[i]->leader == dead) { /* ORIGIN */
            wolves[i]->leader = NULL;
        }
    }
    free(dead); /* ORIGIN */
}

static int32_t heading_of(const wolf *running, int32_t scent)
{
    const int32_t goal = running->leader ? running->leader->x : scent; /* ORIGIN */
    return (goal > running->x) - (goal < running->x);
}

static void tick(int32_t order)
{
    for (int32_t i = wolf_count - 1; i >= 0; i--) {
        wolf *each = wolves[i];
        if (frame == WAKING_FRAME) {
            each->asleep = false;
        }
        if (!each->asleep) {
            each->x += heading_of(each, order % 100);
        }
        if (--each->health <= 0) {
            bury(i);
        }
    }
}

static void show_caption(void)
{
    if (frame >= FIRST_CAPTION_FRAME && frame % 50 == 45 && getenv("CAPTIONS")) {
        free(caption);
        caption = malloc(CAPTION_SIZE);
        if (caption) {
            snprintf(caption, CAPTION_SIZE, "The night grows colder around you %d", frame % 1000);
        }
    }
}

static void capture(void)
{
    for (int32_t i = 0; i < wolf_count; i++) {
        retick_rows(recorder, wolf_table, wolves[i], 1, sizeof(wolf));
    }
}

const game the_game = {
    .start = start, .tick = tick, .capture = capture, .between_frames = show_caption};
