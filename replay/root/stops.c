/* Says where a debugger finds a step again: which instruction, and which of its runs in the tick.
 */
#include "replay/root/search.h"

/* For each block, the instruction's place in it plus one, or zero. */
static uint8_t *find_in_blocks(const rtk_step_log *log, uint64_t address)
{
    uint8_t *places = rtk_allocate(NULL, log->blocks.count);
    for (size_t block = 0; places != NULL && block < log->blocks.count; block++) {
        for (uint32_t i = 0; i < log->blocks.items[block].length; i++) {
            if (log->blocks.items[block].instructions[i].address == address) {
                places[block] = (uint8_t)(i + 1);
            }
        }
    }
    return places;
}

static void count_runs(rtk_step_log *log, rtk_step step, rtk_stop *stop)
{
    uint8_t *places = find_in_blocks(log, rtk_step_instruction(log, step)->address);
    const uint64_t from = rtk_step_time(log, log->ticks.items[stop->tick].first);
    const uint64_t until = rtk_step_time(log, step);
    const rtk_step_thread *thread = rtk_step_thread_of(log, step);
    for (uint32_t run = 0; places != NULL && run < log->runs.count; run++) {
        const rtk_step first = run * RTK_MAX_BLOCK_LENGTH;
        const uint8_t place = places[rtk_step_block(log, first) - log->blocks.items];
        const uint64_t time = place > 0 ? rtk_step_time(log, first + place - 1) : UINT64_MAX;
        if (time >= from && time <= until) {
            stop->count++;
            stop->is_shared |= rtk_step_thread_of(log, first) != thread;
        }
    }
    log->out_of_memory |= places == NULL;
    rtk_release(NULL, places);
}

void rtk_find_stops(rtk_search *search, const rtk_difference *difference, rtk_stop stops[2])
{
    const rtk_root_query *query = search->query;
    for (uint32_t side = 0; side < 2; side++) {
        rtk_step_log *log = &difference->pair->logs[side];
        const rtk_step step = rtk_step_in_game(log, difference->before[side]);
        const rtk_loaded_file *module =
            step != RTK_NO_STEP ? rtk_step_site(log, step)->module : NULL;
        stops[side] = (rtk_stop){0};
        /* Where no two runs are alike, no other run has this step. */
        if (module == NULL || search->is_whole_run) {
            continue;
        }
        stops[side] =
            (rtk_stop){.program = rtk_finding_copy(search->finding, query->programs[side]),
                       .module = rtk_finding_copy(search->finding, module->file->path),
                       .offset = rtk_step_instruction(log, step)->address - module->place.bias,
                       .tick = rtk_step_tick(log, step),
                       .start_at = query->envs[side].start_at,
                       .traced_frame = query->frame,
                       .binds_lazily = search->binds_lazily};
        count_runs(log, step, &stops[side]);
    }
}
