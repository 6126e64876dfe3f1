/* A lockstep game of ships, as a studio would ship it, with planted faults. A comment marks the
 * root of each. The match's number decides which of them it can meet.
 *
 *   game MATCH PEER ZIP [CHECKSUMS]   plays, and writes a report
 *   game report ZIP [FLAGS [FILE...]] reports the logs that are there
 *   game                              replays
 *
 * The first peer to be given the file CHECKSUMS writes it, and later ones compare with it. */
#include <retick.h>

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#ifndef BUILD
#define BUILD "1.0"
#endif
#ifndef SPEED
#define SPEED 3
#endif
#ifndef FRAMES
#define FRAMES 120
#endif
#ifndef SHIPS
#define SHIPS 16
#endif

typedef enum map { CALM, MARKET, STORM, REEF, FOG, MAZE, MARKET_STORM, CONVOY } map;
typedef enum order_kind { STEER, SCUTTLE, SALVAGE, WAIT } order_kind;

typedef struct settings {
    uint32_t seed;
    int32_t map;
    int64_t started_at;
} settings;

typedef struct ship {
    int32_t id;
    int32_t x;
    int32_t heading;
    int32_t gold;
    struct ship *escort;
} ship;

typedef struct order {
    int32_t kind;
    int32_t ship;
} order;

static const retick_field settings_fields[] = {RETICK_FIELD(settings, seed, RETICK_U32, 0),
                                               RETICK_FIELD(settings, map, RETICK_I32, 0),
                                               RETICK_FIELD(settings, started_at, RETICK_I64, 0)};
static const retick_field ship_fields[] = {
    RETICK_FIELD(ship, id, RETICK_I32, RETICK_KEY), RETICK_FIELD(ship, x, RETICK_I32, 0),
    RETICK_FIELD(ship, heading, RETICK_I32, 0), RETICK_FIELD(ship, gold, RETICK_I32, 0)};
static const retick_enum_name order_names[] = {
    {STEER, "steer"}, {SCUTTLE, "scuttle"}, {SALVAGE, "salvage"}, {WAIT, "wait"}};
static const retick_field order_fields[] = {RETICK_FIELD_ENUM(order, kind, order_names, 0),
                                            RETICK_FIELD(order, ship, RETICK_I32, 0)};

static retick_recorder *recorder;
static retick_table ship_table;
static settings match;
static ship ships[SHIPS];
static int32_t market_hour;
static int32_t toll;
static uint64_t waves;
static volatile int32_t is_waiting;

static void capture(retick_recorder *to, void *user)
{
    (void)user;
    retick_rows(to, ship_table, ships, SHIPS, sizeof(ship));
}

static void open_market(void)
{
    const time_t start = (time_t)match.started_at;
    market_hour = localtime(&start)->tm_hour; /* root: time zone */
}

static void raise_storm(int64_t frame)
{
    for (int wave = 0; wave < 400; wave++) {
        const double height = sin((double)(frame * 400 + wave) + match.seed); /* root: features */
        uint64_t bits = 0;
        memcpy(&bits, &height, sizeof bits);
        waves += bits + (uint64_t)lrint(height);
    }
}

static void set_toll(void)
{
    if (match.map == FOG) {
        toll = (int32_t)getpid(); /* root: process */
    } else if (match.map == CONVOY) {
        toll = (int32_t)sysconf(_SC_NPROCESSORS_ONLN); /* root: count */
    }
}

static void obey(const order *given)
{
    ship *own = &ships[(uint32_t)given->ship % SHIPS];
    if (given->kind == SCUTTLE) {
        own->escort->gold += own->gold; /* crash: scuttle */
    } else if (given->kind == SALVAGE) {
        own->gold = own->x / toll; /* crash: salvage */
    }
    for (is_waiting = given->kind == WAIT; is_waiting && retick_replaying(recorder);) {
        sleep(1);
    }
    own->heading = (own->heading + 1) % 5;
}

static void step(int64_t frame)
{
    if (frame == 5 && (match.map == MARKET || match.map == MARKET_STORM)) {
        open_market();
    }
    if (frame >= 30 && frame < 50 && (match.map == STORM || match.map == MARKET_STORM)) {
        raise_storm(frame);
    }
    if (frame == 10) {
        set_toll();
    }
    for (int i = 0; i < SHIPS; i++) {
        ships[i].x += SPEED * ships[i].heading + 1;
    }
    if (frame == 60 + match.seed % 20) {
        ships[match.seed % SHIPS].gold += market_hour + toll;
    }
    if (frame == 85 + match.seed % 20) {
        ships[match.seed % SHIPS].gold += (int32_t)(waves % 1000003);
    }
}

