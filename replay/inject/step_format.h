/* The plan that the root search gives the tracer, and the step log that the tracer writes back.
 *
 * Both come from one build and are read on one machine, so they are plain structs. The log
 * describes each instruction in terms that hold for any instruction set: what it reads, what it
 * writes, and how the one follows from the other. The search never decodes an instruction. */
#ifndef RTK_STEP_FORMAT_H
#define RTK_STEP_FORMAT_H

#include <stdbool.h>
#include <stdint.h>

#define RTK_VARIABLE_PLAN "RETICK_TRACER_PLAN"

enum {
    RTK_STEP_FORMAT = 1,
    RTK_MAX_BLOCK_LENGTH = 32, /* instructions */
    RTK_MAX_OPERANDS = 12,
    RTK_MAX_REGISTERS = 64,
    RTK_MAX_ARGUMENTS = 6,
    RTK_MAX_OUTER_CALLS = 64,
    RTK_TRACER_PATH_SIZE = 4096
};

/* A tick runs from one call of retick_begin to the next. Ticks count from 1, and tick 0 is the
 * set-up. A rollback repeats frames, but never ticks. */
enum { RTK_SETUP_TICK = 0 };
#define RTK_NO_TICK UINT32_MAX

/* At most 8 bytes of memory, or with `is_register` one of the machine's mode registers. */
typedef struct rtk_surveyed {
    uint64_t address;
    uint32_t size;
    uint32_t is_register;
} rtk_surveyed;

#define RTK_TRACER_FILE "retick-tracer.so"
/* The tracer writes the steps under the plan's path and this. */
#define RTK_STEPS_SUFFIX ".steps"

typedef struct rtk_tracer_plan {
    uint32_t format;
    uint32_t first_tick; /* RTK_NO_TICK traces nothing, unless `by_frame` is set */
    uint32_t last_tick;
    uint32_t
        by_frame; /* the last tick, and at the latest the first, is the first to begin `frame` */
    int64_t frame;
    uint32_t until_captured; /* stop when the last tick's state has been handed over */
    rtk_surveyed surveyed;   /* read as each tick starts, unless its size is zero */
    uint64_t max_bytes;
    char program[RTK_TRACER_PATH_SIZE];    /* any other process, such as a shell, is left alone */
    char invitation[RTK_TRACER_PATH_SIZE]; /* unless "", the first tick waits for a debugger */
} rtk_tracer_plan;

/* What the tracer writes there. The debugger sets the int at `flag` to let the program go on. */
typedef struct rtk_tracer_invitation {
    uint64_t process;
    uint64_t flag;
} rtk_tracer_invitation;

/* ---- Instructions ---- */

typedef enum rtk_flow {
    RTK_FLOW_NEXT,
    RTK_FLOW_BRANCH, /* conditional */
    RTK_FLOW_JUMP,
    RTK_FLOW_JUMP_INDIRECT,
    RTK_FLOW_CALL,
    RTK_FLOW_CALL_INDIRECT,
    RTK_FLOW_RETURN
} rtk_flow;

/* Which bytes of the inputs a byte of the output comes from. */
typedef enum rtk_effect {
    RTK_EFFECT_MIX,      /* any */
    RTK_EFFECT_COPY,     /* the same byte of the one input, which may be extended */
    RTK_EFFECT_SELECT,   /* some byte of some input, unchanged: a shuffle or a conditional move */
    RTK_EFFECT_LANES,    /* the same lane of each input */
    RTK_EFFECT_CARRY,    /* the same and lower bytes, as in addition */
    RTK_EFFECT_FILL,     /* the first input, repeated; zero if there is none */
    RTK_EFFECT_ALLOCATE, /* none: the bytes are whatever the allocator had */
    RTK_EFFECT_OUTSIDE,  /* none: the system or the machine supplies them */
    RTK_EFFECT_EVENT     /* libretick's report to the tracer, which has no output */
} rtk_effect;

typedef enum rtk_operand_flags {
    RTK_OPERAND_READ = 1,
    RTK_OPERAND_WRITTEN = 2,
    RTK_OPERAND_MEMORY = 4,
    RTK_OPERAND_LOCATES = 8,    /* a register that gives a memory operand's address or length */
    RTK_OPERAND_CONDITION = 16, /* a register that chooses among the inputs */
    RTK_OPERAND_COUNTED = 32,   /* memory of `size` times the count at `at_count` */
    RTK_OPERAND_THREAD_LOCAL = 64,
    RTK_OPERAND_ROTATING = 128, /* `reg` counts from the top of a stack of registers */
    RTK_OPERAND_ON_STACK = 256  /* memory at `displacement` from the stack pointer */
} rtk_operand_flags;

/* Each `at_` is an offset in the data of a block's run, or zero if that is not logged. The value of
 * a register that is read is never logged, since the step that wrote it has it. */
typedef struct rtk_step_operand {
    uint16_t flags;
    uint8_t reg;
    uint8_t offset; /* of its first byte in the register */
    uint8_t size;
    uint8_t extent; /* of a write, which sets the bytes past `size` to zero */
    uint16_t at_address;
    uint16_t at_count; /* or of the top of the stack, for a rotating register */
    uint16_t at_before;
    uint16_t at_after;
} rtk_step_operand;

typedef struct rtk_instruction {
    uint64_t address;
    uint64_t target; /* an address that it holds: of a branch's other way, or of a global */
    int64_t constant;
    int32_t displacement;
    uint32_t signature; /* of all of it but `address` and `target` */
    uint16_t at_stack;  /* where a call puts, or a return finds, the return address */
    uint8_t length;
    uint8_t flow;
    uint8_t effect;
    uint8_t lane_size;
    uint8_t mode; /* the register that holds its rounding mode, or zero if it does not round */
    uint8_t operand_count;
    uint8_t has_constant;
    uint8_t is_float;
    uint8_t is_native; /* a whole function or system call, whose data is an rtk_native_call */
    char name[21];
    rtk_step_operand operands[RTK_MAX_OPERANDS];
} rtk_instruction;

