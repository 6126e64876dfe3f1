/* Units that each steer by a few dozen others. A frame is far cheaper than a real game's, which
 * makes bisect's own costs count for more. */
#include "tests/bench/bisect/game.h"

#include <retick.h>
#include <string.h>

enum { UNITS = 256, NEIGHBOURS = 24, FIELD_SIZE = 1 << 20, ODD_UNIT = 17, FRAMES_PER_ORDER = 20 };

typedef struct unit {
    uint32_t id;
    int32_t x;
    int32_t y;
    int32_t speed_x;
    int32_t speed_y;
} unit;

typedef struct order {
    uint32_t unit;
    int32_t push;
} order;

typedef struct world {
    int64_t frame;
    unit units[UNITS];
} world;

static world game;
static retick_table unit_table;

static void capture(retick_recorder *recorder, void *user)
{
    (void)user;
    retick_rows(recorder, unit_table, game.units, UNITS, sizeof(unit));
}

static int save(retick_recorder *recorder, void *user)
{
    (void)user;
    retick_save_bytes(recorder, &game, sizeof game);
    return 0;
}

static int load(int64_t frame, const void *bytes, size_t size, void *user)
{
    (void)user;
    if (size != sizeof game) {
        return 1;
    }
    memcpy(&game, bytes, size);
    game.frame = frame;
    return 0;
}

static void steer(bool faulty)
{
    for (uint32_t i = 0; i < UNITS; i++) {
        unit *self = &game.units[i];
        int32_t pull_x = faulty && i == ODD_UNIT;
        int32_t pull_y = 0;
        for (uint32_t k = 1; k <= NEIGHBOURS; k++) {
            const unit *other = &game.units[(i + k * k) % UNITS];
            const int32_t dx = other->x - self->x;
            const int32_t dy = other->y - self->y;
            const int32_t distance = (dx < 0 ? -dx : dx) + (dy < 0 ? -dy : dy) + 1;
            pull_x += dx * 64 / distance;
            pull_y += dy * 64 / distance;
        }
        self->speed_x += pull_x - self->speed_x / 64;
        self->speed_y += pull_y - self->speed_y / 64;
    }
}

static void move(void)
{
    for (uint32_t i = 0; i < UNITS; i++) {
        game.units[i].x = (game.units[i].x + game.units[i].speed_x) & (FIELD_SIZE - 1);
        game.units[i].y = (game.units[i].y + game.units[i].speed_y) & (FIELD_SIZE - 1);
    }
}

int bisect_game_play(bisect_game_options options)
{
    static const retick_field unit_fields[] = {
        RETICK_FIELD(unit, id, RETICK_U32, RETICK_KEY), RETICK_FIELD(unit, x, RETICK_I32, 0),
        RETICK_FIELD(unit, y, RETICK_I32, 0), RETICK_FIELD(unit, speed_x, RETICK_I32, 0),
        RETICK_FIELD(unit, speed_y, RETICK_I32, 0)};
    static const retick_field order_fields[] = {RETICK_FIELD(order, unit, RETICK_U32, 0),
                                                RETICK_FIELD(order, push, RETICK_I32, 0)};
    const retick_desc desc = {.size = sizeof desc,
                              .program = "bisect-bench",
                              .capture = capture,
                              .save = options.can_save ? save : NULL,
                              .load = options.can_save ? load : NULL};
    retick_recorder *recorder = retick_open(&desc);
    unit_table =
        retick_define(recorder, "units", RETICK_STATE, unit_fields, RETICK_COUNT(unit_fields));
    const retick_table orders =
        retick_define(recorder, "orders", RETICK_INPUT, order_fields, RETICK_COUNT(order_fields));
    for (uint32_t i = 0; i < UNITS; i++) {
        game.units[i] = (unit){.id = i,
                               .x = (int32_t)(i * 2654435761U % FIELD_SIZE),
                               .y = (int32_t)(i * i * 40503U % FIELD_SIZE)};
    }
    for (; game.frame < options.frames && retick_begin(recorder, game.frame); game.frame++) {
        order given = {(uint32_t)game.frame * 7U % UNITS, (int32_t)(game.frame % 4096)};
        const size_t polled = game.frame % FRAMES_PER_ORDER == 0;
        if (retick_input(recorder, orders, &given, polled, 1, sizeof given) > 0) {
            game.units[given.unit % UNITS].speed_y += given.push;
        }
        retick_phase(recorder, "steer");
        steer(options.bad_frame >= 0 && game.frame >= options.bad_frame);
        retick_phase(recorder, "move");
        move();
        retick_end(recorder);
    }
    return retick_close(recorder);
}
