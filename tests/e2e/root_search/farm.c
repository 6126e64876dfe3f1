/* A C game for root_search.sh, which builds it again with one line changed. Only the harvest is
 * recorded, so a change shows when the crop that it touched is brought in. */
#include <retick.h>
#include <stdlib.h>

enum { FRAMES = 90, PLOTS = 12, RIPE = 400, DRY = 3 };

typedef struct plot {
    int32_t water;
    int32_t growth;
    int32_t weeds;
} plot;

typedef struct barn {
    int32_t grain;
    int32_t harvests;
} barn;

static plot *plots;
static barn store;
static uint32_t weather = 12345;

static int32_t rainfall(void)
{
    weather = weather * 1664525U + 1013904223U;
    return (int32_t)(weather >> 29);
}

__attribute__((noinline)) static void irrigate(plot *field, int32_t rain)
{
    field->water += rain;
    if (field->water > 2 * DRY) { /* at:comparison */
        field->water -= DRY + 1;
        field->weeds += 1; /* at:statement */
    }
}

static void grow(plot *field)
{
    const int32_t light = 5 + field->water;
    field->growth += light - field->weeds / 8; /* at:operator */
}

__attribute__((noinline)) static void harvest(plot *field)
{
    if (field->growth >= RIPE) {
        store.grain += field->growth + field->weeds;
        store.harvests++;
        *field = (plot){0, 0, 0};
    }
}

int main(void)
{
    static const retick_field fields[] = {RETICK_FIELD(barn, grain, RETICK_I32, 0),
                                          RETICK_FIELD(barn, harvests, RETICK_I32, 0)};
    retick_recorder *recorder =
        retick_open(&(retick_desc){.size = sizeof(retick_desc), .program = "farm"});
    const retick_table table =
        retick_define(recorder, "barn", RETICK_STATE, fields, RETICK_COUNT(fields));
    plots = calloc(PLOTS, sizeof *plots);
    for (int32_t frame = 0; plots != NULL && frame < FRAMES && retick_begin(recorder, frame);
         frame++) {
        for (int32_t i = 0; i < PLOTS; i++) {
            irrigate(&plots[i], rainfall());
            grow(&plots[i]);
            harvest(&plots[i]);
        }
        retick_rows(recorder, table, &store, 1, sizeof store);
        retick_end(recorder);
    }
    free(plots);
    return retick_close(recorder) == RETICK_OK ? 0 : 1;
}
