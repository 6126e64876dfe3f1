#include "record/recorder/gather.h"

/* Four at a time, because the loop would otherwise cost as much as the copying. */
#define GATHER_ONE(member_type, word_of_value)                                                     \
    {                                                                                              \
        member_type value;                                                                         \
        memcpy(&value, from + i * stride, sizeof value);                                           \
        low[i] = (uint32_t)(word_of_value);                                                        \
        i++;                                                                                       \
    }
#define GATHER_AS(member_type, word_of_value)                                                      \
    size_t i = 0;                                                                                  \
    while (i + 4 <= count) {                                                                       \
        GATHER_ONE(member_type, word_of_value)                                                     \
        GATHER_ONE(member_type, word_of_value)                                                     \
        GATHER_ONE(member_type, word_of_value)                                                     \
        GATHER_ONE(member_type, word_of_value)                                                     \
    }                                                                                              \
    while (i < count) {                                                                            \
        GATHER_ONE(member_type, word_of_value)                                                     \
    }

/* Loops of this fixed length are ones that compilers turn into vector code at -O2. */
enum { RUN = 32 };

/* Members that lie side by side, as those of a grid or of retick_columns do. */
#define WIDEN_AS(member_type)                                                                      \
    for (; done + RUN <= count; done += RUN) {                                                     \
        member_type values[RUN];                                                                   \
        memcpy(values, from + done * sizeof *values, sizeof values);                               \
        for (size_t i = 0; i < RUN; i++) {                                                         \
            low[done + i] = (values[i] ^ sign) - sign;                                             \
        }                                                                                          \
    }

/* Returns how many rows it did. */
static size_t widen_adjacent(uint32_t *restrict low, const uint8_t *from, size_t count,
                             uint32_t size, uint32_t sign)
{
    size_t done = 0;
    if (size == sizeof(uint8_t)) {
        WIDEN_AS(uint8_t)
    } else if (size == sizeof(uint16_t)) {
        WIDEN_AS(uint16_t)
    } else {
        memcpy(low, from, count * sizeof *low);
        done = count;
    }
    return done;
}

/* The sign bit of a member of up to a word, or zero if it has none. */
static uint32_t sign_bit(const rtk_field *field, uint32_t size)
{
    return rtk_type_is_signed(field->type) ? 1U << (8 * size - 1) : 0;
}

static void gather_narrow(uint32_t *restrict low, const uint8_t *from, size_t stride, size_t count,
                          uint32_t size, uint32_t sign)
{
    const size_t done = stride == size ? widen_adjacent(low, from, count, size, sign) : 0;
    low += done;
    from += done * stride; /* at most just past the last member */
    count -= done;
    if (size == sizeof(uint32_t)) {
        GATHER_AS(uint32_t, value)
    } else if (size == sizeof(uint16_t)) {
        GATHER_AS(uint16_t, (value ^ sign) - sign)
    } else {
        GATHER_AS(uint8_t, (value ^ sign) - sign)
    }
}

/* Sets `to[i]` to an expression of `word`, which is `from[i]`, for each of `count` rows. */
#define MAP_WORDS(to, from, expression)                                                            \
    size_t done = 0;                                                                               \
    for (; done + RUN <= count; done += RUN) {                                                     \
        for (size_t i = 0; i < RUN; i++) {                                                         \
            const uint32_t word = (from)[done + i];                                                \
            (to)[done + i] = (expression);                                                         \
        }                                                                                          \
    }                                                                                              \
    for (; done < count; done++) {                                                                 \
        const uint32_t word = (from)[done];                                                        \
        (to)[done] = (expression);                                                                 \
    }

/* Completes a field whose member, of up to a word, has been widened into its low word. */
static void complete_narrow(uint32_t *low, const rtk_field *field, size_t count)
{
    if (field->type == RETICK_BOOL) {
        MAP_WORDS(low, low, word != 0)
    } else if (rtk_type_is_wide(field->type)) {
        const uint32_t extends = rtk_type_is_signed(field->type) ? UINT32_MAX : 0;
        MAP_WORDS(low + RTK_TILE_ROWS, low, (0 - (word >> 31)) & extends)
    }
}

static void cut_from_lane(uint32_t *restrict low, const uint32_t *restrict lane, size_t count,
                          uint32_t shift, uint32_t size, uint32_t sign)
{
    const uint32_t bits = UINT32_MAX >> (32 - 8 * size);
    MAP_WORDS(low, lane, ((word >> shift & bits) ^ sign) - sign)
}

