/* A generator gives both sides the same values in the same order, whoever asks for them. After an
 * extra draw it is therefore the last of a run of draws that has no partner, and its caller is
 * innocent. The stacks tell better: the extra draw is the first whose callers differ from the other
 * side's, provided that the other side's callers then come a little later. Stacks are compared by
 * function first, since two builds may have moved their lines, and then by line. */
#include "replay/line/extra_trace.h"

#include "diff/compare/traces.h"
#include "record/base/hash.h"

enum { LOOKAHEAD = 64, CACHED_STACKS = 1024 };

typedef enum detail { BY_FUNCTION, BY_LINE, DETAILS } detail;

typedef struct callers {
    rtk_stack stack;
    uint64_t address_hash;
    uint64_t hashes[DETAILS];
} callers;

/* The callers of one side's traces, from the start of the run. */
typedef struct caller_list {
    callers *items;
    size_t count;
} caller_list;

static uint64_t hash_function(const rtk_call *call)
{
    return call->function ? rtk_hash_bytes(call->function, strlen(call->function)) : 0;
}

static void hash_callers(callers *one)
{
    for (uint32_t i = 0; i < one->stack.depth; i++) {
        const rtk_call *call = &one->stack.calls[i];
        const uint64_t place = call->line > 0 ? (uint64_t)call->line : call->offset;
        one->hashes[BY_FUNCTION] = rtk_hash_pair(one->hashes[BY_FUNCTION], hash_function(call));
        one->hashes[BY_LINE] = rtk_hash_pair(one->hashes[BY_LINE] ^ place, hash_function(call));
    }
}

/* A few stacks recur thousands of times, so `cached` has the last item with each hash. */
static bool read_callers(caller_list *list, rtk_cursor stacks, size_t count, rtk_symbols *symbols,
                         rtk_error *error)
{
    const callers *cached[CACHED_STACKS] = {0};
    list->items = rtk_allocate(NULL, (count + 1) * sizeof *list->items);
    if (!list->items) {
        return RTK_FAIL_MEMORY(error);
    }
    for (; list->count < count; list->count++) {
        uint64_t addresses[RTK_MAX_DEPTH];
        const uint32_t decoded = rtk_stack_decode(addresses, &stacks);
        const uint32_t depth = stacks.failed ? 0 : decoded;
        callers *one = &list->items[list->count];
        one->address_hash = rtk_hash_bytes(addresses, depth * sizeof *addresses);
        const callers **slot = &cached[one->address_hash % CACHED_STACKS];
        if (*slot && (*slot)->address_hash == one->address_hash) {
            *one = **slot;
        } else if (rtk_symbols_stack(symbols, addresses, depth, &one->stack, error)) {
            hash_callers(one);
            *slot = one;
        } else {
            return false;
        }
    }
    return true;
}

static bool comes_later(const caller_list *list, size_t after, const callers *wanted, detail level)
{
    for (size_t i = after + 1; i < list->count && i <= after + LOOKAHEAD; i++) {
        if (list->items[i].hashes[level] == wanted->hashes[level]) {
            return true;
        }
    }
    return false;
}

/* Narrows `first` to `last` down to traces whose callers are alike in this detail. False if the
 * sides' stacks differ in a way that no extra trace explains. */
static bool narrow(const caller_list *own, const caller_list *other, detail level, size_t *first,
                   size_t *last)
{
    bool all_alike = true;
    size_t extra = *first;
    for (; extra < *last; extra++) {
        const bool alike = own->items[extra].hashes[level] == other->items[extra].hashes[level];
        if (!alike && comes_later(own, extra, &other->items[extra], level)) {
            break;
        }
        all_alike &= alike;
    }
    if (extra == *last && !all_alike) {
        return false;
    }
    size_t start = extra;
    while (start > *first &&
           own->items[start - 1].hashes[level] == own->items[extra].hashes[level]) {
        start--;
    }
    *first = start;
    *last = extra;
    return true;
}

static uint32_t shared_depth(const rtk_stack *one, const rtk_stack *other, uint32_t most)
{
    uint32_t depth = 0;
    while (depth < most && depth < other->depth &&
           one->calls[depth].line == other->calls[depth].line &&
           hash_function(&one->calls[depth]) == hash_function(&other->calls[depth])) {
        depth++;
    }
    return depth;
}

/* `last` and the result's index count from the start of the run. */
static rtk_extra_trace choose_extra(const caller_list *own, const caller_list *other, size_t last)
{
    size_t first = 0;
    if (narrow(own, other, BY_FUNCTION, &first, &last)) {
        narrow(own, other, BY_LINE, &first, &last);
    }
    const rtk_stack *stack = &own->items[last].stack;
    uint32_t depth = stack->depth;
    for (size_t i = first; i < last; i++) {
        depth = shared_depth(stack, &own->items[i].stack, depth);
    }
    return (rtk_extra_trace){last, depth == stack->depth, depth};
}

static bool from_one_line(const rtk_trace *one, const rtk_trace *other)
{
    return one->line == other->line && strcmp(one->file, other->file) == 0 &&
           strcmp(one->label, other->label) == 0 && strcmp(one->phase, other->phase) == 0;
}

bool rtk_extra_trace_find(rtk_extra_trace *extra, const rtk_probe_log probe_logs[2],
                          rtk_symbols symbols[2], uint32_t side, uint64_t last, rtk_error *error)
{
    rtk_alignment alignment;
    caller_list lists[2] = {{0}, {0}};
    bool found = rtk_alignment_init(&alignment, &probe_logs[0].end, &probe_logs[1].end, error);
    const rtk_trace *traces = alignment.traces[side];
    size_t start = (size_t)last;
    while (found && start > 0 && from_one_line(&traces[start - 1], &traces[last])) {
        start--;
    }
    const size_t before_last = (size_t)last - start;
    for (uint32_t i = 0; found && i < 2; i++) {
        const rtk_cursor stacks =
            rtk_stacks_from(probe_logs[i].stacks, start, alignment.trace_count[i]);
        found = read_callers(&lists[i], stacks, before_last + LOOKAHEAD, &symbols[i], error);
    }
    if (found) {
        /* Past the side's last trace there are only empty stacks. */
        const size_t own_count = alignment.trace_count[side] - start;
        lists[side].count = own_count < lists[side].count ? own_count : lists[side].count;
        *extra = choose_extra(&lists[side], &lists[1 - side], before_last);
        extra->index += start;
    }
    rtk_release(NULL, lists[0].items);
    rtk_release(NULL, lists[1].items);
    rtk_alignment_free(&alignment);
    return found;
}
