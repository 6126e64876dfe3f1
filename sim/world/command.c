/* Parses retick-world's options. */
#include "sim/world/command.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sim/world/text.h"

static bool is_option(const char *word)
{
    return word[0] == '-' && word[1] != '\0' && !isdigit((unsigned char)word[1]);
}

/* Takes the option at `words[*at]`, and its value if that is the next word. */
static bool take_option(const world_command *command, int count, char *const *words, int *at,
                        world_arguments *arguments, sim_error *error)
{
    const char *word = strcmp(words[*at], "-o") == 0 ? "--output" : words[*at];
    const size_t length = strcspn(word, "=");
    for (size_t index = 0; command->options[index].name != NULL; index++) {
        const world_option *option = &command->options[index];
        if (strlen(option->name) != length || strncmp(option->name, word, length) != 0) {
            continue;
        }
        if (option->value == NULL) {
            arguments->values[index] = "";
            return word[length] == '\0' || sim_fail(error, "%s takes no value", option->name);
        }
        if (word[length] == '\0' && *at + 1 == count) {
            return sim_fail(error, "%s needs %s after it", words[*at], option->value);
        }
        arguments->values[index] = word[length] == '=' ? word + length + 1 : words[++*at];
        return true;
    }
    return sim_fail(error, "unknown option '%s'; see 'retick-world %s --help'", words[*at],
                    command->name);
}

bool world_parse_arguments(const world_command *command, int count, char *const *words,
                           world_arguments *arguments, sim_error *error)
{
    bool options_over = false;
    *arguments = (world_arguments){.options = command->options};
    for (int at = 0; at < count; at++) {
        if (!options_over && strcmp(words[at], "--") == 0) {
            options_over = true;
        } else if (!options_over && is_option(words[at])) {
            if (!take_option(command, count, words, &at, arguments, error)) {
                return false;
            }
        } else if (arguments->operand_count == command->most_operands) {
            return sim_fail(error, "unexpected argument '%s'; see 'retick-world %s --help'",
                            words[at], command->name);
        } else {
            arguments->operands[arguments->operand_count++] = words[at];
        }
    }
    if (arguments->operand_count < command->fewest_operands) {
        return sim_fail(error, "too few arguments; usage: retick-world %s %.*s", command->name,
                        (int)strcspn(command->usage, "\n"), command->usage);
    }
    return true;
}

void world_print_help(const world_command *command, FILE *out)
{
    enum { OPTION_COLUMN = 26 };
    const char *lead = "usage:";
    for (const char *form = command->usage; *form != '\0'; lead = "      ") {
        const size_t length = strcspn(form, "\n");
        fprintf(out, "%s retick-world %s %.*s\n", lead, command->name, (int)length, form);
        form += length + (form[length] == '\n');
    }
    fprintf(out, "\n%s\n\n", command->about);
    for (const world_option *option = command->options; option->name != NULL; option++) {
        const int width =
            fprintf(out, "  %s%s %s", strcmp(option->name, "--output") == 0 ? "-o, " : "",
                    option->name, option->value != NULL ? option->value : "");
        fprintf(out, "%*s %s\n", width < OPTION_COLUMN ? OPTION_COLUMN - width : 0, "",
                option->about);
    }
}

bool world_parse_number(const char *text, double *number)
{
    char *end = NULL;
    *number = strtod(text, &end);
    return end != text && *end == '\0' && isfinite(*number) && strpbrk(text, "xX") == NULL;
}

bool world_option_number(const world_arguments *arguments, size_t option, double low, double high,
                         double *number, sim_error *error)
{
    const char *text = arguments->values[option];
    if (text != NULL && (!world_parse_number(text, number) || *number < low || *number > high)) {
        return sim_fail(error, "%s takes a number from %.10g to %.10g, not '%s'",
                        arguments->options[option].name, low, high, text);
    }
    return true;
}

bool world_option_whole(const world_arguments *arguments, size_t option, uint32_t low,
                        uint32_t high, uint32_t *number, sim_error *error)
{
    double value = *number;
    if (!world_option_number(arguments, option, low, high, &value, error) ||
        value != floor(value)) {
        return sim_fail(error, "%s takes a whole number from %" PRIu32 " to %" PRIu32 ", not '%s'",
                        arguments->options[option].name, low, high, arguments->values[option]);
    }
    *number = (uint32_t)value;
    return true;
}

bool world_option_word(const world_arguments *arguments, size_t option, const char *const *words,
                       uint32_t count, uint32_t *index, sim_error *error)
{
    const char *text = arguments->values[option];
    if (text == NULL || text_find_word(text, words, count, index)) {
        return true;
    }
    char list[SIM_MESSAGE_SIZE];
    text_list_words(words, count, list, sizeof list);
    return sim_fail(error, "%s takes %s, not '%s'", arguments->options[option].name, list, text);
}

bool world_option_pair(const world_arguments *arguments, size_t option, uint32_t pair[2],
                       sim_error *error)
{
    enum { MOST_DIGITS = 9 };
    const char *text = arguments->values[option];
    if (text == NULL) {
        return true;
    }
    const size_t first = strspn(text, "0123456789");
    const char *rest = text[first] == 'x' || text[first] == ',' ? text + first + 1 : text;
    const size_t second = strspn(rest, "0123456789");
    if (first == 0 || first > MOST_DIGITS || second == 0 || second > MOST_DIGITS ||
        rest[second] != '\0') {
        return sim_fail(error, "%s takes whole numbers as %s, not '%s'",
                        arguments->options[option].name, arguments->options[option].value, text);
    }
    pair[0] = (uint32_t)strtoul(text, NULL, 10);
    pair[1] = (uint32_t)strtoul(rest, NULL, 10);
    return true;
}
