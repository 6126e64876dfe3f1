/* There is no index of writes, which would be as large as the log. A search goes back through the
 * steps, and passes over blocks that do not write its register, and over groups of runs whose
 * filter lacks its address. */
#include "replay/root/values.h"

#include <assert.h>

enum { FILTER_BITS = 4096, LARGEST_FILTERED = 128, MAX_VALUE_DEPTH = 16 };

typedef struct rtk_address_filter {
    uint64_t bits[FILTER_BITS / 64]; /* by the hash of each word that is read or written */
    uint64_t bulk_start;             /* and the bounds of the long accesses */
    uint64_t bulk_end;
} address_filter;

static const rtk_step_access no_access = {RTK_NO_STEP, NULL, {0, 0, false}};

rtk_location rtk_location_overlap(rtk_location one, rtk_location other)
{
    const uint64_t start = one.start > other.start ? one.start : other.start;
    const uint64_t end = one.start + one.size < other.start + other.size ? one.start + one.size
                                                                         : other.start + other.size;
    return (rtk_location){start, one.is_memory == other.is_memory && start < end ? end - start : 0,
                          one.is_memory};
}

uint64_t rtk_mode_mask(const rtk_step_log *log, rtk_location location)
{
    for (uint32_t i = 0; i < RTK_MODE_REGISTERS && !location.is_memory; i++) {
        if (log->machine->modes[i].reg == rtk_location_register(location)) {
            return log->machine->modes[i].mask;
        }
    }
    return 0;
}

static inline rtk_location location_of(const rtk_step_log *log, rtk_step step, const uint8_t *data,
                                       const rtk_step_operand *operand)
{
    const rtk_machine_record *machine = log->machine;
    if ((operand->flags & RTK_OPERAND_MEMORY) != 0) {
        rtk_location memory = {rtk_load64(data + operand->at_address), operand->size, true};
        if ((operand->flags & RTK_OPERAND_COUNTED) != 0) {
            memory.size *= rtk_load64(data + operand->at_count);
        } else if ((operand->flags & RTK_OPERAND_THREAD_LOCAL) != 0) {
            memory.start += rtk_step_thread_of(log, step)->record->thread_local_base;
        }
        return memory;
    }
    uint32_t reg = operand->reg;
    if ((operand->flags & RTK_OPERAND_ROTATING) != 0) {
        const uint32_t top = rtk_load32(data + operand->at_count) >> machine->rotating_shift;
        reg = machine->rotating_first +
              (reg - machine->rotating_first + top) % machine->rotating_count;
    }
    return rtk_location_part(rtk_register_location(reg, 0), operand->offset, operand->extent);
}

rtk_step_access rtk_operand_access(const rtk_step_log *log, rtk_step step, uint32_t operand)
{
    const rtk_step_operand *described = &rtk_step_instruction(log, step)->operands[operand];
    return (rtk_step_access){step, described,
                             location_of(log, step, rtk_step_data(log, step), described)};
}

static rtk_step_access access_in_step(const rtk_step_log *log, rtk_step step, rtk_location location,
                                      uint32_t kinds)
{
    const rtk_instruction *instruction = rtk_step_instruction(log, step);
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        const rtk_step_operand *operand = &instruction->operands[i];
        if ((operand->flags & kinds) != 0 &&
            ((operand->flags & RTK_OPERAND_MEMORY) != 0) == location.is_memory) {
            const rtk_step_access access = {
                step, operand, location_of(log, step, rtk_step_data(log, step), operand)};
            if (rtk_location_overlap(access.whole, location).size > 0) {
                return access;
            }
        }
    }
    return no_access;
}

/* A call gives a preserved register back as it got it. Returns the step that made the call. */
static rtk_step before_call_ending(const rtk_step_log *log, rtk_step step)
{
    const rtk_step_call *call = rtk_step_call_of(log, step);
    if (call->last != step || rtk_step_instruction(log, step)->flow != RTK_FLOW_RETURN) {
        return step;
    }
    while (call->is_tail) {
        call = &log->calls.items[call->outer];
    }
    return call->made_at != RTK_NO_STEP ? call->made_at : step;
}

