/* Reads what a type leaves open until run time: lengths, tags, vtables. */
#include "replay/attach/agent/agent.h"

uint64_t rtk_load_integer(uintptr_t address, size_t size, bool is_signed)
{
    uint64_t bits = 0;
    if (size == sizeof(uint32_t)) {
        uint32_t word = 0;
        memcpy(&word, (const void *)address, sizeof word);
        bits = word;
    } else if (size == sizeof(uint64_t)) {
        return rtk_load_pointer(address);
    } else {
        for (size_t i = 0; i < size; i++) {
            bits |= (uint64_t)((const uint8_t *)address)[i] << 8 * i;
        }
    }
    const uint64_t sign = is_signed && size > 0 ? UINT64_C(1) << (8 * size - 1) : 0;
    return (bits ^ sign) - sign;
}

bool rtk_is_signed(const rtk_plan_type *type)
{
    return type->number == RETICK_I8 || type->number == RETICK_I16 || type->number == RETICK_I32 ||
           type->number == RETICK_I64;
}

uint64_t rtk_load_member_bits(const rtk_plan_member *member, uintptr_t address)
{
    uint64_t bits = 0;
    for (uint32_t i = 0; i < member->bit_size; i++) {
        const uint32_t at = member->bit_offset + i;
        bits |= (uint64_t)(((const uint8_t *)address)[at / 8] >> at % 8 & 1) << i;
    }
    const uint64_t sign = (uint64_t)rtk_is_signed(rtk_type_at(member->type))
                          << (member->bit_size - 1);
    return (bits ^ sign) - sign;
}

uintptr_t rtk_location_address(uint32_t index, uintptr_t self)
{
    const rtk_location *place = &rtk_game.places[index];
    uintptr_t address = self;
    if (place->origin == RTK_ORIGIN_MODULE) {
        address = rtk_game.bases[place->index];
    } else if (place->origin == RTK_ORIGIN_ARGUMENT) {
        address = (uintptr_t)&rtk_game.arguments[place->index];
    }
    address += (uintptr_t)place->offsets[0];
    for (uint32_t i = 1; i <= place->dereferences; i++) {
        address = rtk_try_pointer(address);
        if (address == 0 || rtk_heap_at(address) == RTK_HEAP_FREED) {
            return 0;
        }
        address += (uintptr_t)place->offsets[i];
    }
    return address;
}

static uint64_t operand_value(uint32_t index, uintptr_t self)
{
    const rtk_location *place = &rtk_game.places[index];
    if (place->origin == RTK_ORIGIN_CONSTANT) {
        return (uint64_t)place->offsets[0];
    }
    const uintptr_t address = rtk_location_address(index, self);
    if (address == 0 || !rtk_readable(address, place->size)) {
        return 0;
    }
    const uint64_t value = rtk_load_integer(address, place->size, place->is_signed);
    const rtk_global *function = place->is_function ? rtk_global_at(value) : NULL;
    return function != NULL ? function->symbol->word : value;
}

uint64_t rtk_location_length(uint32_t place, uintptr_t self)
{
    const uint64_t length = operand_value(place, self);
    return length <= UINT32_MAX ? length : 0;
}

/* Bytes are left alone: a game's own allocator ends its header in them, and hands them out. */
const rtk_object *rtk_block_ending_in(const rtk_plan_type *array, uintptr_t address)
{
    const rtk_object *object = rtk_object_at(address - 1);
    return object != NULL && (object->flags & RTK_OBJECT_LIST) == 0 &&
                   rtk_type_at(array->element)->size > 1 &&
                   object->address + object->size - address < sizeof(uintptr_t) &&
                   rtk_heap_at(object->address) == RTK_HEAP_START
               ? object
               : NULL;
}

uint64_t rtk_array_length(const rtk_plan_type *array, uintptr_t address)
{
    if (array->operand == 0) {
        const rtk_object *block =
            (array->flags & RTK_TYPE_OPEN_ENDED) != 0 ? rtk_block_ending_in(array, address) : NULL;
        const size_t size = block != NULL ? rtk_heap_block_size(block->address) : 0;
        return block != NULL && size > block->size
                   ? (size - block->size) / rtk_type_at(array->element)->size
                   : array->count;
    }
    const uint64_t length = rtk_location_length(array->operand, address);
    if ((array->flags & RTK_TYPE_OPEN_ENDED) != 0) {
        return rtk_readable(address, length * rtk_type_at(array->element)->size) ? length : 0;
    }
    return length < array->count ? length : array->count;
}

const rtk_plan_member *rtk_chosen_member(const rtk_plan_type *choice, uintptr_t address)
{
    const int64_t value = (int64_t)operand_value(choice->operand, address);
    const rtk_plan_member *members = rtk_members_of(choice);
    for (uint32_t i = 0; i < choice->member_count; i++) {
        if (members[i].value == value) {
            return &members[i];
        }
    }
    return NULL;
}

uintptr_t rtk_virtual_member_address(const rtk_plan_member *member, uintptr_t owner)
{
    const uintptr_t derived = owner + (uintptr_t)member->value;
    const uintptr_t distance = rtk_try_pointer(rtk_load_pointer(derived) - member->vtable_slot);
    const uintptr_t address = derived + distance + (uintptr_t)member->offset;
    return rtk_readable(address, rtk_type_at(member->type)->size) ? address : 0;
}

const rtk_plan_type *rtk_real_type(const rtk_plan_type *type, uintptr_t *address)
{
    const rtk_plan_type *real = NULL;
    uintptr_t start = *address;
    if (type->real_type != 0) {
        const rtk_plan_member *chosen = rtk_chosen_member(rtk_type_at(type->real_type), start);
        real = chosen != NULL ? rtk_type_at(chosen->type) : NULL;
    } else if ((type->flags & RTK_TYPE_POLYMORPHIC) != 0) {
        /* Two words before its address point, a vtable has the offset to the whole object. */
        const uintptr_t top = rtk_load_pointer(start) - 2 * sizeof(uintptr_t);
        const rtk_global *vtable = rtk_global_at(top);
        if (vtable != NULL && vtable->symbol->kind == RTK_SYMBOL_VTABLE) {
            real = rtk_type_at(vtable->symbol->type);
            start += rtk_try_pointer(top);
        }
    }
    if (real == NULL || !rtk_readable(start, real->size)) {
        return type;
    }
    *address = start;
    return real;
}

bool rtk_string_bytes(const rtk_plan_type *type, uintptr_t address, uintptr_t *bytes, size_t *size)
{
    const uint8_t first = *(const uint8_t *)address;
    const size_t width = rtk_type_at(type->element)->size;
    if (type->kind == RTK_KIND_SHORT_STRING && (first & 1) == 0) {
        *bytes = address + width;
        *size = (size_t)(first >> 1) * width;
        return *size < type->size;
    }
    const uint64_t length = rtk_load_pointer(address + (uintptr_t)type->at[1]);
    *bytes = rtk_load_pointer(address + (uintptr_t)type->at[0]);
    *size = length * width;
    return length <= INT32_MAX &&
           (length == 0 || (rtk_heap_at(*bytes) != RTK_HEAP_FREED && rtk_readable(*bytes, *size)));
}
