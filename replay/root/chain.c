/* Tells the clues from the cell to the root as a chain that a person can read.
 *
 * There may be thousands. Those of one line become one, a cycle becomes its first step with a
 * count, and of what is left the chain keeps the steps at which the difference changes hands. */
#include "replay/root/search.h"

#include "record/base/hash.h"
#include "replay/symbols/source.h"

enum { MAX_NAMED = 40 };

typedef struct chain_item {
    const rtk_clue *clue;
    uint32_t side; /* whose stack is shown */
    const rtk_call *source;
    uint64_t line_key;
    int64_t frame;
    uint32_t repeats;
    bool only_copies;
    bool is_named;
    const char *name;
    const char *value[2];
} chain_item;

typedef struct chain_telling {
    rtk_search *search;
    RTK_LIST(chain_item) items;
} chain_telling;

static int64_t frame_of(const rtk_step_log *log, rtk_step step)
{
    return log->ticks.items[rtk_step_tick(log, step)].frame;
}

static rtk_chain_side sides_of(const rtk_difference *difference)
{
    if (difference->before[0] != RTK_NO_STEP && difference->before[1] != RTK_NO_STEP) {
        return RTK_ON_BOTH;
    }
    return difference->before[0] != RTK_NO_STEP ? RTK_ON_LEFT : RTK_ON_RIGHT;
}

static uint32_t shown_side(const rtk_search *search, const rtk_difference *difference)
{
    return sides_of(difference) == RTK_ON_BOTH ? search->query->suspect : sides_of(difference);
}

/* False for a clue that no code of the game's is behind, or that is only the handing over of state.
 */
static bool item_of(const rtk_search *search, const rtk_clue *clue, chain_item *item)
{
    const uint32_t side = shown_side(search, &clue->difference);
    rtk_step_log *log = &clue->difference.pair->logs[side];
    const rtk_step step = clue->difference.before[side];
    const rtk_step in_game = rtk_step_in_game(log, step);
    const bool is_start = clue->later == RTK_NO_CLUE && clue->action == RTK_CHAIN_CALLED;
    if (in_game == RTK_NO_STEP || (!is_start && rtk_step_is_recorders(log, step))) {
        return false;
    }
    /* Both sides made the game's call, and parted within the library that it went to. */
    if (clue->action == RTK_CHAIN_CALLED && search->start->is_nested &&
        rtk_position_of(clue->difference.pair, side, in_game).partner != RTK_NO_STEP) {
        return false;
    }
    const rtk_call *source = rtk_step_source(log, in_game);
    *item = (chain_item){.clue = clue,
                         .side = side,
                         .source = source,
                         .frame = frame_of(log, step),
                         .repeats = 1 + clue->repeats};
    item->line_key =
        rtk_mix(rtk_hash_bytes(rtk_base_name(source->file), strlen(rtk_base_name(source->file))),
                (uint64_t)source->line);
    return true;
}

static bool is_on_stack(const chain_item *item)
{
    const rtk_difference *difference = &item->clue->difference;
    return !difference->where[item->side].is_memory ||
           rtk_object_at(difference->pair, item->side, difference->before[item->side],
                         difference->where[item->side].start)
                   .kind == RTK_OBJECT_STACK;
}

/* How much an item says by itself. */
static uint32_t worth_of(const chain_item *item)
{
    const bool is_lone = sides_of(&item->clue->difference) != RTK_ON_BOTH;
    switch (item->clue->action) {
    case RTK_CHAIN_WROTE:
        if (is_on_stack(item)) {
            return is_lone ? 3 : 2;
        }
        if (is_lone) {
            return 8;
        }
        return item->only_copies ? 3 : 7;
    case RTK_CHAIN_COMPUTED:
        return is_lone ? 3 : 2;
    case RTK_CHAIN_READ_AGAIN:
        return 1;
    case RTK_CHAIN_READ:
        return 5;
    case RTK_CHAIN_BRANCHED:
    case RTK_CHAIN_CALLED:
        return 6;
    default:
        return 9;
    }
}

