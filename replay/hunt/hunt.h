/* Looks for desyncs with one build on one machine: replays a log with everything pinned, then
 * varies one thing at a time, and bisects what differs. */
#ifndef RTK_HUNT_H
#define RTK_HUNT_H

#include "diff/compare/compare.h"
#include "replay/attach/description.h"
#include "replay/run/run.h"
#include "support/list.h"

typedef enum rtk_experiment_result {
    RTK_EXPERIMENT_SKIPPED, /* it could not run, so it says nothing */
    RTK_EXPERIMENT_SAME,
    RTK_EXPERIMENT_UNCONFIRMED, /* it differed once, and not in the same way again */
    RTK_EXPERIMENT_DIVERGED
} rtk_experiment_result;

/* What came of one experiment. Its text lives as long as its finding. */
typedef struct rtk_experiment {
    const char *name;
    const char *varied; /* a phrase */
    rtk_experiment_result result;
    rtk_cause cause;    /* none unless it differed, and for a variable of the user's */
    const char *remark; /* why it was skipped, or how the program failed; or null */
    uint32_t runs;
    uint32_t same_variants;       /* how many of its first variants showed no difference */
    const char *sides[RTK_SIDES]; /* of a hit: shell command lines that run them as the hunt did */
    uint32_t
        snapshot_every; /* if not zero, the hit needs a log with snapshots, and `rejoin_frame` */
    int64_t rejoin_frame;
    const struct rtk_experiment *same_fault; /* the hit that explains this one, or null */
    rtk_finding finding; /* the pinned run is left; meaningless if it was skipped */
} rtk_experiment;

/* Zero means default. */
typedef struct rtk_hunt_options {
    const char *log; /* a plain log of any level */
    const char *log_name;
    const rtk_launch *program;
    rtk_description *chosen_state; /* under --tick, if a survey chose it; the hunt may add to it */
    const char *const *vary;       /* "NAME=VALUE", each an experiment of its own */
    size_t vary_count;
    const char *const *only; /* names of the experiments to run, beside "pinned" and `vary` */
    size_t only_count;
    bool no_root;        /* a hit is not followed to its root */
    double root_seconds; /* for each hit */
    uint32_t repeats;    /* multiplies the tries of all that depends on luck */
    uint32_t jobs;
    bool unwatched;
    rtk_compare_options compare;
    double timeout_seconds;
    double idle_seconds; /* see rtk_control */
    const char *source_root;
    rtk_progress progress; /* may be called on any thread, one at a time; it cannot cancel */
} rtk_hunt_options;

/* A write to recorded state, or a trace, that the game made outside its frames. */
typedef struct rtk_between_event {
    int64_t after_frame;
    const char *cell; /* null for a trace */
    rtk_stack stack;
} rtk_between_event;

typedef struct rtk_hunt {
    rtk_experiment *experiments; /* the first is "pinned" */
    size_t count;
    rtk_experiment *verdict; /* whose finding is the hunt's: the most telling hit, or the first */
    RTK_LIST(rtk_between_event) between; /* in the memory of the verdict's finding */
    /* The settings of `chosen_state` that the hunt added, which last as long as that does. */
    const rtk_setting *added_state;
    size_t added_count;
    rtk_run_report failure; /* of the pinned run, if that made the hunt fail */
} rtk_hunt;

/* Free the hunt whatever the result. An interrupt (support/os/temporary.h) makes it fail, unless
 * there is a hit by then. */
bool rtk_hunt_run(const rtk_hunt_options *options, rtk_hunt *hunt, rtk_error *error);
void rtk_hunt_free(rtk_hunt *hunt);

/* "skipped", "identical", "unconfirmed" or "diverged". */
const char *rtk_experiment_result_name(rtk_experiment_result result);

#endif
