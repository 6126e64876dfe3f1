/* Units in an array, or with LINKED in a list. With GLUE it links libretick. */
#include <stdint.h>
#include <stdlib.h>

#ifdef GLUE
#include <retick.h>
#endif

enum { COUNT = 20000 };

typedef struct unit {
    int32_t id, x, y, speed, heat, ammo;
#ifdef LINKED
    struct unit *next;
#endif
} unit;

#ifdef LINKED
unit *units;
#define EACH_UNIT(each) for (unit * (each) = units; (each) != NULL; (each) = (each)->next)
#else
unit units[COUNT];
#define EACH_UNIT(each) for (unit * (each) = units; (each) < units + COUNT; (each)++)
#endif

void tick(void);

__attribute__((noinline)) void tick(void)
{
    EACH_UNIT(each)
    {
        each->x += each->speed;
        each->y -= each->x % 3;
        each->heat = (each->heat + each->id) % 100;
    }
}

static void spawn(void)
{
    for (int32_t i = 0; i < COUNT; i++) {
#ifdef LINKED
        unit *made = malloc(sizeof *made);
        *made = (unit){.id = i, .speed = i % 7, .next = units};
        units = made;
#else
        units[i] = (unit){.id = i, .speed = i % 7};
#endif
    }
}

int main(int argc, char **argv)
{
    const long frames = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
    spawn();
#ifdef GLUE
    static const retick_field fields[] = {
        RETICK_FIELD(unit, id, RETICK_I32, 0),   RETICK_FIELD(unit, x, RETICK_I32, 0),
        RETICK_FIELD(unit, y, RETICK_I32, 0),    RETICK_FIELD(unit, speed, RETICK_I32, 0),
        RETICK_FIELD(unit, heat, RETICK_I32, 0), RETICK_FIELD(unit, ammo, RETICK_I32, 0)};
    retick_recorder *recorder = retick_open(&(retick_desc){.size = sizeof(retick_desc)});
    const retick_table table =
        retick_define(recorder, "units", RETICK_STATE, fields, RETICK_COUNT(fields));
    for (long frame = 0; frame < frames && retick_begin(recorder, frame); frame++) {
        tick();
#ifdef LINKED
        EACH_UNIT(each)
        {
            retick_rows(recorder, table, each, 1, sizeof *each);
        }
#else
        retick_rows(recorder, table, units, COUNT, sizeof *units);
#endif
        retick_end(recorder);
    }
    return retick_close(recorder);
#else
    for (long frame = 0; frame < frames; frame++) {
        tick();
    }
    return 0;
#endif
}
