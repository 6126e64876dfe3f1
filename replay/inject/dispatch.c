/* Runs between blocks: finds or makes the copy of the next one, links the jump that led there, and
 * carries out what is not copied, which is system calls and the functions of native.c. */
#include "replay/inject/machine.h"

#include <string.h>
#include <sys/syscall.h>

enum { CACHE_SIZE = 1 << 30, TABLE_BITS = 21, MAX_BLOCKS = 1 << (TABLE_BITS - 1) };

/* Offsets in the tracer's part of the address space. */
static const uint64_t cache_offset = 0;
static const uint64_t blocks_offset = 1ULL << 30;
static const uint64_t table_offset = 3ULL << 29;

typedef struct cached_block {
    uint64_t address;
    uint8_t *entry; /* null if the dispatcher runs it */
    const rtk_native *native;
} cached_block;

static struct {
    uint8_t *code;
    uint8_t *room;
    cached_block *blocks; /* by number */
    uint32_t *table;      /* numbers, by the hash of an address */
    uint32_t block_count;
} cache;

static atomic_uint_fast64_t logical_time;

bool rtk_cache_open(void)
{
    cache.code = rtk_tracer_map(cache_offset, CACHE_SIZE, true);
    cache.room = cache.code;
    cache.blocks = rtk_tracer_map(blocks_offset, sizeof *cache.blocks * MAX_BLOCKS, false);
    cache.table = rtk_tracer_map(table_offset, sizeof *cache.table << TABLE_BITS, false);
    return cache.code != NULL && cache.blocks != NULL && cache.table != NULL;
}

/* Near addresses get near slots, so that a small program touches few pages of the table. */
static uint32_t *slot_of(uint64_t address)
{
    const uint32_t mask = (1U << TABLE_BITS) - 1;
    uint32_t index = (uint32_t)(address / 4 + (address >> 22) * 0x9e3779b1U) & mask;
    while (cache.table[index] != 0 && cache.blocks[cache.table[index]].address != address) {
        index = (index + 1) & mask;
    }
    return &cache.table[index];
}

/* Returns the block's number, or zero if it cannot be traced. */
static uint32_t add_block(uint64_t address, rtk_trace_ending *failure)
{
    static rtk_block_copy copy;
    const uint32_t number = cache.block_count + 1;
    cached_block block = {address, NULL, rtk_native_at(address)};
    if (number == MAX_BLOCKS || cache.room + RTK_MAX_BLOCK_CODE > cache.code + CACHE_SIZE) {
        *failure = RTK_TRACE_NO_ROOM;
        return 0;
    }
    if (block.native == NULL) {
        rtk_machine_copy_block(address, number, cache.code, cache.room, &copy);
    }
    if (block.native != NULL || copy.kind == RTK_BLOCK_SYSTEM_CALL) {
        copy.record.length = rtk_native_describe(block.native, address, copy.instructions);
        copy.record.data_size = sizeof(uint32_t) + sizeof(rtk_native_call);
    } else if (copy.kind == RTK_BLOCK_COPIED) {
        block.entry = copy.entry;
        cache.room = copy.end;
    } else {
        *failure = RTK_TRACE_UNKNOWN_INSTRUCTION;
        return 0;
    }
    rtk_step_output_put(RTK_RECORD_BLOCK, &copy.record, sizeof copy.record, copy.instructions,
                        copy.record.length * sizeof *copy.instructions);
    cache.blocks[number] = block;
    cache.block_count = number;
    return number;
}

/* Returns the number of the thread's next block, or zero if tracing has stopped. */
static uint32_t prepare_next(rtk_traced_thread *thread)
{
    rtk_tracer_lock();
    rtk_trace_ending failure = rtk_step_output_status();
    uint32_t number = 0;
    if (rtk_tracer_is_tracing() && failure == RTK_TRACE_WHOLE) {
        if (thread->cursor >= thread->buffer + RTK_STEP_BUFFER_SIZE - RTK_TIME_SIZE) {
            rtk_thread_flush(thread);
        }
        uint32_t *slot = slot_of(thread->next);
        number = *slot != 0 ? *slot : add_block(thread->next, &failure);
        *slot = number;
    }
    rtk_tracer_unlock();
    if (failure != RTK_TRACE_WHOLE) {
        rtk_tracer_stop(failure, thread->next);
    }
    return number;
}

