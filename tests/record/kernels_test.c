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

Test(kernels, a_column_hashes_as_xxh3_of_its_bytes)
{
    uint32_t seed = 1;
    uint32_t column[RTK_TILE_ROWS];
    for (uint32_t count = 1; count <= RTK_TILE_ROWS; count++) {
        fill(column, RTK_TILE_ROWS, &seed);
        cr_assert_eq(tuned(0)->hash_column(column, count), XXH3_64bits(column, (size_t)count * 4));
        cr_assert_eq(tuned(4)->hash_column(column, count), XXH3_64bits(column, (size_t)count * 4));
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
            both[side]->transpose((const uint8_t *)rows + 1, stride, count, lanes);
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
