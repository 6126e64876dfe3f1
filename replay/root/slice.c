/* Follows a lead through code that differs between the sides, where steps have no partners.
 *
 * Each side is sliced by itself: from the write, back through registers and the stack, to what both
 * sides must have in common whatever their compilers did. That is the cells of globals and of the
 * heap, and the arguments and results of paired calls. One of those that differs is the next lead.
 * If none does, equal inputs gave different results, and the root is within the slices.
 */
#include "replay/root/slice.h"

enum {
    MAX_DATA_STEPS = 3000,
    MAX_STEPS = 12000,
    MAX_BRANCHES_OF_VALUE = 24,
    MAX_BRANCHES_OF_SEED = 160,
    MAX_STEPS_TO_BRANCHES = 4000,
    MAX_EFFORT = 20 << 20, /* about a quarter of a second */
    LONG_GAP = 1 << 20,
    MAX_LEADS = 8,
    MAX_GAP_RUNS = 1 << 16,
    MAX_ORPHANS = 64,
    SMALLEST_LANE = 4
};

/* A value that a step of the slice read, and whose origin is still to be found. */
typedef struct need {
    uint32_t side;
    uint32_t user;
    rtk_step_input input;
} need;

typedef struct found_lead {
    rtk_difference difference;
    bool is_doubtful;
} found_lead;

/* A load from memory that has no known counterpart, and that nothing in the log wrote. */
typedef struct orphan {
    rtk_step step;
    rtk_location where;
    uint64_t value;
} orphan;

typedef struct slicing {
    rtk_search *search;
    rtk_log_pair *pair;
    rtk_slice slice;
    rtk_slice_role role; /* of what is being followed */
    RTK_LIST(need) needs[RTK_SLICE_ROLES];
    rtk_number_map seen;
    rtk_number_map verdicts;   /* on cells, plus one */
    rtk_number_map gap_values; /* by side and value, of the gaps that `seen` has */
    found_lead leads[MAX_LEADS];
    uint32_t lead_count;
    orphan orphans[2][MAX_ORPHANS];
    uint32_t orphan_counts[2];
} slicing;

static void add_values_of_run(slicing *work, uint32_t side, uint32_t run, uint64_t gap)
{
    const rtk_step_log *log = &work->pair->logs[side];
    const rtk_block *block = rtk_step_block(log, run * RTK_MAX_BLOCK_LENGTH);
    const uint8_t *data = rtk_step_data(log, run * RTK_MAX_BLOCK_LENGTH);
    for (const rtk_instruction *each = block->instructions;
         each < block->instructions + block->length; each++) {
        for (const rtk_step_operand *operand = each->operands;
             operand < each->operands + each->operand_count; operand++) {
            const uint16_t at = operand->at_after != 0 ? operand->at_after : operand->at_before;
            for (uint32_t offset = 0; at != 0 && offset + SMALLEST_LANE <= operand->size;
                 offset += SMALLEST_LANE) {
                rtk_number_map_add(&work->gap_values, rtk_mix(gap, rtk_load32(data + at + offset)));
            }
        }
    }
}

/* Whether the other side handled a rare value at about this point. Of a long gap, the part that is
 * as far through it is searched. */
static bool other_side_had(slicing *work, uint32_t side, rtk_step step, uint64_t value,
                           uint64_t size)
{
    if (!rtk_is_rare(value, size)) {
        return false;
    }
    const rtk_step_position position = rtk_position_of(work->pair, side, step);
    if (position.first[!side] > position.last[!side]) {
        return false;
    }
    uint32_t first = rtk_step_run(position.first[!side]);
    uint32_t last = rtk_step_run(position.last[!side]);
    if (last - first > MAX_GAP_RUNS) {
        const double share = (double)(step - position.first[side]) /
                             ((double)(position.last[side] - position.first[side]) + 1);
        const uint32_t middle =
            (uint32_t)(share * (last - first)) / (MAX_GAP_RUNS / 4) * (MAX_GAP_RUNS / 4);
        first += middle > MAX_GAP_RUNS / 2 ? middle - MAX_GAP_RUNS / 2 : 0;
        last = last - first > MAX_GAP_RUNS ? first + MAX_GAP_RUNS : last;
    }
    const uint64_t gap = rtk_mix(rtk_mix(first, last), side);
    for (uint32_t run = rtk_number_map_add(&work->seen, gap) ? first : last + 1; run <= last;
         run++) {
        add_values_of_run(work, !side, run, gap);
    }
    return rtk_number_map_get(&work->gap_values, rtk_mix(gap, (uint32_t)value)) != 0 &&
           (size < RTK_WORD_SIZE ||
            rtk_number_map_get(&work->gap_values, rtk_mix(gap, value >> 32)) != 0);
}

