/* Replays one desync or crash from the wild, on the builds that its logs name, and says what it is.
 */
#ifndef RTK_DIAGNOSE_H
#define RTK_DIAGNOSE_H

#include "diff/triage/triage.h"
#include "replay/hunt/hunt.h"
#include "replay/triage/builds.h"

/* A match that desynced, or a peer that crashed. */
typedef struct rtk_incident {
    const rtk_played_match *match;
    const rtk_peer *peers[RTK_SIDES]; /* the right is the odd one, if that is known; the left is
                                         null for a crash, or if only one log shows the desync */
    bool is_crash;
    int64_t frame;
    const char *look; /* what its logs show; those that look alike are at first taken to be alike */
    const struct rtk_diagnosis *diagnosis;
    bool was_replayed;
} rtk_incident;

typedef enum rtk_diagnosis_text {
    RTK_DIAGNOSIS_IDENTITY, /* equal in incidents of one kind */
    RTK_DIAGNOSIS_CAUSE,    /* as hunt names causes, or a signal */
    RTK_DIAGNOSIS_SENTENCE,
    RTK_DIAGNOSIS_PLACE,   /* "game.c:28 in step" */
    RTK_DIAGNOSIS_SOURCE,  /* that line */
    RTK_DIAGNOSIS_COMMAND, /* that shows it all */
    RTK_DIAGNOSIS_JSON,    /* the finding, or the stack */
    RTK_DIAGNOSIS_TEXTS
} rtk_diagnosis_text;

typedef struct rtk_diagnosis {
    const char *texts[RTK_DIAGNOSIS_TEXTS]; /* null where there is none */
    uint32_t facts;                         /* a bit for each rtk_fact that causes it */
    bool is_trouble; /* it could not be replayed, which says nothing of others that look like it */
    bool can_deepen; /* a bisection would give its root */
    rtk_finding store; /* only for its memory */
} rtk_diagnosis;

typedef struct rtk_diagnosis_options {
    const rtk_builds *builds;
    const char *const *words; /* for rtk_build_launch_init */
    rtk_hunt_options hunt;    /* without a log or a program */
} rtk_diagnosis_options;

/* Bisects only if `is_deep`. `cpu` is where its runs go. Whatever goes wrong is the diagnosis. */
void rtk_diagnose(const rtk_diagnosis_options *options, const rtk_incident *incident, bool is_deep,
                  uint32_t cpu, rtk_diagnosis *diagnosis);

#endif
