/* Tests, from inside the game, that what was to be varied really is. */
#include "replay/inject/conditions/library.h"

#include "replay/attach/plan.h"

#include <dlfcn.h>
#include <link.h>
#include <locale.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/personality.h>

#if defined(__x86_64__) && __GLIBC_PREREQ(2, 34)
#include <sys/platform/x86.h>
#define HAS_FMA() CPU_FEATURE_ACTIVE(FMA)
#else
#define HAS_FMA() false
#endif

enum { TESTED_BYTES = 256 };

static const void *file_of(const void *address)
{
    Dl_info found = {0};
    return address != NULL && dladdr(address, &found) != 0 ? found.dli_fbase : NULL;
}

/* A function of the program itself comes before any preloaded one. */
static bool program_defines(const char *name)
{
    Dl_info found = {0};
    const ElfW(Sym) *symbol = NULL;
    const void *address = dlsym(RTLD_DEFAULT, name);
    return address != NULL && dladdr1(address, &found, (void **)&symbol, RTLD_DL_SYMENT) != 0 &&
           found.dli_fbase == file_of((const void *)getauxval(AT_PHDR)) && symbol != NULL &&
           symbol->st_shndx != SHN_UNDEF;
}

static bool agent_defines(const char *name)
{
    Dl_info found = {0};
    return dladdr(dlsym(RTLD_DEFAULT, name), &found) != 0 && found.dli_fname != NULL &&
           strstr(found.dli_fname, "/" RTK_AGENT_FILE) != NULL;
}

/* AddressSanitizer's operator new passes by our malloc too, but fills its blocks when told to. */
static const char *check_heap(void)
{
    volatile uint8_t *block = malloc(TESTED_BYTES);
    /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): that is the test */
    const bool is_filled = block && block[TESTED_BYTES - 1] == rtk_setting(RTK_VARY_HEAP);
    free((void *)block);
    if (!is_filled) {
        return agent_defines("malloc")
                   ? "the description says zero-heap, so new blocks cannot be filled"
                   : "the program has its own malloc, whose blocks cannot be filled";
    }
    if (file_of(rtk_find_next("_Znwm")) == file_of(rtk_find_next("malloc")) &&
        dlsym(RTLD_DEFAULT, "__asan_init") == NULL) {
        return "the program's allocator has its own operator new, whose blocks cannot be filled";
    }
    return NULL;
}

static const char *check_blocks(void)
{
    if (rtk_has_other_allocator() || program_defines("malloc")) {
        return "the program has its own malloc, or a sanitizer's";
    }
    return rtk_heap_works() ? NULL : "the addresses for a heap could not be reserved";
}

static const char *check_addresses(void)
{
    return (personality(0xffffffffUL) & ADDR_NO_RANDOMIZE) != 0
               ? "the program was started without address randomisation"
               : NULL;
}

static const char *check_scheduling(void)
{
    return program_defines("pthread_mutex_lock") ? "the program has its own pthread_mutex_lock"
                                                 : NULL;
}

static const char *check_cpus(void)
{
    cpu_set_t cpus;
    return RTK_NEXT(sched_getaffinity)(0, sizeof cpus, &cpus) == 0 && CPU_COUNT(&cpus) < 2
               ? "the program is kept to one CPU"
               : NULL;
}

static const char *check_cpu_count(void)
{
    return program_defines("sysconf") ? "the program has its own sysconf" : NULL;
}

static const char *check_clock(void)
{
    const int64_t before = rtk_clock_now();
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    return llabs(rtk_deadline_at(CLOCK_REALTIME, &time) - before) > INT32_MAX
               ? "the program has its own clock_gettime"
               : NULL;
}

static const char *check_time_zone(void)
{
    return getenv("TZ") == NULL || strcmp(getenv("TZ"), "UTC0") == 0
               ? "the program or its launcher has replaced TZ"
               : NULL;
}

static const char *check_features(void)
{
    return HAS_FMA() ? "the C library still uses fused multiply-add" : NULL;
}

static const char *check_fp_mode(void)
{
#if !defined(__x86_64__) && !defined(__aarch64__)
    if (rtk_setting(RTK_VARY_FP_MODE) == RTK_FP_FLUSH_TO_ZERO) {
        return "this processor cannot flush to zero";
    }
#endif
    return NULL;
}

static const char *check_locale(void)
{
    const locale_t chosen = newlocale(LC_ALL_MASK, "", (locale_t)0);
    if (chosen == (locale_t)0) {
        return "the program's C library cannot load the locale";
    }
    freelocale(chosen);
    return NULL;
}

const char *rtk_find_ineffective(void)
{
    static const char *(*const checks[RTK_VARY_COUNT])(void) = {
        [RTK_VARY_HEAP] = check_heap,
        [RTK_VARY_FREED] = check_blocks,
        [RTK_VARY_HEAP_ORDER] = check_blocks,
        [RTK_VARY_ADDRESSES] = check_addresses,
        [RTK_VARY_SCHEDULING] = check_scheduling,
        [RTK_VARY_CPUS] = check_cpus,
        [RTK_VARY_CPU_COUNT] = check_cpu_count,
        [RTK_VARY_CLOCK_HOURS] = check_clock,
        [RTK_VARY_CLOCK_YEARS] = check_clock,
        [RTK_VARY_CLOCK_SPEED] = check_clock,
        [RTK_VARY_TIME_ZONE] = check_time_zone,
        [RTK_VARY_CPU_FEATURES] = check_features,
        [RTK_VARY_FP_MODE] = check_fp_mode,
        [RTK_VARY_LOCALE] = check_locale};
    const char *reason = NULL;
    rtk_allocating_aside++;
    for (rtk_variation each = 0; each < RTK_VARY_COUNT && reason == NULL; each++) {
        reason = checks[each] != NULL && rtk_is_varied(each) ? checks[each]() : NULL;
    }
    (void)dlerror();
    rtk_allocating_aside--;
    return reason;
}
