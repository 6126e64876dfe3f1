/* The order in which leads are followed, and when the search has done enough. */
#include "replay/root/search.h"

#include "replay/run/preload.h"
#include "support/text/escape.h"

enum {
    MAX_CLUES = 2 << 20,
    /* Once there is a root to fall back on, a better one is looked for only so far. */
    MAX_CANDIDATES_TAKEN = 40,
    MAX_LEADS_AFTER_ROOT = 4000,
    MAX_RERUNS_AFTER_ROOT = 6,
    MAX_STEPS_TO_GAP = 1 << 20,
    RANK_OF_CAUSE = 40,
    RANK_OF_DOUBTFUL_CAUSE = 15
};

void rtk_search_add(rtk_search *search, rtk_lead lead)
{
    search->out_of_memory |= !RTK_LIST_ADD(&search->leads, lead);
}

rtk_lead rtk_lead_from(const rtk_lead *lead, rtk_lead_kind kind, rtk_difference difference)
{
    return (rtk_lead){.kind = kind,
                      .difference = difference,
                      .clue = lead->clue,
                      .is_doubtful = lead->is_doubtful};
}

rtk_clue *rtk_search_note(rtk_search *search, rtk_lead *lead, rtk_chain_action action,
                          rtk_difference difference)
{
    if (!RTK_LIST_ADD(
            &search->clues,
            (rtk_clue){.action = action, .later = lead->clue, .difference = difference})) {
        search->out_of_memory = true;
        return &search->clues.items[RTK_NO_CLUE];
    }
    lead->clue = (uint32_t)search->clues.count - 1;
    if (!search->has_turned_back && !lead->is_doubtful) {
        search->deepest_clue = lead->clue;
    }
    return &search->clues.items[lead->clue];
}

rtk_candidate *rtk_search_propose(rtk_search *search, const rtk_lead *lead, rtk_root_kind kind,
                                  rtk_difference at)
{
    const rtk_candidate candidate = {
        .root = {.kind = kind, .is_sure = !lead->is_doubtful, .side = RTK_ON_BOTH},
        .at = at,
        .clue = lead->clue,
        .rank = lead->is_doubtful ? RANK_OF_DOUBTFUL_CAUSE : RANK_OF_CAUSE};
    if (!RTK_LIST_ADD(&search->candidates, candidate)) {
        search->out_of_memory = true;
        return &search->candidates.items[0];
    }
    rtk_search_add(
        search, (rtk_lead){.kind = RTK_LEAD_ROOT, .root = (uint32_t)search->candidates.count - 1});
    return &search->candidates.items[search->candidates.count - 1];
}

void rtk_search_give_up(rtk_search *search, const char *format, ...)
{
    if (search->reason != NULL && !search->is_stopped) {
        return;
    }
    rtk_buffer text = {0};
    va_list values;
    va_start(values, format);
    rtk_put_format_list(&text, format, values);
    va_end(values);
    search->reason = rtk_finding_copy(search->finding, rtk_buffer_string(&text));
    rtk_buffer_free(&text);
}

static bool should_stop(void *user)
{
    rtk_search *search = user;
    if (search->is_stopped) {
        return true;
    }
    if (rtk_control_cancelled(search->query->control)) {
        search->is_stopped = true;
        rtk_search_give_up(search, "the search was interrupted");
    } else if (search->query->seconds > 0 && rtk_clock_seconds() > search->deadline) {
        search->is_stopped = true;
        rtk_search_give_up(search,
                           "the search ran out of time after %g s; --root-time gives it more",
                           search->query->seconds);
    }
    return search->is_stopped;
}

static void pass_progress(const rtk_bisect_progress *progress, void *user)
{
    const rtk_control *control = ((const rtk_search *)user)->query->control;
    control->progress(progress, control->user);
}

static bool lacks_memory(const rtk_search *search)
{
    bool lacks = search->out_of_memory || search->followed.failed || search->sources.out_of_memory;
    for (size_t i = 0; i < search->pairs.count; i++) {
        const rtk_log_pair *pair = search->pairs.items[i];
        lacks |= pair->out_of_memory || pair->logs[0].out_of_memory || pair->logs[1].out_of_memory;
    }
    return lacks;
}

static bool is_new(rtk_search *search, const rtk_lead *lead)
{
    const rtk_difference *difference = &lead->difference;
    uint64_t key =
        rtk_mix((uintptr_t)difference->pair, (uint64_t)lead->kind << 1 | lead->is_thorough);
    for (uint32_t side = 0; side < 2; side++) {
        key = rtk_mix(rtk_mix(key, difference->before[side]), difference->where[side].start);
    }
    return rtk_number_map_add(&search->followed, key);
}

