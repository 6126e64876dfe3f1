/* Plain data as the rows of a table, which is as fast as a game's own field table: an array of
 * state, and each input. */
#include "replay/attach/agent/agent.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    MAX_FIELDS = 4096,
    MAX_STATE_FIELDS = 128,
    MAX_NAME = 256,
    MAX_ENUM_NAMES = 256,
    MIN_STRUCT_ROWS = 17, /* clang may split a shorter array up, and both builds must agree */
    MIN_NUMBER_ROWS = 4097,
    KNOWN_SLOTS = 4096,
    MAX_INPUT_BYTES = 16 << 20
};

typedef struct field_list {
    retick_field fields[MAX_FIELDS];
    char names[MAX_FIELDS][MAX_NAME];
    retick_enum_name enum_names[MAX_FIELDS];
    size_t count;
    size_t enum_name_count;
    bool is_input;
} field_list;

/* What was found out about a table; a zero handle means that it is not plain. */
typedef struct known_table {
    uint64_t word;
    retick_table handle;
    bool is_stale;
} known_table;

static known_table known[KNOWN_SLOTS];
static size_t known_count;

void rtk_rows_forget_types(void)
{
    for (size_t i = 0; i < KNOWN_SLOTS; i++) {
        known[i].is_stale = known[i].word != 0 && known[i].handle == 0;
    }
}

static void name_values(field_list *list, retick_field *field, const rtk_plan_type *type)
{
    if (type->size != sizeof(int32_t) || type->member_count > MAX_ENUM_NAMES ||
        list->enum_name_count + type->member_count > MAX_FIELDS) {
        return;
    }
    field->type = RETICK_ENUM;
    field->names = &list->enum_names[list->enum_name_count];
    field->detail = type->member_count;
    for (uint32_t i = 0; i < type->member_count; i++) {
        const rtk_plan_member *name = &rtk_members_of(type)[i];
        list->enum_names[list->enum_name_count++] =
            (retick_enum_name){(int32_t)name->value, rtk_text_at(name->name)};
    }
}

static bool add_field(field_list *list, const char *name, retick_field field)
{
    if (list->count == (list->is_input ? MAX_FIELDS : MAX_STATE_FIELDS)) {
        return false;
    }
    snprintf(list->names[list->count], MAX_NAME, "%s", *name != '\0' ? name : "value");
    field.name = list->names[list->count];
    list->fields[list->count++] = field;
    return true;
}

static bool add_fields(field_list *list, const char *name, const rtk_plan_type *type,
                       retick_field field);

/* An input takes the bytes that hold its bit fields whole, and leaves its pointers alone. */
static bool add_member(field_list *list, const char *outer, const rtk_plan_member *member,
                       retick_field field)
{
    char name[MAX_NAME];
    const int size =
        snprintf(name, sizeof name, "%s%s%s", outer, *outer ? "." : "", rtk_text_at(member->name));
    field.offset += (uint32_t)member->offset;
    field.flags |= list->is_input ? 0 : member->flags;
    if (member->bit_size != 0) {
        field.type = RETICK_BLOB;
        field.size = ((uint32_t)member->bit_offset + member->bit_size + 7) / 8;
        return list->is_input && add_field(list, name, field);
    }
    return size < MAX_NAME && member->vtable_slot == 0 && member->offset >= 0 &&
           add_fields(list, name, rtk_type_at(member->type), field);
}

static bool add_array(field_list *list, const char *name, const rtk_plan_type *type,
                      retick_field field)
{
    const rtk_plan_type *element = rtk_type_at(type->element);
    if (list->is_input && element->kind == RTK_KIND_NUMBER &&
        (type->count > MAX_STATE_FIELDS || (element->flags & RTK_TYPE_CHAR) != 0)) {
        field.type = RETICK_BLOB;
        field.size = (uint32_t)type->size;
        return add_field(list, name, field);
    }
    bool is_plain = (element->flags & RTK_TYPE_CHAR) == 0 && (type->operand == 0 || list->is_input);
    for (uint64_t i = 0; is_plain && i < type->count;
         i++, field.offset += (uint32_t)element->size) {
        char indexed[MAX_NAME];
        is_plain = snprintf(indexed, sizeof indexed, "%s[%" PRIu64 "]", *name ? name : "value", i) <
                       MAX_NAME &&
                   add_fields(list, indexed, element, field);
    }
    return is_plain;
}

