/* Pairs the two sides from the top down: ticks by their frames, then within each paired call its
 * steps or its inner calls. A call is aligned only when the search first enters it. */
#include "replay/root/log_pair.h"

enum { MAX_PAIRED_LEVELS = 8 };

static rtk_paired_call *new_call(rtk_log_pair *pair, const rtk_step first[2],
                                 const rtk_step last[2], rtk_paired_call *outer)
{
    rtk_paired_call *call = rtk_arena_allocate(&pair->arena, sizeof *call);
    if (call == NULL || !RTK_LIST_ADD(&pair->all_calls, call)) {
        pair->out_of_memory = true;
        return NULL;
    }
    *call = (rtk_paired_call){.first = {first[0], first[1]},
                              .last = {last[0], last[1]},
                              .outer = outer,
                              .is_call = outer != NULL};
    return call;
}

static rtk_paired_call *add_root(rtk_log_pair *pair, const rtk_step first[2],
                                 const rtk_step last[2])
{
    rtk_paired_call *call = new_call(pair, first, last, NULL);
    pair->out_of_memory |= call == NULL || !RTK_LIST_ADD(&pair->roots, call);
    return call;
}

/* From the end, so that of a frame's simulations the last ones are paired. */
static bool pair_ticks(rtk_log_pair *pair)
{
    uint32_t counts[2] = {(uint32_t)pair->logs[0].ticks.count, (uint32_t)pair->logs[1].ticks.count};
    const size_t most = (size_t)counts[0] + counts[1];
    size_t at = most;
    if (!rtk_reserve(NULL, &pair->ticks.items, &pair->ticks.capacity, most,
                     sizeof *pair->ticks.items)) {
        return false;
    }
    while (counts[0] > 0) {
        const int64_t frames[2] = {pair->logs[0].ticks.items[counts[0] - 1].frame,
                                   pair->logs[1].ticks.items[counts[1] - 1].frame};
        pair->ticks.items[--at] =
            (rtk_tick_pair){{frames[0] >= frames[1] ? --counts[0] : RTK_NO_TICK,
                             frames[1] >= frames[0] ? --counts[1] : RTK_NO_TICK}};
    }
    pair->ticks.count = most - at;
    memmove(pair->ticks.items, pair->ticks.items + at,
            pair->ticks.count * sizeof *pair->ticks.items);
    for (uint32_t side = 0; side < 2; side++) {
        pair->tick_indexes[side] =
            rtk_arena_allocate(&pair->arena, pair->logs[side].ticks.count * sizeof(uint32_t));
        for (uint32_t i = 0; pair->tick_indexes[side] != NULL && i < pair->ticks.count; i++) {
            if (pair->ticks.items[i].ticks[side] != RTK_NO_TICK) {
                pair->tick_indexes[side][pair->ticks.items[i].ticks[side]] = i;
            }
        }
    }
    return pair->tick_indexes[0] != NULL && pair->tick_indexes[1] != NULL;
}

static const rtk_tick *traced_tick(const rtk_log_pair *pair, size_t index, uint32_t side)
{
    const uint32_t tick = pair->ticks.items[index].ticks[side];
    const rtk_tick *found = tick != RTK_NO_TICK ? &pair->logs[side].ticks.items[tick] : NULL;
    return found != NULL && found->first != RTK_NO_STEP ? found : NULL;
}

static bool has_ended(const rtk_step_log *log, const rtk_step_thread *thread)
{
    return rtk_step_call_of(log, thread->first)->last != RTK_NO_STEP &&
           rtk_step_tick(log, thread->first) + 1 >= rtk_step_tick(log, thread->last);
}

