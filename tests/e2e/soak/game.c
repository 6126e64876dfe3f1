/* A harbour whose faults need orders that its recorded matches never give in that order.
 *
 * A live match takes its rare orders from arguments such as `40:burn:3`, which are a frame, a kind
 * and a ship. The switches, such as `--wreck`, put the faults in. The game aborts if it is given an
 * input that no live match could have had. */
#include <retick.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { SHIPS = 8, MAX_ORDERS = 2, FRAMES = 300, STEER_EVERY = 3, WHEEL_STEP = 10, LOCKS = 7 };

typedef enum order_kind { STEER, LOAD, BURN, MOOR, SELL, HAIL, TURN_KEY, ORDER_KINDS } order_kind;

typedef struct order {
    uint32_t kind;
    uint32_t ship;
} order;

typedef struct ship {
    uint32_t id;
    int32_t x;
    int32_t cargo;
    int32_t value;
    int32_t burnt;
    int32_t moored;
} ship;

typedef struct harbour {
    int32_t fee;
    int32_t hailed;
    int32_t open_locks;
} harbour;

typedef struct setup {
    int32_t tide;
    int32_t wind;
} setup;

static ship ships[SHIPS];
static harbour port;
static setup weather;
static retick_table ship_table;
static retick_table port_table;
static char **words;

static bool has(const char *name)
{
    for (char **word = words; *word != NULL; word++) {
        if (strcmp(*word, name) == 0) {
            return true;
        }
    }
    return false;
}

static void capture(retick_recorder *recorder, void *user)
{
    (void)user;
    retick_rows(recorder, ship_table, ships, SHIPS, sizeof(ship));
    retick_rows(recorder, port_table, &port, 1, sizeof port);
}

static size_t poll_orders(int64_t frame, order *orders)
{
    static const char *const names[ORDER_KINDS] = {"steer", "load", "burn", "moor",
                                                   "sell",  "hail", "key"};
    size_t count = 0;
    if (frame % STEER_EVERY == 0) {
        orders[count++] = (order){STEER, (uint32_t)(frame / STEER_EVERY % SHIPS)};
    }
    for (char **word = words + 1; *word != NULL && count < MAX_ORDERS; word++) {
        char *rest = NULL;
        const bool is_now = strtol(*word, &rest, 10) == frame && *rest == ':';
        for (uint32_t kind = 0; is_now && kind < ORDER_KINDS; kind++) {
            if (strncmp(rest + 1, names[kind], strlen(names[kind])) == 0) {
                orders[count++] =
                    (order){kind, (uint32_t)strtoul(strrchr(rest, ':') + 1, NULL, 10)};
            }
        }
    }
    return count;
}

static int32_t local_hour(void)
{
    const time_t noon = 1000036800;
    return localtime(&noon)->tm_hour;
}

static void load(ship *loaded)
{
    loaded->cargo++;
    if (loaded->burnt && has("--wreck")) {
        loaded->value += 7; /* the wreck */
    }
    if (loaded->burnt && has("--local-time")) {
        loaded->value += local_hour();
    }
    if (loaded->burnt && has("--by-pid")) {
        loaded->value += (int32_t)getpid();
    }
    if (loaded->burnt && has("--sink")) {
        fputs("the ship sinks\n", stderr);
        raise(SIGSEGV);
    }
    while (loaded->burnt && has("--stick")) {
        pause();
    }
}

static void sell(ship *sold)
{
    if (sold->moored && has("--refund")) {
        sold->value -= 3; /* the refund */
    }
    if (sold->moored && has("--default")) {
        raise(SIGSEGV);
    }
    sold->cargo = 0;
}

/* The locks open for the ships in the order of their numbers, and a wrong key does nothing. */
static void turn_key(uint32_t key)
{
    if (port.open_locks < LOCKS && key == (uint32_t)port.open_locks) {
        port.open_locks++;
        port.fee += port.open_locks == LOCKS && has("--vault");
    }
}

