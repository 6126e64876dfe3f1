/* Two processes play one match over loopback UDP, and catch their desync as it happens.
 *
 *   netplay [--fixed]              writes player0.rtk and player1.rtk in the current folder
 *   netplay [--fixed] --as 0|1     one player alone, for `retick replay` and `retick bisect` */
#include "peer.h"

#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* Two sockets on ports that the system picks, connected to each other. */
static bool connect_players(int sockets[2])
{
    struct sockaddr_in addresses[2];
    for (int i = 0; i < 2; i++) {
        addresses[i] = (struct sockaddr_in){.sin_family = AF_INET};
        addresses[i].sin_addr.s_addr = htonl(INADDR_LOOPBACK);
        struct sockaddr *address = (struct sockaddr *)&addresses[i];
        socklen_t size = sizeof addresses[i];
        sockets[i] = socket(AF_INET, SOCK_DGRAM, 0);
        if (sockets[i] < 0 || bind(sockets[i], address, size) != 0 ||
            getsockname(sockets[i], address, &size) != 0) {
            return false;
        }
    }
    return connect(sockets[0], (struct sockaddr *)&addresses[1], sizeof addresses[1]) == 0 &&
           connect(sockets[1], (struct sockaddr *)&addresses[0], sizeof addresses[0]) == 0;
}

static int play_both(bool fixed)
{
    int sockets[2];
    const pid_t child = connect_players(sockets) ? fork() : -1;
    if (child < 0) {
        perror("netplay");
        return 2;
    }
    if (child == 0) {
        return peer_play(&(peer_options){1, sockets[1], "player1.rtk", fixed});
    }
    const int ours = peer_play(&(peer_options){0, sockets[0], "player0.rtk", fixed});
    int status = 0;
    waitpid(child, &status, 0);
    const int theirs = WIFEXITED(status) ? WEXITSTATUS(status) : 2;
    if (ours == 1 && theirs == 1) {
        printf("now try: retick diff player0.rtk player1.rtk\n");
    }
    return ours > theirs ? ours : theirs;
}

int main(int argc, char **argv)
{
    const bool fixed = argc > 1 && strcmp(argv[1], "--fixed") == 0;
    const int next = fixed ? 2 : 1;
    if (argc == next && getenv("RETICK_REPLAY") == NULL) {
        return play_both(fixed);
    }
    if (argc == next + 2 && strcmp(argv[next], "--as") == 0 &&
        (strcmp(argv[next + 1], "0") == 0 || strcmp(argv[next + 1], "1") == 0)) {
        return peer_play(&(peer_options){argv[next + 1][0] == '1', -1, NULL, fixed});
    }
    fprintf(stderr, "usage: netplay [--fixed] [--as 0|1]\nA replay needs --as.\n");
    return 2;
}
