/* Every value is a run of bytes that can stand in for another from the same place, in a row and in
 * a packed value alike. So one mutation serves both, and none has to know a type's range. */
#include "replay/soak/values.h"

#include "record/base/hash.h"
#include "record/nested/stored.h"

enum { MAX_VALUES_OF_PLACE = 1024, MAX_PLACES = 1 << 16 };

static void add_value(rtk_input_values *values, uint64_t place, const uint8_t *start,
                      const rtk_cursor *after, bool is_single)
{
    if (values->count < RTK_MAX_INPUT_VALUES) {
        values->items[values->count++] =
            (rtk_input_value){place, {start, (size_t)(after->at - start)}, is_single};
    }
}

typedef struct packed_walk {
    rtk_input_values *values;
    rtk_cursor cursor;
} packed_walk;

/* A map's keys and a set's elements must stay distinct, so they change only with their container.
 * Shared objects are numbered across the whole value, so such a value fails the cursor. */
static void walk_packed(packed_walk *walk, uint32_t parent, uint64_t place, bool is_listed,
                        uint32_t depth)
{
    rtk_packed value;
    const uint8_t *start = walk->cursor.at;
    if (depth > RETICK_MAX_DEPTH || !rtk_packed_next(&walk->cursor, parent, &value) ||
        value.object != 0) {
        rtk_cursor_fail(&walk->cursor);
        return;
    }
    place = rtk_mix(place, rtk_hash_bytes(value.name.data, value.name.size));
    const uint32_t listed_before = walk->values->count;
    for (uint32_t i = 0; i < value.count && !walk->cursor.failed; i++) {
        const bool is_key = value.type == RETICK_SET || (value.type == RETICK_MAP && i % 2 == 0);
        walk_packed(walk, value.type, place, is_listed && !is_key, depth + 1);
    }
    if (is_listed && !walk->cursor.failed) {
        add_value(walk->values, place, start, &walk->cursor, walk->values->count == listed_before);
    }
}

void rtk_input_values_list(rtk_input_values *values, const rtk_schema *schema,
                           const rtk_match_input *input)
{
    const rtk_table *table = schema->tables[input->table];
    const uint64_t place = rtk_mix(table->name_hash, input->frame == RTK_SETUP_FRAME);
    rtk_cursor cursor = rtk_cursor_over(rtk_match_input_bytes(input));
    values->count = 0;
    if (rtk_table_is_packed(table)) {
        packed_walk walk = {values, cursor};
        walk_packed(&walk, RETICK_LIST, place, true, 0);
        if (walk.cursor.failed) {
            values->items[0] = (rtk_input_value){place, rtk_match_input_bytes(input), true};
            values->count = 1;
        }
        return;
    }
    for (uint32_t i = 0; i < table->field_count && i < RTK_MAX_INPUT_VALUES; i++) {
        const uint8_t *start = cursor.at;
        if (rtk_type_is_text(table->fields[i].type)) {
            rtk_get_span(&cursor);
        } else {
            rtk_get_varint(&cursor);
        }
        add_value(values, rtk_mix(place, table->fields[i].name_hash), start, &cursor, true);
    }
}

bool rtk_input_replace(rtk_match_input *input, rtk_span part, rtk_span other, rtk_arena *arena)
{
    const size_t before = (size_t)(part.data - input->bytes);
    const size_t after = input->size - before - part.size;
    uint8_t *bytes = rtk_arena_allocate(arena, before + other.size + after + 1);
    if (bytes == NULL) {
        return false;
    }
    memcpy(bytes, input->bytes, before);
    memcpy(bytes + before, other.data, other.size);
    memcpy(bytes + before + other.size, part.data + part.size, after);
    input->bytes = bytes;
    input->size = (uint32_t)(before + other.size + after);
    return true;
}

static bool add_seen(rtk_seen_values *seen, const rtk_input_value *value,
                     const rtk_match_input *input)
{
    uint32_t number = rtk_number_map_get(&seen->by_place, value->place);
    if (number == 0 && seen->places.count == MAX_PLACES) {
        return true;
    }
    if (number == 0) {
        number = (uint32_t)seen->places.count + 1;
        if (!RTK_LIST_ADD(&seen->places, (rtk_seen_place){0}) ||
            (input->frame != RTK_SETUP_FRAME && !RTK_LIST_ADD(&seen->frame_places, number - 1))) {
            return false;
        }
        *rtk_number_map_at(&seen->by_place, value->place) = number;
    }
    rtk_seen_place *place = &seen->places.items[number - 1];
    const uint64_t hash = rtk_hash_bytes(value->bytes.data, value->bytes.size);
    return place->values.count == MAX_VALUES_OF_PLACE ||
           !rtk_number_map_add(&seen->known, rtk_mix(value->place, hash)) ||
           RTK_LIST_ADD(&place->values, (rtk_seen_value){value->bytes, input});
}

bool rtk_seen_values_add(rtk_seen_values *seen, const rtk_soak_match *match)
{
    rtk_input_values values;
    bool ok = true;
    for (size_t i = 0; ok && i < match->inputs.count; i++) {
        rtk_input_values_list(&values, match->schema, &match->inputs.items[i]);
        for (uint32_t k = 0; ok && k < values.count; k++) {
            ok = add_seen(seen, &values.items[k], &match->inputs.items[i]);
        }
    }
    return ok && !seen->by_place.failed && !seen->known.failed;
}

const rtk_seen_place *rtk_seen_at(const rtk_seen_values *seen, uint64_t place)
{
    const uint32_t number = rtk_number_map_get(&seen->by_place, place);
    return number > 0 ? &seen->places.items[number - 1] : NULL;
}

void rtk_seen_values_free(rtk_seen_values *seen)
{
    for (size_t i = 0; i < seen->places.count; i++) {
        rtk_release(NULL, seen->places.items[i].values.items);
    }
    rtk_release(NULL, seen->places.items);
    rtk_release(NULL, seen->frame_places.items);
    rtk_number_map_free(&seen->by_place);
    rtk_number_map_free(&seen->known);
}
