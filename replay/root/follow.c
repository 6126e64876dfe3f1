/* Follows a lead through code that both sides share.
 *
 * If the two values were written by partners, one of that instruction's inputs must differ, and is
 * the next lead. If one side alone wrote, the lead is the last branch that both ran. A pointer may
 * differ harmlessly, so it is tried after the numbers. */
#include "replay/root/search.h"

enum { MAX_COPIES = 48, MAX_NESTING = 64, NEITHER = 2 };

/* The order in which a step's differing inputs are tried. */
typedef enum input_rank {
    SURE_DIFFERENCE,
    OTHER_OBJECT,
    NO_VALUE,
    UNKNOWN_POINTER,
    SAME_OBJECT,
    EQUAL
} input_rank;

typedef struct compared_input {
    rtk_difference difference;
    rtk_input_role role;
    input_rank rank;
} compared_input;

typedef struct compared_inputs {
    compared_input items[RTK_MAX_INPUTS];
    uint32_t count;
    bool is_copy;
} compared_inputs;

static void narrow(rtk_difference *difference, uint64_t offset, uint64_t size)
{
    for (uint32_t side = 0; side < 2; side++) {
        difference->where[side] = rtk_location_part(difference->where[side], offset, size);
        difference->values[side] =
            difference->values[side] >> 8 * offset & UINT64_MAX >> 8 * (RTK_WORD_SIZE - size);
    }
}

/* Finds who wrote the lowest byte that differs, and narrows the difference to what they wrote. */
static void find_writes(rtk_difference *difference, rtk_step_access writes[2])
{
    uint64_t byte = 0;
    while (difference->has_values && byte + 1 < difference->where[0].size &&
           (uint8_t)((difference->values[0] ^ difference->values[1]) >> 8 * byte) == 0) {
        byte++;
    }
    for (uint32_t side = 0; side < 2; side++) {
        const rtk_location wanted = difference->has_values
                                        ? rtk_location_part(difference->where[side], byte, 1)
                                        : difference->where[side];
        writes[side] =
            rtk_last_write(&difference->pair->logs[side], wanted, difference->before[side]);
        const rtk_location written =
            rtk_location_overlap(writes[side].whole, difference->where[side]);
        if (written.size > 0) {
            byte -= difference->has_values ? written.start - difference->where[side].start : 0;
            narrow(difference, written.start - difference->where[side].start, written.size);
        }
    }
}

/* Part of a pointer is judged as the whole pointer is. */
static rtk_likeness compare_whole_words(const rtk_difference *part, const rtk_step_access reads[2])
{
    uint64_t words[2];
    for (uint32_t side = 0; side < 2; side++) {
        rtk_step_log *log = &part->pair->logs[side];
        const rtk_location where = part->where[side];
        const rtk_location word = {where.start - where.start % RTK_WORD_SIZE, RTK_WORD_SIZE,
                                   where.is_memory};
        const rtk_location whole = where.is_memory
                                       ? reads[side].whole
                                       : rtk_last_write(log, where, part->before[side]).whole;
        if (whole.size > 0 && rtk_location_overlap(whole, word).size < RTK_WORD_SIZE) {
            return RTK_LIKENESS_OTHER_NUMBER;
        }
        if (!(where.is_memory ? rtk_value_read(log, reads[side], word, &words[side])
                              : rtk_value_before(log, part->before[side], word, &words[side]))) {
            return RTK_LIKENESS_OTHER_NUMBER;
        }
    }
    return rtk_compare_words(part->pair, part->before, words, RTK_WORD_SIZE);
}

