/* Finds the calls in a thread's steps. A call ends when the stack pointer passes its return
 * address, whether by a return, an exception or longjmp. A jump to the start of another function is
 * a call too, which ends with its caller. */
#include "replay/root/step_log.h"

#include "support/number_map.h"

enum { LONGEST_STUB = 2 };

static const rtk_symbol *symbol_at(const rtk_loaded_file *module, uint64_t address)
{
    return module != NULL ? rtk_debug_info_symbol(rtk_code_file_info(module->file),
                                                  address - module->place.bias)
                          : NULL;
}

static bool is_direct_transfer(const rtk_instruction *instruction)
{
    return instruction->flow == RTK_FLOW_BRANCH || instruction->flow == RTK_FLOW_JUMP ||
           instruction->flow == RTK_FLOW_CALL;
}

/* A global counts by its name, since its address changes from build to build. */
static uint64_t describe_target(rtk_site *site, const rtk_instruction *instruction)
{
    if (instruction->target == 0 || is_direct_transfer(instruction) || site->module == NULL) {
        return 0;
    }
    const uint64_t offset = instruction->target - site->module->place.bias;
    const rtk_symbol *global = symbol_at(site->module, instruction->target);
    if (global != NULL) {
        return rtk_mix(global->name_hash, offset - global->offset);
    }
    site->import = rtk_debug_info_import(rtk_code_file_info(site->module->file), offset);
    return site->import != NULL ? site->import->name_hash : 0;
}

static bool list_accesses(rtk_step_log *log, rtk_block *block)
{
    rtk_block_access accesses[RTK_MAX_BLOCK_LENGTH * RTK_MAX_OPERANDS];
    for (uint32_t i = 0; i < block->length; i++) {
        for (uint32_t k = 0; k < block->instructions[i].operand_count && k < RTK_MAX_OPERANDS;
             k++) {
            if ((block->instructions[i].operands[k].flags & RTK_OPERAND_MEMORY) != 0) {
                accesses[block->access_count++] =
                    (rtk_block_access){block->instructions[i].operands[k], (uint8_t)i, (uint8_t)k};
            }
        }
    }
    block->accesses =
        (void *)rtk_arena_allocate(&log->arena, (block->access_count + 1) * sizeof *accesses);
    return block->accesses != NULL &&
           memcpy(block->accesses, accesses, block->access_count * sizeof *accesses) != NULL;
}

bool rtk_block_describe(rtk_step_log *log, rtk_block *block)
{
    block->sites = rtk_arena_allocate(&log->arena, block->length * sizeof *block->sites);
    if (block->sites == NULL) {
        return false;
    }
    const rtk_loaded_file *module = rtk_module_at(log, block->instructions[0].address);
    const rtk_symbol *function = symbol_at(module, block->instructions[0].address);
    const uint64_t rotating = (((uint64_t)1 << log->machine->rotating_count) - 1)
                              << log->machine->rotating_first;
    for (uint32_t i = 0; i < block->length; i++) {
        const rtk_instruction *instruction = &block->instructions[i];
        rtk_site *site = &block->sites[i];
        uint64_t within = 0; /* zero in a stub of the dynamic linker, which moves with each build */
        *site = (rtk_site){.module = module, .function = function};
        if (function != NULL) {
            within = rtk_mix(function->name_hash + function->is_cold,
                             instruction->address - module->place.bias - function->offset);
        } else if (module != NULL && module->file->is_system) {
            within = instruction->address - module->place.bias;
        }
        site->place =
            rtk_mix(rtk_mix(within, instruction->signature), describe_target(site, instruction));
        block->place = rtk_mix(block->place, site->place);
        for (uint32_t k = 0; k < instruction->operand_count; k++) {
            const rtk_step_operand *operand = &instruction->operands[k];
            if ((operand->flags & (RTK_OPERAND_WRITTEN | RTK_OPERAND_MEMORY)) ==
                RTK_OPERAND_WRITTEN) {
                block->written |= (operand->flags & RTK_OPERAND_ROTATING) != 0
                                      ? rotating
                                      : (uint64_t)1 << operand->reg;
            }
        }
    }
    return list_accesses(log, block);
}

typedef struct call_reading {
    rtk_step_log *log;
    uint32_t open; /* the innermost call */
    bool failed;
} call_reading;

static void open_call(call_reading *reading, rtk_step_call call)
{
    call.outer = reading->open;
    call.last = RTK_NO_STEP;
    call.next = RTK_NO_CALL;
    if (RTK_LIST_ADD(&reading->log->calls, call)) {
        reading->open = (uint32_t)reading->log->calls.count - 1;
    } else {
        reading->failed = true;
    }
}

/* Ends the calls whose return addresses lie below `stack`. The thread's first call stays. */
static void close_calls(call_reading *reading, uint64_t stack, rtk_step last)
{
    rtk_step_call *calls = reading->log->calls.items;
    while (calls[reading->open].outer != RTK_NO_CALL && calls[reading->open].stack < stack) {
        calls[reading->open].last = last;
        calls[reading->open].next = (uint32_t)reading->log->calls.count;
        reading->open = calls[reading->open].outer;
    }
}

