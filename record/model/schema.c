#include "record/model/schema.h"

#include "record/base/hash.h"

enum {
    FIELD_FLAGS = RETICK_KEY | RETICK_COSMETIC | RETICK_RNG,
    TABLE_FLAGS = RETICK_STATE | RETICK_INPUT | RETICK_UNORDERED | RETICK_COPIES,
    FIX16_FRACTION_BITS = 16
};

const char *rtk_type_name(retick_type type)
{
    static const char *const names[] = {"?",       "i8",      "u8",   "i16",  "u16",    "i32",
                                        "u32",     "i64",     "u64",  "f32",  "f64",    "fix16",
                                        "fixed32", "fixed64", "bool", "enum", "string", "blob"};
    return (size_t)type < RETICK_COUNT(names) ? names[type] : names[0];
}

static bool check_name(const char *name, const char *what, rtk_error *error)
{
    const size_t size = rtk_text_size(name, RTK_MAX_NAME + 1);
    if (size == 0) {
        return RTK_FAIL(error, RETICK_ERROR_MISUSE, "%s has no name", what);
    }
    return size <= RTK_MAX_NAME ||
           RTK_FAIL(error, RETICK_ERROR_LIMIT, "the name of %s, '%.32s...', is over %d bytes", what,
                    name, RTK_MAX_NAME);
}

static bool check_field(const rtk_field *field, rtk_error *error)
{
    if (!check_name(field->name, "a field", error)) {
        return false;
    }
    const char *fault = NULL;
    if (field->type < RETICK_I8 || field->type > RETICK_BLOB) {
        fault = "has an unknown type";
    } else if ((field->flags & ~(uint32_t)FIELD_FLAGS) != 0) {
        fault = "has an unknown flag";
    } else if ((field->flags & RETICK_KEY) != 0 && (field->flags & RETICK_COSMETIC) != 0) {
        fault = "cannot be both a key and cosmetic";
    } else if (field->fraction_bits > (field->type == RETICK_FIXED64 ? 63U : 31U)) {
        fault = "has more fraction bits than its type holds";
    } else if (field->name_count > 0 && field->names == NULL) {
        fault = "has a count of enum names but no names";
    }
    return fault == NULL ||
           RTK_FAIL(error, RETICK_ERROR_MISUSE, "field '%s' %s", field->name, fault);
}

static bool copy_enum_names(rtk_schema *schema, rtk_field *field, rtk_error *error)
{
    if (field->name_count > RTK_MAX_ENUM_NAMES - schema->enum_name_count) {
        return RTK_FAIL(error, RETICK_ERROR_LIMIT, "more than %d enum names", RTK_MAX_ENUM_NAMES);
    }
    schema->enum_name_count += field->name_count;
    retick_enum_name *names = rtk_arena_allocate(&schema->arena, field->name_count * sizeof *names);
    if (names == NULL) {
        return RTK_FAIL_MEMORY(error);
    }
    for (uint32_t i = 0; i < field->name_count; i++) {
        const char *name = field->names[i].name;
        if (!check_name(name, "an enum value", error)) {
            return false;
        }
        names[i].value = field->names[i].value;
        names[i].name = rtk_arena_copy(&schema->arena, name, strlen(name));
        if (names[i].name == NULL) {
            return RTK_FAIL_MEMORY(error);
        }
    }
    field->names = names;
    return true;
}

static bool copy_field(rtk_schema *schema, rtk_table *table, const rtk_field *from,
                       rtk_field *field, rtk_error *error)
{
    if (!check_field(from, error)) {
        return false;
    }
    *field = *from;
    field->name = rtk_arena_copy(&schema->arena, from->name, strlen(from->name));
    if (field->name == NULL) {
        return RTK_FAIL_MEMORY(error);
    }
    field->name_hash = rtk_hash_bytes(field->name, strlen(field->name));
    if (field->type != RETICK_FIXED32 && field->type != RETICK_FIXED64) {
        field->fraction_bits = field->type == RETICK_FIX16 ? FIX16_FRACTION_BITS : 0;
    }
    const bool hashed = (table->flags & RETICK_STATE) != 0 && (field->flags & RETICK_COSMETIC) == 0;
    field->slot = hashed ? table->slot_end++ : RTK_NO_SLOT;
    table->hashed_count += hashed;
    field->word = table->word_count;
    table->word_count += rtk_type_words(field->type);
    table->has_text |= rtk_type_is_text(field->type);
    if (field->type != RETICK_ENUM || field->name_count == 0) {
        field->name_count = 0;
        field->names = NULL;
        return true;
    }
    return copy_enum_names(schema, field, error);
}

/* The first place in `by_name` whose field does not sort before `name`. */
static uint32_t field_place(const rtk_table *table, uint32_t count, const char *name)
{
    uint32_t low = 0;
    while (low < count) {
        const uint32_t middle = low + (count - low) / 2;
        if (strcmp(table->fields[table->by_name[middle]].name, name) < 0) {
            low = middle + 1;
        } else {
            count = middle;
        }
    }
    return low;
}

