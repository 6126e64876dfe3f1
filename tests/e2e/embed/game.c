/* The least game that shows a way of building libretick to work. Any argument plants a bug. */
#include <retick.h>

typedef struct unit {
    int32_t hp;
} unit;

static const retick_field unit_fields[] = {RETICK_FIELD(unit, hp, RETICK_I32, 0)};
static unit hero = {100};
static retick_table units;

static void capture(retick_recorder *recorder, void *user)
{
    (void)user;
    retick_rows(recorder, units, &hero, 1, sizeof hero);
}

int main(int argc, char **argv)
{
    (void)argv;
    const retick_desc desc = {.size = sizeof desc, .program = "embedded", .capture = capture};
    retick_recorder *recorder = retick_open(&desc);
    units = retick_define(recorder, "units", RETICK_STATE, unit_fields, 1);
    for (int64_t frame = 0; frame < 20 && retick_begin(recorder, frame); frame++) {
        hero.hp -= frame == 12 ? argc : 1; /* the bug */
        retick_end(recorder);
    }
    return retick_close(recorder);
}