static bool add_fields(field_list *list, const char *name, const rtk_plan_type *type,
                       retick_field field)
{
    bool is_plain = true;
    field.type = type->number;
    field.size = (uint32_t)type->size;
    switch (type->kind) {
    case RTK_KIND_ENUM:
        name_values(list, &field, type);
        return add_field(list, name, field);
    case RTK_KIND_NUMBER:
        if ((type->flags & RTK_TYPE_FIXED) != 0 && rtk_is_signed(type)) {
            field.type = type->size > sizeof(int32_t) ? RETICK_FIXED64 : RETICK_FIXED32;
            field.detail = (uint32_t)type->count;
        } else if ((type->flags & RTK_TYPE_FIXED) != 0 && !list->is_input) {
            return false; /* a table's fixed point is signed */
        }
        return add_field(list, name, field);
    case RTK_KIND_STRUCT:
        for (uint32_t i = 0; is_plain && i < type->member_count; i++) {
            is_plain = add_member(list, name, &rtk_members_of(type)[i], field);
        }
        return is_plain && (type->flags & RTK_TYPE_LIBRARY) == 0;
    case RTK_KIND_ARRAY:
        return add_array(list, name, type, field);
    case RTK_KIND_MOVED:
        field.offset += (uint32_t)type->at[0];
        return add_fields(list, name, rtk_type_at(type->element), field);
    case RTK_KIND_WORD:
        return list->is_input && add_field(list, name, field);
    case RTK_KIND_SCALED:
        field.type = RETICK_U8;
        return list->is_input && add_field(list, name, field);
    default:
        return list->is_input && (type->kind == RTK_KIND_POINTER || type->kind <= RTK_KIND_MISSING);
    }
}

/* Zero if rows of this type are not plain. */
static retick_table table_for(retick_recorder *recorder, const char *name, const rtk_plan_type *row,
                              uint32_t kind)
{
    static field_list *list;
    const uint64_t word = retick_text_word(name, strlen(name)) | 1;
    size_t slot = word / 2 % KNOWN_SLOTS;
    while (known[slot].word != 0 && known[slot].word != word) {
        slot = (slot + 1) % KNOWN_SLOTS;
    }
    if ((known[slot].word == 0 || known[slot].is_stale) && known_count < KNOWN_SLOTS - 1) {
        list = list != NULL ? list : rtk_agent_map(sizeof *list);
        list->count = 0;
        list->enum_name_count = 0;
        list->is_input = kind == RETICK_INPUT;
        known_count += known[slot].word == 0;
        known[slot] = (known_table){.word = word};
        if (add_fields(list, "", row, (retick_field){0}) && list->count > 0) {
            known[slot].handle = retick_define(recorder, name, kind, list->fields, list->count);
        }
    }
    return known[slot].handle;
}

bool rtk_put_rows(retick_recorder *recorder, const char *name, const rtk_object *object)
{
    const rtk_plan_type *type = object->type;
    while (type->kind == RTK_KIND_MOVED && type->at[0] == 0) {
        type = rtk_type_at(type->element);
    }
    const rtk_plan_type *row = rtk_type_at(type->element);
    const bool is_array = type->kind == RTK_KIND_ARRAY;
    const bool has_length = type->kind == RTK_KIND_VECTOR || type->operand != 0;
    const bool is_long =
        row->kind == RTK_KIND_STRUCT
            ? has_length || (is_array && type->count >= MIN_STRUCT_ROWS)
            : row->kind == RTK_KIND_NUMBER && is_array && type->count >= MIN_NUMBER_ROWS;
    const retick_table table =
        is_long && type->kind != RTK_KIND_CHOICE ? table_for(recorder, name, row, RETICK_STATE) : 0;
    const rtk_object *rows = &rtk_found_objects.items[object->first_child];
    if (table != 0 && is_array) {
        retick_rows(recorder, table, (const void *)object->address,
                    rtk_array_length(type, object->address), row->size);
    } else if (table != 0 && object->first_child < rtk_found_objects.count &&
               rows->cell == object->address) {
        retick_rows(recorder, table, (const void *)rows->address, rows->count, row->size);
    } else if (table != 0 && rtk_load_pointer(object->address) != 0) {
        /* The array belongs to another table too, or is not there. */
        const uintptr_t start = rtk_load_pointer(object->address);
        const uint64_t count = rtk_location_length(type->operand, object->address);
        const bool is_there = type->operand != 0 && rtk_heap_at(start) != RTK_HEAP_FREED &&
                              rtk_readable(start, count * row->size);
        retick_rows(recorder, table, (const void *)start, is_there ? count : 0, row->size);
    }
    return table != 0;
}

