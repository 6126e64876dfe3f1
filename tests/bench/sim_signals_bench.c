/* Signals on the full map: single lookups, and a second of the game against per-tile diffusion. */
#include "sim/signals/generate.h"
#include "sim/signals/signals.h"
#include "tests/bench/measure.h"
#include "tests/sim/signals/reference.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

enum {
    SEED = 1,
    ROUNDS = 7,
    EMITTERS = SIGNALS_MAX_SIDE * SIGNALS_MAX_SIDE / 2,
    CLUSTER_EMITTERS = 50,
    CLUSTER_SPAN = 12,
    WARM_UP_SECONDS = 40,
    MEASURED_SECONDS = 15,
    /* All 1,000 layers would take 4 GB. These overflow the caches as those would. */
    DIFFUSED_LAYERS = 40,
    DIFFUSIONS_A_SECOND = SIM_TICKS_PER_SECOND / SIGNALS_BEAT_TICKS
};

typedef struct query {
    hex tile;
    uint32_t type;
} query;

/* Returns a digest of the answer, so that kernels can be compared. */
typedef uint64_t (*lookup)(const signals_field *field, query asked);

static void need(bool held)
{
    if (!held) {
        bench_fail("out of memory");
    }
}

static hex open_tile_near(const signals_map *map, hex centre, int32_t span, sim_random *random)
{
    for (;;) {
        const int32_t q = sim_random_between(random, -span, span);
        const int32_t r = sim_random_between(random, -span, span);
        const hex tile = hex_plus(centre, hex_at(q, r));
        if (signals_map_open(map, tile)) {
            return tile;
        }
    }
}

static hex any_open_tile(const signals_map *map, sim_random *random)
{
    return open_tile_near(map, hex_at(map->side / 2, map->side / 2), map->side / 2, random);
}

/* One emitter on half the tiles, of all ages, and one in eight of them fading. Each run of `group`
 * emitters shares a type and a neighbourhood. */
static void fill_field(signals_field *field, uint32_t group, sim_random *random)
{
    need(signals_field_init(field, SIGNALS_MAX_SIDE, SIGNALS_MAX_TYPES, sim_simd_best()));
    signals_generate_ground(&field->map, random);
    hex centre = {0};
    for (uint32_t i = 0; i < EMITTERS; i++) {
        if (i % group == 0) {
            centre = any_open_tile(&field->map, random);
        }
        hex tile = centre;
        for (int32_t span = CLUSTER_SPAN; signals_emitters_on_tile(&field->emitters, tile) != 0;) {
            tile = open_tile_near(&field->map, centre, span++, random);
        }
        const uint32_t type = i / group % SIGNALS_MAX_TYPES;
        field->now = -sim_random_between(random, 1, 2 * SIGNALS_MAX_AGE);
        need(signals_field_switch(field, type, tile, true));
        if (sim_random_below(random, 8) == 0) {
            field->now /= 4;
            need(signals_field_switch(field, type, tile, false));
        }
    }
    field->now = 0;
}

static query query_anywhere(const signals_field *field, sim_random *random)
{
    const hex tile = any_open_tile(&field->map, random);
    return (query){tile, sim_random_below(random, SIGNALS_MAX_TYPES)};
}

static query query_in_cluster(const signals_field *field, sim_random *random)
{
    const signals_emitter *emitter = &field->emitters.rows[sim_random_below(random, EMITTERS)];
    return (query){open_tile_near(&field->map, emitter->tile, CLUSTER_SPAN, random), emitter->type};
}

static uint64_t look_gradient(const signals_field *field, query asked)
{
    uint64_t values[HEX_AROUND];
    signals_field_sense(field, asked.type, asked.tile, values);
    return values[HEX_HERE] + signals_uphill(values);
}

static uint64_t look_goal(const signals_field *field, query asked)
{
    return signals_field_draw(field, asked.tile, sim_hash(asked.type, asked.tile.q, asked.tile.r));
}

static uint64_t look_all(const signals_field *field, query asked)
{
    uint64_t values[SIGNALS_MAX_TYPES];
    return signals_field_all(field, asked.tile, values);
}

typedef struct workload {
    const char *name;
    query (*ask)(const signals_field *field, sim_random *random);
    lookup look;
    uint32_t count; /* in each round, all new, so that no round finds the last one's cache lines */
    double target;
    uint32_t ahead; /* how many lookups early each is announced, as the units do; zero for never */
} workload;

static double time_lookups(const signals_field *field, const workload *work, uint64_t *digest)
{
    query *queries = malloc(work->count * sizeof *queries);
    need(queries != NULL);
    sim_random random;
    sim_random_init(&random, SEED, "queries");
    double samples[ROUNDS];
    for (uint32_t round = 0; round < ROUNDS; round++) {
        for (uint32_t i = 0; i < work->count; i++) {
            queries[i] = work->ask(field, &random);
        }
        const double start = bench_thread_seconds();
        for (uint32_t i = 0; i < work->count; i++) {
            if (work->ahead > 0 && i + work->ahead < work->count) {
                const query coming = queries[i + work->ahead];
                signals_field_expect(field, coming.type, coming.tile);
            }
            *digest += work->look(field, queries[i]);
        }
        samples[round] = (bench_thread_seconds() - start) * 1e9 / work->count;
    }
    free(queries);
    return bench_percentile(samples, ROUNDS, 0.5);
}

