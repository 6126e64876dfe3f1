/* The numbers that tune a set of rules. Each is zero in a set-up that does not name it, and zero
 * always gives the rules as they were before the parameter existed, so an old log needs no old
 * code. A set-up keeps their values in an array, in the order of their list. */
#ifndef SIM_CORE_PARAMETERS_H
#define SIM_CORE_PARAMETERS_H

#include <retick.h>
#include <stdint.h>

#include "sim/core/error.h"

enum { SIM_MOST_PARAMETERS = 16 };

/* A list of these ends in a null name. A null list is empty. */
typedef struct sim_parameter {
    const char *name; /* at most 15 characters */
    uint32_t usual;   /* in a new match */
    uint32_t most;
    const char *about;
} sim_parameter;

/* Gives each its usual value, and then those that `changes` names, as in "wear=0,passion=50".
 * `changes` may be null. The name "all" takes only 0. */
bool sim_parameters_choose(const sim_parameter *list, const char *changes, uint32_t *values,
                           sim_error *error);

/* Records the values as the input table `parameters`, or in a replay takes the log's. */
bool sim_parameters_exchange(const sim_parameter *list, retick_recorder *recorder, uint32_t *values,
                             sim_error *error);

#endif
