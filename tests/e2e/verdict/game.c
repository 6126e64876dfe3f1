/* A game whose schema, frames and values change on request, for the tests of the verdict. The
 * variable GAME holds its switches, as words such as "wide bug=999", so that hunt can vary them. */
#include <retick.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { UNITS = 3, DEFAULT_FRAMES = 60, DEFAULT_BUG_FRAME = 30, SEED = 4242, NEVER = -1 };

typedef struct unit {
    int32_t id;
    int32_t debug;
    int32_t age;
    int32_t hp;
    int64_t wide_hp;
} unit;

static unit units[UNITS];

/* What follows a switch's name, or null if it is not given. */
static const char *find(const char *name)
{
    const size_t size = strlen(name);
    for (const char *at = getenv("GAME"); at != NULL && *at != '\0'; at += strspn(at, " ")) {
        if (strncmp(at, name, size) == 0 && strchr("= ", at[size]) != NULL) {
            return at + size;
        }
        at += strcspn(at, " ");
    }
    return NULL;
}

static bool has(const char *name)
{
    return find(name) != NULL;
}

static int64_t number(const char *name, int64_t otherwise)
{
    const char *value = find(name);
    return value != NULL ? strtoll(value + 1, NULL, 10) : otherwise;
}

static retick_field field(const char *name, retick_type type, size_t offset, size_t size)
{
    return (retick_field){
        .name = name, .type = type, .offset = (uint32_t)offset, .size = (uint32_t)size};
}

static retick_table define_units(retick_recorder *recorder)
{
    const char *hp = has("rename") ? "health" : "hp";
    retick_field fields[4] = {field("id", RETICK_I32, offsetof(unit, id), 4),
                              field(hp, RETICK_I32, offsetof(unit, hp), 4)};
    size_t count = 2;
    fields[0].flags = RETICK_KEY;
    if (has("wide")) {
        fields[1] = field(hp, RETICK_I64, offsetof(unit, wide_hp), 8);
    }
    if (!has("drop")) {
        fields[count] = field("debug", RETICK_I32, offsetof(unit, debug), 4);
        fields[count++].flags = has("cosmetic") ? RETICK_COSMETIC : 0;
    }
    if (has("new-field")) {
        fields[count++] = field("age", RETICK_I32, offsetof(unit, age), 4);
    }
    if (has("reorder")) {
        const retick_field first = fields[0];
        fields[0] = fields[count - 1];
        fields[count - 1] = first;
    }
    return retick_define(recorder, has("rename-table") ? "actors" : "units",
                         RETICK_STATE | (has("unordered") ? RETICK_UNORDERED : 0), fields, count);
}

static retick_table define_single(retick_recorder *recorder, const char *table, uint32_t flags,
                                  retick_field only)
{
    return retick_define(recorder, table, flags, &only, 1);
}

/* An order, whose amount passes 127 from frame 40. */
static int32_t take_order(retick_recorder *recorder, retick_table orders, int64_t frame)
{
    if (has("narrow-input")) {
        int8_t small = 0;
        return retick_input(recorder, orders, &small, 0, 1, sizeof small) > 0 ? small : 0;
    }
    int32_t amount = retick_replaying(recorder) ? 0 : (int32_t)(frame * 3 + 8);
    return retick_input(recorder, orders, &amount, 1, 1, sizeof amount) > 0 ? amount : 0;
}

static void simulate(int64_t frame, int32_t order)
{
    for (int32_t i = 0; i < UNITS; i++) {
        units[i].age++;
        units[i].debug = (int32_t)number("debug", SEED); /* a dropped zero could be proven */
    }
    units[0].wide_hp += has("idle") ? 0 : order;
    units[1].wide_hp += frame == number("at", DEFAULT_BUG_FRAME) ? number("bug", 0) : 0;
    for (int32_t i = 0; i < UNITS; i++) {
        units[i].hp = (int32_t)units[i].wide_hp;
    }
}

static void hand_over(retick_recorder *recorder, retick_table table)
{
    const unit backwards[UNITS] = {units[2], units[1], units[0]};
    if (!has("no-rows")) {
        retick_rows(recorder, table, has("backwards") ? backwards : units, UNITS, sizeof *units);
    }
}

static void misbehave(retick_recorder *recorder, int64_t frame)
{
    if (frame == number("crash", NEVER)) {
        retick_crash(recorder);
        _exit(EXIT_FAILURE);
    }
    if (frame == number("die", NEVER)) {
        _exit(EXIT_FAILURE);
    }
    if (has("slow")) {
        usleep((useconds_t)number("slow", 0));
    }
    while (frame == number("hang", NEVER)) {
        pause();
    }
}

int main(void)
{
    const retick_desc desc = {.size = sizeof desc,
                              .program = "game",
                              .match = getenv("MATCH"),
                              .peer = getenv("PEER"),
                              .flags = has("confirm") ? RETICK_ROLLBACK : 0};
    retick_recorder *recorder = retick_open(&desc);
    const retick_table table = define_units(recorder);
    const retick_field id = field("id", RETICK_I32, 0, 4);
    const retick_table shots = has("new-table") || has("empty-table")
                                   ? define_single(recorder, "shots", RETICK_STATE, id)
                                   : table;
    const bool is_narrow = has("narrow-input");
    const retick_table orders =
        define_single(recorder, has("rename-orders") ? "commands" : "orders", RETICK_INPUT,
                      field(has("rename-input") ? "damage" : "amount",
                            is_narrow ? RETICK_I8 : RETICK_I32, 0, is_narrow ? 1 : 4));
    const retick_table settings =
        define_single(recorder, "settings", RETICK_INPUT,
                      field(has("rename-seed") ? "map_seed" : "seed", RETICK_I32, 0, 4));
    int32_t seed = retick_replaying(recorder) ? 0 : SEED;
    retick_input(recorder, settings, &seed, 1, 1, sizeof seed);
    for (int32_t i = 0; i < UNITS; i++) {
        units[i] = (unit){.id = i + 1, .wide_hp = seed};
    }
    const int64_t end = number("to", DEFAULT_FRAMES);
    for (int64_t frame = number("from", 0); frame < end && retick_begin(recorder, frame); frame++) {
        const int32_t order = take_order(recorder, orders, frame);
        misbehave(recorder, frame);
        simulate(frame, order);
        hand_over(recorder, table);
        if (has("new-table")) {
            retick_rows(recorder, shots, units, 1, sizeof *units);
        }
        retick_end(recorder);
        if (frame < number("confirm", 0)) {
            retick_confirm(recorder, frame);
        }
        frame = frame == number("skip", NEVER) ? end - 2 : frame;
    }
    return retick_close(recorder) == RETICK_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
