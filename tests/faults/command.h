/* Runs a retick command inside this process, which is far cheaper than starting one. */
#ifndef TESTS_FAULTS_COMMAND_H
#define TESTS_FAULTS_COMMAND_H

#include "record/base/bytes.h"

enum { COMMAND_OUTPUT_SIZE = 1 << 18 };

/* The texts are valid until the next command. */
typedef struct command_result {
    int code;
    const char *out;
    const char *err;
    size_t out_size;
    size_t err_size;
} command_result;

/* `words` follow "retick", and end in null. Standard output takes `room` bytes, at most
 * COMMAND_OUTPUT_SIZE, and then fails as a full disk does. */
command_result command_run_within(const char *const *words, size_t room);

static inline command_result command_run(const char *const *words)
{
    return command_run_within(words, COMMAND_OUTPUT_SIZE);
}

#define COMMAND(...) command_run((const char *const[]){__VA_ARGS__, NULL})

/* Whether both streams are UTF-8 without control codes, line breaks and tabs aside. */
bool command_printed_text(const command_result *result);

/* Whether standard output is one JSON value. */
bool command_printed_json(const command_result *result);

#endif
