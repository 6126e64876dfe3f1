/* Little-endian writing and bounds-checked reading, for snapshots and baked worlds.
 *
 * Failure sticks: after it, writes do nothing and reads give zero or the lowest value allowed, so
 * callers check once, at the end. Never put two reads in one expression or initializer. */
#ifndef SIM_CORE_BYTES_H
#define SIM_CORE_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "sim/core/error.h"

/* Starts zeroed. */
typedef struct sim_writer {
    uint8_t *bytes;
    size_t size;
    size_t capacity;
    bool failed; /* out of memory */
} sim_writer;

void sim_writer_free(sim_writer *writer);
void sim_write_bytes(sim_writer *writer, const void *bytes, size_t size);
void sim_write_u8(sim_writer *writer, uint8_t value);
void sim_write_u16(sim_writer *writer, uint16_t value);
void sim_write_u32(sim_writer *writer, uint32_t value);
void sim_write_u64(sim_writer *writer, uint64_t value);
void sim_write_i32(sim_writer *writer, int32_t value);
void sim_write_i64(sim_writer *writer, int64_t value);

typedef struct sim_reader {
    const uint8_t *bytes;
    size_t size;
    size_t offset;
    const char *fault; /* the first thing that was wrong, or null */
    size_t fault_offset;
} sim_reader;

sim_reader sim_reader_over(const void *bytes, size_t size);
void sim_read_bytes(sim_reader *reader, void *bytes, size_t size);
uint8_t sim_read_u8(sim_reader *reader);
uint16_t sim_read_u16(sim_reader *reader);
uint32_t sim_read_u32(sim_reader *reader);
uint64_t sim_read_u64(sim_reader *reader);
int32_t sim_read_i32(sim_reader *reader);
int64_t sim_read_i64(sim_reader *reader);

/* An i32 from `low` to `high`, both included. */
int32_t sim_read_between(sim_reader *reader, int32_t low, int32_t high);

/* A u32 of at most `limit`, counting rows that follow and take at least `row_size` bytes each, so
 * that a small file cannot ask for much memory. */
uint32_t sim_read_count(sim_reader *reader, uint32_t limit, size_t row_size);

/* Fails the reader with the string literal `fault` unless `holds`. Returns whether it is sound. */
bool sim_reader_require(sim_reader *reader, bool holds, const char *fault);

/* Whether every byte was read without a fault. `what` names the data in the message. */
bool sim_reader_finish(sim_reader *reader, const char *what, sim_error *error);

#endif
