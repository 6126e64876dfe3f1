/* A small game that goes wrong on request, for the tests of the commands that run programs. Its
 * switches belong to the machine, so none of them is in a log, except --frames. */
#include <retick.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    UNITS = 8,
    FIRST_ID = 100,
    BUMPED_UNIT = 3,
    MAX_ORDERS = 4,
    NEVER = -1,
    /* Orders below ARM only move a unit. FIRE after ARM starts a fuse. */
    ARM = 7,
    FIRE = 8,
    ARM_FRAME = 40,
    FIRE_FRAME = 150,
    FUSE_FRAMES = 5,
    ROLLBACK_EVERY = 10,
    ROLLBACK_DEPTH = 4,
    CONFIRM_LAG = 20
};

typedef struct unit {
    uint32_t id;
    int32_t x;
    int32_t heat;
    uint32_t junk;
    uint32_t age;
} unit;

typedef struct order {
    uint32_t kind;
    uint32_t unit;
} order;

typedef struct world {
    unit units[UNITS];
    int64_t frame;
    int32_t armed;
    int32_t fuse;
    int32_t aim;  /* what --computed shows through a read function */
    int32_t wind; /* what --forget leaves out of a load */
} world;

static world game;
static retick_recorder *recorder;
static retick_table unit_table;
static retick_table aim_table;
static char **switches;
static long frames_run;

static const char *text_of(const char *name)
{
    for (char **word = switches; *word != NULL; word++) {
        if (strcmp(*word, name) == 0) {
            return word[1] != NULL ? word[1] : "";
        }
    }
    return NULL;
}

static long number_of(const char *name, long otherwise)
{
    return text_of(name) != NULL ? strtol(text_of(name), NULL, 10) : otherwise;
}

static void append_number(const char *path, long number)
{
    FILE *file = path != NULL ? fopen(path, "a") : NULL;
    if (file != NULL) {
        fprintf(file, "%ld\n", number);
        fclose(file);
    }
}

static void capture(retick_recorder *rt, void *user)
{
    (void)user;
    retick_rows(rt, unit_table, game.units, text_of("--no-rows") != NULL ? 0 : UNITS, sizeof(unit));
    if (aim_table != 0) {
        retick_rows(rt, aim_table, &game, 1, sizeof game);
    }
}

static void read_aim(const void *row, retick_value *value, void *user)
{
    const world *state = row;
    (void)user;
    value->integer = state->aim;
}

static int save(retick_recorder *rt, void *user)
{
    (void)user;
    retick_save_bytes(rt, &game, sizeof game);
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
    game.wind = text_of("--forget") != NULL ? 0 : game.wind;
    append_number(text_of("--loads"), (long)frame);
    return 0;
}

static void on_crash(int number)
{
    retick_crash(recorder); /* NOLINT(bugprone-signal-handler): its contract allows this */
    signal(number, SIG_DFL);
    raise(number);
}

static _Noreturn void hang(void)
{
    puts("stuck in a loop");
    fflush(stdout);
    append_number(text_of("--pid-file"), (long)getpid());
    for (;;) {
        pause();
    }
}

static void crash(void)
{
    fputs("the last words\n", stderr);
    raise(SIGSEGV);
}

static size_t poll_orders(order *orders)
{
    const uint32_t frame = (uint32_t)game.frame;
    size_t count = 0;
    if (frame % 3 == 0) {
        orders[count++] = (order){frame % ARM, frame / 3 % UNITS};
    }
    if (frame == ARM_FRAME || frame == FIRE_FRAME) {
        orders[count++] = (order){frame == ARM_FRAME ? ARM : FIRE, 0};
    }
    return count;
}

static void obey(const order *orders, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (orders[i].kind < ARM) {
            game.units[orders[i].unit % UNITS].x += (int32_t)orders[i].kind;
        }
        game.fuse = orders[i].kind == FIRE && game.armed ? FUSE_FRAMES + 1 : game.fuse;
        game.armed |= orders[i].kind == ARM;
    }
    game.aim += game.frame == number_of("--aim-at", NEVER);
}

static void move(void)
{
    game.wind = (game.wind * 5 + 1) % 1009;
    for (uint32_t i = 0; i < UNITS; i++) {
        game.units[i].x += game.wind % 3 + game.aim;
        game.units[i].age++;
        game.units[i].junk = text_of("--junk") != NULL ? (uint32_t)getpid() : 0;
    }
}

static int blocks_fall(void)
{
    enum { UNUSUAL_SIZE = 3000 };
    void *first = malloc(UNUSUAL_SIZE);
    void *second = malloc(UNUSUAL_SIZE);
    const int fall = (uintptr_t)second < (uintptr_t)first;
    free(second);
    free(first);
    return fall;
}

static void cool(int32_t bump)
{
    unit *target = &game.units[BUMPED_UNIT];
    const int blows = game.fuse > 0 && --game.fuse == 0;
    if (blows && text_of("--fuse-crashes") != NULL) {
        crash();
    }
    if (game.frame == number_of("--bump-at", NEVER) || (blows && text_of("--fuse") != NULL)) {
        target->heat += bump; /* the bump */
    }
    if (game.frame == number_of("--by-address-at", NEVER)) {
        target->heat += blocks_fall();
    }
    if (game.frame == number_of("--heal-at", NEVER)) {
        target->heat = 0;
    }
}