static void add_item(chain_telling *work, chain_item item)
{
    chain_item *items = work->items.items;
    const size_t count = work->items.count;
    if (count > 0 && items[count - 1].line_key == item.line_key &&
        items[count - 1].frame == item.frame &&
        (worth_of(&item) < 7 || worth_of(&items[count - 1]) < 7)) {
        item.repeats += items[count - 1].repeats - 1;
        items[count - 1].repeats = item.repeats;
        items[count - 1] = worth_of(&item) > worth_of(&items[count - 1]) ? item : items[count - 1];
        return;
    }
    for (size_t i = count; i-- > 0;) {
        const bool is_again =
            items[i].line_key == item.line_key && items[i].clue->action == item.clue->action &&
            sides_of(&items[i].clue->difference) == sides_of(&item.clue->difference);
        if (is_again && worth_of(&item) >= 5) {
            items[i].repeats += item.repeats;
            work->items.count = i + 1;
            return;
        }
    }
    work->search->out_of_memory |= !RTK_LIST_ADD(&work->items, item);
}

static void collect_items(chain_telling *work, uint32_t last_clue)
{
    const rtk_clue *clues = work->search->clues.items;
    RTK_LIST(uint32_t) path = {0};
    for (uint32_t clue = last_clue; clue != RTK_NO_CLUE && !work->search->out_of_memory;
         clue = clues[clue].later) {
        work->search->out_of_memory = !RTK_LIST_ADD(&path, clue);
    }
    for (size_t i = path.count; i-- > 0;) {
        const rtk_clue *clue = &clues[path.items[i]];
        const rtk_clue *earlier = i > 0 ? &clues[path.items[i - 1]] : NULL;
        chain_item item;
        if (item_of(work->search, clue, &item)) {
            item.only_copies = clue->is_copy && earlier != NULL &&
                               earlier->action == RTK_CHAIN_WROTE && work->items.count > 0 &&
                               memcmp(earlier->difference.values, clue->difference.values,
                                      sizeof clue->difference.values) == 0;
            add_item(work, item);
        }
    }
    rtk_release(NULL, path.items);
}

static bool differs(const char *one, const char *other)
{
    return one != other && (one == NULL || other == NULL || strcmp(one, other) != 0);
}

/* The two ends always stay. A step counts for more where the frame or the function changes. */
static uint32_t worth_in_chain(const chain_telling *work, size_t index)
{
    const chain_item *item = &work->items.items[index];
    if (index == 0 || index + 1 == work->items.count) {
        return UINT32_MAX;
    }
    return 4 * worth_of(item) + (item->frame != item[-1].frame ? 9 : 0) +
           (differs(item->source->function, item[-1].source->function) ? 3 : 0) +
           (item->name != NULL && differs(item->name, item[-1].name) ? 5 : 0) +
           (index + 3 >= work->items.count ? 6 : 0);
}

static void keep_worthiest(chain_telling *work, size_t most, uint32_t least_worth)
{
    while (work->items.count > 2) {
        size_t worst = 1;
        for (size_t i = 2; i + 1 < work->items.count; i++) {
            worst = worth_in_chain(work, i) < worth_in_chain(work, worst) ? i : worst;
        }
        if (work->items.count <= most && worth_in_chain(work, worst) >= least_worth) {
            return;
        }
        memmove(work->items.items + worst, work->items.items + worst + 1,
                (--work->items.count - worst) * sizeof *work->items.items);
    }
}

