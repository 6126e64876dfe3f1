/* `DUMP` in docs/format.md: applies a dump to the tables. */
#ifndef SECOND_DUMPS_H
#define SECOND_DUMPS_H

#include "tables.h"

/* What a keyframe starts from. */
void empty_tables(log_schema *schema);

/* Returns the dump's traces. */
cursor apply_dump(log_schema *schema, cursor dump);

/* Prints a line "uses ENCODING" for each one met so far, so that a test can ask for them all. */
void print_encodings(void);

#endif
