/* The path search in NEON. A whole window stays in eight registers. */
#include "sim/signals/paths.h"

#if SIM_HAS_NEON

#include "sim/signals/hints.h"

#include <arm_neon.h>

enum { LANES = 4, PARTS = SIGNALS_WINDOW / LANES };

static inline uint32x4_t load_rows(const signals_window *window, uint32_t row)
{
    const int32_t shift = (int32_t)window->shift;
    const uint32x4_t west = vshlq_u32(vld1q_u32(window->west + row), vdupq_n_s32(-shift));
    const uint32x4_t east =
        vshlq_u32(vld1q_u32(window->east + row), vdupq_n_s32(SIGNALS_STRIP_BITS - shift));
    return vorrq_u32(west, east);
}

static inline void grow(const uint32x4_t *open, uint32x4_t *reached)
{
    const uint32x4_t zero = vdupq_n_u32(0);
    uint32x4_t earlier = zero;
    SIGNALS_UNROLL
    for (uint32_t part = 0; part < PARTS; part++) {
        const uint32x4_t own = reached[part];
        const uint32x4_t later = part + 1 < PARTS ? reached[part + 1] : zero;
        const uint32x4_t above = vorrq_u32(own, vextq_u32(earlier, own, LANES - 1));
        const uint32x4_t below = vorrq_u32(own, vextq_u32(own, later, 1));
        const uint32x4_t westward = vorrq_u32(above, vshrq_n_u32(above, 1));
        const uint32x4_t eastward = vorrq_u32(below, vshlq_n_u32(below, 1));
        reached[part] = vandq_u32(open[part], vorrq_u32(westward, eastward));
        earlier = own;
    }
}

static signals_route search_neon(const signals_window *window)
{
    uint32_t rows[SIGNALS_WINDOW + 2] = {0}; /* with an empty row at each end */
    rows[window->start.r + 1] = UINT32_C(1) << window->start.q;
    uint32x4_t open[PARTS];
    uint32x4_t reached[PARTS];
    SIGNALS_UNROLL
    for (uint32_t part = 0; part < PARTS; part++) {
        open[part] = load_rows(window, part * LANES);
        reached[part] = vandq_u32(open[part], vld1q_u32(&rows[part * LANES + 1]));
    }
    uint32_t steps = 0;
    for (; steps + 1 < window->least_steps; steps++) {
        grow(open, reached);
    }
    signals_route route = {0};
    for (;; steps++) {
        SIGNALS_UNROLL
        for (uint32_t part = 0; part < PARTS; part++) {
            vst1q_u32(&rows[part * LANES + 1], reached[part]);
        }
        if (signals_route_note(&route, window, steps, &rows[window->end.r])) {
            return route;
        }
        grow(open, reached);
    }
}

static void spread_neon(const uint64_t *restrict open, const uint64_t *restrict from,
                        uint64_t *restrict to)
{
    for (uint32_t row = 0; row < SIGNALS_FLOOD_SIDE; row += 2) {
        const uint64x2_t own = vld1q_u64(&from[row + 1]);
        const uint64x2_t above = vorrq_u64(own, vld1q_u64(&from[row]));
        const uint64x2_t below = vorrq_u64(own, vld1q_u64(&from[row + 2]));
        const uint64x2_t westward = vorrq_u64(above, vshrq_n_u64(above, 1));
        const uint64x2_t eastward = vorrq_u64(below, vshlq_n_u64(below, 1));
        vst1q_u64(&to[row + 1], vandq_u64(vld1q_u64(&open[row]), vorrq_u64(westward, eastward)));
    }
}

const signals_paths signals_paths_neon = {search_neon, spread_neon};

#endif
