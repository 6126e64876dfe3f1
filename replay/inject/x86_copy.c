/* Copies a block of x86-64 code into the cache, with moves that log each instruction's operands.
 *
 * A copy borrows two registers that the block does not use: one points into the log, and the other
 * carries addresses and values there. It keeps their contents in the thread's record, which it
 * reaches through GS, so it touches neither the game's stack nor its flags. A call pushes the
 * game's own return address, so unwinding and exceptions work as they always do. */
#include "replay/inject/x86.h"

#include <assert.h>
#include <string.h>

enum {
    JUMP_IF_RCX_ZERO = 0xe3,
    SHORT_JUMP = 0xeb,
    NEAR_JUMP = 0xe9,
    NO_OPERATION = 0x90,
    LARGEST_INSTRUCTION_CODE = 2048,
    MAX_BLOCK_DATA = 8192
};

#define IN_THREAD(member) in_thread(offsetof(rtk_traced_thread, member))

typedef struct copying {
    x86_code code;
    const uint8_t *cache;
    uint8_t log; /* the borrowed registers */
    uint8_t carrier;
    uint32_t data_size;
} copying;

static x86_address in_thread(size_t offset)
{
    return (x86_address){X86_NO_REGISTER, X86_NO_REGISTER, 0, (int64_t)offset};
}

static x86_address at(uint8_t base, int64_t displacement)
{
    return (x86_address){base, X86_NO_REGISTER, 0, displacement};
}

static uint16_t reserve(copying *work, uint32_t size)
{
    const uint16_t offset = (uint16_t)work->data_size;
    work->data_size += (size + 3) & ~3U;
    return offset;
}

static uint16_t log_register(copying *work, uint8_t reg, uint32_t size)
{
    const uint16_t offset = reserve(work, size);
    x86_emit_store(&work->code, 0, at(work->log, offset), reg, size > 4 ? 8 : 4);
    return offset;
}

/* The operand's address is in the log already. */
static uint16_t log_memory(copying *work, const rtk_step_operand *operand, bool carrier_has_address)
{
    const uint8_t segment = (operand->flags & RTK_OPERAND_THREAD_LOCAL) != 0 ? X86_FS : 0;
    const uint32_t piece = operand->size < 8 ? operand->size : 8;
    if ((operand->size & (operand->size - 1)) != 0) {
        return 0;
    }
    const uint16_t offset = (uint16_t)work->data_size;
    for (uint32_t done = 0; done < operand->size; done += piece) {
        if (done > 0 || !carrier_has_address) {
            x86_emit_load(&work->code, 0, work->carrier, at(work->log, operand->at_address), 8);
        }
        x86_emit_load(&work->code, segment, work->carrier, at(work->carrier, done), piece);
        log_register(work, work->carrier, piece);
    }
    return offset;
}

/* A plain load needs its value logged only once, as the register's. */
static bool is_plain_load(const rtk_instruction *description)
{
    const rtk_step_operand *operands = description->operands;
    return description->effect == RTK_EFFECT_COPY && description->operand_count >= 2 &&
           operands[0].flags == RTK_OPERAND_WRITTEN && operands[0].reg < X86_FLAGS &&
           (operands[1].flags & RTK_OPERAND_MEMORY) != 0 && operands[1].size <= operands[0].size;
}

static void log_before(copying *work, const x86_instruction *instruction,
                       rtk_instruction *description)
{
    uint16_t at_top = 0;
    const uint16_t at_count = instruction->is_repeated ? log_register(work, X86_RCX, 8) : 0;
    for (uint32_t i = 0; i < description->operand_count; i++) {
        rtk_step_operand *operand = &description->operands[i];
        if ((operand->flags & RTK_OPERAND_ROTATING) != 0) {
            if (at_top == 0) {
                at_top = reserve(work, 2);
                x86_emit_store_fpu_status(&work->code, at(work->log, at_top));
            }
            operand->at_count = at_top;
        }
        if ((operand->flags & RTK_OPERAND_MEMORY) == 0) {
            continue;
        }
        x86_emit_address(&work->code, work->carrier, instruction->addresses[i]);
        operand->at_address = log_register(work, work->carrier, 8);
        if (instruction->is_repeated) {
            operand->flags |= RTK_OPERAND_COUNTED;
            operand->at_count = at_count;
        } else if ((operand->flags & RTK_OPERAND_READ) != 0 && !instruction->is_masked &&
                   !is_plain_load(description)) {
            operand->at_before = log_memory(work, operand, true);
        }
    }
}

