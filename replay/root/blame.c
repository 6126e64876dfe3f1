/* Picks the line to blame in two slices that turned equal inputs into different results.
 *
 * Where both sources are at hand, a line that differs and that the slices pass through settles it.
 * Among several, and where there is no source, the evidence of the steps decides. That names the
 * function well and the line less well, so it is sure only when all of it points one way. */
#include "replay/root/evidence.h"

#include "support/text/escape.h"

#include <stdlib.h>

enum {
    /* A root's rank is one of these, and the weight of its line up to MOST_WEIGHT. */
    RANK_OF_CHANGE = 60,
    RANK_OF_EVIDENCE = 20,
    RANK_OF_GUESS = 4,
    PENALTY_OF_LEADS = 16,
    PENALTY_OF_DOUBT = 4,
    MOST_WEIGHT = 14,
    CLEAR_LEAD = 4, /* in weight, of one line over the next */
    MAX_SHOWN_INSTRUCTIONS = 6
};

static rtk_step_log *logs_of(const rtk_evidence *evidence)
{
    return evidence->slice->seeds.pair->logs;
}

static uint32_t rank_of(const rtk_evidence *evidence, const rtk_lead *lead, uint32_t base,
                        uint32_t weight)
{
    const uint32_t rank = base + (weight < MOST_WEIGHT ? weight : MOST_WEIGHT) +
                          (lead->is_doubtful ? 0U : PENALTY_OF_DOUBT);
    return evidence->slice->has_leads && rank > PENALTY_OF_LEADS ? rank - PENALTY_OF_LEADS : rank;
}

/* The change of the source that the slices come nearest to. */
typedef struct nearest_change {
    const rtk_source_pair *files;
    const rtk_source_change *change;
    const rtk_line_evidence *line;
    uint32_t side;
    bool is_on_line; /* and not only in the same function */
    uint32_t merit;
    uint32_t next_merit; /* of any other change; zero if there is none */
} nearest_change;

enum { MERIT_OF_LINE = 100, MERIT_OF_WEIGHT = 40 };

static void consider_change(nearest_change *best, nearest_change other)
{
    if (other.merit > best->merit) {
        other.next_merit = other.change != best->change ? best->merit : best->next_merit;
        *best = other;
    } else if (other.change != best->change && other.merit > best->next_merit) {
        best->next_merit = other.merit;
    }
}

/* One compiler made the same of both versions, and nothing that they computed differs. */
static bool is_harmless(const rtk_evidence *evidence, const rtk_line_evidence *line)
{
    return evidence->is_one_compiler && line->operations[0] == line->operations[1] &&
           line->calls[0] != NULL && line->calls[1] != NULL && rtk_line_weight(line) == 0;
}

static void consider_line(rtk_evidence *evidence, nearest_change *best,
                          const rtk_line_evidence *line, uint32_t side)
{
    const rtk_call *call = line->calls[side];
    const rtk_source_pair *files =
        rtk_sources_pair(&evidence->search->sources, logs_of(evidence), side, call->file);
    if (files == NULL || files->state != RTK_SOURCES_DIFFER) {
        return;
    }
    const int32_t end = rtk_source_function_end(files, side, call->function_line);
    for (const rtk_source_change *change = files->changes.items;
         change < files->changes.items + files->changes.count; change++) {
        nearest_change near = {files,
                               change,
                               line,
                               side,
                               call->line >= change->first[side] &&
                                   call->line - change->first[side] < change->count[side],
                               0,
                               0};
        const uint32_t distance = (uint32_t)abs(change->first[side] - call->line);
        if (near.is_on_line) {
            near.merit = is_harmless(evidence, line) ? MERIT_OF_LINE
                                                     : (2U + line->is_in_data) * MERIT_OF_LINE +
                                                           rtk_line_weight(line) * MERIT_OF_WEIGHT;
        } else if (change->first[side] >= call->function_line && change->first[side] <= end &&
                   call->function_line > 0) {
            near.merit = distance < MERIT_OF_LINE ? MERIT_OF_LINE - distance : 1;
        }
        if (near.merit > 0) {
            consider_change(best, near);
        }
    }
}

