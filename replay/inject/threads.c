/* Brings the game's threads into the tracer. One that starts while steps are logged enters by
 * itself; one that runs already is sent a signal, whose handler returns into the tracer. */
#include "replay/inject/machine.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unwind.h>

enum {
    MAX_TRACED_THREADS = 4096,
    MAX_LIVE_THREADS = 1024,
    OWN_STACK_SIZE = 512 << 10,
    SIXTEEN_MIB = 1 << 24,
    GATHER_ROUNDS = 2000, /* of 100 microseconds */
    GATHER_PAUSE_NANOSECONDS = 100000
};

/* Each traced thread has 32 MiB of addresses from here on: its record, its stack and its buffer. */
static const uint64_t threads_offset = 1ULL << 32;

typedef enum thread_state { UNUSED, STARTING, RUNNING, ENTERED } thread_state;

typedef struct live_thread {
    _Atomic thread_state state;
    int64_t id;
    void *(*start)(void *);
    void *argument;
} live_thread;

static live_thread live[MAX_LIVE_THREADS];
static RTK_THREAD_LOCAL live_thread *own_entry;
static RTK_THREAD_LOCAL bool is_adopted;
static pthread_key_t exit_key;

static rtk_traced_thread *logged[MAX_TRACED_THREADS];
static atomic_uint logged_count;
static atomic_uint adopted_count;

static int gather_signal(void)
{
    return SIGRTMAX - 3;
}

static _Unwind_Reason_Code note_outer_call(struct _Unwind_Context *context, void *user)
{
    rtk_thread_record *record = user;
    const uint64_t return_address = _Unwind_GetIP(context);
    if (return_address == 0 || record->outer_count == RTK_MAX_OUTER_CALLS) {
        return _URC_END_OF_STACK;
    }
    record->outer[record->outer_count++] = (rtk_outer_call){
        return_address, _Unwind_GetCFA(context) - rtk_machine_describe()->return_address_size};
    return _URC_NO_REASON;
}

rtk_traced_thread *rtk_thread_adopt(bool is_new)
{
    const uint32_t slot = atomic_fetch_add(&adopted_count, 1);
    const uint64_t offset = threads_offset + (uint64_t)slot * 2 * SIXTEEN_MIB;
    const size_t record_size =
        (sizeof(rtk_traced_thread) + sizeof(rtk_thread_record) + 0xfff) & ~(size_t)0xfff;
    rtk_traced_thread *thread = slot < MAX_TRACED_THREADS
                                    ? rtk_tracer_map(offset, record_size + OWN_STACK_SIZE, false)
                                    : NULL;
    uint8_t *buffer = rtk_tracer_map(offset + SIXTEEN_MIB - RTK_STEP_BUFFER_SIZE,
                                     2 * RTK_STEP_BUFFER_SIZE, false);
    if (thread == NULL || buffer == NULL) {
        rtk_tracer_stop(RTK_TRACE_NO_ROOM, 0);
        return NULL;
    }
    thread->self = thread;
    thread->index = slot;
    thread->cursor = thread->buffer = buffer;
    thread->own_stack = (uintptr_t)thread + record_size + OWN_STACK_SIZE;
    thread->start = (rtk_thread_record *)(thread + 1);
    thread->start->is_new = is_new;
    _Unwind_Backtrace(note_outer_call, thread->start);
    rtk_machine_adopt(thread, thread->start);
    is_adopted = true;
    if (own_entry != NULL) {
        own_entry->state = ENTERED;
    }
    return thread;
}

static void on_gather_signal(int signal, siginfo_t *information, void *context)
{
    (void)signal;
    (void)information;
    if (!is_adopted && rtk_tracer_busy == 0 && rtk_tracer_is_tracing()) {
        rtk_traced_thread *thread = rtk_thread_adopt(false);
        if (thread != NULL) {
            rtk_machine_enter_from_signal(thread, context);
        }
    }
}

