/* Grains that push their neighbours apart. As gcc 12 builds it at -O2, callgrind counts 50 million
 * instructions in a frame. Only a few sums are recorded, so the search must go through the grains.
 */
#include "tests/bench/tracer/game.h"

#include "tests/bench/measure.h"

#include <retick.h>
#include <stdio.h>
#include <sys/resource.h>

enum { GRAINS = 1 << 14, NEIGHBOURS = 90, HEAPS = 64, FRAMES = 4, SIDE = 1 << 16, BLOWN = 4321 };

typedef struct grain {
    int32_t x;
    int32_t y;
    int32_t push_x;
    int32_t push_y;
} grain;

typedef struct heap {
    uint32_t moment;
} heap;

static grain grains[GRAINS];
static heap heaps[HEAPS];

static void push(grain *self, const grain *other)
{
    const int32_t dx = self->x - other->x;
    const int32_t dy = self->y - other->y;
    const int32_t distance = (dx < 0 ? -dx : dx) + (dy < 0 ? -dy : dy) + 1;
    if (distance < SIDE) {
        self->push_x += dx * 16 / distance;
        self->push_y += dy * 16 / distance;
    }
}

static void simulate(void)
{
    for (uint32_t i = 0; i < GRAINS; i++) {
        for (uint32_t k = 1; k <= NEIGHBOURS; k++) {
            push(&grains[i], &grains[(i + k * k) % GRAINS]);
        }
    }
    for (uint32_t i = 0; i < GRAINS; i++) {
        grain *self = &grains[i];
        *self = (grain){.x = (self->x + self->push_x) & (SIDE - 1),
                        .y = (self->y + self->push_y) & (SIDE - 1)};
        heaps[i % HEAPS].moment += (uint32_t)(self->x + self->y);
    }
}

static void note_cost(const char *path, double seconds)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    const tracer_game_cost cost = {seconds, (double)usage.ru_maxrss * 1024,
                                   (double)usage.ru_oublock * 512};
    FILE *file = fopen(path, "ab");
    if (file == NULL || fwrite(&cost, sizeof cost, 1, file) != 1 || fclose(file) != 0) {
        bench_fail("the game could not note its cost");
    }
}

int tracer_game_play(int32_t gust, const char *costs)
{
    static const retick_field fields[] = {RETICK_FIELD(heap, moment, RETICK_U32, 0)};
    const retick_desc desc = {.size = sizeof desc, .program = "tracer-bench"};
    retick_recorder *recorder = retick_open(&desc);
    const retick_table table =
        retick_define(recorder, "heaps", RETICK_STATE, fields, RETICK_COUNT(fields));
    for (uint32_t i = 0; i < GRAINS; i++) {
        grains[i] =
            (grain){.x = (int32_t)(i * 2654435761U % SIDE), .y = (int32_t)(i * i * 40503U % SIDE)};
    }
    for (int64_t frame = 0; frame < FRAMES && retick_begin(recorder, frame); frame++) {
        const double started_at = bench_thread_seconds();
        if (frame == TRACER_GAME_BAD_FRAME) {
            grains[BLOWN].x += gust;
        }
        simulate();
        if (frame == TRACER_GAME_BAD_FRAME) {
            note_cost(costs, bench_thread_seconds() - started_at);
        }
        retick_rows(recorder, table, heaps, HEAPS, sizeof(heap));
        retick_end(recorder);
    }
    return retick_close(recorder);
}