static void report_lookups(signals_field *field, const workload *work)
{
    uint64_t plain_digest = 0;
    field->paths = signals_paths_choose(SIM_SIMD_OFF);
    const double plain = time_lookups(field, work, &plain_digest);
    uint64_t digest = 0;
    field->paths = signals_paths_choose(sim_simd_best());
    const double tuned = time_lookups(field, work, &digest);
    if (digest != plain_digest || digest == 0) {
        bench_fail("the plain and the tuned lookups disagree, or found nothing");
    }
    bench_figure(work->name, tuned, "ns", work->target > 0 ? BENCH_AT_MOST : BENCH_NO_TARGET,
                 work->target);
    if (work->look == look_gradient) {
        bench_ratio("  against --simd off", tuned, plain, "ns", BENCH_NO_TARGET, 0);
    }
}

static void measure_lookups(void)
{
    static const workload spread[] = {
        {"value and gradient, with walls, one at a time", query_anywhere, look_gradient, 100000,
         500, 0},
        {"the same, prefetched as the units' lookups are", query_anywhere, look_gradient, 100000,
         500, 2},
        {"a goal drawn over all types", query_anywhere, look_goal, 50000, 0, 0},
        {"the values of all types", query_anywhere, look_all, 1000, 0, 0}};
    static const workload clustered[] = {{"value and gradient, clusters of 50: anywhere",
                                          query_anywhere, look_gradient, 50000, 0, 0},
                                         {"value and gradient, clusters of 50: at one",
                                          query_in_cluster, look_gradient, 5000, 0, 0}};
    bench_heading("Signal lookups: 10^6 tiles, 1,000 types, 500,000 emitters");
    sim_random random;
    sim_random_init(&random, SEED, "field");
    signals_field field;
    fill_field(&field, 1, &random);
    for (size_t i = 0; i < RETICK_COUNT(spread); i++) {
        report_lookups(&field, &spread[i]);
    }
    signals_field_free(&field);
    fill_field(&field, CLUSTER_EMITTERS, &random);
    for (size_t i = 0; i < RETICK_COUNT(clustered); i++) {
        report_lookups(&field, &clustered[i]);
    }
    signals_field_free(&field);
}

/* The median CPU time of a second of play, on one thread. */
static double time_game(signals_world *world, uint32_t seconds)
{
    const sim_host host = {0};
    double samples[WARM_UP_SECONDS];
    for (uint32_t second = 0; second < seconds; second++) {
        const double start = bench_process_seconds();
        for (uint32_t tick = 0; tick < SIM_TICKS_PER_SECOND; tick++) {
            signals_command commands[SIGNALS_BOT_COMMANDS];
            const size_t count = signals_bot(world, true, commands);
            signals_tick(world, &host, commands, count);
        }
        samples[second] = bench_process_seconds() - start;
    }
    return bench_percentile(samples, seconds, 0.5);
}

/* Diffusion alone, without emitting or any lookup. Layers take turns with one spare. */
static double time_diffusion(const signals_field *field)
{
    signals_reference reference;
    need(signals_reference_init(&reference, &field->map));
    uint32_t *layers[DIFFUSED_LAYERS + 1];
    for (uint32_t i = 0; i <= DIFFUSED_LAYERS; i++) {
        layers[i] = calloc(reference.size, sizeof *layers[i]);
        need(layers[i] != NULL);
    }
    for (uint32_t i = 0; i < field->emitters.count; i++) {
        const signals_emitter *emitter = &field->emitters.rows[i];
        if (emitter->type < DIFFUSED_LAYERS) {
            signals_reference_emit(&reference, layers[emitter->type], emitter->tile, 1U << 20);
        }
    }
    double samples[ROUNDS];
    for (uint32_t round = 0; round < ROUNDS; round++) {
        const double start = bench_process_seconds();
        for (uint32_t i = 0; i < DIFFUSED_LAYERS; i++) {
            uint32_t *const before = layers[i];
            signals_reference_diffuse(&reference, before, layers[DIFFUSED_LAYERS]);
            layers[i] = layers[DIFFUSED_LAYERS];
            layers[DIFFUSED_LAYERS] = before;
        }
        samples[round] = (bench_process_seconds() - start) / DIFFUSED_LAYERS;
    }
    for (uint32_t i = 0; i <= DIFFUSED_LAYERS; i++) {
        free(layers[i]);
    }
    signals_reference_free(&reference);
    return bench_percentile(samples, ROUNDS, 0.5) * field->emitters.type_count *
           DIFFUSIONS_A_SECOND;
}

static double peak_megabytes(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (double)usage.ru_maxrss * 1024 / 1e6;
}

static void measure_game(void)
{
    signals_world world;
    need(signals_generate(&world, SIGNALS_MAX_UNITS, SEED, sim_simd_best()));
    time_game(&world, WARM_UP_SECONDS);
    const uint64_t delivered_before = world.totals.delivered;
    const double game = time_game(&world, MEASURED_SECONDS);
    const double memory = peak_megabytes();
    const double diffusion = time_diffusion(&world.field);

    bench_heading("A second of Signals: 10^6 tiles, 1,000 types, 100,000 units");
    bench_ratio("CPU of the whole game, against diffusion alone at 2 Hz", game * 1e3,
                diffusion * 1e3, "ms", BENCH_AT_LEAST, 10);
    bench_ratio("the same on one core, against real time", game * 1e3, 1e3, "ms", BENCH_AT_LEAST,
                1);
    bench_figure("peak memory", memory, "MB", BENCH_AT_MOST, 500);
    bench_figure("emitters, in thousands", world.field.emitters.count / 1e3, "", BENCH_NO_TARGET,
                 0);
    bench_figure("items delivered a second",
                 (double)(world.totals.delivered - delivered_before) / MEASURED_SECONDS, "",
                 BENCH_NO_TARGET, 0);
    printf("  Diffusion is timed on %d of the types, and scaled to all.\n", DIFFUSED_LAYERS);
    signals_world_free(&world);
}

int main(void)
{
    measure_game(); /* first, so that the peak memory is its own */
    measure_lookups();
    return 0;
}
