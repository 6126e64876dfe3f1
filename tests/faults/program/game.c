/* The game as a program. Its switches: bug, rollback, long, and text=TEXT. It prints how far it
 * came, and exits with 0 whatever became of its recorder. */
#include "tests/faults/game.h"

#include <inttypes.h>
#include <stdio.h>

static void complain(int result, const char *message, void *user)
{
    (void)user;
    fprintf(stderr, "recorder: %d: %s\n", result, message);
}

int main(int count, char **words)
{
    static const char text_switch[] = "text=";
    game_plan plan = {.desc = {.log = complain}};
    for (int i = 1; i < count; i++) {
        plan.bug = strcmp(words[i], "bug") == 0 ? GAME_BUG_VALUE : plan.bug;
        plan.rolls_back |= strcmp(words[i], "rollback") == 0;
        if (strcmp(words[i], "long") == 0) {
            plan.frames = GAME_MOST_FRAMES;
            plan.units = GAME_MOST_UNITS / 2;
        }
        if (strncmp(words[i], text_switch, strlen(text_switch)) == 0) {
            plan.text = words[i] + strlen(text_switch);
        }
    }
    game_outcome outcome = game_play(&plan);
    printf("played %" PRId64 " frames\n", outcome.frames);
    rtk_buffer_free(&outcome.log);
    return 0;
}
