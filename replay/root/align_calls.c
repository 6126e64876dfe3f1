/* Pairs the inner calls of a call whose code differs between the sides.
 *
 * A call is known by its function and by the function of the source that makes it. One that only
 * one side ever makes here was most likely inlined by the other, so the calls within it stand in
 * its place. Among calls that are known alike, the line and the first arguments decide. */
#include "replay/root/log_pair.h"

#include "record/base/hash.h"
#include "replay/root/sequences.h"

enum { COMPARED_ARGUMENTS = 2, SCORE_OF_KEY = 4, SCORE_OF_LINE = 2, SCORE_OF_FIRST_ARGUMENT = 2 };

typedef struct listed_call {
    const rtk_step_call *call;
    uint64_t key;
    int32_t line;                           /* within the calling function */
    uint64_t arguments[COMPARED_ARGUMENTS]; /* as the left side would have them */
} listed_call;

typedef struct call_lists {
    rtk_log_pair *pair;
    rtk_paired_call *call;
    rtk_number_map keys[2];
    RTK_LIST(listed_call) sides[2];
} call_lists;

static uint64_t key_of(rtk_step_log *log, const rtk_step_call *call)
{
    const rtk_call *source = rtk_step_source(log, call->made_at);
    const uint64_t caller = source != NULL && source->function != NULL
                                ? rtk_hash_bytes(source->function, strlen(source->function))
                                : 0;
    return rtk_mix(call->function != NULL ? call->function->name_hash : 0, caller);
}

/* Calls are numbered in the order in which they were made. */
static uint32_t first_call_from(const rtk_step_log *log, rtk_step step, rtk_step last)
{
    for (uint32_t run = rtk_step_run(step); run < rtk_step_run(last); run++) {
        const uint32_t call = rtk_call_made_at(log, rtk_run_last_step(log, run));
        if (call != RTK_NO_CALL) {
            return call;
        }
    }
    return RTK_NO_CALL;
}

static bool is_within(const rtk_step_log *log, uint32_t call, rtk_step last)
{
    return call < log->calls.count && log->calls.items[call].made_at < last;
}

static void collect_keys(call_lists *lists, uint32_t side)
{
    rtk_step_log *log = &lists->pair->logs[side];
    const rtk_step last = lists->call->last[side];
    for (uint32_t i = first_call_from(log, lists->call->first[side], last); is_within(log, i, last);
         i++) {
        rtk_number_map_add(&lists->keys[side], key_of(log, &log->calls.items[i]));
    }
}

/* Pointers that cannot be compared count as alike, and so do numbers that agree in 32 bits. */
static uint64_t argument_of(call_lists *lists, uint32_t side, rtk_step made_at, uint32_t index)
{
    rtk_step_log *log = &lists->pair->logs[side];
    uint64_t value = 0;
    rtk_value_before(log, made_at,
                     rtk_register_location(log->machine->integer_arguments[index], RTK_WORD_SIZE),
                     &value);
    const rtk_object_kind kind = rtk_object_at(lists->pair, side, made_at, value).kind;
    if (kind == RTK_OBJECT_NONE) {
        return (uint32_t)value;
    }
    rtk_step steps[2] = {lists->call->first[0], lists->call->first[1]};
    uint64_t counterpart = 0;
    steps[side] = made_at;
    if (kind == RTK_OBJECT_STACK ||
        !rtk_address_counterpart(lists->pair, side, steps, value, &counterpart)) {
        return UINT64_MAX;
    }
    return side == 0 ? value : counterpart;
}

static bool list_calls(call_lists *lists, uint32_t side)
{
    rtk_step_log *log = &lists->pair->logs[side];
    const rtk_step last = lists->call->last[side];
    for (uint32_t i = first_call_from(log, lists->call->first[side], last);
         is_within(log, i, last);) {
        listed_call listed = {.call = &log->calls.items[i],
                              .key = key_of(log, &log->calls.items[i])};
        if (listed.call->last > last || rtk_number_map_get(&lists->keys[!side], listed.key) == 0) {
            i++;
            continue;
        }
        const rtk_call *source = rtk_step_source(log, listed.call->made_at);
        listed.line = source != NULL ? source->line - source->function_line : 0;
        for (uint32_t k = 0; k < COMPARED_ARGUMENTS; k++) {
            listed.arguments[k] = argument_of(lists, side, listed.call->made_at, k);
        }
        if (!RTK_LIST_ADD(&lists->sides[side], listed)) {
            return false;
        }
        i = listed.call->next;
    }
    return true;
}

static uint32_t score_calls(const void *user, size_t left, size_t right)
{
    const call_lists *lists = user;
    const listed_call *one = &lists->sides[0].items[left];
    const listed_call *other = &lists->sides[1].items[right];
    if (one->key != other->key) {
        return 0;
    }
    return SCORE_OF_KEY + (one->line == other->line ? SCORE_OF_LINE : 0U) +
           (one->arguments[0] == other->arguments[0] ? SCORE_OF_FIRST_ARGUMENT : 0U) +
           (one->arguments[1] == other->arguments[1]);
}

static void link_calls(void *user, size_t left, size_t right)
{
    call_lists *lists = user;
    const rtk_step_log *logs = lists->pair->logs;
    const rtk_step_call *calls[2] = {lists->sides[0].items[left].call,
                                     lists->sides[1].items[right].call};
    const rtk_link link = {
        {rtk_step_next(&logs[0], calls[0]->made_at), rtk_step_next(&logs[1], calls[1]->made_at)},
        {calls[0]->last, calls[1]->last},
        true,
        NULL};
    lists->pair->out_of_memory |= !RTK_LIST_ADD(&lists->call->links, link);
}

void rtk_align_calls(rtk_log_pair *pair, rtk_paired_call *call)
{
    call_lists lists = {.pair = pair, .call = call};
    collect_keys(&lists, 0);
    collect_keys(&lists, 1);
    bool aligned = list_calls(&lists, 0) && list_calls(&lists, 1);
    const rtk_sequences sequences = {{lists.sides[0].count, lists.sides[1].count},
                                     score_calls,
                                     SCORE_OF_KEY + SCORE_OF_LINE + SCORE_OF_FIRST_ARGUMENT + 1,
                                     link_calls,
                                     &lists};
    aligned = aligned && rtk_sequences_align(&sequences);
    for (uint32_t side = 0; side < 2; side++) {
        pair->out_of_memory |= !aligned || lists.keys[side].failed;
        rtk_number_map_free(&lists.keys[side]);
        rtk_release(NULL, lists.sides[side].items);
    }
}
