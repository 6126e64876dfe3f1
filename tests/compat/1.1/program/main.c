/* A program written against release 1.1, which calls every function and sets every member of the
 * descriptor. It wrote the logs beside this folder. Nothing in this folder may change: later
 * releases must fit it.
 *
 *     frozen [print] [bug] [rollback | history | late-join | crash | misuse | own-io]
 *     frozen nested [bug] [fail | fail-tree]
 */
#include "party.h"
#include "world.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_FRAME = -2, LAST_FRAME = 17, SEED = 2463534, PREDICTED = 2, TROUBLE_FRAME = 9 };
enum { TRACE_LINE = 100, PEER = 7 };

typedef struct game {
    char **options;
    retick_recorder *recorder;
    world_tables tables;
    world state;
} game;

static int has(const game *self, const char *option)
{
    for (char **each = self->options; *each; each++) {
        if (strcmp(*each, option) == 0) {
            return 1;
        }
    }
    return 0;
}

static void capture(retick_recorder *recorder, void *user)
{
    const game *self = user;
    world_capture(recorder, &self->tables, &self->state);
}

static int save(retick_recorder *recorder, void *user)
{
    retick_save_bytes(recorder, &((const game *)user)->state, sizeof(world));
    return 0;
}

static int load(int64_t frame, const void *bytes, size_t size, void *user)
{
    game *self = user;
    if (size != sizeof self->state) {
        return 1;
    }
    memcpy(&self->state, bytes, size);
    return self->state.frame != frame;
}

static void on_desync(const retick_desync *desync, void *user)
{
    (void)user;
    printf("desync frame=%" PRId64 " peer=%" PRIu32 " ours=%016" PRIx64 " theirs=%016" PRIx64 "\n",
           desync->frame, desync->peer, desync->local_checksum, desync->peer_checksum);
}

static void on_failure(int result, const char *message, void *user)
{
    (void)user;
    printf("failed result=%d explained=%d\n", result, message[0] != '\0');
}

static void *allocate(size_t size, void *user)
{
    *(int64_t *)user += (int64_t)size;
    return malloc(size);
}

static void release(void *block, size_t size, void *user)
{
    *(int64_t *)user -= (int64_t)size;
    free(block);
}

static int write_output(const void *bytes, size_t size, void *user)
{
    return fwrite(bytes, 1, size, user) != size;
}

static int read_input(uint64_t offset, void *bytes, size_t size, void *user)
{
    (void)user;
    return fseek(stdin, (long)offset, SEEK_SET) != 0 || fread(bytes, 1, size, stdin) != size;
}

/* A wrong guess is simulated with no orders. Returns 0 once the recorder has had enough. */
static int run_frame(game *self, int is_wrong_guess)
{
    retick_recorder *recorder = self->recorder;
    order orders[2 * MOST_ORDERS];
    size_t count = 0;
    memset(orders, 0, sizeof orders);
    retick_trace(recorder, "tick", -1, "src/between.c", TRACE_LINE);
    if (!retick_begin(recorder, self->state.frame)) {
        return 0;
    }
    const int64_t frame = self->state.frame; /* `load` may have changed it */
    const int prints = has(self, "print") && !is_wrong_guess;
    if (frame >= LATE_FRAME && self->tables.dust == 0) {
        world_define_late(recorder, &self->tables);
    }
    for (int call = 0; call < 2; call++) {
        const int is_live = !retick_replaying(recorder) && !is_wrong_guess;
        size_t polled = is_live ? world_poll(frame + call, orders + count) : 0;
        polled = retick_input(recorder, self->tables.orders, orders + count, polled, MOST_ORDERS,
                              sizeof(order));
        world_print_orders(frame, call, orders + count, prints ? polled : 0);
        count += polled;
    }
    if (frame == TROUBLE_FRAME && has(self, "crash")) {
        retick_crash(recorder);
        fflush(stdout);
        _Exit(3);
    }
    if (frame == TROUBLE_FRAME && has(self, "misuse")) {
        retick_define(recorder, "nameless", RETICK_STATE, NULL, 0);
    }
    retick_phase(recorder, "move");
    const uint32_t draw = world_step(&self->state, orders, count, has(self, "bug"));
    RETICK_TRACE(recorder, "draw", draw);
    if (prints && retick_wants_state(recorder)) {
        world_print(&self->state, frame);
    }
    retick_end(recorder);
    return 1;
}

