/* Reads a step log's records, and numbers its runs. The tracer has just written the file, but a
 * game can overwrite its buffers or die, so sizes and block numbers are checked. */
#include "replay/root/step_log.h"

#include "record/base/limits.h"
#include "record/probe/protocol.h"
#include "replay/remote/copies.h"
#include "replay/symbols/system_library.h"
#include "support/text/escape.h"

#include <stdlib.h>

enum { RUNS_IN_GROUP = 128, MAX_RUNS = UINT32_MAX / RTK_MAX_BLOCK_LENGTH - 1 };

typedef struct logged_steps {
    uint64_t thread;
    rtk_span runs;
} logged_steps;

typedef struct log_reading {
    rtk_step_log *log;
    const rtk_path *copies;
    rtk_code_files *files;
    RTK_LIST(logged_steps) steps;
    uint64_t time;
    bool is_damaged;
} log_reading;

static rtk_code_file *open_code_file(rtk_code_files *files, const char *path)
{
    for (size_t i = 0; i < files->open.count; i++) {
        if (strcmp(files->open.items[i]->path, path) == 0) {
            return files->open.items[i];
        }
    }
    rtk_code_file *file = rtk_arena_allocate(&files->arena, sizeof *file);
    const char *copy = rtk_arena_copy(&files->arena, path, strlen(path));
    if (file == NULL || copy == NULL || !RTK_LIST_ADD(&files->open, file)) {
        return NULL;
    }
    file->path = copy;
    return file;
}

rtk_debug_info *rtk_code_file_info(const rtk_code_file *file)
{
    rtk_code_file *opening = (rtk_code_file *)file;
    if (!file->is_open) {
        opening->is_open = true;
        opening->info = rtk_debug_info_open(file->path, file->is_system);
    }
    return file->info;
}

void rtk_code_files_free(rtk_code_files *files)
{
    for (size_t i = 0; i < files->open.count; i++) {
        rtk_debug_info_close(files->open.items[i]->info);
    }
    rtk_release(NULL, files->open.items);
    rtk_arena_free(&files->arena);
}

static size_t least_size(rtk_record_kind kind)
{
    static const size_t sizes[] = {[RTK_RECORD_MACHINE] = sizeof(rtk_machine_record),
                                   [RTK_RECORD_BLOCK] =
                                       sizeof(rtk_block_record) + sizeof(rtk_instruction),
                                   [RTK_RECORD_THREAD] = sizeof(rtk_thread_record),
                                   [RTK_RECORD_STEPS] = sizeof(rtk_steps_record),
                                   [RTK_RECORD_TICK] = sizeof(rtk_tick_record),
                                   [RTK_RECORD_FRAME] = sizeof(rtk_frame_record),
                                   [RTK_RECORD_ALLOCATION] = sizeof(rtk_allocation_record),
                                   [RTK_RECORD_TEXT] = sizeof(rtk_text_record) + 1,
                                   [RTK_RECORD_MODULE] = sizeof(rtk_module_record) + 1,
                                   [RTK_RECORD_MAPPING] = sizeof(rtk_mapping_record),
                                   [RTK_RECORD_END] = sizeof(rtk_end_record)};
    return kind >= RTK_RECORD_MACHINE && kind <= RTK_RECORD_END ? sizes[kind] : SIZE_MAX;
}

static bool add_block(log_reading *reading, const rtk_block_record *record, size_t size)
{
    reading->is_damaged |= record->length > RTK_MAX_BLOCK_LENGTH ||
                           record->data_size < sizeof(uint32_t) ||
                           size != sizeof *record + record->length * sizeof(rtk_instruction);
    const rtk_block block = {.instructions = (const rtk_instruction *)(record + 1),
                             .length = record->length,
                             .data_size = record->data_size};
    return RTK_LIST_ADD(&reading->log->blocks, block);
}

static bool add_module(log_reading *reading, const rtk_module_record *record)
{
    rtk_step_log *log = reading->log;
    const char *path = (const char *)(record + 1);
    rtk_buffer copy = {0};
    if (reading->copies != NULL) {
        rtk_put_remote_copy(&copy, reading->copies, path);
    }
    rtk_code_file *file =
        open_code_file(reading->files, reading->copies != NULL ? rtk_buffer_string(&copy) : path);
    rtk_buffer_free(&copy);
    if (file != NULL) {
        file->is_copy = reading->copies != NULL;
        file->is_system = log->modules.count > 0 && rtk_is_system_library(path);
    }
    return file != NULL && RTK_LIST_ADD(&log->modules, (rtk_loaded_file){file, *record});
}

