/* A strip of rows is split into byte planes, which do not depend on the machine's byte order and
 * compress well, and then into one checksummed zstd frame. */
#include "sim/world/rasters.h"

#include <inttypes.h>
#include <stdlib.h>
#include <zstd.h>

enum { RASTER_COUNT = 4, STRIP_ROWS = 64 };

typedef struct raster {
    const char *name;
    uint8_t *bytes; /* one of these two is null */
    uint32_t *words;
} raster;

static raster raster_of(const world_land *land, uint32_t index)
{
    const raster rasters[RASTER_COUNT] = {{"altitude", NULL, (uint32_t *)land->altitude},
                                          {"flow", land->flow, NULL},
                                          {"discharge", NULL, land->discharge},
                                          {"biome", land->biome, NULL}};
    return rasters[index];
}

/* One strip of one raster, and room to pack it in. */
typedef struct strip {
    raster of;
    size_t first; /* cell */
    size_t cells;
    size_t size; /* of its planes */
    uint8_t *planes;
} strip;

static void choose_strip(strip *part, const world_land *land, uint32_t index, uint32_t row)
{
    part->of = raster_of(land, index);
    part->first = (size_t)row * land->width;
    part->cells =
        (size_t)(land->height - row < STRIP_ROWS ? land->height - row : STRIP_ROWS) * land->width;
    part->size = part->cells * (part->of.words != NULL ? sizeof(uint32_t) : 1);
}

static const uint8_t *split_planes(const strip *part)
{
    if (part->of.words == NULL) {
        return part->of.bytes + part->first;
    }
    for (size_t plane = 0; plane < sizeof(uint32_t); plane++) {
        for (size_t cell = 0; cell < part->cells; cell++) {
            part->planes[plane * part->cells + cell] =
                (uint8_t)(part->of.words[part->first + cell] >> (8 * plane));
        }
    }
    return part->planes;
}

bool rasters_store(sqlite3 *database, const world_land *land)
{
    const size_t most = (size_t)STRIP_ROWS * land->width * sizeof(uint32_t);
    strip part = {.planes = malloc(most)};
    uint8_t *packed = malloc(ZSTD_compressBound(most));
    ZSTD_CCtx *packer = ZSTD_createCCtx();
    sqlite3_stmt *insert = NULL;
    bool done = part.planes != NULL && packed != NULL && packer != NULL &&
                sqlite3_prepare_v2(database, "INSERT INTO rasters VALUES (?,?,?)", -1, &insert,
                                   NULL) == SQLITE_OK;
    if (done) {
        ZSTD_CCtx_setParameter(packer, ZSTD_c_compressionLevel, 1);
        ZSTD_CCtx_setParameter(packer, ZSTD_c_checksumFlag, 1);
    }
    for (uint32_t index = 0; index < RASTER_COUNT; index++) {
        for (uint32_t row = 0; done && row < land->height; row += STRIP_ROWS) {
            choose_strip(&part, land, index, row);
            const size_t size = ZSTD_compress2(packer, packed, ZSTD_compressBound(most),
                                               split_planes(&part), part.size);
            sqlite3_bind_text(insert, 1, part.of.name, -1, SQLITE_STATIC);
            sqlite3_bind_int64(insert, 2, row);
            done = !ZSTD_isError(size) &&
                   sqlite3_bind_blob64(insert, 3, packed, size, SQLITE_STATIC) == SQLITE_OK &&
                   sqlite3_step(insert) == SQLITE_DONE && sqlite3_reset(insert) == SQLITE_OK;
        }
    }
    sqlite3_finalize(insert);
    ZSTD_freeCCtx(packer);
    free(packed);
    free(part.planes);
    return done;
}

static bool unpack_strip(sqlite3_stmt *select, const strip *part, uint32_t row)
{
    uint8_t *planes = part->of.words != NULL ? part->planes : part->of.bytes + part->first;
    sqlite3_reset(select);
    sqlite3_bind_text(select, 1, part->of.name, -1, SQLITE_STATIC);
    sqlite3_bind_int64(select, 2, row);
    if (sqlite3_step(select) != SQLITE_ROW) {
        return false;
    }
    const void *packed = sqlite3_column_blob(select, 0);
    if (ZSTD_decompress(planes, part->size, packed, (size_t)sqlite3_column_bytes(select, 0)) !=
        part->size) {
        return false;
    }
    for (size_t cell = 0; part->of.words != NULL && cell < part->cells; cell++) {
        const uint8_t *low = planes + cell;
        part->of.words[part->first + cell] = (uint32_t)low[0] | (uint32_t)low[part->cells] << 8 |
                                             (uint32_t)low[2 * part->cells] << 16 |
                                             (uint32_t)low[3 * part->cells] << 24;
    }
    return true;
}

static bool check_cells(const world_land *land, sim_error *error)
{
    for (uint32_t y = 0; y < land->height; y++) {
        for (uint32_t x = 0; x < land->width; x++) {
            const size_t cell = (size_t)y * land->width + x;
            const uint8_t flow = land->flow[cell];
            const bool stays =
                flow == LAND_OUTLET ||
                (flow < LAND_DIRECTIONS && land_contains(land, (int64_t)x + land_step_x[flow],
                                                         (int64_t)y + land_step_y[flow]));
            if (!stays || land->biome[cell] >= BIOME_COUNT || land->altitude[cell] < 0 ||
                land->altitude[cell] > LAND_MAX_ALTITUDE_CM) {
                return sim_fail(error, "rasters: cell (%" PRIu32 ", %" PRIu32 ") is damaged", x, y);
            }
        }
    }
    return true;
}

bool rasters_load(sqlite3 *database, world_land *land, sim_error *error)
{
    static const char query[] = "SELECT data FROM rasters WHERE name = ? AND first_row = ?";
    sqlite3_stmt *select = NULL;
    if (sqlite3_prepare_v2(database, query, -1, &select, NULL) != SQLITE_OK) {
        return sim_fail(error, "rasters: %s", sqlite3_errmsg(database));
    }
    const size_t most = (size_t)STRIP_ROWS * land->width * sizeof(uint32_t);
    strip part = {.planes = malloc(most)};
    bool done = part.planes != NULL || sim_fail(error, "out of memory");
    for (uint32_t index = 0; index < RASTER_COUNT; index++) {
        for (uint32_t row = 0; done && row < land->height; row += STRIP_ROWS) {
            choose_strip(&part, land, index, row);
            done = unpack_strip(select, &part, row) ||
                   sim_fail(error,
                            "rasters: the strip of %s from row %" PRIu32 " is missing or damaged",
                            part.of.name, row);
        }
    }
    sqlite3_finalize(select);
    free(part.planes);
    return done && check_cells(land, error);
}