static input_rank rank_input(rtk_difference *input, const rtk_step_access reads[2])
{
    static const input_rank ranks[] = {[RTK_LIKENESS_EQUAL] = EQUAL,
                                       [RTK_LIKENESS_SAME_OBJECT] = SAME_OBJECT,
                                       [RTK_LIKENESS_UNKNOWN] = UNKNOWN_POINTER,
                                       [RTK_LIKENESS_OTHER_OBJECT] = OTHER_OBJECT,
                                       [RTK_LIKENESS_OTHER_NUMBER] = SURE_DIFFERENCE};
    rtk_step_log *logs = input->pair->logs;
    input->has_values = rtk_value_read(&logs[0], reads[0], input->where[0], &input->values[0]) &&
                        rtk_value_read(&logs[1], reads[1], input->where[1], &input->values[1]);
    if (!input->has_values) {
        return NO_VALUE;
    }
    const rtk_likeness likeness =
        rtk_compare_words(input->pair, input->before, input->values, input->where[0].size);
    return ranks[likeness == RTK_LIKENESS_OTHER_NUMBER && input->where[0].size < RTK_WORD_SIZE
                     ? compare_whole_words(input, reads)
                     : likeness];
}

/* The partners are one instruction, so the right side's inputs are found from the left's. */
static void compare_inputs(const rtk_difference *output, const rtk_step_access writes[2],
                           compared_inputs *compared)
{
    rtk_step_log *logs = output->pair->logs;
    const rtk_instruction *instruction = rtk_step_instruction(&logs[0], writes[0].step);
    rtk_step_inputs inputs;
    rtk_inputs_of(&logs[0], writes[0], output->where[0], &inputs);
    compared->count = 0;
    compared->is_copy = inputs.is_copy;
    for (uint32_t i = 0; i < inputs.count; i++) {
        const rtk_step_input *input = &inputs.items[i];
        const rtk_step_access reads[2] = {
            input->access,
            rtk_operand_access(&logs[1], writes[1].step,
                               (uint32_t)(input->access.operand - instruction->operands))};
        const bool is_long_copy = (input->access.operand->flags & RTK_OPERAND_COUNTED) != 0;
        const uint64_t offset = is_long_copy ? output->where[1].start - writes[1].whole.start
                                             : input->part.start - reads[0].whole.start;
        compared_input *item = &compared->items[compared->count++];
        item->difference = (rtk_difference){
            output->pair,
            {writes[0].step, writes[1].step},
            {input->part, rtk_location_part(reads[1].whole, offset, input->part.size)},
            {0, 0},
            false};
        item->role = input->role;
        item->rank = rank_input(&item->difference, reads);
        if (is_long_copy && output->has_values) {
            memcpy(item->difference.values, output->values, sizeof output->values);
            item->difference.has_values = true;
            item->rank = item->rank == NO_VALUE ? SURE_DIFFERENCE : item->rank;
        }
        /* A selection that took another input on the right is explained by its condition. */
        if (instruction->effect == RTK_EFFECT_SELECT && inputs.is_copy &&
            input->role == RTK_INPUT_DATA && output->has_values &&
            item->difference.values[1] != output->values[1]) {
            item->rank = EQUAL;
        }
    }
}

/* Adds the inputs of one role so that the likeliest is on top. Returns the best of their ranks. */
static input_rank add_inputs(rtk_search *search, const rtk_lead *lead,
                             const compared_inputs *inputs, rtk_input_role role, input_rank worst)
{
    input_rank best = EQUAL;
    for (input_rank rank = worst + 1; rank-- > SURE_DIFFERENCE;) {
        for (uint32_t i = inputs->count; i-- > 0;) {
            const compared_input *input = &inputs->items[i];
            if (input->role == role && input->rank == rank) {
                const bool is_possible = rank == NO_VALUE || rank == UNKNOWN_POINTER;
                rtk_search_add(search,
                               rtk_lead_from(lead, is_possible ? RTK_LEAD_POSSIBLE : RTK_LEAD_VALUE,
                                             input->difference));
                best = rank;
            }
        }
    }
    return best;
}

static input_rank best_rank(const compared_inputs *inputs, rtk_input_role role)
{
    input_rank best = EQUAL;
    for (uint32_t i = 0; i < inputs->count; i++) {
        best = inputs->items[i].role == role && inputs->items[i].rank < best ? inputs->items[i].rank
                                                                             : best;
    }
    return best;
}

