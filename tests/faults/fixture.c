#include "tests/faults/fixture.h"

#include <criterion/criterion.h>
#include <jansson.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

void record_game(const char *path, game_plan plan)
{
    plan.desc.path = path;
    plan.desc.flags |= RETICK_NO_THREADS;
    cr_assert_eq(game_play(&plan).result, RETICK_OK);
}

const char *game_program(void)
{
    static char path[PATH_MAX];
    const char *build = getenv("BUILD");
    cr_assert_not_null(build, "BUILD must name the build folder, as tests/run makes it");
    snprintf(path, sizeof path, "%s/tests/faults-game", build);
    return path;
}

const char *json_member(const command_result *result, const char *path)
{
    static char text[4096];
    json_t *root = json_loadb(result->out, result->out_size, 0, NULL);
    const json_t *value = root;
    while (*path != '\0') {
        const size_t length = strcspn(path, ".");
        value = json_is_array(value) ? json_array_get(value, strtoul(path, NULL, 10))
                                     : json_object_getn(value, path, length);
        path += length + (path[length] == '.');
    }
    memset(text, 0, sizeof text);
    if (json_is_string(value)) {
        snprintf(text, sizeof text, "%s", json_string_value(value));
    } else if (value != NULL) {
        json_dumpb(value, text, sizeof text - 1, JSON_ENCODE_ANY | JSON_COMPACT);
    }
    json_decref(root);
    return text;
}

bool json_member_is(const command_result *result, const char *path, const char *expected)
{
    return strcmp(json_member(result, path), expected) == 0;
}
