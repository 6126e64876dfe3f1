/* Looks values up in one side's steps: who wrote a place, what it held, and what a step read. */
#ifndef RTK_ROOT_VALUES_H
#define RTK_ROOT_VALUES_H

#include "replay/root/step_log.h"

enum { RTK_REGISTER_SIZE = 64, RTK_WORD_SIZE = 8, RTK_MAX_INPUTS = 40 };

/* Some bytes of memory, or of the registers laid end to end. */
typedef struct rtk_location {
    uint64_t start;
    uint64_t size;
    bool is_memory;
} rtk_location;

static inline rtk_location rtk_register_location(uint32_t reg, uint32_t size)
{
    return (rtk_location){(uint64_t)reg * RTK_REGISTER_SIZE, size, false};
}

static inline uint32_t rtk_location_register(rtk_location location)
{
    return (uint32_t)(location.start / RTK_REGISTER_SIZE);
}

static inline rtk_location rtk_location_part(rtk_location whole, uint64_t offset, uint64_t size)
{
    return (rtk_location){whole.start + offset, size, whole.is_memory};
}

/* What two locations share; its size is zero if that is nothing. */
rtk_location rtk_location_overlap(rtk_location one, rtk_location other);

/* Of a register that says how floats are rounded, the bits that do; and zero for any other. */
uint64_t rtk_mode_mask(const rtk_step_log *log, rtk_location location);

/* One operand of a step. There is none if `step` is RTK_NO_STEP. */
typedef struct rtk_step_access {
    rtk_step step;
    const rtk_step_operand *operand;
    rtk_location whole;
} rtk_step_access;

rtk_step_access rtk_operand_access(const rtk_step_log *log, rtk_step step, uint32_t operand);

/* The last write to any byte of a location, before a step. */
rtk_step_access rtk_last_write(rtk_step_log *log, rtk_location location, rtk_step before);

/* The nearest access to memory, before or after a step and on any thread, that has one of the
 * operand flags `kinds`. A search forwards ends after the time `until`. */
rtk_step_access rtk_access_before(rtk_step_log *log, rtk_location location, rtk_step step,
                                  uint32_t kinds);
rtk_step_access rtk_access_after(rtk_step_log *log, rtk_location location, rtk_step step,
                                 uint32_t kinds, uint64_t until);

/* Each gives the value of at most 8 bytes, and is false if the log does not tell it: as a write
 * left them, as an access read them, and as they were just before a step. */
bool rtk_value_written(rtk_step_log *log, rtk_step_access write, rtk_location part,
                       uint64_t *value);
bool rtk_value_read(rtk_step_log *log, rtk_step_access read, rtk_location part, uint64_t *value);
bool rtk_value_before(rtk_step_log *log, rtk_step step, rtk_location location, uint64_t *value);

/* ---- step_inputs.c ---- */

typedef enum rtk_input_role {
    RTK_INPUT_DATA,
    RTK_INPUT_CONDITION,
    RTK_INPUT_ADDRESS /* of a memory operand, or its length */
} rtk_input_role;

typedef struct rtk_step_input {
    rtk_input_role role;
    rtk_step_access access;
    rtk_location part; /* at most 8 bytes */
} rtk_step_input;

typedef struct rtk_step_inputs {
    rtk_step_input items[RTK_MAX_INPUTS];
    uint32_t count;
    bool is_copy; /* the first is the output's bytes, unchanged and in order */
} rtk_step_inputs;

/* The inputs on which a part of a write depends. Without an operand, those of the whole step. */
void rtk_inputs_of(rtk_step_log *log, rtk_step_access write, rtk_location part,
                   rtk_step_inputs *inputs);

/* Where a value was before a write that only copied it. False if the write made it. */
bool rtk_copy_source(rtk_step_log *log, rtk_step_access write, rtk_location part,
                     rtk_location *source);

#endif
