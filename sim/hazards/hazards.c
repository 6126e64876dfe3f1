/* The table of hazards. */
#include "sim/hazards/hazards.h"

const sim_hazard *const sim_hazards[] = {
    &hazard_float,
    &hazard_random,
    &hazard_unordered,
    &hazard_order,
    &hazard_physics,
    &hazard_view,
    &hazard_stale_cache,
    &hazard_address_order,
    &hazard_leftover,
    &hazard_snapshot_gap,
    NULL,
};
