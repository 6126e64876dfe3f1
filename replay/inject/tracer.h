/* The tracer: a library that the root search preloads into a game, to log every instruction of a
 * few ticks with the values that it read and wrote.
 *
 * It copies each block of the game's code into a cache, between moves that log its operands, and
 * runs the copy on the real CPU. The game's stack, heap and return addresses stay as they would be:
 * the tracer has stacks of its own, at addresses of its own, and never calls malloc.
 *
 * tracer.c decides when to trace, dispatch.c runs between blocks, native.c stands in for functions
 * that are not stepped through, and machine.h is all that depends on the instruction set. */
#ifndef RTK_TRACER_H
#define RTK_TRACER_H

#include "replay/inject/step_format.h"

#include <stdatomic.h>
#include <stddef.h>

#define RTK_EXPORTED __attribute__((visibility("default")))
#define RTK_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

typedef struct rtk_traced_thread rtk_traced_thread;

/* ---- tracer.c ---- */

/* Whether this is the process to trace, and which tick it is in. */
bool rtk_tracer_is_active(void);
uint32_t rtk_tracer_tick(void);

/* Whether steps are being logged now. */
bool rtk_tracer_is_tracing(void);

/* Ends the steps. Each thread then goes back to the game's own code. */
void rtk_tracer_stop(rtk_trace_ending ending, uint64_t address);

/* Each takes in an event of libretick: from a thread that runs the game's own code, which is to be
 * traced from here on if the result is true; and from one that is traced. */
bool rtk_tracer_on_event(uint32_t event, uint64_t value);
void rtk_tracer_on_traced_event(uint32_t event, uint64_t value);

/* ---- output.c ---- */

bool rtk_step_output_open(const char *path, uint64_t max_bytes);

/* The one lock, which guards the log and the cache. A thread that holds it is never interrupted to
 * be traced. */
void rtk_tracer_lock(void);
void rtk_tracer_unlock(void);
extern RTK_THREAD_LOCAL uint32_t rtk_tracer_busy;

/* With the lock held: appends a record of two parts, and writes out what was appended. */
void rtk_step_output_put(rtk_record_kind kind, const void *head, size_t head_size, const void *tail,
                         size_t tail_size);
void rtk_step_output_flush(void);

/* RTK_TRACE_WHOLE while there is room for more. */
rtk_trace_ending rtk_step_output_status(void);

/* Appends the program's modules and its mappings. */
void rtk_step_output_layout(const char *program);

/* Each returns the record's serial, which it also leaves in `rtk_last_serial`. */
uint64_t rtk_log_allocation(rtk_allocation_kind kind, uint64_t address, uint64_t size);
uint64_t rtk_log_text(const char *text);
extern RTK_THREAD_LOCAL uint64_t rtk_last_serial;

/* Zeroed pages in the tracer's own part of the address space, or null. */
void *rtk_tracer_map(uint64_t offset, size_t size, bool executable);

/* ---- threads.c ---- */

/* For the first thread to call, before there are others. */
void rtk_threads_start(void);

/* Readies the calling thread to be traced. Null if there is no room. */
rtk_traced_thread *rtk_thread_adopt(bool is_new);

/* Logs the state in which the thread came to the dispatcher. */
void rtk_thread_log_start(rtk_traced_thread *thread);

/* With the lock held: writes a thread's steps to the log, or those of all threads. */
void rtk_thread_flush(rtk_traced_thread *thread);
void rtk_threads_flush(void);

/* ---- native.c ---- */

typedef struct rtk_native rtk_native;

void rtk_natives_find(void);

/* The function at this address, if it is one that is not stepped through. */
const rtk_native *rtk_native_at(uint64_t address);

/* Describes a call of it; a null one is a system call. Returns the number of instructions. */
uint32_t rtk_native_describe(const rtk_native *native, uint64_t address,
                             rtk_instruction *instructions);

/* Each makes the call, and says what it did. */
void rtk_native_run(const rtk_native *native, const uint64_t arguments[RTK_MAX_ARGUMENTS],
                    rtk_native_call *call);
void rtk_system_call_run(uint64_t number, const uint64_t arguments[RTK_MAX_ARGUMENTS],
                         rtk_native_call *call);

/* ---- allocator.c: the functions that replace the C library's, under names that stay ours ---- */

void *rtk_traced_malloc(size_t size);
void *rtk_traced_calloc(size_t count, size_t size);
void *rtk_traced_realloc(void *block, size_t size);
void *rtk_traced_memalign(size_t alignment, size_t size);
int rtk_traced_posix_memalign(void **block, size_t alignment, size_t size);
void rtk_traced_free(void *block);
void *rtk_traced_mmap(void *address, size_t size, int protection, int flags, int file,
                      int64_t offset);

/* ---- dispatch.c ---- */

bool rtk_cache_open(void);

/* Called on the tracer's stack whenever a thread leaves the cache. Returns where it goes on. */
uint64_t rtk_dispatch(rtk_traced_thread *thread);

/* ---- invitation.c ---- */

void rtk_tracer_await_debugger(const char *path);

#endif