/* The writes that copied a value to its place, latest first; and the place before the last. */
typedef struct copy_path {
    rtk_step steps[MAX_COPIES];
    uint64_t offsets[MAX_COPIES]; /* of the value in what each wrote */
    rtk_location places[MAX_COPIES + 1];
    uint32_t count;
    bool left_the_log;
} copy_path;

static void find_copies(rtk_step_log *log, rtk_step before, rtk_location where, copy_path *path)
{
    path->count = 0;
    path->places[0] = where;
    path->left_the_log = false;
    while (path->count < MAX_COPIES) {
        const rtk_step_access write = rtk_last_write(log, where, before);
        path->left_the_log = write.step == RTK_NO_STEP;
        if (rtk_location_overlap(write.whole, where).size < where.size) {
            return;
        }
        path->offsets[path->count] = where.start - write.whole.start;
        before = path->steps[path->count++] = write.step;
        if (!rtk_copy_source(log, write, where, &where) || where.size < path->places[0].size) {
            return;
        }
        path->places[path->count] = where;
    }
}

/* However each side moved its value about, the lead holds where both last had it in one hand. */
static bool find_common_source(const rtk_difference *difference, rtk_difference *source)
{
    rtk_log_pair *pair = difference->pair;
    copy_path paths[2];
    *source = *difference;
    for (uint32_t side = 0; side < 2; side++) {
        find_copies(&pair->logs[side], difference->before[side], difference->where[side],
                    &paths[side]);
    }
    for (uint32_t i = 0; i < paths[0].count; i++) {
        for (uint32_t k = 0; k < paths[1].count; k++) {
            const rtk_step steps[2] = {paths[0].steps[i], paths[1].steps[k]};
            if (paths[0].offsets[i] == paths[1].offsets[k] && rtk_are_partners(pair, steps)) {
                *source = (rtk_difference){pair,
                                           {rtk_step_next(&pair->logs[0], steps[0]),
                                            rtk_step_next(&pair->logs[1], steps[1])},
                                           {paths[0].places[i], paths[1].places[k]},
                                           {difference->values[0], difference->values[1]},
                                           difference->has_values};
                return true;
            }
        }
    }
    for (uint32_t side = 0; side < 2; side++) {
        const copy_path *path = &paths[side];
        if (!path->left_the_log || !path->places[path->count].is_memory) {
            return false;
        }
        source->where[side] = path->places[path->count];
        source->before[side] =
            path->count > 0 ? path->steps[path->count - 1] : source->before[side];
    }
    return rtk_compare_words(pair, source->before,
                             (const uint64_t[2]){source->where[0].start, source->where[1].start},
                             RTK_WORD_SIZE) <= RTK_LIKENESS_SAME_OBJECT;
}

static bool layouts_differ(const rtk_difference *difference)
{
    rtk_debug_info *infos[2];
    uint64_t offsets[2];
    for (uint32_t side = 0; side < 2; side++) {
        const rtk_step_log *log = &difference->pair->logs[side];
        const rtk_loaded_file *module = rtk_step_site(log, difference->before[side])->module;
        if (module == NULL) {
            return false;
        }
        infos[side] = rtk_code_file_info(module->file);
        offsets[side] =
            rtk_step_instruction(log, difference->before[side])->address - module->place.bias;
    }
    return rtk_layouts_differ(infos, offsets);
}

static const rtk_difference *differing_load(const compared_inputs *inputs)
{
    for (uint32_t i = 0; i < inputs->count; i++) {
        if (inputs->items[i].difference.where[0].is_memory && inputs->items[i].rank != EQUAL) {
            return &inputs->items[i].difference;
        }
    }
    return NULL;
}

/* A load that gave different values may have read one cell, or two. A struct that grew moves the
 * objects of a game's own allocator, and then two addresses are still one cell. */