/* A function that the tracer runs without stepping through it, such as memcpy or malloc. */
typedef struct rtk_native_call {
    uint64_t arguments[3];
    uint64_t result;
    uint64_t source;
    uint64_t destination;
    uint64_t copied; /* bytes */
    uint64_t filled_at;
    uint64_t filled; /* bytes */
    uint64_t stack;
    uint64_t serial; /* of the allocation or text that it logged, or zero */
} rtk_native_call;

/* ---- Records ---- */

typedef enum rtk_record_kind {
    RTK_RECORD_MACHINE = 1,
    RTK_RECORD_BLOCK,
    RTK_RECORD_THREAD,
    RTK_RECORD_STEPS,
    RTK_RECORD_TICK,
    RTK_RECORD_FRAME,
    RTK_RECORD_ALLOCATION,
    RTK_RECORD_TEXT,
    RTK_RECORD_MODULE,
    RTK_RECORD_MAPPING,
    RTK_RECORD_END
} rtk_record_kind;

/* `size` bytes follow, and are padded to a multiple of 8. */
typedef struct rtk_record_header {
    uint32_t kind;
    uint32_t size;
} rtk_record_header;

/* A register that says how floats are rounded. */
typedef struct rtk_mode_register {
    uint32_t reg;
    uint32_t mask;     /* of the bits that change results */
    uint32_t usual;    /* those bits, in a program that never sets them */
    uint32_t flushing; /* those that change only subnormal numbers */
} rtk_mode_register;

enum { RTK_MODE_REGISTERS = 2 };

/* The sets of registers are masks, by the numbers that operands use. */
typedef struct rtk_machine_record {
    uint64_t arguments;
    uint64_t results;
    uint64_t preserved; /* by a call */
    uint8_t integer_arguments[RTK_MAX_ARGUMENTS];
    uint8_t stack_pointer;
    uint8_t rotating_first; /* of the stack of registers */
    uint8_t rotating_count;
    uint8_t rotating_shift; /* of its top, in the word at `at_count` */
    uint8_t return_address_size;
    int16_t dwarf_numbers[RTK_MAX_REGISTERS]; /* or -1 */
    rtk_mode_register modes[RTK_MODE_REGISTERS];
} rtk_machine_record;

/* Straight-line code. Its instructions follow. Blocks are numbered from 1, in the log's order. */
typedef struct rtk_block_record {
    uint32_t length;
    uint32_t data_size; /* of one run, its number included */
} rtk_block_record;

typedef struct rtk_outer_call {
    uint64_t return_address;
    uint64_t stack; /* where that address lies */
} rtk_outer_call;

/* A thread, as the tracer first meets it. Threads are numbered from 0, in the log's order. */
typedef struct rtk_thread_record {
    uint64_t thread_local_base;
    uint64_t known; /* which of the registers are given */
    uint64_t registers[RTK_MAX_REGISTERS];
    uint32_t is_new; /* it was started while the tracer ran */
    uint32_t outer_count;
    rtk_outer_call outer[RTK_MAX_OUTER_CALLS]; /* innermost first */
} rtk_thread_record;

/* Runs of blocks follow: each is the block's number in 32 bits, then the rest of its data. The
 * number zero is followed by a 64-bit time, which orders the steps of different threads. */
typedef struct rtk_steps_record {
    uint64_t thread;
} rtk_steps_record;

enum { RTK_TIME_SIZE = 12 };

/* The start of each tick but the set-up, traced or not. */
typedef struct rtk_tick_record {
    int64_t frame;
    uint64_t value; /* of what the plan surveys; zero if that cannot be read */
} rtk_tick_record;

/* The frame that the last tick really runs, if a `load` has changed it. */
typedef struct rtk_frame_record {
    int64_t frame;
} rtk_frame_record;

typedef enum rtk_allocation_kind {
    RTK_ALLOCATED,
    RTK_ALLOCATED_ZEROED,
    RTK_MAPPED_FILE,
    RTK_FREED
} rtk_allocation_kind;

/* One for each allocation and free from the program's start, traced or not. */
typedef struct rtk_allocation_record {
    uint64_t serial;
    uint64_t address;
    uint64_t size;
    uint32_t kind;
    uint32_t tick;
} rtk_allocation_record;

/* What a native call was asked about, such as a variable's name. The text and a NUL follow. */
typedef struct rtk_text_record {
    uint64_t serial;
} rtk_text_record;

/* The path and a NUL follow. */
typedef struct rtk_module_record {
    uint64_t bias;
    uint64_t start;
    uint64_t end;
} rtk_module_record;

typedef struct rtk_mapping_record {
    uint64_t start;
    uint64_t end;
    uint32_t is_writable;
    uint32_t is_stack; /* the first thread's, with the arguments and variables at its top */
} rtk_mapping_record;

typedef enum rtk_trace_ending {
    RTK_TRACE_WHOLE,
    RTK_TRACE_TOO_LONG,
    RTK_TRACE_UNKNOWN_INSTRUCTION,
    RTK_TRACE_ESCAPED, /* the program got out of the tracer, as by a jump from a signal handler */
    RTK_TRACE_NO_ROOM  /* for the log, the copied code or another thread */
} rtk_trace_ending;

/* The steps end. Ticks and allocations may still follow. */
typedef struct rtk_end_record {
    uint64_t address;      /* of the unknown instruction */
    uint64_t command_line; /* the lowest address of the program's arguments and variables */
    uint32_t ending;
    uint32_t first_tick;
} rtk_end_record;

#endif
