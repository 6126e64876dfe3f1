#include "tables.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct type_layout {
    const char *name;
    size_t words;
    int is_signed;
} type_layout;

enum { TYPE_F32 = 9, TYPE_F64 = 10, TYPE_STRING = 16, TYPE_BLOB = 17 };

static const type_layout types[] = {
    {NULL, 0, 0},   {"i8", 1, 1},     {"u8", 1, 0},      {"i16", 1, 1},     {"u16", 1, 0},
    {"i32", 1, 1},  {"u32", 1, 0},    {"i64", 2, 1},     {"u64", 2, 0},     {"f32", 1, 0},
    {"f64", 2, 0},  {"fix16", 1, 1},  {"fixed32", 1, 1}, {"fixed64", 2, 1}, {"bool", 1, 0},
    {"enum", 1, 1}, {"string", 2, 0}, {"blob", 2, 0},
};

static int compare_names(const void *a, const void *b)
{
    return strcmp((*(const log_field *const *)a)->name, (*(const log_field *const *)b)->name);
}

static void define_field(log_table *table, log_field *field, cursor *payload)
{
    field->name = take_text(payload);
    field->type = take_varint(payload);
    field->flags = take_varint(payload);
    require(field->type >= 1 && field->type <= TYPE_BLOB, "a field's type");
    field->word = table->width;
    field->words = types[field->type].words;
    field->is_signed = types[field->type].is_signed;
    field->is_text = field->type >= TYPE_STRING;
    field->is_hashed = (table->flags & TABLE_STATE) && !(field->flags & FIELD_COSMETIC);
    table->width += field->words;
    table->hashed_count += (size_t)field->is_hashed;

    printf("field %s.%s %s flags=%" PRIu64 " fraction=%" PRIu64, table->name, field->name,
           types[field->type].name, field->flags, take_varint(payload));
    for (uint64_t names = take_varint(payload); names > 0; names--) {
        const int64_t value = take_signed(payload);
        printf(" %s=%" PRId64, take_text(payload), value);
    }
    printf("\n");
}

void define_table(log_schema *schema, cursor payload)
{
    require(take_varint(&payload) == schema->count && schema->count < MOST_TABLES,
            "a table's index");
    log_table *table = &schema->tables[schema->count++];
    table->name = take_text(&payload);
    table->flags = take_varint(&payload);
    table->field_count = (size_t)take_varint(&payload);
    require(table->field_count > 0, "a table without fields");
    table->fields = allocate(table->field_count, sizeof *table->fields);
    table->by_name = allocate(table->field_count, sizeof *table->by_name);
    printf("table %s flags=%" PRIu64 "\n", table->name, table->flags);
    for (size_t i = 0; i < table->field_count; i++) {
        define_field(table, &table->fields[i], &payload);
        table->by_name[i] = &table->fields[i];
    }
    qsort(table->by_name, table->field_count, sizeof *table->by_name, compare_names);
    table->plan = allocate(table->width, sizeof *table->plan);
}

cursor field_text(const log_table *table, size_t row, const log_field *field)
{
    const uint32_t *words = &table->words[row * table->width + field->word];
    cursor text = table->text;
    take(&text, words[0]);
    return take(&text, words[1]);
}

uint64_t field_value(const log_table *table, size_t row, const log_field *field)
{
    if (field->is_text) {
        const cursor text = field_text(table, row, field);
        return hash_bytes(text.at, text.left);
    }
    const uint32_t *words = &table->words[row * table->width + field->word];
    return field->words == 1 ? words[0] : (uint64_t)words[1] << 32 | words[0];
}

uint64_t field_extended(const log_table *table, size_t row, const log_field *field)
{
    const uint64_t value = field_value(table, row, field);
    return field->is_signed && field->words == 1 ? (uint64_t)(int64_t)(int32_t)value : value;
}

void print_number(const log_field *field, uint64_t extended)
{
    if (field->type == TYPE_F32 || field->type == TYPE_F64) {
        printf(" %s=0x%" PRIx64, field->name, extended);
    } else if (field->is_signed) {
        printf(" %s=%" PRId64, field->name, (int64_t)extended);
    } else {
        printf(" %s=%" PRIu64, field->name, extended);
    }
}

void print_text(const log_field *field, cursor text)
{
    printf(" %s=", field->name);
    for (size_t i = 0; i < text.left; i++) {
        printf("%02x", text.at[i]);
    }
}
