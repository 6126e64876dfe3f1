/* A Chipmunk2D scene on the unmodified library. All that retick needs is in this file;
 * docs/integrate.md walks through it. */
#include "examples/chipmunk/scene.h"

#include <chipmunk/chipmunk_structs.h>
#include <retick.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_KICKS = 8, EXIT_USAGE = 2 };

typedef struct game {
    scene world;
    retick_table body_table;
} game;

/* The rows are Chipmunk's own structs, so bisect can watch the library write to them. */
static const retick_field body_fields[] = {
    RETICK_GIVEN_KEY("id"),
    RETICK_FIELD(cpBody, p.x, RETICK_F64, 0),
    RETICK_FIELD(cpBody, p.y, RETICK_F64, 0),
    RETICK_FIELD(cpBody, v.x, RETICK_F64, 0),
    RETICK_FIELD(cpBody, v.y, RETICK_F64, 0),
    RETICK_FIELD_NAMED(cpBody, a, "angle", RETICK_F64, 0),
    RETICK_FIELD_NAMED(cpBody, w, "spin", RETICK_F64, 0),
    RETICK_FIELD_NAMED(cpBody, transform.a, "cos", RETICK_F64, 0),
    RETICK_FIELD_NAMED(cpBody, transform.b, "sin", RETICK_F64, 0),
};

static const retick_field settings_fields[] = {
    RETICK_FIELD(settings, seed, RETICK_U32, 0),
    RETICK_FIELD(settings, bodies, RETICK_U32, 0),
    RETICK_FIELD(settings, steps, RETICK_U32, 0),
};

static const retick_field kick_fields[] = {
    RETICK_FIELD(kick, body, RETICK_U32, 0),
    RETICK_FIELD(kick, x, RETICK_I16, 0),
    RETICK_FIELD(kick, y, RETICK_I16, 0),
};

static void capture(retick_recorder *rt, void *user)
{
    const game *g = user;
    for (uint32_t i = 0; i < g->world.body_count; i++) {
        retick_row(rt, g->body_table, i, g->world.bodies[i]);
    }
}

static int play(settings chosen, int print)
{
    game g = {0};
    const retick_desc desc = {
        .size = sizeof desc, .program = "chipmunk-pile", .capture = capture, .user = &g};
    retick_recorder *rt = retick_open(&desc);
    g.body_table =
        retick_define(rt, "bodies", RETICK_STATE, body_fields, RETICK_COUNT(body_fields));
    const retick_table settings_table =
        retick_define(rt, "settings", RETICK_INPUT, settings_fields, RETICK_COUNT(settings_fields));
    const retick_table kick_table =
        retick_define(rt, "kicks", RETICK_INPUT, kick_fields, RETICK_COUNT(kick_fields));

    retick_input(rt, settings_table, &chosen, 1, 1, sizeof chosen);
    scene_init(&g.world, &chosen);

    uint32_t player = ~chosen.seed;
    for (uint32_t step = 0; step < chosen.steps && retick_begin(rt, step); step++) {
        kick kicks[MAX_KICKS];
        size_t count = player_poll(&player, g.world.body_count, kicks);
        count = retick_input(rt, kick_table, kicks, count, MAX_KICKS, sizeof(kick));
        retick_phase(rt, "kick");
        scene_kick(&g.world, kicks, count);
        retick_phase(rt, "step");
        scene_step(&g.world);
        retick_end(rt);
        if (print) {
            scene_print(&g.world, step);
        }
    }
    scene_free(&g.world);
    return retick_close(rt) == RETICK_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int read_number(const char *text, uint32_t *number)
{
    char *end = NULL;
    const unsigned long long value = text != NULL ? strtoull(text, &end, 10) : 0;
    *number = (uint32_t)value;
    return text != NULL && end != text && *end == '\0' && value <= UINT32_MAX;
}

int main(int argc, char **argv)
{
    settings chosen = {.seed = 1, .bodies = 200, .steps = 600};
    int print = 0;
    for (int i = 1; i < argc; i++) {
        uint32_t *number = strcmp(argv[i], "--seed") == 0     ? &chosen.seed
                           : strcmp(argv[i], "--bodies") == 0 ? &chosen.bodies
                           : strcmp(argv[i], "--steps") == 0  ? &chosen.steps
                                                              : NULL;
        if (strcmp(argv[i], "--print") == 0) {
            print = 1;
        } else if (number == NULL || !read_number(argv[++i], number)) {
            fprintf(stderr, "usage: %s [--seed N] [--bodies N] [--steps N] [--print]\n", argv[0]);
            return EXIT_USAGE;
        }
    }
    return play(chosen, print);
}
