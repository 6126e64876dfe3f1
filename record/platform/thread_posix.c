/* Background threads on POSIX systems. A thread sleeps on a semaphore, which a signal handler may
 * post, and which is no descriptor that the game could close.
 *
 * The library lists its threads, so that its destructor can wait for them before its code goes.
 * It counts the game's threads that use them with a thread-specific key, whose destructor runs as
 * each of those ends. */
#include "record/platform/thread.h"

#if RTK_HAS_THREADS && !defined(_WIN32)

#include <pthread.h>
#include <signal.h>
#include <time.h>

#if defined(__APPLE__)

#include <dispatch/dispatch.h>

typedef dispatch_semaphore_t wake_semaphore;

static bool open_semaphore(wake_semaphore *semaphore)
{
    *semaphore = dispatch_semaphore_create(0);
    return *semaphore != NULL;
}

static void close_semaphore(wake_semaphore *semaphore)
{
    dispatch_release(*semaphore);
}

static void post_semaphore(wake_semaphore *semaphore)
{
    dispatch_semaphore_signal(*semaphore);
}

static void await_semaphore(wake_semaphore *semaphore, uint32_t milliseconds)
{
    dispatch_semaphore_wait(*semaphore,
                            dispatch_time(DISPATCH_TIME_NOW, (int64_t)milliseconds * 1000000));
}

#else

#include <semaphore.h>

typedef sem_t wake_semaphore;

static bool open_semaphore(wake_semaphore *semaphore)
{
    return sem_init(semaphore, 0, 0) == 0;
}

static void close_semaphore(wake_semaphore *semaphore)
{
    sem_destroy(semaphore);
}

static void post_semaphore(wake_semaphore *semaphore)
{
    sem_post(semaphore);
}

static struct timespec time_after(clockid_t clock, uint32_t milliseconds)
{
    enum { BILLION = 1000000000 };
    struct timespec due = {0, 0};
    clock_gettime(clock, &due);
    const int64_t nanoseconds = due.tv_nsec + (int64_t)milliseconds * 1000000;
    due.tv_sec += (time_t)(nanoseconds / BILLION);
    due.tv_nsec = (long)(nanoseconds % BILLION);
    return due;
}

static void await_semaphore(wake_semaphore *semaphore, uint32_t milliseconds)
{
#if defined(__GLIBC__) && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 30)
    const struct timespec due = time_after(CLOCK_MONOTONIC, milliseconds);
    sem_clockwait(semaphore, CLOCK_MONOTONIC, &due);
#else
    const struct timespec due = time_after(CLOCK_REALTIME, milliseconds);
    sem_timedwait(semaphore, &due);
#endif
    while (sem_trywait(semaphore) == 0) {
        /* One look serves all the wakes so far. */
    }
}

#endif

struct rtk_library {
    rtk_atomic unloading;
    rtk_atomic callers;
    uint32_t process;
    pthread_key_t caller_key;
    pthread_mutex_t lock;
    rtk_thread *unjoined;
};

struct rtk_thread {
    rtk_library *library;
    rtk_thread_fn run;
    void *argument;
    wake_semaphore wake;
    rtk_atomic ended;
    pthread_t id; /* it and the next are under the library's lock */
    rtk_thread *next;
};

static rtk_library *this_library;

/* With signals held, since a handler may close the recorder. */
static void lock_library(rtk_library *library, sigset_t *before)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, before);
    pthread_mutex_lock(&library->lock);
}

static void unlock_library(rtk_library *library, const sigset_t *before)
{
    pthread_mutex_unlock(&library->lock);
    pthread_sigmask(SIG_SETMASK, before, NULL);
}

static void forget_caller(void *library)
{
    rtk_atomic_add(&((rtk_library *)library)->callers, UINT32_MAX);
}

static void count_caller(rtk_library *library)
{
    if (pthread_getspecific(library->caller_key) == NULL &&
        pthread_setspecific(library->caller_key, library) == 0) {
        rtk_atomic_add(&library->callers, 1);
    }
}

/* A forked child has only the thread that forked. */
static void forget_threads(void)
{
    pthread_mutex_init(&this_library->lock, NULL);
    this_library->process = rtk_process_id();
    this_library->unjoined = NULL;
    rtk_atomic_store(&this_library->callers, pthread_getspecific(this_library->caller_key) != NULL);
}

static void make_library(void)
{
    rtk_library *library = rtk_pages_allocate(sizeof *library, NULL);
    if (library != NULL && pthread_key_create(&library->caller_key, forget_caller) == 0) {
        pthread_mutex_init(&library->lock, NULL);
        library->process = rtk_process_id();
        this_library = library;
        pthread_atfork(NULL, NULL, forget_threads);
    }
}

const rtk_library *rtk_library_current(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_library);
    return this_library;
}

uint32_t rtk_library_process(const rtk_library *library)
{
    return library != NULL ? library->process : rtk_process_id();
}

bool rtk_library_is_gone(const rtk_library *library)
{
    return library != NULL && rtk_atomic_load(&library->unloading) != 0 && library != this_library;
}