static void add_lead(slicing *work, rtk_difference difference, bool is_doubtful)
{
    uint32_t at = 0;
    for (; at < work->lead_count && (is_doubtful || !work->leads[at].is_doubtful); at++) {
        const rtk_difference *known = &work->leads[at].difference;
        if (known->where[0].start == difference.where[0].start &&
            known->values[0] == difference.values[0] && known->values[1] == difference.values[1]) {
            return;
        }
    }
    if (at < MAX_LEADS) {
        work->lead_count += work->lead_count < MAX_LEADS;
        memmove(work->leads + at + 1, work->leads + at,
                (work->lead_count - at - 1) * sizeof *work->leads);
        work->leads[at] = (found_lead){difference, is_doubtful};
    }
}

static uint32_t add_step(slicing *work, uint32_t side, rtk_slice_step step)
{
    step.role = work->role;
    work->search->out_of_memory |= !RTK_LIST_ADD(&work->slice.steps[side], step);
    return (uint32_t)work->slice.steps[side].count;
}

static void add_needs(slicing *work, uint32_t side, uint32_t user, const rtk_step_inputs *inputs,
                      bool are_addresses)
{
    for (uint32_t i = 0; i < inputs->count; i++) {
        if ((inputs->items[i].role == RTK_INPUT_ADDRESS) == are_addresses) {
            const rtk_slice_role role =
                inputs->items[i].role == RTK_INPUT_DATA ? work->role : RTK_SLICE_CONTROL;
            work->search->out_of_memory |=
                !RTK_LIST_ADD(&work->needs[role], (need){side, user, inputs->items[i]});
        }
    }
}

static void add_inputs_of_step(slicing *work, uint32_t side, uint32_t user, rtk_step step,
                               bool are_addresses)
{
    rtk_step_inputs inputs;
    rtk_inputs_of(&work->pair->logs[side], (rtk_step_access){step, NULL, {0}}, (rtk_location){0},
                  &inputs);
    add_needs(work, side, user, &inputs, are_addresses);
}

/* Compares a place as both sides had it before two steps. False if that settles nothing. */
static bool compare_at(slicing *work, const rtk_step before[2], const rtk_location where[2],
                       bool is_doubtful)
{
    rtk_difference difference = {
        work->pair, {before[0], before[1]}, {where[0], where[1]}, {0, 0}, true};
    for (uint32_t side = 0; side < 2; side++) {
        if (!rtk_value_before(&work->pair->logs[side], before[side], where[side],
                              &difference.values[side])) {
            return false;
        }
    }
    const rtk_likeness likeness =
        rtk_compare_words(work->pair, before, difference.values, where[0].size);
    if (likeness >= RTK_LIKENESS_OTHER_OBJECT) {
        add_lead(work, difference, is_doubtful);
        return !is_doubtful;
    }
    return likeness != RTK_LIKENESS_UNKNOWN;
}

/* How many of a register's bytes a call reads before it writes them. Its other bytes mean nothing.
 */
static uint64_t bytes_read_by_call(const rtk_step_log *log, const rtk_paired_call *call,
                                   uint32_t side, rtk_location where)
{
    const rtk_location whole =
        rtk_register_location(rtk_location_register(where), RTK_REGISTER_SIZE);
    uint64_t size = 0;
    uint32_t count = 0;
    for (rtk_step step = call->first[side];
         step <= call->last[side] && count++ < MAX_STEPS_TO_BRANCHES;
         step = rtk_step_next(log, step)) {
        bool is_written = false;
        for (uint32_t i = 0; i < rtk_step_instruction(log, step)->operand_count; i++) {
            const rtk_step_access access = rtk_operand_access(log, step, i);
            if (rtk_location_overlap(access.whole, whole).size > 0) {
                size =
                    (access.operand->flags & RTK_OPERAND_READ) != 0 && access.operand->size > size
                        ? access.operand->size
                        : size;
                is_written |= (access.operand->flags & RTK_OPERAND_WRITTEN) != 0;
            }
        }
        if (is_written) {
            break;
        }
    }
    return size;
}

