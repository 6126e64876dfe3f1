/* Plays one match on the sides, one after another, and says how they fared. */
#ifndef RTK_SOAK_PLAY_H
#define RTK_SOAK_PLAY_H

#include "replay/soak/soak.h"

typedef enum rtk_play_result {
    RTK_PLAY_CANCELLED,
    RTK_PLAY_SAME,
    RTK_PLAY_FAILED,     /* see `signs` */
    RTK_PLAY_UNCOMPARED, /* see `error` */
    RTK_PLAY_BROKEN      /* no match could be played; see `error` and `run` */
} rtk_play_result;

typedef struct rtk_play_setup {
    const rtk_soak_options *options;
    rtk_named_log log;
    uint64_t number;     /* which picks the sides that take turns */
    size_t first_other;  /* the side that is compared first, whatever its turn; or zero */
    uint32_t cpu;        /* for a side that is pinned to one */
    bool checks_inputs;  /* that each side has a place for all of them */
    bool may_be_refused; /* an exit before the first frame is then no crash */
    bool unbuffered;
    rtk_control control;
} rtk_play_setup;

/* Its logs last until the scratch is closed. */
typedef struct rtk_play {
    rtk_play_result result;
    rtk_failure_signs signs;
    uint64_t frames;
    double longest_seconds;
    rtk_path witness;   /* the log of the side that came furthest, or else of the first */
    rtk_run_report run; /* that crashed, or could not be made */
    rtk_error error;
    rtk_scratch scratch;
} rtk_play;

/* `play` must be zeroed, but for its scratch. */
void rtk_play_match(const rtk_play_setup *setup, rtk_play *play);

/* A side's launch, on one of our CPUs if it is pinned to one. */
rtk_launch rtk_soak_launch(const rtk_soak_options *options, size_t side, uint32_t cpu);

#endif
