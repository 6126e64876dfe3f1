/* Says what an x86-64 instruction reads and writes, in the step log's terms.
 *
 * Zydis lists the operands. This file adds what it leaves out: which bytes of the output depend on
 * which of the inputs, and which reads are not real, as in `xor eax, eax`. The stack pointer is
 * never an operand, since no game computes its state from it. */
#include "replay/inject/x86.h"

#include <string.h>

enum {
    VECTOR_SIZE = 64,
    SAVED_VECTORS_OFFSET = 160, /* of xmm0, in the area of xsave */
    ARGUMENT_VECTORS = 8
};

/* From the linker, for a program that is not position-independent. */
enum { LOWEST_FIXED_ADDRESS = 0x200000 };

typedef struct describing {
    x86_instruction *instruction;
    rtk_instruction *description;
    const char *name; /* without the "v" of AVX */
    bool is_legacy;
} describing;

/* `prefixes` are separated by spaces. */
static bool starts_with_any(const char *name, const char *prefixes)
{
    for (const char *at = name;; prefixes++) {
        if (*prefixes <= ' ' && at != NULL) {
            return true;
        }
        if (*prefixes == '\0') {
            return false;
        }
        at = at != NULL && *at == *prefixes ? at + 1 : NULL;
        at = *prefixes == ' ' ? name : at;
    }
}

uint8_t x86_general_number(ZydisRegister reg)
{
    const ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, reg);
    if (whole < ZYDIS_REGISTER_RAX || whole > ZYDIS_REGISTER_R15) {
        return X86_NO_REGISTER;
    }
    return (uint8_t)(whole - ZYDIS_REGISTER_RAX);
}

static bool has_category(const describing *work, ZydisInstructionCategory category)
{
    return work->instruction->decoded.meta.category == category;
}

static rtk_effect effect_of(const describing *work)
{
    const char *name = work->name;
    const ZydisDecodedOperand *first = &work->instruction->decoded_operands[0];
    const bool merges = work->instruction->decoded.operand_count_visible > 2;
    if (starts_with_any(name, "rdtsc rdrand rdseed rdpid cpuid xgetbv")) {
        return RTK_EFFECT_OUTSIDE;
    }
    if (starts_with_any(name, "stos")) {
        return RTK_EFFECT_FILL;
    }
    if (starts_with_any(name, "movmsk pmov movbe popcnt popf pushf")) {
        return RTK_EFFECT_MIX;
    }
    if (starts_with_any(name, "cmov xchg shuf pshuf unpck punpck pinsr pextr insert extract blend "
                              "pblend perm broadcast pbroadcast palignr psrldq pslldq movh movl "
                              "movddup movsldup movshdup xsave xrstor fxsave fxrstor") ||
        (merges && starts_with_any(name, "movs"))) {
        return RTK_EFFECT_SELECT;
    }
    if (starts_with_any(name, "mov lddqu push pop leave cbw cwde cdqe ldmxcsr fldcw")) {
        return RTK_EFFECT_COPY;
    }
    if (starts_with_any(name, "and or xor not pand por pxor pternlog")) {
        return RTK_EFFECT_LANES;
    }
    if (first->type == ZYDIS_OPERAND_TYPE_REGISTER && first->element_count > 1 &&
        !starts_with_any(name, "cvt hadd hsub phadd phsub dpp pack pmadd pmuludq pmuldq psad "
                               "ptest pcmpistr pcmpestr gather pgather")) {
        return RTK_EFFECT_LANES;
    }
    const bool is_integer = first->element_type == ZYDIS_ELEMENT_TYPE_INT ||
                            first->element_type == ZYDIS_ELEMENT_TYPE_UINT;
    if (is_integer &&
        (starts_with_any(name, "add sub inc dec neg lea shl adc sbb") ||
         (starts_with_any(name, "imul") && work->instruction->decoded.operand_count_visible > 1))) {
        return RTK_EFFECT_CARRY;
    }
    return RTK_EFFECT_MIX;
}