static void follow(rtk_search *search, rtk_lead lead)
{
    static void (*const followers[])(rtk_search *,
                                     rtk_lead) = {[RTK_LEAD_VALUE] = rtk_follow_value,
                                                  [RTK_LEAD_POSSIBLE] = rtk_follow_value,
                                                  [RTK_LEAD_LONE_STEP] = rtk_follow_lone_step,
                                                  [RTK_LEAD_SLICE] = rtk_follow_slice,
                                                  [RTK_LEAD_MODE] = rtk_follow_mode};
    const size_t waiting = search->leads.count;
    if (is_new(search, &lead)) {
        followers[lead.kind](search, lead);
    }
    search->has_turned_back |= search->leads.count == waiting && lead.kind != RTK_LEAD_POSSIBLE;
}

/* True if the root is one to stop at. Of two that rank alike, the first lies on the likelier path.
 */
static bool take_candidate(rtk_search *search, uint32_t index)
{
    const rtk_candidate *candidate = &search->candidates.items[index];
    search->has_turned_back = true;
    if (search->best == 0 || candidate->root.is_sure ||
        candidate->rank > search->candidates.items[search->best].rank) {
        search->best = index;
    }
    return candidate->root.is_sure;
}

static void follow_leads(rtk_search *search)
{
    size_t taken = 0;
    size_t leads_after_root = 0;
    size_t pairs_at_root = 0;
    while (search->leads.count > 0 && !should_stop(search) && !lacks_memory(search)) {
        const rtk_lead lead = search->leads.items[--search->leads.count];
        pairs_at_root = taken == 0 ? search->pairs.count : pairs_at_root;
        if (lead.kind == RTK_LEAD_ROOT) {
            if (take_candidate(search, lead.root)) {
                return;
            }
            taken++;
        } else if (search->clues.count > MAX_CLUES) {
            rtk_search_give_up(search, "the difference goes back through more than %d steps",
                               MAX_CLUES);
            return;
        } else if (taken < MAX_CANDIDATES_TAKEN && leads_after_root < MAX_LEADS_AFTER_ROOT &&
                   search->pairs.count < pairs_at_root + MAX_RERUNS_AFTER_ROOT) {
            leads_after_root += taken > 0;
            follow(search, lead);
        }
    }
}

/* The step at which libretick last named the start's cell to the tracer, or RTK_NO_STEP. */
static rtk_step cell_event(const rtk_step_log *log)
{
    for (size_t i = log->events.count;
         i-- > 0 && log->events.items[i] >= log->ticks.items[log->last_tick].first;) {
        if ((uint32_t)rtk_step_native(log, log->events.items[i]).arguments[0] == RTK_TRACER_CELL) {
            return log->events.items[i];
        }
    }
    return RTK_NO_STEP;
}

/* A nested value that one side lacks was put by a loop over its container. The other side may have
 * put another in its place, and then the loops part later. */
static rtk_step first_lone_step_of_value(const rtk_difference *cell, uint32_t side)
{
    rtk_step_log *log = &cell->pair->logs[side];
    rtk_step step = rtk_last_write(log, cell->where[side], cell->before[side]).step;
    for (uint32_t i = 0; i < MAX_STEPS_TO_GAP && step < cell->before[side]; i++) {
        if (rtk_position_of(cell->pair, side, step).partner == RTK_NO_STEP) {
            return step;
        }
        step = rtk_step_next(log, step);
    }
    return RTK_NO_STEP;
}

/* A trace is made by a call of the game's own. A row may be one of many in a call. */
static void start_from_lone(rtk_search *search, rtk_difference difference, uint32_t side)
{
    rtk_step_log *log = &difference.pair->logs[side];
    const rtk_step call = rtk_step_in_game(log, difference.before[side]);
    const rtk_paired_call *paired =
        rtk_position_of(difference.pair, side, difference.before[side]).call;
    if (search->start->is_nested) {
        difference.before[side] = first_lone_step_of_value(&difference, side);
    } else if (search->start->cells[side].table[0] == '\0' &&
               (paired == NULL || paired->first[side] <= call)) {
        difference.before[side] = call;
    }
    difference.before[!side] = RTK_NO_STEP;
    if (difference.before[side] != RTK_NO_STEP) {
        rtk_search_add(search, (rtk_lead){.kind = RTK_LEAD_LONE_STEP, .difference = difference});
    }
}

/* Rows that are compared by index may be different objects, and then it is the order that differs.
 */
