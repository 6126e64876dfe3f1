/* Gathers the evidence against each line of two slices, from the values that they computed, the
 * branches that they took and, if one compiler built both, the code that it made. */
#include "replay/root/evidence.h"

#include "record/base/hash.h"
#include "replay/symbols/symbols.h"

bool rtk_line_has(const rtk_line_evidence *line, rtk_evidence_kind kind)
{
    return ((line->kinds[0] | line->kinds[1]) >> kind & 1) != 0;
}

uint32_t rtk_line_weight(const rtk_line_evidence *line)
{
    static const uint32_t weights[RTK_EVIDENCE_KINDS] = {1, 2, 2, 3, 4, 5, 12, 12};
    uint32_t weight = 0;
    for (uint32_t kind = 0; kind < RTK_EVIDENCE_KINDS; kind++) {
        weight += weights[kind] * ((line->kinds[0] >> kind & 1) + (line->kinds[1] >> kind & 1));
    }
    return weight;
}

static rtk_step_log *log_of(const rtk_evidence *evidence, uint32_t side)
{
    return &evidence->slice->seeds.pair->logs[side];
}

/* Two lines are one if the sources say so, or else if they are as far into one function. */
static uint64_t key_of(const rtk_evidence *evidence, uint32_t side, const rtk_call *call)
{
    const rtk_source_pair *files =
        rtk_sources_pair(&evidence->search->sources, log_of(evidence, 0), side, call->file);
    const uint64_t function =
        call->function != NULL ? rtk_hash_bytes(call->function, strlen(call->function)) : 0;
    if (files == NULL || files->state != RTK_SOURCES_DIFFER ||
        (size_t)call->line > files->lines[side].count) {
        return rtk_mix(function, (uint32_t)(call->line - call->function_line));
    }
    const int32_t counterpart = files->lines[side].items[call->line - 1].counterpart;
    return rtk_mix(function, side == 0 || counterpart == 0 ? (uint64_t)call->line << 1 | side
                                                           : (uint64_t)counterpart << 1);
}

static rtk_line_evidence *find_line(const rtk_evidence *evidence, uint32_t side,
                                    const rtk_call *call)
{
    const uint32_t number = rtk_number_map_get(&evidence->by_key, key_of(evidence, side, call));
    return number != 0 ? &evidence->lines.items[number - 1] : NULL;
}

static rtk_line_evidence *add_line(rtk_evidence *evidence, uint32_t side, rtk_step step,
                                   const rtk_call *call)
{
    uint32_t *number = rtk_number_map_at(&evidence->by_key, key_of(evidence, side, call));
    if (*number == 0) {
        if (!RTK_LIST_ADD(&evidence->lines,
                          (rtk_line_evidence){.steps = {RTK_NO_STEP, RTK_NO_STEP}})) {
            evidence->search->out_of_memory = true;
            return &evidence->spare;
        }
        *number = (uint32_t)evidence->lines.count;
    }
    rtk_line_evidence *line = &evidence->lines.items[*number - 1];
    if (line->calls[side] == NULL) {
        line->calls[side] = call;
        line->steps[side] = step;
    }
    return line;
}

/* A helper from a header, such as a vector's sum, serves many lines, so it tells nothing of itself.
 */
static const rtk_call *charged_call(rtk_stack calls)
{
    const rtk_call *innermost = NULL;
    for (const rtk_call *call = calls.calls; call < calls.calls + calls.depth; call++) {
        if (rtk_call_is_games(call)) {
            const char *ending = strrchr(call->file, '.');
            if (!call->inlined || ending == NULL || (ending[1] != 'h' && ending[1] != 'i')) {
                return call;
            }
            innermost = innermost != NULL ? innermost : call;
        }
    }
    return innermost;
}

rtk_line_evidence *rtk_evidence_of_step(rtk_evidence *evidence, uint32_t side, rtk_step step)
{
    rtk_step_log *log = log_of(evidence, side);
    step = rtk_step_in_game(log, step);
    return step != RTK_NO_STEP
               ? add_line(evidence, side, step, charged_call(rtk_step_calls(log, step)))
               : &evidence->spare;
}