/* A thread that is started for one job is paired with the one that the other side started then. */
static void pair_threads(rtk_log_pair *pair)
{
    size_t at[2] = {1, 1};
    while (at[0] < pair->logs[0].threads.count && at[1] < pair->logs[1].threads.count) {
        const rtk_step_thread *threads[2] = {&pair->logs[0].threads.items[at[0]],
                                             &pair->logs[1].threads.items[at[1]]};
        size_t lives[2];
        for (uint32_t side = 0; side < 2; side++) {
            const rtk_step_thread *thread = threads[side];
            const bool is_job = thread->record->is_new && thread->last != RTK_NO_STEP &&
                                has_ended(&pair->logs[side], thread);
            lives[side] =
                is_job
                    ? pair->tick_indexes[side][rtk_step_tick(&pair->logs[side], thread->first)] + 1
                    : 0;
        }
        if (lives[0] == lives[1] && lives[0] > 0) {
            add_root(pair, (const rtk_step[2]){threads[0]->first, threads[1]->first},
                     (const rtk_step[2]){threads[0]->last, threads[1]->last});
        }
        at[0] += lives[0] <= lives[1];
        at[1] += lives[1] <= lives[0];
    }
}

bool rtk_log_pair_align(rtk_log_pair *pair)
{
    if (!pair_ticks(pair)) {
        return false;
    }
    if (pair->logs[0].runs.count == 0 || pair->logs[1].runs.count == 0) {
        return true;
    }
    for (size_t i = 0; i < pair->ticks.count; i++) {
        const rtk_tick *ticks[2] = {traced_tick(pair, i, 0), traced_tick(pair, i, 1)};
        if (ticks[0] != NULL && ticks[1] != NULL) {
            add_root(pair, (const rtk_step[2]){ticks[0]->first, ticks[1]->first},
                     (const rtk_step[2]){ticks[0]->last, ticks[1]->last});
        }
    }
    pair_threads(pair);
    return rtk_heaps_read(pair) && !pair->out_of_memory;
}

void rtk_log_pair_free(rtk_log_pair *pair)
{
    for (size_t i = 0; i < pair->all_calls.count; i++) {
        rtk_release(NULL, pair->all_calls.items[i]->links.items);
    }
    for (uint32_t side = 0; side < 2; side++) {
        rtk_step_log_close(&pair->logs[side]);
        rtk_release(NULL, pair->heaps[side].blocks.items);
    }
    rtk_release(NULL, pair->ticks.items);
    rtk_release(NULL, pair->roots.items);
    rtk_release(NULL, pair->all_calls.items);
    rtk_arena_free(&pair->arena);
    *pair = (rtk_log_pair){0};
}

/* Later roots come first, since those paired from their steps are the better. */
static rtk_paired_call *root_of(const rtk_log_pair *pair, uint32_t side, rtk_step step)
{
    for (size_t i = pair->roots.count; i-- > 0;) {
        if (step >= pair->roots.items[i]->first[side] && step <= pair->roots.items[i]->last[side]) {
            return pair->roots.items[i];
        }
    }
    return NULL;
}

/* With no partner to tell more, a step lies somewhere in its tick, or just before the next one. */
static rtk_step_position position_in_tick(const rtk_log_pair *pair, uint32_t side, rtk_step step)
{
    const rtk_step_log *log = &pair->logs[side];
    const uint32_t tick = rtk_step_tick(log, step);
    size_t index = pair->tick_indexes[side][tick];
    rtk_step_position position = {.partner = RTK_NO_STEP, .after = {RTK_NO_STEP, RTK_NO_STEP}};
    position.first[side] = log->ticks.items[tick].first;
    position.last[side] = log->ticks.items[tick].last;
    position.in_lone_tick = traced_tick(pair, index, !side) == NULL;
    while (index > 0 && traced_tick(pair, index, !side) == NULL) {
        index--;
    }
    const rtk_tick *other = traced_tick(pair, index, !side);
    position.last[!side] = other != NULL ? other->last : 0;
    position.first[!side] =
        other != NULL && !position.in_lone_tick ? other->first : position.last[!side] + 1;
    position.after[!side] = other != NULL && position.in_lone_tick ? other->last : RTK_NO_STEP;
    return position;
}

