#include "record/nested/stored.h"

#include "record/base/hash.h"

#define LARGEST_EXACT (INT64_C(1) << 53)
#define LARGE_INTEGER_MASK UINT64_C(0xc2b2ae3d27d4eb4f)

/* By bits, since a conversion depends on the floating-point mode for subnormals and NaNs. */
static uint64_t widen_float(uint32_t bits)
{
    const uint64_t sign = (uint64_t)(bits >> 31) << 63;
    uint64_t exponent = bits >> 23 & 0xff;
    uint64_t fraction = bits & 0x7fffff;
    if (exponent == 0xff) {
        exponent = 0x7ff;
    } else if (exponent != 0) {
        exponent += 1023 - 127;
    } else if (fraction != 0) {
        for (exponent = 1023 - 126; fraction < 0x800000; exponent--) {
            fraction <<= 1;
        }
        fraction &= 0x7fffff;
    }
    return sign | exponent << 52 | fraction << 29;
}

/* The inverse, for a word that it can give. */
static uint32_t narrow_float(uint64_t word)
{
    const uint32_t sign = (uint32_t)(word >> 63) << 31;
    const uint32_t exponent = word >> 52 & 0x7ff;
    const uint32_t fraction = word >> 29 & 0x7fffff;
    if (exponent == 0x7ff) {
        return sign | 0x7f800000 | fraction;
    }
    if (exponent >= 1023 - 126) {
        return sign | ((exponent - (1023 - 127)) & 0xff) << 23 | fraction;
    }
    const uint32_t shift = 1023 - 126 - exponent;
    return shift < 24 ? sign | (fraction | 0x800000) >> shift : sign;
}

static bool is_exact_integer(uint32_t type, uint64_t bits)
{
    if (rtk_type_is_signed((retick_type)type)) {
        return (int64_t)bits >= -LARGEST_EXACT && (int64_t)bits <= LARGEST_EXACT;
    }
    return bits <= (uint64_t)LARGEST_EXACT;
}

uint64_t rtk_bits_word(uint32_t type, uint64_t bits)
{
    switch (type) {
    case RETICK_NULL:
        return RETICK_WORD_NULL;
    case RETICK_BOOL:
        return RETICK_WORD_NULL + 1 + (bits != 0);
    case RETICK_F32:
        return widen_float((uint32_t)bits);
    case RETICK_F64:
        return bits;
    default:
        break;
    }
    if (!is_exact_integer(type, bits)) {
        return bits ^ LARGE_INTEGER_MASK;
    }
    const double number = (double)(int64_t)bits;
    memcpy(&bits, &number, sizeof bits);
    return bits;
}

uint64_t rtk_key_word(uint32_t type, uint64_t word)
{
    return rtk_type_is_text((retick_type)type) ? word : rtk_hash_pair(0, word);
}

/* Only the names and types count: the rows are filled in place. */
const retick_field rtk_tree_fields[RTK_TREE_FIELDS] = {
    {.name = "(word)", .type = RETICK_U64, .size = 8},
    {.name = "(type)", .type = RETICK_U8, .flags = RETICK_COSMETIC, .size = 1},
    {.name = "(parent)", .type = RETICK_U32, .flags = RETICK_COSMETIC, .size = 4},
    {.name = "(size)", .type = RETICK_U32, .flags = RETICK_COSMETIC, .size = 4},
    {.name = "(step)", .type = RETICK_BLOB, .flags = RETICK_COSMETIC, .size = 1},
    {.name = "(text)", .type = RETICK_BLOB, .flags = RETICK_COSMETIC, .size = 1}};

bool rtk_table_is_tree(const rtk_table *table)
{
    if (table == NULL || table->field_count != RTK_TREE_FIELDS) {
        return false;
    }
    for (uint32_t i = 0; i < RTK_TREE_FIELDS; i++) {
        const rtk_field *field = &table->fields[i];
        if (field->type != rtk_tree_fields[i].type || field->flags != rtk_tree_fields[i].flags) {
            return false;
        }
    }
    return strcmp(table->fields[RTK_TREE_WORD].name, rtk_tree_fields[RTK_TREE_WORD].name) == 0;
}

/* An integer too large for a double has its bits as its text. Another word than that was worked out
 * from a checksum, and is taken for a large one too, unless it is plainly small. */
static uint64_t integer_of_word(const rtk_tree_row *row)
{
    double number = 0;
    memcpy(&number, &row->word, sizeof number);
    const bool was_large = row->type != RETICK_ENUM && row->text.size >= sizeof row->word;
    const uint64_t large = row->word ^ LARGE_INTEGER_MASK;
    const double limit = was_large ? (double)UINT32_MAX : (double)LARGEST_EXACT;
    const bool is_small = number >= -limit && number <= limit && number == (double)(int64_t)number;
    if (was_large && (!is_small || rtk_load64(row->text.data) == large)) {
        return large;
    }
    return is_small ? (uint64_t)(int64_t)number : 0;
}

