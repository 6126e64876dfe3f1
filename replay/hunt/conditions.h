/* The conditions of one run, and the launch that brings them about. */
#ifndef RTK_CONDITIONS_H
#define RTK_CONDITIONS_H

#include "record/base/memory.h"
#include "replay/hunt/machine_features.h"
#include "replay/run/launch.h"

/* What the machine and the program let a hunt hold still. */
typedef struct rtk_pins {
    const char *const *program;
    bool addresses;
    bool cpus;
    bool scheduling;
    const char *clock_library; /* or null */
    const char *locale_folder; /* or null */
} rtk_pins;

/* Zero is pinned. */
typedef struct rtk_conditions {
    uint8_t heap_fill;
    uint8_t stack_fill;
    bool scattered_heap;
    bool random_addresses;
    bool all_cpus;
    bool preemption;
    const char *clock; /* as libfaketime spells it */
    bool no_fma;
    const char *locale;
    const char *recorder_experiment;
    bool rejoins;
    int64_t rejoin_frame;
    const char *variable; /* "NAME=VALUE" */
    int unwatched;        /* an rtk_audit, or 0 */
} rtk_conditions;

enum { RTK_MAX_CONDITIONS = 24 };

/* It must not move once filled in. */
typedef struct rtk_staged_run {
    rtk_launch launch;
    const char *variables[RTK_MAX_CONDITIONS];
    size_t count;
    rtk_arena arena;
    bool failed;
} rtk_staged_run;

/* `cpu` is where a pinned run goes, counted among ours. Free the result whatever happens. */
bool rtk_staged_run_init(rtk_staged_run *staged, const rtk_pins *pins,
                         const rtk_conditions *conditions, const char *name, uint32_t cpu,
                         rtk_error *error);
void rtk_staged_run_free(rtk_staged_run *staged);

#endif
