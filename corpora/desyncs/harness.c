/* Runs `the_game` for 40 frames under a recorder. */
#include "corpora/desyncs/harness.h"

#include <stdlib.h>

enum { FRAMES = 40 };

typedef struct dice {
    uint32_t state;
} dice;

retick_recorder *recorder;
const char *setting = "";

static dice shared_dice = {20240229};
static retick_table game_table;
static retick_table dice_table;
static int64_t next_frame;

int32_t roll(int32_t limit)
{
    shared_dice.state = shared_dice.state * 1664525U + 1013904223U;
    const int32_t value = (int32_t)((shared_dice.state >> 8) % (uint32_t)limit);
    RETICK_TRACE(recorder, "roll", value);
    return value;
}

void *allocate(size_t size)
{
    void *block = malloc(size);
    if (!block) {
        exit(EXIT_FAILURE);
    }
    return block;
}

static void capture(retick_recorder *capturing, void *user)
{
    (void)user;
    retick_rows(capturing, dice_table, &shared_dice, 1, sizeof shared_dice);
    if (the_game.capture) {
        the_game.capture(game_table);
    } else {
        retick_rows(capturing, game_table, the_game.rows, the_game.row_count, the_game.row_size);
    }
}

static int save(retick_recorder *saving, void *user)
{
    (void)user;
    retick_save_bytes(saving, &shared_dice, sizeof shared_dice);
    the_game.save();
    return 0;
}

static int load(int64_t frame, const void *bytes, size_t size, void *user)
{
    (void)user;
    if (size < sizeof shared_dice) {
        return 1;
    }
    next_frame = frame;
    memcpy(&shared_dice, bytes, sizeof shared_dice);
    return !the_game.load((const char *)bytes + sizeof shared_dice, size - sizeof shared_dice);
}

int main(int count, char **arguments)
{
    static const retick_field dice_fields[] = {RETICK_FIELD(dice, state, RETICK_U32, RETICK_RNG)};
    const retick_desc desc = {.size = sizeof desc,
                              .program = "desyncs",
                              .capture = capture,
                              .save = the_game.save ? save : NULL,
                              .load = the_game.load ? load : NULL};
    setting = count > 1 ? arguments[1] : "";
    recorder = retick_open(&desc);
    game_table = retick_define(recorder, the_game.table, RETICK_STATE | the_game.table_flags,
                               the_game.fields, the_game.field_count);
    dice_table = retick_define(recorder, "dice", RETICK_STATE, dice_fields, 1);
    if (the_game.start) {
        the_game.start();
    }
    for (; next_frame < FRAMES && retick_begin(recorder, next_frame); next_frame++) {
        retick_phase(recorder, "tick");
        the_game.tick(next_frame);
        retick_end(recorder);
        if (the_game.draw) {
            the_game.draw(next_frame);
        }
    }
    return retick_close(recorder) != 0;
}