static void mark(rtk_evidence *evidence, uint32_t side, rtk_step step, rtk_evidence_kind kind)
{
    rtk_evidence_of_step(evidence, side, step)->kinds[side] |= 1U << kind;
}

/* Adds the lines of a step's stack, as far out as the call that both sides are known to be in. */
static void add_lines(rtk_evidence *evidence, uint32_t side, const rtk_slice_step *sliced,
                      rtk_number_map *seen)
{
    rtk_step_log *log = log_of(evidence, side);
    const rtk_paired_call *paired =
        rtk_position_of(evidence->slice->seeds.pair, side, sliced->step).call;
    bool is_in_data = sliced->role == RTK_SLICE_DATA && !sliced->is_shared;
    for (rtk_step step = sliced->step;
         step != RTK_NO_STEP && (paired == NULL || step >= paired->first[side]);
         step = rtk_step_call_of(log, step)->made_at) {
        const rtk_stack calls = rtk_step_calls(log, step);
        if (!rtk_number_map_add(
                seen, rtk_mix(rtk_mix((uintptr_t)calls.calls, rtk_step_call_index(log, step)),
                              is_in_data))) {
            return;
        }
        for (uint32_t i = 0; i < calls.depth; i++) {
            if (rtk_call_is_games(&calls.calls[i])) {
                add_line(evidence, side, step, &calls.calls[i])->is_in_data |= is_in_data;
            }
        }
    }
}

typedef struct step_marks {
    bool is_wrong; /* its value is not the other slice's, nor is any on the way to the seed */
    bool has_wrong_input;
} step_marks;

/* Returns the earliest step that computed a wrong value from right ones, or none. */
static rtk_step weigh_values(rtk_evidence *evidence, uint32_t side, const rtk_number_map *others)
{
    const size_t count = evidence->slice->steps[side].count;
    const rtk_slice_step *steps = evidence->slice->steps[side].items;
    step_marks *marks = rtk_allocate(NULL, (count + 1) * sizeof *marks);
    rtk_step earliest = RTK_NO_STEP;
    if (marks == NULL) {
        evidence->search->out_of_memory = true;
        return RTK_NO_STEP;
    }
    marks[0].is_wrong = true;
    for (size_t i = 1; i < count; i++) {
        const bool is_new =
            steps[i].user != 0 && marks[steps[i].user - 1].is_wrong &&
            steps[i].role == RTK_SLICE_DATA &&
            !(steps[i].has_value &&
              rtk_number_map_get(others, (uint32_t)(steps[i].value ^ steps[i].value >> 32)) != 0);
        marks[i].is_wrong = is_new && !steps[i].is_shared;
        if (is_new && steps[i].is_shared) {
            mark(evidence, side, steps[i].step, RTK_EVIDENCE_OTHER_INPUT);
            marks[steps[i].user - 1].has_wrong_input = true;
        }
    }
    for (size_t i = count; i-- > 0;) {
        if (marks[i].is_wrong && steps[i].user != 0) {
            marks[steps[i].user - 1].has_wrong_input |=
                marks[i].has_wrong_input || steps[i].is_computed;
        }
        if (marks[i].is_wrong && steps[i].is_computed) {
            mark(evidence, side, steps[i].step, RTK_EVIDENCE_WRONG_VALUE);
            if (!marks[i].has_wrong_input) {
                mark(evidence, side, steps[i].step, RTK_EVIDENCE_FIRST_WRONG);
                earliest = steps[i].step < earliest ? steps[i].step : earliest;
            }
        }
    }
    rtk_release(NULL, marks);
    if (earliest != RTK_NO_STEP) {
        mark(evidence, side, earliest, RTK_EVIDENCE_EARLIEST_WRONG);
    }
    return earliest;
}

static bool is_branch(const rtk_step_log *log, rtk_step step)
{
    const rtk_flow flow = rtk_step_instruction(log, step)->flow;
    return flow == RTK_FLOW_BRANCH || flow == RTK_FLOW_JUMP_INDIRECT;
}

