/* Follows a lead out of the ticks that were traced.
 *
 * A re-run that is not traced reads the cell as each tick starts, which tells the tick that last
 * changed it. That tick is traced next, with as many before it as are cheap. A cell that comes up a
 * second time feeds on itself, as a position does, so the search then goes straight to the tick in
 * which it came to differ for good. */
#include "replay/root/search.h"

/* The size that a log should have, which grows with each one that was not enough. */
enum { FIRST_LOG_BYTES = 2 << 20, LARGEST_LOG_BYTES = 64 << 20 };

static rtk_cell_survey *survey_of(rtk_search *search, const rtk_location where[2])
{
    for (size_t i = 0; i < search->surveys.count; i++) {
        rtk_cell_survey *survey = &search->surveys.items[i];
        if (survey->where[0].start == where[0].start && survey->where[1].start == where[1].start &&
            survey->where[0].size == where[0].size &&
            survey->where[0].is_memory == where[0].is_memory) {
            return survey;
        }
    }
    const rtk_cell_survey survey = {{where[0], where[1]}, rtk_survey_cell(search, where), 0};
    if (survey.pair == NULL || !RTK_LIST_ADD(&search->surveys, survey)) {
        search->out_of_memory |= survey.pair != NULL;
        return NULL;
    }
    return &search->surveys.items[search->surveys.count - 1];
}

/* The bits of a place that a survey reads. */
static uint64_t surveyed_bits(const rtk_step_log *log, rtk_location where)
{
    return where.is_memory ? UINT64_MAX : rtk_mode_mask(log, where);
}

/* As a tick starts. Memory that is not mapped yet will be zero when it is. */
static uint64_t value_at(const rtk_cell_survey *survey, uint32_t side, uint32_t tick)
{
    const rtk_step_log *log = &survey->pair->logs[side];
    return log->ticks.items[tick].record->value & surveyed_bits(log, survey->where[side]);
}

/* The last tick before `tick` that changed the cell or allocated its block; else the set-up. */
static uint32_t last_change(const rtk_cell_survey *survey, const rtk_difference *difference,
                            uint32_t side, uint32_t tick)
{
    const rtk_step_log *log = &difference->pair->logs[side];
    const rtk_heap_block *block =
        difference->where[side].is_memory
            ? rtk_object_at(difference->pair, side, difference->before[side],
                            difference->where[side].start)
                  .block
            : NULL;
    const uint32_t allocated =
        block != NULL ? log->allocations.items[block->allocation]->tick : RTK_SETUP_TICK;
    for (tick--; tick > RTK_SETUP_TICK && tick != allocated &&
                 value_at(survey, side, tick) == value_at(survey, side, tick + 1);
         tick--) {
    }
    return tick;
}

static bool is_paired(const rtk_log_pair *pair, size_t index)
{
    return pair->ticks.items[index].ticks[0] != RTK_NO_TICK &&
           pair->ticks.items[index].ticks[1] != RTK_NO_TICK;
}

/* The tick that a side starts next, after those up to an index of the list. */
static uint32_t tick_after(const rtk_log_pair *pair, uint32_t side, size_t index)
{
    while (pair->ticks.items[index].ticks[side] == RTK_NO_TICK) {
        index--;
    }
    return pair->ticks.items[index].ticks[side] + 1;
}

static size_t first_traced_index(const rtk_log_pair *pair)
{
    return pair->tick_indexes[0][pair->logs[0].end->first_tick];
}

/* Counts the changes that it passes over. */
static size_t start_of_lasting_difference(const rtk_cell_survey *survey, size_t index,
                                          uint32_t *changes)
{
    const rtk_log_pair *pair = survey->pair;
    for (size_t earlier = index; earlier > 0; earlier--) {
        const uint32_t *ticks = pair->ticks.items[earlier].ticks;
        if (!is_paired(pair, earlier)) {
            continue;
        }
        if (value_at(survey, 0, ticks[0]) == value_at(survey, 1, ticks[1])) {
            break;
        }
        const uint32_t *before = pair->ticks.items[earlier - 1].ticks;
        const bool changed = !is_paired(pair, earlier - 1) || earlier == 1 ||
                             value_at(survey, 0, before[0]) != value_at(survey, 0, ticks[0]) ||
                             value_at(survey, 1, before[1]) != value_at(survey, 1, ticks[1]);
        if (changed) {
            index = earlier - 1;
            ++*changes;
        }
    }
    return index;
}

