/* The level's script keeps a lift's speed in a variable that the snapshot leaves out. LAG brings
 * about rollbacks. */
#include "corpora/roots/harness.h"

enum { LIFT, PARCEL, BODIES };

typedef struct body {
    float y;
    float vy;
} body;

typedef struct script {
    float lift_speed;
} script;

static body bodies[BODIES];
static script level;
static retick_table body_table;

static void start(int32_t seed)
{
    static const retick_field fields[] = {RETICK_FIELD(body, y, RETICK_F32, 0),
                                          RETICK_FIELD(body, vy, RETICK_F32, 0)};
    body_table = DEFINE_STATE("bodies", fields);
    level.lift_speed = 0.5F;
    bodies[PARCEL].y = (float)(5 + seed % 3);
}

static void drive(body *driven, float speed)
{
    driven->vy = speed;
}

static void run_script(void)
{
    if (bodies[LIFT].y > 36 || bodies[LIFT].y < 0) {
        level.lift_speed = -level.lift_speed;
    }
    drive(&bodies[LIFT], level.lift_speed);
}

static void tick(int32_t order)
{
    run_script();
    bodies[PARCEL].vy += order % 41 == 0 ? 1.5F : -0.125F;
    for (int32_t i = 0; i < BODIES; i++) {
        bodies[i].y += bodies[i].vy;
    }
    if (bodies[PARCEL].y < bodies[LIFT].y) {
        bodies[PARCEL] = bodies[LIFT];
    }
}

static void store(void *snapshot)
{
    memcpy(snapshot, bodies, sizeof bodies); /* ORIGIN */
}

static void restore(const void *snapshot)
{
    memcpy(bodies, snapshot, sizeof bodies); /* ORIGIN */
}

static void wait_for_peer(void)
{
    if (frame % 10 == 9 && getenv("LAG")) {
        predict_and_roll_back(5, 1);
    }
}

static void capture(void)
{
    HAND_OVER(body_table, bodies);
}

const game the_game = {.start = start,
                       .tick = tick,
                       .capture = capture,
                       .between_frames = wait_for_peer,
                       .store = store,
                       .restore = restore};
