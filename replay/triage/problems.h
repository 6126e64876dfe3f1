/* Turns a triage's desyncs and crashes into a short list of problems, each with its root. */
#ifndef RTK_PROBLEMS_H
#define RTK_PROBLEMS_H

#include "replay/triage/diagnose.h"
#include "replay/verify/corpus.h"

typedef struct rtk_problem {
    const rtk_diagnosis *diagnosis;
    const rtk_incident *incidents; /* the first has the smallest log */
    size_t incident_count;
    size_t match_count;
    size_t replayed_count;
    rtk_sentences in_common; /* among its machines */
} rtk_problem;

typedef struct rtk_problems {
    RTK_LIST(rtk_problem) list; /* those that hurt the most matches first */
    size_t replay_count;        /* made in this run, and not read from the journal */

    /* Private. */
    RTK_LIST(rtk_incident) incidents;
    RTK_LIST(rtk_diagnosis *) diagnoses;
    rtk_finding store;
} rtk_problems;

typedef struct rtk_problem_options {
    rtk_diagnosis_options diagnosing;
    const char *journal;
    rtk_shard shard;
    uint32_t jobs;
    rtk_progress progress;
} rtk_problem_options;

/* The triage must outlive the problems. Free them whatever the result. */
bool rtk_problems_find(rtk_problems *problems, const rtk_triage *triage,
                       const rtk_problem_options *options, rtk_error *error);
void rtk_problems_free(rtk_problems *problems);

/* Its steps that replay nothing: lists the incidents, with their looks; and describes a problem. */
bool rtk_incidents_collect(rtk_problems *problems, const rtk_triage *triage, rtk_shard shard);
void rtk_problem_describe(rtk_problem *problem, const rtk_triage *triage, rtk_finding *store);

/* A bit for each rtk_fact in which an incident's two peers differ. */
uint32_t rtk_incident_facts(const rtk_incident *incident);

#endif