/* False without memory. */
static bool add_record(log_reading *reading, rtk_record_kind kind, const void *body, size_t size)
{
    rtk_step_log *log = reading->log;
    const rtk_steps_record *steps = body;
    const rtk_tick_record *tick = body;
    switch (kind) {
    case RTK_RECORD_MACHINE:
        log->machine = body;
        return true;
    case RTK_RECORD_BLOCK:
        return add_block(reading, body, size);
    case RTK_RECORD_THREAD:
        return RTK_LIST_ADD(&log->threads, (rtk_step_thread){body, RTK_NO_STEP, RTK_NO_STEP});
    case RTK_RECORD_STEPS:
        return RTK_LIST_ADD(
            &reading->steps,
            (logged_steps){steps->thread, {(const uint8_t *)(steps + 1), size - sizeof *steps}});
    case RTK_RECORD_TICK:
        return RTK_LIST_ADD(&log->ticks, (rtk_tick){tick->frame, tick, RTK_NO_STEP, RTK_NO_STEP});
    case RTK_RECORD_FRAME:
        log->ticks.items[log->ticks.count - 1].frame = ((const rtk_frame_record *)body)->frame;
        return true;
    case RTK_RECORD_ALLOCATION:
        return log->end != NULL || RTK_LIST_ADD(&log->allocations, body);
    case RTK_RECORD_TEXT:
        return RTK_LIST_ADD(&log->texts, body);
    case RTK_RECORD_MODULE:
        return add_module(reading, body);
    case RTK_RECORD_MAPPING:
        return RTK_LIST_ADD(&log->mappings, *(const rtk_mapping_record *)body);
    default:
        log->end = body;
        return true;
    }
}

static bool read_records(log_reading *reading)
{
    rtk_cursor cursor = rtk_cursor_over(reading->log->bytes);
    bool added = RTK_LIST_ADD(&reading->log->ticks,
                              (rtk_tick){RTK_NO_FRAME, NULL, RTK_NO_STEP, RTK_NO_STEP});
    while (added && cursor.left > 0 && !reading->is_damaged) {
        const rtk_record_header *header = (const void *)rtk_get_bytes(&cursor, sizeof *header);
        const uint8_t *body =
            header != NULL ? rtk_get_bytes(&cursor, ((size_t)header->size + 7) & ~(size_t)7) : NULL;
        const bool has_text =
            body != NULL && (header->kind == RTK_RECORD_TEXT || header->kind == RTK_RECORD_MODULE);
        if (body == NULL || header->size < least_size(header->kind) ||
            (has_text && body[header->size - 1] != '\0')) {
            reading->is_damaged = true;
        } else {
            added = add_record(reading, header->kind, body, header->size);
        }
    }
    return added;
}

static bool note_native(rtk_step_log *log, const rtk_block *block)
{
    const rtk_step step = rtk_run_last_step(log, (uint32_t)log->runs.count - 1);
    const uint64_t serial = rtk_step_native(log, step).serial;
    if (block->instructions[block->length - 1].effect == RTK_EFFECT_EVENT) {
        return RTK_LIST_ADD(&log->events, step);
    }
    return serial == 0 || RTK_LIST_ADD(&log->noted, (rtk_noted_step){serial, step});
}

static bool add_run(log_reading *reading, uint32_t thread, const uint8_t *data, bool after_time)
{
    rtk_step_log *log = reading->log;
    const uint32_t run = (uint32_t)log->runs.count;
    rtk_step_group *group =
        log->groups.count > 0 ? &log->groups.items[log->groups.count - 1] : NULL;
    if (group == NULL || group->thread != thread || run - group->first_run == RUNS_IN_GROUP ||
        (after_time && log->threads.count > 1)) {
        if (!RTK_LIST_ADD(
                &log->groups,
                (rtk_step_group){.first_run = run, .thread = thread, .time = reading->time})) {
            return false;
        }
        group = &log->groups.items[log->groups.count - 1];
    }
    group->end_run = run + 1;
    return RTK_LIST_ADD(&log->runs,
                        (uint32_t)((size_t)(data - log->bytes.data) / sizeof(uint32_t)));
}

