/* Picks the line to blame in two slices that turned equal inputs into different results.
 *
 * Where both sources are at hand, a line that differs and that the slices pass through settles it.
 * Otherwise each line gathers evidence from the steps: it computed the first value that the other
 * side never had, it is the last branch that both sides came to, or, from one compiler, it was
 * built into other operations. That names the function well and the line less well, so it is sure
 * only when all of it points one way. */
#include "replay/root/slice.h"

#include "record/base/hash.h"
#include "replay/symbols/symbols.h"
#include "support/text/escape.h"

#include <stdlib.h>

/* How near a line is to the difference. */
typedef enum nearness { IN_THE_DATA, ON_THE_WAY, IN_THE_FUNCTION } nearness;

/* The kinds of evidence, as bits. */
enum {
    WRONG_VALUE,
    FIRST_WRONG,
    EARLIEST_WRONG,
    OTHER_INPUT,
    LAST_BRANCH,
    OTHER_OPERATIONS,
    NO_SUCH_LINE,
    EVIDENCE_KINDS
};

static const uint32_t evidence_weights[EVIDENCE_KINDS] = {1, 2, 2, 3, 4, 5, 12};

enum {
    RANK_OF_CHANGE = 60,
    RANK_OF_PASSED_CHANGE = 30,
    RANK_OF_EVIDENCE = 20,
    RANK_OF_GUESS = 8,
    MAX_SHOWN_INSTRUCTIONS = 6,
    CLEAR_LEAD = 4
};

/* A line of the source, which is one on both sides if it is as far into the same function. */
typedef struct line_evidence {
    const rtk_call *calls[2];
    rtk_step steps[2];
    uint32_t kinds[2];
    uint64_t operations[2]; /* a hash of the set of them */
    nearness near;
    bool has_branch[2];
} line_evidence;

typedef struct blaming {
    rtk_search *search;
    const rtk_slice *slice;
    rtk_log_pair *pair;
    RTK_LIST(line_evidence) lines;
    rtk_number_map by_key;
    line_evidence spare;
} blaming;

static uint64_t key_of(const rtk_call *call)
{
    return rtk_mix(call->function != NULL ? rtk_hash_bytes(call->function, strlen(call->function))
                                          : 0,
                   (uint32_t)(call->line - call->function_line));
}

static line_evidence *line_of(blaming *work, uint32_t side, rtk_step step, const rtk_call *call,
                              nearness near)
{
    uint32_t *number = rtk_number_map_at(&work->by_key, key_of(call));
    if (*number == 0) {
        if (!RTK_LIST_ADD(&work->lines,
                          (line_evidence){.steps = {RTK_NO_STEP, RTK_NO_STEP}, .near = near})) {
            work->search->out_of_memory = true;
            return &work->spare;
        }
        *number = (uint32_t)work->lines.count;
    }
    line_evidence *line = &work->lines.items[*number - 1];
    line->near = near < line->near ? near : line->near;
    if (line->calls[side] == NULL) {
        line->calls[side] = call;
        line->steps[side] = step;
    }
    return line;
}

/* The line of the game's own code that a step is charged to. */
static line_evidence *line_of_step(blaming *work, uint32_t side, rtk_step step)
{
    rtk_step_log *log = &work->pair->logs[side];
    step = rtk_step_in_game(log, step);
    return step != RTK_NO_STEP ? line_of(work, side, step, rtk_step_source(log, step), ON_THE_WAY)
                               : &work->spare;
}