static void name_item(rtk_search *search, chain_item *item)
{
    const rtk_chain_action action = item->clue->action;
    const bool is_read =
        action == RTK_CHAIN_READ || action == RTK_CHAIN_READ_AGAIN || action == RTK_CHAIN_ALLOCATED;
    rtk_name_difference(search, &item->clue->difference, !is_read, &item->name, item->value);
    rtk_step_log *log = &item->clue->difference.pair->logs[item->side];
    const uint32_t call =
        action == RTK_CHAIN_CALLED
            ? rtk_call_made_at(log,
                               rtk_step_in_game(log, item->clue->difference.before[item->side]))
            : RTK_NO_CALL;
    if (call != RTK_NO_CALL && log->calls.items[call].function != NULL) {
        item->name = rtk_finding_copy(
            search->finding, rtk_debug_info_demangle(rtk_code_file_info(log->modules.items[0].file),
                                                     log->calls.items[call].function));
    } else if (action == RTK_CHAIN_ALLOCATED && item->name != NULL) {
        item->name =
            rtk_finding_format(search->finding, "%.*s", (int)strcspn(item->name, "[."), item->name);
    }
}

static void add_step(rtk_search *search, rtk_chain *chain, const chain_item *item)
{
    const rtk_clue *clue = item->clue;
    rtk_chain_step *step = &chain->steps[chain->step_count++];
    rtk_stack stack = rtk_step_stack(&clue->difference.pair->logs[item->side],
                                     clue->difference.before[item->side]);
    *step = (rtk_chain_step){.action = clue->action,
                             .side = sides_of(&clue->difference),
                             .frame = item->frame,
                             .name = item->name,
                             .value = {item->value[0], item->value[1]},
                             .repeats = item->repeats};
    rtk_find_stops(search, &clue->difference, step->stops);
    if (clue->action == RTK_CHAIN_RAN_JOB && stack.depth > 0) {
        stack = (rtk_stack){stack.calls + stack.depth - 1, 1};
    }
    if (clue->line != 0 && stack.depth > 0) {
        ((rtk_call *)stack.calls)->line = clue->line;
    }

    search->finding->out_of_memory |= !rtk_stack_keep(
        &step->stack, &step->excerpt, stack, search->query->source_root, &search->finding->arena);
}

/* A lead that was carried to an earlier tick stands at that tick's end. The read that it came from
 * is the last such clue. */
static rtk_difference place_of_root(const rtk_search *search, const rtk_candidate *candidate,
                                    bool *is_at_event)
{
    const uint32_t side = shown_side(search, &candidate->at);
    const rtk_clue *clue = &search->clues.items[candidate->clue];
    *is_at_event =
        rtk_step_instruction(&candidate->at.pair->logs[side], candidate->at.before[side])->effect ==
        RTK_EFFECT_EVENT;
    if (*is_at_event && candidate->clue != RTK_NO_CLUE && clue->action == RTK_CHAIN_READ_AGAIN &&
        !rtk_step_is_recorders(&clue->difference.pair->logs[side], clue->difference.before[side])) {
        *is_at_event = false;
        return clue->difference;
    }
    return candidate->at;
}

