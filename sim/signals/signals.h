/* Signals: units haul items along chains of production by following signals over a map of
 * hexagons. sim/docs/signals.md has the rules. */
#ifndef SIM_SIGNALS_SIGNALS_H
#define SIM_SIGNALS_SIGNALS_H

#include "sim/core/scenario.h"
#include "sim/signals/commands.h"

extern const sim_scenario signals_scenario;

/* The world inside the scenario's state. */
const signals_world *signals_world_of(const void *state);

/* Simulates the tick world->field.now. */
void signals_tick(signals_world *world, const sim_host *host, const signals_command *commands,
                  size_t count);

#endif