/* The calls that were open when the tracer came, as the unwinder saw them. */
static void open_outer_calls(call_reading *reading, const rtk_step_thread *thread)
{
    const rtk_step_log *log = reading->log;
    const rtk_thread_record *record = thread->record;
    const uint32_t count =
        record->outer_count < RTK_MAX_OUTER_CALLS ? record->outer_count : RTK_MAX_OUTER_CALLS;
    open_call(reading, (rtk_step_call){.made_at = RTK_NO_STEP});
    for (uint32_t i = count;
         i-- > 0 && record->outer[i].stack >= record->registers[log->machine->stack_pointer];) {
        const uint64_t within = i > 0 ? record->outer[i - 1].return_address - 1 : 0;
        open_call(reading,
                  (rtk_step_call){.made_at = RTK_NO_STEP,
                                  .stack = record->outer[i].stack,
                                  .return_address = record->outer[i].return_address,
                                  .function = symbol_at(rtk_module_at(log, within), within)});
    }
}

/* A stub of the dynamic linker stands for the function that it jumps to. */
static const rtk_symbol *function_starting(const rtk_block *block)
{
    const rtk_site *site = &block->sites[0];
    if (site->function == NULL && block->length <= LONGEST_STUB &&
        block->instructions[block->length - 1].flow == RTK_FLOW_JUMP_INDIRECT) {
        return block->sites[block->length - 1].import;
    }
    const bool starts =
        site->function != NULL && !site->function->is_cold &&
        block->instructions[0].address - site->module->place.bias == site->function->offset;
    return starts ? site->function : NULL;
}

static void follow_jump(call_reading *reading, rtk_step step, const rtk_site *site,
                        const rtk_block *next)
{
    rtk_step_call *open = &reading->log->calls.items[reading->open];
    const rtk_symbol *function = site->import != NULL ? site->import : function_starting(next);
    const bool is_stub = open->made_at != RTK_NO_STEP &&
                         rtk_step_run(open->made_at) + 1 == rtk_step_run(step) &&
                         site->function == NULL;
    if (function != NULL && is_stub) {
        open->function = function;
    } else if (function != NULL && function != site->function) {
        open_call(reading, (rtk_step_call){.made_at = step,
                                           .stack = open->stack,
                                           .return_address = open->return_address,
                                           .function = function,
                                           .is_tail = true});
    }
}

static void follow_transfer(call_reading *reading, rtk_step step, const rtk_block *next)
{
    const rtk_step_log *log = reading->log;
    const rtk_instruction *instruction = rtk_step_instruction(log, step);
    const rtk_site *site = rtk_step_site(log, step);
    const uint64_t stack = instruction->at_stack != 0
                               ? rtk_load64(rtk_step_data(log, step) + instruction->at_stack)
                               : 0;
    if (instruction->flow == RTK_FLOW_RETURN) {
        close_calls(reading, stack + 1, step);
    } else if (next == NULL || instruction->flow == RTK_FLOW_NEXT) {
        return;
    } else if (instruction->flow == RTK_FLOW_CALL || instruction->flow == RTK_FLOW_CALL_INDIRECT) {
        open_call(reading,
                  (rtk_step_call){.made_at = step,
                                  .stack = stack,
                                  .return_address = instruction->address + instruction->length,
                                  .function = site->import != NULL ? site->import
                                                                   : next->sites[0].function});
    } else {
        close_calls(reading, stack, step);
        follow_jump(reading, step, site, next);
    }
}

bool rtk_thread_read_calls(rtk_step_log *log, const rtk_step_thread *thread)
{
    call_reading reading = {log, RTK_NO_CALL, false};
    const uint32_t last_run = rtk_step_run(thread->last);
    if (!rtk_reserve(NULL, &log->run_calls.items, &log->run_calls.capacity, log->runs.count,
                     sizeof(uint32_t))) {
        return false;
    }
    open_outer_calls(&reading, thread);
    for (uint32_t run = rtk_step_run(thread->first); run <= last_run && !reading.failed; run++) {
        log->run_calls.items[run] = reading.open;
        follow_transfer(&reading, rtk_run_last_step(log, run),
                        run < last_run ? rtk_step_block(log, (run + 1) * RTK_MAX_BLOCK_LENGTH)
                                       : NULL);
    }
    log->run_calls.count = log->runs.count;
    for (uint32_t call = reading.open; call != RTK_NO_CALL; call = log->calls.items[call].outer) {
        log->calls.items[call].next = (uint32_t)log->calls.count;
    }
    return !reading.failed;
}

uint32_t rtk_call_made_at(const rtk_step_log *log, rtk_step step)
{
    const uint32_t run = rtk_step_run(step) + 1;
    const uint32_t call = run < log->runs.count ? log->run_calls.items[run] : RTK_NO_CALL;
    return call != RTK_NO_CALL && log->calls.items[call].made_at == step ? call : RTK_NO_CALL;
}

rtk_step rtk_step_previous_in_call(const rtk_step_log *log, rtk_step step)
{
    const uint32_t call = rtk_step_call_index(log, step);
    const rtk_step previous = rtk_step_previous(log, step);
    if (previous == RTK_NO_STEP || step % RTK_MAX_BLOCK_LENGTH > 0) {
        return previous;
    }
    uint32_t inner = rtk_step_call_index(log, previous);
    if (inner == call) {
        return previous;
    }
    while (inner != RTK_NO_CALL && inner > call && log->calls.items[inner].outer != call) {
        inner = log->calls.items[inner].outer;
    }
    return inner != RTK_NO_CALL && inner > call ? log->calls.items[inner].made_at : RTK_NO_STEP;
}
