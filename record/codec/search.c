/* Finds each word's predictor, by fitting candidates to a sample of changed rows. What it finds
 * affects a log's size only. */
#include "record/base/hash.h"
#include "record/codec/plan.h"

enum {
    SAMPLES = 48,
    FEWEST_SAMPLES = 8,
    SOURCE_REACH = 24, /* words to either side that may be a source */
    MARGIN = 2         /* a candidate must save a bit for every this many samples */
};

typedef struct trial_sample {
    const rtk_rows *rows;
    const rtk_rows *base;
    uint32_t count;
    uint32_t picked[SAMPLES];
    /* Of the word being fitted. */
    uint32_t now[SAMPLES];
    uint32_t before[SAMPLES];
    rtk_predictor best;
    uint32_t best_cost;
} trial_sample;

static bool row_changed(const trial_sample *rows, uint32_t row)
{
    for (uint32_t word = 0; word < rows->rows->table->word_count; word++) {
        if (*rtk_rows_word(rows->rows, row, word) != *rtk_rows_word(rows->base, row, word)) {
            return true;
        }
    }
    return false;
}

/* The first changed row of each of SAMPLES equal stretches, looking only so far. */
static void pick_rows(trial_sample *rows)
{
    enum { REACH = 64 };
    const uint32_t stretch = rows->rows->count > SAMPLES ? rows->rows->count / SAMPLES : 1;
    for (uint32_t start = 1; start < rows->rows->count && rows->count < SAMPLES; start += stretch) {
        for (uint32_t row = start;
             row - start < stretch && row - start < REACH && row < rows->rows->count; row++) {
            if (rows->base == NULL || row_changed(rows, row)) {
                rows->picked[rows->count++] = row;
                break;
            }
        }
    }
}

static void read_sample(const trial_sample *rows, const rtk_rows *from, uint32_t word,
                        uint32_t above, uint32_t *values)
{
    for (uint32_t i = 0; i < rows->count; i++) {
        values[i] = from != NULL ? *rtk_rows_word(from, rows->picked[i] - above, word) : 0;
    }
}

static void try_candidate(trial_sample *rows, rtk_predictor candidate, const uint32_t *base,
                          const uint32_t *source)
{
    uint32_t cost = 0;
    for (uint32_t i = 0; i < rows->count; i++) {
        const uint32_t guess = rtk_predict(&candidate, base[i], source[i]);
        cost += rtk_bit_length(rtk_zigzag(rows->now[i] - guess));
    }
    if (rows->best_cost == UINT32_MAX || cost + rows->count / MARGIN / 2 < rows->best_cost) {
        rows->best = candidate;
        rows->best_cost = cost;
    }
}

static void try_affine(trial_sample *rows, uint32_t factor, uint32_t bias)
{
    const rtk_predictor candidate = {.kind = RTK_PREDICT_AFFINE, .factor = factor, .bias = bias};
    try_candidate(rows, candidate, rows->before, rows->before);
}

/* Counters, constants and linear congruential generators, solved from the first few rows. */
static void fit_affine(trial_sample *rows)
{
    enum { TRIES = 6 };
    for (uint32_t i = 1; i < TRIES; i++) {
        try_affine(rows, 1, rows->now[i] - rows->before[i]);
        try_affine(rows, 0, rows->now[i]);
    }
    for (uint32_t i = 1, tries = 0; i < rows->count && tries < TRIES; i++) {
        const uint32_t apart = rows->before[i] - rows->before[i - 1];
        if (apart % 2 == 1) {
            const uint32_t factor =
                (rows->now[i] - rows->now[i - 1]) * (uint32_t)rtk_inverse(apart);
            try_affine(rows, factor, rows->now[i] - factor * rows->before[i]);
            tries++;
        }
    }
}

/* Zero for what is not an ordinary number, so that nothing here can raise a trap. */
static double float_value(uint32_t bits)
{
    float value = 0;
    if (rtk_float_exponent(bits) != 0 && rtk_float_exponent(bits) != 0xff) {
        memcpy(&value, &bits, sizeof value);
    }
    return value;
}

