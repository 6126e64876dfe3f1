/* The game's fields are checked and spelled out, so that each element of an array and each
 * member of a nested struct is a field of its own. Then the copying is planned: numbers that lie
 * within the same 16 or 32 bytes of a row form a lane group, which one kernel call turns into
 * columns of words. Members narrower than a word are then cut out of those columns. The other
 * fields are read one by one. */
#include "record/recorder/binding.h"

#include <stdio.h>

enum {
    INHERITED_FLAGS = RETICK_KEY | RETICK_COSMETIC | RETICK_RNG,
    LANE_BYTES = 4,
    FEWEST_WORDS = 2, /* that four lanes must give; below this, one word at a time is as fast */
    LARGEST_ROW = 1 << 30
};

typedef struct flat_field {
    rtk_field field;
    rtk_member member;
    rtk_reading reading;
} flat_field;

/* Spells out arrays and nested structs. */
typedef struct field_flattener {
    rtk_arena scratch;
    flat_field *fields;
    size_t count;
    size_t capacity;
    bool is_input;
    const retick_field *column; /* the declared field being spelled out */
    uint32_t column_index;
    rtk_error *error;
} field_flattener;

typedef struct nesting {
    const char *name;
    uint64_t offset;
    uint32_t flags;
    uint32_t depth;
} nesting;

static uint32_t declared_bytes(uint32_t type)
{
    if (type == RETICK_I8 || type == RETICK_U8) {
        return 1;
    }
    if (type == RETICK_I16 || type == RETICK_U16) {
        return 2;
    }
    return rtk_type_is_wide((retick_type)type) || type == RETICK_BOOL ? 8 : 4;
}

static rtk_access access_of(const retick_field *field)
{
    if ((field->flags & RETICK_GIVEN) != 0) {
        return RTK_ACCESS_GIVEN;
    }
    if (field->read != NULL) {
        return RTK_ACCESS_READ;
    }
    if (field->type == RETICK_CSTRING) {
        return RTK_ACCESS_POINTER;
    }
    return rtk_type_is_text((retick_type)field->type) ? RTK_ACCESS_TEXT : RTK_ACCESS_NUMBER;
}

static const char *member_fault(const retick_field *field, rtk_access access, bool is_input)
{
    if (field->type < RETICK_I8 || field->type > RETICK_CSTRING) {
        return "has an unknown type";
    }
    if (is_input && access != RTK_ACCESS_NUMBER && access != RTK_ACCESS_TEXT) {
        return "is not a plain member, so a replay could not write it back";
    }
    if (access == RTK_ACCESS_GIVEN) {
        return field->type != RETICK_U64 ? "is given by the caller, so it must be a RETICK_U64"
                                         : NULL;
    }
    if (access == RTK_ACCESS_POINTER) {
        return field->size != sizeof(const char *) ? "is a RETICK_CSTRING but not a pointer" : NULL;
    }
    if (access != RTK_ACCESS_NUMBER) {
        return access == RTK_ACCESS_TEXT && field->size == 0 ? "has no size" : NULL;
    }
    if (rtk_type_is_float((retick_type)field->type)) {
        return field->size != declared_bytes(field->type) ? "is not the size of its float type"
                                                          : NULL;
    }
    if (field->size > declared_bytes(field->type)) {
        return "is larger than its type holds; use a wider type, or RETICK_FIELD_ARRAY for an "
               "array";
    }
    return field->size == 0 || (field->size & (field->size - 1)) != 0
               ? "is not the size of an integer"
               : NULL;
}

