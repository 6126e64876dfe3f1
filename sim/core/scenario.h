/* What a scenario gives retick-sim: a table of operations over a state of its own.
 * sim/program/scenarios.c lists the scenarios, and sim/core/match.h runs one. */
#ifndef SIM_CORE_SCENARIO_H
#define SIM_CORE_SCENARIO_H

#include <retick.h>
#include <stdbool.h>
#include <stdint.h>

#include "sim/core/bytes.h"
#include "sim/core/error.h"
#include "sim/core/parameters.h"
#include "sim/core/pool.h"
#include "sim/core/simd.h"

enum {
    SIM_TICKS_PER_SECOND = 10,
    SIM_SCENARIO_NAME_SIZE = 16,
    SIM_MAX_COMMANDS = 64 /* in one frame */
};

/* What decides a match, beside the commands. It is the log's set-up, in the input tables `setup`
 * and `parameters`. */
typedef struct sim_setup {
    char scenario[SIM_SCENARIO_NAME_SIZE];
    uint32_t rules;
    uint64_t seed;
    uint32_t count;
    uint32_t frames; /* zero: until the player quits */
    uint32_t parameters[SIM_MOST_PARAMETERS];
} sim_setup;

/* What belongs to the machine, and never to a log. All zero is valid: no recorder, one thread and
 * the plain kernels. */
typedef struct sim_host {
    retick_recorder *recorder;
    sim_pool *pool;
    sim_simd simd;
    const char *world_path; /* --world, or null */
    const void *hazard;     /* null, or hooks of the scenario's own type: see sim/hazards/ */
} sim_host;

typedef struct sim_limits {
    uint32_t least;
    uint32_t usual; /* the default */
    uint32_t most;
} sim_limits;

typedef struct sim_scenario {
    const char *name;
    const char *about;   /* a few words for --help */
    const char *counted; /* what --count counts, such as "fish" */
    uint32_t rules;      /* the newest version; each from 1 up to it must keep replaying */
    const sim_parameter *parameters; /* or null; under version 1 of the rules all are zero */
    sim_limits count;
    sim_limits frames;
    bool takes_world; /* whether --world means something */

    /* The input table `commands`. Null fields: the scenario takes none, and has no bot. */
    const retick_field *command_fields;
    size_t command_field_count;
    size_t command_size;

    /* Builds the state before frame 0 from a set-up that is within the limits, and defines the
     * state tables on host->recorder. Both arguments are copied if they are kept. More set-up, such
     * as a world, goes through retick_define and retick_input here; retick_replaying says whether
     * it comes from a log. Returns null on failure. */
    void *(*open)(const sim_setup *setup, const sim_host *host, sim_error *error);
    void (*close)(void *state);

    /* Hands over all state, as live rows. It is also called between phases. */
    void (*capture)(const void *state, retick_recorder *recorder);

    /* Plays in the player's place: fills zeroed commands and returns how many. A replay does not
     * call it, so it keeps nothing and draws from sim_hash, never from a stream. */
    size_t (*bot)(const void *state, int64_t frame, void *commands, size_t capacity);

    /* Simulates one frame, counted from 0, naming its parts with retick_phase. The commands may
     * come from a stranger's log: ignore or clamp those that make no sense. */
    bool (*tick)(void *state, int64_t frame, const void *commands, size_t count, sim_error *error);

    /* The whole state between two frames. `load` is given a state opened with the same set-up,
     * and `frame` is the next to run. It checks each value that could crash or hang a tick; the
     * caller checks the reader afterwards. After a failed load only `close` is called. */
    void (*save)(const void *state, sim_writer *writer);
    bool (*load)(void *state, int64_t frame, sim_reader *reader, sim_error *error);

    /* One line on how things stand, with no newline. */
    void (*summarise)(const void *state, char *text, size_t size);
} sim_scenario;

#endif
