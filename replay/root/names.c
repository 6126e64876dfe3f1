/* Names the place of a clue as the source does, and writes its values as their type has them.
 *
 * A global has its symbol, and a local is found among the variables in scope. A block of the heap
 * has no name, so it gets that of a pointer to it: a local one, or the one that the step's address
 * was computed from. */
#include "replay/root/search.h"

#include "support/text/escape.h"
#include "support/text/number.h"

#include <inttypes.h>

enum { MAX_POINTERS = 3, MAX_ADDRESS_STEPS = 24, MAX_STEPS_TO_STACK = 400 };

typedef struct thread_at {
    rtk_log_pair *pair;
    uint32_t side;
    rtk_step step;
} thread_at;

/* The stack pointer is not logged, but a near step that uses it gives it away. */
static bool stack_pointer_at(const rtk_step_log *log, rtk_step step, uint64_t *value)
{
    for (uint32_t i = 0; i < MAX_STEPS_TO_STACK && step != RTK_NO_STEP;
         i++, step = rtk_step_previous_in_call(log, step)) {
        const rtk_instruction *instruction = rtk_step_instruction(log, step);
        const uint32_t call = rtk_call_made_at(log, step);
        if (call != RTK_NO_CALL && !log->calls.items[call].is_tail) {
            *value = log->calls.items[call].stack + log->machine->return_address_size;
            return true;
        }
        for (uint32_t k = 0; k < instruction->operand_count; k++) {
            if ((instruction->operands[k].flags & RTK_OPERAND_ON_STACK) != 0) {
                *value = rtk_operand_access(log, step, k).whole.start -
                         (uint64_t)instruction->displacement;
                return true;
            }
        }
    }
    return false;
}

static bool read_register(const rtk_thread_view *view, uint32_t dwarf_number, uint64_t *value)
{
    const thread_at *at = view->user;
    rtk_step_log *log = &at->pair->logs[at->side];
    for (uint32_t reg = 0; reg < RTK_MAX_REGISTERS; reg++) {
        if (log->machine->dwarf_numbers[reg] == (int32_t)dwarf_number) {
            return reg == log->machine->stack_pointer
                       ? stack_pointer_at(log, at->step, value)
                       : rtk_value_before(log, at->step, rtk_register_location(reg, RTK_WORD_SIZE),
                                          value);
        }
    }
    return false;
}

static bool read_pointer(const rtk_thread_view *view, uint64_t address, uint64_t *value)
{
    const thread_at *at = view->user;
    return rtk_value_before(&at->pair->logs[at->side], at->step,
                            (rtk_location){address, RTK_WORD_SIZE, true}, value);
}

static bool name_from_locals(thread_at at, uint64_t address, rtk_variable *variable)
{
    const rtk_step_log *log = &at.pair->logs[at.side];
    const rtk_loaded_file *module = rtk_step_site(log, at.step)->module;
    if (module == NULL) {
        return false;
    }
    const rtk_thread_view view = {rtk_step_instruction(log, at.step)->address - module->place.bias,
                                  rtk_step_call_of(log, at.step)->stack +
                                      log->machine->return_address_size,
                                  read_register, read_pointer, &at};
    return rtk_variable_at_address(rtk_code_file_info(module->file), &view, address, variable);
}

static bool name_memory(thread_at at, uint64_t address, uint32_t depth, rtk_variable *variable);

static void queue_inputs(const rtk_step_inputs *inputs, rtk_input_role role, rtk_step_input *queue,
                         uint32_t *count)
{
    for (uint32_t i = 0; i < inputs->count && *count < MAX_ADDRESS_STEPS; i++) {
        if (inputs->items[i].role == role && inputs->items[i].part.size == RTK_WORD_SIZE) {
            queue[(*count)++] = inputs->items[i];
        }
    }
}

