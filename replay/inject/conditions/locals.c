/* Fills each function's stack frame as the function starts, so that a local which nothing sets
 * holds our byte and not what an earlier call left there. libretick can fill the stack only when it
 * is called.
 *
 * The unwind tables list the functions of the game's files. The first instructions of each that has
 * locals move into a stub, after the code that fills, and a jump to the stub takes their place. A
 * function that is in any way unusual is left alone. */
#include "replay/inject/conditions/library.h"

#ifndef RTK_HAVE_ZYDIS

void rtk_fill_locals(uint8_t fill)
{
    (void)fill;
}

#else

#include <Zydis/Zydis.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

enum {
    JUMP = 0xe9,
    JUMP_SIZE = 5,
    STUB_SIZE = 64,
    PAGE = 4096,
    RED_ZONE = 128,
    SAVED_REGISTERS = 6 * 8,
    LARGEST_FILL = 16 << 10,
    TABLE_HEADER = 0x3b031b01 /* version 1, with the encodings that every linker uses */
};

typedef struct function {
    uint8_t *start;
    size_t size;
    size_t moved_size; /* of the instructions that the jump covers */
    uint32_t frame_size;
    bool has_locals;
    bool jumps_out;
    bool is_unusual;
} function;

static int32_t read_word(const uint8_t *at)
{
    int32_t word = 0;
    memcpy(&word, at, sizeof word);
    return word;
}

/* A part that the compiler split off a function has an entry too, but starts inside a frame: its
 * first rule then comes before any advance. */
static bool starts_with_empty_frame(const uint8_t *entry)
{
    enum { AUGMENTATION = 16, ADVANCE = 1, LAST_LONG_ADVANCE = 4 };
    const uint8_t *rule = entry + AUGMENTATION + 1 + entry[AUGMENTATION];
    return rule >= entry + sizeof(int32_t) + read_word(entry) || *rule >> 6 == ADVANCE ||
           *rule <= LAST_LONG_ADVANCE;
}

static void note_operands(function *seen, const ZydisDecodedInstruction *instruction,
                          const ZydisDecodedOperand *operands)
{
    if (instruction->mnemonic == ZYDIS_MNEMONIC_SUB &&
        operands[0].type == ZYDIS_OPERAND_TYPE_REGISTER &&
        operands[0].reg.value == ZYDIS_REGISTER_RSP &&
        operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE && operands[1].imm.value.s > 0) {
        const uint32_t size = (uint32_t)operands[1].imm.value.s;
        seen->frame_size = size > seen->frame_size ? size : seen->frame_size;
    }
    for (size_t i = 0; i < instruction->operand_count_visible; i++) {
        const ZydisDecodedOperand *operand = &operands[i];
        seen->has_locals |=
            operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
            (operand->mem.base == ZYDIS_REGISTER_RSP ||
             (operand->mem.base == ZYDIS_REGISTER_RBP && operand->mem.disp.value < 0));
    }
    seen->has_locals |= seen->frame_size > sizeof(void *);
}

static void study(function *seen)
{
    ZydisDecoder decoder;
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    for (size_t at = 0; at < seen->size && !seen->is_unusual; at += instruction.length) {
        if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, seen->start + at, seen->size - at,
                                                 &instruction, operands))) {
            seen->is_unusual = true;
            return;
        }
        const bool is_relative = (instruction.attributes & ZYDIS_ATTRIB_IS_RELATIVE) != 0;
        const bool is_call = instruction.meta.category == ZYDIS_CATEGORY_CALL;
        const bool branches = instruction.meta.branch_type != ZYDIS_BRANCH_TYPE_NONE;
        if (at < JUMP_SIZE) {
            seen->moved_size = at + instruction.length;
            seen->is_unusual = is_relative || branches || seen->start[at] == 0xcc;
        } else if (branches && !is_call && instruction.raw.imm[0].is_relative) {
            const size_t target = at + instruction.length + (size_t)instruction.raw.imm[0].value.s;
            seen->is_unusual = target < seen->moved_size;
            seen->jumps_out |= target >= seen->size;
        }
        note_operands(seen, &instruction, operands);
    }
    seen->is_unusual |= seen->moved_size < JUMP_SIZE || (seen->jumps_out && seen->frame_size == 0);
}

static void put_jump(uint8_t *at, const uint8_t *target)
{
    const int32_t distance = (int32_t)(target - (at + JUMP_SIZE));
    *at = JUMP;
    memcpy(at + 1, &distance, sizeof distance);
}