/* A thread that blocks the signal never comes, and the search then misses its writes. */
static void gather_threads(void)
{
    const struct sigaction action = {.sa_sigaction = on_gather_signal,
                                     .sa_flags = SA_SIGINFO | SA_RESTART};
    const struct timespec pause = {0, GATHER_PAUSE_NANOSECONDS};
    const uint64_t process = (uint64_t)rtk_system_call(SYS_getpid, 0, 0, 0, 0, 0, 0);
    bool waiting = true;
    sigaction(gather_signal(), &action, NULL);
    for (uint32_t round = 0; waiting && round < GATHER_ROUNDS; round++) {
        waiting = false;
        for (live_thread *each = live; each < live + MAX_LIVE_THREADS; each++) {
            if (each->state == RUNNING) {
                waiting |= rtk_system_call(SYS_tgkill, process, (uint64_t)each->id,
                                           (uint64_t)gather_signal(), 0, 0, 0) == 0;
            }
        }
        if (waiting) {
            rtk_system_call(SYS_nanosleep, (uintptr_t)&pause, 0, 0, 0, 0, 0);
        }
    }
}

/* The thread that starts the steps is the log's first, and then has the others come. */
void rtk_thread_log_start(rtk_traced_thread *thread)
{
    rtk_machine_note_registers(thread, thread->start);
    rtk_tracer_lock();
    if (rtk_tracer_is_tracing()) {
        rtk_step_output_put(RTK_RECORD_THREAD, thread->start, sizeof *thread->start, NULL, 0);
        thread->index = logged_count;
        logged[logged_count++] = thread;
    }
    rtk_tracer_unlock();
    thread->start = NULL;
    if (thread == logged[0]) {
        gather_threads();
    }
}

static void put_steps(const rtk_traced_thread *thread)
{
    const rtk_steps_record record = {thread->index};
    const uint8_t *end = __atomic_load_n(&thread->cursor, __ATOMIC_ACQUIRE);
    rtk_step_output_put(RTK_RECORD_STEPS, &record, sizeof record, thread->buffer,
                        (size_t)(end - thread->buffer));
}

void rtk_thread_flush(rtk_traced_thread *thread)
{
    put_steps(thread);
    thread->cursor = thread->buffer;
}

void rtk_threads_flush(void)
{
    for (uint32_t i = 0; i < logged_count; i++) {
        put_steps(logged[i]);
    }
}

static void forget_thread(void *entry)
{
    ((live_thread *)entry)->state = UNUSED;
}

static void register_thread(live_thread *entry)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, gather_signal());
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
    pthread_setspecific(exit_key, entry);
    own_entry = entry;
    entry->id = rtk_system_call(SYS_gettid, 0, 0, 0, 0, 0, 0);
    entry->state = RUNNING;
}

void rtk_threads_start(void)
{
    pthread_key_create(&exit_key, forget_thread);
    register_thread(&live[0]);
}

static void *start_thread(void *user)
{
    live_thread *entry = user;
    rtk_tracer_busy++;
    register_thread(entry);
    const bool enters =
        logged_count > 0 && rtk_tracer_is_tracing() && rtk_thread_adopt(true) != NULL;
    rtk_tracer_busy--;
    if (enters) {
        rtk_machine_enter();
    }
    return entry->start(entry->argument);
}

RTK_EXPORTED int pthread_create(pthread_t *thread, const pthread_attr_t *attr,
                                void *(*start_routine)(void *), void *arg)
{
    static __typeof__(pthread_create) *create;
    if (create == NULL) {
        void *address = dlsym(RTLD_NEXT, "pthread_create");
        memcpy(&create, &address, sizeof address);
    }
    for (live_thread *each = live; rtk_tracer_is_active() && each < live + MAX_LIVE_THREADS;
         each++) {
        thread_state unused = UNUSED;
        if (each->state == UNUSED &&
            atomic_compare_exchange_strong(&each->state, &unused, STARTING)) {
            each->start = start_routine;
            each->argument = arg;
            const int result = create(thread, attr, start_thread, each);
            if (result != 0) {
                each->state = UNUSED;
            }
            return result;
        }
    }
    return create(thread, attr, start_routine, arg);
}