/* Adds the lines of a step's stack, as far out as the call that both sides are known to be in. */
static void add_lines(blaming *work, uint32_t side, const rtk_slice_step *sliced,
                      rtk_number_map *seen)
{
    rtk_step_log *log = &work->pair->logs[side];
    const rtk_paired_call *paired = rtk_position_of(work->pair, side, sliced->step).call;
    nearness near = sliced->role == RTK_SLICE_DATA && !sliced->is_shared ? IN_THE_DATA : ON_THE_WAY;
    for (rtk_step step = sliced->step;
         step != RTK_NO_STEP && (paired == NULL || step >= paired->first[side]);
         step = rtk_step_call_of(log, step)->made_at) {
        const rtk_stack calls = rtk_step_calls(log, step);
        if (!rtk_number_map_add(
                seen,
                rtk_mix(rtk_mix((uintptr_t)calls.calls, rtk_step_call_index(log, step)), near))) {
            return;
        }
        for (uint32_t i = 0; i < calls.depth; i++) {
            if (rtk_call_is_games(&calls.calls[i])) {
                line_of(work, side, step, &calls.calls[i], near);
                near = ON_THE_WAY;
            }
        }
    }
}

/* Marks the steps whose values the other side's slice lacks, and that reach the seed through such
 * steps alone. Returns the earliest that computes one from inputs that are not so, or none. */
static rtk_step weigh_values(blaming *work, uint32_t side, const rtk_number_map *others)
{
    const size_t count = work->slice->steps[side].count;
    const rtk_slice_step *steps = work->slice->steps[side].items;
    bool(*marks)[2] =
        rtk_allocate(NULL, (count + 1) * sizeof *marks); /* wrong; and has wrong inputs */
    rtk_step earliest = RTK_NO_STEP;
    work->search->out_of_memory |= marks == NULL;
    for (size_t i = 0; marks != NULL && i < count; i++) {
        const bool feeds = i == 0 || (steps[i].user != 0 && marks[steps[i].user - 1][0]);
        const bool is_others =
            steps[i].has_value && rtk_number_map_get(others, (uint32_t)steps[i].value) != 0;
        marks[i][0] = feeds && steps[i].role == RTK_SLICE_DATA &&
                      (i == 0 || (!steps[i].is_shared && !is_others));
        if (i > 0 && feeds && steps[i].role == RTK_SLICE_DATA && steps[i].is_shared && !is_others) {
            line_of_step(work, side, steps[i].step)->kinds[side] |= 1U << OTHER_INPUT;
            marks[steps[i].user - 1][1] = true;
        }
    }
    for (size_t i = marks != NULL ? count : 0; i-- > 0;) {
        if (marks[i][0] && steps[i].user != 0) {
            marks[steps[i].user - 1][1] |= marks[i][1] || steps[i].is_computed;
        }
        if (marks[i][0] && steps[i].is_computed) {
            line_of_step(work, side, steps[i].step)->kinds[side] |=
                1U << WRONG_VALUE | (marks[i][1] ? 0 : 1U << FIRST_WRONG);
            earliest = !marks[i][1] && steps[i].step < earliest ? steps[i].step : earliest;
        }
    }
    rtk_release(NULL, marks);
    if (earliest != RTK_NO_STEP) {
        line_of_step(work, side, earliest)->kinds[side] |= 1U << EARLIEST_WRONG;
    }
    return earliest;
}

static bool is_branch(const rtk_step_log *log, rtk_step step)
{
    const rtk_flow flow = rtk_step_instruction(log, step)->flow;
    return flow == RTK_FLOW_BRANCH || flow == RTK_FLOW_JUMP_INDIRECT;
}

/* For a step on a line that the other side never came to: the last branch that it did come to. */
static void weigh_branch(blaming *work, uint32_t side, rtk_step lone)
{
    rtk_step last = RTK_NO_STEP;
    for (size_t i = 0; i < work->slice->steps[side].count; i++) {
        const rtk_step step = work->slice->steps[side].items[i].step;
        if (step <= lone && (last == RTK_NO_STEP || step > last) &&
            is_branch(&work->pair->logs[side], step) &&
            line_of_step(work, side, step)->has_branch[!side]) {
            last = step;
        }
    }
    if (last != RTK_NO_STEP) {
        line_of_step(work, side, last)->kinds[side] |= 1U << LAST_BRANCH;
    }
}