static uint16_t log_written_register(copying *work, const x86_instruction *instruction,
                                     const rtk_step_operand *operand)
{
    if (operand->reg < X86_GENERAL_COUNT) {
        return (uint16_t)(log_register(work, operand->reg, operand->size) + operand->offset);
    }
    if (operand->reg == X86_MXCSR || operand->reg == X86_FPU_CONTROL) {
        const uint16_t offset = reserve(work, 4);
        x86_emit_store_mode(&work->code, at(work->log, offset), operand->reg);
        return offset;
    }
    if (operand->reg >= X86_FLAGS) {
        return 0;
    }
    const uint32_t size =
        operand->size == 4 || operand->size == 8 || operand->size > 16 ? operand->size : 16;
    const uint16_t offset = reserve(work, size);
    x86_emit_store_vector(&work->code, at(work->log, offset), (uint8_t)(operand->reg - X86_VECTOR),
                          size, instruction->decoded.encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY);
    return offset;
}

static void log_after(copying *work, const x86_instruction *instruction,
                      rtk_instruction *description)
{
    for (uint32_t i = 0; i < description->operand_count; i++) {
        rtk_step_operand *operand = &description->operands[i];
        if ((operand->flags & RTK_OPERAND_WRITTEN) == 0) {
            continue;
        }
        if ((operand->flags & RTK_OPERAND_MEMORY) == 0) {
            operand->at_after = log_written_register(work, instruction, operand);
        } else if (!instruction->is_repeated && !instruction->is_masked) {
            operand->at_after = log_memory(work, operand, false);
        }
    }
    if (is_plain_load(description) && !instruction->is_masked) {
        description->operands[1].at_before = description->operands[0].at_after;
    }
}

/* The cache is too far from the game's globals for a displacement, so a third register is lent to
 * hold the address. It is one of the first eight, which need no other prefix. */
static void copy_instruction(copying *work, const x86_instruction *instruction,
                             const rtk_instruction *description)
{
    uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH];
    memcpy(bytes, (const void *)description->address, description->length);
    if (!instruction->is_rip_relative) {
        x86_emit_bytes(&work->code, bytes, description->length);
        return;
    }
    const uint8_t base = (uint8_t)__builtin_ctz(~(instruction->used | 1U << X86_RSP));
    assert(base < 8);
    uint8_t *modrm = &bytes[instruction->decoded.raw.modrm.offset];
    *modrm = (uint8_t)(0x80 | (*modrm & 0x38) | base);
    memset(bytes + instruction->decoded.raw.disp.offset, 0, sizeof(int32_t));
    x86_emit_store(&work->code, X86_GS, IN_THREAD(spills[2]), base, 8);
    x86_emit_constant(&work->code, base, description->target);
    x86_emit_bytes(&work->code, bytes, description->length);
    x86_emit_load(&work->code, X86_GS, base, IN_THREAD(spills[2]), 8);
}

static void leave_for(copying *work, uint64_t address, const uint8_t *jump)
{
    const size_t next = offsetof(rtk_traced_thread, next);
    x86_emit_store_constant(&work->code, X86_GS, in_thread(next), (uint32_t)address);
    x86_emit_store_constant(&work->code, X86_GS, in_thread(next + 4), (uint32_t)(address >> 32));
    if (jump != NULL) {
        x86_emit_store_constant(&work->code, X86_GS, IN_THREAD(link),
                                (uint32_t)(jump - work->cache));
    }
    x86_emit_jump_through(&work->code, X86_GS, IN_THREAD(leave));
}

void rtk_machine_link(uint8_t *jump, const uint8_t *entry)
{
    __atomic_store_n((int32_t *)(void *)jump, (int32_t)(entry - jump - 4), __ATOMIC_RELEASE);
}

/* Returns its distance, which is aligned so that it can be changed while other threads run. */
static uint8_t *emit_jump(copying *work, const uint8_t *opcode, size_t size)
{
    while (((uintptr_t)work->code.at + size) % 4 != 0) {
        x86_emit_byte(&work->code, NO_OPERATION);
    }
    x86_emit_bytes(&work->code, opcode, size);
    work->code.at += 4;
    return work->code.at - 4;
}

static void finish_jump(copying *work, uint8_t *jump, uint64_t address)
{
    rtk_machine_link(jump, work->code.at);
    leave_for(work, address, jump);
}

static void jump_to(copying *work, uint64_t address)
{
    finish_jump(work, emit_jump(work, (const uint8_t[]){NEAR_JUMP}, 1), address);
}

/* A short jump whose distance is set once its target is reached. */
static uint8_t *emit_short_jump(copying *work, uint8_t opcode)
{
    x86_emit_bytes(&work->code, (const uint8_t[]){opcode, 0}, 2);
    return work->code.at;
}

