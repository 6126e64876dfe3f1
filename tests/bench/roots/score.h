/* Runs a trial's bisect, and judges the answer against what was changed. */
#ifndef BENCH_ROOTS_SCORE_H
#define BENCH_ROOTS_SCORE_H

#include <stdbool.h>
#include <stdio.h>

typedef struct trial_score {
    bool answered;       /* there is a root */
    bool right_function; /* its innermost call is in the function that was changed */
    bool exact_line;     /* and in the statement */
    bool sure;
    bool shown; /* the statement is the root's, or the innermost call of a step of the chain */
    double seconds;
} trial_score;

void score_print_heading(FILE *table);

/* Keeps the finding in the trial's folder as finding.json, and adds a row to the table. */
trial_score score_trial(const char *folder, FILE *table);

/* What the search adds to a bisect, in plain runs of the unchanged game up to the bad frame. */
double score_search_cost(const char *folder, double bisect_seconds);

#endif
