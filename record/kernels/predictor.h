/* How the codec guesses a word from what the decoder already has. Integer arithmetic only, so that
 * every machine guesses alike. */
#ifndef RTK_PREDICTOR_H
#define RTK_PREDICTOR_H

#include <stdbool.h>
#include <stdint.h>

/* The values are stored. `base` is the same word of the row in the dump before. */
typedef enum rtk_predictor_kind {
    RTK_PREDICT_AFFINE = 0, /* base * factor + bias: unchanged, zero, counters, LCGs */
    RTK_PREDICT_ABOVE = 1,  /* the row above, within a tile */
    RTK_PREDICT_SCALED = 2, /* base + (source * factor + bias) / 2^16: position from velocity */
    RTK_PREDICT_FLOAT = 3   /* the same for floats, with a float as factor */
} rtk_predictor_kind;

typedef struct rtk_predictor {
    rtk_predictor_kind kind;
    bool source_is_new; /* the source word as it is in this dump, not in the one before */
    uint32_t source;
    uint32_t factor;
    uint32_t bias;
} rtk_predictor;

enum {
    RTK_FLOAT_MANTISSA_BITS = 23,
    RTK_FLOAT_IMPLICIT_ONE = 1 << RTK_FLOAT_MANTISSA_BITS,
    RTK_FLOAT_PRODUCT_SHIFT = 17, /* leaves 31 bits of a product of two mantissas */
    RTK_FLOAT_STEP_SHIFT = 132    /* the exponent biases, less that and a bit kept for rounding */
};

static inline bool rtk_predictor_has_source(const rtk_predictor *predictor)
{
    return predictor->kind == RTK_PREDICT_SCALED || predictor->kind == RTK_PREDICT_FLOAT;
}

static inline uint32_t rtk_float_exponent(uint32_t bits)
{
    return bits >> RTK_FLOAT_MANTISSA_BITS & 0xff;
}

static inline uint32_t rtk_float_mantissa(uint32_t bits)
{
    return (bits & (RTK_FLOAT_IMPLICIT_ONE - 1)) | RTK_FLOAT_IMPLICIT_ONE;
}

/* Adds source * factor to a float, as a number of its own ULPs. */
static inline uint32_t rtk_predict_float(uint32_t base, uint32_t source, uint32_t factor)
{
    const uint64_t product = (uint64_t)rtk_float_mantissa(source) * rtk_float_mantissa(factor);
    const uint32_t shift = RTK_FLOAT_STEP_SHIFT + rtk_float_exponent(base) -
                           rtk_float_exponent(source) - rtk_float_exponent(factor);
    const uint32_t halves =
        shift < 32 ? (uint32_t)(product >> RTK_FLOAT_PRODUCT_SHIFT) >> shift : 0;
    const uint32_t step = (halves + 1) >> 1;
    return (base ^ source ^ factor) >> 31 != 0 ? base - step : base + step;
}

/* For RTK_PREDICT_ABOVE, `base` is the row above. */
static inline uint32_t rtk_predict(const rtk_predictor *predictor, uint32_t base, uint32_t source)
{
    switch (predictor->kind) {
    case RTK_PREDICT_AFFINE:
        return base * predictor->factor + predictor->bias;
    case RTK_PREDICT_SCALED: {
        const int64_t product = (int64_t)(int32_t)source * (int32_t)predictor->factor;
        return base + (uint32_t)(((uint64_t)product + predictor->bias) >> 16);
    }
    case RTK_PREDICT_FLOAT:
        return rtk_predict_float(base, source, predictor->factor);
    default:
        return base;
    }
}

/* Small differences of either sign become small numbers. */
static inline uint32_t rtk_zigzag(uint32_t difference)
{
    return difference << 1 ^ (0 - (difference >> 31));
}

static inline uint32_t rtk_unzigzag(uint32_t residual)
{
    return residual >> 1 ^ (0 - (residual & 1));
}

#endif
