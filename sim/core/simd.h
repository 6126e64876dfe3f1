/* Which vector instructions the kernels may use. Every choice gives the same bits.
 *
 * A tuned kernel sits in a file of its own, wholly inside `#if SIM_HAS_AVX2` or `#if SIM_HAS_NEON`,
 * and each AVX2 function is marked SIM_TARGET_AVX2. */
#ifndef SIM_CORE_SIMD_H
#define SIM_CORE_SIMD_H

#if defined(__x86_64__) && defined(__GNUC__) && !defined(__TINYC__)
#define SIM_HAS_AVX2 1
#define SIM_TARGET_AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt")))
#else
#define SIM_HAS_AVX2 0
#endif

/* gcc for Windows misaligns vectors on the stack (its bug 54412), so no move may need alignment. */
#if SIM_HAS_AVX2 && defined(__MINGW32__) && !defined(__clang__)
__asm__(".ifndef .Lunaligned_moves\n"
        ".set .Lunaligned_moves, 1\n"
        ".macro vmovaps both:vararg; vmovups \\both; .endm\n"
        ".macro vmovapd both:vararg; vmovupd \\both; .endm\n"
        ".macro vmovdqa both:vararg; vmovdqu \\both; .endm\n"
        ".endif");
#endif

#if defined(__aarch64__) && defined(__ARM_NEON) && !defined(__ARM_BIG_ENDIAN)
#define SIM_HAS_NEON 1
#else
#define SIM_HAS_NEON 0
#endif

typedef enum sim_simd { SIM_SIMD_OFF, SIM_SIMD_AVX2, SIM_SIMD_NEON } sim_simd;

/* The best that this build and this processor have. */
sim_simd sim_simd_best(void);

/* "off", "avx2" or "neon". */
const char *sim_simd_name(sim_simd simd);

#endif