/* Goes back through the step's address to a load of a pointer into the same block. */
static bool name_from_pointer(thread_at at, uint64_t address, uint32_t depth,
                              rtk_variable *variable)
{
    rtk_step_log *log = &at.pair->logs[at.side];
    const rtk_heap_block *block = rtk_object_at(at.pair, at.side, at.step, address).block;
    rtk_step_input queue[MAX_ADDRESS_STEPS];
    rtk_step_inputs inputs;
    uint32_t count = 0;
    rtk_inputs_of(log, (rtk_step_access){at.step, NULL, {0}}, (rtk_location){0}, &inputs);
    queue_inputs(&inputs, RTK_INPUT_ADDRESS, queue, &count);
    for (uint32_t i = 0; i < count && block != NULL; i++) {
        const rtk_step_input input = queue[i];
        uint64_t pointer = 0;
        if (!rtk_value_read(log, input.access, input.part, &pointer) || pointer < block->start ||
            pointer > block->start + block->size) {
            continue;
        }
        const thread_at load = {at.pair, at.side, input.access.step};
        if (input.part.is_memory && pointer <= address &&
            name_memory(load, input.part.start, depth + 1, variable) &&
            (!variable->is_in_container || pointer == block->start) &&
            rtk_variable_follow(variable, address - pointer)) {
            return true;
        }
        /* Further back lies whatever held the pointer before, such as an allocator's free list. */
        if (input.part.is_memory &&
            rtk_object_at(at.pair, at.side, load.step, input.part.start).owner == NULL) {
            continue;
        }
        const rtk_step_access write = rtk_last_write(log, input.part, input.access.step);
        if (write.step != RTK_NO_STEP) {
            rtk_inputs_of(log, write, rtk_location_overlap(write.whole, input.part), &inputs);
            queue_inputs(&inputs, RTK_INPUT_DATA, queue, &count);
        }
    }
    return false;
}

static bool name_memory(thread_at at, uint64_t address, uint32_t depth, rtk_variable *variable)
{
    rtk_step_log *log = &at.pair->logs[at.side];
    const rtk_object object = rtk_object_at(at.pair, at.side, at.step, address);
    const thread_at in_game = {at.pair, at.side, rtk_step_in_game(log, at.step)};
    if (object.kind == RTK_OBJECT_GLOBAL) {
        const uint64_t near =
            rtk_step_instruction(log, in_game.step != RTK_NO_STEP ? in_game.step : at.step)
                ->address -
            object.module->place.bias;
        return !object.module->file->is_system &&
               rtk_variable_at_offset(rtk_code_file_info(object.module->file), object.offset, near,
                                      variable);
    }
    if (in_game.step != RTK_NO_STEP && name_from_locals(in_game, address, variable)) {
        return true;
    }
    if (object.owner == NULL) {
        return depth < MAX_POINTERS && name_from_pointer(at, address, depth, variable);
    }
    while (at.step != RTK_NO_STEP && rtk_step_call_of(log, at.step) != object.owner) {
        at.step = rtk_step_call_of(log, at.step)->made_at;
    }
    return at.step != RTK_NO_STEP && name_from_locals(at, address, variable);
}

/* A variable is in its register from the step after the one that writes it. */
static bool name_register(thread_at at, rtk_location where, rtk_variable *variable)
{
    const rtk_step_log *log = &at.pair->logs[at.side];
    const rtk_instruction *instruction = rtk_step_instruction(log, at.step);
    const rtk_loaded_file *module = rtk_step_site(log, at.step)->module;
    const int32_t number = log->machine->dwarf_numbers[rtk_location_register(where)];
    return module != NULL && number >= 0 && where.start % RTK_REGISTER_SIZE == 0 &&
           rtk_variable_in_register(rtk_code_file_info(module->file),
                                    instruction->address + instruction->length - module->place.bias,
                                    (uint32_t)number, variable);
}

static uint32_t lowest_differing_byte(const rtk_difference *difference)
{
    const uint64_t differing =
        difference->has_values ? difference->values[0] ^ difference->values[1] : 0;
    return differing != 0 ? rtk_lowest_bit(differing) / 8 : 0;
}

static uint32_t side_of(const rtk_search *search, const rtk_difference *difference)
{
    return difference->before[search->query->suspect] != RTK_NO_STEP ? search->query->suspect
                                                                     : !search->query->suspect;
}

bool rtk_variable_of(rtk_search *search, const rtk_difference *difference, rtk_variable *variable)
{
    for (uint32_t i = 0, side = side_of(search, difference); i < 2; i++, side = !side) {
        const thread_at at = {difference->pair, side, difference->before[side]};
        const rtk_location where = difference->where[side];
        if (at.step != RTK_NO_STEP && where.size > 0 &&
            (where.is_memory
                 ? name_memory(at, where.start + lowest_differing_byte(difference), 0, variable)
                 : name_register(at, where, variable))) {
            return true;
        }
    }
    return false;
}

