/* Conducts one experiment: tries it, repeats a hit, and bisects what is confirmed. */
#ifndef RTK_RUN_EXPERIMENT_H
#define RTK_RUN_EXPERIMENT_H

#include "replay/hunt/experiments.h"

/* Fills in the experiment's result, cause, remark and finding. Its runs are pinned to the `cpu`th
 * of our CPUs. What cannot run is skipped; it fails only without memory, or when interrupted. */
bool rtk_run_experiment(rtk_experiment *experiment, const rtk_experiment_def *def,
                        const rtk_pinned_run *pinned, uint32_t cpu, rtk_error *error);

#endif
