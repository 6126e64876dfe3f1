/* The search for a root, as its files share it. Not for other callers.
 *
 * A lead is a difference that is still to be explained: two values, one on each side, that should
 * have been equal. Following it finds the steps that wrote them, which are kept as a clue, and the
 * earlier differences that those steps read, which are new leads. The search is depth first, with
 * the likeliest lead on top. It ends at a root that it is sure of, or with the best that it has
 * met.
 *
 * follow.c follows leads through code that both sides share, where each step has its partner.
 * slice.c follows them through code that differs, and blame.c picks a line there. earlier.c follows
 * them to earlier ticks. causes.c knows the roots that are not code, and chain.c tells the result.
 */
#ifndef RTK_ROOT_SEARCH_H
#define RTK_ROOT_SEARCH_H

#include "replay/root/log_pair.h"
#include "replay/root/root.h"
#include "replay/root/sources.h"
#include "replay/symbols/variables.h"

/* Clues are numbered from 1. */
enum { RTK_NO_CLUE = 0, RTK_MAX_RELATED = 3 };

/* A place and its value on each side, as they were before a step of each. */
typedef struct rtk_difference {
    rtk_log_pair *pair;
    rtk_step before[2];
    rtk_location where[2]; /* of one size, at most 8 bytes */
    uint64_t values[2];
    bool has_values;
} rtk_difference;

typedef enum rtk_lead_kind {
    RTK_LEAD_VALUE,
    RTK_LEAD_POSSIBLE,  /* a value that the log lacks, such as the flags, and that may be equal */
    RTK_LEAD_LONE_STEP, /* `before` on one side, which the other never reached */
    RTK_LEAD_SLICE,     /* the steps `before`, whose inputs no partners explain */
    RTK_LEAD_MODE,      /* a register that says how floats are rounded */
    RTK_LEAD_ROOT       /* a root to fall back on, once the leads above it are spent */
} rtk_lead_kind;

typedef struct rtk_lead {
    rtk_lead_kind kind;
    rtk_difference difference;
    uint32_t clue;    /* that it came from */
    uint32_t root;    /* index among the candidates */
    bool is_doubtful; /* it rests on a guess at what corresponds to what */
    bool is_thorough; /* a slice is to take in branches, even if it has leads without them */
} rtk_lead;

/* Something that one side or both did on the way from the root to the cell. */
typedef struct rtk_clue {
    rtk_chain_action action;
    uint32_t later; /* the clue that it explains */
    rtk_difference
        difference; /* whose `before` are the steps; RTK_NO_STEP on a side that has none */
    bool is_copy;
    int32_t line;     /* to show in place of the step's, or zero */
    uint32_t repeats; /* that were passed over on the way here */
} rtk_clue;

typedef struct rtk_candidate {
    rtk_root root; /* its stack, where it has one yet, lives in a step log */
    rtk_difference at;
    uint32_t clue;
    uint32_t rank; /* the higher, the likelier */
    rtk_clue related[RTK_MAX_RELATED];
    uint32_t related_count;
} rtk_candidate;

/* A cell's value at the start of each tick of both runs. */
typedef struct rtk_cell_survey {
    rtk_location where[2];
    rtk_log_pair *pair;
    uint32_t visits;
} rtk_cell_survey;

typedef struct rtk_search {
    const rtk_root_query *query;
    const rtk_root_start *start;
    rtk_finding *finding;
    rtk_control control;
    double deadline;
    rtk_path tracer;
    rtk_code_files files;
    rtk_sources sources;
    RTK_LIST(rtk_log_pair *) pairs;
    RTK_LIST(rtk_cell_survey) surveys;
    RTK_LIST(rtk_lead) leads;
    RTK_LIST(rtk_clue) clues;
    RTK_LIST(rtk_candidate) candidates;
    rtk_number_map followed;
    uint32_t best;         /* candidate, plus one */
    uint32_t deepest_clue; /* of the first path, which is the surest */
    bool has_turned_back;
    bool binds_lazily; /* re-runs are closer to the first runs, where they did not repeat them */
    bool is_whole_run; /* no two runs are alike, so one is traced from its start */
    bool is_stopped;
    bool out_of_memory;
    const char *reason; /* why the first path ended without a root */
} rtk_search;

/* ---- search.c ---- */

/* The lead that is added last is followed first. */
void rtk_search_add(rtk_search *search, rtk_lead lead);

/* A new lead that keeps the doubt of the one that it comes from. */
rtk_lead rtk_lead_from(const rtk_lead *lead, rtk_lead_kind kind, rtk_difference difference);

/* Adds a clue, and makes it the lead's. */
rtk_clue *rtk_search_note(rtk_search *search, rtk_lead *lead, rtk_chain_action action,
                          rtk_difference difference);

