/* Records the pond. */
#include "tests/tui/pond.h"

#include <criterion/criterion.h>

enum { BAIT_EVERY = 10 };

static pond game;
static retick_table fish_table;
static retick_table water_table;

static void capture(retick_recorder *recorder, void *user)
{
    (void)user;
    retick_rows(recorder, fish_table, game.fish, game.count, sizeof(fish));
    retick_rows(recorder, water_table, &game, 1, sizeof game);
}

static int save(retick_recorder *recorder, void *user)
{
    (void)user;
    retick_save_bytes(recorder, game.fish, sizeof game.fish);
    return 0;
}

static void play(const pond_plan *plan, retick_table bait_table)
{
    game.bait.fish = 2;
    game.bait.grams = 5;
    if (plan->poll != NULL) {
        plan->poll(&game);
    }
    retick_input(game.recorder, bait_table, &game, game.frame % BAIT_EVERY == 0, 1, sizeof game);
    retick_phase(game.recorder, "swim");
    for (size_t i = 0; i < game.count; i++) {
        game.fish[i].x++;
    }
    game.water.tide = (uint32_t)game.frame;
    retick_trace(game.recorder, "ripple", 7, "pond.c", 1);
    if (plan->after != NULL) {
        plan->after(&game);
    }
    retick_trace(game.recorder, "splash", game.frame, "pond.c", 2);
}

void pond_record(const char *path, pond_plan plan)
{
    const retick_field fish_fields[] = {
        RETICK_FIELD(fish, id, RETICK_U32, RETICK_KEY), RETICK_FIELD(fish, x, RETICK_I32, 0),
        RETICK_FIELD(fish, y, RETICK_I32, 0),
        RETICK_FIELD_NAMED(fish, heat, plan.field != NULL ? plan.field : "heat", RETICK_F32, 0),
        RETICK_FIELD(fish, name, RETICK_STRING, 0)};
    static const retick_field water_fields[] = {
        RETICK_FIELD_NAMED(pond, water.tide, "tide", RETICK_U32, 0),
        RETICK_FIELD_NAMED(pond, water.scales, "scales", RETICK_BLOB, 0)};
    static const retick_field bait_fields[] = {
        RETICK_FIELD_NAMED(pond, bait.fish, "fish", RETICK_I32, 0),
        RETICK_FIELD_NAMED(pond, bait.grams, "grams", RETICK_I32, 0)};
    retick_desc desc = plan.desc;
    desc.size = sizeof desc;
    desc.program = desc.program != NULL ? desc.program : "pond";
    desc.path = path;
    desc.level = desc.level != 0 ? desc.level : RETICK_LEVEL_DUMPS;
    desc.capture = capture;
    desc.save = save;
    game = (pond){.recorder = retick_open(&desc), .count = plan.fish != 0 ? plan.fish : POND_FISH};
    fish_table = retick_define(game.recorder, plan.table != NULL ? plan.table : "fish",
                               RETICK_STATE, fish_fields, RETICK_COUNT(fish_fields));
    water_table =
        retick_define(game.recorder, "water", RETICK_STATE, water_fields, plan.has_scales ? 2 : 1);
    const retick_table bait_table =
        retick_define(game.recorder, "bait", RETICK_INPUT, bait_fields, 2);
    for (int32_t number = 1; number <= (int32_t)game.count; number++) {
        game.fish[number - 1] =
            (fish){(uint32_t)number, 10 * number - 1, 100 * number, 0.5F, "carp"};
    }
    const int64_t end = plan.first_frame + (plan.frames != 0 ? plan.frames : POND_FRAMES);
    for (game.frame = plan.first_frame; game.frame < end && retick_begin(game.recorder, game.frame);
         game.frame++) {
        play(&plan, bait_table);
        retick_end(game.recorder);
    }
    cr_assert_eq(retick_close(game.recorder), 0);
}
