/* The parameters of traders. Those of proving come first: they shape a generated world. */
#ifndef SIM_TRADERS_PARAMETERS_H
#define SIM_TRADERS_PARAMETERS_H

#include "sim/settlers/parameters.h"

typedef enum traders_parameter {
    TRADERS_PASSION = PROVE_PARAMETERS,
    TRADERS_GRIEVANCE,
    TRADERS_MIGRATION,
    TRADERS_WEAR,
    TRADERS_ENTERPRISE,
    TRADERS_PATIENCE,
    TRADERS_OWN_LUCK,
    TRADERS_OMIT,
    TRADERS_PARAMETERS
} traders_parameter;

extern const sim_parameter traders_parameters[TRADERS_PARAMETERS + 1];

#endif
