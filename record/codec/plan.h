/* A table's plan: a predictor for each of its words, and the order in which they are coded. */
#ifndef RTK_PLAN_H
#define RTK_PLAN_H

#include "record/kernels/kernels.h"

typedef struct rtk_plan_word {
    rtk_predictor predictor;
    uint8_t width; /* the encoder's last packed width */
} rtk_plan_word;

typedef struct rtk_plan {
    uint32_t word_count;
    rtk_plan_word *words;
    /* Words that read an old source come first and those that read a new one last, so that a
     * decoder can work in place. A source never has a source itself. */
    uint32_t *order;
} rtk_plan;

/* Makes every word's guess "unchanged", allocating the first time. */
bool rtk_plan_reset(rtk_plan *plan, const rtk_table *table, const retick_allocator *allocator);
void rtk_plan_free(rtk_plan *plan, const retick_allocator *allocator);

/* Call after changing predictors. */
void rtk_plan_order(rtk_plan *plan);

void rtk_plan_put(const rtk_plan *plan, rtk_buffer *out);
/* Into a plan that has been reset. */
void rtk_plan_get(rtk_plan *plan, rtk_cursor *cursor);

/* Finds predictors by trying candidates on a sample of rows (search.c). `base` has as many rows as
 * `rows`; it is null for a keyframe. */
void rtk_plan_search(rtk_plan *plan, const rtk_rows *rows, const rtk_rows *base);

static inline bool rtk_predicts_unchanged(const rtk_predictor *predictor)
{
    return predictor->kind == RTK_PREDICT_AFFINE && predictor->factor == 1 && predictor->bias == 0;
}

#endif
