/* A game's logic in a shared library or a DLL, for host.c. */
#include "tests/e2e/survival/match.h"

#include <stdlib.h>

#if defined(_WIN32)
#define EXPORTED __declspec(dllexport)
#else
#define EXPORTED
#endif

EXPORTED void *plugin_open(int closes_at_exit);
EXPORTED int plugin_play(void *recorder, int first, int end);
EXPORTED int plugin_close(void *recorder);

static retick_recorder *own;

static void close_own(void)
{
    retick_close(own);
}

void *plugin_open(int closes_at_exit)
{
    own = match_open("last-match.rtk", 0);
    if (closes_at_exit) {
        atexit(close_own);
    }
    return own;
}

int plugin_play(void *recorder, int first, int end)
{
    return match_play(recorder, first, end);
}

int plugin_close(void *recorder)
{
    return retick_close(recorder);
}
