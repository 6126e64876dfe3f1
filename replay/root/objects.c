/* Tells whether two pointers, one from each side, are to the same thing. Their numbers say little,
 * since the sides' globals, blocks and stacks lie at different addresses. A global is known by its
 * symbol, a block by its place in the order of allocations, and a local by its function's frame. */
#include "replay/root/log_pair.h"

#include "replay/root/sequences.h"

#include <stdlib.h>

enum { LOWEST_ADDRESS = 1 << 16, THREAD_LOCAL_REACH = 1 << 16, SCORE_OF_SIZE = 1 };

rtk_step rtk_allocation_step(const rtk_step_log *log, uint32_t allocation)
{
    /* A reallocation logs a free and an allocation, and its step has the serial of the second. */
    const rtk_allocation_record *record = log->allocations.items[allocation];
    const size_t index = RTK_COUNT_UP_TO(&log->noted, serial, record->serial - 1);
    const bool is_traced =
        index < log->noted.count && record->tick >= log->end->first_tick &&
        log->noted.items[index].serial <= record->serial + (record->kind == RTK_FREED);
    return is_traced ? log->noted.items[index].step : RTK_NO_STEP;
}

static int by_address(const void *one, const void *other)
{
    const rtk_heap_block *blocks[2] = {one, other};
    if (blocks[0]->start != blocks[1]->start) {
        return blocks[0]->start < blocks[1]->start ? -1 : 1;
    }
    return blocks[0]->allocation < blocks[1]->allocation ? -1 : 1;
}

/* Keeps the blocks that were live during the steps, and the last one at each other address. */
static bool read_heap(rtk_heap *heap, const rtk_step_log *log)
{
    rtk_number_map latest = {0};
    bool read = true;
    for (uint32_t i = 0; read && i < log->allocations.count; i++) {
        const rtk_allocation_record *record = log->allocations.items[i];
        const uint64_t time = record->tick >= log->end->first_tick
                                  ? rtk_step_time(log, rtk_allocation_step(log, i))
                                  : 0;
        const rtk_heap_block block = {.start = record->address,
                                      .size = record->size,
                                      .allocation = i,
                                      .allocated_at = time,
                                      .freed_at = UINT64_MAX};
        uint32_t *number = rtk_number_map_at(&latest, record->address);
        rtk_heap_block *last = *number > 0 ? &heap->blocks.items[*number - 1] : NULL;
        if (record->kind == RTK_FREED && last != NULL) {
            last->release = i;
            last->freed_at = time;
        } else if (record->kind != RTK_FREED && last != NULL && last->freed_at == 0 && time == 0) {
            *last = block;
        } else if (record->kind != RTK_FREED) {
            read = RTK_LIST_ADD(&heap->blocks, block);
            *number = (uint32_t)heap->blocks.count;
        }
    }
    read = read && !latest.failed;
    rtk_number_map_free(&latest);
    if (heap->blocks.items == NULL) {
        return read;
    }
    qsort(heap->blocks.items, heap->blocks.count, sizeof *heap->blocks.items, by_address);
    for (size_t i = 0; i < heap->blocks.count; i++) {
        rtk_heap_block *block = &heap->blocks.items[i];
        block->reach = i > 0 && block[-1].reach > block->start + block->size
                           ? block[-1].reach
                           : block->start + block->size;
    }
    return read;
}

typedef struct allocation_lists {
    rtk_log_pair *pair;
    RTK_LIST(uint32_t) sides[2];
    size_t paired;
} allocation_lists;

static uint32_t score_allocations(const void *user, size_t left, size_t right)
{
    const allocation_lists *lists = user;
    const rtk_step_log *logs = lists->pair->logs;
    const rtk_allocation_record *one = logs[0].allocations.items[lists->sides[0].items[left]];
    const rtk_allocation_record *other = logs[1].allocations.items[lists->sides[1].items[right]];
    if (one->size != other->size || one->tick >= logs[0].ticks.count ||
        other->tick >= logs[1].ticks.count) {
        return 0;
    }
    return lists->pair->tick_indexes[0][one->tick] == lists->pair->tick_indexes[1][other->tick]
               ? SCORE_OF_SIZE
               : 0;
}

static void pair_allocations(void *user, size_t left, size_t right)
{
    allocation_lists *lists = user;
    const uint32_t indexes[2] = {lists->sides[0].items[left], lists->sides[1].items[right]};
    lists->pair->heaps[0].counterparts[indexes[0]] = indexes[1] + 1;
    lists->pair->heaps[1].counterparts[indexes[1]] = indexes[0] + 1;
    if (left == lists->paired && right == lists->paired++) {
        lists->pair->alike_allocations = indexes[0] < indexes[1] ? indexes[0] + 1 : indexes[1] + 1;
    }
}

