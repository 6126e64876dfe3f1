/* An emulator restores its guest's rounding bit with a snapshot, but does not set the host's
 * processor to match. LAG brings about rollbacks. */
#include "corpora/roots/harness.h"

#include <fenv.h>

enum { TRUNCATING_FRAME = 113, ROUNDING_FRAME = 220 };

typedef struct guest {
    int32_t truncates;
    float speed;
    float place;
} guest;

static guest cpu;
static retick_table cpu_table;

static void start(int32_t seed)
{
    static const retick_field fields[] = {RETICK_FIELD(guest, truncates, RETICK_I32, 0),
                                          RETICK_FIELD(guest, speed, RETICK_F32, 0),
                                          RETICK_FIELD(guest, place, RETICK_F32, 0)};
    cpu_table = DEFINE_STATE("cpu", fields);
    cpu.speed = (float)(1 + seed % 5);
}

static void write_control(bool truncates)
{
    cpu.truncates = truncates;
    fesetround(truncates ? FE_TOWARDZERO : FE_TONEAREST);
}

static float multiply(float one, float other)
{
    return one * other;
}

static float add(float one, float other)
{
    return one + other;
}

static void tick(int32_t order)
{
    if (frame == TRUNCATING_FRAME || frame == ROUNDING_FRAME) {
        write_control(frame == TRUNCATING_FRAME);
    }
    cpu.speed = add(multiply(cpu.speed, 0.97F), (float)(order % 7) * 0.1F);
    cpu.place = add(cpu.place, cpu.speed);
}

static void store(void *snapshot)
{
    *(guest *)snapshot = cpu;
}

static void restore(const void *snapshot)
{
    cpu = *(const guest *)snapshot; /* ORIGIN */
}

static void wait_for_peer(void)
{
    if (frame % 20 == 8 && getenv("LAG")) {
        predict_and_roll_back(6, 0);
    }
}

static void capture(void)
{
    retick_rows(recorder, cpu_table, &cpu, 1, sizeof cpu);
}

const game the_game = {.start = start,
                       .tick = tick,
                       .capture = capture,
                       .between_frames = wait_for_peer,
                       .store = store,
                       .restore = restore};
