/* Moves a thread between the game, the cache and the dispatcher on x86-64, and knows where its
 * calling conventions keep things. */
#include "replay/inject/x86.h"

#include <asm/prctl.h>
#include <cpuid.h>
#include <sys/syscall.h>

/* The assembly below has these offsets as numbers. */
_Static_assert(offsetof(rtk_traced_thread, next) == 256, "next");
_Static_assert(offsetof(rtk_traced_thread, resume) == 264, "resume");
_Static_assert(offsetof(rtk_traced_thread, after_clone) == 288, "after_clone");
_Static_assert(offsetof(rtk_traced_thread, own_stack) == 320, "own_stack");
_Static_assert(offsetof(rtk_traced_thread, saved_state) == 328, "saved_state");
_Static_assert(offsetof(rtk_traced_thread, self) == 344, "self");

enum { SYSTEM_CALL_LENGTH = 2, SAVED_STATE_SIZE = 16 << 10 };

/* Which way the vector registers are saved. */
bool x86_has_xsave;

void x86_leave(void);
void x86_clone(void);

/* x86_leave saves every register, runs the dispatcher on the tracer's stack, puts them back, and
 * goes where the dispatcher said. 0xe7 is the state of the x87, SSE, AVX and AVX-512. */
__asm__(
    ".intel_syntax noprefix\n"
    ".text\n"
    ".macro each_register action\n"
    "    .set place, 0\n"
    "    .irp name, rax,rcx,rdx,rbx,rsp,rbp,rsi,rdi,r8,r9,r10,r11,r12,r13,r14,r15\n"
    "        \\action \\name, place\n"
    "        .set place, place + 8\n"
    "    .endr\n"
    ".endm\n"
    ".macro save name, place\n"
    "    mov gs:[\\place], \\name\n"
    ".endm\n"
    ".macro restore name, place\n"
    "    mov \\name, gs:[\\place]\n"
    ".endm\n"
    ".macro vector_state new, old\n"
    "    mov eax, 0xe7\n"
    "    xor edx, edx\n"
    "    mov rcx, gs:[328]\n"
    "    cmp byte ptr [rip + x86_has_xsave], 0\n"
    "    je 1f\n"
    "    \\new [rcx]\n"
    "    jmp 2f\n"
    "1:  \\old [rcx]\n"
    "2:\n"
    ".endm\n"

    ".globl rtk_machine_event_entry, rtk_tracer_event, rtk_machine_enter, x86_leave, x86_clone\n"
    ".hidden rtk_machine_event_entry, rtk_machine_enter, x86_leave, x86_clone\n"
    ".type rtk_tracer_event, @function\n"
    "rtk_tracer_event:\n"
    "rtk_machine_event_entry:\n"
    "    .cfi_startproc\n"
    "    sub rsp, 8\n"
    "    .cfi_adjust_cfa_offset 8\n"
    "    call rtk_tracer_on_event\n"
    "    add rsp, 8\n"
    "    .cfi_adjust_cfa_offset -8\n"
    "    test al, al\n"
    "    jnz rtk_machine_enter\n"
    "    ret\n"
    "    .cfi_endproc\n"
    ".size rtk_tracer_event, . - rtk_tracer_event\n"

    "rtk_machine_enter:\n"
    "    pop qword ptr gs:[256]\n"
    "x86_leave:\n"
    "    each_register save\n"
    "    mov rsp, gs:[320]\n"
    "    pushfq\n"
    "    pop qword ptr gs:[128]\n"
    "    cld\n"
    "    vector_state xsave64, fxsave64\n"
    "    mov rdi, gs:[344]\n"
    "    call rtk_dispatch\n"
    "    mov gs:[264], rax\n"
    "    vector_state xrstor64, fxrstor64\n"
    "    push qword ptr gs:[128]\n"
    "    popfq\n"
    "    each_register restore\n"
    "    jmp qword ptr gs:[264]\n"

    "x86_clone:\n"
    "    syscall\n"
    "    test rax, rax\n"
    "    jnz x86_leave\n"
    "    jmp qword ptr gs:[288]\n"
    ".att_syntax\n");

#define BIT(reg) ((uint64_t)1 << (reg))