/* A pair whose logs hold the tick at an index whole. The set-up is traced only for its own sake. */
static rtk_log_pair *pair_with_tick(rtk_search *search, const rtk_log_pair *known, size_t index)
{
    uint64_t bytes_a_tick = 1;
    uint64_t bytes = FIRST_LOG_BYTES;
    for (size_t i = 0; i < search->pairs.count; i++) {
        rtk_log_pair *pair = search->pairs.items[i];
        const rtk_step_log *log = &pair->logs[0];
        if (log->runs.count == 0) {
            continue;
        }
        if (i > 0 && index >= first_traced_index(pair) &&
            tick_after(pair, 0, index) <= log->last_tick + 1 &&
            tick_after(pair, 1, index) <= pair->logs[1].last_tick + 1) {
            return pair;
        }
        const uint64_t size =
            (uint64_t)(log->runs.items[log->runs.count - 1] - log->runs.items[0]) *
            sizeof(uint32_t);
        bytes_a_tick = log->end->first_tick != RTK_SETUP_TICK
                           ? size / (log->last_tick - log->end->first_tick + 1) + 1
                           : bytes_a_tick;
        bytes = bytes < LARGEST_LOG_BYTES && i > 0 ? 2 * bytes : bytes;
    }
    const size_t more = (size_t)(bytes / bytes_a_tick);
    size_t first = index > more ? index - more : index > 0;
    while (!is_paired(known, first)) {
        first--;
    }
    return rtk_trace_ticks(search, known, first, index);
}

/* The last step of a side's ticks up to an index, which is its report of the next. */
static rtk_step end_of_tick(const rtk_log_pair *pair, uint32_t side, size_t index)
{
    return pair->logs[side].ticks.items[tick_after(pair, side, index) - 1].last;
}

static bool move_to_tick(rtk_search *search, rtk_difference *difference, size_t index)
{
    difference->pair = pair_with_tick(search, difference->pair, index);
    for (uint32_t side = 0; side < 2 && difference->pair != NULL; side++) {
        difference->before[side] = end_of_tick(difference->pair, side, index);
    }
    return difference->pair != NULL;
}

typedef enum sameness { NAMELESS, ONE_VARIABLE, TWO_VARIABLES } sameness;

/* What the two sides' places are, by their names in the source. */
static sameness compare_variables(rtk_search *search, const rtk_difference *difference)
{
    rtk_variable variables[2];
    for (uint32_t side = 0; side < 2; side++) {
        const rtk_difference alone = rtk_one_side(*difference, side, difference->before[side]);
        if (!rtk_variable_of(search, &alone, &variables[side])) {
            return NAMELESS;
        }
    }
    const bool are_declared = variables[0].line > 0 && variables[1].line > 0;
    if (strcmp(variables[0].name, variables[1].name) == 0) {
        return are_declared ? ONE_VARIABLE : NAMELESS;
    }
    return variables[0].line > 0 || variables[1].line > 0 ? TWO_VARIABLES : NAMELESS;
}

/* Nothing wrote the place since the program started. */
static void blame_initial_value(rtk_search *search, rtk_lead lead)
{
    const rtk_difference *difference = &lead.difference;
    if (!difference->where[0].is_memory) {
        return;
    }
    const rtk_object objects[2] = {
        rtk_object_at(difference->pair, 0, difference->before[0], difference->where[0].start),
        rtk_object_at(difference->pair, 1, difference->before[1], difference->where[1].start)};
    if (objects[0].kind == RTK_OBJECT_COMMAND_LINE || objects[1].kind == RTK_OBJECT_COMMAND_LINE) {
        rtk_search_propose(search, &lead, RTK_ROOT_ENVIRONMENT, *difference)->root.form =
            RTK_FORM_COMMAND_LINE;
    } else if (objects[0].kind == RTK_OBJECT_GLOBAL && objects[1].kind == RTK_OBJECT_GLOBAL &&
               !objects[0].module->file->is_system &&
               objects[0].module->file != objects[1].module->file) {
        lead.is_doubtful = true;
        rtk_search_propose(search, &lead, RTK_ROOT_CODE, *difference)->root.form =
            compare_variables(search, difference) == TWO_VARIABLES ? RTK_FORM_OTHER_VARIABLE
                                                                   : RTK_FORM_INITIAL_VALUE;
    } else {
        rtk_search_give_up(
            search, "the last value of the chain differed before the program's own code started");
    }
}

/* Whether the survey saw the values that the lead has. If not, no two runs are alike. */
static bool agrees(rtk_search *search, const rtk_cell_survey *survey,
                   const rtk_difference *difference)
{
    for (uint32_t side = 0; side < 2; side++) {
        const rtk_step_log *log = &difference->pair->logs[side];
        const uint64_t mask = surveyed_bits(log, difference->where[side]);
        if (difference->has_values &&
            value_at(survey, side, log->end->first_tick) != (difference->values[side] & mask)) {
            uint64_t at_start = 0;
            const bool is_other_run = !rtk_value_before(&difference->pair->logs[side], 0,
                                                        difference->where[side], &at_start) ||
                                      at_start == difference->values[side];
            rtk_search_give_up(search,
                               "the last value of the chain is not the same in each run of %s, or "
                               "something that is not traced wrote it",
                               rtk_launch_name(search->query->sides[side]));
            search->is_whole_run |= is_other_run && !search->has_turned_back;
            search->leads.count = search->is_whole_run ? 0 : search->leads.count;
            return false;
        }
    }
    return true;
}

