/* Smoke hides units, so it is state. But it is made only if its sprite is loaded, and with the
 * setting "headless" none is. */
#include "corpora/desyncs/harness.h"

typedef struct cloud {
    uint32_t id;
} cloud;

enum { MAX_CLOUDS = 4, FIRE_FRAME = 26 };

static cloud clouds[MAX_CLOUDS] = {{1}};
static size_t cloud_count = 1;

static void tick(int64_t frame)
{
    const bool has_sprite = strcmp(setting, "headless") != 0; /* ORIGIN */
    if (frame == FIRE_FRAME && has_sprite) {                  /* ORIGIN */
        clouds[cloud_count].id = (uint32_t)frame;             /* BUG */
        cloud_count++;
    }
}

static void capture(retick_table table)
{
    retick_rows(recorder, table, clouds, cloud_count, sizeof(cloud));
}

static const retick_field fields[] = {RETICK_FIELD(cloud, id, RETICK_U32, RETICK_KEY)};

const game the_game = {GAME_TABLE("clouds", fields), .capture = capture, .tick = tick};
