/* The named tables of a game. Their one description feeds the recorder, save and load. */
#ifndef SIM_TRADERS_TABLES_H
#define SIM_TRADERS_TABLES_H

#include "sim/traders/game.h"

typedef struct traders_table {
    const char *name;
    const retick_field *fields;
    size_t field_count;
    const void *rows; /* the game's own storage */
    uint32_t row_count;
    size_t row_size;
} traders_table;

enum { TRADERS_COMMAND_FIELDS = 4 };
extern const retick_field traders_command_fields[TRADERS_COMMAND_FIELDS];

#define TRADERS_TABLE(name, fields, rows, count)                                                   \
    ((traders_table){name, fields, RETICK_COUNT(fields), rows, count, sizeof *(rows)})

/* Every table in use but that of the random streams. Returns how many. */
uint32_t traders_list_tables(const traders_game *game, traders_table tables[TRADERS_MOST_TABLES]);

/* Those of them that history_state.h describes. */
uint32_t traders_list_history(const traders_game *game, traders_table *tables);

void traders_define_tables(traders_game *game);
void traders_capture(const traders_game *game, retick_recorder *recorder);

/* The state between two days. `game` is loaded in place, and must have the same world and seed.
 * After a failed load it may only be closed. */
void traders_save(const traders_game *game, sim_writer *writer);
bool traders_load(traders_game *game, int64_t day, sim_reader *reader, sim_error *error);

/* Whether a state between two days is one that the rules could run on: each index and amount is in
 * range, each count is right, and goods and coin add up. The message names the table and row. */
bool traders_audit(const traders_game *game, sim_error *error);

#endif
