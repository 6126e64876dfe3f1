/* Little-endian writing and bounds-checked reading. */
#include "sim/core/bytes.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 4096 };

void sim_writer_free(sim_writer *writer)
{
    free(writer->bytes);
    *writer = (sim_writer){0};
}

static bool grow(sim_writer *writer, size_t size)
{
    if (writer->size > SIZE_MAX / 4 || size > SIZE_MAX / 4) {
        return false;
    }
    const size_t capacity = (writer->size + size) / 2 * 3 + FIRST_CAPACITY;
    uint8_t *bytes = realloc(writer->bytes, capacity);
    if (bytes == NULL) {
        return false;
    }
    writer->bytes = bytes;
    writer->capacity = capacity;
    return true;
}

/* Returns room for `size` more bytes, or null. */
static inline uint8_t *append(sim_writer *writer, size_t size)
{
    if (writer->failed || (size > writer->capacity - writer->size && !grow(writer, size))) {
        writer->failed = true;
        return NULL;
    }
    writer->size += size;
    return writer->bytes + writer->size - size;
}

void sim_write_bytes(sim_writer *writer, const void *bytes, size_t size)
{
    uint8_t *room = size > 0 ? append(writer, size) : NULL;
    if (room != NULL) {
        memcpy(room, bytes, size);
    }
}

static inline void write_integer(sim_writer *writer, uint64_t value, size_t size)
{
    uint8_t *room = append(writer, size);
    for (size_t i = 0; room != NULL && i < size; i++) {
        room[i] = (uint8_t)(value >> (8 * i));
    }
}

void sim_write_u8(sim_writer *writer, uint8_t value)
{
    write_integer(writer, value, sizeof value);
}

void sim_write_u16(sim_writer *writer, uint16_t value)
{
    write_integer(writer, value, sizeof value);
}

void sim_write_u32(sim_writer *writer, uint32_t value)
{
    write_integer(writer, value, sizeof value);
}

void sim_write_u64(sim_writer *writer, uint64_t value)
{
    write_integer(writer, value, sizeof value);
}

void sim_write_i32(sim_writer *writer, int32_t value)
{
    sim_write_u32(writer, (uint32_t)value);
}

void sim_write_i64(sim_writer *writer, int64_t value)
{
    sim_write_u64(writer, (uint64_t)value);
}

sim_reader sim_reader_over(const void *bytes, size_t size)
{
    return (sim_reader){.bytes = bytes, .size = size};
}

bool sim_reader_require(sim_reader *reader, bool holds, const char *fault)
{
    if (!holds && reader->fault == NULL) {
        reader->fault = fault;
        reader->fault_offset = reader->offset;
    }
    return reader->fault == NULL;
}

/* Returns the next `size` bytes, or null. */
static inline const uint8_t *take(sim_reader *reader, size_t size)
{
    if (!sim_reader_require(reader, size <= reader->size - reader->offset, "it is cut short")) {
        return NULL;
    }
    reader->offset += size;
    return reader->bytes + reader->offset - size;
}

void sim_read_bytes(sim_reader *reader, void *bytes, size_t size)
{
    if (size == 0) {
        return;
    }
    const uint8_t *source = take(reader, size);
    if (source == NULL) {
        memset(bytes, 0, size);
    } else {
        memcpy(bytes, source, size);
    }
}

static inline uint64_t read_integer(sim_reader *reader, size_t size)
{
    const uint8_t *source = take(reader, size);
    uint64_t value = 0;
    for (size_t i = 0; source != NULL && i < size; i++) {
        value |= (uint64_t)source[i] << (8 * i);
    }
    return value;
}

uint8_t sim_read_u8(sim_reader *reader)
{
    return (uint8_t)read_integer(reader, sizeof(uint8_t));
}

uint16_t sim_read_u16(sim_reader *reader)
{
    return (uint16_t)read_integer(reader, sizeof(uint16_t));
}

uint32_t sim_read_u32(sim_reader *reader)
{
    return (uint32_t)read_integer(reader, sizeof(uint32_t));
}

uint64_t sim_read_u64(sim_reader *reader)
{
    return read_integer(reader, sizeof(uint64_t));
}

int32_t sim_read_i32(sim_reader *reader)
{
    return (int32_t)sim_read_u32(reader);
}

int64_t sim_read_i64(sim_reader *reader)
{
    return (int64_t)sim_read_u64(reader);
}

int32_t sim_read_between(sim_reader *reader, int32_t low, int32_t high)
{
    const int32_t value = sim_read_i32(reader);
    const bool within = value >= low && value <= high;
    return sim_reader_require(reader, within, "a value is out of range") ? value : low;
}

uint32_t sim_read_count(sim_reader *reader, uint32_t limit, size_t row_size)
{
    const uint32_t count = sim_read_u32(reader);
    const bool fits = (uint64_t)count * row_size <= reader->size - reader->offset;
    sim_reader_require(reader, count <= limit, "it has too many rows");
    return sim_reader_require(reader, fits, "it counts more rows than it holds") ? count : 0;
}

bool sim_reader_finish(sim_reader *reader, const char *what, sim_error *error)
{
    if (sim_reader_require(reader, reader->offset == reader->size, "it goes on after its end")) {
        return true;
    }
    return sim_fail(error, "%s is damaged near byte %" PRIu64 ": %s", what,
                    (uint64_t)reader->fault_offset, reader->fault);
}
