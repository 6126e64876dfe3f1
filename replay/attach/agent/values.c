/* The second pass of a capture: puts each table's value, with every object at its owner.
 *
 * It meets an object's cells in the order in which objects.c did, so the object that a cell owns is
 * the next child. Each function that puts a value returns false if that was null. */
#include "replay/attach/agent/sink.h"

#include "record/nested/tree.h"

enum { MAX_TEXT = 1 << 20, MAX_LISTED_NUMBERS = 1 << 16 };

static rtk_objects *const found = &rtk_found_objects;

static bool put_value(rtk_value_sink *sink, const rtk_plan_type *type, uintptr_t address);

static bool put_null(rtk_value_sink *sink)
{
    rtk_sink_null(sink);
    return false;
}

static bool is_number(const rtk_plan_type *type)
{
    return type->kind == RTK_KIND_NUMBER || type->kind == RTK_KIND_ENUM;
}

static void put_elements(rtk_value_sink *sink, const rtk_plan_type *element, uintptr_t address,
                         uint64_t count)
{
    if ((element->flags & RTK_TYPE_CHAR) != 0 && rtk_sink_chars(sink, address, count)) {
        return;
    }
    if (is_number(element) && count > MAX_LISTED_NUMBERS && sink->kind != RTK_SINK_SURVEY) {
        rtk_sink_bytes(sink, RETICK_BLOB, address, count * element->size);
        return;
    }
    rtk_sink_open(sink, RETICK_LIST);
    if (is_number(element)) {
        rtk_sink_numbers(sink, element, address, count);
    } else {
        for (uint64_t i = 0; i < count; i++) {
            put_value(sink, element, address + i * element->size);
        }
    }
    rtk_sink_close(sink, count * RETICK_WORD_ELEMENT);
}

static bool put_member_value(rtk_value_sink *sink, const rtk_plan_member *member, uintptr_t owner)
{
    const uintptr_t address = rtk_member_address(member, owner);
    if (address != 0 && member->bit_size != 0) {
        rtk_sink_bit_field(sink, member, address);
        return true;
    }
    return address != 0 ? put_value(sink, rtk_type_at(member->type), address) : put_null(sink);
}

/* A cosmetic member is shown only if it owns nothing. Returns what its name adds to the word. */
static uint64_t put_member(rtk_value_sink *sink, const rtk_plan_member *member, uintptr_t owner)
{
    const rtk_plan_type *type = rtk_type_at(member->type);
    if ((member->flags & RETICK_COSMETIC) != 0 &&
        (!sink->wants_cosmetic || (type->flags & RTK_TYPE_LEADS_ON) != 0)) {
        return 0;
    }
    rtk_slot *const outer = sink->slot;
    if (sink->kind == RTK_SINK_SURVEY) {
        sink->slot = rtk_survey_slot(outer, rtk_text_at(member->name), member->word);
    }
    rtk_sink_name(sink, rtk_text_at(member->name), member->flags);
    const rtk_member_name name = {sink->member, rtk_text_at(member->name)};
    sink->member = &name;
    const bool is_present = put_member_value(sink, member, owner);
    sink->member = name.outer;
    sink->slot = outer;
    if (!is_present && sink->kind == RTK_SINK_CHECKSUM) {
        sink->count--;
    }
    return is_present && sink->kind != RTK_SINK_SURVEY ? member->word : 0;
}

static void put_struct(rtk_value_sink *sink, const rtk_plan_type *type, uintptr_t address)
{
    const rtk_plan_member *member = rtk_members_of(type);
    const bool is_list = (type->flags & RTK_TYPE_AS_LIST) != 0;
    const bool is_quick = sink->kind == RTK_SINK_CHECKSUM && !is_list;
    uint64_t keys = 0;
    if ((type->flags & RTK_TYPE_LIBRARY) != 0) {
        rtk_sink_note(sink, RTK_SLOT_LIBRARY);
    }
    rtk_sink_open(sink, is_list ? RETICK_LIST : RETICK_STRUCT);
    for (const rtk_plan_member *end = member + type->member_count; member < end; member++) {
        if (is_quick && member->is_plain_number) {
            rtk_sink_word(sink, rtk_number_word(rtk_type_at(member->type),
                                                address + (uintptr_t)member->offset));
            keys += member->word;
        } else if (is_list) {
            put_member_value(sink, member, address);
            keys += RETICK_WORD_ELEMENT;
        } else {
            keys += put_member(sink, member, address);
        }
    }
    rtk_sink_close(sink, keys);
}

