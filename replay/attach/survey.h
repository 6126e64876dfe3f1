/* One run of a program in which the agent surveys every global. agent/survey.c writes the file. */
#ifndef RTK_ATTACH_SURVEY_H
#define RTK_ATTACH_SURVEY_H

#include "replay/run/run.h"
#include "support/list.h"

/* A global, or a member in all objects of one type. */
typedef struct rtk_surveyed_slot {
    const char *name;
    uint64_t hash;         /* of its values in all frames */
    uint64_t start;        /* of those before the first frame; zero if they all are */
    uint64_t first_change; /* of the first frame that changed it, and the result; or zero */
    uint32_t notes;        /* rtk_slot_note */
    bool is_table;
    bool is_written; /* of a table: the tick changed something that it holds */
} rtk_surveyed_slot;

/* Zeroed, it is an empty one. */
typedef struct rtk_globals_survey {
    RTK_LIST(rtk_surveyed_slot) slots; /* sorted by name */
    uint64_t frames;
    rtk_arena arena;
} rtk_globals_survey;

/* How a survey's run differs from a plain one. */
typedef struct rtk_survey_setup {
    const char *fill;      /* RTK_FILL_ZERO, RTK_FILL_PATTERN or null */
    unsigned seed;         /* pins the clocks, the entropy and the addresses, unless it is zero */
    const char *perturbed; /* a file of slots, or null */
} rtk_survey_setup;

/* It must not move between its start and its end. */
typedef struct rtk_survey_run {
    rtk_run run;
    rtk_launch launch;
    rtk_path output;
    char variables[4][RTK_PATH_SIZE + 32];
    const char *environment[6];
} rtk_survey_run;

/* Makes `env` ask for a survey too. */
void rtk_survey_prepare(rtk_survey_run *run, const rtk_launch *launch, rtk_survey_setup setup,
                        rtk_recorder_env *env, rtk_scratch *scratch);

/* After the run. A run that wrote none gives a survey of no frames. */
bool rtk_survey_read(rtk_globals_survey *survey, const rtk_survey_run *run, rtk_error *error);

/* Null if there is none. */
const rtk_surveyed_slot *rtk_survey_find(const rtk_globals_survey *survey, const char *name);

void rtk_survey_free(rtk_globals_survey *survey);

#endif
