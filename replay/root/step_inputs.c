/* Narrows a step's inputs to the bytes on which some bytes of its output depend, so that a
 * difference in one lane of a vector does not lead to its neighbours. */
#include "replay/root/values.h"

enum { SMALLEST_LANE = 4 };

static void add_input(rtk_step_inputs *inputs, rtk_input_role role, rtk_step_access read,
                      uint64_t offset, uint64_t size)
{
    const uint64_t whole =
        (read.operand->flags & RTK_OPERAND_COUNTED) != 0 ? read.whole.size : read.operand->size;
    const uint64_t end = offset + size < whole ? offset + size : whole;
    for (; offset < end && inputs->count < RTK_MAX_INPUTS; offset += RTK_WORD_SIZE) {
        const uint64_t piece = end - offset < RTK_WORD_SIZE ? end - offset : RTK_WORD_SIZE;
        inputs->items[inputs->count++] =
            (rtk_step_input){role, read, rtk_location_part(read.whole, offset, piece)};
    }
}

/* A shuffle's output came from whichever lanes held the same value. */
static void add_equal_lanes(rtk_step_log *log, rtk_step_inputs *inputs, rtk_step_access read,
                            uint64_t offset, uint64_t size, uint64_t output)
{
    const uint64_t stride =
        size > SMALLEST_LANE || offset % SMALLEST_LANE + size <= SMALLEST_LANE ? SMALLEST_LANE : 1;
    for (uint64_t at = offset % stride; at + size <= read.operand->size; at += stride) {
        uint64_t value = 0;
        if (rtk_value_read(log, read, rtk_location_part(read.whole, at, size), &value) &&
            value == output) {
            add_input(inputs, RTK_INPUT_DATA, read, at, size);
        }
    }
}

static void add_data(rtk_step_log *log, rtk_step_inputs *inputs, rtk_effect effect,
                     rtk_step_access write, rtk_location part, rtk_step_access read)
{
    const uint64_t offset = part.start - write.whole.start;
    const uint64_t lane = rtk_step_instruction(log, write.step)->lane_size;
    uint64_t output = 0;
    if (effect == RTK_EFFECT_COPY &&
        (offset < read.operand->size || (read.operand->flags & RTK_OPERAND_COUNTED) != 0)) {
        add_input(inputs, RTK_INPUT_DATA, read, offset, part.size);
    } else if (effect == RTK_EFFECT_SELECT && rtk_value_written(log, write, part, &output)) {
        add_equal_lanes(log, inputs, read, offset, part.size, output);
    } else if (effect == RTK_EFFECT_LANES && lane > 0 && offset < read.operand->size) {
        add_input(inputs, RTK_INPUT_DATA, read, offset - offset % lane,
                  (offset % lane + part.size + lane - 1) / lane * lane);
    } else if (effect == RTK_EFFECT_CARRY) {
        add_input(inputs, RTK_INPUT_DATA, read, 0, offset + part.size);
    } else {
        add_input(inputs, RTK_INPUT_DATA, read, 0, read.operand->size);
    }
}

static rtk_input_role role_of(const rtk_step_operand *operand)
{
    if ((operand->flags & RTK_OPERAND_LOCATES) != 0) {
        return RTK_INPUT_ADDRESS;
    }
    return (operand->flags & RTK_OPERAND_CONDITION) != 0 ? RTK_INPUT_CONDITION : RTK_INPUT_DATA;
}

static void add_role(rtk_step_log *log, rtk_step_inputs *inputs, rtk_input_role role,
                     rtk_effect effect, rtk_step_access write, rtk_location part)
{
    const rtk_instruction *instruction = rtk_step_instruction(log, write.step);
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        const rtk_step_operand *operand = &instruction->operands[i];
        if ((operand->flags & RTK_OPERAND_READ) == 0 || role_of(operand) != role) {
            continue;
        }
        const rtk_step_access read = rtk_operand_access(log, write.step, i);
        if (role == RTK_INPUT_DATA) {
            add_data(log, inputs, effect, write, part, read);
        } else {
            add_input(inputs, role, read, 0, operand->size);
        }
    }
}

void rtk_inputs_of(rtk_step_log *log, rtk_step_access write, rtk_location part,
                   rtk_step_inputs *inputs)
{
    rtk_effect effect = rtk_step_instruction(log, write.step)->effect;
    inputs->count = 0;
    inputs->is_copy = false;
    if (write.operand == NULL) {
        effect = RTK_EFFECT_MIX;
    } else if ((write.operand->flags & RTK_OPERAND_COUNTED) == 0) {
        /* Flags depend on all of the inputs, and bytes that a write only clears on none. */
        const bool is_flags =
            write.operand->at_after == 0 && !write.whole.is_memory && effect != RTK_EFFECT_COPY;
        effect =
            is_flags || (write.operand->flags & RTK_OPERAND_LOCATES) != 0 ? RTK_EFFECT_MIX : effect;
        if (part.start - write.whole.start >= write.operand->size) {
            return;
        }
    }
    add_role(log, inputs, RTK_INPUT_DATA, effect, write, part);
    inputs->is_copy =
        (effect == RTK_EFFECT_COPY || effect == RTK_EFFECT_SELECT) && inputs->count > 0;
    if (inputs->count == 0 && effect == RTK_EFFECT_SELECT) {
        add_role(log, inputs, RTK_INPUT_DATA, RTK_EFFECT_MIX, write, part);
    }
    add_role(log, inputs, RTK_INPUT_CONDITION, effect, write, part);
    add_role(log, inputs, RTK_INPUT_ADDRESS, effect, write, part);
}

bool rtk_copy_source(rtk_step_log *log, rtk_step_access write, rtk_location part,
                     rtk_location *source)
{
    rtk_step_inputs inputs;
    rtk_inputs_of(log, write, part, &inputs);
    if (inputs.is_copy) {
        *source = inputs.items[0].part;
    }
    return inputs.is_copy && (inputs.count == 1 || inputs.items[1].role != RTK_INPUT_DATA);
}