static void gather_member(const rtk_gather *gather, uint32_t index, const uint8_t *from,
                          size_t stride, uint32_t row, uint32_t count)
{
    const rtk_field *field = &gather->binding->table->fields[index];
    const uint32_t size = gather->binding->members[index].size;
    uint32_t *low = rtk_rows_word(gather->rows, row, field->word);
    if (size == sizeof(uint64_t) && field->type == RETICK_BOOL) {
        GATHER_AS(uint64_t, value != 0)
    } else if (size == sizeof(uint64_t)) {
        GATHER_AS(uint64_t, (low[i + RTK_TILE_ROWS] = (uint32_t)(value >> 32), value))
    } else {
        gather_narrow(low, from, stride, count, size, sign_bit(field, size));
        complete_narrow(low, field, count);
    }
}

void rtk_gather_number(const rtk_gather *gather, uint32_t field, const uint8_t *from, size_t stride,
                       uint32_t row, uint32_t count)
{
    const rtk_binding *binding = gather->binding;
    gather_member(gather, field, from + (binding->members[field].offset - binding->span_start),
                  stride, row, count);
}

static void gather_lane_group(const rtk_gather *gather, const rtk_lane_group *group,
                              const uint8_t *from, size_t stride, uint32_t row, uint32_t count)
{
    const rtk_binding *binding = gather->binding;
    uint32_t *const first = rtk_rows_word(gather->rows, row, 0);
    _Alignas(64) uint32_t scratch[RTK_LANES][RTK_TILE_ROWS];
    uint32_t *columns[RTK_LANES];
    for (uint32_t lane = 0; lane < RTK_LANES; lane++) {
        const uint32_t word = group->words[lane];
        columns[lane] =
            word != RTK_UNUSED_LANE ? first + (size_t)word * RTK_TILE_ROWS : scratch[lane];
    }
    gather->kernels->transpose(from + (group->offset - binding->span_start), stride, count,
                               group->lane_count, columns);
    for (const rtk_lane_part *part = group->parts; part < group->parts + group->part_count;
         part++) {
        const rtk_field *field = &binding->table->fields[part->field];
        const uint32_t size = binding->members[part->field].size;
        uint32_t *low = first + (size_t)field->word * RTK_TILE_ROWS;
        cut_from_lane(low, columns[part->lane], count, part->shift, size, sign_bit(field, size));
        complete_narrow(low, field, count);
    }
}

/* Each array is copied whole, and the next one overwrites what followed its NUL. */
static bool gather_short_texts(const rtk_gather *gather, uint32_t index, const uint8_t *from,
                               size_t stride, uint32_t row, uint32_t count, rtk_error *error)
{
    const rtk_field *field = &gather->binding->table->fields[index];
    const uint32_t size = gather->binding->members[index].size;
    uint32_t *offsets = rtk_rows_word(gather->rows, row, field->word);
    uint32_t *lengths = offsets + RTK_TILE_ROWS;
    rtk_buffer *text = &gather->rows->text;
    if (rtk_buffer_room(text, (size_t)count * size) == NULL) {
        return RTK_FAIL_MEMORY(error);
    }
    if (field->type == RETICK_STRING) {
        gather->kernels->measure_strings(from, stride, count, size, lengths);
    }
    for (uint32_t i = 0; field->type == RETICK_BLOB && i < count; i++) {
        lengths[i] = size;
    }
    uint8_t *const bytes = text->data;
    size_t end = text->size;
    for (size_t i = 0; i < count; i++) {
        const uint32_t length = lengths[i];
        rtk_copy_short(bytes + end, from + i * stride, size);
        offsets[i] = length > 0 ? (uint32_t)end : 0;
        end += length;
    }
    return rtk_rows_extend_text(gather->rows, end - text->size, error);
}

bool rtk_gather_span(const rtk_gather *gather, const uint8_t *from, size_t stride, uint32_t row,
                     uint32_t count, rtk_error *error)
{
    const rtk_binding *binding = gather->binding;
    for (uint32_t i = 0; i < binding->lane_group_count; i++) {
        gather_lane_group(gather, &binding->lane_groups[i], from, stride, row, count);
    }
    for (uint32_t i = 0; i < binding->loose_count; i++) {
        const uint32_t index = binding->loose[i];
        const uint8_t *member = from + (binding->members[index].offset - binding->span_start);
        if (binding->readings[index].access == RTK_ACCESS_NUMBER) {
            gather_member(gather, index, member, stride, row, count);
        } else if (!gather_short_texts(gather, index, member, stride, row, count, error)) {
            return false;
        }
    }
    return true;
}

