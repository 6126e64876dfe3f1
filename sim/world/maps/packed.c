/* A map within gzip or a zip, as SRTM tiles are published. */
#include "sim/world/maps/grid.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <zip.h>

#define ZLIB_CONST
#include <zlib.h>

enum {
    FREE_EXPANSION = 64 << 20,
    MOST_EXPANSION = 100,
    LARGEST = 2000 << 20,
    GZIP_WINDOW_BITS = 15 + 16
};

static size_t most_unpacked(size_t size)
{
    return size < (LARGEST - FREE_EXPANSION) / MOST_EXPANSION
               ? FREE_EXPANSION + size * MOST_EXPANSION
               : LARGEST;
}

static bool fail_too_large(sim_error *error)
{
    return sim_fail(error, "it is too large once unpacked; if you trust it, unpack it first");
}

static bool inflate_all(const uint8_t *bytes, size_t size, grid_unpacked *map, sim_error *error)
{
    z_stream stream = {.next_in = bytes, .avail_in = (uInt)size};
    int status = inflateInit2(&stream, GZIP_WINDOW_BITS);
    for (size_t room = size; status == Z_OK && map->size <= most_unpacked(size);
         room = map->size + size) {
        uint8_t *grown = realloc(map->bytes, map->size + room);
        if (grown == NULL) {
            status = Z_MEM_ERROR;
            break;
        }
        map->bytes = grown;
        stream.next_out = grown + map->size;
        stream.avail_out = (uInt)room;
        status = inflate(&stream, Z_NO_FLUSH);
        map->size += room - stream.avail_out;
        /* Another member may follow, or padding. */
        if (status == Z_STREAM_END && stream.avail_in > 0 && stream.next_in[0] != 0) {
            status = inflateReset(&stream);
        }
    }
    inflateEnd(&stream);
    if (status == Z_OK) {
        return fail_too_large(error);
    }
    return status == Z_STREAM_END ||
           sim_fail(error, status == Z_MEM_ERROR ? "out of memory"
                                                 : "its gzip data is damaged or cut short");
}

/* The largest file is the map; the others describe it. */
static bool extract_largest(zip_t *archive, size_t size, grid_unpacked *map, sim_error *error)
{
    zip_stat_t largest = {0};
    zip_stat_t entry;
    size_t rivals = 0;
    for (zip_int64_t index = 0; index < zip_get_num_entries(archive, 0); index++) {
        if (zip_stat_index(archive, (zip_uint64_t)index, 0, &entry) == 0 &&
            entry.size >= largest.size) {
            rivals = entry.size == largest.size ? rivals + 1 : 0;
            largest = entry;
        }
    }
    if (largest.size == 0 || rivals > 0) {
        return sim_fail(error, "the zip holds no map, or several; unpack it, and name one");
    }
    if (largest.size > most_unpacked(size)) {
        return fail_too_large(error);
    }
    const char *slash = strrchr(largest.name, '/');
    snprintf(map->name, sizeof map->name, "%s", slash != NULL ? slash + 1 : largest.name);
    map->size = (size_t)largest.size;
    map->bytes = malloc(map->size + 1);
    zip_file_t *file = map->bytes != NULL ? zip_fopen_index(archive, largest.index, 0) : NULL;
    /* Only a read past the end checks the CRC. */
    const bool read = file != NULL &&
                      zip_fread(file, map->bytes, map->size) == (zip_int64_t)map->size &&
                      zip_fread(file, map->bytes + map->size, 1) == 0;
    if (file != NULL) {
        zip_fclose(file);
    }
    return read || sim_fail(error, "%s cannot be taken from the zip: it is damaged or encrypted",
                            map->name);
}

bool grid_unpack(const uint8_t *bytes, size_t size, const char *name, grid_unpacked *map,
                 sim_error *error)
{
    const char *extension = strrchr(name, '.');
    const size_t kept = extension != NULL && strcasecmp(extension, ".gz") == 0
                            ? (size_t)(extension - name)
                            : strlen(name);
    *map = (grid_unpacked){0};
    snprintf(map->name, sizeof map->name, "%.*s", (int)kept, name);
    if (size > LARGEST) {
        return fail_too_large(error);
    }
    if (bytes[0] != 'P') {
        return inflate_all(bytes, size, map, error);
    }
    zip_source_t *source = zip_source_buffer_create(bytes, size, 0, NULL);
    zip_t *archive = source != NULL ? zip_open_from_source(source, ZIP_RDONLY, NULL) : NULL;
    if (archive == NULL) {
        zip_source_free(source);
        return sim_fail(error, "the zip is damaged or cut short");
    }
    const bool extracted = extract_largest(archive, size, map, error);
    zip_discard(archive);
    return extracted;
}
