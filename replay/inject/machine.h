/* All that the tracer needs of an instruction set. x86_*.c are the files for x86-64. */
#ifndef RTK_TRACER_MACHINE_H
#define RTK_TRACER_MACHINE_H

#include "replay/inject/tracer.h"

#include <signal.h>

enum {
    RTK_JUMP_TABLE_SIZE = 1 << 16,
    RTK_MAX_BLOCK_CODE = 16 << 10, /* bytes of one copied block */
    /* A thread's steps lie in a buffer that starts this far below a multiple of 16 MiB. Copied code
     * sees that it is full from one byte of the cursor, without touching the flags. */
    RTK_STEP_BUFFER_SIZE = 1 << 16
};

/* Copied code reaches this through a register that the game does not use. */
struct rtk_traced_thread {
    uint64_t registers[32]; /* the game's, while the thread is out of the cache */
    uint64_t next;          /* the game's address at which it goes on */
    uint64_t resume;        /* and ours */
    uint64_t link;          /* the jump that left the cache, as an offset in it; or zero */
    uint64_t leave;
    uint64_t after_clone;
    uint64_t spills[3];
    uint64_t own_stack;
    uint64_t saved_state;
    uint8_t *cursor;
    rtk_traced_thread *self;
    uint8_t *buffer;
    uint64_t index;
    rtk_thread_record *start; /* until it is logged */
    /* Where indirect jumps go, by the low bits of the game's address. */
    uint64_t negated_addresses[RTK_JUMP_TABLE_SIZE];
    uint64_t copies[RTK_JUMP_TABLE_SIZE];
};

typedef enum rtk_block_kind {
    RTK_BLOCK_COPIED,
    RTK_BLOCK_SYSTEM_CALL,
    RTK_BLOCK_UNKNOWN
} rtk_block_kind;

typedef struct rtk_block_copy {
    rtk_block_kind kind;
    rtk_block_record record;
    rtk_instruction instructions[RTK_MAX_BLOCK_LENGTH];
    uint8_t *entry;
    uint8_t *end;
} rtk_block_copy;

const rtk_machine_record *rtk_machine_describe(void);

/* Copies the block at `address` to `room`, which lies in the cache that starts at `cache`. */
void rtk_machine_copy_block(uint64_t address, uint32_t number, const uint8_t *cache, uint8_t *room,
                            rtk_block_copy *copy);

/* Makes a jump that left the cache go straight to a copy. */
void rtk_machine_link(uint8_t *jump, const uint8_t *entry);

/* Makes `thread` the calling thread's, and fills in what the record says of the machine. */
void rtk_machine_adopt(rtk_traced_thread *thread, rtk_thread_record *record);

/* Fills in the registers that the thread had when it first left for the dispatcher. */
void rtk_machine_note_registers(const rtk_traced_thread *thread, rtk_thread_record *record);

/* Returns, but from then on the calling thread runs in the cache. */
void rtk_machine_enter(void);

/* The same for the thread that a signal interrupted, once its handler returns. */
void rtk_machine_enter_from_signal(rtk_traced_thread *thread, ucontext_t *context);

uint64_t rtk_machine_read_mode(uint32_t reg);

/* For a thread at the start of a function: its arguments; then returning from it, which gives where
 * the return address lay. */
void rtk_machine_arguments(const rtk_traced_thread *thread, uint64_t arguments[RTK_MAX_ARGUMENTS]);
uint64_t rtk_machine_return(rtk_traced_thread *thread, uint64_t result);

/* For a thread at a system call: its number and arguments; then stepping past it. */
uint64_t rtk_machine_system_arguments(const rtk_traced_thread *thread,
                                      uint64_t arguments[RTK_MAX_ARGUMENTS]);
void rtk_machine_system_return(rtk_traced_thread *thread, uint64_t result);

/* Where to resume so that the call, which makes a thread or a process, runs on the game's stack.
 * The child goes on untraced. */
uint64_t rtk_machine_clone(rtk_traced_thread *thread);

/* It leaves errno alone, and returns a failure as its negative. */
int64_t rtk_system_call(uint64_t number, uint64_t a, uint64_t b, uint64_t c, uint64_t d, uint64_t e,
                        uint64_t f);

/* What libretick calls: rtk_tracer_on_event, then rtk_machine_enter if that says so. */
void rtk_machine_event_entry(void);

#endif