static void add_load(rtk_search *search, rtk_lead *lead, const compared_inputs *inputs,
                     const rtk_difference *load)
{
    const uint64_t addresses[2] = {load->where[0].start, load->where[1].start};
    const rtk_likeness likeness =
        rtk_compare_words(load->pair, load->before, addresses, RTK_WORD_SIZE);
    const input_rank address_rank = best_rank(inputs, RTK_INPUT_ADDRESS);
    rtk_difference source;
    if (likeness <= RTK_LIKENESS_SAME_OBJECT || address_rank >= SAME_OBJECT ||
        find_common_source(load, &source)) {
        add_inputs(search, lead, inputs, RTK_INPUT_DATA, SAME_OBJECT);
        return;
    }
    const bool is_two_cells = address_rank == SURE_DIFFERENCE ||
                              (likeness >= RTK_LIKENESS_OTHER_OBJECT && !layouts_differ(load));
    rtk_lead by_address = *lead;
    rtk_lead by_contents = *lead;
    rtk_search_note(search, &by_address, RTK_CHAIN_READ, *load);
    by_contents.is_doubtful |= is_two_cells;
    by_address.is_doubtful |= !is_two_cells;
    if (is_two_cells) {
        add_inputs(search, &by_contents, inputs, RTK_INPUT_DATA, SAME_OBJECT);
        add_inputs(search, &by_address, inputs, RTK_INPUT_ADDRESS, UNKNOWN_POINTER);
    } else {
        add_inputs(search, &by_address, inputs, RTK_INPUT_ADDRESS, UNKNOWN_POINTER);
        add_inputs(search, &by_contents, inputs, RTK_INPUT_DATA, SAME_OBJECT);
    }
}

static bool is_in_system_library(const rtk_difference *steps)
{
    const rtk_loaded_file *module = rtk_step_site(&steps->pair->logs[0], steps->before[0])->module;
    return module == NULL || module->file->is_system;
}

/* The C library tests the alignment of pointers all the time, and no result depends on that. */
static void blame_address(rtk_search *search, const rtk_lead *lead, const rtk_difference *pointer,
                          bool is_sure)
{
    if (!is_in_system_library(pointer)) {
        rtk_lead doubtful = *lead;
        doubtful.is_doubtful |= !is_sure;
        rtk_search_propose(search, &doubtful, RTK_ROOT_ADDRESS, *pointer);
    }
}

static bool is_pointer_difference(const rtk_difference *difference)
{
    return difference->has_values &&
           rtk_compare_words(difference->pair, difference->before, difference->values,
                             difference->where[0].size) != RTK_LIKENESS_OTHER_NUMBER;
}

/* The steps in `output` are partners. Without operands, it is where they went that differs. */
static void follow_partners(rtk_search *search, rtk_lead lead, const rtk_difference *output,
                            const rtk_step_access writes[2])
{
    compared_inputs inputs;
    compare_inputs(output, writes, &inputs);
    const rtk_difference *load = differing_load(&inputs);
    const input_rank data_rank = best_rank(&inputs, RTK_INPUT_DATA);
    const bool has_condition = best_rank(&inputs, RTK_INPUT_CONDITION) != EQUAL;
    const bool is_certain = lead.kind != RTK_LEAD_POSSIBLE;
    if (data_rank == EQUAL && !has_condition) {
        if (is_certain && !rtk_blame_outside(search, &lead, output) &&
            !rtk_blame_mode(search, &lead, output, true) && !is_pointer_difference(output)) {
            rtk_search_add(search, rtk_lead_from(&lead, RTK_LEAD_SLICE, *output));
        }
        return;
    }
    /* Of a few inputs without values, one must differ. Whether one that is alone does is known. */
    if (has_condition) {
        const size_t waiting = search->leads.count;
        add_inputs(search, &lead, &inputs, RTK_INPUT_CONDITION, NO_VALUE);
        if (data_rank == EQUAL && is_certain && search->leads.count == waiting + 1) {
            search->leads.items[waiting].kind = RTK_LEAD_VALUE;
        }
    }
    if (data_rank >= UNKNOWN_POINTER && data_rank != EQUAL && !inputs.is_copy &&
        !is_pointer_difference(output)) {
        for (uint32_t i = 0; i < inputs.count && is_certain; i++) {
            if (inputs.items[i].rank == data_rank && inputs.items[i].role == RTK_INPUT_DATA) {
                blame_address(search, &lead, &inputs.items[i].difference, data_rank == SAME_OBJECT);
                break;
            }
        }
        add_inputs(search, &lead, &inputs, RTK_INPUT_DATA, UNKNOWN_POINTER);
    } else if (load != NULL) {
        add_load(search, &lead, &inputs, load);
    } else {
        if (data_rank == NO_VALUE && is_certain) {
            rtk_search_add(search, rtk_lead_from(&lead, RTK_LEAD_SLICE, *output));
        }
        add_inputs(search, &lead, &inputs, RTK_INPUT_DATA,
                   inputs.is_copy ? SAME_OBJECT : UNKNOWN_POINTER);
    }
}