static bool is_cloned(const rtk_log_pair *pair, const rtk_paired_call *call)
{
    bool is_clone = false;
    for (uint32_t side = 0; side < 2; side++) {
        const rtk_symbol *function = rtk_step_site(&pair->logs[side], call->first[side])->function;
        is_clone |= function != NULL && function->is_clone;
    }
    return is_clone;
}

/* A register that crosses the boundary of a paired call is compared there. False if it does not. */
static bool compare_across_call(slicing *work, const need *wanted, rtk_step write)
{
    rtk_log_pair *pair = work->pair;
    const uint32_t side = wanted->side;
    const rtk_step read = wanted->input.access.step;
    const rtk_location where[2] = {wanted->input.part, wanted->input.part};
    const uint64_t bit = (uint64_t)1 << rtk_location_register(where[0]);
    const rtk_paired_call *reader = rtk_position_of(pair, side, read).call;
    const rtk_paired_call *writer =
        write != RTK_NO_STEP ? rtk_position_of(pair, side, write).call : NULL;
    if (reader != NULL && reader->is_call &&
        (write == RTK_NO_STEP || write < reader->first[side])) {
        const rtk_step entries[2] = {reader->first[0], reader->first[1]};
        const bool is_argument = (pair->logs[side].machine->arguments & bit) != 0 &&
                                 bytes_read_by_call(&pair->logs[!side], reader, !side, where[0]) >=
                                     where[0].start % RTK_REGISTER_SIZE + where[0].size;
        return is_argument &&
               compare_at(work, entries, where, is_cloned(pair, reader) && !reader->is_exact);
    }
    while (writer != NULL && writer->outer != NULL && writer->outer->last[side] < read) {
        writer = writer->outer;
    }
    return writer != NULL && writer->is_call && writer->last[side] < read &&
           (pair->logs[side].machine->results & bit) != 0 &&
           compare_at(work,
                      (const rtk_step[2]){rtk_step_next(&pair->logs[0], writer->last[0]),
                                          rtk_step_next(&pair->logs[1], writer->last[1])},
                      where, is_cloned(pair, writer) && !writer->is_exact);
}

static bool compare_with_partner(slicing *work, uint32_t side, const rtk_step_access *write,
                                 rtk_location part)
{
    rtk_step_log *logs = work->pair->logs;
    const rtk_step partner = rtk_position_of(work->pair, side, write->step).partner;
    if (partner == RTK_NO_STEP || write->step == work->slice.seeds.before[side]) {
        return false;
    }
    const uint32_t operand =
        (uint32_t)(write->operand - rtk_step_instruction(&logs[side], write->step)->operands);
    rtk_step after[2];
    rtk_location where[2];
    after[side] = rtk_step_next(&logs[side], write->step);
    after[!side] = rtk_step_next(&logs[!side], partner);
    where[side] = part;
    where[!side] = rtk_location_part(rtk_operand_access(&logs[!side], partner, operand).whole,
                                     part.start - write->whole.start, part.size);
    return compare_at(work, after, where, false);
}

/* Takes in the step that wrote a part of a place, and what it read. */
static void add_write(slicing *work, uint32_t side, uint32_t user, rtk_step_access write,
                      rtk_location part)
{
    rtk_step_log *log = &work->pair->logs[side];
    rtk_step_inputs inputs;
    rtk_slice_step step = {.step = write.step, .user = user};
    if (!rtk_number_map_add(&work->seen, rtk_mix(rtk_mix(write.step, part.start), side))) {
        return;
    }
    rtk_inputs_of(log, write, part, &inputs);
    step.has_value = rtk_value_written(log, write, part, &step.value);
    step.is_computed = !inputs.is_copy;
    const uint64_t narrow = inputs.is_copy ? inputs.items[0].part.size : part.size;
    if (step.has_value && inputs.count > 0 && narrow > 0 && narrow < part.size &&
        part.start == write.whole.start && (step.value >> (8 * narrow - 1) & 1) != 0) {
        step.widened = (uint8_t)narrow;
    }
    const size_t lead_count = work->lead_count;
    if (user != 0 && compare_with_partner(work, side, &write, part)) {
        step.is_shared = work->lead_count == lead_count;
        add_step(work, side, step);
        return;
    }
    step.is_shared = user != 0 && step.has_value && step.is_computed &&
                     other_side_had(work, side, write.step, step.value, part.size);
    const uint32_t index = add_step(work, side, step);
    if (!step.is_shared) {
        add_needs(work, side, index, &inputs, false);
    }
    if (!step.is_shared &&
        (part.is_memory ? user == 0 : rtk_step_instruction(log, write.step)->is_native)) {
        add_needs(work, side, index, &inputs, true);
    }
}

