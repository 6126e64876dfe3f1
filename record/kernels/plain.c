/* The kernels in plain C. These define the results. */
#include "record/kernels/kernels.h"

static void plain_transpose(const uint8_t *rows, size_t stride, uint32_t count, uint32_t lanes,
                            uint32_t *const columns[RTK_LANES])
{
    for (uint32_t lane = 0; lane < lanes; lane++) {
        uint32_t *column = columns[lane];
        for (uint32_t row = 0; row < count; row++) {
            memcpy(&column[row], rows + row * stride + lane * sizeof(uint32_t), sizeof(uint32_t));
        }
    }
}

static void plain_measure_strings(const uint8_t *rows, size_t stride, uint32_t count, uint32_t size,
                                  uint32_t *lengths)
{
    for (uint32_t row = 0; row < count; row++) {
        lengths[row] = (uint32_t)rtk_text_size((const char *)rows + row * stride, size);
    }
}

static uint64_t native_word(const uint8_t *at)
{
    uint64_t word = 0;
    memcpy(&word, at, sizeof word);
    return word;
}

static size_t plain_find_difference(const uint8_t *left, const uint8_t *right, const uint8_t *mask,
                                    size_t size)
{
    if (mask == NULL && memcmp(left, right, size) == 0) {
        return size;
    }
    size_t at = 0;
    for (; at + sizeof(uint64_t) <= size; at += sizeof(uint64_t)) {
        const uint64_t counted = mask != NULL ? native_word(mask + at) : UINT64_MAX;
        if (((native_word(left + at) ^ native_word(right + at)) & counted) != 0) {
            break;
        }
    }
    while (at < size && ((left[at] ^ right[at]) & (mask != NULL ? mask[at] : UINT8_MAX)) == 0) {
        at++;
    }
    return at;
}

static uint64_t plain_hash_column(const uint32_t *column, uint32_t count)
{
    if (rtk_little_endian()) {
        return rtk_hash_bytes(column, count * sizeof *column);
    }
    uint8_t bytes[RTK_TILE_ROWS * sizeof *column];
    for (uint32_t row = 0; row < count; row++) {
        rtk_store32(bytes + row * sizeof *column, column[row]);
    }
    return rtk_hash_bytes(bytes, count * sizeof *column);
}

static void plain_hash_columns(const uint32_t *const *columns, uint32_t column_count,
                               uint32_t count, uintptr_t ahead, uint64_t *hashes)
{
    (void)ahead;
    for (uint32_t i = 0; i < column_count; i++) {
        hashes[i] = plain_hash_column(columns[i], count);
    }
}

void rtk_plain_mix_keys(const rtk_term *term, uint64_t sign, uint32_t count, uint64_t *keys)
{
    const rtk_term local = *term;
    for (uint32_t row = 0; row < count; row++) {
        rtk_mix_key(&local, sign, row, keys);
    }
}

void rtk_plain_mix_fields(const rtk_term *terms, uint32_t term_count, uint32_t count,
                          uintptr_t ahead, rtk_row_hashes *hashes, uint64_t *sums)
{
    (void)ahead;
    for (uint32_t i = 0; i < term_count; i++) {
        const rtk_term local = terms[i];
        uint64_t sum = 0;
        for (uint32_t row = 0; row < count; row++) {
            sum += rtk_mix_row(&local, row, hashes);
        }
        sums[i] = sum;
    }
}

uint64_t rtk_plain_weigh_by_keys(uint64_t seed, uint32_t count, const rtk_row_hashes *hashes)
{
    uint64_t sum = 0;
    for (uint32_t row = 0; row < count; row++) {
        sum += rtk_weigh_row(seed, row, hashes);
    }
    return sum;
}

static void plain_sketch(const rtk_term *terms, uint32_t term_count, uint32_t count,
                         const rtk_row_weights *weights, uint64_t sums[3])
{
    for (uint32_t row = 0; row < count; row++) {
        rtk_sketch_row(terms, term_count, row, weights, sums);
    }
}

