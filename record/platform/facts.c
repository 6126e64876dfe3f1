/* The facts that every system finds alike: those of the processor. */
#include "record/platform/facts.h"

#include <stdarg.h>
#include <stdio.h>

#if defined(_M_X64) || defined(_M_IX86)
#include <intrin.h>
#define FACTS_HAVE_CPUID 1
#elif (defined(__x86_64__) || defined(__i386__)) && defined(__GNUC__) && !defined(__TINYC__)
#include <cpuid.h>
#define FACTS_HAVE_CPUID 1
#if defined(__GLIBC__)
#if __GLIBC_PREREQ(2, 33)
#include <sys/platform/x86.h>
#endif
#endif
#elif defined(__linux__) && defined(__aarch64__)
#include <sys/auxv.h>
#endif

void rtk_fact_add(rtk_fact_texts *facts, rtk_fact fact, const char *format, ...)
{
    char word[RTK_MAX_NAME + 1];
    va_list values;
    va_start(values, format);
    const int size = vsnprintf(word, sizeof word, format, values);
    va_end(values);
    char *text = facts->text[fact];
    size_t used = strlen(text);
    if (size > 0 && size <= RTK_MAX_NAME && used + (size_t)size < RTK_MAX_FACT) {
        text[used] = ' ';
        used += used > 0;
        memcpy(text + used, word, (size_t)size + 1);
    }
}

void rtk_fact_add_zone(rtk_fact_texts *facts, int32_t seconds_east)
{
    const int minutes = (int)(seconds_east < 0 ? -seconds_east : seconds_east) / 60;
    rtk_fact_add(facts, RTK_FACT_TIME_ZONE, "%c%02d:%02d", seconds_east < 0 ? '-' : '+',
                 minutes / 60, minutes % 60);
}

/* The variables that name a locale may hold a path instead. */
void rtk_fact_add_locale(rtk_fact_texts *facts, const char *name)
{
    if (strpbrk(name, "/\\") == NULL) {
        rtk_fact_add(facts, RTK_FACT_LOCALE, "%s", name);
    }
}

#if defined(FACTS_HAVE_CPUID)

enum { CPUID_EAX, CPUID_EBX, CPUID_ECX, CPUID_EDX, CPUID_REGISTERS };

/* Each feature by glibc's name and ours, and its leaf, register and bit of CPUID. */
#define FACTS_X86_FEATURES(FEATURE)                                                                \
    FEATURE(SSE2, "sse2", 1, CPUID_EDX, 26)                                                        \
    FEATURE(SSSE3, "ssse3", 1, CPUID_ECX, 9)                                                       \
    FEATURE(SSE4_1, "sse4_1", 1, CPUID_ECX, 19)                                                    \
    FEATURE(SSE4_2, "sse4_2", 1, CPUID_ECX, 20)                                                    \
    FEATURE(POPCNT, "popcnt", 1, CPUID_ECX, 23)                                                    \
    FEATURE(AVX, "avx", 1, CPUID_ECX, 28)                                                          \
    FEATURE(F16C, "f16c", 1, CPUID_ECX, 29)                                                        \
    FEATURE(FMA, "fma", 1, CPUID_ECX, 12)                                                          \
    FEATURE(BMI2, "bmi2", 7, CPUID_EBX, 8)                                                         \
    FEATURE(AVX2, "avx2", 7, CPUID_EBX, 5)                                                         \
    FEATURE(AVX512F, "avx512f", 7, CPUID_EBX, 16)

/* Zero for a leaf that the processor lacks. */
static uint32_t cpuid_word(uint32_t leaf, int index)
{
#if defined(_MSC_VER)
    int words[CPUID_REGISTERS];
    __cpuid(words, 0);
    const bool has_leaf = (uint32_t)words[CPUID_EAX] >= leaf;
    __cpuidex(words, (int)leaf, 0);
#else
    unsigned words[CPUID_REGISTERS] = {0};
    const bool has_leaf = __get_cpuid_count(leaf, 0, words, words + 1, words + 2, words + 3) != 0;
#endif
    return has_leaf ? (uint32_t)words[index] : 0;
}

/* glibc knows which features the system and its tunables let libm use. */
#if defined(CPU_FEATURE_ACTIVE)
#define FACTS_FEATURE(id, name, leaf, index, bit) CPU_FEATURE_ACTIVE(id) ? (name) : "",
#else
#define FACTS_FEATURE(id, name, leaf, index, bit)                                                  \
    (cpuid_word(leaf, index) >> (bit)&1) != 0 ? (name) : "",
#endif

static void read_processor(rtk_fact_texts *facts)
{
    const char *const features[] = {FACTS_X86_FEATURES(FACTS_FEATURE)};
    for (size_t i = 0; i < RETICK_COUNT(features); i++) {
        rtk_fact_add(facts, RTK_FACT_CPU_FEATURES, "%s", features[i]);
    }
    const uint32_t vendor[] = {cpuid_word(0, CPUID_EBX), cpuid_word(0, CPUID_EDX),
                               cpuid_word(0, CPUID_ECX), 0};
    rtk_fact_add(facts, RTK_FACT_CPU_VENDOR, "%s", (const char *)vendor);
}

#elif defined(__linux__) && defined(__aarch64__)

static void read_processor(rtk_fact_texts *facts)
{
    static const char *const features[] = {
        [1] = "asimd", [9] = "fphp", [12] = "asimdrdm", [20] = "asimddp", [22] = "sve"};
    for (size_t bit = 0; bit < RETICK_COUNT(features); bit++) {
        if (features[bit] != NULL && (getauxval(AT_HWCAP) >> bit & 1) != 0) {
            rtk_fact_add(facts, RTK_FACT_CPU_FEATURES, "%s", features[bit]);
        }
    }
}

#else

static void read_processor(rtk_fact_texts *facts)
{
    (void)facts;
}

#endif

void rtk_facts_read_machine(rtk_fact_texts *facts)
{
    read_processor(facts);
    rtk_facts_read_system(facts);
}