/* Null if the instruction has too many, which only makes the search see less. */
static rtk_step_operand *add_operand(describing *work, uint32_t flags, uint32_t reg, uint32_t size)
{
    rtk_instruction *description = work->description;
    if (description->operand_count == RTK_MAX_OPERANDS) {
        return NULL;
    }
    rtk_step_operand *operand = &description->operands[description->operand_count++];
    *operand = (rtk_step_operand){.flags = (uint16_t)flags,
                                  .reg = (uint8_t)reg,
                                  .size = (uint8_t)size,
                                  .extent = (uint8_t)size};
    return operand;
}

static uint32_t access_of(const ZydisDecodedOperand *operand)
{
    const bool keeps = (operand->actions & ZYDIS_OPERAND_ACTION_CONDWRITE) != 0 &&
                       operand->type == ZYDIS_OPERAND_TYPE_REGISTER;
    const bool reads = keeps || (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ) != 0;
    const bool writes = (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0;
    return (reads ? RTK_OPERAND_READ : 0U) | (writes ? RTK_OPERAND_WRITTEN : 0U);
}

static void add_general(describing *work, ZydisRegister reg, uint32_t flags, uint32_t size)
{
    const uint8_t number = x86_general_number(reg);
    if (number == X86_NO_REGISTER) {
        return;
    }
    work->instruction->used |= 1U << number;
    rtk_step_operand *operand = number != X86_RSP ? add_operand(work, flags, number, size) : NULL;
    if (operand != NULL) {
        operand->offset = reg >= ZYDIS_REGISTER_AH && reg <= ZYDIS_REGISTER_BH;
        operand->extent = size == 4 ? 8 : operand->size;
    }
}

static void add_vector(describing *work, const ZydisDecodedOperand *decoded)
{
    const uint32_t whole =
        ZydisRegisterGetWidth(ZYDIS_MACHINE_MODE_LONG_64, decoded->reg.value) / 8U;
    const uint32_t number = X86_VECTOR + (uint32_t)ZydisRegisterGetId(decoded->reg.value);
    uint32_t flags = access_of(decoded);
    uint32_t size = decoded->size / 8U;
    const bool writes = (flags & RTK_OPERAND_WRITTEN) != 0;
    if (work->description->effect == RTK_EFFECT_SELECT) {
        /* Zydis gives the size of the part that moves, but not where it lies. */
        const bool keeps_rest =
            work->is_legacy && (size < whole || starts_with_any(work->name, "pinsr"));
        flags |= writes && keeps_rest ? RTK_OPERAND_READ : 0U;
        size = whole;
    } else if (writes && !work->is_legacy) {
        size = whole;
    }
    const bool only_merged = !work->is_legacy && decoded->id == 1 &&
                             work->instruction->decoded.operand_count_visible > 2 &&
                             starts_with_any(work->name, "cvts sqrts rounds rcpss rsqrtss");
    rtk_step_operand *operand = only_merged ? NULL : add_operand(work, flags, number, size);
    if (operand != NULL && writes && !work->is_legacy) {
        operand->extent = VECTOR_SIZE;
    }
}

static void add_fpu_register(describing *work, const ZydisDecodedOperand *decoded)
{
    const uint32_t flags = access_of(decoded);
    const bool pushes =
        flags == RTK_OPERAND_WRITTEN && starts_with_any(work->name, "fld fild fbld");
    const uint32_t depth = pushes ? 7 : (uint32_t)ZydisRegisterGetId(decoded->reg.value);
    add_operand(work, flags | RTK_OPERAND_ROTATING, X86_FPU_STACK + depth, 8);
}

static void add_register(describing *work, const ZydisDecodedOperand *decoded)
{
    switch (ZydisRegisterGetClass(decoded->reg.value)) {
    case ZYDIS_REGCLASS_XMM:
    case ZYDIS_REGCLASS_YMM:
    case ZYDIS_REGCLASS_ZMM:
        add_vector(work, decoded);
        break;
    case ZYDIS_REGCLASS_X87:
        add_fpu_register(work, decoded);
        break;
    case ZYDIS_REGCLASS_MASK:
        if (decoded->encoding != ZYDIS_OPERAND_ENCODING_MASK) {
            add_operand(work, access_of(decoded), X86_MASKS, 8);
        } else if (decoded->reg.value != ZYDIS_REGISTER_K0) {
            work->instruction->is_masked = true;
            add_operand(work, RTK_OPERAND_READ | RTK_OPERAND_CONDITION, X86_MASKS, 8);
        }
        break;
    default: {
        /* A string instruction steps its own addresses and count, which are not its data. */
        const bool steps = has_category(work, ZYDIS_CATEGORY_STRINGOP) &&
                           x86_general_number(decoded->reg.value) != X86_RAX;
        add_general(work, decoded->reg.value,
                    access_of(decoded) | (steps ? RTK_OPERAND_LOCATES : 0U), decoded->size / 8U);
    }
    }
}

static x86_address address_of(describing *work, const ZydisDecodedOperandMem *memory)
{
    x86_address address = {x86_general_number(memory->base), x86_general_number(memory->index),
                           memory->scale, memory->disp.value};
    rtk_instruction *description = work->description;
    if (memory->base == ZYDIS_REGISTER_RIP) {
        work->instruction->is_rip_relative = true;
        description->target =
            description->address + description->length + (uint64_t)memory->disp.value;
        address.displacement = (int64_t)description->target;
    } else if (memory->disp.value >= LOWEST_FIXED_ADDRESS && memory->type == ZYDIS_MEMOP_TYPE_MEM) {
        description->target = (uint64_t)memory->disp.value;
    } else if (memory->disp.has_displacement) {
        description->displacement = (int32_t)memory->disp.value;
    }
    return address;
}

static void add_memory(describing *work, const ZydisDecodedOperand *decoded)
{
    const ZydisDecodedOperandMem *memory = &decoded->mem;
    rtk_instruction *description = work->description;
    const bool computes = memory->type == ZYDIS_MEMOP_TYPE_AGEN;
    const bool is_hidden = decoded->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN;
    const uint32_t role = RTK_OPERAND_READ | (computes ? 0U : RTK_OPERAND_LOCATES);
    const uint32_t width = computes ? work->instruction->decoded.operand_width / 8U : 8;
    x86_address address = address_of(work, memory);
    uint32_t flags = access_of(decoded) | RTK_OPERAND_MEMORY;
    uint32_t size = decoded->size / 8U;
    if (is_hidden && description->flow != RTK_FLOW_NEXT) {
        return; /* the return address */
    }
    if (starts_with_any(work->name, "xsave xrstor fxsave fxrstor")) {
        address.displacement += SAVED_VECTORS_OFFSET;
        size = ARGUMENT_VECTORS * 16;
        flags = RTK_OPERAND_MEMORY |
                (strstr(work->name, "save") ? RTK_OPERAND_WRITTEN : RTK_OPERAND_READ);
    } else if (is_hidden && has_category(work, ZYDIS_CATEGORY_PUSH)) {
        address.displacement -= size;
    }
    flags |= memory->segment == ZYDIS_REGISTER_FS ? RTK_OPERAND_THREAD_LOCAL : 0U;
    flags |= !is_hidden && address.base == X86_RSP && address.index == X86_NO_REGISTER
                 ? RTK_OPERAND_ON_STACK
                 : 0U;
    if (memory->type == ZYDIS_MEMOP_TYPE_MEM && size <= UINT8_MAX &&
        add_operand(work, flags, 0, size) != NULL) {
        work->instruction->addresses[description->operand_count - 1] = address;
    }
    add_general(work, memory->base, role, width);
    add_general(work, memory->index, role, width);
}

static void add_constant(describing *work, const ZydisDecodedOperandImm *constant)
{
    rtk_instruction *description = work->description;
    if (constant->is_relative) {
        description->target = description->address + description->length + constant->value.u;
    } else if (!description->has_constant) {
        description->has_constant = true;
        description->constant = constant->value.s;
    }
}

static void add_flags(describing *work, uint32_t access, ZydisAccessedFlagsMask mask)
{
    const ZydisAccessedFlagsMask others =
        ZYDIS_CPUFLAG_PF | ZYDIS_CPUFLAG_ZF | ZYDIS_CPUFLAG_SF | ZYDIS_CPUFLAG_OF;
    const bool has_carry = (mask & ZYDIS_CPUFLAG_CF) != 0;
    const bool has_others = (mask & others) != 0;
    rtk_step_operand *operand = NULL;
    if (has_carry || has_others) {
        operand = add_operand(work, access, X86_FLAGS, (uint32_t)has_carry + has_others);
    }
    if (operand != NULL) {
        operand->offset = !has_carry;
    }
}

/* What Zydis does not list as operands. */
static void add_implied(describing *work)
{
    const ZydisAccessedFlags *flags = work->instruction->decoded.cpu_flags;
    if (flags != NULL) {
        add_flags(work, RTK_OPERAND_READ | RTK_OPERAND_CONDITION, flags->tested);
        add_flags(work, RTK_OPERAND_WRITTEN,
                  flags->modified | flags->set_0 | flags->set_1 | flags->undefined);
    }
    if (starts_with_any(work->name, "ldmxcsr")) {
        add_operand(work, RTK_OPERAND_WRITTEN, X86_MXCSR, 2);
    } else if (starts_with_any(work->name, "fldcw fldenv fninit frstor")) {
        add_operand(work, RTK_OPERAND_WRITTEN, X86_FPU_CONTROL, 2);
    } else if (starts_with_any(work->name, "xsave xrstor fxsave fxrstor")) {
        /* The dynamic linker keeps a function's arguments this way while it finds the function. */
        for (uint32_t i = 0; i < ARGUMENT_VECTORS; i++) {
            add_operand(work, strstr(work->name, "save") ? RTK_OPERAND_READ : RTK_OPERAND_WRITTEN,
                        X86_VECTOR + i, 16);
        }
    }
}

/* A register against itself gives a constant, whatever it held. */
static void drop_false_reads(describing *work)
{
    const ZydisDecodedInstruction *decoded = &work->instruction->decoded;
    rtk_instruction *description = work->description;
    if (decoded->operand_count_visible < 2) {
        return;
    }
    const ZydisDecodedOperand *last =
        &work->instruction->decoded_operands[decoded->operand_count_visible - 1];
    const bool cancels =
        starts_with_any(work->name, "xor pxor sub psub sbb pcmpeq pcmpgt") &&
        !starts_with_any(work->name, "subs subp") && last[0].type == ZYDIS_OPERAND_TYPE_REGISTER &&
        last[-1].type == ZYDIS_OPERAND_TYPE_REGISTER && last[0].reg.value == last[-1].reg.value;
    const bool sets_all = decoded->mnemonic == ZYDIS_MNEMONIC_OR && description->has_constant &&
                          description->constant == -1;
    for (uint32_t i = 0; (cancels || sets_all) && i < description->operand_count; i++) {
        if ((description->operands[i].flags & (RTK_OPERAND_CONDITION | RTK_OPERAND_LOCATES)) == 0) {
            description->operands[i].flags &= (uint16_t)~RTK_OPERAND_READ;
        }
    }
}

static rtk_flow flow_of(const describing *work)
{
    const bool is_direct =
        work->instruction->decoded_operands[0].type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
    switch (work->instruction->decoded.meta.category) {
    case ZYDIS_CATEGORY_COND_BR:
        return RTK_FLOW_BRANCH;
    case ZYDIS_CATEGORY_UNCOND_BR:
        return is_direct ? RTK_FLOW_JUMP : RTK_FLOW_JUMP_INDIRECT;
    case ZYDIS_CATEGORY_CALL:
        return is_direct ? RTK_FLOW_CALL : RTK_FLOW_CALL_INDIRECT;
    case ZYDIS_CATEGORY_RET:
        return RTK_FLOW_RETURN;
    default:
        return RTK_FLOW_NEXT;
    }
}

static void describe_floats(describing *work)
{
    const x86_instruction *instruction = work->instruction;
    rtk_instruction *description = work->description;
    for (uint32_t i = 0; i < instruction->decoded.operand_count_visible; i++) {
        const ZydisElementType type = instruction->decoded_operands[i].element_type;
        description->is_float |=
            type >= ZYDIS_ELEMENT_TYPE_FLOAT16 && type <= ZYDIS_ELEMENT_TYPE_FLOAT80;
    }
    if (has_category(work, ZYDIS_CATEGORY_X87_ALU)) {
        description->is_float = true;
        description->mode = starts_with_any(work->name, "fadd fsub fmul fdiv fsqrt fi fst frndint")
                                ? X86_FPU_CONTROL
                                : 0;
    } else if (description->is_float &&
               starts_with_any(work->name, "add sub mul div sqrt cvt fm fnm hadd hsub dpp round")) {
        description->mode = X86_MXCSR;
    }
    const bool is_bitwise = starts_with_any(work->name, "and or xor not pand por pxor pternlog");
    description->lane_size =
        is_bitwise ? 1 : (uint8_t)(instruction->decoded_operands[0].element_size / 8);
}

static uint32_t signature_of(const describing *work)
{
    const rtk_instruction *description = work->description;
    uint64_t hash = work->instruction->decoded.mnemonic;
    const uint64_t parts[] = {(uint64_t)description->constant, (uint64_t)description->displacement};
    for (size_t i = 0; i < 2; i++) {
        hash = (hash ^ parts[i]) * 0x9e3779b97f4a7c15U + (hash >> 29);
    }
    for (uint32_t i = 0; i < description->operand_count; i++) {
        const rtk_step_operand *operand = &description->operands[i];
        const uint64_t part = (uint64_t)work->instruction->addresses[i].scale << 32 |
                              (uint64_t)operand->flags << 16 | (uint64_t)operand->reg << 8 |
                              operand->size;
        hash = (hash ^ part) * 0x9e3779b97f4a7c15U + (hash >> 29);
    }
    return (uint32_t)(hash >> 32);
}

static bool can_be_copied(const x86_instruction *instruction)
{
    const ZydisDecodedInstruction *decoded = &instruction->decoded;
    return decoded->meta.branch_type != ZYDIS_BRANCH_TYPE_FAR &&
           decoded->mnemonic != ZYDIS_MNEMONIC_XBEGIN &&
           decoded->mnemonic != ZYDIS_MNEMONIC_IRETQ &&
           decoded->mnemonic != ZYDIS_MNEMONIC_WRGSBASE &&
           (decoded->attributes & ZYDIS_ATTRIB_HAS_SEGMENT_GS) == 0;
}

static void add_operands(describing *work)
{
    x86_instruction *instruction = work->instruction;
    for (uint32_t i = 0; i < instruction->decoded.operand_count; i++) {
        const ZydisDecodedOperand *operand = &instruction->decoded_operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
            add_register(work, operand);
        } else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
            add_memory(work, operand);
        } else if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
            add_constant(work, &operand->imm);
        }
    }
    add_implied(work);
    drop_false_reads(work);
}

