/* "The checksum" and "The sketch" in docs/format.md: recomputes a frame's digest from its dump. */
#ifndef SECOND_DIGEST_H
#define SECOND_DIGEST_H

#include "tables.h"

typedef struct trace {
    int64_t value;
    const char *label;
    const char *phase;
    const char *file;
    uint64_t line;
} trace;

trace take_trace(cursor *traces);

/* The checksum in a stored digest. */
uint64_t stored_checksum(cursor digest);

/* Refuses the log unless every part of the stored digest follows from the tables and traces. */
void check_digest(const log_schema *schema, cursor traces, cursor digest, int full_hashes);

#endif