static bool put_choice(rtk_value_sink *sink, const rtk_plan_type *type, uintptr_t address)
{
    const rtk_plan_member *chosen = rtk_chosen_member(type, address);
    if (chosen == NULL) {
        return put_value(sink, rtk_type_at(type->element), address);
    }
    if ((type->flags & RTK_TYPE_UNNAMED) != 0) {
        return put_member_value(sink, chosen, address);
    }
    rtk_sink_open(sink, RETICK_CHOICE);
    rtk_sink_name(sink, rtk_text_at(chosen->name), 0);
    put_member_value(sink, chosen, address);
    rtk_sink_close(sink, chosen->word);
    return true;
}

static uint64_t word_of(const char *name)
{
    return retick_text_word(name, strlen(name));
}

/* The members of a named struct go by that type, wherever it hangs. */
static bool put_object(rtk_value_sink *sink, const rtk_object *object, uintptr_t cell)
{
    const rtk_plan_type *type = object->type;
    const char *name = rtk_text_at(type->name);
    const uint32_t parent = sink->parent;
    const uint32_t child = sink->child;
    rtk_slot *const outer = sink->slot;
    const rtk_member_name *const outer_name = sink->member;
    const rtk_member_name own_name = {NULL, name};
    bool is_present = true;
    sink->parent = (uint32_t)(object - found->items);
    sink->child = object->first_child;
    if (type->kind == RTK_KIND_STRUCT && type->name != 0 && (type->flags & RTK_TYPE_LIBRARY) == 0 &&
        (object->flags & RTK_OBJECT_TABLE) == 0) {
        sink->member = &own_name;
        if (sink->kind == RTK_SINK_SURVEY) {
            rtk_survey_word(outer, object->count);
            sink->slot = rtk_survey_slot(NULL, name, word_of(name));
        }
    }
    if ((object->flags & RTK_OBJECT_LIST) != 0) {
        put_elements(sink, type, object->address, object->count);
    } else if ((object->flags & RTK_OBJECT_RENAMED) != 0) {
        rtk_sink_open(sink, RETICK_CHOICE);
        rtk_sink_source(sink, cell, sizeof cell);
        rtk_sink_name(sink, name, 0);
        put_value(sink, type, object->address);
        rtk_sink_close(sink, word_of(name));
    } else {
        is_present = put_value(sink, type, object->address);
    }
    sink->parent = parent;
    sink->child = child;
    sink->slot = outer;
    sink->member = outer_name;
    return is_present;
}

/* The next child, if this cell owns it. Variables that were reached lie among the children. */
static const rtk_object *take_child(rtk_value_sink *sink, uintptr_t cell)
{
    while (sink->child < found->count &&
           (found->items[sink->child].flags & RTK_OBJECT_TABLE) != 0) {
        sink->child++;
    }
    const rtk_object *child = &found->items[sink->child];
    if (sink->child == found->count || child->parent != sink->parent || child->cell != cell) {
        return NULL;
    }
    sink->child++;
    return child;
}

static void put_list(rtk_value_sink *sink, const rtk_object *first, uintptr_t cell)
{
    uint64_t count = 0;
    rtk_sink_open(sink, RETICK_LIST);
    for (const rtk_object *object = first; object != NULL; object = take_child(sink, cell)) {
        put_object(sink, object, cell);
        count++;
    }
    rtk_sink_close(sink, count * RETICK_WORD_ELEMENT);
}

