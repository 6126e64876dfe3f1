/* Names what a pointer points to, as `&sectors[5].origin`: as a hash, and for a dump as text. */
#include "replay/attach/agent/agent.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

enum { SHOWN_OWNERS = 12 };

typedef struct path {
    uint64_t word;
    char *text; /* or null */
    size_t size;
} path;

__attribute__((format(printf, 2, 3))) static void append(path *to, const char *format, ...)
{
    if (to->text != NULL && to->size < RTK_PATH_TEXT - 1) {
        va_list values;
        va_start(values, format);
        to->size +=
            (size_t)vsnprintf(to->text + to->size, RTK_PATH_TEXT - to->size, format, values);
        va_end(values);
    }
}

/* The integer that is the key of an element, or of what it points to. Null if there is none. */
static const rtk_plan_member *key_of(const rtk_plan_type *type, uintptr_t *address)
{
    for (bool may_follow = true; type->kind != RTK_KIND_STRUCT; type = rtk_type_at(type->element)) {
        if (type->kind == RTK_KIND_MOVED) {
            *address += (uintptr_t)type->at[0];
        } else if (type->kind == RTK_KIND_POINTER && may_follow) {
            *address = rtk_try_pointer(*address);
            may_follow = false;
        } else {
            return NULL;
        }
    }
    const rtk_plan_member *key = NULL;
    for (uint32_t i = 0; i < type->member_count; i++) {
        const rtk_plan_member *member = &rtk_members_of(type)[i];
        if ((member->flags & RETICK_KEY) != 0) {
            if (key != NULL || !member->is_plain_number ||
                rtk_type_at(member->type)->number > RETICK_U64) {
                return NULL;
            }
            key = member;
        }
    }
    return key != NULL && rtk_readable(*address, type->size) ? key : NULL;
}

/* The word goes by the index even so, since keys change no checksum. */
static void step_to_element(path *to, uint64_t index, const rtk_plan_type *type, uintptr_t address)
{
    to->word = rtk_stir(to->word, index);
    const rtk_plan_member *key = to->text != NULL ? key_of(type, &address) : NULL;
    if (key != NULL) {
        const rtk_plan_type *number = rtk_type_at(key->type);
        const bool is_signed = rtk_is_signed(number);
        append(to, is_signed ? "[%s=%" PRId64 "]" : "[%s=%" PRIu64 "]", rtk_text_at(key->name),
               rtk_load_integer(address + (uintptr_t)key->offset, number->size, is_signed));
    } else if (to->text != NULL) {
        append(to, "[%" PRIu64 "]", index);
    }
}

/* Each unit has a copy of its own of a type. */
static bool is_like(const rtk_plan_type *type, const rtk_plan_type *target)
{
    return target == NULL || target->kind == RTK_KIND_OPAQUE ||
           (type->size == target->size && type->kind == target->kind &&
            (type->kind != RTK_KIND_STRUCT || type->name == target->name));
}

/* Whether a setting says that this member of a union is not the one in use. */
static bool is_inactive(const rtk_plan_type *type, uintptr_t address)
{
    const bool is_ruled = type->kind == RTK_KIND_CHOICE && (type->flags & RTK_TYPE_UNION) != 0;
    const rtk_plan_member *chosen = is_ruled ? rtk_chosen_member(type, address) : NULL;
    return chosen != NULL && chosen->type == 0;
}

static const rtk_plan_member *member_holding(const rtk_plan_type *type, uintptr_t start,
                                             uint64_t offset)
{
    for (uint32_t i = 0; type->kind == RTK_KIND_STRUCT && i < type->member_count; i++) {
        const rtk_plan_member *member = &rtk_members_of(type)[i];
        const rtk_plan_type *inner = rtk_type_at(member->type);
        if (member->vtable_slot == 0 && offset - (uint64_t)member->offset < inner->size &&
            !is_inactive(inner, start + (uintptr_t)member->offset)) {
            return member;
        }
    }
    return NULL;
}

/* Steps into a value as far as the `target` at `address`, which is `offset` bytes into it. A null
 * target means a pointer's cell. Returns whether there is one. A base class has no step, so its
 * pointer names the whole. */
static bool descend(path *to, const rtk_plan_type *type, uintptr_t address, uint64_t offset,
                    const rtk_plan_type *target)
{
    for (;;) {
        const bool has_parts = type->kind == RTK_KIND_STRUCT || type->kind == RTK_KIND_ARRAY ||
                               type->kind == RTK_KIND_MOVED;
        if (offset == 0 && (target != NULL ? is_like(type, target) : !has_parts)) {
            return true;
        }
        const rtk_plan_type *element = rtk_type_at(type->element);
        const rtk_plan_member *member = member_holding(type, address - offset, offset);
        if (member != NULL) {
            to->word = rtk_stir(to->word, member->word);
            append(to, ".%s", rtk_text_at(member->name));
            offset -= (uint64_t)member->offset;
            type = rtk_type_at(member->type);
        } else if (type->kind == RTK_KIND_ARRAY && element->size > 0) {
            step_to_element(to, offset / element->size, element, address - offset % element->size);
            offset %= element->size;
            type = element;
        } else if (type->kind == RTK_KIND_MOVED && offset >= (uint64_t)type->at[0]) {
            offset -= (uint64_t)type->at[0];
            type = element;
        } else {
            return false;
        }
    }
}

/* Where there is no such value, the steps would depend on the layout, so none is kept. */
static void step_into(path *to, const rtk_plan_type *type, uintptr_t address, uint64_t offset,
                      const rtk_plan_type *target)
{
    const path before = *to;
    if (!descend(to, type, address, offset, target)) {
        *to = before;
        if (to->text != NULL && to->size < RTK_PATH_TEXT) {
            to->text[to->size] = '\0';
        }
    }
}