static bool add_single(field_flattener *flat, const retick_field *field, nesting at)
{
    const rtk_access access = access_of(field);
    const char *fault = member_fault(field, access, flat->is_input);
    if (fault != NULL) {
        return RTK_FAIL(flat->error, RETICK_ERROR_MISUSE, "field '%s' (%lu bytes) %s", at.name,
                        (unsigned long)field->size, fault);
    }
    if (flat->count == RTK_MAX_FIELDS) {
        return RTK_FAIL(flat->error, RETICK_ERROR_LIMIT,
                        "more than %d fields; hand a long array over as rows or as a blob",
                        RTK_MAX_FIELDS);
    }
    const char *name = rtk_arena_copy(&flat->scratch, at.name, strlen(at.name));
    if (name == NULL || !rtk_reserve(flat->scratch.allocator, &flat->fields, &flat->capacity,
                                     flat->count + 1, sizeof *flat->fields)) {
        return RTK_FAIL_MEMORY(flat->error);
    }
    const bool is_enum = field->type == RETICK_ENUM;
    const bool in_row = access != RTK_ACCESS_READ && access != RTK_ACCESS_GIVEN;
    const uint32_t elements = flat->column->count > 0 ? flat->column->count : 1;
    flat->fields[flat->count++] = (flat_field){
        .field = {.name = name,
                  .type = field->type == RETICK_CSTRING ? RETICK_STRING : (retick_type)field->type,
                  .flags = at.flags & ~(uint32_t)RETICK_GIVEN,
                  .fraction_bits = is_enum ? 0 : field->detail,
                  .name_count = is_enum ? field->detail : 0,
                  .names = field->names},
        .member = {.offset = (uint32_t)at.offset,
                   .size = in_row ? field->size : 0,
                   .column = flat->column_index,
                   .column_offset = (uint32_t)at.offset - flat->column->offset,
                   .column_stride = flat->column->size * elements},
        .reading = {access, field->read, false}};
    return true;
}

static bool add_field(field_flattener *flat, const retick_field *field, nesting outer);

static bool add_element(field_flattener *flat, const retick_field *field, nesting at)
{
    if (field->type != RETICK_STRUCT) {
        return add_single(flat, field, at);
    }
    if (field->members == NULL || field->detail == 0 || at.depth == RTK_MAX_NESTING) {
        return RTK_FAIL(flat->error, RETICK_ERROR_MISUSE,
                        "field '%s' is a struct with no fields, or nested over %d deep", at.name,
                        RTK_MAX_NESTING);
    }
    at.depth++;
    for (uint32_t i = 0; i < field->detail; i++) {
        if (!add_field(flat, &field->members[i], at)) {
            return false;
        }
    }
    return true;
}

static bool add_field(field_flattener *flat, const retick_field *field, nesting outer)
{
    if (field->name == NULL || field->name[0] == '\0') {
        return RTK_FAIL(flat->error, RETICK_ERROR_MISUSE, "field %lu has no name",
                        (unsigned long)flat->column_index + 1);
    }
    const uint32_t elements = field->count > 0 ? field->count : 1;
    if (outer.offset + field->offset + (uint64_t)field->size * elements > LARGEST_ROW) {
        return RTK_FAIL(flat->error, RETICK_ERROR_LIMIT, "field '%s' ends past 1 GiB", field->name);
    }
    for (uint32_t element = 0; element < elements; element++) {
        char index[16] = "";
        if (field->count > 0) {
            snprintf(index, sizeof index, "[%lu]", (unsigned long)element);
        }
        char name[2 * RTK_MAX_NAME + 32]; /* long enough for the schema to refuse */
        snprintf(name, sizeof name, "%.256s%s%.256s%s", outer.name, outer.depth > 0 ? "." : "",
                 field->name, index);
        const nesting at = {name, outer.offset + field->offset + (uint64_t)field->size * element,
                            field->flags | (outer.flags & INHERITED_FLAGS), outer.depth};
        if (!add_element(flat, field, at)) {
            return false;
        }
    }
    return true;
}

static bool is_ungrouped_number(const rtk_binding *binding, uint32_t i)
{
    return binding->readings[i].access == RTK_ACCESS_NUMBER && !binding->readings[i].in_lane_group;
}