/* For a step on a line that the other side never came to: the last branch that it did come to. */
static void weigh_branch(rtk_evidence *evidence, uint32_t side, rtk_step lone)
{
    rtk_step last = RTK_NO_STEP;
    for (size_t i = 0; i < evidence->slice->steps[side].count; i++) {
        const rtk_step step = evidence->slice->steps[side].items[i].step;
        if (step <= lone && (last == RTK_NO_STEP || step > last) &&
            is_branch(log_of(evidence, side), step) &&
            rtk_evidence_of_step(evidence, side, step)->has_branch[!side]) {
            last = step;
        }
    }
    if (last != RTK_NO_STEP) {
        mark(evidence, side, last, RTK_EVIDENCE_LAST_BRANCH);
    }
}

static void weigh_steps(rtk_evidence *evidence)
{
    const rtk_step *seeds = evidence->slice->seeds.before;
    rtk_number_map values[2] = {{0}, {0}};
    for (uint32_t side = 0; side < 2; side++) {
        for (size_t i = 0; i < evidence->slice->steps[side].count; i++) {
            const rtk_slice_step *step = &evidence->slice->steps[side].items[i];
            if (step->has_value && step->role == RTK_SLICE_DATA) {
                rtk_number_map_add(&values[side], (uint32_t)(step->value ^ step->value >> 32));
            }
            if (is_branch(log_of(evidence, side), step->step)) {
                rtk_evidence_of_step(evidence, side, step->step)->has_branch[side] = true;
            }
        }
    }
    for (uint32_t side = 0; side < 2; side++) {
        const bool is_lone = seeds[!side] == RTK_NO_STEP;
        const rtk_step first_wrong = is_lone || seeds[side] == RTK_NO_STEP
                                         ? RTK_NO_STEP
                                         : weigh_values(evidence, side, &values[!side]);
        const rtk_step step = first_wrong != RTK_NO_STEP ? first_wrong : seeds[side];
        if (step != RTK_NO_STEP &&
            (is_lone || rtk_evidence_of_step(evidence, side, step)->calls[!side] == NULL ||
             is_branch(log_of(evidence, side), step))) {
            weigh_branch(evidence, side, step);
        }
    }
    rtk_number_map_free(&values[0]);
    rtk_number_map_free(&values[1]);
}

/* The narrow value, and whether its sign was extended. */
static uint64_t widening_of(const rtk_slice_step *step, bool is_opposite)
{
    const uint32_t bits = 8U * step->widened;
    return rtk_mix(step->value & ((UINT64_C(1) << bits) - 1),
                   2 * bits + ((step->value >> bits != 0) != is_opposite));
}

/* Widening only moves a value, so no other evidence finds the line where a `char` has two signs. */
static void weigh_signs(rtk_evidence *evidence)
{
    rtk_number_map seen[2] = {{0}, {0}};
    for (uint32_t side = 0; side < 2; side++) {
        for (size_t i = 0; i < evidence->slice->steps[side].count; i++) {
            const rtk_slice_step *step = &evidence->slice->steps[side].items[i];
            if (step->widened > 0) {
                rtk_number_map_add(&seen[side], widening_of(step, false));
            }
        }
    }
    for (uint32_t side = 0; side < 2; side++) {
        for (size_t i = 0; i < evidence->slice->steps[side].count; i++) {
            const rtk_slice_step *step = &evidence->slice->steps[side].items[i];
            if (step->widened > 0 &&
                rtk_number_map_get(&seen[!side], widening_of(step, true)) != 0 &&
                rtk_number_map_get(&seen[!side], widening_of(step, false)) == 0) {
                mark(evidence, side, step->step, RTK_EVIDENCE_OTHER_SIGN);
            }
        }
    }
    rtk_number_map_free(&seen[0]);
    rtk_number_map_free(&seen[1]);
}

/* What an instruction does, whatever registers it was given. Zero for one that only moves things.
 * A branch counts the same as its opposite, since which way falls through is the compiler's choice.
 */