/* Returns whether anything in the log wrote the place. */
static bool add_writes(slicing *work, const need *wanted, rtk_location where)
{
    const rtk_step_access write =
        rtk_last_write(&work->pair->logs[wanted->side], where, wanted->input.access.step);
    if (write.step == RTK_NO_STEP) {
        return false;
    }
    const rtk_location part = rtk_location_overlap(write.whole, where);
    const uint64_t end = part.start + part.size - where.start;
    add_write(work, wanted->side, wanted->user, write, part);
    if (part.start > where.start) {
        add_writes(work, wanted, rtk_location_part(where, 0, part.start - where.start));
    }
    if (end < where.size) {
        add_writes(work, wanted, rtk_location_part(where, end, where.size - end));
    }
    return true;
}

typedef enum load_verdict {
    LOAD_IS_SHARED,
    LOAD_IS_A_LEAD,
    LOAD_IS_LONE,
    LOAD_IS_OPEN
} load_verdict;

static load_verdict judge_cell(slicing *work, uint32_t side, rtk_step read,
                               const rtk_location where[2], uint64_t value)
{
    rtk_difference lead;
    switch (rtk_judge_cell(work->pair, side, read, where, value, &lead)) {
    case RTK_CELL_EQUAL:
        return LOAD_IS_SHARED;
    case RTK_CELL_UNTOUCHED:
        return LOAD_IS_LONE;
    case RTK_CELL_UNDECIDED:
        return LOAD_IS_OPEN;
    case RTK_CELL_DIFFERS:
        if (lead.values[side] == value &&
            lead.before[side] > rtk_position_of(work->pair, side, read).first[side] &&
            other_side_had(work, side, read, value, where[0].size)) {
            return LOAD_IS_SHARED;
        }
        add_lead(work, lead, false);
        return LOAD_IS_A_LEAD;
    default:
        if (other_side_had(work, side, read, value, where[0].size)) {
            return LOAD_IS_SHARED;
        }
        add_lead(work, lead, true);
        return LOAD_IS_OPEN;
    }
}

static load_verdict judge_load(slicing *work, const need *wanted, uint64_t value)
{
    const uint32_t side = wanted->side;
    const rtk_step read = wanted->input.access.step;
    const rtk_step_position position = rtk_position_of(work->pair, side, read);
    rtk_location where[2] = {wanted->input.part, wanted->input.part};
    rtk_step steps[2] = {position.last[0], position.last[1]};
    steps[side] = read;
    const rtk_object object = rtk_object_at(work->pair, side, read, where[side].start);
    if (object.is_constant) {
        return other_side_had(work, side, read, value, where[side].size) ? LOAD_IS_SHARED
                                                                         : LOAD_IS_LONE;
    }
    const bool is_in_this_call =
        object.owner != NULL && position.call != NULL && object.owner->made_at != RTK_NO_STEP &&
        object.owner->made_at >=
            rtk_step_previous(&work->pair->logs[side], position.call->first[side]);
    if (!is_in_this_call &&
        rtk_address_counterpart(work->pair, side, steps, where[side].start, &where[!side].start)) {
        const uint64_t key =
            rtk_mix(rtk_mix(rtk_mix(where[side].start, value), position.first[side]),
                    where[side].size << 1 | side);
        uint32_t verdict = rtk_number_map_get(&work->verdicts, key);
        if (verdict == 0) {
            verdict = *rtk_number_map_at(&work->verdicts, key) =
                1 + judge_cell(work, side, read, where, value);
        }
        return (load_verdict)(verdict - 1);
    }
    if (other_side_had(work, side, read, value, where[side].size)) {
        return LOAD_IS_SHARED;
    }
    const rtk_step write = rtk_last_write(&work->pair->logs[side], where[side], read).step;
    const bool is_unset =
        object.owner != NULL && object.owner->made_at != RTK_NO_STEP &&
        (write < object.owner->made_at || rtk_step_fills_locals(&work->pair->logs[side], write));
    if ((write != RTK_NO_STEP && !is_unset) || work->orphan_counts[side] == MAX_ORPHANS) {
        return LOAD_IS_OPEN;
    }
    work->orphans[side][work->orphan_counts[side]++] = (orphan){read, where[side], value};
    return LOAD_IS_LONE;
}

