/* Pairs the steps of a call in which both sides run the same code.
 *
 * The sides go in step until a branch takes them different ways. They are in step again at the
 * branch's post-dominator: the first instruction through which every way from it leads. That is
 * computed from the ways that the two sides took in this call, by the method of Cooper, Harvey and
 * Kennedy. Looking for the nearest instruction that both reach would instead pair one turn of a
 * loop with the next. */
#include "replay/root/log_pair.h"

enum { EXIT = 0 };
#define NO_NODE UINT32_MAX

typedef struct flow_node {
    uint64_t place;
    uint32_t first_in; /* edges, plus one */
    uint32_t first_out;
    uint32_t order; /* in which a search from the exit left it */
    uint32_t dominator;
} flow_node;

typedef struct flow_edge {
    uint32_t from;
    uint32_t to;
    uint32_t next_in;
    uint32_t next_out;
} flow_edge;

typedef struct flow_graph {
    RTK_LIST(flow_node) nodes;
    RTK_LIST(flow_edge) edges;
    RTK_LIST(uint32_t) ordered;
    rtk_number_map by_place;
    rtk_number_map seen; /* edges and blocks */
    bool failed;
} flow_graph;

/* The call that a step makes, if it also ends within the paired one. Others are stepped through. */
static const rtk_step_call *inner_call(const rtk_step_log *log, rtk_step step, rtk_step last)
{
    const uint32_t index = rtk_call_made_at(log, step);
    return index != RTK_NO_CALL && log->calls.items[index].last <= last ? &log->calls.items[index]
                                                                        : NULL;
}

static rtk_step next_own_step(const rtk_step_log *log, rtk_step step, rtk_step last)
{
    const rtk_step_call *inner = step < last ? inner_call(log, step, last) : NULL;
    step = inner != NULL ? inner->last : step;
    return step < last ? rtk_step_next(log, step) : RTK_NO_STEP;
}

static uint32_t node_of(flow_graph *graph, uint64_t place)
{
    uint32_t *node = rtk_number_map_at(&graph->by_place, place);
    if (*node == EXIT &&
        RTK_LIST_ADD(&graph->nodes,
                     (flow_node){.place = place, .order = NO_NODE, .dominator = NO_NODE})) {
        *node = (uint32_t)graph->nodes.count - 1;
    }
    graph->failed |= *node == EXIT || graph->by_place.failed;
    return *node;
}

static void add_edge(flow_graph *graph, uint64_t from_place, const rtk_site *to_site)
{
    if (!rtk_number_map_add(&graph->seen,
                            rtk_mix(from_place, to_site != NULL ? to_site->place : 0))) {
        return;
    }
    const uint32_t from = node_of(graph, from_place);
    const uint32_t to = to_site != NULL ? node_of(graph, to_site->place) : EXIT;
    flow_node *nodes = graph->nodes.items;
    if (graph->failed || !RTK_LIST_ADD(&graph->edges, (flow_edge){from, to, nodes[to].first_in,
                                                                  nodes[from].first_out})) {
        graph->failed = true;
        return;
    }
    nodes[to].first_in = nodes[from].first_out = (uint32_t)graph->edges.count;
}

static void add_edges(flow_graph *graph, const rtk_step_log *log, rtk_step step, rtk_step last)
{
    while (step != RTK_NO_STEP && !graph->failed) {
        const rtk_block *block = rtk_step_block(log, step);
        const bool is_new = rtk_number_map_add(&graph->seen, block->place);
        for (uint32_t i = 1; is_new && i < block->length; i++) {
            add_edge(graph, block->sites[i - 1].place, &block->sites[i]);
        }
        step = next_own_step(log, rtk_run_last_step(log, rtk_step_run(step)), last);
        add_edge(graph, block->sites[block->length - 1].place,
                 step != RTK_NO_STEP ? rtk_step_site(log, step) : NULL);
    }
}