static void put_value(rtk_buffer *out, uint64_t bits, uint64_t size, rtk_scalar_kind kind)
{
    const uint64_t sign = (uint64_t)1 << (8 * size - 1);
    double wide = 0;
    float narrow = 0;
    memcpy(&wide, &bits, sizeof wide);
    memcpy(&narrow, &bits, sizeof narrow);
    if (kind == RTK_SCALAR_FLOAT && (size == sizeof wide || size == sizeof narrow)) {
        char text[RTK_NUMBER_SIZE];
        const rtk_span printed = rtk_number_print(size == sizeof wide ? wide : (double)narrow,
                                                  size == sizeof narrow, text);
        rtk_put_bytes(out, printed.data, printed.size);
    } else if (kind == RTK_SCALAR_POINTER) {
        rtk_put_format(out, bits != 0 ? "0x%" PRIx64 : "null", bits);
    } else if (kind == RTK_SCALAR_UNSIGNED) {
        rtk_put_format(out, "%" PRIu64, bits);
    } else {
        rtk_put_format(out, "%" PRId64, (int64_t)((bits ^ sign) - sign));
    }
}

/* Widens or narrows a difference in memory to the whole of one variable. */
static bool fit_to_variable(rtk_difference *difference, const rtk_variable *variable,
                            bool is_written)
{
    const int64_t shift = (int64_t)lowest_differing_byte(difference) - variable->byte;
    rtk_difference fitted = *difference;
    if (variable->size == 0 || variable->size > RTK_WORD_SIZE) {
        return false;
    }
    for (uint32_t side = 0; side < 2; side++) {
        rtk_step_log *log = &difference->pair->logs[side];
        const rtk_step step = difference->before[side];
        fitted.where[side] =
            rtk_location_part(difference->where[side], (uint64_t)shift, variable->size);
        if (shift >= 0 && (uint64_t)shift + variable->size <= difference->where[side].size) {
            fitted.values[side] = difference->values[side] >> 8 * shift &
                                  UINT64_MAX >> 8 * (RTK_WORD_SIZE - variable->size);
        } else if (step == RTK_NO_STEP || step == rtk_step_thread_of(log, step)->last ||
                   !rtk_value_before(log, is_written ? rtk_step_next(log, step) : step,
                                     fitted.where[side], &fitted.values[side])) {
            return false;
        }
    }
    *difference = fitted;
    return true;
}

/* Vector registers move integers too, and those look like floats of absurd sizes. */
static bool looks_like_float(uint64_t bits, uint64_t size)
{
    const uint64_t exponent =
        size == sizeof(float) ? bits >> 23 & 0xff : (bits >> 52 & 0x7ff) - 1023 + 127;
    return bits << (64 - 8 * size + 1) == 0 || (exponent > 127 - 64 && exponent < 127 + 64);
}

/* With no type to go by, the instruction and the values tell. */
static rtk_scalar_kind guess_kind(const rtk_difference *difference, uint32_t side)
{
    const uint64_t size = difference->where[side].size;
    for (uint32_t each = 0; each < 2 && size == RTK_WORD_SIZE; each++) {
        if (difference->before[each] != RTK_NO_STEP &&
            rtk_object_at(difference->pair, each, difference->before[each],
                          difference->values[each])
                    .kind != RTK_OBJECT_NONE) {
            return RTK_SCALAR_POINTER;
        }
    }
    const bool is_float =
        rtk_step_instruction(&difference->pair->logs[side], difference->before[side])->is_float &&
        size >= sizeof(float) && looks_like_float(difference->values[0], size) &&
        looks_like_float(difference->values[1], size);
    return is_float ? RTK_SCALAR_FLOAT : RTK_SCALAR_UNKNOWN;
}

void rtk_name_difference(rtk_search *search, const rtk_difference *difference, bool is_written,
                         const char **name, const char *values[2])
{
    rtk_variable variable;
    rtk_difference fitted = *difference;
    const bool is_named = rtk_variable_of(search, difference, &variable);
    *name = is_named ? rtk_finding_copy(search->finding, variable.name) : NULL;
    if (!difference->where[0].is_memory &&
        rtk_mode_mask(&difference->pair->logs[0], difference->where[0]) != 0) {
        *name = "the floating-point mode";
        return;
    }
    if (!difference->has_values || difference->where[0].size == 0) {
        return;
    }
    const bool is_typed = is_named && variable.kind != RTK_SCALAR_UNKNOWN &&
                          fit_to_variable(&fitted, &variable, is_written);
    const rtk_scalar_kind kind =
        is_typed ? variable.kind : guess_kind(difference, side_of(search, difference));
    for (uint32_t side = 0; side < 2; side++) {
        rtk_buffer text = {0};
        put_value(&text, fitted.values[side], fitted.where[side].size, kind);
        values[side] = rtk_finding_copy(search->finding, rtk_buffer_string(&text));
        rtk_buffer_free(&text);
    }
}
