/* The parameters of proving. See sim/core/parameters.h for what zero means. */
#ifndef SIM_SETTLERS_PARAMETERS_H
#define SIM_SETTLERS_PARAMETERS_H

#include "sim/core/parameters.h"

typedef enum prove_parameter {
    PROVE_CLIMATE,
    PROVE_EXPOSURE,
    PROVE_COMMERCE,
    PROVE_HARBOURS,
    PROVE_PARAMETERS
} prove_parameter;

/* The start of the list of any rules that prove a world. */
#define PROVE_PARAMETER_LIST                                                                       \
    [PROVE_CLIMATE] = {"climate", 100, 100, "percent: how far cold and wet cut the land's yield"}, \
    [PROVE_EXPOSURE] = {"exposure", 100, 200, "percent: how far wind and rain lower the trees"},   \
    [PROVE_COMMERCE] = {"commerce", 18, 40, "percent of the people who live by distant trade"},    \
    [PROVE_HARBOURS] = {"harbours", 150, 1000, "percent more trade for a town that ships reach"}

extern const sim_parameter prove_parameters[PROVE_PARAMETERS + 1];

#endif