static void follow_cell(rtk_search *search, rtk_lead lead)
{
    rtk_difference *difference = &lead.difference;
    rtk_cell_survey *survey = survey_of(search, difference->where);
    if (survey == NULL || !agrees(search, survey, difference)) {
        return;
    }
    size_t index = 0;
    for (uint32_t side = 0; side < 2; side++) {
        const uint32_t tick =
            last_change(survey, difference, side, difference->pair->logs[side].end->first_tick);
        index = survey->pair->tick_indexes[side][tick] > index
                    ? survey->pair->tick_indexes[side][tick]
                    : index;
    }
    const bool is_number =
        difference->has_values &&
        rtk_compare_words(difference->pair, difference->before, difference->values,
                          difference->where[0].size) == RTK_LIKENESS_OTHER_NUMBER;
    if (survey->visits++ > 0 && is_number) {
        index = start_of_lasting_difference(survey, index, &search->clues.items[lead.clue].repeats);
    }
    for (uint32_t side = 0; side < 2; side++) {
        difference->values[side] = value_at(survey, side, tick_after(survey->pair, side, index));
    }
    difference->has_values = true;
    if (difference->values[0] != difference->values[1] && move_to_tick(search, difference, index)) {
        rtk_search_add(search, lead);
    }
}

void rtk_follow_earlier(rtk_search *search, rtk_lead lead)
{
    rtk_difference *difference = &lead.difference;
    const rtk_log_pair *pair = difference->pair;
    const rtk_location where = difference->where[0];
    const bool is_constant =
        where.is_memory && rtk_object_at(pair, 0, difference->before[0], where.start).is_constant;
    const bool is_preserved =
        !where.is_memory &&
        (pair->logs[0].machine->preserved >> rtk_location_register(where) & 1) != 0;
    /* A constant that has no name is a part of the code. */
    if (is_constant && compare_variables(search, difference) != ONE_VARIABLE) {
        rtk_search_add(search, rtk_lead_from(&lead, RTK_LEAD_SLICE,
                                             (rtk_difference){.pair = difference->pair,
                                                              .before = {difference->before[0],
                                                                         difference->before[1]}}));
    } else if (!is_constant && lead.kind == RTK_LEAD_POSSIBLE && difference->has_values) {
        return; /* pointers that may well be alike are not worth a re-run */
    } else if (is_constant || first_traced_index(pair) == 0) {
        blame_initial_value(search, lead);
    } else if (surveyed_bits(&pair->logs[0], where) != 0) {
        if (where.is_memory &&
            rtk_step_instruction(&pair->logs[0], difference->before[0])->effect !=
                RTK_EFFECT_EVENT) {
            rtk_search_note(search, &lead, RTK_CHAIN_READ_AGAIN, *difference);
        }
        follow_cell(search, lead);
    } else if (is_preserved &&
               rtk_step_thread_of(&pair->logs[0], difference->before[0])->first == 0 &&
               move_to_tick(search, difference, first_traced_index(pair) - 1)) {
        rtk_search_add(search, lead);
    }
}

rtk_step rtk_find_allocation(rtk_search *search, rtk_log_pair **pair, uint32_t side,
                             uint32_t allocation)
{
    const rtk_allocation_record wanted = *(*pair)->logs[side].allocations.items[allocation];
    if (wanted.tick < (*pair)->logs[side].end->first_tick) {
        rtk_log_pair *earlier =
            pair_with_tick(search, *pair, (*pair)->tick_indexes[side][wanted.tick]);
        const rtk_step_log *log = earlier != NULL ? &earlier->logs[side] : NULL;
        if (log == NULL || allocation >= log->allocations.count ||
            log->allocations.items[allocation]->address != wanted.address) {
            return RTK_NO_STEP;
        }
        *pair = earlier;
    }
    return rtk_allocation_step(&(*pair)->logs[side], allocation);
}

rtk_step rtk_find_earlier_write(rtk_search *search, rtk_log_pair **pair, uint32_t side,
                                const rtk_location where[2], rtk_step before)
{
    rtk_difference difference = {
        .pair = *pair, .before = {before, before}, .where = {where[0], where[1]}};
    const rtk_step write = rtk_last_write(&(*pair)->logs[side], where[side], before).step;
    const rtk_cell_survey *survey =
        write == RTK_NO_STEP && first_traced_index(*pair) > 0 ? survey_of(search, where) : NULL;
    if (survey == NULL) {
        return write;
    }
    const uint32_t tick =
        last_change(survey, &difference, side, (*pair)->logs[side].end->first_tick);
    if (!move_to_tick(search, &difference, survey->pair->tick_indexes[side][tick])) {
        return RTK_NO_STEP;
    }
    *pair = difference.pair;
    return rtk_last_write(&(*pair)->logs[side], where[side], difference.before[side]).step;
}
