/* Works the recorder's worker and the simulation's thread pool, for ThreadSanitizer to watch.
 * The argument is a part: worker, recorders, pool, or race, which is a race to prove the tool. */
#include "sim/core/match.h"
#include "tests/faults/game.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "sim/program/scenarios.h"

enum { THREADS = 4, FRAMES = 120, UNITS = 300 };

static void require(bool holds, const char *claim)
{
    if (!holds) {
        fprintf(stderr, "It is not so that %s\n", claim);
        exit(1);
    }
}

static void *allocate(size_t size, void *user)
{
    atomic_long *left = user;
    return atomic_fetch_sub_explicit(left, 1, memory_order_relaxed) == 0 ? NULL : malloc(size);
}

static void release(void *block, size_t size, void *user)
{
    (void)size;
    (void)user;
    free(block);
}

static int play(game_plan plan)
{
    plan.frames = FRAMES;
    plan.desc.flags |= RETICK_IGNORE_ENVIRONMENT;
    game_outcome outcome = game_play(&plan);
    require(outcome.frames == FRAMES, "the game runs to its end");
    rtk_buffer_free(&outcome.log);
    return outcome.result;
}

static void work_the_worker(void)
{
    const retick_desc dumps = {.level = RETICK_LEVEL_DUMPS, .snapshot_every = 5};
    require(play((game_plan){.desc = dumps, .units = UNITS}) == RETICK_OK, "dumps are recorded");
    require(play((game_plan){.desc = dumps, .rolls_back = true}) == RETICK_OK, "rollbacks are");
    require(play((game_plan){.desc = {.history_frames = 8}, .sees_desync = true}) == RETICK_OK,
            "a history is");

    game_outcome recorded = game_play(&(game_plan){.frames = FRAMES});
    require(play((game_plan){.desc = dumps, .replay = rtk_buffer_span(&recorded.log)}) == RETICK_OK,
            "a replay is");
    rtk_buffer_free(&recorded.log);

    /* A failure on either side must reach the other without a race. */
    atomic_long left = -1;
    for (long nth = 0; left < 0; nth += 3) {
        game_plan plan = {.desc = dumps};
        left = nth;
        plan.desc.allocator = (retick_allocator){allocate, release, &left};
        play(plan);
    }
}

static void *record_alone(void *unused)
{
    require(play((game_plan){.desc = {.level = RETICK_LEVEL_DUMPS}}) == RETICK_OK,
            "recorders work side by side");
    return unused;
}

static void run_on_threads(void *(*work)(void *))
{
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        require(pthread_create(&threads[i], NULL, work, NULL) == 0, "a thread starts");
    }
    for (size_t i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
    }
}

static sim_writer final_state(const sim_scenario *scenario, uint32_t threads)
{
    enum { MATCH_FRAMES = 8 };
    const sim_match_desc desc = {.scenarios = sim_scenarios,
                                 .scenario = scenario->name,
                                 .frames = MATCH_FRAMES,
                                 .threads = threads};
    sim_match match;
    sim_error error = {""};
    sim_writer state = {0};
    require(sim_match_open(&match, &desc, &error), error.message);
    require(sim_pool_size(match.host.pool) == threads, "the pool has its threads");
    while (sim_match_step_bot(&match)) {
    }
    sim_match_save(&match, &state);
    require(sim_match_close(&match, &error), error.message);
    return state;
}

static void work_the_pool(void)
{
    for (const sim_scenario *const *scenario = sim_scenarios; *scenario != NULL; scenario++) {
        sim_writer two = final_state(*scenario, 2);
        sim_writer many = final_state(*scenario, THREADS);
        require(rtk_span_equal((rtk_span){two.bytes, two.size}, (rtk_span){many.bytes, many.size}),
                "any number of threads gives the same state");
        sim_writer_free(&two);
        sim_writer_free(&many);
    }
}

static void *race(void *unused)
{
    static volatile int shared;
    shared++;
    return unused;
}

int main(int count, char **words)
{
    const char *part = count == 2 ? words[1] : "";
    if (strcmp(part, "worker") == 0) {
        work_the_worker();
    } else if (strcmp(part, "recorders") == 0) {
        run_on_threads(record_alone);
    } else if (strcmp(part, "pool") == 0) {
        work_the_pool();
    } else {
        require(strcmp(part, "race") == 0, "a part is named");
        run_on_threads(race);
    }
    return 0;
}