static void exchange_checksums(const game *self, int64_t frame)
{
    uint64_t checksum = 0;
    if (retick_checksum(self->recorder, frame, &checksum)) {
        printf("checksum %" PRId64 " %016" PRIx64 "\n", frame, checksum);
        retick_peer_checksum(self->recorder, PEER, frame, checksum ^ (frame == TROUBLE_FRAME));
    }
}

static void play(game *self)
{
    static world saved;
    while (self->state.frame <= LAST_FRAME) {
        if (has(self, "rollback") && self->state.frame % 6 == 0) {
            saved = self->state;
            for (int i = 0; i < 3; i++) {
                run_frame(self, 1);
            }
            self->state = saved;
        }
        if (!run_frame(self, 0)) {
            return;
        }
        if (has(self, "rollback")) {
            retick_confirm(self->recorder, self->state.frame - 1 - PREDICTED);
        }
        if (has(self, "history")) {
            exchange_checksums(self, self->state.frame - 1);
        }
    }
    retick_write_history(self->recorder);
}

static void describe(game *self, retick_desc *desc, int64_t *bytes_held)
{
    desc->size = sizeof *desc;
    desc->program = "frozen";
    desc->build = "build-1";
    desc->match = "match-1";
    desc->peer = getenv("FROZEN_PEER") ? getenv("FROZEN_PEER") : "peer-1";
    desc->max_rollback = 16;
    desc->user = self;
    desc->capture = capture;
    desc->save = save;
    desc->load = load;
    desc->log = on_failure;
    desc->flags |= has(self, "rollback") ? RETICK_ROLLBACK : 0;
    desc->flags |= has(self, "late-join") ? RETICK_LATE_JOIN : 0;
    if (has(self, "history")) {
        desc->flags |= RETICK_LIVE;
        desc->history_frames = 4;
        desc->history_bytes = 16 << 20;
        desc->desync = on_desync;
    }
    if (has(self, "own-io")) { /* replays standard input, which is a file, to standard error */
        desc->flags |=
            RETICK_IGNORE_ENVIRONMENT | RETICK_NO_THREADS | RETICK_NO_SIMD | RETICK_FULL_HASHES;
        desc->level = RETICK_LEVEL_DUMPS;
        desc->every = 2;
        desc->snapshot_every = 8;
        desc->allocator = (retick_allocator){allocate, release, bytes_held};
        fseek(stdin, 0, SEEK_END);
        desc->io = (retick_io){write_output, read_input, (uint64_t)ftell(stdin), stderr};
    }
    desc->path = getenv("FROZEN_PATH");
    desc->replay_path = getenv("FROZEN_REPLAY_PATH");
}

int main(int argc, char **argv)
{
    static game self;
    retick_desc desc = {0};
    int64_t bytes_held = 0;
    (void)argc;
    self.options = argv;
    if (has(&self, "nested")) {
        return party_play((party_options){has(&self, "bug"), has(&self, "fail"),
                                          has(&self, "fail-tree"), getenv("FROZEN_REPORT")});
    }
    describe(&self, &desc, &bytes_held);
    self.recorder = retick_open(&desc);
    world_define(self.recorder, &self.tables);

    uint32_t seed = retick_replaying(self.recorder) ? 1 : SEED;
    retick_input(self.recorder, self.tables.settings, &seed, 1, 1, sizeof seed);
    world_create(&self.state, seed);
    self.state.frame = FIRST_FRAME;
    while (has(&self, "late-join") && self.state.frame < TROUBLE_FRAME) {
        world_step(&self.state, NULL, 0, 0);
    }
    play(&self);

    const char *message = NULL;
    const int status = retick_status(self.recorder, &message);
    const int is_sound = message && retick_version()[0] >= '1';
    const int result = retick_close(self.recorder);
    return is_sound && status == result && bytes_held == 0 ? result : 100;
}
