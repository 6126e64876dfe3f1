/* Makes new matches from a corpus, plays each on several sides, and keeps what fails, minimised. */
#ifndef RTK_SOAK_H
#define RTK_SOAK_H

#include "replay/minimize/minimize.h"
#include "replay/verify/corpus.h"
#include "replay/verify/verify.h"
#include "support/list.h"

/* A platform, or one platform under an experiment. */
typedef struct rtk_soak_side {
    rtk_launch launch;   /* its name is the side's */
    const char *command; /* a shell command line that runs it so */
    uint32_t turn;       /* it plays the matches whose number leaves this remainder */
    uint32_t turn_count; /* by this; zero for all matches */
} rtk_soak_side;

/* In the order in which they are listed. */
typedef enum rtk_failure_kind {
    RTK_FAILURE_DESYNC,
    RTK_FAILURE_LONE_CRASH,  /* of one side, where another goes on */
    RTK_FAILURE_SHARED_CRASH /* of all sides, in one frame */
} rtk_failure_kind;

/* How the sides fared on one match. */
typedef struct rtk_failure_signs {
    rtk_failure_kind kind;
    rtk_fault fault;
    size_t sides[RTK_SIDES]; /* of a lone crash, the right is the one that crashes */
    int64_t frame;
} rtk_failure_signs;

typedef enum rtk_failure_size {
    RTK_FAILURE_MINIMAL,   /* no single input can go */
    RTK_FAILURE_SHORTENED, /* the budget ran out, or the user interrupted */
    RTK_FAILURE_UNREPEATED /* it did not happen again, so the match is as it was played */
} rtk_failure_size;

/* One cause, and the smallest match that showed it. */
typedef struct rtk_soak_failure {
    rtk_failure_signs signs;
    rtk_failure_size size;
    rtk_path log;
    bool has_checksums;
    uint64_t input_count;
    uint64_t frame_count;
    uint64_t match_count; /* that failed for this cause */
    double timeout_seconds;
    const char *source;  /* the log of the corpus that it descends from */
    rtk_finding finding; /* of a desync that a bisection repeated; it holds `output` too */
    const char *output;  /* the last lines of a side that crashed */
} rtk_soak_failure;

typedef struct rtk_soak {
    uint64_t corpus_matches; /* logs of the corpus that were played as they are */
    uint64_t new_matches;
    uint64_t frames;     /* on all sides together */
    uint64_t novel;      /* new matches that reached a new state */
    uint64_t uncompared; /* new matches that a game refused, or that took too long */
    uint64_t unexamined; /* failed like a listed failure, and were not minimised to see why */
    double seconds;
    bool is_examining;
    RTK_LIST(rtk_soak_failure *) failures;
    rtk_finding trouble;    /* its warnings say what could not be read or compared */
    rtk_run_report failure; /* of the run that made the call fail, if rtk_run_failed says so */
    rtk_verdict verdict;
} rtk_soak;

/* Zero means default. */
typedef struct rtk_soak_options {
    const char *const *logs;
    size_t log_count;
    const rtk_soak_side *sides; /* the others are compared with the first */
    size_t side_count;
    const char *const *only; /* the experiments to make sides of; default: all */
    size_t only_count;
    const char *folder;
    double seconds;
    uint64_t match_limit; /* of new matches */
    uint64_t seed;
    rtk_shard shard;
    uint32_t jobs;
    rtk_compare_options compare;
    double timeout_seconds; /* default: from how long the corpus's own logs take */
    double budget_seconds;  /* for minimising each failure */
    double root_seconds;    /* zero for no search */
    const char *source_root;

    /* Called often, by one thread at a time. `found` is a failure that is new, or null. */
    void (*report)(const rtk_soak *soak, const rtk_soak_failure *found, void *user);
    void *user;
} rtk_soak_options;

void rtk_soak_init(rtk_soak *soak);

/* Fails if a side cannot be run at all. An interrupt (support/os/temporary.h) only ends it early.
 * The failures are then in the order of their kinds. */
bool rtk_soak_run(const rtk_soak_options *options, rtk_soak *soak, rtk_error *error);
void rtk_soak_free(rtk_soak *soak);

/* As JSON spells it, and the names of the logs begin. */
const char *rtk_failure_kind_name(rtk_failure_kind kind);

#endif
