/* What a log says of the machine that made it. Nothing here identifies a person or a host. */
#include "record/platform/platform.h"

#include <float.h>
#include <stdio.h>

#if defined(_WIN32)
#define SYSTEM_NAME "windows"
#elif defined(__ANDROID__)
#define SYSTEM_NAME "android"
#elif defined(__linux__)
#define SYSTEM_NAME "linux"
#elif defined(__APPLE__)
#define SYSTEM_NAME "apple"
#elif defined(__FreeBSD__)
#define SYSTEM_NAME "freebsd"
#elif defined(__wasi__)
#define SYSTEM_NAME "wasi"
#elif defined(__EMSCRIPTEN__)
#define SYSTEM_NAME "emscripten"
#else
#define SYSTEM_NAME "unknown"
#endif

#if defined(__x86_64__) || defined(_M_X64)
#define MACHINE_NAME "x86_64"
#elif defined(__i386__) || defined(_M_IX86)
#define MACHINE_NAME "i686"
#elif defined(__aarch64__) || defined(_M_ARM64)
#define MACHINE_NAME "aarch64"
#elif defined(__arm__) || defined(_M_ARM)
#define MACHINE_NAME "arm"
#elif defined(__s390x__)
#define MACHINE_NAME "s390x"
#elif defined(__riscv) && __riscv_xlen == 64
#define MACHINE_NAME "riscv64"
#elif defined(__powerpc64__)
#define MACHINE_NAME "ppc64"
#elif defined(__wasm32__)
#define MACHINE_NAME "wasm32"
#else
#define MACHINE_NAME "unknown"
#endif

#define SPELL(number) #number
#define SPELL_VALUE(macro) SPELL(macro)

const char *rtk_platform_name(void)
{
    return SYSTEM_NAME "-" MACHINE_NAME;
}

const char *rtk_compiler_name(void)
{
#if defined(__clang__)
    return "clang " SPELL_VALUE(__clang_major__) "." SPELL_VALUE(__clang_minor__);
#elif defined(__TINYC__)
    return "tcc " SPELL_VALUE(__TINYC__);
#elif defined(__GNUC__)
    return "gcc " SPELL_VALUE(__GNUC__) "." SPELL_VALUE(__GNUC_MINOR__);
#elif defined(_MSC_VER)
    return "msvc " SPELL_VALUE(_MSC_VER);
#else
    return "unknown";
#endif
}

/* Found by arithmetic, which needs no fenv.h and sees modes set behind its back. */
static const char *rounding_name(void)
{
    volatile float one = 1.0F;
    volatile float minus_one = -1.0F;
    volatile float most_of_a_step = FLT_EPSILON * 0.75F;
    volatile float above = one + most_of_a_step;
    volatile float below = minus_one - most_of_a_step;
    if (above > 1.0F) {
        return below < -1.0F ? "to nearest" : "up";
    }
    return below < -1.0F ? "down" : "toward zero";
}

/* Read from the control register: making a denormal could trap. */
static const char *denormal_mode(void)
{
#if defined(__GNUC__) && !defined(__TINYC__) && defined(__SSE__)
    const uint32_t flush_bits = 0x8040;
    return (__builtin_ia32_stmxcsr() & flush_bits) != 0 ? "flushed" : "kept";
#elif defined(_M_X64)
    const uint32_t flush_bits = 0x8040;
    return (_mm_getcsr() & flush_bits) != 0 ? "flushed" : "kept";
#elif defined(__GNUC__) && defined(__aarch64__)
    uint64_t control = 0;
    __asm__ volatile("mrs %0, fpcr" : "=r"(control));
    return (control >> 24 & 1) != 0 ? "flushed" : "kept";
#else
    return "unknown";
#endif
}

void rtk_float_mode(char *text, size_t size)
{
#if defined(FLT_EVAL_METHOD) && FLT_EVAL_METHOD > 0 && FLT_EVAL_METHOD <= 2
    const char *const precision = ", excess precision";
#else
    const char *const precision = "";
#endif
    snprintf(text, size, "rounding %s, denormals %s%s", rounding_name(), denormal_mode(),
             precision);
}
