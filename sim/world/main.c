/* retick-world: proves a world from a height map, kneads it, and bakes it for play. */
#include <retick.h>
#include <string.h>

#include "sim/world/command.h"

enum { EXIT_DONE = 0, EXIT_TROUBLE = 2, FLAG_WIDTH = 24 };

static const world_command *const commands[] = {
    &world_prove_command, &world_knead_command,  &world_at_command,
    &world_bake_command,  &world_report_command,
};

static void print_commands(const sim_help *help)
{
    sim_help_section(help, "Synopsis", true);
    sim_help_lines(help, "usage: retick-world COMMAND [ARGUMENT...]\n\n");
    for (size_t index = 0; index < RETICK_COUNT(commands); index++) {
        const char *about = commands[index]->about;
        sim_help_lines(help, "  %-7s %.*s\n", commands[index]->name, (int)strcspn(about, "\n"),
                       about);
    }
    sim_help_lines(help, "\n'retick-world COMMAND --help' lists a command's options.\n");
}

static void print_command(const sim_help *help, const world_command *command)
{
    sim_help_section(help, command->name, true);
    const char *lead = "usage:";
    for (const char *form = command->usage; *form != '\0'; lead = "      ") {
        const size_t length = strcspn(form, "\n");
        sim_help_lines(help, "%s retick-world %s %.*s\n", lead, command->name, (int)length, form);
        form += length + (form[length] == '\n');
    }
    sim_help_lines(help, "\n%s\n%s", command->about, help->is_man ? "" : "\n");
    sim_help_flags(help, FLAG_WIDTH, command->options);
}

static void print_man_page(void)
{
    const sim_help man =
        sim_help_begin_man("retick-world", "make a world for retick-sim from a height map");
    print_commands(&man);
    for (size_t index = 0; index < RETICK_COUNT(commands); index++) {
        print_command(&man, commands[index]);
    }
    sim_help_section(&man, "See also", true);
    sim_help_lines(&man, "retick(1), retick-sim(1)\n");
}

static bool asks_for_help(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static bool run_command(const world_command *command, int count, char **words, sim_error *error)
{
    for (int at = 1; at < count && strcmp(words[at], "--") != 0; at++) {
        if (asks_for_help(words[at])) {
            print_command(&(sim_help){.out = stdout}, command);
            return true;
        }
    }
    sim_arguments arguments;
    if (!sim_parse_arguments(command->options, command->most_operands, count, words, &arguments,
                             error)) {
        return false;
    }
    if (arguments.operand_count < command->fewest_operands) {
        return sim_fail(error, "too few arguments; usage: retick-world %s %.*s", command->name,
                        (int)strcspn(command->usage, "\n"), command->usage);
    }
    return command->run(&arguments, error);
}

static bool run(int count, char **words, sim_error *error)
{
    if (asks_for_help(words[0]) || strcmp(words[0], "help") == 0) {
        print_commands(&(sim_help){.out = stdout});
        return true;
    }
    if (strcmp(words[0], "--man") == 0) {
        print_man_page();
        return true;
    }
    if (strcmp(words[0], "--version") == 0) {
        printf("retick-world %s\n", RETICK_VERSION);
        return true;
    }
    for (size_t index = 0; index < RETICK_COUNT(commands); index++) {
        if (strcmp(words[0], commands[index]->name) == 0) {
            return run_command(commands[index], count, words, error);
        }
    }
    return sim_fail(error, "unknown command '%s'; see 'retick-world --help'", words[0]);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_commands(&(sim_help){.out = stderr});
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