/* The word decides, since a tool may have put another side's word into the row. */
static void decode_word(rtk_tree_row *row)
{
    const uint64_t constant = row->word - RETICK_WORD_NULL;
    if (rtk_type_is_text((retick_type)row->type) &&
        rtk_hash_bytes(row->text.data, row->text.size) == row->word) {
        return;
    }
    if (constant <= 2) {
        row->type = constant == 0 ? (uint8_t)RETICK_NULL : (uint8_t)RETICK_BOOL;
        row->bits = constant == 2;
    } else if (rtk_type_is_float((retick_type)row->type)) {
        row->bits = row->type == RETICK_F32 ? narrow_float(row->word) : row->word;
    } else {
        row->bits = integer_of_word(row);
    }
    const bool fits = row->type == RETICK_NULL || rtk_shape_is_number(row->type);
    if (!fits || rtk_bits_word(row->type, row->bits) != row->word) {
        row->type = RTK_SHAPE_UNKNOWN;
    }
}

static uint32_t parent_row(const rtk_rows *rows, uint32_t row)
{
    const uint64_t below = rtk_rows_bits(rows, row, &rows->table->fields[RTK_TREE_PARENT]);
    return below > 0 && below < rows->count - row ? row + (uint32_t)below : RTK_NO_PARENT;
}

rtk_tree_row rtk_tree_read(const rtk_rows *rows, uint32_t row)
{
    const rtk_field *fields = rows->table->fields;
    const uint64_t size = rtk_rows_bits(rows, row, &fields[RTK_TREE_SIZE]);
    const rtk_span step = rtk_rows_text(rows, row, &fields[RTK_TREE_STEP]);
    rtk_tree_row read = {.type = (uint32_t)rtk_rows_bits(rows, row, &fields[RTK_TREE_TYPE]),
                         .word = rtk_rows_bits(rows, row, &fields[RTK_TREE_WORD]),
                         .text = rtk_rows_text(rows, row, &fields[RTK_TREE_TEXT]),
                         .first = row,
                         .parent = parent_row(rows, row),
                         .step = step};
    if (step.size > 0 && step.data[0] <= RTK_STEP_ENTRY_KEY) {
        read.step_kind = (rtk_step_kind)step.data[0];
        read.step = (rtk_span){step.data + 1, step.size - 1};
    }
    if (rtk_shape_has_children(read.type)) {
        read.first = size <= row ? row - (uint32_t)size : 0;
    } else if (read.type != RETICK_LINK) {
        decode_word(&read);
    } else if (read.text.size == 4 && rtk_load32(read.text.data) < rows->count) {
        read.bits = rtk_load32(read.text.data);
    } else {
        read.type = RTK_SHAPE_UNKNOWN;
    }
    return read;
}

uint64_t rtk_tree_path_hash(const rtk_rows *rows, uint32_t row)
{
    uint64_t hash = 0;
    for (uint32_t depth = 0; row != RTK_NO_PARENT && depth <= RETICK_MAX_DEPTH; depth++) {
        const rtk_span step = rtk_rows_text(rows, row, &rows->table->fields[RTK_TREE_STEP]);
        hash = rtk_hash_pair(hash, rtk_hash_bytes(step.data, step.size));
        row = parent_row(rows, row);
    }
    return hash;
}

const char *rtk_shape_words(uint32_t type)
{
    static const char *const shapes[] = {"null",      "a list", "a map",   "a set",
                                         "a variant", "a link", "an entry"};
    if (type >= RETICK_NULL && type <= RTK_SHAPE_ENTRY) {
        return shapes[type - RETICK_NULL];
    }
    return type == RETICK_STRUCT ? "a struct" : rtk_type_name((retick_type)type);
}

bool rtk_packed_next(rtk_cursor *cursor, uint32_t parent, rtk_packed *value)
{
    *value = (rtk_packed){0};
    if (parent == RETICK_STRUCT || parent == RETICK_CHOICE) {
        value->name = rtk_get_span(cursor);
    }
    const uint8_t tag = rtk_get_u8(cursor);
    value->type = tag & (RTK_PACKED_SHARED - 1U);
    value->cosmetic = (tag & RTK_PACKED_COSMETIC) != 0;
    if ((tag & RTK_PACKED_SHARED) != 0 || value->type == RETICK_LINK) {
        value->object = rtk_get_count(cursor, RTK_MAX_TREE_VALUES);
    }
    if (value->type == RETICK_I64 || value->type == RETICK_ENUM) {
        value->bits = (uint64_t)rtk_get_signed(cursor);
    } else if (value->type == RETICK_U64 || value->type == RETICK_F64) {
        value->bits = rtk_get_u64(cursor);
    } else if (value->type == RETICK_F32 || value->type == RETICK_BOOL) {
        value->bits = rtk_get_count(cursor, value->type == RETICK_BOOL ? 1 : UINT32_MAX);
    } else if (rtk_shape_has_children(value->type) && value->type != RTK_SHAPE_ENTRY) {
        value->count = rtk_get_count(cursor, cursor->left);
    } else if (value->type != RETICK_NULL && value->type != RETICK_LINK &&
               !rtk_type_is_text((retick_type)value->type)) {
        rtk_cursor_fail(cursor);
    }
    if (value->type == RETICK_ENUM || rtk_type_is_text((retick_type)value->type)) {
        value->text = rtk_get_span(cursor);
    }
    if ((value->type == RETICK_MAP && value->count % 2 != 0) ||
        (value->type == RETICK_CHOICE && value->count != 1)) {
        rtk_cursor_fail(cursor);
    }
    return !cursor->failed;
}

uint64_t rtk_packed_word(const rtk_packed *value)
{
    if (rtk_type_is_text((retick_type)value->type)) {
        return rtk_hash_bytes(value->text.data, value->text.size);
    }
    return rtk_bits_word(value->type, value->type == RETICK_LINK ? value->object : value->bits);
}
