/* Sorts many players' logs into matches, and finds how many desync, where, and on whose machine. */
#ifndef RTK_TRIAGE_H
#define RTK_TRIAGE_H

#include "diff/compare/verdict.h"
#include "diff/open/opened_log.h"
#include "support/os/files.h"

typedef struct rtk_peer {
    const char *path;
    const char *program;
    const char *match; /* for a text dump, its folder */
    const char *name;  /* its peer id, or without one its file's name */
    const char *build;
    const char *platform;
    const char *facts[RTK_FACTS];
    const char
        *last_orders; /* of a crash: the tables and named values in its last frame's inputs */
    uint64_t size;
    int64_t first_frame;
    int64_t last_frame;
    int64_t last_final_frame;
    int64_t noted_frame; /* where the game itself saw a desync, or RTK_NO_FRAME */
    uint64_t checksums;
    uint32_t every;
    bool has_id;
    bool is_text;
    bool is_unbroken; /* it has every frame from its first to its last */
    bool crashed;     /* or was killed: its recorder never closed */
    bool was_compared;
    const char *flaw; /* why the log itself can prove nothing, or null */
    bool is_odd;      /* outvoted by the other peers of its match */
} rtk_peer;

typedef enum rtk_match_outcome {
    RTK_MATCH_IN_SYNC,
    RTK_MATCH_DESYNCED,
    RTK_MATCH_UNCOMPARED /* no desync was seen, but nor is it known to be in sync: in no rate */
} rtk_match_outcome;

typedef struct rtk_played_match {
    rtk_peer *peers;
    size_t peer_count;
    rtk_match_outcome outcome;
    uint64_t frames_compared;
    int64_t frame;     /* the first seen to differ, or RTK_NO_FRAME */
    const char *field; /* TABLE.FIELD, or what else differed first */
    rtk_symptom symptom;
    const char *example[RTK_SIDES]; /* two logs that show it */
    const char *reason;             /* why it is uncompared */
    rtk_verdict verdict;            /* a lone log or a crash is no fault of the corpus */
} rtk_played_match;

/* A share, with its 95% Wilson score interval. */
typedef struct rtk_rate {
    uint64_t hits;
    uint64_t total;
    double share;
    double low;
    double high;
} rtk_rate;

/* A build or a platform. */
typedef struct rtk_group {
    const char *name;
    rtk_rate matches; /* desynced, of those in which it took part */
    rtk_rate odd;     /* outvoted, of its logs */
} rtk_group;

typedef struct rtk_groups {
    rtk_group *items; /* the most often outvoted first */
    size_t count;
    const char *suspect; /* the one that does significantly worse than the rest, or null */
} rtk_groups;

typedef struct rtk_field_rank {
    const char *field;
    uint64_t matches;
    const rtk_played_match *example;
} rtk_field_rank;

typedef struct rtk_skipped {
    const char *path;
    const char *reason;
} rtk_skipped;

typedef struct rtk_triage {
    rtk_peer *peers;
    size_t peer_count;
    rtk_played_match *matches;
    size_t match_count;
    rtk_skipped *skipped;
    size_t skipped_count;
    size_t log_count;          /* of the peers, those without a flaw */
    size_t unread_count;       /* of the skipped files, those that may hold a desync */
    uint64_t unproven_matches; /* uncompared, since checksums could not decide */
    rtk_verdict verdict;       /* on the rate: desyncs are what it counts, so they are no failure */
    rtk_rate rate;
    rtk_groups builds;
    rtk_groups platforms;
    rtk_field_rank *fields; /* the most frequent first */
    size_t field_count;
    rtk_finding store; /* only for its memory */
} rtk_triage;

typedef struct rtk_triage_options {
    const rtk_paths *passed_over; /* by the search for files, to be listed as skipped; or null */
    rtk_open_options opening;
    rtk_compare_options comparing;
    rtk_progress progress;
} rtk_triage_options;

/* A bad file is skipped and listed. `paths` must outlive the triage; free that whatever the
 * result. At most two logs are open at a time. */
bool rtk_triage_run(rtk_triage *triage, const rtk_paths *paths, const rtk_triage_options *options,
                    rtk_error *error);
void rtk_triage_free(rtk_triage *triage);

/* Its steps after grouping: one match's verdict, and the figures of them all. */
bool rtk_triage_judge(rtk_triage *triage, rtk_played_match *match,
                      const rtk_triage_options *options, rtk_error *error);
bool rtk_triage_count(rtk_triage *triage, rtk_error *error);

rtk_rate rtk_rate_of(uint64_t hits, uint64_t total);

#endif
