/* The kernels of the codec, for AVX2. */
#include "record/kernels/x86.h"

#if RTK_X86_KERNELS

#if defined(__GNUC__) && defined(__OPTIMIZE__)
#define RTK_ALWAYS_INLINE inline __attribute__((always_inline))
#define RTK_UNROLLED _Pragma("GCC unroll 32")
#else
#define RTK_ALWAYS_INLINE inline
#define RTK_UNROLLED
#endif

RTK_AVX2 uint32_t rtk_avx2_mark_wider(const uint32_t *values, uint32_t width,
                                      uint8_t mask[RTK_MASK_BYTES])
{
    const __m256i above = _mm256_set1_epi32((int)(uint32_t)(UINT64_MAX << width));
    const __m256i zero = _mm256_setzero_si256();
    const __m256i in_order = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);
    uint32_t count = 0;
    for (size_t row = 0; row < RTK_TILE_ROWS; row += 32) {
        /* Saturating packs keep zero and non-zero apart. */
        const __m256i first =
            _mm256_packs_epi32(_mm256_and_si256(rtk_load_lanes(values + row), above),
                               _mm256_and_si256(rtk_load_lanes(values + row + 8), above));
        const __m256i second =
            _mm256_packs_epi32(_mm256_and_si256(rtk_load_lanes(values + row + 16), above),
                               _mm256_and_si256(rtk_load_lanes(values + row + 24), above));
        const __m256i bytes =
            _mm256_permutevar8x32_epi32(_mm256_packs_epi16(first, second), in_order);
        const uint32_t bits = ~(uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(bytes, zero));
        memcpy(mask + row / 8, &bits, sizeof bits);
        count += (uint32_t)_mm_popcnt_u32(bits);
    }
    return count;
}

RTK_AVX2 void rtk_avx2_mark_changed(const uint32_t *left, const uint32_t *right,
                                    uint32_t word_count, uint8_t mask[RTK_MASK_BYTES])
{
    uint32_t differences[RTK_TILE_ROWS] = {0};
    for (size_t at = 0; at < (size_t)word_count * RTK_TILE_ROWS; at += RTK_TILE_ROWS) {
        for (size_t row = 0; row < RTK_TILE_ROWS; row += RTK_LANES) {
            const __m256i differing =
                _mm256_xor_si256(rtk_load_lanes(left + at + row), rtk_load_lanes(right + at + row));
            rtk_store_lanes(differences + row,
                            _mm256_or_si256(rtk_load_lanes(differences + row), differing));
        }
    }
    rtk_avx2_mark_wider(differences, 0, mask);
}

/* The low words of the even lanes' and the odd lanes' 64-bit results, back in lane order. */
RTK_AVX2 static inline __m256i join_lanes(__m256i even, __m256i odd)
{
    return _mm256_blend_epi32(even, _mm256_slli_epi64(odd, 32), 0xaa);
}

RTK_AVX2 static inline __m256i predict_scaled(__m256i base, __m256i source, __m256i factor,
                                              __m256i wide_bias)
{
    const __m256i even = _mm256_add_epi64(_mm256_mul_epi32(source, factor), wide_bias);
    const __m256i odd =
        _mm256_add_epi64(_mm256_mul_epi32(_mm256_srli_epi64(source, 32), factor), wide_bias);
    return _mm256_add_epi32(base,
                            join_lanes(_mm256_srli_epi64(even, 16), _mm256_srli_epi64(odd, 16)));
}

RTK_AVX2 static inline __m256i float_exponents(__m256i bits)
{
    return _mm256_srli_epi32(_mm256_slli_epi32(bits, 1), RTK_FLOAT_MANTISSA_BITS + 1);
}

RTK_AVX2 static inline __m256i float_mantissas(__m256i bits)
{
    return _mm256_or_si256(_mm256_and_si256(bits, _mm256_set1_epi32(RTK_FLOAT_IMPLICIT_ONE - 1)),
                           _mm256_set1_epi32(RTK_FLOAT_IMPLICIT_ONE));
}

