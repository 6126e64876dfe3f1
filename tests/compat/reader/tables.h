/* `TABL` in docs/format.md: tables, their fields, and the rows that the last dump left in them. */
#ifndef SECOND_TABLES_H
#define SECOND_TABLES_H

#include "bytes.h"

enum { TABLE_STATE = 1, TABLE_INPUT = 2, TABLE_UNORDERED = 4 };
enum { FIELD_KEY = 1, FIELD_COSMETIC = 2 };
enum { TILE_ROWS = 256, MOST_TABLES = 4096 };

typedef struct log_field {
    const char *name;
    uint64_t type;
    uint64_t flags;
    size_t word; /* its first, in a row */
    size_t words;
    int is_signed;
    int is_text;
    int is_hashed;
} log_field;

typedef struct log_predictor {
    uint32_t kind;
    int new_source;
    size_t source;
    uint32_t factor;
    uint32_t bias;
} log_predictor;

typedef struct log_table {
    const char *name;
    uint64_t flags;
    log_field *fields;
    const log_field **by_name;
    size_t field_count;
    size_t hashed_count;
    size_t width; /* words in a row */

    uint32_t *words; /* row after row */
    size_t rows;
    cursor text;
    log_predictor *plan;
} log_table;

typedef struct log_schema {
    log_table tables[MOST_TABLES];
    size_t count;
} log_schema;

/* Adds the table in a `TABL` payload, and prints it. */
void define_table(log_schema *schema, cursor payload);

/* A number's bits, or the hash of a text. */
uint64_t field_value(const log_table *table, size_t row, const log_field *field);

/* A number's bits, sign-extended for a signed type. */
uint64_t field_extended(const log_table *table, size_t row, const log_field *field);

cursor field_text(const log_table *table, size_t row, const log_field *field);

/* Prints " name=value": floats as their bits, fixed point raw, text in hexadecimal. */
void print_number(const log_field *field, uint64_t extended);
void print_text(const log_field *field, cursor text);

#endif
