/* The hazard `order`: shoals are dealt out to threads, which share one random stream. A lock makes
 * that safe, but the scheduler decides which shoal gets which number. With one thread it is right.
 */
#include "sim/hazards/hazards.h"

#include "sim/boids/shoals.h"
#include "sim/core/threads.h"

enum { MOST_TASKS = 4, LEAST_SHOALS_PER_TASK = 2 };

typedef struct task {
    boids_world *world;
    sim_monitor *lock;
    uint32_t first;
    uint32_t stride;
    sim_thread thread;
    bool started;
} task;

static sim_thread_result SIM_THREAD_CALL turn_shoals(void *argument)
{
    const task *mine = argument;
    boids_world *world = mine->world;
    sim_random *stream = &world->streams[BOIDS_STREAM_SHOALS];
    for (uint32_t i = mine->first; i < world->shoal_count; i += mine->stride) {
        boids_shoal *shoal = &world->shoals[i];
        sim_monitor_lock(mine->lock);
        const fix16_t turn =
            SIM_DRAW(world->host.recorder, stream, -BOIDS_SHOAL_TURN, BOIDS_SHOAL_TURN);
        shoal->heading = (shoal->heading + turn + SIM_ONE) % SIM_ONE;
        sim_monitor_unlock(mine->lock);
    }
    return 0;
}

static void wander_in_parallel(boids_world *world)
{
    sim_monitor lock;
    if (!boids_second_ends(world) || !sim_monitor_init(&lock)) {
        return;
    }
    const int32_t threads = sim_min((int32_t)sim_pool_size(world->host.pool), MOST_TASKS);
    const uint32_t count =
        (uint32_t)sim_clamp(world->shoal_count / LEAST_SHOALS_PER_TASK, 1, threads);
    task tasks[MOST_TASKS];
    for (uint32_t i = 0; i < count; i++) {
        tasks[i] = (task){.world = world, .lock = &lock, .first = i, .stride = count};
        tasks[i].started = count > 1 && sim_thread_start(&tasks[i].thread, turn_shoals, &tasks[i]);
    }
    for (uint32_t i = 0; i < count; i++) {
        if (tasks[i].started) {
            sim_thread_join(tasks[i].thread);
        } else {
            turn_shoals(&tasks[i]);
        }
    }
    sim_monitor_free(&lock);
}

static const boids_hazard hooks = {BOIDS_PHASE_WANDER, wander_in_parallel, 0};

const sim_hazard hazard_order = {.name = "order",
                                 .scenario = "boids",
                                 .about = "the update order depends on how threads are scheduled",
                                 .hooks = &hooks};