RTK_AVX2 static inline __m256i predict_floats(__m256i base, __m256i source, __m256i factor)
{
    const __m256i mantissas = float_mantissas(source);
    const __m256i even = _mm256_mul_epu32(mantissas, float_mantissas(factor));
    const __m256i odd = _mm256_mul_epu32(_mm256_srli_epi64(mantissas, 32), float_mantissas(factor));
    const __m256i product = join_lanes(_mm256_srli_epi64(even, RTK_FLOAT_PRODUCT_SHIFT),
                                       _mm256_srli_epi64(odd, RTK_FLOAT_PRODUCT_SHIFT));
    const __m256i shift = _mm256_add_epi32(
        _mm256_sub_epi32(_mm256_set1_epi32(RTK_FLOAT_STEP_SHIFT), float_exponents(factor)),
        _mm256_sub_epi32(float_exponents(base), float_exponents(source)));
    const __m256i step = _mm256_srli_epi32(
        _mm256_add_epi32(_mm256_srlv_epi32(product, shift), _mm256_set1_epi32(1)), 1);
    const __m256i negative =
        _mm256_srai_epi32(_mm256_xor_si256(_mm256_xor_si256(base, source), factor), 31);
    return _mm256_add_epi32(base, _mm256_sub_epi32(_mm256_xor_si256(step, negative), negative));
}

/* A predictor with its numbers in every lane. */
typedef struct wide_predictor {
    rtk_predictor_kind kind;
    __m256i factor;
    __m256i bias;
    __m256i wide_bias;
} wide_predictor;

RTK_AVX2 static inline wide_predictor widen_predictor(const rtk_predictor *predictor)
{
    return (wide_predictor){predictor->kind, _mm256_set1_epi32((int)predictor->factor),
                            _mm256_set1_epi32((int)predictor->bias),
                            _mm256_set1_epi64x(predictor->bias)};
}

RTK_AVX2 static RTK_ALWAYS_INLINE __m256i predict_lanes(const wide_predictor *wide, __m256i base,
                                                        const uint32_t *source)
{
    switch (wide->kind) {
    case RTK_PREDICT_AFFINE:
        return _mm256_add_epi32(_mm256_mullo_epi32(base, wide->factor), wide->bias);
    case RTK_PREDICT_SCALED:
        return predict_scaled(base, rtk_load_lanes(source), wide->factor, wide->wide_bias);
    case RTK_PREDICT_FLOAT:
        return predict_floats(base, rtk_load_lanes(source), wide->factor);
    default:
        return base;
    }
}

/* Returns the residuals of eight rows, which it also stores. */
RTK_AVX2 static RTK_ALWAYS_INLINE __m256i eight_residuals(const wide_predictor *wide,
                                                          const uint32_t *column,
                                                          const uint32_t *base,
                                                          const uint32_t *source,
                                                          uint32_t *residuals)
{
    const __m256i difference =
        _mm256_sub_epi32(rtk_load_lanes(column), predict_lanes(wide, rtk_load_lanes(base), source));
    const __m256i residual = _mm256_xor_si256(_mm256_add_epi32(difference, difference),
                                              _mm256_srai_epi32(difference, 31));
    rtk_store_lanes(residuals, residual);
    return residual;
}

/* Inlined with a constant `kind`, so that each has a loop of its own. */
RTK_AVX2 static RTK_ALWAYS_INLINE uint32_t residuals_of_kind(
    rtk_predictor_kind kind, const rtk_predictor *predictor, const uint32_t *column,
    const uint32_t *base, const uint32_t *source, size_t count, size_t ahead, uint32_t *residuals)
{
    enum { CACHE_LINE_WORDS = 2 * RTK_LANES };
    wide_predictor wide = widen_predictor(predictor);
    wide.kind = kind;
    __m256i all = _mm256_setzero_si256();
    size_t row = 0;
    for (; row + CACHE_LINE_WORDS <= count; row += CACHE_LINE_WORDS) {
        const size_t next = row + RTK_LANES;
        rtk_prefetch((uintptr_t)(column + row) + ahead * sizeof *column);
        rtk_prefetch((uintptr_t)(base + row) + ahead * sizeof *base);
        all = _mm256_or_si256(
            all, eight_residuals(&wide, column + row, base + row, source + row, residuals + row));
        all = _mm256_or_si256(all, eight_residuals(&wide, column + next, base + next, source + next,
                                                   residuals + next));
    }
    __m128i half = _mm_or_si128(_mm256_castsi256_si128(all), _mm256_extracti128_si256(all, 1));
    half = _mm_or_si128(half, _mm_srli_si128(half, 8));
    uint32_t result = (uint32_t)_mm_cvtsi128_si32(_mm_or_si128(half, _mm_srli_si128(half, 4)));
    for (; row < count; row++) {
        residuals[row] = rtk_zigzag(column[row] - rtk_predict(predictor, base[row], source[row]));
        result |= residuals[row];
    }
    return result;
}

