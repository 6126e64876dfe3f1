/* A deterministic game that uses the library in whichever ways its arguments name, so that features
 * can be tried together. `bug=N` is its one fault, in its Nth frame. */
#include <retick.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_UNITS = 64, FIRST_UNITS = 4, JOIN_AFTER = 40, GUESSES = 3, LATE_TABLE_FROM = 20 };

typedef struct unit {
    uint32_t id;
    int32_t health;
    double x;
    char name[8];
    uint8_t glow;
} unit;

typedef struct order {
    uint32_t unit;
    int16_t amount;
} order;

typedef struct world {
    int64_t frame;
    uint32_t random;
    uint32_t last_id;
    uint32_t count;
    int32_t storms;
    unit units[MAX_UNITS];
} world;

static const retick_field unit_fields[] = {
    RETICK_FIELD(unit, id, RETICK_U32, RETICK_KEY), RETICK_FIELD(unit, health, RETICK_I32, 0),
    RETICK_FIELD(unit, x, RETICK_F64, 0), RETICK_FIELD(unit, name, RETICK_STRING, 0),
    RETICK_FIELD(unit, glow, RETICK_U8, RETICK_COSMETIC)};
static const retick_field world_fields[] = {RETICK_FIELD(world, random, RETICK_U32, RETICK_RNG),
                                            RETICK_FIELD(world, last_id, RETICK_U32, 0)};
static const retick_field weather_fields[] = {RETICK_FIELD(world, storms, RETICK_I32, 0)};
static const retick_field order_fields[] = {RETICK_FIELD(order, unit, RETICK_U32, 0),
                                            RETICK_FIELD(order, amount, RETICK_I16, 0)};

static char **arguments;
static world game;
static retick_recorder *recorder;
static retick_table unit_table, world_table, weather_table, order_table;

/* The number after `name=`; 1 for the name alone. */
static int64_t setting(const char *name, int64_t otherwise)
{
    const size_t size = strlen(name);
    for (char **word = arguments + 1; *word != NULL; word++) {
        if (strncmp(*word, name, size) == 0 && strchr("=", (*word)[size]) != NULL) {
            return (*word)[size] == '=' ? strtoll(*word + size + 1, NULL, 10) : 1;
        }
    }
    return otherwise;
}

static int64_t frames_run(void)
{
    return (game.frame - setting("first", 0)) / setting("step", 1);
}

static uint32_t draw(void)
{
    game.random = game.random * 1664525U + 1013904223U;
    RETICK_TRACE(recorder, "draw", game.random);
    return game.random >> 16;
}

static void capture(retick_recorder *rt, void *user)
{
    (void)user;
    retick_rows(rt, unit_table, game.units, game.count, sizeof(unit));
    retick_rows(rt, world_table, &game, 1, sizeof game);
    if (game.storms > 0 && weather_table == 0) {
        weather_table = retick_define(rt, "weather", RETICK_STATE, weather_fields, 1);
    }
    if (game.storms > 0) {
        retick_rows(rt, weather_table, &game, 1, sizeof game);
    }
}

static int save(retick_recorder *rt, void *user)
{
    (void)user;
    retick_save_bytes(rt, &game, sizeof game);
    return 0;
}

static int load(int64_t frame, const void *bytes, size_t size, void *user)
{
    (void)frame;
    (void)user;
    if (size == sizeof game) {
        memcpy(&game, bytes, size);
    }
    return size != sizeof game;
}

static void spawn(void)
{
    unit *born = &game.units[game.count++];
    *born = (unit){.id = ++game.last_id, .health = (int32_t)(draw() % 50)};
    snprintf(born->name, sizeof born->name, "u%u", (unsigned)(born->id % 1000));
}

static void live(int64_t age)
{
    if (age % 7 == 0 && game.count < MAX_UNITS) {
        spawn();
    }
    if (age % 11 == 0 && game.count >= FIRST_UNITS) {
        const uint32_t dead = 1 + draw() % (game.count - 1);
        game.units[dead] = game.units[--game.count];
    }
    game.storms += setting("late-table", 0) && age >= LATE_TABLE_FROM;
}

static void move(int64_t age)
{
    static uint8_t frames_drawn;
    frames_drawn++;
    for (uint32_t i = 0; i < game.count; i++) {
        game.units[i].x += game.units[i].health * 0.1;
        game.units[i].glow = frames_drawn;
    }
    if (age == setting("bug", -1)) {
        game.units[0].health += 100; /* the bug */
    }
}

static bool simulate(bool guessing)
{
    if (!retick_begin(recorder, game.frame)) {
        return false;
    }
    const int64_t age = frames_run();
    order given = {(uint32_t)age, (int16_t)(guessing ? 9 : age % 5)};
    const bool is_given = guessing || age % 3 == 0;
    const size_t count = retick_input(recorder, order_table, &given, is_given, 1, sizeof given);
    retick_phase(recorder, "orders");
    if (count > 0) {
        game.units[given.unit % game.count].health += given.amount;
    }
    retick_phase(recorder, "live");
    live(age);
    retick_phase(recorder, "move");
    move(age);
    if (setting("no-capture", 0)) {
        capture(recorder, NULL);
    }
    retick_end(recorder);
    game.frame += setting("step", 1);
    if (setting("between", 0) && age % 2 == 0) {
        draw();
    }
    return true;
}

/* Runs ahead on wrong orders, and comes back. */
static bool predict(void)
{
    const world saved = game;
    for (int32_t i = 0; i < GUESSES; i++) {
        if (!simulate(true)) {
            return false;
        }
    }
    game = saved;
    return true;
}

static void play(int64_t length)
{
    const bool predicts =
        setting("always-predicts", 0) || (setting("predicts", 0) && !retick_replaying(recorder));
    while (frames_run() < length) {
        const bool is_due = frames_run() % 4 == 0 && frames_run() + GUESSES < length;
        if ((predicts && is_due && !predict()) || !simulate(false)) {
            return;
        }
        if (setting("confirms", 0)) {
            retick_confirm(recorder, game.frame - 1);
        }
    }
}

static void open_recorder(void)
{
    const bool saves = !setting("no-save", 0);
    const retick_desc desc = {.size = sizeof desc,
                              .program = "features",
                              .flags = (setting("confirms", 0) ? RETICK_ROLLBACK : 0U) |
                                       (setting("joins", 0) ? RETICK_LATE_JOIN : 0U),
                              .snapshot_every = (uint32_t)setting("snapshots", 0),
                              .history_frames = (uint32_t)setting("history", 0),
                              .capture = setting("no-capture", 0) ? NULL : capture,
                              .save = saves ? save : NULL,
                              .load = saves ? load : NULL};
    const uint32_t unit_flags = RETICK_STATE | (setting("unordered", 0) ? RETICK_UNORDERED : 0U);
    recorder = retick_open(&desc);
    unit_table =
        retick_define(recorder, "units", unit_flags, unit_fields, RETICK_COUNT(unit_fields));
    world_table = retick_define(recorder, "world", RETICK_STATE, world_fields, 2);
    order_table = retick_define(recorder, "orders", RETICK_INPUT, order_fields, 2);
}

int main(int argc, char **argv)
{
    (void)argc;
    arguments = argv;
    game.frame = setting("first", 0);
    if (!setting("joins", 0)) {
        open_recorder();
    }
    while (game.count < FIRST_UNITS) {
        spawn();
    }
    if (setting("joins", 0)) {
        play(JOIN_AFTER);
        open_recorder();
    }
    play(setting("length", 200));
    retick_write_history(recorder);
    return retick_close(recorder);
}
