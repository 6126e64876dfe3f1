/* The tuned kernels against the plain ones. Where the processor lacks a set, the next best stands
 * in. */
#include "record/base/hash.h"
#include "record/kernels/kernels.h"
#include "tests/record/skirmish.h"

#include <criterion/criterion.h>

enum { ROUNDS = 300 };

static const rtk_kernels *tuned(uint32_t round)
{
    const rtk_kernels *avx2 = rtk_kernels_avx2();
    return round / 4 % 2 == 0 && avx2 != NULL ? avx2 : rtk_kernels_choose(true);
}

/* Of every magnitude, with many zeros. */
static void fill(uint32_t *words, size_t count, uint32_t *seed)
{
    const uint32_t shift = next_random(seed) % 32;
    for (size_t i = 0; i < count; i++) {
        words[i] = next_random(seed) % 4 == 0 ? 0 : next_random(seed) >> shift;
    }
}

Test(kernels, bytes_hash_as_xxh3)
{
    enum { MOST_BYTES = 3200 };
    uint32_t seed = 1;
    uint32_t words[MOST_BYTES / 4 + 2];
    uint32_t wrong = 0;
    for (uint32_t size = 0; size <= MOST_BYTES; size++) {
        const uint8_t *bytes = (const uint8_t *)words + size % 4;
        fill(words, size / 4 + 2, &seed);
        for (uint32_t set = 0; set <= 4; set += 4) {
            wrong += tuned(set)->hash_bytes(bytes, size) != XXH3_64bits(bytes, size);
        }
    }
    cr_assert_eq(wrong, 0);
}

Test(kernels, columns_hash_as_on_the_plain_path)
{
    enum { MOST_COLUMNS = 8 };
    uint32_t seed = 7;
    for (uint32_t round = 0; round < 4 * RTK_TILE_ROWS; round++) {
        uint32_t words[MOST_COLUMNS * RTK_TILE_ROWS];
        const uint32_t *columns[MOST_COLUMNS];
        fill(words, RETICK_COUNT(words), &seed);
        for (size_t i = 0; i < MOST_COLUMNS; i++) {
            columns[i] = words + (MOST_COLUMNS - 1 - i) * RTK_TILE_ROWS;
        }
        const uint32_t count = round % 2 == 0 ? RTK_TILE_ROWS : round / 4;
        const uint32_t column_count = 1 + next_random(&seed) % MOST_COLUMNS;
        uint64_t hashes[2][MOST_COLUMNS] = {{0}};
        rtk_kernels_plain()->hash_columns(columns, column_count, count, 0, hashes[0]);
        tuned(round)->hash_columns(columns, column_count, count, 0, hashes[1]);
        cr_assert_eq(memcmp(hashes[0], hashes[1], sizeof hashes[0]), 0, "round %u", round);
    }
}

Test(kernels, strings_end_at_their_nul_or_their_array)
{
    enum { ROWS = 50, STRIDE = 67 };
    uint32_t seed = 4;
    for (uint32_t round = 0; round < 8 * 64; round++) {
        const uint32_t size = 1 + round / 8;
        uint8_t rows[ROWS * STRIDE];
        uint32_t expected[ROWS];
        uint32_t lengths[ROWS];
        for (size_t row = 0; row < ROWS; row++) {
            expected[row] = next_random(&seed) % (size + 1);
            for (uint32_t i = 0; i < STRIDE; i++) {
                rows[row * STRIDE + i] = (uint8_t)(i < expected[row] ? 1 + next_random(&seed) % 255
                                                                     : next_random(&seed) % 2);
            }
            rows[row * STRIDE + expected[row]] = expected[row] == size;
        }
        (round % 2 == 0 ? tuned(round) : rtk_kernels_plain())
            ->measure_strings(rows, STRIDE, ROWS, size, lengths);
        cr_assert_eq(memcmp(lengths, expected, sizeof lengths), 0, "size %u", size);
    }
}

Test(kernels, the_first_difference_under_the_mask_is_found)
{
    enum { MOST_BYTES = 700 };
    uint32_t seed = 5;
    for (uint32_t round = 0; round < 4 * ROUNDS; round++) {
        uint8_t bytes[3][MOST_BYTES];
        const bool masked = round % 3 == 0;
        const size_t size = round % 7 == 0 ? 512 : next_random(&seed) % MOST_BYTES;
        const size_t first = next_random(&seed) % MOST_BYTES;
        for (size_t i = 0; i < MOST_BYTES; i++) {
            const uint32_t noise = next_random(&seed);
            bytes[2][i] = masked && i != first && noise % 3 == 0 ? 0 : UINT8_MAX;
            bytes[0][i] = (uint8_t)(noise >> 8);
            bytes[1][i] = (uint8_t)(bytes[2][i] == 0 || i > first ? noise >> 16 : noise >> 8);
        }
        bytes[1][first] ^= (uint8_t)(1U << round % 8);
        const rtk_kernels *kernels = round % 2 == 0 ? tuned(round) : rtk_kernels_plain();
        cr_assert_eq(kernels->find_difference(bytes[0], bytes[1], masked ? bytes[2] : NULL, size),
                     first < size ? first : size);
    }
}