const rtk_machine_record *rtk_machine_describe(void)
{
    static const int16_t general_numbers[X86_GENERAL_COUNT] = {0, 2, 1,  3,  7,  6,  4,  5,
                                                               8, 9, 10, 11, 12, 13, 14, 15};
    static rtk_machine_record machine = {
        .arguments = BIT(X86_RDI) | BIT(X86_RSI) | BIT(X86_RDX) | BIT(X86_RCX) | BIT(X86_R8) |
                     BIT(X86_R9) | (uint64_t)0xff << X86_VECTOR,
        .results = BIT(X86_RAX) | BIT(X86_RDX) | BIT(X86_VECTOR) | BIT(X86_VECTOR + 1),
        .preserved = BIT(X86_RBX) | BIT(X86_RBP) | (uint64_t)0xf << 12,
        .integer_arguments = {X86_RDI, X86_RSI, X86_RDX, X86_RCX, X86_R8, X86_R9},
        .stack_pointer = X86_RSP,
        .rotating_first = X86_FPU_STACK,
        .rotating_count = 8,
        .rotating_shift = 11,
        .return_address_size = 8,
        .modes = {{X86_MXCSR, 0xe040, 0, 0x8040}, {X86_FPU_CONTROL, 0x0f00, 0x0300, 0}}};
    for (int16_t reg = 0; reg < (int16_t)RTK_MAX_REGISTERS; reg++) {
        machine.dwarf_numbers[reg] = -1;
    }
    for (int16_t i = 0; i < (int16_t)X86_GENERAL_COUNT; i++) {
        machine.dwarf_numbers[i] = general_numbers[i];
        machine.dwarf_numbers[X86_VECTOR + i] = (int16_t)(17 + i);
    }
    return &machine;
}

uint64_t rtk_machine_read_mode(uint32_t reg)
{
    uint32_t mxcsr = 0;
    uint16_t control = 0;
    __asm__ volatile("stmxcsr %0\n fnstcw %1" : "=m"(mxcsr), "=m"(control));
    return reg == X86_MXCSR ? mxcsr : control;
}

void rtk_machine_adopt(rtk_traced_thread *thread, rtk_thread_record *record)
{
    unsigned words[4] = {0};
    if (thread->index == 0) {
        x86_has_xsave = __get_cpuid(1, &words[0], &words[1], &words[2], &words[3]) &&
                        (words[2] & bit_OSXSAVE) != 0;
    }
    thread->leave = (uintptr_t)x86_leave;
    thread->own_stack -= SAVED_STATE_SIZE;
    thread->saved_state = thread->own_stack;
    rtk_system_call(SYS_arch_prctl, ARCH_SET_GS, (uintptr_t)thread, 0, 0, 0, 0);
    rtk_system_call(SYS_arch_prctl, ARCH_GET_FS, (uintptr_t)&record->thread_local_base, 0, 0, 0, 0);
}

void rtk_machine_note_registers(const rtk_traced_thread *thread, rtk_thread_record *record)
{
    for (uint32_t reg = 0; reg < X86_GENERAL_COUNT; reg++) {
        record->registers[reg] = thread->registers[reg];
    }
    record->registers[X86_MXCSR] = rtk_machine_read_mode(X86_MXCSR);
    record->registers[X86_FPU_CONTROL] = rtk_machine_read_mode(X86_FPU_CONTROL);
    record->known = (BIT(X86_GENERAL_COUNT) - 1) | BIT(X86_MXCSR) | BIT(X86_FPU_CONTROL);
}

void rtk_machine_enter_from_signal(rtk_traced_thread *thread, ucontext_t *context)
{
    thread->next = (uint64_t)context->uc_mcontext.gregs[REG_RIP];
    context->uc_mcontext.gregs[REG_RIP] = (greg_t)(uintptr_t)x86_leave;
}

void rtk_machine_arguments(const rtk_traced_thread *thread, uint64_t arguments[RTK_MAX_ARGUMENTS])
{
    static const uint8_t order[] = {X86_RDI, X86_RSI, X86_RDX, X86_RCX, X86_R8, X86_R9};
    for (uint32_t i = 0; i < RTK_MAX_ARGUMENTS; i++) {
        arguments[i] = thread->registers[order[i]];
    }
}

uint64_t rtk_machine_return(rtk_traced_thread *thread, uint64_t result)
{
    const uint64_t stack = thread->registers[X86_RSP];
    thread->registers[X86_RAX] = result;
    thread->registers[X86_RSP] += sizeof(uint64_t);
    thread->next = *(const uint64_t *)stack;
    return stack;
}

uint64_t rtk_machine_system_arguments(const rtk_traced_thread *thread,
                                      uint64_t arguments[RTK_MAX_ARGUMENTS])
{
    rtk_machine_arguments(thread, arguments);
    arguments[3] = thread->registers[X86_R10];
    return thread->registers[X86_RAX];
}

void rtk_machine_system_return(rtk_traced_thread *thread, uint64_t result)
{
    thread->registers[X86_RAX] = result;
    thread->next += SYSTEM_CALL_LENGTH;
}

uint64_t rtk_machine_clone(rtk_traced_thread *thread)
{
    thread->next += SYSTEM_CALL_LENGTH;
    thread->after_clone = thread->next;
    return (uintptr_t)x86_clone;
}

int64_t rtk_system_call(uint64_t number, uint64_t a, uint64_t b, uint64_t c, uint64_t d, uint64_t e,
                        uint64_t f)
{
    register uint64_t r10 __asm__("r10") = d;
    register uint64_t r8 __asm__("r8") = e;
    register uint64_t r9 __asm__("r9") = f;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return (int64_t)number;
}