static uint64_t operation_of(const rtk_instruction *instruction)
{
    const char *name = instruction->name;
    const bool moves =
        instruction->effect == RTK_EFFECT_COPY || instruction->effect == RTK_EFFECT_SELECT;
    bool reads = instruction->has_constant;
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        reads |= (instruction->operands[i].flags & RTK_OPERAND_READ) != 0;
    }
    if (!reads || instruction->flow > RTK_FLOW_BRANCH || instruction->operand_count == 0 ||
        (moves && !instruction->has_constant)) {
        return 0;
    }
    if (instruction->flow == RTK_FLOW_BRANCH) {
        name += name[1] == 'n' ? 2 : 1;
    }
    return rtk_mix(rtk_hash_bytes(name, strlen(name)), (uint64_t)instruction->constant);
}

/* Of every line in a function of the program, whether it ran or not. */
static void find_code(rtk_evidence *evidence, uint32_t side, const rtk_site *site)
{
    rtk_debug_info *info = rtk_code_file_info(site->module->file);
    for (uint64_t offset = site->function->offset;
         offset - site->function->offset < site->function->size;
         offset = rtk_debug_info_next_line(info, offset)) {
        rtk_call calls[RTK_MAX_INLINED] = {0};
        const uint32_t count = rtk_debug_info_calls(info, offset, calls);
        for (uint32_t i = 0; i < count; i++) {
            rtk_line_evidence *line =
                rtk_call_is_games(&calls[i]) ? find_line(evidence, side, &calls[i]) : NULL;
            (line != NULL ? line : &evidence->spare)->has_code[side] = true;
        }
    }
}

static void read_code(rtk_evidence *evidence, uint32_t side, const rtk_number_map *functions,
                      rtk_number_map *seen)
{
    rtk_step_log *log = log_of(evidence, side);
    for (const rtk_block *block = log->blocks.items; block < log->blocks.items + log->blocks.count;
         block++) {
        const rtk_symbol *function = block->sites[0].function;
        if (function == NULL || rtk_number_map_get(functions, function->name_hash) == 0) {
            continue;
        }
        if (rtk_number_map_add(seen, (uintptr_t)function)) {
            rtk_number_map_add(seen, rtk_mix(function->name_hash, side));
            find_code(evidence, side, &block->sites[0]);
        }
        for (uint32_t i = 0; i < block->length; i++) {
            const rtk_call *call = charged_call(rtk_site_calls(log, block, i));
            rtk_line_evidence *line = call != NULL ? find_line(evidence, side, call) : NULL;
            const uint64_t operation = operation_of(&block->instructions[i]);
            if (line != NULL && operation != 0 &&
                rtk_number_map_add(
                    seen,
                    rtk_mix(rtk_mix(operation, (uint64_t)(line - evidence->lines.items)), side))) {
                line->operations[side] += operation;
            }
        }
    }
}

/* A step of each side in the game's code here, which tells what built it. */
static bool find_near_steps(const rtk_evidence *evidence, rtk_step steps[2])
{
    const rtk_difference *seeds = &evidence->slice->seeds;
    const uint32_t side = seeds->before[0] == RTK_NO_STEP;
    const rtk_paired_call *paired = rtk_position_of(seeds->pair, side, seeds->before[side]).call;
    for (size_t i = 0; i < evidence->lines.count; i++) {
        if (evidence->lines.items[i].calls[0] != NULL &&
            evidence->lines.items[i].calls[1] != NULL) {
            memcpy(steps, evidence->lines.items[i].steps, 2 * sizeof *steps);
            return true;
        }
    }
    if (paired != NULL) {
        memcpy(steps, paired->first, 2 * sizeof *steps);
    }
    return paired != NULL;
}

