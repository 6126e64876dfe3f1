#include "dumps.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { HAS_PLAN = 1, HAS_MOVES = 2, IS_SPARSE = 4, HAS_TEXT = 8 };
enum { KIND_SCALED = 0, KIND_ABOVE = 1, KIND_FIXED = 2, KIND_FLOAT = 3, NEW_SOURCE = 4 };
enum { WIDEST = 32, BLOCK_ZERO = 33, BLOCK_BITMAP = 34, BLOCK_VARINTS = 35, LANES = 8 };

typedef enum encoding {
    USES_MOVES,
    USES_SPARSE,
    USES_TEXT,
    USES_SCALED,
    USES_ABOVE,
    USES_FIXED,
    USES_FLOAT,
    USES_OLD_SOURCE,
    USES_NEW_SOURCE,
    USES_PACKED,
    USES_EXCEPTIONS,
    USES_ZERO,
    USES_BITMAP,
    USES_VARINTS,
    ENCODING_COUNT
} encoding;

static const char *const encoding_names[ENCODING_COUNT] = {
    "moves",        "sparse",       "text",       "kind-0",       "kind-1",           "kind-2",
    "kind-3",       "old-source",   "new-source", "packed-block", "block-exceptions", "zero-block",
    "bitmap-block", "varint-block",
};
static int used[ENCODING_COUNT];

void print_encodings(void)
{
    for (size_t i = 0; i < ENCODING_COUNT; i++) {
        if (used[i]) {
            printf("uses %s\n", encoding_names[i]);
        }
    }
}

static void empty_table(log_table *table)
{
    table->rows = 0;
    table->text = (cursor){(const uint8_t *)"", 0};
}

void empty_tables(log_schema *schema)
{
    for (size_t i = 0; i < schema->count; i++) {
        empty_table(&schema->tables[i]);
    }
}

static void line_up(log_table *table, size_t rows, int has_moves, cursor *dump)
{
    const size_t row_size = table->width * sizeof(uint32_t);
    uint32_t *words = allocate(rows, row_size);
    if (!has_moves && table->rows > 0) {
        memcpy(words, table->words, (rows < table->rows ? rows : table->rows) * row_size);
    }
    uint64_t old_end = 0;
    for (size_t row = 0; has_moves && row < rows;) {
        const uint64_t run = take_varint(dump);
        const uint64_t length = run >> 1;
        require(length > 0 && length <= rows - row, "a run's length");
        if (!(run & 1)) {
            const uint64_t start = old_end + (uint64_t)take_signed(dump);
            require(start <= table->rows && length <= table->rows - start, "a run's start");
            memcpy(words + row * table->width, table->words + start * table->width,
                   (size_t)length * row_size);
            old_end = start + length;
        }
        row += (size_t)length;
    }
    free(table->words);
    table->words = words;
    table->rows = rows;
}

/* Fills `picked` with the rows that the blocks change, and returns how many there are. */
static size_t pick(const log_table *table, int is_sparse, cursor *dump, uint32_t **picked)
{
    size_t count = 0;
    uint64_t next = 0; /* the row after the last one picked */
    for (;;) {
        const uint64_t step = is_sparse ? take_varint(dump) : next < table->rows;
        if (step == 0) {
            return count;
        }
        require(step <= table->rows - next, "a listed row");
        next += step;
        picked[count++] = table->words + (next - 1) * table->width;
    }
}

static void reset_plan(log_table *table)
{
    for (size_t word = 0; word < table->width; word++) {
        table->plan[word] = (log_predictor){.kind = KIND_SCALED, .factor = 1};
    }
}

static void take_plan(log_table *table, cursor *dump)
{
    for (uint64_t number; (number = take_varint(dump)) != 0;) {
        require(number <= table->width, "a predictor's word");
        log_predictor *predictor = &table->plan[number - 1];
        const uint64_t kind = take_varint(dump);
        predictor->kind = (uint32_t)(kind % NEW_SOURCE);
        predictor->new_source = kind >= NEW_SOURCE;
        predictor->source = (size_t)take_varint(dump);
        predictor->factor = (uint32_t)take_varint(dump);
        predictor->bias = (uint32_t)take_varint(dump);
        require(kind < 2 * NEW_SOURCE && predictor->source < table->width, "a predictor");
        used[USES_SCALED + predictor->kind] = 1;
        used[predictor->new_source ? USES_NEW_SOURCE : USES_OLD_SOURCE] |=
            predictor->kind >= KIND_FIXED;
    }
}

static void take_packed(cursor *dump, size_t width, uint32_t residuals[TILE_ROWS])
{
    const uint8_t *bytes = take(dump, 32 * width).at;
    for (size_t row = 0; row < TILE_ROWS; row++) {
        for (size_t bit = 0; bit < width; bit++) {
            const size_t in_lane = row / LANES * width + bit;
            const size_t number = in_lane / 32 * LANES + row % LANES;
            const uint32_t byte = bytes[4 * number + in_lane % 32 / 8];
            residuals[row] |= (byte >> in_lane % 8 & 1) << bit;
        }
    }
    const cursor rows = take(dump, take_fixed(dump, 1));
    for (size_t i = 0; i < rows.left; i++) {
        residuals[rows.at[i]] |= (uint32_t)(take_varint(dump) << width);
    }
    used[USES_PACKED] = 1;
    used[USES_EXCEPTIONS] |= rows.left > 0;
}