/* Gives a field its place in a group, and returns how many words it reads there, if it fits. */
static uint32_t join_lane_group(const rtk_binding *binding, uint32_t i, rtk_lane_group *group)
{
    const rtk_field *field = &binding->table->fields[i];
    const rtk_member *member = &binding->members[i];
    const uint32_t at = member->offset - group->offset;
    const uint32_t lane = at / LANE_BYTES;
    const uint32_t byte = at % LANE_BYTES;
    if (member->offset < group->offset || at + member->size > group->lane_count * LANE_BYTES) {
        return 0;
    }
    const uint32_t words = rtk_type_words(field->type);
    if (byte == 0 && member->size == words * LANE_BYTES && field->type != RETICK_BOOL &&
        group->words[lane] == RTK_UNUSED_LANE &&
        group->words[lane + words - 1] == RTK_UNUSED_LANE) {
        for (uint32_t part = 0; part < words; part++) {
            group->words[lane + part] =
                field->word + (rtk_little_endian() ? part : words - 1 - part);
        }
        return words;
    }
    if (byte + member->size > LANE_BYTES) {
        return 0;
    }
    const uint32_t shift = 8 * (rtk_little_endian() ? byte : LANE_BYTES - byte - member->size);
    group->parts[group->part_count++] = (rtk_lane_part){i, (uint16_t)lane, (uint16_t)shift};
    return 1;
}

/* Makes a group of field `first` and the next ones that fall on its lanes, and returns how many
 * words it gives. `take` marks them as copied. A group reads no byte outside the span. */
static uint32_t fill_lane_group(rtk_binding *binding, uint32_t first, uint32_t lane_count,
                                rtk_lane_group *group, bool take)
{
    enum { REACH = 32 };
    const rtk_member *leader = &binding->members[first];
    const uint32_t before = leader->offset - binding->span_start;
    const uint32_t misfit = leader->size < LANE_BYTES ? leader->offset % LANE_BYTES : 0;
    uint32_t back = misfit <= before ? misfit : 0;
    while (binding->span_size - before + back < lane_count * LANE_BYTES) {
        back += LANE_BYTES;
    }
    if (back > before) {
        return 0;
    }
    group->offset = leader->offset - back;
    group->lane_count = lane_count;
    group->part_count = 0;
    memset(group->words, 0xff, sizeof group->words);
    uint32_t total = 0;
    for (uint32_t i = first; i < binding->table->field_count && i - first < REACH; i++) {
        const uint32_t words =
            is_ungrouped_number(binding, i) ? join_lane_group(binding, i, group) : 0;
        binding->readings[i].in_lane_group |= take && words > 0;
        total += words;
    }
    return total;
}

/* `parts` is room for those of the group. Returns the room that is left. */
static rtk_lane_part *plan_lane_group(rtk_binding *binding, uint32_t first, rtk_lane_part *parts)
{
    rtk_lane_group *group = &binding->lane_groups[binding->lane_group_count];
    group->parts = parts;
    const uint32_t in_half = fill_lane_group(binding, first, RTK_HALF_LANES, group, false);
    const uint32_t in_whole = fill_lane_group(binding, first, RTK_LANES, group, false);
    const bool whole = in_whole >= in_half + FEWEST_WORDS;
    if (!whole && in_half < FEWEST_WORDS) {
        return parts;
    }
    fill_lane_group(binding, first, whole ? RTK_LANES : RTK_HALF_LANES, group, true);
    binding->lane_group_count++;
    return parts + group->part_count;
}

static bool is_in_span(const rtk_binding *binding, uint32_t i)
{
    const rtk_access access = binding->readings[i].access;
    return access == RTK_ACCESS_NUMBER ||
           (access == RTK_ACCESS_TEXT && binding->members[i].size <= RTK_LONGEST_SHORT_TEXT);
}

static void plan_reading(rtk_binding *binding, rtk_lane_part *parts)
{
    for (uint32_t i = 0; i < binding->table->field_count; i++) {
        if (is_ungrouped_number(binding, i)) {
            parts = plan_lane_group(binding, i, parts);
        }
        if (!is_in_span(binding, i)) {
            binding->others[binding->other_count++] = rtk_binding_other(binding, i);
        } else if (!binding->readings[i].in_lane_group) {
            binding->loose[binding->loose_count++] = i;
        }
    }
}

