/* Saves and loads a world between two ticks. */
#ifndef SIM_SIGNALS_SNAPSHOT_H
#define SIM_SIGNALS_SNAPSHOT_H

#include "sim/core/bytes.h"
#include "sim/signals/world.h"

void signals_save(const signals_world *world, sim_writer *writer);

/* Loads into a world of the same size, and builds its indexes anew. A value that no match could
 * reach fails the reader. Returns false without memory. After either failure, only free the world.
 */
bool signals_load(signals_world *world, int32_t now, sim_reader *reader);

#endif