static void step_within(path *to, const rtk_object *object, uintptr_t address,
                        const rtk_plan_type *target)
{
    uint64_t offset = address - object->address;
    if ((object->flags & RTK_OBJECT_LIST) != 0) {
        step_to_element(to, offset / object->type->size, object->type,
                        address - offset % object->type->size);
        offset %= object->type->size;
    }
    if (offset != 0 || object->type != target) {
        step_into(to, object->type, address, offset, target);
    }
}

static void spell_object(path *to, const rtk_object *object, uint32_t owners)
{
    const rtk_object *parent = &rtk_found_objects.items[object->parent];
    if ((object->flags & RTK_OBJECT_TABLE) != 0) {
        const rtk_object_table *table = &rtk_found_objects.tables[object->index];
        append(to, "%s%s%s", table->name, table->member != NULL ? "." : "",
               table->member != NULL ? table->member : "");
    } else if ((object->flags & RTK_OBJECT_FAR) != 0) {
        append(to, "(far)[%" PRIu32 "]", object->index);
    } else if (owners == 0) {
        append(to, "...");
    } else {
        spell_object(to, parent, owners - 1);
        if ((parent->flags & RTK_OBJECT_CONTAINER) == 0) {
            step_within(to, parent, object->cell, NULL);
        }
        if ((object->flags & RTK_OBJECT_ELEMENT) != 0) {
            step_to_element(to, object->index, object->type, object->address);
        }
    }
}

static bool ends_array_at(const rtk_global *global, uintptr_t address, const rtk_plan_type *target)
{
    const rtk_plan_type *type = global != NULL ? rtk_type_at(global->symbol->type) : NULL;
    return type != NULL && type->kind == RTK_KIND_ARRAY && target->kind != RTK_KIND_OPAQUE &&
           global->address + global->symbol->size == address &&
           is_like(rtk_type_at(type->element), target);
}

const rtk_global *rtk_global_pointed_at(uintptr_t address, const rtk_plan_type *target)
{
    const rtk_global *global = rtk_global_at(address);
    path ignored = {0};
    if (global != NULL &&
        (global->address != address || global->symbol->kind == RTK_SYMBOL_FUNCTION ||
         descend(&ignored, rtk_type_at(global->symbol->type), address, 0, target))) {
        return global;
    }
    const rtk_global *before = rtk_global_at(address - 1);
    return ends_array_at(before, address, target) ? before : global;
}

bool rtk_is_heap_end(uintptr_t address)
{
    const rtk_heap_state state = rtk_heap_at(address);
    if (state == RTK_HEAP_START || rtk_heap_at(address - 1) < RTK_HEAP_INSIDE) {
        return false;
    }
    const rtk_object *before = rtk_object_at(address - 1);
    return state != RTK_HEAP_INSIDE ||
           (before != NULL && before->address + before->size == address &&
            rtk_heap_at(before->address) == RTK_HEAP_START &&
            rtk_heap_block_size(before->address) == before->size);
}

static void name_object(path *to, const rtk_object *object, uintptr_t address,
                        const rtk_plan_type *target)
{
    if (to->text != NULL) {
        append(to, "&");
        spell_object(to, object, SHOWN_OWNERS);
    }
    to->word = object->path;
    step_within(to, object, address, target);
}

static void name_global(path *to, const rtk_global *global, uintptr_t address,
                        const rtk_plan_type *target)
{
    const rtk_plan_symbol *symbol = global->symbol;
    to->word = symbol->word;
    append(to, "%s%s", symbol->kind == RTK_SYMBOL_FUNCTION ? "" : "&", rtk_text_at(symbol->name));
    if (symbol->kind != RTK_SYMBOL_FUNCTION) {
        step_into(to, rtk_type_at(symbol->type), address, address - global->address, target);
    }
}

static void name_plainly(path *to, const char *name)
{
    to->word = retick_text_word(name, strlen(name));
    append(to, "%s", name);
}

/* Returns whether something is there that is not compared. */
static bool name_unowned(path *to, uintptr_t address, const rtk_plan_type *target)
{
    Dl_info library;
    if (rtk_heap_at(address) == RTK_HEAP_FREED) {
        name_plainly(to, "(freed)");
    } else if (address + RTK_PAGE < 2 * (uintptr_t)RTK_PAGE) {
        to->word = address;
        append(to, "(%" PRIdPTR ")", (intptr_t)address);
    } else if (address >= rtk_game.dead_stack[0] && address < rtk_game.dead_stack[1]) {
        name_plainly(to, "(left the stack)");
    } else if (!rtk_readable(address, 1)) {
        name_plainly(to, "(invalid)");
    } else if ((target->flags & RTK_TYPE_FUNCTION) != 0 && dladdr((void *)address, &library) != 0 &&
               library.dli_sname != NULL) {
        name_plainly(to, library.dli_sname);
    } else {
        name_plainly(to, "(not followed)");
        return true;
    }
    return false;
}

rtk_reference rtk_reference_to(uintptr_t address, const rtk_plan_type *target, char *text)
{
    path to = {.text = text};
    const rtk_object *object = rtk_object_at(address);
    const rtk_global *global = NULL;
    if (object == NULL || (object->flags & RTK_OBJECT_TABLE) != 0) {
        global = rtk_global_pointed_at(address, target);
    }
    if (object == NULL && global == NULL && rtk_is_heap_end(address)) {
        object = rtk_object_at(address - 1);
    }
    if (global != NULL) {
        name_global(&to, global, address, target);
    } else if (object != NULL) {
        name_object(&to, object, address, target);
    } else {
        const bool is_unfollowed = name_unowned(&to, address, target);
        return (rtk_reference){to.word, is_unfollowed};
    }
    return (rtk_reference){to.word, false};
}