static uintptr_t without_unset_bytes(uintptr_t word)
{
    for (uintptr_t byte = UINT8_MAX; byte != 0; byte <<= 8) {
        if ((word & byte) == (RTK_UNSET & byte)) {
            word &= ~byte;
        }
    }
    return word;
}

static bool put_unowned(rtk_value_sink *sink, const rtk_plan_type *target, uintptr_t cell)
{
    uintptr_t address = rtk_load_pointer(cell);
    /* A pool's bytes may be read as pointers (pools.c), and then some are only partly set. */
    if (sink->kind == RTK_SINK_SURVEY && without_unset_bytes(address) != address &&
        !rtk_readable(address, 1)) {
        rtk_sink_note(sink, RTK_SLOT_UNSET);
        address = without_unset_bytes(address);
    }
    if (address == 0) {
        rtk_sink_null(sink);
    } else if ((target->flags & RTK_TYPE_CHAR) != 0 && rtk_object_at(address) == NULL &&
               rtk_heap_at(address) != RTK_HEAP_FREED && rtk_readable(address, 1) &&
               (address < rtk_game.dead_stack[0] || address >= rtk_game.dead_stack[1])) {
        rtk_sink_bytes(sink, RETICK_STRING, address, rtk_readable_text(address, MAX_TEXT));
        return true;
    } else {
        rtk_sink_reference(sink, address, target);
    }
    rtk_sink_source(sink, cell, sizeof cell);
    return address != 0;
}

/* A pointer or a vector. */
static bool put_pointer(rtk_value_sink *sink, const rtk_plan_type *type, uintptr_t cell)
{
    const rtk_object *object = take_child(sink, cell);
    if (object == NULL || (object->flags & RTK_OBJECT_FAR) != 0) {
        return put_unowned(sink, rtk_type_at(type->element), cell);
    }
    if ((object->flags & RTK_OBJECT_UNSIZED) != 0) {
        rtk_sink_note(sink, RTK_SLOT_UNSIZED);
    }
    if ((object->flags & RTK_OBJECT_ELEMENT) != 0) {
        put_list(sink, object, cell);
        return true;
    }
    return put_object(sink, object, cell);
}

static bool is_simple_key(const rtk_plan_type *type)
{
    return type->kind == RTK_KIND_STRING || type->kind == RTK_KIND_SHORT_STRING ||
           (is_number(type) && type->number != RETICK_F32 && type->number != RETICK_F64);
}

static void put_entries(rtk_value_sink *sink, const rtk_plan_type *type, uintptr_t cell)
{
    const rtk_plan_type *element = rtk_type_at(type->element);
    const bool is_map = (type->flags & RTK_TYPE_MAP) != 0;
    retick_put_open(sink->tree, is_map ? RETICK_MAP : RETICK_SET);
    const uint32_t parent = sink->parent;
    for (const rtk_object *entry = NULL; (entry = take_child(sink, cell)) != NULL;) {
        const uint32_t child = sink->child;
        sink->parent = (uint32_t)(entry - found->items);
        sink->child = entry->first_child;
        if (is_map) {
            put_member_value(sink, &rtk_members_of(element)[0], entry->address);
            put_member_value(sink, &rtk_members_of(element)[1], entry->address);
        } else {
            put_value(sink, element, entry->address);
        }
        sink->parent = parent;
        sink->child = child;
    }
    retick_put_close(sink->tree);
}