/* A depth-first search from the exit against the edges, which uses `first_in` up as it goes. */
static void order_nodes(flow_graph *graph)
{
    RTK_LIST(uint32_t) path = {0};
    flow_node *nodes = graph->nodes.items;
    graph->failed |= !RTK_LIST_ADD(&path, EXIT);
    nodes[EXIT].order = 0;
    while (path.count > 0 && !graph->failed) {
        const uint32_t index = path.items[path.count - 1];
        if (nodes[index].first_in == 0) {
            nodes[index].order = (uint32_t)graph->ordered.count;
            graph->failed = !RTK_LIST_ADD(&graph->ordered, index);
            path.count--;
            continue;
        }
        const flow_edge *edge = &graph->edges.items[nodes[index].first_in - 1];
        nodes[index].first_in = edge->next_in;
        if (nodes[edge->from].order == NO_NODE) {
            nodes[edge->from].order = 0;
            graph->failed = !RTK_LIST_ADD(&path, edge->from);
        }
    }
    rtk_release(NULL, path.items);
}

static uint32_t common_dominator(const flow_node *nodes, uint32_t one, uint32_t other)
{
    while (one != other) {
        if (nodes[one].order < nodes[other].order) {
            one = nodes[one].dominator;
        } else {
            other = nodes[other].dominator;
        }
    }
    return one;
}

static void find_dominators(flow_graph *graph)
{
    flow_node *nodes = graph->nodes.items;
    nodes[EXIT].dominator = EXIT;
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = graph->ordered.count - 1; i-- > 0;) {
            flow_node *node = &nodes[graph->ordered.items[i]];
            uint32_t dominator = NO_NODE;
            for (uint32_t edge = node->first_out; edge != 0;
                 edge = graph->edges.items[edge - 1].next_out) {
                const uint32_t to = graph->edges.items[edge - 1].to;
                if (nodes[to].dominator != NO_NODE) {
                    dominator = dominator == NO_NODE ? to : common_dominator(nodes, dominator, to);
                }
            }
            changed |= dominator != node->dominator;
            node->dominator = dominator;
        }
    }
}

static void build_graph(flow_graph *graph, const rtk_log_pair *pair, const rtk_paired_call *call)
{
    graph->failed = !RTK_LIST_ADD(&graph->nodes, (flow_node){0});
    for (uint32_t side = 0; side < 2; side++) {
        add_edges(graph, &pair->logs[side], call->first[side], call->last[side]);
    }
    graph->failed |= graph->seen.failed;
    if (!graph->failed) {
        order_nodes(graph);
    }
    if (!graph->failed) {
        find_dominators(graph);
    }
}

typedef struct walking {
    rtk_log_pair *pair;
    rtk_paired_call *call;
    rtk_step at[2];
    flow_graph graph;
} walking;

/* Moves each side on to the post-dominator of the branch at `place`, or to its end. */
static void rejoin(walking *walk, uint64_t place)
{
    flow_graph *graph = &walk->graph;
    if (graph->nodes.count == 0) {
        build_graph(graph, walk->pair, walk->call);
    }
    walk->pair->out_of_memory |= graph->failed;
    const uint32_t join =
        graph->failed ? EXIT
                      : graph->nodes.items[rtk_number_map_get(&graph->by_place, place)].dominator;
    for (uint32_t side = 0; side < 2; side++) {
        const rtk_step_log *log = &walk->pair->logs[side];
        rtk_step *at = &walk->at[side];
        *at = join == EXIT || join == NO_NODE ? RTK_NO_STEP : *at;
        while (*at != RTK_NO_STEP &&
               rtk_step_site(log, *at)->place != graph->nodes.items[join].place) {
            *at = next_own_step(log, *at, walk->call->last[side]);
        }
    }
}

static void add_link(walking *walk, rtk_link link)
{
    const rtk_step_log *logs = walk->pair->logs;
    rtk_link *last =
        walk->call->links.count > 0 ? &walk->call->links.items[walk->call->links.count - 1] : NULL;
    if (last != NULL && !last->is_call && !link.is_call &&
        link.first[0] - last->first[0] == link.first[1] - last->first[1] &&
        link.first[0] == rtk_step_next(&logs[0], last->last[0]) &&
        link.first[1] == rtk_step_next(&logs[1], last->last[1])) {
        memcpy(last->last, link.last, sizeof link.last);
    } else {
        walk->pair->out_of_memory |= !RTK_LIST_ADD(&walk->call->links, link);
    }
}

