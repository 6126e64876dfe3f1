/* The path kernels in AVX2. A whole window stays in four registers. */
#include "sim/signals/paths.h"

#if SIM_HAS_AVX2

#include <immintrin.h>

/* Lane i of member j is row 4 i + j, so most rows have their neighbours in the same lane. */
typedef struct board {
    __m256i first;
    __m256i second;
    __m256i third;
    __m256i fourth;
} board;

enum { PARTS = 4, LANES = 8, HALF = SIGNALS_WINDOW / 2 };

/* Four rows from `row` on, and four from half a window further. */
SIM_TARGET_AVX2 static inline __m256i load_rows(const signals_window *window, uint32_t row)
{
    const __m256i west = _mm256_loadu2_m128i((const void *)(window->west + row + HALF),
                                             (const void *)(window->west + row));
    const __m256i east = _mm256_loadu2_m128i((const void *)(window->east + row + HALF),
                                             (const void *)(window->east + row));
    const __m256i right = _mm256_set1_epi32((int32_t)window->shift);
    const __m256i left = _mm256_set1_epi32((int32_t)(SIGNALS_STRIP_BITS - window->shift));
    return _mm256_or_si256(_mm256_srlv_epi32(west, right), _mm256_sllv_epi32(east, left));
}

SIM_TARGET_AVX2 static inline board load_open(const signals_window *window)
{
    const __m256i rows_0 = load_rows(window, 0);
    const __m256i rows_4 = load_rows(window, 4);
    const __m256i rows_8 = load_rows(window, 8);
    const __m256i rows_12 = load_rows(window, 12);
    const __m256i early_low = _mm256_unpacklo_epi32(rows_0, rows_4);
    const __m256i early_high = _mm256_unpackhi_epi32(rows_0, rows_4);
    const __m256i late_low = _mm256_unpacklo_epi32(rows_8, rows_12);
    const __m256i late_high = _mm256_unpackhi_epi32(rows_8, rows_12);
    return (board){
        _mm256_unpacklo_epi64(early_low, late_low), _mm256_unpackhi_epi64(early_low, late_low),
        _mm256_unpacklo_epi64(early_high, late_high), _mm256_unpackhi_epi64(early_high, late_high)};
}

SIM_TARGET_AVX2 static inline __m256i start_part(const signals_window *window, __m256i open,
                                                 int32_t part)
{
    const __m256i rows = _mm256_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28);
    const __m256i chosen = _mm256_cmpeq_epi32(rows, _mm256_set1_epi32(window->start.r - part));
    const __m256i bit = _mm256_set1_epi32((int32_t)(UINT32_C(1) << window->start.q));
    return _mm256_and_si256(chosen, _mm256_and_si256(open, bit));
}

/* `above` and `below` are a row joined with the one above it, and with the one below. */
SIM_TARGET_AVX2 static inline __m256i grow_part(__m256i open, __m256i above, __m256i below)
{
    const __m256i westward = _mm256_or_si256(above, _mm256_srli_epi32(above, 1));
    const __m256i eastward = _mm256_or_si256(below, _mm256_add_epi32(below, below));
    return _mm256_and_si256(open, _mm256_or_si256(westward, eastward));
}

/* Adds what the two tiles of a row from another lane reach. Moving lanes is slow, so that row joins
 * last. */
SIM_TARGET_AVX2 static inline __m256i join(__m256i grown, __m256i open, __m256i row,
                                           __m256i shifted)
{
    return _mm256_or_si256(grown, _mm256_and_si256(open, _mm256_or_si256(row, shifted)));
}

SIM_TARGET_AVX2 static inline board grow(board open, board now)
{
    const __m256i upper = _mm256_or_si256(now.first, now.second);
    const __m256i middle = _mm256_or_si256(now.second, now.third);
    const __m256i lower = _mm256_or_si256(now.third, now.fourth);
    const __m256i earlier =
        _mm256_permutevar8x32_epi32(now.fourth, _mm256_setr_epi32(0, 0, 1, 2, 3, 4, 5, 6));
    const __m256i later =
        _mm256_permutevar8x32_epi32(now.first, _mm256_setr_epi32(1, 2, 3, 4, 5, 6, 7, 7));
    /* The top row has none before it, and the bottom row none after. */
    const __m256i but_top = _mm256_blend_epi32(open.first, _mm256_setzero_si256(), 0x01);
    const __m256i but_bottom = _mm256_blend_epi32(open.fourth, _mm256_setzero_si256(), 0x80);
    return (board){join(grow_part(open.first, now.first, upper), but_top, earlier,
                        _mm256_srli_epi32(earlier, 1)),
                   grow_part(open.second, upper, middle), grow_part(open.third, middle, lower),
                   join(grow_part(open.fourth, lower, now.fourth), but_bottom, later,
                        _mm256_add_epi32(later, later))};
}

/* Where a row is once a board is stored. A row outside the window is in the spare slot. */
static inline uint32_t slot_of(int32_t row)
{
    const uint32_t index = (uint32_t)row;
    return index < SIGNALS_WINDOW ? index % PARTS * LANES + index / PARTS : SIGNALS_WINDOW;
}

SIM_TARGET_AVX2 static signals_route search_avx2(const signals_window *window)
{
    const board open = load_open(window);
    board reached = {start_part(window, open.first, 0), start_part(window, open.second, 1),
                     start_part(window, open.third, 2), start_part(window, open.fourth, 3)};
    uint32_t steps = 0;
    for (; steps + 1 < window->least_steps; steps++) {
        reached = grow(open, reached);
    }
    _Alignas(__m256i) uint32_t slots[SIGNALS_WINDOW + 1];
    slots[SIGNALS_WINDOW] = 0;
    const int32_t end = window->end.r;
    signals_route route = {0};
    for (;; steps++) {
        _mm256_store_si256((void *)&slots[0], reached.first);
        _mm256_store_si256((void *)&slots[LANES], reached.second);
        _mm256_store_si256((void *)&slots[2 * LANES], reached.third);
        _mm256_store_si256((void *)&slots[3 * LANES], reached.fourth);
        const uint32_t rows[3] = {slots[slot_of(end - 1)], slots[slot_of(end)],
                                  slots[slot_of(end + 1)]};
        if (signals_route_note(&route, window, steps, rows)) {
            return route;
        }
        reached = grow(open, reached);
    }
}

SIM_TARGET_AVX2 static void spread_avx2(const uint64_t *restrict open,
                                        const uint64_t *restrict from, uint64_t *restrict to)
{
    for (uint32_t row = 0; row < SIGNALS_FLOOD_SIDE; row += 4) {
        const __m256i own = _mm256_loadu_si256((const void *)&from[row + 1]);
        const __m256i above = _mm256_or_si256(own, _mm256_loadu_si256((const void *)&from[row]));
        const __m256i below =
            _mm256_or_si256(own, _mm256_loadu_si256((const void *)&from[row + 2]));
        const __m256i westward = _mm256_or_si256(above, _mm256_srli_epi64(above, 1));
        const __m256i eastward = _mm256_or_si256(below, _mm256_add_epi64(below, below));
        const __m256i allowed = _mm256_loadu_si256((const void *)&open[row]);
        _mm256_storeu_si256((void *)&to[row + 1],
                            _mm256_and_si256(allowed, _mm256_or_si256(westward, eastward)));
    }
}

const signals_paths signals_paths_avx2 = {search_avx2, spread_avx2};

#endif
