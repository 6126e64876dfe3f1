#include "tests/bench/scale/game.h"

#include <retick.h>
#include <stdlib.h>

typedef struct scale_game {
    scale_shape shape;
    uint32_t *cells; /* a row is its key, then its other fields */
    uint64_t random;
    retick_table table;
} scale_game;

static void capture(retick_recorder *recorder, void *user)
{
    const scale_game *game = user;
    retick_rows(recorder, game->table, game->cells, game->shape.rows,
                game->shape.fields * sizeof *game->cells);
}

static uint32_t draw(scale_game *game)
{
    game->random = game->random * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(game->random >> 32);
}

static void step(scale_game *game, uint32_t push)
{
    for (size_t row = 0; row < game->shape.rows; row++) {
        uint32_t *cells = game->cells + row * game->shape.fields;
        for (size_t field = 1; field < game->shape.fields; field++) {
            cells[field] += push + draw(game) % (game->shape.noisy ? UINT32_MAX : 4);
        }
    }
}

int scale_game_play(scale_shape shape, bool bad)
{
    const size_t cell_count = (size_t)shape.rows * shape.fields;
    scale_game game = {.shape = shape, .cells = calloc(cell_count, sizeof *game.cells)};
    if (game.cells == NULL) {
        return EXIT_FAILURE;
    }
    for (uint32_t row = 0; row < shape.rows; row++) {
        game.cells[(size_t)row * shape.fields] = row;
    }
    const retick_field fields[] = {
        {.name = "id", .type = RETICK_U32, .flags = RETICK_KEY, .size = 4},
        {.name = "value", .type = RETICK_U32, .offset = 4, .size = 4, .count = shape.fields - 1}};
    const retick_field push_field = RETICK_FIELD_COLUMN("push", uint32_t, RETICK_U32, 0);
    const retick_desc desc = {
        .size = sizeof desc, .program = "scale", .capture = capture, .user = &game};
    retick_recorder *recorder = retick_open(&desc);
    game.table = retick_define(recorder, "things", RETICK_STATE, fields, RETICK_COUNT(fields));
    const retick_table pushes = retick_define(recorder, "pushes", RETICK_INPUT, &push_field, 1);
    for (uint32_t frame = 0; frame < shape.frames && retick_begin(recorder, frame); frame++) {
        uint32_t push = frame % 7;
        const size_t count = retick_input(recorder, pushes, &push, push == 1, 1, sizeof push);
        step(&game, count > 0 ? push : 0);
        if (bad && frame + 2 == shape.frames) {
            game.cells[cell_count - 1]++;
        }
        retick_end(recorder);
    }
    const int result = retick_close(recorder);
    free(game.cells);
    return result == RETICK_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
