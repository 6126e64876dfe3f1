/* The library that a hunt preloads into a game. It stands in for the functions of the C library
 * whose answers differ from machine to machine or from run to run, and gives answers that follow
 * from its settings alone. So a run repeats, and one thing can be varied while the rest stay put.
 *
 * It comes after the tracer in LD_PRELOAD, and may be called before any constructor has run. */
#ifndef RTK_CONDITIONS_LIBRARY_H
#define RTK_CONDITIONS_LIBRARY_H

#include "replay/inject/conditions/settings.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

#define RTK_EXPORTED __attribute__((visibility("default")))
#define RTK_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

/* Exports one of our functions under a name that the C library's headers redirect or lack. */
#define RTK_REPLACE(name, ours)                                                                    \
    RTK_EXPORTED __typeof__(ours) replace_##name __asm__(#name) __attribute__((alias(#ours)))

/* The definition that ours hides. */
#define RTK_NEXT_AS(name, like)                                                                    \
    __extension__({                                                                                \
        static void *cached;                                                                       \
        (__typeof__(&(like)))(cached != NULL ? cached : (cached = rtk_find_next(name)));           \
    })
#define RTK_NEXT(function) RTK_NEXT_AS(#function, function)

/* ---- library.c ---- */

void *rtk_find_next(const char *name);

uint32_t rtk_setting(rtk_variation variation);

static inline bool rtk_is_varied(rtk_variation variation)
{
    return rtk_setting(variation) != RTK_SETTING_PINNED;
}

static inline uint32_t rtk_setting_or(rtk_variation variation, uint32_t pinned)
{
    return rtk_is_varied(variation) ? rtk_setting(variation) : pinned;
}

/* Notes one of RTK_USED_*. */
void rtk_note_use(uint32_t use);

RTK_EXPORTED void rtk_conditions_answer(void *to, const void *from, size_t size);

/* Well-mixed bits that depend on both. */
uint64_t rtk_mix(uint64_t seed, uint64_t count);

/* For a few instructions only. */
void rtk_spin_lock(atomic_flag *lock);
void rtk_spin_unlock(atomic_flag *lock);

/* ---- checks.c ---- */

/* Why something that was to be varied is not, in this process; or null. */
const char *rtk_find_ineffective(void);

/* ---- allocator.c ---- */

/* While not zero, this thread's blocks are not the game's and do not move the game's. */
extern RTK_THREAD_LOCAL uint32_t rtk_allocating_aside;

/* Whether the next malloc is not glibc's, and so keeps placing the blocks. */
bool rtk_has_other_allocator(void);

/* ---- heap.c ---- */

/* A block that holds `fill`, or null if this heap cannot give it. */
void *rtk_heap_allocate(size_t size, size_t alignment, uint8_t fill);
bool rtk_heap_holds(const void *block);
size_t rtk_heap_size(const void *block);
/* False if the block must move. */
bool rtk_heap_resize(void *block, size_t size, uint8_t fill);
void rtk_heap_free(void *block);
/* Whether its addresses could be reserved. */
bool rtk_heap_works(void);
void rtk_heap_start(void);

/* ---- clock.c: times are nanoseconds since the program started, on the pinned clock ---- */

#define RTK_NEVER INT64_MAX

int64_t rtk_clock_now(void);
void rtk_clock_reach(int64_t time);

/* Each gives RTK_NEVER for null. */
int64_t rtk_deadline_at(clockid_t clock, const struct timespec *time);
int64_t rtk_deadline_after(const struct timespec *duration);

/* The time on a real clock that is as far off as the deadline. */
struct timespec rtk_real_time_of(clockid_t clock, int64_t deadline);
int64_t rtk_real_clock(clockid_t clock);

/* ---- locals.c ---- */

/* Makes the game's functions fill their stack frames as they start, where that can be done. */
void rtk_fill_locals(uint8_t fill);

#endif
