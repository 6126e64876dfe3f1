/* Parses a command line against its command's table, which says in which member of rtk_arguments
 * each value goes. It then keeps the command's outputs off the files that the line names. */
#include "cli/command.h"

#include "cli/config.h"
#include "cli/print.h"
#include "record/base/limits.h"
#include "record/base/memory.h"
#include "support/os/output.h"
#include "support/text/escape.h"
#include "support/text/suggest.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char **values_of(const rtk_arguments *arguments, const rtk_option *option)
{
    return arguments->values + (size_t)(option - arguments->command->options) * arguments->stride;
}

const rtk_option *rtk_option_find(const rtk_command *command, const char *name, size_t length)
{
    for (size_t i = 0; i < command->option_count; i++) {
        const rtk_option *option = &command->options[i];
        if (strncmp(option->name, name, length) == 0 && option->name[length] == '\0') {
            return option;
        }
    }
    return NULL;
}

static const rtk_option *find_letter(const rtk_command *command, char letter)
{
    for (size_t i = 0; i < command->option_count; i++) {
        if (command->options[i].letter == letter) {
            return &command->options[i];
        }
    }
    return NULL;
}

_Static_assert(sizeof(retick_level) == sizeof(uint32_t) && sizeof(rtk_notation) == sizeof(uint32_t),
               "the number of a choice is stored in 32 bits");

static void store(rtk_arguments *arguments, size_t member, const void *value, size_t size)
{
    if (member != 0) {
        memcpy((char *)arguments + member, value, size);
    }
}

static bool store_integer(rtk_arguments *arguments, const rtk_option *option, const char *value,
                          rtk_error *error)
{
    const bool is_frame = option->kind == RTK_OPTION_FRAME;
    const int64_t least = is_frame ? -RTK_MAX_FRAME : option->kind == RTK_OPTION_POSITIVE;
    const int64_t most = is_frame ? RTK_MAX_FRAME : INT32_MAX;
    char *end = NULL;
    const int64_t number = strtoll(value, &end, 10);
    if (end == value || *end != '\0') {
        return RTK_FAIL(error, RETICK_ERROR_MISUSE, "--%s takes a whole number, not '%s'",
                        option->name, value);
    }
    if (number < least || number > most) {
        return RTK_FAIL(error, RETICK_ERROR_MISUSE,
                        "--%s must be from %" PRId64 " to %" PRId64 ", not %s", option->name, least,
                        most, value);
    }
    if (option->kind == RTK_OPTION_POSITIVE) {
        store(arguments, option->member, &(uint32_t){(uint32_t)number}, sizeof(uint32_t));
    } else {
        store(arguments, option->member, &number, sizeof number);
    }
    return true;
}

static bool store_real(rtk_arguments *arguments, const rtk_option *option, const char *value,
                       rtk_error *error)
{
    char *end = NULL;
    const double number = strtod(value, &end);
    store(arguments, option->member, &number, sizeof number);
    return (end != value && *end == '\0' && isfinite(number) && number >= 0) ||
           RTK_FAIL(error, RETICK_ERROR_MISUSE, "--%s takes a number from 0 up, not '%s'",
                    option->name, value);
}

static bool store_choice(rtk_arguments *arguments, const rtk_option *option, const char *value,
                         rtk_error *error)
{
    const char *choice = option->value;
    for (uint32_t number = option->first_number; *choice != '\0'; number++) {
        const size_t length = strcspn(choice, "|");
        if (strncmp(choice, value, length) == 0 && value[length] == '\0') {
            store(arguments, option->member, (const void *)&value, sizeof value);
            store(arguments, option->number, &number, sizeof number);
            return true;
        }
        choice += length + (choice[length] == '|' ? 1 : 0);
    }
    return RTK_FAIL(error, RETICK_ERROR_MISUSE, "--%s takes one of %s, not '%s'", option->name,
                    option->value, value);
}

