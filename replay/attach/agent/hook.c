/* Hooks a function on x86-64 with a jump over its first instructions, which move to a page nearby.
 *
 * The jump leads to a wrapper that calls the tick as any function would: it copies the arguments on
 * the stack, and has unwind tables, so exceptions and backtraces pass through it. It keeps every
 * register, since a caller may rely on one that the tick is known not to touch. */
#include "replay/attach/agent/agent.h"

#include <Zydis/Zydis.h>
#include <cpuid.h>
#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { JUMP_SIZE = 5, MAX_HOOKS = 64, SEARCH_STEP = 1 << 20, SEARCH_STEPS = 1024 };

/* The page of one hook. */
typedef struct hook_page {
    uint8_t enter[32];
    uint8_t moved[96];
    uintptr_t resume; /* `moved`, or the function itself while the hook is lifted */
    uintptr_t function;
    uint8_t original[JUMP_SIZE];
    uint8_t jump[JUMP_SIZE];
} hook_page;

static hook_page *hooks[MAX_HOOKS];
static size_t hook_count;

/* The parts of the vector registers beyond SSE's that this machine has, for xsave. */
__attribute__((used)) static uint32_t wide_state;

void rtk_tick_wrapper(void);

/* On entry the top of the stack is where to resume the tick, and under it the return address.
 * `around` calls a function with the saved argument registers and the caller's stack pointer. */
__asm__(".macro around function\n"
        "  .irp name, rax, r11, r10, r9, r8, rcx, rdx, rsi, rdi\n"
        "    push %\\name\n"
        "  .endr\n"
        "  push %rbx\n"
        "  mov %rsp, %rbx\n"
        "  sub $3072, %rsp\n"
        "  and $-64, %rsp\n"
        "  .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n"
        "    movaps %xmm\\n, 2816+16*\\n(%rsp)\n"
        "  .endr\n"
        "  mov wide_state(%rip), %eax\n"
        "  xor %edx, %edx\n"
        "  test %eax, %eax\n"
        "  jz 1f\n"
        "  .irp n, 0,1,2,3,4,5,6,7\n"
        "    mov %rdx, 512+8*\\n(%rsp)\n"
        "  .endr\n"
        "  xsave (%rsp)\n"
        "1:lea 8(%rbx), %rdi\n"
        "  lea 24(%rbp), %rsi\n"
        "  call \\function\n"
        "  mov wide_state(%rip), %eax\n"
        "  xor %edx, %edx\n"
        "  test %eax, %eax\n"
        "  jz 2f\n"
        "  xrstor (%rsp)\n"
        "2:\n"
        "  .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15\n"
        "    movaps 2816+16*\\n(%rsp), %xmm\\n\n"
        "  .endr\n"
        "  mov %rbx, %rsp\n"
        "  pop %rbx\n"
        "  .irp name, rdi, rsi, rdx, rcx, r8, r9, r10, r11, rax\n"
        "    pop %\\name\n"
        "  .endr\n"
        ".endm\n"
        ".text\n"
        ".globl rtk_tick_wrapper\n"
        ".hidden rtk_tick_wrapper\n"
        ".type rtk_tick_wrapper, @function\n"
        "rtk_tick_wrapper:\n"
        "  .cfi_startproc\n"
        "  .cfi_def_cfa_offset 16\n"
        "  push %rbp\n"
        "  .cfi_def_cfa_offset 24\n"
        "  .cfi_offset rbp, -24\n"
        "  mov %rsp, %rbp\n"
        "  .cfi_def_cfa_register rbp\n"
        "  push %rbx\n"
        "  .cfi_offset rbx, -32\n"
        "  push %rax\n"
        "  around rtk_tick_begin\n"
        "  mov rtk_stack_argument_bytes(%rip), %rbx\n"
        "  sub %rbx, %rsp\n"
        "  and $-64, %rsp\n"
        "3:sub $8, %rbx\n"
        "  js 4f\n"
        "  mov 24(%rbp,%rbx), %rax\n"
        "  mov %rax, (%rsp,%rbx)\n"
        "  jmp 3b\n"
        "4:mov 8(%rbp), %rax\n"
        "  mov (%rax), %rax\n"
        "  mov %rax, 8(%rbp)\n"
        "  mov -16(%rbp), %rax\n"
        "  mov -8(%rbp), %rbx\n"
        "  call *8(%rbp)\n"
        "  around rtk_tick_end\n"
        "  leave\n"
        "  .cfi_def_cfa rsp, 16\n"
        "  lea 8(%rsp), %rsp\n"
        "  .cfi_def_cfa_offset 8\n"
        "  ret\n"
        "  .cfi_endproc\n"
        ".size rtk_tick_wrapper, .-rtk_tick_wrapper\n");

