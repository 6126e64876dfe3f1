/* The world in a log's set-up: the input tables `world`, with one row that names it, and
 * `world_body`, which carries it if it is small. A log never holds a path. */
#include "sim/traders/world_source.h"

#include <inttypes.h>
#include <stdlib.h>

#include "sim/core/fixed.h"
#include "sim/settlers/prove.h"
#include "sim/traders/baked_file.h"
#include "sim/traders/baking.h"

enum {
    PIECE_SIZE = 1024,
    CELLS_A_PERSON = 3, /* of a generated island, with its sea */
    SMALLEST_SIDE = 48
};

typedef struct world_label {
    uint64_t hash;
    uint32_t size;     /* of the body */
    uint8_t generated; /* from the set-up's seed and count */
} world_label;

typedef struct world_piece {
    uint8_t bytes[PIECE_SIZE];
} world_piece;

static const retick_field label_fields[] = {
    RETICK_FIELD(world_label, hash, RETICK_U64, 0),
    RETICK_FIELD(world_label, size, RETICK_U32, 0),
    RETICK_FIELD(world_label, generated, RETICK_BOOL, 0),
};

static const retick_field piece_fields[] = {RETICK_FIELD(world_piece, bytes, RETICK_BLOB, 0)};

static bool generate(sim_writer *body, const sim_setup *setup, const sim_host *host,
                     sim_error *error)
{
    const uint32_t fitting = sim_isqrt((uint64_t)setup->count * CELLS_A_PERSON);
    const uint32_t side = fitting > SMALLEST_SIDE ? fitting : SMALLEST_SIDE;
    world proved;
    if (!world_prove_fractal(&proved, setup->seed, side, setup->count, setup->parameters,
                             host->pool, error)) {
        return false;
    }
    const bool baked = baked_body_from_proved(body, &proved, error);
    world_free(&proved);
    return baked;
}

static bool read_file(sim_writer *body, const char *path, sim_error *error)
{
    return baked_read(path, body, error) ||
           sim_fail(error, "cannot use the world '%s': %s", path, error->message);
}

static size_t pieces_for(const world_label *label)
{
    return label->size <= TRADERS_MOST_CARRIED ? (label->size + PIECE_SIZE - 1) / PIECE_SIZE : 0;
}

/* Records the body's pieces, or in a replay overwrites it with the log's. Pads it with zeros. */
static bool exchange_pieces(sim_writer *body, const world_label *label, retick_recorder *recorder,
                            retick_table table, sim_error *error)
{
    const size_t pieces = pieces_for(label);
    if (pieces == 0) {
        return true;
    }
    while (body->size < pieces * PIECE_SIZE && !body->failed) {
        sim_write_u8(body, 0);
    }
    if (body->failed) {
        return sim_fail(error, "out of memory for the world");
    }
    const size_t got = retick_input(recorder, table, body->bytes, pieces, pieces, PIECE_SIZE);
    body->size = label->size;
    return (got == pieces && baked_hash(body->bytes, body->size) == label->hash) ||
           sim_fail(error, "the world that the log carries is damaged: it does not have its hash");
}

/* Gets the world that a log names, unless the log's own copy will do. */
static bool find_named(sim_writer *body, const world_label *label, const sim_setup *setup,
                       const sim_host *host, sim_error *error)
{
    const char *path = host->world_path;
    const bool carried = pieces_for(label) > 0;
    if (path == NULL && carried) {
        return true;
    }
    if (path == NULL && !label->generated) {
        return sim_fail(error,
                        "the log names its world, %016" PRIx64 ", which is too large to carry; "
                        "give that world's file with --world FILE",
                        label->hash);
    }
    if (!(path != NULL ? read_file(body, path, error) : generate(body, setup, host, error))) {
        return false;
    }
    const uint64_t hash = baked_hash(body->bytes, body->size);
    if (hash == label->hash && body->size == label->size) {
        return true;
    }
    if (path == NULL) {
        return sim_fail(error,
                        "wrong world: the log was recorded in world %016" PRIx64 ", but its seed "
                        "generates %016" PRIx64 " here; use the build that recorded it",
                        label->hash, hash);
    }
    return sim_fail(error,
                    "wrong world: the log was recorded in world %016" PRIx64
                    ", but '%s' is %016" PRIx64 "; %s",
                    label->hash, path, hash,
                    carried || label->generated ? "leave --world out, since the log needs no file"
                                                : "give the file that it was recorded with");
}

static bool find_body(sim_writer *body, world_label *label, const sim_setup *setup,
                      const sim_host *host, sim_error *error)
{
    retick_recorder *recorder = host->recorder;
    const retick_table label_table =
        retick_define(recorder, "world", RETICK_INPUT, label_fields, RETICK_COUNT(label_fields));
    const retick_table piece_table = retick_define(recorder, "world_body", RETICK_INPUT,
                                                   piece_fields, RETICK_COUNT(piece_fields));
    if (retick_replaying(recorder)) {
        if (retick_input(recorder, label_table, label, 0, 1, sizeof *label) != 1) {
            return sim_fail(error, "the log's set-up names no world");
        }
        if (!find_named(body, label, setup, host, error)) {
            return false;
        }
    } else {
        label->generated = host->world_path == NULL;
        if (!(label->generated ? generate(body, setup, host, error)
                               : read_file(body, host->world_path, error))) {
            return false;
        }
        label->hash = baked_hash(body->bytes, body->size);
        label->size = (uint32_t)body->size;
        retick_input(recorder, label_table, label, 1, 1, sizeof *label);
    }
    return exchange_pieces(body, label, recorder, piece_table, error);
}

bool traders_find_world(baked_world *baked, uint64_t *hash, const sim_setup *setup,
                        const sim_host *host, sim_error *error)
{
    sim_writer body = {0};
    world_label label = {0};
    sim_error reason;
    bool found = find_body(&body, &label, setup, host, &reason);
    if (found && !baked_decode(baked, body.bytes, body.size, &reason)) {
        const char *path = host->world_path;
        found = path != NULL
                    ? sim_fail(&reason, "cannot use the world '%s': %s", path, reason.message)
                    : sim_fail(&reason, "cannot use the log's world: %s", reason.message);
    }
    sim_writer_free(&body);
    *hash = label.hash;
    return found || sim_fail(error, "%s", reason.message);
}