/* By insertion: qsort may call malloc, which would move the game's heap. */
static bool order_fields(rtk_table *table, uint32_t *by_name, rtk_error *error)
{
    table->by_name = by_name;
    for (uint32_t i = 0; i < table->field_count; i++) {
        const char *name = table->fields[i].name;
        const uint32_t place = field_place(table, i, name);
        if (place < i && strcmp(table->fields[by_name[place]].name, name) == 0) {
            return RTK_FAIL(error, RETICK_ERROR_MISUSE, "duplicate field name '%s'", name);
        }
        memmove(by_name + place + 1, by_name + place, (i - place) * sizeof *by_name);
        by_name[place] = i;
    }
    for (uint32_t i = 0; i < table->field_count; i++) {
        if ((table->fields[by_name[i]].flags & RETICK_KEY) == 0) {
            continue;
        }
        if (table->key_count == RTK_MAX_KEY_FIELDS) {
            return RTK_FAIL(error, RETICK_ERROR_LIMIT, "more than %d key fields",
                            RTK_MAX_KEY_FIELDS);
        }
        table->keys[table->key_count++] = by_name[i];
    }
    return true;
}

static bool check_table(const rtk_schema *schema, const char *name, uint32_t flags, size_t count,
                        rtk_error *error)
{
    const uint32_t kind = flags & (RETICK_STATE | RETICK_INPUT);
    if ((flags & ~(uint32_t)TABLE_FLAGS) != 0 || (kind != RETICK_STATE && kind != RETICK_INPUT)) {
        return RTK_FAIL(error, RETICK_ERROR_MISUSE,
                        "its flags need one of RETICK_STATE and RETICK_INPUT, and no unknown one");
    }
    if (rtk_schema_find(schema, name) != NULL) {
        return RTK_FAIL(error, RETICK_ERROR_MISUSE, "duplicate table name: it is defined twice");
    }
    if (count == 0) {
        return RTK_FAIL(error, RETICK_ERROR_MISUSE, "it has no fields");
    }
    if (schema->table_count == RTK_MAX_TABLES) {
        return RTK_FAIL(error, RETICK_ERROR_LIMIT, "more than %d tables", RTK_MAX_TABLES);
    }
    return (count <= RTK_MAX_FIELDS && count <= RTK_MAX_TOTAL_FIELDS - schema->field_count) ||
           RTK_FAIL(error, RETICK_ERROR_LIMIT, "more than %d fields in a table or %d in all",
                    RTK_MAX_FIELDS, RTK_MAX_TOTAL_FIELDS);
}

static rtk_table *build_table(rtk_schema *schema, const char *name, uint32_t flags,
                              const rtk_field *fields, size_t count, rtk_error *error)
{
    rtk_table *table = rtk_arena_allocate(&schema->arena, sizeof *table);
    rtk_field *copies = rtk_arena_allocate(&schema->arena, count * sizeof *copies);
    uint32_t *by_name = rtk_arena_allocate(&schema->arena, count * sizeof *by_name);
    const char *name_copy = rtk_arena_copy(&schema->arena, name, strlen(name));
    if (table == NULL || copies == NULL || by_name == NULL || name_copy == NULL) {
        (void)RTK_FAIL_MEMORY(error);
        return NULL;
    }
    table->name = name_copy;
    table->name_hash = rtk_hash_bytes(name, strlen(name));
    table->flags = flags;
    table->index = schema->table_count;
    table->field_count = (uint32_t)count;
    table->fields = copies;
    table->slot_end = table->index > 0 ? schema->tables[table->index - 1]->slot_end : 0;
    for (size_t i = 0; i < count; i++) {
        if (!copy_field(schema, table, &fields[i], &copies[i], error)) {
            return NULL;
        }
    }
    return order_fields(table, by_name, error) ? table : NULL;
}

const rtk_table *rtk_schema_add(rtk_schema *schema, const char *name, uint32_t flags,
                                const rtk_field *fields, size_t count, rtk_error *error)
{
    if (!check_name(name, "a table", error)) {
        return NULL;
    }
    const rtk_table *table = check_table(schema, name, flags, count, error)
                                 ? build_table(schema, name, flags, fields, count, error)
                                 : NULL;
    if (table == NULL) {
        rtk_error_prefix(error, "table '%s'", name);
        return NULL;
    }
    uint32_t place = schema->table_count;
    for (; place > 0 && strcmp(schema->tables[schema->by_name[place - 1]]->name, name) > 0;
         place--) {
        schema->by_name[place] = schema->by_name[place - 1];
    }
    schema->by_name[place] = (uint16_t)table->index;
    schema->tables[schema->table_count++] = table;
    schema->field_count += table->field_count;
    return table;
}

void rtk_schema_free(rtk_schema *schema)
{
    rtk_arena_free(&schema->arena);
    schema->table_count = 0;
    schema->field_count = 0;
    schema->enum_name_count = 0;
}

const rtk_table *rtk_schema_find(const rtk_schema *schema, const char *name)
{
    for (uint32_t i = 0; i < schema->table_count; i++) {
        if (strcmp(schema->tables[i]->name, name) == 0) {
            return schema->tables[i];
        }
    }
    return NULL;
}

const rtk_field *rtk_table_find(const rtk_table *table, const char *name)
{
    const uint32_t place = field_place(table, table->field_count, name);
    if (place == table->field_count) {
        return NULL;
    }
    const rtk_field *field = &table->fields[table->by_name[place]];
    return strcmp(field->name, name) == 0 ? field : NULL;
}
