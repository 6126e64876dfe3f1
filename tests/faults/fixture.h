/* Logs of the game as files, the game as a program, and a look into a command's JSON. */
#ifndef TESTS_FAULTS_FIXTURE_H
#define TESTS_FAULTS_FIXTURE_H

#include "tests/faults/command.h"
#include "tests/faults/game.h"
#include "tests/faults/trials.h"

/* Records without a worker, so that each frame is a chunk. */
void record_game(const char *path, game_plan plan);

/* The path of tests/faults/program/game.c, built. */
const char *game_program(void);

/* The member at a path such as "first.changes.0.field": a string's own text, any other value as
 * JSON, or "" if it is not there. Valid until the next call. */
const char *json_member(const command_result *result, const char *path);

bool json_member_is(const command_result *result, const char *path, const char *expected);

#endif