static void follow_load(slicing *work, const need *wanted)
{
    const uint32_t side = wanted->side;
    rtk_step_log *log = &work->pair->logs[side];
    rtk_slice_step step = {.step = wanted->input.access.step, .user = wanted->user};
    if (rtk_step_site(log, step.step)->import != NULL) {
        return;
    }
    step.has_value = rtk_value_read(log, wanted->input.access, wanted->input.part, &step.value);
    const load_verdict verdict =
        step.has_value ? judge_load(work, wanted, step.value) : LOAD_IS_OPEN;
    step.is_shared = verdict == LOAD_IS_SHARED;
    work->slice.has_lone_input |=
        verdict == LOAD_IS_LONE && work->role == RTK_SLICE_DATA &&
        !rtk_object_at(work->pair, side, step.step, wanted->input.part.start).is_constant;
    if (verdict == LOAD_IS_OPEN) {
        add_writes(work, wanted, wanted->input.part);
    } else {
        add_step(work, side, step);
    }
    if (verdict == LOAD_IS_LONE || verdict == LOAD_IS_OPEN) {
        add_inputs_of_step(work, side, wanted->user, step.step, true);
    }
}

static void follow_need(slicing *work, const need *wanted)
{
    rtk_step_log *log = &work->pair->logs[wanted->side];
    const rtk_step read = wanted->input.access.step;
    const rtk_location where = wanted->input.part;
    if (!rtk_number_map_add(&work->seen, rtk_mix(rtk_mix(read, where.start), 2 + wanted->side))) {
        return;
    }
    if (where.is_memory) {
        follow_load(work, wanted);
        return;
    }
    const rtk_step write = rtk_last_write(log, where, read).step;
    const uint32_t lead_count = work->lead_count;
    rtk_slice_step step = {.step = write, .user = wanted->user, .is_shared = true};
    if (!compare_across_call(work, wanted, write)) {
        add_writes(work, wanted, where);
    } else if (lead_count == work->lead_count && write != RTK_NO_STEP &&
               rtk_step_call_of(log, write)->last < read) {
        /* A result is charged to the call that gave it. */
        while (rtk_step_call_of(log, step.step)->last < read &&
               rtk_step_call_of(log, step.step)->made_at != RTK_NO_STEP) {
            step.step = rtk_step_call_of(log, step.step)->made_at;
        }
        step.has_value = rtk_value_before(log, read, where, &step.value);
        add_step(work, wanted->side, step);
    }
}

static uint64_t effort_of(const slicing *work)
{
    return work->pair->logs[0].effort + work->pair->logs[1].effort;
}

/* The nearest steps come first, so a slice that is cut short has the likeliest. */
static void follow_needs(slicing *work, size_t most_steps)
{
    const uint64_t last_effort = effort_of(work) + MAX_EFFORT;
    for (size_t i = 0; i < work->needs[work->role].count; i++) {
        if (work->slice.steps[0].count + work->slice.steps[1].count >= most_steps ||
            effort_of(work) > last_effort) {
            work->slice.is_cut_short = true;
            break;
        }
        const need wanted = work->needs[work->role].items[i];
        follow_need(work, &wanted);
    }
    work->needs[work->role].count = 0;
}

/* The last branches before a step, in its call and in those around it that have no partners. */
static void add_branches(slicing *work, uint32_t side, rtk_step step, uint32_t most)
{
    const rtk_step_log *log = &work->pair->logs[side];
    const rtk_step_position position = rtk_position_of(work->pair, side, step);
    const bool is_exact = position.call != NULL && position.call->is_exact;
    const rtk_step first =
        position.call != NULL && !is_exact ? position.call->first[side] : position.first[side];
    for (rtk_step from = step;
         from != RTK_NO_STEP && from >= first && position.partner == RTK_NO_STEP;
         from = rtk_step_call_of(log, from)->made_at) {
        uint32_t count = 0;
        rtk_step at = from;
        for (uint32_t i = 0;
             i < MAX_STEPS_TO_BRANCHES && at != RTK_NO_STEP && at >= first && count < most; i++) {
            const rtk_flow flow = rtk_step_instruction(log, at)->flow;
            const bool chooses = flow == RTK_FLOW_BRANCH || flow == RTK_FLOW_JUMP_INDIRECT ||
                                 (flow == RTK_FLOW_CALL_INDIRECT && at == from);
            if (chooses && rtk_number_map_add(&work->seen, rtk_mix(at, 4 + side))) {
                const uint32_t index = add_step(work, side, (rtk_slice_step){.step = at});
                add_inputs_of_step(work, side, index, at, false);
            }
            count += chooses;
            at = rtk_step_previous_in_call(log, at - at % RTK_MAX_BLOCK_LENGTH);
        }
    }
}

