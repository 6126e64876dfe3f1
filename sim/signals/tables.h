/* Signals as the recorder sees it: the state tables and the fields of a command. */
#ifndef SIM_SIGNALS_TABLES_H
#define SIM_SIGNALS_TABLES_H

#include <retick.h>

#include "sim/signals/world.h"

typedef struct signals_tables {
    retick_table clock;
    retick_table tiles;
    retick_table structures;
    retick_table emitters;
    retick_table units;
    retick_table totals;
} signals_tables;

enum { SIGNALS_COMMAND_FIELDS = 4 };
extern const retick_field signals_command_fields[SIGNALS_COMMAND_FIELDS];

void signals_tables_define(signals_tables *tables, retick_recorder *recorder);
void signals_tables_capture(const signals_tables *tables, const signals_world *world,
                            retick_recorder *recorder);

#endif