rtk_other rtk_binding_other(const rtk_binding *binding, uint32_t index)
{
    const rtk_field *field = &binding->table->fields[index];
    const rtk_reading *reading = &binding->readings[index];
    const bool is_integer = reading->access == RTK_ACCESS_READ &&
                            rtk_type_words(field->type) == 1 && field->type != RETICK_F32 &&
                            field->type != RETICK_BOOL;
    return (rtk_other){
        reading->read, reading->access, field->type, index, binding->members[index].offset,
        field->word,   is_integer};
}

static void measure_row(rtk_binding *binding)
{
    uint32_t span_start = UINT32_MAX;
    uint32_t span_end = 0;
    uint32_t alignment = 1;
    for (uint32_t i = 0; i < binding->table->field_count; i++) {
        const rtk_member *member = &binding->members[i];
        const uint32_t end = member->offset + member->size;
        binding->row_size = end > binding->row_size ? end : binding->row_size;
        binding->has_given_key |= binding->readings[i].access == RTK_ACCESS_GIVEN;
        if (is_in_span(binding, i)) {
            span_start = member->offset < span_start ? member->offset : span_start;
            span_end = end > span_end ? end : span_end;
        }
        if (binding->readings[i].access == RTK_ACCESS_NUMBER && member->size > alignment) {
            alignment = member->size;
        }
    }
    if (span_end > 0) {
        binding->span_start = span_start;
        binding->span_size = span_end - span_start;
        binding->span_pitch = (binding->span_size + alignment - 1) / alignment * alignment;
    }
}

static rtk_binding *make_binding(rtk_schema *schema, const char *name, uint32_t flags,
                                 field_flattener *flat)
{
    rtk_arena *arena = &schema->arena;
    const size_t count = flat->count;
    rtk_field *fields = rtk_arena_allocate(&flat->scratch, count * sizeof *fields);
    rtk_binding *binding = rtk_arena_allocate(arena, sizeof *binding);
    rtk_member *members = rtk_arena_allocate(arena, count * sizeof *members);
    rtk_reading *readings = rtk_arena_allocate(arena, count * sizeof *readings);
    rtk_lane_group *lane_groups = rtk_arena_allocate(arena, (count + 1) * sizeof *lane_groups);
    rtk_lane_part *parts = rtk_arena_allocate(arena, count * sizeof *parts);
    uint32_t *loose = rtk_arena_allocate(arena, count * sizeof *loose);
    rtk_other *others = rtk_arena_allocate(arena, count * sizeof *others);
    if (fields == NULL || binding == NULL || members == NULL || readings == NULL ||
        lane_groups == NULL || parts == NULL || loose == NULL || others == NULL) {
        (void)RTK_FAIL_MEMORY(flat->error);
        return NULL;
    }
    for (size_t i = 0; i < count; i++) {
        fields[i] = flat->fields[i].field;
        members[i] = flat->fields[i].member;
        readings[i] = flat->fields[i].reading;
    }
    *binding =
        (rtk_binding){.table = rtk_schema_add(schema, name, flags, fields, count, flat->error),
                      .members = members,
                      .readings = readings,
                      .column_count = flat->column_index,
                      .lane_groups = lane_groups,
                      .loose = loose,
                      .others = others};
    if (binding->table == NULL) {
        return NULL;
    }
    measure_row(binding);
    plan_reading(binding, parts);
    return binding;
}

rtk_binding *rtk_bind(rtk_schema *schema, const char *name, uint32_t flags,
                      const retick_field *fields, size_t count, rtk_error *error)
{
    field_flattener flat = {.scratch = {.allocator = schema->arena.allocator},
                            .is_input = (flags & RETICK_INPUT) != 0,
                            .error = error};
    bool ok = true;
    for (; ok && fields != NULL && flat.column_index < count; flat.column_index++) {
        flat.column = &fields[flat.column_index];
        ok = add_field(&flat, flat.column, (nesting){"", 0, 0, 0});
    }
    if (!ok) {
        rtk_error_prefix(error, "table '%.255s'", name != NULL ? name : "");
    }
    rtk_binding *binding = ok ? make_binding(schema, name, flags, &flat) : NULL;
    rtk_release(flat.scratch.allocator, flat.fields);
    rtk_arena_free(&flat.scratch);
    return binding;
}