static void follow_control(slicing *work)
{
    rtk_log_pair *pair = work->pair;
    const size_t data_counts[2] = {work->slice.steps[0].count, work->slice.steps[1].count};
    work->role = RTK_SLICE_CONTROL;
    for (uint32_t side = 0; side < 2; side++) {
        const rtk_step seed = work->slice.seeds.before[side];
        if (seed == RTK_NO_STEP) {
            continue;
        }
        add_branches(work, side, seed, MAX_BRANCHES_OF_SEED);
        const rtk_step_position position = rtk_position_of(pair, side, seed);
        if (work->slice.seeds.before[!side] == RTK_NO_STEP && !position.in_lone_tick &&
            position.last[!side] != RTK_NO_STEP) {
            add_branches(work, !side,
                         position.first[!side] <= position.last[!side] ? position.last[!side]
                                                                       : position.first[!side],
                         MAX_BRANCHES_OF_VALUE);
        }
    }
    follow_needs(work, MAX_STEPS);
    for (uint32_t side = 0; side < 2; side++) {
        for (size_t i = 0; i < data_counts[side] && work->slice.steps[side].count < MAX_STEPS / 2;
             i++) {
            if (!work->slice.steps[side].items[i].is_shared) {
                add_branches(work, side, work->slice.steps[side].items[i].step,
                             MAX_BRANCHES_OF_VALUE);
            }
        }
    }
    follow_needs(work, MAX_STEPS);
}

static bool has_orphan_value(const slicing *work, uint32_t side, uint64_t value)
{
    for (uint32_t i = 0; i < work->orphan_counts[side]; i++) {
        if (work->orphans[side][i].value == value) {
            return true;
        }
    }
    return false;
}

/* Loads that cannot be paired by their addresses are paired by their lines. */
static void pair_orphans(slicing *work)
{
    rtk_step_log *logs = work->pair->logs;
    for (const orphan *left = work->orphans[0]; left < work->orphans[0] + work->orphan_counts[0];
         left++) {
        for (const orphan *right = work->orphans[1];
             right < work->orphans[1] + work->orphan_counts[1]; right++) {
            const rtk_difference difference = {work->pair,
                                               {left->step, right->step},
                                               {left->where, right->where},
                                               {left->value, right->value},
                                               true};
            const rtk_step in_game[2] = {rtk_step_in_game(&logs[0], left->step),
                                         rtk_step_in_game(&logs[1], right->step)};
            if (left->where.size == right->where.size && in_game[0] != RTK_NO_STEP &&
                in_game[1] != RTK_NO_STEP &&
                rtk_step_source(&logs[0], in_game[0])->line ==
                    rtk_step_source(&logs[1], in_game[1])->line &&
                !has_orphan_value(work, 1, left->value) &&
                !has_orphan_value(work, 0, right->value) &&
                rtk_compare_words(work->pair, difference.before, difference.values,
                                  left->where.size) == RTK_LIKENESS_OTHER_NUMBER) {
                add_lead(work, difference,
                         work->orphan_counts[0] > 1 || work->orphan_counts[1] > 1);
            }
        }
    }
}

static void add_seed(slicing *work, uint32_t side)
{
    const rtk_difference *seeds = &work->slice.seeds;
    rtk_step_log *log = &work->pair->logs[side];
    const rtk_step step = seeds->before[side];
    for (uint32_t i = 0; i < rtk_step_instruction(log, step)->operand_count; i++) {
        const rtk_step_access write = rtk_operand_access(log, step, i);
        const rtk_location part = rtk_location_overlap(write.whole, seeds->where[side]);
        if ((write.operand->flags & RTK_OPERAND_WRITTEN) != 0 && part.size > 0) {
            add_write(work, side, 0, write, part);
            return;
        }
    }
    add_inputs_of_step(work, side,
                       add_step(work, side, (rtk_slice_step){.step = step, .is_computed = true}),
                       step, false);
}