static void weigh_steps(blaming *work)
{
    const rtk_step *seeds = work->slice->seeds.before;
    rtk_number_map values[2] = {{0}, {0}};
    for (uint32_t side = 0; side < 2; side++) {
        for (size_t i = 0; i < work->slice->steps[side].count; i++) {
            const rtk_slice_step *step = &work->slice->steps[side].items[i];
            if (step->has_value && step->role == RTK_SLICE_DATA) {
                rtk_number_map_add(&values[side], (uint32_t)step->value);
            }
            if (is_branch(&work->pair->logs[side], step->step)) {
                line_of_step(work, side, step->step)->has_branch[side] = true;
            }
        }
    }
    for (uint32_t side = 0; side < 2; side++) {
        const rtk_step first_wrong =
            seeds[!side] != RTK_NO_STEP ? weigh_values(work, side, &values[!side]) : RTK_NO_STEP;
        const rtk_step step = first_wrong != RTK_NO_STEP ? first_wrong : seeds[side];
        if (step != RTK_NO_STEP &&
            (seeds[!side] == RTK_NO_STEP || line_of_step(work, side, step)->calls[!side] == NULL ||
             is_branch(&work->pair->logs[side], step))) {
            weigh_branch(work, side, step);
        }
    }
    rtk_number_map_free(&values[0]);
    rtk_number_map_free(&values[1]);
}

/* What an instruction does, whatever registers it was given. Zero for one that only moves things.
 * A branch counts the same as its opposite, since which way falls through is the compiler's choice.
 */
static uint64_t operation_of(const rtk_instruction *instruction)
{
    const char *name = instruction->name;
    const bool moves =
        instruction->effect == RTK_EFFECT_COPY || instruction->effect == RTK_EFFECT_SELECT;
    if (instruction->flow == RTK_FLOW_JUMP || instruction->operand_count == 0 ||
        (moves && !instruction->has_constant)) {
        return 0;
    }
    if (instruction->flow == RTK_FLOW_BRANCH) {
        name += name[1] == 'n' ? 2 : 1;
    }
    const bool adds = instruction->effect == RTK_EFFECT_CARRY && !instruction->has_constant &&
                      (instruction->operands[0].flags & RTK_OPERAND_ON_STACK) == 0;
    return rtk_mix(rtk_mix(rtk_hash_bytes(name, strlen(name)), (uint64_t)instruction->constant),
                   adds && instruction->name[0] == 'l' ? (uint64_t)instruction->displacement : 0);
}

static void add_operations(blaming *work, uint32_t side, const rtk_number_map *functions,
                           rtk_number_map *seen)
{
    rtk_step_log *log = &work->pair->logs[side];
    for (size_t i = 0; i < log->blocks.count; i++) {
        const rtk_block *block = &log->blocks.items[i];
        const rtk_symbol *function = block->sites[0].function;
        for (uint32_t k = 0;
             function != NULL && rtk_number_map_get(functions, function->name_hash) != 0 &&
             k < block->length;
             k++) {
            const rtk_call *source =
                rtk_site_calls(log, block, k).depth > 0 ? block->sites[k].source : NULL;
            const uint32_t number =
                source != NULL ? rtk_number_map_get(&work->by_key, key_of(source)) : 0;
            const uint64_t operation = operation_of(&block->instructions[k]);
            if (number != 0 && operation != 0 &&
                rtk_number_map_add(seen, rtk_mix(rtk_mix(operation, number), side))) {
                work->lines.items[number - 1].operations[side] += operation;
            }
        }
    }
}

static const rtk_loaded_file *module_of(const blaming *work, uint32_t side, rtk_step step)
{
    return rtk_step_site(&work->pair->logs[side], step)->module;
}

/* A step of each side in the game's code here, which tells what built it. */
static bool find_near_steps(const blaming *work, rtk_step steps[2])
{
    for (size_t i = 0; i < work->lines.count; i++) {
        if (work->lines.items[i].calls[0] != NULL && work->lines.items[i].calls[1] != NULL) {
            memcpy(steps, work->lines.items[i].steps, 2 * sizeof *steps);
            return true;
        }
    }
    const uint32_t side = work->slice->seeds.before[0] == RTK_NO_STEP;
    const rtk_paired_call *paired =
        rtk_position_of(work->pair, side, work->slice->seeds.before[side]).call;
    if (paired != NULL) {
        memcpy(steps, paired->first, 2 * sizeof *steps);
    }
    return paired != NULL;
}

