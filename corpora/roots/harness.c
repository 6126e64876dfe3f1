/* Runs `the_game` for 300 frames under a recorder. */
#include "corpora/roots/harness.h"

enum { FRAMES = 300, SEED = 4711 };

typedef struct number {
    int32_t value;
} number;

typedef struct snapshot_bytes {
    _Alignas(max_align_t) unsigned char bytes[MAX_SNAPSHOT_BYTES];
} snapshot_bytes;

retick_recorder *recorder;
int32_t frame;

void predict_and_roll_back(int32_t frames, int32_t guess)
{
    const int32_t confirmed = frame;
    snapshot_bytes snapshot = {{0}};
    the_game.store(snapshot.bytes);
    while (frame < confirmed + frames) {
        frame++;
        the_game.tick(guess);
    }
    the_game.restore(snapshot.bytes);
    frame = confirmed;
}

static void capture(retick_recorder *capturing, void *user)
{
    (void)capturing;
    (void)user;
    the_game.capture();
}

static int save(retick_recorder *saving, void *user)
{
    snapshot_bytes snapshot = {{0}};
    (void)user;
    the_game.store(snapshot.bytes);
    retick_save_bytes(saving, &snapshot, sizeof snapshot);
    return 0;
}

static int load(int64_t loaded_frame, const void *bytes, size_t size, void *user)
{
    snapshot_bytes snapshot;
    (void)user;
    if (size != sizeof snapshot) {
        return 1;
    }
    memcpy(&snapshot, bytes, size);
    the_game.restore(snapshot.bytes);
    frame = (int32_t)loaded_frame;
    return 0;
}

int main(void)
{
    static const retick_field number_field = RETICK_FIELD(number, value, RETICK_I32, 0);
    const retick_desc desc = {.size = sizeof desc,
                              .program = "roots",
                              .capture = capture,
                              .save = the_game.store ? save : NULL,
                              .load = the_game.restore ? load : NULL};
    recorder = retick_open(&desc);
    const retick_table seeds = retick_define(recorder, "seed", RETICK_INPUT, &number_field, 1);
    const retick_table orders = retick_define(recorder, "orders", RETICK_INPUT, &number_field, 1);
    number seed = {SEED};
    retick_input(recorder, seeds, &seed, 1, 1, sizeof seed);
    the_game.start(seed.value);
    for (; frame < FRAMES && retick_begin(recorder, frame); frame++) {
        number order = {(int32_t)((uint32_t)frame * 2654435761U >> 20)};
        retick_input(recorder, orders, &order, 1, 1, sizeof order);
        the_game.tick(order.value);
        retick_end(recorder);
        if (the_game.between_frames) {
            the_game.between_frames();
        }
    }
    return retick_close(recorder) != 0;
}
