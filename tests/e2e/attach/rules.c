/* The rules of the game in host.c, which is linked with them or loads them as a plug-in. */
#include <stdlib.h>

typedef struct pad {
    int dx;
    unsigned char buttons;
} pad;

typedef struct hero {
    int x;
    int jumps;
} hero;

pad joypad;
hero player;

__attribute__((noinline)) void advance(void)
{
    player.x += joypad.dx;
    player.jumps += joypad.buttons & 1;
#ifdef CHANGED
    player.x += player.jumps == 3; /* CHANGED */
#endif
}

void press(int key)
{
    joypad = (pad){key % 5, (unsigned char)key};
}