static bool put_container(rtk_value_sink *sink, const rtk_plan_type *type, uintptr_t cell)
{
    const rtk_object *container = take_child(sink, cell);
    if (container == NULL) {
        return put_null(sink);
    }
    const rtk_plan_type *element = rtk_type_at(type->element);
    const uint32_t shape = type->flags & (RTK_TYPE_MAP | RTK_TYPE_SET | RTK_TYPE_MULTI);
    const bool has_keys =
        (shape == RTK_TYPE_MAP && is_simple_key(rtk_type_at(rtk_members_of(element)->type))) ||
        ((shape & RTK_TYPE_SET) != 0 && is_simple_key(element));
    const uint32_t parent = sink->parent;
    const uint32_t child = sink->child;
    sink->parent = (uint32_t)(container - found->items);
    sink->child = container->first_child;
    if (has_keys && sink->kind == RTK_SINK_TREE) {
        put_entries(sink, type, cell);
    } else if (has_keys && sink->kind == RTK_SINK_CHECKSUM) {
        sink->needs_tree = true;
    } else {
        put_list(sink, take_child(sink, cell), cell);
    }
    sink->parent = parent;
    sink->child = child;
    return true;
}

static bool put_string(rtk_value_sink *sink, const rtk_plan_type *type, uintptr_t address)
{
    uintptr_t bytes = 0;
    size_t size = 0;
    if (!rtk_string_bytes(type, address, &bytes, &size)) {
        return put_null(sink);
    }
    rtk_sink_bytes(sink, rtk_type_at(type->element)->size == 1 ? RETICK_STRING : RETICK_BLOB, bytes,
                   size);
    return true;
}

static void put_word(rtk_value_sink *sink, const rtk_plan_type *type, uintptr_t address)
{
    const uintptr_t value = rtk_load_pointer(address);
    if (rtk_global_at(value) != NULL || (value > UINT32_MAX && rtk_readable(value, 1)) ||
        rtk_heap_at(value) != RTK_HEAP_UNKNOWN) {
        put_unowned(sink, rtk_type_at(0), address);
    } else {
        rtk_sink_numbers(sink, type, address, 1);
    }
}

static bool put_value(rtk_value_sink *sink, const rtk_plan_type *type, uintptr_t address)
{
    switch (type->kind) {
    case RTK_KIND_NUMBER:
    case RTK_KIND_ENUM:
        rtk_sink_numbers(sink, type, address, 1);
        return true;
    case RTK_KIND_SCALED:
        rtk_sink_bits(sink, rtk_type_at(type->element),
                      (uint64_t)(*(const uint8_t *)address * type->at[0] + type->at[1]));
        rtk_sink_source(sink, address, 1);
        return true;
    case RTK_KIND_BYTES:
        rtk_sink_bytes(sink, RETICK_BLOB, address, type->count);
        return true;
    case RTK_KIND_WORD:
        put_word(sink, type, address);
        return true;
    case RTK_KIND_STRUCT:
        put_struct(sink, type, address);
        return true;
    case RTK_KIND_ARRAY:
        if ((type->flags & RTK_TYPE_OPEN_ENDED) != 0 && type->operand == 0 &&
            rtk_block_ending_in(type, address) == NULL) {
            rtk_sink_note(sink, RTK_SLOT_UNSIZED);
        }
        put_elements(sink, rtk_type_at(type->element), address, rtk_array_length(type, address));
        return true;
    case RTK_KIND_POINTER:
    case RTK_KIND_VECTOR:
        return put_pointer(sink, type, address);
    case RTK_KIND_CHOICE:
        return put_choice(sink, type, address);
    case RTK_KIND_MOVED:
        return put_value(sink, rtk_type_at(type->element), address + (uintptr_t)type->at[0]);
    case RTK_KIND_STRING:
    case RTK_KIND_SHORT_STRING:
        return put_string(sink, type, address);
    case RTK_KIND_BITS:
        rtk_sink_bit_vector(sink, type, address);
        return true;
    case RTK_KIND_DEQUE:
    case RTK_KIND_NODES:
    case RTK_KIND_TREE:
        return put_container(sink, type, address);
    case RTK_KIND_MISSING:
        rtk_sink_note(sink, RTK_SLOT_MISSING);
        return put_null(sink);
    default:
        return put_null(sink);
    }
}