static rtk_step_access last_register_write(const rtk_step_log *log, rtk_location location,
                                           rtk_step before)
{
    const uint64_t bit = (uint64_t)1 << rtk_location_register(location);
    const rtk_step first = rtk_step_thread_of(log, before)->first;
    for (rtk_step step = before; step > first;) {
        const bool enters_run = step % RTK_MAX_BLOCK_LENGTH == 0;
        step = rtk_step_previous(log, step);
        if (enters_run && (log->machine->preserved & bit) != 0) {
            step = before_call_ending(log, step);
        }
        if ((rtk_step_block(log, step)->written & bit) == 0) {
            step -= step % RTK_MAX_BLOCK_LENGTH;
            continue;
        }
        const rtk_step_access write = access_in_step(log, step, location, RTK_OPERAND_WRITTEN);
        if (write.step != RTK_NO_STEP) {
            return write;
        }
    }
    return no_access;
}

/* Two bits a word, in one word of the filter. */
static uint64_t filter_bits(uint64_t word, uint32_t *index)
{
    const uint64_t hash = word * 0x9e3779b97f4a7c15U;
    *index = (uint32_t)(hash >> 52) % (FILTER_BITS / 64);
    return (uint64_t)1 << (hash >> 58) | (uint64_t)1 << (hash >> 46) % 64;
}

static void add_to_filter(address_filter *filter, rtk_location memory)
{
    const uint64_t end = memory.start + memory.size;
    if (memory.size > LARGEST_FILTERED) {
        filter->bulk_start = filter->bulk_end == 0 || memory.start < filter->bulk_start
                                 ? memory.start
                                 : filter->bulk_start;
        filter->bulk_end = end > filter->bulk_end ? end : filter->bulk_end;
        return;
    }
    for (uint64_t word = memory.start / RTK_WORD_SIZE; word * RTK_WORD_SIZE < end; word++) {
        uint32_t index = 0;
        const uint64_t bits = filter_bits(word, &index);
        filter->bits[index] |= bits;
    }
}

static void make_filter(rtk_step_log *log, rtk_step_group *group)
{
    group->filter = rtk_arena_allocate(&log->arena, sizeof *group->filter);
    for (uint32_t run = group->first_run; group->filter != NULL && run < group->end_run; run++) {
        const rtk_step step = run * RTK_MAX_BLOCK_LENGTH;
        const rtk_block *block = rtk_step_block(log, step);
        for (uint32_t i = 0; i < block->access_count; i++) {
            add_to_filter(group->filter, location_of(log, step, rtk_step_data(log, step),
                                                     &block->accesses[i].operand));
        }
    }
}

static bool may_touch(rtk_step_log *log, rtk_step_group *group, rtk_location memory)
{
    const uint64_t end = memory.start + memory.size;
    log->effort++;
    if (group->filter == NULL) {
        make_filter(log, group);
    }
    const address_filter *filter = group->filter;
    if (filter == NULL || memory.size > LARGEST_FILTERED ||
        (memory.start < filter->bulk_end && end > filter->bulk_start)) {
        return true;
    }
    for (uint64_t word = memory.start / RTK_WORD_SIZE; word * RTK_WORD_SIZE < end; word++) {
        uint32_t index = 0;
        const uint64_t bits = filter_bits(word, &index);
        if ((filter->bits[index] & bits) == bits) {
            return true;
        }
    }
    return false;
}

/* The first or the last access of a run to some memory, among its steps from `first` to `last`. */
static rtk_step_access access_in_run(rtk_step_log *log, uint32_t run, rtk_location memory,
                                     uint32_t kinds, const rtk_step range[2], bool wants_last)
{
    const rtk_step start = run * RTK_MAX_BLOCK_LENGTH;
    const uint8_t *data = rtk_step_data(log, start);
    const rtk_block *block = rtk_step_block(log, start);
    const rtk_block_access *found = NULL;
    log->effort++;
    for (const rtk_block_access *each = block->accesses;
         each < block->accesses + block->access_count; each++) {
        const rtk_location touched = location_of(log, start, data, &each->operand);
        if (touched.start < memory.start + memory.size &&
            memory.start < touched.start + touched.size && touched.size > 0 &&
            (each->operand.flags & kinds) != 0 && start + each->instruction >= range[0] &&
            start + each->instruction <= range[1] &&
            (found == NULL || (wants_last && each->instruction > found->instruction))) {
            found = each;
        }
    }
    return found != NULL ? rtk_operand_access(log, start + found->instruction, found->index)
                         : no_access;
}

