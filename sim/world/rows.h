/* Reads a table of world.sqlite that anyone may have edited. Each call takes the next column and
 * checks it. The first fault sticks, names the row, and makes later reads give zero. */
#ifndef SIM_WORLD_ROWS_H
#define SIM_WORLD_ROWS_H

#include <sqlite3.h>

#include "sim/core/error.h"
#include "sim/settlers/world.h"

typedef struct row_reader {
    sqlite3 *database;
    world *w;
    sim_error *error;
    bool failed;

    const char *table;
    sqlite3_stmt *select;
    uint32_t left;
    int column;
    uint32_t id; /* of the row being read */
} row_reader;

/* The rows of a table that has been read, whose first member is their id, in order. */
typedef struct id_list {
    const char *noun;
    const void *rows;
    size_t row_size;
    uint32_t count;
} id_list;

#define ID_LIST(noun, rows, count) ((id_list){noun, rows, sizeof *(rows), count})

/* Selects the id and then `columns`, in order of id. Returns zeroed room for all the rows, which is
 * the caller's to free, or null on failure. */
void *rows_start(row_reader *rows, const char *table, const char *columns, size_t row_size,
                 uint32_t most);

/* Moves to the next row and reads its id. False after the last, or after a fault. */
bool rows_next(row_reader *rows);
void rows_finish(row_reader *rows);

/* Records a fault of the row `rows->id` in `rows->table`. */
void row_fault(row_reader *rows, const char *format, ...) SIM_PRINTF(2, 3);

/* Whether the next column is NULL, in which case it is taken. */
bool row_skip_null(row_reader *rows);

uint32_t row_number(row_reader *rows, uint32_t low, uint32_t high);
uint8_t row_word(row_reader *rows, const char *const *words, uint32_t count);

/* Plain text of at least `least` and fewer than `size` bytes, which is added to the world's. */
uint32_t row_text(row_reader *rows, size_t least, size_t size);

/* The index of the row whose id the column holds. */
uint32_t row_reference(row_reader *rows, id_list list);

/* The index of the row with this id, or WORLD_NONE. */
uint32_t id_list_find(id_list list, int64_t id);

/* The tables, in the order in which they must be read. */
void load_cultures(row_reader *rows);
void load_settlements(row_reader *rows);
void load_routes(row_reader *rows);
void load_crossings(row_reader *rows);
void load_buildings(row_reader *rows);
void load_households(row_reader *rows);
void load_settlers(row_reader *rows);
void load_quests(row_reader *rows);

#endif