/* With --once FILE, only the run that makes the file is bumped. */
static int32_t bump_size(void)
{
    const char *marker = text_of("--once");
    FILE *file = marker != NULL ? fopen(marker, "wx") : NULL;
    if (file != NULL) {
        fclose(file);
    }
    if (marker != NULL && file == NULL) {
        return 0;
    }
    return text_of("--by-pid") != NULL ? (int32_t)getpid() : (int32_t)number_of("--by", 1);
}

/* Simulates some frames twice, and confirms frames long after they ran. */
static void roll_back(void)
{
    static world saved;
    static int64_t rolled_back_at = NEVER;
    const int64_t place = game.frame % ROLLBACK_EVERY;
    retick_confirm(recorder, game.frame - CONFIRM_LAG);
    if (place == 0) {
        saved = game;
    } else if (place == ROLLBACK_DEPTH && game.frame > rolled_back_at &&
               saved.frame == game.frame - place && saved.frame > 0) {
        rolled_back_at = game.frame;
        game = saved;
    }
}

static void play(retick_table order_table, int64_t frames)
{
    const int32_t bump = bump_size();
    const int64_t end = number_of("--quit-at", (long)frames);
    for (; game.frame < end && retick_begin(recorder, game.frame); game.frame++) {
        order orders[MAX_ORDERS];
        size_t count = poll_orders(orders);
        if (text_of("--deaf") == NULL) {
            count = retick_input(recorder, order_table, orders, count, MAX_ORDERS, sizeof(order));
        }
        if (game.frame == number_of("--crash-at", NEVER)) {
            crash();
        }
        if (game.frame == number_of("--hang-at", NEVER)) {
            hang();
        }
        retick_phase(recorder, "orders");
        obey(orders, count);
        retick_phase(recorder, "move");
        move();
        retick_phase(recorder, "cool");
        cool(bump);
        retick_end(recorder);
        frames_run++;
        if (text_of("--rollback") != NULL) {
            roll_back();
        }
    }
}

int main(int argc, char **argv)
{
    static const retick_field unit_fields[] = {
        RETICK_FIELD(unit, id, RETICK_U32, RETICK_KEY), RETICK_FIELD(unit, x, RETICK_I32, 0),
        RETICK_FIELD(unit, heat, RETICK_I32, 0), RETICK_FIELD(unit, junk, RETICK_U32, 0),
        RETICK_FIELD(unit, age, RETICK_U32, 0)};
    static const retick_field order_fields[] = {RETICK_FIELD(order, kind, RETICK_U32, 0),
                                                RETICK_FIELD(order, unit, RETICK_U32, 0)};
    static const retick_field setup_fields[] = {
        RETICK_FIELD_COLUMN("frames", int64_t, RETICK_I64, 0)};
    static const retick_field aim_fields[] = {RETICK_FIELD_READ("aim", RETICK_I32, 0, read_aim)};
    (void)argc;
    switches = argv;
    const retick_desc desc = {.size = sizeof desc,
                              .program = text_of("--name") != NULL ? text_of("--name") : "faulty",
                              .flags = (text_of("--join-at") != NULL ? RETICK_LATE_JOIN : 0U) |
                                       (text_of("--predicts") != NULL ? RETICK_ROLLBACK : 0U),
                              .capture = capture,
                              .save = save,
                              .load = load};
    recorder = retick_open(&desc);
    signal(SIGSEGV, text_of("--handler") != NULL ? on_crash : SIG_DFL);
    unit_table = retick_define(recorder, "units", RETICK_STATE, unit_fields,
                               RETICK_COUNT(unit_fields) - (text_of("--age") == NULL));
    const retick_table orders = retick_define(recorder, "orders", RETICK_INPUT, order_fields, 2);
    const retick_table setup = retick_define(recorder, "setup", RETICK_INPUT, setup_fields, 1);
    if (text_of("--computed") != NULL) {
        aim_table = retick_define(recorder, "aims", RETICK_STATE, aim_fields, 1);
    }
    int64_t frames = number_of("--frames", 200);
    retick_input(recorder, setup, &frames, 1, 1, sizeof frames);
    game.frame = number_of("--join-at", 0);
    for (uint32_t i = 0; i < UNITS; i++) {
        game.units[i] = (unit){.id = FIRST_ID + i, .x = (int32_t)game.frame};
    }
    play(orders, text_of("--carry-on") != NULL ? INT32_MAX : frames);
    if (text_of("--carry-on") != NULL) {
        hang();
    }
    append_number(text_of("--count"), frames_run);
    if (text_of("--no-close") != NULL) {
        _Exit((int)number_of("--status", 0)); /* exit would let the recorder write its frames */
    }
    retick_close(recorder);
    return (int)number_of("--status", 0);
}