/* A root at the lead's clue, which is taken up when the leads added after it are spent. */
rtk_candidate *rtk_search_propose(rtk_search *search, const rtk_lead *lead, rtk_root_kind kind,
                                  rtk_difference at);

/* Says why a lead ends, in words that follow "the search stopped:". The first reason is kept. */
void rtk_search_give_up(rtk_search *search, const char *format, ...) RTK_PRINTF(2, 3);

/* ---- traced_runs.c ---- */

/* Each re-runs both sides, and is null after rtk_search_give_up. The first traces the frame of the
 * start, the second the ticks from `first` to `last` of a pair's list, and the third nothing. */
rtk_log_pair *rtk_trace_start(rtk_search *search);
rtk_log_pair *rtk_trace_ticks(rtk_search *search, const rtk_log_pair *known, size_t first,
                              size_t last);
rtk_log_pair *rtk_survey_cell(rtk_search *search, const rtk_location where[2]);

typedef bool rtk_attendant(rtk_run *run, const char *steps_path, void *user, rtk_error *error);

/* Starts one side with the tracer, and stops it when `attend` returns. */
bool rtk_run_with_tracer(rtk_search *search, uint32_t side, rtk_tracer_plan *plan,
                         rtk_attendant *attend, void *user, rtk_error *error);

/* ---- last_write.c, stops.c ---- */

void rtk_follow_last_write(rtk_search *search, rtk_difference cell);

/* For the steps `before`, or the game's calls that they are within. */
void rtk_find_stops(rtk_search *search, const rtk_difference *difference, rtk_stop stops[2]);

/* ---- follow.c ---- */

void rtk_follow_value(rtk_search *search, rtk_lead lead);
void rtk_follow_lone_step(rtk_search *search, rtk_lead lead);

/* Which of two writes came later: the side, or 2 if neither can be said to. */
uint32_t rtk_later_side(rtk_log_pair *pair, const rtk_step steps[2]);

/* ---- earlier.c ---- */

/* For a lead whose place nothing in its logs wrote. */
void rtk_follow_earlier(rtk_search *search, rtk_lead lead);

/* Each finds a step of one side, tracing an earlier tick if it must, and sets `*pair` to its logs.
 */
rtk_step rtk_find_allocation(rtk_search *search, rtk_log_pair **pair, uint32_t side,
                             uint32_t allocation);
rtk_step rtk_find_earlier_write(rtk_search *search, rtk_log_pair **pair, uint32_t side,
                                const rtk_location where[2], rtk_step before);

/* ---- slice.c, blame.c ---- */

void rtk_follow_slice(rtk_search *search, rtk_lead lead);

/* ---- causes.c: each is true if it has proposed a root ---- */

bool rtk_blame_memory(rtk_search *search, const rtk_lead *lead, const rtk_step_access writes[2]);
bool rtk_blame_load(rtk_search *search, const rtk_lead *lead, uint32_t side,
                    const rtk_difference *write);
bool rtk_blame_outside(rtk_search *search, const rtk_lead *lead, const rtk_difference *write);
void rtk_follow_mode(rtk_search *search, rtk_lead lead);

/* Whether the rounding that two float steps ran under differs. If so, adds a lead to who set it. */
bool rtk_blame_mode(rtk_search *search, const rtk_lead *lead, const rtk_difference *steps,
                    bool may_be_subnormal);

/* Completes the chosen root with what its kind also names, which may take more re-runs. */
void rtk_candidate_complete(rtk_search *search, rtk_candidate *candidate);

/* Names the outermost call that a step is within in its own library, and its caller's library. */
void rtk_name_library_call(rtk_step_log *log, rtk_step step, rtk_root *root);

/* The difference at one side's step alone. */
rtk_difference rtk_one_side(rtk_difference difference, uint32_t side, rtk_step step);

/* Adds a step that explains the root, though it is not on the way to the cell. */
void rtk_relate(rtk_candidate *candidate, rtk_chain_action action, rtk_difference difference);

/* ---- own_rollback.c ---- */

/* Makes the root a rollback, if one of its clues is a write that the game's own did not undo. */
void rtk_look_for_own_rollback(rtk_search *search, rtk_candidate *candidate);

/* ---- chain.c, names.c ---- */

void rtk_chain_tell(rtk_search *search, rtk_chain *chain);

bool rtk_variable_of(rtk_search *search, const rtk_difference *difference, rtk_variable *variable);

/* The name and the two values of a clue's place, in the finding's memory; null where not known. */
void rtk_name_difference(rtk_search *search, const rtk_difference *difference, bool is_written,
                         const char **name, const char *values[2]);

#endif