bool x86_describe(uint64_t address, x86_instruction *instruction, rtk_instruction *description)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    memset(instruction, 0, sizeof *instruction);
    *description = (rtk_instruction){.address = address};
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, (const void *)address,
                                             ZYDIS_MAX_INSTRUCTION_LENGTH, &instruction->decoded,
                                             instruction->decoded_operands))) {
        return false;
    }
    const ZydisDecodedInstruction *decoded = &instruction->decoded;
    const char *name = ZydisMnemonicGetString(decoded->mnemonic);
    const bool is_legacy = decoded->encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY;
    describing work = {instruction, description, name + (!is_legacy && name[0] == 'v'), is_legacy};
    strncpy(description->name, name, sizeof description->name - 1);
    description->length = decoded->length;
    description->flow = (uint8_t)flow_of(&work);
    description->effect = (uint8_t)effect_of(&work);
    describe_floats(&work);
    if (!starts_with_any(work.name, "nop prefetch clflush endbr zeroupper")) {
        add_operands(&work);
    }
    description->signature = signature_of(&work);
    instruction->is_repeated =
        (decoded->attributes & ZYDIS_ATTRIB_HAS_REP) != 0 && starts_with_any(name, "movs stos");
    instruction->is_masked |= starts_with_any(work.name, "maskmov pmaskmov");
    instruction->orders_threads =
        (decoded->attributes & ZYDIS_ATTRIB_HAS_LOCK) != 0 ||
        decoded->mnemonic == ZYDIS_MNEMONIC_PAUSE ||
        (decoded->mnemonic == ZYDIS_MNEMONIC_XCHG &&
         instruction->decoded_operands[0].type == ZYDIS_OPERAND_TYPE_MEMORY);
    return can_be_copied(instruction);
}
