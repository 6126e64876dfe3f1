/* With HOVER set, the cursor asks where a ferry could land. The answer is cached under a key that
 * leaves out the reach, and the logic then gets the cursor's answer. */
#include "corpora/roots/harness.h"

enum { TROOPS = 8, NO_BERTH = -1, UNLOADING_REACH = 4, CURSOR_REACH = 1 };

typedef struct boat {
    int32_t x;
    int32_t aboard;
    int32_t cached_for;
    int32_t cached_berth;
} boat;

typedef struct troop {
    int32_t x;
    int32_t landed;
} troop;

static boat ferry;
static troop troops[TROOPS];
static volatile bool cursor_is_green;
static retick_table ferry_table;
static retick_table troop_table;

static void start(int32_t seed)
{
    static const retick_field ferry_fields[] = {RETICK_FIELD(boat, x, RETICK_I32, 0),
                                                RETICK_FIELD(boat, aboard, RETICK_I32, 0)};
    static const retick_field troop_fields[] = {RETICK_FIELD(troop, x, RETICK_I32, 0),
                                                RETICK_FIELD(troop, landed, RETICK_I32, 0)};
    ferry_table = DEFINE_STATE("ferry", ferry_fields);
    troop_table = DEFINE_STATE("troops", troop_fields);
    ferry = (boat){.x = seed % 7, .aboard = TROOPS, .cached_for = -1, .cached_berth = NO_BERTH};
}

static bool is_shore(int32_t x)
{
    return x % 5 == 0;
}

static int32_t find_berth(boat *vessel, int32_t reach)
{
    if (vessel->cached_for == vessel->x) { /* ORIGIN */
        return vessel->cached_berth;       /* ORIGIN */
    }
    vessel->cached_for = vessel->x;
    vessel->cached_berth = NO_BERTH;
    for (int32_t x = vessel->x; x <= vessel->x + reach && vessel->cached_berth == NO_BERTH; x++) {
        if (is_shore(x)) {
            vessel->cached_berth = x;
        }
    }
    return vessel->cached_berth;
}

static void unload(boat *vessel)
{
    const int32_t berth = find_berth(vessel, UNLOADING_REACH);
    if (berth != NO_BERTH && vessel->aboard > 0) {
        vessel->aboard--;
        troops[vessel->aboard] = (troop){.x = berth, .landed = 1};
    }
}

static void tick(int32_t order)
{
    if (frame % 20 == 0) {
        ferry.x += 1 + order % 3;
    }
    if (frame % 40 == 35) {
        unload(&ferry);
    }
    for (int32_t i = 0; i < TROOPS; i++) {
        troops[i].x += troops[i].landed;
    }
}

static void update_cursor(void)
{
    if (frame >= 100 && frame < 190 && frame % 10 == 2 && getenv("HOVER")) {
        cursor_is_green = find_berth(&ferry, CURSOR_REACH) != NO_BERTH; /* ORIGIN */
    }
}

static void capture(void)
{
    retick_rows(recorder, ferry_table, &ferry, 1, sizeof ferry);
    HAND_OVER(troop_table, troops);
}

const game the_game = {
    .start = start, .tick = tick, .capture = capture, .between_frames = update_cursor};
