/* Reads the game's rows into canonical columns. Padding and byte order end here. */
#include "record/recorder/binding.h"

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

static void gather_narrow(uint32_t *restrict low, const uint8_t *from, size_t stride,
                          uint32_t count, uint32_t size, bool is_signed)
{
    if (size == sizeof(uint32_t)) {
        GATHER_AS(uint32_t, value)
    } else if (size == sizeof(uint16_t) && is_signed) {
        GATHER_AS(int16_t, (int32_t)value)
    } else if (size == sizeof(uint16_t)) {
        GATHER_AS(uint16_t, value)
    } else if (is_signed) {
        GATHER_AS(uint8_t, (value ^ 0x80U) - 0x80U)
    } else {
        GATHER_AS(uint8_t, value)
    }
}

static void gather_number(rtk_rows *rows, const rtk_field *field, uint32_t size,
                          const uint8_t *from, size_t stride, uint32_t row, uint32_t count)
{
    uint32_t *restrict low = rtk_rows_word(rows, row, field->word);
    const bool is_signed = rtk_type_is_signed(field->type);
    if (size == sizeof(uint64_t) && field->type == RETICK_BOOL) {
        GATHER_AS(uint64_t, value != 0)
    } else if (size == sizeof(uint64_t)) {
        GATHER_AS(uint64_t, (low[i + RTK_TILE_ROWS] = (uint32_t)(value >> 32), value))
    } else {
        gather_narrow(low, from, stride, count, size, is_signed);
        for (uint32_t i = 0; field->type == RETICK_BOOL && i < count; i++) {
            low[i] = low[i] != 0;
        }
        for (uint32_t i = 0; rtk_type_is_wide(field->type) && i < count; i++) {
            low[i + RTK_TILE_ROWS] = is_signed ? 0 - (low[i] >> 31) : 0;
        }
    }
}

void rtk_gather_numbers(const rtk_gather *gather, const uint8_t *from, size_t stride, uint32_t row,
                        uint32_t count)
{
    const rtk_binding *binding = gather->binding;
    uint32_t unused[RTK_TILE_ROWS];
    for (uint32_t i = 0; i < binding->lane_group_count; i++) {
        const rtk_lane_group *group = &binding->lane_groups[i];
        uint32_t *columns[RTK_LANES];
        for (uint32_t lane = 0; lane < RTK_LANES; lane++) {
            const uint32_t word = group->words[lane];
            columns[lane] =
                word != RTK_UNUSED_LANE ? rtk_rows_word(gather->rows, row, word) : unused;
        }
        gather->kernels->transpose(from + (group->offset - binding->numbers_start), stride, count,
                                   columns);
    }
    for (uint32_t i = 0; i < binding->number_count; i++) {
        const rtk_member *member = &binding->members[binding->numbers[i]];
        gather_number(gather->rows, &binding->table->fields[binding->numbers[i]], member->size,
                      from + (member->offset - binding->numbers_start), stride, row, count);
    }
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

/* `at` is the member, or for a read function the struct that holds the field. */
static bool gather_other(const rtk_gather *gather, uint32_t index, const uint8_t *at, uint32_t row,
                         rtk_error *error)
{
    const rtk_field *field = &gather->binding->table->fields[index];
    const rtk_reading *reading = &gather->binding->readings[index];
    retick_value value = {(int64_t)gather->given_key, 0, NULL, 0};
    if (reading->access == RTK_ACCESS_READ) {
        value.integer = 0;
        reading->read(at, &value, gather->user);
    } else if (reading->access == RTK_ACCESS_POINTER) {
        memcpy(&value.bytes, at, sizeof value.bytes);
        value.size = value.bytes != NULL ? strlen(value.bytes) : 0;
    } else if (reading->access == RTK_ACCESS_TEXT) {
        const size_t size = gather->binding->members[index].size;
        value.bytes = at;
        value.size = field->type == RETICK_STRING ? rtk_text_size(value.bytes, size) : size;
    }
    if (rtk_type_is_text(field->type)) {
        const rtk_span text = {value.bytes, value.bytes != NULL ? value.size : 0};
        return rtk_rows_set_text(gather->rows, row, field, text, error);
    }
    const uint64_t bits = bits_of_value(&value, field->type);
    if (!rtk_type_is_wide(field->type) &&
        ((int64_t)bits < INT32_MIN || (int64_t)bits > (int64_t)UINT32_MAX)) {
        return RTK_FAIL(error, RETICK_ERROR_MISUSE,
                        "the read function of %s.%s gave %lld, which its type cannot hold",
                        gather->binding->table->name, field->name, (long long)bits);
    }
    rtk_rows_set_bits(gather->rows, row, field, bits);
    return true;
}

bool rtk_gather_others(const rtk_gather *gather, const uint8_t *from, size_t stride, uint32_t row,
                       uint32_t count, rtk_error *error)
{
    const rtk_binding *binding = gather->binding;
    for (uint32_t i = 0; i < count && binding->other_count > 0; i++, from += stride) {
        for (uint32_t j = 0; j < binding->other_count; j++) {
            const uint32_t index = binding->others[j];
            if (!gather_other(gather, index, from + binding->members[index].offset, row + i,
                              error)) {
                return false;
            }
        }
    }
    return true;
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
        if (binding->readings[index].access == RTK_ACCESS_NUMBER) {
            gather_number(gather->rows, field, member->size, from, stride, row, count);
            continue;
        }
        for (uint32_t i = 0; i < count; i++) {
            if (!gather_other(gather, index, from + i * stride, row + i, error)) {
                return false;
            }
        }
    }
    return true;
}