static rtk_step_position position_between(const rtk_log_pair *pair, rtk_paired_call *call,
                                          size_t links_before)
{
    const rtk_link *before = links_before > 0 ? &call->links.items[links_before - 1] : NULL;
    const rtk_link *after =
        links_before < call->links.count ? &call->links.items[links_before] : NULL;
    rtk_step_position position = {.call = call, .partner = RTK_NO_STEP};
    for (uint32_t side = 0; side < 2; side++) {
        const rtk_step_log *log = &pair->logs[side];
        position.after[side] =
            before != NULL ? before->last[side] : rtk_step_previous(log, call->first[side]);
        position.first[side] =
            before != NULL ? rtk_step_next(log, before->last[side]) : call->first[side];
        position.last[side] =
            after != NULL ? rtk_step_previous(log, after->first[side]) : call->last[side];
    }
    return position;
}

rtk_step_position rtk_position_of(rtk_log_pair *pair, uint32_t side, rtk_step step)
{
    rtk_paired_call *call = root_of(pair, side, step);
    while (call != NULL) {
        if (!call->is_aligned) {
            call->is_aligned = true;
            call->is_exact = rtk_align_steps(pair, call);
            if (!call->is_exact) {
                call->links.count = 0;
                rtk_align_calls(pair, call);
            }
        }
        const size_t count = RTK_COUNT_UP_TO(&call->links, first[side], step);
        rtk_link *link = count > 0 && step <= call->links.items[count - 1].last[side]
                             ? &call->links.items[count - 1]
                             : NULL;
        if (link == NULL) {
            return position_between(pair, call, count);
        }
        if (!link->is_call) {
            rtk_step_position position = {
                .call = call, .partner = link->first[!side] + (step - link->first[side])};
            position.first[side] = position.last[side] = step;
            position.first[!side] = position.last[!side] = position.partner;
            position.after[side] = rtk_step_previous(&pair->logs[side], step);
            position.after[!side] = rtk_step_previous(&pair->logs[!side], position.partner);
            return position;
        }
        link->inner =
            link->inner != NULL ? link->inner : new_call(pair, link->first, link->last, call);
        call = link->inner;
    }
    return position_in_tick(pair, side, step);
}

bool rtk_are_partners(rtk_log_pair *pair, const rtk_step steps[2])
{
    return steps[0] != RTK_NO_STEP && steps[1] != RTK_NO_STEP &&
           rtk_step_site(&pair->logs[0], steps[0])->place ==
               rtk_step_site(&pair->logs[1], steps[1])->place &&
           rtk_position_of(pair, 0, steps[0]).partner == steps[1];
}

static bool try_pairing(rtk_log_pair *pair, const rtk_step_call *const calls[2],
                        const rtk_step steps[2])
{
    const rtk_step first[2] = {rtk_step_next(&pair->logs[0], calls[0]->made_at),
                               rtk_step_next(&pair->logs[1], calls[1]->made_at)};
    rtk_paired_call *root =
        add_root(pair, first, (const rtk_step[2]){calls[0]->last, calls[1]->last});
    if (root == NULL || pair->out_of_memory) {
        return false;
    }
    root->is_call = true;
    const bool is_paired = rtk_are_partners(pair, steps);
    pair->roots.count -= !is_paired;
    return is_paired;
}

bool rtk_pair_from_steps(rtk_log_pair *pair, const rtk_step steps[2])
{
    const rtk_step_call *calls[2] = {rtk_step_call_of(&pair->logs[0], steps[0]),
                                     rtk_step_call_of(&pair->logs[1], steps[1])};
    uint32_t levels = 0;
    for (; levels < MAX_PAIRED_LEVELS; levels++) {
        for (uint32_t side = 0; side < 2; side++) {
            if (calls[side]->made_at == RTK_NO_STEP || calls[side]->last == RTK_NO_STEP ||
                calls[side]->function == NULL) {
                return levels > 0;
            }
        }
        if (calls[0]->function->name_hash != calls[1]->function->name_hash ||
            !try_pairing(pair, calls, steps)) {
            break;
        }
        calls[0] = &pair->logs[0].calls.items[calls[0]->outer];
        calls[1] = &pair->logs[1].calls.items[calls[1]->outer];
    }
    return levels > 0;
}