static void *enter_thread(void *argument)
{
    rtk_thread *thread = argument;
    thread->run(thread, thread->argument);
    rtk_atomic_store(&thread->ended, 1);
    return NULL;
}

/* The new thread inherits the held signals. */
static bool launch_thread(rtk_thread *thread)
{
    rtk_library *library = thread->library;
    sigset_t before;
    lock_library(library, &before);
    rtk_atomic_store(&thread->ended, 0);
    const bool started = rtk_atomic_load(&library->unloading) == 0 &&
                         pthread_create(&thread->id, NULL, enter_thread, thread) == 0;
    if (started) {
        thread->next = library->unjoined;
        library->unjoined = thread;
    } else {
        rtk_atomic_store(&thread->ended, 1);
    }
    unlock_library(library, &before);
    return started;
}

/* Whoever takes a thread off the list joins or detaches it. */
static bool unlist_thread(const rtk_thread *thread)
{
    sigset_t before;
    lock_library(thread->library, &before);
    rtk_thread **link = &thread->library->unjoined;
    while (*link != NULL && *link != thread) {
        link = &(*link)->next;
    }
    const bool listed = *link != NULL;
    if (listed) {
        *link = thread->next;
    }
    unlock_library(thread->library, &before);
    return listed;
}

/* The last thread of a process runs its exit handlers, and that may be this one. */
static void reap_thread(const rtk_thread *thread)
{
    if (!pthread_equal(thread->id, pthread_self())) {
        pthread_join(thread->id, NULL);
    }
}

static void await_thread(const rtk_thread *thread)
{
    if (unlist_thread(thread)) {
        reap_thread(thread);
    }
    while (!rtk_thread_has_ended(thread)) {
        rtk_sleep_briefly();
    }
}

__attribute__((destructor)) static void unload_library(void)
{
    rtk_library *library = this_library;
    if (library == NULL) {
        return;
    }
    sigset_t before;
    lock_library(library, &before);
    rtk_atomic_store(&library->unloading, 1);
    /* Sleeps are counted, since a library that fakes the clock may have been shut down. */
    const uint32_t most_sleeps = RTK_UNLOAD_WAIT_MILLISECONDS * 1000 / RTK_BRIEF_MICROSECONDS;
    for (uint32_t sleeps = 0; library->unjoined != NULL && sleeps < most_sleeps; sleeps++) {
        for (rtk_thread **link = &library->unjoined; *link != NULL;) {
            if (rtk_thread_has_ended(*link)) {
                reap_thread(*link);
                *link = (*link)->next;
            } else {
                rtk_thread_wake(*link);
                link = &(*link)->next;
            }
        }
        rtk_sleep_briefly();
    }
    pthread_key_delete(library->caller_key);
    unlock_library(library, &before);
}

rtk_thread *rtk_thread_start(rtk_thread_fn run, void *argument)
{
    rtk_thread *thread =
        rtk_library_current() != NULL ? rtk_pages_allocate(sizeof *thread, NULL) : NULL;
    if (thread == NULL) {
        return NULL;
    }
    *thread = (rtk_thread){
        .library = this_library, .run = run, .argument = argument, .ended = {.value = 1}};
    if (!open_semaphore(&thread->wake)) {
        rtk_pages_release(thread, sizeof *thread, NULL);
        return NULL;
    }
    if (!rtk_thread_keep_running(thread)) {
        rtk_thread_join(thread);
        return NULL;
    }
    return thread;
}

bool rtk_thread_keep_running(rtk_thread *thread)
{
    if (rtk_atomic_load(&thread->library->unloading) == 0) {
        count_caller(thread->library);
    }
    if (!rtk_thread_has_ended(thread)) {
        return true;
    }
    await_thread(thread);
    return launch_thread(thread);
}

void rtk_thread_wait(rtk_thread *thread, uint32_t milliseconds)
{
    await_semaphore(&thread->wake, milliseconds);
}

rtk_demand rtk_thread_demand(const rtk_thread *thread)
{
    if (rtk_atomic_load(&thread->library->unloading) != 0) {
        return RTK_THREAD_UNLOADING;
    }
    return rtk_atomic_load(&thread->library->callers) > 0 ? RTK_THREAD_WANTED : RTK_THREAD_DESERTED;
}

void rtk_thread_wake(rtk_thread *thread)
{
    post_semaphore(&thread->wake);
}

bool rtk_thread_has_ended(const rtk_thread *thread)
{
    return rtk_atomic_load(&thread->ended) != 0;
}

bool rtk_thread_is_current(const rtk_thread *thread)
{
    return !rtk_thread_has_ended(thread) && pthread_equal(thread->id, pthread_self());
}

void rtk_thread_join(rtk_thread *thread)
{
    await_thread(thread);
    close_semaphore(&thread->wake);
    rtk_pages_release(thread, sizeof *thread, NULL);
}

void rtk_thread_abandon(rtk_thread *thread)
{
    if (unlist_thread(thread)) {
        pthread_detach(thread->id);
    }
}

#endif