/* Checks the last of an option's `count` values, and stores it. */
static bool store_value(rtk_arguments *arguments, const rtk_option *option, size_t count,
                        rtk_error *error)
{
    const char **values = values_of(arguments, option);
    const char *value = values[count - 1];
    store(arguments, option->given, &(bool){true}, sizeof(bool));
    store(arguments, option->count, &count, sizeof count);
    switch (option->kind) {
    case RTK_OPTION_CHOICE:
        return store_choice(arguments, option, value, error);
    case RTK_OPTION_FRAME:
    case RTK_OPTION_COUNT:
    case RTK_OPTION_POSITIVE:
        return store_integer(arguments, option, value, error);
    case RTK_OPTION_REAL:
        return store_real(arguments, option, value, error);
    default:
        store(arguments, option->member, option->count != 0 ? (void *)&values : (void *)&value,
              sizeof value);
        return option->kind != RTK_OPTION_PATH || *value != '\0' ||
               RTK_FAIL(error, RETICK_ERROR_MISUSE, "--%s takes a path, not nothing", option->name);
    }
}

static bool refuse_option(const rtk_command *command, const char *word, rtk_error *error)
{
    rtk_suggestion suggestion = {.typed = word + strspn(word, "-")};
    for (size_t i = 0; i < command->option_count; i++) {
        rtk_suggestion_offer(&suggestion, command->options[i].name);
    }
    rtk_suggestion_offer(&suggestion, "help");
    if (suggestion.best != NULL) {
        return RTK_FAIL(error, RETICK_ERROR_MISUSE, "%s has no option %s; did you mean --%s?",
                        command->name, word, suggestion.best);
    }
    return RTK_FAIL(error, RETICK_ERROR_MISUSE, "%s has no option %s%s", command->name, word,
                    command->program < RTK_PROGRAM_OPTIONAL
                        ? ""
                        : "; put a program and its own options after --");
}

/* Takes the option at `*words`, and leaves that at its last word. */
static bool take_option(rtk_arguments *arguments, const char *const **words, rtk_error *error)
{
    const char *word = **words;
    const rtk_option *option = NULL;
    const char *value = NULL;
    if (word[1] == '-') {
        const size_t length = strcspn(word + 2, "=");
        option = rtk_option_find(arguments->command, word + 2, length);
        value = word[2 + length] == '=' ? word + 3 + length : NULL;
    } else if (word[2] == '\0' ||
               rtk_option_find(arguments->command, word + 1, strlen(word + 1)) == NULL) {
        option = find_letter(arguments->command, word[1]);
        value = word[2] != '\0' ? word + 2 : NULL;
    }
    if (option == NULL) {
        return refuse_option(arguments->command, word, error);
    }
    const bool is_flag = option->kind == RTK_OPTION_FLAG;
    if (is_flag && value != NULL) {
        return RTK_FAIL(error, RETICK_ERROR_MISUSE, "--%s takes no value", option->name);
    }
    if (!is_flag && value == NULL) {
        value = *++*words;
        if (value == NULL || strcmp(value, "--") == 0) {
            return RTK_FAIL(error, RETICK_ERROR_MISUSE, "%s needs a value: %s %s", word, word,
                            option->value);
        }
    }
    const char **values = values_of(arguments, option);
    size_t count = 0;
    while (values[count] != NULL) {
        count++;
    }
    if (count > 0 && !is_flag && option->count == 0) {
        return RTK_FAIL(error, RETICK_ERROR_MISUSE, "--%s is given twice", option->name);
    }
    values[count] = is_flag ? "" : value;
    return store_value(arguments, option, count + 1, error);
}

static bool check_whole(const rtk_arguments *arguments, rtk_error *error)
{
    const rtk_command *command = arguments->command;
    if (arguments->operand_count > command->max_operands) {
        return RTK_FAIL(error, RETICK_ERROR_MISUSE, "%s did not expect '%s'%s", command->name,
                        arguments->operands[command->max_operands],
                        command->program < RTK_PROGRAM_OPTIONAL ? "" : "; put a program after --");
    }
    if (arguments->operand_count < command->min_operands) {
        return RTK_FAIL(error, RETICK_ERROR_MISUSE, "%s is missing an operand", command->name);
    }
    for (size_t i = 0; i < command->option_count; i++) {
        const rtk_option *option = &command->options[i];
        if (option->required && *values_of(arguments, option) == NULL) {
            return RTK_FAIL(error, RETICK_ERROR_MISUSE, "%s needs --%s %s", command->name,
                            option->name, option->value != NULL ? option->value : "");
        }
    }
    if (command->program == RTK_PROGRAM_REQUIRED && arguments->program == NULL) {
        return RTK_FAIL(error, RETICK_ERROR_MISUSE, "%s needs a program to run, after --",
                        command->name);
    }
    if (arguments->json && arguments->markdown) {
        return RTK_FAIL(error, RETICK_ERROR_MISUSE, "choose one of --json and --markdown");
    }
    return true;
}