/* An input's rows: the elements of an array or a vector, what a pointer points to, or itself. */
typedef struct input_rows {
    const rtk_plan_type *type;
    uintptr_t address;
    size_t count;
    size_t capacity;
} input_rows;

static input_rows rows_of_input(const rtk_plan_type *type, uintptr_t address)
{
    const rtk_plan_type *element = rtk_type_at(type->element);
    input_rows rows = {type, address, 1, 1};
    if (address == 0) {
        rows = (input_rows){type->element != 0 && type->kind != RTK_KIND_MOVED ? element : type, 0,
                            0, 0};
    } else if (type->kind == RTK_KIND_ARRAY && element->kind == RTK_KIND_STRUCT) {
        const size_t count = rtk_array_length(type, address);
        rows = (input_rows){element, address, count, type->count > count ? type->count : count};
    } else if (type->kind == RTK_KIND_POINTER) {
        const size_t count = type->operand != 0 ? rtk_location_length(type->operand, address) : 1;
        rows = (input_rows){element, rtk_load_pointer(address), count, count};
        if (type->operand == 0 && (type->flags & RTK_TYPE_SINGLE) == 0 && element->size > 0 &&
            rtk_heap_at(rows.address) == RTK_HEAP_START) {
            rows.count = rows.capacity = rtk_heap_block_size(rows.address) / element->size;
        }
    } else if (type->kind == RTK_KIND_VECTOR) {
        const uintptr_t start = rtk_load_pointer(address);
        rows = (input_rows){element, start,
                            (rtk_load_pointer(address + sizeof start) - start) / element->size,
                            (rtk_load_pointer(address + 2 * sizeof start) - start) / element->size};
    }
    if (rtk_heap_at(rows.address) == RTK_HEAP_FREED ||
        !rtk_readable(rows.address, rows.capacity * rows.type->size)) {
        rows.count = rows.capacity = 0;
    }
    return rows;
}

/* A vector grows as its own allocator would have it: operator new is malloc. */
static void replay_vector(retick_recorder *recorder, retick_table table, uintptr_t vector,
                          input_rows rows)
{
    static uint8_t *logged;
    logged = logged != NULL ? logged : rtk_agent_map(MAX_INPUT_BYTES);
    const size_t size = rows.type->size;
    const size_t count = retick_input(recorder, table, logged, 0, MAX_INPUT_BYTES / size, size);
    if (count > rows.capacity) {
        rows.address = (uintptr_t)__builtin_realloc((void *)rows.address, count * size);
        rows.capacity = count;
    }
    if (count > 0 && rows.address == 0) {
        rtk_agent_fail("out of memory");
    }
    const uintptr_t ends[] = {rows.address, rows.address + count * size,
                              rows.address + rows.capacity * size};
    memcpy((void *)rows.address, logged, count * size);
    memcpy((void *)vector, ends, sizeof ends);
}

void rtk_take_inputs(retick_recorder *recorder)
{
    for (size_t i = 0; i < rtk_game.root_count; i++) {
        const rtk_plan_root *root = &rtk_game.roots[i];
        if (root->flags != RETICK_INPUT) {
            continue;
        }
        const char *name = rtk_text_at(root->table);
        const rtk_plan_type *type = rtk_type_at(root->type);
        rtk_heap_hold();
        const uintptr_t address = rtk_location_address(root->place, 0);
        const input_rows rows = rows_of_input(type, address);
        rtk_heap_release();
        const retick_table table = table_for(recorder, name, rows.type, RETICK_INPUT);
        if (table == 0) {
            rtk_agent_fail("%s cannot be an input: it must be plain data of at most %d values, or "
                           "an array or a vector of such; name its plain members instead",
                           name, MAX_FIELDS);
        }
        if (type->kind == RTK_KIND_VECTOR && address != 0 && retick_replaying(recorder)) {
            replay_vector(recorder, table, address, rows);
        } else {
            retick_input(recorder, table, (void *)rows.address, rows.count, rows.capacity,
                         rows.type->size > 0 ? rows.type->size : rows.type->count);
        }
    }
}