/* Data from outside, which a slice reached with no paired call to compare it at. */
static bool blame_outside(slicing *work, const rtk_lead *lead)
{
    rtk_difference steps = {.pair = work->pair, .before = {RTK_NO_STEP, RTK_NO_STEP}};
    for (uint32_t side = 0; side < 2; side++) {
        for (size_t i = work->slice.steps[side].count; i-- > 0;) {
            const rtk_slice_step *step = &work->slice.steps[side].items[i];
            if (step->role == RTK_SLICE_DATA && !step->is_shared &&
                rtk_step_instruction(&work->pair->logs[side], step->step)->effect ==
                    RTK_EFFECT_OUTSIDE) {
                steps.before[side] = step->step;
                steps.values[side] = step->value;
            }
        }
    }
    return steps.before[0] != RTK_NO_STEP && steps.before[1] != RTK_NO_STEP &&
           steps.values[0] != steps.values[1] && rtk_blame_outside(work->search, lead, &steps);
}

/* A write late in a long gap may be far from where its cell began to differ. */
static bool add_earlier_version(rtk_search *search, const rtk_lead *lead)
{
    const rtk_difference *seeds = &lead->difference;
    const uint32_t side = seeds->before[0] == RTK_NO_STEP ||
                          (seeds->before[1] != RTK_NO_STEP && seeds->before[1] > seeds->before[0]);
    const rtk_step write = seeds->before[side];
    rtk_difference earlier;
    if (lead->is_thorough || !seeds->where[side].is_memory || !seeds->has_values ||
        write == rtk_step_thread_of(&seeds->pair->logs[side], write)->last ||
        write - rtk_position_of(seeds->pair, side, write).first[side] < LONG_GAP ||
        rtk_judge_cell(seeds->pair, side, rtk_step_next(&seeds->pair->logs[side], write),
                       seeds->where, seeds->values[side], &earlier) < RTK_CELL_MAY_DIFFER ||
        earlier.before[side] > write) {
        return false;
    }
    rtk_lead again = *lead;
    again.is_thorough = true;
    rtk_search_add(search, again);
    rtk_search_add(search, rtk_lead_from(lead, RTK_LEAD_VALUE, earlier));
    return true;
}

void rtk_follow_slice(rtk_search *search, rtk_lead lead)
{
    if (add_earlier_version(search, &lead)) {
        return;
    }
    slicing work = {
        .search = search, .pair = lead.difference.pair, .slice = {.seeds = lead.difference}};
    const bool is_lone =
        lead.difference.before[0] == RTK_NO_STEP || lead.difference.before[1] == RTK_NO_STEP;
    for (uint32_t side = 0; side < 2; side++) {
        if (lead.difference.before[side] != RTK_NO_STEP) {
            add_seed(&work, side);
        }
    }
    /* What a lone write wrote matters less than why the other side made none. */
    if (!is_lone) {
        follow_needs(&work, MAX_DATA_STEPS);
    }
    if (!lead.is_thorough && work.lead_count > 0 && !work.leads[0].is_doubtful) {
        rtk_lead again = lead;
        again.is_thorough = true;
        rtk_search_add(search, again);
    } else {
        follow_control(&work);
        work.role = RTK_SLICE_DATA;
        follow_needs(&work, MAX_STEPS + MAX_DATA_STEPS);
        pair_orphans(&work);
        work.slice.has_leads = work.lead_count > 0 && !work.leads[0].is_doubtful;
        if (work.slice.has_leads || !blame_outside(&work, &lead)) {
            rtk_blame_code(search, &lead, &work.slice);
        }
    }
    for (uint32_t i = work.lead_count; i-- > 0;) {
        rtk_lead next = rtk_lead_from(&lead, RTK_LEAD_VALUE, work.leads[i].difference);
        next.is_doubtful |= work.leads[i].is_doubtful;
        rtk_search_add(search, next);
    }
    search->out_of_memory |= work.seen.failed || work.gap_values.failed;
    for (uint32_t i = 0; i < 2; i++) {
        rtk_release(NULL, work.slice.steps[i].items);
        rtk_release(NULL, work.needs[i].items);
    }
    rtk_number_map_free(&work.seen);
    rtk_number_map_free(&work.gap_values);
    rtk_number_map_free(&work.verdicts);
}
