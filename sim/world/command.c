/* Reads the values of retick-world's options. */
#include "sim/world/command.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sim/world/text.h"

bool world_parse_number(const char *text, double *number)
{
    char *end = NULL;
    *number = strtod(text, &end);
    return end != text && *end == '\0' && isfinite(*number) && strpbrk(text, "xX") == NULL;
}

bool world_option_number(const sim_arguments *arguments, size_t option, double low, double high,
                         double *number, sim_error *error)
{
    const char *text = arguments->values[option];
    if (text != NULL && (!world_parse_number(text, number) || *number < low || *number > high)) {
        return sim_fail(error, "%s takes a number from %.10g to %.10g, not '%s'",
                        arguments->options[option].name, low, high, text);
    }
    return true;
}

bool world_option_whole(const sim_arguments *arguments, size_t option, uint32_t low, uint32_t high,
                        uint32_t *number, sim_error *error)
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

bool world_option_word(const sim_arguments *arguments, size_t option, const char *const *words,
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

bool world_option_pair(const sim_arguments *arguments, size_t option, uint32_t pair[2],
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