static void land_short_jump(copying *work, uint8_t *after_jump)
{
    assert(work->code.at - after_jump <= INT8_MAX);
    after_jump[-1] = (uint8_t)(work->code.at - after_jump);
}

static void branch(copying *work, const x86_instruction *instruction,
                   const rtk_instruction *description)
{
    const uint64_t next = description->address + description->length;
    const uint8_t opcode = instruction->decoded.opcode;
    if (opcode >= 0xe0) { /* `loop` and `jrcxz` have no long form */
        x86_emit_bytes(&work->code, (const void *)description->address, description->length - 2U);
        uint8_t *taken = emit_short_jump(work, opcode);
        jump_to(work, next);
        land_short_jump(work, taken);
        jump_to(work, description->target);
        return;
    }
    uint8_t *taken = emit_jump(work, (const uint8_t[]){0x0f, (uint8_t)(0x80 | (opcode & 0x0f))}, 2);
    jump_to(work, next);
    finish_jump(work, taken, description->target);
}

/* Looks `next` up in the thread's table, comparing by addition so that the flags stay. */
static void jump_to_next(copying *work)
{
    x86_code *code = &work->code;
    const x86_address copy = {X86_NO_REGISTER, X86_RAX, 8, offsetof(rtk_traced_thread, copies)};
    const x86_address negated = {X86_NO_REGISTER, X86_RAX, 8,
                                 offsetof(rtk_traced_thread, negated_addresses)};
    x86_emit_store(code, X86_GS, IN_THREAD(spills[0]), X86_RCX, 8);
    x86_emit_store(code, X86_GS, IN_THREAD(spills[1]), X86_RAX, 8);
    x86_emit_load(code, X86_GS, X86_RAX, IN_THREAD(next), 2);
    x86_emit_load(code, X86_GS, X86_RCX, copy, 8);
    x86_emit_store(code, X86_GS, IN_THREAD(resume), X86_RCX, 8);
    x86_emit_load(code, X86_GS, X86_RCX, negated, 8);
    x86_emit_load(code, X86_GS, X86_RAX, IN_THREAD(next), 8);
    x86_emit_address(code, X86_RCX, (x86_address){X86_RCX, X86_RAX, 1, 0});
    x86_emit_load(code, X86_GS, X86_RAX, IN_THREAD(spills[1]), 8);
    uint8_t *found = emit_short_jump(work, JUMP_IF_RCX_ZERO);
    x86_emit_load(code, X86_GS, X86_RCX, IN_THREAD(spills[0]), 8);
    x86_emit_jump_through(code, X86_GS, IN_THREAD(leave));
    land_short_jump(work, found);
    x86_emit_load(code, X86_GS, X86_RCX, IN_THREAD(spills[0]), 8);
    x86_emit_jump_through(code, X86_GS, IN_THREAD(resume));
}

/* Does to the stack what a call, a return or an indirect jump does, and leaves its target in
 * `next`. */
static void transfer(copying *work, const x86_instruction *instruction,
                     rtk_instruction *description)
{
    x86_code *code = &work->code;
    const rtk_step_operand *first = &description->operands[0];
    const rtk_flow flow = description->flow;
    if (flow == RTK_FLOW_JUMP_INDIRECT || flow == RTK_FLOW_CALL_INDIRECT) {
        uint8_t target = x86_general_number(instruction->decoded_operands[0].reg.value);
        if ((first->flags & RTK_OPERAND_MEMORY) != 0) {
            target = work->carrier;
            x86_emit_load(code, 0, target, at(work->log, first->at_before), 8);
        }
        x86_emit_store(code, X86_GS, IN_THREAD(next), target, 8);
    }
    if (flow == RTK_FLOW_CALL || flow == RTK_FLOW_CALL_INDIRECT) {
        x86_emit_constant(code, work->carrier, description->address + description->length);
        x86_emit_push(code, work->carrier);
    }
    description->at_stack = log_register(work, X86_RSP, 8);
    if (flow == RTK_FLOW_RETURN) {
        x86_emit_pop(code, work->carrier);
        x86_emit_store(code, X86_GS, IN_THREAD(next), work->carrier, 8);
        x86_emit_address(code, X86_RSP, at(X86_RSP, description->constant));
    }
}

