/* One side's step log, opened and indexed: its steps by thread, its calls and its ticks.
 *
 * A step is one instruction that ran. The log holds runs of blocks, so a step's number is its run's
 * index times 32 plus its place in the block. Each thread's runs are numbered in a row, so within a
 * thread a later step has a higher number; rtk_step_time orders the steps of different threads. */
#ifndef RTK_STEP_LOG_H
#define RTK_STEP_LOG_H

#include "record/base/bits.h"
#include "record/base/bytes.h"
#include "record/base/error.h"
#include "replay/inject/step_format.h"
#include "replay/symbols/debug_info.h"
#include "support/list.h"
#include "support/os/files.h"

typedef uint32_t rtk_step;

#define RTK_NO_STEP UINT32_MAX
#define RTK_NO_CALL UINT32_MAX

/* The files of both sides, which stay open from one pair of logs to the next. */
typedef struct rtk_code_file {
    const char *path;
    rtk_debug_info *info; /* see rtk_code_file_info */
    bool is_open;
    bool is_copy;   /* of another machine's, so a source file here may not be its own */
    bool is_system; /* one of the system's libraries, whose lines are not wanted */
} rtk_code_file;

typedef struct rtk_code_files {
    RTK_LIST(rtk_code_file *) open;
    rtk_arena arena;
} rtk_code_files;

typedef struct rtk_loaded_file {
    const rtk_code_file *file;
    rtk_module_record place;
} rtk_loaded_file;

/* What is known of an instruction, however often it ran. */
typedef struct rtk_site {
    uint64_t place; /* equal on both sides for the same instruction of the same function */
    const rtk_loaded_file *module;
    const rtk_symbol *function;
    const rtk_symbol *import; /* that it reads the address of */
    rtk_stack calls;          /* of its inlined functions; see rtk_step_calls */
    const rtk_call *source;   /* the innermost of those that is the game's own code, or null */
} rtk_site;

/* A memory operand, and which instruction of its block has it. */
typedef struct rtk_block_access {
    rtk_step_operand operand;
    uint8_t instruction;
    uint8_t index; /* among the instruction's operands */
} rtk_block_access;

typedef struct rtk_block {
    const rtk_instruction *instructions;
    rtk_site *sites;
    rtk_block_access *accesses;
    uint32_t access_count;
    uint32_t length;
    uint32_t data_size;
    uint64_t written; /* registers */
    uint64_t place;   /* of all its sites */
} rtk_block;

typedef struct rtk_step_call {
    rtk_step made_at; /* RTK_NO_STEP if that was before the log */
    rtk_step last;    /* RTK_NO_STEP if it did not end */
    uint32_t outer;
    uint32_t next;  /* the first call that is not within it */
    uint64_t stack; /* where its return address lies */
    uint64_t return_address;
    const rtk_symbol *function;
    bool is_tail; /* it was made by a jump */
} rtk_step_call;

typedef struct rtk_step_thread {
    const rtk_thread_record *record;
    rtk_step first;
    rtk_step last; /* RTK_NO_STEP if it has none */
} rtk_step_thread;

/* Some runs of one thread, between which no other thread's steps are ordered. */
typedef struct rtk_step_group {
    uint32_t first_run;
    uint32_t end_run;
    uint32_t thread;
    uint32_t rank; /* in time */
    uint64_t time;
    struct rtk_address_filter *filter; /* made by the first search through it */
} rtk_step_group;

typedef struct rtk_tick {
    int64_t frame; /* RTK_NO_FRAME for the set-up */
    const rtk_tick_record *record;
    rtk_step first; /* RTK_NO_STEP if it was not traced */
    rtk_step last;
} rtk_tick;

/* A native call that logged an allocation or a text, or an event of libretick. */
typedef struct rtk_noted_step {
    uint64_t serial;
    rtk_step step;
} rtk_noted_step;

typedef struct rtk_step_log {
    rtk_span bytes;
    const rtk_machine_record *machine;
    const rtk_end_record *end; /* null if no steps were asked for */
    RTK_LIST(rtk_block) blocks;
    RTK_LIST(uint32_t) runs; /* where each one's data lies, in words of 4 bytes */
    RTK_LIST(uint32_t) run_calls;
    RTK_LIST(rtk_step_call) calls;
    RTK_LIST(rtk_step_thread) threads;
    RTK_LIST(rtk_step_group) groups;
    uint32_t *groups_by_rank;
    RTK_LIST(rtk_tick) ticks;
    uint32_t last_tick; /* that was traced */
    RTK_LIST(rtk_step) events;
    RTK_LIST(rtk_noted_step) noted; /* by serial */
    RTK_LIST(const rtk_allocation_record *) allocations;
    RTK_LIST(const rtk_text_record *) texts;
    RTK_LIST(rtk_loaded_file) modules;
    RTK_LIST(rtk_mapping_record) mappings;
    uint64_t effort; /* groups and runs that searches of memory have looked at */
    rtk_arena arena;
    bool out_of_memory;
} rtk_step_log;

/* Close it whatever the result. */
/* `copies` is null, or for a run on another machine the folder of its files. */
bool rtk_step_log_open(rtk_step_log *log, const char *path, const rtk_path *copies,
                       rtk_code_files *files, rtk_error *error);
void rtk_step_log_close(rtk_step_log *log);
void rtk_code_files_free(rtk_code_files *files);

/* Opens the file when it is first asked for. Null if it cannot be read. */
rtk_debug_info *rtk_code_file_info(const rtk_code_file *file);

