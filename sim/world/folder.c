/* proved.sum holds a checksum of the database and of the biome image as they were proved. If either
 * no longer matches, someone has edited the world. */
#include "sim/world/folder.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "sim/core/random.h"

typedef enum folder_file {
    FILE_DATABASE,
    FILE_BIOMES,
    FILE_RIVERS,
    FILE_ROADS,
    FILE_LEGEND,
    FILE_MAP,
    FILE_SUMS,
    FILE_COUNT,
    FILE_JOURNAL = FILE_COUNT, /* SQLite's own, which hold edits that are under way */
    FILE_WRITE_AHEAD_LOG,
    FILE_SHARED_MEMORY,
    FILE_NAME_COUNT
} folder_file;

static const char *const file_names[FILE_NAME_COUNT] = {WORLD_DATABASE_NAME,
                                                        WORLD_BIOMES_NAME,
                                                        "rivers.geojson",
                                                        "roads.geojson",
                                                        WORLD_LEGEND_NAME,
                                                        "map.png",
                                                        "proved.sum",
                                                        WORLD_DATABASE_NAME "-journal",
                                                        WORLD_DATABASE_NAME "-wal",
                                                        WORLD_DATABASE_NAME "-shm"};

enum { SUM_LINE_SIZE = 64 };

/* The line of proved.sum for the file at `path`. */
static bool sum_line(const char *path, folder_file file, char line[SUM_LINE_SIZE], sim_error *error)
{
    file_bytes content;
    if (!file_open_bytes(&content, path, error)) {
        return false;
    }
    sim_reader reader = sim_reader_over(content.bytes, content.size);
    uint64_t sum = content.size;
    while (reader.offset < reader.size) {
        sum = sim_mix(sum + SIM_GOLDEN_RATIO) ^
              (reader.size - reader.offset >= sizeof sum ? sim_read_u64(&reader)
                                                         : sim_read_u8(&reader));
    }
    file_close_bytes(&content);
    snprintf(line, SUM_LINE_SIZE, "%016" PRIx64 "  %s\n", sum, file_names[file]);
    return true;
}

static bool holds(const char *folder, folder_file file, char path[FILE_PATH_SIZE])
{
    return file_join(path, folder, file_names[file], NULL) && file_exists(path);
}

/* The name of a file that proving did not leave as it is now, or null. */
static const char *find_edit(const char *folder)
{
    char path[FILE_PATH_SIZE];
    char line[SUM_LINE_SIZE];
    file_bytes sums = {0};
    const bool proved = holds(folder, FILE_SUMS, path) && file_open_bytes(&sums, path, NULL);
    const char *edited = NULL;
    for (folder_file file = 0; file < FILE_NAME_COUNT && edited == NULL; file++) {
        const bool derived = file > FILE_BIOMES && file < FILE_COUNT;
        if (!holds(folder, file, path) || (proved && derived)) {
            continue;
        }
        if (!proved || file >= FILE_COUNT || !sum_line(path, file, line, NULL) ||
            memmem(sums.bytes, sums.size, line, strlen(line)) == NULL) {
            edited = file_names[file];
        }
    }
    file_close_bytes(&sums);
    return edited;
}

bool folder_holds_source(const char *folder, const char *path)
{
    char source[FILE_PATH_SIZE];
    return (holds(folder, FILE_DATABASE, source) && file_is_same(source, path)) ||
           (holds(folder, FILE_BIOMES, source) && file_is_same(source, path));
}

bool folder_check(const folder_options *folder, const char *input, sim_error *error)
{
    char path[FILE_PATH_SIZE];
    for (folder_file file = 0; input != NULL && file < FILE_COUNT; file++) {
        if (holds(folder->path, file, path) && file_is_same(path, input)) {
            return sim_fail(error,
                            "%s is an input, and proving would overwrite it; choose another folder",
                            input);
        }
    }
    const char *edited = folder->force ? NULL : find_edit(folder->path);
    if (edited != NULL) {
        return sim_fail(error,
                        "%s has edits in %s that proving would overwrite; choose another folder, "
                        "or add --force to move them into a backup",
                        folder->path, edited);
    }
    return true;
}

