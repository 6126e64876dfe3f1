#include "peer.h"

#include "game.h"

#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>

enum {
    FRAMES = 1200,
    INPUT_DELAY = 2,
    MOST_PREDICTED = 8,
    CHECKSUM_LAG = 120, /* checksums travel two seconds late, as they might over a slow channel */
    HISTORY = 240,
    WINDOW = 32, /* each packet repeats this many frames, so that a lost one does not matter */
    RESEND_MILLISECONDS = 20,
    MOST_RESENDS = 1500,
    FAREWELLS = 5
};

/* Both ends are the same program on one machine; a real game would serialise this. */
typedef struct packet {
    int64_t inputs_end; /* `thrust` is for the frames just before this */
    int64_t checksums_end;
    int8_t thrust[WINDOW];
    uint64_t checksums[WINDOW];
} packet;

typedef struct peer {
    peer_options options;
    retick_recorder *recorder;
    retick_table ships;
    retick_table coins;
    retick_table thrusts;
    game state;
    game saved[MOST_PREDICTED + 1]; /* before each frame that may be rolled back */
    int8_t thrust[FRAMES + INPUT_DELAY][PLAYERS];
    int64_t local_end; /* inputs are known for the frames before these */
    int64_t remote_end;
    int64_t checksums_heard;
    uint32_t rollbacks;
    bool desynced;
} peer;

static const retick_field ship_fields[] = {
    RETICK_FIELD(ship, player, RETICK_U32, RETICK_KEY),
    RETICK_FIELD(ship, position, RETICK_I32, 0),
    RETICK_FIELD(ship, speed, RETICK_I32, 0),
    RETICK_FIELD(ship, score, RETICK_U32, 0),
};
static const retick_field coin_fields[] = {RETICK_FIELD_COLUMN("position", int32_t, RETICK_I32, 0)};
static const retick_field thrust_fields[] = {RETICK_FIELD_COLUMN("thrust", int8_t, RETICK_I8, 0)};

static void capture(retick_recorder *recorder, void *user)
{
    const peer *self = user;
    retick_rows(recorder, self->ships, self->state.ships, PLAYERS, sizeof(ship));
    retick_rows(recorder, self->coins, self->state.coins, COINS, sizeof(int32_t));
}

static void report_desync(const retick_desync *desync, void *user)
{
    peer *self = user;
    self->desynced = true;
    printf("player %u: frame %lld differs from player %u's, noticed at frame %lld\n",
           self->options.player, (long long)desync->frame, desync->peer,
           (long long)self->state.frame);
}

/* Stands in for a joystick: mostly forwards, changing its mind every few frames. */
static int8_t read_joystick(uint32_t player, int64_t frame)
{
    const uint32_t mood = ((uint32_t)frame / 7 + player * 1000) * 2654435761U >> 29;
    return (int8_t)(mood < 2 ? -1 : mood > 3);
}

static bool simulate_frame(peer *self)
{
    const int64_t frame = self->state.frame;
    const uint32_t other = 1 - self->options.player;
    if (frame >= self->remote_end) {
        self->thrust[frame][other] =
            self->thrust[self->remote_end - 1][other]; /* predict a repeat */
    }
    self->saved[frame % (MOST_PREDICTED + 1)] = self->state;
    if (!retick_begin(self->recorder, frame)) {
        return false;
    }
    retick_input(self->recorder, self->thrusts, self->thrust[frame], PLAYERS, PLAYERS,
                 sizeof(int8_t));
    game_step(&self->state, self->thrust[frame], self->options.player, self->options.fixed,
              self->recorder);
    retick_end(self->recorder);
    self->state.frame++;
    return true;
}

static void send_packet(const peer *self)
{
    const int64_t final_end =
        self->remote_end < self->state.frame ? self->remote_end : self->state.frame;
    packet out = {.inputs_end = self->local_end, .checksums_end = final_end - CHECKSUM_LAG};
    for (int64_t i = 0; i < WINDOW; i++) {
        if (out.inputs_end - WINDOW + i >= 0) {
            out.thrust[i] = self->thrust[out.inputs_end - WINDOW + i][self->options.player];
        }
        retick_checksum(self->recorder, out.checksums_end - WINDOW + i, &out.checksums[i]);
    }
    send(self->options.socket, &out, sizeof out, 0);
}

