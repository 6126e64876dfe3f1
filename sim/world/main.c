/* retick-world: proves a world from a height map, kneads it, and bakes it for play. */
#include <retick.h>
#include <string.h>

#include "sim/world/command.h"

enum { EXIT_DONE = 0, EXIT_TROUBLE = 2 };

static const world_command *const commands[] = {
    &world_prove_command,
    &world_knead_command,
    &world_at_command,
    &world_bake_command,
};

static void print_commands(FILE *out)
{
    fputs("usage: retick-world COMMAND [ARGUMENT...]\n\n", out);
    for (size_t index = 0; index < RETICK_COUNT(commands); index++) {
        const char *about = commands[index]->about;
        fprintf(out, "  %-7s %.*s\n", commands[index]->name, (int)strcspn(about, "\n"), about);
    }
    fputs("\n'retick-world COMMAND --help' lists a command's options.\n", out);
}

static bool asks_for_help(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static bool run_command(const world_command *command, int count, char **words, sim_error *error)
{
    for (int at = 0; at < count && strcmp(words[at], "--") != 0; at++) {
        if (asks_for_help(words[at])) {
            world_print_help(command, stdout);
            return true;
        }
    }
    world_arguments arguments;
    return world_parse_arguments(command, count, words, &arguments, error) &&
           command->run(&arguments, error);
}

static bool run(int count, char **words, sim_error *error)
{
    if (asks_for_help(words[0]) || strcmp(words[0], "help") == 0) {
        print_commands(stdout);
        return true;
    }
    if (strcmp(words[0], "--version") == 0) {
        printf("retick-world %s\n", RETICK_VERSION);
        return true;
    }
    for (size_t index = 0; index < RETICK_COUNT(commands); index++) {
        if (strcmp(words[0], commands[index]->name) == 0) {
            return run_command(commands[index], count - 1, words + 1, error);
        }
    }
    return sim_fail(error, "unknown command '%s'; see 'retick-world --help'", words[0]);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_commands(stderr);
        return EXIT_TROUBLE;
    }
    sim_error error = {""};
    if (!run(argc - 1, argv + 1, &error)) {
        fprintf(stderr, "retick-world: %s\n", error.message);
        return EXIT_TROUBLE;
    }
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fputs("retick-world: cannot write to standard output\n", stderr);
        return EXIT_TROUBLE;
    }
    return EXIT_DONE;
}