static bool read_runs(log_reading *reading, const logged_steps *record)
{
    rtk_step_log *log = reading->log;
    const uint8_t *end = record->runs.data + record->runs.size;
    bool after_time = true;
    for (const uint8_t *at = record->runs.data; end - at >= (ptrdiff_t)sizeof(uint32_t);) {
        const uint32_t number = rtk_load32(at);
        const rtk_block *block =
            number > 0 && number <= log->blocks.count ? &log->blocks.items[number - 1] : NULL;
        const size_t size = block != NULL ? block->data_size : RTK_TIME_SIZE;
        if ((number > 0 && block == NULL) || size > (size_t)(end - at) ||
            log->runs.count == MAX_RUNS) {
            reading->is_damaged = true;
            return true;
        }
        if (block == NULL) {
            reading->time = rtk_load64(at + sizeof number);
        } else if (!add_run(reading, (uint32_t)record->thread, at, after_time) ||
                   (block->instructions[0].is_native && !note_native(log, block))) {
            return false;
        }
        after_time = block == NULL;
        at += size;
    }
    return true;
}

static int by_thread(const void *one, const void *other)
{
    const logged_steps *records[2] = {one, other};
    if (records[0]->thread != records[1]->thread) {
        return records[0]->thread < records[1]->thread ? -1 : 1;
    }
    return records[0]->runs.data < records[1]->runs.data ? -1 : 1;
}

static bool read_threads(log_reading *reading)
{
    rtk_step_log *log = reading->log;
    size_t next = 0;
    if (reading->steps.count > 0) {
        qsort(reading->steps.items, reading->steps.count, sizeof *reading->steps.items, by_thread);
    }
    for (size_t index = 0; index < log->threads.count; index++) {
        rtk_step_thread *thread = &log->threads.items[index];
        const uint32_t first_run = (uint32_t)log->runs.count;
        for (; next < reading->steps.count && reading->steps.items[next].thread == index; next++) {
            if (!read_runs(reading, &reading->steps.items[next])) {
                return false;
            }
        }
        if (log->runs.count > first_run) {
            thread->first = first_run * RTK_MAX_BLOCK_LENGTH;
            thread->last = rtk_run_last_step(log, (uint32_t)log->runs.count - 1);
            if (!rtk_thread_read_calls(log, thread)) {
                return false;
            }
        }
    }
    return true;
}

/* Sorts by `serial`, which also serves for times. */
static int by_serial(const void *one, const void *other)
{
    const rtk_noted_step *steps[2] = {one, other};
    if (steps[0]->serial != steps[1]->serial) {
        return steps[0]->serial < steps[1]->serial ? -1 : 1;
    }
    return (steps[0]->step > steps[1]->step) - (steps[0]->step < steps[1]->step);
}

static bool rank_groups(rtk_step_log *log)
{
    const size_t count = log->groups.count;
    rtk_noted_step *order = rtk_allocate(NULL, (count + 1) * sizeof *order);
    log->groups_by_rank =
        rtk_arena_allocate(&log->arena, (count + 1) * sizeof *log->groups_by_rank);
    const bool allocated = order != NULL && log->groups_by_rank != NULL;
    for (uint32_t i = 0; allocated && i < count; i++) {
        order[i] = (rtk_noted_step){log->groups.items[i].time, i};
    }
    if (allocated && log->threads.count > 1) {
        qsort(order, count, sizeof *order, by_serial);
    }
    for (uint32_t rank = 0; allocated && rank < count; rank++) {
        log->groups_by_rank[rank] = order[rank].step;
        log->groups.items[order[rank].step].rank = rank;
    }
    rtk_release(NULL, order);
    if (log->noted.count > 0) {
        qsort(log->noted.items, log->noted.count, sizeof *log->noted.items, by_serial);
    }
    return allocated;
}

/* A game begins its frames on one thread, though the set-up may be on another. */
static void place_ticks(rtk_step_log *log)
{
    uint32_t tick = log->end->first_tick;
    log->ticks.items[tick].first = 0;
    log->ticks.items[tick].last = log->threads.items[0].last;
    for (size_t i = 0; i < log->events.count; i++) {
        const rtk_step event = log->events.items[i];
        const rtk_step_thread *thread = rtk_step_thread_of(log, event);
        if ((uint32_t)rtk_step_native(log, event).arguments[0] != RTK_TRACER_BEGIN) {
            continue;
        }
        if (event < log->ticks.items[tick].last) {
            log->ticks.items[tick].last = event;
        }
        if (event < thread->last && tick + 1 < log->ticks.count) {
            log->ticks.items[++tick].first = rtk_step_next(log, event);
            log->ticks.items[tick].last = thread->last;
        }
    }
    log->last_tick = tick;
}