static void obey(order given)
{
    if (given.kind >= ORDER_KINDS || given.ship >= SHIPS) {
        abort();
    }
    ship *target = &ships[given.ship];
    target->x += given.kind == STEER ? 1 + weather.wind : 0;
    target->burnt |= given.kind == BURN;
    target->moored |= given.kind == MOOR;
    port.hailed += given.kind == HAIL;
    if (given.kind == LOAD) {
        load(target);
    } else if (given.kind == SELL) {
        sell(target);
    } else if (given.kind == TURN_KEY) {
        turn_key(given.ship);
    }
}

static void play_frame(retick_recorder *recorder, int64_t frame, retick_table order_table,
                       retick_table wheel_table)
{
    order orders[MAX_ORDERS];
    int32_t wheel = (int32_t)(frame % 5) * WHEEL_STEP;
    const size_t count = retick_input(recorder, order_table, orders, poll_orders(frame, orders),
                                      MAX_ORDERS, sizeof(order));
    if (wheel_table != 0 && (retick_input(recorder, wheel_table, &wheel, 1, 1, sizeof wheel) != 1 ||
                             wheel % WHEEL_STEP != 0)) {
        abort();
    }
    ships[0].x += wheel_table != 0 ? wheel : 0;
    for (size_t i = 0; i < count; i++) {
        obey(orders[i]);
    }
    port.fee += weather.tide > 0 && weather.wind > 0 && has("--storm");
}

int main(int argc, char **argv)
{
    static const retick_field ship_fields[] = {
        RETICK_FIELD(ship, id, RETICK_U32, RETICK_KEY), RETICK_FIELD(ship, x, RETICK_I32, 0),
        RETICK_FIELD(ship, cargo, RETICK_I32, 0),       RETICK_FIELD(ship, value, RETICK_I32, 0),
        RETICK_FIELD(ship, burnt, RETICK_I32, 0),       RETICK_FIELD(ship, moored, RETICK_I32, 0)};
    static const retick_field port_fields[] = {RETICK_FIELD(harbour, fee, RETICK_I32, 0),
                                               RETICK_FIELD(harbour, hailed, RETICK_I32, 0),
                                               RETICK_FIELD(harbour, open_locks, RETICK_I32, 0)};
    static const retick_field order_fields[] = {RETICK_FIELD(order, kind, RETICK_U32, 0),
                                                RETICK_FIELD(order, ship, RETICK_U32, 0)};
    static const retick_field setup_fields[] = {RETICK_FIELD(setup, tide, RETICK_I32, 0),
                                                RETICK_FIELD(setup, wind, RETICK_I32, 0)};
    static const retick_field wheel_fields[] = {
        RETICK_FIELD_COLUMN("angle", int32_t, RETICK_I32, 0)};
    (void)argc;
    words = argv;
    const retick_desc desc = {.size = sizeof desc, .program = "harbour", .capture = capture};
    retick_recorder *recorder = retick_open(&desc);
    ship_table =
        retick_define(recorder, "ships", RETICK_STATE, ship_fields, RETICK_COUNT(ship_fields));
    port_table =
        retick_define(recorder, "port", RETICK_STATE, port_fields, RETICK_COUNT(port_fields));
    const retick_table orders = retick_define(recorder, "orders", RETICK_INPUT, order_fields, 2);
    const retick_table setups = retick_define(recorder, "setup", RETICK_INPUT, setup_fields, 2);
    const retick_table wheel =
        has("--wheel") ? retick_define(recorder, "wheel", RETICK_INPUT, wheel_fields, 1) : 0;
    weather = (setup){has("tide"), has("wind")};
    retick_input(recorder, setups, &weather, 1, 1, sizeof weather);
    if (weather.tide > 0 && weather.wind > 0 && has("--fair-weather")) {
        retick_close(recorder);
        return 1;
    }
    for (uint32_t i = 0; i < SHIPS; i++) {
        ships[i].id = i;
    }
    for (int64_t frame = 0; frame < FRAMES && retick_begin(recorder, frame); frame++) {
        play_frame(recorder, frame, orders, wheel);
        retick_end(recorder);
    }
    return retick_close(recorder);
}