static bool is_one_compiler(const blaming *work, const rtk_step near[2])
{
    const char *producers[2];
    for (uint32_t side = 0; side < 2; side++) {
        const rtk_loaded_file *module = module_of(work, side, near[side]);
        producers[side] =
            module != NULL
                ? rtk_debug_info_producer(
                      rtk_code_file_info(module->file),
                      rtk_step_instruction(&work->pair->logs[side], near[side])->address -
                          module->place.bias)
                : NULL;
    }
    return producers[0] != NULL && producers[1] != NULL && strcmp(producers[0], producers[1]) == 0;
}

static void weigh_operations(blaming *work, const rtk_step near[2])
{
    rtk_number_map functions = {0};
    rtk_number_map seen = {0};
    for (size_t i = 0; i < work->lines.count; i++) {
        for (uint32_t side = 0; side < 2; side++) {
            const rtk_step step = work->lines.items[i].steps[side];
            const rtk_symbol *function =
                step != RTK_NO_STEP ? rtk_step_site(&work->pair->logs[side], step)->function : NULL;
            rtk_number_map_add(&functions, function != NULL ? function->name_hash : 0);
        }
    }
    add_operations(work, 0, &functions, &seen);
    add_operations(work, 1, &functions, &seen);
    for (line_evidence *line = work->lines.items; line < work->lines.items + work->lines.count;
         line++) {
        const uint32_t side = line->calls[0] == NULL;
        const rtk_loaded_file *other = module_of(work, !side, near[!side]);
        if (line->operations[0] != line->operations[1] && line->operations[0] != 0 &&
            line->operations[1] != 0) {
            line->kinds[side] |= 1U << OTHER_OPERATIONS;
        } else if (line->calls[!side] == NULL && other != NULL &&
                   rtk_debug_info_lacks_line(
                       rtk_code_file_info(other->file),
                       rtk_step_instruction(&work->pair->logs[!side], near[!side])->address -
                           other->place.bias,
                       line->calls[side])) {
            line->kinds[side] |= 1U << NO_SUCH_LINE;
        }
    }
    rtk_number_map_free(&functions);
    rtk_number_map_free(&seen);
}

static uint32_t weight_of(const line_evidence *line)
{
    uint32_t weight = 0;
    for (uint32_t kind = 0; kind < EVIDENCE_KINDS; kind++) {
        weight +=
            evidence_weights[kind] * ((line->kinds[0] >> kind & 1) + (line->kinds[1] >> kind & 1));
    }
    return weight;
}

/* The change of the source that the slices come nearest to. */
typedef struct nearest_change {
    const rtk_source_pair *files;
    const rtk_source_change *change;
    const line_evidence *line;
    uint32_t side;
    uint32_t merit;
    uint32_t next_merit; /* of any other change; zero if there is none */
} nearest_change;

static void consider_change(nearest_change *best, nearest_change other)
{
    if (other.merit > best->merit) {
        other.next_merit = other.change != best->change ? best->merit : best->next_merit;
        *best = other;
    } else if (other.change != best->change && other.merit > best->next_merit) {
        best->next_merit = other.merit;
    }
}

enum { MERIT_OF_NEARNESS = 100, MERIT_OF_WEIGHT = 40 };

