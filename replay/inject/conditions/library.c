/* Reads the settings, sets what is set once, and takes libretick's events. */
#include "record/probe/protocol.h"
#include "replay/inject/conditions/scheduler.h"

#include <dlfcn.h>
#include <fenv.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): glibc's own name */
extern void *__libc_stack_end;

static uint32_t settings[RTK_VARY_COUNT];
static bool has_settings;
static atomic_uint used;

/* Before glibc 2.36, dlsym gives the condition variables of 2002. */
void *rtk_find_next(const char *name)
{
    rtk_allocating_aside++;
    void *address = dlsym(RTLD_NEXT, name);
#if defined(__x86_64__) && !__GLIBC_PREREQ(2, 36)
    void *newer = dlvsym(RTLD_NEXT, name, "GLIBC_2.3.2");
    address = newer != NULL && address == dlvsym(RTLD_NEXT, name, "GLIBC_2.2.5") ? newer : address;
#endif
    rtk_allocating_aside--;
    return address;
}

/* A sanitizer allocates before the C library has set `environ`, and before its own string functions
 * work. The variables then lie on the stack, after the count of arguments and the arguments. */
static const char *find_settings(void)
{
    static const char prefix[] = RTK_VARIABLE_SETTINGS "=";
    char **entry = environ;
    if (entry == NULL) {
        entry = (char **)__libc_stack_end + *(const long *)__libc_stack_end + 2;
    }
    for (; *entry != NULL; entry++) {
        size_t same = 0;
        while (prefix[same] != '\0' && (*entry)[same] == prefix[same]) {
            same++;
        }
        if (prefix[same] == '\0') {
            return *entry + same;
        }
    }
    return "";
}

static void read_settings(void)
{
    const char *text = find_settings();
    for (size_t i = 0; i < RTK_VARY_COUNT; i++) {
        settings[i] = *text != '\0' ? 0 : RTK_SETTING_PINNED;
        for (; *text != '\0' && *text != ','; text++) {
            settings[i] = settings[i] << 4 | (uint32_t)(*text - (*text > '9' ? 'a' - 10 : '0'));
        }
        text += *text == ',';
    }
    has_settings = true;
}

uint32_t rtk_setting(rtk_variation variation)
{
    if (!has_settings) {
        read_settings();
    }
    return settings[variation];
}

void rtk_note_use(uint32_t use)
{
    if ((used & use) == 0) {
        used |= use;
    }
}

void rtk_conditions_answer(void *to, const void *from, size_t size)
{
    memcpy(to, from, size);
}

uint64_t rtk_mix(uint64_t seed, uint64_t count)
{
    uint64_t bits = (seed + 1) * 0xd1342543de82ef95U + (count + 1) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31;
}

void rtk_spin_lock(atomic_flag *lock)
{
    while (atomic_flag_test_and_set_explicit(lock, memory_order_acquire)) {
        RTK_NEXT(syscall)(SYS_sched_yield);
    }
}

void rtk_spin_unlock(atomic_flag *lock)
{
    atomic_flag_clear_explicit(lock, memory_order_release);
}

static void flush_to_zero(void)
{
#if defined(__x86_64__)
    enum { DENORMALS_ARE_ZERO = 1 << 6, FLUSH_TO_ZERO = 1 << 15 };
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | DENORMALS_ARE_ZERO | FLUSH_TO_ZERO);
#elif defined(__aarch64__)
    uint64_t control = 0;
    __asm__ volatile("mrs %0, fpcr" : "=r"(control));
    __asm__ volatile("msr fpcr, %0" : : "r"(control | 1U << 24));
#endif
}

/* As a driver's library would, as it is loaded. A game that sets its own mode undoes this. */
static void set_fp_mode(uint32_t mode)
{
    static const int roundings[] = {FE_TOWARDZERO, FE_UPWARD, FE_DOWNWARD};
    if (mode == RTK_FP_FLUSH_TO_ZERO) {
        flush_to_zero();
    } else if (mode >= RTK_FP_TOWARD_ZERO && mode <= RTK_FP_DOWNWARD) {
        fesetround(roundings[mode - RTK_FP_TOWARD_ZERO]);
    }
}

RTK_EXPORTED uint64_t rtk_conditions_event(uint32_t event, int64_t frame);

uint64_t rtk_conditions_event(uint32_t event, int64_t frame)
{
    if (event == RTK_CONDITIONS_CHECK) {
        return (uintptr_t)rtk_find_ineffective();
    }
    if (event == RTK_CONDITIONS_FRAME) {
        rtk_scheduler_begin_frame(frame);
    }
    return used;
}

__attribute__((constructor)) static void start_library(void)
{
    rtk_allocating_aside++;
    (void)RTK_NEXT(syscall);
    if (dlsym(RTLD_DEFAULT, "__tsan_init") != NULL) {
        rtk_note_use(RTK_USED_THREAD_SANITIZER);
    }
    rtk_heap_start();
    rtk_scheduler_start(dlsym(RTLD_DEFAULT, RTK_TRACER_FUNCTION) != NULL);
    (void)dlerror();
    if (rtk_is_varied(RTK_VARY_STACK)) {
        rtk_fill_locals((uint8_t)rtk_setting(RTK_VARY_STACK));
    }
    set_fp_mode(rtk_setting(RTK_VARY_FP_MODE));
    rtk_allocating_aside--;
}