/* Whether a step came no later than where the other side's lies. */
static bool is_before(rtk_log_pair *pair, uint32_t side, const rtk_step steps[2])
{
    const rtk_step_position other = rtk_position_of(pair, !side, steps[!side]);
    return rtk_step_time(&pair->logs[side], steps[side]) <=
           rtk_step_time(&pair->logs[side], other.after[side]);
}

uint32_t rtk_later_side(rtk_log_pair *pair, const rtk_step steps[2])
{
    if (steps[0] == RTK_NO_STEP || steps[1] == RTK_NO_STEP) {
        return steps[0] == RTK_NO_STEP;
    }
    const bool is_earlier[2] = {is_before(pair, 0, steps), is_before(pair, 1, steps)};
    return is_earlier[0] == is_earlier[1] ? NEITHER : is_earlier[0];
}

/* The last partners before a step that has none. An exception leaves them within a call. */
static bool find_parting(rtk_log_pair *pair, uint32_t side, rtk_step_position position,
                         rtk_step parting[2])
{
    for (uint32_t i = 0; i < MAX_NESTING && position.call != NULL && position.call->is_exact; i++) {
        memcpy(parting, position.after, sizeof position.after);
        if (rtk_are_partners(pair, parting)) {
            return rtk_step_instruction(&pair->logs[0], parting[0])->flow != RTK_FLOW_NEXT;
        }
        side = parting[side] != RTK_NO_STEP &&
                       rtk_position_of(pair, side, parting[side]).partner == RTK_NO_STEP
                   ? side
                   : !side;
        if (parting[side] == RTK_NO_STEP) {
            break;
        }
        position = rtk_position_of(pair, side, parting[side]);
    }
    return false;
}

/* A lone step deep in a call says less than the call, which the other side did not make. */
static void note_lone_call(rtk_search *search, rtk_lead *lead, const rtk_difference *steps,
                           uint32_t side, rtk_step gap_start)
{
    const rtk_step_log *log = &steps->pair->logs[side];
    rtk_difference call = {.pair = steps->pair, .before = {RTK_NO_STEP, RTK_NO_STEP}};
    for (rtk_step step = rtk_step_call_of(log, steps->before[side])->made_at;
         step != RTK_NO_STEP && step >= gap_start; step = rtk_step_call_of(log, step)->made_at) {
        call.before[side] = step;
    }
    /* Where each side made the value in its own way, a call on the way there tells which way. */
    const bool is_own_way = steps->before[!side] != RTK_NO_STEP;
    for (rtk_step step = steps->before[side];
         is_own_way && call.before[side] == RTK_NO_STEP && step != RTK_NO_STEP && step >= gap_start;
         step = rtk_step_previous_in_call(log, step)) {
        call.before[side] = rtk_call_made_at(log, step) != RTK_NO_CALL ? step : RTK_NO_STEP;
    }
    if (call.before[side] != RTK_NO_STEP) {
        rtk_search_note(search, lead, RTK_CHAIN_CALLED, call);
    }
}

/* `steps` holds one that has no partner, and on the other side RTK_NO_STEP or one of the same gap.
 */
