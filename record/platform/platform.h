/* All that libretick needs of an operating system; the other files here implement it. Paths and
 * variables are UTF-8. Nothing here calls malloc, but starting a thread may. */
#ifndef RTK_PLATFORM_H
#define RTK_PLATFORM_H

#include "record/base/error.h"

/* Under Emscripten a new thread starts only once the game returns to its event loop. */
#if defined(__wasi__) || defined(__TINYC__) || defined(__EMSCRIPTEN__)
#define RTK_HAS_THREADS 0
#else
#define RTK_HAS_THREADS 1
#endif

#if defined(_MSC_VER)
#include <intrin.h>
#endif

enum { RTK_PATH_SIZE = 4096, RTK_BRIEF_MICROSECONDS = 100 };

/* ---- Atomics: loads acquire, stores release ---- */

typedef struct rtk_atomic {
    volatile uint32_t value;
} rtk_atomic;

static inline uint32_t rtk_atomic_load(const rtk_atomic *atomic)
{
#if defined(_MSC_VER)
    return (uint32_t)_InterlockedOr((volatile long *)&atomic->value, 0);
#elif RTK_HAS_THREADS
    return __atomic_load_n(&atomic->value, __ATOMIC_ACQUIRE);
#else
    return atomic->value;
#endif
}

static inline void rtk_atomic_store(rtk_atomic *atomic, uint32_t value)
{
#if defined(_MSC_VER)
    _InterlockedExchange((volatile long *)&atomic->value, (long)value);
#elif RTK_HAS_THREADS
    __atomic_store_n(&atomic->value, value, __ATOMIC_RELEASE);
#else
    atomic->value = value;
#endif
}

/* Returns the value before. */
static inline uint32_t rtk_atomic_add(rtk_atomic *atomic, uint32_t amount)
{
#if defined(_MSC_VER)
    return (uint32_t)_InterlockedExchangeAdd((volatile long *)&atomic->value, (long)amount);
#elif RTK_HAS_THREADS
    return __atomic_fetch_add(&atomic->value, amount, __ATOMIC_ACQ_REL);
#else
    atomic->value += amount;
    return atomic->value - amount;
#endif
}

/* ---- Memory ---- */

/* An allocator that maps whole pages, far from where the game's own memory grows. Its `user` is an
 * rtk_atomic, zero at first, or null for the one block that holds that rtk_atomic. */
void *rtk_pages_allocate(size_t size, void *user);
void rtk_pages_release(void *block, size_t size, void *user);

/* ---- The process ---- */

/* Copies a variable. False if it is unset or empty. A value that fills the buffer was cut. */
bool rtk_env_peek(const char *name, char *value, size_t size);

/* The same, and removes it from the environment. */
bool rtk_env_take(const char *name, char *value, size_t size);

/* These three are safe in a signal handler. A recorder without threads must not read the clock:
 * `retick hunt` gives the game one that advances with each reading. */
uint32_t rtk_process_id(void);
uint64_t rtk_clock_milliseconds(void);
void rtk_sleep_briefly(void);

/* Delays the signals that come from outside, on this thread, until they are released. */
typedef struct rtk_held_signals {
    uint64_t before[16];
} rtk_held_signals;
void rtk_signals_hold(rtk_held_signals *signals);
void rtk_signals_release(const rtk_held_signals *signals);

/* ---- Files ---- */

typedef enum rtk_os_file_mode {
    RTK_OS_FILE_READ,    /* a regular file */
    RTK_OS_FILE_REPLACE, /* created or emptied, unless another recorder is writing it */
    RTK_OS_FILE_KEEP,    /* the same, but not emptied */
    RTK_OS_FILE_NEW      /* fails if it exists */
} rtk_os_file_mode;

/* Errors give the cause alone; the caller adds the path. */
bool rtk_os_file_open(int64_t *file, const char *path, rtk_os_file_mode mode, rtk_error *error);
bool rtk_os_file_read(int64_t file, uint64_t offset, void *bytes, size_t size, rtk_error *error);
/* Raises no signal. With a null `error` it is safe in a signal handler. */
bool rtk_os_file_write(int64_t file, const void *bytes, size_t size, rtk_error *error);
#if !defined(_WIN32)
/* One write(2) that raises no signal. */
int64_t rtk_write_quietly(int file, const void *bytes, size_t size);
#endif
uint64_t rtk_os_file_size(int64_t file);
/* `error` may be null. */
bool rtk_os_file_close(int64_t file, rtk_error *error);
bool rtk_os_file_exists(const char *path);
/* Whether a recorder has it open to write. */
bool rtk_os_file_is_being_recorded(const char *path);
/* When it was last written, in nanoseconds from some start; zero if that cannot be told. */
uint64_t rtk_os_file_time(const char *path);
/* Whether both paths exist and lead to one file. */
bool rtk_os_file_same(const char *left, const char *right);

/* ---- What a log says of the machine (describe.c) ---- */

const char *rtk_platform_name(void);
const char *rtk_compiler_name(void);
void rtk_float_mode(char *text, size_t size);

#endif