RTK_AVX2 uint32_t rtk_avx2_residuals(const rtk_predictor *predictor, const uint32_t *column,
                                     const uint32_t *base, const uint32_t *source, uint32_t count,
                                     size_t ahead, uint32_t *residuals)
{
    if (predictor->kind == RTK_PREDICT_SCALED) {
        return residuals_of_kind(RTK_PREDICT_SCALED, predictor, column, base, source, count, ahead,
                                 residuals);
    }
    if (predictor->kind == RTK_PREDICT_FLOAT) {
        return residuals_of_kind(RTK_PREDICT_FLOAT, predictor, column, base, source, count, ahead,
                                 residuals);
    }
    if (predictor->kind == RTK_PREDICT_AFFINE && (predictor->factor != 1 || predictor->bias != 0)) {
        return residuals_of_kind(RTK_PREDICT_AFFINE, predictor, column, base, source, count, ahead,
                                 residuals);
    }
    /* The guess is the base itself. */
    return residuals_of_kind(RTK_PREDICT_ABOVE, predictor, column, base, source, count, ahead,
                             residuals);
}

RTK_AVX2 void rtk_avx2_restore(const rtk_predictor *predictor, const uint32_t *residuals,
                               const uint32_t *source, uint32_t count, uint32_t *column)
{
    const wide_predictor wide = widen_predictor(predictor);
    uint32_t row = 0;
    for (; row + RTK_LANES <= count; row += RTK_LANES) {
        const __m256i residual = rtk_load_lanes(residuals + row);
        const __m256i sign = _mm256_srai_epi32(_mm256_slli_epi32(residual, 31), 31);
        const __m256i difference = _mm256_xor_si256(_mm256_srli_epi32(residual, 1), sign);
        const __m256i guess = predict_lanes(&wide, rtk_load_lanes(column + row), source + row);
        rtk_store_lanes(column + row, _mm256_add_epi32(guess, difference));
    }
    for (; row < count; row++) {
        column[row] =
            rtk_predict(predictor, column[row], source[row]) + rtk_unzigzag(residuals[row]);
    }
}

RTK_AVX2 static RTK_ALWAYS_INLINE void pack_at_width(const uint32_t *values, uint32_t width,
                                                     uint8_t *out)
{
    const __m256i low_bits = _mm256_set1_epi32((int)(uint32_t)(((uint64_t)1 << width) - 1));
    __m256i pending = _mm256_setzero_si256();
    RTK_UNROLLED
    for (uint32_t step = 0; step < RTK_TILE_ROWS / RTK_LANES; step++) {
        const uint32_t filled = step * width % 32;
        const __m256i lanes = _mm256_and_si256(rtk_load_lanes(values + step * RTK_LANES), low_bits);
        pending = _mm256_or_si256(pending, _mm256_slli_epi32(lanes, (int)filled));
        if (filled + width >= 32) {
            rtk_store_lanes(out + step * width / 32 * sizeof pending, pending);
            pending = _mm256_srli_epi32(lanes, (int)(32 - filled));
        }
    }
}

/* The usual widths have code of their own, with constant shifts and no branch. */
#define PACK_AT(constant)                                                                          \
    case constant:                                                                                 \
        pack_at_width(values, constant, out);                                                      \
        break;
#define PACK_AT_FOUR(first)                                                                        \
    PACK_AT(first) PACK_AT((first) + 1) PACK_AT((first) + 2) PACK_AT((first) + 3)

RTK_AVX2 void rtk_avx2_pack(const uint32_t *values, uint32_t width, uint8_t *out)
{
    switch (width) {
        PACK_AT_FOUR(0)
        PACK_AT_FOUR(4)
        PACK_AT_FOUR(8)
        PACK_AT_FOUR(12)
        PACK_AT_FOUR(16)
    default:
        pack_at_width(values, width, out);
    }
}

RTK_AVX2 void rtk_avx2_unpack(const uint8_t *packed, uint32_t width, uint32_t *values)
{
    const __m256i low_bits = _mm256_set1_epi32((int)(uint32_t)(((uint64_t)1 << width) - 1));
    for (uint32_t row = 0, bit = 0; row < RTK_TILE_ROWS; row += RTK_LANES, bit += width) {
        const uint32_t shift = bit % 32;
        const uint8_t *first = packed + bit / 32 * sizeof(__m256i);
        const uint8_t *second = shift + width > 32 ? first + sizeof(__m256i) : first;
        const __m256i low = _mm256_srl_epi32(rtk_load_lanes(first), _mm_cvtsi32_si128((int)shift));
        const __m256i high =
            _mm256_sll_epi32(rtk_load_lanes(second), _mm_cvtsi32_si128((int)(32 - shift)));
        rtk_store_lanes(values + row, _mm256_and_si256(_mm256_or_si256(low, high), low_bits));
    }
}

#endif