static void follow_parting(rtk_search *search, rtk_lead lead, const rtk_difference *steps,
                           uint32_t side)
{
    rtk_log_pair *pair = steps->pair;
    rtk_difference branch = {.pair = pair};
    const rtk_step_position position = rtk_position_of(pair, side, steps->before[side]);
    if (!find_parting(pair, side, position, branch.before)) {
        rtk_search_add(search, rtk_lead_from(&lead, RTK_LEAD_SLICE, *steps));
        return;
    }
    if (is_in_system_library(&branch)) {
        rtk_search_add(search, rtk_lead_from(&lead, RTK_LEAD_SLICE, *steps));
    }
    const rtk_step_access none[2] = {{branch.before[0], NULL, {0}}, {branch.before[1], NULL, {0}}};
    for (uint32_t each = 0; each < 2; each++) {
        if (steps->before[each] != RTK_NO_STEP && steps->before[each] >= position.first[each]) {
            note_lone_call(search, &lead, steps, each, position.first[each]);
        }
    }
    rtk_search_note(search, &lead, RTK_CHAIN_BRANCHED, branch);
    follow_partners(search, lead, &branch, none);
}

void rtk_follow_lone_step(rtk_search *search, rtk_lead lead)
{
    rtk_difference step = lead.difference;
    const uint32_t side = step.before[0] == RTK_NO_STEP;
    step.where[0] = step.where[1] = (rtk_location){0};
    rtk_search_note(search, &lead, RTK_CHAIN_CALLED, step);
    if (!rtk_blame_load(search, &lead, side, &step)) {
        follow_parting(search, lead, &step, side);
    }
}

/* Both sides ran the instruction, but the other side's wrote somewhere else. */
static void follow_address(rtk_search *search, rtk_lead lead, const rtk_step_access *write,
                           uint32_t side, rtk_step partner)
{
    rtk_log_pair *pair = lead.difference.pair;
    const uint32_t operand =
        (uint32_t)(write->operand - rtk_step_instruction(&pair->logs[side], write->step)->operands);
    rtk_step_access writes[2];
    compared_inputs inputs;
    writes[side] = *write;
    writes[!side] = rtk_operand_access(&pair->logs[!side], partner, operand);
    const rtk_difference output = {
        pair,
        {writes[0].step, writes[1].step},
        {rtk_location_part(writes[0].whole, 0, 1), rtk_location_part(writes[1].whole, 0, 1)},
        {0, 0},
        false};
    compare_inputs(&output, writes, &inputs);
    add_inputs(search, &lead, &inputs, RTK_INPUT_ADDRESS, UNKNOWN_POINTER);
}

static void note_write(rtk_search *search, rtk_lead *lead, const rtk_difference *written,
                       const rtk_step_access writes[2])
{
    const uint32_t side = written->before[0] == RTK_NO_STEP;
    rtk_location source;
    const bool is_copy =
        rtk_copy_source(&written->pair->logs[side], writes[side], written->where[side], &source);
    if (written->where[0].is_memory || (!is_copy && written->has_values)) {
        rtk_search_note(search, lead,
                        written->where[0].is_memory ? RTK_CHAIN_WROTE : RTK_CHAIN_COMPUTED,
                        *written)
            ->is_copy = is_copy;
    }
}

/* A lone write that only changed a cell that differed already is not where the difference began. */
static void add_older_difference(rtk_search *search, const rtk_lead *lead, uint32_t side,
                                 rtk_step write, rtk_step gap_start)
{
    rtk_difference older = lead->difference;
    rtk_step_log *log = &older.pair->logs[side];
    if (!older.where[side].is_memory || !older.has_values ||
        rtk_object_at(older.pair, side, write, older.where[side].start).kind == RTK_OBJECT_STACK) {
        return;
    }
    const rtk_step_access last =
        rtk_access_before(log, older.where[side], rtk_step_next(log, write), RTK_OPERAND_READ);
    older.before[side] = write;
    if (last.step != RTK_NO_STEP && last.step >= gap_start &&
        rtk_value_before(log, write, older.where[side], &older.values[side]) &&
        rtk_compare_words(older.pair, older.before, older.values, older.where[side].size) >=
            RTK_LIKENESS_OTHER_OBJECT) {
        rtk_search_add(search, rtk_lead_from(lead, RTK_LEAD_VALUE, older));
    }
}

