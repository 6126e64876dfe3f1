/* The state of a proving as the recorder's tables. */
#ifndef SIM_SETTLERS_TABLES_H
#define SIM_SETTLERS_TABLES_H

#include "sim/settlers/proving.h"

typedef struct proving_tables {
    retick_table world;
    retick_table random;
    retick_table cells;
    retick_table sites;
    retick_table links;
    retick_table settlements;
    retick_table households;
    retick_table people;
    retick_table routes;
    retick_table route_cells;
    retick_table crossings;
} proving_tables;

/* A proving under a recorder. */
typedef struct settlers_game {
    proving state;
    proving_tables tables;
} settlers_game;

void proving_define_tables(proving_tables *tables, retick_recorder *recorder);
void proving_capture(const proving *state, const proving_tables *tables, retick_recorder *recorder);

#endif
