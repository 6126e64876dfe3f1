/* A snapshot's member is narrower than its global, so a restore takes in the member's neighbours,
 * and a table is then read past its end. LAG brings about a rollback. */
#include "corpora/roots/harness.h"

enum { BOXERS = 2, BUTTONS = 4, SCORE_BYTES = 4096 };

typedef enum venue_kind { ARCADE, ONLINE, PRACTICE, VENUES } venue_kind;

typedef struct boxer {
    int32_t x;
    int32_t stamina;
} boxer;

typedef struct saved_bout {
    boxer boxers[BOXERS];
    uint8_t venue;
    uint8_t round_number;
    uint8_t pages;
    uint8_t spare;
} saved_bout;

/* The actions of each venue's buttons, and then the high scores. */
static uint8_t profile[VENUES * BUTTONS + SCORE_BYTES] = {0, 1, 2, 3, 3, 2, 1, 0, 0, 2, 1, 3};
static boxer boxers[BOXERS];
static venue_kind venue;
static uint8_t round_number;
static uint8_t pages;
static retick_table boxer_table;

#define PUT(global)                                                                                \
    memcpy((char *)snapshot + offsetof(saved_bout, global), &(global), sizeof(global))
#define GET(global)                                                                                \
    memcpy(&(global), (const char *)snapshot + offsetof(saved_bout, global), sizeof(global))

static void store(void *snapshot)
{
    PUT(boxers);
    PUT(venue);
    PUT(round_number);
    PUT(pages);
}

static void restore(const void *snapshot)
{
    GET(boxers);
    GET(round_number);
    GET(pages);
    GET(venue); /* ORIGIN */
}

static void start(int32_t seed)
{
    static const retick_field fields[] = {RETICK_FIELD(boxer, x, RETICK_I32, 0),
                                          RETICK_FIELD(boxer, stamina, RETICK_I32, 0)};
    boxer_table = DEFINE_STATE("boxers", fields);
    venue = ONLINE;
    round_number = 1;
    boxers[0] = boxers[1] = (boxer){.x = seed % 50, .stamina = 900};
}

static int32_t action_of(int32_t button)
{
    return profile[(int32_t)venue * BUTTONS + button];
}

static void perform(boxer *actor, int32_t action)
{
    if (action < 2) {
        actor->x += action == 1 ? 3 : -3;
    } else {
        actor->stamina -= action;
    }
}

static void tick(int32_t order)
{
    if (frame % 6 == 0) {
        perform(&boxers[order % BOXERS], action_of(order / BOXERS % BUTTONS));
    }
}

static void wait_for_peer(void)
{
    if (frame % 100 == 61 && getenv("LAG")) {
        predict_and_roll_back(3, 0);
    }
}

static void capture(void)
{
    HAND_OVER(boxer_table, boxers);
}

const game the_game = {.start = start,
                       .tick = tick,
                       .capture = capture,
                       .between_frames = wait_for_peer,
                       .store = store,
                       .restore = restore};
