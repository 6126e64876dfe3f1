/* Both sides' steps over the same ticks, and which of the one side's things are the other's: its
 * ticks, calls and steps (alignment.c), and its objects in memory (objects.c). */
#ifndef RTK_LOG_PAIR_H
#define RTK_LOG_PAIR_H

#include "replay/root/values.h"
#include "support/number_map.h"

/* A tick that only one side ran has RTK_NO_TICK on the other. */
typedef struct rtk_tick_pair {
    uint32_t ticks[2];
} rtk_tick_pair;

typedef RTK_LIST(rtk_tick_pair) rtk_tick_pairs;

/* Steps that both sides ran alike, or a call that both made. */
typedef struct rtk_link {
    rtk_step first[2];
    rtk_step last[2];
    bool is_call;
    struct rtk_paired_call *inner; /* made when it is first needed */
} rtk_link;

/* A call, a tick or a thread of both sides. It is exact if they ran the same code in it, and then
 * its links hold every step that has a partner. Otherwise they hold only calls. */
typedef struct rtk_paired_call {
    rtk_step first[2];
    rtk_step last[2];
    struct rtk_paired_call *outer;
    bool is_call;
    bool is_aligned;
    bool is_exact;
    RTK_LIST(rtk_link) links;
} rtk_paired_call;

typedef struct rtk_heap_block {
    uint64_t start;
    uint64_t size;
    uint64_t reach;        /* the highest end of this block and those before it */
    uint32_t allocation;   /* index among the log's */
    uint32_t release;      /* the same, or zero */
    uint64_t allocated_at; /* times; zero is before the log */
    uint64_t freed_at;     /* UINT64_MAX if it was not */
} rtk_heap_block;

typedef struct rtk_heap {
    RTK_LIST(rtk_heap_block) blocks; /* by address */
    uint32_t *counterparts;          /* for each allocation, the other side's plus one */
} rtk_heap;

typedef struct rtk_log_pair {
    rtk_step_log logs[2];
    rtk_tick_pairs ticks; /* of the whole runs */
    uint32_t *tick_indexes[2];
    RTK_LIST(rtk_paired_call *) roots; /* ticks and threads */
    RTK_LIST(rtk_paired_call *) all_calls;
    rtk_heap heaps[2];
    size_t alike_allocations; /* how many, from the first, are of equal sizes on both sides */
    rtk_arena arena;
    bool out_of_memory;
} rtk_log_pair;

/* ---- alignment.c ---- */

/* For a pair whose logs are open. Free it whatever the result. */
bool rtk_log_pair_align(rtk_log_pair *pair);
void rtk_log_pair_free(rtk_log_pair *pair);

/* Where a step lies among the other side's. */
typedef struct rtk_step_position {
    rtk_paired_call *call; /* the innermost; null in a tick or on a thread that has no partner */
    rtk_step partner;      /* or RTK_NO_STEP, and then the step lies between these: */
    rtk_step after[2];     /* the last paired steps before it, or RTK_NO_STEP */
    rtk_step first[2];     /* the steps in between; none on a side where `first` is above `last` */
    rtk_step last[2];
    bool in_lone_tick;
} rtk_step_position;

rtk_step_position rtk_position_of(rtk_log_pair *pair, uint32_t side, rtk_step step);

/* Whether they are the same instruction, at the same point of both runs. */
bool rtk_are_partners(rtk_log_pair *pair, const rtk_step steps[2]);

/* The threads of a pool take jobs as they come, so nothing pairs them from the top. This pairs the
 * calls around two steps that are known to do the same job, if that makes them partners. */
bool rtk_pair_from_steps(rtk_log_pair *pair, const rtk_step steps[2]);

/* Each fills in the links. The first is false if the sides' code differs. */
bool rtk_align_steps(rtk_log_pair *pair, rtk_paired_call *call);
void rtk_align_calls(rtk_log_pair *pair, rtk_paired_call *call);

/* ---- objects.c ---- */

typedef enum rtk_object_kind {
    RTK_OBJECT_NONE, /* the number is not an address */
    RTK_OBJECT_GLOBAL,
    RTK_OBJECT_HEAP,
    RTK_OBJECT_STACK,
    RTK_OBJECT_THREAD_LOCAL,
    RTK_OBJECT_COMMAND_LINE, /* the program's arguments and variables */
    RTK_OBJECT_OTHER
} rtk_object_kind;

/* What an address points into, at some step. */
typedef struct rtk_object {
    rtk_object_kind kind;
    uint64_t offset; /* in the module or block, or below the return address */
    const rtk_loaded_file *module;
    const rtk_heap_block *block;
    bool is_freed;
    bool is_constant;
    const rtk_step_call *owner; /* of a stack frame */
} rtk_object;

bool rtk_heaps_read(rtk_log_pair *pair);

rtk_object rtk_object_at(const rtk_log_pair *pair, uint32_t side, rtk_step step, uint64_t address);

/* The other side's address for the same byte of the same object, if that can be told. */
bool rtk_address_counterpart(const rtk_log_pair *pair, uint32_t side, const rtk_step steps[2],
                             uint64_t address, uint64_t *counterpart);

/* The step that made an allocation or a free, or RTK_NO_STEP if it was not traced. */
rtk_step rtk_allocation_step(const rtk_step_log *log, uint32_t allocation);

typedef enum rtk_likeness {
    RTK_LIKENESS_EQUAL,
    RTK_LIKENESS_SAME_OBJECT, /* pointers to one thing, which lies at two addresses */
    RTK_LIKENESS_UNKNOWN,     /* pointers that may or may not be */
    RTK_LIKENESS_OTHER_OBJECT,
    RTK_LIKENESS_OTHER_NUMBER
} rtk_likeness;

rtk_likeness rtk_compare_words(const rtk_log_pair *pair, const rtk_step steps[2],
                               const uint64_t values[2], uint64_t size);

#endif