static uint64_t bits_of_value(const retick_value *value, retick_type type)
{
    if (type == RETICK_F32) {
        const float narrow = (float)value->real;
        uint32_t bits = 0;
        memcpy(&bits, &narrow, sizeof bits);
        return bits;
    }
    uint64_t bits = (uint64_t)value->integer;
    if (type == RETICK_F64) {
        memcpy(&bits, &value->real, sizeof bits);
    }
    return type == RETICK_BOOL ? bits != 0 : bits;
}

bool rtk_gather_refuse(const rtk_binding *binding, const rtk_other *other, int64_t value,
                       rtk_error *error)
{
    return RTK_FAIL(error, RETICK_ERROR_MISUSE,
                    "the read function of %s.%s gave %lld, which its type cannot hold",
                    binding->table->name, binding->table->fields[other->field].name,
                    (long long)value);
}

bool rtk_gather_other(const rtk_gather *gather, const rtk_other *other, const uint8_t *at,
                      uint32_t row, rtk_error *error)
{
    const rtk_field *field = &gather->binding->table->fields[other->field];
    retick_value value = {0, 0, NULL, 0};
    if (other->access == RTK_ACCESS_READ) {
        other->read(at, &value, gather->user);
    } else if (other->access == RTK_ACCESS_POINTER) {
        memcpy(&value.bytes, at, sizeof value.bytes);
        value.size = value.bytes != NULL ? strlen(value.bytes) : 0;
    } else if (other->access == RTK_ACCESS_TEXT) {
        const size_t size = gather->binding->members[other->field].size;
        value.bytes = at;
        value.size = other->type == RETICK_STRING ? rtk_text_size(value.bytes, size) : size;
    } else {
        value.integer = (int64_t)gather->given_key;
    }
    if (rtk_type_is_text(other->type)) {
        const rtk_span text = {value.bytes, value.bytes != NULL ? value.size : 0};
        return rtk_rows_set_text(gather->rows, row, field, text, error);
    }
    rtk_rows_set_bits(gather->rows, row, field, bits_of_value(&value, other->type));
    return true;
}

/* One field of many rows. */
static bool gather_other_column(const rtk_gather *gather, const rtk_other *other, const uint8_t *at,
                                size_t stride, uint32_t row, uint32_t count, rtk_error *error)
{
    const rtk_gather local = *gather;
    const rtk_other read = *other;
    uint32_t *words = rtk_rows_word(local.rows, row, 0);
    for (uint32_t i = 0; i < count; i++) {
        if (!rtk_gather_cell(&local, &read, at + i * stride, words + i, row + i, error)) {
            return false;
        }
    }
    return true;
}

/* A row's read functions are called together, in the order of its fields. */
bool rtk_gather_others(const rtk_gather *gather, const uint8_t *from, size_t stride, uint32_t row,
                       uint32_t count, rtk_error *error)
{
    const rtk_binding *binding = gather->binding;
    if (binding->other_count == 1) {
        return gather_other_column(gather, binding->others, from + binding->others->offset, stride,
                                   row, count, error);
    }
    uint32_t *words = rtk_rows_word(gather->rows, row, 0);
    for (uint32_t i = 0; i < count && binding->other_count > 0; i++) {
        if (!rtk_gather_row_others(gather, from + i * stride, words + i, row + i, error)) {
            return false;
        }
    }
    return true;
}

static bool gather_column(const rtk_gather *gather, uint32_t index, const uint8_t *from,
                          size_t stride, uint32_t row, uint32_t count, rtk_error *error)
{
    const rtk_other other = rtk_binding_other(gather->binding, index);
    if (other.access == RTK_ACCESS_NUMBER) {
        gather_member(gather, index, from, stride, row, count);
        return true;
    }
    if (other.access == RTK_ACCESS_TEXT &&
        gather->binding->members[index].size <= RTK_LONGEST_SHORT_TEXT) {
        return gather_short_texts(gather, index, from, stride, row, count, error);
    }
    return gather_other_column(gather, &other, from, stride, row, count, error);
}

bool rtk_gather_columns(const rtk_gather *gather, const void *const *columns, size_t first,
                        uint32_t row, uint32_t count, rtk_error *error)
{
    const rtk_binding *binding = gather->binding;
    for (uint32_t index = 0; index < binding->table->field_count; index++) {
        const rtk_field *field = &binding->table->fields[index];
        const rtk_member *member = &binding->members[index];
        const size_t stride = member->column_stride;
        if (columns[member->column] == NULL || stride == 0) {
            return RTK_FAIL(error, RETICK_ERROR_MISUSE,
                            "retick_columns: %s.%s has no array, or no size", binding->table->name,
                            field->name);
        }
        const uint8_t *from =
            (const uint8_t *)columns[member->column] + first * stride + member->column_offset;
        if (!gather_column(gather, index, from, stride, row, count, error)) {
            return false;
        }
    }
    return true;
}
