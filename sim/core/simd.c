/* Asks the processor for its vector instructions. */
#include "sim/core/simd.h"

sim_simd sim_simd_best(void)
{
#if SIM_HAS_AVX2
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
        __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt")) {
        return SIM_SIMD_AVX2;
    }
#endif
    return SIM_HAS_NEON ? SIM_SIMD_NEON : SIM_SIMD_OFF;
}

const char *sim_simd_name(sim_simd simd)
{
    static const char *const names[] = {"off", "avx2", "neon"};
    return names[simd];
}