/* Any word of a shell command line may be a file that it needs, as may the value in NAME=VALUE. */
static bool protect_words(const char *line, rtk_error *error)
{
    rtk_buffer word = {0};
    char quote = 0;
    const char *equals = strchr(line, '=');
    bool ok = rtk_outputs_protect(line, error) &&
              (equals == NULL || rtk_outputs_protect(equals + 1, error));
    for (const char *at = line; ok && (at == line || at[-1] != '\0'); at++) {
        if (*at == '\0' || (quote == 0 && strchr(" \t\n=;&|<()", *at) != NULL)) {
            ok = rtk_outputs_protect(rtk_buffer_string(&word), error);
            word.size = 0;
        } else if (quote == 0 && (*at == '"' || *at == '\'')) {
            quote = *at;
        } else if (*at == quote) {
            quote = 0;
        } else {
            rtk_put_u8(&word, (uint8_t)*at);
        }
    }
    ok = ok && (!word.failed || RTK_FAIL_MEMORY(error));
    rtk_buffer_free(&word);
    return ok;
}

/* Keeps every output of the command off the files that its command line names. */
static bool protect_inputs(const rtk_arguments *arguments, rtk_error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < arguments->operand_count; i++) {
        ok = rtk_outputs_protect(arguments->operands[i], error);
    }
    for (size_t i = 0; ok && i < arguments->program_count; i++) {
        ok = protect_words(arguments->program[i], error);
    }
    for (size_t i = 0; ok && i < arguments->command->option_count; i++) {
        const rtk_option *option = &arguments->command->options[i];
        for (const char **value = values_of(arguments, option); ok && *value != NULL; value++) {
            if (option->kind == RTK_OPTION_PATH) {
                ok = rtk_outputs_protect_option(*value, error);
            } else if (option->kind == RTK_OPTION_COMMAND) {
                ok = protect_words(*value, error);
            }
        }
    }
    return ok;
}

/* How many words an option --config takes here: none if this is no such option. */
static size_t config_words(const char *const *at, const char **path)
{
    static const char name[] = "--config=";
    if (strncmp(*at, name, strlen(name)) == 0) {
        *path = *at + strlen(name);
        return 1;
    }
    *path = at[1];
    return strcmp(*at, "--config") == 0 && at[1] != NULL ? 2 : 0;
}

static bool read_config(rtk_arguments *arguments, const char *const *words, rtk_error *error)
{
    for (; *words != NULL && strcmp(*words, "--") != 0; words++) {
        const char *path = NULL;
        if (config_words(words, &path) == 0) {
            continue;
        }
        if (arguments->config != NULL) {
            return RTK_FAIL(error, RETICK_ERROR_MISUSE, "--config is given twice");
        }
        arguments->config = rtk_allocate(NULL, sizeof *arguments->config);
        if (arguments->config == NULL) {
            return RTK_FAIL_MEMORY(error);
        }
        if (!rtk_config_read(arguments->config, path, arguments->command, error) ||
            !rtk_outputs_protect(path, error)) {
            return false;
        }
    }
    return true;
}

/* The command line wins, but for options that may be repeated; and so does a later line. */
static bool take_config(rtk_arguments *arguments, rtk_error *error)
{
    rtk_config *config = arguments->config;
    const rtk_command *command = arguments->command;
    const bool has_program = arguments->program != NULL;
    for (size_t i = config->settings.count; i-- > 0;) {
        const char *const word[] = {config->settings.items[i], NULL};
        const char *const *at = word;
        const rtk_option *option = rtk_option_find(command, *word + 2, strcspn(*word + 2, "="));
        const bool is_replaced = has_program && option->kind == RTK_OPTION_COMMAND;
        if (!is_replaced && (option->count != 0 || *values_of(arguments, option) == NULL) &&
            !take_option(arguments, &at, error)) {
            rtk_error_prefix(error, "%s", config->path);
            return false;
        }
    }
    const bool has_operands = arguments->operand_count > 0;
    for (size_t i = 0; !has_operands && i < config->operands.count && i < command->max_operands;
         i++) {
        arguments->operands[arguments->operand_count++] = config->operands.items[i];
    }
    const bool has_sides = arguments->sides[RTK_LEFT] != NULL || arguments->platforms.count > 0;
    if (!has_program && !has_sides && command->program >= RTK_PROGRAM_OPTIONAL &&
        config->program.count > 0) {
        arguments->program_count = config->program.count;
        if (!rtk_paths_add(&config->program, "", error)) {
            return false;
        }
        config->program.items[arguments->program_count] = NULL;
        arguments->program = config->program.items;
    }
    return true;
}