static bool index_steps(log_reading *reading)
{
    rtk_step_log *log = reading->log;
    for (size_t i = 0; i < log->blocks.count; i++) {
        if (!rtk_block_describe(log, &log->blocks.items[i])) {
            return false;
        }
    }
    if (!read_threads(reading) || !rank_groups(log)) {
        return false;
    }
    reading->is_damaged |= log->runs.count == 0 || log->threads.items[0].last == RTK_NO_STEP ||
                           log->end->first_tick >= log->ticks.count;
    if (!reading->is_damaged) {
        place_ticks(log);
    }
    return true;
}

bool rtk_step_log_open(rtk_step_log *log, const char *path, const rtk_path *copies,
                       rtk_code_files *files, rtk_error *error)
{
    *log = (rtk_step_log){0};
    log_reading reading = {.log = log, .copies = copies, .files = files};
    if (!rtk_file_map(path, &log->bytes, error)) {
        return false;
    }
    bool read = read_records(&reading);
    reading.is_damaged |= log->machine == NULL;
    if (read && !reading.is_damaged && log->end != NULL && log->end->ending == RTK_TRACE_WHOLE) {
        read = index_steps(&reading);
    }
    rtk_release(NULL, reading.steps.items);
    if (!read) {
        return RTK_FAIL_MEMORY(error);
    }
    return !reading.is_damaged ||
           RTK_FAIL(error, RETICK_ERROR_DAMAGED, "the log of its steps is cut short or damaged");
}

void rtk_step_log_close(rtk_step_log *log)
{
    void *const lists[] = {log->blocks.items,      log->runs.items,    log->run_calls.items,
                           log->calls.items,       log->threads.items, log->groups.items,
                           log->ticks.items,       log->events.items,  log->noted.items,
                           log->allocations.items, log->texts.items,   log->modules.items,
                           log->mappings.items};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) {
        rtk_release(NULL, lists[i]);
    }
    rtk_arena_free(&log->arena);
    rtk_file_unmap(log->bytes);
    *log = (rtk_step_log){0};
}

const rtk_step_group *rtk_step_group_of(const rtk_step_log *log, rtk_step step)
{
    return &log->groups.items[RTK_COUNT_UP_TO(&log->groups, first_run, rtk_step_run(step)) - 1];
}

const rtk_step_thread *rtk_step_thread_of(const rtk_step_log *log, rtk_step step)
{
    return &log->threads.items[log->threads.count > 1 ? rtk_step_group_of(log, step)->thread : 0];
}

bool rtk_step_is_on_worker(const rtk_step_log *log, rtk_step step)
{
    return step != RTK_NO_STEP &&
           rtk_step_thread_of(log, step) !=
               rtk_step_thread_of(log, log->ticks.items[log->last_tick].first);
}

uint64_t rtk_step_time(const rtk_step_log *log, rtk_step step)
{
    if (step == RTK_NO_STEP) {
        return 0;
    }
    return ((uint64_t)(log->threads.count > 1 ? rtk_step_group_of(log, step)->rank : 0) << 32 |
            step) +
           1;
}

uint32_t rtk_step_tick(const rtk_step_log *log, rtk_step step)
{
    const uint64_t time = rtk_step_time(log, step);
    uint32_t low = log->end->first_tick;
    for (uint32_t high = log->last_tick; low < high;) {
        const uint32_t middle = high - (high - low) / 2;
        if (rtk_step_time(log, log->ticks.items[middle].first) <= time) {
            low = middle;
        } else {
            high = middle - 1;
        }
    }
    return low;
}

rtk_native_call rtk_step_native(const rtk_step_log *log, rtk_step step)
{
    rtk_native_call call;
    memcpy(&call, rtk_step_data(log, step) + sizeof(uint32_t), sizeof call);
    return call;
}

const char *rtk_step_text(const rtk_step_log *log, rtk_step step)
{
    const uint64_t serial =
        rtk_step_instruction(log, step)->is_native ? rtk_step_native(log, step).serial : 0;
    for (size_t i = 0; i < log->texts.count; i++) {
        if (log->texts.items[i]->serial == serial) {
            return (const char *)(log->texts.items[i] + 1);
        }
    }
    return NULL;
}

const rtk_loaded_file *rtk_module_at(const rtk_step_log *log, uint64_t address)
{
    for (size_t i = 0; i < log->modules.count; i++) {
        const rtk_loaded_file *module = &log->modules.items[i];
        if (address >= module->place.start && address < module->place.end) {
            return module;
        }
    }
    return NULL;
}

const rtk_mapping_record *rtk_mapping_at(const rtk_step_log *log, uint64_t address)
{
    const size_t count = RTK_COUNT_UP_TO(&log->mappings, start, address);
    return count > 0 && address <= log->mappings.items[count - 1].end
               ? &log->mappings.items[count - 1]
               : NULL;
}
