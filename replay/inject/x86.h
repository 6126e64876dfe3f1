/* What the x86-64 files of the tracer share. */
#ifndef RTK_TRACER_X86_H
#define RTK_TRACER_X86_H

#include "replay/inject/machine.h"

#include <Zydis/Zydis.h>

/* The numbers that operands use. The general registers have those of the instruction encoding. */
enum {
    X86_RAX = 0,
    X86_RCX = 1,
    X86_RDX = 2,
    X86_RBX = 3,
    X86_RSP = 4,
    X86_RBP = 5,
    X86_RSI = 6,
    X86_RDI = 7,
    X86_R8 = 8,
    X86_R9 = 9,
    X86_R10 = 10,
    X86_R11 = 11,
    X86_GENERAL_COUNT = 16,
    X86_VECTOR = 16,
    X86_FLAGS = 48, /* its byte 0 stands for the carry, and byte 1 for the other flags */
    X86_MXCSR = 49,
    X86_FPU_CONTROL = 50,
    X86_FPU_STACK = 51,
    X86_MASKS = 59, /* all of AVX-512's */
    X86_NO_REGISTER = 255
};

/* The place of the flags among a thread's saved registers. */
enum { X86_SAVED_FLAGS = 16 };

/* How to compute an operand's address. Without a base or an index, the displacement is whole. */
typedef struct x86_address {
    uint8_t base;
    uint8_t index;
    uint8_t scale;
    int64_t displacement;
} x86_address;

typedef struct x86_instruction {
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand decoded_operands[ZYDIS_MAX_OPERAND_COUNT];
    x86_address addresses[RTK_MAX_OPERANDS]; /* of the description's memory operands */
    uint32_t used;                           /* the general registers that it touches */
    bool is_rip_relative;
    bool is_repeated;    /* by a prefix, rcx times */
    bool is_masked;      /* its memory may be partly unmapped */
    bool orders_threads; /* an atomic operation, or the pause of a spinning loop */
} x86_instruction;

/* Decodes and describes an instruction, but for its `at_` offsets. False if it cannot be traced. */
bool x86_describe(uint64_t address, x86_instruction *instruction, rtk_instruction *description);

/* The number of a general register of any width, or X86_NO_REGISTER. */
uint8_t x86_general_number(ZydisRegister reg);

/* ---- x86_emit.c: each appends one instruction ---- */

typedef struct x86_code {
    uint8_t *at;
} x86_code;

enum { X86_FS = 0x64, X86_GS = 0x65 };

void x86_emit_bytes(x86_code *code, const void *bytes, size_t size);
void x86_emit_byte(x86_code *code, uint32_t byte);

/* `segment` is a prefix, or zero. A load of fewer than 8 bytes clears the rest of the register. */
void x86_emit_load(x86_code *code, uint8_t segment, uint8_t reg, x86_address from, uint32_t size);
void x86_emit_store(x86_code *code, uint8_t segment, x86_address to, uint8_t reg, uint32_t size);
void x86_emit_store_constant(x86_code *code, uint8_t segment, x86_address to, uint32_t constant);
void x86_emit_store_vector(x86_code *code, x86_address to, uint8_t vector, uint32_t size,
                           bool is_legacy);
void x86_emit_address(x86_code *code, uint8_t reg, x86_address of);
void x86_emit_constant(x86_code *code, uint8_t reg, uint64_t constant);
void x86_emit_push(x86_code *code, uint8_t reg);
void x86_emit_pop(x86_code *code, uint8_t reg);
void x86_emit_jump_through(x86_code *code, uint8_t segment, x86_address pointer);
void x86_emit_store_mode(x86_code *code, x86_address to, uint8_t mode_register);
void x86_emit_store_fpu_status(x86_code *code, x86_address to);

#endif
