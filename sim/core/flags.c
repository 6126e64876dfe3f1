#include "sim/core/flags.h"

#include <assert.h>
#include <ctype.h>
#include <getopt.h>
#include <retick.h>
#include <stdarg.h>
#include <string.h>

enum { OPERAND = 1, LONG_FLAG = 256, TERM_SIZE = 64, LINES_SIZE = 2048 };

/* '-' hands over operands in order, and ':' silences getopt. Each digit is declared as a flag with
 * an optional value, so that a negative number comes back whole. */
static const char letters[] = "-:ho:0::1::2::3::4::5::6::7::8::9::";

/* The flag that a word names in full. getopt_long would take the start of a name too, and a script
 * that relied on that would break when a flag is added. */
static const sim_flag *find_flag(const sim_flag *flags, const char *word)
{
    if (strncmp(word, "-o", 2) == 0) {
        word = "--output";
    } else if (strcmp(word, "-h") == 0) {
        word = "--help";
    }
    const size_t length = strcspn(word, "=");
    for (const sim_flag *flag = flags; flag->name != NULL; flag++) {
        if (strncmp(flag->name, word, length) == 0 && flag->name[length] == '\0') {
            return flag;
        }
    }
    return NULL;
}

static bool take_flag(sim_arguments *arguments, const char *word, int result, sim_error *error)
{
    const sim_flag *flag = find_flag(arguments->options, word);
    if (flag == NULL) {
        return sim_fail(error, "unknown option: there is no flag '%s'; see --help", word);
    }
    if (result == ':') {
        return sim_fail(error, "%s needs a value: %s %s", word, word, flag->value);
    }
    if (result == '?') {
        return sim_fail(error, "%s takes no value", flag->name);
    }
    arguments->values[flag - arguments->options] = flag->value != NULL ? optarg : "";
    return true;
}

static bool take_operand(sim_arguments *arguments, size_t most, const char *word, sim_error *error)
{
    if (arguments->operand_count == most) {
        return sim_fail(error, "'%s' is one argument too many; see --help", word);
    }
    arguments->operands[arguments->operand_count++] = word;
    return true;
}

bool sim_parse_arguments(const sim_flag *flags, size_t most_operands, int count, char *const *words,
                         sim_arguments *arguments, sim_error *error)
{
    assert(most_operands <= SIM_MOST_OPERANDS);
    struct option known[SIM_MOST_FLAGS + 1] = {{0}};
    for (int index = 0; flags[index].name != NULL; index++) {
        assert(index < SIM_MOST_FLAGS);
        const int value = flags[index].value != NULL ? required_argument : no_argument;
        known[index] = (struct option){flags[index].name + 2, value, NULL, LONG_FLAG + index};
    }
    *arguments = (sim_arguments){.options = flags};
    bool ok = true;
    while (ok && optind < count) {
        const char *word = words[optind];
        const int result = getopt_long(count, words, letters, known, NULL);
        if (result == -1) {
            break; /* at "--" */
        }
        ok = result == OPERAND || (result >= '0' && result <= '9')
                 ? take_operand(arguments, most_operands, word, error)
                 : take_flag(arguments, word, result, error);
    }
    for (int at = optind; ok && at < count; at++) {
        ok = take_operand(arguments, most_operands, words[at], error);
    }
    return ok;
}

/* Writes text so that roff takes none of it for a request or an escape. */
static void put_roff(FILE *out, const char *text)
{
    for (const char *at = text; *at != '\0'; at++) {
        if (at == text || at[-1] == '\n') {
            fputs("\\&", out);
        }
        if (*at == '\\') {
            fputs("\\e", out);
        } else if (*at == '\'') {
            fputs("\\(aq", out);
        } else if (*at == '-') {
            fputs("\\-", out);
        } else if (*at != '`') {
            fputc(*at, out);
        }
    }
}

static void put_capitals(FILE *out, const char *text)
{
    for (; *text != '\0'; text++) {
        fputc(toupper((unsigned char)*text), out);
    }
}

sim_help sim_help_begin_man(const char *program, const char *purpose)
{
    fputs(".TH ", stdout);
    put_capitals(stdout, program);
    printf(" 1 \"\" \"retick %s\" \"User Commands\"\n.SH NAME\n%s \\- %s\n", RETICK_VERSION,
           program, purpose);
    return (sim_help){stdout, true};
}

void sim_help_section(const sim_help *help, const char *title, bool only_in_man)
{
    if (help->is_man) {
        fputs(".SH ", help->out);
        put_capitals(help->out, title);
        fputc('\n', help->out);
    } else if (!only_in_man) {
        fprintf(help->out, "\n%s:\n", title);
    }
}

void sim_help_lines(const sim_help *help, const char *format, ...)
{
    char text[LINES_SIZE];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    if (help->is_man) {
        fputs(".nf\n", help->out);
        put_roff(help->out, text);
        fputs(".fi\n", help->out);
    } else {
        fputs(text, help->out);
    }
}

void sim_help_term(const sim_help *help, int width, const char *term, const char *meaning)
{
    if (!help->is_man) {
        fprintf(help->out, "  %-*s %s\n", width, term, meaning);
        return;
    }
    fputs(".TP\n.B ", help->out);
    put_roff(help->out, term);
    fputc('\n', help->out);
    put_roff(help->out, meaning);
    fputc('\n', help->out);
}

void sim_help_flags(const sim_help *help, int width, const sim_flag *flags)
{
    for (const sim_flag *flag = flags; flag->name != NULL; flag++) {
        char term[TERM_SIZE];
        snprintf(term, sizeof term, "%s%s %s", strcmp(flag->name, "--output") == 0 ? "-o, " : "",
                 flag->name, flag->value != NULL ? flag->value : "");
        if (flag->about != NULL) {
            sim_help_term(help, width, term, flag->about);
        }
    }
}