static bool is_one_compiler(const rtk_evidence *evidence, const rtk_step near[2])
{
    const char *producers[2];
    for (uint32_t side = 0; side < 2; side++) {
        const rtk_step_log *log = log_of(evidence, side);
        const rtk_loaded_file *module = rtk_step_site(log, near[side])->module;
        const uint64_t address = rtk_step_instruction(log, near[side])->address;
        producers[side] = module != NULL ? rtk_debug_info_producer(rtk_code_file_info(module->file),
                                                                   address - module->place.bias)
                                         : NULL;
    }
    return producers[0] != NULL && producers[1] != NULL && strcmp(producers[0], producers[1]) == 0;
}

static uint64_t function_of(const rtk_evidence *evidence, uint32_t side, rtk_step step)
{
    const rtk_symbol *function =
        step != RTK_NO_STEP ? rtk_step_site(log_of(evidence, side), step)->function : NULL;
    return function != NULL ? function->name_hash : 0;
}

/* A statement that one side lacks takes all the lines that were inlined into it along. */
static bool is_inlined_into_missing(const rtk_evidence *evidence, const rtk_line_evidence *line,
                                    uint32_t side)
{
    const rtk_stack calls = rtk_step_calls(log_of(evidence, side), line->steps[side]);
    for (const rtk_call *call = calls.calls + calls.depth - 1;
         call > line->calls[side] && line->calls[side] >= calls.calls; call--) {
        const rtk_line_evidence *outer =
            rtk_call_is_games(call) ? find_line(evidence, side, call) : NULL;
        if (outer != NULL && !outer->has_code[!side]) {
            return true;
        }
    }
    return false;
}

static void weigh_code(rtk_evidence *evidence, const rtk_step near[2])
{
    rtk_number_map functions = {0};
    rtk_number_map seen = {0};
    for (uint32_t side = 0; side < 2; side++) {
        rtk_number_map_add(&functions, function_of(evidence, side, near[side]));
        for (size_t i = 0; i < evidence->lines.count; i++) {
            rtk_number_map_add(&functions,
                               function_of(evidence, side, evidence->lines.items[i].steps[side]));
        }
    }
    read_code(evidence, 0, &functions, &seen);
    read_code(evidence, 1, &functions, &seen);
    for (rtk_line_evidence *line = evidence->lines.items;
         line < evidence->lines.items + evidence->lines.count; line++) {
        const uint32_t side = line->calls[0] == NULL;
        const bool has_function =
            rtk_number_map_get(&seen,
                               rtk_mix(function_of(evidence, side, line->steps[side]), !side)) != 0;
        if (line->operations[0] != line->operations[1] && line->operations[0] != 0 &&
            line->operations[1] != 0) {
            line->kinds[side] |= 1U << RTK_EVIDENCE_OTHER_OPERATIONS;
        } else if (has_function && !line->has_code[!side] && line->calls[!side] == NULL &&
                   !is_inlined_into_missing(evidence, line, side)) {
            line->kinds[side] |= 1U << RTK_EVIDENCE_NO_CODE;
        }
    }
    evidence->search->out_of_memory |= functions.failed || seen.failed;
    rtk_number_map_free(&functions);
    rtk_number_map_free(&seen);
}

void rtk_evidence_gather(rtk_evidence *evidence, rtk_search *search, const rtk_slice *slice)
{
    rtk_number_map seen = {0};
    rtk_step near[2];
    *evidence = (rtk_evidence){.search = search, .slice = slice};
    for (uint32_t side = 0; side < 2; side++) {
        for (size_t i = 0; i < slice->steps[side].count; i++) {
            add_lines(evidence, side, &slice->steps[side].items[i], &seen);
        }
    }
    weigh_steps(evidence);
    weigh_signs(evidence);
    evidence->is_one_compiler = find_near_steps(evidence, near) && is_one_compiler(evidence, near);
    if (evidence->is_one_compiler) {
        weigh_code(evidence, near);
    }
    search->out_of_memory |= seen.failed || evidence->by_key.failed;
    rtk_number_map_free(&seen);
}

void rtk_evidence_free(rtk_evidence *evidence)
{
    rtk_number_map_free(&evidence->by_key);
    rtk_release(NULL, evidence->lines.items);
}
