/* A match: one scenario run under a recorder, from the set-up to the last frame. It owns the frame
 * counter, the commands and the snapshots. retick-sim, its view and the tests all run through it.
 */
#ifndef SIM_CORE_MATCH_H
#define SIM_CORE_MATCH_H

#include "sim/core/scenario.h"

/* Something that a hazard adds to any scenario. Each function may be null. `memory` starts zeroed,
 * and is in no table and no snapshot. */
typedef struct sim_feature {
    size_t memory_size;
    void (*open)(void *state, void *memory);
    void (*run)(void *state, void *memory);        /* as the last phase of a frame */
    void (*draw)(const void *state, void *memory); /* between two frames */
    void (*load)(void *state, void *memory);       /* after a snapshot has been loaded */
} sim_feature;

typedef struct sim_hazard {
    const char *name;
    const char *scenario;
    const char *about;
    const void *hooks; /* for sim_host.hazard */
    sim_feature feature;
} sim_hazard;

/* Zero means default. In a replay the log's set-up replaces all that a set-up has. */
typedef struct sim_match_desc {
    const sim_scenario *const *scenarios; /* those to choose from, ending in null */
    const sim_hazard *const *hazards;     /* likewise, or null */
    const char *scenario;                 /* may be null in a replay */
    const char *hazard;
    uint64_t seed; /* zero is a seed like any other */
    uint32_t count;
    uint32_t frames;
    uint32_t rules;
    const char *parameters;  /* changes to the usual ones: see sim_parameters_choose */
    bool open_ended;         /* without `frames`, go on until the caller stops */
    uint32_t earlier_frames; /* of another match, unrecorded, that the process plays first */
    uint32_t threads;
    sim_simd simd;
    const char *world_path;
    bool unrecorded; /* with no recorder, whatever the environment says; it may load any frame */
    const char *record_path;
    const char *replay_path;
    uint32_t level; /* retick_level */
} sim_match_desc;

/* Callers only read it. It must stay where it is while it is open. */
typedef struct sim_match {
    const sim_scenario *scenario;
    void *state;
    sim_setup setup;
    sim_host host;
    int64_t frame; /* the next to run */
    bool replaying;

    sim_hazard hazard; /* all zero if there is none */
    void *feature_memory;
    retick_table command_table;
    void *commands;
    bool failed;
    sim_error failure;
} sim_match;

/* On failure there is nothing to close. */
bool sim_match_open(sim_match *match, const sim_match_desc *desc, sim_error *error);

/* Runs one frame with these commands, or in a replay with the log's. Returns false, with no frame
 * run, once the match is over or has failed. */
bool sim_match_step(sim_match *match, const void *commands, size_t count);

/* The same, with the bot's commands. */
bool sim_match_step_bot(sim_match *match);

/* A snapshot of the state before match->frame. A failed load fails the match. */
void sim_match_save(const sim_match *match, sim_writer *writer);
bool sim_match_load(sim_match *match, const void *bytes, size_t size);

/* Finishes the log. Returns false if the match or its recorder failed at any time. */
bool sim_match_close(sim_match *match, sim_error *error);

#endif
