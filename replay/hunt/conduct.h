/* Conducts one experiment: tries it, repeats a hit, and bisects what is confirmed. */
#ifndef RTK_CONDUCT_H
#define RTK_CONDUCT_H

#include "replay/hunt/experiments.h"

/* Fills in the experiment's result, cause, remark and finding. Its runs are pinned to the `cpu`th
 * of our CPUs. What cannot run is skipped; it fails only without memory, or when interrupted. */
bool rtk_conduct(rtk_experiment *experiment, const rtk_design *design, const rtk_ground *ground,
                 uint32_t cpu, rtk_error *error);

#endif