bool rtk_arguments_init(rtk_arguments *arguments, const rtk_command *command,
                        const char *const *words, rtk_error *error)
{
    size_t count = 0;
    while (words[count] != NULL) {
        count++;
    }
    *arguments = (rtk_arguments){.command = command, .stride = count + 1};
    if (!read_config(arguments, words, error)) {
        return false;
    }
    if (arguments->config != NULL) {
        arguments->stride += arguments->config->settings.count + arguments->config->operands.count;
    }
    const size_t row_size = arguments->stride * sizeof(const char *);
    arguments->operands = rtk_allocate(NULL, row_size);
    arguments->values = rtk_allocate(NULL, row_size * (command->option_count + 1));
    if (arguments->operands == NULL || arguments->values == NULL) {
        return RTK_FAIL_MEMORY(error);
    }
    arguments->compare.progress = arguments->opening.progress = rtk_progress_bar();
    for (size_t i = 0; i < command->option_count; i++) {
        const rtk_option *option = &command->options[i];
        if (option->kind == RTK_OPTION_REAL) {
            store(arguments, option->member, &option->otherwise, sizeof option->otherwise);
        }
    }
    bool options_ended = false;
    for (const char *const *at = words; *at != NULL; at++) {
        const char *word = *at;
        if (options_ended || word[0] != '-' || word[1] == '\0') {
            arguments->operands[arguments->operand_count++] = word;
        } else if (config_words(at, &word) > 0) {
            at += config_words(at, &word) - 1;
        } else if (strcmp(*at, "--") != 0) {
            if (!take_option(arguments, &at, error)) {
                return false;
            }
        } else if (command->program == RTK_PROGRAM_NONE ||
                   (command->program == RTK_PROGRAM_WITH_BUILDS && arguments->builds == NULL)) {
            options_ended = true;
        } else {
            arguments->program = at[1] != NULL ? at + 1 : NULL;
            arguments->program_count = count - (size_t)(at + 1 - words);
            break;
        }
    }
    if (arguments->config != NULL && !take_config(arguments, error)) {
        return false;
    }
    rtk_text_options *text = &arguments->opening.text;
    text->ignore = arguments->compare.ignore;
    text->ignore_count = arguments->compare.ignore_count;
    text->counts_ulps = arguments->compare.tolerance_ulps > 0;
    return check_whole(arguments, error) && protect_inputs(arguments, error);
}

void rtk_arguments_free(rtk_arguments *arguments)
{
    rtk_outputs_forget_inputs();
    if (arguments->config != NULL) {
        rtk_config_free(arguments->config);
        rtk_release(NULL, arguments->config);
    }
    rtk_release(NULL, (void *)arguments->operands);
    rtk_release(NULL, (void *)arguments->values);
    *arguments = (rtk_arguments){0};
}

void rtk_put_given_options(rtk_buffer *out, const rtk_arguments *arguments, const char *names)
{
    for (; *names != '\0'; names += strspn(names, " ")) {
        const rtk_option *option = rtk_option_find(arguments->command, names, strcspn(names, " "));
        for (const char **value = option != NULL ? values_of(arguments, option) : NULL;
             value != NULL && *value != NULL; value++) {
            rtk_put_format(out, " --%s%s", option->name,
                           option->kind != RTK_OPTION_FLAG ? " " : "");
            if (option->kind != RTK_OPTION_FLAG) {
                rtk_put_escaped(out, rtk_span_of(*value), RTK_ESCAPE_SHELL);
            }
        }
        names += strcspn(names, " ");
    }
}