static void start_from_values(rtk_search *search, rtk_difference cell)
{
    rtk_log_pair *pair = cell.pair;
    const uint64_t addresses[2] = {cell.where[0].start, cell.where[1].start};
    const rtk_location argument =
        rtk_register_location(pair->logs[0].machine->integer_arguments[1], RTK_WORD_SIZE);
    cell.where[0].size = cell.where[1].size =
        cell.where[0].size < cell.where[1].size ? cell.where[0].size : cell.where[1].size;
    cell.has_values =
        rtk_value_before(&pair->logs[0], cell.before[0], cell.where[0], &cell.values[0]) &&
        rtk_value_before(&pair->logs[1], cell.before[1], cell.where[1], &cell.values[1]);
    if (cell.has_values && cell.values[0] == cell.values[1]) {
        rtk_search_give_up(search, "%s is equal where the game hands it over", search->start->name);
        return;
    }
    rtk_search_add(search, (rtk_lead){.kind = RTK_LEAD_VALUE, .difference = cell});
    if (search->start->cells[0].by_index &&
        rtk_compare_words(pair, cell.before, addresses, RTK_WORD_SIZE) ==
            RTK_LIKENESS_OTHER_OBJECT) {
        const rtk_difference row = {pair,
                                    {cell.before[0], cell.before[1]},
                                    {argument, argument},
                                    {addresses[0], addresses[1]},
                                    true};
        rtk_search_add(search, (rtk_lead){.kind = RTK_LEAD_VALUE, .difference = row});
    }
}

static void search_from_start(rtk_search *search)
{
    rtk_difference cell = {.pair = rtk_trace_start(search)};
    if (cell.pair == NULL) {
        return;
    }
    for (uint32_t side = 0; side < 2; side++) {
        cell.before[side] =
            search->start->is_on_side[side] ? cell_event(&cell.pair->logs[side]) : RTK_NO_STEP;
        if (cell.before[side] != RTK_NO_STEP) {
            const rtk_native_call event =
                rtk_step_native(&cell.pair->logs[side], cell.before[side]);
            cell.where[side] = (rtk_location){event.arguments[1], event.arguments[2], true};
        } else if (search->start->is_on_side[side]) {
            rtk_search_give_up(search, "%s did not hand over %s while it was traced",
                               rtk_launch_name(search->query->sides[side]), search->start->name);
            return;
        }
    }
    if (search->query->wants_last_write) {
        rtk_follow_last_write(search, cell);
    } else if (cell.before[0] != RTK_NO_STEP && cell.before[1] != RTK_NO_STEP) {
        start_from_values(search, cell);
    } else {
        start_from_lone(search, cell, cell.before[0] == RTK_NO_STEP);
    }
    follow_leads(search);
}

static void forget_pairs(rtk_search *search)
{
    for (size_t i = 0; i < search->pairs.count; i++) {
        rtk_log_pair_free(search->pairs.items[i]);
        rtk_release(NULL, search->pairs.items[i]);
    }
    search->pairs.count = search->surveys.count = search->leads.count = 0;
    search->clues.count = search->candidates.count = 1;
    search->best = search->deepest_clue = 0;
    search->has_turned_back = false;
    search->reason = NULL;
    rtk_number_map_free(&search->followed);
}

/* A start that leads nowhere leaves its chain and its reason, unless a later one finds a root. */
static void search_each_start(rtk_search *search, rtk_chain *chain)
{
    for (uint32_t i = 0;
         i < search->query->start_count && chain->root.kind == RTK_ROOT_NONE && !search->is_stopped;
         i++) {
        search->start = &search->query->starts[i];
        bool was_whole_run = false;
        do {
            was_whole_run = search->is_whole_run;
            forget_pairs(search);
            search_from_start(search);
        } while (search->is_whole_run && !was_whole_run && !search->is_stopped);
        if (search->best != 0 && !lacks_memory(search)) {
            rtk_candidate_complete(search, &search->candidates.items[search->best]);
        }
        if (lacks_memory(search)) {
            search->is_stopped = true;
            search->best = 0;
            rtk_search_give_up(search, "the search ran out of memory");
        }
        if (i == 0 || search->best != 0) {
            rtk_chain_tell(search, chain);
        }
        if (search->pairs.count == 0) {
            break;
        }
    }
}

void rtk_root_find(const rtk_root_query *query, rtk_finding *finding)
{
    rtk_search search = {
        .query = query, .finding = finding, .deadline = rtk_clock_seconds() + query->seconds};
    rtk_error error;
    search.control = (rtk_control){query->control->timeout_seconds,
                                   query->control->progress != NULL ? pass_progress : NULL,
                                   should_stop, &search, 0};
    finding->chain = (rtk_chain){.was_searched = true, .frame = query->frame};
    /* Item 0 of each stands for none. */
    if (!RTK_LIST_ADD(&search.clues, (rtk_clue){0}) ||
        !RTK_LIST_ADD(&search.candidates, (rtk_candidate){0})) {
        finding->out_of_memory = true;
    } else if (!rtk_preload_find(&search.tracer, RTK_TRACER_FILE, &error)) {
        finding->chain.no_root_reason = rtk_finding_copy(finding, error.message);
    } else {
        search_each_start(&search, &finding->chain);
    }
    forget_pairs(&search);
    rtk_release(NULL, search.pairs.items);
    rtk_release(NULL, search.surveys.items);
    rtk_release(NULL, search.leads.items);
    rtk_release(NULL, search.clues.items);
    rtk_release(NULL, search.candidates.items);
    rtk_sources_free(&search.sources);
    rtk_code_files_free(&search.files);
}