/* Returns the block's entry. Before it lies the way out for a thread whose buffer is full. */
static uint8_t *open_block(copying *work, uint64_t address, uint32_t number)
{
    x86_code *code = &work->code;
    const uint8_t *full = code->at;
    x86_emit_load(code, X86_GS, X86_RCX, IN_THREAD(spills[0]), 8);
    leave_for(work, address, NULL);
    uint8_t *entry = code->at;
    x86_emit_store(code, X86_GS, IN_THREAD(spills[0]), X86_RCX, 8);
    x86_emit_load(code, X86_GS, X86_RCX, in_thread(offsetof(rtk_traced_thread, cursor) + 2), 1);
    x86_emit_bytes(code, (const uint8_t[]){JUMP_IF_RCX_ZERO, (uint8_t)(full - code->at - 2)}, 2);
    if (work->log != X86_RCX) {
        x86_emit_load(code, X86_GS, X86_RCX, IN_THREAD(spills[0]), 8);
        x86_emit_store(code, X86_GS, IN_THREAD(spills[0]), work->log, 8);
    }
    x86_emit_store(code, X86_GS, IN_THREAD(spills[1]), work->carrier, 8);
    x86_emit_load(code, X86_GS, work->log, IN_THREAD(cursor), 8);
    x86_emit_store_constant(code, 0, at(work->log, reserve(work, 4)), number);
    return entry;
}

static void close_block(copying *work, const x86_instruction *last,
                        const rtk_instruction *description)
{
    x86_code *code = &work->code;
    const uint64_t next = description->address + description->length;
    x86_emit_address(code, work->log, at(work->log, work->data_size));
    x86_emit_store(code, X86_GS, IN_THREAD(cursor), work->log, 8);
    x86_emit_load(code, X86_GS, work->log, IN_THREAD(spills[0]), 8);
    x86_emit_load(code, X86_GS, work->carrier, IN_THREAD(spills[1]), 8);
    if (description->flow == RTK_FLOW_BRANCH) {
        branch(work, last, description);
    } else if (description->flow == RTK_FLOW_JUMP || description->flow == RTK_FLOW_CALL) {
        jump_to(work, description->target);
    } else if (description->flow != RTK_FLOW_NEXT) {
        jump_to_next(work);
    } else if (last->orders_threads) {
        leave_for(work, next, NULL); /* for the dispatcher to log the time */
    } else {
        jump_to(work, next);
    }
}

/* Decodes up to the first transfer, or as far as two registers stay free. Returns those in use. */
static uint32_t decode_block(uint64_t address, x86_instruction *instructions, rtk_block_copy *copy)
{
    uint32_t used = 1U << X86_RSP;
    uint32_t *length = &copy->record.length;
    for (*length = 0; *length < RTK_MAX_BLOCK_LENGTH;) {
        x86_instruction *instruction = &instructions[*length];
        const rtk_instruction *description = &copy->instructions[*length];
        if (!x86_describe(address, instruction, &copy->instructions[*length])) {
            copy->kind = RTK_BLOCK_UNKNOWN;
            break;
        }
        if (instruction->decoded.mnemonic == ZYDIS_MNEMONIC_SYSCALL) {
            copy->kind = RTK_BLOCK_SYSTEM_CALL;
            break;
        }
        if (__builtin_popcount(used | instruction->used) > X86_GENERAL_COUNT - 2) {
            break;
        }
        used |= instruction->used;
        address += description->length;
        ++*length;
        if (description->flow != RTK_FLOW_NEXT || instruction->orders_threads) {
            break;
        }
    }
    return used;
}

void rtk_machine_copy_block(uint64_t address, uint32_t number, const uint8_t *cache, uint8_t *room,
                            rtk_block_copy *copy)
{
    static x86_instruction instructions[RTK_MAX_BLOCK_LENGTH]; /* under the tracer's lock */
    const uint32_t used = decode_block(address, instructions, copy);
    if (copy->record.length == 0) {
        return;
    }
    copying work = {.code = {room}, .cache = cache};
    work.log = (used & 1U << X86_RCX) == 0 ? X86_RCX : (uint8_t)__builtin_ctz(~used);
    work.carrier = (uint8_t)__builtin_ctz(~(used | 1U << work.log));
    copy->kind = RTK_BLOCK_COPIED;
    copy->entry = open_block(&work, address, number);
    uint32_t count = 0;
    while (count < copy->record.length && work.data_size < MAX_BLOCK_DATA &&
           work.code.at + LARGEST_INSTRUCTION_CODE < room + RTK_MAX_BLOCK_CODE) {
        const x86_instruction *instruction = &instructions[count];
        rtk_instruction *description = &copy->instructions[count++];
        log_before(&work, instruction, description);
        if (description->flow == RTK_FLOW_NEXT) {
            copy_instruction(&work, instruction, description);
            log_after(&work, instruction, description);
        } else if (description->flow != RTK_FLOW_BRANCH && description->flow != RTK_FLOW_JUMP) {
            transfer(&work, instruction, description);
        }
    }
    close_block(&work, &instructions[count - 1], &copy->instructions[count - 1]);
    copy->record = (rtk_block_record){count, work.data_size};
    copy->end = work.code.at;
}