/* A root that was met outside the game's code is shown at the last step of the chain. */
static void tell_root(rtk_search *search, const rtk_candidate *candidate, const chain_item *last,
                      rtk_chain *chain)
{
    rtk_finding *finding = search->finding;
    const rtk_root *found = &candidate->root;
    bool is_at_event = false;
    const rtk_difference at = place_of_root(search, candidate, &is_at_event);
    const uint32_t side = found->side != RTK_ON_BOTH && at.before[found->side] != RTK_NO_STEP
                              ? found->side
                              : shown_side(search, &at);
    rtk_step_log *log = &at.pair->logs[side];
    rtk_root *root = &chain->root;
    rtk_stack stack = found->stack;
    *root = *found;
    root->frame = frame_of(log, at.before[side]);
    if (!is_at_event) {
        rtk_find_stops(search, &at, root->stops);
    }
    if (stack.depth == 0 && !is_at_event) {
        stack = rtk_step_stack(log, at.before[side]);
    }
    if (stack.depth == 0 && last != NULL) {
        stack = rtk_step_stack(&last->clue->difference.pair->logs[last->side],
                               last->clue->difference.before[last->side]);
        root->frame = last->frame;
        rtk_find_stops(search, &last->clue->difference, root->stops);
    }
    const bool is_read = root->kind == RTK_ROOT_UNINITIALISED || root->kind == RTK_ROOT_FREED ||
                         root->kind == RTK_ROOT_RACE ||
                         (root->kind == RTK_ROOT_ADDRESS && root->form != RTK_FORM_STORED);
    if (root->kind != RTK_ROOT_ENVIRONMENT ||
        (at.where[side].is_memory && root->form == RTK_FORM_PLAIN)) {
        rtk_name_difference(search, &at, !is_read, &root->name, root->value);
    }
    if (root->form == RTK_FORM_OTHER_VARIABLE) {
        root->name = NULL;
    }
    /* One letter of a variable's text tells nothing. */
    if (root->kind == RTK_ROOT_ENVIRONMENT && root->name == NULL && at.where[side].size == 1) {
        root->value[0] = root->value[1] = NULL;
    }
    if (root->name == NULL && is_at_event && is_read) {
        root->name = search->start->name;
    }
    const char **texts[] = {&root->call,   &root->argument,  &root->library,
                            &root->caller, &root->source[0], &root->source[1]};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        *texts[i] = rtk_finding_copy(finding, *texts[i]);
    }
    finding->out_of_memory |= !rtk_stack_keep(&root->stack, &root->excerpt, stack,
                                              search->query->source_root, &finding->arena);
    /* Source that may not be shown is not quoted either. */
    if (root->excerpt.line_count == 0 || root->excerpt.call != 0) {
        root->source[0] = root->source[1] = NULL;
    }
}

static const char *reason_for_no_root(const rtk_search *search, const rtk_chain *chain)
{
    const char *obstacle = search->finding->first.site.lines_obstacle;
    if (chain->step_count == 0 && search->clues.count > 1) {
        if (obstacle == NULL && search->finding->first.site.no_line == RTK_NO_LINE_NOT_A_NUMBER) {
            return "the difference arises as the state is read, as when a pointer leads to a block "
                   "that was freed or used again; --ignore it to follow the next";
        }
        return obstacle != NULL ? obstacle
                                : "the code that the difference runs through has no line numbers; "
                                  "build it with -g";
    }
    return search->reason != NULL
               ? search->reason
               : "nothing that the last step of the chain reads was seen to differ";
}

void rtk_chain_tell(rtk_search *search, rtk_chain *chain)
{
    const rtk_candidate *candidate = &search->candidates.items[search->best];
    chain_telling work = {.search = search};
    chain_item related[RTK_MAX_RELATED];
    uint32_t related_count = 0;
    for (uint32_t i = 0; i < candidate->related_count; i++) {
        related_count += item_of(search, &candidate->related[i], &related[related_count]);
    }
    collect_items(&work, search->best != 0 ? candidate->clue : search->deepest_clue);
    keep_worthiest(&work, MAX_NAMED, 0);
    for (size_t i = 0; i < work.items.count; i++) {
        name_item(search, &work.items.items[i]);
    }
    keep_worthiest(&work, RTK_MAX_CHAIN - related_count, 14);
    *chain = (rtk_chain){.was_searched = true, .frame = chain->frame};
    for (size_t i = 0; i < work.items.count; i++) {
        add_step(search, chain, &work.items.items[i]);
    }
    for (uint32_t i = 0; i < related_count; i++) {
        name_item(search, &related[i]);
        add_step(search, chain, &related[i]);
    }
    const chain_item *last = related_count > 0 ? &related[related_count - 1] : NULL;
    if (search->best != 0) {
        tell_root(search, candidate,
                  work.items.count > 0 ? &work.items.items[work.items.count - 1] : last, chain);
    }
    if (chain->root.stack.depth == 0) {
        chain->root = (rtk_root){.kind = RTK_ROOT_NONE};
        chain->no_root_reason = reason_for_no_root(search, chain);
    }
    rtk_release(NULL, work.items.items);
}