static void redirect(const function *seen, uint8_t *stub, uint8_t fill)
{
    /* clang-format off */
    static const uint8_t code[] = {
        0x48, 0x8d, 0xa4, 0x24, 0, 0, 0, 0, /* lea rsp, [rsp - size] */
        0x57, 0x51, 0x50,                   /* push rdi; push rcx; push rax */
        0x48, 0x8d, 0x7c, 0x24, 0x18,       /* lea rdi, [rsp + 24] */
        0xb9, 0, 0, 0, 0,                   /* mov ecx, size */
        0xb0, 0,                            /* mov al, fill */
        0xf3, 0xaa,                         /* rep stosb */
        0x58, 0x59, 0x5f,                   /* pop rax; pop rcx; pop rdi */
        0x48, 0x8d, 0xa4, 0x24, 0, 0, 0, 0  /* lea rsp, [rsp + size] */
    };
    /* clang-format on */
    enum { AT_DOWN = 4, AT_COUNT = 17, AT_FILL = 22, AT_UP = 32 };
    _Static_assert(sizeof code + 2 * JUMP_SIZE + ZYDIS_MAX_INSTRUCTION_LENGTH <= STUB_SIZE, "room");
    const uint32_t wanted = seen->frame_size + SAVED_REGISTERS + RED_ZONE;
    const uint32_t size = wanted < LARGEST_FILL ? wanted : LARGEST_FILL;
    const uint32_t negated = 0 - size;
    memcpy(stub, code, sizeof code);
    memcpy(stub + AT_DOWN, &negated, sizeof negated);
    memcpy(stub + AT_COUNT, &size, sizeof size);
    stub[AT_FILL] = fill;
    memcpy(stub + AT_UP, &size, sizeof size);
    memcpy(stub + sizeof code, seen->start, seen->moved_size);
    put_jump(stub + sizeof code + seen->moved_size, seen->start + seen->moved_size);
    put_jump(seen->start, stub);
}

/* Within reach of a jump, and far enough off to leave the game's own mappings where they were. */
static uint8_t *map_stubs(const uint8_t *code, size_t size)
{
    const uintptr_t step = 128 << 20;
    for (uintptr_t distance = 8 * step; distance > step; distance -= step) {
        const uintptr_t near = (uintptr_t)code / PAGE * PAGE;
        void *stubs = mmap((void *)(near > distance ? near - distance : near + distance), size,
                           PROT_READ | PROT_WRITE | PROT_EXEC,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
        if (stubs != MAP_FAILED) {
            return stubs;
        }
    }
    return NULL;
}

static void redirect_all(const uint8_t *table, uint8_t *code, size_t code_size, uint8_t fill)
{
    const size_t count = read_word(table) == TABLE_HEADER ? (size_t)read_word(table + 8) : 0;
    const size_t before = (uintptr_t)code % PAGE;
    uint8_t *stub = count > 0 ? map_stubs(code, count * STUB_SIZE) : NULL;
    if (stub == NULL ||
        mprotect(code - before, before + code_size, PROT_READ | PROT_WRITE | PROT_EXEC) != 0) {
        return;
    }
    for (const uint8_t *row = table + 12; row < table + 12 + 8 * count; row += 8) {
        const uint8_t *entry = table + read_word(row + 4);
        function seen = {.start = (uint8_t *)table + read_word(row),
                         .size = (size_t)read_word(entry + 12)};
        seen.is_unusual = entry + 8 + read_word(entry + 8) != seen.start || seen.start < code ||
                          seen.start + seen.size > code + code_size ||
                          (uintptr_t)seen.start == getauxval(AT_ENTRY) ||
                          !starts_with_empty_frame(entry);
        study(&seen);
        if (seen.has_locals && !seen.is_unusual) {
            redirect(&seen, stub, fill);
            stub += STUB_SIZE;
        }
    }
    mprotect(code - before, before + code_size, PROT_READ | PROT_EXEC);
}

static bool is_games(const char *path)
{
    static const char *const others[] = {"/bin/",     "/usr/bin/",   "/lib/",     "/lib64/",
                                         "/usr/lib/", "/usr/lib64/", "linux-vdso"};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++) {
        if (strncmp(path, others[i], strlen(others[i])) == 0) {
            return false;
        }
    }
    return strstr(path, "/retick-") == NULL || strstr(path, ".so") == NULL;
}

static int visit_file(struct dl_phdr_info *file, size_t size, void *fill)
{
    const char *path = file->dlpi_name[0] ? file->dlpi_name : (const char *)getauxval(AT_EXECFN);
    const ElfW(Phdr) *code = NULL;
    const ElfW(Phdr) *table = NULL;
    (void)size;
    for (const ElfW(Phdr) *part = file->dlpi_phdr; part < file->dlpi_phdr + file->dlpi_phnum;
         part++) {
        code = part->p_type == PT_LOAD && part->p_flags == (PF_R | PF_X) ? part : code;
        table = part->p_type == PT_GNU_EH_FRAME ? part : table;
    }
    if (code != NULL && table != NULL && is_games(path)) {
        redirect_all((const uint8_t *)(file->dlpi_addr + table->p_vaddr),
                     (uint8_t *)(file->dlpi_addr + code->p_vaddr), code->p_memsz,
                     *(const uint8_t *)fill);
    }
    return 0;
}

void rtk_fill_locals(uint8_t fill)
{
    dl_iterate_phdr(visit_file, &fill);
}

#endif