rtk_step_access rtk_access_before(rtk_step_log *log, rtk_location location, rtk_step step,
                                  uint32_t kinds)
{
    const uint32_t own_rank = rtk_step_group_of(log, step)->rank;
    for (uint32_t rank = own_rank + 1; rank-- > 0;) {
        rtk_step_group *group = &log->groups.items[log->groups_by_rank[rank]];
        const rtk_step range[2] = {0, rank == own_rank ? step - 1 : RTK_NO_STEP};
        if ((rank == own_rank && step == 0) || !may_touch(log, group, location)) {
            continue;
        }
        for (uint32_t run = rank == own_rank ? rtk_step_run(step) + 1 : group->end_run;
             run-- > group->first_run;) {
            const rtk_step_access access = access_in_run(log, run, location, kinds, range, true);
            if (access.step != RTK_NO_STEP) {
                return access;
            }
        }
    }
    return no_access;
}

rtk_step_access rtk_access_after(rtk_step_log *log, rtk_location location, rtk_step step,
                                 uint32_t kinds, uint64_t until)
{
    const uint32_t own_rank = rtk_step_group_of(log, step)->rank;
    for (uint32_t rank = own_rank; rank < log->groups.count; rank++) {
        rtk_step_group *group = &log->groups.items[log->groups_by_rank[rank]];
        const rtk_step range[2] = {rank == own_rank ? step + 1 : 0, RTK_NO_STEP};
        if (rtk_step_time(log, group->first_run * RTK_MAX_BLOCK_LENGTH) > until) {
            break;
        }
        if (!may_touch(log, group, location)) {
            continue;
        }
        for (uint32_t run = rank == own_rank ? rtk_step_run(step) : group->first_run;
             run < group->end_run; run++) {
            const rtk_step_access access = access_in_run(log, run, location, kinds, range, false);
            if (access.step != RTK_NO_STEP) {
                return rtk_step_time(log, access.step) <= until ? access : no_access;
            }
        }
    }
    return no_access;
}

rtk_step_access rtk_last_write(rtk_step_log *log, rtk_location location, rtk_step before)
{
    return location.is_memory ? rtk_access_before(log, location, before, RTK_OPERAND_WRITTEN)
                              : last_register_write(log, location, before);
}

static bool logged_value(const rtk_step_log *log, rtk_step_access access, uint16_t at,
                         rtk_location part, uint64_t *value)
{
    assert(part.size <= RTK_WORD_SIZE &&
           rtk_location_overlap(access.whole, part).size == part.size);
    const uint8_t *bytes = rtk_step_data(log, access.step) + at;
    const uint64_t offset = part.start - access.whole.start;
    *value = 0;
    for (uint64_t i = 0; at != 0 && i < part.size && offset + i < access.operand->size; i++) {
        *value |= (uint64_t)bytes[offset + i] << 8 * i;
    }
    return at != 0;
}

static bool value_before(rtk_step_log *log, rtk_step step, rtk_location location, uint64_t *value,
                         uint32_t depth);

