/* The boids scenario's state as retick tables, and as snapshots. */
#ifndef SIM_BOIDS_TABLES_H
#define SIM_BOIDS_TABLES_H

#include "sim/boids/world.h"

enum { BOIDS_COMMAND_FIELD_COUNT = 2 };
extern const retick_field boids_command_fields[BOIDS_COMMAND_FIELD_COUNT];

void boids_define_tables(boids_world *world);
void boids_capture(const void *state, retick_recorder *recorder);

void boids_save(const void *state, sim_writer *writer);
bool boids_load(void *state, int64_t frame, sim_reader *reader, sim_error *error);

#endif