static void take_block(cursor *dump, size_t rows, uint32_t residuals[TILE_ROWS])
{
    const size_t form = (size_t)take_fixed(dump, 1);
    require(form <= BLOCK_VARINTS, "a block's first byte");
    memset(residuals, 0, TILE_ROWS * sizeof *residuals);
    if (form <= WIDEST) {
        take_packed(dump, form, residuals);
        return;
    }
    used[USES_ZERO + (form - BLOCK_ZERO)] = 1;
    const uint8_t *bits = take(dump, form == BLOCK_BITMAP ? (rows + 7) / 8 : 0).at;
    for (size_t row = 0; row < rows && form != BLOCK_ZERO; row++) {
        if (form == BLOCK_VARINTS || bits[row / 8] >> row % 8 & 1) {
            residuals[row] = (uint32_t)take_varint(dump);
        }
    }
}

static int exponent(uint32_t bits)
{
    return (int)(bits >> 23 & 255);
}

static uint64_t mantissa(uint32_t bits)
{
    return (bits & 0x7FFFFF) | 0x800000;
}

static uint32_t guess_float(uint32_t base, uint32_t source, uint32_t factor)
{
    const int shift = 132 + exponent(base) - exponent(source) - exponent(factor);
    if (shift < 0 || shift >= 32) {
        return base;
    }
    const uint32_t step =
        (uint32_t)(((mantissa(source) * mantissa(factor) >> (17 + shift)) + 1) >> 1);
    return (base ^ source ^ factor) >> 31 ? base - step : base + step;
}

static uint32_t guess(const log_predictor *predictor, uint32_t base, uint32_t source,
                      uint32_t above)
{
    const int64_t product = (int64_t)(int32_t)source * (int32_t)predictor->factor;
    switch (predictor->kind) {
    case KIND_SCALED:
        return base * predictor->factor + predictor->bias;
    case KIND_ABOVE:
        return above;
    case KIND_FIXED:
        return base + (uint32_t)(((uint64_t)product + predictor->bias) >> 16);
    default:
        return guess_float(base, source, predictor->factor);
    }
}

static int group_of(const log_predictor *predictor)
{
    if (predictor->kind < KIND_FIXED) {
        return 1;
    }
    return predictor->new_source ? 2 : 0;
}

static void apply_tile(const log_table *table, uint32_t *const *rows, size_t count, cursor *dump)
{
    for (int group = 0; group < 3; group++) {
        for (size_t word = 0; word < table->width; word++) {
            const log_predictor *predictor = &table->plan[word];
            if (group_of(predictor) != group) {
                continue;
            }
            uint32_t residuals[TILE_ROWS];
            uint32_t above = 0;
            take_block(dump, count, residuals);
            for (size_t i = 0; i < count; i++) {
                const uint32_t change = (residuals[i] >> 1) ^ (0 - (residuals[i] & 1));
                above = guess(predictor, rows[i][word], rows[i][predictor->source], above) + change;
                rows[i][word] = above;
            }
        }
    }
}

static void apply_table(log_table *table, size_t rows, cursor *dump)
{
    const uint64_t flags = take_fixed(dump, 1);
    used[USES_MOVES] |= (flags & HAS_MOVES) != 0;
    used[USES_SPARSE] |= (flags & IS_SPARSE) != 0;
    used[USES_TEXT] |= (flags & HAS_TEXT) != 0;
    if (table->rows == 0 || (flags & HAS_PLAN)) {
        reset_plan(table);
    }
    if (flags & HAS_TEXT) {
        table->text = take_span(dump);
    }
    line_up(table, rows, (flags & HAS_MOVES) != 0, dump);
    uint32_t **picked = allocate(rows, sizeof *picked);
    const size_t count = pick(table, (flags & IS_SPARSE) != 0, dump, picked);
    if (flags & HAS_PLAN) {
        take_plan(table, dump);
    }
    for (size_t at = 0; at < count; at += TILE_ROWS) {
        apply_tile(table, picked + at, count - at < TILE_ROWS ? count - at : TILE_ROWS, dump);
    }
    free(picked);
}

cursor apply_dump(log_schema *schema, cursor dump)
{
    const cursor traces = take_span(&dump);
    const uint64_t count = take_varint(&dump);
    require(count <= schema->count, "a dump's tables");
    for (size_t i = 0; i < schema->count; i++) {
        const size_t rows = i < count ? (size_t)take_varint(&dump) : 0;
        if (rows == 0) {
            empty_table(&schema->tables[i]);
        } else {
            apply_table(&schema->tables[i], rows, &dump);
        }
    }
    require(dump.left == 0, "bytes after a dump");
    return traces;
}