static uint32_t plain_mark_wider(const uint32_t *values, uint32_t width,
                                 uint8_t mask[RTK_MASK_BYTES])
{
    const uint32_t largest = (uint32_t)(((uint64_t)1 << width) - 1);
    uint32_t count = 0;
    for (uint32_t byte = 0; byte < RTK_MASK_BYTES; byte++) {
        uint32_t bits = 0;
        for (uint32_t bit = 0; bit < 8; bit++) {
            const uint32_t wider = values[byte * 8 + bit] > largest;
            bits |= wider << bit;
            count += wider;
        }
        mask[byte] = (uint8_t)bits;
    }
    return count;
}

static void plain_mark_changed(const uint32_t *left, const uint32_t *right, uint32_t word_count,
                               uint8_t mask[RTK_MASK_BYTES])
{
    uint32_t differences[RTK_TILE_ROWS] = {0};
    for (size_t at = 0; at < (size_t)word_count * RTK_TILE_ROWS; at += RTK_TILE_ROWS) {
        for (uint32_t row = 0; row < RTK_TILE_ROWS; row++) {
            differences[row] |= left[at + row] ^ right[at + row];
        }
    }
    plain_mark_wider(differences, 0, mask);
}

static uint32_t plain_residuals(const rtk_predictor *predictor, const uint32_t *column,
                                const uint32_t *base, const uint32_t *source, uint32_t count,
                                size_t ahead, uint32_t *residuals)
{
    (void)ahead;
    const rtk_predictor local = *predictor;
    uint32_t all = 0;
    for (uint32_t row = 0; row < count; row++) {
        residuals[row] = rtk_zigzag(column[row] - rtk_predict(&local, base[row], source[row]));
        all |= residuals[row];
    }
    return all;
}

static void plain_pack(const uint32_t *values, uint32_t width, uint8_t *out)
{
    const uint64_t low_bits = ((uint64_t)1 << width) - 1;
    for (uint32_t lane = 0; lane < RTK_LANES; lane++) {
        size_t at = lane * sizeof(uint32_t);
        uint64_t pending = 0;
        uint32_t filled = 0;
        for (uint32_t row = lane; row < RTK_TILE_ROWS; row += RTK_LANES) {
            pending |= (values[row] & low_bits) << filled;
            filled += width;
            if (filled >= 32) {
                rtk_store32(out + at, (uint32_t)pending);
                at += RTK_LANES * sizeof(uint32_t);
                pending >>= 32;
                filled -= 32;
            }
        }
    }
}

static void plain_unpack(const uint8_t *packed, uint32_t width, uint32_t *values)
{
    const uint32_t low_bits = (uint32_t)(((uint64_t)1 << width) - 1);
    const size_t group = RTK_LANES * sizeof(uint32_t);
    for (uint32_t row = 0, bit = 0; row < RTK_TILE_ROWS; row += RTK_LANES, bit += width) {
        const uint32_t shift = bit % 32;
        const uint8_t *first = packed + bit / 32 * group;
        const uint8_t *second = shift + width > 32 ? first + group : first;
        for (size_t lane = 0; lane < RTK_LANES; lane++) {
            const uint64_t both =
                rtk_load32(first + lane * 4) | (uint64_t)rtk_load32(second + lane * 4) << 32;
            values[row + lane] = (uint32_t)(both >> shift) & low_bits;
        }
    }
}

static void plain_restore(const rtk_predictor *predictor, const uint32_t *residuals,
                          const uint32_t *source, uint32_t count, uint32_t *column)
{
    const rtk_predictor local = *predictor;
    for (uint32_t row = 0; row < count; row++) {
        column[row] = rtk_predict(&local, column[row], source[row]) + rtk_unzigzag(residuals[row]);
    }
}

const rtk_kernels *rtk_kernels_plain(void)
{
    static const rtk_kernels kernels = {
        .transpose = plain_transpose,
        .measure_strings = plain_measure_strings,
        .find_difference = plain_find_difference,
        .hash_bytes = rtk_hash_bytes,
        .hash_columns = plain_hash_columns,
        .mix_keys = rtk_plain_mix_keys,
        .mix_fields = rtk_plain_mix_fields,
        .weigh_by_keys = rtk_plain_weigh_by_keys,
        .sketch = plain_sketch,
        .mark_changed = plain_mark_changed,
        .residuals = plain_residuals,
        .mark_wider = plain_mark_wider,
        .pack = plain_pack,
        .unpack = plain_unpack,
        .restore = plain_restore,
    };
    return &kernels;
}