static bool put_root(rtk_value_sink *sink, const rtk_object_table *table)
{
    const rtk_member_name whole = {NULL, table->name};
    const rtk_member_name part = {&whole, table->member};
    sink->member = table->member != NULL ? &part : &whole;
    const bool is_present =
        table->object != 0 ? put_object(sink, &found->items[table->object], 0) : put_null(sink);
    sink->member = NULL;
    return is_present;
}

/* A table is one root, or a struct of the roots that are parts of one variable. With none, it is
 * the list of far objects. */
static void put_table(rtk_value_sink *sink, const rtk_object_table *roots, uint32_t count)
{
    if (count == 1 && roots->member == NULL) {
        put_root(sink, roots);
        return;
    }
    uint64_t keys = 0;
    rtk_sink_open(sink, count > 0 ? RETICK_STRUCT : RETICK_LIST);
    for (uint32_t i = 0; i < count; i++) {
        rtk_sink_name(sink, roots[i].member, 0);
        if (put_root(sink, &roots[i])) {
            keys += word_of(roots[i].member);
        } else if (sink->kind == RTK_SINK_CHECKSUM) {
            sink->count--;
        }
    }
    for (uint32_t i = 1; count == 0 && i < found->count; i++) {
        if ((found->items[i].flags & RTK_OBJECT_FAR) != 0) {
            put_object(sink, &found->items[i], found->items[i].cell);
            keys += RETICK_WORD_ELEMENT;
        }
    }
    rtk_sink_close(sink, keys);
}

static rtk_value_sink *fresh_sink(rtk_sink_kind kind, retick_tree *tree)
{
    static rtk_value_sink sink;
    sink.kind = kind;
    sink.tree = tree;
    sink.wants_cosmetic = (retick_tree_wants(tree) & RETICK_TREE_COSMETIC) != 0;
    sink.needs_tree = false;
    sink.count = 0;
    return &sink;
}

static void put_state_table(retick_recorder *recorder, const char *name,
                            const rtk_object_table *roots, uint32_t count)
{
    if (count == 1 && roots->member == NULL && roots->object != 0 &&
        rtk_put_rows(recorder, name, &found->items[roots->object])) {
        return;
    }
    retick_tree *tree = retick_state_begin(recorder, name);
    if (tree != NULL) {
        tree->allows_repeated_keys = true; /* as the free slots of a pool have */
    }
    if ((retick_tree_wants(tree) & RETICK_TREE_WORDS) != 0) {
        rtk_value_sink *sink = fresh_sink(RTK_SINK_CHECKSUM, tree);
        put_table(sink, roots, count);
        rtk_sink_flush(sink);
        if (sink->needs_tree) {
            retick_tree_restart(tree);
        }
    }
    if (tree != NULL && (retick_tree_wants(tree) & RETICK_TREE_WORDS) == 0) {
        put_table(fresh_sink(RTK_SINK_TREE, tree), roots, count);
    }
    retick_tree_end(tree);
}

static void survey_table(retick_recorder *recorder, const char *name, const rtk_object_table *roots,
                         uint32_t count)
{
    (void)recorder;
    rtk_value_sink *sink = fresh_sink(RTK_SINK_SURVEY, NULL);
    sink->slot = rtk_survey_table(name, word_of(name));
    put_table(sink, roots, count);
}

static void for_each_table(retick_recorder *recorder,
                           void (*put)(retick_recorder *, const char *, const rtk_object_table *,
                                       uint32_t))
{
    if (found->overflowed) {
        rtk_agent_fail("the state has more than 4 million objects; name less of it with --state");
    }
    for (uint32_t first = 0, end = 0; first < found->table_count; first = end) {
        while (end < found->table_count && found->tables[end].name == found->tables[first].name) {
            end++;
        }
        put(recorder, found->tables[first].name, &found->tables[first], end - first);
    }
    if (found->far_count > 0) {
        put(recorder, "(far)", NULL, 0);
    }
}

void rtk_put_state(retick_recorder *recorder)
{
    for_each_table(recorder, put_state_table);
}

void rtk_put_survey(void)
{
    for_each_table(NULL, survey_table);
}