/* The bytes of a long copy or fill are not logged, but follow from its inputs. */
static bool value_written(rtk_step_log *log, rtk_step_access write, rtk_location part,
                          uint64_t *value, uint32_t depth)
{
    const rtk_effect effect = rtk_step_instruction(log, write.step)->effect;
    if ((write.operand->flags & RTK_OPERAND_COUNTED) == 0) {
        return logged_value(log, write, write.operand->at_after, part, value);
    }
    rtk_step_inputs inputs;
    rtk_inputs_of(log, write, part, &inputs);
    *value = 0;
    if (inputs.count == 0 || inputs.items[0].role != RTK_INPUT_DATA) {
        return effect == RTK_EFFECT_FILL;
    }
    if (effect == RTK_EFFECT_COPY) {
        return value_before(log, write.step, inputs.items[0].part, value, depth + 1);
    }
    uint64_t pattern = 0;
    const bool is_known = effect == RTK_EFFECT_FILL &&
                          value_before(log, write.step, inputs.items[0].part, &pattern, depth + 1);
    for (uint64_t i = 0; i < part.size; i++) {
        *value |= (pattern >> 8 * ((part.start - write.whole.start + i) % write.operand->size) &
                   UINT8_MAX)
                  << 8 * i;
    }
    return is_known;
}

bool rtk_value_written(rtk_step_log *log, rtk_step_access write, rtk_location part, uint64_t *value)
{
    return value_written(log, write, part, value, 0);
}

bool rtk_value_read(rtk_step_log *log, rtk_step_access read, rtk_location part, uint64_t *value)
{
    if (read.operand->at_before != 0) {
        return logged_value(log, read, read.operand->at_before, part, value);
    }
    return value_before(log, read.step, part, value, 0);
}

/* Of bytes that no earlier step touched. Memory is as the next step to touch it finds it. */
static bool first_value(rtk_step_log *log, rtk_step step, rtk_location location, uint64_t *value)
{
    if (location.is_memory) {
        const uint32_t any = RTK_OPERAND_READ | RTK_OPERAND_WRITTEN;
        rtk_step_access next = access_in_step(log, step, location, any);
        next = next.step != RTK_NO_STEP ? next
                                        : rtk_access_after(log, location, step, any, UINT64_MAX);
        return next.step != RTK_NO_STEP &&
               rtk_location_overlap(next.whole, location).size == location.size &&
               logged_value(log, next, next.operand->at_before, location, value);
    }
    const rtk_thread_record *start = rtk_step_thread_of(log, step)->record;
    const uint32_t reg = rtk_location_register(location);
    const uint64_t offset = location.start % RTK_REGISTER_SIZE;
    if ((start->known >> reg & 1) == 0 || offset + location.size > RTK_WORD_SIZE) {
        return false;
    }
    *value =
        start->registers[reg] >> 8 * offset & UINT64_MAX >> 8 * (RTK_WORD_SIZE - location.size);
    return true;
}

static bool value_before(rtk_step_log *log, rtk_step step, rtk_location location, uint64_t *value,
                         uint32_t depth)
{
    *value = 0;
    if (location.size == 0 || depth > MAX_VALUE_DEPTH) {
        return location.size == 0;
    }
    const rtk_step_access last =
        location.is_memory
            ? rtk_access_before(log, location, step, RTK_OPERAND_READ | RTK_OPERAND_WRITTEN)
            : last_register_write(log, location, step);
    if (last.step == RTK_NO_STEP) {
        return first_value(log, step, location, value);
    }
    const rtk_location covered = rtk_location_overlap(last.whole, location);
    const uint64_t below = covered.start - location.start;
    const uint64_t above = below + covered.size;
    uint64_t parts[3] = {0};
    bool is_known = false;
    if ((last.operand->flags & RTK_OPERAND_WRITTEN) != 0) {
        is_known = value_written(log, last, covered, &parts[1], depth);
    } else {
        is_known = logged_value(log, last, last.operand->at_before, covered, &parts[1]) ||
                   value_before(log, last.step, covered, &parts[1], depth + 1);
    }
    is_known =
        is_known &&
        value_before(log, last.step, rtk_location_part(location, 0, below), &parts[0], depth + 1) &&
        value_before(log, last.step, rtk_location_part(location, above, location.size - above),
                     &parts[2], depth + 1);
    *value = parts[0] | parts[1] << 8 * below | (above < RTK_WORD_SIZE ? parts[2] << 8 * above : 0);
    return is_known;
}

bool rtk_value_before(rtk_step_log *log, rtk_step step, rtk_location location, uint64_t *value)
{
    return value_before(log, step, location, value, 0);
}