static inline uint32_t rtk_step_run(rtk_step step)
{
    return step / RTK_MAX_BLOCK_LENGTH;
}

static inline const uint8_t *rtk_step_data(const rtk_step_log *log, rtk_step step)
{
    return log->bytes.data + (size_t)log->runs.items[rtk_step_run(step)] * sizeof(uint32_t);
}

static inline const rtk_block *rtk_step_block(const rtk_step_log *log, rtk_step step)
{
    return &log->blocks.items[rtk_load32(rtk_step_data(log, step)) - 1];
}

static inline const rtk_instruction *rtk_step_instruction(const rtk_step_log *log, rtk_step step)
{
    return &rtk_step_block(log, step)->instructions[step % RTK_MAX_BLOCK_LENGTH];
}

static inline rtk_site *rtk_step_site(const rtk_step_log *log, rtk_step step)
{
    return &rtk_step_block(log, step)->sites[step % RTK_MAX_BLOCK_LENGTH];
}

static inline rtk_step rtk_run_last_step(const rtk_step_log *log, uint32_t run)
{
    return run * RTK_MAX_BLOCK_LENGTH + rtk_step_block(log, run * RTK_MAX_BLOCK_LENGTH)->length - 1;
}

/* The step with the next number, which past a thread's last is not of that thread. */
static inline rtk_step rtk_step_next(const rtk_step_log *log, rtk_step step)
{
    return step == rtk_run_last_step(log, rtk_step_run(step))
               ? (rtk_step_run(step) + 1) * RTK_MAX_BLOCK_LENGTH
               : step + 1;
}

static inline rtk_step rtk_step_previous(const rtk_step_log *log, rtk_step step)
{
    if (step % RTK_MAX_BLOCK_LENGTH > 0) {
        return step - 1;
    }
    return step > 0 ? rtk_run_last_step(log, rtk_step_run(step) - 1) : RTK_NO_STEP;
}

/* The innermost call that a step is in. */
static inline uint32_t rtk_step_call_index(const rtk_step_log *log, rtk_step step)
{
    return log->run_calls.items[rtk_step_run(step)];
}

static inline const rtk_step_call *rtk_step_call_of(const rtk_step_log *log, rtk_step step)
{
    return &log->calls.items[rtk_step_call_index(log, step)];
}

const rtk_step_group *rtk_step_group_of(const rtk_step_log *log, rtk_step step);
const rtk_step_thread *rtk_step_thread_of(const rtk_step_log *log, rtk_step step);

/* Whether it is a step, and not one of the thread that begins the frames. */
bool rtk_step_is_on_worker(const rtk_step_log *log, rtk_step step);

/* Zero for RTK_NO_STEP, which stands for all that came before the log. */
uint64_t rtk_step_time(const rtk_step_log *log, rtk_step step);

/* The tick during which a step of any thread ran. */
uint32_t rtk_step_tick(const rtk_step_log *log, rtk_step step);

/* What a native call did, and what it was asked about or null. */
rtk_native_call rtk_step_native(const rtk_step_log *log, rtk_step step);
const char *rtk_step_text(const rtk_step_log *log, rtk_step step);

/* Null if the address is in none. */
const rtk_loaded_file *rtk_module_at(const rtk_step_log *log, uint64_t address);
const rtk_mapping_record *rtk_mapping_at(const rtk_step_log *log, uint64_t address);

/* ---- call_tree.c ---- */

/* Fills in a block, once the modules are known. False without memory. */
bool rtk_block_describe(rtk_step_log *log, rtk_block *block);

/* Adds the calls of a thread, whose runs are the last ones so far. */
bool rtk_thread_read_calls(rtk_step_log *log, const rtk_step_thread *thread);

/* The call that a step makes, or RTK_NO_CALL. */
uint32_t rtk_call_made_at(const rtk_step_log *log, rtk_step step);

/* The step before this one in its own call, passing over inner calls; or RTK_NO_STEP. */
rtk_step rtk_step_previous_in_call(const rtk_step_log *log, rtk_step step);

/* ---- step_stacks.c ---- */

/* The function of a block's instruction and those inlined into it, as the compiler gave them. */
rtk_stack rtk_site_calls(rtk_step_log *log, const rtk_block *block, uint32_t index);

/* The step's function and those inlined into it, innermost first. Where the compiler gave it no
 * line, it has that of the steps that led to it. */
rtk_stack rtk_step_calls(rtk_step_log *log, rtk_step step);

/* The innermost of those that is the game's own code, or null. */
const rtk_call *rtk_step_source(rtk_step_log *log, rtk_step step);

/* The nearest step that has such a source: this one, or a call that it is within. */
rtk_step rtk_step_in_game(rtk_step_log *log, rtk_step step);

/* Whether a step is in a call of libretick, and not in one that libretick made of the game. */
bool rtk_step_is_recorders(rtk_step_log *log, rtk_step step);

/* The whole stack, from the game's innermost call out to main. Of each run of calls in libraries
 * or in the recorder, only the outermost is kept. It lives as long as the log. */
rtk_stack rtk_step_stack(rtk_step_log *log, rtk_step step);

/* A hunt fills a function's locals from a stub, which lies in no file. Accepts RTK_NO_STEP. */
static inline bool rtk_step_fills_locals(const rtk_step_log *log, rtk_step step)
{
    return step != RTK_NO_STEP && rtk_step_site(log, step)->module == NULL &&
           rtk_step_instruction(log, step)->effect == RTK_EFFECT_FILL;
}

#endif