static order choose_order(int64_t frame)
{
    order chosen = {STEER, (int32_t)((match.seed + (uint32_t)frame * 7) % SHIPS)};
    if (frame == 100 + match.seed % 10 && (match.map == REEF || match.map == MAZE)) {
        chosen.kind = match.map == REEF ? SCUTTLE : SALVAGE;
    }
    if (frame == 100 && getenv("WAIT") != NULL) {
        chosen.kind = WAIT;
    }
    return chosen;
}

static void on_crash(int number)
{
    retick_crash(recorder); /* NOLINT(bugprone-signal-handler): its contract allows this */
    signal(number, SIG_DFL);
    raise(number);
}

static int report(const char *zip, uint32_t flags, char **files, int file_count)
{
    const retick_report_desc desc = {.size = sizeof desc,
                                     .output = zip,
                                     .path = "match.rtk",
                                     .files = (const char *const *)files,
                                     .file_count = (size_t)file_count,
                                     .max_bytes =
                                         getenv("MOST") ? strtoul(getenv("MOST"), NULL, 10) : 0,
                                     .flags = flags};
    retick_report_result result;
    const int failure = retick_report(recorder, &desc, &result);
    printf("%u%s\n", (unsigned)result.kind, result.message);
    return failure;
}

static void exchange(FILE *file, int is_first, int64_t frame)
{
    uint64_t checksum = 0;
    if (is_first && retick_checksum(recorder, frame, &checksum)) {
        fwrite(&checksum, sizeof checksum, 1, file);
    } else if (!is_first && fread(&checksum, sizeof checksum, 1, file) == 1) {
        retick_peer_checksum(recorder, 0, frame, checksum);
    }
}

static void play(const char *checksums)
{
    const retick_table orders =
        retick_define(recorder, "orders", RETICK_INPUT, order_fields, RETICK_COUNT(order_fields));
    const int is_first = checksums != NULL && access(checksums, F_OK) != 0;
    FILE *file = checksums != NULL ? fopen(checksums, is_first ? "wb" : "rb") : NULL;
    for (int64_t frame = 0; frame < FRAMES && retick_begin(recorder, frame); frame++) {
        order given = choose_order(frame);
        if (retick_input(recorder, orders, &given, 1, 1, sizeof given) == 1) {
            obey(&given);
        }
        if (given.kind == WAIT) {
            on_crash(SIGKILL); /* the player gave up */
        }
        step(frame);
        retick_end(recorder);
        if (file != NULL) {
            exchange(file, is_first, frame);
        }
    }
    if (file != NULL) {
        fclose(file);
    }
}

int main(int count, char **words)
{
    const int is_restart = count > 2 && strcmp(words[1], "report") == 0;
    const int is_live = count > 3 && !is_restart;
    recorder = retick_open(&(retick_desc){.size = sizeof(retick_desc),
                                          .program = "game",
                                          .build = BUILD,
                                          .match = is_live ? words[1] : NULL,
                                          .peer = is_live ? words[2] : NULL,
                                          .path = "match.rtk",
                                          .flags = RETICK_LIVE,
                                          .capture = capture});
    if (getenv("NO_HANDLER") == NULL) {
        signal(SIGSEGV, on_crash);
        signal(SIGFPE, on_crash);
    }
    int failure = 0;
    if (is_restart) {
        failure = report(words[2], count > 3 ? (uint32_t)atoi(words[3]) : 0, words + 4,
                         count > 4 ? count - 4 : 0);
    } else {
        const uint32_t number = is_live ? (uint32_t)strtoul(words[1], NULL, 10) : 0;
        match = (settings){number / 10, (int32_t)(number % 10), 1700000000};
        retick_input(recorder,
                     retick_define(recorder, "settings", RETICK_INPUT, settings_fields,
                                   RETICK_COUNT(settings_fields)),
                     &match, 1, 1, sizeof match);
        ship_table =
            retick_define(recorder, "ships", RETICK_STATE, ship_fields, RETICK_COUNT(ship_fields));
        for (int i = 0; i < SHIPS; i++) {
            ships[i] = (ship){.id = i, .x = (int32_t)match.seed + i};
#ifdef MENDED
            ships[i].escort = ships;
#endif
        }
        play(count > 4 ? words[4] : NULL);
        failure = is_live ? report(words[3], RETICK_REPORT_LATEST, NULL, 0) : 0;
    }
    retick_close(recorder);
    return failure;
}