/* Takes the other player's inputs, and rolls back to the first that was predicted wrongly. */
static void take_inputs(peer *self, const packet *in)
{
    const uint32_t other = 1 - self->options.player;
    const int64_t present = self->state.frame;
    int64_t wrong = present;
    for (; self->remote_end < in->inputs_end && self->remote_end >= in->inputs_end - WINDOW &&
           self->remote_end < FRAMES;
         self->remote_end++) {
        const int8_t actual = in->thrust[self->remote_end - in->inputs_end + WINDOW];
        if (self->remote_end < wrong && self->thrust[self->remote_end][other] != actual) {
            wrong = self->remote_end;
        }
        self->thrust[self->remote_end][other] = actual;
    }
    if (wrong < present) {
        self->state = self->saved[wrong % (MOST_PREDICTED + 1)];
        self->rollbacks++;
    }
    while (self->state.frame < present && simulate_frame(self)) {
    }
    retick_confirm(self->recorder, self->remote_end - 1);
}

static void take_checksums(peer *self, const packet *in)
{
    for (; self->checksums_heard < in->checksums_end && self->checksums_heard < FRAMES;
         self->checksums_heard++) {
        const int64_t at = self->checksums_heard - in->checksums_end + WINDOW;
        if (at >= 0) {
            retick_peer_checksum(self->recorder, 1 - self->options.player, self->checksums_heard,
                                 in->checksums[at]);
        }
    }
}

static bool receive_packet(peer *self)
{
    struct pollfd waiting = {.fd = self->options.socket, .events = POLLIN};
    for (uint32_t resends = 0; resends < MOST_RESENDS; resends++) {
        packet in;
        if (poll(&waiting, 1, RESEND_MILLISECONDS) > 0 &&
            recv(waiting.fd, &in, sizeof in, 0) == sizeof in) {
            take_inputs(self, &in);
            take_checksums(self, &in);
            return true;
        }
        send_packet(self);
    }
    return false;
}

static bool play_match(peer *self)
{
    bool connected = true;
    while (connected && (self->state.frame < FRAMES || self->remote_end < FRAMES)) {
        if (self->state.frame == FRAMES || self->state.frame - self->remote_end >= MOST_PREDICTED) {
            connected = receive_packet(self);
            continue;
        }
        self->thrust[self->local_end][self->options.player] =
            read_joystick(self->options.player, self->local_end);
        self->local_end++;
        if (!simulate_frame(self)) {
            break; /* a tool's frame window is over */
        }
        send_packet(self);
    }
    for (uint32_t i = 0; i < FAREWELLS; i++) {
        send_packet(self);
    }
    return connected;
}

int peer_play(const peer_options *options)
{
    peer self = {.options = *options, .local_end = INPUT_DELAY, .remote_end = INPUT_DELAY};
    const retick_desc desc = {.size = sizeof desc,
                              .program = "netplay",
                              .match = "loopback",
                              .peer = options->player == 0 ? "0" : "1",
                              .path = options->log_path,
                              .flags = RETICK_ROLLBACK,
                              .history_frames = HISTORY,
                              .capture = capture,
                              .desync = report_desync,
                              .user = &self};
    self.recorder = retick_open(&desc);
    self.ships =
        retick_define(self.recorder, "ships", RETICK_STATE, ship_fields, RETICK_COUNT(ship_fields));
    self.coins = retick_define(self.recorder, "coins", RETICK_STATE, coin_fields, 1);
    self.thrusts = retick_define(self.recorder, "thrusts", RETICK_INPUT, thrust_fields, 1);
    game_start(&self.state);

    bool played = true;
    if (retick_replaying(self.recorder)) {
        while (self.state.frame < FRAMES && simulate_frame(&self)) { /* the log has all inputs */
        }
    } else if (options->socket >= 0) {
        played = play_match(&self);
        printf("player %u: %lld frames, %u rollbacks\n", options->player,
               (long long)self.state.frame, self.rollbacks);
    }
    if (!played) {
        fprintf(stderr, "player %u: the other player has gone silent\n", options->player);
    }
    return retick_close(self.recorder) == RETICK_OK && played ? self.desynced : 2;
}
