/* Encodes the few instructions that the tracer puts around the game's. None changes the flags. */
#include "replay/inject/x86.h"

#include <string.h>

enum { REX = 0x40, REX_WIDE = 8, HAS_SIB = 4, NO_INDEX = 4, NO_BASE = 5, ESCAPE = 0x0f };

void x86_emit_bytes(x86_code *code, const void *bytes, size_t size)
{
    memcpy(code->at, bytes, size);
    code->at += size;
}

void x86_emit_byte(x86_code *code, uint32_t byte)
{
    *code->at++ = (uint8_t)byte;
}

static uint32_t high_bit(uint8_t reg)
{
    return reg != X86_NO_REGISTER && (reg & 8) != 0;
}

/* The bits R, X and B, as a REX prefix has them. */
static uint32_t extensions(uint8_t reg, x86_address address)
{
    return high_bit(reg) << 2 | high_bit(address.index) << 1 | high_bit(address.base);
}

/* EVEX scales a short displacement, so it gets a long one. */
static void emit_operands(x86_code *code, uint8_t reg, x86_address address, bool may_be_short)
{
    const bool has_base = address.base != X86_NO_REGISTER;
    const bool is_short =
        may_be_short && has_base && address.displacement == (int8_t)address.displacement;
    const uint32_t index = address.index != X86_NO_REGISTER ? address.index & 7U : NO_INDEX;
    const uint32_t scale = address.scale > 1 ? (uint32_t)__builtin_ctz(address.scale) : 0;
    const int32_t displacement = (int32_t)address.displacement;
    uint32_t mode = 0;
    if (has_base) {
        mode = is_short ? 1 : 2;
    }
    x86_emit_byte(code, mode << 6 | (reg & 7U) << 3 | HAS_SIB);
    x86_emit_byte(code, scale << 6 | index << 3 | (has_base ? address.base & 7U : NO_BASE));
    x86_emit_bytes(code, &displacement, is_short ? 1 : sizeof displacement);
}

/* An opcode above 0xff is of two bytes. */
static void emit(x86_code *code, uint8_t prefix, bool is_wide, uint32_t opcode, uint8_t reg,
                 x86_address address)
{
    const uint32_t rex = (is_wide ? REX_WIDE : 0U) | extensions(reg, address);
    if (prefix != 0) {
        x86_emit_byte(code, prefix);
    }
    if (rex != 0) {
        x86_emit_byte(code, REX | rex);
    }
    if (opcode > UINT8_MAX) {
        x86_emit_byte(code, ESCAPE);
    }
    x86_emit_byte(code, opcode);
    emit_operands(code, reg, address, true);
}

void x86_emit_load(x86_code *code, uint8_t segment, uint8_t reg, x86_address from, uint32_t size)
{
    static const uint32_t opcodes[] = {[1] = 0x0fb6, [2] = 0x0fb7, [4] = 0x8b, [8] = 0x8b};
    emit(code, segment, size == 8, opcodes[size], reg, from);
}

void x86_emit_store(x86_code *code, uint8_t segment, x86_address to, uint8_t reg, uint32_t size)
{
    emit(code, segment, size == 8, 0x89, reg, to);
}

void x86_emit_store_constant(x86_code *code, uint8_t segment, x86_address to, uint32_t constant)
{
    emit(code, segment, false, 0xc7, 0, to);
    x86_emit_bytes(code, &constant, sizeof constant);
}

/* Code in the old encoding gets a move in that encoding, since the CPU may lack the new one. */
void x86_emit_store_vector(x86_code *code, x86_address to, uint8_t vector, uint32_t size,
                           bool is_legacy)
{
    const uint32_t inverted = (~extensions(vector, to) & 7) << 5;
    if (is_legacy) {
        static const uint8_t prefixes[] = {[4] = 0xf3, [8] = 0xf2, [16] = 0};
        emit(code, prefixes[size], false, 0x0f11, vector, to);
        return;
    }
    if (vector < 16 && size <= 32) {
        const uint8_t bytes[] = {0xc4, (uint8_t)(inverted | 1), size == 32 ? 0x7c : 0x78, 0x11};
        x86_emit_bytes(code, bytes, sizeof bytes);
    } else {
        const uint8_t bytes[] = {0x62, (uint8_t)(inverted | (vector < 16 ? 0x10U : 0U) | 1), 0x7c,
                                 (uint8_t)(size / 32 << 5 | 8), 0x11};
        x86_emit_bytes(code, bytes, sizeof bytes);
    }
    emit_operands(code, vector, to, false);
}

void x86_emit_address(x86_code *code, uint8_t reg, x86_address of)
{
    if (of.base == X86_NO_REGISTER && of.index == X86_NO_REGISTER) {
        x86_emit_constant(code, reg, (uint64_t)of.displacement);
    } else {
        emit(code, 0, true, 0x8d, reg, of);
    }
}

void x86_emit_constant(x86_code *code, uint8_t reg, uint64_t constant)
{
    x86_emit_byte(code, REX | REX_WIDE | high_bit(reg));
    x86_emit_byte(code, 0xb8 | (reg & 7U));
    x86_emit_bytes(code, &constant, sizeof constant);
}

void x86_emit_push(x86_code *code, uint8_t reg)
{
    x86_emit_byte(code, REX | high_bit(reg));
    x86_emit_byte(code, 0x50 | (reg & 7U));
}

void x86_emit_pop(x86_code *code, uint8_t reg)
{
    x86_emit_byte(code, REX | high_bit(reg));
    x86_emit_byte(code, 0x58 | (reg & 7U));
}

void x86_emit_jump_through(x86_code *code, uint8_t segment, x86_address pointer)
{
    emit(code, segment, false, 0xff, 4, pointer);
}

void x86_emit_store_mode(x86_code *code, x86_address to, uint8_t mode_register)
{
    if (mode_register == X86_MXCSR) {
        emit(code, 0, false, 0x0fae, 3, to); /* stmxcsr */
    } else {
        emit(code, 0, false, 0xd9, 7, to); /* fnstcw */
    }
}

void x86_emit_store_fpu_status(x86_code *code, x86_address to)
{
    emit(code, 0, false, 0xdd, 7, to); /* fnstsw */
}
