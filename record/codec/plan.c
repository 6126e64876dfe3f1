#include "record/codec/plan.h"

enum { KIND_BITS = 3, SOURCE_IS_NEW = 4, PASSES = 3 };

bool rtk_plan_reset(rtk_plan *plan, const rtk_table *table, const retick_allocator *allocator)
{
    if (plan->words == NULL) {
        plan->words = rtk_allocate(allocator,
                                   table->word_count * (sizeof *plan->words + sizeof *plan->order));
        if (plan->words == NULL) {
            return false;
        }
        plan->word_count = table->word_count;
        plan->order = (uint32_t *)(void *)(plan->words + plan->word_count);
    }
    for (uint32_t word = 0; word < plan->word_count; word++) {
        plan->words[word].predictor = (rtk_predictor){.kind = RTK_PREDICT_AFFINE, .factor = 1};
        plan->order[word] = word;
    }
    return true;
}

void rtk_plan_free(rtk_plan *plan, const retick_allocator *allocator)
{
    rtk_release(allocator, plan->words);
    *plan = (rtk_plan){0, NULL, NULL};
}

static uint32_t pass_of(const rtk_predictor *predictor)
{
    if (!rtk_predictor_has_source(predictor)) {
        return 1;
    }
    return predictor->source_is_new ? 2 : 0;
}

void rtk_plan_order(rtk_plan *plan)
{
    uint32_t count = 0;
    for (uint32_t pass = 0; pass < PASSES; pass++) {
        for (uint32_t word = 0; word < plan->word_count; word++) {
            if (pass_of(&plan->words[word].predictor) == pass) {
                plan->order[count++] = word;
            }
        }
    }
}

void rtk_plan_put(const rtk_plan *plan, rtk_buffer *out)
{
    for (uint32_t word = 0; word < plan->word_count; word++) {
        const rtk_predictor *predictor = &plan->words[word].predictor;
        if (rtk_predicts_unchanged(predictor)) {
            continue;
        }
        rtk_put_varint(out, word + 1);
        rtk_put_u8(out,
                   (uint8_t)(predictor->kind | (predictor->source_is_new ? SOURCE_IS_NEW : 0)));
        rtk_put_varint(out, predictor->source);
        rtk_put_varint(out, predictor->factor);
        rtk_put_varint(out, predictor->bias);
    }
    rtk_put_varint(out, 0);
}

void rtk_plan_get(rtk_plan *plan, rtk_cursor *cursor)
{
    for (;;) {
        const uint32_t word = rtk_get_count(cursor, plan->word_count);
        if (word == 0) {
            break;
        }
        rtk_predictor *predictor = &plan->words[word - 1].predictor;
        const uint32_t kind = rtk_get_count(cursor, KIND_BITS | SOURCE_IS_NEW);
        predictor->kind = (rtk_predictor_kind)(kind & KIND_BITS);
        predictor->source_is_new = (kind & SOURCE_IS_NEW) != 0;
        predictor->source = rtk_get_count(cursor, plan->word_count - 1);
        predictor->factor = rtk_get_count(cursor, UINT32_MAX);
        predictor->bias = rtk_get_count(cursor, UINT32_MAX);
    }
    rtk_plan_order(plan);
}
