/* retick-world bake. */
#include <inttypes.h>

#include "sim/traders/baked_file.h"
#include "sim/traders/baking.h"
#include "sim/world/command.h"
#include "sim/world/files.h"
#include "sim/world/folder.h"
#include "sim/world/load.h"

enum { OUTPUT, JSON };

static const sim_flag options[] = {[OUTPUT] = {"--output", "FILE", "the file to write"},
                                   [JSON] = {"--json", NULL, "print JSON"},
                                   {NULL, NULL, NULL}};

static bool bake_folder(baked_world *baked, const char *folder, sim_error *error)
{
    world proved;
    if (!world_load(&proved, folder, error)) {
        return false;
    }
    const bool done = baked_from_proved(baked, &proved, error) ||
                      sim_fail(error, "cannot bake %s: %s", folder, error->message);
    world_free(&proved);
    return done;
}

static bool write_file(const sim_writer *file, const char *path, sim_error *error)
{
    file_output output = {0};
    FILE *stream = file_start(&output, path, error) ? file_open_draft(&output, error) : NULL;
    if (stream != NULL) {
        fwrite(file->bytes, 1, file->size, stream);
    }
    const bool written =
        stream != NULL && file_close_draft(&output, stream, error) && file_publish(&output, error);
    file_discard(&output);
    return written;
}

static void print_summary(const baked_world *baked, uint64_t hash, size_t bytes, bool json)
{
    const struct {
        const char *name;
        uint64_t count;
    } figures[] = {
        {"bytes", bytes},
        {"people", baked->person_count},
        {"settlements", baked->settlement_count},
        {"markets", baked->market_count},
        {"routes", baked->route_count},
        {"buildings", baked->building_count},
        {"quests", baked->quest_count},
    };
    printf(json ? "{\"hash\": \"%016" PRIx64 "\"" : "hash         %016" PRIx64 "\n", hash);
    for (size_t i = 0; i < sizeof figures / sizeof figures[0]; i++) {
        printf(json ? ", \"%s\": %" PRIu64 : "%-12s %" PRIu64 "\n", figures[i].name,
               figures[i].count);
    }
    fputs(json ? "}\n" : "", stdout);
}

static bool run(const sim_arguments *arguments, sim_error *error)
{
    const char *folder = arguments->operands[0];
    const char *path = arguments->values[OUTPUT];
    if (path == NULL) {
        return sim_fail(error, "bake needs -o FILE, the file to write");
    }
    if (folder_holds_source(folder, path)) {
        return sim_fail(error, "%s is part of the world; bake to another file", path);
    }
    baked_world baked;
    if (!bake_folder(&baked, folder, error)) {
        return false;
    }
    sim_writer body = {0};
    sim_writer file = {0};
    baked_encode(&baked, &body);
    const bool done = (!body.failed || sim_fail(error, "out of memory for baking")) &&
                      baked_pack(body.bytes, body.size, &file, error) &&
                      write_file(&file, path, error);
    if (done) {
        print_summary(&baked, baked_hash(body.bytes, body.size), file.size,
                      arguments->values[JSON] != NULL);
    }
    sim_writer_free(&body);
    sim_writer_free(&file);
    baked_free(&baked);
    return done;
}

const world_command world_bake_command = {
    .name = "bake",
    .usage = "DIR -o FILE [--json]",
    .about = "Strip a world to what play needs, in one file.\n"
             "Play it with 'retick-sim traders --world FILE'.",
    .options = options,
    .fewest_operands = 1,
    .most_operands = 1,
    .run = run,
};