static bool move_to_backup(const char *folder, char backup[FILE_PATH_SIZE], sim_error *error)
{
    char name[SUM_LINE_SIZE];
    char from[FILE_PATH_SIZE];
    char to[FILE_PATH_SIZE];
    uint32_t number = 0;
    do {
        snprintf(name, sizeof name, "backup-%" PRIu32, ++number);
        if (!file_join(backup, folder, name, error)) {
            return false;
        }
    } while (file_exists(backup));
    if (!file_make_folder(backup, error)) {
        return false;
    }
    for (folder_file file = 0; file < FILE_NAME_COUNT; file++) {
        if (holds(folder, file, from) &&
            (!file_join(to, backup, file_names[file], error) || rename(from, to) != 0)) {
            return sim_fail(error, "cannot move %s to %s: %s", from, backup, strerror(errno));
        }
    }
    return true;
}

typedef struct folder_drafts {
    const world *w;
    file_output outputs[FILE_COUNT];
    sim_error errors[FILE_MAP];
    bool written[FILE_MAP];
} folder_drafts;

static bool start_draft(const char *folder, folder_file file, file_output *output, sim_error *error)
{
    char path[FILE_PATH_SIZE];
    return file_join(path, folder, file_names[file], error) && file_start(output, path, error);
}

static void write_drafts(void *context, size_t begin, size_t end, uint32_t worker)
{
    static bool (*const writers[FILE_MAP])(const world *, const file_output *, sim_error *) = {
        output_database, output_biomes, output_rivers, output_roads, output_legend};
    folder_drafts *drafts = context;
    (void)worker;
    for (size_t file = begin; file < end; file++) {
        drafts->written[file] =
            writers[file](drafts->w, &drafts->outputs[file], &drafts->errors[file]);
    }
}

static bool write_sums(const folder_drafts *drafts, sim_error *error)
{
    char database[SUM_LINE_SIZE];
    char biomes[SUM_LINE_SIZE];
    if (!sum_line(drafts->outputs[FILE_DATABASE].draft, FILE_DATABASE, database, error) ||
        !sum_line(drafts->outputs[FILE_BIOMES].draft, FILE_BIOMES, biomes, error)) {
        return false;
    }
    FILE *out = file_open_draft(&drafts->outputs[FILE_SUMS], error);
    if (out == NULL) {
        return false;
    }
    fprintf(out, "%s%s", database, biomes);
    return file_close_draft(&drafts->outputs[FILE_SUMS], out, error);
}

static bool draft_all(const folder_options *folder, folder_drafts *drafts, sim_error *error)
{
    for (folder_file file = 0; file < FILE_COUNT; file++) {
        if (!start_draft(folder->path, file, &drafts->outputs[file], error)) {
            return false;
        }
    }
    sim_pool_run(folder->pool, FILE_MAP, 1, write_drafts, drafts);
    for (folder_file file = 0; file < FILE_MAP; file++) {
        if (!drafts->written[file]) {
            return sim_fail(error, "%s", drafts->errors[file].message);
        }
    }
    return output_map(drafts->w, folder->map_pixels, folder->pool, &drafts->outputs[FILE_MAP],
                      error) &&
           write_sums(drafts, error);
}

bool folder_write(const folder_options *folder, const world *w, char backup[FILE_PATH_SIZE],
                  sim_error *error)
{
    folder_drafts drafts = {.w = w};
    backup[0] = '\0';
    /* Checked again, since proving takes long enough for someone to have made an edit. */
    bool done = file_make_folder(folder->path, error) && draft_all(folder, &drafts, error) &&
                folder_check(folder, NULL, error);
    if (done && folder->force && find_edit(folder->path) != NULL) {
        done = move_to_backup(folder->path, backup, error);
    }
    for (folder_file file = 0; file < FILE_COUNT; file++) {
        done = done && file_publish(&drafts.outputs[file], error);
        file_discard(&drafts.outputs[file]);
    }
    return done;
}

bool folder_redraw(const folder_options *folder, const world *w, sim_error *error)
{
    file_output map = {0};
    file_output roads = {0};
    const bool done = start_draft(folder->path, FILE_MAP, &map, error) &&
                      start_draft(folder->path, FILE_ROADS, &roads, error) &&
                      output_map(w, folder->map_pixels, folder->pool, &map, error) &&
                      output_roads(w, &roads, error) && file_publish(&map, error) &&
                      file_publish(&roads, error);
    file_discard(&map);
    file_discard(&roads);
    return done;
}