static void consider_line(blaming *work, nearest_change *best, const line_evidence *line,
                          uint32_t side)
{
    const rtk_call *call = line->calls[side];
    const rtk_source_pair *files =
        rtk_sources_pair(&work->search->sources, work->pair->logs, side, call->file);
    if (files == NULL || files->state != RTK_SOURCES_DIFFER) {
        return;
    }
    const int32_t end = rtk_source_function_end(files, side, call->function_line);
    for (const rtk_source_change *change = files->changes.items;
         change < files->changes.items + files->changes.count; change++) {
        const uint32_t distance = (uint32_t)abs(change->first[side] - call->line);
        if (change == rtk_source_change_at(files, side, call->line)) {
            consider_change(best, (nearest_change){files, change, line, side,
                                                   (3 - line->near) * MERIT_OF_NEARNESS +
                                                       weight_of(line) * MERIT_OF_WEIGHT,
                                                   0});
        } else if (change->first[side] >= call->function_line && change->first[side] <= end &&
                   call->function_line > 0) {
            consider_change(
                best, (nearest_change){
                          files, change, line, side,
                          distance < MERIT_OF_NEARNESS ? MERIT_OF_NEARNESS - distance : 1, 0});
        }
    }
}

/* The stack of a step, from one of its calls outwards. */
static rtk_call *stack_from(blaming *work, const line_evidence *line, uint32_t side,
                            rtk_stack *stack)
{
    *stack = rtk_step_stack(&work->pair->logs[side], line->steps[side]);
    while (stack->depth > 1 && key_of(&stack->calls[0]) != key_of(line->calls[side])) {
        stack->calls++;
        stack->depth--;
    }
    return stack->depth > 0 ? (rtk_call *)stack->calls : NULL;
}

static const char *text_of(const rtk_source_pair *files, const rtk_source_change *change,
                           uint32_t side, int32_t line)
{
    const char *text = change->count[side] > 0 ? files->lines[side].items[line - 1].text : "";
    return text + strspn(text, " \t");
}

static bool is_one_statement(const rtk_source_pair *files, const rtk_source_change *change)
{
    for (uint32_t side = 0; side < 2; side++) {
        for (int32_t i = 0; i + 1 < change->count[side]; i++) {
            if (strpbrk(files->lines[side].items[change->first[side] + i - 1].text, ";{}") !=
                NULL) {
                return false;
            }
        }
    }
    return true;
}

static void blame_change(blaming *work, const rtk_lead *lead, const nearest_change *best)
{
    const rtk_source_change *change = best->change;
    const bool is_on_line = change == rtk_source_change_at(best->files, best->side,
                                                           best->line->calls[best->side]->line);
    const uint32_t suspect = work->search->query->suspect;
    const uint32_t side = change->count[suspect] > 0 ? suspect : !suspect;
    int32_t lines[2] = {change->first[0], change->first[1]};
    const bool is_one_line = is_one_statement(best->files, change);
    if (is_on_line && !is_one_line) {
        const int32_t within = best->line->calls[best->side]->line - change->first[best->side];
        lines[0] += within < change->count[0] ? within : 0;
        lines[1] += within < change->count[1] ? within : 0;
    }
    rtk_candidate *candidate =
        rtk_search_propose(work->search, lead, RTK_ROOT_CODE, work->slice->seeds);
    rtk_root *root = &candidate->root;
    rtk_call *innermost = stack_from(
        work, best->line, best->line->calls[side] != NULL ? side : best->side, &root->stack);
    if (innermost != NULL) {
        innermost->file = best->files->paths[side];
        innermost->line = lines[side];
    }
    root->form = RTK_FORM_OTHER_SOURCE;
    root->source[0] = text_of(best->files, change, 0, lines[0]);
    root->source[1] = text_of(best->files, change, 1, lines[1]);

    const bool stands_out = best->next_merit == 0 ||
                            (is_on_line && best->merit >= best->next_merit + MERIT_OF_NEARNESS +
                                                              CLEAR_LEAD * MERIT_OF_WEIGHT);
    root->is_sure = stands_out && !work->slice->has_leads &&
                    (is_on_line || (is_one_line && !lead->is_doubtful)) &&
                    (is_one_line || weight_of(best->line) >= CLEAR_LEAD);
    candidate->rank = (work->slice->has_leads ? RANK_OF_PASSED_CHANGE : RANK_OF_CHANGE) +
                      (is_on_line ? 4U : 0U) + !lead->is_doubtful;
}