static uint64_t name_of(const rtk_step_call *call)
{
    return call->function != NULL ? call->function->name_hash : 0;
}

static void link_inner_calls(walking *walk, const rtk_step steps[2])
{
    const rtk_step_log *logs = walk->pair->logs;
    const rtk_step_call *inner[2] = {inner_call(&logs[0], steps[0], walk->call->last[0]),
                                     inner_call(&logs[1], steps[1], walk->call->last[1])};
    if (inner[0] != NULL && inner[1] != NULL && name_of(inner[0]) == name_of(inner[1])) {
        add_link(walk,
                 (rtk_link){{rtk_step_next(&logs[0], steps[0]), rtk_step_next(&logs[1], steps[1])},
                            {inner[0]->last, inner[1]->last},
                            true,
                            NULL});
    }
}

/* Whether a difference in what follows can be the step's own choice. If not, the code differs. A
 * library may choose among versions of a function as it is loaded, which is other code too. */
static bool chose(const walking *walk, const rtk_step steps[2])
{
    const rtk_step_log *logs = walk->pair->logs;
    const rtk_instruction *instruction = rtk_step_instruction(&logs[0], steps[0]);
    bool fell_through[2];
    for (uint32_t side = 0; side < 2; side++) {
        const rtk_instruction *own = rtk_step_instruction(&logs[side], steps[side]);
        fell_through[side] = rtk_step_instruction(&logs[side], walk->at[side])->address ==
                             own->address + own->length;
    }
    if (instruction->flow == RTK_FLOW_JUMP_INDIRECT) {
        return rtk_step_site(&logs[0], steps[0])->import == NULL;
    }
    return instruction->flow != RTK_FLOW_NEXT && fell_through[0] != fell_through[1];
}

static bool walk_in_step(walking *walk)
{
    const rtk_step_log *logs = walk->pair->logs;
    rtk_step *at = walk->at;
    while (at[0] != RTK_NO_STEP && at[1] != RTK_NO_STEP && !walk->pair->out_of_memory) {
        const rtk_block *block = rtk_step_block(&logs[0], at[0]);
        const bool is_whole = (at[0] | at[1]) % RTK_MAX_BLOCK_LENGTH == 0 &&
                              block->place == rtk_step_block(&logs[1], at[1])->place;
        const uint32_t more = is_whole ? block->length - 1 : 0;
        const rtk_step last[2] = {at[0] + more, at[1] + more};
        const uint64_t place = rtk_step_site(&logs[0], last[0])->place;
        if (place != rtk_step_site(&logs[1], last[1])->place) {
            return false;
        }
        add_link(walk, (rtk_link){{at[0], at[1]}, {last[0], last[1]}, false, NULL});
        link_inner_calls(walk, last);
        at[0] = next_own_step(&logs[0], last[0], walk->call->last[0]);
        at[1] = next_own_step(&logs[1], last[1], walk->call->last[1]);
        if (at[0] != RTK_NO_STEP && at[1] != RTK_NO_STEP && chose(walk, last) &&
            rtk_step_site(&logs[0], at[0])->place != rtk_step_site(&logs[1], at[1])->place) {
            rejoin(walk, place);
        }
    }
    return true;
}

bool rtk_align_steps(rtk_log_pair *pair, rtk_paired_call *call)
{
    walking walk = {.pair = pair, .call = call, .at = {call->first[0], call->first[1]}};
    const bool is_exact = walk_in_step(&walk);
    rtk_release(NULL, walk.graph.nodes.items);
    rtk_release(NULL, walk.graph.edges.items);
    rtk_release(NULL, walk.graph.ordered.items);
    rtk_number_map_free(&walk.graph.by_place);
    rtk_number_map_free(&walk.graph.seen);
    return is_exact;
}