__attribute__((used)) static uint64_t rtk_stack_argument_bytes;

static void find_wide_state(void)
{
    enum { AVX_AND_AVX512 = 0xe4 };
    uint32_t words[4] = {0};
    if (__get_cpuid(1, &words[0], &words[1], &words[2], &words[3]) && (words[2] & bit_OSXSAVE)) {
        __asm__("xgetbv" : "=a"(words[0]), "=d"(words[3]) : "c"(0));
        wide_state = words[0] & AVX_AND_AVX512;
    }
}

/* Below the function, since the heap grows up from above a program. */
static hook_page *page_near(uintptr_t function)
{
    for (uintptr_t step = 1; step <= 2 * (uintptr_t)SEARCH_STEPS; step++) {
        const uintptr_t start = function & ~(uintptr_t)(RTK_PAGE - 1);
        const uintptr_t wanted = step <= SEARCH_STEPS ? start - step * SEARCH_STEP
                                                      : start + (step - SEARCH_STEPS) * SEARCH_STEP;
        if (syscall(SYS_mmap, wanted, RTK_PAGE, PROT_READ | PROT_WRITE | PROT_EXEC,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) == (long)wanted) {
            return (hook_page *)wanted;
        }
    }
    return NULL;
}

/* Writes the last four bytes of an instruction that ends at `end`. */
static void aim(uint8_t *field, uintptr_t end, uintptr_t target)
{
    const int32_t distance = (int32_t)(target - end);
    memcpy(field, &distance, sizeof distance);
}

static uint8_t *put_branch(uint8_t *at, const char *opcode, uintptr_t target)
{
    at = mempcpy(at, opcode, strlen(opcode));
    aim(at, (uintptr_t)at + sizeof(int32_t), target);
    return at + sizeof(int32_t);
}

static void put_far_jump(uint8_t *at, void (*target)(void))
{
    static const uint8_t jump[] = {0xff, 0x25, 0, 0, 0, 0};
    memcpy(mempcpy(at, jump, sizeof jump), (const void *)&target, sizeof target);
}

static bool decode(uintptr_t address, ZydisDecodedInstruction *instruction)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    return ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, (const void *)address,
                                                      ZYDIS_MAX_INSTRUCTION_LENGTH, instruction));
}

/* Zero if it is no direct branch. */
static uintptr_t branch_target(uintptr_t address, const ZydisDecodedInstruction *instruction)
{
    return instruction->raw.imm[0].is_relative
               ? address + instruction->length + (uintptr_t)instruction->raw.imm[0].value.s
               : 0;
}

/* Returns the end of the copy, or null for the rare branch that has no long form. */
static uint8_t *move_instruction(uint8_t *to, uintptr_t from, const ZydisDecodedInstruction *moved)
{
    const uintptr_t target = branch_target(from, moved);
    if (target == 0) {
        memcpy(to, (const void *)from, moved->length);
        if (moved->attributes & ZYDIS_ATTRIB_IS_RELATIVE) {
            aim(to + moved->raw.disp.offset, (uintptr_t)to,
                from + (uintptr_t)moved->raw.disp.value);
        }
        return to + moved->length;
    }
    if (moved->mnemonic == ZYDIS_MNEMONIC_JMP || moved->mnemonic == ZYDIS_MNEMONIC_CALL) {
        return put_branch(to, moved->mnemonic == ZYDIS_MNEMONIC_JMP ? "\xe9" : "\xe8", target);
    }
    const char opcode[] = {0x0f, (char)(0x80 | (moved->opcode & 0x0f)), 0};
    const uint8_t row = moved->opcode & 0xf0;
    return row == 0x70 || row == 0x80 ? put_branch(to, opcode, target) : NULL;
}

