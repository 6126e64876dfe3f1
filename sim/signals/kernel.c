/* Builds the kernel's tables. A pulse that is t beats old gives, at distance d,
 *
 *     area / (4 pi k t) * exp(-d^2 / (4 k t)) * kept^t
 *
 * where a tile's area is sqrt(3) / 2, kept is 63/64, and k is 3/2 of the share of what is kept. */
#include "sim/signals/kernel.h"

#define ONE (UINT64_C(1) << 32) /* all working is in Q32.32 */
#define AREA_OVER_PI UINT64_C(1183969788)

enum {
    WHOLE = 1 << SIGNALS_SHARE_BITS,
    KEPT = WHOLE - SIGNALS_DECAY,
    SPREAD = HEX_DIRECTIONS * SIGNALS_SHARE, /* 4 k is SPREAD / KEPT */
    YOUNG_AGES = 3,
    YOUNG_SQUARES = 5,
    BINS_A_DOUBLING = 8,
    AMOUNT_BITS = 16
};

/* exp(-x) by its series, for x up to 2. */
static uint64_t falling_exponential(uint64_t x)
{
    const uint64_t half = x / 2;
    uint64_t sum = ONE;
    uint64_t term = ONE;
    for (uint32_t power = 1; term != 0; power++) {
        term = (term * half >> 32) / power;
        sum = power % 2 == 1 ? sum - term : sum + term;
    }
    return sum * sum >> 32;
}

/* The formula has a pole at age zero, and is rough until a pulse covers some tiles. These are the
 * grid's own values, in 4096ths, by squared distance. Only a detour comes to a square of two. */
static const uint16_t young_pulses[YOUNG_AGES][YOUNG_SQUARES] = {
    {4096}, {2112, 320}, {1239, 380, 138, 50, 25}};

/* Adds a pulse of `age` beats, of which `left` has not decayed. */
static void add_pulse(uint64_t *sums, uint32_t age, uint64_t left)
{
    if (age < YOUNG_AGES) {
        for (uint32_t square = 0; square < YOUNG_SQUARES; square++) {
            sums[square] += ONE * young_pulses[age][square] / WHOLE / WHOLE;
        }
        return;
    }
    const uint64_t width = (uint64_t)SPREAD * age;
    const uint64_t fall = falling_exponential(ONE * KEPT / width);
    const uint64_t peak = (AREA_OVER_PI * left >> 32) * KEPT / width;
    uint64_t shape = ONE;
    for (uint32_t square = 0; square < SIGNALS_SQUARES && shape != 0; square++) {
        sums[square] += peak * shape >> 32;
        shape = shape * fall >> 32;
    }
}

static uint32_t bin_beats(uint32_t bin)
{
    if (bin < BINS_A_DOUBLING) {
        return bin;
    }
    return (BINS_A_DOUBLING + bin % BINS_A_DOUBLING) << (bin / BINS_A_DOUBLING - 1);
}

static void fill_built_up(signals_kernel *kernel)
{
    uint64_t sums[SIGNALS_SQUARES] = {0};
    uint64_t left = ONE;
    uint64_t amount = 0;
    uint32_t age = 0;
    kernel->amount[0] = 0;
    for (uint32_t bin = 0; bin < SIGNALS_AGE_BINS; bin++) {
        for (; age < bin_beats(bin); age++) {
            add_pulse(sums, age, left);
            for (uint32_t tick = 1; tick <= SIGNALS_BEAT_TICKS; tick++) {
                const uint64_t so_far = amount + left * tick / SIGNALS_BEAT_TICKS;
                kernel->amount[age * SIGNALS_BEAT_TICKS + tick] =
                    (uint32_t)(so_far >> (32 - AMOUNT_BITS));
            }
            amount += left;
            left = left * KEPT / WHOLE;
        }
        for (uint32_t square = 0; square < SIGNALS_SQUARES; square++) {
            kernel->built_up[bin][square] = (uint32_t)(sums[square] >> (32 - SIGNALS_PULSE_BITS));
        }
    }
}

static void fill_moments(signals_kernel *kernel)
{
    kernel->moment[0] = 0;
    for (uint32_t age = 1; age <= SIGNALS_MAX_AGE; age++) {
        const uint64_t pulse = kernel->amount[age] - kernel->amount[age - 1];
        kernel->moment[age] = kernel->moment[age - 1] + pulse * age;
    }
}

static void fill_ages(signals_kernel *kernel)
{
    for (uint32_t bin = 0; bin + 1 < SIGNALS_AGE_BINS; bin++) {
        const uint32_t first = bin_beats(bin) * SIGNALS_BEAT_TICKS;
        const uint32_t length = bin_beats(bin + 1) * SIGNALS_BEAT_TICKS - first;
        for (uint32_t tick = 0; tick < length; tick++) {
            const uint32_t blend = (tick << SIGNALS_BLEND_BITS) / length;
            kernel->ages[first + tick] = (signals_age){(uint16_t)bin, (uint16_t)blend};
        }
    }
    kernel->ages[SIGNALS_MAX_AGE] = (signals_age){SIGNALS_AGE_BINS - 2, 1 << SIGNALS_BLEND_BITS};
}

static void fill_roots(signals_kernel *kernel)
{
    uint32_t root = 0;
    for (uint32_t square = 0; square < SIGNALS_SQUARES; square++) {
        while (root * (root + 1) < square << (2 * SIGNALS_ROOT_BITS)) {
            root++;
        }
        kernel->roots[square] = (uint16_t)root;
    }
}

static void fill_offsets(signals_kernel *kernel)
{
    uint32_t count = 0;
    kernel->running_total[0] = 0;
    for (int32_t r = -SIGNALS_REACH; r <= SIGNALS_REACH; r++) {
        for (int32_t q = -SIGNALS_REACH; q <= SIGNALS_REACH; q++) {
            const hex offset = hex_at(q, r);
            if (hex_steps(offset) > SIGNALS_REACH) {
                continue;
            }
            kernel->offsets[count] = offset;
            kernel->running_total[count + 1] =
                kernel->running_total[count] +
                signals_kernel_full_grown(kernel, hex_square(offset));
            count++;
        }
    }
}

void signals_kernel_init(signals_kernel *kernel)
{
    fill_built_up(kernel);
    fill_moments(kernel);
    fill_ages(kernel);
    fill_roots(kernel);
    fill_offsets(kernel);
}
