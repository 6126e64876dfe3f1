/* Uses each macro of retick.h, as C99 or C++11, and prints where its heap and mappings end up. */
#include <retick.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FRAMES = 200, UNITS = 3000, LARGE_BLOCK = 1 << 20 };

typedef enum mood { CALM, ANGRY } mood;

typedef struct point {
    int32_t x;
    int32_t y;
} point;

typedef struct unit {
    uint16_t ammo[3];
    point home;
    point path[2];
    int32_t weight;
    mood temper;
    const char *title;
    const struct unit *target;
} unit;

static unit units[UNITS];

static void read_target(const void *row, retick_value *value, void *user)
{
    const unit *self = (const unit *)row;
    (void)user;
    value->integer = self->target != NULL ? self->target - units : -1;
}

static const retick_enum_name moods[] = {{CALM, "calm"}, {ANGRY, "angry"}};
static const retick_field point_fields[] = {RETICK_FIELD(point, x, RETICK_FIX16, 0),
                                            RETICK_FIELD_NAMED(point, y, "north", RETICK_I32, 0)};
static const retick_field unit_fields[] = {
    RETICK_GIVEN_KEY("id"),
    RETICK_FIELD_ARRAY(unit, ammo, RETICK_U16, 0),
    RETICK_FIELD_STRUCT(unit, home, point_fields, RETICK_COSMETIC),
    RETICK_FIELD_STRUCTS(unit, path, point_fields, 0),
    RETICK_FIELD_FIXED(unit, weight, RETICK_FIXED32, 8, 0),
    RETICK_FIELD_ENUM(unit, temper, moods, 0),
    RETICK_FIELD(unit, title, RETICK_CSTRING, 0),
    RETICK_FIELD_READ("target", RETICK_I32, 0, read_target),
};
static const retick_field tick_fields[] = {RETICK_FIELD_COLUMN("tick", int32_t, RETICK_I32, 0)};

int main(int argc, char **argv)
{
    retick_desc desc;
    memset(&desc, 0, sizeof desc);
    desc.size = sizeof desc;
    retick_recorder *recorder = retick_open(&desc);
    const retick_table table =
        retick_define(recorder, "units", RETICK_STATE, unit_fields, RETICK_COUNT(unit_fields));
    const retick_table ticks = retick_define(recorder, "ticks", RETICK_STATE, tick_fields, 1);
    for (int32_t frame = 0; frame < FRAMES && retick_begin(recorder, frame); frame++) {
        const void *const columns[] = {&frame};
        units[frame].path[1].y = frame;
        units[frame].title = "scout";
        units[frame].target = &units[frame / 2];
        RETICK_TRACE(recorder, "frame", frame);
        for (uint32_t i = 0; i < UNITS && retick_wants_state(recorder); i++) {
            retick_row(recorder, table, i, &units[i]);
        }
        retick_columns(recorder, ticks, columns, 1);
        retick_end(recorder);
    }
    void *small = malloc(1);
    void *large = malloc(LARGE_BLOCK);
    printf("%p %p\n", small, large);
    free(small);
    free(large);
    const int child = argc > 1 ? system(argv[1]) : 0;
    return retick_close(recorder) != RETICK_OK || child != 0;
}