/* The stack of a line's step, from that line's call outwards. */
static rtk_call *stack_from(rtk_evidence *evidence, const rtk_line_evidence *line, uint32_t side,
                            rtk_stack *stack)
{
    const rtk_call *wanted = line->calls[side];
    *stack = rtk_step_stack(&logs_of(evidence)[side], line->steps[side]);
    while (stack->depth > 1 &&
           (stack->calls[0].line != wanted->line || stack->calls[0].file != wanted->file)) {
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

/* Whether nothing else differs in the sources of all the code that ran. */
static bool is_only_change(rtk_evidence *evidence)
{
    return rtk_sources_change_count(&evidence->search->sources, logs_of(evidence)) == 1;
}

static void blame_change(rtk_evidence *evidence, const rtk_lead *lead, const nearest_change *best)
{
    const rtk_source_change *change = best->change;
    const uint32_t suspect = evidence->search->query->suspect;
    const uint32_t side = change->count[suspect] > 0 ? suspect : !suspect;
    const bool is_one_line = is_one_statement(best->files, change);
    const uint32_t weight = best->is_on_line ? rtk_line_weight(best->line) : 0;
    int32_t lines[2] = {change->first[0], change->first[1]};
    if (best->is_on_line && !is_one_line) {
        const int32_t within = best->line->calls[best->side]->line - change->first[best->side];
        lines[0] += within < change->count[0] ? within : 0;
        lines[1] += within < change->count[1] ? within : 0;
    }
    rtk_candidate *candidate =
        rtk_search_propose(evidence->search, lead, RTK_ROOT_CODE, evidence->slice->seeds);
    rtk_root *root = &candidate->root;
    rtk_call *innermost = stack_from(
        evidence, best->line, best->line->calls[side] != NULL ? side : best->side, &root->stack);
    if (innermost != NULL) {
        innermost->file = best->files->paths[side];
        innermost->line = lines[side];
    }
    root->form = RTK_FORM_OTHER_SOURCE;
    root->source[0] = text_of(best->files, change, 0, lines[0]);
    root->source[1] = text_of(best->files, change, 1, lines[1]);
    if (is_one_line && is_only_change(evidence)) {
        root->is_sure = best->is_on_line || (!evidence->slice->has_leads && !lead->is_doubtful);
        candidate->rank = rank_of(evidence, lead, RANK_OF_CHANGE, weight);
        return;
    }
    const bool stands_out =
        best->next_merit == 0 || best->merit >= best->next_merit + CLEAR_LEAD * MERIT_OF_WEIGHT;
    root->is_sure =
        stands_out && !evidence->slice->has_leads && !lead->is_doubtful && weight >= CLEAR_LEAD;
    candidate->rank = rank_of(evidence, lead,
                              best->merit > MERIT_OF_LINE ? RANK_OF_EVIDENCE + MOST_WEIGHT
                                                          : RANK_OF_GUESS + CLEAR_LEAD,
                              weight);
}

static const char *instructions_of(rtk_evidence *evidence, const rtk_line_evidence *line,
                                   uint32_t side)
{
    rtk_buffer text = {0};
    uint32_t count = 0;
    for (size_t i = evidence->slice->steps[side].count;
         i-- > 0 && count < MAX_SHOWN_INSTRUCTIONS;) {
        const rtk_slice_step *step = &evidence->slice->steps[side].items[i];
        const rtk_instruction *instruction =
            rtk_step_instruction(&logs_of(evidence)[side], step->step);
        const bool counts = step->is_computed || step->widened > 0
                                ? !step->is_shared
                                : instruction->flow == RTK_FLOW_BRANCH;
        if (counts && strstr(rtk_buffer_string(&text), instruction->name) == NULL &&
            rtk_evidence_of_step(evidence, side, step->step) == line) {
            rtk_put_format(&text, "%s%s", count++ > 0 ? ", " : "", instruction->name);
        }
    }
    const char *copy =
        rtk_finding_copy(evidence->search->finding, count > 0 ? rtk_buffer_string(&text) : NULL);
    rtk_buffer_free(&text);
    return copy;
}

/* Of lines that weigh alike, the first is the nearest to the difference. */
static const rtk_line_evidence *heaviest_line(const rtk_evidence *evidence, uint32_t *next_weight)
{
    const rtk_line_evidence *best = NULL;
    *next_weight = 0;
    for (const rtk_line_evidence *line = evidence->lines.items;
         line < evidence->lines.items + evidence->lines.count; line++) {
        const rtk_line_evidence *loser =
            best == NULL || rtk_line_weight(line) > rtk_line_weight(best) ? best : line;
        best = loser == line ? best : line;
        if (loser != NULL && rtk_line_weight(loser) > *next_weight) {
            *next_weight = rtk_line_weight(loser);
        }
    }
    return best;
}

static bool is_other_code(const rtk_line_evidence *line)
{
    return rtk_line_has(line, RTK_EVIDENCE_OTHER_OPERATIONS) ||
           rtk_line_has(line, RTK_EVIDENCE_NO_CODE);
}

/* One program cannot differ from itself, nor what one compiler made of a line that is the same. */
static bool is_same_code(rtk_evidence *evidence, const rtk_line_evidence *line, uint32_t side)
{
    rtk_step_log *logs = logs_of(evidence);
    const rtk_code_file *file = rtk_step_site(&logs[side], line->steps[side])->module->file;
    const rtk_source_pair *files =
        rtk_sources_pair(&evidence->search->sources, logs, side, line->calls[side]->file);
    for (size_t i = 0; i < logs[!side].modules.count; i++) {
        if (logs[!side].modules.items[i].file == file) {
            return true;
        }
    }
    return evidence->is_one_compiler && files != NULL && files->state != RTK_SOURCES_UNKNOWN &&
           !is_other_code(line) &&
           rtk_sources_state(&evidence->search->sources, logs) == RTK_SOURCES_DIFFER;
}

static void blame_evidence(rtk_evidence *evidence, const rtk_lead *lead)
{
    uint32_t next_weight = 0;
    const rtk_line_evidence *best = heaviest_line(evidence, &next_weight);
    const uint32_t suspect = evidence->search->query->suspect;
    const uint32_t side = best != NULL && best->calls[suspect] != NULL ? suspect : !suspect;
    /* That two signs were seen is as good as a change in the source. */
    const bool is_sign = best != NULL && rtk_line_has(best, RTK_EVIDENCE_OTHER_SIGN);
    if (evidence->slice->has_leads && !is_sign &&
        (best == NULL || !rtk_line_has(best, RTK_EVIDENCE_NO_CODE))) {
        return;
    }
    if (best == NULL || is_same_code(evidence, best, side)) {
        rtk_search_give_up(evidence->search, "the sides run the same code at the end of the chain, "
                                             "and nothing that it reads was seen to differ");
        return;
    }
    const rtk_source_state sources =
        rtk_sources_state(&evidence->search->sources, logs_of(evidence));
    const uint32_t weight = rtk_line_weight(best);
    rtk_candidate *candidate =
        rtk_search_propose(evidence->search, lead, RTK_ROOT_CODE, evidence->slice->seeds);
    rtk_root *root = &candidate->root;
    stack_from(evidence, best, side, &root->stack);
    /* A line that both sides ran alike, but for different ends, was only called in another order.
     */
    const bool goes_out = sources == RTK_SOURCES_SAME &&
                          (best->kinds[0] & best->kinds[1] & 1U << RTK_EVIDENCE_OTHER_INPUT) != 0 &&
                          best->calls[side]->inlined && root->stack.depth > 1;
    root->stack.calls += goes_out;
    root->stack.depth -= goes_out;
    root->form =
        rtk_line_has(best, RTK_EVIDENCE_LAST_BRANCH) ? RTK_FORM_OTHER_BRANCH : RTK_FORM_PLAIN;
    root->form = rtk_line_has(best, RTK_EVIDENCE_NO_CODE) ? RTK_FORM_LONE_LINE : root->form;
    root->side = root->form == RTK_FORM_LONE_LINE ? (rtk_chain_side)side : RTK_ON_BOTH;
    const bool has_two_signs =
        (best->kinds[0] & best->kinds[1] & 1U << RTK_EVIDENCE_OTHER_SIGN) != 0;
    /* Without the sources, a line that moved cannot be told from one that changed. */
    const bool is_alone =
        sources == RTK_SOURCES_SAME &&
        (has_two_signs ||
         (evidence->is_one_compiler ? is_other_code(best) && weight >= 2 * next_weight + 1
                                    : next_weight <= 2));
    root->is_sure = is_alone && weight >= next_weight + CLEAR_LEAD && !lead->is_doubtful &&
                    !evidence->slice->has_leads && !evidence->slice->is_cut_short && !goes_out &&
                    (has_two_signs || !evidence->slice->has_lone_input);
    for (uint32_t each = 0; each < 2 && !goes_out; each++) {
        root->instructions[each] = instructions_of(evidence, best, each);
    }
    const uint32_t base = is_sign ? RANK_OF_CHANGE : RANK_OF_EVIDENCE;
    candidate->rank = rank_of(evidence, lead, sources == RTK_SOURCES_DIFFER ? RANK_OF_GUESS : base,
                              is_other_code(best) ? weight : 0);
}

/* The seeds are in a library, in a call that got equal arguments. */
static bool blame_library(rtk_search *search, const rtk_lead *lead, const rtk_slice *slice)
{
    const rtk_step *seeds = slice->seeds.before;
    const uint32_t side = seeds[0] == RTK_NO_STEP;
    rtk_step_log *log = &slice->seeds.pair->logs[side];
    const rtk_paired_call *paired = rtk_position_of(slice->seeds.pair, side, seeds[side]).call;
    const rtk_step in_game = rtk_step_in_game(log, seeds[side]);
    if (paired == NULL || !paired->is_call || in_game == RTK_NO_STEP ||
        in_game >= paired->first[side] ||
        rtk_step_site(log, in_game)->module == rtk_step_site(log, seeds[side])->module) {
        return false;
    }
    if (!paired->is_exact && !slice->has_leads) {
        rtk_root *root = &rtk_search_propose(search, lead, RTK_ROOT_CODE, slice->seeds)->root;
        root->form = RTK_FORM_LIBRARY_CALL;
        rtk_name_library_call(log, seeds[side], root);
    }
    return true;
}

/* On floats. A conversion is left out, since a small integer looks like a subnormal float. */
static bool is_arithmetic(const rtk_step_log *log, rtk_step step)
{
    const rtk_instruction *instruction = rtk_step_instruction(log, step);
    return instruction->mode != 0 && strstr(instruction->name, "cvt") == NULL;
}

/* Whether a value that a float's instruction gave or got is subnormal, as a float or a double. */
static bool has_subnormal(const rtk_slice *slice)
{
    for (uint32_t side = 0; side < 2; side++) {
        const rtk_slice_step *steps = slice->steps[side].items;
        const rtk_step_log *log = &slice->seeds.pair->logs[side];
        for (size_t i = 0; i < slice->steps[side].count; i++) {
            const uint64_t bits = steps[i].has_value ? steps[i].value : 0;
            const bool is_float =
                is_arithmetic(log, steps[i].step) ||
                (steps[i].user != 0 && is_arithmetic(log, steps[steps[i].user - 1].step));
            const bool is_tiny = bits >> 32 == 0 ? (bits & 0x7f800000) == 0 && bits << 33 != 0
                                                 : (bits >> 52 & 0x7ff) == 0 && bits << 1 != 0;
            if (is_float && is_tiny) {
                return true;
            }
        }
    }
    return false;
}

/* Floats that the two slices rounded under different modes. Which step it told in is not known. */
static bool blame_mode(rtk_search *search, const rtk_lead *lead, const rtk_slice *slice)
{
    rtk_difference steps = {.pair = slice->seeds.pair, .before = {RTK_NO_STEP, RTK_NO_STEP}};
    for (uint32_t side = 0; side < 2; side++) {
        for (size_t i = 0; i < slice->steps[side].count && steps.before[side] == RTK_NO_STEP; i++) {
            const rtk_slice_step *step = &slice->steps[side].items[i];
            if (step->role == RTK_SLICE_DATA && !step->is_shared &&
                rtk_step_instruction(&steps.pair->logs[side], step->step)->mode != 0) {
                steps.before[side] = step->step;
            }
        }
    }
    if (steps.before[0] == RTK_NO_STEP || steps.before[1] == RTK_NO_STEP ||
        !rtk_blame_mode(search, lead, &steps, has_subnormal(slice))) {
        return false;
    }
    search->candidates.items[search->candidates.count - 1].root.is_sure = false;
    return true;
}

void rtk_blame_code(rtk_search *search, const rtk_lead *lead, const rtk_slice *slice)
{
    rtk_evidence evidence;
    nearest_change change = {0};
    if (blame_library(search, lead, slice) ||
        (!slice->has_leads && blame_mode(search, lead, slice))) {
        return;
    }
    rtk_evidence_gather(&evidence, search, slice);
    for (size_t i = 0; i < 2 * evidence.lines.count; i++) {
        if (evidence.lines.items[i / 2].calls[i % 2] != NULL) {
            consider_line(&evidence, &change, &evidence.lines.items[i / 2], i % 2);
        }
    }
    if (change.change != NULL) {
        blame_change(&evidence, lead, &change);
    } else {
        blame_evidence(&evidence, lead);
    }
    rtk_evidence_free(&evidence);
}