static void log_run(rtk_traced_thread *thread, uint32_t number, const void *data, size_t size)
{
    memcpy(thread->cursor, &number, sizeof number);
    memcpy(thread->cursor + sizeof number, data, size);
    __atomic_store_n(&thread->cursor, thread->cursor + sizeof number + size, __ATOMIC_RELEASE);
}

static void log_time(rtk_traced_thread *thread)
{
    const uint64_t now = atomic_fetch_add(&logical_time, 1);
    log_run(thread, 0, &now, sizeof now);
}

static void run_function(rtk_traced_thread *thread, uint32_t number)
{
    uint64_t arguments[RTK_MAX_ARGUMENTS];
    rtk_native_call call = {0};
    const bool is_event = thread->next == (uintptr_t)rtk_machine_event_entry;
    rtk_machine_arguments(thread, arguments);
    memcpy(call.arguments, arguments, sizeof call.arguments);
    if (!is_event) {
        rtk_native_run(cache.blocks[number].native, arguments, &call);
    }
    call.stack = rtk_machine_return(thread, call.result);
    log_run(thread, number, &call, sizeof call);
    /* An event is logged first, since it may end the steps. */
    if (is_event) {
        rtk_tracer_on_traced_event((uint32_t)arguments[0], arguments[1]);
    }
}

static bool makes_child(uint64_t number)
{
    return number == SYS_clone || number == SYS_clone3 || number == SYS_fork || number == SYS_vfork;
}

/* Returns where the thread must go on, or zero if the call has been made. */
static uint64_t run_system_call(rtk_traced_thread *thread, uint32_t number)
{
    uint64_t arguments[RTK_MAX_ARGUMENTS];
    rtk_native_call call = {0};
    const uint64_t system_call = rtk_machine_system_arguments(thread, arguments);
    if (makes_child(system_call)) {
        return rtk_machine_clone(thread);
    }
    if (system_call == SYS_exit_group || system_call == SYS_execve) {
        rtk_tracer_stop(RTK_TRACE_WHOLE, 0);
    }
    /* The first ends the thread on its own stack, and the second needs that stack. */
    if (system_call == SYS_exit || system_call == SYS_rt_sigreturn) {
        return thread->next;
    }
    memcpy(call.arguments, arguments, sizeof call.arguments);
    rtk_system_call_run(system_call, arguments, &call);
    rtk_machine_system_return(thread, call.result);
    log_time(thread);
    log_run(thread, number, &call, sizeof call);
    return 0;
}

static uint64_t enter_copy(rtk_traced_thread *thread, const cached_block *block)
{
    const uint16_t slot = (uint16_t)block->address;
    if (thread->link != 0) {
        rtk_machine_link(cache.code + thread->link, block->entry);
    } else {
        thread->negated_addresses[slot] = 0 - block->address;
        thread->copies[slot] = (uintptr_t)block->entry;
    }
    thread->link = 0;
    log_time(thread);
    return (uintptr_t)block->entry;
}

uint64_t rtk_dispatch(rtk_traced_thread *thread)
{
    if (thread->start != NULL) {
        rtk_thread_log_start(thread);
        log_time(thread);
    }
    for (;;) {
        const uint32_t number = prepare_next(thread);
        if (number == 0) {
            return thread->next;
        }
        const cached_block *block = &cache.blocks[number];
        if (block->entry != NULL) {
            return enter_copy(thread, block);
        }
        thread->link = 0;
        if (block->native != NULL) {
            run_function(thread, number);
            continue;
        }
        const uint64_t resume = run_system_call(thread, number);
        if (resume != 0) {
            return resume;
        }
    }
}
