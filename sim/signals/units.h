/* Units choose a goal from the signals on their tile, climb to it, and haul. Each moves once a
 * beat, and a fifth of them are due each tick. */
#ifndef SIM_SIGNALS_UNITS_H
#define SIM_SIGNALS_UNITS_H

#include "sim/signals/world.h"

/* Moves the units that are due. Each writes only its own row, so the pool changes nothing. */
void signals_units_move(signals_world *world, sim_pool *pool);

/* Those that arrived pick up or deliver, and those out of patience give up, in order of id. */
void signals_units_haul(signals_world *world);

/* Gives a unit a task and full patience. */
void signals_unit_begin(signals_unit *unit, signals_task task, uint32_t item);

#endif