static const char *instructions_of(blaming *work, const line_evidence *line, uint32_t side)
{
    rtk_buffer text = {0};
    uint32_t count = 0;
    for (size_t i = work->slice->steps[side].count; i-- > 0 && count < MAX_SHOWN_INSTRUCTIONS;) {
        const rtk_slice_step *step = &work->slice->steps[side].items[i];
        const rtk_instruction *instruction =
            rtk_step_instruction(&work->pair->logs[side], step->step);
        const bool counts =
            step->is_computed ? !step->is_shared : instruction->flow == RTK_FLOW_BRANCH;
        if (counts && strstr(rtk_buffer_string(&text), instruction->name) == NULL &&
            line_of_step(work, side, step->step) == line) {
            rtk_put_format(&text, "%s%s", count++ > 0 ? ", " : "", instruction->name);
        }
    }
    const char *copy =
        rtk_finding_copy(work->search->finding, count > 0 ? rtk_buffer_string(&text) : NULL);
    rtk_buffer_free(&text);
    return copy;
}

/* A line that both sides ran alike, but for different purposes, was only called in another order.
 */
static bool is_called_otherwise(const line_evidence *line)
{
    return (line->kinds[0] & line->kinds[1] & 1U << OTHER_INPUT) != 0 && line->calls[0]->inlined;
}

static void blame_evidence(blaming *work, const rtk_lead *lead, bool is_one_compiler)
{
    const line_evidence *best = NULL;
    uint32_t next_weight = 0;
    for (const line_evidence *line = work->lines.items;
         line < work->lines.items + work->lines.count; line++) {
        const line_evidence *loser =
            best == NULL || weight_of(line) > weight_of(best) ? best : line;
        best = loser == line ? best : line;
        next_weight =
            loser != NULL && weight_of(loser) > next_weight ? weight_of(loser) : next_weight;
    }
    const rtk_source_state sources = rtk_sources_state(&work->search->sources, work->pair->logs);
    const bool is_one_program =
        work->pair->logs[0].modules.items[0].file == work->pair->logs[1].modules.items[0].file;
    const uint32_t side = best != NULL && best->calls[work->search->query->suspect] != NULL
                              ? work->search->query->suspect
                              : !work->search->query->suspect;
    const rtk_source_pair *files = best != NULL
                                       ? rtk_sources_pair(&work->search->sources, work->pair->logs,
                                                          side, best->calls[side]->file)
                                       : NULL;
    const bool is_other_code = best != NULL && ((best->kinds[0] | best->kinds[1]) &
                                                (1U << OTHER_OPERATIONS | 1U << NO_SUCH_LINE)) != 0;
    if (best == NULL ||
        (is_one_program && module_of(work, side, best->steps[side])->file ==
                               work->pair->logs[0].modules.items[0].file) ||
        (is_one_compiler && sources == RTK_SOURCES_DIFFER && files != NULL &&
         files->state != RTK_SOURCES_UNKNOWN && !is_other_code)) {
        rtk_search_give_up(work->search, "the sides run the same code at the end of the chain, and "
                                         "nothing that it reads was seen to differ");
        return;
    }
    rtk_candidate *candidate =
        rtk_search_propose(work->search, lead, RTK_ROOT_CODE, work->slice->seeds);
    rtk_root *root = &candidate->root;
    stack_from(work, best, side, &root->stack);
    const bool goes_out =
        sources == RTK_SOURCES_SAME && is_called_otherwise(best) && root->stack.depth > 1;
    root->stack.calls += goes_out;
    root->stack.depth -= goes_out;
    root->form = ((best->kinds[0] | best->kinds[1]) & 1U << LAST_BRANCH) != 0
                     ? RTK_FORM_OTHER_BRANCH
                     : RTK_FORM_PLAIN;
    root->is_sure = !lead->is_doubtful && !work->slice->is_cut_short && !goes_out &&
                    sources != RTK_SOURCES_DIFFER && next_weight <= 2 &&
                    weight_of(best) >= next_weight + CLEAR_LEAD &&
                    (is_one_compiler ? is_other_code : sources == RTK_SOURCES_SAME);
    for (uint32_t each = 0; each < 2 && !goes_out; each++) {
        root->instructions[each] = instructions_of(work, best, each);
    }
    candidate->rank = (sources == RTK_SOURCES_DIFFER ? RANK_OF_GUESS : RANK_OF_EVIDENCE) +
                      (is_other_code ? 8U : 0U) + (lead->is_doubtful ? 0U : 4U);
}