static bool branches_into_jump(uintptr_t function, size_t size)
{
    ZydisDecodedInstruction instruction;
    for (uintptr_t at = function; at < function + size && decode(at, &instruction);
         at += instruction.length) {
        if (branch_target(at, &instruction) - (function + 1) < JUMP_SIZE - 1) {
            return true;
        }
    }
    return false;
}

static bool move_start(hook_page *page, size_t size)
{
    uint8_t *to = page->moved;
    uintptr_t from = page->function;
    ZydisDecodedInstruction instruction;
    for (; from < page->function + JUMP_SIZE; from += instruction.length) {
        if (!decode(from, &instruction) ||
            (from >= page->function + size && instruction.mnemonic != ZYDIS_MNEMONIC_NOP &&
             instruction.mnemonic != ZYDIS_MNEMONIC_INT3) ||
            (to = move_instruction(to, from, &instruction)) == NULL) {
            return false;
        }
    }
    put_branch(to, "\xe9", from);
    return !branches_into_jump(page->function, size);
}

/* The page stays writable, so that the hook can be lifted. */
static hook_page *prepare(uintptr_t function)
{
    const uintptr_t start = function & ~(uintptr_t)(RTK_PAGE - 1);
    hook_page *page = page_near(function);
    if (page == NULL || syscall(SYS_mprotect, start, function + JUMP_SIZE - start,
                                PROT_READ | PROT_WRITE | PROT_EXEC) != 0) {
        return NULL;
    }
    page->function = function;
    page->resume = (uintptr_t)page->moved;
    memcpy(page->original, (const void *)function, JUMP_SIZE);
    page->jump[0] = 0xe9;
    aim(page->jump + 1, function + JUMP_SIZE, (uintptr_t)page->enter);
    return page;
}

bool rtk_hook_replace(uintptr_t address, void (*replacement)(void))
{
    hook_page *page = prepare(address);
    if (page != NULL) {
        put_far_jump(page->enter, replacement);
        memcpy((void *)address, page->jump, JUMP_SIZE);
    }
    return page != NULL;
}

static bool is_in_place(const hook_page *page)
{
    const uint8_t *expected = page->resume == page->function ? page->original : page->jump;
    return rtk_readable(page->function, JUMP_SIZE) &&
           memcmp((const void *)page->function, expected, JUMP_SIZE) == 0;
}

void rtk_hook_tick(uintptr_t address, size_t size)
{
    const char *name = rtk_text_at(rtk_game.header->tick);
    bool is_hooked = false;
    size_t kept = 0;
    rtk_heap_hold();
    for (size_t i = 0; i < hook_count; i++) {
        if (is_in_place(hooks[i])) {
            is_hooked |= hooks[i]->function == address;
            hooks[kept++] = hooks[i];
        }
    }
    rtk_heap_release();
    hook_count = kept;
    rtk_stack_argument_bytes = rtk_game.header->stack_argument_bytes;
    if (is_hooked) {
        return;
    }
    hook_page *page = hook_count < MAX_HOOKS ? prepare(address) : NULL;
    if (page == NULL) {
        rtk_agent_fail("%s cannot be hooked, since this system does not let a program change its "
                       "own code (%s); link libretick instead",
                       name, strerror(errno));
    }
    if (!move_start(page, size)) {
        rtk_agent_fail(
            "%s cannot be hooked, since it is very short or starts with a loop; build it "
            "with -fpatchable-function-entry=5, or name its caller",
            name);
    }
    find_wide_state();
    const uintptr_t resume = (uintptr_t)&page->resume;
    uint8_t *const literal = page->enter + sizeof page->enter - sizeof resume;
    memcpy(literal, &resume, sizeof resume);
    put_far_jump(put_branch(page->enter, "\xff\x35", (uintptr_t)literal), rtk_tick_wrapper);
    memcpy((void *)address, page->jump, JUMP_SIZE);
    hooks[hook_count++] = page;
}

void rtk_hooks_lift(bool lifted)
{
    for (size_t i = 0; i < hook_count; i++) {
        hook_page *page = hooks[i];
        page->resume = lifted ? page->function : (uintptr_t)page->moved;
        memcpy((void *)page->function, lifted ? page->original : page->jump, JUMP_SIZE);
    }
}