bool rtk_heaps_read(rtk_log_pair *pair)
{
    allocation_lists lists = {.pair = pair};
    bool read = true;
    for (uint32_t side = 0; read && side < 2; side++) {
        const rtk_step_log *log = &pair->logs[side];
        pair->heaps[side].counterparts =
            rtk_arena_allocate(&pair->arena, (log->allocations.count + 1) * sizeof(uint32_t));
        read = pair->heaps[side].counterparts != NULL && read_heap(&pair->heaps[side], log);
        for (uint32_t i = 0; read && i < log->allocations.count; i++) {
            read =
                log->allocations.items[i]->kind == RTK_FREED || RTK_LIST_ADD(&lists.sides[side], i);
        }
    }
    const rtk_sequences sequences = {{lists.sides[0].count, lists.sides[1].count},
                                     score_allocations,
                                     SCORE_OF_SIZE,
                                     pair_allocations,
                                     &lists};
    read = read && rtk_sequences_align(&sequences);
    rtk_release(NULL, lists.sides[0].items);
    rtk_release(NULL, lists.sides[1].items);
    return read;
}

/* The block that last held an address by some time. A pointer just past a block counts as its. */
static const rtk_heap_block *block_at(const rtk_heap *heap, uint64_t address, uint64_t time)
{
    const rtk_heap_block *best = NULL;
    for (size_t i = RTK_COUNT_UP_TO(&heap->blocks, start, address);
         i-- > 0 && heap->blocks.items[i].reach >= address;) {
        const rtk_heap_block *block = &heap->blocks.items[i];
        const bool holds = address - block->start < block->size + (block->freed_at >= time);
        if (holds && block->allocated_at <= time &&
            (best == NULL || block->allocation > best->allocation)) {
            best = block;
        }
        if (best != NULL && best->freed_at >= time) {
            break;
        }
    }
    return best;
}

static const rtk_step_call *frame_holding(const rtk_step_log *log, rtk_step step, uint64_t address)
{
    const rtk_step_call *call = rtk_step_call_of(log, step);
    if (rtk_mapping_at(log, call->stack) != rtk_mapping_at(log, address)) {
        return NULL;
    }
    while (call->outer != RTK_NO_CALL && call->stack <= address) {
        call = &log->calls.items[call->outer];
    }
    return call->outer != RTK_NO_CALL ? call : NULL;
}

rtk_object rtk_object_at(const rtk_log_pair *pair, uint32_t side, rtk_step step, uint64_t address)
{
    const rtk_step_log *log = &pair->logs[side];
    const uint64_t time = rtk_step_time(log, step);
    rtk_object object = {.kind = RTK_OBJECT_NONE};
    if (address < LOWEST_ADDRESS) {
        return object;
    }
    const rtk_mapping_record *mapping = rtk_mapping_at(log, address);
    const uint64_t thread_local_base = rtk_step_thread_of(log, step)->record->thread_local_base;
    object.is_constant = mapping != NULL && !mapping->is_writable;
    if (mapping != NULL && (object.module = rtk_module_at(log, address)) != NULL) {
        object.kind = RTK_OBJECT_GLOBAL;
        object.offset = address - object.module->place.bias;
    } else if ((object.block = block_at(&pair->heaps[side], address, time)) != NULL) {
        object.kind = RTK_OBJECT_HEAP;
        object.offset = address - object.block->start;
        object.is_freed = object.block->freed_at < time;
    } else if (mapping != NULL && mapping->is_stack && address >= log->end->command_line) {
        object.kind = RTK_OBJECT_COMMAND_LINE;
    } else if (mapping != NULL && (object.owner = frame_holding(log, step, address)) != NULL) {
        object.kind = RTK_OBJECT_STACK;
        object.offset = object.owner->stack - address;
    } else if (mapping != NULL) {
        object.offset = thread_local_base - address;
        object.kind =
            object.offset < THREAD_LOCAL_REACH ? RTK_OBJECT_THREAD_LOCAL : RTK_OBJECT_OTHER;
    }
    return object;
}

static bool global_counterpart(const rtk_log_pair *pair, uint32_t side, const rtk_object *object,
                               uint64_t *counterpart)
{
    const rtk_step_log *other = &pair->logs[!side];
    for (size_t i = 0; i < other->modules.count; i++) {
        if (other->modules.items[i].file == object->module->file) {
            *counterpart = other->modules.items[i].place.bias + object->offset;
            return true;
        }
    }
    rtk_debug_info *info = rtk_code_file_info(object->module->file);
    const rtk_symbol *symbol = rtk_debug_info_symbol(info, object->offset);
    for (size_t i = 0; symbol != NULL && i < other->modules.count; i++) {
        const rtk_loaded_file *module = &other->modules.items[i];
        const rtk_symbol *found =
            module->file->is_system
                ? NULL
                : rtk_debug_info_counterpart(rtk_code_file_info(module->file), info, symbol);
        if (found != NULL) {
            *counterpart = module->place.bias + found->offset + (object->offset - symbol->offset);
            return true;
        }
    }
    return false;
}

static bool heap_counterpart(const rtk_log_pair *pair, uint32_t side, const rtk_object *object,
                             uint64_t *counterpart)
{
    const uint32_t number = pair->heaps[side].counterparts[object->block->allocation];
    *counterpart =
        number > 0 ? pair->logs[!side].allocations.items[number - 1]->address + object->offset : 0;
    return number > 0;
}