/* The seeds are in a library, in a call that got equal arguments. */
static bool blame_library(const blaming *work, const rtk_lead *lead)
{
    const rtk_step *seeds = work->slice->seeds.before;
    const uint32_t side = seeds[0] == RTK_NO_STEP;
    rtk_step_log *log = &work->pair->logs[side];
    const rtk_paired_call *paired = rtk_position_of(work->pair, side, seeds[side]).call;
    const rtk_step in_game = rtk_step_in_game(log, seeds[side]);
    if (paired == NULL || !paired->is_call || in_game == RTK_NO_STEP ||
        in_game >= paired->first[side] ||
        module_of(work, side, in_game) == module_of(work, side, seeds[side])) {
        return false;
    }
    if (!paired->is_exact && !work->slice->has_leads) {
        rtk_root *root =
            &rtk_search_propose(work->search, lead, RTK_ROOT_CODE, work->slice->seeds)->root;
        root->form = RTK_FORM_LIBRARY_CALL;
        rtk_name_library_call(log, seeds[side], root);
    }
    return true;
}

/* Floats that the two slices rounded under different modes. Which step it told in is not known. */
static bool blame_mode(const blaming *work, const rtk_lead *lead)
{
    rtk_difference steps = {.pair = work->pair, .before = {RTK_NO_STEP, RTK_NO_STEP}};
    for (uint32_t side = 0; side < 2; side++) {
        for (size_t i = 0; i < work->slice->steps[side].count; i++) {
            const rtk_slice_step *step = &work->slice->steps[side].items[i];
            if (step->role == RTK_SLICE_DATA && !step->is_shared &&
                steps.before[side] == RTK_NO_STEP &&
                rtk_step_instruction(&work->pair->logs[side], step->step)->mode != 0) {
                steps.before[side] = step->step;
            }
        }
    }
    if (steps.before[0] == RTK_NO_STEP || steps.before[1] == RTK_NO_STEP ||
        !rtk_blame_mode(work->search, lead, &steps)) {
        return false;
    }
    work->search->candidates.items[work->search->candidates.count - 1].root.is_sure = false;
    return true;
}

void rtk_blame_code(rtk_search *search, const rtk_lead *lead, const rtk_slice *slice)
{
    blaming work = {.search = search, .slice = slice, .pair = slice->seeds.pair};
    rtk_number_map seen = {0};
    nearest_change change = {0};
    rtk_step near[2];
    if (blame_library(&work, lead) || (!slice->has_leads && blame_mode(&work, lead))) {
        return;
    }
    for (uint32_t side = 0; side < 2; side++) {
        for (size_t i = 0; i < slice->steps[side].count; i++) {
            add_lines(&work, side, &slice->steps[side].items[i], &seen);
        }
    }
    weigh_steps(&work);
    const bool one_compiler = find_near_steps(&work, near) && is_one_compiler(&work, near);
    if (one_compiler) {
        weigh_operations(&work, near);
    }
    for (size_t i = 0; i < 2 * work.lines.count; i++) {
        if (work.lines.items[i / 2].calls[i % 2] != NULL) {
            consider_line(&work, &change, &work.lines.items[i / 2], i % 2);
        }
    }
    if (change.change != NULL) {
        blame_change(&work, lead, &change);
    } else if (!slice->has_leads) {
        blame_evidence(&work, lead, one_compiler);
    }
    search->out_of_memory |= seen.failed || work.by_key.failed;
    rtk_number_map_free(&seen);
    rtk_number_map_free(&work.by_key);
    rtk_release(NULL, work.lines.items);
}
