/* The diagnoses of earlier runs of triage, a line of JSON each. A line is added as soon as its
 * replay ends, so an interrupted run loses nothing, and shards can share one file. */
#ifndef RTK_JOURNAL_H
#define RTK_JOURNAL_H

#include "diff/finding/json.h"
#include "replay/triage/diagnose.h"

typedef struct rtk_journal {
    const char *path;
    json_t *entries; /* by key */
    FILE *file;
} rtk_journal;

/* Refuses a file that is something else. Close it whatever the result. */
bool rtk_journal_open(rtk_journal *journal, const char *path, rtk_error *error);
void rtk_journal_close(rtk_journal *journal);

/* A key changes with all that a diagnosis depends on. */
bool rtk_journal_find(const rtk_journal *journal, uint64_t key, rtk_diagnosis *diagnosis);
bool rtk_journal_add(rtk_journal *journal, uint64_t key, const rtk_diagnosis *diagnosis,
                     rtk_error *error);

#endif
