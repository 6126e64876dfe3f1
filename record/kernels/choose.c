/* Picks the kernels that this processor can run. */
#include "record/kernels/x86.h"

#if RTK_X86_KERNELS

typedef enum vector_support { VECTORS_NONE, VECTORS_AVX2, VECTORS_AVX512 } vector_support;

/* VBMI2 is not used. It marks the processors that run AVX-512 without lowering their clock, which
 * would slow the whole game. All of them have the BW and DQ instructions too. */
#if defined(_MSC_VER)
#include <intrin.h>

#if defined(__clang__)
__attribute__((target("xsave")))
#endif
static vector_support
processor_vectors(void)
{
    enum { SAVES_STATE = 1 << 27, HAS_AVX2 = 1 << 5, HAS_AVX512 = 1 << 16, HAS_VBMI2 = 1 << 6 };
    enum { AVX2_STATE = 0x06, AVX512_STATE = 0xe6 };
    int basic[4];
    int extended[4];
    __cpuid(basic, 1);
    __cpuidex(extended, 7, 0);
    const uint64_t state = (basic[2] & SAVES_STATE) != 0 ? _xgetbv(0) : 0;
    if ((extended[1] & HAS_AVX2) == 0 || (state & AVX2_STATE) != AVX2_STATE) {
        return VECTORS_NONE;
    }
    const bool wide = (extended[1] & HAS_AVX512) != 0 && (extended[2] & HAS_VBMI2) != 0;
    return wide && (state & AVX512_STATE) == AVX512_STATE ? VECTORS_AVX512 : VECTORS_AVX2;
}
#else
static vector_support processor_vectors(void)
{
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2")) {
        return VECTORS_NONE;
    }
    const bool wide = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vbmi2");
    return wide ? VECTORS_AVX512 : VECTORS_AVX2;
}
#endif

const rtk_kernels *rtk_kernels_avx2(void)
{
    static const rtk_kernels kernels = {
        .transpose = rtk_avx2_transpose,
        .measure_strings = rtk_avx2_measure_strings,
        .find_difference = rtk_avx2_find_difference,
        .hash_bytes = rtk_avx2_hash_bytes,
        .hash_columns = rtk_avx2_hash_columns,
        .mix_keys = rtk_avx2_mix_keys,
        .mix_fields = rtk_avx2_mix_fields,
        .weigh_by_keys = rtk_avx2_weigh_by_keys,
        .sketch = rtk_avx2_sketch,
        .mark_changed = rtk_avx2_mark_changed,
        .residuals = rtk_avx2_residuals,
        .mark_wider = rtk_avx2_mark_wider,
        .pack = rtk_avx2_pack,
        .unpack = rtk_avx2_unpack,
        .restore = rtk_avx2_restore,
    };
    return processor_vectors() >= VECTORS_AVX2 ? &kernels : NULL;
}

const rtk_kernels *rtk_kernels_avx512(void)
{
    static const rtk_kernels kernels = {
        .transpose = rtk_avx512_transpose,
        .measure_strings = rtk_avx2_measure_strings,
        .find_difference = rtk_avx2_find_difference,
        .hash_bytes = rtk_avx2_hash_bytes,
        .hash_columns = rtk_avx512_hash_columns,
        .mix_keys = rtk_avx512_mix_keys,
        .mix_fields = rtk_avx512_mix_fields,
        .weigh_by_keys = rtk_avx512_weigh_by_keys,
        .sketch = rtk_avx512_sketch,
        .mark_changed = rtk_avx2_mark_changed,
        .residuals = rtk_avx2_residuals,
        .mark_wider = rtk_avx512_mark_wider,
        .pack = rtk_avx2_pack,
        .unpack = rtk_avx2_unpack,
        .restore = rtk_avx2_restore,
    };
    return processor_vectors() >= VECTORS_AVX512 ? &kernels : NULL;
}

#else

const rtk_kernels *rtk_kernels_avx2(void)
{
    return NULL;
}

const rtk_kernels *rtk_kernels_avx512(void)
{
    return NULL;
}

#endif

const rtk_kernels *rtk_kernels_choose(bool simd)
{
    const rtk_kernels *tuned = simd ? rtk_kernels_avx512() : NULL;
    if (simd && tuned == NULL) {
        tuned = rtk_kernels_avx2();
    }
    if (simd && tuned == NULL) {
        tuned = rtk_kernels_neon();
    }
    return tuned != NULL ? tuned : rtk_kernels_plain();
}
