/* One player's process: input delay, prediction and rollback over UDP, watched by retick. */
#ifndef NETPLAY_PEER_H
#define NETPLAY_PEER_H

#include <stdbool.h>
#include <stdint.h>

typedef struct peer_options {
    uint32_t player;
    int socket; /* connected to the other player */
    const char *log_path;
    bool fixed;
} peer_options;

/* Plays a match. Returns 0, 1 if the peers desynced, or 2 for trouble. */
int peer_play(const peer_options *options);

#endif