Test(kernels, mixing_unordered_rows_matches_the_plain_path)
{
    uint32_t seed = 6;
    for (uint32_t round = 0; round < ROUNDS; round++) {
        const rtk_kernels *const both[] = {rtk_kernels_plain(), tuned(round)};
        uint32_t words[2 * RTK_TILE_ROWS];
        uint32_t start[sizeof(rtk_row_hashes) / sizeof(uint32_t)];
        for (size_t i = 0; i < RETICK_COUNT(start); i++) {
            start[i] = next_random(&seed);
        }
        fill(words, RETICK_COUNT(words), &seed);
        const rtk_term terms[] = {{words + RTK_TILE_ROWS, NULL, next_random(&seed)},
                                  {words, words + RTK_TILE_ROWS, next_random(&seed)},
                                  {words, NULL, next_random(&seed)}};
        const uint32_t count = 1 + next_random(&seed) % RTK_TILE_ROWS;
        rtk_row_hashes hashes[2];
        uint64_t sums[2][4];
        for (size_t side = 0; side < 2; side++) {
            memcpy(&hashes[side], start, sizeof start);
            both[side]->mix_keys(&terms[round % 3], round % 3 == 0 ? 0x80000000U : 0, count,
                                 hashes[side].keys);
            both[side]->mix_fields(terms, 3, count, 0, &hashes[side], sums[side]);
            sums[side][3] = both[side]->weigh_by_keys(sums[0][0], count, &hashes[side]);
        }
        cr_assert_eq(memcmp(&hashes[0], &hashes[1], sizeof hashes[0]), 0);
        cr_assert_eq(memcmp(sums[0], sums[1], sizeof sums[0]), 0);
    }
}

Test(kernels, transposing_and_weighing_match_the_plain_path)
{
    uint32_t seed = 2;
    for (uint32_t round = 0; round < ROUNDS; round++) {
        const rtk_kernels *const both[] = {rtk_kernels_plain(), tuned(round)};
        static uint32_t rows[RTK_TILE_ROWS * 12];
        uint32_t columns[2][RTK_LANES][RTK_TILE_ROWS] = {{{0}}};
        uint64_t sums[2][3] = {{0}};
        rtk_row_weights weights;
        fill(weights.first, RTK_TILE_ROWS, &seed);
        fill(weights.second, RTK_TILE_ROWS, &seed);
        const rtk_term terms[] = {{rows, NULL, next_random(&seed)},
                                  {rows + 300, rows + 600, next_random(&seed)}};
        fill(rows, RETICK_COUNT(rows), &seed);
        const uint32_t count = round % 3 == 0 ? RTK_TILE_ROWS : next_random(&seed) % RTK_TILE_ROWS;
        const size_t stride = 32 + next_random(&seed) % 16;
        for (size_t side = 0; side < 2; side++) {
            uint32_t *lanes[RTK_LANES];
            for (size_t lane = 0; lane < RTK_LANES; lane++) {
                lanes[lane] = columns[side][lane];
            }
            both[side]->transpose((const uint8_t *)rows + 1, stride, count,
                                  round % 5 == 0 ? RTK_HALF_LANES : RTK_LANES, lanes);
            both[side]->sketch(terms, 2, count, &weights, sums[side]);
        }
        cr_assert_eq(memcmp(columns[0], columns[1], sizeof columns[0]), 0);
        cr_assert_eq(memcmp(sums[0], sums[1], sizeof sums[0]), 0);
    }
}

Test(kernels, the_codec_kernels_match_the_plain_path)
{
    uint32_t seed = 3;
    for (uint32_t round = 0; round < 4 * ROUNDS; round++) {
        const rtk_kernels *const both[] = {rtk_kernels_plain(), tuned(round)};
        uint32_t words[3][RTK_TILE_ROWS];
        for (size_t i = 0; i < 3; i++) {
            fill(words[i], RTK_TILE_ROWS, &seed);
        }
        const rtk_predictor predictor = {(rtk_predictor_kind)(round % 4), false, 0,
                                         next_random(&seed), next_random(&seed)};
        const uint32_t count = 1 + next_random(&seed) % RTK_TILE_ROWS;
        const uint32_t width = round % 33;
        struct {
            uint32_t all;
            uint32_t wider;
            uint32_t residuals[RTK_TILE_ROWS];
            uint8_t masks[2][RTK_MASK_BYTES];
            uint8_t packed[4 * RTK_TILE_ROWS];
        } out[2] = {{0}};
        for (size_t side = 0; side < 2; side++) {
            out[side].all = both[side]->residuals(&predictor, words[0], words[1], words[2], count,
                                                  0, out[side].residuals);
            out[side].wider = both[side]->mark_wider(words[0], width, out[side].masks[0]);
            both[side]->mark_changed(words[0], words[1], 1, out[side].masks[1]);
            both[side]->pack(words[0], width, out[side].packed);
            uint32_t back[RTK_TILE_ROWS];
            memcpy(back, words[1], sizeof back);
            both[side]->restore(&predictor, out[side].residuals, words[2], count, back);
            cr_assert_eq(memcmp(back, words[0], count * sizeof *back), 0, "round %u", round);
            if (width > 0) {
                both[side]->unpack(out[side].packed, width, back);
                uint32_t wrong = 0;
                for (size_t row = 0; row < RTK_TILE_ROWS; row++) {
                    wrong += back[row] != (words[0][row] & UINT32_MAX >> (32 - width));
                }
                cr_assert_eq(wrong, 0, "round %u", round);
            }
        }
        cr_assert_eq(memcmp(&out[0], &out[1], sizeof out[0]), 0, "round %u", round);
    }
}