static bool has_one_compiler(const rtk_log_pair *pair, const rtk_symbol *const functions[2])
{
    const char *producers[2];
    for (uint32_t side = 0; side < 2; side++) {
        producers[side] = rtk_debug_info_producer(
            rtk_code_file_info(pair->logs[side].modules.items[0].file), functions[side]->offset);
    }
    return producers[0] == NULL || producers[1] == NULL || strcmp(producers[0], producers[1]) == 0;
}

/* Frames are laid out alike if their functions are of one name, one size and one compiler. */
static bool stack_counterpart(const rtk_log_pair *pair, uint32_t side, const rtk_step steps[2],
                              const rtk_object *object, uint64_t *counterpart)
{
    const rtk_symbol *function = object->owner->function;
    const rtk_step_log *other = &pair->logs[!side];
    uint32_t inner_namesakes = 0;
    for (const rtk_step_call *call = rtk_step_call_of(&pair->logs[side], steps[side]);
         call != object->owner; call = &pair->logs[side].calls.items[call->outer]) {
        inner_namesakes += call->function == function;
    }
    for (const rtk_step_call *call = rtk_step_call_of(other, steps[!side]);
         function != NULL && call->outer != RTK_NO_CALL; call = &other->calls.items[call->outer]) {
        if (call->function != NULL && call->function->name_hash == function->name_hash &&
            inner_namesakes-- == 0) {
            *counterpart = call->stack - object->offset;
            const rtk_symbol *const functions[2] = {side == 0 ? function : call->function,
                                                    side == 0 ? call->function : function};
            return call->function->size == function->size && has_one_compiler(pair, functions);
        }
    }
    return false;
}

static bool counterpart_of(const rtk_log_pair *pair, uint32_t side, const rtk_step steps[2],
                           const rtk_object *object, uint64_t *counterpart)
{
    switch (object->kind) {
    case RTK_OBJECT_GLOBAL:
        return global_counterpart(pair, side, object, counterpart);
    case RTK_OBJECT_HEAP:
        return heap_counterpart(pair, side, object, counterpart);
    case RTK_OBJECT_STACK:
        return stack_counterpart(pair, side, steps, object, counterpart);
    case RTK_OBJECT_THREAD_LOCAL:
        *counterpart =
            rtk_step_thread_of(&pair->logs[!side], steps[!side])->record->thread_local_base -
            object->offset;
        return pair->logs[0].modules.items[0].file == pair->logs[1].modules.items[0].file;
    default:
        return false;
    }
}

bool rtk_address_counterpart(const rtk_log_pair *pair, uint32_t side, const rtk_step steps[2],
                             uint64_t address, uint64_t *counterpart)
{
    const rtk_object object = rtk_object_at(pair, side, steps[side], address);
    return counterpart_of(pair, side, steps, &object, counterpart);
}

/* Equal addresses are one object, unless both sides surely allocated another block there. */
static rtk_likeness compare_equal_addresses(const rtk_log_pair *pair, const rtk_object objects[2])
{
    const bool is_other = objects[0].block != NULL && objects[1].block != NULL &&
                          !objects[0].is_freed && !objects[1].is_freed &&
                          objects[0].block->allocation < pair->alike_allocations &&
                          objects[1].block->allocation < pair->alike_allocations &&
                          pair->heaps[0].counterparts[objects[0].block->allocation] !=
                              objects[1].block->allocation + 1;
    return is_other ? RTK_LIKENESS_OTHER_OBJECT : RTK_LIKENESS_EQUAL;
}

rtk_likeness rtk_compare_words(const rtk_log_pair *pair, const rtk_step steps[2],
                               const uint64_t values[2], uint64_t size)
{
    const rtk_likeness as_numbers =
        values[0] == values[1] ? RTK_LIKENESS_EQUAL : RTK_LIKENESS_OTHER_NUMBER;
    if (size < RTK_WORD_SIZE) {
        return as_numbers;
    }
    const rtk_object objects[2] = {rtk_object_at(pair, 0, steps[0], values[0]),
                                   rtk_object_at(pair, 1, steps[1], values[1])};
    if (objects[0].kind == RTK_OBJECT_NONE || objects[1].kind == RTK_OBJECT_NONE) {
        return as_numbers;
    }
    if (values[0] == values[1]) {
        return compare_equal_addresses(pair, objects);
    }
    uint32_t known = 0;
    for (uint32_t side = 0; side < 2; side++) {
        uint64_t counterpart = 0;
        if (counterpart_of(pair, side, steps, &objects[side], &counterpart)) {
            if (counterpart == values[!side]) {
                return RTK_LIKENESS_SAME_OBJECT;
            }
            known++;
        }
    }
    const bool is_placed =
        objects[0].kind == RTK_OBJECT_GLOBAL || objects[1].kind == RTK_OBJECT_GLOBAL;
    if (known == 2 || (is_placed && known == 1 && objects[0].kind != objects[1].kind)) {
        return RTK_LIKENESS_OTHER_OBJECT;
    }
    return RTK_LIKENESS_UNKNOWN;
}
