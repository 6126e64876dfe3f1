/* Finds the conditions under which this machine reproduces a log that was made on another. */
#ifndef RTK_REPRODUCE_H
#define RTK_REPRODUCE_H

#include "replay/bisect/bisect.h"
#include "replay/hunt/experiments.h"

/* Zero means default. */
typedef struct rtk_reproduce_options {
    rtk_hunt_options hunt; /* its program is tried first */
    const rtk_launch *other_programs;
    size_t other_count;
    rtk_conditions base; /* where the search starts; a match differs from it as little as can be */
    uint32_t cpu;
} rtk_reproduce_options;

/* It must not move, and a copy of its conditions lasts only as long as it does. */
typedef struct rtk_reproduction {
    bool is_found;
    bool is_unstable;          /* two runs under the base's conditions differ from each other */
    rtk_pins pins;             /* with the program that matches, or else the first */
    rtk_conditions conditions; /* that match, or else that came furthest */
    int64_t first_bad_frame;   /* under those, without a match */
    bool was_tried[RTK_VARY_COUNT];
    const char *obstacles[RTK_VARY_COUNT]; /* why one was not, or null */
    uint32_t runs;
    rtk_run_report failure; /* of the run that made the call fail, if rtk_run_failed says so */
    rtk_finding store;      /* only for its memory */
    rtk_scratch scratch;
} rtk_reproduction;

/* Sets the time zone, the number of CPUs and their features as a log's header gives them. */
void rtk_conditions_of_machine(rtk_conditions *conditions, const char *const facts[RTK_FACTS]);

/* Finding none is a success. Free the match whatever the result. */
bool rtk_reproduce(const rtk_reproduce_options *options, rtk_reproduction *match, rtk_error *error);
void rtk_reproduction_free(rtk_reproduction *match);

bool rtk_conditions_differ_in(const rtk_conditions *one, const rtk_conditions *other,
                              rtk_variation variation);

/* One side of rtk_bisect_conditions. Without conditions the program runs with nothing pinned. */
typedef struct rtk_conditioned_side {
    const rtk_pins *pins;
    const rtk_conditions *conditions;
} rtk_conditioned_side;

/* Bisects to the root, and names the cause and the sides' commands in the finding. Free the
 * bisection whatever the result. */
bool rtk_bisect_conditions(const rtk_hunt_options *options,
                           const rtk_conditioned_side sides[RTK_SIDES], rtk_bisection *bisection,
                           rtk_error *error);

#endif