static void follow_strangers(rtk_search *search, rtk_lead lead, rtk_difference written,
                             const rtk_step_access writes[2])
{
    rtk_log_pair *pair = written.pair;
    const uint32_t later = rtk_later_side(pair, written.before);
    const uint32_t side = later == NEITHER ? search->query->suspect : later;
    const rtk_step_position position = rtk_position_of(pair, side, writes[side].step);
    const bool is_exact = position.call != NULL && position.call->is_exact;
    rtk_difference source;
    if (is_exact && find_common_source(&lead.difference, &source)) {
        rtk_search_add(search, rtk_lead_from(&lead, lead.kind, source));
        return;
    }
    if (lead.kind == RTK_LEAD_POSSIBLE) {
        lead.is_doubtful = true;
        lead.kind = RTK_LEAD_VALUE;
    }
    if (later != NEITHER) {
        written.before[!side] = RTK_NO_STEP;
    }
    note_write(search, &lead, &written, writes);
    if (rtk_blame_load(search, &lead, side, &written)) {
        return;
    }
    if (position.partner != RTK_NO_STEP && later != NEITHER) {
        follow_address(search, lead, &writes[side], side, position.partner);
    } else if (position.partner == RTK_NO_STEP) {
        follow_parting(search, lead, &written, side);
        if (is_exact && later != NEITHER) {
            add_older_difference(search, &lead, side, writes[side].step, position.first[side]);
        }
    } else {
        rtk_search_add(search, rtk_lead_from(&lead, RTK_LEAD_SLICE, written));
    }
}

/* A write that the log lacks: the system's, or that of a thread that was not traced. */
static bool was_overwritten(rtk_search *search, const rtk_difference *difference,
                            const rtk_step_access writes[2])
{
    for (uint32_t side = 0; side < 2 && difference->has_values && difference->where[0].is_memory;
         side++) {
        uint64_t value = 0;
        if (writes[side].step != RTK_NO_STEP &&
            rtk_value_written(&difference->pair->logs[side], writes[side], difference->where[side],
                              &value) &&
            value != difference->values[side]) {
            rtk_search_give_up(
                search,
                "on %s, something that is not traced wrote the last value of the chain: the "
                "system, a signal handler, or a thread at that very moment",
                rtk_launch_name(search->query->sides[side]));
            return true;
        }
    }
    return false;
}

void rtk_follow_value(rtk_search *search, rtk_lead lead)
{
    rtk_step_access writes[2];
    find_writes(&lead.difference, writes);
    rtk_difference written = lead.difference;
    written.before[0] = writes[0].step;
    written.before[1] = writes[1].step;
    if (written.where[0].is_memory && rtk_blame_memory(search, &lead, writes)) {
        return;
    }
    if (writes[0].step == RTK_NO_STEP && writes[1].step == RTK_NO_STEP) {
        rtk_follow_earlier(search, lead);
        return;
    }
    if (was_overwritten(search, &lead.difference, writes)) {
        return;
    }
    const bool are_partners = rtk_are_partners(written.pair, written.before) ||
                              (rtk_step_is_on_worker(&written.pair->logs[0], writes[0].step) &&
                               rtk_step_is_on_worker(&written.pair->logs[1], writes[1].step) &&
                               rtk_pair_from_steps(written.pair, written.before));
    if (!are_partners) {
        follow_strangers(search, lead, written, writes);
        return;
    }
    note_write(search, &lead, &written, writes);
    if (written.has_values && written.where[0].is_memory &&
        rtk_compare_words(written.pair, written.before, written.values, written.where[0].size) ==
            RTK_LIKENESS_SAME_OBJECT &&
        !is_in_system_library(&written)) {
        rtk_search_propose(search, &lead, RTK_ROOT_ADDRESS, written)->root.form = RTK_FORM_STORED;
        return;
    }
    follow_partners(search, lead, &written, writes);
}