/* The median of change / source, or zero if the rows do not agree on one. */
static double common_ratio(const trial_sample *rows, const uint32_t *source, bool floats)
{
    const double agreement = 0.25;
    double ratios[SAMPLES];
    uint32_t count = 0;
    for (uint32_t i = 0; i < rows->count; i++) {
        const double speed = floats ? float_value(source[i]) : (int32_t)source[i];
        const double change = floats ? float_value(rows->now[i]) - float_value(rows->before[i])
                                     : (int32_t)(rows->now[i] - rows->before[i]);
        if (speed == 0) {
            continue;
        }
        const double ratio = change / speed;
        uint32_t place = count++;
        for (; place > 0 && ratios[place - 1] > ratio; place--) {
            ratios[place] = ratios[place - 1];
        }
        ratios[place] = ratio;
        if (count == FEWEST_SAMPLES || i + 1 == rows->count) {
            const double middle = ratios[count / 2];
            const double spread = ratios[count * 5 / 8] - ratios[count * 3 / 8];
            if (spread > agreement * (middle < 0 ? -middle : middle)) {
                return 0;
            }
        }
    }
    return count >= FEWEST_SAMPLES ? ratios[count / 2] : 0;
}

static void fit_source(trial_sample *rows, uint32_t source_word, bool is_new, bool floats)
{
    const double one = 65536;
    const double largest = 30000;
    const double smallest = 1e-9;
    uint32_t source[SAMPLES];
    read_sample(rows, is_new ? rows->rows : rows->base, source_word, 0, source);
    const double ratio = common_ratio(rows, source, floats);
    const double size = ratio < 0 ? -ratio : ratio;
    if (size < smallest || size > largest) {
        return;
    }
    rtk_predictor candidate = {RTK_PREDICT_FLOAT, is_new, source_word, 0, 0};
    if (floats) {
        const float factor = (float)ratio;
        memcpy(&candidate.factor, &factor, sizeof factor);
        try_candidate(rows, candidate, rows->before, source);
        return;
    }
    candidate.kind = RTK_PREDICT_SCALED;
    candidate.factor = (uint32_t)(int32_t)(ratio * one + (ratio < 0 ? -0.5 : 0.5));
    try_candidate(rows, candidate, rows->before, source);
    candidate.bias = (uint32_t)one / 2;
    try_candidate(rows, candidate, rows->before, source);
}

static bool is_a_source(const rtk_plan *plan, uint32_t word)
{
    for (uint32_t other = word > SOURCE_REACH ? word - SOURCE_REACH : 0; other < word; other++) {
        const rtk_predictor *predictor = &plan->words[other].predictor;
        if (rtk_predictor_has_source(predictor) && predictor->source == word) {
            return true;
        }
    }
    return false;
}

static void fit_word(rtk_plan *plan, trial_sample *rows, uint32_t word, bool floats)
{
    read_sample(rows, rows->rows, word, 0, rows->now);
    read_sample(rows, rows->base, word, 0, rows->before);
    rows->best_cost = UINT32_MAX;
    try_affine(rows, 1, 0);
    if (rows->best_cost > 0) {
        uint32_t above[SAMPLES];
        read_sample(rows, rows->rows, word, 1, above);
        try_candidate(rows, (rtk_predictor){.kind = RTK_PREDICT_ABOVE}, above, above);
        fit_affine(rows);
    }
    const bool may_have_source = rows->base != NULL && !is_a_source(plan, word);
    for (uint32_t source = word > SOURCE_REACH ? word - SOURCE_REACH : 0;
         may_have_source && rows->best_cost > 0 && source < plan->word_count &&
         source <= word + SOURCE_REACH;
         source++) {
        const bool usable =
            source > word || !rtk_predictor_has_source(&plan->words[source].predictor);
        if (source != word && usable) {
            fit_source(rows, source, true, floats);
            fit_source(rows, source, false, floats);
        }
    }
    plan->words[word].predictor = rows->best;
}

void rtk_plan_search(rtk_plan *plan, const rtk_rows *rows, const rtk_rows *base)
{
    trial_sample picked = {.rows = rows, .base = base};
    pick_rows(&picked);
    if (picked.count < FEWEST_SAMPLES) {
        return;
    }
    for (uint32_t i = 0; i < rows->table->field_count; i++) {
        const rtk_field *field = &rows->table->fields[i];
        for (uint32_t part = 0; part < rtk_type_words(field->type); part++) {
            fit_word(plan, &picked, field->word + part, field->type == RETICK_F32);
        }
    }
    rtk_plan_order(plan);
}
